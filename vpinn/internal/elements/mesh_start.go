package elements

import (
	"slices"

	"github.com/hpvpinn/hpvpinn/internal/num"
	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/trial"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/elements/hp"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/equation"
)

// begin sets the degrees for the present tolerance and, at the first call, the patches and the first mesh.
func (s *Solver) begin() error {
	var start *trial.Piecewise
	if s.mesh == nil {
		var err error
		if start, err = s.choosePatches(); err != nil {
			return err
		}
	}
	s.setDegrees()
	if s.mesh == nil {
		s.startMesh(start)
	}
	return nil
}

// choosePatches puts the equation on the patches to start with. It returns Options.Start if those
// are its own, and else nil.
func (s *Solver) choosePatches() (start *trial.Piecewise, err error) {
	if s.options.Cells > 0 {
		return nil, nil
	}
	if s.options.Start != nil && misses(s.options.Start.Tree().Atlas(), s.align.interfaces) { // it is of a mesh with other regions
		s.options.Start = nil
	}
	start = s.options.Start
	if start != nil {
		if s.Equation, err = s.On(start.Tree().Atlas()); err != nil {
			return nil, err
		}
	}
	if s.followContours() {
		return nil, nil
	}
	return start, nil
}

func (s *Solver) setDegrees() {
	s.degrees = hp.DegreesFor(s.Dim(), s.startCells(), s.options.Degree, s.tol)
}

// startCells returns the number of cells before any is refined.
func (s *Solver) startCells() float64 {
	return float64(len(s.Atlas.Patches)) * num.Power(max(s.options.Cells, 1), s.Dim())
}

// startMesh sets the first cells: those of a start, which may be nil, or of Options.Cells, or the
// patches. They are cut where the kind of condition changes. Unless they are fixed, they also get
// strips for boundary layers, and resolve a guess.
func (s *Solver) startMesh(start *trial.Piecewise) {
	if start == nil {
		s.mesh = newPartition(mesh.NewTree(s.Atlas), func(_, _ int) int { return s.degrees.First })
	} else { // a result has the degrees of its check
		s.mesh = newPartition(start.Tree().Clone(), func(i, axis int) int {
			return min(max(start.Degrees()[i*s.Dim()+axis]-checkDegrees, s.degrees.First), s.degrees.Last)
		})
	}
	for k := range s.Domain {
		s.mesh.cutEvenly(k, max(s.options.Cells, 1))
	}
	s.cutAtConditions()
	s.mesh.separateWalls(s.problem)
	if s.options.Cells > 0 {
		return
	}
	s.cutBoundaryLayers()
	if !s.IsLinear && !s.IsStepped() {
		s.resolveBackground()
	}
}

// cutBoundaryLayers cuts a strip along each part of the boundary that has data and can have a thin layer.
func (s *Solver) cutBoundaryLayers() {
	m := s.mesh
	for _, side := range s.Domain.Sides() {
		if s.Atlas.IsBox() { // near zero, float64 holds layers that are thinner than its spacing at the far wall
			k, box := side.Axis(), m.Cell(0)
			m.thinnest[k] = min(m.thinnest[k], s.layerWidth(box, side)/2/box.Spacing[k])
		}
		for _, node := range m.Leaves() {
			c := m.cells[node]
			if c.OnBoundary(side) && s.PieceOn(c.Patch, side, equation.Along(c.Box, side).Mid()).HasData() {
				s.cutLayer(node, side)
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
			at := m.addBreak(line{piece.Patch.Index, axis}, piece.Span.Min, 0)
			m.splitAll(m.beside(piece.Patch, piece.Side), axis, at)
		}
	}
}

// cutEvenly cuts every cell into so many equal parts, in the middle first, so that the tree stays shallow.
func (m *partition) cutEvenly(axis, parts int) {
	var cut func(node int, inner []float64)
	cut = func(node int, inner []float64) {
		if len(inner) == 0 {
			return
		}
		middle := len(inner) / 2
		halves := m.split(node, axis, inner[middle])
		if halves != nil {
			cut(halves[0], inner[:middle])
			cut(halves[1], inner[middle+1:])
		}
	}
	for _, node := range m.Leaves() {
		cut(node, mesh.Uniform(m.Cell(node).Box[axis], parts)[1:parts])
	}
}

// beside returns the cells on a side of a patch that is on the boundary.
func (m *partition) beside(patch *mesh.Patch, side mesh.Side) []int {
	return slices.DeleteFunc(m.Leaves(), func(node int) bool {
		return m.cells[node].Patch != patch || !m.cells[node].OnBoundary(side)
	})
}
