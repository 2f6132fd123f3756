package estimate

import (
	"context"
	"math"
	"slices"

	"github.com/hpvpinn/hpvpinn/internal/num"
	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/trial"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/elements"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/equation"
)

// FailedAbove is the relative error above which the verdict is Failed.
const FailedAbove = 1e-2

// Disc is the set of points within Radius of Centre.
type Disc struct {
	Centre mesh.Point
	Radius float64
}

// Check is the estimate for one function.
type Check struct {
	Error float64    // the largest outside the discs, in the units of u
	At    mesh.Point // where it, or its cause, lies
	Discs []Disc     // round the jumps in the Dirichlet data
	// ReferenceFails says that most of Error is that of the reference itself.
	ReferenceFails bool
	// Grid is that on which a trained function's residual is known, or nil.
	Grid *Grid

	f          equation.Function
	threads    int                // that may call f at once; zero is one
	own        *elements.Solution // the solution whose function f is, or nil
	reference  *elements.Solution
	cells      *Rule             // on those of the reference
	residual   []float64         // on Grid
	op         equation.Operator // the tangent at f there
	distanceL2 float64           // from the reference, outside the discs
}

// Of returns the check that a solution brings with it.
func Of(eq *equation.Equation, s *elements.Solution, threads int) (c *Check, err error) {
	c = &Check{Error: s.Error, At: s.At, ReferenceFails: true, own: s, reference: s}
	c.f, c.threads = functionOf(s, threads), threads
	c.Discs = discsAt(s.Singularities, elements.ExcludedShare*eq.ShortestSide())
	c.cells, err = RuleOn(s.Equation, s.Space, threads)
	return c, err
}

// CheckSolution is Check for a solution whose mesh was not free to adapt.
func (r *Reference) CheckSolution(ctx context.Context, s *elements.Solution) (*Check, error) {
	rule, err := RuleOn(s.Equation, s.Space, r.threads)
	if err != nil {
		return nil, err
	}
	c, err := r.Check(ctx, functionOf(s, r.threads), &Grid{Rule: rule}, elements.ExcludedShare*r.eq.ShortestSide())
	if err == nil {
		c.own = s
	}
	return c, err
}

func discsAt(jumps []elements.Singularity, radius float64) (discs []Disc) {
	for _, jump := range jumps {
		discs = append(discs, Disc{jump.At, radius})
	}
	return discs
}

// IsExcluded reports whether point i lies in one of the Discs.
func (c *Check) IsExcluded(at mesh.Points, i int) bool {
	x, y := at.XY(i)
	return slices.ContainsFunc(c.Discs, func(d Disc) bool {
		return math.Abs(x-d.Centre[0]) < d.Radius && d.Centre.Distance(mesh.Point{x, y}) < d.Radius
	})
}

// distances returns |u − reference| at the points: zero in the discs, and infinite for NaN.
func (c *Check) distances(at mesh.Points, u, reference []float64) []float64 {
	out := make([]float64, len(u))
	for i := range out {
		if d := math.Abs(u[i] - reference[i]); math.IsNaN(d) {
			out[i] = math.Inf(1)
		} else if !c.IsExcluded(at, i) {
			out[i] = d
		}
	}
	return out
}

// Estimate returns the largest error over the largest |u|. That is the reference's, so
// that a wild function cannot flatter itself.
func (c *Check) Estimate() float64 { return c.reference.OverSize(c.Error) }

// Relative returns the largest error over the lesser of the largest |u| and the range of u.
// The verdict and the stop rest on it, so that adding a constant to u changes neither.
func (c *Check) Relative() float64 { return num.Relative(c.Error, c.scale()) }

func (c *Check) scale() float64 {
	return equation.ErrorScale(c.reference.Range.Min, c.reference.Range.Max)
}

// Blame says whether the problem itself is to blame for the error: Unsolved if the reference found no solution,
// Data if it cannot resolve the data, and Rounding if float64 cannot settle the problem. Otherwise, and if more
// work could help, the cause is Resolution. gain is the factor by which the problem magnifies an error in its terms.
func (c *Check) Blame() (cause elements.Cause, gain float64) {
	const illConditioned = 1e6 // a gain that costs six of the sixteen digits
	s := c.reference
	switch {
	case s.Cause == elements.Unsolved:
		return elements.Unsolved, s.Gain
	case !c.ReferenceFails || s.CutShort():
		return elements.Resolution, s.Gain
	case s.Cause == elements.Data:
		return elements.Data, s.Gain
	case s.Cause != elements.Resolution && s.Gain > illConditioned:
		return elements.Rounding, s.Gain
	}
	return elements.Resolution, s.Gain
}

// Why returns the reason for the cause Unsolved.
func (c *Check) Why() string { return c.reference.Why }

// Guides returns the equation on the reference's patches, and the curves that those follow.
func (c *Check) Guides() (*equation.Equation, []elements.Guide) {
	return c.reference.Equation, c.reference.Guides
}

// Rules returns the rules on which the function is known to be resolved.
func (c *Check) Rules() []*Rule {
	if c.Grid == nil {
		return []*Rule{c.cells}
	}
	return []*Rule{c.Grid.Rule, c.cells}
}

// Cells returns those of the reference.
func (c *Check) Cells() *trial.Piecewise { return c.reference.Space }

// Summary holds what is worked out once, for the function that a solve ends with.
type Summary struct {
	Range      mesh.Interval
	Bounds     []Bound
	ResidualL2 float64
}

// Summarise finds the extremes of the function, and evaluates the bounds.
func (c *Check) Summarise() Summary {
	var peaks [2][]peak
	var norms residualNorms
	for _, rule := range c.Rules() {
		u := c.f.Eval(rule.At, trial.Laplacians)
		norms.include(rule, rule.Residual(c.f, u))
		for i, sign := range signs {
			peaks[i] = append(peaks[i], c.extremes(rule, u, sign)...)
		}
	}
	norms.inside += c.reference.Missed
	return Summary{c.extremeValues(peaks), c.bounds(norms), num.Clamp(norms.inside)}
}
