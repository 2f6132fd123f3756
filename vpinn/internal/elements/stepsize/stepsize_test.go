package stepsize

import (
	"math"
	"testing"
)

func TestFactorBringsTheErrorWithinItsTolerance(t *testing.T) {
	for _, excess := range []float64{0.01, 1, 100} {
		if next := excess * math.Pow(Factor(excess, 6), 6); !(0.1 < next && next < 1) {
			t.Errorf("an excess of %g becomes %g", excess, next)
		}
	}
	if up, down := Factor(0, 6), Factor(math.Inf(1), 6); up != 2.5 || down != 0.2 {
		t.Errorf("the limits are %g and %g", up, down)
	}
}

func TestPredictorFollowsOnlyAShrinkingTrend(t *testing.T) {
	for name, c := range map[string]struct{ length, factor, want float64 }{
		"shrinking":         {1, 0.75, 0.75 * 0.75},
		"collapsing":        {0.25, 1, 0.125},
		"growing":           {1, 2, 2},
		"cut by an instant": {0.125, longest, 0.125 * longest},
	} {
		var p Predictor
		if first, next := p.Next(1, 1), p.Next(c.length, c.factor); first != 1 || next != c.want {
			t.Errorf("%s: %g and %g, want 1 and %g", name, first, next, c.want)
		}
	}
}

func TestKeepsFactors(t *testing.T) {
	for has, want := range map[float64][2]bool{0: {}, 0.3: {}, 0.5: {true, true}, 2: {true, false}, 3: {}} {
		if got := [2]bool{KeepsFactors(has, 1, false), KeepsFactors(has, 1, true)}; got != want {
			t.Errorf("a shift of %g for 1, without and with growth: %v", has, got)
		}
	}
}

func TestAlgebraicErrorsAddUpToLittle(t *testing.T) {
	for _, steps := range []float64{1, 50, 5000} {
		if sum := steps * AlgebraicShare(1/steps, 1); !(0 < sum && sum < 0.2) {
			t.Errorf("%g steps take %g of the tolerance", steps, sum)
		}
	}
}

func TestShortest(t *testing.T) {
	usual, strict, late := Shortest(1, 1e-16, 1e-4), Shortest(1, 1e-16, 1e-10), Shortest(1, 1e-8, 1e-4)
	if usual != ShortestShare || !(strict < 1e-12) || !(late > 1e-7) {
		t.Errorf("%g usually, %g at a strict tolerance, and %g where the floats are far apart", usual, strict, late)
	}
}

func TestNextPlane(t *testing.T) {
	for cells, want := range map[int]float64{0: 3, 74: 2, 149: 1, 5000: 0.5} {
		if got := NextPlane(1, cells); got != want {
			t.Errorf("%d cells: %g, want %g", cells, got, want)
		}
	}
}

func TestTightening(t *testing.T) {
	for _, c := range []struct{ miss, overrated, want float64 }{{4, 1, 0.1}, {4, 0, 0.1}, {4, 2, 0.2}, {4, 100, 1}, {1e3, 1, 0.01}} {
		if got := Tightening(c.miss, 1, c.overrated); got != c.want {
			t.Errorf("%+v: %g", c, got)
		}
	}
}

func TestErrorsCountInFullBeforeAnInitialLayerEnds(t *testing.T) {
	l := NewInitialLayer(5, 1000)
	first, middle := l.Start+l.FirstStep(), (l.Start+l.End())/2
	if inTime, inSpace := l.TimeWeight(first), l.SpaceWeight(first, 0); !(0 < inTime && inTime < inSpace && inSpace < 1e-3) {
		t.Errorf("the first step has the weights %g and %g", inTime, inSpace)
	}
	inTime, inSpace, coarse := l.TimeWeight(middle), l.SpaceWeight(middle, 0), l.SpaceWeight(first, 10)
	if min(inTime, inSpace, coarse) != 1 {
		t.Errorf("the weights are %g and %g halfway, and %g in a coarse cell", inTime, inSpace, coarse)
	}
}

func TestInitialLayerIsNeededSoonerIfTheMeshGrows(t *testing.T) {
	l := InitialLayer{Length: 1}
	for step, want := range map[float64][2]bool{1e-2: {}, 1e-4: {false, true}, 1e-7: {true, true}} {
		if got := [2]bool{l.IsNeeded(step, 0), l.IsNeeded(step, 100)}; got != want {
			t.Errorf("a step of %g, without and with new cells: %v", step, got)
		}
	}
}

func TestStartScaleRisesOnlyIfErrorsCannotGrow(t *testing.T) {
	for name, c := range map[string]struct{ before, reached, growth, want float64 }{
		"a source fills the domain":   {0, 100, 0, 100},
		"u grows, and so may errors":  {2, 100, 10, 2},
		"errors grow less than u":     {2, 100, math.Log(4), 25},
		"u stays smaller than feared": {100, 2, 10, 2},
	} {
		if got := StartScale(c.before, c.reached, c.growth); math.Abs(got-c.want) > 1e-12 {
			t.Errorf("%s: %g, want %g", name, got, c.want)
		}
	}
}
