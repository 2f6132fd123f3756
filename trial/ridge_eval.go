package trial

import (
	"github.com/hpvpinn/hpvpinn/internal/kernel"
	"github.com/hpvpinn/hpvpinn/mesh"
)

// ridgeEvaluator evaluates a ridgeSpace with a built-in activation.
type ridgeEvaluator struct {
	space *ridgeSpace
	at    ridgeLayout
	sum   atomSum
}

func (e *ridgeEvaluator) Load(theta []float64) {
	e.sum.constant = theta[e.at.constant]
	for j := range e.space.Atoms {
		atom := e.space.placed(j, theta[e.at.angle:])
		atom.Lambda2 = theta[j] // A
		if e.space.Activation.HasShape() {
			atom.Lambda1 = theta[e.at.b+j] // B
		}
		e.sum.set(j, atom)
	}
}

func (e *ridgeEvaluator) Eval(dst *Jet, at mesh.Points) { e.sum.eval(dst, at) }

func (e *ridgeEvaluator) Jacobian(dst Matrix, w *Jet) {
	at := e.at
	part := func(from, to int) Matrix { return dst.Slice(from, to, 0, dst.Cols) }
	rows := kernel.AtomRows{Lambda2: part(0, at.b), Lambda1: part(at.b, at.constant)}
	if wantsNonlinear := dst.Rows > at.angle; wantsNonlinear {
		rows.Turn = part(at.angle, at.offset)
		rows.Slide = part(at.offset, at.logWidth)
		rows.Widen = part(at.logWidth, at.end)
	}
	e.sum.loops.Jacobian(&rows, w.channels())
	copy(dst.Row(at.constant), w.U)
}

func (e *ridgeEvaluator) Pullback(grad []float64, w *Jet) {
	grad[e.at.constant] += e.sum.pullback(w)
	for j := range e.sum.atoms {
		atom, g := &e.sum.atoms[j], e.sum.loops.Gradient(j)
		grad[j] += g.Lambda2
		if e.space.Activation.HasShape() {
			grad[e.at.b+j] += g.Lambda1
		}
		if len(e.space.Domain) == 2 {
			grad[e.at.angle+j] += atom.Turn[0]*g.Slope[0] + atom.Turn[1]*g.Slope[1]
		}
		grad[e.at.offset+j] += atom.Slide * g.Shift
		grad[e.at.logWidth+j] += byLogWidth(atom, &g)
	}
}
