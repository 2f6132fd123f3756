package vpinn

import (
	"cmp"
	"context"
	"runtime"
	"slices"

	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/trial"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/equation"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/estimate"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/survey"
)

// Function is anything that supplies its derivatives, such as a Model.
type Function interface {
	Eval(at mesh.Points, order trial.Order) *trial.Jet
}

// Pointwise makes a Function of u, ∇u and Δu at a point.
type Pointwise func(x, y float64) (u float64, grad [2]float64, laplacian float64)

// Eval implements Function.
func (f Pointwise) Eval(at mesh.Points, order trial.Order) *trial.Jet {
	jet := trial.NewJet(len(at.Coord), at.Len(), order)
	for i := range jet.U {
		u, grad, lap := f(at.XY(i))
		jet.U[i] = u
		for k := range jet.Grad {
			jet.Grad[k][i] = grad[k]
		}
		if jet.Lap != nil {
			jet.Lap[i] = lap
		}
	}
	return jet
}

// Assess estimates and bounds the error of any function as a solution of the problem, by
// solving that with trial.Elements. It does not use Problem.Exact. A tol of zero means DefaultTol.
// With time, u is asked only for its values, at points that have t as their last coordinate.
func Assess(p *Problem, u Function, tol float64) (Assessment, error) {
	eq, err := p.equation()
	if err != nil {
		return Assessment{}, err
	}
	if !(0 <= tol && tol <= 1) {
		return Assessment{}, inputErrorf("tol", "is %g; it must lie between 0 and 1", tol)
	}
	a, err := assess(eq, u, cmp.Or(tol, DefaultTol))
	return a, asInputError(err)
}

func assess(eq *equation.Equation, u Function, tol float64) (Assessment, error) {
	const quad = 9 // Gauss points per cell and axis of the grid; more than a solve would train with
	ctx, threads := context.Background(), runtime.GOMAXPROCS(0)
	if eq.IsUnsteady() {
		e, err := newTimeReference(eq, threads).check(ctx, checkedFunction{u: u})
		if err != nil {
			return Assessment{}, err
		}
		return assessEvolution(eq, e, tol), nil
	}
	reference, err := estimate.NewReference(ctx, eq, threads)
	if err != nil {
		return Assessment{}, err
	}
	s, err := reference.Survey(eq.Background, survey.Options{Tol: tol, Threads: threads}, false)
	if err != nil {
		return Assessment{}, err
	}
	grid, err := estimate.NewGrid(s, s.ResolvedCells(), quad, &trial.Frame{}, nil)
	if err != nil {
		return Assessment{}, err
	}
	check, err := reference.Check(ctx, u, grid, survey.ExcludedShare*eq.ShortestSide())
	if err != nil {
		return Assessment{}, err
	}
	return assessSteady(eq, check, tol, s.Layers), nil
}

// assessSteady gives the verdict on a check. The layers serve to name the place of an error.
func assessSteady(eq *equation.Equation, c *estimate.Check, tol float64, layers []survey.Layer) Assessment {
	summary := c.Summarise()
	a := Assessment{
		Estimate: c.Estimate(), relative: c.Relative(), Verdict: verdictOn(c.Relative(), tol), WorstAt: slices.Clone(c.At[:eq.Dim()]),
		Min: summary.Range.Min, Max: summary.Range.Max, ResidualL2: summary.ResidualL2,
	}
	for _, disc := range c.Discs {
		a.Excluded = append(a.Excluded, Disc{Centre: disc.Centre[:], Radius: disc.Radius})
	}
	if a.Verdict == Failed {
		a.Advice = diagnosis(eq, c, layers)
	}
	for _, b := range summary.Bounds {
		a.Bounds = append(a.Bounds, Bound(b))
		if b.Fails == "" && (a.Bound == nil || b.L2 < a.Bound.L2) {
			a.Bound = new(Bound(b))
		}
	}
	return a
}

// verdictOn returns the verdict on an error over the scale of u.
func verdictOn(relative, tol float64) Verdict {
	switch {
	case relative <= tol:
		return Converged
	case relative <= estimate.FailedAbove:
		return Approximate
	}
	return Failed
}
