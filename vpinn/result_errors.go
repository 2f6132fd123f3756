package vpinn

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/quad"
	"github.com/hpvpinn/hpvpinn/trial"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/equation"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/estimate"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/truth"
	"github.com/hpvpinn/hpvpinn/vpinn/law"
)

func (p *Problem) hasExact() bool { return p.Exact != nil || !p.ExactTerm.IsZero() }

// setErrors sets Result.Errors, if the problem has an exact solution or a Reference.
func (o *outcome) setErrors(p *Problem) (err error) {
	if !p.hasExact() && p.Reference == nil {
		return nil
	}
	o.Errors, err = o.measure(p)
	if err == nil && !p.hasExact() {
		o.Errors.Reference = new(p.Reference.Estimate)
	}
	return err
}

// seenBy returns the problem with Exact, ExactGrad and Layer in the coordinates of one of
// its equations: at that one's instant, or in its stretched plane of x and t.
func (p *Problem) seenBy(eq *equation.Equation) *Problem {
	out, exact := *p, p.ExactTerm
	isPlane := eq.Stretch > 0
	if isPlane && p.Layer != nil {
		out.Layer = func(x, y float64) bool { return p.Layer(x, y/eq.Stretch) }
	}
	if !eq.IsUnsteady() || !p.hasExact() {
		return &out
	}
	field := func(t law.Term) Func {
		if isPlane {
			return func(x, y float64) float64 { return t.At(law.State{X: x, T: y / eq.Stretch}) }
		}
		return func(x, y float64) float64 { return t.At(law.State{X: x, Y: y, T: eq.T}) }
	}
	out.Exact = field(exact)
	switch {
	case exact.DX != nil && isPlane:
		out.ExactGrad = []Func{field(*exact.DX), nil}
	case exact.DX != nil && exact.DY != nil:
		out.ExactGrad = []Func{field(*exact.DX), field(*exact.DY)}
	}
	return &out
}

// truth returns the exact solution, or else the Reference, in the coordinates of one of the problem's equations.
func (p *Problem) truth(eq *equation.Equation, threads int) *truth.Truth {
	seen := p.seenBy(eq)
	t := &truth.Truth{Exact: equation.Func(seen.Exact), Layer: seen.Layer, Threads: threads}
	for _, derivative := range seen.ExactGrad {
		t.Grad = append(t.Grad, equation.Func(derivative))
	}
	if !p.hasExact() {
		t.Reference = evaluation(func(at mesh.Points, order trial.Order) *trial.Jet {
			return p.Reference.on(threads).Eval(inSpaceAndTime(eq, at), order)
		})
	}
	return t
}

// inSpaceAndTime returns points of an equation as those of its problem.
func inSpaceAndTime(eq *equation.Equation, at mesh.Points) mesh.Points {
	switch {
	case eq.Stretch > 0:
		return stretched(at, 1/eq.Stretch)
	case eq.IsUnsteady():
		return withTime(at, eq.T)
	}
	return at
}

// gridRMS returns Errors.GridRMS of a steady model.
func (p *Problem) gridRMS(t *truth.Truth, m *Model) float64 {
	var shape *mesh.Atlas
	if p.Shape != nil {
		shape = m.Atlas
	}
	return t.GridRMS(m.on(t.Threads), m.Domain, shape)
}

// measureSteady compares a result on the job's equation, which may be a plane of x and t, with the truth. It also sets its RelL2Of.
func (j job) measureSteady(p *Problem, res *Result, check *estimate.Check) (*Errors, error) {
	threads := j.settings.Threads
	t, u := p.truth(j.eq, threads), res.on(threads)
	relL2 := t.RelL2On(check.Rules())
	res.RelL2Of = func(m *Model) float64 { return relL2(m.on(threads)) }
	var all truth.Sums
	for _, rule := range check.Rules() {
		jet := u.Eval(rule.At, trial.Laplacians)
		var sums truth.Sums
		err := sums.Add(t, truth.Sample{
			Rule: rule, Weight: 1, U: jet, Residual: rule.Residual(u, jet),
			IsExcluded: func(i int) bool { return check.IsExcluded(rule.At, i) },
		})
		if err != nil {
			return nil, err
		}
		all.KeepLarger(&sums)
	}
	return new(Errors(all.Errors(p.gridRMS(t, res.Model)))), nil
}

// timeSlice is a steady view of a result in time: the plane of a window, or the solution at an instant.
type timeSlice struct {
	eq     *equation.Equation
	model  *Model
	t      float64 // its instant, or the end of its window
	weight float64 // turns an integral over it into its share of that over space and time
}

// timeSlices returns the plane of each window or, with two axes, the solution at the Gauss points of the time and at its end.
func (j job) timeSlices(res *Result) (all []timeSlice, err error) {
	const (
		instants   = 16
		negligible = 1e-30 // the end counts for the largest errors only; a weight of zero would mean the boundary
	)
	if !j.eq.IsStepped() {
		for _, w := range res.Windows {
			plane, err := j.eq.SpaceTime(w.Time, j.eq.Given.Initial, nil)
			if err != nil {
				return nil, err
			}
			all = append(all, timeSlice{eq: plane, model: w.Plane, t: w.Time.Max, weight: 1 / w.Stretch})
		}
		return all, nil
	}
	rule := quad.Gauss(instants).Over(mesh.Edges{res.Time.Min, res.Time.Max})
	weights := append(rule.Weights, negligible*res.Time.Len())
	for i, t := range append(rule.Nodes, equation.Before(res.Time.Max, res.Time)) {
		all = append(all, timeSlice{eq: j.eq.At(t), model: res.Model.Snapshot(t), t: t, weight: weights[i]})
	}
	return all, nil
}

// measureInTime compares a result in time with the truth. Elements are measured on their own
// cells. A trained space has none that follow u, and cellsAt gives those on which to measure it.
func (j job) measureInTime(p *Problem, res *Result, cellsAt func(t float64) *trial.Piecewise) (*Errors, error) {
	threads := j.settings.Threads
	slices, err := j.timeSlices(res)
	if err != nil {
		return nil, err
	}
	var sums truth.Sums
	var gridSquares, measure float64
	for _, slice := range slices {
		cells, isElements := slice.model.Space.Inner.(*trial.Piecewise)
		if !isElements {
			cells = cellsAt(slice.t)
		}
		eq, err := slice.eq.On(cells.Tree().Atlas())
		if err != nil {
			return nil, err
		}
		rule, err := estimate.RuleOn(eq, cells, threads)
		if err != nil {
			return nil, err
		}
		t, u, at := p.truth(eq, threads), slice.model.on(threads), inSpaceAndTime(eq, rule.At)
		jet := u.Eval(rule.At, trial.Laplacians)
		residual := rule.Residual(u, jet)
		if eq.IsStepped() { // the equation at an instant lacks ∂u/∂t
			floats.Add(residual, res.on(threads).Eval(at, trial.Gradients).Grad[2])
		}
		err = sums.Add(t, truth.Sample{
			Rule: rule, Weight: slice.weight, U: jet, Residual: residual,
			IsExcluded: func(i int) bool { return isExcluded(res.Excluded, at, i) },
		})
		if err != nil {
			return nil, err
		}
		weight, rms := slice.weight*rule.Measure(), p.gridRMS(t, slice.model)
		gridSquares += weight * rms * rms
		measure += weight
	}
	return new(Errors(sums.Errors(math.Sqrt(gridSquares / measure)))), nil
}
