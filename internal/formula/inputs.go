package formula

import (
	"errors"
	"slices"
)

// inputs is a set of the leaves that a node depends on, with one bit for each op.
type inputs uint8

const (
	usesPoint  inputs = 1<<opX | 1<<opY | usesRegion
	usesNormal inputs = 1<<opNX | 1<<opNY
	usesS      inputs = 1 << opS
	usesRegion inputs = 1 << opRegion
	// usesOpaque marks what is no smooth function of x and y alone, and so has no outline.
	usesOpaque = usesNormal | usesRegion
)

var normals = []string{"nx", "ny"}

// curveVariable is the name of a parametric curve's variable.
const curveVariable = "s"

// DefineRegion names a condition that holds where inside does. Its derivative is zero.
// It does nothing if the name is taken, reserved or no identifier.
func (s *Scope) DefineRegion(name string, inside func(x, y float64) bool) {
	if s.Define(name, "") == nil {
		s.definitions[name].expr = Expr{graph: &s.graph, node: &node{op: opRegion, uses: usesRegion, inside: inside}, condition: true}
	}
}

// AllowCurves makes s a name that definitions may use, unless it is defined itself.
func (s *Scope) AllowCurves() { s.hasCurves = true }

// ParseCurve reads a coordinate of a parametric curve, and compiles it to a function of s.
// In this text, s is the variable even if a definition has that name.
func (s *Scope) ParseCurve(text string) (func(s float64) float64, error) {
	e, err := s.parse(text, true)
	if err != nil {
		return nil, err
	}
	if e.node.uses&^usesS != 0 {
		return nil, errors.New("a curve depends on s and on constants alone; write it as [cos(s), sin(s)] or [s, s^2]")
	}
	p, err := e.program()
	if err != nil {
		return nil, err
	}
	return func(s float64) float64 { return p.eval(s, 0) }, nil
}

// UsesNormal reports whether the formula depends on nx or ny.
func (e Expr) UsesNormal() bool { return e.node.uses&usesNormal != 0 }

// NormalFunc is Func for a formula that may use the normal.
func (e Expr) NormalFunc() (func(x, y, nx, ny float64) float64, error) {
	if err := e.refuse(usesS); err != nil {
		return nil, err
	}
	p, err := e.program()
	if err != nil {
		return nil, err
	}
	return p.evalNormal, nil
}

// NormalPredicate is Predicate for a condition that may use the normal.
func (e Expr) NormalPredicate() (func(x, y, nx, ny float64) bool, error) {
	if !e.condition {
		return nil, errNoCondition
	}
	f, err := e.NormalFunc()
	if err != nil {
		return nil, err
	}
	return func(x, y, nx, ny float64) bool { return f(x, y, nx, ny) != 0 }, nil
}

// refuse returns an error if the formula depends on one of these inputs.
func (e Expr) refuse(unknown inputs) error {
	switch used := e.node.uses & unknown; {
	case used&usesNormal != 0:
		return errors.New("uses the normal (nx or ny), which only a boundary condition has; write it in x and y, or define the name under params")
	case used&usesS != 0:
		return errors.New("uses s, which only a curve of the domain has; write it without s, or define s under params")
	case used != 0:
		return errors.New("must be a constant, but depends on x or y")
	}
	return nil
}

// input returns the leaf for a name that no definition has taken, or nil.
func (c converter) input(name string) *node {
	if axis := slices.Index(normals[:c.dim], name); axis >= 0 {
		return c.call(opNX + op(axis))
	}
	if name == curveVariable && c.hasCurves {
		return c.call(opS)
	}
	return nil
}
