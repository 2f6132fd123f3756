package survey

import (
	"math"
	"slices"

	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/trial"
)

// findDataLayers adds what the dataMeshes show to the likely features and the layers.
func (s *Survey) findDataLayers() {
	for k := range s.Eq.Domain {
		features, layers := s.axisFeatures(s.dataMeshes, k)
		s.features[k] = features
		s.shortIntervals[k] = withExtents(nil, s.dataMeshes.small.halved[k], k)
		for _, layer := range layers {
			if !slices.ContainsFunc(s.Layers, layer.repeats) {
				s.Layers = append(s.Layers, layer)
			}
		}
	}
}

// repeats reports whether a known layer lies within this one, and is not much wider.
func (l Layer) repeats(known Layer) bool {
	const muchWider = 4
	return known.Axis == l.Axis && math.Abs(known.At-l.At) < l.Width && known.Width < muchWider*l.Width
}

// axisFeatures returns an axis's likely features, with what the cells that were halved across it reveal.
// Round an isolated bump or step, atoms of geometric widths above one point do
// the work of many times as many spread over the cells, so it becomes a spot and a layer.
// Anything wider stays a list of intervals, and so does what may move with time.
func (s *Survey) axisFeatures(data dataMeshes, axis int) (f trial.Features, layers []Layer) {
	const finestAtom = 0.6 // of the shortest cell
	f = cloneFeatures(s.likely[axis])
	span, halved := s.Eq.Domain[axis], slices.Concat(data.small.halved[axis], data.large.halved[axis])
	intervals := withExtents(nil, halved, axis)
	runs := slices.DeleteFunc(finestRuns(intervals), func(r finestRun) bool { return r.isExplained(f, span) })
	mayMove := s.Eq.Stretch > 0 && axis == 0 && len(runs) > 0
	if mayMove || !areIsolated(runs, span) {
		f.Stretches = intervals
		return f, nil
	}
	for _, run := range runs {
		at := s.roughestPoint(axis, run, halved)
		addSpot(&f, span, trial.Spot{At: at, Fine: finestAtom * run.h, Coarse: span.Len() / 2})
		layers = append(layers, Layer{DataLayer, axis, at, run.h})
	}
	return f, layers
}

// finestRun is the part of a feature that needs the shortest cells, of about the length h.
type finestRun struct {
	mesh.Interval
	h float64
}

// hasLength reports whether a cell was halved as often as the run's shortest, or once less.
func (r finestRun) hasLength(cell mesh.Interval) bool {
	const twice = 2.3 // with room for base cells of unequal length
	return cell.Len() < twice*r.h
}

// finestRuns returns the runs of the shortest among some sorted intervals. Longer ones
// that only grade the mesh toward such a run belong to it.
func finestRuns(intervals []mesh.Interval) (runs []finestRun) {
	const (
		widestGap = 2   // in a run, over h
		grading   = 2.1 // halving leaves a cell up to two of its lengths from the feature
	)
	for left := slices.Clone(intervals); len(left) > 0; {
		shortest := slices.MinFunc(left, byLength)
		run, i := finestRun{shortest, shortest.Len()}, slices.Index(left, shortest)
		for j := i - 1; j >= 0 && run.hasLength(left[j]) && run.Min-left[j].Max < widestGap*run.h; j-- {
			run.Min = left[j].Min
		}
		for j := i + 1; j < len(left) && run.hasLength(left[j]) && left[j].Min-run.Max < widestGap*run.h; j++ {
			run.Max = left[j].Max
		}
		runs = append(runs, run)
		left = slices.DeleteFunc(left, func(iv mesh.Interval) bool { return max(run.Min-iv.Max, iv.Min-run.Max) < grading*iv.Len() })
	}
	return runs
}

// areIsolated reports whether the runs on an axis are few and narrow enough for a spot each.
func areIsolated(runs []finestRun, axis mesh.Interval) bool {
	const (
		mostRuns, mostCells = 4, 24 // on the axis; in a run
		shortCells          = 12    // a run over half the axis is a ripple if so many of its cells fit in the axis
	)
	return len(runs) <= mostRuns && !slices.ContainsFunc(runs, func(r finestRun) bool {
		return r.Len() > mostCells*r.h || r.Len() > axis.Len()/2 && r.h < axis.Len()/shortCells
	})
}

// isExplained reports whether a run is no feature of its own, because the polynomials of the axis or the atoms
// of a known feature serve it.
func (r finestRun) isExplained(known trial.Features, axis mesh.Interval) bool {
	const (
		longCells, mostOfAxis   = 5, 0.6 // data is smooth if fewer such cells fit in the axis, and they cover that share
		layerWidths, layerParts = 40, 3  // the atoms of a boundary layer reach so many widths, and at most a third of the axis
	)
	inLayer := func(w trial.Wall) bool {
		return r.h > w.Thin && max(r.Max-w.At, w.At-r.Min) < min(layerWidths*w.Thick, axis.Len()/layerParts)
	}
	atSingularity := func(spot trial.Spot) bool { return spot.Singular && max(r.Min-spot.At, spot.At-r.Max) < r.h/2 }
	isSmooth := r.h > axis.Len()/longCells && r.Len() > mostOfAxis*axis.Len()
	return isSmooth || slices.ContainsFunc(known.Walls, inLayer) || slices.ContainsFunc(known.Spots, atSingularity)
}

// roughestPoint slides a window along a run of the halved cells, and returns the centroid of the unresolved data.
func (s *Survey) roughestPoint(axis int, run finestRun, halved mesh.Mesh) float64 {
	const positions = 48 // two to each cell of the longest isolated run
	span, h := s.Eq.Domain[axis], run.h
	switch {
	case run.Min == span.Min:
		return span.Min
	case run.Max == span.Max:
		return span.Max
	}
	window := slices.Clone(halved[0])
	for _, cell := range halved {
		if run.Contains(cell[axis].Mid()) && run.hasLength(cell[axis]) {
			copy(window, cell)
		}
	}
	sum, moment := 0.0, 0.0
	for _, x := range mesh.Uniform(mesh.Interval{Min: run.Min - h, Max: run.Max + h}, positions) {
		if span.Contains(x-h) && span.Contains(x+h) {
			window[axis] = mesh.Interval{Min: x - h, Max: x + h}
			tail := s.probeCell(window).tails[axis]
			sum, moment = sum+tail*tail, moment+tail*tail*(x-run.Mid())
		}
	}
	if !(sum > 0) {
		return run.Mid()
	}
	return run.Mid() + moment/sum
}
