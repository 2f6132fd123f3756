package trial

import (
	"github.com/hpvpinn/hpvpinn/internal/num"
	"github.com/hpvpinn/hpvpinn/mesh"
)

type framedEvaluator struct {
	inner Evaluator
	frame *Frame
	box   *boxLift

	lift, factor Jet // the lift and Scale·h, on the latest batch
	weights      Jet // on the jet of N
}

func (e *framedEvaluator) Load(theta []float64) { e.inner.Load(theta) }

func (e *framedEvaluator) Eval(dst *Jet, at mesh.Points) {
	e.inner.Eval(dst, at)
	e.apply(dst, at)
}

func (e *framedEvaluator) EvalDerivatives(dst *Jet, at mesh.Points) {
	// With built-in sides, the product rule needs the values of N.
	if inner, ok := e.inner.(DerivativeEvaluator); ok && e.frame.isPlain() {
		inner.EvalDerivatives(dst, at)
	} else {
		e.inner.Eval(dst, at)
	}
	e.apply(dst, at)
}

// apply turns the jet of N into that of u, by the product rule. It works in place, so the
// Laplacian goes first and the values last.
func (e *framedEvaluator) apply(dst *Jet, at mesh.Points) {
	if e.frame.isPlain() {
		scaleJet(dst, dst, e.frame.Scale)
		for i := range dst.U {
			dst.U[i] += e.frame.Offset
		}
		return
	}
	if e.frame.Lift != nil {
		e.frame.Lift.eval(&e.lift, &e.factor, e.frame.Scale, at)
	} else {
		e.box.eval(&e.lift, &e.factor, at)
	}
	lift, h := &e.lift, &e.factor
	for i := range dst.Lap {
		dst.Lap[i] = lift.Lap[i] + h.U[i]*dst.Lap[i] + h.Lap[i]*dst.U[i]
	}
	for k, grad := range dst.Grad {
		if k == timeAxis {
			num.Multiply(grad, grad, h.U)
			continue
		}
		for i := range dst.Lap {
			dst.Lap[i] += 2 * h.Grad[k][i] * grad[i]
		}
		for i := range grad {
			grad[i] = lift.Grad[k][i] + h.U[i]*grad[i] + h.Grad[k][i]*dst.U[i]
		}
	}
	for i := range dst.U {
		dst.U[i] = lift.U[i] + h.U[i]*dst.U[i]
	}
}

func (e *framedEvaluator) Jacobian(dst Matrix, w *Jet) { e.inner.Jacobian(dst, e.innerWeights(w)) }

func (e *framedEvaluator) Pullback(grad []float64, w *Jet) { e.inner.Pullback(grad, e.innerWeights(w)) }

// innerWeights turns weights on the jet of u into weights on the jet of N, by the product rule.
func (e *framedEvaluator) innerWeights(w *Jet) *Jet {
	out, h := &e.weights, &e.factor
	out.Resize(len(w.Grad), len(w.U), w.Order())
	out.Aux = w.Aux
	if e.frame.isPlain() {
		scaleJet(out, w, e.frame.Scale)
		return out
	}
	for i, wu := range w.U {
		out.U[i] = wu * h.U[i]
	}
	for i, wl := range w.Lap {
		out.U[i] += wl * h.Lap[i]
		out.Lap[i] = wl * h.U[i]
	}
	for k, grad := range w.Grad {
		if k == timeAxis {
			num.Multiply(out.Grad[k], grad, h.U)
			continue
		}
		for i, wg := range grad {
			out.U[i] += wg * h.Grad[k][i]
			out.Grad[k][i] = wg * h.U[i]
		}
		for i, wl := range w.Lap {
			out.Grad[k][i] += 2 * wl * h.Grad[k][i]
		}
	}
	return out
}
