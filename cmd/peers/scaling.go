package main

import (
	"fmt"

	"github.com/hpvpinn/hpvpinn/vpinn/options"
)

// threads compares two threads with one, and the vector kernels with portable Go.
func (b *bench) threads() error {
	lmSteps := func(problem, trial string) job {
		return job{Problem: problem, Flags: options.Values{"trial": trial, "iters": "8"}, Steps: true}
	}
	whole := job{Problem: "task6"}
	for _, c := range []struct {
		work, accuracy string
		job            job
		least          float64
	}{
		{"LM step, Task 3, ridge", "loss %.6g", lmSteps("task3", "ridge"), 1.7},
		{"LM step, Task 6, mlp", "loss %.6g", lmSteps("task6", "mlp"), 1.7},
		{"Adam step, Task 3, 841 parameters", "loss %.6g", collocation.with("iters", "60"), 1.7},
		{"Adam step, Task 5, tanh 7×30", "loss %.6g", variational.with("iters", "20"), 1.7},
		{"Task 6, whole solve", "%.1e", whole, 1.5},
		{"hemker, whole solve", "estimate %.1e", job{Problem: "hemker"}, 1.6},
	} {
		two := c.job
		two.Threads = 2
		runs, err := b.interleave(two.run, c.job.run)
		if err != nil {
			return err
		}
		if runs[0][0].Accuracy != runs[1][0].Accuracy {
			return fmt.Errorf("%s: the result depends on the threads", c.work)
		}
		b.add(duration, row{c.work + ", two threads", "One thread", runs[0], runs[1], c.accuracy, target{least: c.least}})
	}
	portable := whole
	portable.Purego = true
	runs, err := b.interleave(whole.run, portable.run)
	if err != nil {
		return err
	}
	b.add(duration, row{"Task 6, whole solve", "-tags purego", runs[0], runs[1], "%.1e", target{least: 4}})
	return nil
}

// size compares steps of the 841-parameter network on 10,400 points and on ten times as many.
func (b *bench) size() error {
	for _, c := range []struct{ name, optimizer, iters string }{{"Adam", "adam", "20"}, {"LM", "lm", "2"}} {
		flags := options.Values{"preset": "paper", "optimizer": c.optimizer, "iters": c.iters}
		small := job{Problem: "task3", Flags: flags, Steps: true}
		large := small
		large.Points = 100000
		runs, err := b.interleave(small.run, large.run)
		if err != nil {
			return err
		}
		add := func(m measure, what string, t target) {
			b.add(m, row{c.name + " on 10,400 points, " + what, "104,000 points", runs[0], runs[1], "loss %.3g", t})
		}
		add(duration, "time per step", target{most: 11})
		add(memory, "peak memory", target{most: 10})
		b.note("%s allocates %.0f bytes in a median step on 10,400 points, and %.0f on 104,000.",
			c.name, runs[0][0].Allocated, runs[1][0].Allocated)
	}
	b.note("Peak memory is all that the Go runtime took from the system during the solve.")
	return nil
}

// evenMesh is Task 1 by elements of one degree, on so many cells per axis.
func evenMesh(cells, degree string) job {
	return job{Problem: "task1", Flags: options.Values{"cells": cells, "degree": degree}}
}

// cells compares elements on an even mesh and on one with ten times the cells.
func (b *bench) cells() error {
	runs, err := b.interleave(evenMesh("38", "4").run, evenMesh("120", "4").run)
	if err != nil {
		return err
	}
	add := func(m measure, what string, t target) {
		b.add(m, row{"Task 1, degree 4 on 38×38 cells, " + what, "120×120 cells", runs[0], runs[1], "%.1e", t})
	}
	add(duration, "time", target{most: 15})
	add(memory, "peak memory", target{most: 12})
	b.note("A solve with --cells includes its check against an adaptive reference.")
	return nil
}

// millions measures a solve with two million unknowns.
func (b *bench) millions() error {
	runs, err := b.interleave(evenMesh("158", "8").run)
	if err != nil {
		return err
	}
	seconds := formatSeconds(duration.median(runs[0]))
	work := fmt.Sprintf("Task 1, degree 8 on 158×158 cells (%s, %s), peak memory", runs[0][0].Setup, seconds)
	b.addLimit(memory, work, runs[0], "%.1e", 4e9)
	return nil
}
