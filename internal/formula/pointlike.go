package formula

// HasPointlikeTerm reports whether the formula, or one of its summands, is zero except where an equality such as
// x == 0.5 holds. That is on points, lines or instants, so no integral sees the term. An equality
// that only guards a value, as in where(x == 0, 1, sin(x)/x), makes no such term.
func (e Expr) HasPointlikeTerm() bool {
	// Two bounds of each node: on all points, and on those at which no such equality holds.
	all, almostAll := map[*node]interval{}, map[*node]interval{}
	mayBeFlat := map[*node]bool{} // it may be constant on a part of the domain, so that an equality holds on all of that part
	hasTerm := map[*node]bool{}
	for _, n := range postorder(e.node) {
		mayBeFlat[n] = n.op.mayBeFlat() || mayBeFlat[n.args[0]] || mayBeFlat[n.args[1]]
		all[n] = n.boundFrom(all)
		almostAll[n] = n.boundFrom(almostAll)
		if a, b := n.equated(all); a != b && !mayBeFlat[a] && !mayBeFlat[b] {
			almostAll[n] = decided(n.op == opUnequal, n.op == opUnequal)
		}
		isSum := n.op == opAdd || n.op == opSub || n.op == opNeg
		hasTerm[n] = almostAll[n] == interval{} && all[n] != interval{} || isSum && (hasTerm[n.args[0]] || hasTerm[n.args[1]])
	}
	return hasTerm[e.node]
}

// boundFrom bounds a node for all values of the inputs, given the bounds of its operands.
func (n *node) boundFrom(bounds map[*node]interval) interval {
	a, b, c := bounds[n.args[0]], bounds[n.args[1]], bounds[n.args[2]]
	switch {
	case n.op == opConst:
		return between(n.value, n.value)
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
