package elements

import (
	"slices"
	"testing"

	"github.com/hpvpinn/hpvpinn/internal/kernel"
	"github.com/hpvpinn/hpvpinn/internal/num"
	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/equation"
)

// The residual is formed from each cell's own terms, so it shows a factor that was shared in error.
func TestOnlyCellsWithTheSameMatrixShareItsFactors(t *testing.T) {
	for name, c := range map[string]struct {
		reaction func(x, y float64) float64
		shares   bool
	}{
		"constant":                   {func(_, _ float64) float64 { return 2 }, true},
		"varying in the ninth digit": {func(x, y float64) float64 { return 2 + 1e-9*(x+0.37*y) }, false},
	} {
		m := uniform(mesh.BoxAtlas(mesh.Rect(0, 1, 0, 1)), 8, 4)
		m.split(m.Leaves()[27], 0, m.Cell(m.Leaves()[27]).Box[0].Mid()) // hanging nodes do not change A
		one := func(_, _ float64) float64 { return 1 }
		s := NewSolver(on(m.Atlas(), equation.Statement{
			Domain: m.Atlas().Bounds, Probes: noProbes, Eps: 0.01, B: [2]equation.Func{one, one},
			C: c.reaction, F: func(x, y float64) float64 { return x*y + 1 },
			Boundaries: slices.Repeat([]equation.Boundary{{Conditions: []equation.Condition{{Value: one}}}}, 4),
		}), Options{Threads: 2})
		s.correctsRounding = true // so that the elements keep their factors
		sys, err := s.newSystem(m, 0, &s.sparse)
		if err != nil {
			t.Fatal(err)
		}
		factors := map[*float64]bool{}
		for _, e := range sys.elements {
			factors[&e.lu.Data[0]] = true
		}
		if shares := len(factors) < len(sys.elements)/4; shares != c.shares {
			t.Errorf("%s: %d factors for %d cells", name, len(factors), len(sys.elements))
		}
		if miss := num.Largest(sys.correction(sys.solution(forData)).cells); !(miss < 1e-13) {
			t.Errorf("%s: the solution needs a correction of %.1e", name, miss)
		}
	}
}

func TestSolutionsAreTheSameTogetherAndApart(t *testing.T) {
	solve := func(together bool) field {
		m := ragged(bent(), 2)
		s := NewSolver(manufacture(m.Atlas(), 0.01, wave), Options{Threads: 2})
		sys, err := s.newSystem(m, 0, &s.sparse)
		if err != nil {
			t.Fatal(err)
		}
		if together {
			sys.solveTogether(forUnity, forGain, forData)
		}
		return sys.solution(forData)
	}
	f := solve(true)
	kernel.Axpy(f.cells, -1, solve(false).cells)
	if num.Largest(f.cells) != 0 {
		t.Errorf("they differ by %.1e", num.Largest(f.cells))
	}
}
