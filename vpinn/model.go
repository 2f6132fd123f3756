package vpinn

import (
	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/trial"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/quantity"
)

// Model is a solution: a trial space and its parameters. It is safe for
// concurrent use.
type Model struct {
	// Domain is the domain or, if there is an Atlas, a box that holds it. With time, that is its last axis.
	Domain mesh.Box
	// Atlas holds the patches of a domain that is no box, or of a box that was divided along its layers.
	Atlas *mesh.Atlas
	// Design is the name of the trial space, such as "mlp:tanh".
	Design string
	Space  *trial.Framed
	Theta  []float64
	// TauTheta holds the parameters of a learned τ, for going on with Settings.Init.
	TauTheta []float64
	// Windows takes the place of Space and its parameters in a problem with time.
	Windows []Window

	walls   []quantity.Wall // of elements on fixed cells, if there is a report
	reached *progress       // what elements need to go on in time, or nil
}

func newModel(design string, frame trial.Frame, inner trial.Space, theta, tauTheta []float64) *Model {
	space := &trial.Framed{Frame: frame, Inner: inner}
	return &Model{Domain: frame.Domain, Design: design, Space: space, Theta: theta, TauTheta: tauTheta}
}

// onAtlas gives the model an atlas, unless that is a plain box, and returns the model.
func (m *Model) onAtlas(atlas *mesh.Atlas) *Model {
	if atlas != nil && !atlas.IsBox() {
		m.Atlas = atlas
	}
	return m
}

// Axes returns the names of the coordinates that At and Eval take, in order: x, then y and t if the model has them.
func (m *Model) Axes() []string {
	if m.IsUnsteady() {
		return append([]string{"x", "y"}[:len(m.Domain)-1], "t")
	}
	return []string{"x", "y"}[:len(m.Domain)]
}

// Patches returns the model's Atlas, or the first two axes of its Domain as one patch.
func (m *Model) Patches() *mesh.Atlas {
	if m.Atlas != nil {
		return m.Atlas
	}
	return mesh.BoxAtlas(m.Domain[:min(len(m.Domain), 2)])
}

// params returns the number of all its parameters.
func (m *Model) params() int {
	count := len(m.Theta) + len(m.TauTheta)
	for _, w := range m.Windows {
		count += w.params()
	}
	return count
}

// At returns u at a point, given by one coordinate per axis. Outside the domain the value means nothing.
func (m *Model) At(point ...float64) float64 {
	coord := make([][]float64, len(m.Domain))
	for k := range coord {
		coord[k] = point[k : k+1]
	}
	return m.Eval(mesh.Scatter(coord...), trial.Values).U[0]
}

// Eval returns u and its derivatives up to the given order at the points. With time, the
// last coordinate is t, the last of the gradient is ∂u/∂t, and there is no Laplacian.
func (m *Model) Eval(at mesh.Points, order trial.Order) *trial.Jet {
	return m.on(1).Eval(at, order)
}

// on returns the model as a Function that is evaluated on a number of threads.
func (m *Model) on(threads int) Function {
	if m.IsUnsteady() {
		return evaluation(func(at mesh.Points, order trial.Order) *trial.Jet { return m.evalWindows(at, order, threads) })
	}
	return trial.Member{Space: m.Space, Theta: m.Theta, Threads: threads}
}

// evaluation adapts a plain function to the interface Function.
type evaluation func(at mesh.Points, order trial.Order) *trial.Jet

func (f evaluation) Eval(at mesh.Points, order trial.Order) *trial.Jet { return f(at, order) }
