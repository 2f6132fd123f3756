package figure

import (
	"bytes"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/trial"
	"github.com/hpvpinn/hpvpinn/vpinn"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/sampling"
)

// given is a trial space of one function, of which only values are asked.
type given struct {
	trial.Evaluator
	u vpinn.Func
}

func (f given) Params() int                         { return 0 }
func (f given) NewEvaluator() trial.Evaluator       { return f }
func (f given) Load([]float64)                      {}
func (f given) Eval(dst *trial.Jet, at mesh.Points) { copy(dst.U, tabulate(f.u, at)) }

func tabulate(f vpinn.Func, at mesh.Points) []float64 {
	return sampling.Exact(&vpinn.Problem{Exact: f})(at)
}

func resultOf(domain mesh.Box, u vpinn.Func, layers ...vpinn.Layer) *vpinn.Result {
	res := &vpinn.Result{
		Model:      &vpinn.Model{Domain: domain, Space: &trial.Framed{Frame: trial.Frame{Domain: domain, Scale: 1}, Inner: given{u: u}}},
		History:    []vpinn.Step{{Iteration: 1}},
		Mesh:       mesh.NewTree(mesh.BoxAtlas(domain)).Cells(),
		Layers:     layers,
		ResidualAt: func(at mesh.Points) []float64 { return tabulate(u, at) },
	}
	for _, span := range domain {
		res.Nodes = append(res.Nodes, []float64{span.Min, span.At(1 - 1e-5), span.Max})
	}
	return res
}

func TestPicturesOfAwkwardResults(t *testing.T) {
	square, wall := mesh.Rect(0, 1, 0, 1), vpinn.Layer{Kind: "outflow", At: 1, Width: 1e-8}
	holed := func(x, _ float64) float64 { return math.Log(x - 0.5) }
	learned := resultOf(mesh.Line(-1, 1), vpinn.Const(0), wall, vpinn.Layer{Width: 1e-3})
	learned.TauAt, learned.Mesh, learned.History = learned.ResidualAt, nil, nil
	for name, test := range map[string]struct {
		res   *vpinn.Result
		exact vpinn.Func
		want  string
	}{
		"zero":       {resultOf(square, vpinn.Const(0)), vpinn.Const(0), "solution error history mesh"},
		"thin":       {resultOf(mesh.Rect(1e6, 1e6+1e3, 0, 1e-6), vpinn.Const(300)), nil, "solution residual history mesh"},
		"not finite": {resultOf(square, holed, wall), holed, "solution error layer-1 history mesh"},
		"wide layer": {resultOf(mesh.Line(0, 1), vpinn.Const(1), vpinn.Layer{Width: 1e3}), nil, "solution residual layer-1 history mesh"},
		"learned":    {learned, nil, "solution residual tau layer-1 layer-2"},
	} {
		t.Run(name, func(t *testing.T) {
			pictures, err := Pictures(&vpinn.Problem{Exact: test.exact}, test.res, Style{Format: "svg"})
			if err != nil {
				t.Fatal(err)
			}
			var names []string
			for _, p := range pictures {
				checkFormat(t, p.Name, p.Data)
				names = append(names, strings.TrimSuffix(p.Name, ".svg"))
			}
			if !slices.Equal(names, strings.Fields(test.want)) {
				t.Errorf("drew %v, want %s", names, test.want)
			}
		})
	}
}

func TestEveryPictureOfAFailedSolveIsMarked(t *testing.T) {
	res := resultOf(mesh.Line(0, 1), vpinn.Const(1), vpinn.Layer{At: 1, Width: 1e-3})
	res.Profiles = map[string]*vpinn.Profile{"cut": {At: []mesh.Point{{0}, {1}}, Along: []float64{0, 1}, U: []float64{1, 1}}}
	res.Data = &vpinn.Comparison{At: mesh.Scatter([]float64{0, 1}), Data: []float64{1, 2}, Fitted: []float64{1, 1}}
	for _, res.Verdict = range []vpinn.Verdict{vpinn.Approximate, vpinn.Failed} {
		pictures, err := Pictures(&vpinn.Problem{Report: []vpinn.Quantity{{Name: "cut"}}}, res, Style{Format: "svg"})
		if err != nil || len(pictures) != 7 {
			t.Fatalf("%d pictures, %v", len(pictures), err)
		}
		for _, p := range pictures {
			if isMarked := strings.Contains(string(p.Data), "#C00000"); isMarked != (res.Verdict == vpinn.Failed) {
				t.Errorf("%s: %s has a warning: %v", res.Verdict, p.Name, isMarked)
			}
		}
	}
}

func TestTheTitleOfAStyleReplacesTheCase(t *testing.T) {
	draw := func(name, title string) []Picture {
		res := resultOf(mesh.Line(0, 1), vpinn.Const(1))
		res.Case = name
		pictures, err := Pictures(&vpinn.Problem{}, res, Style{Format: "svg", Title: title})
		if err != nil {
			t.Fatal(err)
		}
		return pictures
	}
	want, other := draw("outflow", ""), draw("task5", "")
	for i, got := range draw("task5", "outflow") {
		if !bytes.Equal(got.Data, want[i].Data) || bytes.Equal(got.Data, other[i].Data) {
			t.Errorf("%s has another title", got.Name)
		}
	}
}

func TestCutCrossesTheLayerWhereItIsHighest(t *testing.T) {
	layer := vpinn.Layer{Kind: "outflow", At: 1, Width: 1e-8}
	for at, height := range map[string]func(y float64) float64{
		"0.3":    func(y float64) float64 { return math.Exp(-50 * (y - 0.3) * (y - 0.3)) },
		"0.5":    func(float64) float64 { return 1 },
		"1−5e-6": func(y float64) float64 { return (1 - y) * math.Exp((y-1)/5e-6) },
	} {
		u := func(x, y float64) float64 { return 9*y + height(y)*math.Exp((x-1)/1e-8) }
		r := &run{Result: resultOf(mesh.Rect(0, 1, 0, 1), u, layer)}
		p := r.cutPage(r.layerCut(layer))
		if want := "outflow layer at x = 1, cut at y = " + at; !strings.HasSuffix(p.title, want) {
			t.Errorf("got the title %q, want %q", p.title, want)
		}
		if share := p.panels[0].x.place(layerWidths * layer.Width); share < 0.2 || share > 0.5 {
			t.Errorf("the layer takes %g of the axis", share)
		}
	}
}

func TestACutEndsHalfwayToTheNextLayer(t *testing.T) {
	layer := vpinn.Layer{At: 0.5, Width: 1e-3}
	next, tooNear, across := vpinn.Layer{At: 1}, vpinn.Layer{At: 0.499}, vpinn.Layer{Axis: 1, At: 0.25}
	r := &run{Result: resultOf(mesh.Rect(0, 1, 0, 1), vpinn.Const(0), layer, next, tooNear, across)}
	if got := r.reach(layer); got != (mesh.Interval{Max: 0.75}) {
		t.Errorf("got %v, want 0 to 0.75", got)
	}
}

func TestAColourBarReachesATickThatThePixelsJustMiss(t *testing.T) {
	for values, want := range map[[2]float64][2]float64{{0.002, 0.99}: {0, 1}, {-0.98, 0.98}: {-1, 1}, {-0.01, 0.9}: {-0.01, 0.9}} {
		if bar := (field{}).colourScale([][]float64{values[:]}); bar.place(want[0]) != 0 || bar.place(want[1]) != 1 {
			t.Errorf("the bar of %v does not span %v", values, want)
		}
	}
}

func BenchmarkPictures(b *testing.B) {
	u := func(x, y float64) float64 { return x * y * math.Expm1((x-1)/1e-8) * math.Expm1((y-1)/1e-8) }
	res := resultOf(mesh.Rect(0, 1, 0, 1), u, vpinn.Layer{At: 1, Width: 1e-8}, vpinn.Layer{Axis: 1, At: 1, Width: 1e-8})
	for _, format := range Formats() {
		b.Run(format, func(b *testing.B) {
			for b.Loop() {
				if _, err := Pictures(&vpinn.Problem{}, res, Style{Format: format}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func TestTitlesSayIfEpsIsOnlyTheLargest(t *testing.T) {
	r := &run{Result: &vpinn.Result{Record: vpinn.Record{Eps: 400}}, name: "plate", epsVaries: true}
	if got := r.title("solution"); got != "plate, ε up to 400: solution" {
		t.Errorf("the title is %q", got)
	}
}

func TestAnAxisWithoutALabelLeavesRoomForItsNumbers(t *testing.T) {
	a := valueAxis("", false, 0, []float64{-1000, 1000})
	if room, needed := a.breadth(panelSide), textWidth("−1000"); room < needed {
		t.Errorf("%v points for a number of %v", room, needed)
	}
}
