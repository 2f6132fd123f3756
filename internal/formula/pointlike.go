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
		a, b, c := n.args[0], n.args[1], n.args[2]
		mayBeFlat[n] = n.op.mayBeFlat() || mayBeFlat[a] || mayBeFlat[b]
		switch {
		case n.op == opConst:
			all[n] = between(n.value, n.value)
			almostAll[n] = all[n]
		case n.op.arity() == 0:
			all[n], almostAll[n] = allReals, allReals
		default:
			all[n] = n.op.applyInterval(all[a], all[b], all[c])
			almostAll[n] = n.op.applyInterval(almostAll[a], almostAll[b], almostAll[c])
		}
		if (n.op == opEqual || n.op == opUnequal) && a != b && !mayBeFlat[a] && !mayBeFlat[b] {
			almostAll[n] = decided(n.op == opUnequal, n.op == opUnequal)
		}
		isSum := n.op == opAdd || n.op == opSub || n.op == opNeg
		hasTerm[n] = almostAll[n] == interval{} && all[n] != interval{} || isSum && (hasTerm[a] || hasTerm[b])
	}
	return hasTerm[e.node]
}

// mayBeFlat reports whether the operation can be constant on an area without being so everywhere.
func (o op) mayBeFlat() bool {
	return o.isStaircase() || o == opMin || o == opMax || o == opWhere || o == opRegion || o == opTable || o == opU
}
