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
	opAtan: kernel.OpAtan, opLog: kernel.OpLog, opExp: kernel.OpExp, opTanh: kernel.OpTanh, opSin: kernel.OpSin, opCos: kernel.OpCos,
	opSqrt: kernel.OpSqrt, opAdd: kernel.OpAdd, opSub: kernel.OpSub, opMul: kernel.OpMul, opDiv: kernel.OpDiv,
}

func (n *node) isUniform() bool { return n.uses&^(1<<opParameter) == 0 }

// rowCompiler gives each node its place.
type rowCompiler struct {
	*graph
	*rowProgram
	uniform, slot map[*node]int
	divides       bool // by a uniform, where the product with its reciprocal would be quicker
}

// compileRows compiles a pass for each list of results.
func compileRows(g *graph, divides bool, results ...[]*node) *rowProgram {
	c := rowCompiler{g, &rowProgram{firstTemporary: numArguments}, map[*node]int{}, map[*node]int{}, divides}
	orders, passOf, lastUse := make([][]*node, len(results)), map[*node]int{}, map[*node]*node{}
	keep := func(n *node) {
		if _, has := c.slot[n]; !has {
			c.slot[n], c.firstTemporary = c.firstTemporary, c.firstTemporary+1
		}
	}
	for pass, roots := range results {
		for _, n := range postorder(roots...) {
			if _, done := passOf[n]; done || n.isUniform() && !slices.Contains(roots, n) {
				continue
			}
			if passOf[n] = pass; n.op.isArgument() && !n.isUniform() {
				c.slot[n] = int(n.op - opX)
				continue
			}
			orders[pass] = append(orders[pass], n)
			for _, a := range n.args[:n.op.arity()] {
				if lastUse[a] = n; !a.isUniform() && passOf[a] < pass {
					keep(a)
				}
			}
		}
		for _, root := range roots {
			keep(root)
		}
	}
	c.slots = c.firstTemporary
	for pass, roots := range results {
		c.passes = append(c.passes, rowPass{steps: c.steps(orders[pass], lastUse)})
		for _, root := range roots {
			c.passes[pass].results = append(c.passes[pass].results, c.slot[root])
		}
	}
	return c.rowProgram
}

// steps returns those of some nodes. A temporary slot is free again after its last use.
func (c rowCompiler) steps(order []*node, lastUse map[*node]*node) (steps []rowStep) {
	var free []int
	for _, n := range order {
		step := c.step(n)
		for i, a := range n.args[:n.op.arity()] {
			if lastUse[a] == n && c.slot[a] >= c.firstTemporary && !slices.Contains(n.args[:i], a) {
				free = append(free, c.slot[a])
			}
		}
		if _, isKept := c.slot[n]; !isKept && len(free) > 0 {
			c.slot[n], free = free[len(free)-1], free[:len(free)-1]
		} else if !isKept {
			c.slot[n], c.slots = c.slots, c.slots+1
		}
		step.dst = c.slot[n]
		steps = append(steps, step)
	}
	return steps
}

// step returns the operation that gives a node.
func (c rowCompiler) step(n *node) rowStep {
	zero, one := c.number(0), c.number(1)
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
	first, second := a.isUniform(), b != nil && b.isUniform()
	switch vector, has := elementary[n.op]; {
	case n.op == opNeg:
		return affine(c.neg(one), a, zero)
	case n.op == opAdd && second:
		return affine(one, a, b)
	case n.op == opMul && second:
		return affine(b, a, zero)
	case n.op == opSub && first:
		return affine(c.neg(one), b, a)
	case n.op == opSub && second:
		return affine(one, a, c.neg(b))
	case n.op == opDiv && first:
		return rowStep{vector: kernel.OpQuotient, x: c.slot[b], a: c.uniformOf(a)}
	case n.op == opDiv && second && !c.divides:
		return affine(c.call(opDiv, one, b), a, zero)
	case has && !second:
		return rowStep{vector: vector, x: c.slot[a], y: c.slot[b]}
	}
	step := rowStep{scalar: n.op}
	for i, operand := range n.args[:n.op.arity()] {
		if step.operands[i] = c.slot[operand]; operand.isUniform() {
			step.operands[i] = ^c.uniformOf(operand)
		}
	}
	return step
}

func (c rowCompiler) uniformOf(n *node) int {
	if _, known := c.uniform[n]; !known {
		u := uniform{node: n}
		for i, a := range n.args[:n.op.arity()] {
			u.operands[i] = c.uniformOf(a)
		}
		c.uniform[n], c.uniforms = len(c.uniforms), append(c.uniforms, u)
	}
	return c.uniform[n]
}

// rowMachine runs a program.
type rowMachine struct {
	*rowProgram
	rows    int
	params  []float64
	isReady bool
	values  Rows   // a row for each uniform
	whole   []Rows // by slot
	tile    []Rows // their parts for the rows in hand
	results []Rows
}

func (m *rowMachine) load(params []float64) { m.params, m.isReady = params, false }

// prepare works out the uniforms. It waits for a run, since a network uses only some of the orders.
func (m *rowMachine) prepare() {
	m.values.Resize(len(m.uniforms)+1, m.rows) // a step without uniforms still slices the first
	for i, u := range m.uniforms {
		for row := range m.rows {
			v := u.value
			if u.op == opParameter {
				v = m.params[int(u.value)*m.rows+row]
			} else if u.op != opConst {
				v = u.op.apply(m.values.At(u.operands[0], row), m.values.At(u.operands[1], row), m.values.At(u.operands[2], row))
			}
			m.values.Set(i, row, v)
		}
	}
	if m.isReady = true; m.whole == nil {
		m.whole, m.tile = make([]Rows, m.slots), make([]Rows, m.slots)
	}
}

// run does a pass, with the given rows as the arguments from one on.
func (m *rowMachine) run(pass int, from op, arguments ...Rows) []Rows {
	const tileSize = 512 // values; the temporaries then stay in the first cache
	if !m.isReady {
		m.prepare()
	}
	copy(m.whole[from-opX:], arguments)
	cols, p := arguments[0].Cols, &m.passes[pass]
	perTile := min(max(tileSize/max(cols, 1), 1), m.rows)
	for slot := numArguments; slot < m.slots && pass == 0; slot++ {
		if slot < m.firstTemporary {
			m.whole[slot].Resize(m.rows, cols)
		} else {
			m.whole[slot].Resize(perTile, cols)
		}
	}
	for row := 0; row < m.rows && cols > 0; row += perTile {
		count := min(perTile, m.rows-row)
		for slot := range m.whole {
			if whole := &m.whole[slot]; slot >= m.firstTemporary {
				m.tile[slot] = whole.Slice(0, count, 0, cols)
			} else if whole.Cols == cols {
				m.tile[slot] = whole.Slice(row, row+count, 0, cols)
			}
		}
		for i := range p.steps {
			if s := &p.steps[i]; s.scalar == opConst {
				s.vector.Apply(&m.tile[s.dst], &m.tile[s.x], &m.tile[s.y], m.values.Row(s.a)[row:], m.values.Row(s.b)[row:])
			} else {
				m.runScalar(s, row)
			}
		}
	}
	m.results = m.results[:0]
	for _, slot := range p.results {
		m.results = append(m.results, m.whole[slot])
	}
	return m.results
}

// runScalar does a step point by point, on the tile that starts at a row.
func (m *rowMachine) runScalar(s *rowStep, first int) {
	dst := m.tile[s.dst]
	for row := range dst.Rows {
		var operands [3][]float64
		var strides [3]int
		for i, operand := range s.operands {
			if operand < 0 {
				operands[i] = m.values.Row(^operand)[first+row:]
			} else {
				operands[i], strides[i] = m.tile[operand].Row(row), 1
			}
		}
		out := dst.Row(row)
		for j := range out {
			out[j] = s.scalar.apply(operands[0][j*strides[0]], operands[1][j*strides[1]], operands[2][j*strides[2]])
		}
	}
}
