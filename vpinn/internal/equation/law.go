package equation

import (
	"math"
	"slices"

	"github.com/hpvpinn/hpvpinn/internal/num"
	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/vpinn/law"
)

// Kind names a term of the equation.
type Kind int

// The terms. A scalar K is DiffusionXX alone.
const (
	Source Kind = iota
	Reaction
	FlowX
	FlowY
	FluxX
	FluxY
	DiffusionXX
	DiffusionYY
	DiffusionXY
	Kinds
)

// Key returns the term's key in a problem file.
func (k Kind) Key() string {
	return [Kinds]string{"f", "c", "b", "b", "flux", "flux", "eps", "eps", "eps"}[k]
}

// Law holds the terms of an equation. It does not change once that is made.
type Law struct {
	Terms, ByU [Kinds]law.Term // and their derivatives in u
	Symmetry   law.Symmetry
	IsTensor   bool
	IsLinear   bool // with its boundary conditions
	// Given is the statement. For a SpaceTime it is that with one axis.
	Given *Statement
	// Stretch is the factor on t in a SpaceTime, whose second axis is Stretch·t and has no diffusion. Otherwise it is zero.
	Stretch float64
	// With time and two axes: UsesT says that a term or a condition depends on T, TermsUseT that a term does,
	// and OperatorUsesT that the left side of the linearised equation or of a condition does.
	UsesT, TermsUseT, OperatorUsesT bool
	// level is a constant from which to start, without a guess.
	level float64
	// LeastEps and LargestEps are the extreme eigenvalues of K at some points, as it was given.
	LeastEps, LargestEps float64

	isPlain bool    // it is linear, and has only B, C, F and a constant K
	eps     float64 // the constant part of K, as it was given
	domain  mesh.Box
	spread  float64 // the length of the range of the initial and the Dirichlet data, if it is nonlinear

	typicalSpeed, typicalReaction float64 // the largest at some points
	stencil                       stencil
}

func newLaw(s Statement, atlas *mesh.Atlas) *Law {
	l := &Law{Symmetry: s.Symmetry, Given: &s, Stretch: s.stretch, eps: s.Eps, domain: s.Domain}
	l.IsTensor = len(s.Terms.K) > 1 || s.stretch > 0
	l.Terms[Source], l.Terms[Reaction] = s.Terms.F, s.Terms.C
	copy(l.Terms[FlowX:], s.Terms.B)
	copy(l.Terms[FluxX:], s.Terms.Flux)
	copy(l.Terms[DiffusionXX:], s.Terms.K)
	hasTerms := slices.ContainsFunc(l.Terms[:], isGiven)
	for kind, f := range []Func{Source: s.F, Reaction: s.C, FlowX: s.B[0], FlowY: s.B[1]} {
		l.Terms[kind] = plus(l.Terms[kind], f)
	}
	l.IsLinear = true
	for kind, t := range l.Terms {
		l.ByU[kind] = l.inU(t)
		l.noteDependence(t, slices.Contains([]Kind{Source, FluxX, FluxY}, Kind(kind)))
	}
	l.TermsUseT = l.UsesT
	for _, boundary := range s.Boundaries {
		for _, c := range boundary.Conditions {
			l.noteDependence(c.ValueTerm, true)
			l.noteDependence(c.AlphaTerm, false)
		}
	}
	l.isPlain = !hasTerms && l.IsLinear
	if !l.IsLinear {
		data := dataRange(s, atlas)
		l.level, l.spread = data.Mid(), data.Len()
	}
	if s.Eps == 0 { // the pieces of the boundary then depend on the flow
		for _, x := range SamplePoints(atlas) {
			l.noteSpeed(law.State{X: x[0], Y: x[1], T: s.Time.Min, U: l.level})
		}
	}
	return l
}

// noteDependence records how a term depends on u and t. One that stands alone, as f does, may be affine in u
// in a linear equation. Any other multiplies u or its derivatives, and may not.
func (l *Law) noteDependence(t law.Term, standsAlone bool) {
	l.IsLinear = l.IsLinear && (!t.UsesU() || standsAlone && t.IsAffine())
	if l.IsStepped() && t.UsesT() {
		l.UsesT = true
		l.OperatorUsesT = l.OperatorUsesT || !standsAlone || l.inU(t).UsesT()
	}
}

// noteSpeed raises typicalSpeed to the speed in a state.
func (l *Law) noteSpeed(s law.State) {
	if speed := l.Velocity(s).Norm(); num.Finite(speed) {
		l.typicalSpeed = max(l.typicalSpeed, speed)
	}
}

func isGiven(t law.Term) bool { return !t.IsZero() }

// plus returns the sum of a term and a function that may be nil.
func plus(t law.Term, f Func) law.Term {
	switch {
	case f == nil:
		return t
	case t.IsZero():
		return law.Field(f)
	}
	sum := func(s law.State) float64 { return t.Value(s) + f(s.X, s.Y) }
	return law.Term{Value: sum, DT: t.DT, DU: t.DU, HasPole: t.HasPole}
}

// IsUnsteady reports whether the problem has time.
func (l *Law) IsUnsteady() bool { return l.Given.Time != mesh.Interval{} }

// IsStepped reports whether it has time and two axes, so that the equation is that of one instant.
func (l *Law) IsStepped() bool { return l.IsUnsteady() && l.Stretch == 0 }

// HasFlux reports whether there is an F.
func (l *Law) HasFlux() bool { return slices.ContainsFunc(l.Terms[FluxX:FluxY+1], isGiven) }

// DiffusionVaries reports whether K is anything but a constant scalar.
func (l *Law) DiffusionVaries() bool { return slices.ContainsFunc(l.Terms[DiffusionXX:], isGiven) }

// DiffusionUsesU reports whether K depends on u.
func (l *Law) DiffusionUsesU() bool { return slices.ContainsFunc(l.ByU[DiffusionXX:], isGiven) }

// FlowUsesU reports whether Velocity depends on u.
func (l *Law) FlowUsesU() bool {
	return l.Terms[FlowX].UsesU() || l.Terms[FlowY].UsesU() || !l.Terms[FluxX].IsAffine() || !l.Terms[FluxY].IsAffine()
}

// FlowUsesT reports whether Velocity depends on T.
func (l *Law) FlowUsesT() bool {
	return l.UsesT && slices.ContainsFunc([]law.Term{l.Terms[FlowX], l.Terms[FlowY], l.ByU[FluxX], l.ByU[FluxY]}, law.Term.UsesT)
}

// Velocity returns b + ∂F/∂u.
func (l *Law) Velocity(s law.State) mesh.Point {
	return mesh.Point{l.Terms[FlowX].At(s) + l.ByU[FluxX].At(s), l.Terms[FlowY].At(s) + l.ByU[FluxY].At(s)}
}

// Volume returns the factor by which a symmetry weighs the domain at the radius x. It is
// never zero, so that the axis keeps its natural condition.
func (l *Law) Volume(x float64) float64 {
	const least = 1e-30 // of the largest radius
	volume := 1.0
	for range l.Symmetry {
		volume *= max(x/l.domain[0].Max, least)
	}
	return volume
}

// Tensor is a symmetric matrix.
type Tensor struct{ XX, YY, XY float64 }

// Times returns the product with a vector.
func (k Tensor) Times(v mesh.Point) mesh.Point {
	return mesh.Point{k.XX*v[0] + k.XY*v[1], k.XY*v[0] + k.YY*v[1]}
}

// Along returns n·Kn.
func (k Tensor) Along(n mesh.Point) float64 { return n.Dot(k.Times(n)) }

// Eigenvalues returns the two, in order.
func (k Tensor) Eigenvalues() (least, largest float64) {
	if k.XY == 0 {
		return min(k.XX, k.YY), max(k.XX, k.YY)
	}
	mean, radius := (k.XX+k.YY)/2, math.Hypot((k.XX-k.YY)/2, k.XY)
	return mean - radius, mean + radius
}

// IsNegative reports whether an eigenvalue is below zero, by more than rounding.
func (k Tensor) IsNegative() bool {
	const rounding = 1e-14
	least, largest := k.Eigenvalues()
	return least < -rounding*largest || largest < 0
}

// TensorOf returns eps·I plus the values of the three terms of K.
func (l *Law) TensorOf(eps, xx, yy, xy float64) Tensor {
	switch {
	case l.Stretch > 0:
		return Tensor{XX: eps + xx}
	case !l.IsTensor:
		yy = xx
	}
	return Tensor{eps + xx, eps + yy, xy}
}

func (l *Law) diffusion(eps float64, s law.State) Tensor {
	return l.TensorOf(eps, l.Terms[DiffusionXX].At(s), l.Terms[DiffusionYY].At(s), l.Terms[DiffusionXY].At(s))
}

// K returns the diffusion.
func (eq *Equation) K(s law.State) Tensor { return eq.diffusion(eq.BaseEps, s) }
