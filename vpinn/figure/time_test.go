package figure

import (
	"math"
	"strings"
	"testing"

	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/trial"
	"github.com/hpvpinn/hpvpinn/vpinn"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/sampling"
	"github.com/hpvpinn/hpvpinn/vpinn/law"
)

func TestPicturesInTime(t *testing.T) {
	for dim, want := range map[int]string{
		1: "solution: t; error: t; history: estimated relative error up to t; mesh: t; profiles: u",
		2: "solution: y, t = 0, t = 5, t = 10, t = 15, t = 20; error: y, t = 5, t = 10, t = 15, t = 20; " +
			"history: estimated relative error up to t; mesh: y, t = 0, t = 5, t = 10, t = 15, t = 20",
	} {
		problem := &vpinn.Problem{
			Domain: mesh.Rect(0, 1, 0, 1)[:dim], Eps: 1, Time: mesh.Interval{Max: 20},
			ExactTerm: law.Unsteady(func(x, _, t float64) float64 { return x*x + 2*t }),
		}
		res, err := vpinn.Solve(t.Context(), problem, &vpinn.Settings{Tol: 1e-3})
		if err != nil {
			t.Fatal(err)
		}
		var got []string
		for _, plan := range (&run{Result: res, exact: sampling.Exact(problem)}).plans() {
			p := plan.page()
			text := plan.name + ": " + p.panels[0].y.label
			for _, panel := range p.panels {
				if instant, _, _ := strings.Cut(panel.title, ","); instant != "" {
					text += ", " + instant
				}
			}
			got = append(got, text)
			if plan.name == "solution" && math.Abs(p.bar.place(0))+math.Abs(p.bar.place(41)-1) > 0.01 {
				t.Errorf("in %dD the colours do not span all times", dim)
			}
		}
		if got := strings.Join(got, "; "); got != want {
			t.Errorf("drew %s\nwant %s", got, want)
		}
	}
}

func TestOnlyLayersThatStandStretchTheAxis(t *testing.T) {
	const width = 1e-4
	for name, test := range map[string]struct {
		at   func(t float64) float64
		want int
	}{
		"wall":     {func(float64) float64 { return 1 }, 1},
		"standing": {func(float64) float64 { return 0.3 }, 1},
		"moving":   {func(t float64) float64 { return 0.3 + t/10 }, 0},
	} {
		var profiles []profile
		for time := range 3 {
			centre := test.at(float64(time))
			p := profile{at: mesh.Scatter([]float64{0, centre, 1}), Jet: trial.NewJet(1, 3, trial.Gradients)}
			for i, x := range p.at.Coord[0] {
				p.U[i] = math.Tanh((x - centre) / width)
				p.Grad[0][i] = (1 - p.U[i]*p.U[i]) / width
			}
			profiles = append(profiles, p)
		}
		layers := standingLayers(mesh.Interval{Max: 1}, profiles)
		if len(layers) != test.want || test.want > 0 && (math.Abs(layers[0].At-test.at(0)) > width || layers[0].Width > 3*width) {
			t.Errorf("%s: got %v", name, layers)
		}
	}
}

func TestHistoryOfOneWindowSpansItsTime(t *testing.T) {
	res := &vpinn.Result{History: []vpinn.Step{{Estimate: 1e-7, Time: new(5.0)}}}
	res.Time = mesh.Interval{Min: 2, Max: 5}
	if x := (&run{Result: res}).historyPage().panels[0].x; math.Abs(x.place(2))+math.Abs(x.place(5)-1) > 2*margin {
		t.Errorf("the time runs from %g to %g of the axis", x.place(2), x.place(5))
	}
}
