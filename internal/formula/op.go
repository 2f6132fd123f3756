package formula

import "math"

// op is the operation of a node. A new function needs a constant here, rows in
// functions and unary, and a rule in graph.slope.
type op uint8

const (
	opConst op = iota

	// The arguments, in their order.
	opX
	opY
	opNX
	opNY
	opU
	opT
	opS

	// Functions of x and y that are no formulas.
	opRegion
	opTable

	opWhere

	opAdd
	opSub
	opMul
	opDiv
	opPow
	opMin
	opMax
	opHypot
	opAtan2
	opMod
	opLess
	opLessEq
	opEqual
	opUnequal

	opNeg
	opAbs
	opSign
	opFloor
	opCeil
	opHeaviside // in a graph it is the comparison 0 <= a
	opSqrt
	opExp
	opExpm1
	opLog
	opLog2
	opLog10
	opLog1p
	opErf
	opErfc
	opSin
	opCos
	opTan
	opSec
	opCsc
	opCot
	opAsin
	opAcos
	opAtan
	opSinh
	opCosh
	opTanh
	opSech
	opCsch
	opCoth
	opAsinh
	opAcosh
	opAtanh

	numOps
)

func (o op) isArgument() bool { return opX <= o && o < opX+numArguments }

func (o op) compares() bool { return opLess <= o && o <= opUnequal }

// isStaircase reports whether the operation is piecewise constant.
func (o op) isStaircase() bool { return o.compares() || o == opSign || o == opFloor || o == opCeil }

// arity returns the number of operands. The constants above are ordered by it.
func (o op) arity() int {
	switch {
	case o < opWhere:
		return 0
	case o == opWhere:
		return 3
	case o < opNeg:
		return 2
	}
	return 1
}

var (
	coordinates = []string{"x", "y"}
	constants   = map[string]float64{"pi": math.Pi, "e": math.E}
)

var functions = map[string]op{
	"where": opWhere, "pow": opPow, "power": opPow, "hypot": opHypot,
	"min": opMin, "minimum": opMin, "max": opMax, "maximum": opMax,
	"abs": opAbs, "fabs": opAbs, "absolute": opAbs, "sign": opSign, "sqrt": opSqrt,
	"exp": opExp, "expm1": opExpm1, "erf": opErf, "erfc": opErfc,
	"log": opLog, "ln": opLog, "log2": opLog2, "log10": opLog10, "log1p": opLog1p,
	"sin": opSin, "cos": opCos, "tan": opTan, "sec": opSec, "csc": opCsc, "cot": opCot,
	"asin": opAsin, "acos": opAcos, "atan": opAtan, "atan2": opAtan2,
	"arcsin": opAsin, "arccos": opAcos, "arctan": opAtan, "arctan2": opAtan2,
	"sinh": opSinh, "cosh": opCosh, "tanh": opTanh, "sech": opSech, "csch": opCsch, "coth": opCoth,
	"asinh": opAsinh, "acosh": opAcosh, "atanh": opAtanh,
	"arcsinh": opAsinh, "arccosh": opAcosh, "arctanh": opAtanh,
	"mod": opMod, "floor": opFloor, "ceil": opCeil, "heaviside": opHeaviside, "step": opHeaviside,
}

// unreserved lists the functions whose names a definition may take. They came after the first
// release, whose files may have a parameter such as step.
var unreserved = []string{"mod", "floor", "ceil", "heaviside", "step"}

var unary = [numOps]func(float64) float64{
	opNeg: func(t float64) float64 { return -t },
	opAbs: math.Abs, opSign: sign, opSqrt: math.Sqrt,
	opFloor: math.Floor, opCeil: math.Ceil, opHeaviside: func(t float64) float64 { return truth(t >= 0) },
	opExp: math.Exp, opExpm1: math.Expm1, opErf: math.Erf, opErfc: math.Erfc,
	opLog: math.Log, opLog2: math.Log2, opLog10: math.Log10, opLog1p: math.Log1p,
	opSin: math.Sin, opCos: math.Cos, opTan: math.Tan,
	opSec: reciprocal(math.Cos), opCsc: reciprocal(math.Sin), opCot: reciprocal(math.Tan),
	opAsin: math.Asin, opAcos: math.Acos, opAtan: math.Atan,
	opSinh: math.Sinh, opCosh: math.Cosh, opTanh: math.Tanh,
	opSech: reciprocal(math.Cosh), opCsch: reciprocal(math.Sinh), opCoth: reciprocal(math.Tanh),
	opAsinh: math.Asinh, opAcosh: math.Acosh, opAtanh: math.Atanh,
}

func reciprocal(f func(float64) float64) func(float64) float64 {
	return func(t float64) float64 { return 1 / f(t) }
}

func sign(t float64) float64 {
	if t == 0 || math.IsNaN(t) {
		return t
	}
	return math.Copysign(1, t)
}

// divide returns q = ⌊a/b⌋ and the remainder a − q·b, which has the sign of b. Neither suffers from the rounding of a/b.
func divide(a, b float64) (q, remainder float64) {
	q = math.Floor(a / b)
	if math.Abs(q) < 1<<53 { // q is exact
		remainder = math.FMA(-q, b, a)
	} else {
		remainder = math.Mod(a, b) // exact for any q, but slow
	}
	if sign(remainder) == -sign(b) {
		return q - 1, remainder + b
	}
	return q, remainder
}

func truth(b bool) float64 {
	if b {
		return 1
	}
	return 0
}

// apply returns the operation's value. Operands beyond its arity are ignored.
func (o op) apply(a, b, c float64) float64 {
	switch o {
	case opWhere:
		if a != 0 {
			return b
		}
		return c
	case opAdd:
		return a + b
	case opSub:
		return a - b
	case opMul:
		return a * b
	case opDiv:
		return a / b
	case opPow:
		return math.Pow(a, b)
	case opMin:
		return min(a, b)
	case opMax:
		return max(a, b)
	case opHypot:
		return math.Hypot(a, b)
	case opAtan2:
		return math.Atan2(a, b)
	case opMod:
		_, remainder := divide(a, b)
		return remainder
	case opLess:
		return truth(a < b)
	case opLessEq:
		return truth(a <= b)
	case opEqual:
		return truth(a == b)
	case opUnequal:
		return truth(a != b)
	}
	return unary[o](a)
}
