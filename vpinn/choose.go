package vpinn

import (
	"errors"
	"math"
	"slices"

	"github.com/hpvpinn/hpvpinn/trial"
)

// attempt is one trial space that the default choice may try.
type attempt struct {
	design trial.Design
	share  float64 // of the work budget
	// pays is the error above which it is worth trying after another.
	pays float64
}

// solve trains the trial space of the settings or, by default, tries those that
// suit the problem in turn, until one is accurate enough.
func (r *run) solve() error {
	if r.Frozen {
		r.expectFluxLayers()
	}
	if err := r.surveyData(); err != nil {
		return err
	}
	if r.Init != nil {
		return r.resume()
	}
	if r.Trial != nil {
		return r.train(r.Trial, true)
	}
	const totalShare = 2
	whole := r.budget
	for _, a := range r.attempts() {
		if r.best != nil && (r.finished() || r.best.check.grid.illConditioned()) {
			break
		}
		r.budget = min(r.work+a.share*whole, totalShare*whole)
		if r.best != nil && (r.best.check.progress() < a.pays || r.Iters == 0 && r.budget-r.work < a.share*whole/3) {
			continue
		}
		if err := r.train(a.design, r.dim() == 1); err != nil && !errors.Is(err, trial.ErrTooLarge) && !errors.Is(err, trial.ErrNoFront) {
			return err
		}
	}
	return nil
}

// attempts orders the trial spaces. A product holds layers along the axes at any
// width with linear solves alone. A curved space holds one family of curved or
// oblique layers. A deep network holds anything, to a few digits.
func (r *run) attempts() []attempt {
	product, curved := attempt{trial.Product{}, 1, 3e-4}, attempt{trial.Curved{}, 0.8, 1e-3}
	network := attempt{trial.MLP{Activation: trial.Cauchy}, 2, 5e-3}
	switch {
	case r.dim() == 1:
		return []attempt{product}
	case r.oblique(r.singularWakes(true)): // such a layer starts at no width, which only the network can follow
		network.share, curved.pays = 1.6, failedAbove
		return []attempt{network, curved}
	case r.oblique(r.dataFronts(false)) || r.oblique(r.wakes):
		return []attempt{curved, product, network}
	}
	return []attempt{product, curved, network}
}

// oblique reports whether thin fronts run across the axes over a fair part of the domain.
func (s *survey) oblique(fronts []trial.Front) bool {
	fronts = slices.DeleteFunc(slices.Clone(fronts), func(f trial.Front) bool {
		return f.Width > s.shortestSide()/12 || math.Abs(f.Normal[0]*f.Normal[1]) < 0.1
	})
	if len(fronts) == 0 {
		return false
	}
	// A product needs functions in proportion to their extent over their width, on both axes.
	const tooManyWidths = 5
	var widths []float64
	low, high := [2]float64(fronts[0].At), [2]float64(fronts[0].At)
	for _, f := range fronts {
		widths = append(widths, f.Width)
		for k, x := range f.At {
			low[k], high[k] = min(low[k], x), max(high[k], x)
		}
	}
	slices.Sort(widths)
	return min(high[0]-low[0], high[1]-low[1]) > tooManyWidths*widths[len(widths)/2]
}

// finished reports whether the accuracy is reached or the user's budget spent.
func (r *run) finished() bool {
	return r.stop == stopTolerance || r.ctx.Err() != nil || r.Iters > 0 && r.iterations >= r.Iters
}
