package elements

import (
	"math"
	"slices"

	"github.com/hpvpinn/hpvpinn/internal/num"
	"github.com/hpvpinn/hpvpinn/mesh"
)

// cellError is the estimated error of one cell, by its causes.
type cellError struct {
	parts  [causes]float64
	at     mesh.Point
	values mesh.Interval // the range of u − offset at the samples
}

func (c *cellError) total() float64 { return norm1(c.parts[:]) }

// fromData returns the part of a cell's error that unresolved data causes. If the response to that is
// a fair share of the whole, the rest is taken to come from the same feature, which the cell then partly shows.
func (c *cellError) fromData() float64 {
	const fair = 0.1
	if c.parts[Data] > fair*c.total() {
		return c.total()
	}
	return c.parts[Data]
}

// cause returns what most of a cell's error comes from.
func (c *cellError) cause() Cause {
	// Rounding also makes the two solutions differ, so it is to blame for a Resolution of up to so many times its size.
	const inDifference = 4
	switch parts := c.parts; {
	case !num.Finite(c.total()):
		return Rounding
	case parts[Rounding] > max(parts[Resolution]/inDifference, hopelessRounding*parts[UnknownGain], parts[Data]):
		return Rounding
	case parts[Data] < parts[UnknownGain]:
		return UnknownGain
	default:
		return Cause(slices.Index(parts[:], slices.Max(parts[:])))
	}
}

// compare returns the largest difference between two polynomials on a cell, and its place. The
// first has no higher degrees than the second.
func compare(cell mesh.Cell, second, first matrix, s *scratch) (difference float64, at mesh.Point) {
	pair := basesOf([2]int{second.Rows, second.Cols})
	samples := s.sandwich(pair[0].dense, subtract(second, first, s), pair[1].dense)
	worst := 0
	for p, v := range samples.Data {
		if !(math.Abs(v) <= difference) {
			difference, worst = math.Abs(v), p
		}
	}
	at, _ = cell.At(mesh.Point{pair[0].denseNodes[worst/samples.Cols], pair[1].denseNodes[worst%samples.Cols]})
	return difference, at
}

// remainder returns how far the second solution may be off, beyond its difference from the first, at the
// rate that the last coefficients of the two show. If two degrees gain the factor r, it is off by r/(1 − r)
// differences. Beside a singular point the rate worsens with the degree, which doubles that, up to the number
// of modes. The rate tells nothing of the part of a difference that comes from other cells.
func remainder(difference, tail, firstTail float64, modes int) float64 {
	const ownTails = 3 // the most of a difference that the last coefficients account for
	if tail == 0 {
		return 0
	}
	r := min(tail/firstTail, 1)
	return min(max(2*r/(1-r)-1, 0), float64(modes)) * min(difference, ownTails*tail)
}

// resolutionError returns the part Resolution of a cell's error. The two solutions differ there, and the
// second, which has the indicator in, is off by a remainder more, or by a multiple from the pollution of singular points.
// A jump or a spike that both degrees miss counts if it is larger.
func resolutionError(difference, remainder, pollution float64, in *indicator) float64 {
	return max(difference+max(remainder, pollution*difference), in.jump, in.spike)
}

// valueRoundings is the error of evaluating u − offset on a cell, in roundings of its size.
const valueRoundings = 4

// roundingOfTerms returns the error of u, of some size, that rounding causes for each unit of the gain.
// The level of u takes part only if c, F or a flux condition multiplies it, or the equation is nonlinear.
func (sys *system) roundingOfTerms(size float64) float64 {
	const roundings = 2 // in the sum of an equation's terms
	transfers := func(f face) bool { return f.boundary != nil && f.boundary.transfer != 0 }
	multiplies := func(e *element) bool { return e.reaction > 0 || slices.ContainsFunc(e.faces, transfers) }
	if sys.HasFlux() || !sys.IsLinear || slices.ContainsFunc(sys.elements, multiplies) {
		size += math.Abs(sys.offset)
	}
	return roundings * epsilon * size
}

// mapRounding returns how much u changes on a cell if a point moves by a float, as it may on
// its way through a patch's map. The slope of the Legendre polynomial i is at most i(i + 1)/2.
func (e *element) mapRounding(u []float64, s *scratch) (change float64) {
	const floats = 4 // in a patch's Spacing
	sums, h := modeSums(e.view(u), s), e.cell.Lengths()
	patch := mesh.Cell{Patch: e.cell.Patch, Box: e.cell.Patch.Box}
	for k, iv := range patch.Box {
		float := e.cell.Spacing[k] / floats * patch.Lengths()[k] / iv.Len()
		for i, size := range sums[k] {
			change += size * float64(i*(i+1)) * float / h[k]
		}
	}
	return change
}

// addShiftedBreaks counts, as a source that is not sampled, that a line on which the
// data breaks is known only to the nearest float.
func (s *Solver) addShiftedBreaks(st *state, indicators []indicator) {
	for i, e := range st.elements {
		for k, iv := range e.cell.Box {
			if s.mesh.isBreak(e.cell, k, iv.Min) || s.mesh.isBreak(e.cell, k, iv.Max) {
				source := e.meanSource - e.meanReaction*st.meanOf(st.u, i)
				indicators[i].unsampled += math.Abs(source) * e.cell.Spacing[k] / iv.Len()
			}
		}
	}
}

// magnifiableSources returns, by cell, a source that stands for unresolved data whose size an indicator has
// already, but not what the problem makes of it. That is Dirichlet data, which in a plane of x and t includes the initial data.
// If the terms let u grow, a narrow feature can grow before it has spread. It then counts with its height and not its mean, and so
// does one inside the cell. A cell in a disc is left out, like its own error.
func (sys *system) magnifiableSources(indicators []indicator, discs []Singularity) []float64 {
	sources, grows := make([]float64, len(sys.elements)), sys.canGrow()
	for i, e := range sys.elements {
		if indicators[i].oscillation == nil || sys.isExcluded(e.cell.Corners(), discs) {
			continue
		}
		if grows && len(e.oscillations) > 0 {
			sources[i] = indicators[i].spike / sys.influence(e)
		}
		for _, f := range e.faces {
			if f.boundary == nil || f.isUnknown() {
				continue
			}
			// Across a cell of thickness h, the flow carries in as much as the source |b|/h does. The response to a source
			// falls to zero at the wall, so diffusion needs 2ε/h². To reach a height, it must also make up for the flow along the wall.
			k, h := f.side.Axis(), e.cell.Lengths()
			across := e.crossingRates[k] + 2*e.diffusion[k]/(h[k]*h[k])
			for _, o := range f.boundary.oscillations {
				source := across * o.mean[1-k]
				if grows {
					source = max(source, (across+e.crossingRates[1-k])*o.peak)
				}
				sources[i] += source
			}
		}
	}
	return sources
}

// dataResponse returns the change in u that the unresolved data can cause. Each cell's part has
// the sign of the gain there, which does the most harm. The field has no cells if all data is resolved.
func (sys *system) dataResponse(u, gain field, indicators []indicator) field {
	if !slices.ContainsFunc(indicators, indicator.hasUnresolvedData) {
		return field{}
	}
	sign := func(i int) float64 { return math.Copysign(1, sys.meanOf(gain, i)) }
	f := sys.newField()
	sys.each(func(i int, e *element, s *scratch) {
		own := sys.cellOf(u, i)
		_, fluxes := sys.of(f, i)
		e.eachFace(nil, s, func(face *face, _ []float64, from, _ int) {
			if face.boundary == nil || !face.isUnknown() {
				return
			}
			for _, o := range face.boundary.oscillations {
				fluxes[from] += sign(i) * sys.multiplier(&o, own) * max(o.mean[0], o.mean[1]) * face.boundary.conductance
			}
		})
	})
	return sys.response(f, func(i int) [rightSides]float64 {
		return [rightSides]float64{forSource: sign(i) * indicators[i].unsampled}
	})
}
