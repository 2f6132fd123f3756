package formula

import (
	"math"
	"testing"
)

func TestSharpRanges(t *testing.T) {
	for _, test := range []struct {
		kind featureKind
		g    interval
		want bool
	}{
		{branch, interval{-1e-9, 1}, true}, {branch, interval{0, 1}, false},
		{pole, interval{0.01, 1}, true}, {pole, interval{-2, -1}, false},
		{step, interval{-5, 5}, true}, {step, interval{-3, 3}, false}, {step, interval{60, 1e6}, false},
		{growth, interval{-1e8, 0}, true}, {growth, interval{-1e8, -800}, false},
	} {
		if got := test.kind.sharp(test.g); got != test.want {
			t.Errorf("kind %d on %v: got %v", test.kind, test.g, got)
		}
	}
}

func TestSplitBudget(t *testing.T) {
	short, long := splitBudget(10, false, false), splitBudget(10000, false, false)
	if short < 2000 || long > 500 || splitBudget(10, true, false) >= long || splitBudget(10, true, true) != short {
		t.Errorf("got %d for a short program and %d for a long one", short, long)
	}
	if !mayBeWedge(0b11, 0b100) || mayBeWedge(0b11, 0b01) || mayBeWedge(0b10, 0) || !mayBeWedge(laterFeatures, 0) {
		t.Error("a wedge needs two values that change their signs")
	}
}

func TestShortestSpanGrowsToALimit(t *testing.T) {
	if first, last := shortestSpan(0), shortestSpan(1<<30); first > 0x1p-53 || shortestSpan(256) != 2*first || last > 1e-4 {
		t.Errorf("from %g to %g", first, last)
	}
}

func TestPolesFromSamples(t *testing.T) {
	double := func(u float64) float64 { return -1 / ((u - 0.3) * (u - 0.3)) }
	if got := argmaxAbs(double, interval{-1, 2}); math.Abs(got-0.3) > 1e-11 {
		t.Errorf("the peak is at %v", got)
	}
	sinc := func(u float64) float64 { return math.Sin(u) / u }
	if !growsToward(double, 0.3, 1, 1e-12) || !growsToward(math.Log, 0, 1, 1e-12) {
		t.Error("a pole was missed")
	}
	if growsToward(math.Sqrt, 0, 1, 1e-12) || growsToward(sinc, 0, 1, 1e-12) {
		t.Error("a bounded function has a pole")
	}
}
