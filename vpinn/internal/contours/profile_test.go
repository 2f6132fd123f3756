package contours

import (
	"math"
	"testing"
)

// defectsOf returns those of a function across a line of the unit square.
func defectsOf(f func(s float64) float64) (defects []float64, longest float64) {
	l := line{finder: &finder{size: 1, thickest: 0.01}, noise: 0x1p-52}
	defects, longest, _ = l.defects(f)
	return defects, longest
}

func TestDefectsTellBreaksFromFrontsAndSmoothFields(t *testing.T) {
	if defects, _ := defectsOf(func(s float64) float64 { return 1 + s*(2+s*(3+s*(4+s))) }); len(defects) > 0 {
		t.Errorf("a quartic has the defects %v", defects)
	}
	for name, f := range map[string]func(float64) float64{
		"jump": func(s float64) float64 { return math.Copysign(1, s) },
		"kink": math.Abs,
	} {
		if defects, _ := defectsOf(f); !isPowerLaw(defects) {
			t.Errorf("a %s has the defects %v", name, defects)
		}
	}
	const width = 1e-4
	defects, longest := defectsOf(func(s float64) float64 { return math.Tanh(s / width) })
	got := longest * halfPeak(defects) / frontSpan
	if isPowerLaw(defects) || !isSmoothFront(defects) || got < width/2 || got > 2*width {
		t.Errorf("a front has the width %v and the defects %v", got, defects)
	}
}

func TestRisingFindsTheEdgeOfAThinStrip(t *testing.T) {
	strip := func(s float64) float64 { return math.Abs(s-0.3) - 1e-6 }
	if got := rising(strip, 1, 1e-15); !(math.Abs(got-0.300001) < 1e-14) {
		t.Errorf("got %v", got)
	}
	if got := rising(func(s float64) float64 { return -s }, 1, 1e-15); !math.IsNaN(got) {
		t.Errorf("a falling function rises at %v", got)
	}
}
