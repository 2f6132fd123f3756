package survey

import (
	"math"
	"slices"
	"testing"

	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/trial"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/equation"
)

func constant(v float64) equation.Func { return func(_, _ float64) float64 { return v } }

// examine surveys an equation with the Dirichlet data g on every side.
func examine(t *testing.T, eq equation.Statement, g equation.Func) *Survey {
	t.Helper()
	for range eq.Domain.Sides() {
		eq.Boundaries = append(eq.Boundaries, equation.Boundary{Conditions: []equation.Condition{{Value: g}}})
	}
	onBox, err := equation.New(eq, mesh.BoxAtlas(eq.Domain))
	if err != nil {
		t.Fatal(err)
	}
	s, err := New(onBox, Options{Tol: 1e-6, Threads: 2})
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestLayersHaveTheirPlaceAndWidth(t *testing.T) {
	const eps = 1e-8
	line, box := mesh.Line(-1, 3), mesh.Rect(-1, 3, 2, 4)
	for name, c := range map[string]struct {
		eq   equation.Statement
		want []Layer
	}{
		"outflow": {equation.Statement{Domain: box, B: [2]equation.Func{constant(-2), constant(5)}},
			[]Layer{{outflowLayer, 0, -1, eps / 2}, {outflowLayer, 1, 4, eps / 5}}},
		"reaction": {equation.Statement{Domain: line, C: constant(4)},
			[]Layer{{reactionLayer, 0, -1, math.Sqrt(eps / 4)}, {reactionLayer, 0, 3, math.Sqrt(eps / 4)}}},
		"turning": {equation.Statement{Domain: line, B: [2]equation.Func{func(x, _ float64) float64 { return 9 * (0.7 - x) }}},
			[]Layer{{turningLayer, 0, 0.7, math.Sqrt(eps / 9)}}},
	} {
		c.eq.Eps, c.eq.F = eps, constant(1)
		got := examine(t, c.eq, nil).Layers
		if !slices.EqualFunc(got, c.want, func(a, b Layer) bool {
			return a.Kind == b.Kind && a.Axis == b.Axis && math.Abs(a.At-b.At) < 1e-12 && math.Abs(a.Width/b.Width-1) < 1e-3
		}) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

func TestASideAlongTheFlowHasALayerOnlyIfItsDataCallsForIt(t *testing.T) {
	eq := equation.Statement{Domain: mesh.Rect(0, 1, 0, 1), Eps: 1e-6, B: [2]equation.Func{constant(1)}, F: constant(1)}
	for want, g := range map[bool]equation.Func{true: nil, false: func(x, _ float64) float64 { return x }} {
		got := slices.ContainsFunc(examine(t, eq, g).Layers, func(l Layer) bool { return l.Kind == characteristicLayer })
		if got != want {
			t.Errorf("found a characteristic layer: %v, want %v", got, want)
		}
	}
}

func TestAJumpIsCarriedAlongTheFlow(t *testing.T) {
	step := func(x, y float64) float64 {
		if y > 0.3 {
			return 1
		}
		return 0
	}
	for slope, oblique := range map[float64]bool{0: false, 0.5: true} {
		b := [2]equation.Func{constant(1), constant(slope)}
		s := examine(t, equation.Statement{Domain: mesh.Rect(0, 1, 0, 1), Eps: 1e-6, B: b}, step)
		if len(s.wakes) == 0 || s.HasObliqueJump() != oblique {
			t.Fatalf("slope %v: %d fronts, oblique %v", slope, len(s.wakes), s.HasObliqueJump())
		}
		for _, f := range s.wakes {
			if x, y := f.At[0], f.At[1]; math.Abs(y-0.3-slope*x) > 1e-9 || math.Abs(f.Width/math.Sqrt(2e-6*x)-1) > 1e-6 {
				t.Errorf("slope %v: a front of width %v at %v", slope, f.Width, f.At)
			}
		}
	}
}

// Training adds to its site, and the next trial space must not see that.
func TestExtendingASiteLeavesTheSurveyAlone(t *testing.T) {
	eq := equation.Statement{Domain: mesh.Rect(0, 1, 0, 1), Eps: 1e-6, B: [2]equation.Func{constant(1)}, F: constant(1)}
	s := examine(t, eq, func(x, _ float64) float64 { return x })
	layers := len(s.Layers)
	site, _ := s.Site(&trial.Frame{}, 1)
	added := s.Extend(&site, mesh.Mesh{mesh.Rect(0.4, 0.6, 0, 1e-3)})
	fresh, _ := s.Site(&trial.Frame{}, 1)
	if len(added) != 1 || len(site.Axes[1].Walls) != 1 || len(fresh.Axes[1].Walls) != 0 || len(s.Layers) != layers {
		t.Errorf("added %v; the site has %v, and a fresh one %v", added, site.Axes[1], fresh.Axes[1])
	}
}
