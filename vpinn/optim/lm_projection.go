package optim

import (
	"github.com/hpvpinn/hpvpinn/internal/kernel"
	"github.com/hpvpinn/hpvpinn/internal/num"
)

// tikhonov weighs the linear coefficients c in the loss Σ r² + tikhonov²·Σ c².
// Without it, nearly dependent atoms get coefficients that cancel in float64.
const tikhonov = 1e-9

// projector eliminates the linear coefficients by QR (variable projection). It is the stepper that solves for the others.
type projector struct {
	sweeper    *sweeper
	linear     int       // the number of those coefficients, which are the leading parameters
	r          []float64 // room for the residuals, if they are only nearly affine in the coefficients; otherwise nil
	triangles  accumulators
	remainders accumulators
}

// fold factorises the Jacobian's first n columns and the residual. It returns
// the triangle of the linear columns, with a row below it for each other column,
// and the Gram matrix of those other columns after projection.
func (p *projector) fold(x []float64, n int) (triangle, projected Matrix, ok bool) {
	k := p.linear
	lanes := p.sweeper.lanesFor(n, 6*k)
	p.triangles.reset(lanes, n+1, k)
	p.remainders.reset(lanes, n+1-k, n+1-k)
	triangle = p.triangles[0]
	for j := range k {
		triangle.Set(j, j, tikhonov)
		triangle.Set(n, j, tikhonov*x[j])
	}
	absorb := func(lane, threads int, chunk Matrix) {
		kernel.FoldLQ(threads, p.triangles[lane], chunk)
		kernel.AddGram(threads, p.remainders[lane], chunk.Slice(k, n+1, 0, chunk.Cols))
	}
	ok = p.sweeper.stream(x, n, lanes, nil, absorb)
	for _, other := range p.triangles[1:lanes] {
		absorb(0, p.sweeper.threads, other)
	}
	return triangle, p.remainders.sum(lanes), ok
}

// solve sets the linear coefficients of x to their best values, and returns the
// loss with its Tikhonov term.
func (p *projector) solve(x []float64) (loss float64, ok bool) {
	// Residuals that are only nearly affine take a few steps of Gauss–Newton, until the loss is near its forecast.
	const mostSteps, settled = 5, 1.01
	for range mostSteps {
		forecast, ok := p.step(x)
		if !ok || p.r == nil {
			return forecast, ok
		}
		loss = p.sweeper.residual(p.r, x) + tikhonov*tikhonov*kernel.Dot(x[:p.linear], x[:p.linear])
		if !(loss > settled*forecast) {
			break
		}
	}
	return loss, num.Finite(loss)
}

// step sets the linear coefficients to the best for the residuals as linearised at x, and returns the loss that those forecast.
func (p *projector) step(x []float64) (loss float64, ok bool) {
	k := p.linear
	triangle, projected, ok := p.fold(x, k)
	if !ok {
		return 0, false
	}
	step := triangle.Row(k)
	kernel.SolveLowerT(triangle.Slice(0, k, 0, k), step)
	kernel.Axpy(x[:k], -1, step)
	return projected.At(0, 0), true
}

func (p *projector) normalEquations(x []float64) (Matrix, bool) {
	_, projected, ok := p.fold(x, len(x))
	return projected, ok
}

func (p *projector) apply(next []float64, from Result, delta []float64, _ *dampedSolver) (loss float64, ok bool) {
	copy(next, from.X)
	kernel.Axpy(next[p.linear:], 1, delta)
	return p.solve(next)
}
