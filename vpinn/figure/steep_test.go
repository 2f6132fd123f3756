package figure

import (
	"math"
	"testing"

	"github.com/hpvpinn/hpvpinn/mesh"
)

func TestSteepPlacesOfACurve(t *testing.T) {
	x := mesh.Uniform(mesh.Interval{Max: 100}, 9973)
	var u, flat []float64
	for _, x := range x {
		u = append(u, math.Tanh((x-90.01)/0.1)+2*math.Exp(-x/0.05))
		flat = append(flat, 300+1e-13*math.Sin(x))
	}
	if got := steepPlaces(x, u); len(got) != 2 || got[0].At != 0 || math.Abs(got[1].At-90.01) > 0.02 {
		t.Errorf("got %v, want layers at 0 and 90.01", got)
	}
	if got := steepPlaces(x, flat); got != nil {
		t.Errorf("got %v in rounding noise", got)
	}
}
