package elements

import (
	"math"
	"testing"

	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/equation"
	"github.com/hpvpinn/hpvpinn/vpinn/law"
)

func TestMonotonicityAsksLessOfAShorterStep(t *testing.T) {
	for _, c := range []struct {
		next, share float64
		want        bool
	}{{0.7, 1, true}, {0.9, 1, false}, {0.9, 0.1, true}, {1, 0.01, false}, {math.NaN(), 1, false}} {
		if isMonotone(1, c.next, c.share) != c.want {
			t.Errorf("%+v is judged wrongly", c)
		}
	}
}

// withSource returns −u″ = f(u) on the unit interval, with u = 1 at both ends.
func withSource(f func(u float64) float64, guess equation.Func) *equation.Equation {
	domain := mesh.Box{{Max: 1}}
	one := equation.Boundary{Conditions: []equation.Condition{{Value: func(_, _ float64) float64 { return 1 }}}}
	return on(mesh.BoxAtlas(domain), equation.Statement{
		Domain: domain, Eps: 1, Guess: guess, Probes: noProbes, Boundaries: []equation.Boundary{one, one},
		Terms: law.Terms{F: law.Nonlinear(func(_, _, u float64) float64 { return f(u) })},
	})
}

// Undamped, Newton's method overshoots on an arctangent from any start that is not near its root.
func TestDampingSolvesWithoutContinuation(t *testing.T) {
	far := func(x, _ float64) float64 { return 1 + 40*x*(1-x) }
	s := NewSolver(withSource(func(u float64) float64 { return -200 * math.Atan(u-1) }, far), Options{Threads: 1})
	solution, err := s.Solve(t.Context(), 1e-6)
	if err != nil {
		t.Fatal(err)
	}
	if s.continued || !(solution.Range.Len() < 1e-6) {
		t.Errorf("continued %v, and u lies in %v", s.continued, solution.Range)
	}
}

func TestAPoleIsFoundFromValuesAlone(t *testing.T) {
	s := NewSolver(withSource(func(u float64) float64 { return -50 * u / (0.2 + u) }, nil), Options{Threads: 1})
	solution, err := s.Solve(t.Context(), 1e-6)
	if err != nil {
		t.Fatal(err)
	}
	if solution.Stop != StopTolerance || !(solution.Range.Min > 0) || s.obstacle == nil {
		t.Errorf("stop %q, u lies in %v, obstacle %v", solution.Stop, solution.Range, s.obstacle)
	}
}

func TestDelay(t *testing.T) {
	inBand := func(inside float64) func(float64) float64 {
		return func(u float64) float64 {
			if math.Abs(u-0.7) < 1e-5 {
				return inside
			}
			return 1
		}
	}
	for name, c := range map[string]struct {
		f    func(u float64) float64
		want float64
	}{
		"smooth":    {math.Exp, 1},
		"a step":    {func(u float64) float64 { return 2 + math.Copysign(1, u-0.7) }, 1},
		"speeds up": {inBand(8), 1},
		"slows":     {inBand(0.125), 8},
		"stops":     {inBand(0), math.Inf(1)},
	} {
		p := newProblem(withSource(c.f, nil), nil, 1)
		got := p.delay(passage{at: law.State{U: 0.7}, rate: 1}, 1)
		if isNoted := p.bands.narrowest > 0; got != c.want || isNoted != (c.want > 1) {
			t.Errorf("%s: delay %g, width %g", name, got, p.bands.narrowest)
		}
	}
}
