package inverse

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"
)

// A straight line a + b·x through values with a known noise has the textbook errors.
func TestLineFit(t *testing.T) {
	x, noise := []float64{-2, -1, 0, 1, 2}, []float64{0.1, -0.2, 0.2, -0.2, 0.1}
	l := &Linear{J: [][]float64{{1, 1, 1, 1, 1}, x}, Errors: make([]float64, 5), Accuracy: 1e-9, Sizes: []float64{math.Inf(1), math.Inf(1)}}
	for i, v := range x {
		l.R = append(l.R, noise[i]-3-2*v)
	}
	step := l.Newton()
	if !floats.EqualApprox(step, []float64{3, 2}, 1e-12) {
		t.Fatalf("the step is %v", step)
	}
	if short, length := l.Step(1); length > 1 || length < 0.6 || short[0] <= 0 || short[1] <= 0 {
		t.Errorf("within a radius of 1 the step is %v, of length %g", short, length)
	}
	floats.Add(l.R, l.Change(step))
	for hasSigmas, sigma := range map[bool]float64{true: 1, false: math.Sqrt(0.14 / 3)} {
		u := l.Uncertainty(hasSigmas)
		if a, b := u.Of([]float64{1, 0}), u.Of([]float64{0, 1}); math.Abs(a-sigma/math.Sqrt(5)) > 1e-12 || math.Abs(b-sigma/math.Sqrt(10)) > 1e-12 {
			t.Errorf("the errors are %g and %g for a noise of %g", a, b, sigma)
		}
	}
}

func TestFewerValuesThanUnknowns(t *testing.T) {
	u := (&Linear{R: []float64{0, 0}, J: [][]float64{{1, 0}, {2, 0}, {0, 4}}, Errors: []float64{0, 0}, Accuracy: 1e-9}).Uncertainty(true)
	if first, sum, third := u.Of([]float64{1, 0, 0}), u.Of([]float64{1, 2, 0}), u.Of([]float64{0, 0, 1}); !math.IsInf(first, 1) || math.Abs(sum-1) > 1e-12 || math.Abs(third-0.25) > 1e-12 {
		t.Errorf("the errors are %g, %g and %g", first, sum, third)
	}
	if len(u.Confounded(0)) != 1 || u.Confounded(2) != nil {
		t.Errorf("confounded with %v and %v", u.Confounded(0), u.Confounded(2))
	}
}

func TestTheTrustRegionFollowsTheGain(t *testing.T) {
	for gain, want := range map[float64]float64{-1: 2, 0.5: 10, 1: 16} {
		if got := NextRadius(10, 8, gain); got != want {
			t.Errorf("gain %v: radius %v", gain, got)
		}
	}
	if gain := GainRatio(1, 1+1e-9, 1-1e-9, 1e-6); math.Abs(gain-1) > 0.01 {
		t.Errorf("a step that is lost in the solver's error has the gain %v", gain)
	}
}

func TestAStepIsCutShortOfAFarValueOrAChangeOfSign(t *testing.T) {
	c := NewCoordinates([]float64{2, 1, 0}, []bool{true, false, false})
	for _, tc := range []struct {
		z, step []float64
		want    float64
	}{
		{c.Start, []float64{1, 50, -50}, 1},
		{c.Start, []float64{-math.Log(25), 0, 0}, 0.5},
		{c.Start, []float64{0, -2, 0}, 0.4},
		{[]float64{0, 0.01, 1}, []float64{0, -2, -2}, 1}, // near zero, or with no size, an unknown may pass
	} {
		if got := c.SafeShare(tc.z, tc.step); math.Abs(got-tc.want) > 1e-12 {
			t.Errorf("%+v: %v", tc, got)
		}
	}
}

func TestProfileReach(t *testing.T) {
	for slope, want := range map[float64]float64{2: 0, 0.4: 5, 0: math.Inf(1)} {
		got := ProfileReach(func(distance float64) (float64, bool) { return slope * distance, true }, 1, 20)
		if got != want && math.Abs(got-want) > 1e-12 {
			t.Errorf("the root of χ² rises by %v in the linear distance: reach %v, want %v", slope, got, want)
		}
	}
}
