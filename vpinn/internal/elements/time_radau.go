package elements

import (
	"math"
	"sync"

	"gonum.org/v1/gonum/mat"

	"github.com/hpvpinn/hpvpinn/internal/kernel"
	"github.com/hpvpinn/hpvpinn/testfuncs"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/equation"
)

// radau is collocation at the right Radau points of a step (Radau IIA). With q stages it is
// L-stable, of order 2q − 1 at the step's end, and of order q + 1 all through the step.
// Its unknowns are the changes of u from the start of the step to each point.
type radau struct {
	nodes    []float64 // in (−1, 1]
	slopes   matrix    // from the changes to the derivative at the points, for a step of length 1
	legendre matrix    // from the changes to the Legendre coefficients of the change
}

// timeStages is the number of stages of the solution that steers; its companion has checkDegrees more.
const timeStages = 6

var radaus = [...]func() *radau{
	0:            sync.OnceValue(func() *radau { return newRadau(timeStages) }),
	checkDegrees: sync.OnceValue(func() *radau { return newRadau(timeStages + checkDegrees) }),
}

func newRadau(q int) *radau {
	r := &radau{slopes: kernel.NewMatrix(q, q), legendre: kernel.NewMatrix(q+1, q)}
	values := make([]float64, q+1)
	sign := func(t float64) bool { // of P_q − P_q−1, whose zeros are the points
		testfuncs.LegendreValues(values, t)
		return values[q] > values[q-1]
	}
	for i := range 8*q - 1 {
		low, high := -math.Cos(math.Pi*float64(i)/float64(8*q)), -math.Cos(math.Pi*float64(i+1)/float64(8*q))
		if before := sign(low); before != sign(high) {
			r.nodes = append(r.nodes, equation.Bisect(low, high, epsilon, func(t float64) bool { return sign(t) == before }).Mid())
		}
	}
	r.nodes = append(r.nodes, 1)
	at := tabulate(q+1, append([]float64{-1}, r.nodes...))
	var inverse mat.Dense
	if err := inverse.Inverse(mat.NewDense(q+1, q+1, at[0].Data)); err != nil {
		panic(err)
	}
	for m := range q + 1 {
		copy(r.legendre.Row(m), inverse.RawRowView(m)[1:])
	}
	kernel.AddMul(r.slopes, 2, at[1].Slice(1, q+1, 0, q+1), r.legendre)
	return r
}

// lagrange returns, at a time in [−1, 1], the polynomial that is 1 at one of the points and 0 at the others.
func (r *radau) lagrange(point int, t float64) float64 {
	weight := 1.0
	for i, node := range r.nodes {
		if i != point {
			weight *= (t - node) / (r.nodes[point] - node)
		}
	}
	return weight
}

// shift returns the γ that serves a step of length 1 best: the mean size of the eigenvalues of slopes.
func (r *radau) shift() float64 {
	q := len(r.nodes)
	return math.Pow(mat.Det(mat.NewDense(q, q, r.slopes.Data)), 1/float64(q))
}
