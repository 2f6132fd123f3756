package training

import (
	"context"
	"errors"
	"slices"

	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/trial"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/equation"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/estimate"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/forms"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/survey"
)

// trainer trains one trial space on one steady equation.
type trainer struct {
	ctx      context.Context
	plan     *Plan
	observer Observer
	survey   *survey.Survey
	weights  *survey.Survey // the survey as it weighs the rows of this space

	now     state
	about   *Function // at which the next rows of a nonlinear equation are taken, or nil for its Background
	damping float64   // for the optimiser to go on with, or zero
	budget  budget
	checker *checker
}

// state is a function on its mesh. loss and check are those of its latest check.
type state struct {
	function *Function
	tauSpace trial.Space // nil unless τ is learned by a network of its own
	mesh     forms.Discretisation
	loss     float64
	check    *estimate.Check
}

// newTrainer surveys the checker's equation. A nonlinear one is taken about a function.
func newTrainer(ctx context.Context, plan *Plan, observer Observer, c *checker, about equation.Func) (*trainer, error) {
	found, err := c.reference.Survey(about, plan.surveyOptions(), plan.Cells > 0)
	if err != nil {
		return nil, err
	}
	return &trainer{
		ctx: ctx, plan: plan, observer: observer, survey: found, weights: found,
		budget: plan.newBudget(), checker: c,
	}, nil
}

// start builds a design's space and trains it. goal is the survey of the equation that is solved last.
// A space that cannot follow the data within its limit is built for the data seen ever more coarsely.
func (t *trainer) start(design trial.Design, goal *survey.Survey, warmStart []float64) (*Outcome, error) {
	const coarser, coarsest = 8, 1e6
	frame, err := t.plan.newFrame(design, t.survey, goal)
	if err != nil {
		return nil, err
	}
	for coarseness := 1.0; ; coarseness *= coarser {
		site, err := t.site(&frame, coarseness)
		if err != nil {
			return nil, err
		}
		space, theta, err := design.Build(site)
		if errors.Is(err, trial.ErrTooLarge) && coarseness <= coarsest {
			continue
		}
		if err != nil {
			return nil, faultf("trial", "%v", err)
		}
		if trial.TakesTime(design) && len(warmStart) == len(theta) {
			theta = warmStart
		}
		first := Function{Design: design.String(), Space: &trial.Framed{Frame: frame, Inner: space}, Theta: theta}
		if err := t.setUp(first, site); err != nil {
			return nil, err
		}
		return t.adapt(site)
	}
}

// resume goes on from a saved function. That is first checked as it stands, so that going on cannot end worse.
func (t *trainer) resume(saved *Function) (*Outcome, error) {
	frame, err := t.plan.resumedFrame(&saved.Space.Frame, t.survey)
	if err != nil {
		return nil, err
	}
	site, err := t.site(&frame, 1)
	if err != nil {
		return nil, err
	}
	space := saved.Space.Inner
	if adaptive, ok := space.(trial.Adaptive); ok {
		space = adaptive.Moved(site)
	}
	if err := t.setUp(*saved.inSpace(frame, space, saved.Theta), site); err != nil {
		return nil, err
	}
	t.about = t.now.function
	st, err := t.solve(0)
	if err == nil {
		err = t.estimate(st)
	}
	if err != nil {
		return nil, err
	}
	if stop := t.limitReached(st); stop != "" {
		return t.outcome(stop, nil), nil
	}
	t.damping = 0
	return t.adapt(site)
}

// site returns all that a design is told of the problem.
func (t *trainer) site(frame *trial.Frame, coarseness float64) (trial.Site, error) {
	site, err := t.survey.Site(frame, coarseness)
	site.MaxParams = maxAdaptiveParams
	site.Rand = t.plan.random(forTrial)
	return site, err
}

// setUp makes the first state of a function.
func (t *trainer) setUp(f Function, site trial.Site) (err error) {
	f.Atlas = t.survey.Eq.Atlas
	t.now.tauSpace, f.TauTheta, err = t.plan.newTauNetwork(site, f.TauTheta)
	if err != nil {
		return err
	}
	t.now.function = &f
	if _, isAdaptive := f.Space.Inner.(trial.Adaptive); isAdaptive && !t.plan.ignoresSpace {
		t.weights = t.survey.FollowingJumps()
	}
	t.now.mesh, err = t.plan.discretise(t.survey, f.Space)
	return err
}

// adapt is the adaptive loop: solve, estimate, mark, refine. An adaptive space is enriched after every
// few steps. Any other is trained until it stalls, or until a check shows that its mesh is too coarse.
func (t *trainer) adapt(site trial.Site) (*Outcome, error) {
	const stepsPerEnrichment = 6 // one is enough, unless a learned τ or the loss makes the problem nonlinear
	var marker marker = newMeshMarker()
	steps := unlimited
	if t.isEnriched() {
		marker, steps = t.newEnrichmentMarker(site), stepsPerEnrichment
	}
	var layers []survey.Layer // that marking has found
	for round := 0; ; round++ {
		if round == 0 || t.isEnriched() { // the function is new
			if err := t.startOnTangent(); err != nil {
				return nil, err
			}
		}
		st, err := t.solve(steps)
		if err != nil {
			return nil, err
		}
		if err := t.estimate(st); err != nil {
			return nil, err
		}
		if stop := t.limitReached(st); stop != "" {
			return t.outcome(stop, layers), nil
		}
		marked := marker.mark(t, st)
		layers = append(layers, marked.layers...)
		if stop := t.refine(marked, st); stop != "" {
			return t.outcome(stop, layers), nil
		}
	}
}

// isEnriched reports whether the space is refined, with a mesh that follows it, rather than the mesh alone.
func (t *trainer) isEnriched() bool {
	_, isAdaptive := t.now.function.Space.Inner.(trial.Adaptive)
	return isAdaptive && t.plan.gaussNewton
}

// canGrow reports whether the space takes more parameters once it gains slowly.
func (t *trainer) canGrow() bool {
	_, grows := t.now.function.Space.Inner.(trial.Growing)
	return grows && t.plan.gaussNewton
}

// limitReached returns the reason to stop after a stage, if the tolerance is met or a budget is spent, or else "".
func (t *trainer) limitReached(st *stage) string {
	switch {
	case t.checker.best.check.Relative() <= t.plan.Tol:
		return stopTolerance
	case t.ctx.Err() != nil:
		return StopOf(t.ctx)
	case t.budget.isOutOfSteps():
		return stopSteps
	case st.isUnlimited && (t.budget.isOutOfWork() || !t.budget.limitsSteps() && st.stop() == stopSteps):
		return stopWork
	}
	return ""
}

// outcome describes the best state. found holds the layers that are known besides the survey's.
func (t *trainer) outcome(stop string, found []survey.Layer) *Outcome {
	best := t.checker.best
	// The closures outlive the training, so they hold neither the trainer nor the check, which are large.
	plan, trainedOn, kept := t.plan, t.survey, *best
	kept.check = nil
	rowsFor := func(eq *equation.Equation) (*forms.Objective, error) {
		on, err := plan.poseOn(eq, kept.function, trainedOn)
		if err != nil {
			return nil, err
		}
		return forms.NewObjective(on.survey, on.spec, on.space, kept.tauSpace, kept.mesh, plan.random(forPoints))
	}
	out := &Outcome{
		Trained: Trained{
			Function: best.function, Loss: best.loss, Stop: stop, Steps: t.budget.steps, CheckTime: t.checker.spent,
			Rows: Rows{For: rowsFor, StepWork: t.stepWork(best)},
		},
		Mesh: best.mesh, Check: best.check, Layers: slices.Concat(t.survey.Layers, found),
	}
	if learned, ok := plan.learnedTau(); ok {
		out.TauAt = func(at mesh.Points) []float64 { return kept.tauAt(learned, trainedOn.Eq, at) }
	}
	return out
}
