package problemfile

import (
	"math"
	"slices"

	"github.com/hpvpinn/hpvpinn/internal/formula"
	"github.com/hpvpinn/hpvpinn/internal/num"
	"github.com/hpvpinn/hpvpinn/vpinn"
	"github.com/hpvpinn/hpvpinn/vpinn/law"
)

// setExact sets p.Exact with its gradient or, with time, p.ExactTerm.
func (b *builder) setExact(p *vpinn.Problem) {
	u, ok := b.parse(b.exact, pointInTime)
	switch {
	case !ok:
	case b.isUnsteady() && u.IsZero(): // the zero Term would stand for none
		p.ExactTerm = law.Const(0)
	case b.isUnsteady():
		p.ExactTerm = b.withGradient(b.exact)
	default:
		p.Exact = b.compile(b.exact, u)
		for axis := range b.dim() {
			p.ExactGrad = append(p.ExactGrad, b.compile(b.exact, u.Diff(axis)))
		}
	}
}

// applyOperatorToExact derives f from exact or, if the file gives f, returns the two sides of the equation at exact.
func (b *builder) applyOperatorToExact(p *vpinn.Problem) *balance {
	u := b.parsed[b.exact]
	terms, radial := b.operator(u)
	var curvature stateFunc
	if b.symmetry != law.Planar {
		curvature = b.overRadius(radial, bounds(p)[0].Max)
	}
	if b.f != nil {
		sides := &balance{f: b.compileState(b.f, b.parsed[b.f].Substitute(u))}
		for _, term := range terms {
			sides.terms = append(sides.terms, b.compileState(b.exact, term))
		}
		if curvature != nil {
			sides.terms = append(sides.terms, curvature)
		}
		return sides
	}
	total := sum(terms)
	planar := b.compileState(b.exact, total)
	f := planar
	b.derived = []formula.Expr{total}
	if curvature != nil {
		f = func(s law.State) float64 { return planar(s) + curvature(s) }
		b.derived = append(b.derived, radial)
	}
	if slices.ContainsFunc(b.derived, func(e formula.Expr) bool { return e.Uses(formula.Time) }) {
		p.Terms.F = law.Term{Value: f, DU: &law.Term{}}
		if curvature == nil {
			p.Terms.F.Values = batchOf(total)
		}
	} else {
		p.F = func(x, y float64) float64 { return f(law.State{X: x, Y: y}) }
	}
	return nil
}

// operator returns the terms of ∂u/∂t − ∇·(K∇u) + b·∇u + ∇·F + cu in the plane, and the component
// along x of −K∇u + F. Terms that may cancel are kept apart.
func (b *builder) operator(u formula.Expr) (terms []formula.Expr, radial formula.Expr) {
	at := func(s *source) formula.Expr { return b.parsed[s].Substitute(u) }
	for i := range b.dim() {
		var flux []formula.Expr
		for j := range b.dim() {
			if s := b.entry(i, j); s != nil {
				k := at(s).Scale(-1)
				slope := u.Diff(j)
				flux = append(flux, k.Times(slope))
				terms = append(terms, k.Times(slope.Diff(i)), k.Diff(i).Times(slope))
			}
		}
		if b.flux != nil {
			flux = append(flux, at(b.flux[i]))
			terms = append(terms, at(b.flux[i]).Diff(i))
		}
		if b.b != nil {
			terms = append(terms, at(b.b[i]).Times(u.Diff(i)))
		}
		if i == formula.X {
			radial = sum(flux)
		}
	}
	if b.c != nil {
		terms = append(terms, at(b.c).Times(u))
	}
	if b.isUnsteady() {
		terms = append(terms, u.Diff(formula.T))
	}
	return terms, radial
}

// entry returns the source of Kᵢⱼ, or nil if that is zero.
func (b *builder) entry(i, j int) *source {
	switch {
	case i == j:
		return b.k[min(i, len(b.k)-1)]
	case len(b.k) == 3:
		return b.k[2]
	}
	return nil
}

func sum(terms []formula.Expr) formula.Expr {
	total := terms[0]
	for _, term := range terms[1:] {
		total = total.Plus(term)
	}
	return total
}

// overRadius returns d·v/x, which a symmetry adds to the divergence of a flux with the radial component v.
//
// v may be a difference of terms of the size radius·|∂v/∂x|, and near the axis the quotient is then
// mostly their rounding. Where v = x·∂v/∂x holds to that rounding, the limit ∂v/∂x takes its place.
func (b *builder) overRadius(v formula.Expr, radius float64) stateFunc {
	const rounding = 0x1p-48
	flux := b.compileState(b.exact, v)
	slope := b.compileState(b.exact, v.Diff(formula.X))
	d := float64(b.symmetry) // 1 for a cylinder, and 2 for a sphere
	return func(s law.State) float64 {
		value, limit := flux(s), slope(s)
		if num.Finite(limit) && math.Abs(value-s.X*limit) <= rounding*radius*math.Abs(limit) {
			return d * limit
		}
		return d * value / s.X
	}
}
