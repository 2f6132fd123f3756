package forms

import (
	"math"
	"testing"

	"github.com/hpvpinn/hpvpinn/supg"
)

func TestLargestTauIsAHundredCrossingsOfTheQuickerAxis(t *testing.T) {
	if got := largestTau(supg.Local{B: []float64{-4, 1}, H: []float64{1, 0.125}}); got != 12.5 {
		t.Errorf("got %v", got)
	}
	if got := largestTau(supg.Local{B: []float64{0}, H: []float64{1}}); !math.IsInf(got, 1) {
		t.Errorf("without a flow it is %v", got)
	}
}

// The values are linear along the slow axis, and alternate by ±1 along the fast one.
func TestRoughnessSeesOnlyWhatVariesFastAlongItsAxis(t *testing.T) {
	values := []float64{1, -1, 1, 6, 4, 6, 11, 9, 11}
	if slow, fast := squaredDifferences(values, 3, 3), squaredDifferences(values, 3, 1); slow != 0 || fast != 3 {
		t.Errorf("got %v and %v, want 0 and 3", slow, fast)
	}
}
