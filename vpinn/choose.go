package vpinn

import (
	"github.com/hpvpinn/hpvpinn/testfuncs"
	"github.com/hpvpinn/hpvpinn/trial"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/survey"
)

// plan returns the settings with their defaults, checked. Its Trial is a trial.Elements,
// or another design, or nil for the model of Init or else the trained space that suits the problem.
func (s *Settings) plan(p *Problem) (*Settings, error) {
	plan := s.withDefaults()
	if design, ok := plan.Trial.(*trial.Elements); ok {
		plan.Trial = byValue[trial.Design](design, trial.Elements{})
	}
	_, named := plan.Trial.(trial.Elements)
	resumed := plan.Trial == nil && plan.Init != nil && plan.Init.Design == trial.Elements{}.String()
	switch key := s.trainedOnly(); {
	case key != "" && named:
		return nil, inputErrorf(key, "this needs a trained space, and elements are not trained; leave it out, or choose another trial space")
	case key != "" && resumed:
		return nil, inputErrorf(key, "this needs a trained space, and the model given to init is of elements; leave out one of the two")
	case key != "" && plan.Trial == nil && plan.Init == nil && (p.Shape != nil || p.isUnsteady()):
		plan.Trial = trial.MLP{Activation: trial.ICauchy}
	case resumed || key == "" && plan.Trial == nil && plan.Init == nil:
		plan.Trial = trial.Elements{}
	}
	return plan, plan.check(p)
}

// trainedOnly returns the key of a setting that only a trained space can use, or "".
func (s *Settings) trainedOnly() string {
	if s == nil {
		return ""
	}
	full := s.withDefaults()
	weak, isWeak := full.Form.(Weak)
	_, learns := full.learnedTau()
	for _, setting := range []struct {
		key   string
		given bool
	}{
		{"form", !isWeak || weak.DropDiffusion}, {"tau", learns}, {"tests", weak.Tests != 0}, {"family", weak.Family != testfuncs.Legendre},
		{"loss", s.Loss != Loss{} || s.Unscaled}, {"optimizer", s.Optimizer != nil}, {"quad", s.Quad != 0}, {"windows", s.Windows != 0},
		{"penalty", s.Penalty != 0}, {"bc", s.BC != AutoBC || len(s.FactorWidths) > 0},
	} {
		if setting.given {
			return setting.key
		}
	}
	return ""
}

// TrialFor returns the trial space that Solve takes for the problem, or nil for the trained model of Init.
func (s *Settings) TrialFor(p *Problem) (trial.Design, error) {
	eq, err := p.equation()
	if err != nil {
		return nil, err
	}
	plan, err := s.plan(p)
	if err != nil {
		return nil, err
	}
	if plan.Trial != nil || plan.Init != nil {
		return plan.Trial, nil
	}
	found, err := survey.New(eq, plan.surveyOptions())
	if err != nil {
		return nil, asInputError(err)
	}
	return trainedSpaceFor(found), nil
}

// trainedSpaceFor chooses a trained space from the data. A product holds layers along the
// axes at any width with linear solves alone. A curved space holds one family of curved or
// oblique layers. The layer from a jump starts at no width, which only a deep network can follow.
func trainedSpaceFor(s *survey.Survey) trial.Design {
	switch {
	case s.Eq.Dim() == 2 && s.HasObliqueJump():
		return trial.MLP{Activation: trial.Cauchy}
	case s.Eq.Dim() == 2 && s.HasObliqueFront():
		site, err := s.Site(&trial.Frame{}, 1)
		if _, _, noLevels := (trial.Curved{}).Build(site); err == nil && noLevels == nil {
			return trial.Curved{}
		}
	}
	return trial.Product{}
}

func (s *Settings) surveyOptions() survey.Options {
	return survey.Options{Tol: s.Tol, Threads: s.Threads, Frozen: s.Frozen}
}
