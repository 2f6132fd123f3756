package kernel

import (
	"math"
	"math/rand/v2"
	"testing"
)

// randomDefinite returns a positive definite matrix with NaN above the diagonal.
func randomDefinite(rng *rand.Rand, n int) Matrix {
	a, root := randomView(rng, n, n), randomView(rng, n, 2*n)
	MulT(a, root, root)
	fillUpper(a, math.NaN())
	return a
}

func TestCholeskyFactorsAndSolves(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 1))
	for _, n := range []int{0, 1, 2, 23, 24, 25, 50, 96, 97, 131, 389} {
		a := randomDefinite(rng, n)
		l, threaded := cloneMatrix(a), cloneMatrix(a)
		if !Cholesky(1, l) || !Cholesky(3, threaded) {
			t.Fatalf("n = %d: refused", n)
		}
		checkGuards(t, l)
		factor := lowerPart(l)
		checkMatrix(t, "three threads", lowerPart(threaded), factor, 0)
		checkMatrix(t, "L·Lᵀ", lowerPart(timesTranspose(factor, factor)), lowerPart(a), 1e-14*float64(n))

		fillUpper(l, math.NaN())
		want := randomView(rng, 1, n)
		x := timesTranspose(want, factor)
		SolveLower(l, x.Data)
		checkMatrix(t, "SolveLower", x, want, 1e-13)
		x = timesTranspose(want, transposed(factor))
		SolveLowerT(l, x.Data)
		checkMatrix(t, "SolveLowerT", x, want, 1e-13)
	}
}

func TestCholeskyRefuses(t *testing.T) {
	good := randomDefinite(rand.New(rand.NewPCG(2, 2)), 130)
	for _, at := range [][2]int{{0, 0}, {5, 2}, {60, 60}, {129, 0}, {129, 100}, {129, 129}} {
		for _, v := range []float64{-1e4, math.NaN(), math.Inf(1), math.Inf(-1)} {
			a := cloneMatrix(good)
			a.Set(at[0], at[1], v)
			if Cholesky(2, a) {
				t.Errorf("accepted %v at %v", v, at)
			}
		}
	}
	if Cholesky(1, View(2, 2, []float64{1, 1, 1, 1})) {
		t.Error("accepted a singular matrix")
	}
}
