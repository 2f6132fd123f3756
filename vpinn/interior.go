package vpinn

import (
	"cmp"
	"math"
	"slices"

	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/trial"
)

// addInterior adds to an axis's features what the cells halved across it reveal.
// Round an isolated bump or step, atoms of geometric widths above one point do
// the work of many times as many spread over the cells, so it becomes a spot.
// Anything wider stays a run of stretches.
func (s *survey) addInterior(f *trial.Features, axis int, halved mesh.Mesh) {
	const widestCore, mostCores = 24, 4
	span, stretches := s.domain[axis], withStretches(nil, halved, axis)
	cores := slices.DeleteFunc(findCores(stretches), func(c core) bool { return s.explained(*f, axis, c) })
	if len(cores) > mostCores || slices.ContainsFunc(cores, func(c core) bool { return c.Len() > widestCore*c.h || c.Len() > span.Len()/2 && c.h < span.Len()/12 }) {
		f.Stretches = stretches
		return
	}
	for _, c := range cores {
		at := s.roughestPoint(axis, c, halved)
		addSpot(f, span, trial.Spot{At: at, Fine: 0.6 * c.h, Coarse: span.Len() / 2})
		if !slices.ContainsFunc(s.layers, func(l Layer) bool { return l.Axis == axis && math.Abs(l.At-at) < c.h && l.Width < 4*c.h }) {
			s.layers = append(s.layers, Layer{dataLayer, axis, at, c.h})
		}
	}
}

// findCores returns the runs of the shortest intervals. Longer ones that only
// grade the mesh toward such a run belong to it.
func findCores(intervals []mesh.Interval) []core {
	var cores []core
	for left := slices.Clone(intervals); len(left) > 0; {
		shortest := slices.MinFunc(left, func(a, b mesh.Interval) int { return cmp.Compare(a.Len(), b.Len()) })
		c, i := core{shortest, shortest.Len()}, slices.Index(left, shortest)
		for j := i - 1; j >= 0 && left[j].Len() < 2.3*c.h && c.Min-left[j].Max < 2*c.h; j-- {
			c.Min = left[j].Min
		}
		for j := i + 1; j < len(left) && left[j].Len() < 2.3*c.h && left[j].Min-c.Max < 2*c.h; j++ {
			c.Max = left[j].Max
		}
		cores = append(cores, c)
		left = slices.DeleteFunc(left, func(iv mesh.Interval) bool { return max(c.Min-iv.Max, iv.Min-c.Max) < 2.1*iv.Len() })
	}
	return cores
}

// core is the part of a feature that needs the shortest cells, of length h.
type core struct {
	mesh.Interval
	h float64
}

// explained reports whether a core is no feature of its own: it spans most of the
// domain, or lies in a known layer or at a singular point, whose atoms serve it.
func (s *survey) explained(f trial.Features, axis int, c core) bool {
	return c.h > s.domain[axis].Len()/5 && c.Len() > 0.6*s.domain[axis].Len() ||
		slices.ContainsFunc(f.Walls, func(w trial.Wall) bool {
			return c.h > w.Thin && max(c.Max-w.At, w.At-c.Min) < min(40*w.Thick, s.domain[axis].Len()/3)
		}) ||
		slices.ContainsFunc(f.Spots, func(spot trial.Spot) bool { return spot.Singular && max(c.Min-spot.At, spot.At-c.Max) < c.h/2 })
}

// roughestPoint slides a window along a core, and returns the centroid of the unresolved data.
func (s *survey) roughestPoint(axis int, core core, halved mesh.Mesh) float64 {
	span, h, window := s.domain[axis], core.h, slices.Clone(halved[0])
	for _, cell := range halved {
		if core.Contains(cell[axis].Mid()) && cell[axis].Len() < 2.3*h {
			window = slices.Clone(cell)
		}
	}
	sum, moment := 0.0, 0.0
	for _, x := range mesh.Uniform(mesh.Interval{Min: core.Min - h, Max: core.Max + h}, 48) {
		if window[axis] = (mesh.Interval{Min: x - h, Max: x + h}); span.Contains(x-h) && span.Contains(x+h) {
			tail := s.probeCell(window).tails[axis]
			sum, moment = sum+tail*tail, moment+tail*tail*(x-core.Mid())
		}
	}
	switch {
	case core.Min == span.Min:
		return span.Min
	case core.Max == span.Max:
		return span.Max
	case !(sum > 0):
		return core.Mid()
	}
	return core.Mid() + moment/sum
}

// withStretches adds the extent of cells on an axis to a list of stretches. Where
// they overlap, the shorter intervals win.
func withStretches(stretches []mesh.Interval, cells mesh.Mesh, axis int) []mesh.Interval {
	candidates := slices.Clone(stretches)
	for _, cell := range cells {
		candidates = append(candidates, cell[axis])
	}
	slices.SortFunc(candidates, func(a, b mesh.Interval) int {
		return slices.Compare([]float64{a.Len(), a.Min}, []float64{b.Len(), b.Min})
	})
	var out []mesh.Interval // sorted and disjoint
	for _, iv := range slices.Compact(candidates) {
		var gaps []mesh.Interval
		from := iv.Min
		for _, taken := range append(slices.Clip(out), mesh.Interval{Min: math.Inf(1), Max: math.Inf(1)}) {
			if gap := (mesh.Interval{Min: from, Max: min(taken.Min, iv.Max)}); gap.Len() > iv.Len()/3 {
				gaps = append(gaps, gap)
			}
			from = max(from, taken.Max)
		}
		out = append(out, gaps...)
		slices.SortFunc(out, func(a, b mesh.Interval) int { return slices.Compare([]float64{a.Min}, []float64{b.Min}) })
	}
	return out
}
