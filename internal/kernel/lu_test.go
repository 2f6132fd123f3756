package kernel

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"
)

func TestLUFactorsAndSolves(t *testing.T) {
	rng := rand.New(rand.NewPCG(7, 1))
	for _, k := range []int{0, 1, 2, 3, 5, 8, 9, 12, 13, 25, 59, 60, 61, 81, 190} {
		for _, n := range []int{k, k + 1, k + k/2, k + 19} {
			a, pivots := randomView(rng, k, n), make([]int32, k)
			if k > 1 {
				a.Set(0, 0, 0)
			}
			lu := cloneMatrix(a)
			if !FactorLU(lu, pivots) {
				t.Fatalf("%d×%d: refused", k, n)
			}
			checkGuards(t, lu)
			square, tol := a.Slice(0, k, 0, k), 1e-12*float64(k)
			checkMatrix(t, "A·A⁻¹B", timesTranspose(square, transposed(lu.Slice(0, k, k, n))), a.Slice(0, k, k, n), tol)

			want := randomView(rng, 1, k)
			x := timesTranspose(want, square)
			SolveLU(lu.Slice(0, k, 0, k), pivots, x.Data)
			checkMatrix(t, "SolveLU", x, want, 10*tol)

			l, uT := lowerPart(lu.Slice(0, k, 0, k)), lowerPart(transposed(lu.Slice(0, k, 0, k)))
			for i, p := range pivots {
				l.Set(i, i, 1)
				exchange(a.Row(i), a.Row(int(p)))
			}
			checkMatrix(t, "multipliers", l, NewMatrix(k, k), 1)
			checkMatrix(t, "L·U", timesTranspose(l, uT), square, tol/100)
		}
	}
}

func TestLURefuses(t *testing.T) {
	rng := rand.New(rand.NewPCG(7, 2))
	for _, k := range []int{1, 3, 13, 70} {
		identity := tabulate(k, k+2, func(i, j int) float64 { return max(0, 1-math.Abs(float64(i-j))) })
		pivots := make([]int32, k)
		for _, good := range []Matrix{randomView(rng, k, k+2), identity} {
			for _, at := range [][2]int{{0, 0}, {0, k - 1}, {k - 1, 0}, {k / 2, k / 3}, {k - 1, k - 1}} {
				for _, v := range []float64{math.NaN(), math.Inf(1), math.Inf(-1)} {
					a := cloneMatrix(good)
					a.Set(at[0], at[1], v)
					if FactorLU(a, pivots) {
						t.Errorf("k = %d: accepted %v at %v", k, v, at)
					}
				}
				a := cloneMatrix(good)
				clear(a.Row(at[0]))
				if FactorLU(a, pivots) {
					t.Errorf("k = %d: accepted a zero row %d", k, at[0])
				}
			}
		}
	}
}

// BenchmarkLU includes the copy of the matrix.
func BenchmarkLU(b *testing.B) {
	for _, k := range []int{1, 3, 4, 6, 8, 9, 16, 25, 49, 81, 200, 1000} {
		n := k + max(k/2, 2)
		a, lu, pivots := randomDense(k, n), NewMatrix(k, n), make([]int32, k)
		benchmarkFlops(b, fmt.Sprintf("%dx%d", k, n), int64(2*k*k)*int64(3*n-2*k)/3, func() {
			copy(lu.Data, a.Data)
			FactorLU(lu, pivots)
		})
	}
}
