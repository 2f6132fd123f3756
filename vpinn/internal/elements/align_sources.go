package elements

import (
	"cmp"
	"math"
	"slices"

	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/equation"
)

// origin is a point from which the flow may carry a layer.
type origin struct {
	at     mesh.Point
	offset mesh.Point // to where the flow can be followed from, if it stands still at the point
	width  float64    // of the layer there
}

// sources returns the origins on the boundary: its jumps, kinks and steep places, the changes
// of its condition, its corners, and the points at which the flow parts from it. The spots follow.
func (s *Solver) sources(st *state) (all []origin) {
	for _, jump := range st.singularities {
		all = append(all, origin{at: jump.At})
	}
	for _, at := range slices.Concat(s.marks, s.changesOfCondition()) {
		all = append(all, origin{at: at})
	}
	for _, loop := range s.shape.Loops {
		var curves mesh.Guide
		for i, edge := range loop {
			if curves = append(curves, edge.Curve); edge.Boundary != loop[(i+1)%len(loop)].Boundary {
				all = append(all, origin{at: edge.To})
			}
		}
		all = slices.Concat(all, s.sourcesOn(curves), s.separations(curves))
	}
	return slices.Concat(all, s.steepPlaces(st, all), s.spots)
}

// noteSpot keeps the place of a hidden feature that is thin along both axes, unless it is
// one that is known, or one whose outline the patches follow.
func (s *Solver) noteSpot(g *oscillation) {
	const apart, most = 8, 16 // widths; spots
	at, d := g.cell.Map.At(g.summit)
	width := max(g.summitWidth[0]*math.Hypot(d[0][0], d[1][0]), g.summitWidth[1]*math.Hypot(d[0][1], d[1][1]))
	isNear := func(x mesh.Point) bool { return x.Distance(at) < apart*width }
	if len(s.spots) < most && !slices.ContainsFunc(s.spots, func(o origin) bool { return isNear(o.at) }) && !slices.ContainsFunc(s.traced, isNear) {
		s.spots = append(s.spots, origin{at: at, width: width / 2})
	}
}

// changesOfCondition returns the points inside the patches' sides at which another condition takes over.
func (p *problem) changesOfCondition() (points []mesh.Point) {
	for _, pieces := range p.Sides {
		for _, piece := range pieces[min(len(pieces), 1):] {
			x, _ := piece.Patch.OnSide(piece.Side, piece.Span.Min)
			points = append(points, x)
		}
	}
	return points
}

// sourcesOn returns the ends and corners of a line, and the points at which the flow is tangent to it.
func (p *problem) sourcesOn(curves mesh.Guide) (all []origin) {
	smooth := 1e-6                // the sine of an angle that is no corner
	if len(curves) > mostGuides { // they only approximate a curve, and their faint wakes are too many to follow
		smooth = 0.3
	}
	for i, curve := range curves {
		next := curves[(i+1)%len(curves)]
		_, before := curve.At(1)
		_, after := next.At(-1)
		if curve.To != next.From {
			all = append(all, origin{at: next.From})
		}
		if curve.To != next.From || math.Abs(before.Cross(after)) > smooth*before.Norm()*after.Norm() || before.Dot(after) < 0 {
			all = append(all, origin{at: curve.To})
		}
	}
	for _, change := range p.signChanges(curves, mesh.Point.Cross) {
		all = append(all, origin{at: change.at})
	}
	return all
}

// separations returns the points of a loop at which the flow along it meets itself, and
// leaves the wall, as behind a cylinder.
func (p *problem) separations(loop mesh.Guide) (all []origin) {
	const still, offset = 1e-6, 1e-6 // of the speed nearby; of the domain's size
	for _, change := range p.signChanges(loop, mesh.Point.Dot) {
		inward := mesh.Point{-change.tangent[1], change.tangent[0]}.Times(p.Domain.Diameter() / change.tangent.Norm())
		if p.Flow(change.at).Norm() < still*p.Flow(change.at.Plus(inward.Times(probeShare))).Norm() {
			all = append(all, origin{at: change.at, offset: inward.Times(offset)})
		}
	}
	return all
}

type signChange struct{ at, tangent mesh.Point }

// signChanges returns the points of a line at which a product of b and the tangent changes
// its sign, or stops or starts being zero.
func (p *problem) signChanges(curves mesh.Guide, product func(b, tangent mesh.Point) float64) (changes []signChange) {
	const samples, zero, near = 16, 1e-12, 1e-9 // per curve; of the largest speed; of a curve
	speed := 0.0
	for _, curve := range curves {
		middle, _ := curve.At(0.1)
		speed = max(speed, p.Flow(curve.From).Norm(), p.Flow(middle).Norm())
	}
	value := func(curve mesh.Curve, t float64) float64 {
		x, tangent := curve.At(t)
		return product(p.Flow(x), tangent) / tangent.Norm()
	}
	sign := func(curve mesh.Curve, t float64) int {
		if v := value(curve, t); math.Abs(v) > zero*speed {
			return cmp.Compare(v, 0)
		}
		return 0
	}
	add := func(curve mesh.Curve, t float64) {
		x, tangent := curve.At(t)
		changes = append(changes, signChange{x, tangent})
	}
	places := mesh.Uniform(mesh.Interval{Min: near - 1, Max: 1 - near}, samples+1)
	for i, curve := range curves {
		for j := range places.Cells() {
			if before := sign(curve, places[j]); before*sign(curve, places[j+1]) < 0 {
				add(curve, equation.Bisect(places[j], places[j+1], 2*epsilon, func(t float64) bool { return cmp.Compare(value(curve, t), 0) == before }).Max)
			}
		}
		if next := curves[(i+1)%len(curves)]; next.From == curve.To && sign(curve, 1-near) != sign(next, near-1) {
			add(curve, 1)
		}
	}
	return changes
}

// steepPlaces returns the middles of the short faces over which the Dirichlet data changes
// much, the steepest of each group, unless another origin is near.
func (s *Solver) steepPlaces(st *state, known []origin) (places []origin) {
	const longest, much, apart = 1.0 / 100, 0.05, 8 // of the domain's size; of the scale of u; lengths of a face
	for _, e := range st.elements {
		for _, f := range e.faces {
			if f.isUnknown() || f.length > longest*s.ShortestSide() {
				continue
			}
			if change := 2 * math.Abs(f.boundary.data[1]); change > much*st.scale {
				x, _ := e.cell.OnSide(f.side, f.span.Mid())
				places = append(places, origin{at: x, width: f.length * st.scale / change / 4})
			}
		}
	}
	slices.SortStableFunc(places, func(a, b origin) int { return cmp.Compare(a.width, b.width) })
	all := slices.Clone(known)
	for _, place := range places {
		if !slices.ContainsFunc(all, func(o origin) bool { return o.at.Distance(place.at) < apart*place.width }) {
			all = append(all, place)
		}
	}
	return all[len(known):]
}
