package mesh

import "slices"

// Shape is a plane domain. Make one with NewShape, or read one with package gmsh.
type Shape struct {
	// Loops holds the outline and then the holes. Each edge begins exactly where the one
	// before it ends, and has the domain on its left.
	Loops [][]Edge
	// Names are those of the boundaries. The edges that were given none have the name "".
	Names []string
	// Atlas, if not nil, is a mesh that the domain came as. There are then no Loops.
	Atlas *Atlas
}

// Edge is a smooth piece of a boundary.
type Edge struct {
	Curve
	Boundary int // the index of its name in Shape.Names
}

// Guide is a line inside a domain along which patches should meet: curves that each begin
// exactly where the one before ends. It may be closed, have corners, and reach or cross the boundary.
type Guide []Curve

// BoxShape returns a rectangle, with the boundaries of its BoxAtlas.
func BoxShape(box Box) *Shape {
	x, y := box[0], box[1]
	corners := []Point{{x.Min, y.Min}, {x.Max, y.Min}, {x.Max, y.Max}, {x.Min, y.Max}}
	s := &Shape{Loops: make([][]Edge, 1), Names: BoxAtlas(box).Names}
	for i, side := range rectangleSides {
		s.Loops[0] = append(s.Loops[0], Edge{Curve{From: corners[i], To: corners[(i+1)%4]}, int(side)})
	}
	return s
}

// Bounds returns the smallest box that holds the shape.
func (s *Shape) Bounds() Box {
	if s.Atlas != nil {
		return slices.Clone(s.Atlas.Bounds)
	}
	return loopBounds(s.Loops[0])
}

// Contains reports whether a point lies in the shape. One on the boundary may count either way.
func (s *Shape) Contains(x Point) bool {
	if s.Atlas != nil {
		return s.Atlas.Contains(x)
	}
	return encloses(s.Loops[0], x) && !slices.ContainsFunc(s.Loops[1:], func(hole []Edge) bool { return encloses(hole, x) })
}

// loopBounds returns the box of a loop's joints, and of the points at which a coordinate turns back.
func loopBounds(loop []Edge) Box {
	const samples = 32 // between two of them, a coordinate of an edge turns back once at most
	box := emptyBox()
	for _, e := range loop {
		box.include(e.From)
		if len(e.Bend) == 0 {
			continue
		}
		_, before := e.At(-1)
		for i := range samples {
			step := Interval{2*float64(i)/samples - 1, 2*float64(i+1)/samples - 1}
			_, after := e.At(step.Max)
			for k := range box {
				if (before[k] < 0) == (after[k] < 0) {
					continue
				}
				if turn := e.turningPoint(k, step); turn.Min > -1 && turn.Max < 1 { // a joint is exact
					x, _ := e.At(turn.Mid())
					box.include(x)
				}
			}
			before = after
		}
	}
	return box
}

// turningPoint narrows a range of t in which the derivative of coordinate k changes sign.
func (c Curve) turningPoint(k int, bracket Interval) Interval {
	const halvings = 26 // the coordinate is stationary, so half its digits in t give all of its own
	_, first := c.At(bracket.Min)
	for range halvings {
		if _, dx := c.At(bracket.Mid()); (dx[k] < 0) == (first[k] < 0) {
			bracket.Min = bracket.Mid()
		} else {
			bracket.Max = bracket.Mid()
		}
	}
	return bracket
}
