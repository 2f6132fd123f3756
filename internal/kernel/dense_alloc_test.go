//go:build !race

// Under the race detector a sync.Pool drops items on purpose.

package kernel

import "testing"

func TestDenseCallsDoNotAllocate(t *testing.T) {
	const n, m = 150, 200
	a, b, c := randomDense(n, m), NewMatrix(n, m), NewMatrix(n, n)
	for threads := 1; threads <= 2; threads++ {
		allocations := testing.AllocsPerRun(20, func() {
			MulT(c, a, a)
			TMul(b, c, a)
			AddGram(threads, c, a)
			Cholesky(threads, c)
			FoldLQ(threads, c, b)
			SolveLower(c, b.Row(0)[:n])
			TMulVec(b.Row(1), a, c.Row(0))
		})
		if allocations != 0 {
			t.Errorf("%d threads: %v allocations per run", threads, allocations)
		}
	}
}
