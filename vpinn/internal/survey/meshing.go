package survey

import (
	"math"
	"slices"

	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/trial"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/equation"
)

// BaseCells is the number of cells per axis from which the data is probed, and the least of a frozen mesh.
const BaseCells = 8

// DataMesh returns a mesh of at least so many cells per axis that is graded into the
// layers, resolves the data, and follows the singular points and their wakes.
func (s *Survey) DataMesh(least int, frame *trial.Frame) (mesh.Mesh, error) {
	const (
		// Cells are halved until they are so many widths long, but no more than so many are added.
		widthsAtPoints, cellsAtPoints = 1, 200
		widthsOnWakes, cellsOnWakes   = 6, 400
	)
	threshold := coarseData
	if s.Eq.Dim() == 1 {
		threshold = fineData
	} else if s.options.Frozen {
		threshold = frozenData
	}
	data, err := s.resolve(s.layerMesh(max(least, BaseCells), frame), threshold)
	cells := towardFronts(data.cells, s.singularFronts(), widthsAtPoints, len(data.cells)+cellsAtPoints)
	return towardFronts(cells, slices.Concat(s.wakes, s.kinkWakes), widthsOnWakes, len(cells)+cellsOnWakes), err
}

// ResolvedCells returns cells on which the data is well resolved, for a function that was trained on none.
func (s *Survey) ResolvedCells() []mesh.Cell {
	if s.cells != nil {
		return s.cells
	}
	return s.Eq.Atlas.Patches[0].Cells(s.dataMeshes.small.cells)
}

// throughFeatures makes each likely spot and each spike of an axis an edge.
func (s *Survey) throughFeatures(edges mesh.Edges, axis int) mesh.Edges {
	var points []float64
	for _, spot := range s.likely[axis].Spots {
		points = append(points, spot.At)
	}
	points = append(points, s.spikes[axis]...)
	for i, x := range points {
		edges = edges.Through(x, points[:i]...)
	}
	return edges
}

// grading is the length of the first cell in a boundary layer, in widths, and the ratio of each cell to the one before.
type grading struct{ first, ratio float64 }

var (
	layerGrading   = grading{1, 2.5} // for a layer that the space must learn
	shapeGrading   = grading{2, 2.5} // the same on a domain that is no box
	builtInGrading = grading{4, 8}   // for one whose leading term the frame supplies
)

// cut divides the cell at the boundary into parts, out to where its layer has died away.
func (g grading) cut(edges mesh.Edges, layer trial.Wall) mesh.Edges {
	const farthest = 0.7 // of the cell, so that the last part is no sliver
	cell := edges.Cell(edges.Find(layer.At))
	inward := math.Copysign(1, cell.Mid()-layer.At)
	var cuts []float64
	for d := g.first * layer.Thin; d < min(layerExtent*g.ratio*layer.Thick, farthest*cell.Len()); d *= g.ratio {
		cuts = append(cuts, layer.At+inward*d)
	}
	return edges.With(cuts...)
}

// layerMesh returns a tensor mesh of at least n cells per axis, graded into the likely layers.
func (s *Survey) layerMesh(n int, frame *trial.Frame) mesh.Mesh {
	// The ratios of neighbouring cells between a layer and the rest of the axis, where atoms still have tails, and at a spot.
	const outerRatio, spotRatio = 16, 3
	axes := make([]mesh.Edges, s.Eq.Dim())
	for k, span := range s.Eq.Domain {
		edges := s.throughFeatures(mesh.Uniform(span, n), k)
		for end, layer := range s.endLayers(k) {
			switch {
			case !layer.expected():
			case frame.Fixes(mesh.Side(2*k + end)):
				edges = builtInGrading.cut(edges, layer.Wall)
			default:
				edges = layerGrading.cut(edges, layer.Wall).Graded(layer.At, layerExtent*layer.Thick*outerRatio, outerRatio)
			}
		}
		for _, spot := range s.likely[k].Spots {
			if !spot.Singular || s.Eq.Dim() == 1 { // DataMesh refines round a singular point of the plane
				edges = edges.Graded(spot.At, spot.Fine/2, spotRatio)
			}
		}
		axes[k] = edges
	}
	return mesh.Tensor(axes...)
}

// towardFronts halves the cells round each front until they are at most so many of its widths long.
func towardFronts(cells mesh.Mesh, fronts []trial.Front, widths float64, maxCells int) mesh.Mesh {
	for {
		next := cells.Split(func(i int) (axes []int) {
			for k, iv := range cells[i] {
				if slices.ContainsFunc(fronts, func(f trial.Front) bool {
					return iv.Len()*math.Abs(f.Normal[k]) > widths*f.Width && nearBox(cells[i], f.At, f.Width)
				}) {
					axes = append(axes, k)
				}
			}
			return axes
		})
		if len(next) == len(cells) || len(next) > maxCells {
			return cells
		}
		cells = next
	}
}

func nearBox(box mesh.Box, point []float64, distance float64) bool {
	for k, iv := range box {
		if !isNear(iv, point[k], distance) {
			return false
		}
	}
	return true
}

// singularFronts returns a diagonal front at each singular point, for a mesh to be split toward it on both axes.
func (s *Survey) singularFronts() (fronts []trial.Front) {
	const partsOfSide, partsOfWake = 256, 16 // the cell at the point is so many times shorter; the second at a jump
	for _, p := range s.singular {
		width := s.Eq.ShortestSide() / partsOfSide
		if p.jump {
			width = p.farWidth / partsOfWake
		}
		fronts = append(fronts, trial.Front{At: p.at[:], Normal: []float64{math.Sqrt2 / 2, math.Sqrt2 / 2}, Width: width})
	}
	return fronts
}

// CheckEdges returns a mesh of an axis that refines the training mesh, and is graded wherever the trained
// function or the data may be steep. The residual on it shows what training has missed.
func (s *Survey) CheckEdges(axis int, training mesh.Edges, frame *trial.Frame) mesh.Edges {
	const (
		mostInherited, leastCells = 80, 12 // in the plane, where the check has the square of these
		// On an interval points cost next to nothing. It gets so many cells, and they halve toward its ends down to a part of it.
		leastOnInterval, partsAtEnds = 256, 1e3
	)
	span, edges := s.Eq.Domain[axis], training
	for s.Eq.Dim() == 2 && edges.Cells() > mostInherited {
		edges = edges.Thinned()
	}
	edges = s.aroundSteepData(s.intoFeatures(edges, axis, frame), axis)
	if s.Eq.Dim() == 1 {
		first := span.Len() / partsAtEnds
		return edges.Graded(span.Min, first, 2).Graded(span.Max, first, 2).Capped(span.Len() / leastOnInterval)
	}
	return edges.Capped(span.Len() / leastCells)
}

// intoFeatures grades the mesh of an axis into every likely or possible feature, and into the frame's factors.
func (s *Survey) intoFeatures(edges mesh.Edges, axis int, frame *trial.Frame) mesh.Edges {
	const (
		firstCell, ratio = 2, 6 // widths; of neighbours
		fewestFloats     = 100  // in a cell, for a width that the user has given
	)
	domain, likely, possible := s.Eq.Domain, s.likely[axis], s.possible[axis]
	for _, spot := range likely.Spots {
		edges = edges.With(spot.At)
	}
	for _, w := range slices.Concat(likely.Walls, possible.Walls) {
		edges = edges.Graded(w.At, firstCell*w.Thin, ratio)
	}
	for _, spot := range slices.Concat(likely.Spots, possible.Spots) {
		if spot.Fine > 0 {
			edges = edges.Graded(spot.At, spot.Fine, ratio)
		}
	}
	for _, fixed := range frame.Sides {
		if fixed.Rate != nil && fixed.Side.Axis() == axis {
			rate, _, _ := fixed.Rate.At(equation.Along(domain, fixed.Side).Mid())
			edges = edges.Graded(domain.Wall(fixed.Side), max(firstCell/rate, fewestFloats*domain[axis].Spacing()), ratio)
		}
	}
	return edges
}

// aroundSteepData gives a cell of its own to each short or steep interval of the data that lies in a much longer one.
// Without it, a low and thin feature never shows in the residual, and the space does not grow there.
func (s *Survey) aroundSteepData(edges mesh.Edges, axis int) mesh.Edges {
	const timesShort, timesSteep = 2.5, 2
	for _, iv := range s.shortIntervals[axis] {
		if edges.Cell(edges.Find(iv.Mid())).Len() > timesShort*iv.Len() {
			edges = edges.With(iv.Min, iv.Max)
		}
	}
	for _, iv := range s.steepIntervals[axis] {
		if edges.Cell(edges.Find(iv.Mid())).Len() > timesSteep*iv.Len() {
			edges = edges.With(iv.Min-iv.Len(), iv.Min, iv.Max, iv.Max+iv.Len())
		}
	}
	return edges
}
