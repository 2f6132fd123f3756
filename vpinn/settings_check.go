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
	"github.com/hpvpinn/hpvpinn/vpinn/law"
	"github.com/hpvpinn/hpvpinn/vpinn/optim"
)

// Limits on the sizes that a user may ask for.
const (
	maxMemory  = 1.25 * (1 << 30) // bytes, as memoryNeed counts them
	maxCells   = 10000            // per axis
	maxQuad    = 200
	maxThreads = 1024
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

func (s *Settings) check(p *Problem) error {
	dim := len(p.bounds())
	if p.isUnsteady() {
		dim++
	}
	weak, isWeak := s.Form.(Weak)
	strong := s.strong()
	for _, limit := range []struct {
		key        string
		value, top float64
	}{
		{"cells", float64(s.Cells), maxCells}, {"quad", float64(s.Quad), maxQuad}, {"tests", float64(weak.Tests), maxQuad},
		{"windows", float64(s.Windows), maxWindows}, {"threads", float64(s.Threads), maxThreads}, {"tol", s.Tol, 1}, {"penalty", s.Penalty, 1e30}, {"t0", s.Loss.T0, 1e30},
		{"iters", float64(s.Iters), math.Inf(1)}, {"max-time", s.MaxTime.Seconds(), math.Inf(1)},
		{"points", float64(strong.Points), 1e7}, {"points", float64(strong.BoundaryPoints), 1e7},
	} {
		if !(limit.value >= 0) {
			return inputErrorf(limit.key, "is %g; it must be positive", limit.value)
		}
		if limit.value > limit.top {
			return inputErrorf(limit.key, "is %g; the limit is %g", limit.value, limit.top)
		}
	}
	tau, _ := weak.Tau.(supg.Constant)
	learned, _ := s.learnedTau()
	adam, usesAdam := s.Optimizer.(optim.Adam)
	if both, ok := s.Optimizer.(optim.AdamLBFGS); ok {
		adam = both.Adam
	}
	switch {
	case !(adam.Rate >= 0 && adam.Decay >= 0 && num.Finite(adam.Rate+adam.Decay)):
		return inputErrorf("rate", "is %g, with the decay %g; both must be finite and not negative", adam.Rate, adam.Decay)
	case p.Shape != nil && s.Trial != nil && s.Trial.String() == trial.Product{}.String():
		return inputErrorf("trial", "product is a product of functions of x and of y, so it needs a box; on this domain take elements, or a network such as mlp:icauchy")
	case s.Windows > 0 && (!p.isUnsteady() || dim > 2):
		return inputErrorf("windows", "only a problem with time and one axis can be divided so; leave it out")
	case s.Iters > 0 && s.Windows > s.Iters:
		return inputErrorf("iters", "%d steps cannot train %d windows; raise iters or lower windows", s.Iters, s.Windows)
	case s.BC < AutoBC || s.BC > Penalty:
		return inputErrorf("bc", "is none of AutoBC, Hard and Penalty")
	case !(tau >= 0 && num.Finite(float64(tau))):
		return inputErrorf("tau", "is %g; it must be finite and not negative", float64(tau))
	case weak.Family != testfuncs.Legendre && weak.Family != testfuncs.Chebyshev:
		return inputErrorf("family", "is neither Legendre nor Chebyshev")
	case learned.Shared && !s.hasAux():
		return inputErrorf("tau", "the published learned τ is a second output of the network, which only mlp with Aux has")
	case isWeak && s.Quad > 0 && s.Quad < weak.Tests:
		return inputErrorf("quad", "%d points cannot tell %d test functions apart; raise quad or lower tests", s.Quad, weak.Tests)
	case s.Loss.T0 != 0 && !s.Loss.Limited:
		return inputErrorf("t0", "it is the cap of the limited loss; choose that, or leave it out")
	case s.Loss.Limited && isWeak:
		return inputErrorf("loss", "limited caps the residual at each point, and the weak form has none there; use form strong")
	case s.Loss.Crosswind && (dim == 1 || p.B == nil && p.Terms.B == nil && p.Terms.Flux == nil):
		return inputErrorf("loss", "crosswind needs a direction across the flow, which a problem in one dimension or without b lacks")
	case weak.DropDiffusion && slices.ContainsFunc(p.Terms.K, law.Term.UsesU):
		return inputErrorf("form", "the published weak form, which drops the diffusion from the SUPG term, needs an eps that is free of u")
	case s.BC == Hard && s.Penalty != 0:
		return inputErrorf("penalty", "weighs the boundary rows, and bc hard has none; use bc penalty")
	case len(s.FactorWidths) > 0 && p.Shape != nil:
		return inputErrorf("bc", "factor widths belong to the sides of a box, and this domain is none")
	case len(s.FactorWidths) > 0 && s.BC != Hard:
		return inputErrorf("bc", "factor widths need bc hard")
	case strong.Points > 0 && (s.Cells > 0 || s.Quad > 0):
		return inputErrorf("cells", "random points use no mesh and no quadrature; leave out cells and quad")
	case strong.Points == 0 && (strong.Resample || strong.BoundaryPoints > 0):
		return inputErrorf("points", "resampling and boundary points need a number of random points")
	case strong.Resample && !usesAdam:
		return inputErrorf("optimizer", "only adam can take fresh points at each step")
	}
	for side, width := range s.FactorWidths {
		if side < 0 || side.Axis() >= dim || !(width > 0) {
			return inputErrorf("bc", "a factor width must be positive, on a side of the domain")
		}
	}
	if design, ok := s.Trial.(trial.Elements); ok {
		return cmp.Or(s.checkInit(p), s.checkElements(design, p))
	}
	if dim == 3 {
		return cmp.Or(s.checkInit(p), s.checkNetworkInTime(p), s.checkGivenSizes(dim))
	}
	return cmp.Or(s.checkInit(p), s.checkGivenSizes(dim))
}

// checkNetworkInTime refuses what a trained space with two axes and time cannot do.
func (s *Settings) checkNetworkInTime(p *Problem) error {
	const with = "with time and two axes "
	takesTime := trial.TakesTime(s.Trial)
	_, learns := s.learnedTau()
	switch {
	case s.Trial != nil && !takesTime:
		return inputErrorf("trial", with+"%v has no input for t; take mlp:icauchy, another mlp, fourier, kan or elements", s.Trial)
	case s.BC == Hard && p.Shape != nil:
		return inputErrorf("bc", with+"only the sides of a box can be built in; take bc penalty, or leave bc out")
	case learns:
		return inputErrorf("tau", with+"τ cannot be learned; take auto, none or a number")
	case s.weak().DropDiffusion:
		return inputErrorf("form", with+"the SUPG term keeps the diffusion, unlike the published form; take form weak or strong, without the preset")
	case s.strong().Points > 0:
		return inputErrorf("points", with+"the strong form is taken at the Gauss points of a mesh; leave out the random points, or the preset")
	}
	return nil
}

// checkInit refuses a model that is not of the problem's domain, or not of the trial space as given.
func (s *Settings) checkInit(p *Problem) error {
	if s.Init == nil {
		return nil
	}
	atlas, err := p.Atlas()
	if err != nil {
		return inputErrorf("domain", "%v", err)
	}
	resumable, hasSizes := s.Trial.(trial.Resumable)
	patches, space := s.Init.Patches(), s.Init.Domain
	if s.Init.IsUnsteady() {
		if space = space[:len(space)-1]; s.Init.Atlas == nil {
			patches = mesh.BoxAtlas(space)
		}
	}
	_, isElements := s.Trial.(trial.Elements)
	switch marches := isElements && (s.Cells == 0 || len(space) == 2); {
	case s.Init.IsUnsteady() && !p.isUnsteady():
		return inputErrorf("init", "the model has time, and the problem is steady")
	case !s.Init.IsUnsteady() && p.isUnsteady():
		return inputErrorf("init", "the model is steady, and the problem has time; init goes on from a solve, and initial gives u at the start")
	case p.isUnsteady() && !marches && (s.Init.Windows[0].Time.Min != p.Time.Min || s.Init.Windows[0].Time.Max > p.Time.Max):
		return inputErrorf("init", "the model's first window, [%v, %v], must begin the problem's time", s.Init.Windows[0].Time.Min, s.Init.Windows[0].Time.Max)
	case s.Windows > 0 && math.Abs(float64(s.Windows)*s.Init.Windows[0].Time.Len()/p.Time.Len()-1) > 1e-9:
		return inputErrorf("windows", "those of the model given to init are kept, and they have another length; leave windows out")
	case !atlas.Covers(patches) && atlas.IsBox() && s.Init.Atlas == nil:
		return inputErrorf("init", "the model is on the domain %v, and the problem on %v", space, p.Domain)
	case !atlas.Covers(patches):
		return inputErrorf("init", "the model is on another domain than the problem, or its boundaries have other names")
	case s.Trial != nil && s.Trial.String() != s.Init.Design:
		return inputErrorf("init", "the model is of trial space %s, not %s; leave trial out", s.Init.Design, s.Trial)
	case hasSizes && !resumable.Describes(s.Init.trained().Space.Inner):
		return inputErrorf("init", "the model was built with other sizes than these; leave out width and depth, or the preset")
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
		return tooLarge("cells", need, elements.MaxStartBytes, "lower cells or degree")
	}
	return nil
}

// checkGivenSizes refuses sizes that need too much memory even on the least mesh.
func (s *Settings) checkGivenSizes(dim int) error {
	weak := s.weak()
	params := 0
	if s.Init != nil {
		params = len(s.Init.trained().Theta)
	} else if sized, ok := s.Trial.(trial.Sized); ok {
		params = sized.Size(dim)
	}
	return s.checkMemory(dim, num.Power(max(s.Cells, 1), dim), max(s.Quad, weak.Tests, 4), weak.Tests, params)
}

func (s *Settings) checkMemory(dim int, cells float64, quad, tests, params int) error {
	strong := s.strong()
	const threads = 8 // whatever their number, since the limit also ends refinement
	p := float64(params)
	onMesh := 8 * (16*(cells*num.Power(quad, dim)+float64(strong.Points+strong.BoundaryPoints)) + 100*cells + (3+threads)*num.Power(quad, dim)*num.Power(tests, dim))
	onSpace := 8 * 200 * p // the optimisers' vectors
	if s.usesLM() {
		onSpace = 8 * (2*p*p + p*(800+threads*num.Power(quad, dim)))
	}
	if onMesh+onSpace <= maxMemory {
		return nil
	}
	key, fix := "cells", "lower cells, quad or tests"
	if onSpace > onMesh {
		key, fix = "width", "lower width or depth, or use optimizer adam or lbfgs, which need less"
	}
	return tooLarge(key, onMesh+onSpace, maxMemory, fix)
}

func tooLarge(key string, bytes, limit float64, fix string) error {
	return inputErrorf(key, "these sizes need about %.3g GB, and the limit is %.3g GB; %s", bytes/(1<<30), limit/(1<<30), fix)
}
