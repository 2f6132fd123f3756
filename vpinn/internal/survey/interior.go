package survey

import (
	"cmp"
	"math"
	"slices"

	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/trial"
)

// axisFeatures returns an axis's likely features, with what the cells halved across it reveal.
// Round an isolated bump or step, atoms of geometric widths above one point do
// the work of many times as many spread over the cells, so it becomes a spot and a layer.
// Anything wider stays a run of stretches, and so does what may move with time.
func (s *Survey) axisFeatures(data dataSurvey, axis int) (f trial.Features, layers []Layer) {
	const widestCore, mostCores = 24, 4
	f, halved := cloneFeatures(s.likely[axis]), slices.Concat(data.small.split[axis], data.large.split[axis])
	span, stretches := s.Eq.Domain[axis], withStretches(nil, halved, axis)
	cores := slices.DeleteFunc(findCores(stretches), func(c core) bool { return s.explained(f, axis, c) })
	moves := s.Eq.Stretch > 0 && axis == 0 && len(cores) > 0
	if moves || len(cores) > mostCores || slices.ContainsFunc(cores, func(c core) bool { return c.Len() > widestCore*c.h || c.Len() > span.Len()/2 && c.h < span.Len()/12 }) {
		f.Stretches = stretches
		return f, nil
	}
	for _, c := range cores {
		at := s.roughestPoint(axis, c, halved)
		addSpot(&f, span, trial.Spot{At: at, Fine: 0.6 * c.h, Coarse: span.Len() / 2})
		layers = append(layers, Layer{DataLayer, axis, at, c.h})
	}
	return f, layers
}

// addDataLayer lists a layer, unless one is known in its place.
func (s *Survey) addDataLayer(layer Layer) {
	if !slices.ContainsFunc(s.Layers, func(l Layer) bool {
		return l.Axis == layer.Axis && math.Abs(l.At-layer.At) < layer.Width && l.Width < 4*layer.Width
	}) {
		s.Layers = append(s.Layers, layer)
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
func (s *Survey) explained(f trial.Features, axis int, c core) bool {
	return c.h > s.Eq.Domain[axis].Len()/5 && c.Len() > 0.6*s.Eq.Domain[axis].Len() ||
		slices.ContainsFunc(f.Walls, func(w trial.Wall) bool {
			return c.h > w.Thin && max(c.Max-w.At, w.At-c.Min) < min(40*w.Thick, s.Eq.Domain[axis].Len()/3)
		}) ||
		slices.ContainsFunc(f.Spots, func(spot trial.Spot) bool { return spot.Singular && max(c.Min-spot.At, spot.At-c.Max) < c.h/2 })
}

// roughestPoint slides a window along a core, and returns the centroid of the unresolved data.
func (s *Survey) roughestPoint(axis int, core core, halved mesh.Mesh) float64 {
	span, h, window := s.Eq.Domain[axis], core.h, slices.Clone(halved[0])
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
