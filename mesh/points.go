package mesh

// Points is a batch of points.
type Points struct {
	// Coord[k][i] is coordinate k of point i.
	Coord [][]float64
	// Grid, if not nil, says that the points are the tensor product of these
	// nodes, with the last axis running fastest. An evaluator may use that to go faster.
	Grid [][]float64
	// Places, if not nil, says where in the cells of Tree the points lie, which spares the search for them.
	Places []Place
	Tree   *Tree
}

// Place says where a point lies: in which cell of a tree, and at which parameters of its patch.
type Place struct {
	Leaf int
	At   Point
}

// Scatter returns the points with the given coordinates, one slice per axis.
func Scatter(coord ...[]float64) Points { return Points{Coord: coord} }

// Grid returns the tensor product of the nodes of each axis.
func Grid(nodes ...[]float64) Points {
	n := 1
	for _, axis := range nodes {
		n *= len(axis)
	}
	p := Points{Coord: make([][]float64, len(nodes)), Grid: nodes}
	run := n // the number of points in a row that have the same node
	for k, axis := range nodes {
		run /= len(axis)
		coord := make([]float64, 0, n)
		for len(coord) < n {
			for _, x := range axis {
				for range run {
					coord = append(coord, x)
				}
			}
		}
		p.Coord[k] = coord
	}
	return p
}

// Len returns the number of points.
func (p Points) Len() int { return len(p.Coord[0]) }

// XY returns point i, with y = 0 in one dimension.
func (p Points) XY(i int) (x, y float64) {
	if len(p.Coord) == 1 {
		return p.Coord[0][i], 0
	}
	return p.Coord[0][i], p.Coord[1][i]
}

// Slice returns points i to j−1, sharing storage.
func (p Points) Slice(i, j int) Points {
	part := Points{Coord: make([][]float64, len(p.Coord))}
	for k, c := range p.Coord {
		part.Coord[k] = c[i:j]
	}
	if p.Places != nil {
		part.Places, part.Tree = p.Places[i:j], p.Tree
	}
	return part
}

// Lattice is the image of a grid of Shape[0] × Shape[1] points, with the last axis running
// fastest. Neighbours in it span quadrilaterals or, in one dimension, where Shape[1] is 1, intervals.
type Lattice struct {
	Points
	Shape [2]int
}
