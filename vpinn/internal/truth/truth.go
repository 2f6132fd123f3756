// Package truth measures the errors of a function against the exact solution of its problem, or
// against a reference that stands in for that. No engine sees it.
//
// A [Truth] gives the values. [Sums] gathers the norms of the error on quadrature rules, and turns them into [Errors].
package truth

import (
	"math"
	"sync"

	"github.com/hpvpinn/hpvpinn/internal/kernel"
	"github.com/hpvpinn/hpvpinn/internal/num"
	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/trial"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/equation"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/estimate"
)

// Truth is the solution of a steady equation.
type Truth struct {
	Exact equation.Func
	Grad  []equation.Func // of Exact, or nil to take differences
	// Reference, if not nil, takes the place of those two.
	Reference equation.Function
	Layer     func(x, y float64) bool // the region of Errors.RelLayer, or nil
	Threads   int
}

// values returns the solution at points of a domain.
func (t *Truth) values(at mesh.Points, domain mesh.Box) []float64 {
	if t.Reference != nil {
		return t.Reference.Eval(at, trial.Values).U
	}
	values := make([]float64, at.Len())
	for i := range values {
		x, y := at.XY(i)
		values[i] = t.exactAt(x, y, domain)
	}
	return values
}

// exactAt returns the exact solution or, where its formula has no value, as r² log r at r = 0, its limit from a few floats away.
func (t *Truth) exactAt(x, y float64, domain mesh.Box) float64 {
	if u := t.Exact(x, y); num.Finite(u) {
		return u
	}
	near := mesh.Point{x, y}
	for k, span := range domain {
		near[k] += math.Copysign(2*span.Spacing(), span.Mid()-near[k])
	}
	return t.Exact(near[0], near[1])
}

// derivative returns that of Exact along axis k, at point i of a rule.
func (t *Truth) derivative(rule *estimate.Rule, i, k int) float64 {
	const stepsPerSpacing = 1024 // of the rule, whose points follow the layers
	x, y := rule.At.XY(i)
	if t.Grad != nil {
		return t.Grad[k].At(x, y)
	}
	at, span := mesh.Point{x, y}, rule.Eq.Domain[k]
	step := max(rule.Spacing[k][i]/stepsPerSpacing, span.Spacing())
	low, high := max(at[k]-step, span.Min), min(at[k]+step, span.Max)
	return (t.Exact(rule.Eq.OnAxis(k, high, at[1-k])) - t.Exact(rule.Eq.OnAxis(k, low, at[1-k]))) / (high - low)
}

// onRule returns the solution at the points of a rule. At those inside the domain it also has its gradient in space, and
// says which lie in the Layer.
func (t *Truth) onRule(rule *estimate.Rule) (jet *trial.Jet, inLayer []bool) {
	const perTask = 1024
	n := rule.At.Len()
	if t.Reference != nil {
		jet = t.Reference.Eval(rule.At, trial.Gradients)
	} else {
		jet = trial.NewJet(rule.Eq.Dim(), n, trial.Gradients)
	}
	inLayer = make([]bool, n)
	kernel.Parallel(t.Threads, (n+perTask-1)/perTask, func(_, task int) {
		for i := task * perTask; i < min((task+1)*perTask, n); i++ {
			x, y := rule.At.XY(i)
			isInside := rule.Weights[i] != 0
			inLayer[i] = isInside && t.Layer != nil && t.Layer(x, y)
			if t.Reference != nil {
				continue
			}
			jet.U[i] = t.exactAt(x, y, rule.Eq.Domain)
			for k := 0; isInside && k < len(rule.Eq.Given.Domain); k++ {
				jet.Grad[k][i] = t.derivative(rule, i, k)
			}
		}
	})
	return jet, inLayer
}

// GridRMS returns the root mean square error of u on a uniform grid of a box. Unless shape is nil, only the points in it count.
func (t *Truth) GridRMS(u equation.Function, box mesh.Box, shape *mesh.Atlas) float64 {
	const perAxis = 100
	nodes := make([][]float64, len(box))
	for k, span := range box {
		nodes[k] = mesh.Uniform(span, perAxis-1)
	}
	grid := mesh.Grid(nodes...)
	if shape != nil {
		grid = pointsIn(shape, grid)
	}
	sum, want := 0.0, t.values(grid, box)
	for i, got := range u.Eval(grid, trial.Values).U {
		sum += (got - want[i]) * (got - want[i])
	}
	return math.Sqrt(sum / float64(max(grid.Len(), 1)))
}

func pointsIn(shape *mesh.Atlas, at mesh.Points) mesh.Points {
	var xs, ys []float64
	for i := range at.Len() {
		if x, y := at.XY(i); shape.Contains(mesh.Point{x, y}) {
			xs, ys = append(xs, x), append(ys, y)
		}
	}
	return mesh.Scatter(xs, ys)
}

// RelL2On returns a way to find Errors.RelL2 alone, which evaluates the truth only once for many functions.
func (t *Truth) RelL2On(rules []*estimate.Rule) func(equation.Function) float64 {
	wanted := sync.OnceValue(func() (all [][]float64) {
		for _, rule := range rules {
			all = append(all, t.values(rule.At, rule.Eq.Domain))
		}
		return all
	})
	return func(u equation.Function) float64 {
		var largest squares
		for i, rule := range rules {
			var l2 squares
			want := wanted()[i]
			for k, got := range u.Eval(rule.At, trial.Values).U {
				l2.add(rule.Weights[k], got, want[k])
			}
			largest.keepLarger(l2)
		}
		return largest.relative()
	}
}
