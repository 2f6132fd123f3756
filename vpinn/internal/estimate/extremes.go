package estimate

import (
	"math"
	"slices"

	"github.com/hpvpinn/hpvpinn/internal/kernel"
	"github.com/hpvpinn/hpvpinn/internal/num"
	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/trial"
)

// signs turn the search for a maximum into those for the least and the largest value.
var signs = [2]float64{-1, 1}

// signed returns sign·u. A solution's polynomials overshoot at a jump, in a region far
// smaller than its disc, so the discs do not count for it.
func (c *Check) signed(at mesh.Points, u []float64, sign float64) []float64 {
	out := make([]float64, len(u))
	for i, v := range u {
		out[i] = sign * v
		if c.own != nil && c.IsExcluded(at, i) {
			out[i] = sign * c.own.Range.Mid()
		}
	}
	return out
}

// extremes returns the points of a rule from which to look for the largest sign·u.
func (c *Check) extremes(rule *Rule, u *trial.Jet, sign float64) []peak {
	const candidates = 24 // u may have many peaks of about one height
	values := c.signed(rule.At, u.U, sign)
	ceiling := slices.Clone(values)
	for k, grad := range u.Grad {
		for p, slope := range grad {
			if values[p] == sign*u.U[p] { // outside the discs
				ceiling[p] += math.Abs(slope) * rule.Spacing[k][p] / 2
			}
		}
	}
	return rule.peaks(values, func(p int) float64 { return ceiling[p] }, candidates)
}

// extremeValues returns the range of the function, as accurately as the function is known.
func (c *Check) extremeValues(peaks [2][]peak) mesh.Interval {
	const ofError, rounding = 0.1, 1e-14 // the second of the scale of u
	precision := max(ofError*min(c.Error, FailedAbove*c.scale()), rounding*c.scale())
	var tops [2]float64
	kernel.Parallel(c.threads, len(signs), func(_, i int) {
		f := func(at mesh.Points) []float64 { return c.signed(at, c.f.Eval(at, trial.Values).U, signs[i]) }
		tops[i] = climb(c.cells.Eq.Atlas, f, peaks[i], precision).value
	})
	if c.own != nil {
		for _, jump := range c.own.Singularities {
			tops = [2]float64{max(tops[0], -jump.Values.Min), max(tops[1], jump.Values.Max)}
		}
	}
	return mesh.Interval{Min: num.Clamp(-tops[0]), Max: num.Clamp(tops[1])}
}
