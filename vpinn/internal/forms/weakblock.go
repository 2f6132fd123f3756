package forms

import (
	"github.com/hpvpinn/hpvpinn/internal/kernel"
	"github.com/hpvpinn/hpvpinn/internal/num"
	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/supg"
	"github.com/hpvpinn/hpvpinn/testfuncs"
	"github.com/hpvpinn/hpvpinn/trial"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/equation"
)

// weakBlock holds the rows of one cell of the weak form.
//
// Trial functions are smooth and test functions vanish on the cell's boundary, so
// ∫ K∇u·∇v = −∫ ∇·(K∇u) v, and the row is ∫ (Lu − f)(v + τ b·∇v). That integrand is
// zero at every point for the true solution, so neither the quadrature nor the
// rounding of its nodes inside a thin layer limits the accuracy. Only
// DropDiffusion, which must do without Δu, integrates K∇u·∇v as it stands.
type weakBlock struct {
	at    mesh.Points
	op    equation.Operator // Lu − f, or with DropDiffusion the same less −∇·(K∇u)
	tests *testfuncs.Tensor
	scale []float64 // per test function

	flow      [][]float64     // flow[k] = b·∇ξₖ, the velocity on the reference cell
	diffusion []diffusionTerm // with DropDiffusion
	tau       []float64       // τ or, if it is learned, its ceiling
	learned   *supg.Learned
}

// diffusionTerm is the part weights·∂u/∂x[space]·∂v/∂ξ[cell] of K∇u·∇v.
type diffusionTerm struct {
	cell, space int
	weights     []float64
}

// weakScratch is a worker's state for its latest weak block.
type weakScratch struct {
	strong   []float64 // the operator's value
	tau      []float64
	tauSlope []float64     // ∂τ/∂N of a learned τ
	tauJet   trial.Jet     // N, if it has a network of its own
	aux      []float64     // N, if it is a second output of u's network
	field    kernel.Matrix // storage for newField
	channels [4][]float64  // its rows
	half     []float64     // storage for the sum factorisation
	scaled   []float64     // a pullback's vector times the scales
	tested   kernel.Matrix // points × tests
	points   kernel.Matrix // parameters × points
}

func (b *weakBlock) rows() int { return b.tests.Tests() }

func (b *weakBlock) points() mesh.Points { return b.at }

// shared reports whether τ is learned by the network of u.
func (b *weakBlock) shared() bool { return b.learned != nil && b.learned.Shared }

// newField returns storage for the factors of v and of each ∂v/∂ξₖ at n points.
func (s *weakScratch) newField(dim, n int) [][]float64 {
	s.field.Resize(dim+1, n)
	for c := range dim + 1 {
		s.channels[c] = s.field.Row(c)
	}
	return s.channels[:dim+1]
}

func (b *weakBlock) residual(w *worker, dst []float64) {
	s, n := &w.weak, b.at.Len()
	w.jet.Resize(len(b.op.Weights.Grad), n, b.op.Weights.Order())
	if b.shared() {
		s.aux = kernel.Grow(s.aux, n)
		w.jet.Aux = s.aux
	}
	s.strong = kernel.Grow(s.strong, n)
	w.apply(s.strong, b.op, b.at)
	b.evalTau(w)

	g := s.newField(w.dim, n)
	copy(g[0], s.strong)
	for k, flow := range b.flow {
		for i, r := range s.strong {
			g[k+1][i] = s.tau[i] * flow[i] * r
		}
	}
	for _, term := range b.diffusion {
		for i, weight := range term.weights {
			g[term.cell+1][i] += weight * w.jet.Grad[term.space][i]
		}
	}
	b.tests.Contract(dst, g, &s.half)
	num.Multiply(dst, dst, b.scale)
}

// evalTau sets the worker's τ at the block's points, with its slope if it is learned.
func (b *weakBlock) evalTau(w *worker) {
	s, n := &w.weak, b.at.Len()
	s.tau = append(s.tau[:0], b.tau...)
	if b.learned == nil {
		return
	}
	output := s.aux
	if !b.shared() {
		s.tauJet.Resize(w.dim, n, trial.Values)
		w.tau.Eval(&s.tauJet, b.at)
		output = s.tauJet.U
	}
	s.tauSlope = kernel.Grow(s.tauSlope, n)
	for i, ceiling := range b.tau {
		share, slope := b.learned.Share(output[i])
		s.tau[i], s.tauSlope[i] = ceiling*share, ceiling*slope
	}
}

func (b *weakBlock) pullback(w *worker, grad, v []float64) {
	s, n := &w.weak, b.at.Len()
	s.scaled = kernel.Grow(s.scaled, len(v))
	num.Multiply(s.scaled, v, b.scale)
	g := s.newField(w.dim, n)
	b.tests.Spread(g, s.scaled, &s.half)

	s.tauJet.Resize(w.dim, n, trial.Values)
	onOutput := s.tauJet.U // the weight on the output that gives a learned τ
	for i := range n {
		streamline := 0.0
		for k, flow := range b.flow {
			streamline += flow[i] * g[k+1][i]
		}
		g[0][i] += s.tau[i] * streamline
		if b.learned != nil {
			onOutput[i] = streamline * s.strong[i] * s.tauSlope[i]
		}
	}
	weights := w.scaledWeights(g[0])
	for _, term := range b.diffusion {
		for i, weight := range term.weights {
			weights.Grad[term.space][i] += weight * g[term.cell+1][i]
		}
	}
	if b.shared() {
		weights.Aux = onOutput
	} else if b.learned != nil {
		w.tau.Pullback(grad[w.params:], &s.tauJet)
	}
	w.u.Pullback(grad[:w.params], weights)
}

// jacobian multiplies the Jacobian at the points (parameters × points) by the test functions there (points × tests).
func (b *weakBlock) jacobian(w *worker, dst kernel.Matrix) {
	s, n := &w.weak, b.at.Len()
	space, tau := w.split(dst)
	s.tested.Resize(n, b.rows())

	// The operator, tested with v + τ b·∇v.
	b.tabulate(s.tested, 1, s.tau)
	weights := w.op.Weights
	if b.shared() { // the jet has one more channel
		weights = b.zeroWeights(w)
		copy(weights.U, w.op.Weights.U)
		copy(weights.Lap, w.op.Weights.Lap)
		for k := range weights.Grad {
			copy(weights.Grad[k], w.op.Weights.Grad[k])
		}
	}
	kernel.Mul(space, s.pointJacobian(w.u, space.Rows, weights), s.tested)

	// K∇u, tested with ∇v.
	for _, term := range b.diffusion {
		weights := b.zeroWeights(w)
		copy(weights.Grad[term.space], term.weights)
		for i := range n {
			num.Multiply(s.tested.Row(i), b.tests.Dense[term.cell+1].Row(i), b.scale)
		}
		kernel.AddMul(space, 1, s.pointJacobian(w.u, space.Rows, weights), s.tested)
	}

	// The output N that gives a learned τ, times the operator's value and tested with (∂τ/∂N) b·∇v.
	switch {
	case b.shared():
		b.tabulate(s.tested, 0, s.tauSlope)
		weights := b.zeroWeights(w)
		weights.Aux = s.strong
		kernel.AddMul(space, 1, s.pointJacobian(w.u, space.Rows, weights), s.tested)
	case tau.Rows > 0:
		b.tabulate(s.tested, 0, s.tauSlope)
		s.tauJet.Resize(w.dim, n, trial.Values)
		copy(s.tauJet.U, s.strong)
		kernel.Mul(tau, s.pointJacobian(w.tau, tau.Rows, &s.tauJet), s.tested)
	}
}

// pointJacobian returns the derivatives, in so many parameters, of an evaluator's latest jet under some weights.
func (s *weakScratch) pointJacobian(e trial.Evaluator, params int, weights *trial.Jet) kernel.Matrix {
	s.points.Resize(params, len(weights.U))
	e.Jacobian(s.points, weights)
	return s.points
}

// zeroWeights returns zero weights on the channels of the worker's latest evaluation.
func (b *weakBlock) zeroWeights(w *worker) *trial.Jet {
	zero := w.weak.newField(0, b.at.Len())[0]
	clear(zero)
	weights := w.scaledWeights(zero)
	if b.shared() {
		weights.Aux = zero
	}
	return weights
}

// tabulate sets dst[point][test] to the scaled and weighted galerkin·v + τ b·∇v.
func (b *weakBlock) tabulate(dst kernel.Matrix, galerkin float64, tau []float64) {
	last := min(len(b.flow), 2) - 1 // in one dimension the second term repeats the first, with the factor zero
	for i := range dst.Rows {
		row := dst.Row(i)
		value, slopeX, slopeY := b.tests.Dense[0].Row(i), b.tests.Dense[1].Row(i), b.tests.Dense[last+1].Row(i)
		alongX, alongY := tau[i]*b.flow[0][i], float64(last)*tau[i]*b.flow[last][i]
		for t, scale := range b.scale {
			row[t] = scale * (galerkin*value[t] + alongX*slopeX[t] + alongY*slopeY[t])
		}
		if len(b.flow) > 2 {
			alongZ := tau[i] * b.flow[2][i]
			for t, slope := range b.tests.Dense[3].Row(i) {
				row[t] += b.scale[t] * alongZ * slope
			}
		}
	}
}
