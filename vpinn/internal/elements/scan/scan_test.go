package scan

import (
	"math"
	"testing"

	"github.com/hpvpinn/hpvpinn/mesh"
)

const at = 0.3137

var unit = mesh.Interval{Max: 1}

func TestBreak(t *testing.T) {
	for name, c := range map[string]struct {
		f         func(float64) float64
		precision float64 // zero if there is no break
	}{
		"jump":       {func(x float64) float64 { return math.Sin(x) + 1e-3*math.Copysign(1, x-at) }, 3e-16},
		"kink":       {func(x float64) float64 { return math.Exp(x) + math.Abs(x-at) }, 1e-12},
		"cusp":       {func(x float64) float64 { return math.Sqrt(math.Abs(x - at)) }, 1e-13},
		"steep":      {func(x float64) float64 { return math.Tanh((x - at) / 1e-9) }, 0},
		"wave":       {func(x float64) float64 { return math.Sin(300 * x) }, 0},
		"polynomial": {func(x float64) float64 { return x * x }, 0},
	} {
		got, found := Break(c.f, unit, 1e-16)
		if found != (c.precision > 0) || found && !(math.Abs(got-at) <= c.precision) {
			t.Errorf("%s: %v at %v", name, found, got)
		}
	}
}

func TestHasPole(t *testing.T) {
	for name, c := range map[string]struct {
		f    func(float64) float64
		want bool
	}{
		"simple":        {func(x float64) float64 { return 1 / (x - at) }, true},
		"double":        {func(x float64) float64 { return 1 / ((x - at) * (x - at)) }, true},
		"under a trend": {func(x float64) float64 { return 100*x + 0.01/(x-at) }, true},
		"outside":       {func(x float64) float64 { return 1 / (x + 1e-3) }, false},
		"bounded peak":  {func(x float64) float64 { return 1 / (1e-12 + (x-at)*(x-at)) }, false},
		"jump":          {func(x float64) float64 { return math.Copysign(1, x-at) }, false},
		"line":          {func(x float64) float64 { return x }, false},
	} {
		if got := HasPole(c.f, unit); got != c.want {
			t.Errorf("%s: %v", name, got)
		}
	}
}

func TestPeaksOfAnyWidthAreMeasuredWithinAFactorOfTwo(t *testing.T) {
	for _, width := range []float64{1e-2, 1e-6, 1e-11} {
		bell := func(x float64) float64 { return math.Exp(-math.Pi * math.Pow((x-at)/width, 2)) }
		raised := func(x float64) float64 { return 1 + bell(x) }
		for name, got := range map[string]float64{"width": PeakWidth(raised, at, unit, 1e-15), "integral": PeakIntegral(bell, at)} {
			if !(width/2 < got && got < 2*width) {
				t.Errorf("%s %g, want %g", name, got, width)
			}
		}
	}
	if got := PeakWidth(func(x float64) float64 { return 100 - x }, 0, unit, 1e-15); got != 1 {
		t.Errorf("a level function has a peak of width %g", got)
	}
}

func TestSingularIntegral(t *testing.T) {
	const nearest = 1e-15
	for power, want := range map[float64]float64{0: 0, 0.2: 0, 0.5: 2 * math.Sqrt(nearest), 0.9: 10 * math.Pow(nearest, 0.1)} {
		got := SingularIntegral(func(d float64) float64 { return math.Pow(nearest+d, -power) }, nearest)
		if !(math.Abs(got-want) <= 0.03*want) {
			t.Errorf("power %g: %g, want %g", power, got, want)
		}
	}
}
