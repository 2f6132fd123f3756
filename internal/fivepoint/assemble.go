package fivepoint

import "github.com/hpvpinn/hpvpinn/internal/kernel"

// minParallelFronts is the size of a region whose halves repay a second thread.
const minParallelFronts = 200

// workspace is the memory that the regions at one depth use in turn.
type workspace struct {
	updates [2]kernel.Matrix // of the two halves
	scratch kernel.Matrix
	deeper  *workspace
}

// eliminate factors the fronts of a region, and sets update to the system that
// this adds to its border.
func (s *System) eliminate(fronts []front, update *kernel.Matrix, w *workspace, threads int) bool {
	last := len(fronts) - 1
	f := &fronts[last]
	if f.lowFronts > 0 && !s.eliminateHalves([2][]front{fronts[:f.lowFronts], fronts[f.lowFronts:last]}, w, threads) {
		return false
	}
	update.Resize(f.border, f.border+1)
	update.Clear()
	clear(f.data) // already zero, but a fresh page that is read before it is written faults twice
	if f.lowFronts > 0 {
		f.addChild(*update, &fronts[f.lowFronts-1], w.updates[0])
		f.addChild(*update, &fronts[last-1], w.updates[1])
	}
	s.addRows(f)
	return f.factor(*update, &w.scratch)
}

func (s *System) eliminateHalves(halves [2][]front, w *workspace, threads int) bool {
	if threads > 1 && 2*len(halves[0]) >= minParallelFronts {
		regions := halves // a copy, so that only this branch allocates
		var ok [2]bool
		kernel.Parallel(2, 2, func(_, h int) {
			ok[h] = s.eliminate(regions[h], &w.updates[h], new(workspace), (threads+1-h)/2)
		})
		return ok[0] && ok[1]
	}
	if w.deeper == nil {
		w.deeper = new(workspace)
	}
	return s.eliminate(halves[0], &w.updates[0], w.deeper, 1) && s.eliminate(halves[1], &w.updates[1], w.deeper, 1)
}

// addRows adds the coefficients of s that no earlier front took: the excess of
// the pivots, and the couplings between a pivot and any node of the front.
func (s *System) addRows(f *front) {
	top, left, pivots := f.top(), f.left(), f.parts[0]
	for k, p := range f.nodes[:f.pivots] {
		width := pivots.j1 - pivots.j0
		i, j, row := pivots.i0+k/width, pivots.j0+k%width, top.Row(k)
		row[f.size()] += s.Excess[p]
		couple := func(neighbour int, out, back []float64) {
			if neighbour >= 0 {
				row[neighbour] += out[p]
			}
			if neighbour >= f.pivots {
				left.Row(neighbour - f.pivots)[k] += back[f.nodes[neighbour]]
			}
		}
		couple(f.index(i-1, j), s.West, s.East)
		couple(f.index(i+1, j), s.East, s.West)
		couple(f.index(i, j-1), s.South, s.North)
		couple(f.index(i, j+1), s.North, s.South)
	}
}

// addChild adds a child's update to f, whose own update is given. Each side of
// the child is a run of consecutive nodes of f, either all pivots or all border.
func (f *front) addChild(update kernel.Matrix, child *front, childUpdate kernel.Matrix) {
	type run struct{ from, to, length int }
	runs, from := make([]run, 0, len(child.parts)), 0
	for _, side := range child.parts[1:] {
		if side.size() > 0 {
			runs = append(runs, run{from, f.index(side.i0, side.j0), side.size()})
			from += side.size()
		}
	}
	rowRuns := runs
	runs = append(runs, run{from, f.size(), 1}) // the excess
	top, left := f.top(), f.left()
	for _, r := range rowRuns {
		for _, c := range runs {
			dst, i, j := &top, r.to, c.to
			if i >= f.pivots {
				dst, i = &left, i-f.pivots
				if j >= f.pivots {
					dst, j = &update, j-f.pivots
				}
			}
			for k := range r.length {
				kernel.Axpy(dst.Data[(i+k)*dst.Stride+j:][:c.length], 1,
					childUpdate.Data[(r.from+k)*childUpdate.Stride+c.from:][:c.length])
			}
		}
	}
}
