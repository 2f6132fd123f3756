package formula

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hpvpinn/hpvpinn/internal/spelling"
)

// variable returns what a name stands for. In the formula of a curve, s is the curve's variable even if it is defined.
func (s *Scope) variable(name string, isCurve bool) (Expr, error) {
	if axis := slices.Index(coordinates[:s.dim], name); axis >= 0 {
		return s.value(s.graph.call(opX + op(axis))), nil
	}
	if v, ok := constants[name]; ok {
		return s.value(s.graph.number(v)), nil
	}
	if isCurve && name == curveVariable {
		return s.value(s.graph.call(opS)), nil
	}
	if def := s.definitions[name]; def != nil {
		if def.withheld != nil {
			return Expr{}, def.withheld
		}
		def.used = true
		return s.Lookup(name)
	}
	if leaf := s.input(name); leaf != nil {
		return s.value(leaf), nil
	}
	return Expr{}, s.unknownVariable(name)
}

// input returns the leaf for a name that no definition has taken, or nil.
func (s *Scope) input(name string) *node {
	if axis := slices.Index(normals[:s.dim], name); axis >= 0 {
		return s.graph.call(opNX + op(axis))
	}
	if name == "u" && s.dim > 0 {
		return s.graph.call(opU)
	}
	if name == timeVariable && s.hasTime {
		return s.graph.call(opT)
	}
	if name == curveVariable && s.hasCurves {
		return s.graph.call(opS)
	}
	return nil
}

// variables returns the names that a message may suggest.
func (s *Scope) variables() []string {
	known := slices.Concat(coordinates[:s.dim], s.names, slices.Sorted(maps.Keys(constants)))
	if s.hasTime {
		known = append(known, timeVariable)
	}
	return known
}

func (s *Scope) unknownVariable(name string) error {
	known := s.variables()
	switch {
	case s.isFunction(name):
		return needsArguments(name)
	case slices.Contains([]string{"nan", "inf", "infinity", "null"}, strings.ToLower(name)):
		return notFinite(name)
	case s.isActivation:
		return fmt.Errorf("unknown name %s; write the formula in z, and give a parameter its start, as in a*sin(z);a=1", name)
	case s.dim == 0:
		return fmt.Errorf("unknown name %s; write a number or a constant formula, such as 1e-3 or 1/200", name)
	case name == "y":
		return errors.New("y is not a coordinate of a 1D problem; use x, or give the domain a y")
	case name == "ny":
		return errors.New("the normal of a 1D problem has no ny; use nx, or give the domain a y")
	case name == "time" && s.hasTime:
		return errors.New("unknown name time; write t")
	case name == "time" || name == timeVariable:
		return fmt.Errorf("unknown name %s: the problem is steady; for a time t give domain.t, as in t: [0, 1], "+
			"or else define %[1]s under params", name)
	case name == "z":
		return fmt.Errorf("unknown name z: the domain is in %s; define z under params if it is a parameter",
			strings.Join(coordinates[:s.dim], " and "))
	}
	factors := append(slices.Clone(known), "u")
	for _, first := range factors {
		if rest, ok := strings.CutPrefix(name, first); ok && slices.Contains(factors, rest) {
			return fmt.Errorf("unknown name %s; for a product write %s*%s", name, first, rest)
		}
	}
	if near, ok := spelling.Nearest(name, known); ok {
		return fmt.Errorf("unknown name %s; write %s, or define it under params", name, near)
	}
	return fmt.Errorf("unknown name %s; define it under params", name)
}

func (s *Scope) unknownFunction(name string) error {
	if slices.Contains(s.variables(), name) {
		return fmt.Errorf("%s is not a function; for a product write %[1]s*(…)", name)
	}
	known := slices.Sorted(maps.Keys(functions))
	if near, ok := spelling.Nearest(name, known); ok {
		return fmt.Errorf("unknown function %s; the nearest is %s", name, usage(near))
	}
	return fmt.Errorf("unknown function %s; choose from %s", name, strings.Join(known, ", "))
}
