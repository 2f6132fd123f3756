package elements

import (
	"math"
	"slices"
	"testing"

	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/equation"
)

// interiorOf returns that of the unit interval as one cell, with its data searched at a probe.
func interiorOf(t *testing.T, s equation.Statement, probe float64) *interior {
	t.Helper()
	s.Domain = mesh.Box{{Max: 1}}
	s.Boundaries = slices.Repeat([]equation.Boundary{{Conditions: []equation.Condition{{}}}}, 2)
	s.Probes = func(_ mesh.Region, _ float64, _ func(mesh.Point) float64, visit func(s0, s1 float64)) {
		visit(probe, 0)
	}
	atlas := mesh.BoxAtlas(s.Domain)
	c := newPartition(mesh.NewTree(atlas), func(_, _ int) int { return 8 }).cells[0]
	in, err := newProblem(on(atlas, s), nil, 1).newInterior(c, c.modes(0), matrix{}, true, new(scratch))
	if err != nil {
		t.Fatal(err)
	}
	return in
}

func TestAHiddenSourceIsMeasuredWithItsResponse(t *testing.T) {
	const at, width = 0.3137, 1e-6
	bell := func(x, _ float64) float64 { return math.Exp(-math.Pi * math.Pow((x-at)/width, 2)) }
	constant := func(c float64) equation.Func { return func(_, _ float64) float64 { return c } }
	for name, c := range map[string]struct {
		equation.Statement
		response float64
	}{
		"reaction":  {equation.Statement{Eps: 1e-20, C: constant(5)}, 1.0 / 5},
		"flow":      {equation.Statement{Eps: 1e-20, B: [2]equation.Func{constant(2)}}, width / 2},
		"diffusion": {equation.Statement{Eps: 1}, width * at * (1 - at)},
	} {
		c.F = bell
		found := interiorOf(t, c.Statement, at).oscillations
		if len(found) != 1 || !found[0].isHidden() {
			t.Fatalf("%s: %d oscillations, or none that is hidden", name, len(found))
		}
		mean, response := found[0].mean[0]/width, found[0].response/c.response
		if !(0.5 < mean && mean < 2 && 0.5 < response && response < 10) {
			t.Errorf("%s: %.2g times the true mean, and %.2g times the response", name, mean, response)
		}
	}
}

func TestSmoothDataHasNoOscillationAndAJumpHasItsBreak(t *testing.T) {
	const at = 0.3137
	parabola := func(x, _ float64) float64 { return x * x }
	step := func(x, _ float64) float64 { return math.Copysign(1, x-at) }
	if found := interiorOf(t, equation.Statement{Eps: 1, F: parabola}, at).oscillations; len(found) != 0 {
		t.Errorf("a parabola has %d oscillations", len(found))
	}
	found := interiorOf(t, equation.Statement{Eps: 1, F: step}, 0.9).oscillations
	if got, ok := found[0].breakLine(0); !ok || got != at {
		t.Errorf("the break is at %v, found %v", got, ok)
	}
}

func TestQuadratureErrorTellsAPlateauFromADecay(t *testing.T) {
	if decay, plateau := quadratureError(1e-8, 1e-6, 1e-4), quadratureError(1e-8, 1e-8, 1e-4); !(decay < 1e-15 && plateau > 1e-9) {
		t.Errorf("%g after a decay, and %g on a plateau", decay, plateau)
	}
}

func TestContrastShowsWhereTheReactionVanishes(t *testing.T) {
	contrast := func(eps, least float64) float64 {
		c := func(x, _ float64) float64 { return least + (x-0.3)*(x-0.3) }
		return interiorOf(t, equation.Statement{Eps: eps, C: c}, 0.5).contrast
	}
	if thin, diffused, even := contrast(1e-14, 0), contrast(1, 0), contrast(1e-14, 1); !(thin > 1e4) || diffused != 1 || even != 1 {
		t.Errorf("%g at a zero of c, %g with diffusion, and %g without a zero", thin, diffused, even)
	}
}
