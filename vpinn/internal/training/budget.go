package training

import (
	"cmp"

	"github.com/hpvpinn/hpvpinn/internal/num"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/forms"
)

// Without Settings.Iters a training gets a number of floating-point operations, so that its result does not depend on the clock.
const (
	steadyBudget    = 3e11 // about seven seconds of two cores
	frozenBudgets   = 4    // a frozen mesh serves every trial space, so it has several times the rows
	unsteadyBudgets = 8    // a third axis has several times the rows, and takes more steps
)

// budget counts the steps and the work of one training against its limit.
type budget struct {
	maxSteps int     // Settings.Iters; unless that is zero, it is the only limit
	maxWork  float64 // floating-point operations
	steps    int
	work     float64
}

// countStep counts a step of the optimiser.
func (b *budget) countStep(work float64) {
	b.steps++
	b.work += work
}

func (b *budget) limitsSteps() bool { return b.maxSteps > 0 }

func (b *budget) isOutOfSteps() bool { return b.limitsSteps() && b.steps >= b.maxSteps }

func (b *budget) isOutOfWork() bool { return !b.limitsSteps() && b.work >= b.maxWork }

// affords reports whether so much more work is allowed.
func (b *budget) affords(work float64) bool { return b.limitsSteps() || b.work+work <= b.maxWork }

// stepsLeft returns how many more steps of some work are allowed. A training that is limited by its work
// still gets a few steps if they are very dear, and no endless number if they are very cheap.
func (b *budget) stepsLeft(stepWork float64) int {
	const leastSteps, mostSteps = 20, 20000
	if b.limitsSteps() {
		return b.maxSteps - b.steps
	}
	affordable := int(min((b.maxWork-b.work)/stepWork, float64(mostSteps-b.steps)))
	return max(affordable, leastSteps-b.steps)
}

func (p *Plan) newBudget() budget { return budget{maxSteps: p.Iters, maxWork: p.workBudget} }

// Steps returns how many steps of some work the plan allows.
func (p *Plan) Steps(stepWork float64) int {
	b := p.newBudget()
	return b.stepsLeft(stepWork)
}

// stepWork returns roughly the floating-point operations of one step from a state.
func (t *trainer) stepWork(st *state) float64 {
	f, d, dim := st.function, st.mesh, t.survey.Eq.Dim()
	points := float64(len(d.Cells))*num.Power(d.Quad, dim) + float64(t.plan.Rows.Points)
	params, linear := float64(len(f.Theta)), float64(f.Space.Linear())
	evaluation := evaluationWork(points, params)
	if !t.plan.gaussNewton {
		return evaluation
	}
	rows := points
	testing := 0.0 // the work of testing one entry of the Jacobian at a point
	if d.Tests > 0 {
		rows = float64(len(d.Cells)) * num.Power(d.Tests, dim)
		testing = 2 * num.Power(d.Tests, dim)
	}
	// A separable space forms JᵀJ from the few parameters that are local to each strip of cells.
	local := float64(forms.StripParams(f.Space, d.Quad))
	if local > 0 && !t.survey.Eq.IsTensor && f.TauTheta == nil && t.plan.isPlainSquares() {
		const perEntryOfGram = 1000 // for all but its factorisation
		return rows*local*local + params*params*(params/3+perEntryOfGram) + points*local*(testing+workPerParam)
	}
	work := denseStepWork(rows, params, points*params*testing, evaluation)
	if linear < params || f.TauTheta != nil { // the QR factorisations of variable projection
		work += rows * linear * (3*params + 2*linear)
	}
	return work
}

// stepWork returns roughly the floating-point operations of one step on the present mesh.
func (t *unsteadyTrainer) stepWork() float64 {
	const passes = 1.5 // through the network, with that for ∂u/∂t
	m := t.now.mesh
	prisms, params := float64(len(m.Prisms)), float64(len(t.now.function.Theta))
	points, tests := prisms*num.Power(m.Quad, 3), num.Power(m.Tests, 3)
	evaluation := passes * evaluationWork(points, params)
	if !t.plan.gaussNewton {
		return evaluation
	}
	rows := cmp.Or(prisms*tests, points) + prisms*num.Power(m.Quad, 2) // with about one face to a prism
	return denseStepWork(rows, params, 2*points*params*tests, evaluation)
}

// The work of a residual and its gradient at one point: for each parameter, and besides.
const workPerParam, workPerPoint = 40, 2000

func evaluationWork(points, params float64) float64 {
	return points * (workPerParam*params + workPerPoint)
}

// denseStepWork counts JᵀJ, its factor, the testing of the Jacobian, and the evaluations of a step of optim.LM.
func denseStepWork(rows, params, testing, evaluation float64) float64 {
	const evaluations = 4
	return rows*params*params + params*params*params/2 + testing + evaluations*evaluation
}
