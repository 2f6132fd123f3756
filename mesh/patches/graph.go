package patches

import (
	"errors"
	"math"
	"slices"

	"github.com/hpvpinn/hpvpinn/internal/delaunay"
	"github.com/hpvpinn/hpvpinn/internal/num"
	"github.com/hpvpinn/hpvpinn/mesh"
)

const noGuide = -1

// arc is a gentle curve between two vertices that sides must follow. It never changes.
type arc struct {
	mesh.Curve
	from, to int
	guide    int // or noGuide for the boundary, which has the domain on its left
	boundary int
	bounds   bounds
}

// graph holds arcs that meet only at their ends, and vertices that may lie on none.
type graph struct {
	points    []mesh.Point
	arcs      []*arc
	between   map[[2]int]*arc // by unordered ends; up to date after separate
	bounds    bounds
	size      float64
	tolerance float64 // points nearer than this are one
}

func unordered(a, b int) [2]int { return [2]int{min(a, b), max(a, b)} }

// newGraph returns the boundary of a shape, with vertices at the marks.
func newGraph(shape *mesh.Shape, marks []mesh.Point) (*graph, error) {
	const (
		snap     = 1e-10   // of the size: well below the thinnest layer, and above the error of a traced guide
		rounding = 0x1p-46 // of the coordinates: what fitting and cutting a curve may lose
	)
	g := &graph{bounds: bounds{{math.Inf(1), math.Inf(1)}, {math.Inf(-1), math.Inf(-1)}}}
	for _, loop := range shape.Loops {
		for _, edge := range loop {
			b := boundsOf(edge.Curve, 0)
			for k := range 2 {
				g.bounds[0][k], g.bounds[1][k] = min(g.bounds[0][k], b[0][k]), max(g.bounds[1][k], b[1][k])
			}
		}
	}
	if g.size = g.bounds[1].Minus(g.bounds[0]).Norm(); !num.Finite(g.size) || g.size == 0 {
		return nil, errors.New("the shape has no outline of finite size")
	}
	g.tolerance = max(snap*g.size, rounding*max(g.bounds[0].Norm(), g.bounds[1].Norm()))
	for _, loop := range shape.Loops {
		first := len(g.points)
		for _, edge := range loop {
			if edge.From == edge.To && len(edge.Bend) == 0 {
				continue
			}
			for _, piece := range gentlePieces(edge.Curve) {
				v := g.addPoint(piece.From)
				g.arcs = append(g.arcs, g.newArc(piece, v, v+1, noGuide, edge.Boundary))
			}
		}
		if len(g.points) > first {
			g.arcs[len(g.arcs)-1].to = first
		}
	}
	for _, mark := range marks {
		if i, t, _ := g.nearestArc(mark, math.Inf(1)); i >= 0 {
			g.vertexOn(i, t)
		}
	}
	return g, nil
}

func (g *graph) addPoint(x mesh.Point) int {
	g.points = append(g.points, x)
	return len(g.points) - 1
}

func (g *graph) newArc(c mesh.Curve, from, to, guide, boundary int) *arc {
	return &arc{c, from, to, guide, boundary, boundsOf(c, g.tolerance)}
}

// nearestArc returns the arc nearest to x within a reach, or −1, with the parameter and the distance.
func (g *graph) nearestArc(x mesh.Point, reach float64) (index int, t, distance float64) {
	index, distance = -1, reach
	for i, a := range g.arcs {
		if !a.bounds.meets(bounds{{x[0] - distance, x[1] - distance}, {x[0] + distance, x[1] + distance}}) {
			continue
		}
		if s, d := project(a.Curve, x); d < distance {
			index, t, distance = i, s, d
		}
	}
	return index, t, distance
}

// vertexOn returns the vertex at t on arc i: an end if one is near, and else a new one.
// The arc's first part then keeps its index.
func (g *graph) vertexOn(i int, t float64) int {
	a := g.arcs[i]
	x := pointAt(a.Curve, t)
	if before, after := x.Distance(a.From), x.Distance(a.To); before <= min(after, g.tolerance) {
		return a.from
	} else if after <= g.tolerance {
		return a.to
	}
	v := g.addPoint(x)
	g.arcs[i] = g.newArc(part(a.Curve, -1, t, a.From, x), a.from, v, a.guide, a.boundary)
	g.arcs = append(g.arcs, g.newArc(part(a.Curve, t, 1, x, a.To), v, a.to, a.guide, a.boundary))
	return v
}

// contains reports whether x is in the domain, by the boundary's winding number.
func (g *graph) contains(x mesh.Point) bool {
	winding := 0.0
	for _, a := range g.arcs {
		if a.guide != noGuide {
			continue
		}
		turn := angle(a.From.Minus(x), a.To.Minus(x))
		if len(a.Bend) > 0 && a.bounds.holds(x) {
			// Between the chord and the arc, the arc passes on the other side of x.
			if h, top, beside := heights(a.Curve, x); beside && (h < top) == (turn > 0) {
				turn -= math.Copysign(2*math.Pi, turn)
			}
		}
		winding += turn
	}
	return winding > math.Pi
}

// hides reports whether x lies between an arc and its chord, or on the chord.
func (g *graph) hides(a *arc, x mesh.Point) bool {
	h, top, beside := heights(a.Curve, x)
	margin := g.tolerance / 4 * chord(a.Curve).Norm()
	return beside && min(top, -margin) <= h && h <= max(top, margin)
}

// separate splits arcs until none hides a vertex or shares both ends with another. The
// chords then lie as the arcs do. An arc is split beside the vertex that it hides, so curves
// that run close together get vertices in pairs. On failure it returns the ends of an arc.
func (g *graph) separate(mostPoints int) (trouble []int) {
	for settled := false; !settled; {
		settled, g.between = true, make(map[[2]int]*arc, len(g.arcs))
		for i := 0; i < len(g.arcs); i++ {
			a, index := g.arcs[i], i
			ends := unordered(a.from, a.to)
			t, hidden := g.hiddenPlace(a)
			switch twin := g.between[ends]; {
			case hidden:
			case twin == nil:
				g.between[ends] = a
				continue
			case bulge(twin.Curve) > bulge(a.Curve):
				index, g.between[ends] = slices.Index(g.arcs, twin), a
			}
			count := len(g.points)
			if g.vertexOn(index, t) < count {
				g.vertexOn(index, 0)
			}
			if len(g.points) == count || count > mostPoints {
				return ends[:]
			}
			settled = false
		}
	}
	return nil
}

// hiddenPlace returns the parameter beside a vertex that an arc hides, the nearest to 0, if any.
func (g *graph) hiddenPlace(a *arc) (place float64, found bool) {
	if len(a.Bend) == 0 {
		return 0, false
	}
	for _, x := range g.points {
		if a.bounds.holds(x) && g.hides(a, x) {
			if t, _ := project(a.Curve, x); !found || math.Abs(t) < math.Abs(place) {
				place, found = t, true
			}
		}
	}
	return place, found
}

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
