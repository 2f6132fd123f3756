package mesh

import "slices"

// Mesh is a list of boxes that tile a domain. Neighbours need not match: the
// test functions of a cell vanish on its boundary.
type Mesh []Box

// Tensor returns the product of one mesh per axis, the last axis running fastest.
func Tensor(axes ...Edges) Mesh {
	cells := Mesh{nil}
	for _, edges := range axes {
		var next Mesh
		for _, cell := range cells {
			for i := range edges.Cells() {
				next = append(next, append(slices.Clone(cell), edges.Cell(i)))
			}
		}
		cells = next
	}
	return cells
}

// Split returns the mesh in which cell i is halved across each of axes(i).
func (m Mesh) Split(axes func(i int) []int) Mesh {
	var out Mesh
	for i, cell := range m {
		parts := Mesh{cell}
		for _, axis := range axes(i) {
			var halves Mesh
			for _, part := range parts {
				lower, upper := part.Halves(axis)
				halves = append(halves, lower, upper)
			}
			parts = halves
		}
		out = append(out, parts...)
	}
	return out
}

// Edges returns the coordinates on an axis at which any cell ends.
func (m Mesh) Edges(axis int) Edges {
	var e Edges
	for _, cell := range m {
		e = append(e, cell[axis].Min, cell[axis].Max)
	}
	slices.Sort(e)
	return slices.Compact(e)
}
