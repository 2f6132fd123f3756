package forms

import (
	"cmp"
	"math"
	"slices"

	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/equation"
)

// randomBlocks returns the mean square residual at uniformly random points.
func (a assembler) randomBlocks() ([]block, error) {
	const perBlock = 96
	draw := func(iv mesh.Interval, n int) []float64 {
		out := make([]float64, n)
		for i := range out {
			out[i] = equation.Inside(iv, iv.At(2*a.random.Float64()-1))
		}
		return out
	}
	var blocks []block
	whole := mesh.NewTree(mesh.BoxAtlas(a.eq.Domain)).Cell(0)
	for drawn := 0; drawn < a.spec.Points; drawn += perBlock {
		at := mesh.Points{Coord: make([][]float64, a.eq.Dim())}
		for wanted := min(perBlock, a.spec.Points-drawn); at.Len() < wanted; {
			var inBox mesh.Points
			for _, iv := range a.eq.Domain {
				inBox.Coord = append(inBox.Coord, draw(iv, wanted-at.Len()))
			}
			for i := range inBox.Len() {
				x, y := inBox.XY(i)
				for k := 0; k < a.eq.Dim() && a.eq.Atlas.Contains(mesh.Point{x, y}); k++ {
					at.Coord[k] = append(at.Coord[k], inBox.Coord[k][i])
				}
			}
		}
		op, err := a.operatorAt(at)
		if err != nil {
			return nil, err
		}
		weight := 1 / math.Sqrt(float64(a.spec.Points))
		if !a.spec.Unscaled {
			weight *= a.survey.CellWeight(whole, op.Weights, math.Inf(1)) / a.survey.Scale
		}
		scales := slices.Repeat([]float64{weight}, at.Len())
		blocks = append(blocks, a.crosswindRows(at, op, scales)...)
		blocks = append(blocks, a.strongRows(at, op, scales))
	}
	var failure error
	_, perimeter := sizeOf(a.eq.Atlas)
	for patch, side := range mesh.BoundarySides(mesh.NewTree(a.eq.Atlas).Cells()) {
		share, n := sideLength(patch, side)/perimeter, 1
		if a.eq.Dim() == 2 {
			n = max(1, int(math.Round(float64(cmp.Or(a.spec.BoundaryPoints, a.spec.Points/25))*share)))
		}
		for along := range slices.Chunk(draw(equation.Along(patch.Box, side), n), perBlock) {
			rows, err := a.boundaryRows(patch.Patch, side, along, slices.Repeat([]float64{math.Sqrt(share / float64(n))}, len(along)))
			blocks, failure = append(blocks, rows...), cmp.Or(failure, err)
		}
	}
	return blocks, failure
}
