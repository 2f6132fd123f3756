package vpinn_test

import (
	"bytes"
	"errors"
	"math"
	"slices"
	"testing"

	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/supg"
	"github.com/hpvpinn/hpvpinn/trial"
	"github.com/hpvpinn/hpvpinn/vpinn"
	"github.com/hpvpinn/hpvpinn/vpinn/law"
)

const (
	outflowInTime = `{domain: {x: [0, 1], y: [0, 1], t: [0, 0.5]}, eps: 1e-6, b: [1, 0], exact: "(2 + sin(x - t)*cos(y))*(1 - exp((x - 1)/eps))"}`
	discInTime    = `{domain: {circle: {centre: [0, 0], radius: 1}, t: [0, 0.5]}, eps: 0.5, c: u, exact: "1 + x*t", boundary: {neumann: "t*nx"}}`
)

var smallNetwork = trial.MLP{Width: 12, Depth: 1}

// trainAndCompare returns a result, whose estimate it holds against the error on points of its own, and those points.
func trainAndCompare(t *testing.T, p *vpinn.Problem, s *vpinn.Settings) (*vpinn.Result, mesh.Points) {
	t.Helper()
	res, err := vpinn.Solve(t.Context(), p, s)
	if err != nil {
		t.Fatal(err)
	}
	x, y := res.Domain[0], res.Domain[1]
	at, worst, size := mesh.Grid(mesh.Uniform(x, 31).Graded(x.Max, 1e-7, 2), mesh.Uniform(y, 29), mesh.Uniform(p.Time, 13)), 0.0, 0.0
	for i, u := range res.Eval(at, trial.Values).U {
		if x, y := at.XY(i); res.Patches().Contains(mesh.Point{x, y}) {
			want := p.ExactTerm.At(law.State{X: x, Y: y, T: at.Coord[2][i]})
			worst, size = max(worst, math.Abs(u-want)), max(size, math.Abs(want))
		}
	}
	if truth := worst / size; !(truth <= res.Estimate && res.Estimate < 2*truth+2e-3) {
		t.Errorf("the estimate is %.2e, and the error %.2e", res.Estimate, truth)
	}
	return res, at
}

func TestANetworkInTimeIsSolvedSavedAndResumed(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		text, bc string
		form     vpinn.Form
		cells    int
	}{{outflowInTime, "mixed", vpinn.Weak{}, 0}, {discInTime, "penalty", vpinn.Strong{}, 1}} {
		p := parse(t, c.text)
		var checkpoint *vpinn.Model
		s := &vpinn.Settings{Trial: smallNetwork, Form: c.form, Cells: c.cells, Tol: 1e-2, Iters: 60, CheckpointEvery: 1}
		s.Checkpoint = func(m *vpinn.Model) error { checkpoint = m; return nil }
		res, at := trainAndCompare(t, p, s)
		if res.Verdict != vpinn.Converged || res.BC != c.bc {
			t.Errorf("%v: the verdict is %v at %.1e, with bc %s", c.form, res.Verdict, res.Estimate, res.BC)
		}
		var file bytes.Buffer
		if err := checkpoint.Save(&file); err != nil {
			t.Fatal(err)
		}
		loaded, err := vpinn.LoadModel(&file)
		if err != nil {
			t.Fatal(err)
		}
		want, got := res.Eval(at, trial.Gradients), loaded.Eval(at, trial.Gradients)
		if !slices.Equal(got.U, want.U) || !slices.Equal(got.Grad[2], want.Grad[2]) {
			t.Errorf("%v: the last checkpoint, saved and loaded, is not the result", c.form)
		}
		if u, want := loaded.Snapshot(0.25).At(0.5, 0.5), res.At(0.5, 0.5, 0.25); math.Abs(u-want) > 1e-13 {
			t.Errorf("%v: the snapshot has %v, want %v", c.form, u, want)
		}
		if c.bc == "penalty" { // only built-in sides are made anew for going on
			continue
		}
		if again, _ := trainAndCompare(t, p, &vpinn.Settings{Init: loaded, Tol: 1e-2}); again.Iterations > 0 || again.Verdict != vpinn.Converged {
			t.Errorf("%v: going on took %d steps, to the verdict %v", c.form, again.Iterations, again.Verdict)
		}
	}
}

// On one prism, the rows miss the bump, and a network that lacks it has next to no loss.
func TestASmallLossInTimeIsNoVerdict(t *testing.T) {
	p := parse(t, `{domain: {x: [0, 1], y: [0, 1], t: [0, 0.1]}, eps: 1e-3, f: 0, params: {w: 0.002 + 4*eps*t}, exact: "1 + 0.002/w*exp(-((x - 0.5)^2 + (y - 0.5)^2)/w)"}`)
	res, err := vpinn.Solve(t.Context(), p, &vpinn.Settings{Trial: smallNetwork, Form: vpinn.Strong{}, Cells: 1, Quad: 2, Iters: 5})
	if err != nil {
		t.Fatal(err)
	}
	if res.Loss > 1e-6 || res.Verdict != vpinn.Failed || res.Estimate < res.Errors.RelMax || res.Errors.RelMax < 0.4 {
		t.Errorf("the loss is %.1e, the verdict %v, the estimate %.2e and the error %.2e", res.Loss, res.Verdict, res.Estimate, res.Errors.RelMax)
	}
}

func TestWhatANetworkInTimeCannotDoIsRefused(t *testing.T) {
	for _, c := range []struct {
		text, key string
		settings  vpinn.Settings
	}{
		{outflowInTime, "trial", vpinn.Settings{Trial: trial.Product{}}},
		{outflowInTime, "trial", vpinn.Settings{Trial: trial.Curved{}}},
		{outflowInTime, "trial", vpinn.Settings{Trial: trial.Ridge{}}},
		{outflowInTime, "tau", vpinn.Settings{Form: vpinn.Weak{Tau: supg.Learned{}}}},
		{outflowInTime, "bc", vpinn.Settings{BC: vpinn.Hard}}, // its data changes with time
		{discInTime, "bc", vpinn.Settings{BC: vpinn.Hard}},
	} {
		var refusal *vpinn.InputError
		if _, err := vpinn.Solve(t.Context(), parse(t, c.text), &c.settings); !errors.As(err, &refusal) || refusal.Key != c.key {
			t.Errorf("%+v: got %v, want an error of %s", c.settings, err, c.key)
		}
	}
}
