// Package law states the terms of the equation
//
//	∂u/∂t − ∇·(K∇u) + b·∇u + ∇·F + c u = f
//
// as functions of the point, of the time and of the solution there. Make a [Term] with [Const], [Field], [Unsteady],
// [Nonlinear] or [TimesU], and put it in [Terms]. Those functions tell the solver what the term does not depend on.
package law

import "github.com/hpvpinn/hpvpinn/internal/num"

// State is what a term may depend on.
type State struct {
	X, Y   float64 // Y is 0 in one dimension
	T, U   float64 // T is 0 in a steady problem
	NX, NY float64 // the outward unit normal, in a boundary condition
}

// Term is a function of a State. The zero Term is zero.
type Term struct {
	// Value is called from several goroutines at once.
	Value func(State) float64
	// Values, if not nil, sets dst[i] to Value(states[i]), but faster. Where it gives a number
	// that is not finite, Value is asked instead. A problem file supplies it.
	Values func(dst []float64, states []State)
	// DX, DY, DT and DU are its partial derivatives. One that is nil is taken from differences.
	// DU also tells the solver how the term depends on u: not at all if DU points to the zero
	// Term, and linearly if DU.DU does. Likewise it is steady if DT points to the zero Term.
	DX, DY, DT, DU *Term
	// HasPole reports whether the term grows without bound as U goes from that of a state to another value.
	// If it is nil, samples are searched, which miss a weak pole. A problem file supplies it.
	HasPole func(from State, to float64) bool
}

// Const returns the constant v.
func Const(v float64) Term {
	return Term{Value: func(State) float64 { return v }, DX: &Term{}, DY: &Term{}, DT: &Term{}, DU: &Term{}}
}

// Field returns a term that depends on neither t nor u. It is zero if f is nil.
func Field(f func(x, y float64) float64) Term {
	if f == nil {
		return Term{}
	}
	return Term{Value: func(s State) float64 { return f(s.X, s.Y) }, DT: &Term{}, DU: &Term{}}
}

// TimesU returns v·u: the flux that a velocity v carries.
func TimesU(v func(x, y float64) float64) Term {
	if v == nil {
		return Term{}
	}
	return Term{Value: func(s State) float64 { return v(s.X, s.Y) * s.U }, DT: &Term{}, DU: new(Field(v))}
}

// Unsteady returns a term that depends on the time, and not on u.
func Unsteady(f func(x, y, t float64) float64) Term {
	return Term{Value: func(s State) float64 { return f(s.X, s.Y, s.T) }, DU: &Term{}}
}

// Nonlinear returns a steady term that may depend on u in any way.
func Nonlinear(f func(x, y, u float64) float64) Term {
	return Term{Value: func(s State) float64 { return f(s.X, s.Y, s.U) }, DT: &Term{}}
}

// At returns the term's value.
func (t Term) At(s State) float64 {
	if t.Value == nil {
		return 0
	}
	return t.Value(s)
}

// AtAll sets dst[i] to the value at states[i].
func (t Term) AtAll(dst []float64, states []State) {
	const fewest = 6 // states, below which a call of Values costs more than it saves
	if t.Value == nil {
		clear(dst)
		return
	}
	isBatched := t.Values != nil && len(states) >= fewest
	if isBatched {
		t.Values(dst, states)
	}
	for i := range states {
		if !isBatched || !num.Finite(dst[i]) {
			dst[i] = t.Value(states[i])
		}
	}
}

// IsZero reports whether the term is the zero Term.
func (t Term) IsZero() bool { return t.Value == nil }

// UsesU reports whether the term may depend on u.
func (t Term) UsesU() bool { return !t.IsZero() && (t.DU == nil || !t.DU.IsZero()) }

// UsesT reports whether the term may depend on the time.
func (t Term) UsesT() bool { return !t.IsZero() && (t.DT == nil || !t.DT.IsZero()) }

// IsAffine reports whether the term is known to be p + q·u, with p and q free of u.
func (t Term) IsAffine() bool { return !t.UsesU() || t.DU != nil && !t.DU.UsesU() }

// Terms holds the terms of an equation. Each may be left out.
type Terms struct {
	// K is the diffusion: one term for a scalar, Kxx and Kyy for a diagonal tensor, or Kxx, Kyy and Kxy.
	K       []Term
	B, Flux []Term // one per axis
	C, F    Term
}

// Symmetry says what body a domain stands for. Its value is the power of the radius x in the volume element.
type Symmetry int

// The symmetries.
const (
	Planar      Symmetry = iota
	Cylindrical          // x is the radius and y, if there is one, the axis
	Spherical            // x is the radius of a one-dimensional problem
)
