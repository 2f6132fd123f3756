package elements

import (
	"math"

	"github.com/hpvpinn/hpvpinn/internal/num"
	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/equation"
)

// breakLine returns the parameter on an axis of a line across the oscillation's region on
// which its function jumps or kinks, if there is one.
func (g *oscillation) breakLine(axis int) (at float64, found bool) {
	// A break is a line if it stays in its place to within straight of the region
	// over shift of the feature's length.
	const shift, straight = 0.01, 1e-9
	span, other := g.inner(axis), g.box[1-axis]
	length := other.Len()
	if g.width != [2]float64{} {
		span = mesh.Interval{Min: max(span.Min, g.at[axis]-2*g.width[axis]), Max: min(span.Max, g.at[axis]+2*g.width[axis])}
		length = g.width[1-axis]
	}
	onLine := func(t float64) (float64, bool) {
		return findBreak(func(x float64) float64 {
			var s mesh.Point
			s[axis], s[1-axis] = x, t
			return g.valueAt(s)
		}, span, g.margin(axis)/2)
	}
	if at, found = onLine(g.at[1-axis]); !found || other.Len() == 0 {
		return at, found
	}
	for _, step := range []float64{-shift * length, shift * length} {
		if t := g.at[1-axis] + step; other.Contains(t) {
			if next, found := onLine(t); found && math.Abs(next-at) <= max(straight*span.Len(), g.margin(axis)) {
				return at, true
			}
		}
	}
	return 0, false
}

// findBreak returns a point at which f or its slope jumps. It narrows the interval by
// 4 at a time round the largest fourth difference. That falls by 256 where f is smooth,
// by 4 at a kink and not at all at a jump. spacing is that of the floats.
func findBreak(f func(float64) float64, span mesh.Interval, spacing float64) (at float64, found bool) {
	const (
		steps    = 16
		smooth   = 40     // a fall by more, twice in a row, shows a smooth function
		rounding = 1e-14  // of a fourth difference, over the largest value
		tiniest  = 1e-290 // below it, the digits of float64 run out
		evidence = 4      // slow falls in a row, before a kink fades into the rounding
	)
	var nodes, values [steps + 1]float64
	previous, fast, slow := 0.0, 0, 0
	for span.Len() > 4*steps*spacing {
		for i := range nodes {
			nodes[i] = span.At(2*float64(i)/steps - 1)
			values[i] = f(nodes[i])
		}
		first, largest := 0, 0.0
		for i := range steps - 3 {
			v := values[i:]
			if d := math.Abs(v[0] - 4*v[1] + 6*v[2] - 4*v[3] + v[4]); !(d <= largest) {
				first, largest = i, d
			}
		}
		// The nodes are rounded too, which moves a fourth difference by up to 8 steps of a float.
		if largest <= rounding*num.Largest(values[:])+steps*spacing*rangeOf(values[:]).Len()/span.Len()+tiniest {
			return span.Mid(), slow >= evidence
		}
		if largest < previous/smooth {
			fast, slow = fast+1, 0
		} else {
			fast, slow = 0, slow+1
		}
		if fast == 2 {
			return 0, false
		}
		span, previous = mesh.Interval{Min: nodes[first], Max: nodes[first+4]}, largest
	}
	low, high := f(span.Min), f(span.Max)
	isBefore := func(x float64) bool { return math.Abs(f(x)-low) <= math.Abs(f(x)-high) }
	if span = equation.Bisect(span.Min, span.Max, spacing, isBefore); span.Contains(0) {
		return 0, true // where the floats lie far closer than the spacing
	}
	return equation.Bisect(span.Min, span.Max, span.Spacing(), isBefore).Max, true
}
