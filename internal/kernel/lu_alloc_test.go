//go:build !race

// Under the race detector a sync.Pool drops items on purpose.

package kernel

import "testing"

func TestLUDoesNotAllocate(t *testing.T) {
	const k, n = 81, 121
	a, lu, pivots := randomDense(k, n), NewMatrix(k, n), make([]int32, k)
	allocations := testing.AllocsPerRun(20, func() {
		lu.CopyFrom(a)
		FactorLU(lu, pivots)
		SolveLU(lu, pivots, a.Row(0)[:k])
	})
	if allocations != 0 {
		t.Errorf("%v allocations per run", allocations)
	}
}
