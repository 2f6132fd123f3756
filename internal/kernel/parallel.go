package kernel

import (
	"sync"
	"sync/atomic"
)

// Parallel calls do once for each task in [0, tasks), on up to threads
// goroutines, and returns when all calls have. Tasks start in increasing order.
// Calls that overlap have different values of worker, which is in [0, threads).
// After a panic no new task starts, and the panic reaches the caller.
func Parallel(threads, tasks int, do func(worker, task int)) {
	threads = min(threads, tasks)
	if threads <= 1 {
		for task := range tasks {
			do(0, task)
		}
		return
	}
	t := teams.Get().(*team)
	t.do, t.tasks = do, int64(tasks)
	t.next.Store(0)
	t.workers.Store(0)
	t.running.Add(threads)
	for range threads - 1 {
		go t.start()
	}
	t.work()
	t.running.Wait()
	failure := t.failure.Swap(nil)
	t.do = nil
	teams.Put(t)
	if failure != nil {
		panic(*failure)
	}
}

// team is the state of one call of Parallel.
type team struct {
	do            func(worker, task int)
	tasks         int64
	next, workers atomic.Int64
	running       sync.WaitGroup
	failure       atomic.Pointer[any]
	start         func() // work, bound once so that a go statement allocates nothing
}

var teams = sync.Pool{New: func() any {
	t := new(team)
	t.start = t.work
	return t
}}

func (t *team) work() {
	defer func() {
		if r := recover(); r != nil {
			failure := r // a copy, so that only a panic allocates
			t.failure.CompareAndSwap(nil, &failure)
			t.next.Store(t.tasks)
		}
		t.running.Done()
	}()
	worker := int(t.workers.Add(1) - 1)
	for task := t.next.Add(1) - 1; task < t.tasks; task = t.next.Add(1) - 1 {
		t.do(worker, int(task))
	}
}
