package patches

import (
	"cmp"
	"slices"

	"github.com/hpvpinn/hpvpinn/internal/num"
	"github.com/hpvpinn/hpvpinn/mesh"
)

// addGuide adds the parts of a guide that are inside the domain and on no arc yet.
// If wary, it also leaves out the parts that graze an arc.
func (g *graph) addGuide(guide mesh.Guide, index int, wary bool) {
	for _, c := range guide {
		length := chord(c).Norm() + bulge(c)
		if !num.Finite(length) || len(c.Bend) > mesh.MaxCurveDegree+1 {
			continue
		}
		for _, piece := range gentlePieces(c) {
			if chord(piece).Norm() > g.tolerance && g.bounds.meets(boundsOf(piece, 0)) {
				g.addPiece(piece, index, wary)
			}
		}
	}
}

// stop is a place at which a piece of a guide is cut.
type stop struct {
	t float64
	x mesh.Point
}

// addPiece adds a gentle curve, cut wherever it meets the graph.
func (g *graph) addPiece(c mesh.Curve, guide int, wary bool) {
	stops := g.stopsOf(c)
	for i, to := range stops[1:] {
		from := stops[i]
		if from.x.Distance(to.x) <= 2*g.tolerance {
			stops[i+1].x = from.x
			continue
		}
		middle := pointAt(c, (from.t+to.t)/2)
		if along, _, _ := g.nearestArc(middle, g.tolerance); along >= 0 || !g.contains(middle) {
			continue
		}
		if wary && g.grazes(c, from, to) {
			continue
		}
		if a, b := g.vertexAt(from.x), g.vertexAt(to.x); a != b {
			g.arcs = append(g.arcs, g.newArc(part(c, from.t, to.t, g.points[a], g.points[b]), a, b, guide, 0))
		}
	}
}

// grazes reports whether a curve runs close beside an arc, after one stop or before the next.
func (g *graph) grazes(c mesh.Curve, from, to stop) bool {
	const (
		share = 0.25 // of the way between the stops
		slope = 1e-2 // the gap there over the distance from the stop: a cusp this flat may fold
	)
	return slices.ContainsFunc([][2]stop{{from, to}, {to, from}}, func(s [2]stop) bool {
		x := pointAt(c, s[0].t+share*(s[1].t-s[0].t))
		beside, _, _ := g.nearestArc(x, slope*x.Distance(s[0].x))
		return beside >= 0
	})
}

// stopsOf returns, in order, the ends of a gentle curve and the places where it meets the graph.
func (g *graph) stopsOf(c mesh.Curve) []stop {
	box := boundsOf(c, g.tolerance)
	stops := []stop{{-1, c.From}, {1, c.To}}
	for _, x := range g.points {
		if box.holds(x) {
			if t, distance := project(c, x); distance <= g.tolerance {
				stops = append(stops, stop{t, x})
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
			joined := func(s stop) bool {
				for _, share := range []float64{0, 0.3, 0.6} {
					if _, distance := project(a.Curve, pointAt(c, s.t+share*(t-s.t))); distance > g.tolerance {
						return false
					}
				}
				return true
			}
			if !slices.ContainsFunc(stops, joined) {
				stops = append(stops, stop{t, x})
			}
		}
	}
	slices.SortStableFunc(stops, func(a, b stop) int { return cmp.Compare(a.t, b.t) })
	return stops
}

// apart reports whether d keeps to one side of the band round the chord of c.
func apart(c, d mesh.Curve, tolerance float64) bool {
	along := chord(c)
	width := (bulge(c) + bulge(d) + tolerance) * along.Norm()
	from, to := along.Cross(d.From.Minus(c.From)), along.Cross(d.To.Minus(c.From))
	return min(from, to) > width || max(from, to) < -width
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
