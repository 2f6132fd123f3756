package vpinn

import (
	"context"
	"math/rand/v2"
	"time"

	"github.com/hpvpinn/hpvpinn/trial"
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
	settings = settings.withDefaults()
	if err := settings.check(p); err != nil {
		return nil, err
	}
	r := &run{Settings: settings, ctx: ctx, started: started, saved: started, budget: workBudget}
	if settings.Frozen {
		r.budget *= frozenBudget
	}
	if settings.MaxTime > 0 {
		var cancel context.CancelFunc
		r.ctx, cancel = context.WithDeadline(ctx, started.Add(settings.MaxTime))
		defer cancel()
	}
	if r.survey, err = newSurvey(eq, settings.Tol); err != nil {
		return nil, err
	}
	if err := r.solve(); err != nil {
		return nil, err
	}
	res := r.result()
	if r.ctx.Err() != nil && res.Stop != stopTolerance {
		res.Stop = "max-time"
		if ctx.Err() != nil {
			res.Stop = "interrupted"
		}
	}
	if p.Exact != nil {
		if res.Errors, err = measureErrors(p, res.Model, r.best.check.grid, r.Threads); err != nil {
			return nil, err
		}
	}
	return res, ctx.Err()
}

// The reasons to stop, besides the optimisers' own.
const (
	stopTolerance = "tolerance"
	stopSize      = "size limit"
	stopWork      = "work limit"
)

// run is the state of one call of Solve.
type run struct {
	*Settings
	*survey
	ctx            context.Context
	started, saved time.Time
	checking       time.Duration

	data         dataSurvey
	iterations   int
	work, budget float64 // floating-point operations done, and allowed so far
	history      []Step
	grid         *checkGrid // the latest, for reuse
	best         *state     // by the estimate
	stop         string
}

// state is a trained function with its check.
type state struct {
	*Model
	discretisation
	tauModel trial.Space
	loss     float64
	check    *check
}

// random returns the seed's stream for one purpose, so that what one part draws
// does not depend on what the others do.
func (r *run) random(purpose uint64) *rand.Rand { return rand.New(rand.NewPCG(r.Seed, purpose)) }

const (
	forTrial = iota + 1
	forTau
	forPoints
)
