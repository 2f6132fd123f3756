package optim

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/hpvpinn/hpvpinn/internal/num"
)

// Adam is the method of Kingma and Ba, on the whole loss at each step.
type Adam struct {
	Rate  float64 // default 1e-3
	Decay float64 // factor on the rate after each step; default 1
}

func (Adam) String() string { return "adam" }

// IsGaussNewton implements Method.
func (Adam) IsGaussNewton() bool { return false }

// Minimize implements Method.
func (a Adam) Minimize(ctx context.Context, p Problem, x []float64, o Options) Result {
	t := newTracker(ctx, x, o)
	a.run(t, newSweeper(ctx, p, len(x), o.Threads), o.Iters)
	t.fail(Budget)
	return t.Result
}

// run goes on until the tracker has counted so many steps.
func (a Adam) run(t *tracker, s *sweeper, steps int) {
	const beta1, beta2, floor, defaultRate = 0.9, 0.999, 1e-8, 1e-3 // as Kingma and Ba recommend
	x, r := slices.Clone(t.X), make([]float64, s.rows())
	grad, mean, square := make([]float64, len(x)), make([]float64, len(x)), make([]float64, len(x))
	rate := cmp.Or(a.Rate, defaultRate)
	bias1, bias2 := 1.0, 1.0 // β₁ᵏ and β₂ᵏ
	loss := s.pullback(grad, r, x, r)
	t.offer(x, loss)
	for t.Iterations < steps && t.running() {
		if !num.Finite(loss) {
			t.fail(Diverged)
			return
		}
		bias1, bias2 = bias1*beta1, bias2*beta2
		for i, half := range grad {
			g := 2 * half // the gradient of the loss is 2Jᵀr
			mean[i] = beta1*mean[i] + (1-beta1)*g
			square[i] = beta2*square[i] + (1-beta2)*g*g
			x[i] -= rate * mean[i] / (1 - bias1) / (math.Sqrt(square[i]/(1-bias2)) + floor)
		}
		rate *= cmp.Or(a.Decay, 1)
		if t.options.Redraw != nil {
			t.options.Redraw()
		}
		loss = s.pullback(grad, r, x, r)
		t.offer(x, loss)
		t.step()
	}
}

// AdamLBFGS gives two fifths of the steps to Adam, and the rest to L-BFGS.
type AdamLBFGS struct{ Adam Adam }

func (AdamLBFGS) String() string { return "adam+lbfgs" }

// IsGaussNewton implements Method.
func (AdamLBFGS) IsGaussNewton() bool { return false }

// Minimize implements Method.
func (a AdamLBFGS) Minimize(ctx context.Context, p Problem, x []float64, o Options) Result {
	t, s := newTracker(ctx, x, o), newSweeper(ctx, p, len(x), o.Threads)
	twoFifths := o.Iters/5*2 + o.Iters%5*2/5 // written so that it cannot overflow
	a.Adam.run(t, s, twoFifths)
	if t.Stop == Diverged { // L-BFGS goes on from the best finite state
		t.Stop = ""
	}
	runLBFGS(t, s)
	return t.Result
}
