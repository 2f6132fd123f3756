package elements

import (
	"slices"
	"testing"

	"github.com/hpvpinn/hpvpinn/mesh"
)

func TestMisses(t *testing.T) {
	for name, c := range map[string]struct {
		from, to mesh.Point
		want     bool
	}{
		"along an axis": {mesh.Point{0, 0.3}, mesh.Point{1, 0.3}, false},
		"oblique":       {mesh.Point{0, 0.3}, mesh.Point{1, 0.4}, true},
		"outside":       {mesh.Point{2, 0}, mesh.Point{3, 1}, false},
	} {
		if got := misses(square, mesh.Guide{{From: c.from, To: c.to}}); got != c.want {
			t.Errorf("%s: %v", name, got)
		}
	}
}

func TestAFinePolygonHasOnlyItsSharpCorners(t *testing.T) {
	ahead, bent, back := mesh.Point{1, 0}, mesh.Point{1, 0.1}, mesh.Point{-1, 0}
	if isCorner(ahead, ahead, 4) || !isCorner(ahead, bent, 4) || isCorner(ahead, bent, 100) || !isCorner(ahead, back, 100) {
		t.Error("corners are told wrongly")
	}
}

func TestAThinnerWakeIsLookedAtNearerToItsSource(t *testing.T) {
	wide, thin := stationsOn(0.01, 1), stationsOn(1e-6, 1)
	if len(wide) != 3 || len(thin) != 8 || !slices.Equal(wide, []float64{1.0 / 8, 1.0 / 16, 1.0 / 32}) {
		t.Errorf("stations %v and %v", wide, thin)
	}
}

func TestWakesAreSoughtWhenTheMeshHasGrown(t *testing.T) {
	first, later := alignment{}, alignment{wakesDue: 300}
	if !first.areWakesDue(1, false) || first.areWakesDue(10, true) || !first.areWakesDue(100, true) || later.areWakesDue(200, false) {
		t.Error("they are sought at the wrong time")
	}
}

func TestWakesStartWhereTheFlowIsTangent(t *testing.T) {
	s := solverOn(t, uniform(square, 1, 4)) // b = (1 + y, x − 0.5)
	sources := s.sourcesOn(mesh.Guide{{From: mesh.Point{0, 0}, To: mesh.Point{1, 0}}})
	if len(sources) != 3 || sources[2].at.Distance(mesh.Point{0.5, 0}) > 1e-15 {
		t.Errorf("sources %v, want both ends and the middle", sources)
	}
}
