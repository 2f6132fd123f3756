package vpinn_test

import (
	"flag"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/trial"
	"github.com/hpvpinn/hpvpinn/vpinn"
	"github.com/hpvpinn/hpvpinn/vpinn/cases"
)

var wholeTable = flag.Bool("table", false, "check the estimate on every case, trial space and budget")

// negligible is the error below which rounding decides.
const negligible = 1e-10

func TestEstimateAndBoundHoldAtEveryBudget(t *testing.T) {
	t.Parallel()
	names, budgets := []string{"task2", "task5", "turning-point", "bvp-4.5"}, []int{1, 6}
	if *wholeTable {
		names, budgets = nil, []int{1, 10, 0}
		for _, c := range cases.All() {
			if p := builtIn(t, c.Name); p.Exact != nil && p.Shape == nil && isPlain(p) {
				names = append(names, c.Name)
			}
		}
	}
	for _, design := range []trial.Design{trial.Product{}, trial.Curved{}, trial.Ridge{}, trial.MLP{}, trial.Fourier{}, trial.KAN{}} {
		var ratios []float64
		tightest := math.Inf(1)
		for _, name := range names {
			p := builtIn(t, name)
			if design == (trial.Curved{}) && len(p.Domain) == 1 {
				continue
			}
			for _, iters := range budgets {
				res, err := vpinn.Solve(t.Context(), p, &vpinn.Settings{Trial: design, Iters: iters})
				if err != nil && strings.Contains(err.Error(), trial.ErrNoFront.Error()) {
					break
				} else if err != nil {
					t.Fatal(err)
				}
				worst, l2 := worstError(res.Model, p.Exact), res.Errors.RMS*math.Sqrt(p.Domain.Measure())
				if !(worst <= max(3*res.Estimate, negligible)) || res.Bound != nil && !(l2 <= max(res.Bound.L2, negligible)) {
					t.Errorf("%s, %v, %d steps: error %.1e, estimate %.1e; L2 error %.1e, bound %v", name, design, iters, worst, res.Estimate, l2, res.Bound)
				}
				if worst > negligible {
					if ratios = append(ratios, res.Estimate/worst); !(0.9*worst <= res.Estimate && res.Estimate <= 3*worst) {
						t.Errorf("%s, %v, %d steps: error %.2e, estimate %.2e", name, design, iters, worst, res.Estimate)
					}
				}
				if res.Bound != nil && l2 > negligible {
					tightest = min(tightest, res.Bound.L2/l2)
				}
			}
		}
		if slices.Sort(ratios); len(ratios) > 0 {
			t.Logf("%v: %d runs, estimate/error least %.2f, median %.2f, ninth decile %.1f, most %.1f; least bound/error %.2f",
				design, len(ratios), ratios[0], ratios[len(ratios)/2], ratios[len(ratios)*9/10], ratios[len(ratios)-1], tightest)
		}
	}
}

func TestTrapsEndFailedOrRight(t *testing.T) {
	t.Parallel()
	thin := map[mesh.Side]float64{mesh.Left: 1e-9, mesh.Right: 1e-9, mesh.Bottom: 1e-9, mesh.Top: 1e-9}
	small := trial.MLP{Width: 6, Depth: 2, Activation: trial.Tanh}
	for name, c := range map[string]struct {
		problem  *vpinn.Problem
		settings vpinn.Settings
	}{
		"thin factor on all sides": {builtIn(t, "task5"), vpinn.Settings{Trial: small, BC: vpinn.Hard, FactorWidths: thin, Cells: 8, Iters: 60}},
		"penalty at a thin layer":  {builtIn(t, "task5"), vpinn.Settings{Trial: small, BC: vpinn.Penalty, Iters: 30}},
		"too few ridges":           {builtIn(t, "task3", "eps", "1e-6"), vpinn.Settings{Trial: trial.Ridge{Width: 8}, Iters: 60}},
		"ill-conditioned":          {builtIn(t, "task2", "eps", "1e-8"), vpinn.Settings{Iters: 1}},
		"one test function":        {builtIn(t, "task3"), vpinn.Settings{Cells: 1, Form: vpinn.Weak{Tests: 1}, Iters: 4}},
		"a weak plume":             {parse(t, square+"eps: 1e-8\nb: [1, 0.7]\nexact: x + 1e-2*exp(-((y-0.7*x-0.2)/2e-3)^2)"), vpinn.Settings{Trial: trial.Product{}, Iters: 1}},
		"a faint plume":            {parse(t, square+"eps: 1e-8\nb: [1, 0]\nexact: x + 1e-4*exp(-((y-0.2)/2e-3)^2)"), vpinn.Settings{Iters: 1}},
		"a cusp on the boundary":   {parse(t, square+"eps: 1\nexact: sqrt(hypot(x-0.5, y))*cos(atan2(y, x-0.5)/2)\nf: 0"), vpinn.Settings{Iters: 1}},
		"a streak along the flow":  {parse(t, square+"eps: 1e-6\nb: [2, 1]\nexact: tanh((x-2*y+0.3)/0.005)"), vpinn.Settings{Trial: trial.Curved{}, Iters: 3}},
	} {
		res := solve(t, c.problem, &c.settings)
		worst := worstError(res.Model, c.problem.Exact)
		if res.Verdict != vpinn.Failed && !(worst <= 3*res.Estimate) {
			t.Errorf("%s: %s with estimate %.1e and error %.1e", name, res.Verdict, res.Estimate, worst)
		}
		if res.Verdict == vpinn.Failed && !strings.Contains(res.Advice, "largest near") {
			t.Errorf("%s: advice %q", name, res.Advice)
		}
	}
}

func TestALooseToleranceThatIsMetConverges(t *testing.T) {
	res := solve(t, builtIn(t, "task1"), &vpinn.Settings{Trial: trial.Ridge{Width: 6}, Tol: 0.9, Iters: 8})
	if res.Estimate < 1e-2 || res.Verdict != vpinn.Converged {
		t.Errorf("estimate %v: %s", res.Estimate, res.Verdict)
	}
}

func TestEstimateFollowsAThinStreakAcrossTheGrid(t *testing.T) {
	const width, height = 0.004, 1e-3
	p := parse(t, "domain: {x: [0, 1], y: [0, 1]}\neps: 1e-9\nb: [1, 1]\nboundary: {all: 1, right: {neumann: 0}, top: {neumann: 0}}")
	streak := vpinn.Pointwise(func(x, y float64) (float64, [2]float64, float64) {
		s, n := math.Sin(math.Pi*x), (x-y)/width
		e := height * math.Exp(-n*n)
		return 1 + s*s*e, [2]float64{(math.Pi*math.Sin(2*math.Pi*x) - 2*n*s*s/width) * e, 2 * n * s * s / width * e}, 0
	})
	if a, err := vpinn.Assess(p, streak, 0); err != nil || a.Estimate < height/2 || a.Estimate > 5*height {
		t.Errorf("%v: estimate %.1e of an error of %.1e", err, a.Estimate, height)
	}
}

func TestEstimateSeesAStepBetweenItsPoints(t *testing.T) {
	p := parse(t, "domain: {x: [0, 1]}\neps: 1\nboundary: {left: 0, right: 1}")
	step := vpinn.Pointwise(func(x, _ float64) (float64, [2]float64, float64) {
		return (1 + math.Tanh((x-0.3)/1e-12)) / 2, [2]float64{}, 0
	})
	if a, err := vpinn.Assess(p, step, 0); err != nil || a.Verdict != vpinn.Failed {
		t.Errorf("%v: %+v", err, a)
	}
}

func TestBoundsHaveTheirConstantsOrNameTheHypothesis(t *testing.T) {
	const line, square = "domain: {x: [0, 2]}\nboundary: 0\n", "domain: {x: [0, 1], y: [0, 1]}\n"
	bump := vpinn.Pointwise(func(x, _ float64) (float64, [2]float64, float64) { return x * (2 - x), [2]float64{2 - 2*x}, -2 })
	for text, want := range map[string]map[string]any{
		line + "eps: 0.5\nb: -x\nc: 3":                         {"energy": 8 * math.Exp(4), "weighted": math.Exp(2) / 3, "contraction": 1 / 3.5},
		line + "eps: 2":                                        {"energy": 2.0, "weighted": "c ≥ λ", "contraction": "div b", "tilted": 2 / (math.Pi * math.Pi)},
		line + "eps: 1e-8\nb: 1":                               {"energy": "overflows", "tilted": 2 * math.E},
		line + "eps: 1\nc: x - 1":                              {"energy": "c ≥ 0", "tilted": "c ≥ 0"},
		line + "eps: 1\nb: sign(x - 1)\nc: 1":                  {"contraction": "continuous b"},
		square + "eps: 1e-8\nb: [x, y]\nc: 3\nboundary: 0":     {"energy": "one dimension", "contraction": 0.5},
		square + "eps: 1\nc: 1\nboundary: {all: {neumann: 0}}": {"contraction": "Dirichlet"},
	} {
		a, err := vpinn.Assess(parse(t, text), bump, 0)
		if err != nil {
			t.Fatal(err)
		}
		for _, b := range a.Bounds {
			switch w := want[b.Theorem].(type) {
			case float64:
				if math.Abs(b.Constant/w-1) > 1e-3 || a.Bound.L2 > b.L2 {
					t.Errorf("%q: %+v, want constant %v; best %+v", text, b, w, a.Bound)
				}
			case string:
				if !strings.Contains(b.Fails, w) {
					t.Errorf("%q: %+v, want %q", text, b, w)
				}
			}
		}
	}
}

// Yoo and Lee: with built-in boundary values, mean square error ≤ mean square residual/γ².
func TestErrorOverLossStaysBelowTheContractionConstant(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"bvp-5.6", "bvp-5.7"} {
		for _, lambda := range []float64{1, 30, 1000} {
			for _, k := range []float64{0, 7, 100} {
				for _, eps := range []string{"1", "1e-4", "1e-8"} {
					p := builtIn(t, name, "eps", eps, "lambda", fmt.Sprint(lambda), "k", fmt.Sprint(k))
					e := solve(t, p, &vpinn.Settings{Trial: trial.MLP{Width: 4, Depth: 1}, BC: vpinn.Hard, Iters: 3}).Errors
					if gamma := k/2 + lambda; !(e.RMS*gamma <= e.ResidualRMS) {
						t.Errorf("%s, λ = %v, k = %v, ε = %s: error %v, residual %v", name, lambda, k, eps, e.RMS, e.ResidualRMS)
					}
				}
			}
		}
	}
}
