package vpinn

import (
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/hpvpinn/hpvpinn/internal/num"
	"github.com/hpvpinn/hpvpinn/trial"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/elements"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/equation"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/inverse"
)

// fitter is one call of Fit. It works on z, the unknowns in its coordinates.
type fitter struct {
	in      *Inverse
	plan    *plan
	first   *equation.Equation // at the starts
	weights []float64          // of the data
	log     *solveLog          // of the search

	coords inverse.Coordinates
	// The derivatives are central differences. Usually the solutions at the nearby values reuse the cells and the factors
	// of the solve at z. usesWholeSolves says that each is solved anew, since an unknown moves a jump that the cells follow.
	usesWholeSolves bool
	latest          *fitPoint // at which the derivatives were last taken
}

// fitPoint is the solution at some z.
type fitPoint struct {
	z       []float64
	tol     float64
	problem *Problem
	eq      *equation.Equation
	out     *outcome
	scale   float64        // of u
	misfit  inverse.Linear // its J is nil unless the point has been linearised
	stop    string         // why the search ended here
}

// squares returns the sum of the squared misfits.
func (at *fitPoint) squares() float64 { return floats.Dot(at.misfit.R, at.misfit.R) }

// solverError returns the length of a misfit that the solver's error can account for.
func (at *fitPoint) solverError() float64 { return floats.Norm(at.misfit.Errors, 2) }

func (at *fitPoint) isLinearised() bool { return at.misfit.J != nil }

// plus returns z moved by a multiple of a direction.
func (at *fitPoint) plus(multiple float64, direction []float64) []float64 {
	return floats.AddScaledTo(make([]float64, len(at.z)), at.z, multiple, direction)
}

func (f *fitter) uncertainty(at *fitPoint) *inverse.Uncertainty {
	return at.misfit.Uncertainty(f.in.Sigma != nil)
}

func (f *fitter) pose(z []float64) (*Problem, *equation.Equation, error) {
	p, err := f.in.Problem(f.coords.Values(z))
	if err != nil {
		return nil, nil, err
	}
	eq, err := p.equation()
	return p, eq, err
}

// solve solves with elements at z, and on the same cells for some nearby equations.
func (f *fitter) solve(ctx context.Context, z []float64, tol float64, nearby []*equation.Equation) (*fitPoint, error) {
	p, eq, err := f.pose(z)
	if err != nil {
		return nil, err
	}
	s := adaptiveElements(tol, f.plan.Threads)
	if f.plan.isElements() {
		s.Trial, s.Form, s.Cells, s.Seed = f.plan.Trial, f.plan.Form, f.plan.Cells, f.plan.Seed
	}
	switch {
	case eq.IsUnsteady():
	case f.latest != nil && !eq.IsLinear: // so that it keeps to its branch
		s.Init = f.latest.out.Model
	case f.latest == nil && f.plan.isElements():
		s.Init = f.plan.Init
	}
	j := newJob(ctx, s, eq, f.log.started)
	j.nearby = nearby
	out, err := j.engine()(j)
	if err != nil {
		return nil, err
	}
	at := &fitPoint{z: z, tol: tol, problem: p, eq: eq, out: out}
	at.scale = equation.ErrorScale(min(out.Min, slices.Min(f.in.U)), max(out.Max, slices.Max(f.in.U)))
	at.misfit.R = f.misfitOf(out.Model)
	at.misfit.Errors = floats.ScaleTo(make([]float64, len(f.weights)), min(out.Estimate, 1)*out.size(), f.weights)
	return at, nil
}

// trySolve returns the point at z, or nil if that has no solution to go on from.
func (f *fitter) trySolve(ctx context.Context, z []float64, tol float64) *fitPoint {
	at, err := f.solve(ctx, z, tol, nil)
	if err != nil || !f.isUsable(at) {
		return nil
	}
	return at
}

// misfitOf returns (u − data)/σ.
func (f *fitter) misfitOf(m *Model) []float64 {
	r := m.on(f.plan.Threads).Eval(f.in.At, trial.Values).U
	floats.Sub(r, f.in.U)
	floats.Mul(r, f.weights)
	return r
}

// isUsable reports whether a point has a solution to go on from. On fixed cells, that may be far from the true one.
func (f *fitter) isUsable(at *fitPoint) bool {
	const wild = 1e3 // an estimate
	isSolved := at.out.Verdict != Failed || f.plan.Cells > 0 && at.out.Estimate < wild
	return isSolved && at.out.covers(f.first) && num.Finite(at.misfit.Norm())
}

// relative returns a change in the misfit as the largest change of u, over its scale.
func (f *fitter) relative(at *fitPoint, change []float64) float64 {
	largest := 0.0
	for i, v := range change {
		largest = max(largest, math.Abs(v)/f.weights[i])
	}
	return num.Relative(largest, at.scale)
}

// hasNoisyDifferences reports whether the nearby solutions are only as accurate as their tolerance, and not to rounding.
func (f *fitter) hasNoisyDifferences() bool { return f.usesWholeSolves || f.first.IsStepped() }

// differenceShare returns the share of u by which the differences change it. They are central, so their error is its square.
func (f *fitter) differenceShare() float64 {
	const usual, overNoise = 1e-4, 3e-3
	if f.hasNoisyDifferences() {
		return overNoise
	}
	return usual
}

// differenceTol returns a tolerance, made strict enough for the differences to stand out from it.
func (f *fitter) differenceTol(tol float64) float64 { return min(tol, f.differenceShare()/100) }

// stepFor returns the change of z[k] that moves u by about a share of its scale, but is at most a share of its own size.
func (f *fitter) stepFor(k int, z []float64, ofScale, ofSize float64) float64 {
	const overRounding = 1e-12
	size := f.coords.Size(k, z)
	if f.latest == nil {
		return ofScale * size
	}
	sensitivity := f.relative(f.latest, f.latest.misfit.J[k])
	return max(min(ofScale/sensitivity, ofSize*size), overRounding*math.Abs(z[k]))
}

// stencil returns the points of the central differences at z: for unknown k, the lower one at 2k and the upper one at 2k + 1.
func (f *fitter) stencil(z []float64) (all [][]float64) {
	share := f.differenceShare()
	for k := range z {
		for _, sign := range []float64{-1, 1} {
			moved := slices.Clone(z)
			moved[k] += sign * f.stepFor(k, z, share, 10*share)
			all = append(all, moved)
		}
	}
	return all
}

// poseStencil returns the equations at the points of a stencil. One at which the problem is
// invalid is moved to z, which makes that difference one-sided. It is an error if both of a pair are.
func (f *fitter) poseStencil(stencil [][]float64, z []float64) (nearby []*equation.Equation, err error) {
	for i := range stencil {
		_, eq, err := f.pose(stencil[i])
		isLowerMoved := i%2 == 1 && slices.Equal(stencil[i-1], z)
		if err != nil && !isLowerMoved {
			stencil[i] = z
			_, eq, err = f.pose(z)
		}
		if err != nil {
			return nil, err
		}
		nearby = append(nearby, eq)
	}
	return nearby, nil
}

// linearise returns the point at z, with its derivatives if it is usable.
func (f *fitter) linearise(ctx context.Context, z []float64, tol float64) (*fitPoint, error) {
	if f.usesWholeSolves {
		return f.lineariseByWholeSolves(ctx, z, tol)
	}
	stencil := f.stencil(z)
	nearby, err := f.poseStencil(stencil, z)
	if err != nil {
		return nil, err
	}
	at, err := f.solve(ctx, z, tol, nearby)
	if errors.Is(err, elements.ErrConditionsMove) {
		f.usesWholeSolves = true
		return f.lineariseByWholeSolves(ctx, z, tol)
	}
	if err != nil || !f.isUsable(at) {
		return at, err
	}
	var misfits [][]float64
	for _, m := range at.out.nearby {
		misfits = append(misfits, f.misfitOf(m))
	}
	at.out.nearby = nil // to free their memory
	f.setDerivatives(at, stencil, misfits)
	return at, nil
}

func (f *fitter) lineariseByWholeSolves(ctx context.Context, z []float64, tol float64) (*fitPoint, error) {
	tol = f.differenceTol(tol)
	at, err := f.solve(ctx, z, tol, nil)
	if err != nil || !f.isUsable(at) {
		return at, err
	}
	stencil := f.stencil(z)
	misfits := make([][]float64, len(stencil))
	for i := range stencil {
		if other := f.trySolve(ctx, stencil[i], tol); other != nil {
			misfits[i] = other.misfit.R
		} else { // the difference is one-sided
			stencil[i], misfits[i] = z, slices.Clone(at.misfit.R)
		}
	}
	f.setDerivatives(at, stencil, misfits)
	return at, nil
}

// setDerivatives takes those of a point from the misfits on its stencil, which it overwrites.
// An unknown whose whole size would change u by less than a share of the tolerance has none.
func (f *fitter) setDerivatives(at *fitPoint, stencil, misfits [][]float64) {
	const (
		ofTol    = 0.1  // the share of its tolerance by which a solve is usually wrong
		rounding = 1e-6 // the least relative error of a difference
	)
	l := &at.misfit
	for k := range at.z {
		column, size := misfits[2*k+1], f.coords.Size(k, at.z)
		floats.Sub(column, misfits[2*k])
		floats.Scale(1/(stencil[2*k+1][k]-stencil[2*k][k]), column)
		if !num.Finite(num.Largest(column)) || f.relative(at, column)*size <= ofTol*min(f.plan.Tol, DefaultTol) {
			clear(column)
		}
		if !f.coords.HasSize(k) {
			size = math.Inf(1)
		}
		l.J = append(l.J, column)
		l.Sizes = append(l.Sizes, size)
	}
	share := f.differenceShare()
	l.Accuracy = rounding + 10*share*share // the second term is the truncation of the differences, with a margin
	if f.hasNoisyDifferences() {
		l.Accuracy += ofTol * f.differenceTol(at.tol) / share
	}
}

// hasTrueDerivatives reports whether those at a point predict the outcome of a whole solve beside it. Solutions on the
// same cells do not see a jump in the data that moves with an unknown, since it stays between the Gauss points.
func (f *fitter) hasTrueDerivatives(ctx context.Context, at *fitPoint) bool {
	const (
		ofScale, ofSize = 5e-3, 2e-2 // the step, as for stepFor
		tol             = 3e-5       // of the solve
		agreement       = 0.1
		goldenAngle     = 2.4 // gives the unknowns steps of uneven lengths and signs, so that their effects do not cancel
	)
	step := make([]float64, len(at.z))
	for k := range step {
		step[k] = f.stepFor(k, at.z, ofScale, ofSize) * math.Cos(goldenAngle*float64(k)) / math.Sqrt(float64(len(step)))
	}
	other := f.trySolve(ctx, at.plus(1, step), tol)
	if other == nil || ctx.Err() != nil {
		return true
	}
	change := floats.SubTo(make([]float64, len(f.weights)), other.misfit.R, at.misfit.R)
	allowed := agreement * floats.Norm(change, 2)
	if f.plan.Cells == 0 { // fixed cells have the same error in both
		allowed += at.solverError() + other.solverError()
	}
	return floats.Distance(change, at.misfit.Change(step), 2) <= allowed
}
