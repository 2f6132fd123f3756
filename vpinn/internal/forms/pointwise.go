package forms

import (
	"cmp"
	"math"
	"slices"

	"github.com/hpvpinn/hpvpinn/internal/kernel"
	"github.com/hpvpinn/hpvpinn/internal/num"
	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/trial"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/equation"
)

// pointBlock has one row per point: the strong form, boundary conditions and the crosswind term.
type pointBlock struct {
	at mesh.Points
	op equation.Operator
	// shape, if not nil, maps the operator's value to the row, before outer multiplies it.
	shape func(s float64) (value, slope float64)
	outer []float64
}

func (a assembler) strongRows(at mesh.Points, op equation.Operator, scales []float64) block {
	rows := &pointBlock{at: at, op: op.Scaled(slices.Clone(scales))}
	if a.spec.Limited {
		const usualT0 = 0.1 // that of the first paper's Table 17
		rows.shape = func(r float64) (_, _ float64) { return limitedRoot(r, cmp.Or(a.spec.T0, usualT0)) }
	}
	return rows
}

// crosswindRows returns the rows of ∫ Φ(|b⊥·∇u|), if the loss has them. Scaled
// rows measure the slope in units of u over the domain, and weigh it as a residual.
func (a assembler) crosswindRows(at mesh.Points, op equation.Operator, scales []float64) []block {
	if !a.spec.Crosswind {
		return nil
	}
	across := equation.NewOperator(2, at.Len(), trial.Gradients)
	rows := &pointBlock{at: at, op: across, shape: crosswindRoot, outer: slices.Clone(scales)}
	for i := range scales {
		bx, by := op.Weights.Grad[0][i], op.Weights.Grad[1][i]
		speed, slope := math.Hypot(bx, by), 1.0
		if !a.spec.Unscaled {
			slope = a.weights.Scale / a.eq.ShortestSide()
			rows.outer[i] *= speed * slope
		}
		if speed > 0 {
			across.Weights.Grad[0][i], across.Weights.Grad[1][i] = by/speed/slope, -bx/speed/slope
		}
	}
	return []block{rows}
}

func (b *pointBlock) rows() int { return b.at.Len() }

func (b *pointBlock) points() mesh.Points { return b.at }

func (b *pointBlock) residual(w *worker, dst []float64) {
	w.jet.Resize(len(b.op.Weights.Grad), len(dst), b.op.Weights.Order())
	w.apply(dst, b.op, b.at)
	w.slopes = kernel.Grow(w.slopes, len(dst))
	if b.shape == nil {
		return
	}
	for i, s := range dst {
		dst[i], w.slopes[i] = b.shape(s)
	}
	if b.outer != nil {
		num.Multiply(dst, dst, b.outer)
		num.Multiply(w.slopes, w.slopes, b.outer)
	}
}

func (b *pointBlock) jacobian(w *worker, dst kernel.Matrix) {
	space, tau := w.split(dst)
	tau.Clear()
	weights := w.op.Weights
	if b.shape != nil {
		weights = w.scaledWeights(w.slopes)
	}
	w.u.Jacobian(space, weights)
}

func (b *pointBlock) pullback(w *worker, grad, v []float64) {
	weights := w.scaledWeights(v)
	if b.shape != nil {
		equation.ScaleJet(weights, weights, w.slopes)
	}
	w.u.Pullback(grad[:w.params], weights)
}

// limitedRoot returns the signed square root of ξ(r²/t₀) and its derivative in r,
// where ξ(s) = s⁴/2 − s³ − s²/2 + 2s up to s = 1, and 1 beyond.
func limitedRoot(r, t0 float64) (value, slope float64) {
	s := r * r / t0
	if s >= 1 {
		return math.Copysign(1, r), 0
	}
	ratio := math.Sqrt((2 + s*(-0.5+s*(-1+s/2))) / t0) // √ξ/|r|
	return r * ratio, (2 + s*(-1+s*(-3+2*s))) / (t0 * ratio)
}

// crosswindRoot returns the signed square root of Φ(|s|) and its derivative, where
// Φ(s) = (5s² − 3s³)/2 up to s = 1, and √s beyond.
func crosswindRoot(s float64) (value, slope float64) {
	size := math.Abs(s)
	if size >= 1 {
		root := math.Sqrt(math.Sqrt(size))
		return math.Copysign(root, s), root / (4 * size)
	}
	ratio := math.Sqrt((5 - 3*size) / 2) // √Φ/|s|
	return s * ratio, (10 - 9*size) / (4 * ratio)
}
