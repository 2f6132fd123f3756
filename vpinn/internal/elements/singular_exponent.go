package elements

import (
	"math"
	"slices"

	"github.com/hpvpinn/hpvpinn/internal/kernel"
	"github.com/hpvpinn/hpvpinn/mesh"
)

// Where materials or conditions meet, u may be like r^α with α so low that it still changes by
// more than the tolerance within the smallest cell. Such a point gets a disc, as a jump does. A
// cell of size h and degree p at the point changes u outside the disc by a multiple of (h/p²)^2α.

// noteSingularPoints keeps those at which a cell has reached the limit of float64, and reports whether any is new.
func (s *Solver) noteSingularPoints(st *state) (found bool) {
	const (
		pointLike = 1e-9  // a cell's size over the domain's
		deepest   = 1e-60 // the same for the least cell of a box at the origin, where the floats lie closer
	)
	for i, c := range st.cells {
		if h := c.Lengths(); s.Dim() == 1 || c.stuck == [2]bool{} || max(h[0], h[1]) > pointLike*s.Domain.Diameter() {
			continue
		}
		at := c.Corners()[st.indicators[i].steepest]
		isNear := func(x mesh.Point) bool { return x.Distance(at) < pointLike*s.Domain.Diameter() }
		if !slices.ContainsFunc(s.stuckPoints, isNear) && !slices.ContainsFunc(st.singularities, func(j Jump) bool { return isNear(j.At) }) {
			s.stuckPoints, found = append(s.stuckPoints, at), true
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

// singularPoints returns those that are known, with their α as the exponent.
func (s *Solver) singularPoints(st *state) (points []Jump) {
	const least, largest = 5e-3, 1 // α; below the first, u may well be unbounded
	for _, at := range s.stuckPoints {
		if alpha, values := st.power(at); least < alpha && alpha < largest {
			points = append(points, Jump{at, values, s.reach(at), alpha})
		}
	}
	return points
}

// steepestCorner returns the corner of a cell at which u is steepest, as mesh.CornerPlaces counts them.
func (e *element) steepestCorner(u []float64, s *scratch) (at int) {
	steepest, line := -1.0, s.vector(e.bases[0].modes)
	for i, xi := range mesh.CornerPlaces {
		first, second, slope := e.bases[0].end(int(xi[0]+1)/2), e.bases[1].end(int(xi[1]+1)/2), 0.0
		for _, d := range along {
			kernel.MulVec(line, e.view(u), second.Row(d[1]))
			slope += math.Abs(kernel.Dot(line, first.Row(d[0])))
		}
		if slope > steepest {
			steepest, at = slope, i
		}
	}
	return at
}

// power returns the α for which the range of u within r of a point goes as r^α. It compares two radii far above the smallest
// cell, and well within the point's reach. It also returns the range of the cells' means there, since their polynomials overshoot.
func (st *state) power(at mesh.Point) (alpha float64, means mesh.Interval) {
	const margin = 100
	distances := make([]float64, len(st.elements))
	for i, e := range st.elements {
		distances[i] = farthest(e.cell.Corners(), at)
	}
	within := func(radius float64) (values mesh.Interval, farthest float64) {
		var s scratch
		values, means = rangeOf(nil), rangeOf(nil)
		for i, e := range st.elements {
			if u, _ := st.of(st.u, i); distances[i] < radius {
				s.reset()
				values, farthest = union(values, rangeOf(s.sandwich(e.bases[0].dense, e.view(u), e.bases[1].dense).Data)), max(farthest, distances[i])
				means = union(means, mesh.Interval{Min: st.offset + u[0], Max: st.offset + u[0]})
			}
		}
		return values, farthest
	}
	inner, near := within(margin * slices.Min(distances))
	outer, far := within(st.reach(at) / margin)
	if !(far > margin*near) {
		return 0, means
	}
	return math.Log(outer.Len()/inner.Len()) / math.Log(far/near), means
}

// pollution returns the error that the singular points leave in the check's solution, over its
// difference from the state's: 1/(((p + 2)/p)^4α − 1), with a margin.
func (st *state) pollution() (most float64) {
	const margin = 1.5
	for _, jump := range st.singularities {
		for _, e := range st.elements {
			if corners := e.cell.Corners(); jump.exponent != jumpExponent && slices.Contains(corners[:], jump.At) {
				modes := float64(max(e.bases[0].modes, e.bases[1].modes))
				most = max(most, margin/(math.Pow(1+checkDegrees/modes, 4*jump.exponent)-1))
			}
		}
	}
	return most
}
