package options

import (
	"errors"
	"math"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/supg"
	"github.com/hpvpinn/hpvpinn/testfuncs"
	"github.com/hpvpinn/hpvpinn/trial"
	"github.com/hpvpinn/hpvpinn/vpinn"
	"github.com/hpvpinn/hpvpinn/vpinn/cases"
	"github.com/hpvpinn/hpvpinn/vpinn/optim"
	"github.com/hpvpinn/hpvpinn/vpinn/problemfile"
)

// flagsOf reads words such as width=3.
func flagsOf(line string) Flags {
	flags := Flags{}
	for word := range strings.FieldsSeq(line) {
		name, text, _ := strings.Cut(word, "=")
		flags[name] = append(flags[name], text)
	}
	return flags
}

func build(file *problemfile.File, line string) (*vpinn.Problem, *vpinn.Settings, error) {
	values, err := flagsOf(line).Single()
	if err != nil {
		return nil, nil, err
	}
	request, err := New(file, values)
	if err != nil {
		return nil, nil, err
	}
	return request.Build()
}

// buildCase takes the case from the line's first word.
func buildCase(t *testing.T, line string) (*vpinn.Settings, error) {
	t.Helper()
	name, rest, _ := strings.Cut(line, " ")
	file, err := cases.Load(name)
	if err != nil {
		t.Fatal(err)
	}
	_, settings, err := build(file, rest)
	return settings, err
}

func TestSettings(t *testing.T) {
	type S = vpinn.Settings
	plain := S{Form: vpinn.Weak{Tau: supg.Auto{}}, Tol: 1e-6}
	strongPaper := S{
		Trial: trial.MLP{Depth: 1, Width: 120, Scale: 0.06, Start: trial.Random}, Form: vpinn.Strong{Points: 10000, BoundaryPoints: 400},
		Optimizer: optim.AdamLBFGS{Adam: optim.Adam{Rate: 1e-3}}, BC: vpinn.Penalty, Penalty: 40, Unscaled: true, Tol: 1e-15, Iters: 20000,
	}
	weakPaper := S{
		Trial: trial.MLP{Depth: 7, Width: 30, Start: trial.Glorot, Aux: true}, Form: vpinn.Weak{Tests: 6, DropDiffusion: true, Tau: supg.Learned{Shared: true}},
		Optimizer: optim.Adam{Rate: 1.0 / 900}, BC: vpinn.Hard, FactorWidths: map[mesh.Side]float64{mesh.Left: 1.0 / 30, mesh.Bottom: 1.0 / 30},
		Cells: 8, Quad: 10, Unscaled: true, Tol: 1e-15, Iters: 50000,
	}
	secondPaper := S{
		Trial: trial.MLP{Activation: trial.Tanh, Widths: []int{16, 32}, Start: trial.Random}, Form: vpinn.Strong{Points: 10000, Resample: true},
		Optimizer: optim.Adam{Rate: 0.1, Decay: 0.98}, BC: vpinn.Hard, FactorWidths: map[mesh.Side]float64{mesh.Left: math.Inf(1), mesh.Right: math.Inf(1)},
		Unscaled: true, Tol: 1e-15, Iters: 500,
	}
	shallow := func(a trial.Activation, d float64) func(*S) {
		return func(s *S) { s.Trial = trial.MLP{Activation: a, Depth: 1, Width: 120, Scale: d, Start: trial.Random} }
	}
	for _, test := range []struct {
		line   string
		want   S
		change func(*S)
	}{
		{"task1 trial=auto bc=auto", plain, func(*S) {}},
		{"task1 trial=Ridge:atan width=7 scale=1/4", plain, func(s *S) { s.Trial = trial.Ridge{Activation: trial.Atan, Width: 7, Scale: 0.25} }},
		{"task1 trial=mlp width=5 depth=2 scale=2", plain, func(s *S) { s.Trial = trial.MLP{Width: 5, Depth: 2, Scale: 2} }},
		{"task1 trial=product width=9", plain, func(s *S) { s.Trial = trial.Product{Width: 9} }},
		{"task1 trial=fourier width=4 depth=2 scale=3", plain, func(s *S) { s.Trial = trial.Fourier{Width: 4, Depth: 2, Scale: 3} }},
		{"task1 trial=kan width=4 depth=2", plain, func(s *S) { s.Trial = trial.KAN{Width: 4, Depth: 2} }},
		{"task1 tau=5e-4 tests=3 family=chebyshev cells=2 quad=7", plain, func(s *S) {
			s.Form, s.Cells, s.Quad = vpinn.Weak{Tau: supg.Constant(5e-4), Tests: 3, Family: testfuncs.Chebyshev}, 2, 7
		}},
		{"task1 tau=0", plain, func(s *S) { s.Form = vpinn.Weak{Tau: supg.Constant(0)} }},
		{"task1 tau=learned loss=crosswind", plain, func(s *S) { s.Form, s.Loss.Crosswind = vpinn.Weak{Tau: supg.Learned{}}, true }},
		{"task1 form=strong loss=limited-crosswind", plain, func(s *S) { s.Form, s.Loss = vpinn.Strong{}, vpinn.Loss{Limited: true, Crosswind: true} }},
		{"task1 penalty=10", plain, func(s *S) { s.BC, s.Penalty = vpinn.Penalty, 10 }},
		{"task1 optimizer=adam+lbfgs rate=0.01", plain, func(s *S) { s.Optimizer = optim.AdamLBFGS{Adam: optim.Adam{Rate: 0.01}} }},
		{"task1 tol=1e-9 iters=1e5 max-time=1.5 threads=3 seed=18446744073709551615", plain, func(s *S) {
			s.Tol, s.Iters, s.MaxTime, s.Threads, s.Seed = 1e-9, 100000, 1500*time.Millisecond, 3, math.MaxUint64
		}},
		{"task1 max-time=2m", plain, func(s *S) { s.MaxTime = 2 * time.Minute }},

		{"task3 preset=paper", strongPaper, func(*S) {}},
		{"task1 preset=paper", strongPaper, shallow(trial.ICauchy, 0)},
		{"task2 preset=paper eps=0.05 trial=mlp:cauchy", strongPaper, shallow(trial.Cauchy, 0.18)},
		{"task4 preset=paper eps=0.12", strongPaper, shallow(trial.ICauchy, 0.35)},
		{"task4 preset=paper scale=0.7", strongPaper, shallow(trial.ICauchy, 0.7)},
		{"task3 preset=paper trial=mlp:tanh", strongPaper, shallow(trial.Tanh, 0)},
		{"task3 preset=paper bc=hard cells=4", strongPaper, func(s *S) { s.BC, s.Penalty, s.Form, s.Cells = vpinn.Hard, 0, vpinn.Strong{}, 4 }},
		{"task3 preset=paper form=weak optimizer=lm", strongPaper, func(s *S) {
			s.Form, s.Optimizer, s.Unscaled, s.Tol, s.Iters = plain.Form, optim.LM{}, false, 1e-6, 0
		}},
		{"outflow preset=paper", weakPaper, func(*S) {}},
		{"task6 preset=paper tau=0.035", weakPaper, func(s *S) {
			s.Trial, s.Form = trial.MLP{Depth: 7, Width: 30, Start: trial.Glorot}, vpinn.Weak{Tests: 6, DropDiffusion: true, Tau: supg.Constant(0.035)}
			s.Optimizer, s.Iters = optim.Adam{Rate: 1.0 / 2700}, 100000
		}},
		{"task5 preset=paper trial=kan penalty=3", weakPaper, func(s *S) {
			s.Trial, s.Form = trial.KAN{}, vpinn.Weak{Tests: 6, DropDiffusion: true, Tau: supg.Learned{}}
			s.BC, s.Penalty, s.FactorWidths = vpinn.Penalty, 3, nil
		}},
		{"task5 preset=paper trial=product", plain, func(s *S) { s.Trial, s.BC = trial.Product{}, vpinn.Hard }},
		{"bvp-3.7 preset=paper", secondPaper, func(*S) {}},
		{"bvp-3.7 preset=paper bc=penalty optimizer=lbfgs", secondPaper, func(s *S) {
			s.BC, s.Penalty, s.FactorWidths, s.Optimizer, s.Form = vpinn.Penalty, 2, nil, optim.LBFGS{}, vpinn.Strong{Points: 10000}
		}},
		{"bvp-5.6 preset=paper depth=3", secondPaper, func(s *S) { s.Trial = trial.MLP{Activation: trial.Tanh, Width: 50, Depth: 3, Start: trial.Random} }},
	} {
		test.change(&test.want)
		if got, err := buildCase(t, test.line); err != nil || !reflect.DeepEqual(*got, test.want) {
			t.Errorf("%s: %v\n got %#v\nwant %#v", test.line, err, got, test.want)
		}
	}
}

func TestRefusals(t *testing.T) {
	for line, want := range map[string]string{
		"task1 width=5":                        "--width: trial auto chooses",
		"task1 depth=2":                        "--depth: trial auto chooses",
		"task1 scale=2":                        "--scale: trial auto chooses",
		"task1 trial=ridge depth=2":            "--depth: ridge has no hidden layers",
		"task1 trial=product depth=2":          "--depth: product has no hidden layers",
		"task1 trial=product scale=2":          "--scale: product has no starting scale",
		"task1 trial=mlp:tanh scale=2":         "--scale: mlp:tanh has no starting scale",
		"task1 trial=kan scale=2":              "--scale: kan has no starting scale",
		"task1 trial=ridge scale=2 init=m":     "--scale: it shapes a fresh start",
		"task1 rate=0.1":                       "--rate: it is Adam's",
		"task1 optimizer=lbfgs rate=0.1":       "--rate: it is Adam's",
		"task1 form=strong tau=auto":           "--tau: it belongs to the weak form",
		"task1 form=strong tests=3":            "--tests: it belongs to the weak form",
		"task1 preset=paper family=legendre":   "--family: it belongs to the weak form",
		"task1 loss=limited":                   "--loss: limited caps",
		"reaction loss=crosswind":              "--loss: crosswind needs",
		"task1 bc=hard penalty=2":              "--penalty: it is the weight of bc penalty",
		"task1 cells=0":                        "--cells: expected a whole number",
		"task1 iters=-1":                       "--iters: expected a whole number",
		"task1 quad=2.5":                       "--quad: expected a whole number",
		"task1 cells=100000":                   "--cells: ",
		"task1 trial=ridge width=1000000":      "--width: these sizes need",
		"task1 tol=0":                          "--tol: expected a positive number",
		"task1 tol=NaN":                        "--tol: expected a positive number",
		"task1 tol=1e999":                      "--tol: expected a positive number",
		"task1 tol=":                           "--tol: a value is missing",
		"task1 tau=-1":                         "--tau: a constant τ cannot be negative",
		"task1 tau=learnt":                     "did you mean learned?",
		"task1 max-time=0":                     "--max-time: expected a positive time",
		"task1 max-time=inf":                   "--max-time: expected a positive time",
		"task1 seed=0-2":                       "only compare takes a range",
		"task1 trial=net":                      "choose from auto, elements, ",
		"task1 trial=mlp:relu":                 "use icauchy, cauchy, tanh, atan, or a formula",
		"task1 trial=kan:tanh":                 "kan takes no activation",
		"task1 eps=0,5":                        "--eps: takes one value",
		"task1 eps=1 set=eps=2":                "--eps: takes one value",
		"task1 seed=1 seed=2":                  "--seed: takes one value",
		"bvp-5.6 set=lambda":                   "--set: expected NAME=VALUE",
		"bvp-5.6 set=lambda=":                  "--set lambda: a value is missing",
		"bvp-5.6 set=mu=1":                     `no parameter "mu"`,
		"skew preset=paper":                    "--preset: only these built-in cases",
		"task1 init=no,such.json":              "--init: no,such.json: cannot read the model",
		"task1 init=options_test.go":           "--init: options_test.go: ",
		"task5 preset=paper form=strong tau=1": "--tau: it belongs to the weak form",
	} {
		_, err := buildCase(t, line)
		_, isInput := errors.AsType[*vpinn.InputError](err)
		_, isFile := errors.AsType[*problemfile.Error](err)
		if !isInput && !isFile || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "\n") {
			t.Errorf("%s: got %v, want %s", line, err, want)
		}
	}
}

func TestTheHelpAndTheRefusalNameEverySpace(t *testing.T) {
	option, _ := lookup("trial")
	_, err := option.read("net")
	for _, s := range spaces {
		if !strings.Contains(option.Help, " "+s.name) || err == nil || !strings.Contains(err.Error(), " "+s.name) {
			t.Errorf("%s is missing from %q or from %v", s.name, option.Help, err)
		}
	}
}

func withSolver(t *testing.T, section string) *problemfile.File {
	t.Helper()
	file, err := problemfile.Parse("dir/p.yaml", []byte("domain: {x: [0, 1]}\neps: 1\nparams: {k: 1}\nc: k\nboundary: 0\nsolver:\n  seed: 4\n  "+section))
	if err != nil {
		t.Fatal(err)
	}
	return file
}

func TestSolverSection(t *testing.T) {
	problem, s, err := build(withSolver(t, "tol: 1e-3\n  iters: 5\n  set: k=pow(2, 3)"), "iters=9 eps=0.5")
	if err != nil || s.Tol != 1e-3 || s.Iters != 9 || s.Seed != 4 || problem.Eps != 0.5 || problem.C(0, 0) != 8 {
		t.Errorf("got %+v, %v", s, err)
	}
	for _, test := range []struct{ section, flags, want string }{
		{"optimiser: lm", "", "dir/p.yaml:8: solver.optimiser: unknown setting \"optimiser\"; did you mean optimizer?"},
		{"cells: 2.5", "cells=2", "dir/p.yaml:8: solver.cells: expected a whole number"},
		{"tol: 0,1", "", "dir/p.yaml:8: solver.tol: "},
		{"seed2: 1", "", "did you mean seed?"},
		{"tau: none", "form=strong", "dir/p.yaml:8: solver.tau: it belongs to the weak form"},
		{"cells: 100000", "", "dir/p.yaml:8: solver.cells: "},
		{"cells: 2", "cells=100000", "--cells: "},
		{"init: m.json", "", "m.json: cannot read the model"},
	} {
		if _, _, err := build(withSolver(t, test.section), test.flags); err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("%s: got %v, want %s", test.section, err, test.want)
		}
	}
}

func TestCombinations(t *testing.T) {
	got, err := flagsOf("seed=3-4 set=k=pow(2,3),x==1,c=5").Combinations()
	want := []Values{
		{"set c": "5", "set k": "pow(2,3)", "seed": "3"}, {"set c": "5", "set k": "pow(2,3)", "seed": "4"},
		{"set c": "5", "set k": "x==1", "seed": "3"}, {"set c": "5", "set k": "x==1", "seed": "4"},
	}
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, %v", got, err)
	}
	for _, line := range []string{"seed=5-2", "seed=0-18446744073709551615", "seed=1-6000 form=weak,strong", "sed=1"} {
		if _, err := flagsOf(line).Combinations(); err == nil {
			t.Errorf("%s is accepted", line)
		}
	}
}
