package kernel

import (
	"runtime"
	"sync/atomic"
	"testing"
)

func TestParallelRunsEachTaskOnce(t *testing.T) {
	for _, threads := range []int{0, 1, 2, 7} {
		for _, tasks := range []int{0, 1, 2, 100} {
			busy, runs := make([]atomic.Bool, max(threads, 1)), make([]int, tasks)
			Parallel(threads, tasks, func(worker, task int) {
				if busy[worker].Swap(true) {
					t.Errorf("worker %d runs two tasks at once", worker)
				}
				runtime.Gosched()
				var inner atomic.Int64
				Parallel(2, 3, func(_, _ int) { inner.Add(1) })
				runs[task] += int(inner.Load())
				busy[worker].Store(false)
			})
			for task, n := range runs {
				if n != 3 {
					t.Errorf("%d threads: task %d of %d counted %d inner tasks, want 3", threads, task, tasks, n)
				}
			}
		}
	}
}

func TestParallelPassesOnAPanic(t *testing.T) {
	for culprit := range 2 {
		// Each task waits for the other, so both workers take one.
		var started atomic.Int64
		got := panicOf(func() {
			Parallel(2, 2, func(worker, _ int) {
				for started.Add(1); started.Load() < 2; {
					runtime.Gosched()
				}
				if worker == culprit {
					panic("failed")
				}
			})
		})
		if got != "failed" {
			t.Errorf("worker %d panicked, and the caller got %v", culprit, got)
		}
	}
}
