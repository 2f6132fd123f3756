package formula

import "math"

const (
	// splitAt is where a span is cut. It is off centre, so that the cuts do not fall in step with a period.
	splitAt = 0.4871
	// maxJumps leaves room for maxInstants: a sign jumps to zero and from it, and rounding may make it flicker.
	maxJumps = 4 * maxInstants
)

// timeFunction evaluates and bounds a node that depends on the time alone.
type timeFunction struct {
	code   []instruction // the last gives the result
	values []float64
	bounds []enclosure
	work   *int // is reduced by the instructions that are run
}

func newTimeFunction(root *node, work *int) *timeFunction {
	s := &timeFunction{work: work}
	slots := map[*node]int32{}
	for i, n := range schedule(root) {
		slots[n] = int32(i)
		s.code = append(s.code, instruction{op: n.op, args: [3]int32{slots[n.args[0]], slots[n.args[1]], slots[n.args[2]]}})
		s.values = append(s.values, n.value)
		s.bounds = append(s.bounds, between(n.value, n.value).flat())
	}
	return s
}

func (s *timeFunction) at(t float64) float64 {
	v := s.values
	for i := range s.code {
		switch in := &s.code[i]; in.op {
		case opConst:
		case opT:
			v[i] = t
		default:
			v[i] = in.op.apply(v[in.args[0]], v[in.args[1]], v[in.args[2]])
		}
	}
	*s.work -= len(v)
	return v[len(v)-1]
}

func (s *timeFunction) on(span interval) interval {
	e := s.bounds
	for i := range s.code {
		switch in := &s.code[i]; in.op {
		case opConst:
		case opT:
			e[i] = enclosure{interval: span, mid: (span.lo + span.hi) / 2, du: (span.hi - span.lo) / 2}
		default:
			e[i].set(in.op, &e[in.args[0]], &e[in.args[1]], &e[in.args[2]])
		}
	}
	*s.work -= len(e)
	return e[len(e)-1].interval
}

// jump is a pair of neighbouring times, and the different values of a function at them.
type jump struct {
	interval
	before, after float64
}

// shortestSpan returns the share of the whole time below which a span with equal values at its ends is taken to have no
// jump. Where the two sides of a comparison are equal or tangent, no bound ever ends the bisection. So the
// share starts below the rounding of t, and doubles as the splits that have found nothing add up.
func shortestSpan(fruitlessSplits int) float64 {
	const finest, coarsest, splitsToDouble = -60, -14, 256 // the first two are powers of 2
	return math.Ldexp(1, min(finest+fruitlessSplits/splitsToDouble, coarsest))
}

// jumps returns the jumps of a piecewise constant function in order, by bisecting
// each span on which its bounds do not show it to be constant.
func (s *timeFunction) jumps(whole interval) (found []jump, err error) {
	open := []jump{{whole, s.at(whole.lo), s.at(whole.hi)}}
	fruitless := 0 // splits since the last jump
	for len(open) > 0 {
		switch {
		case len(found) > maxJumps:
			return nil, errManyInstants
		case *s.work < 0:
			return nil, errInstantWork
		}
		j := open[len(open)-1]
		open = open[:len(open)-1]
		cut := j.lo + splitAt*(j.hi-j.lo)
		isLast := cut <= j.lo || j.hi <= cut
		if j.before == j.after || math.IsNaN(j.before) && math.IsNaN(j.after) {
			if isLast || j.hi-j.lo < shortestSpan(fruitless)*(whole.hi-whole.lo) {
				continue
			}
			if bounds := s.on(j.interval); bounds.lo == bounds.hi {
				continue
			}
			fruitless++
		} else if isLast {
			found = append(found, j)
			fruitless = 0
			continue
		}
		value := s.at(cut)
		open = append(open, jump{interval{cut, j.hi}, value, j.after}, jump{interval{j.lo, cut}, j.before, value})
	}
	return found, nil
}
