package num

import (
	"math"
	"testing"
)

func TestStandInsAreFiniteAndCanBeUndone(t *testing.T) {
	for _, c := range [][2]float64{
		{Clamp(2), 2}, {Clamp(math.Inf(-1)), math.Inf(-1)}, {Clamp(math.NaN()), math.Inf(1)},
		{Relative(1, 4), 0.25}, {Relative(0, 0), 0}, {Relative(1, 0), math.Inf(1)}, {Relative(math.NaN(), 1), math.Inf(1)},
	} {
		if !Finite(c[0]) || Unclamp(c[0]) != c[1] {
			t.Errorf("%g stands for %g, want %g", c[0], Unclamp(c[0]), c[1])
		}
	}
}

func TestLargestIgnoresSignsButNotNaN(t *testing.T) {
	if Largest(nil) != 0 || Largest([]float64{1, -3, 2}) != 3 || !math.IsNaN(Largest([]float64{1, math.NaN(), math.Inf(1)})) {
		t.Error("want 0 for no values, the largest magnitude, and NaN if there is one")
	}
}
