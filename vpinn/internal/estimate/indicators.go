package estimate

import (
	"math"
	"slices"

	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/trial"
)

// CellResidual returns the root mean square and the largest magnitude of the
// residual on a cell, both scaled as its rows are.
func (c *Check) CellResidual(cell mesh.Box) (rms, top float64) {
	g := c.Grid
	first, end := g.nodesIn(cell)
	coefficients := trial.NewJet(g.Dim(), 1, trial.Gradients)
	sum, measure := 0.0, 0.0
	for i := first[0]; i < end[0]; i++ {
		for j := first[1]; j < end[1]; j++ {
			p := i*g.stride(0) + j
			if g.Weights[p] == 0 {
				continue
			}
			sum, measure, top = sum+g.Weights[p]*c.residual[p]*c.residual[p], measure+g.Weights[p], max(top, math.Abs(c.residual[p]))
			coefficients.U[0] = max(coefficients.U[0], math.Abs(g.op.Weights.U[p]))
			for k := range cell {
				coefficients.Grad[k][0] = max(coefficients.Grad[k][0], math.Abs(g.op.Weights.Grad[k][p]))
			}
		}
	}
	if measure == 0 {
		return 0, 0
	}
	weight := g.survey.RowWeight(cell, coefficients)
	return weight * math.Sqrt(sum/measure), weight * top
}

// CellMismatch returns the largest mismatch of the Dirichlet data on a cell's
// part of the boundary, away from jumps, over the scale of u.
func (c *Check) CellMismatch(cell mesh.Box) (top float64) {
	g := c.Grid
	for _, side := range g.Domain.Sides() {
		if cell.Wall(side) != g.Domain.Wall(side) {
			continue
		}
		checked := g.boundary[side]
		for j, p := range checked.nodes {
			if x, y := g.At.XY(p); checked.op.Weights.Grad[side.Axis()][j] == 0 && cell.Contains(x, y) && !c.isExcluded(g.At, p) {
				top = max(top, math.Abs(c.residual[p])/g.survey.Scale)
			}
		}
	}
	return top
}

// WorstCells returns the cells of the grid on which the scaled residual is near its largest.
func (c *Check) WorstCells() (worst mesh.Mesh) {
	cells := mesh.Tensor(c.Grid.Edges...)
	tops := make([]float64, len(cells))
	for i, cell := range cells {
		_, tops[i] = c.CellResidual(cell)
	}
	least := slices.Max(tops) / 4
	for i, cell := range cells {
		if tops[i] >= least {
			worst = append(worst, cell)
		}
	}
	return worst
}

// ResidualField returns Lu − f of the function, as the relative error that it causes on a
// cell of the reference. The result keeps no rule alive.
func (c *Check) ResidualField() func(at mesh.Points) []float64 {
	eq, f, reference := c.cells.Equation, c.f, c.reference
	return func(at mesh.Points) []float64 {
		out := make([]float64, at.Len())
		op, _ := eq.OperatorAt(at) // where the data is not finite, the result is huge
		op.Apply(out, f.Eval(at, trial.Laplacians))
		for i := range out {
			x, y := at.XY(i)
			leaf, _ := reference.Space.Tree().Find(mesh.Point{x, y})
			u, lengths := reference.Space.Coefficients(reference.Theta, leaf), reference.Space.Tree().Cell(leaf).Lengths()
			size := math.Abs(op.Weights.U[i]) // of L on a wave that the cell just resolves
			for k, b := range op.Weights.Grad {
				number := float64([2]int{u.Rows, u.Cols}[k]) / lengths[k]
				size += (math.Abs(b[i]) + eq.Eps*number) * number
			}
			out[i] = math.Copysign(reference.OverSize(math.Abs(out[i])/size), out[i])
		}
		return out
	}
}
