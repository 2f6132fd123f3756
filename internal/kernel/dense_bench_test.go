package kernel

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/mat"
)

func randomDense(rows, cols int) Matrix {
	rng := rand.New(rand.NewPCG(uint64(rows), uint64(cols)))
	return tabulate(rows, cols, func(_, _ int) float64 { return rng.NormFloat64() })
}

// benchmarkFlops reports the rate of a call that takes the given number of operations.
func benchmarkFlops(b *testing.B, name string, flops int64, call func()) {
	b.Run(name, func(b *testing.B) {
		b.ReportAllocs()
		call()
		for b.Loop() {
			call()
		}
		b.ReportMetric(float64(flops)*float64(b.N)/float64(b.Elapsed().Nanoseconds()), "GFLOP/s")
	})
}

func BenchmarkProducts(b *testing.B) {
	for _, s := range [][3]int{{12, 12, 256}, {30, 30, 300}, {30, 300, 30}, {500, 64, 25}, {500, 36, 16}, {24, 60, 60}, {841, 841, 841}} {
		rows, depth, cols := s[0], s[1], s[2]
		c, x, y := NewMatrix(rows, cols), randomDense(rows, depth), randomDense(depth, cols)
		xT, yT := transposed(x), transposed(y)
		shape, flops := fmt.Sprintf("/%dx%dx%d", rows, depth, cols), int64(2*rows*depth*cols)
		benchmarkFlops(b, "Mul"+shape, flops, func() { Mul(c, x, y) })
		benchmarkFlops(b, "TMul"+shape, flops, func() { TMul(c, xT, y) })
		benchmarkFlops(b, "AddMulT"+shape, flops, func() { AddMulT(c, 1, x, yT) })
	}
}

func BenchmarkMatrixVector(b *testing.B) {
	const n = 841
	a, x, y := randomDense(n, n), randomDense(1, n).Data, make([]float64, n)
	benchmarkFlops(b, "MulVec", 2*n*n, func() { MulVec(y, a, x) })
	benchmarkFlops(b, "TMulVec", 2*n*n, func() { TMulVec(y, a, x) })
}

func BenchmarkGram(b *testing.B) {
	const n, m, flops = 841, 10000, 841 * 842 * 10000
	a, c := randomDense(n, m), NewMatrix(n, n)
	benchmarkFlops(b, "kernel", flops, func() { AddGram(1, c, a) })
	benchmarkFlops(b, "threads=2", flops, func() { AddGram(2, c, a) })
	for _, width := range []int{512, 1000} {
		chunk := randomDense(n, width)
		benchmarkFlops(b, fmt.Sprint("chunk=", width), flops/m*int64(width), func() { AddGram(1, c, chunk) })
	}
	// Dsyrk, under SymOuterK, uses one thread.
	jacobian, gram := mat.NewDense(m, n, transposed(a).Data), mat.NewSymDense(n, nil)
	benchmarkFlops(b, "gonum", flops, func() { gram.SymOuterK(1, jacobian.T()) })
}

// BenchmarkLQ includes the copy of each chunk. Operations are counted as for a QR
// of the whole matrix, which takes fewer than the streaming form.
func BenchmarkLQ(b *testing.B) {
	const m = 10000
	for _, s := range [][3]int{{841, 841, 500}, {841, 841, 1000}, {242, 241, 250}, {242, 241, 1000}, {602, 241, 500}, {500, 13, 500}} {
		n, k, width := s[0], s[1], s[2]
		l, source, chunk := NewMatrix(n, k), randomDense(n, width), NewMatrix(n, width)
		flops := 2*int64(k*k)*int64(m-k/3) + 2*int64((n-k)*k)*int64(2*m-k)
		for _, threads := range []int{1, 2} {
			benchmarkFlops(b, fmt.Sprintf("n=%d/k=%d/chunk=%d/threads=%d", n, k, width, threads), flops, func() {
				l.Clear()
				for range m / width {
					chunk.CopyFrom(source)
					FoldLQ(threads, l, chunk)
				}
			})
		}
	}
}

func BenchmarkCholesky(b *testing.B) {
	for _, n := range []int{400, 841, 2000, 4000} {
		a, l := tabulate(n, n, func(i, j int) float64 { return float64(1 + min(i, j)) }), NewMatrix(n, n)
		for _, threads := range []int{1, 2} {
			benchmarkFlops(b, fmt.Sprintf("n=%d/threads=%d", n, threads), int64(n*n)*int64(n)/3, func() {
				for i := range n {
					copy(l.Row(i), a.Row(i)[:i+1])
				}
				Cholesky(threads, l)
			})
		}
	}
}

func BenchmarkParallel(b *testing.B) {
	b.ReportAllocs()
	for b.Loop() {
		Parallel(2, 8, func(_, _ int) {})
	}
}
