package vpinn

import (
	"cmp"
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/hpvpinn/hpvpinn/internal/num"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/estimate"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/inverse"
)

// searchElements is the search of elements: Gauss–Newton within a trust region. It begins anew if
// its derivatives turn out to be wrong, or if it ends where an unknown has no effect.
func (f *fitter) searchElements(ctx context.Context) (*fitPoint, error) {
	roughTol := max(f.plan.Tol, estimate.RoughTol)
	at, err := f.linearise(ctx, f.coords.Start, roughTol)
	if err != nil {
		return nil, err
	}
	if !at.isLinearised() {
		at.stop = stopStalled
		return at, nil
	}
	var best *fitPoint
	tried := make([]bool, len(at.z)) // the unknowns that have been moved off a plateau
	for range 2 + len(tried) {       // the first descent, one with whole solves, and one for each of those
		at = f.descend(ctx, at)
		if best == nil || at.misfit.Norm() < best.misfit.Norm() {
			best = at
		}
		if at.stop != stopTolerance && at.stop != stopStalled {
			break
		}
		z := at.z
		if f.usesWholeSolves || f.hasTrueDerivatives(ctx, at) {
			z = f.offPlateau(ctx, best, tried)
		} else {
			f.usesWholeSolves = true
			best = nil
		}
		if z == nil {
			break
		}
		f.coords.Start = z
		f.latest = nil
		next, err := f.linearise(ctx, z, roughTol)
		if err != nil || !next.isLinearised() {
			break
		}
		at = next
	}
	return cmp.Or(best, at), nil
}

// descend takes steps within a trust region, and returns the last point with its reason to stop.
// Each solve is only as accurate as its step needs.
func (f *fitter) descend(ctx context.Context, at *fitPoint) *fitPoint {
	const (
		defaultSteps = 100
		ofStep       = 0.01 // the tolerance of a solve, over the change of u in its step
	)
	f.latest = at
	tol, radius := f.plan.Tol, at.misfit.Norm()
	for {
		step, length := at.misfit.Step(radius)
		share := f.coords.SafeShare(at.z, step)
		floats.Scale(share, step)
		change, u := at.misfit.Change(step), f.uncertainty(at)
		stepTol := min(max(ofStep*f.relative(at, change), tol), at.tol)
		isLast := f.isNegligible(at, u, change)
		switch {
		case ctx.Err() != nil:
			return at.endedBy(stopTime)
		case len(f.log.history) >= cmp.Or(f.plan.Iters, defaultSteps):
			return at.endedBy(stopIterations)
		case isLast && at.tol > tol: // the point must still be solved to the full accuracy
			stepTol = tol
		case isLast && f.isNegligible(at, u, u.Remaining()):
			return at.endedBy(stopTolerance)
		case isLast:
			return at.endedBy(stopStalled)
		}
		gain := math.Inf(-1)
		next, err := f.linearise(ctx, at.plus(1, step), stepTol)
		if err == nil && next.isLinearised() && ctx.Err() == nil {
			gain = gainRatio(at, next, change)
		} else if isLast {
			return at.endedBy(stopStalled)
		}
		radius = inverse.NextRadius(radius, share*length, gain)
		if gain > 0 || math.IsNaN(gain) { // 0/0 is of a misfit that is zero
			if next.tol <= tol && at.tol <= tol && isWithinSolverNoise(at, next) {
				return next.endedBy(stopTolerance)
			}
			at = next
			f.latest = next
		}
		f.log.record(Step{Params: at.out.Params, Loss: at.squares() / float64(len(f.weights)), Estimate: at.out.Estimate})
	}
}

func (at *fitPoint) endedBy(stop string) *fitPoint {
	at.stop = stop
	return at
}

// isNegligible reports whether a change in the misfit is too small to be worth a step, beside the tolerance or the noise of the data.
func (f *fitter) isNegligible(at *fitPoint, u *inverse.Uncertainty, change []float64) bool {
	const ofNoise = 1e-3
	ofTol := 0.01
	if f.usesWholeSolves { // each has other cells, and so another error
		ofTol = 0.5
	}
	return f.relative(at, change) <= ofTol*f.plan.Tol || floats.Norm(change, 2) <= ofNoise*u.Noise
}

// gainRatio returns that of the step between two points, for which the first forecast a change in the misfit.
func gainRatio(at, next *fitPoint, change []float64) float64 {
	forecast := floats.AddTo(make([]float64, len(change)), change, at.misfit.R)
	slack := 2 * at.misfit.Norm() * (at.solverError() + next.solverError())
	return inverse.GainRatio(at.squares(), next.squares(), floats.Dot(forecast, forecast), slack)
}

// isWithinSolverNoise reports whether the full steps have stopped shrinking, at a size
// that the solver's error accounts for. That happens when each point has other cells.
func isWithinSolverNoise(before, after *fitPoint) bool {
	left := func(at *fitPoint) float64 { return floats.Norm(at.misfit.Change(at.misfit.Newton()), 2) }
	return left(after) > left(before)/2 && left(after) < after.solverError()
}

// offPlateau returns z with an unknown that has no effect there moved until it has one. It tries each
// unknown once, and notes that in tried. It returns nil if none is left, or if the data is met anyway.
func (f *fitter) offPlateau(ctx context.Context, at *fitPoint, tried []bool) []float64 {
	const met = 1.5 // sigmas
	// The factors go much further up than down, as for an ε whose layer lies between the data.
	up, down := []float64{5, 25, 200, 3e3, 1e5, 1e7, 1e9, 1e12, 1e15}, []float64{0.2, 0.04, 1e-3}
	if at.misfit.Norm() <= at.solverError() || f.isWithinSigmas(at, met) {
		return nil
	}
	for k := range tried {
		if tried[k] || num.Largest(at.misfit.J[k]) > 0 {
			continue
		}
		tried[k] = true
		for _, factors := range [][]float64{up, down} {
			if z := f.firstWithEffect(ctx, at, k, factors); z != nil {
				return z
			}
		}
	}
	return nil
}

// firstWithEffect returns z with unknown k multiplied by the first of the factors that changes u at the data, or nil.
func (f *fitter) firstWithEffect(ctx context.Context, at *fitPoint, k int, factors []float64) []float64 {
	const noticeable = 1e-4 // a change of u, over its scale
	for _, factor := range factors {
		other := f.trySolve(ctx, f.coords.Scaled(at.z, k, factor), max(f.plan.Tol, noticeable))
		if other == nil || ctx.Err() != nil {
			break
		}
		change := floats.SubTo(make([]float64, len(f.weights)), other.misfit.R, at.misfit.R)
		if f.relative(at, change) > noticeable && floats.Norm(change, 2) > at.solverError()+other.solverError() {
			return other.z
		}
	}
	return nil
}

// isWithinSigmas reports whether the data has sigmas, and the root mean square of the misfit is at most so many.
func (f *fitter) isWithinSigmas(at *fitPoint, many float64) bool {
	return f.in.Sigma != nil && at.misfit.Norm() <= many*math.Sqrt(float64(len(f.weights)))
}
