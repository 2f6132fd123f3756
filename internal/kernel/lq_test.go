package kernel

import (
	"math"
	"math/rand/v2"
	"testing"
)

// checkFold folds b into l and checks that l·lᵀ + b·bᵀ is preserved, relative to
// the given size of each row, at any number of threads.
func checkFold(t *testing.T, l, b Matrix, rowSize func(i int) float64) {
	t.Helper()
	n, k := l.Rows, l.Cols
	gram := func(l, b Matrix) Matrix {
		unit := func(m Matrix) Matrix {
			return tabulate(n, m.Cols, func(i, j int) float64 { return m.At(i, j) / rowSize(i) })
		}
		l, b = unit(lowerPart(l)), unit(b)
		return plusMulT(timesTranspose(l, l), 1, b, b)
	}
	want := gram(l, b)
	fillUpper(l, guardValue)
	l3, b3 := cloneMatrix(l), cloneMatrix(b)
	FoldLQ(1, l, b)
	FoldLQ(3, l3, b3)
	checkGuards(t, l)
	checkGuards(t, b)
	fillUpper(l3, guardValue)
	checkMatrix(t, "l on three threads, and its upper triangle", l, l3, 0)
	checkMatrix(t, "b on three threads", b, b3, 0)
	b.Slice(0, k, 0, b.Cols).Clear()
	checkMatrix(t, "l·lᵀ + b·bᵀ", gram(l, b), want, 2e-14*float64(k+b.Cols))
}

func TestFoldLQPreservesTheGramMatrix(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 1))
	one := func(int) float64 { return 1 }
	for _, s := range [][3]int{
		{0, 0, 3}, {4, 0, 3}, {4, 2, 0}, {1, 1, 1}, {5, 5, 2}, {24, 24, 30}, {25, 24, 7}, {90, 89, 1},
		{90, 89, 3}, {200, 13, 257}, {130, 77, 500}, {50, 49, 1301},
	} {
		n, k, m := s[0], s[1], s[2]
		checkFold(t, randomView(rng, n, k), randomView(rng, n, m), one)
		l, b := randomView(rng, n, k), randomView(rng, n, m)
		l.Clear()
		for i := 0; i < n; i += 5 {
			clear(b.Row(i))
		}
		checkFold(t, l, b, one)
	}
}

func TestFoldLQTakesRowsOfAnyScale(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 2))
	sizes := []float64{1, 1e-300, 1e300, 1e-160, 1e160, 1e-90, 1e90}
	rowSize := func(i int) float64 { return sizes[i%len(sizes)] }
	l, b := randomView(rng, 60, 55), randomView(rng, 60, 40)
	for i := range l.Rows {
		Scale(l.Row(i), rowSize(i))
		Scale(b.Row(i), rowSize(i))
	}
	checkFold(t, l, b, rowSize)
}

// A fit by monomials has a condition number above 1e13. Normal equations would
// leave a residual near 1e-8.
func TestFoldLQSolvesAnIllConditionedFit(t *testing.T) {
	const k, points, chunk = 30, 1000, 125
	a := tabulate(k+1, points, func(i, j int) float64 {
		x := float64(j) / points
		if i == k {
			return math.Cos(3 * x)
		}
		return math.Pow(x, float64(i))
	})
	l, b := NewMatrix(k+1, k), cloneMatrix(a)
	for j := 0; j < points; j += chunk {
		FoldLQ(1, l, b.Slice(0, k+1, j, j+chunk))
	}
	coefficients, fit := l.Row(k), NewMatrix(1, points)
	SolveLowerT(l.Slice(0, k, 0, k), coefficients)
	TMulVec(fit.Data, a.Slice(0, k, 0, points), coefficients)
	checkMatrix(t, "fit", fit, a.Slice(k, k+1, 0, points), 1e-13)
	checkMatrix(t, "remainder", b.Slice(k, k+1, 0, points), NewMatrix(1, points), 1e-13)
}
