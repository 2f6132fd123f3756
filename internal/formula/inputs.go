package formula

import (
	"errors"
)

// The arguments of a formula, as indices of Arguments. Their ops are in the same order.
const (
	X = iota
	Y
	NX // NX and NY are the outward unit normal
	NY
	U // the solution
	T // the time
	S // the variable of a parametric curve

	numArguments = iota
)

// Arguments holds a value of each argument.
type Arguments [numArguments]float64

// Inputs is a set of the things that a formula may depend on, with one bit for each op of a leaf.
type Inputs uint16

// The kinds of input.
const (
	Point    Inputs = 1<<opX | 1<<opY | 1<<opRegion | 1<<opTable
	Normal   Inputs = 1<<opNX | 1<<opNY
	Solution Inputs = 1 << opU
	Time     Inputs = 1 << opT
	curve    Inputs = 1 << opS
)

var normals = []string{"nx", "ny"}

// The names of the time and of a parametric curve's variable.
const timeVariable, curveVariable = "t", "s"

// AllowTime makes t the time. It must be called before any name is defined.
func (s *Scope) AllowTime() { s.hasTime = true }

// DefineRegion names a condition that holds where inside does. Its derivative is zero.
// It does nothing if the name is taken, reserved or no identifier.
func (s *Scope) DefineRegion(name string, inside func(x, y float64) bool) {
	_ = s.defineAs(name, s.truthValue(&node{op: opRegion, uses: 1 << opRegion, inside: inside}))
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
	if e.Uses(^curve) {
		return nil, errors.New("a curve depends on s and on constants alone; write it as [cos(s), sin(s)] or [s, s^2]")
	}
	f, err := e.Compile(curve)
	if err != nil {
		return nil, err
	}
	return func(s float64) float64 { return f(Arguments{S: s}) }, nil
}

// Uses reports whether the formula depends on any of the inputs.
func (e Expr) Uses(inputs Inputs) bool { return e.node.uses&inputs != 0 }

// Check returns an error if the formula depends on other inputs than the allowed ones.
func (e Expr) Check(allowed Inputs) error {
	switch used := e.node.uses &^ allowed; {
	case used&Solution != 0:
		return errors.New("uses the solution u, which only eps, b, c, f, flux, an integral of report " +
			"and the data of neumann, robin and flux conditions may do; write it without u")
	case used&Normal != 0:
		return errors.New("uses the normal (nx or ny), which only a boundary condition has; " +
			"write it in x and y, or define the name under params")
	case used&Time != 0:
		return errors.New("uses the time t, on which neither the domain nor layer may depend; write it without t")
	case used&curve != 0:
		return errors.New("uses s, which only a curve of the domain has; write it without s, or define s under params")
	case used != 0:
		return errors.New("must be a constant, but depends on x or y")
	}
	return nil
}
