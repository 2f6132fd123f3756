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

// dataProbe is what the samples show of the data on one cell.
type dataProbe struct {
	tails          [2]float64 // by axis, the relative change in u that the unresolved data can cause
	variation      float64    // the relative change in u that the range of the data can cause
	centre, normal []float64  // where and in which direction the data varies most
	kind           dataKind   // that which is the least resolved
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
func unresolved(values []float64, axis int) float64 {
	var buffer [(probeNodes - probeDegree) * probeNodes]float64
	grid := kernel.View(probeNodes, len(values)/probeNodes, values)
	high := kernel.View(probeTail.Rows, grid.Cols, buffer[:])
	if axis == 0 {
		kernel.Mul(high, probeTail, grid)
	} else {
		kernel.MulT(high, probeTail, grid)
	}
	return num.Largest(high.Data)
}

// probeAxis returns the nodes of a probe on an interval.
func probeAxis(iv mesh.Interval) []float64 {
	nodes := make([]float64, probeNodes)
	for j := range nodes {
		nodes[j] = iv.At(-math.Cos(math.Pi * float64(j) / (probeNodes - 1)))
	}
	return nodes
}

// probeCell samples the terms on a cell of a box, and the boundary data on its sides.
func (s *Survey) probeCell(cell mesh.Box) dataProbe {
	const (
		// The nodes stay inside the cell by this share of it and so many floats, because the data may break on its edges.
		inset, insetFloats = 1e-7, 4
		// The unresolved data has no mean, so its effect is taken to end within so many of the cell's shorter lengths.
		localLengths = 16
	)
	eq, weights := s.Eq, s.Weights()
	nodes := make([][]float64, eq.Dim())
	for k, iv := range cell {
		margin := max(inset*iv.Len(), insetFloats*eq.Domain[k].Spacing())
		nodes[k] = probeAxis(mesh.Interval{Min: iv.Min + margin, Max: iv.Max - margin})
	}
	op, err := eq.PlanarAt(mesh.Grid(nodes...))
	if err != nil {
		return dataProbe{err: err}
	}
	kernel.Axpy(op.RHS, -s.Offset, op.Weights.U)
	shorter := min(cell[0].Len(), cell[eq.Dim()-1].Len())
	weight := weights.Cell(mesh.Cell{Patch: eq.Atlas.Patches[0], Box: cell}, op.Weights, localLengths*shorter)
	probe := dataProbe{variation: (slices.Max(op.RHS) - slices.Min(op.RHS)) / s.Scale * weight}
	probe.centre, probe.normal = steepestPart(op.RHS, cell, nodes)
	for k := range cell {
		tail := unresolved(op.RHS, k)/s.Scale + unresolved(op.Weights.U, k)
		for component, iv := range cell {
			tail += unresolved(op.Weights.Grad[component], k) / iv.Len()
		}
		probe.tails[k] = weight * tail
	}
	for _, side := range eq.Domain.Sides() {
		along := 1 - side.Axis()
		if eq.Dim() == 1 || cell.Wall(side) != eq.Domain.Wall(side) {
			continue
		}
		at, condition, err := eq.ConditionOn(eq.Atlas.Patches[0], side, nodes[along])
		if err != nil {
			return dataProbe{err: err}
		}
		weight := num.Largest(weights.Boundary(at, condition))
		if tail := unresolved(condition.RHS, 0) * weight; tail > probe.tails[along] {
			probe.kind = inBoundaryData
			probe.tails[along] = tail
			probe.variation = (slices.Max(condition.RHS) - slices.Min(condition.RHS)) * weight
			probe.centre, probe.normal = cell.Mid(), unit(2, along)
			probe.centre[side.Axis()] = cell.Wall(side)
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
