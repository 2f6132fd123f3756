package vpinn

import (
	"errors"
	"math"
	"slices"

	"github.com/hpvpinn/hpvpinn/trial"
)

// solve trains the trial space of the settings or, by default, chooses one. A
// product space is exact for layers along the axes and needs only linear solves,
// so it goes first unless the data shows a curved or oblique layer. A network
// follows if it leaves too much error.
func (r *run) solve() error {
	if r.Init != nil {
		return r.resume()
	}
	if r.Trial != nil {
		return r.train(r.Trial, true)
	}
	const networkPaysAbove = 2e-3 // a network seldom ends far below this where a product cannot
	if !r.hasObliqueWake() {
		if err := r.train(trial.Product{}, false); !errors.Is(err, trial.ErrTooLarge) {
			if err != nil || r.finished() || r.best.check.progress() < networkPaysAbove || r.dim() == 1 || r.best.check.grid.illConditioned() {
				return err
			}
		}
	}
	for _, width := range []int{12, 18} {
		if err := r.train(trial.MLP{Activation: trial.Cauchy, Width: width}, true); err != nil || r.finished() || r.stop == stopWork {
			return err
		}
	}
	return nil
}

// hasObliqueWake reports whether a jump in the data sends a thin layer across the axes.
func (s *survey) hasObliqueWake() bool {
	oblique := slices.DeleteFunc(s.wakes(), func(f trial.Front) bool {
		return f.Width > s.shortestSide()/32 || math.Abs(f.Normal[0]*f.Normal[1]) < 0.05
	})
	return len(oblique) > 24
}

// finished reports whether the accuracy is reached or the user's budget spent.
func (r *run) finished() bool {
	return r.stop == stopTolerance || r.ctx.Err() != nil || r.Iters > 0 && r.iterations >= r.Iters
}
