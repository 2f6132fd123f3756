package vpinn

import (
	"cmp"
	"math"
	"slices"

	"github.com/hpvpinn/hpvpinn/internal/num"
	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/supg"
	"github.com/hpvpinn/hpvpinn/testfuncs"
	"github.com/hpvpinn/hpvpinn/trial"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/elements"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/training"
	"github.com/hpvpinn/hpvpinn/vpinn/law"
	"github.com/hpvpinn/hpvpinn/vpinn/optim"
)

// Limits on what a user may ask for.
const (
	maxCells   = 10000 // per axis
	maxQuad    = 200
	maxThreads = 1024
	maxPoints  = 1e7
	maxWeight  = 1e30 // of a penalty, or the cap of the limited loss
)

// Validate reports, as an *InputError, why the settings do not suit the problem.
// It does not solve, so Solve may still refuse what only the problem's layers reveal.
func (s *Settings) Validate(p *Problem) error {
	if err := p.checkShape(); err != nil {
		return err
	}
	_, err := s.plan(p)
	return err
}

// check refuses settings, with their defaults, that do not suit each other or the problem.
func (s *Settings) check(p *Problem) error {
	dim := len(p.bounds()) // with the time
	if p.isUnsteady() {
		dim++
	}
	if err := s.checkRanges(); err != nil {
		return err
	}
	err := cmp.Or(s.checkOptimizer(), s.checkDomain(p), s.checkForm(p), s.checkLoss(p, dim), s.checkBC(p, dim), s.checkInit(p))
	if err != nil {
		return err
	}
	if design, ok := s.Trial.(trial.Elements); ok {
		return s.checkElements(design, p)
	}
	if dim == 3 {
		return cmp.Or(s.checkNetworkInTime(p), s.checkTrainedSizes(dim))
	}
	return s.checkTrainedSizes(dim)
}

func (s *Settings) checkRanges() error {
	for _, limit := range []struct {
		key        string
		value, top float64
	}{
		{"cells", float64(s.Cells), maxCells},
		{"quad", float64(s.Quad), maxQuad},
		{"tests", float64(s.weak().Tests), maxQuad},
		{"windows", float64(s.Windows), maxWindows},
		{"threads", float64(s.Threads), maxThreads},
		{"tol", s.Tol, 1},
		{"penalty", s.Penalty, maxWeight},
		{"t0", s.Loss.T0, maxWeight},
		{"iters", float64(s.Iters), math.Inf(1)},
		{"max-time", s.MaxTime.Seconds(), math.Inf(1)},
		{"points", float64(s.strong().Points), maxPoints},
		{"points", float64(s.strong().BoundaryPoints), maxPoints},
	} {
		if !(limit.value >= 0) {
			return inputErrorf(limit.key, "is %g; it must be positive", limit.value)
		}
		if limit.value > limit.top {
			return inputErrorf(limit.key, "is %g; the limit is %g", limit.value, limit.top)
		}
	}
	return nil
}

func (s *Settings) checkOptimizer() error {
	adam, isAdam := s.Optimizer.(optim.Adam)
	if both, ok := s.Optimizer.(optim.AdamLBFGS); ok {
		adam = both.Adam
	}
	switch strong := s.strong(); {
	case !(adam.Rate >= 0 && adam.Decay >= 0 && num.Finite(adam.Rate+adam.Decay)):
		return inputErrorf("rate", "is %g, with the decay %g; both must be finite and not negative", adam.Rate, adam.Decay)
	case strong.Points > 0 && strong.Resample && !isAdam:
		return inputErrorf("optimizer", "only adam can take fresh points at each step")
	}
	return nil
}

// checkDomain refuses a trial space or windows that the domain has no place for.
func (s *Settings) checkDomain(p *Problem) error {
	switch {
	case p.Shape != nil && s.Trial != nil && s.Trial.String() == trial.Product{}.String():
		return inputErrorf("trial", "product is a product of functions of x and of y, so it needs a box; "+
			"on this domain take elements, or a network such as mlp:icauchy")
	case s.Windows > 0 && (!p.isUnsteady() || len(p.bounds()) > 1):
		return inputErrorf("windows", "only a problem with time and one axis can be divided so; leave it out")
	case s.Iters > 0 && s.Windows > s.Iters:
		return inputErrorf("iters", "%d steps cannot train %d windows; raise iters or lower windows", s.Iters, s.Windows)
	}
	return nil
}

func (s *Settings) checkForm(p *Problem) error {
	weak, strong := s.weak(), s.strong()
	tau, _ := weak.Tau.(supg.Constant)
	learned, _ := s.learnedTau()
	switch {
	case !(tau >= 0 && num.Finite(float64(tau))):
		return inputErrorf("tau", "is %g; it must be finite and not negative", float64(tau))
	case weak.Family != testfuncs.Legendre && weak.Family != testfuncs.Chebyshev:
		return inputErrorf("family", "is neither Legendre nor Chebyshev")
	case learned.Shared && !s.hasAux():
		return inputErrorf("tau", "the published learned τ is a second output of the network, which only mlp with Aux has")
	case s.Quad > 0 && s.Quad < weak.Tests:
		return inputErrorf("quad", "%d points cannot tell %d test functions apart; raise quad or lower tests", s.Quad, weak.Tests)
	case weak.DropDiffusion && slices.ContainsFunc(p.Terms.K, law.Term.UsesU):
		return inputErrorf("form", "the published weak form, which drops the diffusion from the SUPG term, "+
			"needs an eps that is free of u")
	case strong.Points > 0 && (s.Cells > 0 || s.Quad > 0):
		return inputErrorf("cells", "random points use no mesh and no quadrature; leave out cells and quad")
	case strong.Points == 0 && (strong.Resample || strong.BoundaryPoints > 0):
		return inputErrorf("points", "resampling and boundary points need a number of random points")
	}
	return nil
}

func (s *Settings) checkLoss(p *Problem, dim int) error {
	_, isWeak := s.Form.(Weak)
	hasFlow := p.B != nil || p.Terms.B != nil || p.Terms.Flux != nil
	switch {
	case s.Loss.T0 != 0 && !s.Loss.Limited:
		return inputErrorf("t0", "it is the cap of the limited loss; choose that, or leave it out")
	case s.Loss.Limited && isWeak:
		return inputErrorf("loss", "limited caps the residual at each point, and the weak form has none there; use form strong")
	case s.Loss.Crosswind && (dim == 1 || !hasFlow):
		return inputErrorf("loss", "crosswind needs a direction across the flow, which a problem in one dimension or without b lacks")
	}
	return nil
}

func (s *Settings) checkBC(p *Problem, dim int) error {
	switch {
	case s.BC < AutoBC || s.BC > Penalty:
		return inputErrorf("bc", "is none of AutoBC, Hard and Penalty")
	case s.BC == Hard && s.Penalty != 0:
		return inputErrorf("penalty", "weighs the boundary rows, and bc hard has none; use bc penalty")
	case len(s.FactorWidths) > 0 && p.Shape != nil:
		return inputErrorf("bc", "factor widths belong to the sides of a box, and this domain is none")
	case len(s.FactorWidths) > 0 && s.BC != Hard:
		return inputErrorf("bc", "factor widths need bc hard")
	}
	for side, width := range s.FactorWidths {
		if side < 0 || side.Axis() >= dim || !(width > 0) {
			return inputErrorf("bc", "a factor width must be positive, on a side of the domain")
		}
	}
	return nil
}

// checkNetworkInTime refuses what a trained space with two axes and time cannot do.
func (s *Settings) checkNetworkInTime(p *Problem) error {
	const with = "with time and two axes "
	_, learns := s.learnedTau()
	switch {
	case s.Trial != nil && !trial.TakesTime(s.Trial):
		return inputErrorf("trial", with+"%v has no input for t; take mlp:icauchy, another mlp, fourier, kan or elements", s.Trial)
	case s.BC == Hard && p.Shape != nil:
		return inputErrorf("bc", with+"only the sides of a box can be built in; take bc penalty, or leave bc out")
	case learns:
		return inputErrorf("tau", with+"τ cannot be learned; take auto, none or a number")
	case s.weak().DropDiffusion:
		return inputErrorf("form", with+"the SUPG term keeps the diffusion, unlike the published form; "+
			"take form weak or strong, without the preset")
	case s.strong().Points > 0:
		return inputErrorf("points", with+"the strong form is taken at the Gauss points of a mesh; "+
			"leave out the random points, or the preset")
	}
	return nil
}

// checkInit refuses a model that is not of the problem's domain, or not of the trial space as given.
func (s *Settings) checkInit(p *Problem) error {
	m := s.Init
	if m == nil {
		return nil
	}
	atlas, err := p.Atlas()
	if err != nil {
		return inputErrorf("domain", "%v", err)
	}
	if err := s.checkInitTime(p); err != nil {
		return err
	}
	patches, space := m.Patches(), m.Domain
	if m.IsUnsteady() {
		space = space[:len(space)-1]
		patches = cmp.Or(m.Atlas, mesh.BoxAtlas(space))
	}
	switch {
	case !atlas.Covers(patches) && atlas.IsBox() && m.Atlas == nil:
		return inputErrorf("init", "the model is on the domain %v, and the problem on %v", space, p.Domain)
	case !atlas.Covers(patches):
		return inputErrorf("init", "the model is on another domain than the problem, or its boundaries have other names")
	case s.Trial != nil && s.Trial.String() != m.Design:
		return inputErrorf("init", "the model is of trial space %s, not %s; leave trial out", m.Design, s.Trial)
	case s.Trial != nil && !s.isElements() && !trial.Describes(s.Trial, m.trained().Space.Inner, len(m.trained().Domain)):
		return inputErrorf("init", "the model was built with other sizes than these; leave out trial, width and depth, or the preset")
	}
	return nil
}

// checkInitTime refuses a model whose time, or lack of one, does not suit the problem.
func (s *Settings) checkInitTime(p *Problem) error {
	const rounding = 1e-9
	switch {
	case s.Init.IsUnsteady() && !p.isUnsteady():
		return inputErrorf("init", "the model has time, and the problem is steady")
	case !s.Init.IsUnsteady() && p.isUnsteady():
		return inputErrorf("init", "the model is steady, and the problem has time; "+
			"init goes on from a solve, and initial gives u at the start")
	case !p.isUnsteady():
		return nil
	}
	first := s.Init.Windows[0].Time
	marches := s.isElements() && (s.Cells == 0 || len(s.Init.Domain) == 3) // and so starts afresh if the model is of no use
	switch {
	case !marches && (first.Min != p.Time.Min || first.Max > p.Time.Max):
		return inputErrorf("init", "the model's first window, [%v, %v], must begin the problem's time", first.Min, first.Max)
	case s.Windows > 0 && math.Abs(float64(s.Windows)*first.Len()/p.Time.Len()-1) > rounding:
		return inputErrorf("windows", "those of the model given to init are kept, and they have another length; leave windows out")
	}
	return nil
}

// hasAux reports whether the space to be trained has a second output.
func (s *Settings) hasAux() bool {
	network, ok := s.Trial.(trial.TwoOutputs)
	if s.Init != nil && s.Init.trained().Space != nil {
		network, ok = s.Init.trained().Space.Inner.(trial.TwoOutputs)
	}
	return ok && network.HasAux()
}

// checkElements refuses a degree, or a mesh, that is too large.
func (s *Settings) checkElements(design trial.Elements, p *Problem) error {
	if design.Degree < 0 || design.Degree > trial.MaxDegree {
		return inputErrorf("degree", "is %d; it must be from 1 to %d", design.Degree, trial.MaxDegree)
	}
	atlas, err := p.Atlas()
	if err != nil {
		return inputErrorf("domain", "%v", err)
	}
	if p.isUnsteady() && len(p.Domain) == 1 {
		atlas = mesh.BoxAtlas(mesh.Box{p.Domain[0], p.Time})
	}
	if need := elements.Bytes(atlas, s.Cells, design.Degree); need > elements.MaxStartBytes && s.Cells+design.Degree > 0 {
		return training.TooLarge("cells", need, elements.MaxStartBytes, "lower cells or degree")
	}
	return nil
}

// checkTrainedSizes refuses sizes that need too much memory even on the least mesh.
func (s *Settings) checkTrainedSizes(dim int) error {
	params := 0
	if s.Init != nil {
		params = len(s.Init.trained().Theta)
	} else if sized, ok := s.Trial.(trial.Sized); ok {
		params = sized.Size(dim)
	}
	return s.trainingPlan(0).CheckSizes(dim, params)
}
