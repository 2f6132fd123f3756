package equation

import "github.com/hpvpinn/hpvpinn/mesh"

// ThinnestLayer is the least number of float64 spacings that a layer must span.
const ThinnestLayer = 2000

// Bisect narrows [low, high] to the given width round a point where before turns false.
func Bisect(low, high, width float64, before func(float64) bool) mesh.Interval {
	for high-low > width {
		if mid := low + (high-low)/2; before(mid) {
			low = mid
		} else {
			high = mid
		}
	}
	return mesh.Interval{Min: low, Max: high}
}

// Inside moves a coordinate off the ends of an interval by a few floats, where
// data may jump or be singular.
func Inside(iv mesh.Interval, x float64) float64 {
	margin := 2 * iv.Spacing()
	return min(max(x, iv.Min+margin), iv.Max-margin)
}

// ErrorScale returns what an error is weighed against, for a function with these extremes:
// its range if that is less than its size, so that a constant added to it changes nothing.
// A range that is lost in the rounding of the size does not count.
func ErrorScale(low, high float64) float64 {
	const constant = 1e-12
	size := max(-low, high)
	if high-low > constant*size {
		return min(size, high-low)
	}
	return size
}
