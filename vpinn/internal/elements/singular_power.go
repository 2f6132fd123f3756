package elements

import (
	"math"
	"slices"

	"github.com/hpvpinn/hpvpinn/mesh"
)

// Where materials or conditions meet, u may be like r^α with α so low that it still changes by
// more than the tolerance within the smallest cell. Such a point gets a disc, as a jump does. A
// cell of size h and degree p at the point changes u outside the disc by a multiple of (h/p²)^2α.

// noteStuckPoints keeps the points at which a cell has reached the limit of float64, and reports whether any is new.
func (s *Solver) noteStuckPoints(st *state) (found bool) {
	const (
		pointLike = 1e-9  // a cell's size over the domain's
		deepest   = 1e-60 // the same for the least cell of a box at the origin, where the floats lie closer
	)
	if s.Dim() == 1 {
		return false
	}
	tiny := pointLike * s.Domain.Diameter()
	for i, c := range st.cells {
		if !c.isStuck() || sizeOf(c.Cell) > tiny {
			continue
		}
		at := c.Corners()[st.indicators[i].steepest]
		isNear := func(x mesh.Point) bool { return x.Distance(at) < tiny }
		hasDisc := slices.ContainsFunc(st.singularities, func(j Singularity) bool { return isNear(j.At) })
		if !hasDisc && !slices.ContainsFunc(s.stuckPoints, isNear) {
			s.stuckPoints = append(s.stuckPoints, at)
			found = true
		}
	}
	if found && s.Atlas.IsBox() && slices.Contains(s.stuckPoints, mesh.Point{}) {
		s.mesh.thinnest = [2]float64{deepest / epsilon, deepest / epsilon}
		for _, c := range st.cells {
			c.stuck = [2]bool{}
		}
	}
	return found
}

// powerSingularities returns the stuck points at which u is like r^α, with α as their exponent.
func (s *Solver) powerSingularities(st *state) (points []Singularity) {
	const least, largest = 5e-3, 1 // α; below the first, u may well be unbounded
	for _, at := range s.stuckPoints {
		inner, outer := st.discsAround(at)
		if alpha := powerBetween(inner, outer); least < alpha && alpha < largest {
			points = append(points, Singularity{at, outer.means, s.reach(at), alpha})
		}
	}
	return points
}

// disc describes u on the cells that lie within some distance of a point.
type disc struct {
	radius float64       // to the farthest corner of those cells
	values mesh.Interval // of u − offset
	means  mesh.Interval // of the cells' means of u, which do not overshoot as their polynomials do
}

// discRatio keeps the two discs at a point from its smallest cell, from its reach, and from each other.
const discRatio = 100

// discsAround returns a small and a large disc at a point, between which u shows its power of the distance.
func (st *state) discsAround(at mesh.Point) (inner, outer disc) {
	distances := make([]float64, len(st.elements))
	for i, e := range st.elements {
		distances[i] = farthest(e.cell.Corners(), at)
	}
	return st.discWithin(discRatio*slices.Min(distances), distances), st.discWithin(st.reach(at)/discRatio, distances)
}

// discWithin returns the disc of the cells whose distances are below a limit.
func (st *state) discWithin(limit float64, distances []float64) disc {
	d := disc{values: rangeOf(nil), means: rangeOf(nil)}
	var s scratch
	for i, e := range st.elements {
		if distances[i] < limit {
			s.reset()
			mean := st.offset + st.meanOf(st.u, i)
			d.radius = max(d.radius, distances[i])
			d.values = union(d.values, e.valueRange(st.cellOf(st.u, i), &s))
			d.means = union(d.means, between(mean, mean))
		}
	}
	return d
}

// powerBetween returns the α for which the range of u in a disc of radius r goes as r^α, or 0 if
// two discs are too alike to tell.
func powerBetween(inner, outer disc) float64 {
	if !(outer.radius > discRatio*inner.radius) {
		return 0
	}
	return math.Log(outer.values.Len()/inner.values.Len()) / math.Log(outer.radius/inner.radius)
}

// pollution returns the error that such points leave in the check's solution, over its difference from the state's.
func (st *state) pollution() (most float64) {
	for _, point := range st.singularities {
		if point.isDataJump() {
			continue
		}
		for _, e := range st.elements {
			if corners := e.cell.Corners(); slices.Contains(corners[:], point.At) {
				most = max(most, pollutionOf(point.exponent, e.mostModes()))
			}
		}
	}
	return most
}

// pollutionOf returns that ratio for an error like p^−4α: 1/(((p + 2)/p)^4α − 1), with a margin.
func pollutionOf(alpha float64, modes int) float64 {
	const margin = 1.5
	return margin / (math.Pow(1+checkDegrees/float64(modes), 4*alpha) - 1)
}
