package training

import (
	"cmp"
	"math"

	"github.com/hpvpinn/hpvpinn/vpinn/internal/forms"
	"github.com/hpvpinn/hpvpinn/vpinn/optim"
)

// unlimited is the limit of a stage that may take all the steps that are left.
const unlimited = math.MaxInt

// stage is one call of the optimiser, on one space and one mesh.
type stage struct {
	rows        *forms.Objective
	stepWork    float64
	isUnlimited bool
	schedule    checkSchedule

	end   optim.Result
	finer *forms.Discretisation // not nil if a check has shown that the mesh is too coarse
	err   error                 // from within the optimiser's loop, which can pass none on
}

func (st *stage) stop() string { return string(st.end.Stop) }

// objective returns the rows of the present space and mesh.
func (t *trainer) objective(spec forms.Spec) (*forms.Objective, error) {
	if t.about != nil {
		spec.About = t.about.on(1)
	}
	return forms.NewObjective(t.weights, spec, t.now.function.Space, t.now.tauSpace, t.now.mesh, t.plan.random(forPoints))
}

// solve minimises for at most so many steps. Some steps are checked on the way, since
// the optimiser would lose its memory if it were stopped and started again for each check.
func (t *trainer) solve(limit int) (*stage, error) {
	spec := t.plan.Rows
	spec.Tangent = t.takesNewtonSteps()
	rows, err := t.objective(spec)
	if err != nil {
		return nil, err
	}
	st := &stage{
		rows: rows, stepWork: t.stepWork(&t.now), isUnlimited: limit == unlimited,
		schedule: newCheckSchedule(t.plan.Tol, t.budget.steps, len(t.now.mesh.Cells)),
	}
	options := optim.Options{
		Iters: min(max(t.budget.stepsLeft(st.stepWork), 1), limit), Threads: t.plan.Threads,
		Linear: rows.Linear(), Curved: rows.IsCurved(), StepScale: rows.StepScale, Gram: rows.FastGram(), Damping: t.damping,
		Monitor: func(best optim.Result) bool {
			isDone, err := t.afterStep(st, best)
			st.err = cmp.Or(st.err, err)
			return isDone || st.err != nil
		},
	}
	if t.canGrow() { // growing gains more than slow steps do
		options.Stall = optim.StallRule{Steps: 3, Decrease: 0.4, Tries: 7}
	}
	if t.plan.Resample {
		options.Redraw = func() { st.err = cmp.Or(st.err, rows.Redraw()) }
	}
	st.end = t.plan.Optimizer.Minimize(t.ctx, rows, t.now.function.Params(), options)
	t.damping = st.end.Damping
	if st.end.Stop == optim.Stalled && !t.now.function.isLinear() {
		const refusedSteps = 5 // about the work of the tries that found no step
		t.budget.work += refusedSteps * st.stepWork
	}
	return st, st.err
}

// afterStep counts and shows a step, and checks it if that is due. It reports whether the stage should end.
func (t *trainer) afterStep(st *stage, best optim.Result) (isDone bool, err error) {
	t.budget.countStep(st.stepWork)
	estimate := 0.0
	if st.schedule.isDue(t.budget.steps, best.Loss) {
		if err := t.check(st, best); err != nil {
			return true, err
		}
		t.lookForFinerMesh(st, best.X)
		estimate = t.now.check.Estimate()
		isDone = t.now.check.Relative() <= t.plan.Tol || st.finer != nil
	}
	t.observer.Step(len(best.X), best.Loss, estimate)
	return isDone, t.observer.Checkpoint(func() *Function { return t.now.function.WithParams(best.X) })
}

// estimate checks the end of a stage, unless its last step was checked already.
func (t *trainer) estimate(st *stage) error {
	neverBegan := st.end.Stop == optim.Cancelled && st.end.Iterations == 0 && t.checker.best != nil
	if !neverBegan && !st.schedule.hasChecked(st.end.Loss) {
		if err := t.check(st, st.end); err != nil {
			return err
		}
		if t.budget.steps > 0 {
			t.observer.Checked(t.now.check.Estimate())
		}
		if st.end.Stop == optim.Stalled {
			t.lookForFinerMesh(st, st.end.X)
		}
	}
	t.about = t.now.function
	return nil
}

// check makes a state of the optimiser the present one, with its estimate.
func (t *trainer) check(st *stage, reached optim.Result) (err error) {
	t.now.function, t.now.loss = t.now.function.WithParams(reached.X), reached.Loss
	t.now.check, err = t.checker.check(t.ctx, t.now, t.weights)
	if err != nil {
		return err
	}
	st.schedule.record(t.budget.steps, reached.Loss, t.now.check.Relative())
	return nil
}

// lookForFinerMesh follows a check, and notes in the stage a mesh that would see more of the residual.
func (t *trainer) lookForFinerMesh(st *stage, x []float64) {
	if st.isUnlimited && t.plan.refinesMesh && !(t.now.check.Relative() <= t.plan.Tol) {
		marked := markCells(checkedResiduals(&t.now), st.rows.CellNorms(x))
		st.finer = t.plan.finerMesh(&t.now, marked)
	}
}
