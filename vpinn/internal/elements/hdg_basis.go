package elements

import (
	"math"
	"sync"

	"github.com/hpvpinn/hpvpinn/internal/kernel"
	"github.com/hpvpinn/hpvpinn/quad"
	"github.com/hpvpinn/hpvpinn/testfuncs"
	"github.com/hpvpinn/hpvpinn/trial"
)

// Points returns the Gauss points per axis of a cell of a degree.
func Points(degree int) int {
	const least = 6 // the probes of a formula skip what so many points would show
	return max(degree+2, least)
}

// basis is the first Legendre polynomials on one axis of a cell, with a Gauss rule.
// The missing axis of an interval has one polynomial and one point.
type basis struct {
	quad.Rule
	modes     int
	at        [3]matrix       // by derivative: points × modes
	pairs     [2][3]matrix    // by the derivatives of test i and trial k: points × (i·modes + k)
	integrals [2][3][]float64 // the sums of pairs by the rule
	reversed  matrix          // at[0] for an axis that runs the other way
	ends      matrix          // the values and the slopes at −1, and then at 1
	// analysis takes values at the points to the coefficients of their interpolant,
	// and slopes to its derivative at the points.
	analysis, slopes matrix
	// dense holds the polynomials at Chebyshev points, ends included, that are close enough to show their extremes.
	dense      matrix
	denseNodes []float64
}

// bases holds the basis for each number of modes, with room for the degrees that the check adds. Each is made on first use.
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
	b.setPairs()
	b.setEnds()
	b.setDense()
	b.setAnalysis()
	return b
}

func (b *basis) setPairs() {
	points, modes := len(b.Nodes), b.modes
	for test := range b.pairs {
		for tried := range b.pairs[test] {
			pairs := kernel.NewMatrix(points, modes*modes)
			for p := range points {
				for i, v := range b.at[test].Row(p) {
					kernel.Axpy(pairs.Row(p)[i*modes:][:modes], v, b.at[tried].Row(p))
				}
			}
			b.pairs[test][tried], b.integrals[test][tried] = pairs, make([]float64, modes*modes)
			kernel.TMulVec(b.integrals[test][tried], pairs, b.Weights)
		}
	}
}

// setEnds sets ends and reversed from Pₙ(−ξ) = (−1)ⁿPₙ(ξ), Pₙ(1) = 1 and Pₙ′(1) = n(n + 1)/2. They
// must be exact, since the flux of a cell has to cancel that of its trace.
func (b *basis) setEnds() {
	b.ends, b.reversed = kernel.NewMatrix(4, b.modes), kernel.NewMatrix(len(b.Nodes), b.modes)
	for n := range b.modes {
		sign, slope := parity(n), float64(n*(n+1)/2)
		for i, v := range [4]float64{sign, -sign * slope, 1, slope} {
			b.ends.Set(i, n, v)
		}
		for p := range b.Nodes {
			b.reversed.Set(p, n, sign*b.at[0].At(p, n))
		}
	}
}

// parity returns (−1)ⁿ.
func parity(n int) float64 { return float64(1 - n%2*2) }

func (b *basis) setDense() {
	intervals := 2 * (b.modes - 1)
	b.denseNodes = []float64{-1}
	for i := 1; i <= intervals; i++ {
		b.denseNodes = append(b.denseNodes, -math.Cos(math.Pi*float64(i)/float64(intervals)))
	}
	b.dense = tabulate(b.modes, b.denseNodes)[0]
}

func (b *basis) setAnalysis() {
	points := len(b.Nodes)
	full := tabulate(points, b.Nodes)
	b.analysis, b.slopes = kernel.NewMatrix(points, points), kernel.NewMatrix(points, points)
	for k := range points {
		for p, w := range b.Weights {
			b.analysis.Set(k, p, (float64(k)+0.5)*w*full[0].At(p, k))
		}
	}
	kernel.Mul(b.slopes, full[1], b.analysis)
}

// basesOf returns the bases with so many modes on each axis.
func basesOf(modes [2]int) [2]*basis { return [2]*basis{bases[modes[0]](), bases[modes[1]]()} }

// end returns the values and the slopes at the lower end, 0, or the upper, 1.
func (b *basis) end(upper int) matrix { return b.ends.Slice(2*upper, 2*upper+2, 0, b.modes) }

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
