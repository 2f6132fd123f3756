package forms

import (
	"cmp"
	"math"
	"slices"

	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/equation"
)

// pointsPerBlock is the number of random points that are evaluated together.
const pointsPerBlock = 96

// randomBlocks returns the mean square residual at uniformly random points.
func (a assembler) randomBlocks() ([]block, error) {
	var blocks []block
	boundingBox := mesh.NewTree(mesh.BoxAtlas(a.eq.Domain)).Cell(0) // the one cell by which all rows are weighed
	for drawn := 0; drawn < a.spec.Points; drawn += pointsPerBlock {
		at := a.drawPoints(min(pointsPerBlock, a.spec.Points-drawn))
		op, err := a.operatorAt(at)
		if err != nil {
			return nil, err
		}
		weight := 1 / math.Sqrt(float64(a.spec.Points))
		if !a.spec.Unscaled {
			weight *= a.weights.Cell(boundingBox, op.Weights, math.Inf(1)) / a.weights.Scale
		}
		scales := slices.Repeat([]float64{weight}, at.Len())
		blocks = append(blocks, a.crosswindRows(at, op, scales)...)
		blocks = append(blocks, a.strongRows(at, op, scales))
	}
	boundary, err := a.randomBoundaryBlocks()
	return append(blocks, boundary...), err
}

// randomBoundaryBlocks gives each side of a patch on the boundary its share of the random points there.
func (a assembler) randomBoundaryBlocks() (blocks []block, err error) {
	const innerPerBoundary = 25 // points, unless the Spec gives both numbers
	total := float64(cmp.Or(a.spec.BoundaryPoints, a.spec.Points/innerPerBoundary))
	_, perimeter := sizeOf(a.eq.Atlas)
	for patch, side := range mesh.BoundarySides(mesh.NewTree(a.eq.Atlas).Cells()) {
		share, n := sideLength(patch, side)/perimeter, 1
		if a.eq.Dim() == 2 {
			n = max(1, int(math.Round(total*share)))
		}
		for along := range slices.Chunk(a.draw(equation.Along(patch.Box, side), n), pointsPerBlock) {
			shares := slices.Repeat([]float64{math.Sqrt(share / float64(n))}, len(along))
			rows, err := a.boundaryRows(patch.Patch, side, along, shares)
			if err != nil {
				return nil, err
			}
			blocks = append(blocks, rows...)
		}
	}
	return blocks, nil
}

// drawPoints returns n points of the domain. It draws them in its bounding box, and rejects those outside.
func (a assembler) drawPoints(n int) mesh.Points {
	at := mesh.Points{Coord: make([][]float64, a.eq.Dim())}
	for at.Len() < n {
		var inBox mesh.Points
		for _, iv := range a.eq.Domain {
			inBox.Coord = append(inBox.Coord, a.draw(iv, n-at.Len()))
		}
		for i := range inBox.Len() {
			if x, y := inBox.XY(i); a.eq.Atlas.Contains(mesh.Point{x, y}) {
				for k := range at.Coord {
					at.Coord[k] = append(at.Coord[k], inBox.Coord[k][i])
				}
			}
		}
	}
	return at
}

// draw returns n numbers inside an interval.
func (a assembler) draw(iv mesh.Interval, n int) []float64 {
	out := make([]float64, n)
	for i := range out {
		out[i] = equation.Inside(iv, iv.At(2*a.random.Float64()-1))
	}
	return out
}
