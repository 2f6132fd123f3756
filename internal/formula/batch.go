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

// batchMachine has room for the arguments too.
type batchMachine struct {
	rowMachine
	arguments [numArguments]Rows
}

// Batch returns nil for a formula that the kernels cannot take: one with a region or a table, or with
// atan2, which tells the zeros apart. It does so too for one that is so long that its slots would leave the cache.
func (e Expr) Batch() *Batch {
	const longest = 5000 // nodes
	nodes := postorder(e.node)
	if len(nodes) > longest || slices.ContainsFunc(nodes, func(n *node) bool { return n.op == opRegion || n.op == opTable || n.op == opAtan2 || n.op == opS }) {
		return nil
	}
	b, program := new(Batch), compileRows(e.graph, true, []*node{e.node})
	if e.graph.full {
		return nil
	}
	for _, n := range nodes {
		if n.op.isArgument() {
			b.arguments = append(b.arguments, int(n.op-opX))
		}
	}
	b.machines.New = func() any { return &batchMachine{rowMachine: rowMachine{rowProgram: program, rows: 1}} }
	return b
}

// Eval sets dst to the values. fill sets those of one argument, as X or U, at the places.
func (b *Batch) Eval(dst []float64, fill func(argument int, values []float64)) {
	m := b.machines.Get().(*batchMachine)
	for i := range m.arguments {
		m.arguments[i].Resize(1, len(dst))
	}
	for _, i := range b.arguments {
		fill(i, m.arguments[i].Data)
	}
	kernel.View(1, len(dst), dst).CopyFrom(m.run(0, opX, m.arguments[:]...)[0])
	b.machines.Put(m)
}
