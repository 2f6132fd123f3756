package main

import (
	"fmt"
	"math"
	"time"

	"github.com/hpvpinn/hpvpinn/internal/kernel"
)

// The size of the Jacobian, and the columns that each call of FoldLQ takes.
const denseParams, densePoints, denseChunk = 841, 10000, 1000

// sameWork is the relative difference, from rounding alone, that is allowed between the results of two sides.
const sameWork = 1e-10

// denseJacobian returns the matrix that dense.py also builds.
func denseJacobian() kernel.Matrix {
	jacobian := kernel.NewMatrix(denseParams, densePoints)
	for p := range denseParams {
		for i := range densePoints {
			jacobian.Set(p, i, math.Sin(float64((p+1)*(i+1)%10007)))
		}
	}
	return jacobian
}

// triangleSum returns Σ|aᵢⱼ| over the lower triangle, a number that depends on the whole result.
func triangleSum(a kernel.Matrix) (sum float64) {
	for p := range denseParams {
		for _, v := range a.Row(p)[:p+1] {
			sum += math.Abs(v)
		}
	}
	return sum
}

// dense compares JᵀJ and QR with OpenBLAS.
func (b *bench) dense() error {
	jacobian := denseJacobian()
	result, chunk := kernel.NewMatrix(denseParams, denseParams), kernel.NewMatrix(denseParams, denseChunk)
	for _, c := range []struct {
		work, routine string
		target        target
		run           func()
	}{
		{"JᵀJ", "dsyrk", target{least: 0.85}, func() { kernel.AddGram(1, result, jacobian) }},
		{"QR", "dgeqrf", target{least: 0.7}, func() {
			for i := 0; i < densePoints; i += denseChunk {
				chunk.CopyFrom(jacobian.Slice(0, denseParams, i, i+denseChunk))
				kernel.FoldLQ(1, result, chunk)
			}
		}},
	} {
		runs, err := b.interleave(func() (sample, error) {
			result.Clear()
			start := time.Now()
			c.run()
			seconds := time.Since(start).Seconds()
			return sample{Seconds: seconds, Accuracy: triangleSum(result)}, nil
		}, func() (sample, error) {
			return b.python.call(request{"call": "factor", "routine": c.routine, "rows": densePoints, "cols": denseParams})
		})
		if err != nil {
			return err
		}
		if ours, theirs := runs[0][0].Accuracy, runs[1][0].Accuracy; !(math.Abs(ours/theirs-1) < sameWork) {
			return fmt.Errorf("%s: the entries sum to %g, and those of %s to %g", c.work, ours, c.routine, theirs)
		}
		b.add(duration, row{c.work + ", 10,000×841", runs[1][0].Setup + " " + c.routine, runs[0], runs[1], "Σ abs %.10g", c.target})
	}
	return nil
}
