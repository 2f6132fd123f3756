package optim

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/optimize"

	"github.com/hpvpinn/hpvpinn/internal/num"
)

// LBFGS is limited-memory BFGS with a strong Wolfe line search.
type LBFGS struct{}

func (LBFGS) String() string { return "lbfgs" }

// IsGaussNewton implements Method.
func (LBFGS) IsGaussNewton() bool { return false }

// Minimize implements Method.
func (LBFGS) Minimize(ctx context.Context, p Problem, x []float64, o Options) Result {
	t := newTracker(ctx, x, o)
	runLBFGS(t, newSweeper(ctx, p, len(x), o.Threads))
	return t.Result
}

// runLBFGS restarts gonum's method from the best state whenever its line search
// fails, for as long as that lowers the loss.
func runLBFGS(t *tracker, s *sweeper) {
	const (
		memory              = 50        // pairs of steps and gradients
		decrease, curvature = 1e-4, 0.9 // the usual constants of the Wolfe conditions for a quasi-Newton method
	)
	f := &cachedLoss{tracker: t, sweeper: s, r: make([]float64, s.rows()), halfGrad: make([]float64, s.params)}
	f.evaluate(t.X)
	if !num.Finite(t.Loss) {
		t.fail(Diverged)
	}
	problem := optimize.Problem{Func: f.value, Grad: f.gradient}
	for t.running() {
		before := t.Loss
		method := &optimize.LBFGS{
			Store:             memory,
			GradStopThreshold: math.NaN(), // none: the tracker decides when to stop
			Linesearcher:      &optimize.MoreThuente{DecreaseFactor: decrease, CurvatureFactor: curvature},
		}
		// The tracker holds the state, and a failed line search only ends this round.
		_, _ = optimize.Minimize(problem, t.X, &optimize.Settings{Converger: &stepCounter{tracker: t}}, method)
		if t.Loss >= before {
			t.fail(Stalled)
		}
	}
}

// cachedLoss gives gonum the loss and its gradient, which it asks for separately, from one pass over the residuals.
type cachedLoss struct {
	tracker *tracker
	sweeper *sweeper

	x           []float64 // where the rest was computed
	r, halfGrad []float64
	loss        float64
}

func (c *cachedLoss) evaluate(x []float64) {
	if slices.Equal(c.x, x) {
		return
	}
	c.x = append(c.x[:0], x...)
	c.loss = c.sweeper.pullback(c.halfGrad, c.r, x, c.r)
	c.tracker.offer(x, c.loss)
	if !num.Finite(c.loss) { // a large, flat loss turns the line search back
		c.loss = math.MaxFloat32
		clear(c.halfGrad)
	}
}

func (c *cachedLoss) value(x []float64) float64 {
	c.evaluate(x)
	return c.loss
}

func (c *cachedLoss) gradient(grad, x []float64) {
	c.evaluate(x)
	for i := range grad {
		grad[i] = 2 * c.halfGrad[i]
	}
}

// stepCounter is an optimize.Converger that reports gonum's steps to the tracker, and stops when that does.
type stepCounter struct {
	tracker *tracker
	started bool // gonum shows the starting point first
}

func (*stepCounter) Init(int) {}

func (c *stepCounter) Converged(*optimize.Location) optimize.Status {
	if c.started {
		c.tracker.step()
	}
	c.started = true
	if c.tracker.running() {
		return optimize.NotTerminated
	}
	return optimize.MethodConverge
}
