package vpinn_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/hpvpinn/hpvpinn/supg"
	"github.com/hpvpinn/hpvpinn/trial"
	"github.com/hpvpinn/hpvpinn/vpinn"
)

// u = 1 solves each problem but for a feature that raises it by a fifth or more.
func TestDataIsFoundHoweverThin(t *testing.T) {
	t.Parallel()
	const poisson = square + "eps: 1\nboundary: 1\n"
	const channel = square + "eps: 1e-3\nb: [1, 0]\nboundary: {left: 1, all: {neumann: 0}}\n"
	one := vpinn.Pointwise(func(_, _ float64) (float64, [2]float64, float64) { return 1, [2]float64{}, 0 })
	for name, text := range map[string]string{
		"a box in 1D":      line + "eps: 1\nboundary: 1\nf: 2e7*(0.71 < x < 0.7100001)",
		"a hat in 1D":      line + "eps: 1\nboundary: 1\nf: 2e14*max(0, 1e-7 - abs(x - 0.71))",
		"a square":         poisson + "f: 1e4*(0.45 < x < 0.46 and 0.55 < y < 0.56)",
		"a tiny square":    poisson + "f: 1e10*(max(abs(x - 0.71), abs(y - 0.42)) < 5e-6)",
		"a disc":           poisson + "f: 3e7*((x - 0.33)^2 + (y - 0.61)^2 < 1e-8)",
		"a bell":           poisson + "f: 3e7*exp(-(x - 0.33)^2/1e-8)*exp(-(y - 0.61)^2/1e-8)",
		"a derived bell":   square + "eps: 1e-2\nb: [1, 0.3]\nexact: 1 + exp(-((x - 0.33)^2 + (y - 0.61)^2)/1e-8)",
		"a patch of c":     poisson + "c: -1e5*(hypot(x - 0.33, y - 0.61) < 1e-3)",
		"a ring":           poisson + "f: 1e5*exp(-((hypot(x - 0.5, y - 0.5) - 0.3)/2e-5)^2)",
		"an oblique strip": poisson + "f: 2e6*(abs(x - 0.7*y - 0.13) < 1e-6)",
		"a strip":          channel + "f: 1e6*(0.3 < x < 0.300001)",
		"a strip along b":  square + "eps: 1e-12\nb: [0.7, 1]\nboundary: {all: 1, right: {neumann: 0}, top: {neumann: 0}}\nf: abs(x - 0.7*y - 0.13) < 1e-5",
		"a narrow inlet":   square + "eps: 1e-10\nb: [1, 0]\nboundary: {left: 1 + (0.3 < y < 0.3001), all: {neumann: 0}}",
	} {
		a, err := vpinn.Assess(parse(t, text), one, 0)
		if err != nil || a.Estimate < 0.1 || a.Bound != nil && a.Bound.L2 < 0.02 {
			t.Errorf("%s: estimate %.1e, bound %v, %v", name, a.Estimate, a.Bound, err)
		}
	}
}

func TestAThinSourceHasItsWholeEffect(t *testing.T) {
	const channel = "eps: 1e-2\nboundary: {left: 1, all: {neumann: 0}}\n"
	for _, text := range []string{line + channel + "b: 1\nf: 1e5*(0.71 < x < 0.71001)", square + channel + "b: [1, 0]\nf: 1e3*(0.3 < x < 0.301)"} {
		res := solve(t, parse(t, text), &vpinn.Settings{Tol: 1e-5})
		if got := res.At([]float64{1, 0.5}[:len(res.Domain)]...); res.Verdict != vpinn.Converged || !(math.Abs(got-2) < 2e-5) {
			t.Errorf("%s: %s with u = %v at the outflow, want 2", text, res.Verdict, got)
		}
	}
}

// Of x^−p much of the integral lies nearer to the wall than any node.
func TestEstimateCountsAnUnboundedSource(t *testing.T) {
	const a = 2e-7
	for _, p := range []float64{0.7, 0.95} {
		res := solve(t, parse(t, fmt.Sprintf(line+"eps: 1\nf: 1 + %g*x^-%g\nboundary: {left: {neumann: 0}, right: 0}", a, p)), nil)
		want := 0.5 + a/((1-p)*(2-p))
		if miss := math.Abs(res.At(0)/want - 1); miss > 1.5*res.Estimate || res.Estimate > 10*max(miss, vpinn.DefaultTol) {
			t.Errorf("p = %v: error %.1e, estimate %.1e", p, miss, res.Estimate)
		}
	}
}

func TestReactionOnPartOfTheDomain(t *testing.T) {
	const width = 1e-4 // √ε
	p := parse(t, line+"eps: 1e-8\nc: x > 0.6\nboundary: 1")
	p.Exact = func(x, _ float64) float64 {
		if x < 0.6 {
			return 1 - x/(0.6+width)
		}
		return width/(0.6+width)*math.Exp((0.6-x)/width) + math.Exp((x-1)/width)
	}
	wantAccurate(t, p, &vpinn.Settings{Tol: 1e-5}, 1e-5)
}

// Without diffusion to spread it, u follows the peak of a thin feature and not its mean.
func TestSpikesHaveTheirHeight(t *testing.T) {
	const channel = square + "b: [1, 0]\nboundary: {left: 0, all: {neumann: 0}}\n"
	// −εe″ + x²e = δ has e(0) = δ/√ε · ∫ sech^½(2t) dt over t > 0, which is Γ(¼)²/(4√(2π)).
	spike := math.Pow(math.Gamma(0.25), 2) / (4 * math.Sqrt(2*math.Pi))
	for _, c := range []struct {
		text string
		tol  float64
		at   []float64
		want float64
	}{
		{line + "eps: 1e-16\nc: 1\nf: x + (abs(x - 0.3137) < 1e-7)\nboundary: x", 0, []float64{0.3137}, 1.3137 - math.Exp(-10)},
		{line + "eps: 1e-8\nc: 1\nf: x + 1e-3*(abs(x - 0.3137) < 2e-4)\nboundary: x", 0, []float64{0.3137}, 0.3137 - 1e-3*math.Expm1(-2)},
		{line + "eps: 1e-16\nc: 1 + (abs(x - 0.3137) < 1e-7)\nf: x\nboundary: x", 0, []float64{0.3137}, 0.3137 / 2},
		{channel + "eps: 1e-12\nf: 1 + 0.01*(abs(y - 0.6123) < 1e-5)", 0, []float64{0.5, 0.6123}, 0.505},
		{square + "eps: 1e-14\nc: 1\nf: x + exp(-((x - 0.3137)^2 + (y - 0.6123)^2)/1e-8)\nboundary: x", 1e-3, []float64{0.3137, 0.6123}, 1.3137},
		{square + "eps: 1e-12\nb: [1, 0]\nboundary: {left: {robin: {alpha: 1e9, value: 1e9*(y + 0.01*(abs(y - 0.6123) < 1e-5))}}, all: {neumann: 0}}", 1e-4, []float64{0.5, 0.6123}, 0.6223},
		{line + "eps: 1e-12\nc: (x - 0.3137)^2\nf: x*(x - 0.3137)^2 + 1e-9\nboundary: x", 0, []float64{0.3137}, 0.3137 + 1e-3*spike},
	} {
		res := solve(t, parse(t, c.text), &vpinn.Settings{Tol: c.tol})
		if got := res.At(c.at...); res.Verdict != vpinn.Converged || !(math.Abs(got-c.want) < 2*max(c.tol, vpinn.DefaultTol)) {
			t.Errorf("%s: %s with u = %.8f, want %.8f", c.text, res.Verdict, got, c.want)
		}
	}
}

func TestBoundCountsAFeatureTooWeakToResolve(t *testing.T) {
	const height, width = 1e-7, 1e-4
	res := solve(t, parse(t, fmt.Sprintf(line+"eps: 1e-14\nc: 1\nf: x + %g*(abs(x - 0.3137) < %g/2)\nboundary: x", height, width)), nil)
	if missed := math.Abs(res.At(0.3137) - 0.3137 - height); !(res.Bound.L2 > 0.9*missed*math.Sqrt(width)) {
		t.Errorf("bound %v, but u is %.1e off in the strip", res.Bound, missed)
	}
}

// The reduced equation needs no condition at an inflow that has only a slope, and must not become unstable there.
func TestFlowEntersUnderANeumannCondition(t *testing.T) {
	p := parse(t, square+"eps: 1e-7\nb: [1, 1]\nc: 3\nexact: cos(x)*(1 + exp((y - 1)/eps) + sin(2*y))\nboundary:\n  left: [{where: y > 0.6, neumann: 0}, {dirichlet: 1 + sin(2*y)}]")
	wantAccurate(t, p, &vpinn.Settings{Tol: 1e-9}, 1e-9)
}

// In a cell 1e-8 wide this τ would leave nothing of v in v + τ b·∇v.
func TestALargeTauDoesNotHideAThinLayer(t *testing.T) {
	if res := solve(t, builtIn(t, "outflow"), &vpinn.Settings{Trial: trial.Product{}, Form: vpinn.Weak{Tau: supg.Constant(0.035)}}); res.Verdict != vpinn.Converged {
		t.Errorf("%s with estimate %.1e", res.Verdict, res.Estimate)
	}
}
