package optim_test

import (
	"context"
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/hpvpinn/hpvpinn/vpinn/optim"
)

// curveFit has one residual per block: a model, with its gradient, less a target.
type curveFit struct {
	n      int
	model  func(t float64, x, grad []float64) float64
	target func(t float64) float64
}

func (c curveFit) Blocks() []int {
	offsets := make([]int, c.n+1)
	for i := range offsets {
		offsets[i] = i
	}
	return offsets
}

func (c curveFit) NewWorker() optim.Worker { return &fitWorker{curveFit: c} }

type fitWorker struct {
	curveFit
	x, grad []float64
}

func (w *fitWorker) Load(x []float64) { w.x, w.grad = x, slices.Clone(x) }

func (w *fitWorker) Residual(dst []float64, block int) {
	t := float64(block) / float64(w.n-1)
	dst[0] = w.model(t, w.x, w.grad) - w.target(t)
}

func (w *fitWorker) Jacobian(dst optim.Matrix) {
	for p := range dst.Rows {
		dst.Set(p, 0, w.grad[p])
	}
}

func (w *fitWorker) Pullback(grad, v []float64) {
	for p, g := range w.grad {
		grad[p] += v[0] * g
	}
}

// decay fits x₀ + x₁·exp(−x₂t) to 1 + 2·exp(−3t).
var decay = curveFit{
	n: 600,
	model: func(t float64, x, grad []float64) float64 {
		e := math.Exp(-x[2] * t)
		grad[0], grad[1], grad[2] = 1, e, -t*x[1]*e
		return x[0] + x[1]*e
	},
	target: func(t float64) float64 { return 1 + 2*math.Exp(-3*t) },
}

var methods = []optim.Method{optim.LM{}, optim.Adam{Rate: 0.05}, optim.LBFGS{}, optim.AdamLBFGS{}}

func Example() {
	res := optim.LM{}.Minimize(context.Background(), decay, []float64{0, 0, 1}, optim.Options{Iters: 50, Linear: 2})
	fmt.Printf("%.6f\n", res.X)
	// Output: [1.000000 2.000000 3.000000]
}

func TestEachMethodFindsTheMinimumAtAnyThreadCount(t *testing.T) {
	for _, method := range methods {
		for _, linear := range []int{0, 2} {
			run := func(threads int) optim.Result {
				return method.Minimize(t.Context(), decay, []float64{0, 1, 1}, optim.Options{Iters: 2500, Linear: linear, Threads: threads})
			}
			one, five := run(1), run(5)
			if math.Abs(one.X[0]-1)+math.Abs(one.X[1]-2)+math.Abs(one.X[2]-3) > 1e-4 {
				t.Errorf("%v with %d linear: %+v", method, linear, one)
			}
			if !slices.Equal(one.X, five.X) || one.Iterations != five.Iterations {
				t.Errorf("%v with %d linear: %+v on one thread, %+v on five", method, linear, one, five)
			}
		}
	}
}

func TestEachMethodSaysWhyItStopped(t *testing.T) {
	for _, method := range methods {
		ctx, cancel := context.WithCancel(t.Context())
		for _, c := range []struct {
			want    optim.Stop
			iters   int
			monitor func(optim.Result) bool
		}{
			{optim.Budget, 2, nil},
			{optim.Requested, 100, func(r optim.Result) bool { return r.Iterations == 2 }},
			{optim.Cancelled, 100, func(r optim.Result) bool {
				if r.Iterations == 2 {
					cancel()
				}
				return false
			}},
		} {
			res := method.Minimize(ctx, decay, []float64{0, 1, 1}, optim.Options{Iters: c.iters, Monitor: c.monitor})
			if res.Stop != c.want || res.Iterations != 2 {
				t.Errorf("%v: %q after %d steps, want %q after 2", method, res.Stop, res.Iterations, c.want)
			}
		}
		cancel()
	}
}

func TestEachMethodKeepsItsBestFiniteState(t *testing.T) {
	cliff := decay
	cliff.model = func(t float64, x, grad []float64) float64 { return decay.model(t, x, grad) + 0*math.Sqrt(1.5-x[2]) }
	for _, method := range methods {
		res := method.Minimize(t.Context(), cliff, []float64{0, 1, 1}, optim.Options{Iters: 300})
		again := method.Minimize(t.Context(), cliff, res.X, optim.Options{})
		if !(res.Loss < 100) || !(res.X[2] <= 1.5) || again.Loss != res.Loss {
			t.Errorf("%v: %+v, whose loss is %v", method, res, again.Loss)
		}
		if res := method.Minimize(t.Context(), cliff, []float64{0, 1, 2}, optim.Options{Iters: 10}); res.Stop != optim.Diverged {
			t.Errorf("%v from a state that is not finite: %+v", method, res)
		}
	}
}

// Monomials up to degree 19 have a condition number near 1e14, which normal equations would square.
func TestLinearSolveIsAsAccurateAsQR(t *testing.T) {
	for _, n := range []int{9, 20} {
		fit := curveFit{n: 400, target: math.Exp, model: func(t float64, x, grad []float64) (sum float64) {
			for p := range x {
				grad[p] = math.Pow(t, float64(p))
				sum += x[p] * grad[p]
			}
			return sum
		}}
		res := optim.LM{}.Minimize(t.Context(), fit, make([]float64, n), optim.Options{Iters: 5, Linear: n})
		if rms := math.Sqrt(res.Loss / 400); rms > 1e-10 || res.Stop != optim.Solved || res.Iterations != 1 {
			t.Errorf("degree %d: residual %.1e, %+v", n-1, rms, res)
		}
	}
}
