package elements

import (
	"math"
	"slices"

	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/trial"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/equation"
)

// startMesh sets the first cells: those of a start, which may be nil, or of Options.Cells, or
// the patches. They are cut where the kind of condition changes and, unless they are fixed, beside the walls.
func (s *Solver) startMesh(start *trial.Piecewise) {
	tree, degree := mesh.NewTree(s.Atlas), func(_, _ int) int { return s.degrees.first }
	if start != nil {
		tree, degree = start.Tree().Clone(), func(i, axis int) int {
			return min(max(start.Degrees()[i*s.Dim()+axis]-checkDegrees, s.degrees.first), s.degrees.last)
		}
	}
	m := newPartition(tree, degree)
	s.mesh = m
	for k := range s.Domain {
		m.cutEvenly(k, max(s.options.Cells, 1))
	}
	s.cutAtConditions()
	m.separateWalls(s.problem)
	if s.options.Cells > 0 {
		return
	}
	defer s.resolveStart()
	for _, side := range s.Domain.Sides() {
		if k := side.Axis(); s.Atlas.IsBox() { // near zero, float64 holds layers that are thinner than its spacing at the far wall
			m.thinnest[k] = min(m.thinnest[k], s.layerWidth(m.Cell(0), side)/2/m.Cell(0).Spacing[k])
		}
		for _, node := range m.Leaves() {
			if c := m.cells[node]; c.OnBoundary(side) && s.PieceOn(c.Patch, side, equation.Along(c.Box, side).Mid()).HasData() {
				s.cutLayer(m, node, side, s.tol)
			}
		}
	}
}

// cutAtConditions cuts the cells beside the boundary where its condition changes.
func (s *Solver) cutAtConditions() {
	m := s.mesh
	for _, pieces := range s.Sides {
		for _, piece := range pieces[min(len(pieces), 1):] {
			axis := 1 - piece.Side.Axis()
			m.splitAll(m.beside(piece.Patch, piece.Side), axis, m.addBreak(line{piece.Patch.Index, axis}, piece.Span.Min, 0))
		}
	}
}

// cutEvenly cuts every cell into so many equal parts, in the middle first, so that the tree stays shallow.
func (m *partition) cutEvenly(axis, parts int) {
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
		cut(node, mesh.Uniform(m.Cell(node).Box[axis], parts)[1:parts])
	}
}

// beside returns the cells on a side of a patch that is on the boundary.
func (m *partition) beside(patch *mesh.Patch, side mesh.Side) []int {
	return slices.DeleteFunc(m.Leaves(), func(node int) bool { return m.cells[node].Patch != patch || !m.cells[node].OnBoundary(side) })
}

// cutLayer cuts from a cell the strip in which a layer on one of its sides dies away to
// a share tol of its height, if that strip is thin. It returns the parts. Where a strip was
// too thin, as where the flow turns along a wall, the next is several times as thick.
func (p *problem) cutLayer(m *partition, node int, side mesh.Side, tol float64) []int {
	const margin, thickest, growth = 3, 0.2, 4 // layer widths beyond log(1/tol); share of the cell
	c, k := m.cells[node], side.Axis()
	strip, wall := max((margin-math.Log(tol))*p.layerWidth(c.Cell, side), growth*c.strips[side]), c.Box.Wall(side)
	if !(strip < thickest*c.Box[k].Len()) {
		return nil
	}
	near, far := wall-side.Outward()*strip, wall-side.Outward()*2*strip
	parts := m.split(node, k, dyadic(c.Cell, k, mesh.Interval{Min: min(near, far), Max: max(near, far)}))
	if parts != nil {
		m.cells[parts[1-side%2]].strips[side] = strip
	}
	return parts
}

// layerWidth returns the median width, in the patch's parameter, of a layer on a side of a cell.
func (p *problem) layerWidth(c mesh.Cell, side mesh.Side) float64 {
	k, margin := side.Axis(), wholeOf(c).inset(side.Axis())
	var widths []float64
	for _, t := range []float64{-0.9, -0.5, 0.1, 0.5, 0.9} {
		s := c.Parameters(mesh.Point{t, t})
		s[k] = c.Box.Wall(side) - side.Outward()*margin
		at, d := c.Map.At(s)
		gradient := d.Gradients()[k]
		widths = append(widths, gradient.Norm()*p.LayerWidth(at, gradient.Times(side.Outward()/gradient.Norm())))
	}
	slices.Sort(widths)
	if median := widths[len(widths)/2]; median > 0 {
		return median
	}
	return math.Inf(1) // without flow or reaction, or where they are not finite
}
