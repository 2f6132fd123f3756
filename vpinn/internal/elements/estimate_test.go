package elements

import (
	"math"
	"testing"

	"github.com/hpvpinn/hpvpinn/mesh"
)

func TestIndicatorsOfASmoothSolutionAreOnTheSafeSide(t *testing.T) {
	for _, degree := range []int{4, 6} {
		_, st := solved(t, uniform(square, 2, degree))
		if ratio := st.worst() / errorOn(t, uniform(square, 2, degree), 0.01, nil, wave); !(1 < ratio && ratio < 20) {
			t.Errorf("degree %d: the worst indicator is %.2g times the error", degree, ratio)
		}
	}
}

func TestAJumpGivesTheSizeUnlessItShowsALayer(t *testing.T) {
	_, st := solved(t, uniform(square, 1, 4))
	e, s := st.elements[0], new(scratch)
	for jump, want := range map[float64]indicator{
		1e-4: {error: [2]float64{1e-6, 1e-3}},
		2e-3: {error: [2]float64{2e-6, 2e-3}},
		1:    {error: [2]float64{1, 1e-3}, layers: [4]bool{mesh.Right: true}},
	} {
		traces := make([]float64, e.traces()) // only the right side has an unknown one
		traces[0] = jump
		in := indicator{error: [2]float64{1e-6, 1e-3}}
		in.addJumps(e, e.measureJumps(make([]float64, e.size()), traces, false, make([]float64, 4), s), s)
		if in.error != want.error || in.layers != want.layers || in.jump != jump {
			t.Errorf("a jump of %g: errors %v, layers %v", jump, in.error, in.layers)
		}
	}
}

func TestAJumpIsLeftToAWorseNeighbour(t *testing.T) {
	if !isNeighboursJump(2, 1) || isNeighboursJump(10, 1) || isNeighboursJump(1e-9, 0) {
		t.Error("a jump is put down to the wrong cell")
	}
}

func TestSteepDataIsNoJump(t *testing.T) {
	step, steep := endValue{near: 1, far: 1}, endValue{near: 0.03, far: 0.9}
	if !jumpsBetween(step, endValue{}, 1e-3) || jumpsBetween(steep, endValue{}, 1e-3) || jumpsBetween(step, endValue{}, 2) {
		t.Error("jumps are told wrongly")
	}
}

func TestErrorsFadeOnlyWithinTheReachOfASingularPoint(t *testing.T) {
	points := []Singularity{{reach: 1e-3, exponent: jumpExponent}}
	for size, want := range map[float64]float64{1: 1, 1e-3: 1, 1e-5: 1e-4} {
		if got := shareOutsideDiscs([4]mesh.Point{{}, {size}}, points); !isNear(got, want) {
			t.Errorf("a cell of size %g counts %g", size, got)
		}
	}
}

func TestPowerBetweenDiscs(t *testing.T) {
	at := func(r float64) disc { return disc{radius: r, values: mesh.Interval{Max: 3 * math.Pow(r, 0.1)}} }
	if got, alike := powerBetween(at(1e-12), at(1e-5)), powerBetween(at(1e-6), at(1e-5)); !isNear(got, 0.1) || alike != 0 {
		t.Errorf("α = %g, and %g from discs of nearly one size", got, alike)
	}
}

func isNear(got, want float64) bool { return math.Abs(got-want) <= 1e-12*math.Abs(want) }
