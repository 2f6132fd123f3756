package elements

import (
	"cmp"
	"math"
	"slices"

	"github.com/hpvpinn/hpvpinn/mesh"
)

// A wake is the streamline from a point at which a layer may start. Most wakes carry none, and new patches are
// costly. So a wake is first a candidate, then on trial for one round, and only then a guide.

// trialDistance is the distance from a wake's source, over the domain's diameter, at which it is tested.
const trialDistance = 1.0 / 512

// A wake or a front is worth patches if it is so many times as long as it is wide. A box has more to lose by them.
const slenderOnPatches, slenderOnBox = 25, 80

// followWakes takes the next step for the wakes that the patches do not follow, and reports whether it changed the mesh.
func (s *Solver) followWakes(st *state) bool {
	a := &s.align
	if a.onTrial != nil {
		return s.endTrial(st)
	}
	if !s.canDivide() || s.FlowUsesU() || s.awaitsBoundaryData(st) {
		return false
	}
	if cells := len(st.elements); a.areWakesDue(cells, s.Atlas.IsBox() && len(st.singularities) == 0) {
		const growth = 3 // of the mesh between two searches
		a.wakesDue = growth * cells
		a.candidates = append(a.candidates, s.wakesFrom(s.wakeSources(st))...)
	}
	isPromising := func(wake Guide) bool { return s.misses(wake) && (!s.hasGivenPatches() || s.isEvident(wake, st)) }
	if !slices.ContainsFunc(a.candidates, isPromising) {
		return false
	}
	a.onTrial, a.candidates = a.candidates, nil // all of them, since new patches may not follow those that the old ones do
	for _, wake := range a.onTrial {
		s.gradeInto(wake)
	}
	return true
}

// fewCells is the size of a mesh that is cheaper to refine as it is than to search for guides.
const fewCells = 60

// areWakesDue reports whether to search for wakes on a mesh of so many cells. A box without jumps waits until it has grown.
func (a *alignment) areWakesDue(cells int, isSmoothBox bool) bool {
	return cells >= a.wakesDue && (!isSmoothBox || cells >= fewCells)
}

// trialPoint returns the point near a wake's source at which it is tested.
func (s *Solver) trialPoint(wake Guide) mesh.Point {
	return wake.along(trialDistance * s.Domain.Diameter())
}

// gradeInto halves the cell at a wake's trial point until it is a few times the distance of that from the source.
func (s *Solver) gradeInto(wake Guide) {
	const distances, mostLevels = 4, 30
	leaf, at := s.mesh.Find(s.trialPoint(wake))
	s.mesh.grade(leaf, at, mostLevels, func(c mesh.Cell) [2]bool {
		if sizeOf(c) < distances*trialDistance*s.Domain.Diameter() {
			return [2]bool{}
		}
		return longAxes(c)
	})
}

// endTrial makes the patches anew along the wakes on trial that show an error, and reports whether it did.
func (s *Solver) endTrial(st *state) bool {
	const (
		faintest = 1e-3          // of cellTol; the error of a kink grows with the cell, and those downstream are far larger
		noise    = 1e3 * epsilon // of the size of u
	)
	least := max(faintest*s.cellTol(st), noise*st.size, s.costOfPatches(st))
	wakes := slices.DeleteFunc(s.align.onTrial, func(wake Guide) bool {
		return !(st.indicators[s.mesh.indexAt(s.trialPoint(wake))].worst() > least)
	})
	s.align.onTrial = nil
	if !slices.ContainsFunc(wakes, s.misses) || !s.divide(wakes, st.singularities) {
		return false
	}
	s.align.wakesDue = 0
	s.setDegrees()
	s.startMesh(nil)
	return true
}

// isEvident reports whether a wake surely carries a layer: it starts at a jump, or the
// refinement has begun to follow it and is not done.
func (s *Solver) isEvident(wake Guide, st *state) bool {
	const (
		costly = 400 // cells; until then, the wakes of a gain that must be resolved are left to plain refinement
		finer  = 3   // a cell's distance from the source over its size; grading toward the source alone makes that about 1
		needed = 2   // stations with such a cell
	)
	source := wake.Curves[0].From
	if slices.ContainsFunc(st.singularities, func(point Singularity) bool { return point.At == source }) {
		return true
	}
	if s.gainTol != 0 && len(st.cells) <= costly {
		return false
	}
	followed := 0
	for _, distance := range stationsOn(wake.Width, s.Domain.Diameter()) {
		x := wake.along(distance)
		i := s.mesh.indexAt(x)
		if finer*sizeOf(st.cells[i].Cell) < x.Distance(source) && st.indicators[i].worst() > s.cellTol(st) {
			followed++
		}
	}
	return followed >= needed
}

// stationsOn returns the distances from its source at which to look at a wake, each half the one before. The wake
// has some width at its end, which grows like the root of the distance. The stations end where it is no longer slender.
func stationsOn(width, diameter float64) (distances []float64) {
	const (
		fewest, most = 3, 8
		farthest     = 1.0 / 8 // of the diameter
	)
	for station := range most {
		distance := math.Ldexp(farthest*diameter, -station)
		if station >= fewest && distance < slenderOnBox*width*math.Sqrt(distance/diameter) {
			break
		}
		distances = append(distances, distance)
	}
	return distances
}

// along returns the point at about a distance along a guide, or well before its end.
func (g Guide) along(distance float64) (x mesh.Point) {
	const farthest = 0.6 // parameter of a curve
	for _, curve := range g.Curves {
		chord := curve.From.Distance(curve.To)
		x, _ = curve.At(min(2*distance/chord-1, farthest))
		if distance < chord {
			break
		}
		distance -= chord
	}
	return x
}

// costOfPatches returns the error that a box would take on with patches, whose maps round its coordinates.
func (s *Solver) costOfPatches(st *state) float64 {
	const coarser = 16 // the Spacing of a patch over that of a box, with a margin
	if !s.Atlas.IsBox() {
		return 0
	}
	changes := make([]float64, len(st.elements))
	st.each(func(i int, e *element, scratch *scratch) {
		if !s.isExcluded(e.cell.Corners(), st.singularities) {
			changes[i] = e.mapRounding(st.cellOf(st.u, i), scratch)
		}
	})
	return coarser * slices.Max(changes)
}

// awaitsBoundaryData reports whether the first few rounds are still finding the breaks of the
// boundary data, which are sources too.
func (s *Solver) awaitsBoundaryData(st *state) bool {
	const patience = 8 // rounds
	return s.rounds < patience && slices.ContainsFunc(st.indicators, func(in indicator) bool {
		return in.oscillation != nil && in.oscillation.isOnSide() && in.worstOfData() > s.cellTol(st)
	})
}

// wakesFrom returns the slender wakes from those of the sources that are new, the longest first.
func (s *Solver) wakesFrom(sources []wakeSource) (wakes []Guide) {
	const (
		same        = 1e-6 // of the domain's diameter
		mostSources = 400  // each costs the tracing of a streamline
	)
	slender := float64(slenderOnPatches)
	if s.Atlas.IsBox() {
		slender = slenderOnBox
	}
	for _, from := range sources {
		isSame := func(x mesh.Point) bool { return x.Distance(from.at) < same*s.Domain.Diameter() }
		if len(s.align.traced) == mostSources || slices.ContainsFunc(s.align.traced, isSame) {
			continue
		}
		s.align.traced = append(s.align.traced, from.at)
		wake := s.WakeFrom(from.at.Plus(from.offset))
		if width := math.Hypot(wake.Width, from.width); wake.Guide != nil && wake.Length > slender*width {
			wake.Guide[0].From = from.at
			wakes = append(wakes, Guide{wake.Guide, Wake, width})
		}
	}
	length := func(g Guide) float64 { return g.Curves[0].From.Distance(g.Curves[len(g.Curves)-1].To) }
	slices.SortStableFunc(wakes, func(a, b Guide) int { return cmp.Compare(length(b), length(a)) })
	return wakes
}
