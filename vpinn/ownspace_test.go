package vpinn_test

import (
	"bytes"
	"context"
	"fmt"
	"log"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/trial"
	"github.com/hpvpinn/hpvpinn/vpinn"
	"github.com/hpvpinn/hpvpinn/vpinn/options"
	"github.com/hpvpinn/hpvpinn/vpinn/problemfile"
)

// sines is the one-dimensional trial space Σ θₚ sin((p+1)ω(x − origin)). It is its own design, and a file holds its exported fields.
type sines struct {
	Width         int
	Origin, Omega float64
}

func (s sines) String() string { return "sines" }

func (s sines) Build(site trial.Site) (trial.Space, []float64, error) {
	s.Origin, s.Omega = site.Domain[0].Min, math.Pi/site.Domain[0].Len()
	return s, make([]float64, s.Width), nil
}

func (s sines) Params() int                   { return s.Width }
func (s sines) Linear() int                   { return s.Width }
func (s sines) NewEvaluator() trial.Evaluator { return &sinesEvaluator{sines: s} }

type sinesEvaluator struct {
	sines
	theta, x []float64
}

func (e *sinesEvaluator) Load(theta []float64) { e.theta = theta }

// mode returns function p and its two derivatives at point i.
func (e *sinesEvaluator) mode(p, i int) (u, slope, curvature float64) {
	k := float64(p+1) * e.Omega
	sin, cos := math.Sincos(k * (e.x[i] - e.Origin))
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

// forgetful keeps its interval where JSON cannot see it.
type forgetful struct {
	sines `json:"-"`
}

func (forgetful) String() string { return "forgetful" }

func (f forgetful) Build(site trial.Site) (trial.Space, []float64, error) {
	space, theta, err := f.sines.Build(site)
	return forgetful{space.(sines)}, theta, err
}

// bells is Σ θ₂ⱼ exp(−4|x − θ₂ⱼ₊₁(1, 1)|²).
var bells = trial.Custom{
	Name: "bells", Width: 3,
	Start: func(width, _ int, random *rand.Rand) (theta []float64) {
		for range width {
			theta = append(theta, 1, random.Float64())
		}
		return theta
	},
	Function: func(byTheta []trial.Local, theta, x []float64) (u trial.Local) {
		for j := 0; j < len(theta); j += 2 {
			g, sum := 1.0, 0.0
			for _, v := range x {
				g, sum = g*math.Exp(-4*(v-theta[j+1])*(v-theta[j+1])), sum+8*(v-theta[j+1])
			}
			a, bell, moved := theta[j], &byTheta[j], &byTheta[j+1]
			bell.U, moved.U, u.U = g, a*sum*g, u.U+a*g
			for k, v := range x {
				d := -8 * (v - theta[j+1])
				bell.First[k], bell.Second[k] = d*g, (d*d-8)*g
				moved.First[k], moved.Second[k] = a*(d*sum+8)*g, a*((d*d-8)*sum+16*d)*g
				u.First[k], u.Second[k] = u.First[k]+a*bell.First[k], u.Second[k]+a*bell.Second[k]
			}
		}
		return u
	},
}

func init() {
	trial.Register(sines{Width: 2})
	trial.Register(forgetful{sines{Width: 2}})
	trial.Register(bells)
}

func TestACustomSpacePassesTheDerivativeCheck(t *testing.T) {
	space, theta, err := bells.Build(trial.Site{Domain: mesh.Rect(1, 3, 0, 0.5), Rand: rand.New(rand.NewPCG(1, 2))})
	if err == nil {
		err = trial.Check(space, theta, mesh.Scatter([]float64{1.2, 2.7}, []float64{0.1, 0.4}))
	}
	if err != nil {
		t.Error(err)
	}
}

func TestRegisteredSpacesAreSettingsAndAreSaved(t *testing.T) {
	file, _ := problemfile.Parse("p.yaml", []byte("{domain: {x: [1, 3]}, eps: 1, f: 1, boundary: 0}"))
	for _, name := range []string{"sines", "bells", "forgetful", "mlp:a*sin(z);a=1", "ridge:sech(z)"} {
		request, err := options.New(file, options.Values{"trial": name, "width": "5", "iters": "3"})
		if err != nil {
			t.Fatal(err)
		}
		p, settings, err := request.Build()
		if err != nil {
			t.Fatal(err)
		}
		res := solve(t, p, settings)
		var saved bytes.Buffer
		if err := res.Save(&saved); (err != nil) != (name == "forgetful") {
			t.Fatalf("%s: saving gave %v", name, err)
		} else if err != nil {
			continue
		}
		loaded, err := vpinn.LoadModel(&saved)
		if err != nil || loaded.At(1.7) != res.At(1.7) || loaded.Design != name || len(loaded.Theta) < 5 {
			t.Fatalf("%s: %v, %+v", name, err, loaded)
		}
		if again := solve(t, p, &vpinn.Settings{Init: loaded, Iters: 1}); again.Estimate > 1.01*res.Estimate {
			t.Errorf("%s: going on gave %g after %g", name, again.Estimate, res.Estimate)
		}
	}
}

func TestAModelOfOtherSizesIsRefusedWithoutResumable(t *testing.T) {
	p := parse(t, "{domain: {x: [1, 3]}, eps: 1, f: 1, boundary: 0}")
	model := solve(t, p, &vpinn.Settings{Trial: sines{Width: 4}, Iters: 1}).Model
	for design, isRefused := range map[trial.Design]bool{sines{Width: 2}: true, sines{Width: 4}: false, nil: false} {
		if err := (&vpinn.Settings{Trial: design, Init: model}).Validate(p); (err != nil) != isRefused {
			t.Errorf("%#v: got %v", design, err)
		}
	}
}

func Example_ownTrialSpace() {
	problem := &vpinn.Problem{ // −u″ = 4π² sin 2πx
		Domain:    mesh.Line(0, 1),
		Eps:       1,
		F:         func(x, _ float64) float64 { return 4 * math.Pi * math.Pi * math.Sin(2*math.Pi*x) },
		Elsewhere: []vpinn.Condition{vpinn.Dirichlet(nil)},
	}
	res, err := vpinn.Solve(context.Background(), problem, &vpinn.Settings{Trial: sines{Width: 4}, BC: vpinn.Penalty})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s, %s: u(¼) = %.8f\n", res.Trial, res.Verdict, res.At(0.25))
	// Output: sines, converged: u(¼) = 1.00000000
}
