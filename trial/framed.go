package trial

import (
	"errors"
	"slices"

	"github.com/hpvpinn/hpvpinn/internal/num"
	"github.com/hpvpinn/hpvpinn/mesh"
)

// Frame turns a function N into u = lift + Scale·h·N. The lift is Offset plus a
// Coons patch of the sides' data, and h is a product of one factor per side that
// vanishes there. With no sides and no Lift, u = Offset + Scale·N.
// A third axis of Domain is the time, on which neither the lift nor h depends.
type Frame struct {
	Domain mesh.Box
	Offset float64
	Scale  float64
	Sides  []FixedSide
	// Lift, if set, gives the whole lift and h on a plane domain of any shape.
	// Sides is then empty, and Offset is not added.
	Lift *Lift
}

// FixedSide is a side with built-in values. Its curves run along the side; in
// one dimension they are constant.
type FixedSide struct {
	Side mesh.Side
	Data *Curve
	// Rate is κ in the factor 1 − exp(−κ·distance). If it is nil, the factor is
	// the distance over the domain's length.
	Rate *Curve
}

// Fixes reports whether a side's values are built in.
func (f *Frame) Fixes(side mesh.Side) bool {
	return f.Lift != nil || slices.ContainsFunc(f.Sides, func(fixed FixedSide) bool { return fixed.Side == side })
}

// isPlain reports whether no boundary values are built in.
func (f *Frame) isPlain() bool { return len(f.Sides) == 0 && f.Lift == nil }

// Validate reports whether a decoded frame is safe to evaluate.
func (f *Frame) Validate() error {
	if len(f.Domain) < 1 || len(f.Domain) > 2 {
		return errors.New("the domain must have one or two axes")
	}
	for _, iv := range f.Domain {
		if !(iv.Len() > 0) {
			return errors.New("the domain is empty")
		}
	}
	if f.Lift != nil {
		if len(f.Domain) != 2 || len(f.Sides) > 0 {
			return errors.New("a lift needs a plane domain, and no sides with built-in values")
		}
		return f.Lift.validate()
	}
	last := mesh.Side(-1)
	for _, side := range f.Sides {
		if side.Side <= last || side.Side.Axis() >= len(f.Domain) || side.Data == nil {
			return errors.New("a side with built-in values is unknown, out of order or without data")
		}
		last = side.Side
		if err := side.Data.validate(); err != nil {
			return err
		}
		if side.Rate != nil {
			if err := side.Rate.validate(); err != nil {
				return err
			}
		}
	}
	return nil
}

// Framed is any space with boundary values and a scale built in.
type Framed struct {
	Frame
	Inner Space
}

// Params returns the number of parameters of the inner space.
func (f *Framed) Params() int { return f.Inner.Params() }

// Linear returns the number of linear coefficients of the inner space.
func (f *Framed) Linear() int {
	if inner, ok := f.Inner.(Linear); ok {
		return inner.Linear()
	}
	return 0
}

// StepScale returns the step lengths of the inner space, by default 1.
func (f *Framed) StepScale(dst, theta []float64) {
	if inner, ok := f.Inner.(Scaled); ok {
		inner.StepScale(dst, theta)
		return
	}
	num.Fill(dst, 1)
}

// NewEvaluator returns an evaluator for use by one goroutine.
func (f *Framed) NewEvaluator() Evaluator {
	return &framedEvaluator{Evaluator: f.Inner.NewEvaluator(), frame: &f.Frame, patch: newPatch(&f.Frame)}
}

type framedEvaluator struct {
	Evaluator
	frame        *Frame
	patch        *patch
	lift, factor Jet
	weights      Jet
}

func (e *framedEvaluator) Eval(dst *Jet, at mesh.Points) {
	e.Evaluator.Eval(dst, at)
	e.outward(dst, at)
}

func (e *framedEvaluator) EvalDerivatives(dst *Jet, at mesh.Points) {
	// With built-in sides, the product rule needs the values of N.
	if inner, ok := e.Evaluator.(DerivativeEvaluator); ok && e.frame.isPlain() {
		inner.EvalDerivatives(dst, at)
	} else {
		e.Evaluator.Eval(dst, at)
	}
	e.outward(dst, at)
}

// outward turns the jet of N into that of u.
func (e *framedEvaluator) outward(dst *Jet, at mesh.Points) {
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
		e.patch.eval(&e.lift, &e.factor, at)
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

func (e *framedEvaluator) Jacobian(dst Matrix, w *Jet) { e.Evaluator.Jacobian(dst, e.inward(w)) }

func (e *framedEvaluator) Pullback(grad []float64, w *Jet) { e.Evaluator.Pullback(grad, e.inward(w)) }

// inward turns weights on the jet of u into weights on the jet of N, by the product rule.
func (e *framedEvaluator) inward(w *Jet) *Jet {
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
