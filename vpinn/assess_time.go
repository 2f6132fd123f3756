package vpinn

import (
	"math"
	"slices"

	"github.com/hpvpinn/hpvpinn/internal/num"
	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/elements"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/equation"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/estimate"
)

// assessEvolution gives the verdict on the error of an evolution. One that does not reach the end of the time has failed.
func assessEvolution(eq *equation.Equation, e *elements.Evolution, tol float64) Assessment {
	dim := len(eq.Given.Domain)
	a := Assessment{
		Estimate: estimateOf(e), relative: e.Relative(), Verdict: verdictOn(e.Relative(), tol),
		WorstAt: append(slices.Clone(e.At[:dim]), e.T), Excluded: discsOf(e, dim),
	}
	if e.Range.Len() >= 0 {
		a.Min, a.Max = num.Clamp(e.Range.Min), num.Clamp(e.Range.Max)
	}
	for _, b := range estimate.UnsteadyBounds() {
		a.Bounds = append(a.Bounds, Bound(b))
	}
	switch {
	case e.Why != "":
		a.Verdict = Failed
		a.relative = math.Inf(1)
		a.Advice = e.Why
	case math.IsInf(e.Error, 1):
		a.Advice = notFinite
	case a.Verdict == Failed && eq.IsStepped():
		a.Advice = "The error is largest near " + eq.At(e.T).Place(e.At[0], e.At[1]) + "."
	case a.Verdict == Failed:
		a.Advice = "The error is largest near " + eq.Place(e.At[0], eq.Stretch*e.T) + "."
	}
	return a
}

// assessInTime gives an outcome the assessment of an evolution. If that ends early, its reason is all the advice.
func (o *outcome) assessInTime(eq *equation.Equation, e *elements.Evolution, tol float64) {
	o.Assessment = assessEvolution(eq, e, tol)
	o.obstacle = obstacleResolution
	if e.Why != "" {
		o.obstacle = obstacleExplained
	}
}

// estimateOf returns the error of an evolution over the largest |u|.
func estimateOf(e *elements.Evolution) float64 {
	return num.Relative(e.Error, max(-e.Range.Min, e.Range.Max, 0))
}

// discsOf returns what an evolution with so many axes of space leaves out.
func discsOf(e *elements.Evolution, dim int) (discs []Disc) {
	for _, n := range e.Excluded {
		discs = append(discs, Disc{Centre: append(n.At[:dim:dim], n.T), Radius: n.Radius, Duration: n.Duration})
	}
	return discs
}

// isExcluded reports whether point i of space and time lies in one of the discs.
func isExcluded(discs []Disc, at mesh.Points, i int) bool {
	last := len(at.Coord) - 1
	for _, d := range discs {
		distance := 0.0
		for k, coord := range at.Coord[:last] {
			distance = math.Hypot(distance, coord[i]-d.Centre[k])
		}
		if distance < d.Radius && math.Abs(at.Coord[last][i]-d.Centre[last]) <= d.Duration {
			return true
		}
	}
	return false
}
