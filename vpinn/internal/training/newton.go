package training

import "github.com/hpvpinn/hpvpinn/vpinn/optim"

// takesNewtonSteps reports whether the equation is nonlinear and the space is not. Each
// minimisation is then on the equation's tangent, which makes it one linear solve.
func (t *trainer) takesNewtonSteps() bool {
	return !t.survey.Eq.IsLinear && t.plan.gaussNewton && t.now.function.isLinear()
}

// tangentSolves returns how often to solve on the tangent before the stages begin, and the optimiser's steps in each solve.
func (t *trainer) tangentSolves() (solves, steps int) {
	const mostNewtonSteps, stepsToGuess = 12, 40
	switch {
	case t.takesNewtonSteps():
		return mostNewtonSteps, 1
	case t.isEnriched() && !t.plan.isPlainSquares(): // from zero, a limited loss would be capped and have no slope to follow
		return 1, 1
	case t.survey.Eq.HasGuess && t.about == nil && !t.survey.Eq.IsUnsteady(): // with time there is one branch
		return 1, stepsToGuess // to take that of the guess
	}
	return 0, 0
}

// startOnTangent brings a new function near the solution, on rows that are easier than those of the
// stages: the plain squares of the linearised equation. Repeating that is Newton's method.
func (t *trainer) startOnTangent() error {
	const settled = 1.5 // the loss, over that which the previous tangent forecast
	solves, steps := t.tangentSolves()
	spec := t.plan.Rows
	spec.Limited, spec.Crosswind = false, false
	spec.Tangent = true
	forecast := 0.0
	for i := range solves {
		rows, err := t.objective(spec)
		if err != nil {
			return err
		}
		x := t.now.function.Params()
		if i > 0 && rows.Loss(x) < settled*forecast {
			break
		}
		end := optim.LM{}.Minimize(t.ctx, rows, x, optim.Options{
			Iters: steps, Threads: t.plan.Threads, Linear: rows.Linear(), StepScale: rows.StepScale, Gram: rows.FastGram(),
		})
		forecast = end.Loss
		t.now.function = t.now.function.WithParams(end.X)
		t.about = t.now.function
		t.budget.work += float64(end.Iterations) * t.stepWork(&t.now)
	}
	return nil
}
