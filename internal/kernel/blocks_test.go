package kernel

import (
	"math/rand/v2"
	"testing"
)

func TestBlockOperations(t *testing.T) {
	rng := rand.New(rand.NewPCG(11, 1))
	for _, rows := range []int{1, 2, 5} {
		for cols := 1; cols < 20; cols++ {
			a, b, w := randomView(rng, rows, cols), randomView(rng, rows, cols), randomView(rng, 1, rows).Row(0)
			check := func(what string, do func(dst Matrix), want func(i, j int) float64) {
				dst := cloneMatrix(a)
				do(dst)
				checkGuards(t, dst)
				checkMatrix(t, what, dst, tabulate(rows, cols, want), 0)
			}
			check("CopyFrom", func(dst Matrix) { dst.CopyFrom(b) }, b.At)
			check("Add", func(dst Matrix) { dst.Add(b) }, func(i, j int) float64 { return a.At(i, j) + b.At(i, j) })
			check("ScaleRows", func(dst Matrix) { ScaleRows(dst, w, b) }, func(i, j int) float64 { return w[i] * b.At(i, j) })

			src, dst := randomView(rng, 3, rows*cols), randomView(rng, rows, 3*cols)
			Interleave(dst, src)
			checkGuards(t, dst)
			checkMatrix(t, "Interleave", dst, tabulate(rows, 3*cols, func(i, j int) float64 { return src.At(j/cols, i*cols+j%cols) }), 0)
			checkMatrix(t, "Every", a.Every(0, 2), tabulate((rows+1)/2, cols, func(i, j int) float64 { return a.At(2*i, j) }), 0)
		}
	}
}
