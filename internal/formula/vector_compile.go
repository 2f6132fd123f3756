package formula

import (
	"slices"

	"github.com/hpvpinn/hpvpinn/internal/kernel"
)

// Rows holds a value for each neuron and point.
type Rows = kernel.Matrix

// rowProgram evaluates formulas on the vector kernels, in passes that share their parts. What depends on
// nothing but constants and parameters is uniform: it has one value for each row.
type rowProgram struct {
	uniforms []uniform
	passes   []rowPass
	// The slots are the arguments, then those that outlast a tile of rows, and from firstTemporary those that do not.
	firstTemporary, slots int
}

// uniform is a node with the places of its operands among the uniforms.
type uniform struct {
	*node
	operands [3]int
}

type rowPass struct {
	steps   []rowStep
	results []int // slots
}

// rowStep is a kernel's operation on the slots x and y and the uniforms a and b. If the kernels lack it,
// scalar is not opConst, and its operands are slots or, as ^i, uniforms.
type rowStep struct {
	vector          kernel.Elementary
	dst, x, y, a, b int
	scalar          op
	operands        [3]int
}

var elementary = map[op]kernel.Elementary{
	opAtan: kernel.OpAtan, opLog: kernel.OpLog, opExp: kernel.OpExp, opTanh: kernel.OpTanh,
	opSin: kernel.OpSin, opCos: kernel.OpCos, opSqrt: kernel.OpSqrt,
	opAdd: kernel.OpAdd, opSub: kernel.OpSub, opMul: kernel.OpMul, opDiv: kernel.OpDiv,
}

func (n *node) isUniform() bool { return n.uses&^(1<<opParameter) == 0 }

// division says how a row is divided by a uniform.
type division bool

const (
	exactly      division = true  // as Compile does
	byReciprocal division = false // which is quicker, and rounds twice
)

// rowCompiler gives each node its slot or its place among the uniforms.
type rowCompiler struct {
	graph    *graph
	program  *rowProgram
	division division
	uniform  map[*node]int
	slot     map[*node]int
	passOf   map[*node]int   // the pass that computes a node
	lastUse  map[*node]*node // the last node of which a node is an operand
}

// compileRows compiles a pass for each list of results.
func compileRows(g *graph, d division, results ...[]*node) *rowProgram {
	p := &rowProgram{firstTemporary: numArguments}
	c := rowCompiler{
		graph: g, program: p, division: d,
		uniform: map[*node]int{}, slot: map[*node]int{}, passOf: map[*node]int{}, lastUse: map[*node]*node{},
	}
	orders := make([][]*node, len(results))
	for pass, roots := range results {
		orders[pass] = c.plan(pass, roots)
	}
	p.slots = p.firstTemporary
	for pass, roots := range results {
		compiled := rowPass{steps: c.steps(orders[pass])}
		for _, root := range roots {
			compiled.results = append(compiled.results, c.slot[root])
		}
		p.passes = append(p.passes, compiled)
	}
	return p
}

// plan returns the nodes that a pass computes, in order. It gives lasting slots to the
// results, and to what the pass takes from earlier ones.
func (c rowCompiler) plan(pass int, roots []*node) (order []*node) {
	for _, n := range postorder(roots...) {
		if _, done := c.passOf[n]; done || n.isUniform() && !slices.Contains(roots, n) {
			continue
		}
		c.passOf[n] = pass
		if n.op.isArgument() && !n.isUniform() {
			c.slot[n] = int(n.op - opX)
			continue
		}
		order = append(order, n)
		for _, a := range n.args[:n.op.arity()] {
			c.lastUse[a] = n
			if !a.isUniform() && c.passOf[a] < pass {
				c.keep(a)
			}
		}
	}
	for _, root := range roots {
		c.keep(root)
	}
	return order
}

// keep gives a node a slot that outlasts a tile, unless it has one.
func (c rowCompiler) keep(n *node) {
	if _, has := c.slot[n]; !has {
		c.slot[n] = c.program.firstTemporary
		c.program.firstTemporary++
	}
}

// steps returns the steps that compute some nodes. A temporary slot is free again after its last use.
func (c rowCompiler) steps(order []*node) (steps []rowStep) {
	var free []int
	for _, n := range order {
		step := c.step(n)
		for i, a := range n.args[:n.op.arity()] {
			if c.lastUse[a] == n && c.slot[a] >= c.program.firstTemporary && !slices.Contains(n.args[:i], a) {
				free = append(free, c.slot[a])
			}
		}
		if _, isKept := c.slot[n]; !isKept && len(free) > 0 {
			c.slot[n] = free[len(free)-1]
			free = free[:len(free)-1]
		} else if !isKept {
			c.slot[n] = c.program.slots
			c.program.slots++
		}
		step.dst = c.slot[n]
		steps = append(steps, step)
	}
	return steps
}

// step returns the operation that gives a node.
func (c rowCompiler) step(n *node) rowStep {
	zero, one := c.graph.number(0), c.graph.number(1)
	affine := func(a, x, b *node) rowStep {
		return rowStep{vector: kernel.OpAffine, x: c.slot[x], a: c.uniformOf(a), b: c.uniformOf(b)}
	}
	if n.isUniform() { // a result, which must fill its rows
		return rowStep{scalar: opAdd, operands: [3]int{^c.uniformOf(n), ^c.uniformOf(zero)}}
	}
	a, b := n.args[0], n.args[1]
	if (n.op == opAdd || n.op == opMul) && a.isUniform() {
		a, b = b, a
	}
	aIsUniform, bIsUniform := a.isUniform(), b != nil && b.isUniform()
	switch vector, has := elementary[n.op]; {
	case n.op == opNeg:
		return affine(c.graph.neg(one), a, zero)
	case n.op == opAdd && bIsUniform:
		return affine(one, a, b)
	case n.op == opMul && bIsUniform:
		return affine(b, a, zero)
	case n.op == opSub && aIsUniform:
		return affine(c.graph.neg(one), b, a)
	case n.op == opSub && bIsUniform:
		return affine(one, a, c.graph.neg(b))
	case n.op == opDiv && aIsUniform:
		return rowStep{vector: kernel.OpQuotient, x: c.slot[b], a: c.uniformOf(a)}
	case n.op == opDiv && bIsUniform && c.division == byReciprocal:
		return affine(c.graph.call(opDiv, one, b), a, zero)
	case has && !bIsUniform:
		return rowStep{vector: vector, x: c.slot[a], y: c.slot[b]}
	}
	step := rowStep{scalar: n.op}
	for i, operand := range n.args[:n.op.arity()] {
		step.operands[i] = c.slot[operand]
		if operand.isUniform() {
			step.operands[i] = ^c.uniformOf(operand)
		}
	}
	return step
}

// uniformOf returns the place of a uniform node, and adds it after its operands if it is new.
func (c rowCompiler) uniformOf(n *node) int {
	if _, known := c.uniform[n]; !known {
		u := uniform{node: n}
		for i, a := range n.args[:n.op.arity()] {
			u.operands[i] = c.uniformOf(a)
		}
		c.uniform[n] = len(c.program.uniforms)
		c.program.uniforms = append(c.program.uniforms, u)
	}
	return c.uniform[n]
}
