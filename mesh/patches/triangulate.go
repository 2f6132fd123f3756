package patches

import (
	"errors"
	"math"
	"slices"

	"github.com/hpvpinn/hpvpinn/internal/delaunay"
	"github.com/hpvpinn/hpvpinn/mesh"
)

// triangulate returns the Delaunay triangles of the domain, with the arcs' chords as sides.
func (g *graph) triangulate() ([]delaunay.Triangle, error) {
	var walls, lines [][2]int
	for _, a := range g.arcs {
		if a.guide == noGuide {
			walls = append(walls, [2]int{a.from, a.to})
		} else {
			lines = append(lines, [2]int{a.from, a.to})
		}
	}
	return delaunay.Triangulate(g.points, walls, lines)
}

// conflictOf returns the vertices at which a triangulation failed.
func conflictOf(err error) []int {
	var conflict delaunay.Conflict
	errors.As(err, &conflict)
	return conflict.Points[:]
}

// separate splits arcs until no vertex is under one, and no two have the same ends. The chords then lie as the
// arcs do, and can stand for them in the triangulation. On failure it returns the ends of an arc.
func (g *graph) separate(mostPoints int) (failedAt []int) {
	for settled := false; !settled; {
		settled = true
		g.between = make(map[[2]int]*arc, len(g.arcs))
		for i := 0; i < len(g.arcs); i++ { // the list grows
			a := g.arcs[i]
			index, t := g.enter(i)
			if index < 0 {
				continue
			}
			count := len(g.points)
			if g.vertexOn(index, t) < count { // t is at an end
				g.vertexOn(index, 0)
			}
			if len(g.points) == count || count > mostPoints {
				ends := unordered(a.from, a.to)
				return ends[:]
			}
			settled = false
		}
	}
	return nil
}

// enter puts arc i in between, and returns an arc that must be split, and where, or −1. An arc is split beside a
// vertex under it, so that curves that run close together get vertices in pairs. Of two arcs with the same ends,
// the more bent one is halved.
func (g *graph) enter(i int) (split int, t float64) {
	a := g.arcs[i]
	if t, found := g.besideVertexUnder(a); found {
		return i, t
	}
	ends := unordered(a.from, a.to)
	twin := g.between[ends]
	switch {
	case twin == nil:
		g.between[ends] = a
		return -1, 0
	case bulge(twin.Curve) > bulge(a.Curve):
		g.between[ends] = a
		return slices.Index(g.arcs, twin), 0
	}
	return i, 0
}

// besideVertexUnder returns the parameter beside a vertex that is under an arc, the nearest to its middle, if any.
func (g *graph) besideVertexUnder(a *arc) (place float64, found bool) {
	if len(a.Bend) == 0 {
		return 0, false
	}
	for _, x := range g.points {
		if a.bounds.holds(x) && g.isUnder(a, x) {
			if t, _ := project(a.Curve, x); !found || math.Abs(t) < math.Abs(place) {
				place, found = t, true
			}
		}
	}
	return place, found
}

// isUnder reports whether x lies between an arc and its chord, or on the chord.
func (g *graph) isUnder(a *arc, x mesh.Point) bool {
	h, top, beside := heights(a.Curve, x)
	margin := g.tolerance / 4 * chord(a.Curve).Norm()
	return beside && min(top, -margin) <= h && h <= max(top, margin)
}
