package training

import (
	"cmp"
	"context"
	"time"

	"github.com/hpvpinn/hpvpinn/trial"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/elements"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/equation"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/forms"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/survey"
	"github.com/hpvpinn/hpvpinn/vpinn/optim"
)

// UnsteadyCheck is the error of a network of x, y and t.
type UnsteadyCheck struct {
	// Evolution is that of the reference, with the network's error in place of its own.
	Evolution *elements.Evolution
	// Estimate is that error over the largest |u|.
	Estimate float64
}

// Measure checks a network of x, y and t against a reference.
type Measure func(*Function) (UnsteadyCheck, error)

// UnsteadyOutcome is that of TrainUnsteady.
type UnsteadyOutcome struct {
	Trained
	Mesh  PrismMesh
	Check UnsteadyCheck
}

// unsteadyTrainer trains one network of x, y and t for the whole time.
type unsteadyTrainer struct {
	ctx     context.Context
	plan    *Plan
	task    Task
	measure Measure // serves the estimate and the stop, and never a loss
	survey  *survey.Survey
	form    *forms.Unsteady

	now, checked, best unsteadyState // the latest, the latest with a check, and the best by that
	checkedStep        int
	checkTime          time.Duration
	damping            float64 // for the optimiser to go on with, or zero
	budget             budget
}

// unsteadyState is a network on its mesh.
type unsteadyState struct {
	function *Function
	mesh     PrismMesh
	loss     float64
	check    UnsteadyCheck
}

// TrainUnsteady is Train for an equation with two axes and time.
func TrainUnsteady(ctx context.Context, plan *Plan, task Task, measure Measure) (*UnsteadyOutcome, error) {
	t := &unsteadyTrainer{ctx: ctx, plan: plan, task: task, measure: measure}
	t.budget = budget{maxSteps: plan.Iters, maxWork: unsteadyBudgets * steadyBudget * cmp.Or(plan.WorkShare, 1)}
	if err := t.setUp(); err != nil {
		return nil, err
	}
	stop, err := t.adapt()
	if err != nil {
		return nil, err
	}
	if t.checkedStep < t.budget.steps {
		if err := t.check(); err != nil {
			return nil, err
		}
	}
	if t.meetsTolerance() {
		stop = stopTolerance
	}
	return t.outcome(stop), nil
}

// setUp makes the first mesh and network. It checks that as it stands, so that the reference
// is made while there is time, and so that going on from a function cannot end worse.
func (t *unsteadyTrainer) setUp() (err error) {
	t.now.mesh, t.survey, err = t.plan.firstPrisms(t.task.Equation)
	if err != nil {
		return err
	}
	t.form = forms.NewUnsteady(t.survey)
	t.now.function, err = t.firstNetwork()
	if err != nil {
		return err
	}
	m, theta := t.now.mesh, t.now.function.Theta
	if err := t.plan.checkMemory(3, float64(len(m.Prisms)), m.Quad, m.Tests, len(theta)); err != nil {
		return err
	}
	rows, err := t.objective()
	if err != nil {
		return err
	}
	t.now.loss = rows.Loss(theta)
	return t.check()
}

// firstNetwork returns that of Task.Init, or a random one.
func (t *unsteadyTrainer) firstNetwork() (*Function, error) {
	p, atlas := t.plan, t.task.Equation.Atlas
	if saved := t.task.Init; saved != nil {
		frame, err := p.resumedFrame(&saved.Space.Frame, t.survey)
		space := &trial.Framed{Frame: frame, Inner: saved.Space.Inner}
		return &Function{Design: saved.Design, Atlas: atlas, Space: space, Theta: saved.Theta}, err
	}
	frame, err := p.newFrame(p.Design, t.survey, t.survey)
	if err != nil {
		return nil, err
	}
	inner, theta, err := p.Design.Build(trial.Site{Domain: frame.Domain, Tol: p.Tol, Rand: p.random(forTrial)})
	if err != nil {
		return nil, faultf("trial", "%v", err)
	}
	return &Function{Design: p.Design.String(), Atlas: atlas, Space: &trial.Framed{Frame: frame, Inner: inner}, Theta: theta}, nil
}

// adapt solves and refines in turn, and returns the reason to stop. The estimates are made on
// a schedule of their own, within solve, since they cost far more here than marking does.
func (t *unsteadyTrainer) adapt() (stop string, err error) {
	for !t.meetsTolerance() {
		wasDamped := t.damping > 0
		end, err := t.solve()
		if err != nil {
			return "", err
		}
		if stop := t.limitReached(end); stop != "" {
			return stop, nil
		}
		isRefined := false
		if !t.plan.isExperiment && (end.Iterations > 0 || wasDamped) { // a fresh start that takes no step has no use for a finer mesh
			if isRefined, err = t.refine(); err != nil {
				return "", err
			}
		}
		switch {
		case end.Stop == optim.Budget: // it was still gaining
			t.damping = end.Damping
		case isRefined:
			t.damping = 0
		default:
			return string(end.Stop), nil
		}
	}
	return stopTolerance, nil
}

func (t *unsteadyTrainer) meetsTolerance() bool {
	e := t.best.check.Evolution
	return e.Relative() <= t.plan.Tol && e.Why == ""
}

// limitReached returns the reason to stop after a solve, if the tolerance is met or a budget is spent, or else "".
func (t *unsteadyTrainer) limitReached(end optim.Result) string {
	switch {
	case t.meetsTolerance():
		return stopTolerance
	case end.Stop == optim.Cancelled:
		return StopOf(t.ctx)
	case t.budget.isOutOfSteps():
		return stopSteps
	case t.budget.stepsLeft(t.stepWork()) <= 0:
		return stopWork
	}
	return ""
}

func (t *unsteadyTrainer) objective() (*forms.Objective, error) {
	spec, now := t.plan.Rows, t.now
	if t.budget.steps > 0 || t.task.Init != nil { // a random network says nothing of u
		spec.About = now.function.on(1)
	}
	return t.form.Objective(spec, now.function.Space, now.mesh.Prisms, now.mesh.Quad, now.mesh.Tests)
}

// stepsBetweenRefinements returns the least steps in which a network settles on a new mesh, or a share of those taken so far.
func stepsBetweenRefinements(taken int) int {
	const least, oneIn = 16, 8
	return max(least, taken/oneIn)
}

// solve minimises on the present mesh, until it is time to refine that.
func (t *unsteadyTrainer) solve() (optim.Result, error) {
	rows, err := t.objective()
	if err != nil {
		return optim.Result{}, err
	}
	steps := t.budget.stepsLeft(t.stepWork())
	if !t.plan.isExperiment {
		steps = min(steps, stepsBetweenRefinements(t.budget.steps))
	}
	var stepErr error // the optimiser can pass none on
	end := t.plan.Optimizer.Minimize(t.ctx, rows, t.now.function.Theta, optim.Options{
		Iters: steps, Threads: t.plan.Threads,
		Linear: rows.Linear(), Curved: rows.IsCurved(), StepScale: rows.StepScale, Damping: t.damping,
		Monitor: func(best optim.Result) bool {
			stepErr = t.afterStep(best)
			return stepErr != nil || t.meetsTolerance()
		},
	})
	return end, stepErr
}

// afterStep counts and shows a step, and checks it if that is due.
func (t *unsteadyTrainer) afterStep(best optim.Result) error {
	t.now.function, t.now.loss = t.now.function.WithParams(best.X), best.Loss
	t.budget.countStep(t.stepWork())
	estimate := 0.0
	forecast := forecastError(t.checked.check.Evolution.Relative(), t.checked.loss, best.Loss)
	if isUnsteadyCheckDue(t.budget.steps, t.checkedStep, suggestsTolerance(forecast, t.plan.Tol)) {
		if err := t.check(); err != nil {
			return err
		}
		estimate = t.checked.check.Estimate
	}
	t.task.Observer.Step(len(best.X), best.Loss, estimate)
	return t.task.Observer.Checkpoint(func() *Function { return t.now.function })
}

// isUnsteadyCheckDue is the rule of checkSchedule with longer gaps, because a check over all the time is dearer.
func isUnsteadyCheckDue(step, checkedStep int, isToleranceForecast bool) bool {
	const firstCheck = 24
	if step >= max(2*checkedStep, firstCheck) {
		return true
	}
	return isToleranceForecast && step-checkedStep > max(leastGap(step), firstCheck/2)
}

// check estimates the error of the present state, and keeps that if it is the best.
func (t *unsteadyTrainer) check() (err error) {
	// An error above a tenth of u does not rank states: a constant would beat a network that misses only a jump.
	const unranked = 0.1
	started := time.Now()
	t.checked, t.checkedStep = t.now, t.budget.steps
	t.checked.check, err = t.measure(t.now.function)
	if err != nil {
		return err
	}
	best, latest := t.best.check.Evolution, t.checked.check.Evolution
	if best == nil || latest.Error <= best.Error || best.Relative() > unranked || t.plan.keepsLatest {
		t.best = t.checked
	}
	t.checkTime += time.Since(started)
	return nil
}

// outcome describes the best state.
func (t *unsteadyTrainer) outcome(stop string) *UnsteadyOutcome {
	plan, trainedOn, f, m := t.plan, t.survey, t.best.function, t.best.mesh
	rowsFor := func(eq *equation.Equation) (*forms.Objective, error) {
		on, err := plan.poseOn(eq, f, trainedOn)
		if err != nil {
			return nil, err
		}
		return forms.NewUnsteady(on.survey).Objective(on.spec, on.space, m.Prisms, m.Quad, m.Tests)
	}
	return &UnsteadyOutcome{
		Trained: Trained{
			Function: f, Loss: t.best.loss, Stop: stop, Steps: t.budget.steps, CheckTime: t.checkTime,
			Rows: Rows{For: rowsFor, StepWork: t.stepWork()},
		},
		Mesh: m, Check: t.best.check,
	}
}
