package main

import "math"

// An expr is a value at one point of a loop. Equal expressions are the same
// pointer, so a formula may repeat itself at no cost, and only what a loop
// stores is computed.
type expr = *node

type node struct {
	op   opcode
	args [3]expr
	bits uint64 // of a constant; the count of a shift
	name string // of an operand, or of a function
}

type opcode int

const (
	// Leaves.
	opConstant opcode = iota
	opScalar          // one number per row
	opElement         // one number per row and point
	opTotal           // one number per row, to which every point adds
	opMask            // the lanes of a partial vector that hold points

	opAdd
	opSub
	opMul
	opDiv
	opFMA  // c + a·b
	opFNMA // c − a·b
	opSqrt
	opCall // one of the functions of elementary.go

	// Only vector forms use the rest.
	opMin // the second argument if either is NaN, as for opMax
	opMax
	opLess // all ones where a < b
	opAnd
	opAndNot // b without the bits of a
	opOr
	opXor
	opAddBits
	opShiftLeft
	opShiftRight
)

var interned = map[node]expr{}

func intern(n node) expr {
	if interned[n] == nil {
		interned[n] = &n
	}
	return interned[n]
}

func apply(op opcode, args ...expr) expr {
	n := node{op: op}
	copy(n.args[:], args)
	return intern(n)
}

// inputs returns the arguments that n has.
func (n *node) inputs() []expr {
	count := 0
	for count < len(n.args) && n.args[count] != nil {
		count++
	}
	return n.args[:count]
}

func (n *node) isLeaf() bool { return n.op <= opMask }

func bits(b uint64) expr       { return intern(node{op: opConstant, bits: b}) }
func num(v float64) expr       { return bits(math.Float64bits(v)) }
func scalar(name string) expr  { return intern(node{op: opScalar, name: name}) }
func element(name string) expr { return intern(node{op: opElement, name: name}) }

var zero, one, two = num(0), num(1), num(2)

// add sums from left to right, dropping zeros and fusing products.
func add(sum expr, terms ...expr) expr {
	for _, x := range terms {
		switch {
		case x == zero:
		case sum == zero:
			sum = x
		case x.op == opMul:
			sum = apply(opFMA, x.args[0], x.args[1], sum)
		case sum.op == opMul:
			sum = apply(opFMA, sum.args[0], sum.args[1], x)
		default:
			sum = apply(opAdd, sum, x)
		}
	}
	return sum
}

func sub(a, b expr) expr {
	switch {
	case b == zero:
		return a
	case b.op == opMul:
		return apply(opFNMA, b.args[0], b.args[1], a)
	}
	return apply(opSub, a, b)
}

// mul multiplies from left to right. A factor zero removes the product, which
// is how the formulas for a full jet shrink to those of a lower order.
func mul(product expr, factors ...expr) expr {
	for _, x := range factors {
		switch {
		case x == zero || product == zero:
			return zero
		case x == one:
		case product == one:
			product = x
		default:
			product = apply(opMul, product, x)
		}
	}
	return product
}

// twice doubles by addition, which leaves the multipliers free.
func twice(x expr) expr {
	if x == zero {
		return zero
	}
	return apply(opAdd, x, x)
}

// dot returns Σ a[i]·b[i].
func dot(a, b []expr) expr {
	sum := zero
	for i := range a {
		sum = add(sum, mul(a[i], b[i]))
	}
	return sum
}

func div(a, b expr) expr { return apply(opDiv, a, b) }
func sqrt(x expr) expr   { return apply(opSqrt, x) }

func call(name string, x expr) expr {
	return intern(node{op: opCall, name: name, args: [3]expr{x}})
}

// An effect is what a loop does at each point: it stores a value in an element
// or adds it to a total.
type effect struct{ target, value expr }

func store(name string, x expr) effect { return effect{element(name), x} }
func addTo(name string, x expr) effect { return store(name, add(element(name), x)) }
func total(name string, x expr) effect {
	return effect{intern(node{op: opTotal, name: name}), x}
}

// walk calls visit once on each part of x that is not yet seen, arguments first.
func walk(x expr, seen map[expr]bool, visit func(expr)) {
	if seen[x] {
		return
	}
	seen[x] = true
	for _, arg := range x.inputs() {
		walk(arg, seen, visit)
	}
	visit(x)
}

// schedule calls compute on every expression that the effects need and perform
// on every effect, in an order that reads each element before overwriting it.
func schedule(effects []effect, compute func(expr), perform func(effect)) {
	needed, done := map[expr]bool{}, map[expr]bool{}
	for _, e := range effects {
		walk(e.value, needed, func(expr) {})
	}
	for _, e := range effects {
		walk(e.value, done, compute)
		if needed[e.target] {
			walk(e.target, done, compute)
		}
		perform(e)
	}
}
