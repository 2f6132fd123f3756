package elements

import (
	"math"

	"github.com/hpvpinn/hpvpinn/internal/kernel"
	"github.com/hpvpinn/hpvpinn/mesh"
)

// epsilon is the spacing of float64 at 1.
const epsilon = 0x1p-52

type matrix = kernel.Matrix

// norm1 returns the sum of the magnitudes. For Legendre coefficients it bounds the polynomial, since |Pₙ| ≤ 1.
func norm1(values []float64) (sum float64) {
	for _, v := range values {
		sum += math.Abs(v)
	}
	return sum
}

// rangeOf returns the least interval that holds the values. That of none is empty, and neutral in a union.
func rangeOf(values []float64) mesh.Interval {
	r := mesh.Interval{Min: math.Inf(1), Max: math.Inf(-1)}
	for _, v := range values {
		r.Min, r.Max = min(r.Min, v), max(r.Max, v)
	}
	return r
}

// between returns the interval with two ends, in either order.
func between(a, b float64) mesh.Interval { return mesh.Interval{Min: min(a, b), Max: max(a, b)} }

// shifted returns an interval with a number added to its ends.
func shifted(iv mesh.Interval, by float64) mesh.Interval {
	return mesh.Interval{Min: by + iv.Min, Max: by + iv.Max}
}

// valueAt returns one of some values, of which nil is zero.
func valueAt(values []float64, i int) float64 {
	if values == nil {
		return 0
	}
	return values[i]
}

func union(a, b mesh.Interval) mesh.Interval {
	return mesh.Interval{Min: min(a.Min, b.Min), Max: max(a.Max, b.Max)}
}

func isConstant(values []float64) bool {
	for _, v := range values {
		if v != values[0] {
			return false
		}
	}
	return true
}

// addProduct adds a·b to dst, point by point. A nil a is zero.
func addProduct(dst, a, b []float64) {
	dst, b = dst[:len(a)], b[:len(a)]
	for i, v := range a {
		dst[i] += v * b[i]
	}
}

// part returns values[from:to], or nil if there are none.
func part(values []float64, from, to int) []float64 {
	if values == nil || from == to {
		return nil
	}
	return values[from:to]
}

func clone(m matrix) matrix {
	out := kernel.NewMatrix(m.Rows, m.Cols)
	out.CopyFrom(m)
	return out
}
