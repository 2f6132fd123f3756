package mesh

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
	Boundary int // its name in Shape.Names
}

// Guide is a line inside a domain along which patches should meet: curves that each begin
// exactly where the one before ends. It may be closed, have corners, and reach or cross the boundary.
type Guide []Curve

// BoxShape returns a rectangle, with the boundaries of its BoxAtlas.
func BoxShape(box Box) *Shape {
	x, y := box[0], box[1]
	corners := []Point{{x.Min, y.Min}, {x.Max, y.Min}, {x.Max, y.Max}, {x.Min, y.Max}}
	s := &Shape{Loops: make([][]Edge, 1), Names: BoxAtlas(box).Names}
	for i, side := range []Side{Bottom, Right, Top, Left} {
		s.Loops[0] = append(s.Loops[0], Edge{Curve{From: corners[i], To: corners[(i+1)%4]}, int(side)})
	}
	return s
}
