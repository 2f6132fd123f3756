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
	"HalfLog": {"0.5 * math.Log", vectorHalfLog},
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

// vectorAtan uses atan a = atan c + atan((a−c)/(1+ac)) for a = |x|, with c = 0,
// 1 or all but infinite. The cuts are at ½ and 2, between which a−1 is exact.
func vectorAtan(x expr) expr {
	a := apply(opMin, num(0x1p64), abs(x))
	aboveHalf, aboveTwo := less(num(0.5), a), less(two, a)
	c := add(and(aboveHalf, one), and(aboveTwo, num(0x1p64)))
	t := div(sub(a, c), add(one, mul(a, c)))
	z := mul(t, t)
	base := mul(apply(opMin, c, two), num(math.Pi/4))
	return or(add(t, mul(horner(atanPoly, z), mul(t, z)), base), and(signBit, x))
}

// binade writes a normal x as 2ᵏm with √½ ≤ m < √2. The exponent field of
// moved is that of 2ᵏ.
func binade(x expr) (k, moved expr) {
	moved = apply(opAddBits, x, bits(math.Float64bits(1)-math.Float64bits(math.Sqrt2/2)))
	return sub(or(shift(opShiftRight, moved, 52), num(1<<52)), num(1<<52+1023)), moved
}

const mantissaBits = 1<<52 - 1

// vectorHalfLog uses ½ log m = atanh((m−1)/(m+1)).
func vectorHalfLog(x expr) expr {
	k, moved := binade(x)
	power := andNot(bits(mantissaBits), moved)
	s := div(sub(x, power), add(x, power))
	z := mul(s, s)
	return add(mul(add(one, mul(horner(atanhPoly, z), z)), s), mul(k, num(math.Ln2/2)))
}

// vectorLog is more careful: with f = m−1 and s = f/(2+f), the leading term of
// log m = 2 atanh s is 2s = f − sf, in which f is exact.
func vectorLog(x expr) expr {
	denormal := less(x, num(0x1p-1022))
	k, moved := binade(add(x, mul(x, and(denormal, num(0x1p60)))))
	m := apply(opAddBits, and(moved, bits(mantissaBits)), num(math.Sqrt2/2))
	f := sub(m, one)
	s := div(f, add(m, one))
	z := mul(s, s)
	logM := sub(f, mul(sub(f, mul(horner(atanhPoly, z), twice(z))), s))
	finite := add(logM, mul(sub(k, and(denormal, num(60))), num(math.Ln2)))
	// floor is −Inf, or passes on +Inf and NaN.
	floor := sub(x, num(math.MaxFloat64))
	// fault is −Inf at zero; a true comparison has the bits of a NaN.
	fault := or(and(less(x, num(math.SmallestNonzeroFloat64)), num(math.Inf(-1))), less(x, zero))
	return add(apply(opMax, finite, floor), fault)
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
