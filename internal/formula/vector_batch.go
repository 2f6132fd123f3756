package formula

import (
	"slices"
	"sync"

	"github.com/hpvpinn/hpvpinn/internal/kernel"
)

// Batch evaluates a formula at many places, on the vector kernels. Its values are those of Compile but for the
// rounding of the elementary functions, and may not be finite where those are. It is safe for concurrent use.
type Batch struct {
	arguments []int // that the formula uses
	machines  sync.Pool
}

// batchMachine is the memory of one call of Eval.
type batchMachine struct {
	machine   rowMachine
	arguments [numArguments]Rows
}

// Batch returns nil for a formula that the kernels cannot take: one with a region or a table, or with
// atan2, which tells the zeros apart. It does so too for one that is so long that its slots would leave the cache.
func (e Expr) Batch() *Batch {
	const longest = 5000 // nodes
	nodes := postorder(e.node)
	isScalarOnly := func(n *node) bool { return n.op == opRegion || n.op == opTable || n.op == opAtan2 || n.op == opS }
	if len(nodes) > longest || slices.ContainsFunc(nodes, isScalarOnly) {
		return nil
	}
	b := new(Batch)
	program := compileRows(e.graph, exactly, []*node{e.node})
	if e.graph.full {
		return nil
	}
	for _, n := range nodes {
		if n.op.isArgument() {
			b.arguments = append(b.arguments, int(n.op-opX))
		}
	}
	b.machines.New = func() any { return &batchMachine{machine: rowMachine{program: program, rows: 1}} }
	return b
}

// Eval sets dst to the formula's value at each place. It calls fill for the values of each argument that it needs, such as X or U.
func (b *Batch) Eval(dst []float64, fill func(argument int, values []float64)) {
	m := b.machines.Get().(*batchMachine)
	for i := range m.arguments {
		m.arguments[i].Resize(1, len(dst))
	}
	for _, i := range b.arguments {
		fill(i, m.arguments[i].Data)
	}
	kernel.View(1, len(dst), dst).CopyFrom(m.machine.run(0, opX, m.arguments[:]...)[0])
	b.machines.Put(m)
}
