package elements

import (
	"cmp"
	"math"
	"slices"

	"github.com/hpvpinn/hpvpinn/mesh"
)

// align looks, now and then, for wakes that the patches do not follow. It grades the mesh
// into their starts, and in the next round makes the patches anew along those that carry
// a layer. It reports whether it changed the mesh.
func (s *Solver) align(st *state) bool {
	const (
		fewCells, growth = 60, 3 // a box of few cells is not worth a look; the growth between two looks
		faintest         = 1e-3  // of the aim, at a probe; the error of a kink grows with the cell
	)
	if s.pending != nil {
		least := max(faintest*s.cellTol(st), 1e3*epsilon*st.size, s.costOfPatches(st))
		wakes := slices.DeleteFunc(s.pending, func(wake Guide) bool {
			leaf, _ := s.mesh.Find(s.probeOf(wake))
			i, _ := slices.BinarySearch(s.mesh.Leaves(), leaf)
			return !(st.indicators[i].worst() > least)
		})
		if s.pending = nil; !slices.ContainsFunc(wakes, s.misses) || !s.divide(wakes, st.singularities) {
			return false
		}
		s.mesh, s.due = nil, 0
		return s.begin() == nil
	}
	if !s.canDivide() || s.FlowUsesU() || s.awaitsBoundaryData(st) {
		return false
	}
	if len(st.elements) >= s.due && (!s.Atlas.IsBox() || len(st.elements) >= fewCells || len(st.singularities) > 0) {
		s.due, s.candidates = growth*len(st.elements), append(s.candidates, s.wakesFrom(s.sources(st))...)
	}
	if !slices.ContainsFunc(s.candidates, func(wake Guide) bool { return s.misses(wake) && (!s.isGiven() || s.isEvident(wake, st)) }) {
		return false
	}
	s.pending, s.candidates = s.candidates, nil // new patches might not follow them by chance
	for _, wake := range s.pending {
		leaf, at := s.mesh.Find(s.probeOf(wake))
		s.mesh.grade(leaf, at, 30, func(c mesh.Cell) [2]bool {
			if h := c.Lengths(); max(h[0], h[1]) < 4*probeShare*s.Domain.Diameter() {
				return [2]bool{}
			}
			return longAxes(c)
		})
	}
	return true
}

// isEvident reports whether a wake surely carries a layer: it starts at a jump, or the
// refinement has taken to it and is not done.
func (s *Solver) isEvident(wake Guide, st *state) bool {
	const (
		fewest, most, needed = 3, 8, 2 // stations, each half as far from the source as the one before
		slender              = 80      // beyond the fewest: a station's distance over the wake's width there
		costly               = 400     // cells; until then, the wakes of a gain that must be resolved are left to plain refinement
		farthest             = 8       // the domain's size over the distance of the first
		finer                = 3       // that distance over a cell's size; grading toward the source makes it about 1
	)
	first, leaves, taken := wake.Curves[0], s.mesh.Leaves(), 0
	if slices.ContainsFunc(st.singularities, func(jump Jump) bool { return jump.At == first.From }) {
		return true
	}
	for station := 0; station < most && (s.gainTol == 0 || len(leaves) > costly); station++ {
		distance := math.Ldexp(s.Domain.Diameter()/farthest, -station)
		if station >= fewest && distance < slender*wake.Width*math.Sqrt(distance/s.Domain.Diameter()) {
			break
		}
		x := wake.along(distance)
		leaf, _ := s.mesh.Find(x)
		i, _ := slices.BinarySearch(leaves, leaf)
		if h := s.mesh.Cell(leaf).Lengths(); finer*max(h[0], h[1]) < x.Distance(first.From) && st.indicators[i].worst() > s.cellTol(st) {
			taken++
		}
	}
	return taken >= needed
}

// along returns the point at about a distance along a guide, or well before its end.
func (g Guide) along(distance float64) (x mesh.Point) {
	for _, curve := range g.Curves {
		chord := curve.From.Distance(curve.To)
		if x, _ = curve.At(min(2*distance/chord-1, 0.6)); distance < chord {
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
		if u, _ := st.of(st.u, i); !s.isExcluded(e.cell.Corners(), st.singularities) {
			changes[i] = e.displacement(u, scratch)
		}
	})
	return coarser * slices.Max(changes)
}

// awaitsBoundaryData reports whether the first few rounds are still finding the breaks of the boundary data.
func (s *Solver) awaitsBoundaryData(st *state) bool {
	const patience = 8 // rounds
	return s.rounds < patience && slices.ContainsFunc(st.indicators, func(in indicator) bool {
		return in.oscillation != nil && in.oscillation.isOnSide() && max(in.dataError[0], in.dataError[1]) > s.cellTol(st)
	})
}

// probeOf returns the point near a wake's source at which it is tested.
func (s *Solver) probeOf(wake Guide) mesh.Point { return wake.along(probeShare * s.Domain.Diameter()) }

// wakesFrom returns the thin wakes from those of the sources that are new, the longest first.
func (s *Solver) wakesFrom(sources []origin) (wakes []Guide) {
	const same, mostSources = 1e-6, 400 // of the domain's size
	// A wake this many times as long as it is wide is worth patches. A box has more to lose by them.
	slender := 25.0
	if s.Atlas.IsBox() {
		slender = 80
	}
	for _, from := range sources {
		if len(s.traced) == mostSources || slices.ContainsFunc(s.traced, func(x mesh.Point) bool { return x.Distance(from.at) < same*s.Domain.Diameter() }) {
			continue
		}
		s.traced = append(s.traced, from.at)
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
