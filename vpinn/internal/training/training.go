// Package training is the engine of the trained trial spaces. It lays a mesh, minimises the rows
// of the weak or the strong form on it, and refines until the estimated error is within the tolerance.
//
// [NewPlan] resolves the settings once. [Train] then does a steady equation, or one in a plane of x and t:
//
//	frame.go, discretise.go   the first space, in its frame, and its mesh
//	adapt.go                  the loop: solve, estimate, mark, refine
//	stage.go, newton.go       solve
//	checker.go                estimate
//	mark.go, refine.go        mark and refine
//	continuation.go           a second try, from a larger diffusion
//
// [TrainUnsteady], in unsteady.go, does the same for a network of x, y and t. budget.go and memory.go hold the limits of both.
//
// A fault in the settings or the data is an *equation.Fault.
package training

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/elements"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/equation"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/estimate"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/forms"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/survey"
	"github.com/hpvpinn/hpvpinn/vpinn/optim"
)

// Task is an equation to be trained on.
type Task struct {
	Equation *equation.Equation
	// Init, if not nil, is a function to go on from. It stands if training finds none better.
	Init *Function
	// WarmStart, if it fits, replaces the random parameters of a new network.
	WarmStart []float64
	Observer  Observer
}

// Observer follows a training. None of its functions may be nil.
type Observer struct {
	// Step is called after each step of the optimiser. estimate is zero if the step was not checked.
	Step func(params int, loss, estimate float64)
	// Checked gives the estimate of the latest step, if that is checked afterwards.
	Checked func(estimate float64)
	// Checkpoint is offered the latest function after each step. An error from it ends the training.
	Checkpoint func(latest func() *Function) error
}

// Trained is what any training ends with.
type Trained struct {
	Function  *Function // the best, by the estimate
	Loss      float64
	Stop      string // why the training of that function's space ended
	Steps     int
	CheckTime time.Duration
	Rows      Rows
}

// Rows lets a training go on beside the unknowns of a fit.
type Rows struct {
	// For assembles the rows of the final space and mesh for an equation near the one that was trained on.
	For func(*equation.Equation) (*forms.Objective, error)
	// StepWork is the floating-point operations of one step on them.
	StepWork float64
}

// Outcome is that of Train.
type Outcome struct {
	Trained
	Mesh   forms.Discretisation
	Check  *estimate.Check
	Layers []survey.Layer // those that the function may have
	// TauAt returns the learned τ at the points. It is nil if τ was not learned.
	TauAt func(at mesh.Points) []float64
}

// Train trains a space on an equation. If ctx ends first, it returns the best function so far, and no error.
func Train(ctx context.Context, plan *Plan, task Task) (*Outcome, error) {
	eq := task.Equation
	checker, err := newChecker(ctx, plan, eq)
	if err != nil {
		return nil, err
	}
	t, err := newTrainer(ctx, plan, task.Observer, checker, eq.Background)
	if err != nil {
		return nil, err
	}
	if task.Init != nil {
		return t.resume(task.Init)
	}
	design := plan.Design
	if design == nil {
		design = designFor(t.survey)
	}
	direct, err := t.start(design, t.survey, task.WarmStart)
	if err != nil || !needsContinuation(plan, eq, direct) {
		return direct, err
	}
	c := &continuation{plan: plan, task: task, design: design, goal: t.survey, reference: checker.reference, best: direct}
	return c.run(ctx)
}

// The reasons to stop, besides the optimisers' own.
const (
	stopTolerance = elements.StopTolerance
	stopSize      = elements.StopSize
	stopWork      = elements.StopWork
	stopStalled   = string(optim.Stalled)
	stopSteps     = string(optim.Budget)
)

// StopOf returns the reason to stop that a context gives, or "" if it has not ended.
func StopOf(ctx context.Context) string {
	switch err := ctx.Err(); {
	case err == nil:
		return ""
	case errors.Is(err, context.DeadlineExceeded):
		return elements.StopTime
	}
	return elements.StopCancelled
}

// IsCutShort reports whether a reason to stop is that the user's time or steps ran out.
func IsCutShort(stop string) bool {
	return stop == stopSteps || stop == elements.StopTime || stop == elements.StopCancelled
}

// Each purpose has its own stream of the seed, so that what one part draws does not depend on what the others do.
const (
	forTrial = iota + 1
	forTau
	forPoints
)

func (p *Plan) random(purpose uint64) *rand.Rand { return rand.New(rand.NewPCG(p.Seed, purpose)) }

func faultf(key, format string, args ...any) error {
	return &equation.Fault{Key: key, Cause: fmt.Sprintf(format, args...)}
}
