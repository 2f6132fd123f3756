// Package optim minimises sums of squares. A minimiser sees only residuals and
// their derivatives, block by block, so the Jacobian is never stored. Results do
// not depend on the number of threads.
//
// Start at [Problem] and [Method]. The methods are [LM], which is the default of the solver,
// [Adam], [LBFGS] and [AdamLBFGS].
package optim

import (
	"context"

	"github.com/hpvpinn/hpvpinn/internal/kernel"
)

// Matrix is a row-major view: element (i, j) is Data[i*Stride+j], and Row(i) is row i.
type Matrix = kernel.Matrix

// Problem is a vector of residuals r(x), cut into blocks. The loss is Σ r².
type Problem interface {
	// Blocks returns the index of each block's first residual, then their total.
	Blocks() []int
	// NewWorker returns a worker for use by one goroutine.
	NewWorker() Worker
}

// Worker evaluates blocks. Jacobian and Pullback refer to the block of the latest Residual.
type Worker interface {
	// Load sets x, which the caller leaves unchanged until the next Load.
	Load(x []float64)
	Residual(dst []float64, block int)
	// Jacobian sets dst[p][i] = ∂r[i]/∂x[p]. dst has a row per parameter, or
	// only a row per linear coefficient.
	Jacobian(dst Matrix)
	// Pullback adds Σᵢ v[i]·∂r[i]/∂x[p] to grad[p].
	Pullback(grad, v []float64)
}

// Method is a minimiser.
type Method interface {
	// Minimize starts from x, which it leaves unchanged.
	Minimize(ctx context.Context, p Problem, x []float64, o Options) Result
	// IsGaussNewton reports whether each step solves a linearised least-squares problem, as that of LM does.
	// Only such a method reaches the minimum on one mesh in a few steps, so the solver refines meshes and
	// spaces for no other. A Method that wraps another should give the answer of that one.
	IsGaussNewton() bool
	String() string
}

// Options steers one minimisation.
type Options struct {
	Iters   int // the most steps to take
	Threads int
	// Linear is the number of leading parameters in which r is affine.
	Linear int
	// Curved says that r is only nearly affine in those parameters.
	Curved bool
	// StepScale, if not nil, gives each parameter's natural step length, for LM.
	StepScale func(dst, x []float64)
	// Gram, if not nil, is a faster way to JᵀJ of a wholly linear problem. It adds
	// the lower triangle to dst, with row i for parameter order[i].
	Gram func(ctx context.Context, dst Matrix) (order []int)
	// Damping is Result.Damping of an earlier run to go on from, for LM.
	Damping float64
	// Stall says when LM gives up. The zero value waits until it gains next to nothing.
	Stall StallRule
	// Redraw, if not nil, changes the problem before each step, for Adam. Losses
	// then do not compare, and the latest finite state counts as the best.
	Redraw func()
	// Monitor, if not nil, sees the best state after each step, and returns true to stop.
	Monitor func(best Result) bool
}

// Result is the best finite state of a minimisation.
type Result struct {
	X          []float64
	Loss       float64 // +Inf if no state was finite
	Iterations int
	Damping    float64
	Stop       Stop
}

// Stop says why a minimisation ended.
type Stop string

// The reasons to stop.
const (
	Requested Stop = "requested"  // by Monitor
	Budget    Stop = "iterations" // Iters steps were taken
	Stalled   Stop = "stalled"    // no step lowers the loss to speak of
	Solved    Stop = "solved"     // a linear problem is at its minimum
	Diverged  Stop = "not finite"
	Cancelled Stop = "cancelled" // by the context
)
