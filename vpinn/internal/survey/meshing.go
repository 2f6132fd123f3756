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
	threshold := coarseData
	if s.Eq.Dim() == 1 {
		threshold = fineData
	} else if s.options.Frozen {
		threshold = frozenData
	}
	data, err := s.resolve(s.layerMesh(max(least, BaseCells), frame), threshold)
	cells := towardFronts(data.cells, s.singularFronts(), 1, len(data.cells)+200)
	return towardFronts(cells, slices.Concat(s.wakes, s.kinkWakes), 6, len(cells)+400), err
}

// ResolvedCells returns cells on which the data is well resolved, for a function that was trained on none.
func (s *Survey) ResolvedCells() []mesh.Cell {
	if s.cells != nil {
		return s.cells
	}
	return s.Eq.Atlas.Patches[0].Cells(s.data.small.cells)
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

// intoLayer cuts the cell at a wall into parts that grow by ratio from the layer's
// width to where it has died away.
func intoLayer(edges mesh.Edges, w trial.Wall, first, ratio float64) mesh.Edges {
	cell := edges.Cell(edges.Find(w.At))
	inward := math.Copysign(1, cell.Mid()-w.At)
	var cuts []float64
	for d := first * w.Thin; d < min(16*ratio*w.Thick, 0.7*cell.Len()); d *= ratio {
		cuts = append(cuts, w.At+inward*d)
	}
	return edges.With(cuts...)
}

// layerMesh returns a tensor mesh of at least n cells per axis, graded into the
// likely layers. The layer of a side that is built in needs only a few cells.
func (s *Survey) layerMesh(n int, frame *trial.Frame) mesh.Mesh {
	axes := make([]mesh.Edges, s.Eq.Dim())
	for k, span := range s.Eq.Domain {
		edges := s.throughFeatures(mesh.Uniform(span, n), k)
		for _, side := range s.Eq.Domain.Sides()[2*k : 2*k+2] {
			switch w := s.walls[side]; {
			case !w.expected():
			case frame.Fixes(side):
				edges = intoLayer(edges, w.Wall, 4, 8)
			default:
				edges = intoLayer(edges, w.Wall, 1, 2.5).Graded(w.At, 16*w.Thick*16, 16)
			}
		}
		for _, spot := range s.likely[k].Spots {
			if !spot.Singular || s.Eq.Dim() == 1 {
				edges = edges.Graded(spot.At, spot.Fine/2, 3)
			}
		}
		axes[k] = edges
	}
	return mesh.Tensor(axes...)
}

// towardFronts halves the cells round each front until they are at most span times its width.
func towardFronts(cells mesh.Mesh, fronts []trial.Front, span float64, maxCells int) mesh.Mesh {
	for {
		next := cells.Split(func(i int) (axes []int) {
			for k, iv := range cells[i] {
				if slices.ContainsFunc(fronts, func(f trial.Front) bool {
					return iv.Len()*math.Abs(f.Normal[k]) > span*f.Width && nearBox(cells[i], f.At, f.Width)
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
		if point[k] < iv.Min-distance || point[k] > iv.Max+distance {
			return false
		}
	}
	return true
}

// singularFronts marks the singular points, for a mesh to be split toward them.
func (s *Survey) singularFronts() []trial.Front {
	var fronts []trial.Front
	for _, p := range s.singular {
		width := s.Eq.ShortestSide() / 256
		if p.jump {
			width = p.reach / 16
		}
		fronts = append(fronts, trial.Front{At: p.at[:], Normal: []float64{math.Sqrt2 / 2, math.Sqrt2 / 2}, Width: width})
	}
	return fronts
}

// CheckEdges returns a mesh of an axis that refines the training mesh, and is
// graded into every likely or possible feature and into the frame's factors.
func (s *Survey) CheckEdges(axis int, training mesh.Edges, frame *trial.Frame) mesh.Edges {
	const ratio, maxCells = 6, 80
	span, features, edges := s.Eq.Domain[axis], s.features(axis), training
	for s.Eq.Dim() == 2 && edges.Cells() > maxCells {
		edges = edges.Thinned()
	}
	for _, spot := range s.likely[axis].Spots {
		edges = edges.With(spot.At)
	}
	for _, w := range features.Walls {
		edges = edges.Graded(w.At, 2*w.Thin, ratio)
	}
	for _, spot := range features.Spots {
		if spot.Fine > 0 {
			edges = edges.Graded(spot.At, spot.Fine, ratio)
		}
	}
	for _, side := range frame.Sides {
		if side.Rate != nil && side.Side.Axis() == axis {
			rate, _, _ := side.Rate.At(equation.Along(s.Eq.Domain, side.Side).Mid())
			edges = edges.Graded(s.Eq.Domain.Wall(side.Side), max(2/rate, 100*span.Spacing()), ratio)
		}
	}
	for _, iv := range s.rough[axis] {
		if edges.Cell(edges.Find(iv.Mid())).Len() > 2.5*iv.Len() {
			edges = edges.With(iv.Min, iv.Max)
		}
	}
	for _, iv := range s.thin[axis] {
		if edges.Cell(edges.Find(iv.Mid())).Len() > 2*iv.Len() {
			edges = edges.With(iv.Min-iv.Len(), iv.Min, iv.Max, iv.Max+iv.Len())
		}
	}
	if s.Eq.Dim() == 1 { // points cost next to nothing
		return edges.Graded(span.Min, span.Len()/1e3, 2).Graded(span.Max, span.Len()/1e3, 2).Capped(span.Len() / 256)
	}
	return edges.Capped(span.Len() / 12)
}
