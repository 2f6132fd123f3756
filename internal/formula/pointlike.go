package formula

import (
	"maps"
	"math"
)

// Set is a part of the plane, such as a domain or a side of it.
type Set struct {
	Bounds  Box         // which may be infinite
	Samples []Arguments // points of it that are in no special place
}

// Plane is the whole plane, without samples.
var Plane = Set{Bounds: Box{{math.Inf(-1), math.Inf(-1)}, {math.Inf(1), math.Inf(1)}}}

// HasPointlikeTerm reports whether the formula, or one of its summands, is zero on a set except where an equality such as
// x == 0.5 holds. That is on points, lines or instants, so no integral sees the term. An equality that only guards a value,
// as in where(x == 0, 1, sin(x)/x), makes no such term. Nor does one that holds at a sample, as abs(x) == x may.
func (e Expr) HasPointlikeTerm(on Set) bool {
	order := postorder(e.node)
	all := boundsIn(on.Bounds, order)
	equalities := equalitiesAmong(order, all)
	dropThoseThatHold(equalities, order, on.Samples)
	almostAll := map[*node]interval{} // the bounds on the points at which none of the equalities holds
	hasTerm := map[*node]bool{}
	for _, n := range order {
		almostAll[n] = n.boundFrom(almostAll, on.Bounds)
		if _, ok := equalities[n]; ok {
			almostAll[n] = decided(n.op == opUnequal, n.op == opUnequal)
		}
		isSum := n.op == opAdd || n.op == opSub || n.op == opNeg
		hasTerm[n] = almostAll[n] == interval{} && all[n] != interval{} || isSum && (hasTerm[n.args[0]] || hasTerm[n.args[1]])
	}
	return hasTerm[e.node]
}

// IsZeroOn reports whether the bounds of a set show that the formula is zero on all of it.
func (e Expr) IsZeroOn(set Set) bool {
	return boundsIn(set.Bounds, postorder(e.node))[e.node] == interval{}
}

// boundsIn bounds nodes, which are in postorder, for all points of a box.
func boundsIn(box Box, order []*node) map[*node]interval {
	bounds := map[*node]interval{}
	for _, n := range order {
		bounds[n] = n.boundFrom(bounds, box)
	}
	return bounds
}

// equalitiesAmong returns the conditions that equate two values, with those values. It leaves out any with
// a value that may be constant on a part of the domain, since the equality may hold on all of that part.
func equalitiesAmong(order []*node, bounds map[*node]interval) map[*node][2]*node {
	equalities := map[*node][2]*node{}
	mayBeFlat := map[*node]bool{}
	for _, n := range order {
		mayBeFlat[n] = n.op.mayBeFlat() || mayBeFlat[n.args[0]] || mayBeFlat[n.args[1]]
		if a, b := n.equated(bounds); a != b && !mayBeFlat[a] && !mayBeFlat[b] {
			equalities[n] = [2]*node{a, b}
		}
	}
	return equalities
}

// dropThoseThatHold deletes the equalities whose two values are equal at any of the samples.
func dropThoseThatHold(equalities map[*node][2]*node, order []*node, samples []Arguments) {
	values := map[*node]float64{}
	for _, at := range samples {
		for _, n := range order {
			switch {
			case n.op.isArgument():
				values[n] = at[n.op-opX]
			case n.op.arity() == 0: // a constant; no equality here depends on a region or a table
				values[n] = n.value
			default:
				values[n] = n.op.apply(values[n.args[0]], values[n.args[1]], values[n.args[2]])
			}
		}
		maps.DeleteFunc(equalities, func(_ *node, sides [2]*node) bool { return values[sides[0]] == values[sides[1]] })
	}
}

// boundFrom bounds a node for the points of a box and all values of the other inputs, given the bounds of its operands.
func (n *node) boundFrom(bounds map[*node]interval, box Box) interval {
	a, b, c := bounds[n.args[0]], bounds[n.args[1]], bounds[n.args[2]]
	switch {
	case n.op == opConst:
		return between(n.value, n.value)
	case n.op == opX || n.op == opY:
		return between(box[0][n.op-opX], box[1][n.op-opX])
	case n.op.arity() == 0:
		return allReals
	case n.op == opMul && n.args[0] == n.args[1]:
		return a.abs().times(a.abs())
	}
	return n.op.applyInterval(a, b, c)
}

// equated returns the two values of which a condition asks only whether they are equal, and else nil and nil.
// Besides == and != that is so of x² + y² <= 0, and of 1 <= x <= 1.
func (n *node) equated(bounds map[*node]interval) (a, b *node) {
	a, b = n.args[0], n.args[1]
	switch {
	case n.op == opEqual || n.op == opUnequal || n.op == opLessEq && bounds[a].lo >= bounds[b].hi:
		return a, b
	case n.op == opMin && a.op == opLessEq && b.op == opLessEq && a.args[0] == b.args[1] && a.args[1] == b.args[0]:
		return a.args[0], a.args[1]
	}
	return nil, nil
}

// mayBeFlat reports whether the operation can be constant on a part of the domain without being so everywhere.
func (o op) mayBeFlat() bool {
	switch o {
	case opMin, opMax, opWhere, opRegion, opTable, opU, opNX, opNY:
		return true
	}
	return o.isStaircase()
}
