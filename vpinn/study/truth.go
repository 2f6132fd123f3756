package study

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/trial"
	"github.com/hpvpinn/hpvpinn/vpinn"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/sampling"
	"github.com/hpvpinn/hpvpinn/vpinn/options"
)

// measurer solves runs, and measures them against the truth: the exact solution, or else a reference.
type measurer struct {
	observer    Observer
	tol         float64 // the least of any run
	cut         []float64
	keepsCurves bool // for the pictures
	// skipsCut and skipsErrors say that nobody reads the figures along the cut, or any against the truth.
	skipsCut, skipsErrors bool

	// The reference of the latest problem. The settings that change the problem vary slowest.
	problem   string
	reference *vpinn.Result // nil if it failed
}

// solve runs a request. An error is also noted in the outcome.
func (m *measurer) solve(ctx context.Context, label string, request *options.Request) (Outcome, error) {
	outcome, err := m.measure(ctx, label, request)
	outcome.Settings = request.InEffect()
	if err != nil {
		outcome.Error = err.Error()
	}
	return outcome, err
}

// measure returns the record, the figures and the curves of a run.
func (m *measurer) measure(ctx context.Context, label string, request *options.Request) (Outcome, error) {
	if err := ctx.Err(); err != nil {
		return Outcome{}, err
	}
	problem, settings, err := request.Build()
	if err != nil {
		return Outcome{}, err
	}
	truth := sampling.Exact(problem)
	if tol, isNeeded := m.referenceTol(problem, truth != nil); isNeeded {
		if err := m.solveReference(ctx, problem, request.InEffect(), tol, settings.Threads); err != nil {
			return Outcome{}, request.Locate(err)
		}
	}
	if reference := m.reference; truth == nil && reference != nil {
		problem.Reference = reference
		truth = func(at mesh.Points) []float64 { return reference.Eval(at, trial.Values).U }
	}
	var kept states
	settings.Progress = func(step vpinn.Step) {
		kept.latest = step
		m.observer.step(label, step)
	}
	if m.keepsCurves && truth != nil && isSteady(problem) {
		settings.Checkpoint = kept.keep
		settings.CheckpointEvery = time.Nanosecond // every step
	}
	result, err := vpinn.Solve(ctx, problem, settings)
	if err != nil {
		return Outcome{}, request.Locate(err)
	}
	record := result.Record // a copy, so that the model and the history can be freed
	record.Case = request.File.Name
	outcome := Outcome{Record: &record, curves: curves{History: kept.history(result)}}
	if truth != nil && !m.skipsCut && result.Time == problem.Time {
		outcome.measureCut(m.line(result.Model), result.Model, truth, m.keepsCurves)
	}
	return outcome, nil
}

func isSteady(p *vpinn.Problem) bool { return p.Time == (mesh.Interval{}) }

// The tolerances of a reference.
const (
	// steadyShare of the runs' tolerance leaves two digits of their errors. With time that would cost too much.
	steadyShare, unsteadyShare = 0.01, 0.1
	// finestTol is about what elements can reach in float64.
	finestTol = 1e-12
	// roughTol is enough to tell where the layers are.
	roughTol = 1e-3
)

// referenceTol returns the tolerance of a problem's reference, if it needs one: as the truth,
// or to find the layer that the default cut of a steady plane problem crosses.
func (m *measurer) referenceTol(p *vpinn.Problem, hasExact bool) (tol float64, isNeeded bool) {
	findsCut := isSteady(p) && len(p.Domain) != 1 && m.cut == nil && !m.skipsCut
	if hasExact {
		return roughTol, findsCut
	}
	share := steadyShare
	if !isSteady(p) {
		share = unsteadyShare
	}
	return max(share*m.tol, finestTol), findsCut || !m.skipsErrors
}

// solveReference solves the problem that some values give with elements, unless it has just done so.
func (m *measurer) solveReference(ctx context.Context, p *vpinn.Problem, values options.Values, tol float64, threads int) error {
	key := fmt.Sprintf("%q", label(values, problemKeys(values.Keys()))) // in quotes it is never empty
	if key == m.problem {
		return nil
	}
	settings := &vpinn.Settings{Trial: trial.Elements{}, Tol: tol, Threads: threads}
	settings.Progress = func(step vpinn.Step) { m.observer.step("reference", step) }
	withoutReport := *p
	withoutReport.Report = nil
	reference, err := vpinn.Solve(ctx, &withoutReport, settings)
	if err != nil {
		return err
	}
	m.problem = key
	m.reference = reference
	if reference.Verdict == vpinn.Failed {
		m.reference = nil
	}
	return nil
}

// problemKeys returns those of some keys that change the problem.
func problemKeys(keys []string) []string {
	return slices.DeleteFunc(slices.Clone(keys), func(key string) bool { return !options.ChangesProblem(key) })
}
