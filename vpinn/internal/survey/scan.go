package survey

import (
	"cmp"
	"math"
	"slices"

	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/trial"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/equation"
)

// This file finds the jumps, kinks and steep places of a function of one variable. A piecewise
// Chebyshev fit halves its cells toward each of them, so its shortest cells show where they are.

// abrupt is a place where a function of one variable changes within a short interval.
type abrupt struct {
	mesh.Interval
	kind abruptKind
}

type abruptKind int

// The kinds. A kink or a jump is a break.
const (
	steep abruptKind = iota // but smooth
	kink
	jump
)

// at returns the coordinate of a break.
func (a abrupt) at() float64 {
	if a.kind == jump {
		return a.Max
	}
	return a.Mid()
}

// shortInterval returns the length below which a feature is small beside an axis: a quarter of one of the BaseCells.
func shortInterval(axis mesh.Interval) float64 { return axis.Len() / (4 * BaseCells) }

// fitLine fits a function of one variable and of about the given size. It then looks between
// the fit's nodes, and beside the minima of the outlines, for a spike that the fit missed.
func (s *Survey) fitLine(f func(float64) float64, edges mesh.Edges, size float64, minima []float64) *trial.Curve {
	const (
		mostSpikes                        = 16   // each costs a new fit
		misfit                            = 1e-5 // of the size; far above the fit's own error
		samplesOnInterval, samplesInPlane = 1 << 16, 1 << 9
		offCentre                         = 0.9 // a sample lies at 0.45 of its interval, and so on no round number
	)
	samples := samplesOnInterval
	if s.Eq.Dim() == 2 {
		samples = samplesInPlane
	}
	span := mesh.Interval{Min: edges[0], Max: edges[len(edges)-1]}
	beside := pointsBeside(minima, span)
	fit := trial.FitCurve(f, edges, size)
	for i, spikes := 0, 0; i < samples+len(beside) && spikes < mostSpikes; i++ {
		x := span.At((2*float64(i)+offCentre)/float64(samples) - 1)
		if i >= samples {
			x = beside[i-samples]
		}
		if v, _, _ := fit.At(x); span.Contains(x) && math.Abs(f(x)-v) > misfit*max(size, math.Abs(v)) {
			edges = edges.With(x)
			fit = trial.FitCurve(f, edges, size)
			spikes++
		}
	}
	return fit
}

// unevenEdges cuts an interval at no round number. A kink on an edge of a fit would go unseen.
func unevenEdges(iv mesh.Interval) mesh.Edges {
	return mesh.Edges{iv.Min, iv.At(-math.Pi / 7), iv.At(math.E / 41), iv.At(math.Phi / 3), iv.Max}
}

// gradedEdges returns a mesh of part of an axis on which a fit cannot miss the layers at the ends of that axis.
func (s *Survey) gradedEdges(axis int, part mesh.Interval) mesh.Edges {
	const firstCell, ratio = 4, 40 // widths; the fit halves its cells where that is too coarse
	edges := unevenEdges(part)
	for _, layer := range s.endLayers(axis) {
		if layer.exists() {
			edges = edges.Graded(layer.At, firstCell*layer.Thin, ratio)
		}
	}
	return edges
}

const (
	// veryShort is the share of an axis below which a cell of a fit may lie at a break.
	veryShort = 1e-5
	// gradingReach is the distance from a feature, in its own lengths, at which the grading toward it can leave a cell.
	gradingReach = 30
)

// shortestCells returns the cells toward which a fit on an axis of some length has narrowed: the shortest
// of each run of short cells, and any other in the run that is very short and far from a shorter one.
func shortestCells(edges mesh.Edges, length float64) (found []mesh.Interval) {
	const shortCells = 40 // so many short cells fit in the axis
	for i := 0; i < edges.Cells(); i++ {
		var run []mesh.Interval
		for ; i < edges.Cells() && edges.Cell(i).Len() <= length/shortCells; i++ {
			run = append(run, edges.Cell(i))
		}
		slices.SortStableFunc(run, byLength)
		for j, cell := range run {
			gradesToward := func(shorter mesh.Interval) bool { return math.Abs(shorter.Mid()-cell.Mid()) < gradingReach*cell.Len() }
			if j == 0 || cell.Len() < veryShort*length && !slices.ContainsFunc(run[:j], gradesToward) {
				found = append(found, cell)
			}
		}
	}
	slices.SortFunc(found, byStart)
	return found
}

func byLength(a, b mesh.Interval) int { return cmp.Compare(a.Len(), b.Len()) }

func byStart(a, b mesh.Interval) int { return cmp.Compare(a.Min, b.Min) }

// abruptPlaces lists where the fit of f along an axis had to narrow, except in the boundary layers.
// Changes below leastJump are not jumps.
func (s *Survey) abruptPlaces(f func(float64) float64, fit *trial.Curve, axis int, leastJump float64) (found []abrupt) {
	const mostBreaks = 12 // more are noise, or too many to treat one by one
	span, fitted := s.Eq.Domain[axis], mesh.Interval{Min: fit.Edges[0], Max: fit.Edges[len(fit.Edges)-1]}
	breaks := 0
	for _, cell := range shortestCells(fit.Edges, span.Len()) {
		if slices.ContainsFunc(s.endLayers(axis), func(l sideLayer) bool { return belongsToEnd(cell, l.Wall, span) }) {
			continue
		}
		place := classify(f, cell, fitted, span, leastJump)
		if place.kind != steep {
			breaks++
		}
		found = append(found, place)
	}
	strips := thinStrips(found, span)
	if breaks > mostBreaks {
		found = slices.DeleteFunc(found, func(a abrupt) bool { return a.kind != steep })
	}
	return append(found, strips...)
}

// belongsToEnd reports whether a short cell of a fit is due to the layer at an end of an axis, or to that end itself.
func belongsToEnd(cell mesh.Interval, end trial.Wall, axis mesh.Interval) bool {
	const widths, floats = 50, 1e3 // exp(−50) is lost in rounding
	return math.Abs(cell.Mid()-end.At) < max(min(widths*end.Thick, gradingReach*cell.Len()), floats*axis.Spacing())
}

// classify says what f does in a cell toward which its fit on a part of an axis has narrowed.
func classify(f func(float64) float64, cell, fitted, axis mesh.Interval, leastJump float64) abrupt {
	const (
		fewFloats = 300 // a cell so short was halved as far as it could be
		// A jump changes f as much across the cell as across so many cells. The change at a cusp shrinks with the interval.
		widerCells = 100
		// A fit stops short of the floats at a kink, once f changes by less than so many leastJumps across the cell.
		kinkChange = 1e3
	)
	widened := func(iv mesh.Interval, by float64) mesh.Interval {
		return mesh.Interval{Min: max(iv.Min-by, fitted.Min), Max: min(iv.Max+by, fitted.Max)}
	}
	near := widened(cell, cell.Len())
	far := widened(near, widerCells*cell.Len())
	before := f(near.Min)
	change, farChange := math.Abs(f(near.Max)-before), math.Abs(f(far.Max)-f(far.Min))
	atFloats := cell.Len() < fewFloats*axis.Spacing()
	switch {
	case atFloats && change > max(leastJump, farChange/2):
		isBefore := func(x float64) bool { return math.Abs(f(x)-before) < change/2 }
		return abrupt{equation.Bisect(near.Min, near.Max, axis.Spacing(), isBefore), jump}
	case atFloats || change < kinkChange*leastJump && cell.Len() < veryShort*axis.Len():
		return abrupt{cell, kink}
	}
	return abrupt{cell, steep}
}

// thinStrips returns, as steep places, the intervals between breaks that lie close together.
func thinStrips(places []abrupt, axis mesh.Interval) (found []abrupt) {
	for i := 1; i < len(places); i++ {
		between := mesh.Interval{Min: places[i-1].at(), Max: places[i].at()}
		if places[i-1].kind != steep && places[i].kind != steep && between.Len() < shortInterval(axis) {
			found = append(found, abrupt{between, steep})
		}
	}
	return found
}

// addSteepInterval records an interval on which f, which is known within another, is steep. If the
// probe of one of the BaseCells would show less than twice what a probe of the interval does, it is also a spike.
func (s *Survey) addSteepInterval(f func(float64) float64, axis int, at, within mesh.Interval) {
	const most, mostSpikes = 24, 8 // each adds lines to a tensor mesh
	covers := func(known mesh.Interval) bool {
		return known.Len() < 2*at.Len() && math.Abs(known.Mid()-at.Mid()) < 2*at.Len()
	}
	if len(s.steepIntervals[axis]) == most || slices.ContainsFunc(s.steepIntervals[axis], covers) {
		return
	}
	s.steepIntervals[axis] = append(s.steepIntervals[axis], at)
	unresolvedOn := func(iv mesh.Interval) float64 {
		values := probeAxis(mesh.Interval{Min: max(iv.Min, within.Min), Max: min(iv.Max, within.Max)})
		for j, x := range values {
			values[j] = f(x)
		}
		return unresolved(values, 0)
	}
	cells := mesh.Uniform(s.Eq.Domain[axis], BaseCells)
	near := mesh.Interval{Min: at.Min - at.Len(), Max: at.Max + at.Len()}
	if len(s.spikes[axis]) < mostSpikes && unresolvedOn(cells.Cell(cells.Find(at.Mid()))) < 2*unresolvedOn(near) {
		s.spikes[axis] = append(s.spikes[axis], at.Mid())
	}
}
