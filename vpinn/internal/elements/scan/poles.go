package scan

import (
	"math"

	"github.com/hpvpinn/hpvpinn/internal/num"
	"github.com/hpvpinn/hpvpinn/mesh"
)

// HasPole reports whether f grows without bound inside a span. Samples can miss a pole with a small residue.
//
// It narrows the span round the largest second difference, and not round the largest value, which a
// smooth trend would draw to an end. A pole shows as a peak that is far above the first samples.
func HasPole(f func(float64) float64, span mesh.Interval) bool {
	const (
		narrowings   = 18 // by a factor of 4 each
		fewestFloats = 1e3
		growth       = 1e4
	)
	var first, largest float64 // of the samples on the whole span, and on the latest
	for i := 0; i < narrowings && span.Len() > fewestFloats*span.Spacing(); i++ {
		nodes := mesh.Uniform(span, intervals)
		var values [intervals + 1]float64
		for j, x := range nodes {
			values[j] = f(x)
		}
		largest = num.Largest(values[:])
		if i == 0 {
			first = largest
		}
		at, bends := sharpestBend(values[:])
		if !bends {
			break
		}
		span = mesh.Interval{Min: nodes[max(at-2, 0)], Max: nodes[min(at+2, intervals)]}
	}
	return largest > growth*first && max(math.Abs(f(span.Min)), math.Abs(f(span.Max))) < largest/2
}

// sharpestBend returns the middle of the largest second difference, unless they all vanish.
func sharpestBend(values []float64) (at int, bends bool) {
	largest := 0.0
	for j := 1; j < len(values)-1; j++ {
		if d := math.Abs(values[j-1] - 2*values[j] + values[j+1]); d > largest {
			at, largest = j, d
		}
	}
	return at, largest > 0
}
