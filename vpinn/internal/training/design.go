package training

import (
	"github.com/hpvpinn/hpvpinn/trial"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/equation"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/survey"
)

// DesignFor returns the trial space that Train takes for a steady equation on a box, if the plan names none.
func (p *Plan) DesignFor(eq *equation.Equation) (trial.Design, error) {
	found, err := survey.New(eq, p.surveyOptions())
	if err != nil {
		return nil, err
	}
	return designFor(found), nil
}

// designFor chooses a trained space from the data. A product holds layers along the
// axes at any width with linear solves alone. A curved space holds one family of curved or
// oblique layers. The layer from a jump starts at no width, which only a deep network can follow.
func designFor(s *survey.Survey) trial.Design {
	switch {
	case s.Eq.Dim() == 2 && s.HasObliqueJump():
		return trial.MLP{Activation: trial.Cauchy}
	case s.Eq.Dim() == 2 && s.HasObliqueFront() && suitsCurved(s):
		return trial.Curved{}
	}
	return trial.Product{}
}

// suitsCurved reports whether a curved space can be built on the fronts that a survey has found.
func suitsCurved(s *survey.Survey) bool {
	site, err := s.Site(&trial.Frame{}, 1)
	if err != nil {
		return false
	}
	_, _, err = trial.Curved{}.Build(site)
	return err == nil
}
