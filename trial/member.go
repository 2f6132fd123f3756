package trial

import (
	"github.com/hpvpinn/hpvpinn/internal/kernel"
	"github.com/hpvpinn/hpvpinn/mesh"
)

// BatchSize is the number of scattered points that a space is given at once. It bounds an evaluator's
// storage, which holds a jet for each neuron at each point.
const BatchSize = 128

// Member is one function of a space. It is safe for concurrent use.
type Member struct {
	Space   Space
	Theta   []float64
	Threads int // the goroutines that Eval uses; zero means one
}

// Eval returns u and its derivatives up to the given order at the points.
func (m Member) Eval(at mesh.Points, order Order) *Jet {
	out := NewJet(len(at.Coord), at.Len(), order)
	size := batchLength(at)
	evaluators := make([]Evaluator, max(m.Threads, 1))
	kernel.Parallel(m.Threads, (at.Len()+size-1)/size, func(worker, task int) {
		if evaluators[worker] == nil {
			evaluators[worker] = m.Space.NewEvaluator()
			evaluators[worker].Load(m.Theta)
		}
		i, j := task*size, min((task+1)*size, at.Len())
		batch := at.Slice(i, j)
		if len(at.Grid) == 2 {
			line := len(at.Grid[1])
			batch.Grid = [][]float64{at.Grid[0][i/line : j/line], at.Grid[1]}
		}
		evaluators[worker].Eval(out.slice(i, j), batch)
	})
	return out
}

// batchLength returns the number of points in a batch. That of a plane grid has whole lines, and so is a grid too.
// A Product is far cheaper on a grid, the more so the more lines it has, so such a batch is larger.
func batchLength(at mesh.Points) int {
	const gridBatch = 4 * BatchSize
	if len(at.Grid) != 2 {
		return BatchSize
	}
	line := len(at.Grid[1])
	return line * max(1, gridBatch/line)
}
