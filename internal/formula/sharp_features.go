package formula

import (
	"math"

	"github.com/hpvpinn/hpvpinn/internal/spline"
)

// feature is a way in which a formula may be abrupt in one of its inner values g, such as the argument
// of a tanh. However thin the feature is, g varies on the scale of the domain, so g can be searched.
type feature struct {
	kind featureKind
	slot int32 // of g
}

type featureKind uint8

const (
	noFeature featureKind = iota
	branch                // a jump or kink at g = 0
	pole                  // a change on the scale of |g|: 1/g, log g, √g
	step                  // a change where |g| is about 1: tanh g, sech g
	growth                // exp g, which is also a step in 1/(1 + exp g)
	overlap               // g is a product, which may be hidden although its factors are not
)

// A feature is sharp on a box if six Gauss points on a side could miss it. They leave gaps of up to 0.24 of the side.
const (
	// sharpRange is the range of g up to which they see over half of exp(−r²), tanh′ g or a power.
	sharpRange = 8
	// sharpRatio is the max |g| / min |g| up to which they see a third of 1/(1 + r²).
	sharpRatio = 32
	// stepReach is the |g| beyond which a step is flat to 1e-21 of its height.
	stepReach = 50
	// growthReach is the −g beyond which exp g underflows.
	growthReach = 746
)

// sharp reports whether samples could miss what happens as g runs over its range.
func (k featureKind) sharp(g interval) bool {
	switch k {
	case branch:
		return g.lo < 0 && 0 < g.hi
	case pole:
		size := g.abs()
		return size.hi > sharpRatio*size.lo
	case step:
		return g.hi-g.lo > sharpRange && g.abs().lo < stepReach
	}
	return g.hi-g.lo > sharpRange && g.hi > -growthReach
}

// instruction computes the slot of its own index from earlier ones.
type instruction struct {
	op       op
	args     [3]int32
	value    float64    // of opConst; of opRegion and opTable, the place in regions or tables
	features [2]feature // those of the operation; the rest are noFeature
}

// varies reports whether the slot is computed anew at each point, and is no argument.
func (in *instruction) varies() bool { return in.op.arity() > 0 || in.op == opTable }

// featureCode computes some formulas and the inner values of their features. Its first slots are the arguments.
type featureCode struct {
	code         []instruction
	size         []float64 // of each slot's formula written out in full
	regions      []func(x, y float64) bool
	tables       []*spline.Spline
	written      int // the slots from here on are those of derived formulas
	hasFeatures  bool
	featuresUseU bool // the inner value of some feature depends on u
}

type featureCompiler struct {
	out    featureCode
	slots  map[instruction]int32
	done   map[*node]int32
	powers map[int32]power
	usesU  []bool // by slot

	conditions map[int32]bool // the slots that are comparisons, or made of them
}

// power is a product of n equal factors.
type power struct {
	base int32
	n    float64
}

// unguarded is the guard of a node outside every where.
const unguarded = -1

func compileFeatures(formulas []Expr) featureCode {
	c := featureCompiler{
		slots: map[instruction]int32{}, done: map[*node]int32{}, powers: map[int32]power{}, conditions: map[int32]bool{},
	}
	for argument := range op(numArguments) {
		c.call(opX + argument)
	}
	for _, e := range formulas {
		for _, part := range e.parts() {
			c.node(part, unguarded)
		}
		if !e.derived {
			c.out.written = len(c.out.code)
		}
	}
	return c.out
}

// emit returns the slot of an instruction, and appends it if it is new.
func (c *featureCompiler) emit(in instruction) int32 {
	slot, ok := c.slots[in]
	if !ok {
		size := 1.0
		usesU := in.op == opU
		for _, a := range in.args[:in.op.arity()] {
			size += c.out.size[a]
			usesU = usesU || c.usesU[a]
		}
		slot = int32(len(c.out.code))
		c.slots[in] = slot
		c.out.code = append(c.out.code, in)
		c.out.size = append(c.out.size, size)
		c.usesU = append(c.usesU, usesU)
		c.out.hasFeatures = c.out.hasFeatures || in.features != [2]feature{}
		c.out.featuresUseU = c.out.featuresUseU || c.usesU[in.features[0].slot] || c.usesU[in.features[1].slot]
	}
	return slot
}

func (c *featureCompiler) call(o op, args ...int32) int32 {
	in := instruction{op: o}
	copy(in.args[:], args)
	return c.emit(in)
}

func (c *featureCompiler) number(v float64) int32 { return c.emit(instruction{value: v}) }

// node returns the slot of n. guard is 1 where the enclosing wheres take the
// branch in which n was first met. Its products with a further condition are
// overlaps, so a nested branch is found however little it differs from the others.
func (c *featureCompiler) node(n *node, guard int32) int32 {
	if slot, ok := c.done[n]; ok {
		return slot
	}
	in := instruction{op: n.op, value: n.value}
	switch n.op {
	case opRegion:
		in.value = float64(len(c.out.regions))
		c.out.regions = append(c.out.regions, n.inside)
	case opTable:
		in.value = float64(len(c.out.tables))
		c.out.tables = append(c.out.tables, n.table)
	}
	for i, a := range n.args[:n.op.arity()] {
		inner := guard
		if n.op == opWhere && i > 0 {
			inner = in.args[0]
			if i == 2 {
				inner = c.call(opSub, c.number(1), inner)
			}
			if guard != unguarded {
				inner = c.call(opMul, guard, inner)
			}
		}
		in.args[i] = c.node(a, inner)
	}
	in.features = c.features(in)
	p, isPower := c.power(in)
	if isPower && p.n > sharpRange {
		in.features[0] = c.logarithm(p.base, c.number(p.n))
	}
	slot := c.emit(in)
	if isPower {
		c.powers[slot] = p
	}
	c.conditions[slot] = n.op.compares() || n.op == opRegion || (n.op == opMin || n.op == opMax) && in.features[0].kind == noFeature
	c.done[n] = slot
	return slot
}

// power recognises an integer power, which graph.power has expanded into products.
func (c *featureCompiler) power(in instruction) (power, bool) {
	of := func(slot int32) power {
		if p, ok := c.powers[slot]; ok {
			return p
		}
		return power{slot, 1}
	}
	a, b := of(in.args[0]), of(in.args[1])
	return power{a.base, a.n + b.n}, in.op == opMul && a.base == b.base
}

// logarithm returns the feature of |a|^b, which is exp(b·log |a|).
func (c *featureCompiler) logarithm(a, b int32) feature {
	return feature{growth, c.call(opMul, b, c.call(opLog, c.call(opAbs, a)))}
}

// features returns those of an instruction's operation.
func (c *featureCompiler) features(in instruction) (found [2]feature) {
	a, b := in.args[0], in.args[1]
	square := func(t int32) int32 { return c.call(opMul, t, t) }
	sinPi := func(t int32) int32 { return c.call(opSin, c.call(opMul, c.number(math.Pi), t)) } // zero at whole numbers
	switch in.op {
	case opMin, opMax, opLess, opLessEq, opEqual, opUnequal:
		if !c.conditions[a] || !c.conditions[b] { // "and" and "or" are overlaps
			found[0] = feature{branch, c.call(opSub, a, b)}
		}
	case opAbs, opSign:
		found[0] = feature{branch, a}
	case opFloor, opCeil:
		found[0] = feature{branch, sinPi(a)}
	case opMod:
		found[0] = feature{branch, sinPi(c.call(opDiv, a, b))}
	case opDiv:
		if c.out.code[b].op != opConst {
			found[0] = feature{pole, b}
		}
	case opPow:
		found[0] = feature{pole, a}
		if exponent := c.out.code[b]; exponent.op != opConst || math.Abs(exponent.value) > sharpRange {
			found[1] = c.logarithm(a, b)
		}
	case opSqrt, opLog, opLog2, opLog10:
		found[0] = feature{pole, a}
	case opLog1p:
		found[0] = feature{pole, c.call(opAdd, c.number(1), a)}
	case opAtan, opAsinh:
		found[0] = feature{pole, c.call(opAdd, c.number(1), square(a))}
	case opAsin, opAcos, opAcosh, opAtanh:
		found[0] = feature{pole, c.call(opSub, c.number(1), square(a))}
	case opAtan2:
		found[1] = feature{branch, a}
		fallthrough
	case opHypot:
		found[0] = feature{pole, c.call(opAdd, square(a), square(b))}
	case opTan, opSec:
		found[0] = feature{pole, c.call(opCos, a)}
	case opCot, opCsc:
		found[0] = feature{pole, c.call(opSin, a)}
	case opExp, opExpm1:
		found[0] = feature{growth, a}
	case opCsch, opCoth:
		found[1] = feature{pole, a}
		fallthrough
	case opErf, opErfc, opSinh, opCosh, opTanh, opSech:
		found[0] = feature{step, a}
	}
	return found
}
