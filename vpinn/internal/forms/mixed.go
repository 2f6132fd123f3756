package forms

import (
	"github.com/hpvpinn/hpvpinn/internal/kernel"
	"github.com/hpvpinn/hpvpinn/internal/num"
	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/trial"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/equation"
)

// mixedEvaluator adds to any evaluator the two channels that a tensor K needs, for the jets that
// have them. Two more evaluators of the same function hold the points of the law's Stencil.
type mixedEvaluator struct {
	trial.DerivativeEvaluator
	law    *equation.Law
	beside [2]trial.Evaluator

	weights []float64 // of the stencil
	jets    [2]trial.Jet
	part    kernel.Matrix
}

// hasMixed reports whether a jet has the mixed channels. They come after ∇u, and before ∂u/∂t.
func hasMixed(j *trial.Jet) bool { return len(j.Grad) >= 4 }

// plain returns a jet without the mixed channels.
func plain(j *trial.Jet) *trial.Jet {
	if !hasMixed(j) {
		return j
	}
	return &trial.Jet{U: j.U, Grad: append(j.Grad[:2:2], j.Grad[4:]...), Lap: j.Lap, Aux: j.Aux}
}

func (e *mixedEvaluator) Load(theta []float64) {
	e.DerivativeEvaluator.Load(theta)
	for _, other := range e.beside {
		other.Load(theta)
	}
}

func (e *mixedEvaluator) EvalDerivatives(dst *trial.Jet, at mesh.Points) { e.Eval(dst, at) }

func (e *mixedEvaluator) Eval(dst *trial.Jet, at mesh.Points) {
	e.DerivativeEvaluator.Eval(plain(dst), at)
	if !hasMixed(dst) {
		return
	}
	var moved [2]mesh.Points
	moved, e.weights = e.law.Stencil(at)
	for i, other := range e.beside {
		e.jets[i].Resize(2, at.Len(), trial.Gradients)
		other.Eval(&e.jets[i], moved[i])
	}
	equation.Differences(dst.Grad[2:4], &e.jets[0], &e.jets[1], e.weights)
}

// eachBeside calls do with the evaluators beside the points, and the weights that w puts on their jets.
func (e *mixedEvaluator) eachBeside(w *trial.Jet, do func(other trial.Evaluator, w *trial.Jet)) {
	if !hasMixed(w) {
		return
	}
	for i, sign := range [...]float64{-1, 1} {
		own := &e.jets[i]
		clear(own.U)
		for k, grad := range own.Grad {
			num.Multiply(grad, w.Grad[2+k], e.weights)
			kernel.Scale(grad, sign)
		}
		do(e.beside[i], own)
	}
}

func (e *mixedEvaluator) Jacobian(dst trial.Matrix, w *trial.Jet) {
	e.DerivativeEvaluator.Jacobian(dst, plain(w))
	e.eachBeside(w, func(other trial.Evaluator, w *trial.Jet) {
		e.part.Resize(dst.Rows, dst.Cols)
		other.Jacobian(e.part, w)
		for p := range dst.Rows {
			kernel.Axpy(dst.Row(p), 1, e.part.Row(p))
		}
	})
}

func (e *mixedEvaluator) Pullback(grad []float64, w *trial.Jet) {
	e.DerivativeEvaluator.Pullback(grad, plain(w))
	e.eachBeside(w, func(other trial.Evaluator, w *trial.Jet) { other.Pullback(grad, w) })
}
