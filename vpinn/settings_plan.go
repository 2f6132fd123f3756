package vpinn

import (
	"cmp"
	"reflect"
	"runtime"
	"time"

	"github.com/hpvpinn/hpvpinn/supg"
	"github.com/hpvpinn/hpvpinn/testfuncs"
	"github.com/hpvpinn/hpvpinn/trial"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/forms"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/training"
	"github.com/hpvpinn/hpvpinn/vpinn/optim"
)

// plan is the settings of one problem, checked and with their defaults. Its Trial is a trial.Elements,
// or another design, or nil for the model of Init or else the trained space that suits the problem.
type plan struct {
	Settings
	// trainedOnly holds the keys of those that were given and that only a trained space can use.
	trainedOnly []string
}

// plan chooses the engine, and checks the settings against the problem. s may be nil.
func (s *Settings) plan(p *Problem) (*plan, error) {
	given := cmp.Or(s, &Settings{})
	pl := &plan{Settings: given.withDefaults(), trainedOnly: given.trainedOnlyKeys()}
	needsTraining := len(pl.trainedOnly) > 0
	isOpen := pl.Trial == nil && pl.Init == nil
	resumesElements := pl.Trial == nil && pl.Init != nil && pl.Init.Design == trial.Elements{}.String()
	switch {
	case needsTraining && pl.isElements():
		return nil, inputErrorf(pl.trainedOnly[0],
			"this needs a trained space, and elements are not trained; leave it out, or choose another trial space")
	case needsTraining && resumesElements:
		return nil, inputErrorf(pl.trainedOnly[0],
			"this needs a trained space, and the model given to init is of elements; leave out one of the two")
	case needsTraining && isOpen && (p.Shape != nil || p.isUnsteady()):
		pl.Trial = trial.MLP{Activation: trial.ICauchy}
	case resumesElements || isOpen && !needsTraining:
		pl.Trial = trial.Elements{}
	}
	return pl, asInputError(pl.check(p))
}

// TrialFor returns the trial space that Solve takes for the problem, or nil for the trained model of Init.
func (s *Settings) TrialFor(p *Problem) (trial.Design, error) {
	eq, err := p.equation()
	if err != nil {
		return nil, err
	}
	pl, err := s.plan(p)
	if err != nil {
		return nil, err
	}
	if pl.Trial != nil || pl.Init != nil {
		return pl.Trial, nil
	}
	design, err := pl.trainingPlan(0).DesignFor(eq)
	return design, asInputError(err)
}

// withDefaults returns a copy with the choices that do not depend on the problem filled in.
func (s *Settings) withDefaults() Settings {
	const defaultCheckpointEvery = 10 * time.Second
	out := *s
	if design, ok := out.Trial.(*trial.Elements); ok {
		out.Trial = byValue[trial.Design](design, trial.Elements{})
	}
	out.Optimizer = byValue[optim.Method](out.Optimizer, optim.LM{})
	out.Form = byValue[Form](out.Form, Weak{})
	if weak, ok := out.Form.(Weak); ok {
		weak.Tau = byValue[supg.Rule](weak.Tau, supg.Auto{})
		out.Form = weak
	}
	out.Tol = cmp.Or(out.Tol, DefaultTol)
	out.Threads = cmp.Or(out.Threads, runtime.GOMAXPROCS(0))
	out.CheckpointEvery = cmp.Or(out.CheckpointEvery, defaultCheckpointEvery)
	return out
}

// byValue returns a choice, or the fallback for nil. A pointer such as &supg.Learned{}
// becomes the value, which is what the solver recognises.
func byValue[T any](choice, fallback T) T {
	v := reflect.ValueOf(choice)
	switch {
	case !v.IsValid() || v.Kind() == reflect.Pointer && v.IsNil():
		return fallback
	case v.Kind() == reflect.Pointer:
		if value, ok := reflect.TypeAssert[T](v.Elem()); ok {
			return value
		}
	}
	return choice
}

// givenSetting says whether the user has given the setting of a key.
type givenSetting struct {
	key     string
	isGiven bool
}

func keysGiven(settings []givenSetting) (keys []string) {
	for _, s := range settings {
		if s.isGiven {
			keys = append(keys, s.key)
		}
	}
	return keys
}

// trainedOnlyKeys returns plan.trainedOnly for settings as the user gave them.
func (s *Settings) trainedOnlyKeys() []string {
	full := s.withDefaults()
	weak, isWeak := full.Form.(Weak)
	_, learns := full.learnedTau()
	return keysGiven([]givenSetting{
		{"form", !isWeak || weak.DropDiffusion},
		{"tau", learns},
		{"tests", weak.Tests != 0},
		{"family", weak.Family != testfuncs.Legendre},
		{"loss", s.Loss != Loss{} || s.Unscaled},
		{"optimizer", s.Optimizer != nil},
		{"quad", s.Quad != 0},
		{"windows", s.Windows != 0},
		{"penalty", s.Penalty != 0},
		{"bc", s.BC != AutoBC || len(s.FactorWidths) > 0},
	})
}

// The methods below are for settings that have their defaults.

func (s *Settings) isElements() bool {
	_, ok := s.Trial.(trial.Elements)
	return ok
}

// weak returns the form, or zero if it is strong.
func (s *Settings) weak() Weak {
	weak, _ := s.Form.(Weak)
	return weak
}

// strong returns the form, or zero if it is weak.
func (s *Settings) strong() Strong {
	strong, _ := s.Form.(Strong)
	return strong
}

func (s *Settings) learnedTau() (supg.Learned, bool) {
	learned, ok := s.weak().Tau.(supg.Learned)
	return learned, ok
}

// trainingPlan returns the settings as the trained engine takes them. workShare is training.Settings.WorkShare.
func (s *Settings) trainingPlan(workShare float64) *training.Plan {
	weak, strong := s.weak(), s.strong()
	boundary := training.SideBySide
	switch {
	case s.BC == Penalty || s.Penalty > 0:
		boundary = training.Penalised
	case s.BC == Hard:
		boundary = training.BuiltIn
	}
	return training.NewPlan(training.Settings{
		Design: s.Trial, Optimizer: s.Optimizer, Resample: strong.Resample,
		Rows: forms.Spec{
			Tau: weak.Tau, Family: weak.Family, DropDiffusion: weak.DropDiffusion,
			Points: strong.Points, BoundaryPoints: strong.BoundaryPoints,
			Limited: s.Loss.Limited, T0: s.Loss.T0, Crosswind: s.Loss.Crosswind, Unscaled: s.Unscaled, Penalty: s.Penalty,
		},
		Boundary: boundary, FactorWidths: s.FactorWidths,
		Cells: s.Cells, Quad: s.Quad, Tests: weak.Tests, Frozen: s.Frozen,
		Tol: s.Tol, Iters: s.Iters, Seed: s.Seed, Threads: s.Threads, WorkShare: workShare,
	})
}
