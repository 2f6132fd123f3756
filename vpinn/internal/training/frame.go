package training

import (
	"math"

	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/trial"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/equation"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/forms"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/survey"
)

// newFrame returns the level, the scale and the built-in boundary values of a design's space. The sides
// that are built in are those that suit goal, which is the survey of the equation that is solved last.
func (p *Plan) newFrame(design trial.Design, found, goal *survey.Survey) (frame trial.Frame, err error) {
	switch {
	case found.Eq.Atlas.IsBox():
		sides, err := p.builtInSides(design, found, goal)
		if err != nil {
			return frame, err
		}
		frame = found.Frame(sides, p.FactorWidths)
	case p.Boundary != BuiltIn:
		frame = found.Frame(nil, nil)
	default:
		var obstacle string
		frame, obstacle = found.LiftedFrame()
		if obstacle != "" {
			return frame, cannotBuildIn(obstacle)
		}
	}
	if !p.normalises {
		frame.Offset, frame.Scale = 0, 1
	}
	return frame, nil
}

func cannotBuildIn(obstacle string) error {
	return faultf("bc", "hard cannot be used because %s; use penalty, or leave bc out", obstacle)
}

// builtInSides returns the sides of a box whose values are built into a design's space.
func (p *Plan) builtInSides(design trial.Design, found, goal *survey.Survey) ([]mesh.Side, error) {
	switch p.Boundary {
	case Penalised:
		return nil, nil
	case BuiltIn:
		sides := found.Eq.Domain.Sides()
		if obstacle := found.Obstacle(sides); obstacle != "" {
			return nil, cannotBuildIn(obstacle)
		}
		return sides, nil
	}
	thinnest := math.Inf(1) // layer that the space holds by itself
	if holder, ok := design.(trial.LayerHolder); ok && !p.ignoresSpace {
		thinnest = holder.ThinnestLayer(found.Eq.Dim())
	}
	return goal.SidesToFix(thinnest), nil
}

// resumedFrame returns a saved frame, with the boundary values and the layers of another survey.
func (p *Plan) resumedFrame(saved *trial.Frame, found *survey.Survey) (trial.Frame, error) {
	var sides []mesh.Side
	for _, fixed := range saved.Sides {
		sides = append(sides, fixed.Side)
	}
	var frame trial.Frame
	obstacle := found.Obstacle(sides)
	switch {
	case saved.Lift != nil:
		frame, obstacle = found.LiftedFrame()
	case obstacle == "":
		frame = found.Frame(sides, p.FactorWidths)
	}
	if obstacle != "" {
		return frame, faultf("init", "the model has its boundary values built in, which cannot be done here because %s", obstacle)
	}
	has := BoundaryTreatment(saved)
	if p.Boundary == BuiltIn && has != "hard" || p.Boundary == Penalised && has != "penalty" {
		return frame, faultf("bc", "the model given to init has bc %s; leave bc and penalty out", has)
	}
	frame.Offset, frame.Scale = saved.Offset, saved.Scale
	return frame, nil
}

// BoundaryTreatment names how a frame imposes the boundary values: "hard", "penalty" or "mixed".
func BoundaryTreatment(frame *trial.Frame) string {
	axesOfSpace := min(len(frame.Domain), 2)
	switch {
	case frame.Lift != nil || len(frame.Sides) == 2*axesOfSpace:
		return "hard"
	case len(frame.Sides) == 0:
		return "penalty"
	}
	return "mixed"
}

// posed is a function's space as it is framed for some equation, with what its rows need.
type posed struct {
	survey *survey.Survey
	space  *trial.Framed
	spec   forms.Spec
}

// poseOn carries a function from the equation of a survey over to a nearby one.
func (p *Plan) poseOn(eq *equation.Equation, f *Function, found *survey.Survey) (posed, error) {
	nearby, err := found.For(eq)
	if err != nil {
		return posed{}, err
	}
	frame, err := p.resumedFrame(&f.Space.Frame, nearby)
	spec := p.Rows
	spec.About = f.on(1)
	return posed{nearby, &trial.Framed{Frame: frame, Inner: f.Space.Inner}, spec}, err
}
