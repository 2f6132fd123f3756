package study

import (
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/vpinn"
	"github.com/hpvpinn/hpvpinn/vpinn/options"
)

func text(r *Report, format string) string {
	var out strings.Builder
	if err := r.Write(&out, format); err != nil {
		panic(err)
	}
	return out.String()
}

// sweep has three seeds at k = 100, one at k = 1, and a refused run.
func sweep(columns ...string) *Report {
	r := &Report{View: View{Columns: columns}, varying: []string{"set k", "seed"}}
	add := func(k string, e float64, verdict vpinn.Verdict) {
		record := &vpinn.Record{Params: 7, Seconds: e, Errors: &vpinn.Errors{RelL2: e, RMS: 3, ResidualRMS: 6}}
		record.Verdict, record.Bounds = verdict, []vpinn.Bound{{Theorem: "energy", Constant: 9}, {Theorem: "contraction", Constant: 0.5}}
		r.Outcomes = append(r.Outcomes, Outcome{Record: record, Settings: options.Values{"set k": k}})
	}
	add("100", 1, vpinn.Converged)
	add("100", 2, vpinn.Converged)
	add("100", 6, vpinn.Failed)
	add("1", 0.5, vpinn.Converged)
	r.Outcomes = append(r.Outcomes, Outcome{Settings: options.Values{"set k": "-x"}, Error: "too thin"})
	return r
}

func TestSpreadOverSeeds(t *testing.T) {
	want := "k,seeds,rel_l2,rel_l2_dev,verdict,bound,bound_dev,rel_l2_median,rel_l2_min,rel_l2_max,bound_median,bound_min,bound_max,error\n" +
		"100,3,3,3,\"2 converged, 1 failed\",,,2,1,6,,,,\n1,1,0.5,0,converged,,,0.5,0.5,0.5,,,,\n'-x,1,,,refused,,,,,,,,,too thin\n"
	if got := text(sweep("rel_l2", "verdict", "bound"), "csv"); got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
	r := sweep("params", "rel_l2", "verdict", "bound")
	if got := text(r, "table"); !strings.Contains(got, " 7       2.00e+00 [1.0e+00, 6.0e+00]  2 converged, 1 failed  - ") {
		t.Errorf("got\n%s", got)
	}
	if got := text(r, "latex"); !strings.Contains(got, "{}k & seeds & parameters & ") || !strings.Contains(got, "median over 3 seeds") {
		t.Errorf("got\n%s", got)
	}
}

func TestColumnsOfTheSecondPaper(t *testing.T) {
	if got := text(sweep("error_ms", "residual_ms", "ratio", "inv_gamma2"), "csv"); !strings.Contains(got, "\n1,1,9,0,36,0,0.25,0,0.25,0,9,") {
		t.Errorf("got\n%s", got)
	}
}

func TestCharts(t *testing.T) {
	charts := sweep().charts()
	if names := slices.Sorted(maps.Keys(charts)); !slices.Equal(names, []string{"error-vs-set-k", "error-vs-time"}) {
		t.Fatalf("got the charts %v", names)
	}
	s := charts["error-vs-set-k"].Series[0]
	if got := slices.Concat(s.X, s.Y, s.Low, s.High); !charts["error-vs-set-k"].LogX || !slices.Equal(got, []float64{1, 100, 0.5, 2, 0.5, 1, 0.5, 6}) {
		t.Errorf("got %+v", charts["error-vs-set-k"])
	}
	if series := sweep("seconds", "ratio", "inv_gamma2").charts()["error-vs-set-k"].Series; len(series) != 2 || series[1].Label != "1/γ² (1 of 4 failed)" {
		t.Errorf("got %+v", series)
	}
}

func TestChartsMarkFailedRunsAndHaveTheTitle(t *testing.T) {
	r := sweep()
	r.Case, r.View.Title = "task5", "outflow"
	r.Outcomes = r.Outcomes[2:3]
	r.Outcomes[0].curves = curves{
		History: []historyPoint{{1, 1, 1, 1}},
		Profile: &profile{Along: []float64{0, 1}, U: []float64{0, 2}, Truth: []float64{0, 1}},
	}
	charts := r.charts()
	maps.Copy(charts, r.overlays())
	for name, chart := range charts {
		if chart.Series[0].Label != "k = 100 (failed)" || !strings.HasPrefix(chart.Title, "outflow") {
			t.Errorf("%s has the title %q and the label %q", name, chart.Title, chart.Series[0].Label)
		}
	}
	if len(charts) != 6 {
		t.Errorf("got %d charts", len(charts))
	}
}

func TestTheAxisOfACutSuitsItsLayer(t *testing.T) {
	for want, along := range map[cutAxis][]float64{
		{label: "distance along the cut", farthest: math.Inf(1)}:                                              {0, 10, 90, 100},
		{label: "distance from the boundary", isLog: true, origin: 100, nearest: 0.04, farthest: math.Inf(1)}: {0, 94, 99, 100},
		{label: "distance from the middle of the layer", origin: 32.5, farthest: 10}:                          {0, 30, 35, 100},
	} {
		step := []float64{0, 0, 10, 10}
		if got := newCutAxis([]*profile{{Along: along, U: step, Truth: step}}); got != want {
			t.Errorf("got %+v, want %+v", got, want)
		}
	}
}

func TestWhichSweepsGetALogarithmicAxis(t *testing.T) {
	for _, c := range []struct {
		key         string
		least, most float64
		want        bool
	}{{"eps", 0.1, 0.2, true}, {"eps", 0, 1, false}, {"width", 10, 40, false}, {"set k", 1, 100, true}, {"set k", -1, 100, false}} {
		if needsLogAxis(c.key, mesh.Interval{Min: c.least, Max: c.most}) != c.want {
			t.Errorf("%+v", c)
		}
	}
}

func TestNoLayerIsMeasuredInNoise(t *testing.T) {
	along, truth := []float64{0, 5, 10}, []float64{0, 0, 1}
	for _, c := range []struct{ top, noise, want float64 }{{2, 0.5, 2}, {2, 1, 0}, {20, 0, 0}} {
		width, found := (&profile{Along: along, U: []float64{0, 0, c.top}, Truth: truth}).layerWidth(c.noise)
		if found != (c.want > 0) || found && !near(width, c.want, 1e-12) {
			t.Errorf("%+v: got %g, %v", c, width, found)
		}
	}
}

func TestSaveRemovesOnlyStalePlots(t *testing.T) {
	dir := t.TempDir()
	earlier := sweep()
	earlier.View.ImageFormat = "pdf"
	if err := earlier.Save(dir); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(dir, "error-vs-time.pdf"), []byte("edited"), 0o666); err != nil {
		t.Fatal(err)
	}
	r := sweep()
	r.View.ImageFormat = "svg"
	if err := r.Save(dir); err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, file := range must(os.ReadDir(dir)) {
		got = append(got, file.Name())
	}
	want := []string{".vpinn-plots", "error-vs-set-k.svg", "error-vs-time.pdf", "error-vs-time.svg", "table.csv", "table.json", "table.md", "table.tex", "table.txt"}
	if !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}
