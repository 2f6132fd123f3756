package vpinn

import (
	"cmp"

	"github.com/hpvpinn/hpvpinn/internal/num"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/forms"
)

// steadyBudget is about seven seconds of two cores, in floating-point operations.
const steadyBudget = 3e11

// workBudget returns the floating-point operations that a trial space gets without
// Settings.Iters, so that the result does not depend on the clock.
func (s *Settings) workBudget() float64 {
	budget := steadyBudget * cmp.Or(s.budgets, 1)
	if s.Frozen { // a frozen mesh serves every trial space, so it has several times the rows
		return 4 * budget
	}
	return budget
}

// affords reports whether so much more work is allowed.
func (r *run) affords(work float64) bool {
	return r.settings.Iters > 0 || r.work+work <= r.settings.workBudget()
}

// stepsLeft returns the most steps that the next stage may take.
func (t *training) stepsLeft() int {
	if t.settings.Iters > 0 {
		return t.settings.Iters - t.iterations
	}
	return max(stepsWithin(t.settings.workBudget()-t.work, t.stepWork(), t.steps), 1)
}

// stepsWithin returns the steps that some work pays for, after so many of one trial space.
func stepsWithin(work, stepWork float64, taken int) int {
	const leastSteps, mostSteps = 20, 20000
	return max(int(min(work/stepWork, float64(mostSteps-taken))), leastSteps-taken)
}

// stepWork returns roughly the floating-point operations of one optimiser step.
func (t *training) stepWork() float64 {
	s, m, d, dim := t.settings, t.now.model, t.now.mesh, t.survey.Eq.Dim()
	points := float64(len(d.Cells))*num.Power(d.Quad, dim) + float64(s.strong().Points)
	params, linear, rows, tested := float64(len(m.Theta)), float64(m.Space.Linear()), points, 0.0
	if d.Tests > 0 {
		rows, tested = float64(len(d.Cells))*num.Power(d.Tests, dim), 2*num.Power(d.Tests, dim)
	}
	evaluation := evaluationWork(points, params)
	if !s.usesLM() {
		return evaluation
	}
	if local := float64(forms.StripParams(m.Space, d.Quad)); local > 0 && !t.survey.Eq.IsTensor && m.TauTheta == nil && s.Loss == (Loss{}) {
		return rows*local*local + params*params*(params/3+1000) + points*local*(tested+40)
	}
	work := denseStepWork(rows, params, points*params*tested, evaluation)
	if linear < params || m.TauTheta != nil {
		work += rows * linear * (3*params + 2*linear)
	}
	return work
}

func evaluationWork(points, params float64) float64 { return points * (40*params + 2000) }

// denseStepWork counts JᵀJ, its factor, the testing of the Jacobian, and the evaluations of a step of optim.LM.
func denseStepWork(rows, params, testing, evaluation float64) float64 {
	return rows*params*params + params*params*params/2 + testing + 4*evaluation
}

// stepsLeft returns the steps that Settings.Iters or the budget of work still allows.
func (t *timeTraining) stepsLeft() int {
	const budget = 8 * steadyBudget // a third axis has several times the rows, and takes more steps
	if t.settings.Iters > 0 {
		return t.settings.Iters - len(t.history)
	}
	return stepsWithin(budget*cmp.Or(t.settings.budgets, 1)-t.work, t.stepWork(), len(t.history))
}

func (t *timeTraining) stepWork() float64 {
	const passes = 1.5 // through the network, with that for ∂u/∂t
	prisms, params, tests := float64(len(t.now.prisms)), float64(len(t.now.model.Theta)), num.Power(t.now.tests, 3)
	points := prisms * num.Power(t.now.quad, 3)
	evaluation := passes * evaluationWork(points, params)
	if !t.settings.usesLM() {
		return evaluation
	}
	rows := cmp.Or(prisms*tests, points) + prisms*num.Power(t.now.quad, 2) // with about one face to a prism
	return denseStepWork(rows, params, 2*points*params*tests, evaluation)
}
