package export

import (
	"math"

	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/vpinn"
)

const (
	// mostPoints keeps each solution file of a large mesh to some 30 MB.
	mostPoints = 1 << 19
	// mostTurn is the angle by which a curved side may turn in one step. The chords
	// of a circle then miss mostTurn²/6 of its area, or 0.04%.
	mostTurn = 0.05
)

// lattices returns the points of the solution files. For elements on patches or in time, a
// curved cell gets enough to follow its sides, and all are thinned if they pass the budget.
func lattices(res *vpinn.Result, budget int) []mesh.Lattice {
	all := res.Lattices()
	isElements, isSteadyBox := res.Degree > 0, res.Atlas == nil && res.WindowCount == 0
	if !isElements || isSteadyBox {
		return all
	}
	least := make([][2]int, len(all))
	perAxis := 2 // the most points that a straight cell may have on an axis
	for i, cell := range res.Mesh {
		least[i] = pointsToFollow(cell)
		perAxis = max(perAxis, all[i].Shape[0], all[i].Shape[1])
	}
	shape := func(i, perAxis int) (s [2]int) {
		for k := range s {
			s[k] = max(min(all[i].Shape[k], perAxis), least[i][k])
		}
		return s
	}
	total := func(perAxis int) (points int) {
		for i := range all {
			s := shape(i, perAxis)
			points += s[0] * s[1]
		}
		return points
	}
	for perAxis > 2 && total(perAxis) > budget {
		perAxis--
	}
	for i, cell := range res.Mesh {
		if s := shape(i, perAxis); s != all[i].Shape {
			all[i] = cell.Lattice(s)
		}
	}
	return all
}

// pointsToFollow returns, for each axis, the number of points whose chords follow the cell's sides.
func pointsToFollow(cell mesh.Cell) (points [2]int) {
	for side := range mesh.Side(4) {
		k := 1 - side.Axis() // the axis along the side
		var turn float64
		var last mesh.Point
		for _, t := range []float64{-1, -0.5, 0, 0.5, 1} {
			xi := mesh.Point{t, t}
			xi[side.Axis()] = side.Outward()
			_, d := cell.At(xi)
			tangent := mesh.Point{d[0][k], d[1][k]}
			if cross := last.Cross(tangent); cross != 0 {
				turn += math.Abs(math.Atan2(cross, last.Dot(tangent)))
			}
			last = tangent
		}
		points[k] = max(points[k], 2+int(turn/mostTurn))
	}
	return points
}
