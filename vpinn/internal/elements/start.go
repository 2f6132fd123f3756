package elements

import (
	"math"
	"slices"

	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/equation"
)

// startMesh returns the first cells: those of Options.Start or Options.Cells, or one. They are
// cut where the kind of condition changes and, unless they are fixed, beside the walls.
func (s *Solver) startMesh(tol float64) *partition {
	tree, degree := mesh.NewTree(mesh.Patch{Box: s.Domain, Map: mesh.Identity{}}), func(_, _ int) int { return s.degrees.first }
	if start := s.options.Start; start != nil && s.options.Cells == 0 {
		tree, degree = start.Tree().Clone(), func(i, axis int) int {
			return min(max(start.Degrees()[i*s.Dim()+axis]-checkDegrees, s.degrees.first), s.degrees.last)
		}
	}
	m := newPartition(tree, degree)
	for k, span := range s.Domain {
		m.cutEvenly(k, mesh.Uniform(span, max(s.options.Cells, 1)))
	}
	for _, pieces := range s.Sides {
		for _, piece := range pieces[1:] {
			axis := 1 - piece.Side.Axis()
			m.splitAll(m.beside(piece.Side), axis, m.addBreak(axis, piece.Span.Min, 0))
		}
	}
	if s.options.Cells > 0 {
		return m
	}
	for _, side := range s.Domain.Sides() {
		// Near zero, float64 holds layers that are thinner than its spacing at the far wall.
		const widthsPerCell = 0.5
		m.thinnest[side.Axis()] = min(m.thinnest[side.Axis()], widthsPerCell*s.layerWidth(m.Cell(0), side))
		for _, node := range m.beside(side) {
			s.cutLayer(m, node, side, tol)
		}
	}
	return m
}

// cutEvenly cuts every cell at the inner edges, the middle one first, so that the tree stays shallow.
func (m *partition) cutEvenly(axis int, edges mesh.Edges) {
	var cut func(node int, inner []float64)
	cut = func(node int, inner []float64) {
		if middle := len(inner) / 2; len(inner) > 0 {
			if parts := m.split(node, axis, inner[middle]); parts != nil {
				cut(parts[0], inner[:middle])
				cut(parts[1], inner[middle+1:])
			}
		}
	}
	for _, node := range m.Leaves() {
		cut(node, edges[1:edges.Cells()])
	}
}

// beside returns the cells on a side of the patch.
func (m *partition) beside(side mesh.Side) []int {
	return slices.DeleteFunc(m.Leaves(), func(node int) bool { return !m.cells[node].OnBoundary(side) })
}

// cutLayer cuts from a cell the strip in which a layer on one of its sides dies away to
// a share tol of its height, if that strip is thin. It returns the parts.
func (p *problem) cutLayer(m *partition, node int, side mesh.Side, tol float64) []int {
	const margin, thickest = 3, 0.2 // layer widths beyond log(1/tol); share of the cell
	c, k := m.cells[node], side.Axis()
	strip, wall := (margin-math.Log(tol))*p.layerWidth(c.Cell, side), c.Box.Wall(side)
	if !(strip < thickest*c.Box[k].Len()) {
		return nil
	}
	near, far := wall-side.Outward()*strip, wall-side.Outward()*2*strip
	return m.split(node, k, m.dyadic(k, mesh.Interval{Min: min(near, far), Max: max(near, far)}))
}

// layerWidth returns the median width, in the patch's parameter, of a layer on a side of a
// cell. The flow along the side damps it as c would, over the length of the domain.
func (p *problem) layerWidth(c mesh.Cell, side mesh.Side) float64 {
	k, margin := side.Axis(), wholeOf(c).margin(side.Axis())
	var widths []float64
	for _, t := range []float64{-0.9, -0.5, 0.1, 0.5, 0.9} {
		s := c.Parameters(mesh.Point{t, t})
		s[k] = c.Box.Wall(side) - side.Outward()*margin
		at, d := c.Map.At(s)
		gradient := d.Gradients()[k]
		x, y := p.Interior(at[0], at[1])
		b, normal := mesh.Point{p.B[0].At(x, y), p.B[1].At(x, y)}, mesh.Point{gradient[0] / gradient.Norm(), gradient[1] / gradient.Norm()}
		transport := math.Abs(b[0]*normal[1]-b[1]*normal[0]) / equation.Along(p.Domain, side).Len()
		widths = append(widths, gradient.Norm()/equation.Decay(p.Eps, side.Outward()*b.Dot(normal), max(p.C.At(x, y), 0)+transport))
	}
	slices.Sort(widths)
	if median := widths[len(widths)/2]; median > 0 {
		return median
	}
	return math.Inf(1) // without flow or reaction, or where they are not finite
}
