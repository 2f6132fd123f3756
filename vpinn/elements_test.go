package vpinn_test

import (
	"bytes"
	"context"
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/supg"
	"github.com/hpvpinn/hpvpinn/trial"
	"github.com/hpvpinn/hpvpinn/vpinn"
	"github.com/hpvpinn/hpvpinn/vpinn/optim"
)

func TestDefaultIsElementsUnlessASettingNeedsTraining(t *testing.T) {
	for _, c := range []struct {
		name, want string
		settings   vpinn.Settings
	}{
		{"task5", "elements", vpinn.Settings{Cells: 3, Iters: 2, Seed: 1, Frozen: true, Form: vpinn.Weak{Tau: supg.Constant(1e-3)}}},
		{"task5", "product", vpinn.Settings{Form: vpinn.Strong{}}},
		{"task5", "product", vpinn.Settings{Optimizer: optim.LM{}}},
		{"task5", "product", vpinn.Settings{Form: vpinn.Weak{Tau: supg.Learned{}}}},
		{"task6", "curved", vpinn.Settings{BC: vpinn.Penalty}},
		{"skew", "mlp:cauchy", vpinn.Settings{Quad: 5}},
	} {
		if got, err := c.settings.TrialFor(builtIn(t, c.name)); err != nil || got.String() != c.want {
			t.Errorf("%s, %+v: %v, %v", c.name, c.settings, got, err)
		}
		c.settings.Trial = &trial.Elements{}
		if err := c.settings.Validate(builtIn(t, c.name)); (err == nil) != (c.want == "elements") {
			t.Errorf("elements with %+v: %v", c.settings, err)
		}
	}
}

func TestElementsTakeADegreeCellsAndTau(t *testing.T) {
	res := wantAccurate(t, builtIn(t, "task5"), &vpinn.Settings{Trial: trial.Elements{Degree: 7}}, 1e-6)
	if res.Degree != 7 || res.Params != 64*res.CellCount {
		t.Errorf("degree %d, %d parameters in %d cells", res.Degree, res.Params, res.CellCount)
	}
	wantAccurate(t, builtIn(t, "task5"), &vpinn.Settings{Form: vpinn.Weak{Tau: supg.Constant(0.035)}}, 1e-6)
	for name, verdict := range map[string]vpinn.Verdict{"task1": vpinn.Approximate, "task5": vpinn.Failed} {
		p := builtIn(t, name)
		res := solve(t, p, &vpinn.Settings{Trial: trial.Elements{Degree: 2}, Cells: 4})
		if ratio := res.Estimate / worstError(res.Model, p.Exact); res.Params != 16*9 || res.Verdict != verdict || !(0.9 < ratio && ratio < 3) {
			t.Errorf("%s: %d parameters, %s, estimate over error %.2f", name, res.Params, res.Verdict, ratio)
		}
	}
}

func TestElementsAreHonestAfterAnyNumberOfRounds(t *testing.T) {
	for _, name := range []string{"task2", "task5", "task6", "turning-point"} {
		p := builtIn(t, name)
		for rounds := 1; rounds <= 8; rounds++ {
			res := solve(t, p, &vpinn.Settings{Iters: rounds})
			worst, l2 := worstError(res.Model, p.Exact), res.Errors.RMS*math.Sqrt(p.Domain.Measure())
			if res.Iterations > rounds || res.Verdict != vpinn.Failed && !(worst <= 3*res.Estimate) || res.Bound != nil && !(l2 <= res.Bound.L2) {
				t.Errorf("%s, %d rounds: error %.1e, estimate %.1e; L2 error %.1e, bound %v", name, res.Iterations, worst, res.Estimate, l2, res.Bound)
			}
		}
	}
}

func TestInterruptedElementsGoOnFromTheirModel(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var saved bytes.Buffer
	first, err := vpinn.Solve(ctx, builtIn(t, "glazing"), &vpinn.Settings{
		CheckpointEvery: 1,
		Checkpoint:      func(m *vpinn.Model) error { saved.Reset(); return m.Save(&saved) },
		Progress: func(s vpinn.Step) {
			if s.Iteration == 4 {
				cancel()
			}
		},
	})
	if !errors.Is(err, context.Canceled) || first.Stop != "interrupted" || first.Iterations != 5 {
		t.Fatalf("%v: %+v", err, first.Record)
	}
	model, err := vpinn.LoadModel(&saved)
	if err != nil || !slices.Equal(model.Theta, first.Theta) {
		t.Fatalf("the last checkpoint is not the result: %v", err)
	}
	next := solve(t, builtIn(t, "glazing"), &vpinn.Settings{Init: model})
	again := solve(t, builtIn(t, "glazing"), &vpinn.Settings{Init: next.Model})
	if next.Verdict != vpinn.Converged || again.Verdict != vpinn.Converged || again.Iterations > 2 {
		t.Errorf("%s, and then %s in %d rounds", next.Verdict, again.Verdict, again.Iterations)
	}
}

func TestAddingAConstantChangesNoVerdict(t *testing.T) {
	for _, c := range []struct {
		miss float64
		want vpinn.Verdict
	}{{1e-7, vpinn.Converged}, {1e-4, vpinn.Approximate}, {0.1, vpinn.Failed}} {
		for _, level := range []float64{0, 300} {
			p := &vpinn.Problem{Domain: mesh.Line(0, 1), Eps: 1, Elsewhere: []vpinn.Condition{vpinn.Dirichlet(func(x, _ float64) float64 { return level + x })}}
			a, err := vpinn.Assess(p, vpinn.Pointwise(func(x, _ float64) (float64, [2]float64, float64) { return level + x + c.miss, [2]float64{1}, 0 }), 0)
			if err != nil || a.Verdict != c.want {
				t.Errorf("off by %g at the level %g: %s, %v", c.miss, level, a.Verdict, err)
			}
		}
	}
}

func TestAssessFailsATent(t *testing.T) {
	tent := vpinn.Pointwise(func(x, _ float64) (float64, [2]float64, float64) {
		return x + min(x, 1-x), [2]float64{1 + math.Copysign(1, 0.5-x)}, 0
	})
	a, err := vpinn.Assess(parse(t, line+"eps: 1\nboundary: x"), tent, 0)
	if err != nil || a.Verdict != vpinn.Failed || !(math.Abs(a.Estimate-0.5) < 0.01) || a.Bound != nil {
		t.Errorf("%v: %+v", err, a)
	}
}

func TestDataThatCannotBeResolvedFailsAndSaysWhere(t *testing.T) {
	res := solve(t, parse(t, line+"eps: 1\nboundary: 0\nf: 1/abs(x - 0.3)^1.5"), nil)
	if res.Verdict != vpinn.Failed || !strings.Contains(res.Advice, "data cannot be resolved") || !(math.Abs(res.WorstAt[0]-0.3) < 1e-6) {
		t.Errorf("%s at %v: %s", res.Verdict, res.WorstAt, res.Advice)
	}
}

func TestLayersAsThinAsFloat64HoldsWithDataInThem(t *testing.T) {
	wantAccurate(t, parse(t, square+"eps: 2e-12\nb: [1, 2]\nexact: (1 + x)*exp(2*(y - 1)/eps) + exp((x - 1)/eps)"), nil, 1e-6)
}

// Without a problem file, a lattice of points and the outlines take the place of its probes.
func TestGoFunctionsAreSearchedToo(t *testing.T) {
	bell := func(width float64) vpinn.Func {
		return func(x, y float64) float64 {
			return math.Exp(-(math.Pow(x-0.37, 2)+math.Pow(y-0.58, 2))/(width*width)) / (math.Pi * width * width)
		}
	}
	p := &vpinn.Problem{Domain: mesh.Rect(0, 1, 0, 1), Eps: 1, F: bell(2e-3), Elsewhere: []vpinn.Condition{vpinn.Dirichlet(vpinn.Const(1))}}
	want := solve(t, p, nil).At(0.5, 0.5)
	p.F, p.Outlines = bell(1e-6), []vpinn.Func{func(x, y float64) float64 { return math.Hypot(x-0.37, y-0.58) }}
	if res := solve(t, p, nil); res.Verdict != vpinn.Converged || !(want > 1.1 && math.Abs(res.At(0.5, 0.5)-want) < 1e-6) {
		t.Errorf("%s with u = %v, and %v for a wide source", res.Verdict, res.At(0.5, 0.5), want)
	}
}

// The cells miss the layer, which holds all of the solution's norm.
func TestRelativeErrorsOnCellsThatMissTheLayer(t *testing.T) {
	p := parse(t, "domain: {x: [0, 1]}\neps: 1e-3\nb: 1\nexact: exp((x - 1)/eps)")
	res := solve(t, p, &vpinn.Settings{Trial: trial.Elements{Degree: 2}, Cells: 10})
	var miss, size float64
	for i := range 100000 {
		x := (float64(i) + 0.5) / 100000
		miss, size = miss+math.Pow(res.At(x)-p.Exact(x, 0), 2), size+math.Pow(p.Exact(x, 0), 2)
	}
	if want := math.Sqrt(miss / size); !(math.Abs(res.Errors.RelL2/want-1) < 0.1 && math.Abs(res.RelL2Of(res.Model)/want-1) < 0.1) {
		t.Errorf("rel_l2 is %g, or %g for a checkpoint; want %g", res.Errors.RelL2, res.RelL2Of(res.Model), want)
	}
}

func TestStopOnAFixedMeshAgreesWithTheVerdict(t *testing.T) {
	p := parse(t, "{domain: {x: [0, 1], y: [0, 1]}, eps: 1, exact: sin(pi*x)*sin(pi*y)}")
	for tol, want := range map[float64]string{0.1: "tolerance", 0.02: "stalled"} {
		if res := solve(t, p, &vpinn.Settings{Trial: trial.Elements{Degree: 3}, Cells: 1, Tol: tol}); res.Stop != want {
			t.Errorf("tol %g: %s with the estimate %g, want %s", tol, res.Stop, res.Estimate, want)
		}
	}
}
