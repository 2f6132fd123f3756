package equation

import (
	"cmp"
	"math"

	"github.com/hpvpinn/hpvpinn/internal/num"
	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/vpinn/law"
)

// differenceStep is the cube root of the machine epsilon, at which a central difference errs least.
const differenceStep = 6e-6

// stepOver returns the step of a difference on an axis, for a function that varies over some length.
func stepOver(length float64, axis mesh.Interval) float64 {
	const fewestFloats = 16
	return max(differenceStep*length, fewestFloats*axis.Spacing())
}

// inU returns ∂t/∂u: the one that is given, or central differences. Those are one-sided
// where the term ends, as √u does.
func (l *Law) inU(t law.Term) law.Term {
	switch {
	case t.IsZero():
		return t
	case t.DU != nil:
		return *t.DU
	}
	return law.Term{DT: steadiness(t), Value: func(s law.State) float64 {
		// A term is taken to vary over the range of the data, but no less than a share of |u|.
		// Without such a range it varies over |u|, but no less than leastSize.
		const leastSize, ofLevel = 1e-3, 1e-3
		step := differenceStep * max(cmp.Or(l.spread, max(math.Abs(s.U), leastSize)), ofLevel*math.Abs(s.U))
		low, high := s, s
		low.U, high.U = s.U-step, s.U+step
		below, above := t.Value(low), t.Value(high)
		if !num.Finite(below) {
			low, below = s, t.Value(s)
		} else if !num.Finite(above) {
			high, above = s, t.Value(s)
		}
		return (above - below) / (high.U - low.U)
	}}
}

// along returns the derivative of a term along an axis, at a fixed u: the one that is given,
// or central differences within the domain's box.
func (l *Law) along(t law.Term, axis int) law.Term {
	if given := [2]*law.Term{t.DX, t.DY}[axis]; given != nil {
		return *given
	}
	if t.IsZero() {
		return t
	}
	iv := l.domain[axis]
	step := stepOver(iv.Len(), iv)
	d := law.Term{DT: steadiness(t), Value: func(s law.State) float64 {
		x := [2]*float64{&s.X, &s.Y}[axis]
		low, high := Inside(iv, *x-step), Inside(iv, *x+step)
		*x = low
		below := t.Value(s)
		*x = high
		return (t.Value(s) - below) / (high - low)
	}}
	if t.IsAffine() {
		d.DU = new(l.along(*t.DU, axis))
	}
	return d
}

// steadiness returns the DT for a derivative of a term: zero if that is steady, and else unknown.
func steadiness(t law.Term) *law.Term {
	if t.UsesT() {
		return nil
	}
	return &law.Term{}
}
