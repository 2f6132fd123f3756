package vpinn

import (
	"math"

	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/trial"
)

// cellResidual returns the root mean square and the largest magnitude of the
// residual on a cell, both scaled as its rows are.
func (c *check) cellResidual(cell mesh.Box) (rms, top float64) {
	g := c.grid
	first, end := g.nodesIn(cell)
	coefficients := trial.NewJet(g.dim(), 1, trial.Gradients)
	sum, measure := 0.0, 0.0
	for i := first[0]; i < end[0]; i++ {
		for j := first[1]; j < end[1]; j++ {
			p := i*g.stride(0) + j
			if g.weights[p] == 0 {
				continue
			}
			sum, measure, top = sum+g.weights[p]*c.residual[p]*c.residual[p], measure+g.weights[p], max(top, math.Abs(c.residual[p]))
			coefficients.U[0] = max(coefficients.U[0], math.Abs(g.op.weights.U[p]))
			for k := range cell {
				coefficients.Grad[k][0] = max(coefficients.Grad[k][0], math.Abs(g.op.weights.Grad[k][p]))
			}
		}
	}
	if measure == 0 {
		return 0, 0
	}
	weight := g.rowWeight(cell, coefficients)
	return weight * math.Sqrt(sum/measure), weight * top
}

// cellMismatch returns the largest mismatch of the Dirichlet data on a cell's
// part of the boundary, away from jumps, over the scale of u.
func (c *check) cellMismatch(cell mesh.Box) (top float64) {
	g, discs := c.grid, c.grid.excluded()
	for _, side := range g.domain.Sides() {
		if cell.Wall(side) != g.domain.Wall(side) {
			continue
		}
		checked := g.sides[side]
		for j, p := range checked.nodes {
			if x, y := g.at.XY(p); checked.op.weights.Grad[side.Axis()][j] == 0 && cell.Contains(x, y) && !inDiscs(discs, g.at, p) {
				top = max(top, math.Abs(c.residual[p])/g.scale)
			}
		}
	}
	return top
}
