package optim

import (
	"math"

	"github.com/hpvpinn/hpvpinn/internal/kernel"
)

// chordStepper is the stepper that solves for all parameters, and corrects each step by the chord method.
type chordStepper struct {
	sweeper *sweeper
	grams   accumulators

	r, spare          []float64 // room for residuals
	tried, correction []float64 // room for parameters
}

func (c *chordStepper) normalEquations(x []float64) (Matrix, bool) {
	return c.sweeper.gram(&c.grams, x)
}

// apply solves Jᵀr(x + δ) + λS⁻²δ = 0 for δ by the chord method, of which the plain step is the first iterate and
// geodesic acceleration about the second. Each iterate costs one residual, and no Jacobian. The best one is kept.
func (c *chordStepper) apply(next []float64, from Result, delta []float64, solver *dampedSolver) (best float64, ok bool) {
	const (
		mostCorrections = 6
		leastGain       = 0.1 // of a correction, over that of the whole step, for another to follow
	)
	s := c.sweeper
	c.correction = kernel.Grow(c.correction, s.params)
	c.spare = kernel.Grow(c.spare, s.rows())
	plainLength := solver.length(delta)
	best = math.Inf(1)
	previous := math.Inf(1)
	for n := 0; ; n++ {
		c.tried = append(c.tried[:0], from.X...)
		kernel.Axpy(c.tried, 1, delta)
		loss := s.residual(c.r, c.tried)
		if loss < best {
			best = loss
			copy(next, c.tried)
		}
		if n == mostCorrections || !(previous-loss > leastGain*max(from.Loss-best, 0)) {
			return best, true
		}
		previous = loss
		s.timesTranspose(c.correction, c.spare, from.X, c.r)
		solver.addDamping(c.correction, delta)
		solver.solve(c.correction)
		if !(solver.length(c.correction) < plainLength) { // the iteration diverges
			return best, true
		}
		kernel.Axpy(delta, 1, c.correction)
	}
}
