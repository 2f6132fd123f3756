package formula

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/hpvpinn/hpvpinn/internal/num"
)

// cacheLine is the padding, in values, that keeps two threads' slots apart.
const cacheLine = 16

// Func compiles the formula to a function that allocates nothing and is safe
// for concurrent use.
//
// A formula as written has its float64 value, finite or not. A derivative can
// overflow on the way to a modest value (that of 1/cosh² t at t = 1e7), so
// where it is not finite it is worked out again in wide numbers.
func (e Expr) Func() (func(x, y float64) float64, error) {
	if err := e.refuse(usesNormal | usesS); err != nil {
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
	if e.graph.compiled += p.slots; e.graph.compiled > maxScopeSlots {
		return nil, fmt.Errorf("the formulas need more than %d operations when each is written out in full; simplify the parameters that they share", maxScopeSlots)
	}
	return p, nil
}

var errNoCondition = errors.New("must be a condition, such as x < 0.5 and y > 0")

// Predicate compiles a condition, as Func does a value.
func (e Expr) Predicate() (func(x, y float64) bool, error) {
	if !e.condition {
		return nil, errNoCondition
	}
	f, err := e.Func()
	if err != nil {
		return nil, err
	}
	return func(x, y float64) bool { return f(x, y) != 0 }, nil
}

// argumentSlots hold x, y, nx and ny. The s of a curve takes the place of x.
const argumentSlots = 4

// program is straight-line code over slots: the arguments, the constants, the regions, and
// then the result of each instruction in turn. Both branches of a where are computed.
type program struct {
	constants []float64
	regions   []func(x, y float64) bool
	batches   []batch
	slots     int
	result    uint32
	derived   bool

	floats, wides sync.Pool // of slots; quicker than clearing an array on the stack
}

// batch is a run of instructions with one operation, which is then looked at
// only once. Ordered by height, few of them wait for their neighbours.
type batch struct {
	op       op
	operands [][3]uint32 // slots
}

func compile(e Expr) *program {
	p := &program{derived: e.derived, slots: argumentSlots}
	slot := map[*node]uint32{}
	for _, n := range schedule(e.node) {
		switch operands := [3]uint32{slot[n.args[0]], slot[n.args[1]], slot[n.args[2]]}; {
		case opX <= n.op && n.op <= opNY:
			slot[n] = uint32(n.op - opX)
			continue
		case n.op == opS:
			slot[n] = 0
			continue
		case n.op == opRegion:
			p.regions = append(p.regions, n.inside)
		case n.op == opConst:
			p.constants = append(p.constants, n.value)
		case len(p.batches) > 0 && p.batches[len(p.batches)-1].op == n.op:
			last := &p.batches[len(p.batches)-1]
			last.operands = append(last.operands, operands)
		default:
			p.batches = append(p.batches, batch{n.op, [][3]uint32{operands}})
		}
		slot[n] = uint32(p.slots)
		p.slots++
	}
	p.result = slot[e.node]
	p.floats.New = func() any {
		slots := make([]float64, p.slots, p.slots+cacheLine)
		copy(slots[argumentSlots:], p.constants)
		return &slots
	}
	p.wides.New = func() any { return new(make([]wide, p.slots)) }
	return p
}

// schedule returns the nodes that root needs, by height above the leaves and then by operation.
func schedule(root *node) []*node {
	var order []*node
	height := map[*node]int{}
	var visit func(n *node) int
	visit = func(n *node) int {
		h, seen := height[n]
		if !seen {
			for _, a := range n.args[:n.op.arity()] {
				h = max(h, visit(a)+1)
			}
			height[n], order = h, append(order, n)
		}
		return h
	}
	visit(root)
	slices.SortStableFunc(order, func(a, b *node) int { return cmp.Or(height[a]-height[b], cmp.Compare(a.op, b.op)) })
	return order
}

func (p *program) eval(x, y float64) float64 {
	slots := p.floats.Get().(*[]float64)
	v := p.run(*slots, x, y)
	p.floats.Put(slots)
	if p.derived && !num.Finite(v) {
		return p.evalWide(x, y)
	}
	return v
}

func (p *program) evalNormal(x, y, nx, ny float64) float64 {
	slots := p.floats.Get().(*[]float64)
	(*slots)[2], (*slots)[3] = nx, ny
	v := p.run(*slots, x, y)
	p.floats.Put(slots)
	return v
}

func (p *program) run(slots []float64, x, y float64) float64 {
	slots[0], slots[1] = x, y
	next := argumentSlots + len(p.constants)
	for _, inside := range p.regions {
		slots[next] = truth(inside(x, y))
		next++
	}
	for _, batch := range p.batches {
		operands := batch.operands
		out := slots[next:][:len(operands)]
		next += len(operands)
		switch batch.op {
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
				out[i] = batch.op.apply(slots[in[0]], slots[in[1]], slots[in[2]])
			}
		}
	}
	return slots[p.result]
}

func (p *program) evalWide(x, y float64) float64 {
	pooled := p.wides.Get().(*[]wide)
	defer p.wides.Put(pooled)
	slots := append((*pooled)[:0], widen(x), widen(y), wide{}, wide{})
	for _, v := range p.constants {
		slots = append(slots, widen(v))
	}
	for _, inside := range p.regions {
		slots = append(slots, widen(truth(inside(x, y))))
	}
	for _, batch := range p.batches {
		for _, in := range batch.operands {
			slots = append(slots, batch.op.applyWide(slots[in[0]], slots[in[1]], slots[in[2]]))
		}
	}
	return slots[p.result].float()
}
