package elements

import (
	"math"
	"sync"

	"github.com/hpvpinn/hpvpinn/internal/kernel"
	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/quad"
	"github.com/hpvpinn/hpvpinn/testfuncs"
	"github.com/hpvpinn/hpvpinn/trial"
)

type matrix = kernel.Matrix

// Points returns the Gauss points per axis of a cell of a degree.
func Points(degree int) int {
	const least = 6 // the probes of a formula count on so many
	return max(degree+2, least)
}

// basis is the first Legendre polynomials on one axis of a cell, with a Gauss rule.
// The missing axis of an interval has one polynomial and one point.
type basis struct {
	quad.Rule
	modes int
	at    [3]matrix       // by derivative: points × modes
	pairs [2][3]matrix    // by the derivatives of test i and trial k: points × (i·modes + k)
	ends  [2][2][]float64 // by end and derivative
	// analysis takes values at the points to the coefficients of their interpolant,
	// and slopes to its derivative at the points.
	analysis, slopes matrix
	// dense holds the polynomials at Chebyshev points, ends included, that are close enough to show their extremes.
	dense      matrix
	denseNodes []float64
}

// bases holds the basis for each number of modes.
var bases = func() (all [trial.MaxDegree + 6]func() *basis) {
	for n := range all {
		all[n] = sync.OnceValue(func() *basis { return newBasis(n) })
	}
	return all
}()

func newBasis(modes int) *basis {
	points := 1
	if modes > 1 {
		points = Points(modes - 1)
	}
	b := &basis{Rule: quad.Gauss(points), modes: modes}
	b.at = tabulate(modes, b.Nodes)
	for test := range b.pairs {
		for tried := range b.pairs[test] {
			pairs := kernel.NewMatrix(points, modes*modes)
			for p := range points {
				for i, v := range b.at[test].Row(p) {
					kernel.Axpy(pairs.Row(p)[i*modes:][:modes], v, b.at[tried].Row(p))
				}
			}
			b.pairs[test][tried] = pairs
		}
	}
	for n := range modes { // exactly, since the flux of a cell must cancel that of its trace
		sign, slope := float64(1-n%2*2), float64(n*(n+1)/2)
		b.ends[0] = [2][]float64{append(b.ends[0][0], sign), append(b.ends[0][1], -sign*slope)}
		b.ends[1] = [2][]float64{append(b.ends[1][0], 1), append(b.ends[1][1], slope)}
	}
	b.denseNodes = []float64{-1}
	for i := 1; i <= 2*(modes-1); i++ {
		b.denseNodes = append(b.denseNodes, -math.Cos(math.Pi*float64(i)/float64(2*(modes-1))))
	}
	b.dense = tabulate(modes, b.denseNodes)[0]
	full := tabulate(points, b.Nodes)
	b.analysis, b.slopes = kernel.NewMatrix(points, points), kernel.NewMatrix(points, points)
	for k := range points {
		for p, w := range b.Weights {
			b.analysis.Set(k, p, (float64(k)+0.5)*w*full[0].At(p, k))
		}
	}
	kernel.Mul(b.slopes, full[1], b.analysis)
	return b
}

// tabulate returns the polynomials and their first two derivatives at the nodes.
func tabulate(modes int, nodes []float64) (at [3]matrix) {
	for d := range at {
		at[d] = kernel.NewMatrix(len(nodes), modes)
	}
	for p, t := range nodes {
		testfuncs.Legendre.Polynomials(at[0].Row(p), at[1].Row(p), at[2].Row(p), t)
	}
	return at
}

// interpolate returns a polynomial of Legendre coefficients at ξ.
func interpolate(coefficients matrix, xi mesh.Point) float64 {
	var first, second, partial [len(bases) + 1]float64
	testfuncs.LegendreValues(first[:coefficients.Rows], xi[0])
	testfuncs.LegendreValues(second[:coefficients.Cols], xi[1])
	kernel.MulVec(partial[:coefficients.Rows], coefficients, second[:coefficients.Cols])
	return kernel.Dot(first[:coefficients.Rows], partial[:coefficients.Rows])
}

// scratch is the working memory of one goroutine. What it hands out is zero, and valid until reset.
type scratch struct {
	data []float64
	used int
}

func (s *scratch) reset() { s.used = 0 }

func (s *scratch) vector(n int) []float64 {
	if s.used+n > len(s.data) {
		s.data, s.used = make([]float64, 2*(len(s.data)+n)), 0
	}
	v := s.data[s.used : s.used+n : s.used+n]
	s.used += n
	clear(v)
	return v
}

func (s *scratch) matrix(rows, cols int) matrix { return kernel.View(rows, cols, s.vector(rows*cols)) }

// sandwich returns a·m·bᵀ: it applies a along the first axis of m, and b along the second.
func (s *scratch) sandwich(a, m, b matrix) matrix {
	transposed, half, out := s.matrix(b.Cols, b.Rows), s.matrix(a.Rows, m.Cols), s.matrix(a.Rows, b.Rows)
	kernel.Transpose(transposed, b)
	kernel.Mul(half, a, m)
	kernel.Mul(out, half, transposed)
	return out
}

// addTested adds alpha·aᵀ·m·b to dst.
func (s *scratch) addTested(dst matrix, alpha float64, a, m, b matrix) {
	half := s.matrix(a.Cols, m.Cols)
	kernel.TMul(half, a, m)
	kernel.AddMul(dst, alpha, half, b)
}

// weighted sets dst to aᵀ·diag(w)·b.
func (s *scratch) weighted(dst, a matrix, w []float64, b matrix) {
	scaled := s.matrix(b.Rows, b.Cols)
	for p, weight := range w {
		row := scaled.Row(p)
		for j, v := range b.Row(p) {
			row[j] = weight * v
		}
	}
	kernel.TMul(dst, a, scaled)
}
