package training

import (
	"context"

	"github.com/hpvpinn/hpvpinn/trial"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/equation"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/estimate"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/survey"
)

// needsContinuation reports whether a training has failed where a start from a larger diffusion may succeed.
func needsContinuation(plan *Plan, eq *equation.Equation, direct *Outcome) bool {
	switch {
	case direct.Check.Relative() <= estimate.FailedAbove || direct.Check.ReferenceFails || IsCutShort(direct.Stop):
		return false
	case plan.Iters > 0 || plan.isExperiment:
		return false
	case plan.WorkShare > 0: // for a window of time, a shorter one is the surer help
		return false
	}
	return !eq.IsLinear || !direct.Function.isLinear() && eq.HasLayers()
}

// continuation trains a design again with more diffusion, which Equation.Continue lowers step by step.
type continuation struct {
	plan      *Plan
	task      Task
	design    trial.Design
	goal      *survey.Survey      // of the equation itself
	reference *estimate.Reference // likewise

	best   *Outcome  // on the equation itself, with the steps and the time of checking of all trainings
	latest *Function // of the latest step that succeeded, or nil
	work   float64   // of all steps
}

// run returns the outcome of the continuation if that reaches the equation itself and is better there, and else the one before.
func (c *continuation) run(ctx context.Context) (*Outcome, error) {
	factors := equation.Steps{First: 3, Longest: 4, Shortest: 1.8}
	_, err := c.task.Equation.Continue(factors, func(added float64) (equation.Outcome, error) { return c.step(ctx, added) })
	if c.best.Stop != stopTolerance && ctx.Err() != nil {
		c.best.Stop = StopOf(ctx)
	}
	return c.best, err
}

// step trains with some diffusion added, from the latest success.
func (c *continuation) step(ctx context.Context, added float64) (equation.Outcome, error) {
	const (
		passable = 3e-2 // an error from which the next step can go on
		budgets  = 2.5  // of work, after which no step begins
	)
	if c.work > budgets*c.plan.workBudget || ctx.Err() != nil {
		return equation.Failed, nil
	}
	t, err := c.newTrainer(ctx, added)
	if err != nil {
		return equation.Failed, err
	}
	var out *Outcome
	if c.latest == nil {
		out, err = t.start(c.design, c.goal, c.task.WarmStart)
	} else {
		out, err = t.resume(c.latest)
	}
	if err != nil {
		return equation.Failed, err
	}
	c.work += t.budget.work
	steps, checkTime := c.best.Steps+out.Steps, c.best.CheckTime+out.CheckTime
	if added == 0 && out.Check.Error < c.best.Check.Error {
		c.best = out
	}
	c.best.Steps, c.best.CheckTime = steps, checkTime
	if out.Check.Relative() > passable {
		return equation.Failed, nil
	}
	c.latest = out.Function
	return equation.Solved, nil
}

// newTrainer returns that of a step. Any but the last has a rough tolerance, a part of the budget, and no checkpoints.
func (c *continuation) newTrainer(ctx context.Context, added float64) (*trainer, error) {
	const roughTol, workShare = 3e-3, 0.4
	eq, about := c.task.Equation, c.task.Equation.Background
	if c.latest != nil {
		about = c.latest.Pointwise()
	}
	if added == 0 {
		return newTrainer(ctx, c.plan, c.task.Observer, &checker{plan: c.plan, reference: c.reference}, about)
	}
	settings, observer := c.plan.Settings, c.task.Observer
	settings.Tol = max(roughTol, settings.Tol)
	settings.WorkShare = workShare
	observer.Checkpoint = func(func() *Function) error { return nil }
	plan := NewPlan(settings)
	checker, err := newChecker(ctx, plan, eq.WithMoreDiffusion(added))
	if err != nil {
		return nil, err
	}
	return newTrainer(ctx, plan, observer, checker, about)
}
