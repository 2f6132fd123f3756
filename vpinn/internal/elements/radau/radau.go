// Package radau makes the tableaus of Radau IIA, which is collocation at the right Radau points of a step.
// With q stages it is L-stable, of order 2q − 1 at the step's end, and of order q + 1 all through the step.
package radau

import (
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/hpvpinn/hpvpinn/internal/kernel"
	"github.com/hpvpinn/hpvpinn/testfuncs"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/equation"
)

// Tableau is the method with some number of stages. Its unknowns are the changes of u from
// the start of the step to each node.
type Tableau struct {
	Nodes    []float64     // in (−1, 1]
	Slopes   kernel.Matrix // from the changes to ∂u/∂t at the nodes, for a step of length 1: the inverse of Butcher's A
	Legendre kernel.Matrix // from the changes to the q + 1 Legendre coefficients of their interpolant
}

// New returns the tableau with q stages.
func New(q int) *Tableau {
	t := &Tableau{Nodes: nodes(q), Slopes: kernel.NewMatrix(q, q), Legendre: kernel.NewMatrix(q+1, q)}
	values, slopes, curvatures := kernel.NewMatrix(q+1, q+1), kernel.NewMatrix(q+1, q+1), make([]float64, q+1)
	for i, node := range append([]float64{-1}, t.Nodes...) {
		testfuncs.Legendre.Polynomials(values.Row(i), slopes.Row(i), curvatures, node)
	}
	var inverse mat.Dense
	if err := inverse.Inverse(mat.NewDense(q+1, q+1, values.Data)); err != nil {
		panic(err) // the nodes are distinct
	}
	for m := range q + 1 {
		copy(t.Legendre.Row(m), inverse.RawRowView(m)[1:]) // the change at the start is zero
	}
	kernel.AddMul(t.Slopes, 2, slopes.Slice(1, q+1, 0, q+1), t.Legendre)
	return t
}

// nodes returns the zeros of Pq − Pq₋₁. A Chebyshev grid with several points to each zero brackets them.
func nodes(q int) (zeros []float64) {
	const pointsPerZero, precision = 8, 0x1p-52
	values := make([]float64, q+1)
	isPositive := func(t float64) bool {
		testfuncs.LegendreValues(values, t)
		return values[q] > values[q-1]
	}
	points := pointsPerZero * q
	point := func(i int) float64 { return -math.Cos(math.Pi * float64(i) / float64(points)) }
	for i := range points - 1 {
		if before := isPositive(point(i)); before != isPositive(point(i+1)) {
			zero := equation.Bisect(point(i), point(i+1), precision, func(t float64) bool { return isPositive(t) == before })
			zeros = append(zeros, zero.Mid())
		}
	}
	return append(zeros, 1)
}

// Lagrange returns, at a time in [−1, 1], the polynomial that is 1 at the node of a stage and 0 at the others.
func (t *Tableau) Lagrange(stage int, at float64) float64 {
	weight := 1.0
	for i, node := range t.Nodes {
		if i != stage {
			weight *= (at - node) / (t.Nodes[stage] - node)
		}
	}
	return weight
}

// Shift returns the geometric mean of the sizes of the eigenvalues of Slopes. It is the one real γ for
// which γM + A stands in for all the stages of Mu′ + Au = f, in a step of length 1.
func (t *Tableau) Shift() float64 {
	q := len(t.Nodes)
	return math.Pow(mat.Det(mat.NewDense(q, q, t.Slopes.Data)), 1/float64(q))
}
