package survey

import (
	"cmp"
	"math"
	"slices"

	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/trial"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/equation"
)

// abrupt is a place where a function of one variable changes within a short interval.
type abrupt struct {
	mesh.Interval
	kind abruptKind
}

type abruptKind int

const (
	steep abruptKind = iota // but smooth
	kink
	jump
)

// at returns the coordinate of a jump or a kink.
func (a abrupt) at() float64 {
	if a.kind == jump {
		return a.Max
	}
	return a.Mid()
}

// scan fits a function of one variable, and looks between the fit's nodes, and beside
// the marks, for a spike that they missed.
func (s *Survey) scan(f func(float64) float64, edges mesh.Edges, size float64, marks []float64) *trial.Curve {
	const maxSpikes = 16
	samples := 1 << 16
	if s.Eq.Dim() == 2 {
		samples = 1 << 9
	}
	fit := trial.FitCurve(f, edges, size)
	span, spikes := mesh.Interval{Min: edges[0], Max: edges[len(edges)-1]}, 0
	look := func(x float64) {
		if v, _, _ := fit.At(x); spikes < maxSpikes && span.Contains(x) && math.Abs(f(x)-v) > 1e-5*max(size, math.Abs(v)) {
			edges, spikes = edges.With(x), spikes+1
			fit = trial.FitCurve(f, edges, size)
		}
	}
	for i := range samples {
		look(span.At((2*float64(i)+0.9)/float64(samples) - 1))
	}
	for _, x := range beside(marks, span) {
		look(x)
	}
	return fit
}

// skewCells cuts an interval at no round number. A kink on an edge of a fit would go unseen.
func skewCells(iv mesh.Interval) mesh.Edges {
	return mesh.Edges{iv.Min, iv.At(-math.Pi / 7), iv.At(math.E / 41), iv.At(math.Phi / 3), iv.Max}
}

// wallEdges returns a mesh of part of an axis on which a fit cannot miss the axis's layers.
func (s *Survey) wallEdges(axis int, part mesh.Interval) mesh.Edges {
	edges := skewCells(part)
	for _, w := range s.walls[2*axis : 2*axis+2] {
		if w.kind != "" {
			edges = edges.Graded(w.At, 4*w.Thin, 40)
		}
	}
	return edges
}

// narrows returns the cells toward which a fit has narrowed: the shortest of each run
// of short cells, and any other in it that is very short and far from a shorter one.
func narrows(edges mesh.Edges, length float64) (found []mesh.Interval) {
	for i := 0; i < edges.Cells(); i++ {
		var run []mesh.Interval
		for ; i < edges.Cells() && edges.Cell(i).Len() <= length/40; i++ {
			run = append(run, edges.Cell(i))
		}
		slices.SortStableFunc(run, func(a, b mesh.Interval) int { return cmp.Compare(a.Len(), b.Len()) })
		for j, cell := range run {
			if j == 0 || cell.Len() < 1e-5*length && !slices.ContainsFunc(run[:j], func(shorter mesh.Interval) bool {
				return math.Abs(shorter.Mid()-cell.Mid()) < 30*cell.Len()
			}) {
				found = append(found, cell)
			}
		}
	}
	slices.SortFunc(found, func(a, b mesh.Interval) int { return cmp.Compare(a.Min, b.Min) })
	return found
}

// abruptPlaces lists, in order, where the fit of f had to narrow. Changes below
// least are not jumps. Boundary layers on the axis are left aside.
func (s *Survey) abruptPlaces(f func(float64) float64, fit *trial.Curve, axis int, least float64) (found []abrupt) {
	const mostBreaks = 12
	span, edges, breaks := s.Eq.Domain[axis], fit.Edges, 0
	for _, narrowest := range narrows(edges, span.Len()) {
		if slices.ContainsFunc(s.walls[2*axis:2*axis+2], func(w wall) bool {
			return math.Abs(narrowest.Mid()-w.At) < max(min(50*w.Thick, 30*narrowest.Len()), 1e3*span.Spacing())
		}) {
			continue
		}
		low, high := max(narrowest.Min-narrowest.Len(), edges[0]), min(narrowest.Max+narrowest.Len(), edges[len(edges)-1])
		before, after := f(low), f(high)
		change := math.Abs(after - before)
		wider := math.Abs(f(min(high+100*narrowest.Len(), edges[len(edges)-1])) - f(max(low-100*narrowest.Len(), edges[0])))
		endless := narrowest.Len() < 300*span.Spacing()
		switch {
		case endless && change > max(least, wider/2): // a cusp's change shrinks with the interval
			at := equation.Bisect(low, high, span.Spacing(), func(x float64) bool { return math.Abs(f(x)-before) < change/2 })
			found, breaks = append(found, abrupt{at, jump}), breaks+1
		case endless || change < 1e3*least && narrowest.Len() < 1e-5*span.Len():
			found, breaks = append(found, abrupt{narrowest, kink}), breaks+1
		default:
			found = append(found, abrupt{narrowest, steep})
		}
	}
	if breaks > mostBreaks { // noise, or too many to treat one by one
		return append(slices.DeleteFunc(slices.Clone(found), func(a abrupt) bool { return a.kind != steep }), slivers(found, span)...)
	}
	return append(found, slivers(found, span)...)
}

// slivers returns, as steep places, the intervals between breaks that lie close together.
func slivers(places []abrupt, span mesh.Interval) (found []abrupt) {
	for i := 1; i < len(places); i++ {
		between := mesh.Interval{Min: places[i-1].at(), Max: places[i].at()}
		if places[i-1].kind != steep && places[i].kind != steep && between.Len() < span.Len()/32 {
			found = append(found, abrupt{between, steep})
		}
	}
	return found
}

// noteThin records an interval on which f is steep, for every check to look into.
// If the probe of a cell would step over it, it also becomes an edge of the mesh.
func (s *Survey) noteThin(f func(float64) float64, axis int, at, within mesh.Interval) {
	const most, mostSpikes = 24, 8
	if len(s.thin[axis]) == most || slices.ContainsFunc(s.thin[axis], func(iv mesh.Interval) bool { return iv.Len() < 2*at.Len() && math.Abs(iv.Mid()-at.Mid()) < 2*at.Len() }) {
		return
	}
	s.thin[axis] = append(s.thin[axis], at)
	sample := func(iv mesh.Interval) []float64 {
		values := probeAxis(mesh.Interval{Min: max(iv.Min, within.Min), Max: min(iv.Max, within.Max)})
		for j, x := range values {
			values[j] = f(x)
		}
		return values
	}
	cells := mesh.Uniform(s.Eq.Domain[axis], BaseCells)
	near, probed := sample(mesh.Interval{Min: at.Min - at.Len(), Max: at.Max + at.Len()}), sample(cells.Cell(cells.Find(at.Mid())))
	if len(s.spikes[axis]) < mostSpikes && unresolved(probed, 1, 0) < 2*unresolved(near, 1, 0) {
		s.spikes[axis] = append(s.spikes[axis], at.Mid())
	}
}
