package vpinn_test

import (
	"context"
	"encoding/csv"
	"encoding/json"
	"errors"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/supg"
	"github.com/hpvpinn/hpvpinn/trial"
	"github.com/hpvpinn/hpvpinn/vpinn"
	"github.com/hpvpinn/hpvpinn/vpinn/cases"
	"github.com/hpvpinn/hpvpinn/vpinn/optim"
)

const square, line = "domain: {x: [0, 1], y: [0, 1]}\n", "domain: {x: [0, 1]}\n"

// builtIn returns a built-in case, with overrides given as name, value, name, value….
func builtIn(t testing.TB, name string, overrides ...string) *vpinn.Problem {
	t.Helper()
	file, err := cases.Load(name)
	if err != nil {
		t.Fatal(err)
	}
	values := map[string]string{}
	for pair := range slices.Chunk(overrides, 2) {
		values[pair[0]] = pair[1]
	}
	p, err := file.Problem(values)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// solve also holds every result to the rules for its stop and its advice.
func solve(t testing.TB, p *vpinn.Problem, settings *vpinn.Settings) *vpinn.Result {
	t.Helper()
	res, err := vpinn.Solve(t.Context(), p, settings)
	if err != nil {
		t.Fatal(err)
	}
	if res.Stop == "tolerance" && res.Verdict != vpinn.Converged || (res.Advice != "") != (res.Verdict == vpinn.Failed) {
		t.Errorf("the verdict %s has the stop %q and the advice %q", res.Verdict, res.Stop, res.Advice)
	}
	return res
}

func wantAccurate(t *testing.T, p *vpinn.Problem, settings *vpinn.Settings, tol float64) *vpinn.Result {
	t.Helper()
	res := solve(t, p, settings)
	if worst := worstError(res.Model, p.Exact); !(worst <= tol) || res.Verdict != vpinn.Converged {
		t.Errorf("ε = %g, %s, %s: error %.1e, estimate %.1e, %s", p.Eps, res.Trial, res.Form, worst, res.Estimate, res.Verdict)
	}
	return res
}

func TestCasesAreRightInsideTheirLayers(t *testing.T) {
	t.Parallel()
	layered, published, all := []string{"1e-2", "1e-5", "1e-8"}, []string{"0.5", "0.05", "0.01"}, []string{"1", "1e-2", "1e-4", "1e-6", "1e-8"}
	for name, epsilons := range map[string][]string{
		"task1": {"1"}, "task2": published, "task3": layered, "task4": published, "task5": layered, "task6": {"1e-8"}, "eriksson-johnson": layered,
		"reaction": all, "turning-point": all, "bvp-3.7": all, "bvp-3.8": all, "bvp-4.5": all, "bvp-5.6": all, "bvp-5.7": all,
	} {
		t.Run(name, func(t *testing.T) {
			for _, eps := range epsilons {
				p := builtIn(t, name, "eps", eps)
				wantAccurate(t, p, nil, 1e-6)
				wantAccurate(t, p, &vpinn.Settings{Optimizer: optim.LM{}}, 1e-6) // a trained space
			}
		})
	}
	for _, form := range []vpinn.Form{vpinn.Strong{}, vpinn.Weak{}} {
		if res := wantAccurate(t, builtIn(t, "task5"), &vpinn.Settings{Form: form, Tol: 1e-10}, 1e-10); res.Bound.L2 > 1e-5 {
			t.Errorf("%v: bound %v", form, res.Bound)
		}
	}
}

func TestUnusualProblems(t *testing.T) {
	t.Parallel()
	for name, text := range map[string]string{
		"a spike between the probes":   line + "eps: 1e-6\nb: 1\nexact: tanh((x-0.37)/1e-4)",
		"many waves":                   line + "eps: 1e-5\nb: 1\nexact: sin(40*pi*x) + exp((x-1)/eps)",
		"a jump in f":                  line + "eps: 1e-6\nc: 1\nf: sign(x-0.5)\nexact: sign(x-0.5)*(1 - exp(-abs(x-0.5)/sqrt(eps)))",
		"a negative c":                 square + "eps: 1\nc: -30\nexact: x*sin(2*x+y)",
		"a turning line":               square + "eps: 1e-5\nb: [0.5-x, 1]\nc: 1\nexact: erf((x-0.5)/sqrt(2*eps))*(1+y^2)",
		"closed streamlines":           square + "eps: 1e-8\nb: [\"sin(pi*x)*cos(pi*y)\", \"-cos(pi*x)*sin(pi*y)\"]\nexact: x + sin(pi*x)*sin(pi*y)",
		"flow in and out of each side": square + "eps: 1e-6\nb: [0.5-y, x-0.5]\nc: 1\nexact: x + y",
		"one list for all sides":       square + "eps: 0.1\nb: [1, 0]\nexact: exp(x)*cos(y)\nboundary:\n  all: [{where: y == 0, neumann: 0}, {dirichlet: exp(x)*cos(y)}]",
		"a split side":                 square + "eps: 0.1\nb: [1, 0]\nexact: exp(x)*cos(y)\nboundary:\n  bottom: [{where: x > 0.3, neumann: 0}, {dirichlet: exp(x)}]",
	} {
		t.Run(name, func(t *testing.T) {
			wantAccurate(t, parse(t, text), nil, 1e-6)
			wantAccurate(t, parse(t, text), &vpinn.Settings{Trial: trial.Product{}}, 1e-6)
		})
	}
}

func TestCurvedLayerOfAnotherShape(t *testing.T) {
	p := parse(t, "domain: {x: [0, 1], y: [0, 1]}\neps: 1e-6\nb: [1+y, 0.5]\nc: 1\nexact: (2+x)*tanh(10*(((x-0.45)/0.3)^2 + ((y-0.55)/0.25)^2 - 1))")
	if res := wantAccurate(t, p, &vpinn.Settings{Tol: 1e-3, Optimizer: optim.LM{}}, 1e-3); res.Trial != "curved" {
		t.Errorf("chose %s", res.Trial)
	}
}

// The front is thinner than the first mesh at the inflow, and leaves by a side that has no layer.
func TestObliqueFrontThroughTheBoundary(t *testing.T) {
	wantAccurate(t, parse(t, "domain: {x: [0, 1], y: [0, 1]}\neps: 1e-5\nb: [2, 1]\nexact: tanh((x-2*y+0.3)/0.005)"), &vpinn.Settings{Tol: 1e-4}, 1e-4)
}

func TestParabolicLayersMatchTheSeries(t *testing.T) {
	file, err := os.Open("../testdata/parabolic.csv")
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	rows, err := csv.NewReader(file).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	solutions := map[string]*vpinn.Result{}
	for _, row := range rows[1:] {
		if solutions[row[0]] == nil {
			solutions[row[0]] = solve(t, builtIn(t, "parabolic", "eps", row[0]), nil)
		}
		var v [4]float64
		for i := range v {
			v[i], _ = strconv.ParseFloat(row[i], 64)
		}
		if got := solutions[row[0]].At(v[1], v[2]); !(math.Abs(got-v[3]) < 2e-6) {
			t.Errorf("%v: got %v", row, got)
		}
	}
}

func TestANetworkFindsTheSkewLayer(t *testing.T) {
	t.Parallel()
	res := solve(t, builtIn(t, "skew"), &vpinn.Settings{Trial: trial.MLP{Activation: trial.Cauchy}, Iters: 30})
	if at := res.At(0.2598, 0.25); !(math.Abs(at-0.4932) < 0.05) || len(res.Excluded) != 2 || res.Excluded[0].Radius != 0.01 {
		t.Errorf("u = %.4f in the middle of the layer, excluded %v", at, res.Excluded)
	}
}

func TestNetworksReachThePublishedProblems(t *testing.T) {
	ridge := solve(t, builtIn(t, "task3", "eps", "0.1"), &vpinn.Settings{Trial: trial.Ridge{}, Form: vpinn.Strong{}, Tol: 1e-6})
	if ridge.Errors.RelL2 > 1e-6 {
		t.Errorf("ridge: %+v", ridge.Errors)
	}
	p := builtIn(t, "task5")
	res := wantAccurate(t, p, &vpinn.Settings{Trial: trial.MLP{}, Form: vpinn.Weak{Tau: supg.Constant(5e-4)}, Tol: 1e-5}, 1e-5)
	if res.BC != "hard" {
		t.Errorf("bc %s", res.BC)
	}
}

func TestLearnedTauMoves(t *testing.T) {
	at := mesh.Grid([]float64{0.2, 0.8}, []float64{0.3, 0.6})
	tau := func(iters int) []float64 {
		return solve(t, builtIn(t, "task5"), &vpinn.Settings{Trial: trial.MLP{Width: 4, Depth: 2}, Form: vpinn.Weak{Tau: supg.Learned{}}, Iters: iters, Cells: 4}).TauAt(at)
	}
	auto := supg.Auto{}.Tau(supg.Local{Eps: 1e-8, B: []float64{2, 3}, H: []float64{0.25, 0.25}, Tests: 5})
	early, late, moved := tau(1), tau(30), 0.0
	for i := range early {
		if moved = max(moved, math.Abs(late[i]/early[i]-1)); math.Abs(early[i]/auto-1) > 0.2 {
			t.Errorf("τ starts at %v, and auto is %v", early[i], auto)
		}
	}
	if moved < 0.01 {
		t.Errorf("τ went from %v to %v", early, late)
	}
}

func TestSameBitsAtAnyThreadCount(t *testing.T) {
	for _, settings := range []vpinn.Settings{
		{Tol: 1e-9}, {Trial: trial.Ridge{Width: 20}, Iters: 4}, {Trial: trial.MLP{Width: 4, Depth: 2}, Iters: 4},
		{Trial: trial.MLP{Width: 4, Depth: 2}, Iters: 10, Optimizer: optim.AdamLBFGS{}, Form: vpinn.Strong{Points: 500}},
	} {
		var results []*vpinn.Result
		for _, settings.Threads = range []int{1, 2, 7} {
			results = append(results, solve(t, builtIn(t, "task5", "eps", "1e-2"), &settings))
			if last := results[len(results)-1]; !slices.Equal(last.Theta, results[0].Theta) || last.Estimate != results[0].Estimate {
				t.Errorf("%s differs on %d threads", last.Trial, settings.Threads)
			}
		}
	}
}

func TestPointersToSettingsMeanTheirValues(t *testing.T) {
	p := builtIn(t, "turning-point")
	values := solve(t, p, &vpinn.Settings{Trial: trial.Product{}, Form: vpinn.Weak{Tau: supg.Learned{}}, Optimizer: optim.LM{}, Iters: 8})
	pointers := solve(t, p, &vpinn.Settings{Trial: &trial.Product{}, Form: &vpinn.Weak{Tau: &supg.Learned{}}, Optimizer: &optim.LM{}, Iters: 8})
	if !slices.Equal(values.Theta, pointers.Theta) || !slices.Equal(values.TauTheta, pointers.TauTheta) || len(values.TauTheta) == 0 {
		t.Errorf("values give %+v\npointers give %+v", values.Record, pointers.Record)
	}
}

func TestExactSolutionSteersNothing(t *testing.T) {
	p := builtIn(t, "task3")
	p.Elsewhere = []vpinn.Condition{vpinn.Dirichlet(p.Exact)}
	with := solve(t, p, nil)
	p.Exact, p.ExactGrad, p.Layer = nil, nil, nil
	if without := solve(t, p, nil); !slices.Equal(with.Theta, without.Theta) || with.Estimate != without.Estimate || without.Errors != nil {
		t.Errorf("with exact: %+v\nwithout: %+v", with.Record, without.Record)
	}
}

func TestInterruptedSolveGivesItsBestStateToGoOnFrom(t *testing.T) {
	t.Parallel()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var saved *vpinn.Model
	first, err := vpinn.Solve(ctx, builtIn(t, "task5", "eps", "1e-7"), &vpinn.Settings{
		Trial: trial.MLP{Width: 6, Depth: 2}, CheckpointEvery: 1,
		Checkpoint: func(m *vpinn.Model) error { saved = m; return nil },
		Progress: func(s vpinn.Step) {
			if s.Iteration == 7 {
				cancel()
			}
		},
	})
	if !errors.Is(err, context.Canceled) || first.Stop != "interrupted" || first.Iterations != 7 || !slices.Equal(saved.Theta, first.Theta) {
		t.Fatalf("%v: %+v", err, first.Record)
	}
	if next := solve(t, builtIn(t, "task5"), &vpinn.Settings{Init: saved, Iters: 5}); !(next.Errors.Max < first.Errors.Max) {
		t.Errorf("error %.1e before, %.1e after five more steps at another ε", first.Errors.Max, next.Errors.Max)
	}
	grown := solve(t, builtIn(t, "turning-point"), &vpinn.Settings{Trial: trial.Product{}})
	wantAccurate(t, builtIn(t, "turning-point"), &vpinn.Settings{Init: grown.Model, Optimizer: optim.Adam{}, Iters: 1}, 1e-6)
	product := solve(t, builtIn(t, "task3", "eps", "1e-3"), &vpinn.Settings{Trial: trial.Product{}})
	wantAccurate(t, builtIn(t, "task3", "eps", "1e-7"), &vpinn.Settings{Init: product.Model}, 1e-6)
}

func TestGoingOnFromAModelNeverEndsWorse(t *testing.T) {
	p := builtIn(t, "bvp-5.6")
	first := solve(t, p, &vpinn.Settings{Trial: trial.MLP{Width: 5, Depth: 1}, Iters: 20, Tol: 1e-12})
	// So large a rate leaves the minimum, and fresh points make the latest state the optimiser's best.
	next := solve(t, p, &vpinn.Settings{Init: first.Model, Tol: 1e-12, Iters: 5, Optimizer: optim.Adam{Rate: 0.1}, Form: vpinn.Strong{Points: 50, Resample: true}})
	if next.Iterations != 5 || !slices.Equal(next.Theta, first.Theta) {
		t.Errorf("from the error %.1e to %.1e in %d steps", first.Errors.Max, next.Errors.Max, next.Iterations)
	}
}

func TestStopNamesTheBudgetThatRanOut(t *testing.T) {
	for _, settings := range []vpinn.Settings{{Iters: 1}, {Iters: 12, Trial: trial.MLP{Width: 4, Depth: 2}}, {Iters: 3, Optimizer: optim.Adam{}}} {
		if res := solve(t, builtIn(t, "turning-point"), &settings); res.Stop != "iterations" {
			t.Errorf("%+v: %s", settings, res.Stop)
		}
	}
}

func TestAProductIsRefinedUnderEveryLossAndRule(t *testing.T) {
	wantAccurate(t, builtIn(t, "reaction"), &vpinn.Settings{Form: vpinn.Strong{}, Loss: vpinn.Loss{Limited: true}}, 1e-6)
	wantAccurate(t, builtIn(t, "task5"), &vpinn.Settings{Trial: trial.Product{}, Form: vpinn.Strong{}, Loss: vpinn.Loss{Limited: true}}, 1e-6)
	wantAccurate(t, builtIn(t, "task1"), &vpinn.Settings{Trial: trial.Product{}, Form: vpinn.Strong{Points: 2000}, Frozen: true}, 1e-6)
}

func TestErrorsTakeTheLimitWhereExactHasNoValue(t *testing.T) {
	res := solve(t, parse(t, "domain: {x: [0, 1], y: [0, 1]}\neps: 1\nexact: (x^2+y^2)^2*log(x^2+y^2)"), &vpinn.Settings{Tol: 1e-4})
	if !(res.Errors.Max < 1e-4 && res.Errors.GridRMS < 1e-4) {
		t.Errorf("%+v", res.Errors)
	}
}

func TestAZeroBoundIsStillWritten(t *testing.T) {
	text, err := json.Marshal(solve(t, parse(t, "domain: {x: [0, 1]}\neps: 1\nboundary: 0"), nil).Record)
	if err != nil || !strings.Contains(string(text), `"bound":{"l2":0,`) || !strings.Contains(string(text), `{"theorem":"weighted","fails":`) {
		t.Errorf("%s, %v", text, err)
	}
}

func TestSizesGivenWithInitMustBeTheModels(t *testing.T) {
	t.Parallel()
	p := builtIn(t, "task2", "eps", "1e-2")
	for _, c := range []struct{ saved, same, other trial.Design }{
		{trial.Curved{Width: 2}, trial.Curved{}, trial.Curved{Width: 4}},
		{trial.Product{Width: 2}, trial.Product{Width: 2}, trial.Product{Width: 3}},
		{trial.Ridge{Width: 3}, trial.Ridge{}, trial.Ridge{Width: 4}},
		{trial.MLP{Width: 3, Depth: 2}, trial.MLP{Width: 3}, trial.MLP{Depth: 3}},
		{trial.MLP{Widths: []int{2, 3}}, trial.MLP{Depth: 2}, trial.MLP{Width: 3}},
		{trial.Fourier{Width: 3, Depth: 1}, trial.Fourier{Depth: 1}, trial.Fourier{Width: 2}},
		{trial.KAN{Width: 2, Depth: 1}, trial.KAN{Width: 2}, trial.KAN{Depth: 2}},
	} {
		model := solve(t, p, &vpinn.Settings{Trial: c.saved, Optimizer: optim.Adam{}, Iters: 1, Cells: 2}).Model
		if err := (&vpinn.Settings{Trial: c.same, Init: model}).Validate(p); err != nil {
			t.Errorf("%+v from %+v: %v", c.same, c.saved, err)
		}
		if err := (&vpinn.Settings{Trial: c.other, Init: model}).Validate(p); err == nil {
			t.Errorf("%+v is accepted with a model of %+v", c.other, c.saved)
		}
	}
}

func TestRefusals(t *testing.T) {
	kinked := parse(t, "domain: {x: [0, 1], y: [0, 1]}\neps: 1\nboundary: abs(x - 0.5)")
	pole := &vpinn.Problem{Domain: mesh.Line(0, 1), Eps: 1, Elsewhere: []vpinn.Condition{vpinn.Dirichlet(nil)},
		F: func(x, _ float64) float64 { return math.Sqrt(math.Abs(x-0.4) - 0.01) }}
	for _, c := range []struct {
		problem    *vpinn.Problem
		settings   vpinn.Settings
		key, cause string
	}{
		{kinked, vpinn.Settings{BC: vpinn.Hard}, "bc", "kink"},
		{parse(t, "domain: {x: [0, 1], y: [0, 1]}\neps: 1\nboundary: {all: 0, top: 1}"), vpinn.Settings{BC: vpinn.Hard}, "bc", "jumps"},
		{builtIn(t, "smith-hutton"), vpinn.Settings{BC: vpinn.Hard}, "bc", "split"},
		{pole, vpinn.Settings{}, "f", "NaN at x = 0."},
		{builtIn(t, "task1"), vpinn.Settings{Cells: 5000}, "cells", "GB"},
		{builtIn(t, "task1"), vpinn.Settings{Trial: trial.Ridge{Width: 1000000}}, "width", "GB"},
		{builtIn(t, "task1"), vpinn.Settings{Trial: trial.Curved{}}, "trial", "front"},
		{builtIn(t, "task1"), vpinn.Settings{Loss: vpinn.Loss{Limited: true}}, "loss", "strong"},
		{builtIn(t, "reaction"), vpinn.Settings{Loss: vpinn.Loss{Crosswind: true}}, "loss", "across the flow"},
		{builtIn(t, "task1"), vpinn.Settings{Quad: 2, Form: vpinn.Weak{Tests: 3}}, "quad", "apart"},
		{builtIn(t, "task1"), vpinn.Settings{BC: 7}, "bc", "none of"},
		{builtIn(t, "task1"), vpinn.Settings{Optimizer: optim.AdamLBFGS{Adam: optim.Adam{Rate: -1}}}, "rate", "negative"},
		{&vpinn.Problem{Domain: mesh.Line(0, 1), Eps: 1, Elsewhere: []vpinn.Condition{{Where: func(x, _ float64) bool { return x > 2 }}, {}}}, vpinn.Settings{}, "boundary.all", "matches nothing"},
		{builtIn(t, "task1"), vpinn.Settings{Tol: 3}, "tol", "limit"},
		{builtIn(t, "task1"), vpinn.Settings{Trial: trial.Product{Width: 5}}, "trial", "has none"},
		{builtIn(t, "task1"), vpinn.Settings{Tol: math.NaN()}, "tol", "positive"},
		{&vpinn.Problem{Domain: mesh.Line(0, 1), Eps: 1}, vpinn.Settings{}, "boundary.left", "no condition"},
	} {
		_, err := vpinn.Solve(t.Context(), c.problem, &c.settings)
		if input, ok := errors.AsType[*vpinn.InputError](err); !ok || input.Key != c.key || !strings.Contains(input.Cause, c.cause) {
			t.Errorf("got %v, want %s: …%s…", err, c.key, c.cause)
		}
	}
}

// wrappedMethod is as a user's optimiser that adds something to one of ours.
type wrappedMethod struct{ optim.Method }

func TestAWrappedOptimiserAdaptsAsItsOwnDoes(t *testing.T) {
	p := builtIn(t, "turning-point")
	plain := solve(t, p, &vpinn.Settings{Trial: trial.Product{}})
	wrapped := solve(t, p, &vpinn.Settings{Trial: trial.Product{}, Optimizer: wrappedMethod{optim.LM{}}})
	if plain.Iterations < 2 || !slices.Equal(plain.Theta, wrapped.Theta) {
		t.Errorf("plain: %+v\nwrapped: %+v", plain.Record, wrapped.Record)
	}
}
