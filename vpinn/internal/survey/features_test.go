package survey

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/trial"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/equation"
	"github.com/hpvpinn/hpvpinn/vpinn/law"
)

var unitAxis = mesh.Interval{Max: 1}

func TestASideIsNamedByItsLargestTerm(t *testing.T) {
	for _, c := range []struct {
		terms   sideTerms
		kind    string
		crossed bool
	}{
		{sideTerms{leastOutflow: 1, mostOutflow: 2, transport: 1, eps: 1e-6}, outflowLayer, true},
		{sideTerms{leastOutflow: 0, mostOutflow: 2, transport: 1, eps: 1e-6}, outflowLayer, false},
		{sideTerms{mostOutflow: 1e-3, transport: 1, eps: 1e-6}, characteristicLayer, false},
		{sideTerms{transport: 1, reaction: 2, eps: 1e-6}, reactionLayer, false},
		{sideTerms{leastOutflow: -2, mostOutflow: -1, transport: 1, eps: 1e-6}, reactionLayer, true},
	} {
		if c.terms.kind() != c.kind || c.terms.isCrossed() != c.crossed {
			t.Errorf("%+v is %s, crossed: %v", c.terms, c.terms.kind(), c.terms.isCrossed())
		}
	}
}

func TestJumpsKinksAndSteepPlacesAreToldApart(t *testing.T) {
	const at = 0.37
	s := examine(t, equation.Statement{Domain: mesh.Line(0, 1), Eps: 1}, nil)
	for name, c := range map[string]struct {
		f    func(d float64) float64
		kind abruptKind
	}{
		"jump":  {func(d float64) float64 { return math.Copysign(1, d) }, jump},
		"kink":  {math.Abs, kink},
		"cusp":  {math.Cbrt, kink},
		"front": {func(d float64) float64 { return math.Tanh(d / 1e-4) }, steep},
		"spike": {func(d float64) float64 { return math.Exp(-d * d / 1e-14) }, steep},
	} {
		f := func(x float64) float64 { return c.f(x - at) }
		places := s.abruptPlaces(f, s.fitLine(f, unevenEdges(unitAxis), 1, []float64{at}), 0, 1e-7)
		if len(places) != 1 || places[0].kind != c.kind || math.Abs(places[0].at()-at) > 3*places[0].Len() {
			t.Errorf("%s: got %+v", name, places)
		}
	}
}

func TestMinimaIncludeTwoZerosBetweenTheSameNodes(t *testing.T) {
	got := minimaOf(func(x float64) float64 { return math.Abs(x-0.37) - 1e-6 }, unitAxis, mesh.Uniform(unitAxis, 8))
	slices.Sort(got)
	if !floats.EqualApprox(got, []float64{0.37 - 1e-6, 0.37, 0.37 + 1e-6}, 1e-9) {
		t.Errorf("got %v", got)
	}
}

func TestASmallSourceBetweenTheScanLinesIsFound(t *testing.T) {
	const x0, y0, width = 0.27, 0.41, 1e-4
	outline := func(x, y float64) float64 { return (math.Pow(x-x0, 2) + math.Pow(y-y0, 2)) / (width * width) }
	source := func(x, y float64) float64 { return math.Exp(-outline(x, y)) / (width * width) }
	s := examine(t, equation.Statement{Domain: mesh.Rect(0, 1, 0, 1), Eps: 1, F: source, Outlines: []equation.Func{outline}}, nil)
	for k, at := range []float64{x0, y0} {
		features := s.features[k]
		hasSpot := slices.ContainsFunc(features.Spots, func(s trial.Spot) bool { return math.Abs(s.At-at) < width && s.Fine < width })
		hasCell := slices.ContainsFunc(features.Stretches, func(iv mesh.Interval) bool { return iv.Contains(at) && iv.Len() < 4*width })
		if !hasSpot && !hasCell {
			t.Errorf("axis %d has %+v", k, features)
		}
	}
}

func TestOnlyIncompatibleDataMakesACornerSingular(t *testing.T) {
	eq := equation.Statement{Domain: mesh.Rect(0, 1, 0, 1), Eps: 1, F: constant(2)}
	solution := func(x, _ float64) float64 { return -x * x }
	if smooth, singular := examine(t, eq, solution).singular, examine(t, eq, nil).singular; len(smooth) != 0 || len(singular) != 4 {
		t.Errorf("%d singular corners with the data of a solution, and %d with zero", len(smooth), len(singular))
	}
}

func TestOfTwoSidesThatDisagreeTheThinnerLayerIsBuiltIn(t *testing.T) {
	eq := equation.Statement{Domain: mesh.Rect(0, 1, 0, 1), Eps: 1e-6, B: [2]equation.Func{constant(1), constant(5)}}
	s := examine(t, eq, func(_, y float64) float64 { return math.Floor(y) }) // 1 on the top side alone
	sides := s.SidesToFix(math.Inf(1))
	if !slices.Equal(sides, []mesh.Side{mesh.Bottom, mesh.Top}) {
		t.Fatalf("got %v", sides)
	}
	frame := s.Frame(sides, nil)
	if rate, _, _ := frame.Sides[1].Rate.At(0.5); frame.Sides[0].Rate != nil || math.Abs(rate/5e6-1) > 1e-9 {
		t.Errorf("the rates are %v and %v", frame.Sides[0].Rate, rate)
	}
}

func TestSpotsOfLikeSizeInOnePlaceAreMerged(t *testing.T) {
	var f trial.Features
	for _, spot := range []trial.Spot{
		{At: 0.501, Fine: 1e-2, Coarse: 0.1},
		{At: 0.5, Fine: 2e-3, Coarse: 0.2},
		{At: 0.5, Fine: 1e-7, Coarse: 1e-5},
		{At: 0.8, Fine: 0.1, Coarse: 0.15},
	} {
		addSpot(&f, unitAxis, spot)
	}
	if want := []trial.Spot{{At: 0.5, Fine: 2e-3, Coarse: 0.2}, {At: 0.5, Fine: 1e-7, Coarse: 1e-5}}; !slices.Equal(f.Spots, want) {
		t.Errorf("got %v", f.Spots)
	}
}

func TestShorterExtentsWin(t *testing.T) {
	got := withExtents([]mesh.Interval{{Min: 0, Max: 8}}, mesh.Mesh{mesh.Line(1, 2), mesh.Line(1, 2)}, 0)
	if want := []mesh.Interval{{Min: 1, Max: 2}, {Min: 2, Max: 8}}; !slices.Equal(got, want) { // [0, 1] is a sliver
		t.Errorf("got %v", got)
	}
}

func TestGradedCellsMakeOneIsolatedRunAndARippleDoesNot(t *testing.T) {
	runsOf := func(edges mesh.Edges) []finestRun { return finestRuns(withExtents(nil, mesh.Tensor(edges), 0)) }
	bump := runsOf(mesh.Edges{0, 0.25, 0.375, 0.4375, 0.46875, 0.5, 0.53125, 0.5625, 0.625, 0.75, 1})
	if len(bump) != 1 || bump[0].Interval != (mesh.Interval{Min: 0.375, Max: 0.625}) || !areIsolated(bump, unitAxis) {
		t.Fatalf("a bump gives %v", bump)
	}
	if ripple := runsOf(mesh.Uniform(unitAxis, 16)); areIsolated(ripple, unitAxis) {
		t.Errorf("a ripple gives %v, which are isolated", ripple)
	}
	singular := trial.Features{Spots: []trial.Spot{{At: 0.5, Singular: true}}}
	if bump[0].isExplained(trial.Features{}, unitAxis) || !bump[0].isExplained(singular, unitAxis) {
		t.Error("a singular point inside a run explains it, and nothing else does")
	}
}

func TestAResidualIsConcentratedOnlyOnAShortPartOfAnAxis(t *testing.T) {
	few, all := mesh.Mesh{mesh.Line(0.4, 0.45), mesh.Line(0.45, 0.5)}, mesh.Tensor(mesh.Uniform(unitAxis, 8))
	if !isConcentrated(few, 3, 0, unitAxis) || isConcentrated(few, 4, 0, unitAxis) || isConcentrated(all, 8, 0, unitAxis) {
		t.Error("the cells must be the majority, and short in all")
	}
}

func TestOnlyLongThinTiltedFrontsAreOblique(t *testing.T) {
	segment := func(length, width float64, normal ...float64) []trial.Front {
		end := []float64{-length * normal[1], length * normal[0]}
		return []trial.Front{{At: []float64{0, 0}, Normal: normal, Width: width}, {At: end, Normal: normal, Width: width}}
	}
	onInterval := []trial.Front{{At: []float64{0}, Normal: []float64{1}, Width: 1e-3}}
	for i, fronts := range [][]trial.Front{
		segment(1, 1e-3, 0.6, 0.8), segment(1, 1e-3, 1, 0), segment(1, 0.1, 0.6, 0.8), segment(3e-3, 1e-3, 0.6, 0.8), onInterval,
	} {
		if got := areOblique(fronts, 1); got != (i == 0) {
			t.Errorf("%v: got %v", fronts, got)
		}
	}
}

func TestFinerCellsTileTheDomainOnce(t *testing.T) {
	eq := examine(t, equation.Statement{Domain: mesh.Rect(0, 2, 0, 1), Eps: 1e-4, B: [2]equation.Func{constant(1)}}, nil).Eq
	s, err := OnCells(eq, mesh.NewTree(eq.Atlas).Cells(), nil, Options{Tol: 1e-6, Threads: 1})
	if err != nil {
		t.Fatal(err)
	}
	cells, area := s.FinerCells(1000), 0.0
	for _, cell := range cells {
		area += cell.Box.Measure()
	}
	if len(cells) != 1000 || math.Abs(area-2) > 1e-12 {
		t.Errorf("%d cells have the area %v", len(cells), area)
	}
}

func TestTheShortestCellsOfAFitStandForTheirRuns(t *testing.T) {
	edges := mesh.Edges{0, 0.3, 0.31, 0.311, 0.32, 0.7, 0.7 + 1e-7, 0.7 + 3e-7, 0.701, 0.701 + 2e-7, 1}
	want := []mesh.Interval{edges.Cell(2), edges.Cell(5), edges.Cell(8)} // cell 6 only grades toward cell 5
	if got := shortestCells(edges, 1); !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}

func TestAShortCellBelongsToAnEndOnlyInsideItsLayer(t *testing.T) {
	layer := trial.Wall{At: 0, Thin: 1e-4, Thick: 1e-4}
	for cell, want := range map[mesh.Interval]bool{
		{Min: 2e-4, Max: 4e-4}:        true,
		{Min: 2e-4, Max: 2e-4 + 1e-9}: false, // far thinner than the layer
		{Min: 0.1, Max: 0.11}:         false,
	} {
		if belongsToEnd(cell, layer, unitAxis) != want {
			t.Errorf("%v: want %v", cell, want)
		}
	}
}

func TestACellIsHalvedAcrossItsRoughAxes(t *testing.T) {
	cell := mesh.Rect(0, 1, 0, 1)
	s := &Survey{Eq: &equation.Equation{Domain: cell}}
	for tails, want := range map[[2]float64][]int{{1e-4, 1e-4}: nil, {0.1, 0.5}: {0, 1}, {0.01, 0.5}: {1}} {
		if got := s.axesToHalve(cell, tails, fineData); !slices.Equal(got, want) {
			t.Errorf("the tails %v give %v", tails, got)
		}
	}
}

func TestAGradingEndsWhereItsLayerHasDiedAway(t *testing.T) {
	got := builtInGrading.cut(mesh.Edges{0, 1}, trial.Wall{At: 1, Thin: 1e-4, Thick: 1e-4})
	if !floats.EqualApprox(got, []float64{0, 1 - 32e-4, 1 - 4e-4, 1}, 1e-15) {
		t.Errorf("got %v", got)
	}
}

func TestALaterInstantMayHaveMorePiecesThanWereFitted(t *testing.T) {
	heater := equation.Condition{Value: constant(1), Where: func(s law.State) bool { return s.T > 0.5 && s.X < 0.5 }}
	statement := equation.Statement{
		Domain: mesh.Rect(0, 1, 0, 1), Eps: 1e-3, B: [2]equation.Func{constant(1)},
		Time: mesh.Interval{Max: 1}, Initial: constant(0), Instants: []float64{0.5},
		Boundaries: slices.Repeat([]equation.Boundary{{Conditions: []equation.Condition{{}}}}, 4),
	}
	statement.Boundaries[mesh.Bottom].Conditions = []equation.Condition{heater, {}}
	eq, err := equation.New(statement, mesh.BoxAtlas(statement.Domain))
	if err != nil {
		t.Fatal(err)
	}
	s, err := InTime(eq, nil, Options{Tol: 1e-3, Threads: 1})
	if err != nil {
		t.Fatal(err)
	}
	if later := s.Instant(0.75); len(later.Eq.Sides[mesh.Bottom]) != 2 || later.jumpsAt(cornerOf(mesh.Bottom, mesh.Right)) {
		t.Errorf("the bottom side has %v", later.Eq.Sides[mesh.Bottom])
	}
}
