package mesh

// Patch is the image of a box of parameters.
type Patch struct {
	Index int // in its atlas
	Box   Box // of parameters: the domain itself for Identity, and [−1, 1]² for a Coons map
	Map   Map
	Links [4]Link // by side
	// Spacing is, on each axis, the change of the parameter that moves a point by about its rounding error.
	// A cell must be several of these thick.
	Spacing [2]float64
}

// Stretched returns the patch of a plane with its y multiplied by a factor. It also returns the factor by which the
// second parameter of each point changes: the same for a box, whose parameters are its coordinates, and otherwise 1.
func (p *Patch) Stretched(factor float64) (*Patch, float64) {
	out := *p
	if coons, isMapped := p.Map.(*Coons); isMapped {
		out.Map = coons.stretched(factor)
		return &out, 1
	}
	out.Box = p.Box.Stretched(factor)
	out.Spacing[1] *= factor
	return &out, factor
}

// OnSide returns the point of a side at the parameter t along it, and the outward unit normal there.
func (p *Patch) OnSide(side Side, t float64) (x, normal Point) {
	var s Point
	k := side.Axis()
	s[k] = p.Box.Wall(side)
	if len(p.Box) == 2 {
		s[1-k] = t
	}
	x, d := p.Map.At(s)
	normal = Point{d[1][1-k], -d[0][1-k]}
	if !side.runsForward() {
		normal = normal.Times(-1)
	}
	return x, Point{normal[0]/normal.Norm() + 0, normal[1]/normal.Norm() + 0} // adding 0 turns −0 into 0
}

// Cells returns the cells that some boxes of parameters make of the patch.
func (p *Patch) Cells(boxes Mesh) (cells []Cell) {
	for _, box := range boxes {
		cells = append(cells, Cell{p, box})
	}
	return cells
}

// Link says what lies beyond a side of a patch.
type Link struct {
	Patch    int  // the neighbour, or −1
	Side     Side // the neighbour's
	Reversed bool // the two sides' parameters run opposite ways
	// Boundary is the index in Atlas.Names of a side on the boundary, and else −1. A side with
	// neither a neighbour nor a name is the tip of a triangle.
	Boundary int
}
