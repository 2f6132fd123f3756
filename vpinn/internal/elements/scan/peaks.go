package scan

import (
	"math"

	"github.com/hpvpinn/hpvpinn/internal/num"
	"github.com/hpvpinn/hpvpinn/mesh"
)

// PeakWidth returns the width of a peak of f ≥ 0: the integral of what f has above its least value, over the same
// at the peak. It samples at distances that grow geometrically from the first, so the peak may have any width above that.
func PeakWidth(f func(float64) float64, peak float64, span mesh.Interval, first float64) float64 {
	const (
		growth = 4
		level  = 0.9 // a function that stays above this share of its top has no peak, and gets the whole span
	)
	top := f(peak)
	least, integral := top, 0.0
	for _, end := range []float64{span.Min, span.Max} {
		reach := math.Abs(end - peak)
		before, previous := 0.0, top // the last distance, and the value there
		for d := first; before < reach; d *= growth {
			d = min(d, reach)
			v := f(peak + math.Copysign(d, end-peak))
			if !num.Finite(v) {
				v = previous
			}
			least = min(least, v)
			integral += (d - before) * (v + previous) / 2
			before, previous = d, v
		}
	}
	if least > level*top {
		return span.Len()
	}
	return min(max((integral-least*span.Len())/(top-least), first), span.Len())
}

// PeakIntegral returns roughly the integral over [−1, 1] of a function that may be arbitrarily narrow at
// a peak. It is a midpoint rule on a geometric mesh, and leaves out values that are not finite.
func PeakIntegral(f func(float64) float64, peak float64) (sum float64) {
	const ratio, nearest = 3, 1e-15
	for _, end := range []float64{-1, 1} {
		for d := end - peak; math.Abs(d) > nearest; d /= ratio {
			if v := f(peak + d/math.Sqrt(ratio)); num.Finite(v) {
				sum += v * math.Abs(d) * (1 - 1.0/ratio)
			}
		}
	}
	return sum
}

// SingularIntegral returns the integral of |f| between a pole and the nearest sample, at the distance
// nearest from it, if f grows like a power of that distance. Otherwise it returns 0. f takes the distance
// beyond that sample. No quadrature sees this part, which for x^−0.95 on [0, 1] is a fifth of the whole.
func SingularIntegral(f func(distance float64) float64, nearest float64) float64 {
	const (
		firstDistance = 256  // times nearest, so that the exact place of the pole does not matter
		weakest       = 0.3  // below this power, the samples have nearly all of the integral
		steady        = 0.05 // the difference of two measured powers
		leastGap      = 1e-3 // of the power from 1, where the integral diverges
	)
	var sizes [3]float64
	for i := range sizes {
		sizes[i] = math.Abs(f(firstDistance * nearest * math.Pow(4, float64(i))))
	}
	power, next := math.Log2(sizes[0]/sizes[1])/2, math.Log2(sizes[1]/sizes[2])/2
	if !(power > weakest && math.Abs(next-power) < steady) {
		return 0
	}
	return math.Abs(f(0)) * nearest / max(1-power, leastGap)
}
