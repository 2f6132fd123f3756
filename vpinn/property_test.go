package vpinn_test

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/trial"
	"github.com/hpvpinn/hpvpinn/vpinn"
	"github.com/hpvpinn/hpvpinn/vpinn/problemfile"
)

var draws = flag.Int("draws", 10, "manufactured problems to solve")

// manufacture draws a problem file with an exact solution: a random rectangle,
// scale, flow and ε, and layers whose height and width vary along their walls.
// The flow keeps its sign on each axis, and c − ½ div b ≥ 0.
func manufacture(rng *rand.Rand) string {
	uniform := func(low, high float64) float64 { return low + (high-low)*rng.Float64() }
	decades := func(low, high float64) float64 { return math.Pow(10, uniform(low, high)) }
	length, speed, size := decades(-3, 3), decades(-2, 2), decades(-3, 3)
	lengths := [2]float64{length, length * decades(-0.7, 0.7)}
	sin, cos := math.Sincos(uniform(0, 2*math.Pi))
	flow := [2]float64{cos, sin}
	if rng.IntN(4) == 0 {
		flow = [][2]float64{{1, 0}, {-1, 0}, {0, 1}, {0, -1}}[rng.IntN(4)]
	}
	var file strings.Builder
	fmt.Fprintf(&file, "eps: %g\ndomain:\n", speed*length*decades(-8, 0))
	var ends [2][2]float64
	for k, name := range "xy" {
		ends[k][0] = lengths[k] * uniform(-2, 2)
		ends[k][1] = ends[k][0] + lengths[k]
		fmt.Fprintf(&file, "  %c: [%v, %v]\n", name, ends[k][0], ends[k][1])
	}
	fmt.Fprintf(&file, "params:\n  s0: (x - (%v))/%v\n  s1: (y - (%v))/%v\n", ends[0][0], lengths[0], ends[1][0], lengths[1])
	wave := func(variable string) string {
		return fmt.Sprintf("sin(%.3f*%s + %.3f)", uniform(0.5, 5), variable, uniform(0, 6))
	}
	shear := float64(rng.IntN(2)) * 0.4
	for k := range 2 {
		other, name := fmt.Sprint("s", 1-k), "xy"[k:k+1]
		fmt.Fprintf(&file, "  b%d: %g*(1 + %g*%s)\n", k, speed*flow[k], shear, wave(other))
		switch {
		case flow[k] > 0:
			fmt.Fprintf(&file, "  layer%d: exp(b%d*(%s - (%v))/eps)\n", k, k, name, ends[k][1])
		case flow[k] < 0:
			fmt.Fprintf(&file, "  layer%d: exp(b%d*(%s - (%v))/eps)\n", k, k, name, ends[k][0])
		default:
			fmt.Fprintf(&file, "  layer%d: exp(-(%s - (%v))/sqrt(eps*%g))\n", k, name, ends[k][0], lengths[1-k]/speed)
		}
	}
	fmt.Fprintf(&file, "b: [b0, b1]\nc: %g*(1 + s0*s1)\n", float64(rng.IntN(2))*speed/length*decades(-1, 1))
	fmt.Fprintf(&file, "exact: %g*(%.3f + %s*%s + s0*s1^2 + (0.3 + %s)*layer0 + (0.3 + %s)*layer1 + %.3f*layer0*layer1)\n",
		size, uniform(-2, 2), wave("s0"), wave("s1"), wave("s1"), wave("s0"), uniform(-1, 1))
	return file.String()
}

// hideExact states the boundary conditions outright, with flux conditions on some
// sides that the flow does not enter, and removes the exact solution.
func hideExact(p *vpinn.Problem, rng *rand.Rand) (exact vpinn.Func) {
	exact, gradient := p.Exact, p.ExactGrad
	p.Exact, p.ExactGrad, p.Elsewhere, p.Boundary = nil, nil, nil, map[mesh.Side][]vpinn.Condition{}
	for _, side := range p.Domain.Sides() {
		condition, k := vpinn.Dirichlet(exact), side.Axis()
		inflow := side.Outward()*p.B[k](p.Domain[0].Mid(), p.Domain[1].Mid()) < 0
		if kind := rng.IntN(4); !inflow && kind < 2 {
			alpha := float64(kind) * 10 * rng.Float64() / p.Domain[k].Len()
			value := func(x, y float64) float64 { return side.Outward()*gradient[k](x, y) + alpha*exact(x, y) }
			condition = []vpinn.Condition{vpinn.Neumann(value), vpinn.Robin(vpinn.Const(alpha), value)}[kind]
		}
		p.Boundary[side] = []vpinn.Condition{condition}
	}
	return exact
}

// worstError returns the largest error over the largest |exact|, on points of its
// own that crowd toward every side down to 1e-11 of the domain.
func worstError(m *vpinn.Model, exact vpinn.Func) float64 {
	var nodes [][]float64
	for _, iv := range m.Domain {
		nodes = append(nodes, mesh.Uniform(iv, []int{20011, 307}[len(m.Domain)-1]).Graded(iv.Min, 1e-11*iv.Len(), 1.7).Graded(iv.Max, 1e-11*iv.Len(), 1.7))
	}
	at, worst, size := mesh.Grid(nodes...), 0.0, 0.0
	for i, u := range m.Eval(at, trial.Values).U {
		want := exact(at.XY(i))
		worst, size = max(worst, math.Abs(u-want)), max(size, math.Abs(want))
	}
	return worst / size
}

func TestManufacturedProblems(t *testing.T) {
	for seed := range uint64(*draws) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			rng := rand.New(rand.NewPCG(seed, 1))
			text := manufacture(rng)
			p := parse(t, text)
			exact := hideExact(p, rng)
			res, err := vpinn.Solve(t.Context(), p, nil)
			if err != nil {
				t.Fatalf("%v\n%s", err, text)
			}
			worst := worstError(res.Model, exact)
			t.Logf("error %.1e estimate %.1e params %d steps %d seconds %.2f %s", worst, res.Estimate, res.Params, res.Iterations, res.Seconds, res.Stop)
			if res.Verdict != vpinn.Converged || !(worst <= max(3*res.Estimate, 1e-10)) {
				t.Errorf("%s: error %.1e, estimate %.1e\n%s", res.Verdict, worst, res.Estimate, text)
			}
		})
	}
}

func parse(t testing.TB, text string) *vpinn.Problem {
	t.Helper()
	file, err := problemfile.Parse("test.yaml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	p, err := file.Problem(nil)
	if err != nil {
		t.Fatalf("%v\n%s", err, text)
	}
	return p
}
