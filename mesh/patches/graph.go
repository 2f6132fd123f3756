package patches

import (
	"errors"
	"math"

	"github.com/hpvpinn/hpvpinn/internal/num"
	"github.com/hpvpinn/hpvpinn/mesh"
)

// noGuide stands for the boundary where the index of a guide is expected.
const noGuide = -1

// arc is a gentle curve between two vertices that sides must follow. It never changes.
type arc struct {
	mesh.Curve
	from, to int
	guide    int // or noGuide for the boundary, which has the domain on its left
	boundary int // the index of its name
	bounds   bounds
}

// graph holds arcs that meet only at their ends, and vertices that may lie on none.
type graph struct {
	points    []mesh.Point
	arcs      []*arc
	between   map[[2]int]*arc   // by unordered ends; up to date after separate
	faces     map[faceKey]*face // all that were ever measured
	bounds    bounds
	size      float64 // the diagonal of bounds
	tolerance float64 // points nearer than this are one
}

func unordered(a, b int) [2]int { return [2]int{min(a, b), max(a, b)} }

// newGraph returns the boundary of a shape, with vertices at the marks.
func newGraph(shape *mesh.Shape, marks []mesh.Point) (*graph, error) {
	const (
		snap     = 1e-10   // of the size: well below the thinnest layer, and above the error of a traced guide
		rounding = 0x1p-46 // of the coordinates: what fitting and cutting a curve may lose
	)
	g := &graph{faces: map[faceKey]*face{}, bounds: boundsOfShape(shape)}
	g.size = g.bounds[1].Minus(g.bounds[0]).Norm()
	if !num.Finite(g.size) || g.size == 0 {
		return nil, errors.New("the shape has no outline of finite size")
	}
	g.tolerance = max(snap*g.size, rounding*max(g.bounds[0].Norm(), g.bounds[1].Norm()))
	for _, loop := range shape.Loops {
		g.addLoop(loop)
	}
	for _, mark := range marks {
		if i, t, _ := g.nearestArc(mark, math.Inf(1)); i >= 0 {
			g.vertexOn(i, t)
		}
	}
	return g, nil
}

func (g *graph) addLoop(loop []mesh.Edge) {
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

func (g *graph) addPoint(x mesh.Point) int {
	g.points = append(g.points, x)
	return len(g.points) - 1
}

func (g *graph) newArc(c mesh.Curve, from, to, guide, boundary int) *arc {
	return &arc{Curve: c, from: from, to: to, guide: guide, boundary: boundary, bounds: boundsOf(c, g.tolerance)}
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
	before, after := x.Distance(a.From), x.Distance(a.To)
	if before <= min(after, g.tolerance) {
		return a.from
	}
	if after <= g.tolerance {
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
