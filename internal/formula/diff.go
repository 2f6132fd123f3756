package formula

import "math"

// diff returns the derivative of n by an argument.
func (g *graph) diff(n *node, by int) *node {
	switch {
	case n.diff[by] != nil:
	case n.op == opConst || n.op.isArgument():
		n.diff[by] = g.number(truth(n.op == opX+op(by)))
	case n.op == opTable:
		n.diff[by] = g.tableSlope(n, by)
	default:
		n.diff[by] = g.chain(n, func(operand *node) *node { return g.diff(operand, by) })
	}
	return n.diff[by]
}

// diffByLeaf returns the derivatives of a formula without tables, and of all its parts, by any leaf.
func (g *graph) diffByLeaf(leaf *node, roots ...*node) map[*node]*node {
	known := map[*node]*node{}
	for _, n := range postorder(roots...) {
		known[n] = g.number(truth(n == leaf))
		if n.op.arity() > 0 {
			known[n] = g.chain(n, func(operand *node) *node { return known[operand] })
		}
	}
	return known
}

// chain applies the chain rule to the operation of n. d gives the derivative of an operand.
func (g *graph) chain(n *node, d func(*node) *node) *node {
	a, b := n.args[0], n.args[1]
	switch n.op {
	case opRegion, opLess, opLessEq, opEqual, opUnequal, opSign, opFloor, opCeil:
		return g.number(0)
	case opWhere:
		return g.call(opWhere, a, d(b), d(n.args[2]))
	}
	da := d(a)
	if n.op.arity() == 1 {
		if da.is(0) {
			return da
		}
		return g.mul(g.slope(n), da)
	}
	db := d(b)
	if da.is(0) && db.is(0) {
		return da
	}
	switch n.op {
	case opAdd:
		return g.add(da, db)
	case opSub:
		return g.sub(da, db)
	case opMul:
		if a == b {
			return g.mul(g.mul(g.number(2), da), a)
		}
		return g.add(g.mul(da, b), g.mul(a, db))
	case opDiv:
		return g.div(g.sub(da, g.mul(n, db)), b) // no b², which would overflow first
	case opPow:
		byBase := g.mul(g.mul(b, da), g.call(opPow, a, g.sub(b, g.number(1))))
		if db.is(0) {
			return byBase
		}
		return g.add(byBase, g.mul(g.mul(n, g.call(opLog, a)), db))
	case opMin:
		return g.call(opWhere, g.call(opLessEq, a, b), da, db)
	case opMax:
		return g.call(opWhere, g.call(opLessEq, b, a), da, db)
	case opMod:
		return g.sub(da, g.mul(g.call(opFloor, g.call(opDiv, a, b)), db))
	case opHypot:
		return g.div(g.add(g.mul(a, da), g.mul(b, db)), n)
	case opAtan2:
		return g.div(g.sub(g.mul(b, da), g.mul(a, db)), g.add(g.square(a), g.square(b)))
	}
	panic("formula: an operation has no derivative")
}

// slope returns f′(t) for n = f(t), in a form that does not cancel: sech² t,
// not 1 − tanh² t.
func (g *graph) slope(n *node) *node {
	t, one := n.args[0], g.number(1)
	of := func(o op) *node { return g.call(o, t) }
	oneMinusSquare := func() *node { return g.mul(g.sub(one, t), g.add(one, t)) }
	gaussian := func(factor float64) *node {
		return g.mul(g.number(factor), g.call(opExp, g.neg(g.square(t))))
	}
	switch n.op {
	case opNeg:
		return g.number(-1)
	case opAbs:
		return g.call(opWhere, g.call(opLess, t, g.number(0)), g.number(-1), one)
	case opSqrt:
		return g.div(g.number(0.5), n)
	case opExp, opExpm1:
		return of(opExp)
	case opLog:
		return g.div(one, t)
	case opLog2:
		return g.div(g.number(math.Log2E), t)
	case opLog10:
		return g.div(g.number(math.Log10E), t)
	case opLog1p:
		return g.div(one, g.add(one, t))
	case opErf:
		return gaussian(2 / math.SqrtPi)
	case opErfc:
		return gaussian(-2 / math.SqrtPi)
	case opSin:
		return of(opCos)
	case opCos:
		return g.neg(of(opSin))
	case opTan:
		return g.add(one, g.square(n))
	case opSec:
		return g.mul(n, of(opTan))
	case opCsc:
		return g.neg(g.mul(n, of(opCot)))
	case opCot:
		return g.neg(g.add(one, g.square(n)))
	case opAsin:
		return g.div(one, g.call(opSqrt, oneMinusSquare()))
	case opAcos:
		return g.div(g.number(-1), g.call(opSqrt, oneMinusSquare()))
	case opAtan:
		return g.div(one, g.add(one, g.square(t)))
	case opSinh:
		return of(opCosh)
	case opCosh:
		return of(opSinh)
	case opTanh:
		if g.mayCancel {
			return g.sub(one, g.square(n))
		}
		return g.square(of(opSech))
	case opSech:
		return g.neg(g.mul(n, of(opTanh)))
	case opCsch:
		return g.neg(g.mul(n, of(opCoth)))
	case opCoth:
		return g.neg(g.square(of(opCsch)))
	case opAsinh:
		return g.div(one, g.call(opHypot, one, t))
	case opAcosh:
		return g.div(one, g.call(opSqrt, g.neg(oneMinusSquare())))
	case opAtanh:
		return g.div(one, oneMinusSquare())
	}
	panic("formula: a function has no derivative")
}

func (g *graph) square(a *node) *node { return g.power(a, 2) }
