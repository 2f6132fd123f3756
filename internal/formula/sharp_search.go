package formula

import (
	"math"
	"slices"
)

const (
	// resolution is the least side of a box, relative to its coordinates: 64 roundings.
	resolution = 0x1p-46
	// peakTolerance is the part of a peak's height that a search may leave.
	peakTolerance = 1.0 / 8
	// A derivative of a bell is zero at its peak, and largest on its shoulders.
	// r·exp(−r²) peaks at nearShoulder below the top of the exponent, r⁴·exp(−r²)
	// at farShoulder, and r/(1 + r²)² near poleShoulder times the least divisor.
	nearShoulder, farShoulder, poleShoulder = 0.5, 2, 1.5
	// callerSpeedup is about how much quicker a compiled formula is than an evaluation here.
	callerSpeedup = 4
)

// alongRidge is where points lie on an axis that g does not depend on. They are
// inside and not symmetric, as other factors often vanish at the ends or the middle.
var alongRidge = [...]float64{0.13, 0.46, 0.81}

// search collects the points of a box, one feature at a time. For each sign it maximises v = sign·g, where g is the
// feature's inner value, and then walks from that peak toward the border, to where the formula changes most.
type search struct {
	eval   *evaluator
	whole  box
	points [][2]float64
	work   int // the instructions that may still be evaluated

	// The rest is about the feature in hand.
	feature feature
	program []int32 // the slots that g needs, in order
	needed  []bool  // by slot, while program is built
	free    [2]bool // the axes that have length and that g does not depend on
	box     box     // whole, with no length along the free axes
	centre  sample
	border  []sample // the corners, and then the ends of the axes through the peak
	corners int
	sign    float64
	open    []candidate // by rising bound
}

// sample is g at a point.
type sample struct {
	at [2]float64
	g  float64
}

func newSearch(eval *evaluator) *search {
	return &search{eval: eval, needed: make([]bool, len(eval.code))}
}

// reset starts on another box.
func (s *search) reset(b box) {
	s.whole = b
	s.points = s.points[:0]
	s.work = maxProbeWork
}

// begin starts on another feature.
func (s *search) begin(f feature) {
	e := s.eval
	s.feature = f
	s.program = s.program[:0]
	s.require(f.slot)
	e.followsU = e.chart.U != nil && s.needed[U]
	s.box = s.whole
	for axis := range s.free {
		s.free[axis] = !e.isMapped() && !s.needed[e.chart.coordinate(axis)] && s.box.lo[axis] < s.box.hi[axis]
		if s.free[axis] {
			s.box.hi[axis] = s.box.lo[axis]
		}
	}
	clear(s.needed[:numArguments])
	for _, slot := range s.program {
		s.needed[slot] = false
	}
	s.border = s.border[:0]
	s.extendBorder(s.box.vertices())
	s.corners = len(s.border)
	s.centre = s.sample(midpoint(s.box.lo, s.box.hi))
}

// require appends to the program what a slot needs.
func (s *search) require(slot int32) {
	in := &s.eval.code[slot]
	if in.op == opConst || in.op == opRegion || s.needed[slot] {
		return
	}
	s.needed[slot] = true
	if in.op == opTable {
		s.require(X)
		s.require(Y)
	}
	if in.varies() {
		for _, a := range in.args[:in.op.arity()] {
			s.require(a)
		}
		s.program = append(s.program, slot)
	}
}

func (s *search) sample(at [2]float64) sample {
	s.eval.setPoint(at)
	for _, slot := range s.program {
		s.eval.evaluate(slot)
	}
	s.work -= len(s.program) + 1
	return sample{at, s.eval.values[s.feature.slot]}
}

func (s *search) extendBorder(points [4][2]float64) {
	for _, at := range points {
		if !slices.ContainsFunc(s.border, func(known sample) bool { return known.at == at }) {
			s.border = append(s.border, s.sample(at))
		}
	}
}

// addExtreme adds the peak of v = sign·g and the points around it. It reports whether v reaches the feature's cutoff.
func (s *search) addExtreme(sign float64, mayBeWedge bool) bool {
	s.sign = sign
	s.border = s.border[:s.corners]
	peak := s.maximise(splitBudget(len(s.program), s.eval.isMapped(), mayBeWedge))
	if !(sign*peak.g >= s.feature.kind.cutoff()) {
		return false
	}
	b := s.box
	x, y := peak.at[0], peak.at[1]
	s.extendBorder([...][2]float64{{b.lo[0], y}, {b.hi[0], y}, {x, b.lo[1]}, {x, b.hi[1]}})
	s.addAround(peak)
	return true
}

// cutoff returns the v below which a feature of this kind does nothing.
func (k featureKind) cutoff() float64 {
	switch k {
	case branch:
		return 0
	case step:
		return -stepReach
	case growth:
		return -growthReach
	}
	return math.Inf(-1)
}

// addAround adds a peak of v, its shoulders, and the zeros of g around it.
func (s *search) addAround(peak sample) {
	kind := s.feature.kind
	v := s.sign * peak.g
	s.add(peak.at)
	switch {
	case kind == overlap:
		if v > 0 {
			s.addLevel(peak, v*math.Exp(-nearShoulder), v*peakTolerance)
		}
	case kind == pole && v < 0:
		s.addLevel(peak, v*poleShoulder, -v*peakTolerance)
	case kind == pole || kind == branch:
		s.addLevel(peak, 0, 0)
	default:
		if kind == growth && s.sign > 0 && v > 0 {
			s.addLevel(peak, v-nearShoulder, peakTolerance)
		}
		for _, drop := range [...]float64{0, nearShoulder, farShoulder} {
			s.addLevel(peak, min(v, 0)-drop, peakTolerance)
		}
	}
}

// addLevel adds the points at which v falls to a level, on the way from the peak to each lower point of the border.
func (s *search) addLevel(peak sample, level, tolerance float64) {
	if !(s.sign*peak.g > level) {
		return
	}
	for _, end := range s.border {
		if !(s.sign*end.g >= level) {
			s.bisect(peak.at, end.at, level, tolerance)
		}
	}
}

// bisect adds the point between a peak and an end at which v is within a tolerance of a level. At a jump, or with
// no tolerance, it adds the points on both sides, which finds (x > a) − (x > b), and one halfway to the peak.
func (s *search) bisect(peak, end [2]float64, level, tolerance float64) {
	above, below := peak, end
	for width := 1.0; width > resolution && s.work > 0; width /= 2 {
		middle := s.sample(midpoint(above, below))
		switch excess := s.sign*middle.g - level; {
		case math.Abs(excess) < tolerance:
			s.add(middle.at)
			return
		case excess > 0:
			above = middle.at
		default:
			below = middle.at
		}
	}
	s.add(above)
	s.add(below)
	s.add(midpoint(above, peak))
}

// add records a point, or several along a free axis. The caller's evaluation of each counts as work.
func (s *search) add(at [2]float64) {
	axis := slices.Index(s.free[:], true)
	for _, part := range alongRidge {
		if axis >= 0 {
			at[axis] = s.whole.lo[axis] + part*(s.whole.hi[axis]-s.whole.lo[axis])
		}
		s.points = append(s.points, at)
		s.work -= len(s.eval.code) / callerSpeedup
		if axis < 0 {
			return
		}
	}
}
