package vpinn

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/hpvpinn/hpvpinn/internal/num"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/estimate"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/forms"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/survey"
	"github.com/hpvpinn/hpvpinn/vpinn/optim"
)

// unlimited is the limit of a stage that may take all the steps that are left.
const unlimited = math.MaxInt

// objective returns the rows of the present space and discretisation.
func (t *training) objective(spec forms.Spec) (*forms.Objective, error) {
	if t.about != nil {
		spec.About = t.about.on(1)
	}
	return forms.NewObjective(t.weights, spec, t.now.model.Space, t.now.tauModel, t.now.mesh, t.random(forPoints))
}

// stage minimises on the present discretisation for at most limit steps, and checks the outcome.
func (t *training) stage(limit int) error {
	s, m := t.settings, t.now.model
	spec := s.spec()
	spec.Tangent = t.solvesTangents()
	o, err := t.objective(spec)
	if err != nil {
		return err
	}
	w := &watcher{training: t, rows: o, mayRefine: limit == unlimited && s.usesLM() && !s.Frozen && t.now.mesh.Cells != nil, due: max(2*t.steps, 12)}
	options := optim.Options{
		Iters: min(t.stepsLeft(), limit), Threads: s.Threads, Linear: o.Linear(), Curved: o.IsCurved(), StepScale: o.StepScale, Gram: o.FastGram(),
		Damping: t.damping, Monitor: w.step,
	}
	if t.canGrow() {
		options.Stall = optim.StallRule{Steps: 3, Decrease: 0.4, Tries: 7}
	}
	if s.strong().Resample {
		options.Redraw = func() { w.err = cmp.Or(w.err, o.Redraw()) }
	}
	res := s.Optimizer.Minimize(t.ctx, o, slices.Concat(m.Theta, m.TauTheta), options)
	if t.damping, t.stop = res.Damping, string(res.Stop); res.Stop == optim.Stalled && t.now.model.Space.Linear() < len(m.Theta) {
		const vainSteps = 5 // about the work of the tries that found no step
		t.work += vainSteps * t.stepWork()
	}
	neverBegun := res.Stop == optim.Cancelled && res.Iterations == 0 && t.best != nil
	if w.err == nil && !neverBegun && (w.checkedLoss != res.Loss || w.checkedLoss == 0) {
		w.mayRefine = w.mayRefine && res.Stop == optim.Stalled
		w.inspect(res)
	}
	t.about = t.now.model
	switch {
	case w.err != nil:
		return w.err
	case t.best.check.Relative() <= s.Tol:
		t.stop = stopTolerance
	case s.Iters == 0 && (res.Stop == optim.Budget || t.work >= s.workBudget()) && limit == unlimited:
		t.stop = stopWork
	}
	return nil
}

// watcher follows one stage. It checks the error when the loss suggests that the
// tolerance is met, and otherwise each time that the number of steps has doubled.
type watcher struct {
	*training
	rows        *forms.Objective
	mayRefine   bool
	due         int // the step of the next check
	checkedLoss float64
	checkedStep int
	err         error
}

func (w *watcher) step(best optim.Result) (stop bool) {
	s := w.settings
	w.iterations++
	w.steps++
	w.work += w.stepWork()
	w.history = append(w.history, Step{Iteration: w.iterations, Seconds: time.Since(w.started).Seconds(), Params: len(best.X), Loss: num.Clamp(best.Loss)})
	expected := math.Sqrt(best.Loss / float64(max(len(w.now.mesh.Cells), 1)))
	if w.checkedLoss > 0 {
		expected = w.now.check.Relative() * math.Sqrt(best.Loss/w.checkedLoss)
	}
	spaced := w.checkedLoss == 0 || w.steps-w.checkedStep > w.steps/10
	if w.err == nil && (w.steps >= w.due || expected < 0.8*s.Tol && spaced) {
		w.inspect(best)
		stop = w.err == nil && (w.now.check.Relative() <= s.Tol || w.finer != nil)
	} else if s.Progress != nil {
		s.Progress(w.history[len(w.history)-1])
	}
	if w.err == nil {
		w.err = w.checkpoint(func() (*Model, error) { return w.now.model.withParams(best.X), nil })
	}
	return stop || w.err != nil
}

// inspect checks a state, keeps it if it is the run's best, and decides on a finer mesh.
func (w *watcher) inspect(res optim.Result) {
	s, now, started := w.settings, &w.now, time.Now()
	now.model, now.loss = now.model.withParams(res.X), res.Loss
	w.checkedLoss, w.checkedStep = res.Loss, w.steps
	if w.steps >= w.due {
		w.due = 2 * w.steps
	}
	if w.grid, w.err = estimate.NewGrid(w.weights, now.mesh.Cells, now.mesh.Quad, &now.model.Space.Frame, w.grid); w.err != nil {
		return
	}
	if now.check, w.err = w.reference.Check(w.ctx, now.model.on(s.Threads), w.grid, survey.ExcludedShare*w.survey.Eq.ShortestSide()); w.err != nil {
		return
	}
	met := now.check.Relative() <= s.Tol
	// Errors are compared as they are, since a wild function inflates its own size.
	// An optimiser's own latest state stands in an unscaled run, as in the papers.
	if w.best == nil || now.check.Error <= w.best.check.Error || met || s.Unscaled && w.best.model.Space == now.model.Space {
		w.best = new(*now)
	}
	w.checking += time.Since(started)
	if len(w.history) > 0 {
		last := &w.history[len(w.history)-1]
		if last.Estimate = now.check.Estimate(); s.Progress != nil {
			s.Progress(*last)
		}
	}
	if w.mayRefine && !met {
		w.finer = w.finerMesh(now, w.rows.CellNorms(res.X))
	}
}
