package vpinn

import (
	"context"
	"time"

	"github.com/hpvpinn/hpvpinn/vpinn/internal/elements"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/equation"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/training"
)

// Solve solves the problem and says how wrong the answer can be. settings may be nil.
//
// A fault in the problem or the settings gives an *InputError. A solution that
// is not accurate is no error: see Result.Verdict. If ctx ends first, Solve
// returns the best state so far together with the context's error.
func Solve(ctx context.Context, p *Problem, settings *Settings) (*Result, error) {
	started := time.Now()
	eq, err := p.equation()
	if err != nil {
		return nil, err
	}
	if err := p.checkReference(); err != nil {
		return nil, err
	}
	plan, err := settings.plan(p)
	if err != nil {
		return nil, err
	}
	res, err := plan.solve(ctx, p, eq, started)
	if err != nil {
		return nil, asInputError(err)
	}
	return res, ctx.Err()
}

// solve is Solve for a problem that has been checked, and whose equation is eq.
func (pl *plan) solve(ctx context.Context, p *Problem, eq *equation.Equation, started time.Time) (*Result, error) {
	report, err := p.report(eq)
	if err != nil {
		return nil, err
	}
	limited, cancel := pl.withMaxTime(ctx, started)
	defer cancel()
	j := newJob(limited, pl.Settings, eq, started)
	solve := j.engine()
	if report != nil {
		report.Tol, report.Threads, report.Context = pl.Tol, pl.Threads, limited
		j.report = report
		solve = withQuantities(solve)
	}
	out, err := solve(j)
	if err != nil {
		return nil, err
	}
	if report != nil {
		out.setQuantities(p.Report, pl.Tol)
	}
	out.Stop = finalStop(ctx, limited, stopAfterCheck(out.Stop, out.Verdict))
	out.addRemedy(pl)
	return out.Result, out.setErrors(p)
}

// engine does a job. The plain ones are solveElements, train, marchElements and trainInTime. inPlanes and withQuantities wrap one.
type engine func(job) (*outcome, error)

// engine chooses the one for a job's equation and trial space.
func (j job) engine() engine {
	isElements := j.settings.isElements()
	steady := train
	if isElements {
		steady = solveElements
	}
	switch {
	case !j.eq.IsUnsteady():
		return steady
	case isElements && (j.eq.IsStepped() || j.settings.Cells == 0):
		return marchElements
	case j.eq.IsStepped():
		return trainInTime
	}
	return inPlanes(steady)
}

// The values of Record.Stop, besides the optimisers' own.
const (
	stopTolerance   = elements.StopTolerance
	stopStalled     = elements.StopStalled
	stopSize        = elements.StopSize
	stopWork        = elements.StopWork
	stopIterations  = elements.StopRounds
	stopTime        = elements.StopTime
	stopInterrupted = elements.StopCancelled
)

// withMaxTime returns a context that also ends at MaxTime.
func (s *Settings) withMaxTime(ctx context.Context, started time.Time) (context.Context, context.CancelFunc) {
	if s.MaxTime == 0 {
		return ctx, func() {}
	}
	return context.WithDeadline(ctx, started.Add(s.MaxTime))
}

// stopAfterCheck makes an engine's reason to stop agree with the verdict. The engine goes by
// its own estimate, and the final check may be another, as it is on a fixed mesh.
func stopAfterCheck(stop string, verdict Verdict) string {
	switch {
	case stop == stopTolerance && verdict != Converged:
		return stopStalled
	case stop == stopStalled && verdict == Converged:
		return stopTolerance
	}
	return stop
}

// finalStop returns an engine's reason to stop, unless the caller's context or its form withMaxTime ended the solve early.
func finalStop(ctx, limited context.Context, stop string) string {
	switch {
	case stop == stopTolerance:
		return stop
	case ctx.Err() != nil:
		return stopInterrupted
	case limited.Err() != nil:
		return training.StopOf(limited)
	}
	return stop
}
