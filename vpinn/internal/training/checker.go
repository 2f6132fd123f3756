package training

import (
	"context"
	"math"
	"time"

	"github.com/hpvpinn/hpvpinn/vpinn/internal/equation"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/estimate"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/survey"
)

// checker estimates the error of states, and keeps the best one.
type checker struct {
	plan      *Plan
	reference *estimate.Reference // serves the estimate and the stop, and never a loss or a start
	grid      *estimate.Grid      // the latest, for reuse
	best      *state
	spent     time.Duration
}

// newChecker solves the equation roughly with elements, for a reference.
func newChecker(ctx context.Context, plan *Plan, eq *equation.Equation) (*checker, error) {
	started := time.Now()
	reference, err := estimate.NewReference(ctx, eq, plan.Threads)
	return &checker{plan: plan, reference: reference, spent: time.Since(started)}, err
}

// check measures a state against the reference. weights is the survey of its rows.
func (c *checker) check(ctx context.Context, st state, weights *survey.Survey) (_ *estimate.Check, err error) {
	started := time.Now()
	c.grid, err = estimate.NewGrid(weights, st.mesh.Cells, st.mesh.Quad, &st.function.Space.Frame, c.grid)
	if err != nil {
		return nil, err
	}
	st.check, err = c.reference.Check(ctx, st.function.on(c.plan.Threads), c.grid, survey.ExcludedShare*weights.Eq.ShortestSide())
	if err != nil {
		return nil, err
	}
	if c.isBest(&st) {
		c.best = &st
	}
	c.spent += time.Since(started)
	return st.check, nil
}

// isBest compares absolute errors, since a wild function inflates its own size.
func (c *checker) isBest(st *state) bool {
	switch {
	case c.best == nil || st.check.Relative() <= c.plan.Tol:
		return true
	case c.plan.keepsLatest && st.function.Space == c.best.function.Space:
		return true
	}
	return st.check.Error <= c.best.check.Error
}

// checkSchedule says which steps of a stage to check, as a check costs as much as several steps. It takes
// those at which the loss suggests that the tolerance is met, and one each time that the number of steps has doubled.
type checkSchedule struct {
	tol   float64
	cells int // of the mesh
	next  int // the step at which their number has doubled

	// These are of the latest check in the stage, and zero before the first.
	step           int
	loss, relative float64
}

// newCheckSchedule returns that of a stage which follows so many steps.
func newCheckSchedule(tol float64, steps, cells int) checkSchedule {
	const firstCheck = 12
	return checkSchedule{tol: tol, cells: cells, next: max(2*steps, firstCheck)}
}

func (s *checkSchedule) isDue(step int, loss float64) bool {
	switch {
	case step >= s.next:
		return true
	case s.loss == 0: // the rows of a cell are scaled to the error of u that they cause
		return suggestsTolerance(math.Sqrt(loss/float64(max(s.cells, 1))), s.tol)
	}
	return step-s.step > leastGap(step) && suggestsTolerance(forecastError(s.relative, s.loss, loss), s.tol)
}

// record notes the check of a step, which found a relative error.
func (s *checkSchedule) record(step int, loss, relative float64) {
	s.step, s.loss, s.relative = step, loss, relative
	if step >= s.next {
		s.next = 2 * step
	}
}

// hasChecked reports whether the latest check was of a state with this loss.
func (s *checkSchedule) hasChecked(loss float64) bool { return s.loss != 0 && s.loss == loss }

// forecastError returns the error at a loss, if that goes as the root of the loss from where it was last checked.
func forecastError(checkedError, checkedLoss, loss float64) float64 {
	return checkedError * math.Sqrt(loss/checkedLoss)
}

// suggestsTolerance leaves a margin, so that a check which a forecast asks for usually passes.
func suggestsTolerance(forecast, tol float64) bool {
	const margin = 0.8
	return forecast < margin*tol
}

// leastGap returns the steps that must pass after a check before a forecast may ask for another. Forecasts
// that keep failing then cost a number of checks that grows only as the logarithm of the steps.
func leastGap(step int) int { return step / 10 }
