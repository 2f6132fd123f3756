package quantity

import (
	"math"
	"slices"
	"testing"

	"github.com/hpvpinn/hpvpinn/mesh"
)

// integralOf integrates a function over [0, 1] to a relative 1e-10. The probes are those given.
func integralOf(f func(float64) float64, probes ...float64) sum {
	l := line{isSpent: func() bool { return false }}
	l.values = func(dst []sum, at []float64) {
		for i, x := range at {
			dst[i] = sum{value: f(x), magnitude: math.Abs(f(x))}
		}
	}
	l.probes = func(span mesh.Interval) []float64 {
		return slices.DeleteFunc(slices.Clone(probes), func(x float64) bool { return !span.Contains(x) })
	}
	return l.integral(mesh.Interval{Max: 1}, goal{relative: 1e-10})
}

// The estimate may pass the goal, since it also counts the cuts at the probes and what lies beyond the floats.
func TestTheQuadratureEstimateIsSmallAndAboveTheError(t *testing.T) {
	for name, c := range map[string]struct {
		f      func(float64) float64
		probes []float64
		want   float64
	}{
		"polynomial": {f: func(x float64) float64 { return math.Pow(x, 13) }, want: 1.0 / 14},
		"layer":      {f: func(x float64) float64 { return math.Exp(-x/1e-7) / 1e-7 }, want: 1},
		"jump":       {f: func(x float64) float64 { return math.Floor(x + 0.7) }, want: 0.7},
		"root":       {f: math.Sqrt, want: 2.0 / 3},
		"weak pole":  {f: func(x float64) float64 { return 1 / math.Sqrt(x) }, want: 2},
		"spike": {
			f:      func(x float64) float64 { return 1 + math.Exp(-math.Pow((x-0.37)/1e-5, 2))/1e-5 },
			probes: []float64{0.37}, want: 1 + math.SqrtPi,
		},
	} {
		got := integralOf(c.f, c.probes...)
		if miss := math.Abs(got.value - c.want); !(miss <= got.err+1e-14*c.want && got.err < 1e-8*c.want) {
			t.Errorf("%s: off by %.1e, with the estimate %.1e", name, miss, got.err)
		}
	}
}

func TestAPoleThatDivergesGivesInfinityOrNoNumber(t *testing.T) {
	if got := integralOf(func(x float64) float64 { return -1 / x }).value; !math.IsInf(got, -1) {
		t.Errorf("∫ −1/x is %v", got)
	}
	if got := integralOf(func(x float64) float64 { return 1 / (x - 0.25) }).value; !math.IsNaN(got) {
		t.Errorf("∫ 1/(x − ¼) is %v", got)
	}
}
