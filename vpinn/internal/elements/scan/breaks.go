// Package scan examines a function of one variable that is known only by its values. It finds
// jumps and kinks (breaks.go) and poles (poles.go), and measures peaks of any width (peaks.go).
package scan

import (
	"math"
	"slices"

	"github.com/hpvpinn/hpvpinn/internal/num"
	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/equation"
)

// intervals is the number into which a narrowing search divides its span.
const intervals = 16

// Break returns a point of a span at which f or its slope jumps. spacing is that of the floats there.
//
// It narrows the span by a factor of 4 at a time, round the largest fourth difference of some samples. That
// difference then falls by 256 where f is smooth, by 4 at a kink, and not at all at a jump.
func Break(f func(float64) float64, span mesh.Interval, spacing float64) (at float64, found bool) {
	const (
		smoothFall = 40 // between 4 and 256
		fastFalls  = 2  // in a row show a smooth function
		slowFalls  = 4  // in a row show a kink, if it then fades into the rounding
	)
	var nodes, values [intervals + 1]float64
	previous, fast, slow := 0.0, 0, 0
	for span.Len() > 4*intervals*spacing {
		for i := range nodes {
			nodes[i] = span.At(2*float64(i)/intervals - 1)
			values[i] = f(nodes[i])
		}
		first, largest := largestFourthDifference(values[:])
		if largest <= differenceNoise(values[:], span, spacing) {
			return span.Mid(), slow >= slowFalls
		}
		if largest < previous/smoothFall {
			fast, slow = fast+1, 0
		} else {
			fast, slow = 0, slow+1
		}
		if fast == fastFalls {
			return 0, false
		}
		span = mesh.Interval{Min: nodes[first], Max: nodes[first+4]}
		previous = largest
	}
	return bisectJump(f, span, spacing), true
}

// largestFourthDifference returns its size, and the first of its five values.
func largestFourthDifference(values []float64) (first int, largest float64) {
	for i := range len(values) - 4 {
		v := values[i:]
		if d := math.Abs(v[0] - 4*v[1] + 6*v[2] - 4*v[3] + v[4]); !(d <= largest) {
			first, largest = i, d
		}
	}
	return first, largest
}

// differenceNoise returns the fourth difference that the rounding of the values, and of their nodes, can cause.
func differenceNoise(values []float64, span mesh.Interval, spacing float64) float64 {
	const (
		rounding = 1e-14  // of the largest value
		tiniest  = 1e-290 // below it, the digits of float64 run out
		stencil  = 16     // the sum of the magnitudes of its weights
	)
	change := slices.Max(values) - slices.Min(values)
	return rounding*num.Largest(values) + stencil*spacing*change/span.Len() + tiniest
}

// bisectJump returns the first float of a short span at which f is nearer to its value at the upper end.
func bisectJump(f func(float64) float64, span mesh.Interval, spacing float64) float64 {
	low, high := f(span.Min), f(span.Max)
	isBefore := func(x float64) bool { return math.Abs(f(x)-low) <= math.Abs(f(x)-high) }
	span = equation.Bisect(span.Min, span.Max, spacing, isBefore)
	if span.Contains(0) {
		return 0 // where the floats lie far closer than the spacing
	}
	return equation.Bisect(span.Min, span.Max, span.Spacing(), isBefore).Max
}
