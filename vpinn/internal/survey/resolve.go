package survey

import (
	"math"

	"github.com/hpvpinn/hpvpinn/internal/kernel"
	"github.com/hpvpinn/hpvpinn/internal/num"
	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/trial"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/equation"
)

// Thresholds of resolve. A space that follows the data needs it well
// resolved; a network only needs to be told where it is steep. A frozen mesh must do for both.
const (
	fineData   = 1e-3
	coarseData = 5e-2
	frozenData = 5e-3
)

// mostDataCells bounds the work of resolve on data that no mesh resolves.
const mostDataCells = 800

// thinnest returns the length on an axis below which nothing is split.
func (s *Survey) thinnest(axis int) float64 {
	return equation.ThinnestLayer * s.Eq.Domain[axis].Spacing()
}

// dataMeshes holds two meshes that resolve the data. That from small cells finds thin features;
// that from large ones shows those that are too wide to need small cells.
type dataMeshes struct{ small, large dataMesh }

func (s *Survey) resolveData(threshold float64) (d dataMeshes, err error) {
	const largeCells, stricter = 2, 10 // per axis; a wide feature has small high coefficients
	if d.small, err = s.resolve(s.layerMesh(BaseCells, &trial.Frame{}), threshold); err != nil {
		return d, err
	}
	d.large, err = s.resolve(s.layerMesh(largeCells, &trial.Frame{}), threshold/stricter)
	return d, err
}

// dataKind says which data is steep.
type dataKind int

const (
	inTerms dataKind = iota
	inBoundaryData
)

func (d *dataMeshes) fronts(kind dataKind) []trial.Front {
	if thin := d.small.fronts(kind); len(thin) > 0 {
		return thin
	}
	return d.large.fronts(kind)
}

// dataMesh is a mesh on which the data is resolved, and what its splitting revealed.
type dataMesh struct {
	cells  mesh.Mesh
	halved [2]mesh.Mesh // by axis, the final cells that came of halving across it
	steep  []steepCell  // one for each of those
}

type steepCell struct {
	front     trial.Front
	variation float64 // see dataProbe
	kind      dataKind
}

// resolve halves cells until the unresolved part of b, c, f and the boundary data
// can change u by less than threshold, or mostDataCells is reached.
func (s *Survey) resolve(start mesh.Mesh, threshold float64) (dataMesh, error) {
	type pending struct {
		cell   mesh.Box
		halved [2]bool
	}
	var out dataMesh
	var level []pending
	for _, cell := range start {
		level = append(level, pending{cell: cell})
	}
	for len(level) > 0 {
		probes := make([]dataProbe, len(level))
		kernel.Parallel(s.options.Threads, len(level), func(_, i int) { probes[i] = s.probeCell(level[i].cell) })
		axes, children := make([][]int, len(level)), 0
		for i, p := range probes {
			if p.err != nil {
				return out, p.err
			}
			axes[i] = s.axesToHalve(level[i].cell, p.tails, threshold)
			children += 1 << len(axes[i])
		}
		var next []pending
		full := len(out.cells)+children > mostDataCells
		for i, p := range level {
			if len(axes[i]) == 0 || full {
				out.add(p.cell, p.halved, probes[i])
				continue
			}
			for _, k := range axes[i] {
				p.halved[k] = true
			}
			for _, part := range (mesh.Mesh{p.cell}).Split(func(int) []int { return axes[i] }) {
				next = append(next, pending{part, p.halved})
			}
		}
		level = next
	}
	return out, nil
}

// axesToHalve returns the axes of a cell whose tails are above a threshold.
func (s *Survey) axesToHalve(cell mesh.Box, tails [2]float64, threshold float64) (axes []int) {
	const dominant = 30 // a tail so many times the other's is halved alone, so that a thin strip gets long cells
	for k, iv := range cell {
		if tails[k] > max(threshold, tails[1-k]/dominant) && iv.Len() > s.thinnest(k) {
			axes = append(axes, k)
		}
	}
	return axes
}

func (m *dataMesh) add(cell mesh.Box, halved [2]bool, probe dataProbe) {
	m.cells = append(m.cells, cell)
	width := math.Inf(1)
	for k, iv := range cell {
		if halved[k] {
			m.halved[k] = append(m.halved[k], cell)
			width = min(width, iv.Len()/2)
		}
	}
	if num.Finite(width) {
		front := trial.Front{At: probe.centre, Normal: probe.normal, Width: width}
		m.steep = append(m.steep, steepCell{front, probe.variation, probe.kind})
	}
}

// fronts returns the places where one kind of data is steep.
func (m *dataMesh) fronts(kind dataKind) (fronts []trial.Front) {
	const (
		beside    = 10 // a cell that varies so many times less than the steepest only lies beside a front
		otherKind = 3  // the variations of the two kinds compare only to about this factor
	)
	steepest := 0.0
	for _, c := range m.steep {
		if c.kind == kind {
			steepest = max(steepest, c.variation)
		} else {
			steepest = max(steepest, c.variation/otherKind)
		}
	}
	for _, c := range m.steep {
		if c.kind == kind && c.variation > steepest/beside {
			fronts = append(fronts, c.front)
		}
	}
	return fronts
}
