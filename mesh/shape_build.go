package mesh

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/integrate/quad"
)

// MaxEdges is the most edges that NewShape makes. A line is one, an arc one for each 90°,
// and a parametric curve as many as it needs.
const MaxEdges = 5000

// NewShape returns the domain inside an outline and outside some holes. No loop may cross or
// touch itself or another; a gap of 1e-10 of the shape's size counts as tolerance. Its error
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
	for i, loop := range b.loops {
		if area, _ := areas(loop); (area > 0) != (i == 0) { // the domain must be on the left
			slices.Reverse(loop)
			for j := range loop {
				loop[j].Curve = loop[j].Reversed()
			}
		}
	}
	return &Shape{Loops: b.loops, Names: b.names}, nil
}

// shapeBuilder turns loops into edges one by one, and keeps what its errors need to say.
type shapeBuilder struct {
	loops  [][]Edge
	boxes  []Box   // by loop
	pieces [][]int // by loop, the piece that each edge came from

	names      []string
	boundaries map[string]int // the index of each name

	edges  int // in all loops
	budget *curveBudget
}

// boundary returns the index of a name, which it adds if it is new.
func (b *shapeBuilder) boundary(name string) int {
	if _, known := b.boundaries[name]; !known {
		b.boundaries[name] = len(b.names)
		b.names = append(b.names, name)
	}
	return b.boundaries[name]
}

// add appends the edges of a loop.
func (b *shapeBuilder) add(l Loop) *ShapeError {
	tooMany := faultAt(-1, "takes the shape beyond %d edges, the limit; "+
		"use fewer points, arcs or curves in their place, or a mesh", MaxEdges)
	closed, fault := closeLoop(l)
	if fault != nil {
		return fault
	}
	if b.edges+len(closed.pieces) > MaxEdges {
		return tooMany
	}
	hasSides := l.rectangle && l.name == "" && len(b.loops) == 0
	if hasSides { // number them as a box does
		for side := range Side(4) {
			b.boundary(side.String())
		}
	}
	var edges []Edge
	var pieces []int
	for i, s := range closed.pieces {
		curves, fault := closed.curves(i, b.budget)
		if fault != nil {
			return fault
		}
		b.edges += len(curves)
		if b.edges > MaxEdges {
			return tooMany
		}
		name := cmp.Or(s.name, l.name)
		if hasSides {
			name = rectangleSides[s.index].String()
		}
		for _, c := range curves {
			edges = append(edges, Edge{c, b.boundary(name)})
			pieces = append(pieces, s.index)
		}
	}
	box := loopBounds(edges)
	if _, swept := areas(edges); !(swept > box.tolerance()*box.Diameter()) || box.Diameter() < 1/maxCoordinate {
		return faultAt(-1, "has no area: it lies on one line from %v, or is too small for its coordinates", l.start)
	}
	b.loops = append(b.loops, edges)
	b.pieces = append(b.pieces, pieces)
	b.boxes = append(b.boxes, box)
	return nil
}

// check makes sure that the loops are apart, and each hole is in the outline and in no other hole.
func (b *shapeBuilder) check() *ShapeError {
	if fault := b.checkSizes(); fault != nil {
		return fault
	}
	if fault := b.checkApart(); fault != nil {
		return fault
	}
	return b.checkNesting()
}

// checkSizes refuses loops that the outline's tolerance does not suit.
func (b *shapeBuilder) checkSizes() *ShapeError {
	const far = 1e3 // sizes of the outline; the rounding of a hole beyond that could exceed the tolerance
	smallest := 4 * b.boxes[0].tolerance()
	limit := far * b.boxes[0].Diameter()
	for i, box := range b.boxes {
		if box.Diameter() <= smallest {
			return loopFault(i, -1, "is too small beside the outline: its size is %.3g, and %.3g counts as nothing",
				box.Diameter(), smallest)
		}
		if x := b.loops[i][0].From; box.Diameter() > limit || x.Distance(b.loops[0][0].From) > limit {
			return loopFault(i, -1, outsideOutline, x)
		}
	}
	return nil
}

func (b *shapeBuilder) checkApart() *ShapeError {
	first, second, at := firstContact(b.loops, b.boxes[0].tolerance())
	if first == nil {
		return nil
	}
	loop, piece := second.loop, b.pieces[second.loop][second.index]
	switch first.loop {
	case loop:
		return loopFault(loop, piece, "crosses or touches itself near %v; give its points in order along it", at)
	case 0:
		return loopFault(loop, piece, "meets the outline near %v; leave a gap, or make the notch a part of the outline", at)
	}
	return loopFault(loop, piece, "meets %s near %v; leave a gap, or give both as one hole", loopName(first.loop), at)
}

// checkNesting looks at one point of each hole, which is enough once no loops meet.
func (b *shapeBuilder) checkNesting() *ShapeError {
	for i := 1; i < len(b.loops); i++ {
		x := b.loops[i][0].From
		if !encloses(b.loops[0], x) {
			return loopFault(i, -1, outsideOutline, x)
		}
		for j := 1; j < len(b.loops); j++ {
			if j != i && b.boxes[j].Contains(x[0], x[1]) && encloses(b.loops[j], x) {
				return loopFault(i, -1, "lies inside %s, at %v; remove one of the two", loopName(j), x)
			}
		}
	}
	return nil
}

const outsideOutline = "lies outside the outline, at %v; move it inside, or remove it"

// areas returns ½∮(x − x₀) × dx, which is positive for a loop that runs counter-clockwise,
// and the same with the magnitude of the integrand, which is zero only if the loop is flat.
func areas(loop []Edge) (signed, swept float64) {
	var nodes, weights [MaxCurveDegree]float64 // Gauss's, made at the first curved edge
	origin := loop[0].From
	for _, e := range loop {
		t, w := []float64{0}, []float64{2} // the midpoint rule is exact on a line
		if len(e.Bend) > 0 {
			t, w = nodes[:], weights[:]
			if w[0] == 0 {
				quad.Legendre{}.FixedLocations(t, w, -1, 1)
			}
		}
		for i := range t {
			x, dx := e.At(t[i])
			part := w[i] * x.Minus(origin).Cross(dx) / 2
			signed += part
			swept += math.Abs(part)
		}
	}
	return signed, swept
}
