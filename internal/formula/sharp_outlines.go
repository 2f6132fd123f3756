package formula

import "math"

// Limits on the outlines of a set of formulas. Those beyond are left out.
const maxOutlines, maxOutlineSlots = 64, 5000

// Outlines returns the inner parts of the formulas that are least in magnitude where a
// formula may be abrupt: a − b for a < b, a for exp a or abs a, the divisor of a quotient,
// sin πa for floor a, and g too for exp(−(g/w)²), 1/(w² + g²) or g² < w², since g changes sign along the ridge.
// They are broad however thin the feature is, so a coarse search of them finds it.
// Those that depend on the normal, on u, on the time or on a region are left out.
func Outlines(formulas ...Expr) (outlines []func(x, y float64) float64) {
	for _, p := range compileOutlines(formulas, Time) {
		outlines = append(outlines, p.eval)
	}
	return outlines
}

// SpaceTimeOutlines is Outlines for formulas in x and t.
func SpaceTimeOutlines(formulas ...Expr) (outlines []func(x, t float64) float64) {
	for _, p := range compileOutlines(formulas, 0) {
		outlines = append(outlines, func(x, t float64) float64 { return p.evalAt(Arguments{X: x, T: t}) })
	}
	return outlines
}

// compileOutlines compiles those outlines that are free of some inputs.
func compileOutlines(formulas []Expr, excluded Inputs) (programs []*program) {
	excluded |= Normal | Solution | 1<<opRegion // no smooth functions of the coordinates
	slots := 0
	for _, d := range listOutlines(formulas) {
		if len(programs) == maxOutlines || slots > maxOutlineSlots {
			break
		}
		n := d.a
		if d.b != nil {
			n = detached(opSub, d.a, d.b)
		}
		if n.uses&excluded == 0 && n.op != opConst {
			p := compile(Expr{node: n})
			programs = append(programs, p)
			slots += p.slots
		}
	}
	return programs
}

// difference is a − b, where b is nil for zero.
type difference struct{ a, b *node }

// listOutlines returns the outlines of all the formulas' nodes, each once.
func listOutlines(formulas []Expr) (outlines []difference) {
	visited := map[*node]bool{}
	listed := map[difference]bool{}
	for _, e := range formulas {
		for _, n := range schedule(e.node) {
			if visited[n] {
				continue
			}
			visited[n] = true
			for _, d := range n.outlines() {
				if d.a != nil && !listed[d] {
					listed[d] = true
					outlines = append(outlines, d)
				}
			}
		}
	}
	return outlines
}

// outlines returns those of a node's own operation. One whose a is nil stands for none.
func (n *node) outlines() []difference {
	a, b := n.args[0], n.args[1]
	switch n.op {
	case opLess, opLessEq:
		return []difference{{a, b}, {a: a.squared()}, {a: b.squared()}}
	case opMin, opMax:
		return []difference{{a, b}}
	case opFloor, opCeil:
		return []difference{{a: sinPi(a)}}
	case opMod:
		return []difference{{a: sinPi(detached(opDiv, a, b))}}
	case opDiv:
		return []difference{{a: b}, {a: b.squared()}}
	case opExp:
		return []difference{{a: a}, {a: a.squared()}}
	case opAbs, opSign, opSqrt, opPow, opLog, opExpm1, opErf, opErfc, opAtan, opCosh, opTanh, opSech:
		return []difference{{a: a}}
	}
	return nil
}

func sinPi(a *node) *node { return detached(opSin, detached(opMul, &node{value: math.Pi}, a)) }

// squared returns g if the node is α·g² + β for constants α and β, and otherwise nil.
func (n *node) squared() *node {
	switch a, b := n.args[0], n.args[1]; {
	case n.op == opMul && a == b:
		return a
	case n.op == opNeg:
		return a.squared()
	case n.op != opAdd && n.op != opSub && n.op != opMul && n.op != opDiv:
		return nil
	case b.op == opConst:
		return a.squared()
	case a.op == opConst && n.op != opDiv:
		return b.squared()
	}
	return nil
}
