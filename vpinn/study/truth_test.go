package study

import (
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/vpinn"
)

func near(got, want, tolerance float64) bool { return math.Abs(got-want) <= tolerance*math.Abs(want) }

// The same starved runs are measured against a closed form and against the reference.
func TestErrorsWithoutExact(t *testing.T) {
	for name, c := range map[string]struct{ problem, exact, flags string }{
		"steady": {"domain: {x: [0, 1]}\neps: 0.01\nb: 1\nf: 1\nboundary: 0\n", "x - (exp((x - 1)/eps) - exp(-1/eps))/(1 - exp(-1/eps))", "trial=elements degree=3 cells=4"},
		"plane":  {"domain: {x: [0, 1], t: [0, 1]}\neps: 0.1\ninitial: sin(pi*x)\nboundary: 0\n", "sin(pi*x)*exp(-eps*pi^2*t)", "trial=mlp width=3 depth=1 iters=4"},
		"steps":  {"domain: {x: [0, 1], y: [0, 1], t: [0, 1]}\neps: 0.1\ninitial: cos(pi*x)\nboundary: {flux: 0}\n", "cos(pi*x)*exp(-eps*pi^2*t)", "degree=2 cells=2 tol=1e-5"},
	} {
		t.Run(name, func(t *testing.T) {
			with, _ := runIn(t, t.TempDir(), c.problem+"exact: "+c.exact, c.flags)
			without, _ := runIn(t, t.TempDir(), c.problem, c.flags)
			for _, name := range []string{"rel_l2", "rel_h1", "max", "grid_rms", "rel_line"} {
				if got, want := columnNamed(name).number(&without.Outcomes[0]), columnNamed(name).number(&with.Outcomes[0]); !near(got, want, 1e-2) {
					t.Errorf("%s is %g; want %g", name, got, want)
				}
			}
			const note = "measured against a solution of elements"
			if !strings.Contains(text(without, "table"), note) || strings.Contains(text(with, "table"), note) || !strings.Contains(text(without, "csv"), ",reference") {
				t.Errorf("got\n%s%s", text(without, "table"), text(with, "table"))
			}
		})
	}
}

// u = 1 − exp(−d/δ) passes from 0.1 to 0.9 over δ·log 9. One polynomial of degree 2 cannot, and it swings beyond the range of u.
func TestFiguresOfALayer(t *testing.T) {
	const problem = "domain: {x: [0, 1], y: [0, 2]}\neps: 1e-8\nb: [0, 2]\nexact: 1 - exp(2*(y - 2)/eps)\n"
	s := must(newStudy(problem, "trial=elements"))
	if o := must(s.Run(t.Context())).Outcomes[0]; !near(*o.LayerWidth, 5e-9*math.Log(9), 2e-3) || *o.RelLine > 1e-8 || *o.Errors.Overshoot > 1e-6 {
		t.Errorf("width %g, rel_line %g, overshoot %g", *o.LayerWidth, *o.RelLine, *o.Errors.Overshoot)
	}
	s.Cut = must(ParseCut("[[0, 0], [1, 2]]"))
	if o := must(s.Run(t.Context())).Outcomes[0]; !near(*o.LayerWidth, 5e-9*math.Log(9)*math.Sqrt(5)/2, 2e-3) {
		t.Errorf("the width along the diagonal is %g", *o.LayerWidth)
	}
	for _, cut := range []string{"0,1", "0,0,0,0", "0,0,1,3"} {
		s.Cut = must(ParseCut(cut))
		if _, err := s.Run(t.Context()); err == nil || !strings.HasPrefix(err.Error(), "--cut") {
			t.Errorf("%s: got %v", cut, err)
		}
	}
	report, _ := runIn(t, "", "domain: {x: [0, 1]}\neps: 0.02\nb: 1\nboundary: {left: 0, right: 1}\n", "degree=4 cells=1")
	if o := report.Outcomes[0]; o.Min > -0.01 || !near(*o.Errors.Undershoot, -o.Min, 0.1) {
		t.Errorf("the least u is %g, and the undershoot %g", o.Min, *o.Errors.Undershoot)
	}
}

func TestTheCurvesOfRunsAreKeptAndDrawn(t *testing.T) {
	dir := t.TempDir()
	runIn(t, dir, layerProblem, "trial=mlp:sin(z),elements width=6 depth=2 iters=12 seed=0,1")
	report, _, err := Open(dir)
	if err != nil {
		t.Fatal(err)
	}
	history, o := report.Outcomes[0].curves.History, report.Outcomes[0]
	if last := history[len(history)-1]; len(history) < 8 || last.RelL2 != o.Errors.RelL2 || !(history[0].RelL2 > last.RelL2) {
		t.Errorf("got %v, ending at %g", history, o.Errors.RelL2)
	}
	charts := report.overlays()
	if steps, cut := charts["history-steps"].Series, charts["cut"]; len(steps) != 4 || steps[0].Label != "MLP (sin(z))" || steps[1].Label != "" || len(cut.Series) != 3 || !cut.LogX {
		t.Errorf("got %d curves, the first for %q, and %d cuts", len(steps), steps[0].Label, len(cut.Series))
	}
	if err := report.Save(dir); err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"history-steps", "history-time", "history-loss", "cut", "cut-error"} {
		must(os.Stat(filepath.Join(dir, name+".png")))
	}
}

func TestAReferenceIsStricterThanTheRuns(t *testing.T) {
	plane := vpinn.Problem{Domain: mesh.Rect(0, 1, 0, 1)}
	inTime := vpinn.Problem{Domain: mesh.Line(0, 1), Time: mesh.Interval{Max: 1}}
	for _, c := range []struct {
		problem   vpinn.Problem
		hasExact  bool
		tol, want float64
	}{{plane, false, 1e-4, 1e-6}, {plane, false, 1e-15, 1e-12}, {plane, true, 1e-8, 1e-3}, {inTime, false, 1e-4, 1e-5}} {
		if got, isNeeded := (&measurer{tol: c.tol}).referenceTol(&c.problem, c.hasExact); !isNeeded || !near(got, c.want, 1e-12) {
			t.Errorf("for runs to %g: got %g, %v; want %g", c.tol, got, isNeeded, c.want)
		}
	}
}

func TestAReferenceIsSolvedOnlyIfItIsRead(t *testing.T) {
	const plane = "domain: {x: [0, 1], y: [0, 1]}\neps: 1\n"
	const open, known = plane + "f: 1\nboundary: 0", plane + "exact: x*x*y"
	for _, c := range []struct {
		problem, dir string
		columns      []string
		want         bool
	}{
		{open, "", nil, true},
		{open, "", []string{"params", "estimate"}, false},
		{open, "", []string{"params", "max"}, true},
		{open, t.TempDir(), []string{"params"}, true},
		{known, "", nil, false},
		{known, "", []string{"rel_line"}, true},
	} {
		s, solved := must(newStudy(c.problem, "tol=1e-2")), false
		s.TableOnly, s.Dir, s.View.Columns = true, c.dir, c.columns
		s.Observer.Step = func(label string, _ vpinn.Step) { solved = solved || label == "reference" }
		if must(s.Run(t.Context())); solved != c.want {
			t.Errorf("%+v: solved is %v", c, solved)
		}
	}
}
