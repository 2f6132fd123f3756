// Package num holds small operations on float64 values and slices that several packages need.
package num

import "math"

// Finite reports whether v is neither infinite nor NaN.
func Finite(v float64) bool { return math.Abs(v) <= math.MaxFloat64 }

// Clamp returns the finite value nearest to v, and the largest for NaN. JSON can hold only finite numbers.
func Clamp(v float64) float64 {
	if math.IsNaN(v) {
		return math.MaxFloat64
	}
	return min(max(v, -math.MaxFloat64), math.MaxFloat64)
}

// huge stands for a ratio that is not finite. It is beyond any meaningful one, and can still be squared and summed.
const huge = 1e30

// Unclamp returns an infinity for what Clamp and Relative put in the place of one.
func Unclamp(v float64) float64 {
	if v == huge || math.Abs(v) == math.MaxFloat64 {
		return math.Inf(int(math.Copysign(1, v)))
	}
	return v
}

// Relative returns err/size, or a huge finite number in place of one that is not finite.
func Relative(err, size float64) float64 {
	if err == 0 {
		return 0
	}
	if ratio := err / size; ratio < huge {
		return ratio
	}
	return huge
}

// Largest returns the largest magnitude among the values, or NaN if there is one.
func Largest(values []float64) float64 {
	var top uint64 // without the sign, the bits are ordered as the magnitudes are, with NaN above infinity
	for _, v := range values {
		top = max(top, math.Float64bits(v)<<1)
	}
	return math.Float64frombits(top >> 1)
}

// Power returns baseⁿ as a float, since a count of points or rows may overflow an int.
func Power(base, n int) float64 { return math.Pow(float64(base), float64(n)) }

// Fill sets every element of dst to v.
func Fill(dst []float64, v float64) {
	for i := range dst {
		dst[i] = v
	}
}

// Multiply sets dst[i] = a[i]·b[i] for each i of a.
func Multiply(dst, a, b []float64) {
	dst, b = dst[:len(a)], b[:len(a)]
	for i, v := range a {
		dst[i] = v * b[i]
	}
}
