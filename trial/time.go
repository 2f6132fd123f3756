package trial

import (
	"github.com/hpvpinn/hpvpinn/internal/kernel"
	"github.com/hpvpinn/hpvpinn/internal/num"
	"github.com/hpvpinn/hpvpinn/mesh"
)

// timeAxis is the place of t among the inputs of a network of x, y and t, and so also the most axes of space.
const timeAxis = 2

// TakesTime reports whether a design also builds on a Site with three axes, of which the last is the time.
// The layered networks do, since t is just one more input to them. The Laplacian of such a space is that
// in x and y, and a Jet may have two channels in Grad, or ∂u/∂t as a third.
func TakesTime(design Design) bool {
	switch design.(type) {
	case MLP, Fourier, KAN, *MLP, *Fourier, *KAN:
		return true
	}
	return false
}

// evaluatorOf returns the evaluator of a network, which build makes anew at each call.
func evaluatorOf(build func() *network) Evaluator {
	n := build()
	if len(n.input.unit) <= timeAxis {
		return n
	}
	e := &timedNetwork{space: n, time: build()}
	e.time.byTime = true
	return e
}

// timedNetwork evaluates a network of x, y and t. The kernels carry two derivatives at most, so
// ∂u/∂t takes a second pass, as the slope of a function of t alone.
type timedNetwork struct {
	space, time *network
	unused      []float64 // the values of the second pass, or their zero weights
	part        Matrix    // the second pass's part of the Jacobian
}

func (n *timedNetwork) Load(theta []float64) {
	n.space.Load(theta)
	n.time.Load(theta)
}

// split returns the channels of a jet for each pass. The second is nil without ∂u/∂t.
func (n *timedNetwork) split(j *Jet) (space, time *Jet) {
	if len(j.Grad) <= timeAxis {
		return j, nil
	}
	n.unused = kernel.Grow(n.unused, len(j.U))
	clear(n.unused)
	return &Jet{U: j.U, Grad: j.Grad[:timeAxis], Lap: j.Lap, Aux: j.Aux}, &Jet{U: n.unused, Grad: j.Grad[timeAxis:]}
}

func (n *timedNetwork) Eval(dst *Jet, at mesh.Points) {
	space, time := n.split(dst)
	n.space.Eval(space, at)
	if time != nil {
		n.time.Eval(time, at)
	}
}

func (n *timedNetwork) Jacobian(dst Matrix, w *Jet) {
	space, time := n.split(w)
	n.space.Jacobian(dst, space)
	if time == nil {
		return
	}
	n.part.Resize(dst.Rows, dst.Cols)
	n.time.Jacobian(n.part, time)
	for p := range dst.Rows {
		kernel.Axpy(dst.Row(p), 1, n.part.Row(p))
	}
}

func (n *timedNetwork) Pullback(grad []float64, w *Jet) {
	space, time := n.split(w)
	n.space.Pullback(grad, space)
	if time != nil {
		n.time.Pullback(grad, time)
	}
}

// AtInstant returns a space of x, y and t as one of x and y, with the same parameters.
func AtInstant(space Space, t float64) Space { return instant{space, t} }

type instant struct {
	Space
	t float64
}

func (s instant) NewEvaluator() Evaluator {
	return &instantEvaluator{Evaluator: s.Space.NewEvaluator(), t: s.t}
}

type instantEvaluator struct {
	Evaluator
	t     float64
	times []float64
}

func (e *instantEvaluator) Eval(dst *Jet, at mesh.Points) {
	e.times = kernel.Grow(e.times, at.Len())
	num.Fill(e.times, e.t)
	e.Evaluator.Eval(dst, mesh.Scatter(at.Coord[0], at.Coord[1], e.times))
}
