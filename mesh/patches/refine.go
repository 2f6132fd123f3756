package patches

import (
	"math"
	"slices"

	"github.com/hpvpinn/hpvpinn/mesh"
)

// refine adds a vertex for each poor triangle, unless a vertex of this round has destroyed it already.
func (g *graph) refine(poor []*face) {
	old := len(g.points)
	wasSplit := func(a *arc) bool { return a != nil && !slices.Contains(g.arcs, a) }
	for _, f := range poor {
		if f.n != 3 || f.isDestroyedBy(g.points[old:]) || slices.ContainsFunc(f.arcs[:3], wasSplit) {
			continue
		}
		count := len(g.points)
		if k := slices.Index(f.angles[:3], f.widest()); f.angles[k] > goodQuality.widestAngle {
			g.improveAngle(f, k)
		}
		if len(g.points) == count {
			g.improveBend(f)
		}
	}
}

// isDestroyedBy reports whether the next triangulation is likely to lack a triangle, once it has some new vertices.
// That is so if one lies in its circumcircle. But the circle of a flat triangle is huge, and mostly beyond
// other arcs, so there a vertex counts only near the triangle or near the centre.
func (f *face) isDestroyedBy(vertices []mesh.Point) bool {
	centre, radius := f.circumcircle()
	near := 2 * max(chord(f.sides[0]).Norm(), chord(f.sides[1]).Norm(), chord(f.sides[2]).Norm())
	isFlat := radius >= near
	return slices.ContainsFunc(vertices, func(x mesh.Point) bool {
		fromCentre := x.Minus(centre).Norm()
		return fromCentre < radius && (!isFlat || fromCentre < radius/2 || x.Minus(f.sides[0].From).Norm() < near)
	})
}

// circumcircle returns the circle through the corners of a triangle.
func (f *face) circumcircle() (centre mesh.Point, radius float64) {
	u, v := chord(f.sides[0]), chord(f.sides[2]).Times(-1)
	w := v.Times(u.Dot(u)).Minus(u.Times(v.Dot(v))).Times(0.5 / u.Cross(v))
	return f.sides[0].From.Plus(mesh.Point{w[1], -w[0]}), w.Norm()
}

// improveAngle gives the obtuse corner k of a triangle a vertex to face, as Delaunay refinement does:
// the centre of the triangle's circumcircle, or a point of the arc that is in the way.
func (g *graph) improveAngle(f *face, k int) {
	const (
		leastChordAngle = 0.45 * math.Pi // below this the corner is obtuse through its bends alone
		clearance       = 0.4            // of the radius: a vertex nearer to an arc makes new obtuse triangles
		wellInside      = 0.99           // of the radius: a vertex on the circle might not destroy the triangle
	)
	v, x := f.corners[k], f.sides[k].From
	if opposite := f.arcs[(k+1)%3]; opposite != nil {
		t, _ := project(opposite.Curve, x)
		g.vertexOn(slices.Index(g.arcs, opposite), t)
		return
	}
	if math.Pi-angle(chord(f.sides[(k+2)%3]), chord(f.sides[k])) < leastChordAngle {
		return
	}
	centre, radius := f.circumcircle()
	i, t := g.firstHit(x, centre, func(a *arc) bool { return a.from == v || a.to == v })
	if i < 0 {
		i, t, _ = g.nearestArc(centre, clearance*radius)
	}
	if i < 0 {
		if g.contains(centre) {
			g.addPoint(centre)
		}
		return
	}
	// The foot of the perpendicular from the corner is better, since it makes right angles.
	inTheWay := g.arcs[i].Curve
	if foot, _ := project(inTheWay, x); math.Abs(foot) < 1 && pointAt(inTheWay, foot).Distance(centre) < wellInside*radius {
		t = foot
	}
	g.vertexOn(i, t)
}

// improveBend adds a vertex for a triangle that its most bent side spoils: off the middle of
// that side if there is room, and else on the side, facing the opposite corner.
func (g *graph) improveBend(f *face) {
	const central = 0.7 // a split beyond this parameter hardly straightens the side
	k := -1
	for j, a := range f.arcs[:3] {
		if a != nil && (k < 0 || bulge(a.Curve) > bulge(f.sides[k])) {
			k = j
		}
	}
	if k < 0 {
		return
	}
	if apex, ok := g.apexOver(f, k); ok && g.contains(apex) {
		g.addPoint(apex)
		return
	}
	t, _ := project(f.arcs[k].Curve, f.sides[(k+2)%3].From)
	if math.Abs(t) > central {
		t = 0
	}
	g.vertexOn(slices.Index(g.arcs, f.arcs[k]), t)
}

// apexOver returns the point that makes a well-shaped triangle with the bent side k of a poor one.
// ok says that it would replace the poor one, and has room.
func (g *graph) apexOver(f *face, k int) (apex mesh.Point, ok bool) {
	const (
		height    = 0.7  // of the chord: the new triangle is about equilateral
		clearance = 0.6  // of the height, from other vertices and arcs
		leastBend = 0.08 // bulge over chord: a side flatter than this is spoilt by a thin gap, not by its apex
	)
	a := f.arcs[k]
	along := chord(f.sides[k])
	middle := pointAt(a.Curve, 0)
	apex = middle.Plus(mesh.Point{-along[1], along[0]}.Times(height))
	centre, radius := f.circumcircle()
	if !(bulge(a.Curve) > leastBend*along.Norm() && apex.Distance(centre) < radius) {
		return apex, false
	}
	room := clearance * height * along.Norm()
	hit, _ := g.firstHit(middle, apex, func(b *arc) bool { return b == a })
	near, _, _ := g.nearestArc(apex, room)
	crowded := slices.ContainsFunc(g.points, func(x mesh.Point) bool { return x.Minus(apex).Norm() < room })
	return apex, hit < 0 && near < 0 && !crowded
}

// firstHit returns the first arc whose chord lies across the way from x to y, or −1, with
// the arc's parameter there.
func (g *graph) firstHit(x, y mesh.Point, skip func(*arc) bool) (index int, t float64) {
	index = -1
	way := y.Minus(x)
	nearest := 1.0
	for i, a := range g.arcs {
		along, start := chord(a.Curve), a.From.Minus(x)
		det := way.Cross(along)
		onWay, onChord := start.Cross(along)/det, start.Cross(way)/det // shares of each, where the lines meet
		if 0 < onWay && onWay <= nearest && 0 <= onChord && onChord <= 1 && !skip(a) {
			index, t = i, 2*onChord-1
			nearest = onWay
		}
	}
	return index, t
}
