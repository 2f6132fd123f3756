package vpinn

import (
	"errors"
	"math"

	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/trial"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/equation"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/forms"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/survey"
)

// maxAdaptiveParams limits a space that grows: its solve then takes a few seconds.
const maxAdaptiveParams = 6400

// start builds a design's space and trains it. A space that cannot follow the data
// within its limit is built for the data seen ever more coarsely. The sides
// that are built in are those that suit goal, the survey of the equation that is solved last.
func (r *run) start(design trial.Design, goal *survey.Survey) error {
	frame, err := r.settings.frameFor(design, r.survey, goal)
	if err != nil {
		return err
	}
	for coarseness := 1.0; ; coarseness *= 8 {
		site, err := r.site(&frame, coarseness)
		if err != nil {
			return err
		}
		space, theta, err := design.Build(site)
		switch {
		case err == nil:
			if trial.TakesTime(design) && r.neighbour != nil && len(r.neighbour.Theta) == len(theta) {
				theta = r.neighbour.Theta
			}
			return r.train(newModel(design.String(), frame, space, theta, nil), site)
		case !errors.Is(err, trial.ErrTooLarge) || coarseness > 1e6:
			return inputErrorf("trial", "%v", err)
		}
	}
}

// frameFor returns the frame of a design's space.
func (s *Settings) frameFor(design trial.Design, found, goal *survey.Survey) (frame trial.Frame, err error) {
	switch {
	case found.Eq.Atlas.IsBox():
		var sides []mesh.Side
		sides, err = s.fixedSides(design, found, goal)
		frame = found.Frame(sides, s.FactorWidths)
	case s.BC != Hard:
		frame = found.Frame(nil, nil)
	default:
		var obstacle string
		if frame, obstacle = found.LiftedFrame(); obstacle != "" {
			err = hardError(obstacle)
		}
	}
	if s.Unscaled {
		frame.Offset, frame.Scale = 0, 1
	}
	return frame, err
}

func hardError(obstacle string) error {
	return inputErrorf("bc", "hard cannot be used because %s; use penalty, or leave bc out", obstacle)
}

// fixedSides returns the sides of a box whose values are built into a design's space.
func (s *Settings) fixedSides(design trial.Design, found, goal *survey.Survey) ([]mesh.Side, error) {
	switch {
	case s.wantsPenalty():
		return nil, nil
	case s.BC == Hard:
		sides := found.Eq.Domain.Sides()
		if obstacle := found.Obstacle(sides); obstacle != "" {
			return nil, hardError(obstacle)
		}
		return sides, nil
	}
	thinnest := math.Inf(1)
	if holder, ok := design.(trial.LayerHolder); ok && !s.Frozen {
		thinnest = holder.ThinnestLayer(found.Eq.Dim())
	}
	return goal.SidesToFix(thinnest), nil
}

// resumedFrame returns a saved frame, with the boundary values and layers of this problem.
func (s *Settings) resumedFrame(old *trial.Frame, found *survey.Survey) (trial.Frame, error) {
	var sides []mesh.Side
	for _, fixed := range old.Sides {
		sides = append(sides, fixed.Side)
	}
	frame, obstacle := trial.Frame{}, found.Obstacle(sides)
	if old.Lift != nil {
		frame, obstacle = found.LiftedFrame()
	} else if obstacle == "" {
		frame = found.Frame(sides, s.FactorWidths)
	}
	if obstacle != "" {
		return frame, inputErrorf("init", "the model has its boundary values built in, which cannot be done here because %s", obstacle)
	}
	if has := treatment(old); s.BC == Hard && has != "hard" || s.wantsPenalty() && has != "penalty" {
		return frame, inputErrorf("bc", "the model given to init has bc %s; leave bc and penalty out", has)
	}
	frame.Offset, frame.Scale = old.Offset, old.Scale
	return frame, nil
}

// posedOn returns a model's survey and space for a nearby equation, and the way to assemble its rows.
func (s *Settings) posedOn(m *Model, found *survey.Survey, eq *equation.Equation) (nearby *survey.Survey, space *trial.Framed, spec forms.Spec, err error) {
	if nearby, err = found.For(eq); err != nil {
		return nil, nil, spec, err
	}
	space, spec = &trial.Framed{Inner: m.Space.Inner}, s.spec()
	spec.About = m.on(1)
	space.Frame, err = s.resumedFrame(&m.Space.Frame, nearby)
	return nearby, space, spec, err
}

// resume goes on from a saved model.
func (r *run) resume(saved *Model) error {
	old := saved.Space
	frame, err := r.settings.resumedFrame(&old.Frame, r.survey)
	if err != nil {
		return err
	}
	site, err := r.site(&frame, 1)
	if err != nil {
		return err
	}
	space := old.Inner
	if adaptive, ok := space.(trial.Adaptive); ok {
		space = adaptive.Moved(site)
	}
	return r.train(newModel(saved.Design, frame, space, saved.Theta, saved.TauTheta), site)
}

func (r *run) site(frame *trial.Frame, coarseness float64) (trial.Site, error) {
	site, err := r.survey.Site(frame, coarseness)
	site.MaxParams, site.Rand = maxAdaptiveParams, r.random(forTrial)
	return site, err
}

// treatment names how a frame imposes the boundary values.
func treatment(frame *trial.Frame) string {
	switch {
	case frame.Lift != nil || len(frame.Sides) == 2*min(len(frame.Domain), 2):
		return "hard"
	case len(frame.Sides) == 0:
		return "penalty"
	}
	return "mixed"
}
