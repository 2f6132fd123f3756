package hp

import (
	"math"
	"testing"

	"github.com/hpvpinn/hpvpinn/internal/kernel"
)

// geometric returns the sizes 1, r, r², … of a polynomial of some degree.
func geometric(r float64, degree int) (sizes []float64) {
	for n := range degree + 1 {
		sizes = append(sizes, math.Pow(r, float64(n)))
	}
	return sizes
}

func isNear(a, b float64) bool { return math.Abs(a-b) <= 1e-12*math.Abs(b) }

func TestExtrapolateCoversTheOmittedCoefficients(t *testing.T) {
	for _, r := range []float64{0.1, 0.3, 0.5} {
		err, decay := Extrapolate(geometric(r, 8))
		if omitted := math.Pow(r, 9) / (1 - r); !isNear(decay, r) || err < 0.999*omitted || err > 2*omitted {
			t.Errorf("ratio %g: error %g for %g, decay %g", r, err, omitted, decay)
		}
	}
}

func TestExtrapolateIsNotFooledByAnEvenFunction(t *testing.T) {
	sizes := geometric(0.3, 7)
	for n := 1; n < len(sizes); n += 2 {
		sizes[n] = 0
	}
	if err, decay := Extrapolate(sizes); !isNear(decay, 0.3) || err < math.Pow(0.3, 8) {
		t.Errorf("error %g, decay %g", err, decay)
	}
}

func TestExtrapolateWithoutADecay(t *testing.T) {
	if _, decay := Extrapolate(geometric(1.2, 6)); decay != 1 {
		t.Errorf("growing coefficients have the decay %g", decay)
	}
	if err, decay := Extrapolate([]float64{1, 1}); !(err > 0) || decay != 0 {
		t.Errorf("degree 1: error %g, decay %g", err, decay)
	}
}

func TestRoughEnd(t *testing.T) {
	// The Legendre coefficients of a function with a pole beyond an end are like rⁿ, with the sign of that end.
	for want, coefficients := range map[int][]float64{1: geometric(0.8, 8), -1: geometric(-0.8, 8), 0: {1, 0, 1, 0, 1, 0, 1, 0, 1}} {
		first, second := RoughEnd(kernel.View(9, 1, coefficients), 0), RoughEnd(kernel.View(1, 9, coefficients), 1)
		if first != want || second != want {
			t.Errorf("%v: ends %d and %d, want %d", coefficients, first, second, want)
		}
	}
}

func TestThreshold(t *testing.T) {
	if got := Threshold(1, 1e-6); !(0.01 < got && got < 1) {
		t.Errorf("far from the tolerance, the threshold %g does not follow the worst cell", got)
	}
	if got := Threshold(2e-6, 1e-6); !(1e-7 < got && got < 1e-6) {
		t.Errorf("near the tolerance, the threshold %g is not a little below it", got)
	}
}

func TestFewCellsIsAnIndexOfTheCells(t *testing.T) {
	for cells, want := range map[int]int{1: 0, 24: 0, 100: 4} {
		if got := FewCells(cells); got != want {
			t.Errorf("%d cells: %d, want %d", cells, got, want)
		}
	}
}

func TestMarkAxes(t *testing.T) {
	for errors, want := range map[[2]float64][2]bool{
		{1, 0.5}:     {true, true},
		{0.1, 1}:     {false, true},
		{0.06, 0.04}: {true, false},
		{0.01, 0.01}: {},
	} {
		if got := MarkAxes(errors, 0.05); got != want {
			t.Errorf("%v: %v, want %v", errors, got, want)
		}
	}
}

func TestDegreesFor(t *testing.T) {
	if got := DegreesFor(2, 1, 3, 1e-6); got != (Degrees{3, 3}) {
		t.Errorf("a fixed degree gives %v", got)
	}
	if loose, strict := DegreesFor(2, 1, 0, 1e-3), DegreesFor(2, 1, 0, 1e-8); loose.First >= strict.First {
		t.Errorf("%v at a loose tolerance, and %v at a strict one", loose, strict)
	}
	before := DegreesFor(1, 1, 0, 1e-6)
	for _, cells := range []float64{1, 1e3, 1e4, 1e5} {
		got := DegreesFor(2, cells, 0, 1e-6)
		if got.First >= before.First || (got.Last-got.First)%Step != 0 {
			t.Errorf("%g cells: %v after %v", cells, got, before)
		}
		before = got
	}
}

var usual = Degrees{First: 4, Last: 12}

func TestHOrP(t *testing.T) {
	for name, c := range map[string]struct {
		degree        int
		decay, excess float64
		raises, early bool
	}{
		"analytic":           {6, 0.2, 1e3, true, true},
		"barely smooth":      {6, 0.45, 10, true, false},
		"singular":           {6, 0.8, 2, false, false},
		"too far to go":      {10, 0.2, 1e6, false, false},
		"at the last degree": {12, 0.1, 2, false, false},
	} {
		raises, early := usual.ShouldRaise(c.degree, c.decay, c.excess), usual.ShouldRaiseEarly(c.degree, c.decay, c.excess)
		if raises != c.raises || early != c.early {
			t.Errorf("%s: raises %v, early %v", name, raises, early)
		}
	}
}

func TestRaised(t *testing.T) {
	for name, c := range map[string]struct {
		degree        int
		decay, excess float64
		want          int
	}{
		"one step is enough":   {6, 0.1, 50, 8},
		"one step falls short": {6, 0.1, 1e4, 10},
		"irregular decay":      {6, 0.4, 1e4, 8},
		"unknown decay":        {2, 0, 1e4, 4},
		"no room for two":      {10, 0.1, 1e4, 12},
	} {
		if got := usual.Raised(c.degree, c.decay, c.excess); got != c.want {
			t.Errorf("%s: %d, want %d", name, got, c.want)
		}
	}
}

func TestAfterCut(t *testing.T) {
	for _, c := range []struct {
		degree, want int
		cellTol      float64
	}{{12, 12, 1e-12}, {12, 10, 1e-8}, {12, 8, 1}, {6, 4, 1}} {
		if got := usual.AfterCut(c.degree, geometric(0.1, c.degree), c.cellTol); got != c.want {
			t.Errorf("degree %d at %g: %d, want %d", c.degree, c.cellTol, got, c.want)
		}
	}
}

func TestCoarsened(t *testing.T) {
	for name, c := range map[string]struct {
		sizes []float64
		want  int
	}{
		"small tail":          {[]float64{1, 1, 1, 1e-6, 1e-6, 1e-7, 1e-7}, 4},
		"large tail":          {[]float64{1, 1, 1, 1e-6, 1e-6, 1e-6, 1e-6}, 6},
		"large next to it":    {[]float64{1, 1, 1, 1, 1, 0, 0}, 6},
		"at the first degree": {[]float64{1, 0, 0, 0, 0}, 4},
	} {
		if got := usual.Coarsened(c.sizes, 1e-6); got != c.want {
			t.Errorf("%s: %d, want %d", name, got, c.want)
		}
	}
}

func TestLevelsDoubleWhileTheyAreNeeded(t *testing.T) {
	for excess, want := range map[float64][]int{1e12: {1, 2, 4, 8, 8}, 64: {1, 2, 3, 3}, 1.1: {1, 1}} {
		levels := 0
		for round, w := range want {
			levels = RepeatedLevels(levels, excess)
			if levels != w {
				t.Errorf("excess %g, round %d: %d levels, want %d", excess, round, levels, w)
			}
		}
	}
}

func TestVertexSize(t *testing.T) {
	if got := VertexSize(3, 1, 1e9); got != 0 {
		t.Errorf("graded to %g after three rounds", got)
	}
	first, later, nearlyDone := VertexSize(4, 1, 1e9), VertexSize(6, 1, 1e9), VertexSize(6, 1, 2)
	if !(0 < later && later < first && first < nearlyDone && nearlyDone < 1) {
		t.Errorf("sizes %g, %g and %g", first, later, nearlyDone)
	}
}

func TestLongAxes(t *testing.T) {
	for lengths, want := range map[[2]float64][2]bool{{1, 1.5}: {true, true}, {1, 2}: {false, true}, {9, 1}: {true, false}} {
		if got := LongAxes(lengths); got != want {
			t.Errorf("%v: %v", lengths, got)
		}
	}
}

func TestStripHoldsItsLayer(t *testing.T) {
	const width, tol = 1e-8, 1e-6
	first, isThin := Strip(width, 0, 1, tol)
	if left := math.Exp(-first / width); !isThin || left > tol/10 || left < tol/100 {
		t.Errorf("the layer is still %g beyond a strip of %g", left, first)
	}
	if next, _ := Strip(width, first, 1, tol); !(next > 2*first) {
		t.Errorf("a strip of %g follows one of %g", next, first)
	}
	for _, wide := range []float64{0.1, math.Inf(1), math.NaN()} {
		if _, isThin := Strip(wide, 0, 1, tol); isThin {
			t.Errorf("a layer of width %g gets a strip", wide)
		}
	}
}

func TestTightening(t *testing.T) {
	for miss, want := range map[float64]float64{1.01: 0.6, 9: 0.1, 1e6: 0.03} {
		if got := Tightening(miss*1e-6, 1e-6); !isNear(got, want) {
			t.Errorf("a miss by %g: %g, want %g", miss, got, want)
		}
	}
}

func TestGainTolFallsUntilRounding(t *testing.T) {
	tol, ok := NextGainTol(0)
	for ok {
		before := tol
		if tol, ok = NextGainTol(tol); !(tol < before/2) {
			t.Fatalf("%g follows %g", tol, before)
		}
	}
	if !(1e-16 < tol && tol < 1e-14) {
		t.Errorf("it ends at %g", tol)
	}
}

func TestStall(t *testing.T) {
	for name, c := range map[string]struct {
		estimates []float64
		stalls    bool
	}{
		"flat":            {[]float64{1, 0.9, 0.8, 0.7, 0.6}, true},
		"slow but steady": {[]float64{1, 0.8, 0.64, 0.51, 0.41, 0.33, 0.26, 0.21, 0.17}, false},
	} {
		var s Stall
		for i, estimate := range c.estimates {
			if got := s.After(estimate); got != (c.stalls && i == len(c.estimates)-1) {
				t.Errorf("%s: %v after check %d", name, got, i)
			}
		}
	}
}
