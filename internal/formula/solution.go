package formula

import "slices"

// IsAffine reports whether the formula is written as p + q·u, with p and q free of u. One that
// has u in a comparison, or in sign, abs, min or max, is not, whatever its derivatives are.
func (e Expr) IsAffine() bool { return !e.node.nonlinear }

// isNonlinear works out n.nonlinear from the operands.
func (n *node) isNonlinear() bool {
	if n.uses&Solution == 0 || n.op == opU {
		return false
	}
	free := func(a *node) bool { return a.uses&Solution == 0 }
	switch a, b := n.args[0], n.args[1]; n.op {
	case opNeg:
		return a.nonlinear
	case opAdd, opSub:
		return a.nonlinear || b.nonlinear
	case opMul:
		return a.nonlinear || b.nonlinear || !free(a) && !free(b)
	case opDiv:
		return a.nonlinear || !free(b)
	case opWhere:
		return !free(a) || b.nonlinear || n.args[2].nonlinear
	}
	return true
}

// Substitute returns the formula with another in the place of u.
func (e Expr) Substitute(u Expr) Expr {
	if !e.Uses(Solution) {
		return e
	}
	return e.derive(e.graph.substitute(e.node, opU, u.node))
}

// parts returns p and q of a formula p + q·u, and any other formula whole.
func (e Expr) parts() []*node {
	if !e.Uses(Solution) || !e.IsAffine() {
		return []*node{e.node}
	}
	p, q := e.graph.substitute(e.node, opU, e.graph.number(0)), e.graph.diff(e.node, U)
	if e.graph.full {
		return []*node{e.node}
	}
	return []*node{p, q}
}

// JumpsInU reports whether the formula has a comparison, a sign or a rounding of something that depends on u.
func (e Expr) JumpsInU() bool {
	return slices.ContainsFunc(schedule(e.node), func(n *node) bool {
		return n.uses&Solution != 0 && (n.op.isStaircase() || n.op == opMod)
	})
}
