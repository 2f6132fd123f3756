package formula

import (
	"math"
	"slices"
)

// A transit is a stretch of time in which a moving feature lies in a box, as when a source passes
// through the domain. The steps in time must not pass over a short one.

// transitReach is the |g| beyond which exp(−|g|) and the tails of a step hardly count.
const transitReach = 20

// Box is the least and the largest x and y.
type Box [2][2]float64

// transitSearch follows the inner value g of one feature.
type transitSearch struct {
	kind   featureKind
	code   []instruction
	slots  []int32 // that the value needs, in order
	bounds []interval
	box    Box
	whole  interval
	left   int // evaluations
	found  []interval
}

// addTransits adds the ends of the short transits of some code's features through a box.
func (s *instantSearch) addTransits(code []instruction, box Box) {
	const space = 1<<opX | 1<<opY
	uses := make([]Inputs, len(code))
	for i, in := range code {
		if in.op != opConst && in.op.arity() == 0 {
			uses[i] = 1 << in.op
		}
		for _, a := range in.args[:in.op.arity()] {
			uses[i] |= uses[a]
		}
		for _, f := range in.features {
			moves := uses[f.slot]&space != 0 && uses[f.slot]&^space == Time
			if f.kind == noFeature || f.kind == pole || !moves {
				continue
			}
			for _, transit := range s.transits(code, f, box) {
				if transit.hi-transit.lo < narrowWithin*(s.whole.hi-s.whole.lo) {
					s.times = append(s.times, transit.lo, transit.hi)
				}
			}
		}
	}
}

// transits returns those of one feature, in order.
func (s *instantSearch) transits(code []instruction, f feature, box Box) []interval {
	const mostEvaluations = 200000 // enough for some hundred transits
	search := transitSearch{
		kind: f.kind, code: code, slots: needed(code, f.slot), bounds: make([]interval, len(code)), box: box, whole: s.whole,
	}
	budget := min(mostEvaluations, s.work/len(search.slots))
	search.left = budget
	search.cover(s.whole, search.isInBoxAt(s.whole.lo), search.isInBoxAt(s.whole.hi))
	s.work -= (budget - search.left) * len(search.slots)
	return search.found
}

// needed returns a slot and those that it is made from, in order.
func needed(code []instruction, slot int32) (slots []int32) {
	marked := make([]bool, slot+1)
	marked[slot] = true
	for i := slot; i >= 0; i-- {
		if in := &code[i]; marked[i] {
			slots = append(slots, i)
			for _, a := range in.args[:in.op.arity()] {
				marked[a] = true
			}
		}
	}
	slices.Reverse(slots)
	return slots
}

// cover adds the transits in a span, given whether the feature is in the box at its ends.
func (s *transitSearch) cover(span interval, atStart, atEnd bool) {
	const ( // shares of the whole time
		longest  = 0x1p-7  // a feature that is in the box at both ends of a shorter span is taken to stay there
		shortest = 0x1p-36 // no span is cut further
	)
	share := (span.hi - span.lo) / (s.whole.hi - s.whole.lo)
	cut := span.lo + splitAt*(span.hi-span.lo)
	switch isLast := share < shortest || cut <= span.lo || cut >= span.hi || s.left <= 0; {
	case !atStart && !atEnd && (isLast || !s.mayBeInBox(span, s.box, boxHalvings)):
	case isLast || atStart && atEnd && share < longest:
		if last := len(s.found) - 1; last >= 0 && s.found[last].hi == span.lo {
			s.found[last].hi = span.hi
		} else {
			s.found = append(s.found, span)
		}
	default:
		atCut := s.isInBoxAt(cut)
		s.cover(interval{span.lo, cut}, atStart, atCut)
		s.cover(interval{cut, span.hi}, atCut, atEnd)
	}
}

// boxHalvings is how often a box is halved, to tighten the bounds of a value that has x or y more than once.
const boxHalvings = 8

func (s *transitSearch) isInBoxAt(t float64) bool {
	return s.mayBeInBox(interval{t, t}, s.box, boxHalvings)
}

// mayBeInBox reports whether the bounds on g allow the feature to be in a box at some time of a span.
func (s *transitSearch) mayBeInBox(span interval, box Box, halvings int) bool {
	b := s.bounds
	for _, slot := range s.slots {
		switch in := &s.code[slot]; {
		case in.op == opConst:
			b[slot] = between(in.value, in.value)
		case in.op == opT:
			b[slot] = span
		case in.op == opX || in.op == opY:
			b[slot] = interval{box[0][in.op-opX], box[1][in.op-opX]}
		case in.op == opMul && in.args[0] == in.args[1]:
			b[slot] = b[in.args[0]].abs().times(b[in.args[0]].abs())
		default:
			b[slot] = in.op.applyInterval(b[in.args[0]], b[in.args[1]], b[in.args[2]])
		}
	}
	s.left--
	reach := transitReach * truth(s.kind != branch)
	v := b[s.slots[len(s.slots)-1]]
	if isOutside := v.lo > reach || v.hi < -reach || math.IsNaN(v.lo); isOutside || halvings == 0 {
		return !isOutside
	}
	low, high := box, box
	k := halvings % 2
	if box[0][k] == box[1][k] {
		return s.mayBeInBox(span, box, halvings-1)
	}
	low[1][k], high[0][k] = (box[0][k]+box[1][k])/2, (box[0][k]+box[1][k])/2
	return s.mayBeInBox(span, low, halvings-1) || s.mayBeInBox(span, high, halvings-1)
}
