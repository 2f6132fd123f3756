package study

import (
	"context"
	"fmt"
	"slices"

	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/trial"
	"github.com/hpvpinn/hpvpinn/vpinn"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/sampling"
	"github.com/hpvpinn/hpvpinn/vpinn/options"
)

// measurer solves runs, and measures them against the truth: the exact solution, or else a reference.
type measurer struct {
	Observer
	tol       float64 // the least of any run
	cut       []float64
	keepsPlot bool // the runs keep their curves
	// skipsCut and skipsErrors say that nobody reads the figures along the cut, or any against the truth.
	skipsCut, skipsErrors bool

	// The reference of the latest problem. The settings that change the problem vary slowest.
	problem   string
	reference *vpinn.Result // nil if it failed
}

// solve runs a request. An error is also noted in the outcome.
func (m *measurer) solve(ctx context.Context, label string, request *options.Request) (Outcome, error) {
	outcome := Outcome{Settings: request.InEffect()}
	err := ctx.Err()
	if err == nil {
		err = m.fill(ctx, &outcome, label, request)
	}
	if err != nil {
		outcome = Outcome{Settings: outcome.Settings, Error: err.Error()}
	}
	return outcome, err
}

func (m *measurer) fill(ctx context.Context, outcome *Outcome, label string, request *options.Request) error {
	problem, settings, err := request.Build()
	if err != nil {
		return err
	}
	truth := sampling.Exact(problem)
	if isPlane := len(problem.Domain) != 1 && problem.Time == (mesh.Interval{}); truth == nil && !m.skipsErrors || isPlane && m.cut == nil && !m.skipsCut {
		if err := m.solveReference(ctx, problem, outcome.Settings, settings, truth != nil); err != nil {
			return request.Locate(err)
		}
	}
	if reference := m.reference; truth == nil && reference != nil {
		problem.Reference, truth = reference, func(at mesh.Points) []float64 { return reference.Eval(at, trial.Values).U }
	}
	var states states
	settings.Progress = func(step vpinn.Step) {
		if states.latest = step; m.Step != nil {
			m.Step(label, step)
		}
	}
	if m.keepsPlot && truth != nil && problem.Time == (mesh.Interval{}) {
		settings.Checkpoint, settings.CheckpointEvery = states.keep, 1
	}
	result, err := vpinn.Solve(ctx, problem, settings)
	if err != nil {
		return request.Locate(err)
	}
	record := result.Record // a copy, so that the model and the history can be freed
	record.Case, outcome.Record, outcome.curves.History = request.File.Name, &record, states.history(result)
	if truth != nil && !m.skipsCut && result.Time == problem.Time {
		outcome.measureCut(m.line(result.Model), result.Model, truth, m.keepsPlot)
	}
	return nil
}

// solveReference solves the problem with elements, unless it has just done so. A rough one serves only to find a layer.
func (m *measurer) solveReference(ctx context.Context, p *vpinn.Problem, values options.Values, settings *vpinn.Settings, isRough bool) error {
	const rough, finest, stricter, inTime = 1e-3, 1e-12, 0.01, 0.1 // tolerances, and factors on that of the runs
	key := fmt.Sprintf("%q", label(values, problemKeys(values.Keys())))
	if key == m.problem {
		return nil
	}
	own := &vpinn.Settings{Trial: trial.Elements{}, Tol: max(stricter*m.tol, finest), Threads: settings.Threads}
	if isRough {
		own.Tol = rough
	} else if p.Time != (mesh.Interval{}) {
		own.Tol = max(inTime*m.tol, finest)
	}
	if m.Step != nil {
		own.Progress = func(step vpinn.Step) { m.Step("reference", step) }
	}
	plain := *p
	plain.Report = nil
	reference, err := vpinn.Solve(ctx, &plain, own)
	if err != nil {
		return err
	}
	if m.problem, m.reference = key, reference; reference.Verdict == vpinn.Failed {
		m.reference = nil
	}
	return nil
}

// problemKeys returns those of some keys that change the problem.
func problemKeys(keys []string) []string {
	return slices.DeleteFunc(slices.Clone(keys), func(key string) bool { return !options.ChangesProblem(key) })
}

// historyPoint is the state of a run after a step.
type historyPoint struct {
	Step    int     `json:"step"`
	Seconds float64 `json:"seconds"`
	Loss    float64 `json:"loss"`
	RelL2   float64 `json:"rel_l2"`
}

// states keeps the models of a solve at ever longer intervals. They are measured after it, so that its time is its own.
type states struct {
	latest vpinn.Step
	steps  []vpinn.Step
	models []*vpinn.Model
}

func (s *states) keep(m *vpinn.Model) error {
	const spacing = 1.15
	if n := len(s.steps); n == 0 || float64(s.latest.Iteration) >= spacing*float64(s.steps[n-1].Iteration) {
		s.steps, s.models = append(s.steps, s.latest), append(s.models, m)
	}
	return nil
}

func (s *states) history(res *vpinn.Result) (points []historyPoint) {
	if res.RelL2Of == nil || len(s.steps) == 0 {
		return nil
	}
	for i, step := range s.steps {
		if step.Iteration < res.Iterations {
			points = append(points, historyPoint{step.Iteration, step.Seconds, step.Loss, res.RelL2Of(s.models[i])})
		}
	}
	return append(points, historyPoint{res.Iterations, res.Seconds, res.Loss, res.Errors.RelL2})
}
