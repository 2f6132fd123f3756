package survey

import (
	"math"

	"github.com/hpvpinn/hpvpinn/internal/kernel"
	"github.com/hpvpinn/hpvpinn/internal/num"
	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/trial"
)

// Thresholds of resolve. A space that follows the data needs it well
// resolved; a network only needs to be told where it is steep. A frozen mesh must do for both.
const (
	fineData     = 1e-3
	coarseData   = 5e-2
	frozenData   = 5e-3
	maxDataCells = 800
)

// dataSurvey holds two resolutions of the data. Small cells find thin features;
// large ones show those that are too wide to need small cells.
type dataSurvey struct{ small, large resolution }

func (s *Survey) resolveData(threshold float64) (d dataSurvey, err error) {
	if d.small, err = s.resolve(s.layerMesh(BaseCells, &trial.Frame{}), threshold); err != nil {
		return d, err
	}
	d.large, err = s.resolve(s.layerMesh(2, &trial.Frame{}), threshold/10)
	return d, err
}

func (d *dataSurvey) fronts(onBoundary bool) []trial.Front {
	if thin := d.small.fronts(onBoundary); len(thin) > 0 {
		return thin
	}
	return d.large.fronts(onBoundary)
}

// resolution is a mesh on which the data is resolved, and what its splitting revealed.
type resolution struct {
	cells mesh.Mesh
	split []mesh.Mesh // by axis, the final cells that came of halving across it
	steep []steepCell
}

type steepCell struct {
	trial.Front
	swing      float64
	onBoundary bool
}

// resolve halves cells until the unresolved part of b, c, f and the boundary data
// can change u by less than threshold, or maxDataCells is reached.
func (s *Survey) resolve(start mesh.Mesh, threshold float64) (resolution, error) {
	type pending struct {
		cell   mesh.Box
		halved [2]bool
	}
	out := resolution{split: make([]mesh.Mesh, s.Eq.Dim())}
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
			for k, iv := range level[i].cell {
				if p.tails[k] > max(threshold, p.tails[1-k]/30) && iv.Len() > s.Eq.Thinnest(k) {
					axes[i] = append(axes[i], k)
				}
			}
			children += 1 << len(axes[i])
		}
		var next []pending
		full := len(out.cells)+children > maxDataCells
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

func (r *resolution) add(cell mesh.Box, halved [2]bool, probe dataProbe) {
	r.cells = append(r.cells, cell)
	width := math.Inf(1)
	for k, iv := range cell {
		if halved[k] {
			r.split[k] = append(r.split[k], cell)
			width = min(width, iv.Len()/2)
		}
	}
	if num.Finite(width) {
		r.steep = append(r.steep, steepCell{trial.Front{At: probe.centre, Normal: probe.normal, Width: width}, probe.swing, probe.onBoundary})
	}
}

// fronts returns the places where f is steep or, if onBoundary, the boundary data.
// Cells that only lie beside such a place are left out.
func (r *resolution) fronts(onBoundary bool) []trial.Front {
	steepest := 0.0
	for _, c := range r.steep {
		if c.onBoundary == onBoundary {
			steepest = max(steepest, c.swing)
		} else { // the two kinds of swing compare only roughly
			steepest = max(steepest, c.swing/3)
		}
	}
	var fronts []trial.Front
	for _, c := range r.steep {
		if c.onBoundary == onBoundary && c.swing > steepest/10 {
			fronts = append(fronts, c.Front)
		}
	}
	return fronts
}
