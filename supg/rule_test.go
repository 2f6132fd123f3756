package supg_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/supg"
)

func Example() {
	at := supg.Local{Eps: 1e-8, B: []float64{2, 0}, H: []float64{0.1, 0.1}, Tests: 5}
	fmt.Printf("%.3g\n", supg.Auto{}.Tau(at))
	// Output: 0.001
}

func TestAutoFollowsItsFormula(t *testing.T) {
	for _, eps := range []float64{1e-9, 1e-3, 0.1, 5} {
		// b = (3, 4) leaves a cell of 0.3 × 0.2 through its top, after a length of 0.25.
		const speed, h, p2 = 5, 0.25, 9
		peclet := speed * h / (2 * eps * p2)
		want := h / (2 * speed * p2) * (1/math.Tanh(peclet) - 1/peclet)
		if got := (supg.Auto{}).Tau(supg.Local{Eps: eps, B: []float64{3, -4}, H: []float64{0.3, 0.2}, Tests: 3}); math.Abs(got/want-1) > 1e-9 {
			t.Errorf("ε = %g: got %v, want %v", eps, got, want)
		}
	}
}

func TestAutoIsContinuousAtRest(t *testing.T) {
	tau := func(b float64) float64 {
		return supg.Auto{}.Tau(supg.Local{Eps: 0.1, B: []float64{b}, H: []float64{0.5}, Tests: 2})
	}
	if want := 0.25 / (12 * 0.1 * 16); math.Abs(tau(0)/want-1) > 1e-12 || math.Abs(tau(1e-9)/want-1) > 1e-12 {
		t.Errorf("got %v and %v, want %v", tau(0), tau(1e-9), want)
	}
}

func TestLearnedStartsAtAutoAndSharedIsThePublishedForm(t *testing.T) {
	at := supg.Local{Eps: 1e-8, B: []float64{2, 3}, H: []float64{0.1, 0.1}, Tests: 5}
	square, point := mesh.Rect(0, 1, 0, 1), []float64{0.01, 0.5}
	tau := func(l supg.Learned, n float64) float64 {
		share, _ := l.Share(n)
		return share * l.Ceiling(at, square, point)
	}
	if got, want := tau(supg.Learned{}, 0), (supg.Auto{}).Tau(at); math.Abs(got/want-1) > 1e-14 {
		t.Errorf("own model: got %v, want %v", got, want)
	}
	if got, want := tau(supg.Learned{Shared: true}, 1), math.Tanh(0.5)/(1+1/math.E); math.Abs(got/want-1) > 1e-14 {
		t.Errorf("shared: got %v, want %v", got, want)
	}
}
