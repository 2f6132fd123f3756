package patches

import (
	"cmp"
	"slices"

	"github.com/hpvpinn/hpvpinn/internal/num"
	"github.com/hpvpinn/hpvpinn/mesh"
)

// addGuide adds the parts of a guide that are inside the domain and on no arc yet.
// If trimmed, it also leaves out the parts that graze an arc.
func (g *graph) addGuide(guide mesh.Guide, index int, trimmed bool) {
	for _, c := range guide {
		length := chord(c).Norm() + bulge(c)
		if !num.Finite(length) || len(c.Bend) > mesh.MaxCurveDegree+1 {
			continue
		}
		for _, piece := range gentlePieces(c) {
			if chord(piece).Norm() > g.tolerance && g.bounds.meets(boundsOf(piece, 0)) {
				g.addPiece(piece, index, trimmed)
			}
		}
	}
}

// cutPoint is a place at which a piece of a guide is cut.
type cutPoint struct {
	t float64
	x mesh.Point
}

// addPiece adds a gentle curve, cut wherever it meets the graph.
func (g *graph) addPiece(c mesh.Curve, guide int, trimmed bool) {
	cuts := g.cutPoints(c)
	for i, to := range cuts[1:] {
		from := cuts[i]
		if from.x.Distance(to.x) <= 2*g.tolerance { // one place: the next part begins where the last one ended
			cuts[i+1].x = from.x
			continue
		}
		middle := pointAt(c, (from.t+to.t)/2)
		if along, _, _ := g.nearestArc(middle, g.tolerance); along >= 0 || !g.contains(middle) {
			continue
		}
		if trimmed && g.grazes(c, from, to) {
			continue
		}
		a := g.vertexAt(from.x)
		b := g.vertexAt(to.x)
		if a != b {
			g.arcs = append(g.arcs, g.newArc(part(c, from.t, to.t, g.points[a], g.points[b]), a, b, guide, 0))
		}
	}
}

// grazes reports whether a curve runs close beside an arc, after one cut or before the next.
func (g *graph) grazes(c mesh.Curve, from, to cutPoint) bool {
	const (
		share = 0.25 // of the way between the cuts
		slope = 1e-2 // the gap there over the distance from the cut: a cusp this flat may fold
	)
	return slices.ContainsFunc([][2]cutPoint{{from, to}, {to, from}}, func(s [2]cutPoint) bool {
		x := pointAt(c, s[0].t+share*(s[1].t-s[0].t))
		beside, _, _ := g.nearestArc(x, slope*x.Distance(s[0].x))
		return beside >= 0
	})
}

// cutPoints returns, in order, the ends of a gentle curve and the places where it meets the graph.
func (g *graph) cutPoints(c mesh.Curve) []cutPoint {
	box := boundsOf(c, g.tolerance)
	cuts := []cutPoint{{-1, c.From}, {1, c.To}}
	for _, x := range g.points {
		if box.holds(x) {
			if t, distance := project(c, x); distance <= g.tolerance {
				cuts = append(cuts, cutPoint{t, x})
			}
		}
	}
	for _, a := range g.arcs {
		if !box.meets(a.bounds) || apart(c, a.Curve, g.tolerance) || apart(a.Curve, c, g.tolerance) {
			continue
		}
		for _, x := range contacts(c, a.Curve, g.tolerance) {
			t, _ := project(c, x)
			// Curves that do not part between two contacts have only the first.
			if !slices.ContainsFunc(cuts, func(s cutPoint) bool { return runsAlong(c, s.t, t, a.Curve, g.tolerance) }) {
				cuts = append(cuts, cutPoint{t, x})
			}
		}
	}
	slices.SortStableFunc(cuts, func(a, b cutPoint) int { return cmp.Compare(a.t, b.t) })
	return cuts
}

// runsAlong reports whether c stays within a tolerance of d from one parameter to another, at which it meets d.
// Three points are enough between gentle curves.
func runsAlong(c mesh.Curve, from, to float64, d mesh.Curve, tolerance float64) bool {
	for _, share := range []float64{0, 0.3, 0.6} {
		if _, distance := project(d, pointAt(c, from+share*(to-from))); distance > tolerance {
			return false
		}
	}
	return true
}

// vertexAt returns the vertex at x: the oldest that is near, or one on a near arc, or a new one.
func (g *graph) vertexAt(x mesh.Point) int {
	if v := slices.IndexFunc(g.points, func(y mesh.Point) bool { return x.Minus(y).Norm() <= 2*g.tolerance }); v >= 0 {
		return v
	}
	if i, t, _ := g.nearestArc(x, 2*g.tolerance); i >= 0 {
		return g.vertexOn(i, t)
	}
	return g.addPoint(x)
}
