package vpinn

import (
	"cmp"
	"math"
	"slices"

	"github.com/hpvpinn/hpvpinn/internal/num"
	"github.com/hpvpinn/hpvpinn/trial"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/estimate"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/forms"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/survey"
	"github.com/hpvpinn/hpvpinn/vpinn/optim"
)

// training is the progress of one trial space within a run.
type training struct {
	*run
	now     state
	weights *survey.Survey // the run's survey, as it weighs the rows of this space
	about   *Model         // at which the next rows of a nonlinear equation are taken, or nil for its Background
	steps   int
	damping float64
	finer   *forms.Discretisation // set by a stage that wants a finer mesh
}

// train trains a model in stages. Between them it refines the space, if that is
// adaptive, or else the mesh, where the residual at the check's points is worst.
func (r *run) train(m *Model, site trial.Site) (err error) {
	t := &training{run: r, now: state{model: m.onAtlas(r.survey.Eq.Atlas)}, weights: r.survey}
	if t.now.tauModel, m.TauTheta, err = r.startTau(site, m.TauTheta); err != nil {
		return err
	}
	if t.now.mesh, err = r.discretise(m.Space); err != nil {
		return err
	}
	_, adaptive := m.Space.Inner.(trial.Adaptive)
	if adaptive && !r.settings.Frozen {
		t.weights = r.survey.FollowingJumps()
	}
	if r.settings.Init != nil { // checked as it stands, so that going on cannot end worse
		t.about = t.now.model
		if err := t.stage(0); err != nil || t.finished() {
			return err
		}
		t.damping = 0
	}
	if adaptive && r.settings.usesLM() {
		return t.refineSpace(site)
	}
	if err := t.approach(); err != nil {
		return err
	}
	return t.refineMesh()
}

// replace goes on with another function.
func (t *training) replace(frame trial.Frame, inner trial.Space, theta []float64) {
	t.now.model, t.damping = newModel(t.now.model.Design, frame, inner, theta, t.now.model.TauTheta).onAtlas(t.survey.Eq.Atlas), 0
}

// refineMesh trains on ever finer meshes. When that stalls, a space that can grow does.
func (t *training) refineMesh() error {
	grownAt, idle := math.Inf(1), 0 // the loss at the last growth, and growths in a row that gained little
	for {
		if err := t.stage(unlimited); err != nil || t.finished() || t.stop == stopWork {
			return err
		}
		if t.finer != nil {
			t.now.mesh, t.finer = *t.finer, nil
			continue
		}
		if !t.canGrow() {
			return nil
		}
		if idle++; t.now.loss < grownAt/2 {
			idle = 0
		}
		if idle > 0 && t.releaseSides() {
			grownAt, idle = math.Inf(1), 0
			continue
		}
		if grownAt = t.now.loss; idle == 2 || !t.grow() {
			return nil
		}
	}
}

// canGrow reports whether the space takes more parameters once it gains slowly.
func (t *training) canGrow() bool {
	_, ok := t.now.model.Space.Inner.(trial.Growing)
	return ok && t.settings.usesLM()
}

// grow enlarges a space that has stalled, and reports whether to go on with it.
func (t *training) grow() bool {
	m := t.now.model
	inner, theta := m.Space.Inner.(trial.Growing).Grown(m.Theta)
	if inner == nil || len(theta) > maxAdaptiveParams/2 {
		t.stop = stopSize
		return false
	}
	t.replace(m.Space.Frame, inner, theta)
	return t.affords(3 * t.stepWork())
}

// releaseSides gives a penalty to the built-in sides at which no layer has formed,
// and reports whether there were any. Their factor forces on the space a false
// layer, δ times the slope of u high, which it cannot undo. Away from those sides
// the function stays the same, provided that every factor is that of a layer.
func (t *training) releaseSides() bool {
	const lowest = 0.1 // height of a layer, in scales of u
	m, frame := t.now.model, t.now.model.Space.Frame
	if t.settings.BC != AutoBC || t.settings.Frozen || slices.ContainsFunc(frame.Sides, func(f trial.FixedSide) bool { return f.Rate == nil }) {
		return false
	}
	frame.Sides = nil
	outer := &trial.Framed{Frame: frame, Inner: m.Space.Inner}
	for _, fixed := range m.Space.Sides {
		at := t.survey.Eq.SidePoints(fixed.Side, 2, t.now.check.Grid.Edges)
		for i, u := range (trial.Member{Space: outer, Theta: m.Theta}).Eval(at, trial.Values).U {
			if g, _, _ := fixed.Data.At(at.Coord[(1-fixed.Side.Axis())%t.survey.Eq.Dim()][i]); !(math.Abs(u-g) < lowest*t.survey.Scale) {
				frame.Sides = append(frame.Sides, fixed)
				break
			}
		}
	}
	if len(frame.Sides) == len(m.Space.Sides) {
		return false
	}
	t.replace(frame, m.Space.Inner, m.Theta)
	return true
}

// refineSpace alternates solving and enriching an adaptive space.
func (t *training) refineSpace(site trial.Site) error {
	const (
		stepsPerStage = 6   // where learned τ or the loss makes the problem nonlinear
		patience      = 3   // stages in a row that gain nothing
		smallSpace    = 400 // parameters; such a space that is far off has not begun to converge
	)
	if d := t.now.mesh; t.settings.Cells > 0 || t.settings.Frozen { // the mesh stays, and its rows can fix no more parameters than there are of them
		rows := float64(len(d.Cells))*num.Power(cmp.Or(d.Tests, d.Quad), t.survey.Eq.Dim()) + float64(t.settings.strong().Points)
		site.MaxParams = int(min(rows, float64(site.MaxParams)))
	}
	lowest, previous, idle := math.Inf(1), math.Inf(1), 0
	for {
		if err := t.approach(); err != nil {
			return err
		}
		if err := t.stage(stepsPerStage); err != nil || t.finished() {
			return err
		}
		m, checked := t.now.model, t.now.check
		progress := checked.Relative()
		if idle++; progress < 0.7*lowest || progress > estimate.FailedAbove && len(m.Theta) < smallSpace && !checked.ReferenceFails {
			idle = 0
		}
		if lowest = min(lowest, progress); idle >= patience {
			t.stop = string(optim.Stalled)
			return nil
		}
		if progress > previous/10 {
			t.layers = append(t.layers, t.survey.Extend(&site, checked.WorstCells())...)
		}
		goal := trial.Goal{Site: site, Gain: progress / t.settings.Tol, Stuck: progress > 0.7*previous, Importance: t.weights.Importance}
		previous = progress

		next := m.Space.Inner.(trial.Adaptive).Refine(m.Theta, goal)
		if next == nil {
			t.stop = stopSize
			return nil
		}
		t.replace(m.Space.Frame, next, make([]float64, next.Params()))
		var tooLarge error
		if t.now.mesh, tooLarge = t.discretise(t.now.model.Space); tooLarge != nil {
			t.stop = stopSize
			return nil
		}
		if !t.affords(t.stepWork()) {
			t.stop = stopWork
			return nil
		}
	}
}

// solvesTangents reports whether the equation is nonlinear and the space is not, so that Newton's method needs linear solves only.
func (t *training) solvesTangents() bool {
	space := t.now.model.Space
	return !t.survey.Eq.IsLinear && t.settings.usesLM() && space.Linear() == space.Params()
}

// approach brings a new function near the solution, on rows that are easier than those of the
// stages: the plain squares of the equation's tangent. A linear space repeats that, which is Newton's
// method; and from zero, a limited loss would be capped and have no slope to follow. Any other
// space does it once, and only to take the branch of a guess.
func (t *training) approach() error {
	const mostSolves, stepsToGuess, settled = 12, 40, 1.5 // the last is the loss over that of its tangent
	s, space := t.settings, t.now.model.Space
	solves, steps := 0, 1
	switch _, adaptive := space.Inner.(trial.Adaptive); {
	case t.solvesTangents():
		solves = mostSolves
	case adaptive && s.usesLM() && s.Loss != Loss{}:
		solves = 1
	case t.survey.Eq.HasGuess && t.about == nil && !t.survey.Eq.IsUnsteady(): // with time there is one branch
		solves, steps = 1, stepsToGuess
	}
	spec, forecast := s.spec(), 0.0
	spec.Limited, spec.Crosswind, spec.Tangent = false, false, true
	for i := range solves {
		o, err := t.objective(spec)
		if err != nil {
			return err
		}
		x := slices.Concat(t.now.model.Theta, t.now.model.TauTheta)
		if i > 0 && o.Loss(x) < settled*forecast {
			break
		}
		res := optim.LM{}.Minimize(t.ctx, o, x, optim.Options{Iters: steps, Threads: s.Threads, Linear: o.Linear(), StepScale: o.StepScale, Gram: o.FastGram()})
		t.now.model, forecast = t.now.model.withParams(res.X), res.Loss
		t.about, t.work = t.now.model, t.work+float64(res.Iterations)*t.stepWork()
	}
	return nil
}
