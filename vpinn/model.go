package vpinn

import (
	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/trial"
)

// batchSize is the number of scattered points that a space evaluates at once.
const batchSize = 128

// Model is a trained function: a trial space and its parameters. It is safe for
// concurrent use.
type Model struct {
	Domain mesh.Box
	// Design is the name of the trial space, such as "mlp:tanh".
	Design string
	Space  *trial.Framed
	Theta  []float64
	// TauTheta holds the parameters of a learned τ, for going on with Settings.Init.
	TauTheta []float64
}

// At returns u at a point, given by one coordinate per axis.
func (m *Model) At(point ...float64) float64 {
	coord := make([][]float64, len(m.Domain))
	for k := range coord {
		coord[k] = point[k : k+1]
	}
	return m.Eval(mesh.Scatter(coord...), trial.Values).U[0]
}

// Eval returns u and its derivatives up to the given order at the points.
func (m *Model) Eval(at mesh.Points, order trial.Order) *trial.Jet {
	out := trial.NewJet(len(m.Domain), at.Len(), order)
	evaluator := m.Space.NewEvaluator()
	evaluator.Load(m.Theta)
	var part trial.Jet
	for start, batch := range batches(at) {
		part.Resize(len(m.Domain), batch.Len(), order)
		evaluator.Eval(&part, batch)
		copy(out.U[start:], part.U)
		for k := range part.Grad {
			copy(out.Grad[k][start:], part.Grad[k])
		}
		if order == trial.Laplacians {
			copy(out.Lap[start:], part.Lap)
		}
	}
	return out
}

// batches yields runs of points with the index of their first. It keeps a grid
// in strips, so that spaces with per-axis factors can take their shortcut.
func batches(at mesh.Points) func(yield func(int, mesh.Points) bool) {
	return func(yield func(int, mesh.Points) bool) {
		const stripWidth = 8
		size := batchSize
		if len(at.Grid) == 2 {
			size = stripWidth * len(at.Grid[1])
		}
		for i := 0; i < at.Len(); i += size {
			j := min(i+size, at.Len())
			batch := at.Slice(i, j)
			if len(at.Grid) == 2 {
				batch.Grid = [][]float64{at.Grid[0][i/len(at.Grid[1]) : j/len(at.Grid[1])], at.Grid[1]}
			}
			if !yield(i, batch) {
				return
			}
		}
	}
}
