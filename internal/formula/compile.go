package formula

import (
	"cmp"
	"fmt"
	"slices"
	"sync"

	"github.com/hpvpinn/hpvpinn/internal/num"
)

// cacheLine is the padding, in values, that keeps two threads' slots apart.
const cacheLine = 16

// Compile returns the formula as a function that allocates nothing and is safe for
// concurrent use. It refuses a formula that uses other inputs than the allowed ones.
//
// A formula as written has its float64 value, finite or not. A derivative can
// overflow on the way to a modest value (that of 1/cosh² t at t = 1e7), so
// where it is not finite it is worked out again with an extended exponent.
func (e Expr) Compile(allowed Inputs) (func(Arguments) float64, error) {
	if err := e.Check(allowed); err != nil {
		return nil, err
	}
	if v := e.node.value; e.node.op == opConst && !e.graph.full {
		return func(Arguments) float64 { return v }, nil
	}
	p, err := e.program()
	if err != nil {
		return nil, err
	}
	return p.evalAt, nil
}

// Func is Compile for a formula of the point alone.
func (e Expr) Func() (func(x, y float64) float64, error) {
	if err := e.Check(Point); err != nil {
		return nil, err
	}
	if v := e.node.value; e.node.op == opConst && !e.graph.full {
		return func(_, _ float64) float64 { return v }, nil
	}
	p, err := e.program()
	if err != nil {
		return nil, err
	}
	return p.eval, nil
}

// program compiles the formula within the limits of its scope.
func (e Expr) program() (*program, error) {
	if e.graph.full {
		return nil, errTooLarge
	}
	p := compile(e)
	e.graph.compiled += p.slots
	if e.graph.compiled > maxScopeSlots {
		return nil, fmt.Errorf("the formulas need more than %d operations when each is written out in full; "+
			"simplify the parameters that they share", maxScopeSlots)
	}
	return p, nil
}

// program is straight-line code over slots: the arguments, the constants, the regions and tables,
// and then the result of each instruction in turn. Both branches of a where are computed.
type program struct {
	constants []float64
	fields    []func(x, y float64) float64
	runs      []opRun
	slots     int
	result    uint32
	derived   bool // a result that is not finite is worked out again with an extended exponent

	floats, extendeds sync.Pool // of slots; quicker than clearing an array on the stack
}

// opRun is a run of instructions with the same operation, which is then dispatched only once.
// Instructions are ordered by their height in the graph, so few depend on the one before.
type opRun struct {
	op       op
	operands [][3]uint32 // slots
}

func compile(e Expr) *program {
	p := &program{derived: e.derived, slots: numArguments}
	slot := map[*node]uint32{}
	for _, n := range schedule(e.node) {
		switch operands := [3]uint32{slot[n.args[0]], slot[n.args[1]], slot[n.args[2]]}; {
		case n.op.isArgument():
			slot[n] = uint32(n.op - opX)
			continue
		case n.op == opRegion:
			p.fields = append(p.fields, func(x, y float64) float64 { return truth(n.inside(x, y)) })
		case n.op == opTable:
			p.fields = append(p.fields, n.table.At)
		case n.op == opConst:
			p.constants = append(p.constants, n.value)
		case len(p.runs) > 0 && p.runs[len(p.runs)-1].op == n.op:
			last := &p.runs[len(p.runs)-1]
			last.operands = append(last.operands, operands)
		default:
			p.runs = append(p.runs, opRun{n.op, [][3]uint32{operands}})
		}
		slot[n] = uint32(p.slots)
		p.slots++
	}
	p.result = slot[e.node]
	p.floats.New = func() any {
		slots := make([]float64, p.slots, p.slots+cacheLine)
		copy(slots[numArguments:], p.constants)
		return &slots
	}
	p.extendeds.New = func() any { return new(make([]extended, p.slots)) }
	return p
}

// postorder returns the nodes that the roots need, each after its operands.
func postorder(roots ...*node) (order []*node) {
	seen := map[*node]bool{}
	var visit func(n *node)
	visit = func(n *node) {
		if seen[n] {
			return
		}
		seen[n] = true
		for _, a := range n.args[:n.op.arity()] {
			visit(a)
		}
		order = append(order, n)
	}
	for _, root := range roots {
		visit(root)
	}
	return order
}

// schedule returns the nodes that root needs, by height above the leaves and then by operation.
func schedule(root *node) []*node {
	order := postorder(root)
	height := map[*node]int{}
	for _, n := range order {
		for _, a := range n.args[:n.op.arity()] {
			height[n] = max(height[n], height[a]+1)
		}
	}
	slices.SortStableFunc(order, func(a, b *node) int { return cmp.Or(height[a]-height[b], cmp.Compare(a.op, b.op)) })
	return order
}

// eval is evalAt without the cost of the arguments after x and y.
func (p *program) eval(x, y float64) float64 {
	slots := p.floats.Get().(*[]float64)
	(*slots)[X], (*slots)[Y] = x, y
	v := p.run(*slots)
	p.floats.Put(slots)
	if p.derived && !num.Finite(v) {
		return p.evalExtended(Arguments{X: x, Y: y})
	}
	return v
}

func (p *program) evalAt(at Arguments) float64 {
	slots := p.floats.Get().(*[]float64)
	*(*Arguments)(*slots) = at
	v := p.run(*slots)
	p.floats.Put(slots)
	if p.derived && !num.Finite(v) {
		return p.evalExtended(at)
	}
	return v
}

// run returns the result, given the arguments in their slots.
func (p *program) run(slots []float64) float64 {
	next := numArguments + len(p.constants)
	for _, field := range p.fields {
		slots[next] = field(slots[X], slots[Y])
		next++
	}
	for _, run := range p.runs {
		operands := run.operands
		out := slots[next:][:len(operands)]
		next += len(operands)
		switch run.op {
		case opMul:
			for i := range operands {
				out[i] = slots[operands[i][0]] * slots[operands[i][1]]
			}
		case opAdd:
			for i := range operands {
				out[i] = slots[operands[i][0]] + slots[operands[i][1]]
			}
		case opSub:
			for i := range operands {
				out[i] = slots[operands[i][0]] - slots[operands[i][1]]
			}
		case opDiv:
			for i := range operands {
				out[i] = slots[operands[i][0]] / slots[operands[i][1]]
			}
		default:
			for i, in := range operands {
				out[i] = run.op.apply(slots[in[0]], slots[in[1]], slots[in[2]])
			}
		}
	}
	return slots[p.result]
}

func (p *program) evalExtended(at Arguments) float64 {
	pooled := p.extendeds.Get().(*[]extended)
	defer p.extendeds.Put(pooled)
	slots := (*pooled)[:0]
	for _, v := range at {
		slots = append(slots, extend(v))
	}
	for _, v := range p.constants {
		slots = append(slots, extend(v))
	}
	for _, field := range p.fields {
		slots = append(slots, extend(field(at[X], at[Y])))
	}
	for _, run := range p.runs {
		for _, in := range run.operands {
			slots = append(slots, run.op.applyExtended(slots[in[0]], slots[in[1]], slots[in[2]]))
		}
	}
	return slots[p.result].float()
}
