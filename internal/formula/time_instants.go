package formula

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
)

const (
	// maxInstants is stated in docs/problem-file.md.
	maxInstants = 10000
	// maxInstantWork bounds the instructions that are run to find them, to a few seconds.
	maxInstantWork = 1 << 28
	// sameInstant is the distance, relative to the largest time, within which instants differ only by rounding.
	sameInstant = 0x1p-48
	// narrowWithin is half of the widest gap between six Gauss points. A bell or a step
	// is narrow if it is sharp within that share of the whole time from its centre.
	narrowWithin = 0.12
)

var (
	errManyInstants = fmt.Errorf("the formulas switch or peak at more than %d instants, the limit; "+
		"shorten the time, or use the mean of what switches fastest", maxInstants)
	errInstantWork = errors.New("the search for the instants at which the formulas switch is too long; " +
		"shorten the time, or simplify the conditions on t")
)

// Instants returns the times between start and end, in order, at which a part of the formulas that
// depends on t alone is abrupt: where it jumps or has a kink, and the centres of its narrow bells and steps.
// Those parts are the features of sharp_features.go. It adds the ends of the short transits through each box.
func Instants(start, end float64, boxes []Box, formulas ...Expr) ([]float64, error) {
	s := instantSearch{graph: newGraph(), whole: interval{start, end}, work: maxInstantWork}
	code := compileFeatures(formulas).code
	nodes, summands := timeParts(code)
	for _, in := range code {
		for _, f := range in.features {
			g := nodes[f.slot]
			isFlatPower := f.kind == pole && in.op == opPow && code[in.args[1]].value > sharpRange // at its zero
			switch {
			case f.kind == growth && g == nil && summands[f.slot] != nil: // exp(a + b) has the factor exp a
				s.addTurns(growth, summands[f.slot])
			case f.kind == noFeature || g == nil || isFlatPower:
				continue
			case f.kind == branch:
				s.addSwitches(in.op, []*node{nodes[in.args[0]], nodes[in.args[1]]}[:in.op.arity()], g)
			default:
				s.addZeros(f.kind, g)
				s.addTurns(f.kind, g)
			}
			s.merge()
			if s.err != nil {
				return nil, s.err
			}
		}
	}
	for _, box := range boxes {
		s.addTransits(code, box)
	}
	s.merge()
	return s.times, s.err
}

// timeParts returns the node of each slot that depends on nothing but t, and for
// every slot the sum of its summands that do. Where there is none it is nil.
func timeParts(code []instruction) (nodes, summands []*node) {
	nodes, summands = make([]*node, len(code)), make([]*node, len(code))
	zero := &node{}
	for i, in := range code {
		operands := []*node{nodes[in.args[0]], nodes[in.args[1]], nodes[in.args[2]]}[:in.op.arity()]
		isOfTime := in.op == opConst || in.op == opT || len(operands) > 0 && !slices.Contains(operands, nil)
		// A factor of t alone multiplies each summand of the other.
		distributes := in.op == opMul && operands[0] != nil || (in.op == opMul || in.op == opDiv) && operands[1] != nil
		switch a, b := summands[in.args[0]], summands[in.args[1]]; {
		case isOfTime:
			nodes[i] = detached(in.op, operands...)
			nodes[i].value = in.value
			summands[i] = nodes[i]
		case a == nil && b == nil:
		case in.op == opNeg:
			summands[i] = detached(opNeg, a)
		case in.op == opAdd || in.op == opSub:
			summands[i] = detached(in.op, cmp.Or(a, zero), cmp.Or(b, zero))
		case a != nil && b != nil && distributes:
			summands[i] = detached(in.op, a, b)
		}
	}
	return nodes, summands
}

// instantSearch keeps its first error, and then finds nothing more.
type instantSearch struct {
	graph *graph // of derivatives, which do not count against the limit of a Scope
	whole interval
	times []float64
	work  int // left
	err   error
}

func (s *instantSearch) jumps(n *node) (found []jump) {
	if s.err == nil {
		found, s.err = newTimeFunction(n, &s.work).jumps(s.whole)
	}
	return found
}

// addSwitches adds the times at which o(operands) passes to another branch, which is at a zero of g.
func (s *instantSearch) addSwitches(o op, operands []*node, g *node) {
	switch {
	case o == opMod:
		s.addSwitches(opFloor, []*node{detached(opDiv, operands...)}, g)
	case o == opFloor || o == opCeil:
		for _, j := range s.jumps(detached(o, operands...)) {
			s.times = append(s.times, roundest(j.lo, j.hi))
		}
	case o == opSign || o.compares():
		for _, j := range s.jumps(detached(opSign, g)) {
			if o.apply(j.before, 0, 0) != o.apply(j.after, 0, 0) {
				s.times = append(s.times, j.zero())
			}
		}
	default:
		for _, c := range s.crossings(g) {
			s.times = append(s.times, c.time)
		}
	}
}

// zero returns the end of a sign's jump that stands for the zero of its argument.
func (j jump) zero() float64 {
	switch {
	case j.before == 0:
		return j.lo
	case j.after == 0:
		return j.hi
	}
	return roundest(j.lo, j.hi)
}

// crossing is a time at which a value takes the opposite sign.
type crossing struct{ time, sign float64 }

// crossings returns the changes of a node's sign. Where it is zero for a while between its signs, the time is the middle of that.
func (s *instantSearch) crossings(n *node) (found []crossing) {
	var last jump
	for _, j := range s.jumps(detached(opSign, n)) {
		switch {
		case j.before*j.after < 0:
			found = append(found, crossing{j.zero(), j.after})
		case j.before == 0 && last.before*j.after < 0:
			found = append(found, crossing{(last.hi + j.lo) / 2, j.after})
		}
		last = j
	}
	return found
}

// addZeros adds the centres of narrow steps and bells at which a feature's inner value v changes sign.
func (s *instantSearch) addZeros(kind featureKind, v *node) {
	values := newTimeFunction(v, &s.work)
	for _, zero := range s.crossings(v) {
		s.addIfNarrow(kind, values, zero.time)
	}
}

// addTurns adds the centres of those at which v turns: where |v| is least and, for exp v, where v is greatest.
func (s *instantSearch) addTurns(kind featureKind, v *node) {
	values := newTimeFunction(v, &s.work)
	slope := s.graph.diff(v, T)
	if s.graph.full {
		s.err = errTooLarge
	}
	for _, turn := range s.crossings(slope) {
		value := values.at(turn.time)
		isLeast := value*turn.sign >= 0 && (kind == pole || math.Abs(value) < stepReach)
		if isLeast || kind == growth && turn.sign < 0 && value > -growthReach {
			s.addIfNarrow(kind, values, turn.time)
		}
	}
}

// addIfNarrow adds a time if the feature is sharp near it.
func (s *instantSearch) addIfNarrow(kind featureKind, v *timeFunction, t float64) {
	reach := narrowWithin * (s.whole.hi - s.whole.lo)
	around := v.on(interval{max(t-reach, s.whole.lo), min(t+reach, s.whole.hi)})
	if kind == pole {
		around = between(math.Abs(v.at(t)), around.abs().hi) // another pole nearby does not count
	}
	if kind.sharp(around) {
		s.times = append(s.times, t)
	}
}

// merge sorts the times, drops those at the ends, and keeps the roundest of any that differ only by rounding.
func (s *instantSearch) merge() {
	tolerance := sameInstant * s.whole.abs().hi
	slices.Sort(s.times)
	kept := s.times[:0]
	for _, t := range s.times {
		switch last := len(kept) - 1; {
		case t-s.whole.lo <= tolerance || s.whole.hi-t <= tolerance:
		case last >= 0 && t-kept[last] <= tolerance:
			kept[last] = roundest(kept[last], t)
		default:
			kept = append(kept, t+0) // without −0
		}
	}
	s.times = kept
	if len(kept) > maxInstants {
		s.err = errManyInstants
	}
}

// roundest returns the number with fewer decimal digits, or else the second.
func roundest(a, b float64) float64 {
	if len(strconv.FormatFloat(a, 'e', -1, 64)) < len(strconv.FormatFloat(b, 'e', -1, 64)) {
		return a
	}
	return b
}
