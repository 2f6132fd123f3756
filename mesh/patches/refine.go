package patches

import (
	"math"
	"slices"

	"github.com/hpvpinn/hpvpinn/mesh"
)

// refine adds a vertex for each poor triangle, unless one just added will undo it anyway.
func (g *graph) refine(poor []*face) {
	old := len(g.points)
	for _, f := range poor {
		if f.n != 3 {
			continue
		}
		centre, radius := f.circle()
		reach := 2 * max(chord(f.sides[0]).Norm(), chord(f.sides[1]).Norm(), chord(f.sides[2]).Norm())
		undoes := func(x mesh.Point) bool {
			return x.Minus(centre).Norm() < radius && (radius < reach || x.Minus(centre).Norm() < radius/2 || x.Minus(f.sides[0].From).Norm() < reach)
		}
		if slices.ContainsFunc(g.points[old:], undoes) ||
			slices.ContainsFunc(f.arcs[:3], func(a *arc) bool { return a != nil && !slices.Contains(g.arcs, a) }) {
			continue
		}
		count := len(g.points)
		if k := slices.Index(f.angles[:3], f.widest()); f.angles[k] > good.widestAngle {
			g.mendAngle(f, k)
		}
		if len(g.points) == count {
			g.mendBend(f)
		}
	}
}

// circle returns the circle through the corners of a triangle.
func (f *face) circle() (centre mesh.Point, radius float64) {
	u, v := chord(f.sides[0]), chord(f.sides[2]).Times(-1)
	w := v.Times(u.Dot(u)).Minus(u.Times(v.Dot(v))).Times(0.5 / u.Cross(v))
	return f.sides[0].From.Plus(mesh.Point{w[1], -w[0]}), w.Norm()
}

// mendAngle gives the obtuse corner k of a triangle a vertex to face: the centre of the
// triangle's circle, or a point of the arc that is in the way.
func (g *graph) mendAngle(f *face, k int) {
	const (
		leastChordAngle = 0.45 * math.Pi // below this the corner is obtuse through its bends alone
		clearance       = 0.4            // of the radius: a vertex nearer to an arc makes new obtuse triangles
	)
	v, x := f.corners[k], f.sides[k].From
	if a := f.arcs[(k+1)%3]; a != nil {
		t, _ := project(a.Curve, x)
		g.vertexOn(slices.Index(g.arcs, a), t)
		return
	}
	if math.Pi-angle(chord(f.sides[(k+2)%3]), chord(f.sides[k])) < leastChordAngle {
		return
	}
	centre, radius := f.circle()
	i, t := g.firstHit(x, centre, func(a *arc) bool { return a.from == v || a.to == v })
	if i < 0 {
		if i, t, _ = g.nearestArc(centre, clearance*radius); i < 0 {
			g.addFree(centre)
			return
		}
	}
	if foot, _ := project(g.arcs[i].Curve, x); math.Abs(foot) < 1 && pointAt(g.arcs[i].Curve, foot).Distance(centre) < 0.99*radius {
		t = foot
	}
	g.vertexOn(i, t)
}

// mendBend mends a triangle that its most bent side spoils: by a vertex off the middle of
// that side if there is room, and else by splitting the side.
func (g *graph) mendBend(f *face) {
	const (
		height    = 0.7  // of the chord: the new triangle is about equilateral
		clearance = 0.6  // of the height, from other vertices and arcs
		leastBend = 0.08 // bulge over chord: a side flatter than this is spoilt by a thin gap, not by its apex
		central   = 0.7  // a split beyond this parameter hardly straightens the side
	)
	k := -1
	for j, a := range f.arcs[:3] {
		if a != nil && (k < 0 || bulge(a.Curve) > bulge(f.sides[k])) {
			k = j
		}
	}
	if k < 0 {
		return
	}
	a, along := f.arcs[k], chord(f.sides[k])
	middle, room := pointAt(a.Curve, 0), clearance*height*along.Norm()
	apex := middle.Plus(mesh.Point{-along[1], along[0]}.Times(height))
	if centre, radius := f.circle(); bulge(a.Curve) > leastBend*along.Norm() && apex.Distance(centre) < radius {
		hit, _ := g.firstHit(middle, apex, func(b *arc) bool { return b == a })
		near, _, _ := g.nearestArc(apex, room)
		crowded := slices.ContainsFunc(g.points, func(x mesh.Point) bool { return x.Minus(apex).Norm() < room })
		if hit < 0 && near < 0 && !crowded && g.addFree(apex) {
			return
		}
	}
	t, _ := project(a.Curve, f.sides[(k+2)%3].From)
	if math.Abs(t) > central {
		t = 0
	}
	g.vertexOn(slices.Index(g.arcs, a), t)
}

// addFree adds a vertex off the arcs, if it is in the domain.
func (g *graph) addFree(x mesh.Point) bool {
	inside := g.contains(x)
	if inside {
		g.addPoint(x)
	}
	return inside
}

// firstHit returns the first arc whose chord lies across the way from x to y, or −1, with
// the arc's parameter there.
func (g *graph) firstHit(x, y mesh.Point, skip func(*arc) bool) (index int, t float64) {
	index = -1
	way, nearest := y.Minus(x), 1.0
	for i, a := range g.arcs {
		along, start := chord(a.Curve), a.From.Minus(x)
		det := way.Cross(along)
		if s, share := start.Cross(along)/det, start.Cross(way)/det; 0 < s && s <= nearest && 0 <= share && share <= 1 && !skip(a) {
			index, t, nearest = i, 2*share-1, s
		}
	}
	return index, t
}
