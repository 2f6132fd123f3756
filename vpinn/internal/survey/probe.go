package survey

import (
	"math"
	"slices"

	"github.com/hpvpinn/hpvpinn/internal/kernel"
	"github.com/hpvpinn/hpvpinn/internal/num"
	"github.com/hpvpinn/hpvpinn/mesh"
)

// The data on a cell is sampled at probeNodes Chebyshev–Lobatto points per axis.
// What it has of degree probeDegree and above is unresolved.
const (
	probeNodes  = 12
	probeDegree = 8
)

// dataProbe is the verdict on one cell.
type dataProbe struct {
	tails          [2]float64 // by axis, the relative change in u that the unresolved data can cause
	swing          float64    // the relative change in u that the variation of f can cause
	centre, normal []float64  // where and in which direction the data varies most
	onBoundary     bool       // the boundary data is the least resolved
	err            error
}

// probeTail maps values at the probe's nodes to their high Chebyshev coefficients.
var probeTail = func() kernel.Matrix {
	m := kernel.NewMatrix(probeNodes-probeDegree, probeNodes)
	for row := range m.Rows {
		for j := range probeNodes {
			m.Set(row, j, math.Cos(math.Pi*float64((probeDegree+row)*j)/(probeNodes-1))*2/(probeNodes-1))
		}
		m.Row(row)[0] /= 2
		m.Row(row)[probeNodes-1] /= 2
	}
	return m
}()

// unresolved returns the largest high coefficient along an axis of values on a probe's grid.
func unresolved(values []float64, dim, axis int) float64 {
	var buffer [(probeNodes - probeDegree) * probeNodes]float64
	grid := kernel.View(probeNodes, len(values)/probeNodes, values)
	high := kernel.View(probeTail.Rows, grid.Cols, buffer[:])
	if axis == 0 || dim == 1 {
		kernel.Mul(high, probeTail, grid)
	} else {
		kernel.MulT(high, probeTail, grid)
	}
	return num.Largest(high.Data)
}

func probeAxis(iv mesh.Interval) []float64 {
	nodes := make([]float64, probeNodes)
	for j := range nodes {
		nodes[j] = iv.At(-math.Cos(math.Pi * float64(j) / (probeNodes - 1)))
	}
	return nodes
}

func (s *Survey) probeCell(cell mesh.Box) dataProbe {
	nodes := make([][]float64, s.Eq.Dim())
	for k, iv := range cell {
		// The ends stay inside the cell, because the data may break on its edges.
		margin := max(1e-7*iv.Len(), 4*s.Eq.Domain[k].Spacing())
		nodes[k] = probeAxis(mesh.Interval{Min: iv.Min + margin, Max: iv.Max - margin})
	}
	op, err := s.Eq.PlanarAt(mesh.Grid(nodes...))
	if err != nil {
		return dataProbe{err: err}
	}
	kernel.Axpy(op.RHS, -s.Offset, op.Weights.U)
	probe := dataProbe{swing: (slices.Max(op.RHS) - slices.Min(op.RHS)) / s.Scale}
	probe.centre, probe.normal = steepestPart(op.RHS, cell, nodes)
	weight := s.CellWeight(s.Eq.Cell(cell), op.Weights, 16*min(cell[0].Len(), cell[s.Eq.Dim()-1].Len()))
	probe.swing *= weight
	for k := range cell {
		tail := unresolved(op.RHS, s.Eq.Dim(), k)/s.Scale + unresolved(op.Weights.U, s.Eq.Dim(), k)
		for component, iv := range cell {
			tail += unresolved(op.Weights.Grad[component], s.Eq.Dim(), k) / iv.Len()
		}
		probe.tails[k] = weight * tail
	}
	for _, side := range s.Eq.Domain.Sides() {
		k := side.Axis()
		if s.Eq.Dim() == 1 || cell.Wall(side) != s.Eq.Domain.Wall(side) {
			continue
		}
		at, condition, err := s.Eq.ConditionOn(s.Eq.Atlas.Patches[0], side, nodes[1-k])
		if err != nil {
			return dataProbe{err: err}
		}
		weight := num.Largest(s.BoundaryWeights(at, condition))
		if tail := unresolved(condition.RHS, 1, 0) * weight; tail > probe.tails[1-k] {
			probe.tails[1-k], probe.normal, probe.centre, probe.onBoundary = tail, unit(2, 1-k), cell.Mid(), true
			probe.centre[k], probe.swing = cell.Wall(side), (slices.Max(condition.RHS)-slices.Min(condition.RHS))*weight
		}
	}
	return probe
}

func unit(dim, axis int) []float64 {
	v := make([]float64, dim)
	v[axis] = 1
	return v
}

// steepestPart returns the centroid of |∇f|² over a probe's grid, and the leading
// eigenvector of ∫ ∇f∇fᵀ.
func steepestPart(f []float64, cell mesh.Box, nodes [][]float64) (centre, normal []float64) {
	if len(nodes) == 1 {
		return cell.Mid(), unit(1, 0)
	}
	var xx, xy, yy, momentX, momentY float64
	for i := 1; i < probeNodes-1; i++ {
		for j := 1; j < probeNodes-1; j++ {
			p, dx, dy := i*probeNodes+j, nodes[0][i+1]-nodes[0][i-1], nodes[1][j+1]-nodes[1][j-1]
			fx, fy := (f[p+probeNodes]-f[p-probeNodes])/dx, (f[p+1]-f[p-1])/dy
			xx, xy, yy = xx+fx*fx*dx*dy, xy+fx*fy*dx*dy, yy+fy*fy*dx*dy
			energy := (fx*fx + fy*fy) * dx * dy
			momentX, momentY = momentX+energy*(nodes[0][i]-cell[0].Min), momentY+energy*(nodes[1][j]-cell[1].Min)
		}
	}
	if !(xx+yy > 0 && num.Finite(xx+yy)) {
		return cell.Mid(), unit(2, 0)
	}
	sin, cos := math.Sincos(math.Atan2(2*xy, xx-yy) / 2)
	return []float64{cell[0].Min + momentX/(xx+yy), cell[1].Min + momentY/(xx+yy)}, []float64{cos, sin}
}
