package formula

import (
	"math"
	"math/rand/v2"
	"slices"
	"sort"
)

const (
	// inwardSplits prefer the half towards the centre, so that a ridge is met
	// inside the box and not at its edge, where other factors often vanish.
	inwardSplits = 6
	// diveLoss is the part of its bound that a box may lose by a split and still be
	// followed. Overestimates of O(h²) lose 3/4.
	diveLoss = 7.0 / 8
)

// splitBudget returns how many boxes maximise may split, for an inner value of some number of instructions.
func splitBudget(instructions int, isMapped, mayBeWedge bool) int {
	const (
		// A patch of 1e-7 takes 50 splits, and some thousands if its sides meet at an angle of 1°.
		// Short programs, for which splits are cheap, get those thousands.
		baseSplits, extraWork = 400, 60000
		// A mapped cell often has a jump along its side, where no bound is tight enough to end
		// the search. So a value that has no wedge to creep along gets fewer splits there.
		mappedSplits = 300
	)
	if isMapped && !mayBeWedge {
		return mappedSplits
	}
	return baseSplits + extraWork/(instructions+1)
}

// incumbent is the best of the samples so far, with the range of v = sign·g among them.
type incumbent struct {
	kind        featureKind
	sign        float64
	peak        sample
	best, worst float64
}

// offer takes a sample into account, and returns its v.
func (in *incumbent) offer(s sample) float64 {
	v := in.sign * s.g
	if v > in.best {
		in.peak = s
		in.best = v
	}
	if v < in.worst {
		in.worst = v
	}
	return v
}

// tolerance returns by how much v may exceed the best value found. An exponent or the argument of a
// step counts by its differences, a product against its range, and all else against its size.
func (in *incumbent) tolerance() float64 {
	switch {
	case math.IsInf(in.best, 0):
		return 0
	case in.kind == overlap && !math.IsInf(in.worst, 0):
		return peakTolerance * (in.best - in.worst)
	case in.kind == growth && in.sign > 0:
		return peakTolerance
	case in.kind == growth || in.kind == step:
		return peakTolerance * max(1, in.best)
	}
	return peakTolerance * math.Abs(in.best)
}

// mayBeBeatenIn reports whether a box is worth searching.
func (in *incumbent) mayBeBeatenIn(c candidate) bool {
	return c.bound >= in.kind.cutoff() && c.bound > in.best+in.tolerance()
}

// candidate is a box with an upper bound of v on it.
type candidate struct {
	box
	bound float64
}

func (s *search) bound(b box) candidate {
	s.eval.setBox(b)
	for _, slot := range s.program {
		s.eval.enclose(slot)
	}
	s.work -= len(s.program) + 1
	g := &s.eval.bounds[s.feature.slot]
	return candidate{b, max(s.sign*g.lo, s.sign*g.hi)}
}

// maximise returns a point at which v is near its largest, by branch and bound. It dives into one half of a box while
// the bound holds up, since best-first alone would cover the whole length of a ridge before it reached the top.
func (s *search) maximise(maxSplits int) sample {
	found := incumbent{kind: s.feature.kind, sign: s.sign, peak: s.centre, best: math.Inf(-1), worst: math.Inf(1)}
	found.offer(s.centre)
	for _, corner := range s.border {
		found.offer(corner)
	}
	s.open = s.open[:0]
	var coin rand.PCG
	current := s.bound(s.box)
	for splits := 0; splits < maxSplits && s.work > 0 && found.mayBeBeatenIn(current); splits++ {
		halves, ok := current.split(s.centre.at)
		if !ok { // at a pole or a jump, where the bound may never be reached
			for _, at := range current.vertices() {
				found.offer(s.sample(at))
			}
			break
		}
		// Ties go to the first half. A fixed order would creep along the outside of an edge.
		if splits >= inwardSplits && coin.Uint64()&1 == 0 {
			halves[0], halves[1] = halves[1], halves[0]
		}
		if half, ok := s.dive(halves, current.bound, &found); ok && found.mayBeBeatenIn(half) {
			current = half
			continue
		}
		last := len(s.open) - 1
		if last < 0 {
			break
		}
		current = s.open[last]
		s.open = s.open[:last]
	}
	return found.peak
}

// dive returns the half to follow: of those that keep enough of the whole's bound, the one with the
// higher centre. Any other half that is worth searching becomes an open box.
func (s *search) dive(halves [2]box, wholeBound float64, found *incumbent) (chosen candidate, ok bool) {
	least := min(wholeBound, math.MaxFloat64)
	least -= diveLoss * math.Abs(least)
	var height float64 // v at the centre of the chosen half
	for _, half := range halves {
		c := s.bound(half)
		if !found.mayBeBeatenIn(c) {
			continue
		}
		v := found.offer(s.sample(midpoint(c.lo, c.hi)))
		if c.bound < least || ok && !(v > height) {
			s.push(c)
			continue
		}
		if ok {
			s.push(chosen)
		}
		chosen, ok = c, true
		height = v
	}
	return chosen, ok
}

// push opens a box. Of equal bounds the latest is taken first.
func (s *search) push(c candidate) {
	s.open = slices.Insert(s.open, sort.Search(len(s.open), func(i int) bool { return s.open[i].bound > c.bound }), c)
}

// box is a rectangle in the coordinates of a chart.
type box struct{ lo, hi [2]float64 }

func midpoint(a, b [2]float64) [2]float64 { return [2]float64{(a[0] + b[0]) / 2, (a[1] + b[1]) / 2} }

func (b box) vertices() [4][2]float64 {
	return [...][2]float64{b.lo, {b.hi[0], b.lo[1]}, {b.lo[0], b.hi[1]}, b.hi}
}

// split halves the longest side that is above the resolution. The first half is towards a point.
func (b box) split(towards [2]float64) (halves [2]box, ok bool) {
	axis, longest := 0, 0.0
	for i := range b.lo {
		// A box that ends at zero is held to the scale of the point, or it would shrink for ever.
		scale := max(math.Abs(b.lo[i]), math.Abs(b.hi[i]), math.Abs(towards[i]))
		if side := b.hi[i] - b.lo[i]; side > longest && side > resolution*scale {
			axis, longest = i, side
		}
	}
	near, far := b, b
	mid := b.lo[axis] + longest/2
	near.hi[axis], far.lo[axis] = mid, mid
	if towards[axis] > mid {
		near, far = far, near
	}
	return [2]box{near, far}, longest > 0
}
