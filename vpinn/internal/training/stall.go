package training

import "math"

// stallCounter says when refinement no longer helps. It is given a measure eₖ of the error after each round k. The round gains if
//
//	eₖ < factor·bₖ,
//
// where the baseline bₖ is eₖ₋₁ or, with fromLowest, the least of all before. The first round
// gains if its measure is finite. Refinement has stalled after patience rounds in a row without a gain.
type stallCounter struct {
	factor     float64
	patience   int
	fromLowest bool

	baseline float64
	idle     int // rounds since the latest gain
}

func newStallCounter(factor float64, patience int, fromLowest bool) stallCounter {
	return stallCounter{factor: factor, patience: patience, fromLowest: fromLowest, baseline: math.Inf(1)}
}

// observe takes the measure of a round, and reports whether that gained.
func (s *stallCounter) observe(measure float64) (gained bool) {
	gained = measure < s.factor*s.baseline
	s.idle++
	if gained {
		s.idle = 0
	}
	if s.fromLowest {
		measure = min(measure, s.baseline)
	}
	s.baseline = measure
	return gained
}

// excuse lets the latest round count as a gain.
func (s *stallCounter) excuse() { s.idle = 0 }

func (s *stallCounter) hasStalled() bool { return s.idle >= s.patience }
