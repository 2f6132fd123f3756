package elements

import (
	"math"
	"testing"

	"github.com/hpvpinn/hpvpinn/vpinn/internal/equation"
)

func TestRemainderGrowsAsConvergenceSlows(t *testing.T) {
	for rate, want := range map[float64]float64{0.01: 0, 1.0 / 3: 0, 0.5: 1, 0.8: 7, 1: 9, 2: 9} {
		if got := remainder(1, rate, 1, 9); math.Abs(got-want*min(1, 3*rate)) > 1e-12 {
			t.Errorf("rate %v: %v, want %v", rate, got, want)
		}
	}
}

func TestWhatBothDegreesMissCounts(t *testing.T) {
	for want, in := range map[float64]indicator{4: {}, 5: {jump: 5}, 6: {jump: 5, spike: 6}} {
		if got := resolutionError(1, 2, 3, &in); got != want {
			t.Errorf("jump %g, spike %g: %g", in.jump, in.spike, got)
		}
	}
}

func TestPollutionCoversSlowConvergence(t *testing.T) {
	for _, alpha := range []float64{0.1, 2.0 / 3} {
		first, second := math.Pow(7, -4*alpha), math.Pow(9, -4*alpha)
		if got := pollutionOf(alpha, 7) * (first - second); !(second < got && got < 2*second) {
			t.Errorf("α = %g: %g for an error of %g", alpha, got, second)
		}
	}
}

func TestCause(t *testing.T) {
	for parts, want := range map[[causes]float64]Cause{
		{Resolution: 1, Data: 0.5, Rounding: 0.1}: Resolution,
		{Resolution: 1, Data: 2}:                  Data,
		{Resolution: 1, Rounding: 0.5}:            Rounding,
		{Resolution: 2, UnknownGain: 1}:           UnknownGain,
		{Rounding: 0.1, UnknownGain: 1}:           Rounding,
		{Resolution: math.Inf(1)}:                 Rounding,
	} {
		if got := (&cellError{parts: parts}).cause(); got != want {
			t.Errorf("%v: cause %d, want %d", parts, got, want)
		}
	}
}

func TestRefinementEndsWhereItCannotHelp(t *testing.T) {
	for name, c := range map[string]struct {
		solution Solution
		want     bool
	}{
		"resolution":      {Solution{Error: 9}, false},
		"little rounding": {Solution{Error: 1.1, Cause: Rounding, rounding: 0.3}, false},
		"much rounding":   {Solution{Error: 1.1, Cause: Rounding, rounding: 0.8}, true},
		"floats":          {Solution{Error: 9, BelowFloats: true}, true},
		"infinite":        {Solution{Error: math.Inf(1)}, true},
	} {
		if got := c.solution.isBeyondRefinement(1); got != c.want {
			t.Errorf("%s: %v", name, got)
		}
	}
}

func TestDataIndicatorsRiseToAResponseThatMatters(t *testing.T) {
	for _, c := range []struct{ response, indicated, total, want float64 }{{8, 2, 10, 4}, {8, 2, 100, 1}, {8, 9, 10, 1}, {8, 0, 10, 1}} {
		if got := dataMagnification(c.response, c.indicated, c.total); got != c.want {
			t.Errorf("%+v: %g", c, got)
		}
	}
}

func TestGainRules(t *testing.T) {
	if !gainsAgree(0.2, 0.9) || !gainsAgree(1e6, 1.05e6) || gainsAgree(1e6, 2e6) || gainsAgree(math.NaN(), 1) {
		t.Error("the gains of two degrees are compared wrongly")
	}
	front := []float64{1e4}
	if linear, nonlinear := gainResolution(front, 1e4, true), gainResolution(front, 1e4, false); !(linear < 0.01 && nonlinear > 1) {
		t.Errorf("a large gain is resolved at %g, and at %g in a front", linear, nonlinear)
	}
}

func TestOnlyTermsThatFeedEnergyMayHideAGain(t *testing.T) {
	for c, want := range map[float64]bool{0.6: true, 0.4: false} { // ½ div b is 0.5
		in := interiorOf(t, equation.Statement{
			Eps: 1, B: [2]equation.Func{func(x, _ float64) float64 { return x }}, C: func(_, _ float64) float64 { return c },
		}, 0.5)
		if got := (&element{interior: in}).isCoercive(); got != want {
			t.Errorf("c = %g: coercive %v", c, got)
		}
	}
}

// A window in which u grows by e⁵ is resolved by these degrees, so its check has no reason to suspect a damped mode.
func TestAResolvedGrowthIsAcceptedAtAFixedDegreeToo(t *testing.T) {
	for _, degree := range []int{0, 10} {
		e, err := March(t.Context(), growing(t, 5), MarchOptions{Options: Options{Degree: degree, Threads: 1}}, 1e-4)
		if err != nil {
			t.Fatal(err)
		}
		if len(e.Windows) != 1 || e.Stop != StopTolerance || math.Abs(e.Range.Max/math.Exp(5)-1) > 1e-4 {
			t.Errorf("degree %d: %d windows, stop %q, and u reaches %g", degree, len(e.Windows), e.Stop, e.Range.Max)
		}
	}
}

func TestAFairShareOfDataStandsForTheWholeError(t *testing.T) {
	for data, want := range map[float64]float64{0: 0, 1: 1, 25: 125} {
		var c cellError
		c.parts[Resolution], c.parts[Data] = 100, data
		if got := c.fromData(); got != want {
			t.Errorf("%g of data beside 100: %g, want %g", data, got, want)
		}
	}
}
