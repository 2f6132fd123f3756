package main

import "math"

// functions gives each function that a loop may call: the Go function for
// portable code, and a form without branches for vectors.
var functions = map[string]struct {
	portable string
	vector   func(expr) expr
}{
	"Atan": {"math.Atan", vectorAtan},
	"Log":  {"scalarLog", vectorLog},
	"Exp":  {"scalarExp", vectorExp},
	"Tanh": {"math.Tanh", vectorTanh},
	"Sin":  {"math.Sin", vectorSin},
	"Cos":  {"math.Cos", vectorCos},
	// For arguments known to be positive, normal and finite.
	"LogOfNormal": {"math.Log", func(x expr) expr { return logOfNormal(x, zero) }},
}

// lower replaces the calls in x by their vector forms.
func lower(x expr) expr {
	n := *x
	for i, arg := range x.inputs() {
		n.args[i] = lower(arg)
	}
	if n.op == opCall {
		return functions[n.name].vector(n.args[0])
	}
	return intern(n)
}

func less(a, b expr) expr   { return apply(opLess, a, b) }
func and(a, b expr) expr    { return apply(opAnd, a, b) }
func andNot(a, b expr) expr { return apply(opAndNot, a, b) }
func or(a, b expr) expr     { return apply(opOr, a, b) }
func xor(a, b expr) expr    { return apply(opXor, a, b) }

func shift(op opcode, x expr, count uint64) expr {
	return intern(node{op: op, args: [3]expr{x}, bits: count})
}

var signBit = bits(1 << 63)

func abs(x expr) expr { return andNot(signBit, x) }

func horner(coef []float64, x expr) expr {
	if len(coef) == 1 {
		return num(coef[0])
	}
	return add(num(coef[0]), mul(horner(coef[1:], x), x))
}

// Adding rounder to a small number rounds it to an integer, which the sum also
// holds in its low bits.
const rounder = 3 << 51

// Constants as the sum of two doubles.
const (
	ln2High = 0x1.62e42fefa39efp-1
	ln2Low  = math.Ln2 - ln2High
	piHigh  = 0x1.921fb54442d18p+1
	piLow   = math.Pi - piHigh
)

func round(x expr) expr { return sub(add(num(rounder), x), num(rounder)) }

// reduce writes x = k·(high+low) + r, with k the nearest integer.
func reduce(x expr, high, low float64) (k, r expr) {
	k = round(mul(x, num(1/high)))
	return k, sub(sub(x, mul(k, num(high))), mul(k, num(low)))
}

// pow2 returns 2ᵏ for an integer k in the normal range.
func pow2(k expr) expr { return shift(opShiftLeft, add(k, num(rounder+1023)), 52) }

// vectorAtan reduces a = |x| to t = a, (a−1)/(a+1) or −1/a, with the cuts at ½
// and 2, between which a−1 is exact.
func vectorAtan(x expr) expr {
	a := abs(x)
	aboveHalf, aboveTwo := less(num(0.5), a), less(two, a)
	t := div(sub(andNot(aboveTwo, a), and(aboveHalf, one)), add(and(aboveHalf, a), andNot(aboveTwo, one)))
	z := mul(t, t)
	reduced := add(t, mul(horner(atanPoly, z), mul(t, z)))
	base := add(and(aboveHalf, num(math.Pi/4)), and(aboveTwo, num(math.Pi/4)))
	return or(add(reduced, base), and(signBit, x))
}

// logOfNormal returns log(x/2ᵉ). With x = 2ᵏ(1+f), √½ ≤ 1+f < √2 and
// s = f/(2+f), log(1+f) = 2 atanh s and 2s = f − sf. The result is finite for any x.
func logOfNormal(x, e expr) expr {
	rootHalf := math.Float64bits(math.Sqrt2 / 2)
	moved := apply(opAddBits, x, bits(math.Float64bits(1)-rootHalf))
	m := apply(opAddBits, and(moved, bits(1<<52-1)), bits(rootHalf))
	k := sub(sub(or(shift(opShiftRight, moved, 52), num(1<<52)), num(1<<52+1023)), e)
	f := sub(m, one)
	s := div(f, add(m, one))
	z := mul(s, s)
	logM := sub(f, mul(sub(f, mul(horner(atanhPoly, z), z)), s))
	return add(logM, mul(k, num(ln2Low)), mul(k, num(ln2High)))
}

func vectorLog(x expr) expr {
	denormal := less(x, num(0x1p-1022))
	finite := logOfNormal(add(x, mul(x, and(denormal, num(0x1p60)))), and(denormal, num(60)))
	infOrNaN := andNot(less(x, num(math.Inf(1))), x)
	minusInf := and(less(x, num(math.SmallestNonzeroFloat64)), num(math.Inf(-1)))
	// A true comparison has the bits of a NaN.
	return add(finite, or(or(infOrNaN, minusInf), less(x, zero)))
}

// splitExp writes exp x = 2ᵏ(1+p).
func splitExp(x expr) (k, p expr) {
	k, r := reduce(x, ln2High, ln2Low)
	return k, add(r, mul(horner(expPoly, r), mul(r, r)))
}

// vectorExp scales in two steps, so that overflow and underflow round once.
func vectorExp(x expr) expr {
	k, p := splitExp(apply(opMax, num(-746), apply(opMin, num(710), x)))
	half := round(mul(k, num(0.5)))
	return mul(add(pow2(half), mul(p, pow2(half))), pow2(sub(k, half)))
}

// vectorTanh uses tanh|x| = (1−e)/(1+e), e = exp(−2|x|) = s + sp, rounding
// each of 1 ± e once. Beyond 20 the result is 1.
func vectorTanh(x expr) expr {
	k, p := splitExp(apply(opMax, num(-40), twice(or(signBit, x))))
	s := pow2(k)
	return or(div(sub(sub(one, s), mul(s, p)), add(add(one, s), mul(s, p))), and(signBit, x))
}

// halfTurns writes x = kπ + r, and returns the sign bit of (−1)ᵏ.
func halfTurns(x expr) (flip, r expr) {
	k, r := reduce(x, piHigh, piLow)
	return shift(opShiftLeft, add(k, num(rounder)), 63), r
}

// vectorSin and vectorCos have a small absolute error, for |x| up to about 1e15.
func vectorSin(x expr) expr {
	flip, r := halfTurns(x)
	z := mul(r, r)
	return xor(add(r, mul(horner(sinPoly, z), mul(r, z))), flip)
}

func vectorCos(x expr) expr {
	flip, r := halfTurns(x)
	z := mul(r, r)
	return xor(add(one, mul(horner(cosPoly, z), z)), flip)
}
