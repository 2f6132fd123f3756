package training

import (
	"slices"
	"sync"

	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/trial"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/equation"
)

// Function is a member of a trial space. It does not change once it is made.
type Function struct {
	Design   string
	Atlas    *mesh.Atlas
	Space    *trial.Framed
	Theta    []float64
	TauTheta []float64 // of a learned τ with a network of its own
}

// Params returns what an optimiser sees: Theta, and then TauTheta.
func (f *Function) Params() []float64 { return slices.Concat(f.Theta, f.TauTheta) }

// WithParams returns the function with a copy of x as its Params.
func (f *Function) WithParams(x []float64) *Function {
	out, n := *f, len(f.Theta)
	out.Theta = slices.Clone(x[:n])
	if len(x) > n {
		out.TauTheta = slices.Clone(x[n:])
	}
	return &out
}

// inSpace returns a function of the same design and τ in another space.
func (f *Function) inSpace(frame trial.Frame, inner trial.Space, theta []float64) *Function {
	out := *f
	out.Space, out.Theta = &trial.Framed{Frame: frame, Inner: inner}, theta
	return &out
}

// on returns the function as so many threads evaluate it.
func (f *Function) on(threads int) trial.Member {
	return trial.Member{Space: f.Space, Theta: f.Theta, Threads: threads}
}

// isLinear reports whether the space is linear in all its parameters.
func (f *Function) isLinear() bool { return f.Space.Linear() == f.Space.Params() }

// Pointwise returns a steady function in a form that is quick to call point by point, from any goroutine.
func (f *Function) Pointwise() equation.Func {
	type worker struct {
		evaluator trial.Evaluator
		at        mesh.Points
		u         *trial.Jet
	}
	dim := len(f.Space.Domain)
	workers := sync.Pool{New: func() any {
		w := &worker{f.Space.NewEvaluator(), mesh.Scatter([][]float64{{0}, {0}}[:dim]...), trial.NewJet(dim, 1, trial.Values)}
		w.evaluator.Load(f.Theta)
		return w
	}}
	return func(x, y float64) float64 {
		w := workers.Get().(*worker)
		defer workers.Put(w)
		for k, coord := range w.at.Coord {
			coord[0] = mesh.Point{x, y}[k]
		}
		w.evaluator.Eval(w.u, w.at)
		return w.u.U[0]
	}
}
