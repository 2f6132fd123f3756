package formula

import (
	"math"

	"github.com/hpvpinn/hpvpinn/internal/num"
	"github.com/hpvpinn/hpvpinn/internal/spline"
)

// node is an operation on earlier nodes, an input or a constant.
type node struct {
	op        op
	uses      Inputs
	nonlinear bool // it is not of the form p + q·u
	args      [3]*node
	value     float64      // of opConst
	diff      [T + 1]*node // the derivative by each argument, once it is known

	inside    func(x, y float64) bool // of opRegion
	table     *spline.Spline          // of opTable
	underived *spline.Spline          // the given table, of which that may be a derivative
}

func (n *node) is(v float64) bool { return n.op == opConst && n.value == v }

// graph makes nodes, each distinct one once, so that a parameter or a
// derivative adds to its size and never multiplies it.
type graph struct {
	nodes     map[nodeKey]*node
	compiled  int  // the slots of all programs so far
	mayCancel bool // derivatives need only a small absolute error, and take the quickest form
	full      bool // maxNodes was reached: what was made since is meaningless
}

type nodeKey struct {
	op   op
	args [3]*node
	bits uint64
}

func newGraph() *graph { return &graph{nodes: map[nodeKey]*node{}} }

// intern returns the one node with this operation, these operands and this value.
func (g *graph) intern(o op, args [3]*node, value float64) *node {
	key := nodeKey{o, args, math.Float64bits(value)}
	if n := g.nodes[key]; n != nil {
		return n
	}
	if len(g.nodes) >= maxNodes {
		g.full = true
		return &node{value: math.NaN()}
	}
	n := &node{op: o, args: args, value: value}
	if o != opConst && o.arity() == 0 {
		n.uses = 1 << o
	}
	for _, a := range args[:o.arity()] {
		n.uses |= a.uses
	}
	n.nonlinear = n.isNonlinear()
	g.nodes[key] = n
	return n
}

func (g *graph) number(v float64) *node { return g.intern(opConst, [3]*node{}, v) }

// call returns o(operands). It folds constants and changes no value.
func (g *graph) call(o op, operands ...*node) *node {
	var args [3]*node
	copy(args[:], operands)
	var values [3]float64
	constant := len(operands) > 0
	for i, a := range operands {
		values[i] = a.value
		constant = constant && a.op == opConst
	}
	switch a, b := args[0], args[1]; {
	case o == opPow && a.is(math.E):
		return g.call(opExp, b)
	case o == opHeaviside:
		return g.call(opLessEq, g.number(0), a)
	case constant:
		return g.number(o.apply(values[0], values[1], values[2]))
	case o == opWhere && a.is(0):
		return args[2]
	case o == opWhere && (a.op == opConst || b == args[2]):
		return b
	case o == opPow && b.is(0):
		return g.number(1)
	case (o == opPow || o == opMul || o == opDiv) && b.is(1):
		return a
	case o == opPow && b.op == opConst && 2 <= b.value && b.value <= maxIntPower && b.value == math.Trunc(b.value):
		return g.power(a, int(b.value))
	case o == opMul && a.is(1):
		return b
	case o == opNeg && a.op == opNeg:
		return a.args[0]
	}
	return g.intern(o, args, 0)
}

// substitute returns root with a value in the place of an argument.
func (g *graph) substitute(root *node, argument op, value *node) *node {
	replaced := map[*node]*node{}
	for _, n := range schedule(root) {
		switch {
		case n.uses&(1<<argument) == 0:
			replaced[n] = n
		case n.op == argument:
			replaced[n] = value
		default:
			operands := [...]*node{replaced[n.args[0]], replaced[n.args[1]], replaced[n.args[2]]}
			replaced[n] = g.call(n.op, operands[:n.op.arity()]...)
		}
	}
	return replaced[root]
}

// maxIntPower is the largest exponent that is worked out by multiplying.
const maxIntPower = 64

// power returns aⁿ for n ≥ 1 by repeated squaring.
func (g *graph) power(a *node, n int) *node {
	switch {
	case n == 1:
		return a
	case n%2 == 1:
		return g.call(opMul, g.power(a, n-1), a)
	}
	half := g.power(a, n/2)
	return g.call(opMul, half, half)
}

// The methods below build derivatives. Unlike call they drop terms that are
// identically zero, and move signs and constant factors to where they merge.

func (g *graph) neg(a *node) *node { return g.mul(g.number(-1), a) }

func (g *graph) add(a, b *node) *node {
	switch {
	case a.is(0):
		return b
	case b.is(0):
		return a
	case a == b:
		return g.mul(g.number(2), a)
	case b.op == opNeg:
		return g.call(opSub, a, b.args[0])
	case a.op == opNeg:
		return g.call(opSub, b, a.args[0])
	}
	return g.call(opAdd, a, b)
}

func (g *graph) sub(a, b *node) *node {
	switch {
	case b.is(0):
		return a
	case a.is(0):
		return g.neg(b)
	}
	return g.call(opSub, a, b)
}

func (g *graph) mul(a, b *node) *node {
	if b.op == opConst {
		a, b = b, a
	}
	switch {
	case a.is(0) || b.is(0):
		return g.number(0)
	case a.op == opConst && b.op == opNeg:
		return g.mul(g.number(-a.value), b.args[0])
	case a.op == opConst && b.op == opMul && b.args[0].op == opConst:
		if factor := a.value * b.args[0].value; factor != 0 && !math.IsInf(factor, 0) {
			return g.mul(g.number(factor), b.args[1])
		}
	case a.is(-1):
		return g.call(opNeg, b)
	}
	return g.call(opMul, a, b)
}

func (g *graph) div(a, b *node) *node {
	switch {
	case a.is(0):
		return a
	case b.op == opConst && num.Finite(1/b.value):
		return g.mul(g.number(1/b.value), a)
	}
	return g.call(opDiv, a, b)
}

// detached returns o(operands) as a node of no graph, which counts against no limit.
func detached(o op, operands ...*node) *node {
	n := &node{op: o}
	for i, a := range operands {
		n.args[i] = a
		n.uses |= a.uses
	}
	return n
}
