//go:build !race

package formula

import "testing"

// The race detector makes sync.Pool drop items on purpose, so this test is left out under it.
func TestCallsAllocateNothing(t *testing.T) {
	for name, f := range programs(t) {
		if n := testing.AllocsPerRun(1000, func() { f(1, 2) }); n != 0 {
			t.Errorf("%s: %v allocations", name, n)
		}
	}
}
