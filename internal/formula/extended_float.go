package formula

import (
	"math"

	"github.com/hpvpinn/hpvpinn/internal/num"
)

// extended is frac·2^exp: a float64 whose exponent does not run out. Zero,
// infinities and NaN have exp = 0.
type extended struct{ frac, exp float64 }

const (
	// beyondFloat is a binary exponent at which every fraction has overflowed or underflowed.
	beyondFloat = 1100
	// asymptotic is the |t| beyond which e^(−|t|) is lost beside 1.
	asymptotic = 40
)

// extend converts a float64, exactly.
func extend(v float64) extended { return scaled(v, 0) }

// scaled returns v·2^exp for a whole number exp.
func scaled(v, exp float64) extended {
	if v == 0 || !num.Finite(v) {
		return extended{v, 0}
	}
	frac, shift := math.Frexp(v)
	return extended{frac, exp + float64(shift)}
}

// exp2 returns 2^t.
func exp2(t float64) extended {
	if !num.Finite(t) {
		return extend(math.Exp2(t))
	}
	whole, rest := math.Modf(t)
	return scaled(math.Exp2(rest), whole)
}

func (w extended) float() float64 { return w.over(0) }

// over returns w/2^exp.
func (w extended) over(exp float64) float64 {
	return math.Ldexp(w.frac, int(max(-beyondFloat, min(w.exp-exp, beyondFloat))))
}

// log2 returns the binary logarithm of |w|.
func (w extended) log2() float64 { return math.Log2(math.Abs(w.frac)) + w.exp }

// applyExtended is apply in extended numbers. Since nothing underflows here, a factor
// of zero is a true zero, and it wins over a singular one: the derivatives of
// x·√x and exp(−1/x²) are 0 at 0.
func (o op) applyExtended(a, b, c extended) extended {
	switch o {
	case opWhere:
		if a.frac != 0 {
			return b
		}
		return c
	case opMul:
		if a.frac == 0 || b.frac == 0 {
			return extended{}
		}
		return scaled(a.frac*b.frac, a.exp+b.exp)
	case opDiv:
		if a.frac == 0 {
			return extended{}
		}
		return scaled(a.frac/b.frac, a.exp-b.exp)
	case opPow:
		return a.pow(b.float())
	case opMod:
		return extend(o.apply(a.float(), b.float(), 0))
	case opSqrt:
		return a.pow(0.5)
	case opNeg, opAbs:
		return extended{unary[o](a.frac), a.exp}
	case opAdd, opSub, opMin, opMax, opHypot: // homogeneous of degree 1
		exp := commonExp(a, b)
		return scaled(o.apply(a.over(exp), b.over(exp), 0), exp)
	case opAtan2, opLess, opLessEq, opEqual, opUnequal: // of degree 0
		exp := commonExp(a, b)
		return extend(o.apply(a.over(exp), b.over(exp), 0))
	}
	t := a.float()
	if math.Abs(t) > asymptotic {
		growth := math.Abs(t) * math.Log2E
		switch o {
		case opExp:
			return exp2(t * math.Log2E)
		case opExpm1:
			return opSub.applyExtended(exp2(t*math.Log2E), extend(1), c)
		case opCosh:
			return exp2(growth - 1)
		case opSinh:
			return opMul.applyExtended(extend(sign(t)), exp2(growth-1), c)
		}
	}
	return extend(unary[o](t))
}

// commonExp returns the exponent of the larger of a and b.
func commonExp(a, b extended) float64 {
	if a.frac == 0 || b.frac == 0 {
		return a.exp + b.exp
	}
	return max(a.exp, b.exp)
}

func (w extended) pow(p float64) extended {
	if v := math.Pow(w.float(), p); w.frac == 0 || !num.Finite(w.frac) || v != 0 && num.Finite(v) {
		return extend(v)
	}
	size := exp2(p * w.log2())
	return scaled(size.frac*math.Pow(sign(w.frac), p), size.exp)
}
