package cli

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// limitGarbage keeps a large heap from growing to twice what is live, as it would by default. The
// limit is set anew after each collection, since one below the live heap would keep the collector running.
func limitGarbage(usersLimit int64) {
	const least, spare = 900 << 20, 0.15 // bytes; of the live heap
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetMemoryLimit(min(usersLimit, max(least, int64((1+spare)*float64(live[0].Value.Uint64())))))
	runtime.AddCleanup(new(*int), limitGarbage, usersLimit)
}
