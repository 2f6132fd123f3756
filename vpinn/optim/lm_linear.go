package optim

import (
	"math"
	"slices"

	"github.com/hpvpinn/hpvpinn/internal/kernel"
	"github.com/hpvpinn/hpvpinn/internal/num"
)

// solveLinear minimises a wholly linear problem in one step.
func solveLinear(t *tracker, s *sweeper) {
	const (
		// A problem with more parameters cannot afford QR, which takes ten times as long.
		mostForQR = 1500
		// The diagonal of JᵀJ is raised by such a share, so that rounding does not make it indefinite.
		smallShift, largeShift = 1e-14, 1e-11
	)
	if !t.running() {
		t.offer(t.X, s.residual(make([]float64, s.rows()), t.X))
		return
	}
	start := slices.Clone(t.X)
	converged := conjugateGradients(t, s, smallShift)
	switch {
	case converged || !t.running():
	case s.params <= mostForQR:
		solveByQR(t, s)
	case slices.Equal(t.X, start): // the iteration could not start; otherwise what it reached stands
		conjugateGradients(t, s, largeShift)
	}
	if t.running() {
		t.step()
		t.Stop = Solved
		if !num.Finite(t.Loss) {
			t.Stop = Diverged
		}
	}
}

func solveByQR(t *tracker, s *sweeper) {
	x := make([]float64, s.params)
	p := projector{sweeper: s, linear: s.params}
	if _, ok := p.solve(x); ok {
		t.offer(x, s.residual(make([]float64, s.rows()), x))
	}
}

// preconditioner returns the Cholesky factor of JᵀJ at x, with shift times its diagonal added.
// Row i of the factor is that of the parameter order[i].
func preconditioner(t *tracker, s *sweeper, x []float64, shift float64) (factor Matrix, order []int, ok bool) {
	n := s.params
	if t.options.Gram != nil {
		factor = kernel.NewMatrix(n, n)
		order = t.options.Gram(t.ctx, factor)
	} else {
		gram, _ := s.gram(new(accumulators), x)
		factor = gram.Slice(0, n, 0, n)
		for p := range n {
			order = append(order, p)
		}
	}
	for i := range n {
		factor.Set(i, i, factor.At(i, i)*(1+shift)+tikhonov*tikhonov)
	}
	return factor, order, t.running() && kernel.Cholesky(s.threads, factor)
}

// conjugateGradients iterates on the true residuals, so it is as accurate as QR;
// the Cholesky factor of JᵀJ, at a third of the cost, only preconditions it. It
// adds shift times the diagonal first, and reports false if the problem is too
// ill-conditioned for that to converge.
func conjugateGradients(t *tracker, s *sweeper, shift float64) bool {
	const (
		maxSteps = 40
		settled  = 1e-6 // the share of the loss that a last step may remove
	)
	n := s.params
	x := slices.Clone(t.X)
	r, probe, probed := make([]float64, s.rows()), make([]float64, n), make([]float64, s.rows())
	grad, z, direction := make([]float64, n), make([]float64, n), make([]float64, n)
	loss := s.pullback(grad, r, x, r)
	t.offer(x, loss)

	factor, order, ok := preconditioner(t, s, x, shift)
	if !ok {
		return false
	}
	previous := math.Inf(1)
	for range maxSteps {
		for i, p := range order {
			z[i] = grad[p]
		}
		kernel.SolveLower(factor, z)
		gain := kernel.Dot(z, z) // the fall in the loss that the preconditioner predicts
		if gain <= settled*loss {
			return true
		}
		kernel.SolveLowerT(factor, z)
		for i, p := range order {
			direction[p] = direction[p]*gain/previous - z[i]
		}
		previous = gain

		// J·direction as a difference, over a step as long as x so that little cancels.
		reach := max(1, math.Sqrt(kernel.Dot(x, x)/kernel.Dot(direction, direction)))
		copy(probe, x)
		kernel.Axpy(probe, reach, direction)
		s.residual(probed, probe)
		kernel.Axpy(probed, -1, r)
		kernel.Axpy(x, -reach*kernel.Dot(probed, r)/kernel.Dot(probed, probed), direction)

		before := loss
		loss = s.pullback(grad, r, x, r)
		t.offer(x, loss)
		if !(loss < before) || !t.running() {
			return num.Finite(loss) // the loss has stopped falling, so it is at the level of rounding
		}
	}
	return false
}
