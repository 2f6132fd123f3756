package delaunay

import "math"

// orientation is positive if a, b, c run counter-clockwise, and 0 if they are in line.
// Its sign is exact, short of overflow and underflow.
func orientation(a, b, c [2]float64) float64 {
	const rounding = 0x1p-50 // bounds the relative error of both products
	left, right := (b[0]-a[0])*(c[1]-a[1]), (b[1]-a[1])*(c[0]-a[0])
	if det := left - right; math.Abs(det) > rounding*(math.Abs(left)+math.Abs(right)) {
		return det
	}
	// Sum a×b + b×c + c×a without error. The largest term then has the sign of the sum.
	terms := make([]float64, 0, 12)
	for _, f := range [6][2]float64{{a[0], b[1]}, {-a[1], b[0]}, {b[0], c[1]}, {-b[1], c[0]}, {c[0], a[1]}, {-c[1], a[0]}} {
		product := float64(f[0] * f[1]) // the conversion forbids a fused multiply-add
		terms = addExactly(terms, math.FMA(f[0], f[1], -product))
		terms = addExactly(terms, product)
	}
	for i := len(terms) - 1; i >= 0; i-- {
		if terms[i] != 0 {
			return terms[i]
		}
	}
	return 0
}

// addExactly adds v to a sum whose terms grow and share no bits, and keeps it so (Shewchuk's Grow-Expansion).
func addExactly(terms []float64, v float64) []float64 {
	for i, term := range terms {
		sum := v + term
		taken := sum - v
		terms[i] = (v - (sum - taken)) + (term - taken) // the rounding error of the sum
		v = sum
	}
	return append(terms, v)
}

// inCircle reports whether d lies inside the circle through the counter-clockwise a, b, c
// by more than rounding could explain. A true answer is exact, so flipping always ends.
func inCircle(a, b, c, d [2]float64) bool {
	const rounding = 0x1p-48 // bounds the relative error of every term
	p := [3][2]float64{{a[0] - d[0], a[1] - d[1]}, {b[0] - d[0], b[1] - d[1]}, {c[0] - d[0], c[1] - d[1]}}
	var det, size float64
	for i, u := range p {
		v, w := p[(i+1)%3], p[(i+2)%3]
		lift := u[0]*u[0] + u[1]*u[1]
		left, right := v[0]*w[1], v[1]*w[0]
		det += lift * (left - right)
		size += lift * (math.Abs(left) + math.Abs(right))
	}
	return det > rounding*size
}
