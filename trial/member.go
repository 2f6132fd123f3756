package trial

import (
	"github.com/hpvpinn/hpvpinn/internal/kernel"
	"github.com/hpvpinn/hpvpinn/mesh"
)

// BatchSize is the number of scattered points that a space is given at once.
const BatchSize = 128

// Member is one function of a space. It is safe for concurrent use.
type Member struct {
	Space   Space
	Theta   []float64
	Threads int // that evaluate it; zero means one
}

// Eval returns u and its derivatives up to the given order at the points.
func (m Member) Eval(at mesh.Points, order Order) *Jet {
	dim, size := len(at.Coord), BatchSize
	if len(at.Grid) == 2 { // whole strips, so that a space with per-axis factors keeps its shortcut
		size = len(at.Grid[1]) * max(1, 4*BatchSize/len(at.Grid[1]))
	}
	out := NewJet(dim, at.Len(), order)
	evaluators := make([]Evaluator, max(m.Threads, 1))
	kernel.Parallel(m.Threads, (at.Len()+size-1)/size, func(worker, task int) {
		if evaluators[worker] == nil {
			evaluators[worker] = m.Space.NewEvaluator()
			evaluators[worker].Load(m.Theta)
		}
		i, j := task*size, min((task+1)*size, at.Len())
		batch, part := at.Slice(i, j), Jet{U: out.U[i:j]}
		if len(at.Grid) == 2 {
			batch.Grid = [][]float64{at.Grid[0][i/len(at.Grid[1]) : j/len(at.Grid[1])], at.Grid[1]}
		}
		for _, grad := range out.Grad {
			part.Grad = append(part.Grad, grad[i:j])
		}
		if out.Lap != nil {
			part.Lap = out.Lap[i:j]
		}
		evaluators[worker].Eval(&part, batch)
	})
	return out
}
