package cli

import (
	"strings"
	"testing"

	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/vpinn"
)

func TestWhatTheEstimateLeavesOutInTime(t *testing.T) {
	time := mesh.Interval{Min: 1, Max: 3}
	model := &vpinn.Model{Domain: append(mesh.Rect(0, 3, 0, 4), time), Windows: make([]vpinn.Window, 1)}
	r := &vpinn.Result{Record: vpinn.Record{Time: time}, Model: model}
	for want, disc := range map[string]vpinn.Disc{
		"the points within 0.1 of (x, y) = (0, 4) at all times":                   {Centre: []float64{0, 4, 3}, Radius: 0.1, Duration: 2},
		"the points within 0.1 of (x, y) = (0, 4), within a time of 0.2 of t = 2": {Centre: []float64{0, 4, 2}, Radius: 0.1, Duration: 0.2},
		"the whole domain for a time of 0.2 after the rough start":                {Centre: []float64{1.5, 2, 1.1}, Radius: 5, Duration: 0.1},
		"the whole domain for a time of 0.2 after the sudden change at t = 2":     {Centre: []float64{1.5, 2, 2.1}, Radius: 5, Duration: 0.1},
	} {
		if got := leftOut(r, disc); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestAValueEndsAtTheSecondDigitOfItsError(t *testing.T) {
	for want, c := range map[string][2]float64{"1.2346 ± 3.0e-03": {1.23456, 3e-3}, "0.12 ± 5.0e+00": {0.1234, 5}, "0 ± 0.0e+00": {0, 0}} {
		if got := withError(c[0], c[1]); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestLiveLineShowsTheTimeReached(t *testing.T) {
	var out strings.Builder
	(&liveLine{w: &out, columns: 80}).show("heat", vpinn.Step{Iteration: 3, Params: 90, Estimate: 1e-7, Time: new(0.25)})
	if got, want := out.String(), "\r0.0 s  t = 0.25  window 3  90 params  estimate 1.0e-07  heat"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
