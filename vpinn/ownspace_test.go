package vpinn_test

import (
	"context"
	"fmt"
	"log"
	"math"
	"testing"

	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/trial"
	"github.com/hpvpinn/hpvpinn/vpinn"
)

// sines is the one-dimensional trial space Σ θₚ sin((p+1)ω(x − origin)). It is its own design.
type sines struct {
	count         int
	origin, omega float64
}

func (s sines) String() string { return "sines" }

func (s sines) Build(site trial.Site) (trial.Space, []float64, error) {
	s.origin, s.omega = site.Domain[0].Min, math.Pi/site.Domain[0].Len()
	return s, make([]float64, s.count), nil
}

func (s sines) Params() int                   { return s.count }
func (s sines) Linear() int                   { return s.count }
func (s sines) NewEvaluator() trial.Evaluator { return &sinesEvaluator{sines: s} }

type sinesEvaluator struct {
	sines
	theta, x []float64
}

func (e *sinesEvaluator) Load(theta []float64) { e.theta = theta }

// mode returns function p and its two derivatives at point i.
func (e *sinesEvaluator) mode(p, i int) (u, slope, curvature float64) {
	k := float64(p+1) * e.omega
	sin, cos := math.Sincos(k * (e.x[i] - e.origin))
	return sin, k * cos, -k * k * sin
}

func (e *sinesEvaluator) Eval(dst *trial.Jet, at mesh.Points) {
	e.x = at.Coord[0]
	for i := range e.x {
		var sum [3]float64
		for p, c := range e.theta {
			u, slope, curvature := e.mode(p, i)
			sum = [3]float64{sum[0] + c*u, sum[1] + c*slope, sum[2] + c*curvature}
		}
		dst.U[i] = sum[0]
		if dst.Order() >= trial.Gradients {
			dst.Grad[0][i] = sum[1]
		}
		if dst.Order() == trial.Laplacians {
			dst.Lap[i] = sum[2]
		}
	}
}

// weighted returns ∂g[i]/∂θ[p] for the caller's weights.
func (e *sinesEvaluator) weighted(w *trial.Jet, p, i int) float64 {
	u, slope, curvature := e.mode(p, i)
	g := w.U[i] * u
	if w.Order() >= trial.Gradients {
		g += w.Grad[0][i] * slope
	}
	if w.Order() == trial.Laplacians {
		g += w.Lap[i] * curvature
	}
	return g
}

func (e *sinesEvaluator) Jacobian(dst trial.Matrix, w *trial.Jet) {
	for p := range dst.Rows {
		for i := range e.x {
			dst.Set(p, i, e.weighted(w, p, i))
		}
	}
}

func (e *sinesEvaluator) Pullback(grad []float64, w *trial.Jet) {
	for p := range grad {
		for i := range e.x {
			grad[p] += e.weighted(w, p, i)
		}
	}
}

func TestOwnSpacePassesTheDerivativeCheck(t *testing.T) {
	if err := trial.Check(sines{3, 0, math.Pi}, []float64{1, -2, 0.5}, mesh.Scatter([]float64{0.2, 0.7})); err != nil {
		t.Error(err)
	}
}

func Example_ownTrialSpace() {
	problem := &vpinn.Problem{ // −u″ = 4π² sin 2πx
		Domain:    mesh.Line(0, 1),
		Eps:       1,
		F:         func(x, _ float64) float64 { return 4 * math.Pi * math.Pi * math.Sin(2*math.Pi*x) },
		Elsewhere: []vpinn.Condition{vpinn.Dirichlet(nil)},
	}
	res, err := vpinn.Solve(context.Background(), problem, &vpinn.Settings{Trial: sines{count: 4}, BC: vpinn.Penalty})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s, %s: u(¼) = %.8f\n", res.Trial, res.Verdict, res.At(0.25))
	// Output: sines, converged: u(¼) = 1.00000000
}
