package radau

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"
)

func TestTwoStagesAreTheClassicalMethod(t *testing.T) {
	tableau := New(2)
	got := slices.Concat(tableau.Nodes, tableau.Slopes.Data, []float64{tableau.Shift()})
	// Butcher's c is (1/3, 1), and his A is [5/12 −1/12; 3/4 1/4], with the determinant 1/6.
	want := []float64{-1.0 / 3, 1, 1.5, 0.5, -4.5, 2.5, math.Sqrt(6)}
	if !slices.EqualFunc(got, want, func(a, b float64) bool { return math.Abs(a-b) < 1e-14 }) {
		t.Errorf("%v, want %v", got, want)
	}
}

// decay returns u(1) after one step on u′ = −rate·u from u(0) = 1.
func decay(t *testing.T, tableau *Tableau, rate float64) float64 {
	q := len(tableau.Nodes)
	a := mat.NewDense(q, q, slices.Clone(tableau.Slopes.Data))
	for i := range q {
		a.Set(i, i, a.At(i, i)+rate)
	}
	var changes mat.VecDense
	if err := changes.SolveVec(a, mat.NewVecDense(q, slices.Repeat([]float64{-rate}, q))); err != nil {
		t.Fatal(err)
	}
	return 1 + changes.AtVec(q-1)
}

func TestStepsAreAccurateAndLStable(t *testing.T) {
	for _, q := range []int{6, 8} {
		tableau := New(q)
		if got := decay(t, tableau, 1); !(math.Abs(got-1/math.E) < 1e-11) {
			t.Errorf("%d stages: %v for 1/e", q, got)
		}
		if got := decay(t, tableau, 1e9); !(math.Abs(got) < 1e-8) {
			t.Errorf("%d stages leave %g of a stiff mode", q, got)
		}
	}
}

func TestLagrangeInterpolates(t *testing.T) {
	const at = -0.9
	tableau, sum := New(6), 0.0
	for i, node := range tableau.Nodes {
		sum += math.Pow(node, 5) * tableau.Lagrange(i, at)
	}
	if !(math.Abs(sum-math.Pow(at, 5)) < 1e-14) {
		t.Errorf("%v for %v", sum, math.Pow(at, 5))
	}
}
