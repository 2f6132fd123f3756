package formula

import "math"

// interval bounds the values of a node, other than NaN, up to rounding. Its
// ends may be infinite and are never NaN.
type interval struct{ lo, hi float64 }

var allReals = interval{math.Inf(-1), math.Inf(1)}

// between returns the interval with these ends, or all reals if one is NaN.
func between(a, b float64) interval {
	switch {
	case a <= b:
		return interval{a, b}
	case b < a:
		return interval{b, a}
	}
	return allReals
}

func (a interval) hull(b interval) interval { return interval{min(a.lo, b.lo), max(a.hi, b.hi)} }

func (a interval) holds(v float64) bool { return a.lo <= v && v <= a.hi }

func (a interval) abs() interval { return interval{max(a.lo, -a.hi, 0), max(-a.lo, a.hi)} }

// scale returns s·a. As in extended numbers, zero wins over infinity.
func (a interval) scale(s float64) interval {
	times := func(v float64) float64 {
		if v == 0 || s == 0 {
			return 0
		}
		return v * s
	}
	return between(times(a.lo), times(a.hi))
}

func (a interval) times(b interval) interval { return a.scale(b.lo).hull(a.scale(b.hi)) }

func (a interval) inverse() interval {
	switch {
	case !a.holds(0):
		return interval{1 / a.hi, 1 / a.lo}
	case a.lo == 0 && a.hi > 0:
		return interval{1 / a.hi, allReals.hi}
	case a.hi == 0 && a.lo < 0:
		return interval{allReals.lo, 1 / a.lo}
	}
	return allReals
}

// monotone returns f(a) for an f that is monotone on its domain [lo, hi].
func (a interval) monotone(f func(float64) float64, lo, hi float64) interval {
	return between(f(min(max(a.lo, lo), hi)), f(min(max(a.hi, lo), hi)))
}

// meets reports whether a holds phase + k·period for a whole k.
func (a interval) meets(phase, period float64) bool {
	return math.Ceil((a.lo-phase)/period) <= (a.hi-phase)/period
}

// wave returns f(a) for the sine or cosine, which is 1 at crest.
func (a interval) wave(f func(float64) float64, crest float64) interval {
	r := between(f(a.lo), f(a.hi))
	if a.meets(crest, 2*math.Pi) {
		r.hi = 1
	}
	if a.meets(crest+math.Pi, 2*math.Pi) {
		r.lo = -1
	}
	return r
}

func (a interval) pow(b interval) interval {
	ofBase := func(t interval) interval {
		r := between(math.Pow(t.lo, b.lo), math.Pow(t.hi, b.lo))
		if b.lo == b.hi {
			return r
		}
		return r.hull(between(math.Pow(t.lo, b.hi), math.Pow(t.hi, b.hi)))
	}
	positive := interval{max(a.lo, 0), max(a.hi, 0)}
	if a.lo >= 0 || !b.meets(0, 1) { // a negative base needs a whole exponent
		return ofBase(positive)
	}
	r := ofBase(a.abs())
	switch {
	case b.lo == b.hi && math.Mod(b.lo, 2) == 0:
		return r
	case b.lo == b.hi && a.hi < 0:
		return r.scale(-1)
	}
	return interval{-r.hi, r.hi}
}

// mod returns the remainders of a/b. Where the quotient q is constant they are a − q·b, which is extreme at corners.
func (a interval) mod(b interval) interval {
	whole := b.hull(interval{})
	if b.holds(0) {
		return whole
	}
	quotient, first := divide(a.lo, b.lo)
	r := between(first, first)
	for _, corner := range [...][2]float64{{a.lo, b.hi}, {a.hi, b.lo}, {a.hi, b.hi}} {
		q, remainder := divide(corner[0], corner[1])
		if q != quotient || math.IsNaN(remainder) {
			return whole
		}
		r = r.hull(interval{remainder, remainder})
	}
	return r
}

// decided returns the values of a condition.
func decided(always, ever bool) interval { return interval{truth(always), truth(ever)} }

// applyInterval is apply in intervals. A comparison ignores the points at which
// an operand is NaN.
func (o op) applyInterval(a, b, c interval) interval {
	f := unary[o]
	inf := math.Inf(1)
	switch o {
	case opWhere:
		if !a.holds(0) {
			return b
		}
		if a.lo == a.hi {
			return c
		}
		return b.hull(c)
	case opAdd:
		return between(a.lo+b.lo, a.hi+b.hi)
	case opSub:
		return between(a.lo-b.hi, a.hi-b.lo)
	case opMul:
		return a.times(b)
	case opDiv:
		return a.times(b.inverse())
	case opPow:
		return a.pow(b)
	case opMod:
		return a.mod(b)
	case opHypot:
		a, b = a.abs(), b.abs()
		fallthrough
	case opMin, opMax:
		return interval{o.apply(a.lo, b.lo, 0), o.apply(a.hi, b.hi, 0)}
	case opAtan2:
		if a.holds(0) && b.lo <= 0 { // the cut
			return interval{-math.Pi, math.Pi}
		}
		bottom := between(math.Atan2(a.lo, b.lo), math.Atan2(a.lo, b.hi))
		return bottom.hull(between(math.Atan2(a.hi, b.lo), math.Atan2(a.hi, b.hi)))
	case opLess:
		return decided(a.hi < b.lo, a.lo < b.hi)
	case opLessEq:
		return decided(a.hi <= b.lo, a.lo <= b.hi)
	case opEqual:
		return decided(a == b && a.lo == a.hi, a.lo <= b.hi && b.lo <= a.hi)
	case opUnequal:
		return decided(a.lo > b.hi || b.lo > a.hi, a != b || a.lo != a.hi)
	case opAbs, opCosh, opSech:
		a = a.abs()
	case opSqrt, opLog, opLog2, opLog10:
		return a.monotone(f, 0, inf)
	case opLog1p:
		return a.monotone(f, -1, inf)
	case opAcosh:
		return a.monotone(f, 1, inf)
	case opAsin, opAcos, opAtanh:
		return a.monotone(f, -1, 1)
	case opSin:
		return a.wave(f, math.Pi/2)
	case opCos:
		return a.wave(f, 0)
	case opSec:
		return opCos.applyInterval(a, b, c).inverse()
	case opCsc:
		return opSin.applyInterval(a, b, c).inverse()
	case opCsch:
		return opSinh.applyInterval(a, b, c).inverse()
	case opCoth:
		return opTanh.applyInterval(a, b, c).inverse()
	case opTan, opCot:
		if pole := truth(o == opTan) * math.Pi / 2; a.meets(pole, math.Pi) {
			return allReals
		}
	}
	return between(f(a.lo), f(a.hi))
}
