package elements

import (
	"math"
	"slices"
	"testing"

	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/elements/hp"
)

// solverOn returns a solver of a smooth problem on some cells, ready for a round.
func solverOn(t *testing.T, m *partition) *Solver {
	s := NewSolver(manufacture(m.Atlas(), 0.01, wave), Options{Threads: 1})
	s.mesh, s.ctx, s.tol = m, t.Context(), 1e-6
	s.degrees = hp.Degrees{First: 4, Last: 12}
	return s
}

// solved returns such a solver with its first state.
func solved(t *testing.T, m *partition) (*Solver, *state) {
	t.Helper()
	s := solverOn(t, m)
	st, err := s.solveAndEstimate()
	if err != nil {
		t.Fatal(err)
	}
	return s, st
}

func TestOnlyTheWorstCellsThatCanBeRefinedAre(t *testing.T) {
	s, st := solved(t, uniform(square, 2, 4))
	for i, err := range []float64{1e-4, 1, 1e-2, 2e-3} {
		st.indicators[i] = indicator{error: [2]float64{err}, decay: [2]float64{0.45}}
	}
	st.cells[1].stuck[0] = true
	leaves := slices.Clone(s.mesh.Leaves())
	if !s.refine(st, s.mark(st, 1e-9)) {
		t.Fatal("nothing is refined")
	}
	for i, want := range []bool{false, false, true, true} {
		if isCut := s.mesh.cells[leaves[i]] == nil; isCut != want {
			t.Errorf("cell %d: cut %v", i, isCut)
		}
	}
}

func TestErrorsBelowThatOfTheDataWait(t *testing.T) {
	s, st := solved(t, uniform(square, 2, 4))
	copy(st.indicators, []indicator{{error: [2]float64{0.5}}, {dataError: [2]float64{0, 1}}, {error: [2]float64{2}}, {}})
	if m := s.mark(st, 1e-6); !slices.Equal(m.order[:2], []int{2, 1}) || st.indicators[0].worst() != 0 {
		t.Errorf("order %v, and the first indicator is %g", m.order, st.indicators[0].worst())
	}
}

func TestACellGetsWhatItsIndicatorAsksFor(t *testing.T) {
	for name, c := range map[string]struct {
		in     indicator
		cells  int
		degree [2]int // of the first cell
	}{
		"smooth along x": {indicator{error: [2]float64{1e-5}, decay: [2]float64{0.2}}, 1, [2]int{6, 4}},
		"rough along y":  {indicator{error: [2]float64{0, 1e-5}, decay: [2]float64{0, 0.9}}, 2, [2]int{4, 4}},
		"both":           {indicator{error: [2]float64{1e-5, 1e-5}, decay: [2]float64{0.2, 0.9}}, 2, [2]int{6, 4}},
		"a stretch":      {indicator{error: [2]float64{0, 1}, stretch: mesh.Interval{Min: 0.5, Max: 0.501}}, 3, [2]int{4, 4}},
		"at a corner":    {indicator{error: [2]float64{0, 1}, stretch: mesh.Interval{Max: 0.001}}, 3, [2]int{4, 4}},
	} {
		s := solverOn(t, uniform(square, 1, 4))
		refined := s.refineCell(0, &c.in, &marking{cellTol: 1e-6, threshold: 1e-6}, nil)
		if leaves := s.mesh.Leaves(); !refined || len(leaves) != c.cells || s.mesh.cells[leaves[0]].degree != c.degree {
			t.Errorf("%s: %d cells, the first of degree %v", name, len(leaves), s.mesh.cells[leaves[0]].degree)
		}
	}
}

func TestGradingTowardOneEdgeSpeedsUp(t *testing.T) {
	s := solverOn(t, uniform(square, 1, 4))
	in := &indicator{toward: [2]int{-1, 0}}
	for _, want := range []float64{1.0 / 2, 1.0 / 8, 1.0 / 128} {
		leaf, _ := s.mesh.Find(mesh.Point{0, 0.5})
		s.halve(leaf, in, [2]bool{true}, 1e9, nil)
		leaf, _ = s.mesh.Find(mesh.Point{0, 0.5})
		if got := s.mesh.Cell(leaf).Box[0].Len(); got != want {
			t.Errorf("the cell at the edge is %g thick, want %g", got, want)
		}
	}
}

func TestCutsLieOnBreaksOrMeetThoseOfNeighbours(t *testing.T) {
	m := uniform(square, 1, 4)
	rest := m.Cell(m.split(0, 0, 0.01)[1])
	if got := m.middle(rest, 0); got != 0.5 {
		t.Errorf("after a strip, the rest is halved at %g", got)
	}
	m.addBreak(line{0, 0}, 0.3, 0)
	if got, again := m.middle(rest, 0), m.addBreak(line{0, 0}, 0.3001, 1e-3); got != 0.3 || again != 0.3 {
		t.Errorf("with a break at 0.3, it is halved at %g, and a break beside it is %g", got, again)
	}
	if m.split(m.Leaves()[1], 0, 1-1e-15) != nil {
		t.Error("a cell of a few floats was made")
	}
}

func TestSlenderCellsOfAStripGetOneDegreeAcrossIt(t *testing.T) {
	m := uniform(square, 2, 4)
	strips := m.splitAll(m.beside(m.Cell(0).Patch, mesh.Left), 0, 1e-4)
	m.cells[strips[0]].degree = [2]int{8, 6}
	m.evenOutStrips()
	if thin, thick := m.cells[strips[2]].degree, m.cells[strips[1]].degree; thin != [2]int{8, 4} || thick != [2]int{4, 4} {
		t.Errorf("the degrees are %v in the strip, and %v beside it", thin, thick)
	}
}

func TestVerticesAlongAFrontAreNotGraded(t *testing.T) {
	const round = 9
	vertices := map[mesh.Point]*vertex{{-1}: {rounds: 8, latest: round - 1, size: 1, excess: 1e3}}
	for i := range 5 {
		if got := len(vertexSizes(vertices, round, false)); got != i {
			t.Errorf("%d of %d vertices are graded", got, i)
		}
		vertices[mesh.Point{float64(i)}] = &vertex{rounds: 5, latest: round, size: 1, excess: 1e3}
	}
	if many, local := len(vertexSizes(vertices, round, false)), len(vertexSizes(vertices, round, true)); many != 0 || local != 5 {
		t.Errorf("of five vertices, %d are graded, and %d in a local round", many, local)
	}
}

func TestBudget(t *testing.T) {
	s := solverOn(t, uniform(square, 2, 4))
	b, c := s.budget(), s.mesh.cells[s.mesh.Leaves()[0]]
	if got := b.exceeded(); got != "" {
		t.Errorf("four cells pass the %s", got)
	}
	for want, tighten := range map[string]func(*budget){
		StopSize: func(b *budget) { b.maxBytes = b.bytes },
		StopWork: func(b *budget) { b.maxWork = b.work },
		StopTime: func(b *budget) { b.inTime = b.work },
	} {
		full := *b
		tighten(&full)
		full.add(c, 1)
		if full.exceeded() != want {
			t.Errorf("one more cell gives %q, want %q", full.exceeded(), want)
		}
	}
	s.options.Rounds = 5
	if got := s.budget().maxWork; !math.IsInf(got, 1) {
		t.Errorf("with a number of rounds, the work is limited to %g", got)
	}
}
