package estimate

import (
	"math"
	"slices"

	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/trial"
)

// CellResidual is the residual on a cell.
type CellResidual struct {
	RMS, Largest float64 // of the equation, scaled as the cell's rows are
	Mismatch     float64 // the largest of the Dirichlet data, away from jumps, over the scale of u
}

// CellResiduals returns the residual on the cells that the Grid was made for or, in a box, on any.
func (c *Check) CellResiduals(cells []mesh.Cell) []CellResidual {
	g, out := c.Grid, make([]CellResidual, len(cells))
	isDirichlet := map[int]bool{}
	for _, checked := range g.boundary {
		for j, p := range checked.nodes {
			isDirichlet[p] = !checked.op.IsFlux(j) && checked.op.Weights.U[j] == 1 && !c.IsExcluded(g.At, p)
		}
	}
	for i, cell := range cells {
		r := &out[i]
		coefficients := &trial.Jet{Grad: make([][]float64, g.Eq.Dim())}
		var squares, measure float64
		for _, p := range g.pointsIn(i, cell) {
			size, w := math.Abs(c.residual[p]), g.Weights[p]
			if w == 0 {
				if isDirichlet[p] {
					r.Mismatch = max(r.Mismatch, size/g.weights.Scale)
				}
				continue
			}
			squares += w * size * size
			measure += w
			r.Largest = max(r.Largest, size)
			coefficients.U = append(coefficients.U, c.op.Weights.U[p])
			for k := range coefficients.Grad {
				coefficients.Grad[k] = append(coefficients.Grad[k], c.op.Weights.Grad[k][p])
			}
		}
		if measure > 0 {
			weight := g.weights.Row(cell, coefficients)
			r.RMS, r.Largest = weight*math.Sqrt(squares/measure), weight*r.Largest
		}
	}
	return out
}

// WorstCells returns the cells of a box's grid on which the scaled residual is near its largest.
func (c *Check) WorstCells() (worst mesh.Mesh) {
	const near = 4 // within this factor
	cells := mesh.Tensor(c.Grid.Edges...)
	var tops []float64
	for _, r := range c.CellResiduals(c.Grid.Eq.Atlas.Patches[0].Cells(cells)) {
		tops = append(tops, r.Largest)
	}
	least := slices.Max(tops) / near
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
	eq, f, reference := c.cells.Eq, c.f, c.reference
	return func(at mesh.Points) []float64 {
		out := make([]float64, at.Len())
		op, _ := eq.OperatorAt(at) // where the data is not finite, the result is huge
		op.Apply(out, eq.WithMixed(f.Eval(at, trial.Laplacians), f, at))
		for i := range out {
			x, y := at.XY(i)
			leaf, _ := reference.Space.Tree().Find(mesh.Point{x, y})
			cell := reference.Space.Tree().Cell(leaf)
			u := reference.Space.Coefficients(reference.Theta, leaf)
			lengths, normals := cell.Lengths(), cell.Normals()
			size := math.Abs(op.Weights.U[i]) // of L on a wave that the cell just resolves
			for k := range eq.Domain {
				waveNumber := float64([2]int{u.Rows, u.Cols}[k]) / lengths[k]
				speed := math.Abs(op.Vector(i).Dot(normals[k]))
				size += (speed + eq.Diffusion(mesh.Point{x, y}, normals[k])*waveNumber) * waveNumber
			}
			out[i] = math.Copysign(reference.OverSize(math.Abs(out[i])/size), out[i])
		}
		return out
	}
}
