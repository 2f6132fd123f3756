package cli

import (
	"math"
	"testing"
)

func TestTheMemoryLimitFollowsALargeHeap(t *testing.T) {
	const none, large = math.MaxInt64, 4 << 30
	if got := memoryLimit(1<<20, none); got != leastMemoryLimit {
		t.Errorf("a small heap gets %d", got)
	}
	if got := memoryLimit(large, none); got <= large || got > large*1.25 {
		t.Errorf("a large heap gets %d", got)
	}
	if got := memoryLimit(large, 1<<20); got != 1<<20 {
		t.Errorf("the user's limit became %d", got)
	}
}
