package study

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/hpvpinn/hpvpinn/internal/atomicfile"
	"github.com/hpvpinn/hpvpinn/vpinn"
	"github.com/hpvpinn/hpvpinn/vpinn/cases"
	"github.com/hpvpinn/hpvpinn/vpinn/options"
	"github.com/hpvpinn/hpvpinn/vpinn/problemfile"
)

const layerProblem = "domain: {x: [0, 1]}\nparams: {k: 1}\neps: 0.01\nb: 1\nc: k\nexact: x - exp((x - 1)/eps)\n"

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// newStudy reads flags given as words such as width=3,4.
func newStudy(text, flags string) (*Study, error) {
	lists := options.Flags{}
	for word := range strings.FieldsSeq(flags) {
		name, value, _ := strings.Cut(word, "=")
		lists[name] = append(lists[name], value)
	}
	return New(must(problemfile.Parse("p.yaml", []byte(text))), lists)
}

// runIn runs a study in a folder, and counts the runs that it had to solve.
func runIn(t *testing.T, dir, text, flags string) (report *Report, solved int) {
	s := must(newStudy(text, flags))
	s.Dir = dir
	s.Observer.Done = func(_ string, _ Outcome, reused bool) {
		if !reused {
			solved++
		}
	}
	return must(s.Run(t.Context())), solved
}

func TestSettingsApplyWhereTheyCan(t *testing.T) {
	for flags, want := range map[string][]string{
		"form=strong,weak tau=none,5e-4,0.0005":    {"form=strong", "form=weak tau=none", "form=weak tau=5e-4"},
		"trial=ridge,mlp,mlp:icauchy depth=1,2":    {"trial=ridge:icauchy", "trial=mlp:icauchy depth=1", "trial=mlp:icauchy depth=2"},
		"form=weak,strong loss=squares,limited":    {"form=weak loss=squares", "form=strong loss=squares", "form=strong loss=limited"},
		"bc=hard,penalty penalty=1,10":             {"bc=hard", "bc=penalty penalty=1", "bc=penalty penalty=10"},
		"form=strong,weak set=k=1,2 tests=3 tol=1": {"k=1 form=strong", "k=1 form=weak", "k=2 form=strong", "k=2 form=weak"},
	} {
		var all []options.Values
		for _, r := range must(newStudy(layerProblem, flags)).runs {
			all = append(all, r.Settings)
		}
		var got []string
		for _, settings := range all {
			got = append(got, label(settings, varying(all)))
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", flags, got, want)
		}
	}
	for flags, want := range map[string]string{
		"trial=ridge,product depth=2": "--depth: ridge has no hidden layers",
		"loss=squares,limited":        "--loss: limited caps",
		"form=weak,stronk":            "did you mean strong?",
		"set=m=1,2":                   `no parameter "m"`,
		"init=absent.json":            "absent.json: cannot read the model",
	} {
		if _, err := newStudy(layerProblem, flags); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", flags, err, want)
		}
	}
}

func TestRunsShareTheDiscretisation(t *testing.T) {
	report, _ := runIn(t, "", layerProblem, "trial=product,ridge,mlp:tanh tau=none,auto iters=3")
	first := report.Outcomes[0]
	for _, o := range report.Outcomes[1:] {
		if o.CellCount != first.CellCount || o.Quad != first.Quad || o.Tests != first.Tests || o.BC != first.BC {
			t.Errorf("%v ran on %d cells, quad %d, tests %d, bc %s, unlike the first", o.Settings, o.CellCount, o.Quad, o.Tests, o.BC)
		}
	}
}

func TestRunsShareThePreset(t *testing.T) {
	lists := options.Flags{"preset": {"paper"}, "trial": {"mlp,product,auto"}}
	for _, r := range must(New(must(cases.Load("task5")), lists)).runs {
		if _, s, err := r.request.Build(); err != nil || !s.Frozen || s.Cells != 8 || s.Optimizer.String() != "adam" {
			t.Errorf("%v: got %+v, %v", r.Settings, s, err)
		}
	}
}

func TestOnlyEqualRunsAreReused(t *testing.T) {
	dir := t.TempDir()
	model := filepath.Join(dir, "start.json")
	saveModel := func(seed uint64) {
		_, settings, err := must(newStudy(layerProblem, "trial=ridge width=5 iters=1")).runs[0].request.Build()
		settings.Seed = seed
		problem := must(must(problemfile.Parse("p.yaml", []byte(layerProblem))).Problem(nil))
		if err := errors.Join(err, atomicfile.Write(model, must(vpinn.Solve(t.Context(), problem, settings)).Save)); err != nil {
			t.Fatal(err)
		}
	}
	expect := func(text, flags string, want int) {
		t.Helper()
		if _, solved := runIn(t, dir, text, flags); solved != want {
			t.Errorf("%s: solved %d runs, want %d", flags, solved, want)
		}
	}
	expect(layerProblem, "eps=0.1,0.01", 2)
	expect(layerProblem, "eps=1e-2,0.1,0.2 form=weak", 1)
	expect(layerProblem, "eps=0.1 tol=1e-3", 1)
	saveModel(1)
	expect(layerProblem, "iters=1 init="+model, 1)
	expect(layerProblem, "iters=1 init="+model, 0)
	saveModel(2)
	expect(layerProblem, "iters=1 init="+model, 1)
	if report, gaps, err := Open(dir); err != nil || len(report.Outcomes) != 5 || gaps.LeftOut != 1 {
		t.Errorf("the folder shows %d runs, with %+v: %v", len(report.Outcomes), gaps, err)
	}

	changed := strings.Replace(layerProblem, "b: 1", "b: 2", 1)
	expect(changed, "eps=0.1", 1)
	if report, gaps, err := Open(dir); err != nil || len(report.Outcomes) != 1 || gaps.LeftOut != 6 {
		t.Errorf("the folder shows %d runs, with %+v: %v", len(report.Outcomes), gaps, err)
	}
	if err := os.Truncate(runPath(dir, must(newStudy(changed, "eps=0.1")).runs[0].Key), 40); err != nil {
		t.Fatal(err)
	}
	expect(changed, "eps=0.1", 1)
}

func TestShardsAtOnceEqualTheWhole(t *testing.T) {
	const flags = "trial=ridge width=6 form=strong,weak seed=0-2 iters=5"
	dir := t.TempDir()
	shards := func(indices ...int) {
		var group sync.WaitGroup
		for _, i := range indices {
			s := must(newStudy(layerProblem, flags))
			s.Dir, s.Shard = dir, Shard{i, 4}
			group.Go(func() { must(s.Run(t.Context())) })
		}
		group.Wait()
	}
	shards(1, 3)
	if _, gaps, _ := Open(dir); !reflect.DeepEqual(gaps, Gaps{Missing: 3, Planned: 6, Shards: []Shard{{2, 4}, {4, 4}}}) {
		t.Errorf("gaps are %+v", gaps)
	}
	shards(2, 4)
	merged, gaps, err := Open(dir)
	whole, _ := runIn(t, "", layerProblem, flags)
	if err != nil || gaps.Missing > 0 {
		t.Fatal(err, gaps)
	}
	for _, o := range slices.Concat(merged.Outcomes, whole.Outcomes) {
		o.Seconds, o.CheckSeconds = 0, 0
	}
	for _, format := range Formats() {
		if got, want := text(merged, format), text(whole, format); got != want {
			t.Errorf("merged:\n%s\nwhole:\n%s", got, want)
		}
	}
}

func TestTheCutRunIsNotRecorded(t *testing.T) {
	const flags = "trial=ridge width=6 seed=0-2 iters=5"
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	s := must(newStudy(layerProblem, flags))
	s.Dir = t.TempDir()
	s.Observer.Step = func(label string, _ vpinn.Step) {
		if strings.HasSuffix(label, "seed=1") {
			cancel()
		}
	}
	if report, err := s.Run(ctx); !errors.Is(err, context.Canceled) || len(report.Outcomes) != 1 {
		t.Errorf("got %d runs and %v", len(report.Outcomes), err)
	}
	if _, solved := runIn(t, s.Dir, layerProblem, flags); solved != 2 {
		t.Errorf("resuming solved %d runs, want 2", solved)
	}
}

// The sample is never regenerated: every release must open it and give its table.
func TestTheSampleFolderStillOpens(t *testing.T) {
	const dir = "../../testdata/study"
	report, gaps, err := Open(dir)
	if err != nil || gaps.Missing+gaps.LeftOut > 0 {
		t.Fatalf("%+v, %v", gaps, err)
	}
	var got strings.Builder
	if err := report.Write(&got, "csv"); err != nil {
		t.Fatal(err)
	}
	if want, err := os.ReadFile(dir + "/table.csv"); err != nil || got.String() != string(want) {
		t.Errorf("%v: got\n%s\nwant\n%s", err, &got, want)
	}
}

// The first release gave this run this key. With another, its folders would be solved again.
func TestARunKeepsItsKey(t *testing.T) {
	s := must(newStudy(layerProblem, "trial=ridge width=4 set=k=2 tau=5e-4 iters=1"))
	if got := s.plan().Runs[0].Key; got != "6b4ac8d7a9734e333b18b0c1" {
		t.Errorf("the key is %s", got)
	}
}

func TestRunsWithoutATrialSpaceShareOne(t *testing.T) {
	for want, flags := range map[string]options.Flags{
		"auto auto":             {"eps": {"0.1,0.01"}},
		"product product":       {"form": {"strong,weak"}},
		"elements elements":     {"degree": {"2,3"}},
		"elements kan kan":      {"trial": {"elements,kan"}, "form": {"strong,weak"}},
		"elements elements kan": {"trial": {"elements,kan"}, "degree": {"2,3"}, "optimizer": {"adam"}},
	} {
		var got []string
		for _, r := range must(New(must(cases.Load("task3")), flags)).runs {
			got = append(got, r.Settings["trial"])
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%v: %v", flags, got)
		}
	}
}

func TestBenchmarks(t *testing.T) {
	all := must(Benchmarks())
	if len(all) != 15 || all[8].label() != "task3 eps=0.01" || all[8].Published != 4.645e-3 || len(all[8].Others) != 3 {
		t.Errorf("got %v", all)
	}
	want := []Benchmark{
		{"task1", 1, "rel_l2", "mlp:cauchy", 6.202e-5, map[string]float64{"bc_max": 1.848e-4, "residual_rms": 9.865e-4}},
		{"task5", 1e-8, "grid_rms", "mlp:icauchy", 3.543e-5, map[string]float64{}},
	}
	if got := must(Benchmarks("outflow", "task1")); !reflect.DeepEqual(got, want) {
		t.Errorf("got %v", got)
	}
	if request := must(want[0].request(want[0].papersValues(options.Values{"preset": "paper"}))); request.Values["trial"] != "mlp:cauchy" {
		t.Errorf("the preset runs %v", request.Values)
	}
	m := must(Bench(t.Context(), all[5:6], nil, Observer{}))[0]
	if m.Result.Eps != 0.5 || m.Measured != m.Result.Errors.RelL2 || m.Ratio != 3.36e-5/m.Measured || m.Ratio < 1 || !(m.MeasuredOthers["rel_line"] < 1e-5) ||
		m.Result.Trial != "ridge:icauchy" || m.ElementsResult.Trial != "elements" || !(m.Elements < 1e-6) {
		t.Errorf("got %+v", m)
	}
}
