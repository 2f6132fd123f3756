package vpinn

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/hpvpinn/hpvpinn/internal/num"
	"github.com/hpvpinn/hpvpinn/trial"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/estimate"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/inverse"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/training"
)

// result returns that of the point at which the search has ended. limited is the caller's context withMaxTime.
func (f *fitter) result(ctx, limited context.Context, at *fitPoint) (*Result, error) {
	res, err := f.solution(ctx, limited, at)
	if err != nil {
		return nil, err
	}
	res.Stop = finalStop(ctx, limited, at.stop)
	res.History, res.Iterations = f.log.history, len(f.log.history)
	fitted := res.on(f.plan.Threads).Eval(f.in.At, trial.Values).U
	res.Data = &Comparison{Problem: at.problem, At: f.in.At, Data: f.in.U, Sigma: f.in.Sigma, Fitted: fitted}
	misses := floats.SubTo(make([]float64, len(fitted)), fitted, f.in.U)
	res.Misfit = &Misfit{
		Count: len(misses),
		RMS:   num.Clamp(floats.Norm(misses, 2) / math.Sqrt(float64(len(misses)))),
		Max:   num.Clamp(num.Largest(misses)),
	}
	if at.isLinearised() {
		u := f.uncertainty(at)
		res.Fit = f.values(limited, at, u)
		if f.in.Sigma != nil && u.Freedom > 0 {
			res.Misfit.ReducedChi2 = new(num.Clamp(at.squares() / float64(u.Freedom)))
		}
		f.judge(res, at, u)
	} else {
		const note = "elements cannot solve the problem with this value"
		res.Fit = map[string]Fitted{}
		for k, value := range f.coords.Values(at.z) {
			res.Fit[f.in.Unknowns[k].Name] = Fitted{Value: value, StdErr: math.Inf(1), Note: note}
		}
		res.Verdict = Failed
		res.Advice = strings.TrimSpace("The search cannot go on from these values; start from others. " + res.Advice)
	}
	res.Seconds = time.Since(f.log.started).Seconds()
	return res, nil
}

// solution returns the result that Solve would give at a point. If the problem has quantities, the solve goes on for those.
func (f *fitter) solution(ctx, limited context.Context, at *fitPoint) (*Result, error) {
	if len(at.problem.Report) == 0 {
		at.out.Stop = finalStop(ctx, limited, at.out.Stop)
		at.out.addRemedy(f.plan)
		return at.out.Result, at.out.setErrors(at.problem)
	}
	pl := *f.plan
	pl.Init = at.out.Model
	pl.Progress = nil
	pl.Iters = 0
	if limited.Err() != nil {
		pl.Iters = 1
	}
	return pl.solve(ctx, at.problem, at.eq, f.log.started)
}

// values returns Record.Fit.
func (f *fitter) values(ctx context.Context, at *fitPoint, u *inverse.Uncertainty) map[string]Fitted {
	all := map[string]Fitted{}
	for k, value := range f.coords.Values(at.z) {
		fitted := Fitted{Value: value, StdErr: u.Of(f.coords.Gradient(at.z, map[int]float64{k: 1}))}
		others := u.Confounded(k)
		switch {
		case num.Finite(fitted.StdErr):
			fitted = f.widened(ctx, fitted, at, u, k)
		case num.Largest(at.misfit.J[k]) == 0:
			fitted.Note = "near this value it has no effect on u at the data"
		case len(others) > 0:
			for _, other := range others {
				fitted.ConfoundedWith = append(fitted.ConfoundedWith, f.in.Unknowns[other].Name)
			}
			fitted.Note = "the data cannot tell it apart from " + strings.Join(fitted.ConfoundedWith, " and ")
			if len(others) > 1 {
				break
			}
			if name, combined, found := f.productOrRatio(ctx, at, u, min(k, others[0]), max(k, others[0])); found {
				fitted.Note += "; only " + name + " is determined"
				all[name] = combined
			}
		default:
			fitted.Note = "there are too few values to tell their noise; give more, or a sigma"
		}
		all[f.in.Unknowns[k].Name] = fitted
	}
	return all
}

// widened raises the standard error of unknown k where u is far from linear over it, so that
// two standard errors reach as far on each side as it takes χ² to rise as the linear theory says.
func (f *fitter) widened(ctx context.Context, fitted Fitted, at *fitPoint, u *inverse.Uncertainty, k int) Fitted {
	const (
		surelyLinear = 0.03 // a distance, over the unknown's size
		farthest     = 5    // that is searched: so many sizes, or so many times the linear distance
	)
	unit := make([]float64, len(at.z))
	unit[k] = 1
	linear, size := 2*u.Of(unit), f.coords.Size(k, at.z)
	isSolverError := u.Noise*math.Sqrt(float64(len(f.weights))) < at.solverError() // of which χ² says nothing
	if linear < surelyLinear*size || isSolverError {
		return fitted
	}
	valley := u.Valley(k)
	for _, side := range []struct {
		sign  float64
		limit string
	}{{-1, "lower"}, {1, "upper"}} {
		reach := inverse.ProfileReach(func(distance float64) (float64, bool) {
			if ctx.Err() != nil {
				return 0, false
			}
			other := f.trySolve(ctx, at.plus(side.sign*distance, valley), at.tol)
			if other == nil {
				return 0, false
			}
			return math.Sqrt(max(other.squares()-at.squares(), 0)) / u.Noise, true
		}, linear, farthest*max(size, linear))
		if math.IsInf(reach, 1) {
			fitted.Note = "the data sets it no " + side.limit + " limit"
		}
		end := slices.Clone(at.z)
		end[k] += side.sign * reach
		fitted.StdErr = max(fitted.StdErr, math.Abs(f.coords.Values(end)[k]-fitted.Value)/2)
	}
	return fitted
}

// productOrRatio returns the name and the value of that of two unknowns, and whether the data determines it. A sum has the same
// derivatives where the two are equal, so a solve at other values with the same product or ratio must agree.
func (f *fitter) productOrRatio(ctx context.Context, at *fitPoint, u *inverse.Uncertainty, i, j int) (string, Fitted, bool) {
	const factor = 1.5 // on the first, in that solve
	values := f.coords.Values(at.z)
	for _, op := range []struct {
		symbol string
		power  float64 // of the second
	}{{"*", 1}, {"/", -1}} {
		value := values[i] * math.Pow(values[j], op.power)
		stdErr := u.Of(f.coords.Gradient(at.z, map[int]float64{i: value / values[i], j: op.power * value / values[j]}))
		if !num.Finite(stdErr) {
			continue
		}
		z := f.coords.Scaled(f.coords.Scaled(at.z, i, factor), j, math.Pow(factor, -op.power))
		other, err := f.solve(ctx, z, at.tol, nil)
		agrees := err == nil &&
			floats.Distance(other.misfit.R, at.misfit.R, 2) <= solverErrorMargin*(at.solverError()+other.solverError())
		return f.in.Unknowns[i].Name + op.symbol + f.in.Unknowns[j].Name, Fitted{Value: value, StdErr: stdErr}, agrees
	}
	return "", Fitted{}, false
}

// solverErrorMargin is the multiple of the solver's estimated error above which a misfit is surely not due to it.
const solverErrorMargin = 3

// remaining returns the change of u at the data, over its scale, that the step to the least misfit would make.
// One that is lost in the noise is none.
func (f *fitter) remaining(at *fitPoint, u *inverse.Uncertainty) float64 {
	const ofNoise = 0.1 // so no unknown is off by more than this share of its standard error
	if floats.Norm(u.Remaining(), 2) <= ofNoise*u.Noise {
		return 0
	}
	return f.relative(at, u.Remaining())
}

// judge lowers the verdict of a fit that has not reached its minimum, or whose minimum does not explain the data.
func (f *fitter) judge(res *Result, at *fitPoint, u *inverse.Uncertainty) {
	const farBeyond = 5 // sigmas
	norm, hasSigmas := at.misfit.Norm(), f.in.Sigma != nil
	switch search := verdictOn(f.remaining(at, u), f.plan.Tol); {
	case res.Verdict == Failed:
	case search == Failed:
		res.Verdict = Failed
		res.Advice = "The search has not reached a minimum of the misfit. " + f.plan.searchRemedy(res.Stop)
	case u.Freedom > 0 && f.missesTheData(at):
		remedy := "Start from other values, check the problem or, if the noise is that large, give sigma."
		if hasSigmas {
			remedy = "Start from other values, or check the problem and the sigmas."
		}
		res.Verdict = Failed
		res.Advice = fmt.Sprintf("The best fit misses the data by %.3g in the root mean square, which is over half its spread. %s",
			res.Misfit.RMS, remedy)
	case hasSigmas && !f.isWithinSigmas(at, farBeyond) && norm > solverErrorMargin*at.solverError():
		res.Verdict = Failed
		res.Advice = fmt.Sprintf("The best fit misses the data by %.3g sigmas in the root mean square. "+
			"Start from other values, or check the problem and the sigmas.", norm/math.Sqrt(float64(len(f.weights))))
	case search == Approximate:
		res.Verdict = Approximate
	}
}

// missesTheData reports whether a misfit is over half the spread of the data, is not small beside u,
// and is more than any sigmas explain.
func (f *fitter) missesTheData(at *fitPoint) bool {
	const explained = 2 // sigmas
	squares := floats.MulTo(make([]float64, len(f.weights)), f.weights, f.weights)
	spread := math.Sqrt(stat.PopVariance(f.in.U, squares) * floats.Sum(squares))
	return at.misfit.Norm() > spread/2 && f.relative(at, at.misfit.R) > estimate.FailedAbove && !f.isWithinSigmas(at, explained)
}

// searchRemedy says what to change after a search has ended short of a minimum.
func (pl *plan) searchRemedy(stop string) string {
	if training.IsCutShort(stop) && stop != stopInterrupted {
		return "Allow more " + pl.limitName(stop) + ", or start nearer."
	}
	return "Start from nearer values."
}
