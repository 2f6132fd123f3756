package mesh

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/integrate/quad"
)

// MaxEdges is the most edges that NewShape makes. A line is one, an arc one for each 90°,
// and a parametric curve as many as it needs.
const MaxEdges = 5000

// ShapeError is a fault in a loop that was given to NewShape.
type ShapeError struct {
	Loop  int    // 0 for the outline, and from 1 for the holes
	Piece int    // of the loop, from 0, with the closing line last; −1 if no piece is at fault
	Cause string // a sentence about the loop without its subject: "crosses itself near …"
}

func (e *ShapeError) Error() string { return loopName(e.Loop) + " " + e.Cause }

func loopName(loop int) string {
	if loop == 0 {
		return "the outline"
	}
	return fmt.Sprint("hole ", loop)
}

// NewShape returns the domain inside an outline and outside some holes. No loop may cross or
// touch itself or another; a gap of 1e-10 of the shape's size counts as touching. Its error
// is a *ShapeError.
func NewShape(outline Loop, holes ...Loop) (*Shape, error) {
	loops := append([]Loop{outline}, holes...)
	b := shapeBuilder{boundaries: map[string]int{}, budget: newCurveBudget(loops)}
	for i, loop := range loops {
		if fault := b.add(loop); fault != nil {
			fault.Loop = i
			return nil, fault
		}
	}
	if fault := b.check(); fault != nil {
		return nil, fault
	}
	for i, loop := range b.Loops {
		if area, _ := areas(loop); (area > 0) != (i == 0) {
			slices.Reverse(loop)
			for j := range loop {
				loop[j].Curve = loop[j].Reversed()
			}
		}
	}
	return &Shape{Loops: b.Loops, Names: b.Names}, nil
}

type shapeBuilder struct {
	Shape
	boxes      []Box   // by loop
	pieces     [][]int // the piece that each edge came from, by loop
	boundaries map[string]int
	edges      int
	budget     *curveBudget
}

func (b *shapeBuilder) boundary(name string) int {
	if _, known := b.boundaries[name]; !known {
		b.boundaries[name], b.Names = len(b.Names), append(b.Names, name)
	}
	return b.boundaries[name]
}

func (b *shapeBuilder) add(l Loop) *ShapeError {
	tooMany := faultAt(-1, "takes the shape beyond %d edges, the limit; use fewer points, arcs or curves in their place, or a mesh", MaxEdges)
	r, fault := newRoute(l)
	if fault != nil {
		return fault
	}
	if b.edges+len(r.steps) > MaxEdges {
		return tooMany
	}
	hasSides := l.rectangle && l.name == "" && len(b.Loops) == 0
	for side := Left; hasSides && side <= Top; side++ {
		b.boundary(side.String())
	}
	var edges []Edge
	var pieces []int
	for i, s := range r.steps {
		curves, fault := r.curves(i, b.budget)
		if fault != nil {
			return fault
		}
		if b.edges += len(curves); b.edges > MaxEdges {
			return tooMany
		}
		name := cmp.Or(s.name, l.name)
		if hasSides {
			name = rectangleSides[s.index].String()
		}
		for _, c := range curves {
			edges, pieces = append(edges, Edge{c, b.boundary(name)}), append(pieces, s.index)
		}
	}
	box := loopBounds(edges)
	if _, swept := areas(edges); !(swept > box.touching()*box.Diameter()) || box.Diameter() < 1/maxCoordinate {
		return faultAt(-1, "has no area: it lies on one line from %v, or is too small for its coordinates", l.start)
	}
	b.Loops, b.pieces, b.boxes = append(b.Loops, edges), append(b.pieces, pieces), append(b.boxes, box)
	return nil
}

// check makes sure that the loops are apart, and each hole is in the outline and in no other hole.
func (b *shapeBuilder) check() *ShapeError {
	fault := func(loop, piece int, format string, args ...any) *ShapeError {
		return &ShapeError{loop, piece, fmt.Sprintf(format, args...)}
	}
	const far = 1e3 // sizes of the outline; the rounding of a hole beyond that could exceed the tolerance
	tolerance, limit := b.boxes[0].touching(), far*b.boxes[0].Diameter()
	for i, box := range b.boxes {
		if box.Diameter() <= 4*tolerance {
			return fault(i, -1, "is too small beside the outline: its size is %.3g, and %.3g counts as nothing", box.Diameter(), 4*tolerance)
		}
		if x := b.Loops[i][0].From; box.Diameter() > limit || x.Distance(b.Loops[0][0].From) > limit {
			return fault(i, -1, outsideOutline, x)
		}
	}
	switch first, second, at := firstContact(b.Loops, tolerance); {
	case first == nil:
	case first.loop == second.loop:
		return fault(second.loop, b.pieces[second.loop][second.index], "crosses or touches itself near %v; give its points in order along it", at)
	case first.loop == 0:
		return fault(second.loop, b.pieces[second.loop][second.index], "meets the outline near %v; leave a gap, or make the notch a part of the outline", at)
	default:
		return fault(second.loop, b.pieces[second.loop][second.index], "meets %s near %v; leave a gap, or give both as one hole", loopName(first.loop), at)
	}
	for i := 1; i < len(b.Loops); i++ {
		x := b.Loops[i][0].From
		if !encloses(b.Loops[0], x) {
			return fault(i, -1, outsideOutline, x)
		}
		for j := 1; j < len(b.Loops); j++ {
			if j != i && b.boxes[j].Contains(x[0], x[1]) && encloses(b.Loops[j], x) {
				return fault(i, -1, "lies inside %s, at %v; remove one of the two", loopName(j), x)
			}
		}
	}
	return nil
}

const outsideOutline = "lies outside the outline, at %v; move it inside, or remove it"

// areas returns ½∮(x − x₀) × dx, which is positive for a loop that runs counter-clockwise,
// and the same with the magnitude of the integrand, which is zero only if the loop is flat.
func areas(loop []Edge) (signed, swept float64) {
	var nodes, weights [MaxCurveDegree]float64
	origin := loop[0].From
	for _, e := range loop {
		t, w := []float64{0}, []float64{2}
		if len(e.Bend) > 0 {
			if t, w = nodes[:], weights[:]; w[0] == 0 {
				quad.Legendre{}.FixedLocations(t, w, -1, 1)
			}
		}
		for i := range t {
			x, dx := e.At(t[i])
			part := w[i] * x.Minus(origin).Cross(dx) / 2
			signed, swept = signed+part, swept+math.Abs(part)
		}
	}
	return signed, swept
}
