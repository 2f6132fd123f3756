package forms

import (
	"cmp"
	"math"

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

// LocalAt returns the flow b at a point in the axes of its cell, whose map has the derivative d there.
func LocalAt(eq *equation.Equation, at, b mesh.Point, d mesh.Jacobian, tests int) supg.Local {
	var along, lengths [2]float64
	for k, g := range d.Gradients() {
		lengths[k] = 2 / math.Hypot(g[0], g[1])
		along[k] = b.Dot(g) * lengths[k] / 2
	}
	direction := mesh.Point{1, 0}
	if b.Norm() > 0 {
		direction = b.Times(1 / b.Norm())
	}
	return supg.Local{Eps: eq.Diffusion(at, direction), B: along[:eq.Dim()], H: lengths[:eq.Dim()], Tests: tests}
}

// weakRows returns the rows of a cell of the given measure, whose map has the derivatives at the points.
func (a assembler) weakRows(at mesh.Points, derivatives []mesh.Jacobian, measure float64, op equation.Operator, tests *testfuncs.Tensor, weight float64) block {
	n, dim := at.Len(), a.eq.Dim()
	rows := &weakBlock{at: at, tests: tests, tau: make([]float64, n), scale: make([]float64, tests.Tests())}
	if learned, ok := a.spec.Tau.(supg.Learned); ok {
		rows.learned = &learned
	}
	density := make([]float64, n) // dx/dξ over its mean
	for i, d := range derivatives {
		density[i] = d.Det() * num.Power(2, dim) / measure
	}
	for range at.Coord {
		rows.flow = append(rows.flow, make([]float64, n))
	}
	for k := range dim {
		for l := 0; l < dim && a.spec.DropDiffusion; l++ {
			term := diffusionTerm{k, l, make([]float64, n)}
			for i, d := range derivatives {
				term.weights[i] = a.eq.K(a.eq.State(at.XY(i))).Times(d.Gradients()[k])[l] * density[i]
			}
			if num.Largest(term.weights) > 0 {
				rows.diffusion = append(rows.diffusion, term)
			}
		}
	}
	var upwinding [3]float64 // the largest τ|bₖ| on the reference cell
	for i, d := range derivatives {
		x, y := at.XY(i)
		local := LocalAt(a.eq, mesh.Point{x, y}, op.Vector(i), d, a.d.Tests)
		if a.duration > 0 { // the time comes first among the axes of a prism's points; it gets a length, and a speed to cross it
			h := min(local.H[0], local.H[1])
			local.H, local.B = append([]float64{h}, local.H...), append([]float64{h / a.duration}, local.B...)
		}
		for k, h := range local.H {
			rows.flow[k][i] = 2 * local.B[k] / h
		}
		if rows.tau[i] = a.spec.Tau.Tau(local); !a.spec.Unscaled {
			rows.tau[i] = min(rows.tau[i], largestTau(local))
		}
		for k := range local.H {
			upwinding[k] = max(upwinding[k], math.Abs(rows.tau[i]*rows.flow[k][i]))
		}
		if rows.learned != nil {
			rows.tau[i] = rows.learned.Ceiling(local, a.eq.Domain, []float64{x, y})
		}
	}
	rows.op = op.Scaled(density)
	for t := range rows.scale {
		if a.spec.Unscaled { // the mean over the tests of the squared integrals
			rows.scale[t] = measure * cmp.Or(a.duration, 1) / math.Sqrt(float64(len(rows.scale)))
			continue
		}
		norm := tests.Norms[0][t] // of v + τ b·∇v, so that a large τ does not outweigh other cells
		for k := range rows.flow {
			norm = math.Hypot(norm, upwinding[k]*tests.Norms[k+1][t])
		}
		rows.scale[t] = weight / norm
	}
	return rows
}

// largestTau returns the τ from which v is a trifle of v + τ b·∇v. That has no mean along the flow, so with
// a far larger τ the rows would not see a residual that is constant along it, as one in a thin layer may be.
func largestTau(at supg.Local) float64 {
	const crossings = 100 // of the cell by the flow, in that time
	rate := 0.0
	for k, h := range at.H {
		rate = max(rate, math.Abs(at.B[k])/h)
	}
	return crossings / rate
}

// weakScratch is a worker's state for its latest weak block.
type weakScratch struct {
	strong   []float64 // the operator's value
	tau      []float64
	tauSlope []float64 // ∂τ/∂N of a learned τ
	tauJet   trial.Jet
	aux      []float64
	field    kernel.Matrix
	channels [4][]float64
	half     []float64
	scaled   []float64
	tested   kernel.Matrix // points × tests
	points   kernel.Matrix // parameters × points
}

func (b *weakBlock) rows() int { return b.tests.Tests() }

func (b *weakBlock) points() mesh.Points { return b.at }

func (b *weakBlock) shared() bool { return b.learned != nil && b.learned.Shared }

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

func (b *weakBlock) jacobian(w *worker, dst kernel.Matrix) {
	s, n := &w.weak, b.at.Len()
	space, tau := w.split(dst)
	s.tested.Resize(n, b.rows())
	pointwise := func(e trial.Evaluator, rows int, weights *trial.Jet) kernel.Matrix {
		s.points.Resize(rows, n)
		e.Jacobian(s.points, weights)
		return s.points
	}
	// blank returns zero weights on the channels of the latest evaluation.
	blank := func() *trial.Jet {
		zero := s.newField(0, n)[0]
		clear(zero)
		weights := w.scaledWeights(zero)
		if b.shared() {
			weights.Aux = zero
		}
		return weights
	}

	b.tabulate(s.tested, 1, s.tau)
	weights := w.op.Weights
	if b.shared() {
		weights = blank()
		copy(weights.U, w.op.Weights.U)
		copy(weights.Lap, w.op.Weights.Lap)
		for k := range weights.Grad {
			copy(weights.Grad[k], w.op.Weights.Grad[k])
		}
	}
	kernel.Mul(space, pointwise(w.u, space.Rows, weights), s.tested)

	for _, term := range b.diffusion {
		weights := blank()
		copy(weights.Grad[term.space], term.weights)
		for i := range n {
			num.Multiply(s.tested.Row(i), b.tests.Dense[term.cell+1].Row(i), b.scale)
		}
		kernel.AddMul(space, 1, pointwise(w.u, space.Rows, weights), s.tested)
	}

	if !b.shared() && tau.Rows == 0 {
		return
	}
	b.tabulate(s.tested, 0, s.tauSlope)
	if b.shared() {
		weights := blank()
		weights.Aux = s.strong
		kernel.AddMul(space, 1, pointwise(w.u, space.Rows, weights), s.tested)
		return
	}
	s.tauJet.Resize(w.dim, n, trial.Values)
	copy(s.tauJet.U, s.strong)
	kernel.Mul(tau, pointwise(w.tau, tau.Rows, &s.tauJet), s.tested)
}

// tabulate sets dst[point][test] to the scaled and weighted galerkin·v + τ b·∇v.
func (b *weakBlock) tabulate(dst kernel.Matrix, galerkin float64, tau []float64) {
	last := min(len(b.flow), 2) - 1
	for i := range dst.Rows {
		row, value, slopeX, slopeY := dst.Row(i), b.tests.Dense[0].Row(i), b.tests.Dense[1].Row(i), b.tests.Dense[last+1].Row(i)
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
