package vpinn_test

import (
	"runtime/debug"
	"testing"
)

// TestMain collects garbage less often, since these tests make many short solves and have a limit of time.
func TestMain(m *testing.M) {
	debug.SetGCPercent(400)
	debug.SetMemoryLimit(2 << 30)
	m.Run()
}
