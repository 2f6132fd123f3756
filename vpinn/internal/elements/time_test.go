package elements

import (
	"math"
	"slices"
	"testing"

	"github.com/hpvpinn/hpvpinn/internal/kernel"
	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/equation"
)

// growing returns ∂u/∂t − u″ = rate·u on the unit interval and for a unit of time, from u = 1 and with closed ends.
func growing(t *testing.T, rate float64) *equation.Equation {
	t.Helper()
	closed := equation.Boundary{Conditions: []equation.Condition{{Kind: equation.Robin}}}
	return on(nil, equation.Statement{
		Domain: mesh.Box{{Max: 1}}, Time: mesh.Interval{Max: 1}, Eps: 1, Probes: noProbes, Boundaries: []equation.Boundary{closed, closed},
		C: func(_, _ float64) float64 { return -rate }, Initial: func(_, _ float64) float64 { return 1 },
	})
}

func TestWindowsLeaveNoSliver(t *testing.T) {
	for end, want := range map[float64]float64{0.5: 0.5, 1.1: 1.1, 1.5: 0.75, 5: 1} {
		if got := WindowTo(0, 1, end); got.Max != want {
			t.Errorf("toward %g: %v", end, got)
		}
	}
}

func TestJudgeWindow(t *testing.T) {
	for name, c := range map[string]struct {
		solution            Solution
		isLinear, isChecked bool
		want                windowOutcome
	}{
		"converged":          {Solution{Stop: StopTolerance, Gain: 1e9}, false, true, windowSolved},
		"hidden growth":      {Solution{Stop: StopTolerance, hidesGrowth: true}, true, true, windowTooLong},
		"magnified rounding": {Solution{Stop: StopStalled, Cause: Rounding, Gain: 1e9}, true, true, windowTooLong},
		"interrupted late":   {Solution{Stop: StopCancelled, Error: 0.1}, false, true, windowSolved},
		"interrupted early":  {Solution{Stop: StopCancelled, Error: 5}, true, true, windowCutShort},
		"ill-posed":          {Solution{Stop: StopStalled, Cause: Unsolved, Error: math.Inf(1)}, false, true, windowIllPosed},
		"Newton failed":      {Solution{Stop: StopStalled, Cause: Unsolved, Error: math.Inf(1)}, false, false, windowTooLong},
		"large":              {Solution{Stop: StopSize, Error: 0.1}, true, true, windowCostly},
		"rough, linear":      {Solution{Stop: StopStalled, Error: 0.1}, true, true, windowSolved},
		"rough, nonlinear":   {Solution{Stop: StopStalled, Error: 0.1}, false, true, windowTooLong},
	} {
		c.solution.Range = mesh.Interval{Max: 1}
		if got := judgeWindow(&c.solution, c.isLinear, c.isChecked); got != c.want {
			t.Errorf("%s: outcome %d, want %d", name, got, c.want)
		}
	}
}

func TestAnotherPassIsMadeOnlyIfItCanHelp(t *testing.T) {
	const tol = 1e-4
	for name, c := range map[string]struct {
		e    Evolution
		from *Evolution
		want bool
	}{
		"errors add up": {Evolution{Error: 5 * tol}, nil, true},
		"unstable":      {Evolution{Error: 1, Stop: StopStalled, isLost: true}, nil, true},
		"far off":       {Evolution{Error: 1}, nil, false},
		"magnified":     {Evolution{Error: 1, growth: 20}, nil, true},
		"at a limit":    {Evolution{Error: 5 * tol, Stop: StopWork}, nil, false},
		"inherited":     {Evolution{Error: 5 * tol}, &Evolution{Error: 4 * tol}, false},
	} {
		m := march{options: MarchOptions{From: c.from}, tol: tol, strictness: 1}
		c.e.Range = mesh.Interval{Max: 1}
		if got := m.tighten(&c.e); got != c.want || got != (m.strictness < 0.2) {
			t.Errorf("%s: again %v, with the strictness %g", name, got, m.strictness)
		}
	}
}

func TestCellsThatAreCutAgainWaitLongerEachTime(t *testing.T) {
	var r joinRecord
	var joined []int
	for step := range 20 {
		if r.allows(step) {
			r = r.after(step)
			joined = append(joined, step)
		}
	}
	if !slices.Equal(joined, []int{0, 2, 6, 14}) {
		t.Errorf("joined at the steps %v", joined)
	}
}

func TestCellsAreJoinedOnlyIfOnePolynomialHoldsBoth(t *testing.T) {
	// On the halves of the square, x is 0.25 + 0.25ξ and 0.75 + 0.25ξ.
	for slope, joins := range map[float64]bool{0.25: true, -0.25: false} {
		m := uniform(square, 1, 4)
		m.split(0, 0, 0.5)
		parts := [2]*cell(m.cells[1:])
		for i, u := range [][]float64{{0.25, 0.25}, {0.75, slope}} {
			w := &polynomial{parts[i].Box, kernel.View(2, 1, u)}
			parts[i].states = [2]*polynomial{w, w}
		}
		c := join(m.Cell(0), parts, 1e-12, new(scratch))
		if (c != nil) != joins || joins && !isNear(c.states[highState].coefficients.At(1, 0), 0.5) {
			t.Errorf("slope %g: joined %v", slope, c != nil)
		}
	}
}

func TestAPulseBetweenTheStagesStandsOut(t *testing.T) {
	nodes := tableaus[0]().Nodes
	smooth := beyondInterpolant(nodes, 5, math.Exp)
	pulse := beyondInterpolant(nodes, 5, func(t float64) float64 { return math.Exp(t) + math.Exp(-1e6*t*t) })
	if smooth(-1) != 0 || smooth(0) != 0 || !(pulse(0) > 0.9) {
		t.Errorf("%g and %g without the pulse, %g with it", smooth(-1), smooth(0), pulse(0))
	}
}

func TestTrimDropsNoMoreThanIsAllowed(t *testing.T) {
	u := kernel.View(3, 3, []float64{8, 4, 0.5, 1, 0.25, 0, 0.125, 0, 0})
	for allowed, want := range map[float64][3]float64{0: {3, 3, 0}, 0.2: {2, 3, 0.125}, 1: {2, 2, 0.625}, 20: {0, 0, 13.875}} {
		if kept, dropped := trim(u, allowed); [3]float64{float64(kept.Rows), float64(kept.Cols), dropped} != want {
			t.Errorf("allowing %g keeps %d × %d and drops %g", allowed, kept.Rows, kept.Cols, dropped)
		}
	}
}
