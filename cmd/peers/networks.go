package main

import (
	"context"
	"fmt"
	"math"

	"github.com/hpvpinn/hpvpinn/vpinn"
	"github.com/hpvpinn/hpvpinn/vpinn/optim"
	"github.com/hpvpinn/hpvpinn/vpinn/options"
)

// The published set-ups, trained by Adam.
var (
	collocation = job{Problem: "task3", Flags: options.Values{"preset": "paper", "optimizer": "adam"}, Steps: true}
	variational = job{Problem: "task5", Flags: options.Values{"preset": "paper", "trial": "mlp:tanh", "tau": "5e-4"}, Steps: true}
)

// torchVariant is a way to write a loss in networks.py.
type torchVariant struct {
	label, name string
	chunks      int // the fastest number of parts
	target      target
}

// gradient compares a loss and gradient of the 841-parameter network. The preset's
// points are random, so the losses are compared on as many Gauss points.
func (b *bench) gradient() error {
	return b.againstTorch("Loss and gradient, 841 parameters, 10,400 points", "collocation",
		collocation, collocation.with("cells", "10").with("quad", "10"),
		torchVariant{"PyTorch, closed form", "eager", 20, target{least: 10}},
		torchVariant{"PyTorch, closed form, torch.compile", "compiled", 10, target{}},
		torchVariant{"PyTorch, nested autograd", "nested", 25, target{least: 100}})
}

// adamStep compares a step of the deep network in the weak form.
func (b *bench) adamStep() error {
	return b.againstTorch("Adam step, Task 5, tanh 7×30, 6,400 points", "variational", variational, variational,
		torchVariant{"PyTorch", "eager", 4, target{least: 2}},
		torchVariant{"PyTorch, torch.compile", "compiled", 4, target{}})
}

// againstTorch times the steps of a job. PyTorch must reach the loss of the
// reference job from the same weights, which checks its gradient too.
func (b *bench) againstTorch(work, loss string, timed, reference job, variants ...torchVariant) error {
	const steps = 8
	problem, settings, err := reference.build()
	if err != nil {
		return err
	}
	settings.Iters = 1
	start, err := vpinn.Solve(context.Background(), problem, settings)
	if err != nil {
		return err
	}
	settings.Iters = steps
	settings.Init = start.Model
	end, err := vpinn.Solve(context.Background(), problem, settings)
	if err != nil {
		return err
	}
	sides := []runner{timed.with("iters", "30").run}
	for _, v := range variants {
		sides = append(sides, func() (sample, error) {
			s, err := b.python.call(request{"call": "network", "loss": loss, "variant": v.name, "chunks": v.chunks,
				"theta": start.Theta, "rate": settings.Optimizer.(optim.Adam).Rate, "steps": steps})
			if err == nil && !(math.Abs(s.Accuracy/end.Loss-1) < sameWork) {
				err = fmt.Errorf("%s ends at the loss %g, and we at %g: the work is not the same", v.label, s.Accuracy, end.Loss)
			}
			return s, err
		})
	}
	runs, err := b.interleave(sides...)
	if err != nil {
		return err
	}
	runs[0][0].Accuracy = end.Loss
	for i, v := range variants {
		b.add(duration, row{work, v.label, runs[0], runs[i+1], "loss %.10g", v.target})
	}
	return nil
}
