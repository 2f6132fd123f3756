package elements

import (
	"cmp"
	"math"
	"slices"

	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/equation"
)

// wakeSource is a point from which the flow may carry a layer.
type wakeSource struct {
	at     mesh.Point
	offset mesh.Point // to where the flow can be followed from, if it stands still at the point
	width  float64    // of the layer there
}

// wakeSources returns the sources on the boundary: its jumps, kinks and steep places, the changes
// of its condition, its corners, and the points at which the flow parts from it. The small features inside follow.
func (s *Solver) wakeSources(st *state) (all []wakeSource) {
	for _, point := range st.singularities {
		all = append(all, wakeSource{at: point.At})
	}
	for _, at := range slices.Concat(s.align.boundaryBreaks, s.changesOfCondition()) {
		all = append(all, wakeSource{at: at})
	}
	for _, loop := range s.align.shape.Loops {
		var curves mesh.Guide
		for i, edge := range loop {
			curves = append(curves, edge.Curve)
			if edge.Boundary != loop[(i+1)%len(loop)].Boundary {
				all = append(all, wakeSource{at: edge.To})
			}
		}
		all = slices.Concat(all, s.sourcesOn(curves), s.separations(curves))
	}
	return slices.Concat(all, s.steepPlaces(st, all), s.align.smallFeatures)
}

// distinctWidths is the distance, in their widths, from which two sources count as two.
const distinctWidths = 8

// noteSmallFeature keeps the place of a hidden feature that is thin along both axes, unless it is
// one that is known, or one whose outline the patches follow.
func (s *Solver) noteSmallFeature(o *oscillation) {
	const most = 16 // so that they leave room for the other guides
	a := &s.align
	at, d := o.cell.Map.At(o.highest)
	width := max(o.highestWidth[0]*math.Hypot(d[0][0], d[1][0]), o.highestWidth[1]*math.Hypot(d[0][1], d[1][1]))
	isNear := func(x mesh.Point) bool { return x.Distance(at) < distinctWidths*width }
	isKnown := slices.ContainsFunc(a.smallFeatures, func(known wakeSource) bool { return isNear(known.at) })
	if len(a.smallFeatures) < most && !isKnown && !slices.ContainsFunc(a.traced, isNear) {
		a.smallFeatures = append(a.smallFeatures, wakeSource{at: at, width: width / 2})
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
func (p *problem) sourcesOn(curves mesh.Guide) (all []wakeSource) {
	for i, curve := range curves {
		next := curves[(i+1)%len(curves)]
		_, before := curve.At(1)
		_, after := next.At(-1)
		switch {
		case curve.To != next.From:
			all = append(all, wakeSource{at: next.From}, wakeSource{at: curve.To})
		case isCorner(before, after, len(curves)):
			all = append(all, wakeSource{at: curve.To})
		}
	}
	for _, change := range p.signChanges(curves, mesh.Point.Cross) {
		all = append(all, wakeSource{at: change.at})
	}
	return all
}

// isCorner reports whether a line of so many curves has a corner between two tangents. Very many
// curves only approximate a smooth line, and the faint wakes of their corners are too many to follow.
func isCorner(before, after mesh.Point, curves int) bool {
	const exact, approximate = 1e-6, 0.3 // the sine of the largest angle that is no corner
	sine := exact
	if curves > mostGuides {
		sine = approximate
	}
	return math.Abs(before.Cross(after)) > sine*before.Norm()*after.Norm() || before.Dot(after) < 0
}

// separations returns the points of a loop at which the flow along it meets itself, and
// leaves the wall, as behind a cylinder.
func (p *problem) separations(loop mesh.Guide) (all []wakeSource) {
	const (
		still  = 1e-6 // of the speed nearby
		offset = 1e-6 // of the domain's diameter
	)
	for _, change := range p.signChanges(loop, mesh.Point.Dot) {
		inward := mesh.Point{-change.tangent[1], change.tangent[0]}.Times(p.Domain.Diameter() / change.tangent.Norm())
		if p.Flow(change.at).Norm() < still*p.Flow(change.at.Plus(inward.Times(trialDistance))).Norm() {
			all = append(all, wakeSource{at: change.at, offset: inward.Times(offset)})
		}
	}
	return all
}

// signChange is a point of a curve, with the tangent there.
type signChange struct{ at, tangent mesh.Point }

// signChanges returns the points of a line at which a product of b and the tangent changes
// its sign, or stops or starts being zero.
func (p *problem) signChanges(curves mesh.Guide, product func(b, tangent mesh.Point) float64) (changes []signChange) {
	const (
		samples = 16    // per curve
		zero    = 1e-12 // of the largest speed
		near    = 1e-9  // the distance of the first and the last sample from the ends, in the curve's parameter
	)
	speed := 0.0
	for _, curve := range curves {
		middle, _ := curve.At(offCentre)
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
				isBefore := func(t float64) bool { return cmp.Compare(value(curve, t), 0) == before }
				add(curve, equation.Bisect(places[j], places[j+1], 2*epsilon, isBefore).Max)
			}
		}
		if next := curves[(i+1)%len(curves)]; next.From == curve.To && sign(curve, 1-near) != sign(next, near-1) {
			add(curve, 1)
		}
	}
	return changes
}

// steepPlaces returns the middles of the short faces over which the Dirichlet data changes
// much, the steepest of each group, unless another source is near.
func (s *Solver) steepPlaces(st *state, known []wakeSource) (places []wakeSource) {
	const (
		longest = 1.0 / 100 // face, over the domain's shortest side
		much    = 0.05      // of the scale of u
		widths  = 4         // of a layer like tanh, over which it makes its whole change
	)
	for _, e := range st.elements {
		for _, f := range e.faces {
			if f.isUnknown() || f.length > longest*s.ShortestSide() {
				continue
			}
			if change := 2 * math.Abs(f.boundary.data[1]); change > much*st.scale {
				x, _ := e.cell.OnSide(f.side, f.span.Mid())
				places = append(places, wakeSource{at: x, width: f.length * st.scale / change / widths})
			}
		}
	}
	slices.SortStableFunc(places, func(a, b wakeSource) int { return cmp.Compare(a.width, b.width) })
	all := slices.Clone(known)
	for _, place := range places {
		if !slices.ContainsFunc(all, func(o wakeSource) bool { return o.at.Distance(place.at) < distinctWidths*place.width }) {
			all = append(all, place)
		}
	}
	return all[len(known):]
}
