package vpinn

import (
	"math"
	"slices"
	"sync"

	"github.com/hpvpinn/hpvpinn/internal/kernel"
	"github.com/hpvpinn/hpvpinn/internal/num"
	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/trial"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/equation"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/estimate"
)

// measureOn returns the way to compare a steady model, or one of a SpaceTime, with the exact solution.
func (j *job) measureOn(res *Result, check *estimate.Check) measure {
	return func(p *Problem) (*Errors, error) {
		p, m, threads := p.seenBy(j.eq), res.Model, j.settings.Threads
		res.RelL2Of = relL2On(p, check.Rules(), threads)
		var all errorSums
		for _, rule := range check.Rules() {
			var sums errorSums
			u := m.on(threads).Eval(rule.At, trial.Laplacians)
			if err := sums.add(p, rule, 1, u, rule.Residual(m.on(threads), u), func(i int) bool { return check.IsExcluded(rule.At, i) }, threads); err != nil {
				return nil, err
			}
			all.keepLarger(&sums)
		}
		out := all.errors(p)
		out.GridRMS = gridRMS(p, m, threads)
		for _, v := range out.figures() {
			*v = num.Clamp(*v)
		}
		return out, nil
	}
}

// relL2On returns the way to find Errors.RelL2 alone, for many models.
func relL2On(p *Problem, rules []*estimate.Rule, threads int) func(*Model) float64 {
	truths := sync.OnceValue(func() (all [][]float64) {
		for _, rule := range rules {
			all = append(all, p.truthAt(rule.At, rule.Eq.Domain))
		}
		return all
	})
	return func(m *Model) float64 {
		var largest [2]float64 // as in keepLarger
		for i, rule := range rules {
			var miss, size float64
			for k, u := range m.on(threads).Eval(rule.At, trial.Values).U {
				w, want := rule.Weights[k], truths()[i][k]
				miss, size = miss+w*(u-want)*(u-want), size+w*want*want
			}
			largest = [2]float64{max(largest[0], miss), max(largest[1], size)}
		}
		return num.Clamp(relativeOrAbsolute(math.Sqrt(largest[0]), math.Sqrt(largest[1])))
	}
}

// truthAt returns the exact solution, or else the Reference.
func (p *Problem) truthAt(at mesh.Points, domain mesh.Box) []float64 {
	if p.seen != nil {
		return p.seen.Eval(at, trial.Values).U
	}
	values := make([]float64, at.Len())
	for i := range values {
		values[i] = exactAt(p, domain, at, i)
	}
	return values
}

func (e *Errors) figures() []*float64 {
	figures := []*float64{&e.RelL2, &e.RelH1, &e.Max, &e.RelMax, &e.GridRMS, &e.BCMax, &e.ResidualRMS, &e.RMS, e.Overshoot, e.Undershoot}
	if e.RelLayer != nil {
		figures = append(figures, e.RelLayer)
	}
	return figures
}

// errorSums gathers the errors on some rules.
type errorSums struct {
	l2, h1, layer     [2]float64 // squared norms of the error, and of the exact solution
	residual, measure float64
	max, onBoundary   float64
	size              float64      // the largest of the exact solution
	extremes          [2][]float64 // the least and the largest values on each rule: of the function, and of the exact solution
}

// add adds the points of a rule, with its weights times a factor.
func (e *errorSums) add(p *Problem, g *estimate.Rule, factor float64, u *trial.Jet, residual []float64, isExcluded func(i int) bool, threads int) error {
	exact, inLayer := exactJet(p, g, threads)
	add := func(sums *[2]float64, weight, got, want float64) {
		sums[0] += weight * (got - want) * (got - want)
		sums[1] += weight * want * want
	}
	for i, w := range g.Weights {
		if !num.Finite(exact.U[i]) {
			x, y := g.At.XY(i)
			return g.Eq.CheckFinite("exact", x, y, equation.Func(p.Exact))
		}
		miss := math.Abs(u.U[i] - exact.U[i])
		if !(miss <= e.max) && !isExcluded(i) {
			e.max = max(e.max, miss)
		}
		if w *= factor; w == 0 {
			if g.Eq.Stretch == 0 || g.At.Coord[1][i] < g.Eq.Domain[1].Max { // the end of the time has no condition
				e.onBoundary = max(e.onBoundary, miss)
			}
			continue
		}
		add(&e.l2, w, u.U[i], exact.U[i])
		for k := range g.Eq.Given.Domain {
			add(&e.h1, w, u.Grad[k][i], exact.Grad[k][i])
		}
		if inLayer[i] {
			add(&e.layer, w, u.U[i], exact.U[i])
		}
		e.residual += w * residual[i] * residual[i]
	}
	for i, values := range [][]float64{u.U, exact.U} {
		e.extremes[i] = append(e.extremes[i], slices.Min(values), slices.Max(values))
	}
	e.size, e.measure = max(e.size, num.Largest(exact.U)), e.measure+factor*g.Measure()
	return nil
}

// keepLarger takes in the sums of another rule of the same domain. A rule that misses a thin feature gives too
// little, of the error or of the solution, so each norm is the larger of the two.
func (e *errorSums) keepLarger(o *errorSums) {
	for i := range 2 {
		e.l2[i], e.h1[i], e.layer[i] = max(e.l2[i], o.l2[i]), max(e.h1[i], o.h1[i]), max(e.layer[i], o.layer[i])
		e.extremes[i] = append(e.extremes[i], o.extremes[i]...)
	}
	e.residual, e.measure = max(e.residual, o.residual), max(e.measure, o.measure)
	e.max, e.onBoundary, e.size = max(e.max, o.max), max(e.onBoundary, o.onBoundary), max(e.size, o.size)
}

func (e *errorSums) errors(p *Problem) *Errors {
	ratio := func(sums [2]float64) float64 { return relativeOrAbsolute(math.Sqrt(sums[0]), math.Sqrt(sums[1])) }
	out := &Errors{RelL2: ratio(e.l2), RelH1: ratio(e.h1), Max: e.max, RelMax: relativeOrAbsolute(e.max, e.size), BCMax: e.onBoundary}
	out.RMS, out.ResidualRMS = math.Sqrt(e.l2[0]/e.measure), math.Sqrt(e.residual/e.measure)
	out.Overshoot = new(max(slices.Max(e.extremes[0])-slices.Max(e.extremes[1]), 0))
	out.Undershoot = new(max(slices.Min(e.extremes[1])-slices.Min(e.extremes[0]), 0))
	if p.Layer != nil {
		out.RelLayer = new(ratio(e.layer))
	}
	return out
}

// gridRMS returns the root mean square error on a uniform grid.
func gridRMS(p *Problem, m *Model, threads int) float64 {
	const gridPoints = 100
	nodes := make([][]float64, len(m.Domain))
	for k, iv := range m.Domain {
		nodes[k] = mesh.Uniform(iv, gridPoints-1)
	}
	grid, inside := mesh.Grid(nodes...), []int(nil)
	for i := range grid.Len() {
		if x, y := grid.XY(i); p.Shape == nil || m.Atlas.Contains(mesh.Point{x, y}) {
			inside = append(inside, i)
		}
	}
	if len(inside) < grid.Len() {
		grid = subset(grid, inside)
	}
	sum, count, truth := 0.0, len(inside), p.truthAt(grid, m.Domain)
	for i, v := range m.on(threads).Eval(grid, trial.Values).U {
		sum += (v - truth[i]) * (v - truth[i])
	}
	return math.Sqrt(sum / float64(max(count, 1)))
}

// exactAt returns the exact solution at point i or, where its formula has no value
// there, as r² log r at r = 0, its limit from a few floats away.
func exactAt(p *Problem, domain mesh.Box, at mesh.Points, i int) float64 {
	x, y := at.XY(i)
	if u := p.Exact(x, y); num.Finite(u) {
		return u
	}
	near := [2]float64{x, y}
	for k, span := range domain {
		near[k] += math.Copysign(2*span.Spacing(), span.Mid()-near[k])
	}
	return p.Exact(near[0], near[1])
}

// relativeOrAbsolute returns err/size, or err itself where the exact solution is zero.
func relativeOrAbsolute(err, size float64) float64 {
	if size == 0 {
		size = 1
	}
	return num.Relative(err, size)
}

// exactJet evaluates the exact solution, its gradient at the inner nodes, and the layer region.
func exactJet(p *Problem, g *estimate.Rule, threads int) (exact *trial.Jet, inLayer []bool) {
	const perTask = 1024
	n := g.At.Len()
	exact, inLayer = trial.NewJet(g.Eq.Dim(), n, trial.Gradients), make([]bool, n)
	if p.seen != nil {
		for i := 0; i < n && p.Layer != nil; i++ {
			inLayer[i] = p.Layer(g.At.XY(i))
		}
		return p.seen.Eval(g.At, trial.Gradients), inLayer
	}
	kernel.Parallel(threads, (n+perTask-1)/perTask, func(_, task int) {
		for i := task * perTask; i < min((task+1)*perTask, n); i++ {
			x, y := g.At.XY(i)
			exact.U[i] = exactAt(p, g.Eq.Domain, g.At, i)
			if g.Weights[i] == 0 {
				continue
			}
			inLayer[i] = p.Layer != nil && p.Layer(x, y)
			for k, spacing := range g.Spacing[:len(g.Eq.Given.Domain)] {
				if p.ExactGrad != nil {
					exact.Grad[k][i] = equation.Func(p.ExactGrad[k]).At(x, y)
					continue
				}
				at, step := [2]float64{x, y}, max(spacing[i]/1024, g.Eq.Domain[k].Spacing())
				low, high := max(at[k]-step, g.Eq.Domain[k].Min), min(at[k]+step, g.Eq.Domain[k].Max)
				exact.Grad[k][i] = (p.Exact(g.Eq.OnAxis(k, high, at[1-k])) - p.Exact(g.Eq.OnAxis(k, low, at[1-k]))) / (high - low)
			}
		}
	})
	return exact, inLayer
}
