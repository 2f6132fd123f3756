package cli

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

const (
	// leastMemoryLimit leaves a solve of ordinary size to the collector's own pace.
	leastMemoryLimit = 900 << 20
	// garbageShare is the garbage that a larger heap may hold, as a share of its live data.
	garbageShare = 0.15
)

// limitGarbage keeps a large heap from growing to twice its live data, as it would by default.
// It never raises the user's GOMEMLIMIT. A limit below the live data would keep the collector running
// all the time, so the limit is set anew after each collection, by the cleanup of an object that is garbage at once.
func limitGarbage(usersLimit int64) {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetMemoryLimit(memoryLimit(live[0].Value.Uint64(), usersLimit))
	runtime.AddCleanup(new(*int), limitGarbage, usersLimit)
}

// memoryLimit returns the limit, in bytes, for a heap with so much live data.
func memoryLimit(live uint64, usersLimit int64) int64 {
	return min(usersLimit, max(leastMemoryLimit, int64((1+garbageShare)*float64(live))))
}
