package formula

import (
	"errors"
	"math"
	"sync"
)

const (
	stackSlots  = 128 // a program with more takes its slots from a pool
	maxIntPower = 64  // the largest exponent that is worked out by multiplying
)

// Func compiles the formula to a function that allocates nothing and is safe
// for concurrent use.
//
// A formula as written has its float64 value, finite or not. A derivative can
// overflow on the way to a modest value (that of 1/cosh² t at t = 1e7), so
// where it is not finite it is worked out again in wide numbers.
func (e Expr) Func() (func(x, y float64) float64, error) {
	if e.graph.full {
		return nil, errTooLarge
	}
	if v := e.node.value; e.node.op == opConst {
		return func(_, _ float64) float64 { return v }, nil
	}
	return compile(e).eval, nil
}

// Predicate compiles a condition, as Func does a value.
func (e Expr) Predicate() (func(x, y float64) bool, error) {
	if !e.condition {
		return nil, errors.New("must be a condition, such as x < 0.5 and y > 0")
	}
	f, err := e.Func()
	if err != nil {
		return nil, err
	}
	return func(x, y float64) bool { return f(x, y) != 0 }, nil
}

// program is straight-line code over slots: x, y, the constants, and then the
// result of each instruction in turn. Both branches of a where are computed.
type program struct {
	constants []float64
	code      []instruction
	result    int
	derived   bool

	floats, wides sync.Pool // slots of long programs, and of evalWide
}

type instruction struct {
	op      op
	a, b, c uint32 // the slots of the operands
}

func (p *program) slots() int { return len(coordinates) + len(p.constants) + len(p.code) }

func compile(e Expr) *program {
	p := &program{derived: e.derived}
	slot := map[*node]uint32{}
	var order []*node
	var visit func(n *node)
	visit = func(n *node) {
		if _, seen := slot[n]; seen || n == nil {
			return
		}
		slot[n] = 0
		switch n.op {
		case opX, opY:
			slot[n] = uint32(n.op - opX)
		case opConst:
			slot[n] = uint32(p.slots())
			p.constants = append(p.constants, n.value)
		default:
			for _, a := range n.args {
				visit(a)
			}
			order = append(order, n)
		}
	}
	visit(e.node)
	for _, n := range order {
		a, b := n.args[0], n.args[1]
		if n.op == opPow && b.op == opConst && 2 <= b.value && b.value <= maxIntPower && b.value == math.Trunc(b.value) {
			slot[n] = p.emitPower(slot[a], int(b.value))
		} else {
			slot[n] = p.emit(instruction{n.op, slot[a], slot[b], slot[n.args[2]]})
		}
	}
	p.result = int(slot[e.node])
	p.floats.New = func() any { return new(make([]float64, p.slots())) }
	p.wides.New = func() any { return new(make([]wide, p.slots())) }
	return p
}

// emit appends an instruction and returns the slot of its result.
func (p *program) emit(in instruction) uint32 {
	p.code = append(p.code, in)
	return uint32(p.slots() - 1)
}

// emitPower raises a slot to the power n ≥ 1 by repeated squaring.
func (p *program) emitPower(base uint32, n int) uint32 {
	if n == 1 {
		return base
	}
	half := p.emitPower(base, n/2)
	power := p.emit(instruction{op: opMul, a: half, b: half})
	if n%2 == 1 {
		power = p.emit(instruction{op: opMul, a: power, b: base})
	}
	return power
}

func (p *program) eval(x, y float64) (v float64) {
	if p.slots() <= stackSlots {
		var slots [stackSlots]float64
		v = p.run(slots[:], x, y)
	} else {
		slots := p.floats.Get().(*[]float64)
		v = p.run(*slots, x, y)
		p.floats.Put(slots)
	}
	if p.derived && !finite(v) {
		return p.evalWide(x, y)
	}
	return v
}

func (p *program) run(slots []float64, x, y float64) float64 {
	slots[0], slots[1] = x, y
	first := 2 + copy(slots[2:], p.constants)
	out := slots[first:][:len(p.code)]
	for i, in := range p.code {
		a, b := slots[in.a], slots[in.b]
		switch {
		case in.op == opMul:
			out[i] = a * b
		case in.op == opAdd:
			out[i] = a + b
		case in.op == opSub:
			out[i] = a - b
		case in.op == opDiv:
			out[i] = a / b
		default:
			out[i] = in.op.apply(a, b, slots[in.c])
		}
	}
	return slots[p.result]
}

func (p *program) evalWide(x, y float64) float64 {
	pooled := p.wides.Get().(*[]wide)
	defer p.wides.Put(pooled)
	slots := append((*pooled)[:0], widen(x), widen(y))
	for _, v := range p.constants {
		slots = append(slots, widen(v))
	}
	for _, in := range p.code {
		slots = append(slots, in.op.applyWide(slots[in.a], slots[in.b], slots[in.c]))
	}
	return slots[p.result].float()
}

func finite(v float64) bool { return math.Abs(v) <= math.MaxFloat64 }
