package vpinn_test

import (
	"context"
	"fmt"
	"runtime"
	"testing"

	"github.com/hpvpinn/hpvpinn/vpinn"
	"github.com/hpvpinn/hpvpinn/vpinn/cases"
	"github.com/hpvpinn/hpvpinn/vpinn/options"
)

// benchmarkCase runs a built-in case on one thread and on two.
func benchmarkCase(b *testing.B, label, name string, flags options.Values, run func(*testing.B, *vpinn.Problem, vpinn.Settings)) {
	file, err := cases.Load(name)
	if err != nil {
		b.Fatal(err)
	}
	request, err := options.New(file, flags)
	if err != nil {
		b.Fatal(err)
	}
	problem, settings, err := request.Build()
	if err != nil {
		b.Fatal(err)
	}
	for settings.Threads = 1; settings.Threads <= min(2, runtime.NumCPU()); settings.Threads++ {
		b.Run(fmt.Sprintf("%s/threads=%d", label, settings.Threads), func(b *testing.B) {
			b.ReportAllocs()
			run(b, problem, *settings)
		})
	}
}

// timeSteps times b.N optimiser steps without the set-up and the checks, in solves
// too short for a periodic check.
func timeSteps(b *testing.B, problem *vpinn.Problem, settings vpinn.Settings) {
	const mostSteps = 10
	b.StopTimer()
	for left := b.N; left > 0; left -= mostSteps {
		settings.Iters = 1 + min(left, mostSteps)
		settings.Progress = func(step vpinn.Step) {
			switch step.Iteration {
			case 1:
				b.StartTimer()
			case settings.Iters:
				b.StopTimer()
			}
		}
		res, err := vpinn.Solve(context.Background(), problem, &settings)
		if err != nil {
			b.Fatal(err)
		}
		if res.Iterations < settings.Iters {
			b.Fatalf("the solve ended after %d steps", res.Iterations)
		}
	}
}

func BenchmarkStep(b *testing.B) {
	benchmarkCase(b, "adam/shallow", "task3", options.Values{"preset": "paper", "optimizer": "adam"}, timeSteps)
	benchmarkCase(b, "adam/deep", "task5", options.Values{"preset": "paper", "trial": "mlp:tanh", "tau": "5e-4"}, timeSteps)
	benchmarkCase(b, "lm/ridge", "task3", options.Values{"trial": "ridge", "width": "60", "tol": "1e-12"}, timeSteps)
	benchmarkCase(b, "lm/mlp", "task6", options.Values{"trial": "mlp"}, timeSteps)
}

// BenchmarkSolve times default settings, with no exact solution to compare with.
func BenchmarkSolve(b *testing.B) {
	for _, name := range []string{"task5", "task6"} {
		benchmarkCase(b, name, name, nil, func(b *testing.B, problem *vpinn.Problem, settings vpinn.Settings) {
			hidden := *problem
			hidden.Elsewhere, hidden.Exact = []vpinn.Condition{vpinn.Dirichlet(problem.Exact)}, nil
			for b.Loop() {
				if _, err := vpinn.Solve(context.Background(), &hidden, &settings); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
