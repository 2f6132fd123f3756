package estimate

import (
	"context"
	"time"

	"github.com/hpvpinn/hpvpinn/internal/num"
	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/trial"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/elements"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/equation"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/survey"
)

// Reference is a solution in the local polynomial space that other functions are measured
// against. It is made more accurate as they become so. It gives out no value of u.
type Reference struct {
	eq      *equation.Equation
	threads int
	solver  *elements.Solver

	solution *elements.Solution
	function equation.Function
	rule     *Rule     // on its cells
	values   []float64 // at the rule's points
}

// RoughTol is that of a first reference. It tells an approximate function from a failed one.
const RoughTol = 1e-3

// TolFor returns the tolerance to which a reference with a relative error should be improved,
// for a function at a relative distance from it, or zero if it will do.
func TolFor(own, distance float64) float64 {
	// A reference that is less than loose times as accurate as the function is improved to be tight times so.
	// The estimate, distance plus own, then stays within a factor of three of the true error.
	const loose, tight = 2, 4
	const finest = 1e-14 // rounding allows no better
	if wanted := max(distance/tight, finest); loose*own > distance && wanted < own {
		return wanted
	}
	return 0
}

// WithGrace returns the context of a reference. A solve that is cut short still needs a verdict, so that gets a little longer.
func WithGrace(ctx context.Context) (context.Context, context.CancelFunc) {
	const grace = 300 * time.Millisecond
	deadline, limited := ctx.Deadline()
	if ctx.Err() != nil && (!limited || deadline.After(time.Now())) {
		deadline, limited = time.Now(), true
	}
	if !limited {
		return ctx, func() {}
	}
	return context.WithTimeout(context.WithoutCancel(ctx), max(time.Until(deadline), 0)+grace)
}

// NewReference solves the equation roughly.
func NewReference(ctx context.Context, eq *equation.Equation, threads int) (*Reference, error) {
	r := &Reference{eq: eq, threads: threads, solver: elements.NewSolver(eq, elements.Options{Threads: threads})}
	return r, r.solve(ctx, RoughTol)
}

// Survey examines the equation for a function that is yet to be trained. On a domain that is
// no box, the reference lends its cells, unless the patches must be those of the equation.
// A nonlinear equation is taken about a function of the caller's, and never about the reference.
func (r *Reference) Survey(about equation.Func, o survey.Options, keepPatches bool) (*survey.Survey, error) {
	if r.eq.Atlas.IsBox() {
		return survey.New(r.eq.About(about), o)
	}
	eq, cells := r.solution.Equation, r.solution.Space.Tree().Cells()
	if keepPatches {
		eq, cells = r.eq, mesh.NewTree(r.eq.Atlas).Cells()
	}
	var jumps []mesh.Point
	for _, jump := range r.solution.Singularities {
		jumps = append(jumps, jump.At)
	}
	return survey.OnCells(eq.About(about), cells, jumps, o)
}

func (r *Reference) solve(ctx context.Context, tol float64) (err error) {
	ctx, cancel := WithGrace(ctx)
	defer cancel()
	if r.solution, err = r.solver.Solve(ctx, tol); err != nil {
		return err
	}
	r.function = functionOf(r.solution, r.threads)
	if r.rule, err = RuleOn(r.solution.Equation, r.solution.Space, r.threads); err != nil {
		return err
	}
	r.values = r.function.Eval(r.rule.At, trial.Values).U
	return nil
}

// functionOf returns the function of a solution.
func functionOf(s *elements.Solution, threads int) equation.Function {
	return trial.Member{Space: s.Framed(), Theta: s.Theta, Threads: threads}
}

// Check measures a function against the reference, leaving out the points within a radius
// of each jump. It samples on the reference's cells, and on a grid if there is one.
func (r *Reference) Check(ctx context.Context, f equation.Function, grid *Grid, radius float64) (*Check, error) {
	c := &Check{f: f, Grid: grid}
	var u *trial.Jet
	if grid != nil {
		u = f.Eval(grid.At, trial.Laplacians)
		c.residual = grid.Residual(f, u)
		c.op = grid.op
		if !c.op.IsLinear() {
			c.op = c.op.Tangent(new(equation.Operator), grid.Eq.WithMixed(u, f, grid.At))
		}
	}
	for {
		c.reference, c.cells = r.solution, r.rule
		c.Discs = discsAt(r.solution.Singularities, radius)
		c.measure(r, u)
		wanted := TolFor(num.Relative(r.solution.Error, c.scale()), c.Relative())
		if wanted == 0 || r.solution.Stop != elements.StopTolerance {
			break
		}
		if err := r.solve(ctx, wanted); err != nil {
			return nil, err
		}
	}
	c.ReferenceFails = r.solution.Error > c.Error
	if c.ReferenceFails {
		c.At = r.solution.At
	}
	c.Error += r.solution.Error
	return c, nil
}

// measure sets the largest distance of the function from the reference, and their distance
// in L2. onGrid is the function on the check's grid, if it has one.
func (c *Check) measure(r *Reference, onGrid *trial.Jet) {
	// A sample may show only half of a peak. So the highest few of each rule are climbed, to this share of the largest.
	const candidates, precision = 4, 0.01
	peaksOf := func(rule *Rule, distances []float64) []peak {
		return rule.peaks(distances, func(p int) float64 { return 2 * distances[p] }, candidates)
	}
	distance := func(at mesh.Points) []float64 {
		return c.distances(at, c.f.Eval(at, trial.Values).U, r.function.Eval(at, trial.Values).U)
	}
	distances := c.distances(r.rule.At, c.f.Eval(r.rule.At, trial.Values).U, r.values)
	c.distanceL2 = r.rule.norm(distances)
	peaks := peaksOf(r.rule, distances)
	if onGrid != nil {
		distances = c.distances(c.Grid.At, onGrid.U, r.function.Eval(c.Grid.At, trial.Values).U)
		peaks = append(peaks, peaksOf(c.Grid.Rule, distances)...)
	}
	best := climb(r.eq.Atlas, distance, peaks, precision*highest(peaks).value)
	c.Error, c.At = best.value, best.at
}
