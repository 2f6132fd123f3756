package survey

import (
	"cmp"
	"math"
	"slices"

	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/trial"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/equation"
)

// OnCells examines an equation on any patches. It takes the cells that resolve the data,
// and the points at which the Dirichlet data jumps, as found. Its error is an *equation.Fault.
func OnCells(eq *equation.Equation, cells []mesh.Cell, jumps []mesh.Point, o Options) (s *Survey, err error) {
	s = &Survey{Eq: eq, options: o, cells: cells, vertices: cornersOf(eq.Atlas)}
	for _, at := range jumps {
		s.singular = append(s.singular, s.singularityAt(at[0], at[1], true))
	}
	if s.Offset, s.Scale, err = s.measureScale(cells); err != nil {
		return nil, err
	}
	s.wakes = s.singularWakes(true)
	s.boundaryFronts = s.frontsInCellLayers()
	s.contourFronts = s.frontsOnContours()
	return s, nil
}

func (s *Survey) frontsInCellLayers() (fronts []trial.Front) {
	for _, cell := range s.cells {
		for _, layer := range s.layersBeside(cell) {
			for _, d := range depthsIn(layer.width, layer.width, s.Eq.ShortestSide()) {
				at := layer.at.Minus(layer.normal.Times(d))
				fronts = append(fronts, trial.Front{At: at[:], Normal: layer.normal[:], Width: d, Source: trial.FromCurvedWall})
			}
		}
	}
	return fronts
}

func (s *Survey) frontsOnContours() (fronts []trial.Front) {
	const intervals, lastSample = 12, 0.95 // on each curve, whose ends may be corners
	eq, thickest := s.Eq, thickestLayer*s.Eq.ShortestSide()
	for _, contour := range eq.Contours(thickest) {
		for _, curve := range contour.Guide {
			for _, t := range mesh.Uniform(mesh.Interval{Min: -lastSample, Max: lastSample}, intervals) {
				at, tangent := curve.At(t)
				if !eq.Atlas.Contains(at) {
					continue
				}
				normal := mesh.Point{-tangent[1], tangent[0]}.Times(1 / tangent.Norm())
				width := min(max(contour.Width, eq.LayerWidth(at, normal)), thickest)
				fronts = append(fronts, trial.Front{At: at[:], Normal: normal[:], Width: width})
			}
		}
	}
	return fronts
}

// cornersOf returns the points at which the boundary of a plane domain turns sharply.
func cornersOf(atlas *mesh.Atlas) (vertices []mesh.Point) {
	const sharp = 0.9 // the cosine of the turn, about 26°
	if len(atlas.Bounds) == 1 {
		return nil
	}
	normals := map[mesh.Point]mesh.Point{}
	for patch, side := range mesh.BoundarySides(mesh.NewTree(atlas).Cells()) {
		span := equation.Along(patch.Box, side)
		for _, t := range []float64{span.Min, span.Max} {
			x, normal := patch.OnSide(side, t)
			if other, met := normals[x]; met && other.Dot(normal) < sharp {
				vertices = append(vertices, x)
			}
			normals[x] = normal
		}
	}
	return vertices
}

// cellLayer is the boundary layer that Dirichlet data may cause at the middle of a cell's side.
type cellLayer struct {
	side       mesh.Side
	at, normal mesh.Point
	width      float64
}

func (s *Survey) layersBeside(cell mesh.Cell) (layers []cellLayer) {
	for _, side := range mesh.BoundarySides([]mesh.Cell{cell}) {
		t := cell.Box[1-side.Axis()].Mid()
		at, normal := cell.OnSide(side, t)
		width := s.Eq.LayerWidth(at, normal)
		if width < thickestLayer*s.Eq.ShortestSide() && s.Eq.PieceOn(cell.Patch, side, t).IsFixed() {
			layers = append(layers, cellLayer{side, at, normal, width})
		}
	}
	return layers
}

// FinerCells returns the cells of OnCells, graded into the boundary layers, with the
// largest halved until there are at least so many.
func (s *Survey) FinerCells(least int) (cells []mesh.Cell) {
	const roundsToDouble = 8 // a round halves only the longest cells, so that their halves may be taken again
	for _, cell := range s.cells {
		axes := []mesh.Edges{{cell.Box[0].Min, cell.Box[0].Max}, {cell.Box[1].Min, cell.Box[1].Max}}
		for _, layer := range s.layersBeside(cell) {
			k := layer.side.Axis() // of the patch, in whose parameter the width is taken
			width := max(layer.width*cell.Box[k].Len()/cell.Lengths()[k], equation.ThinnestLayer*cell.Spacing[k])
			axes[k] = shapeGrading.cut(axes[k], trial.Wall{At: cell.Box.Wall(layer.side), Thin: width, Thick: width})
		}
		cells = append(cells, cell.Cells(mesh.Tensor(axes...))...)
	}
	for len(cells) < least {
		slices.SortStableFunc(cells, func(a, b mesh.Cell) int {
			_, first := longestAxis(a)
			_, second := longestAxis(b)
			return cmp.Compare(second, first)
		})
		for i := range min(least-len(cells), len(cells)/roundsToDouble+1) {
			axis, _ := longestAxis(cells[i])
			lower, upper := cells[i].Box.Halves(axis)
			cells[i].Box = lower
			cells = append(cells, mesh.Cell{Patch: cells[i].Patch, Box: upper})
		}
	}
	return cells
}

// longestAxis returns that of a plane cell, and half its length at the centre.
func longestAxis(c mesh.Cell) (axis int, halfLength float64) {
	_, d := c.At(mesh.Point{})
	first, second := math.Hypot(d[0][0], d[1][0]), math.Hypot(d[0][1], d[1][1])
	if second > first {
		return 1, second
	}
	return 0, first
}

// LiftedFrame builds in all the boundary values of any plane domain, or says why that cannot be done.
func (s *Survey) LiftedFrame() (frame trial.Frame, obstacle string) {
	const worstMisfit = 1e-3 // of the scale of u
	for _, piece := range slices.Concat(s.Eq.Sides...) {
		if !piece.IsFixed() {
			return frame, s.Eq.Boundaries[piece.Boundary()].Name + " has no Dirichlet data"
		}
	}
	if len(s.singular) > 0 {
		return frame, "the data jumps at " + s.Eq.Place(s.singular[0].at[0], s.singular[0].at[1])
	}
	lift, misfit := trial.FitLift(s.Eq.Atlas, func(patch *mesh.Patch, side mesh.Side, t float64) float64 {
		x, _ := patch.OnSide(side, t)
		return s.Eq.PieceOn(patch, side, t).Value.At(x[0], x[1])
	}, s.Scale)
	frame = s.Frame(nil, nil)
	if !(misfit < worstMisfit) {
		return frame, "no smooth function was found that takes the boundary data, or vanishes on this boundary"
	}
	frame.Lift = lift
	return frame, ""
}
