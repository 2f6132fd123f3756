package training

import (
	"cmp"

	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/supg"
	"github.com/hpvpinn/hpvpinn/trial"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/forms"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/survey"
	"github.com/hpvpinn/hpvpinn/vpinn/optim"
)

// Settings is the part of vpinn.Settings that training needs, checked and with its defaults. A zero size is chosen here.
type Settings struct {
	Design    trial.Design // nil: that of Task.Init, or else one that suits the equation
	Optimizer optim.Method
	Rows      forms.Spec // its Tau is nil for the strong form
	Resample  bool

	Boundary     Boundary
	FactorWidths map[mesh.Side]float64

	Cells, Quad, Tests int
	Frozen             bool

	Tol     float64
	Iters   int
	Seed    uint64
	Threads int
	// WorkShare, if not zero, is the share of the usual budget of work that this training gets, as one part of a larger solve.
	WorkShare float64
}

// Boundary says how Dirichlet data is imposed.
type Boundary int

// The ways to impose it.
const (
	SideBySide Boundary = iota // whichever suits each side
	BuiltIn
	Penalised
)

// Plan is Settings together with all that follows from Frozen, Rows.Unscaled and the kind of optimiser.
// NewPlan alone asks about those three. A Plan does not change once it is made.
type Plan struct {
	Settings

	// ignoresSpace takes the mesh, its orders, the weights of its rows and the built-in sides from the data alone.
	ignoresSpace bool
	// gaussNewton says that a step forms JᵀJ. That sets its work and its memory, and lets a space be enriched or grow.
	gaussNewton bool

	fixedCells    bool // no cell is split
	refinesMesh   bool // cells may be split, or get more tests
	releasesSides bool // a built-in side may get a penalty instead
	normalises    bool // the frame gives the space the level and the scale of u
	keepsLatest   bool // the optimiser's latest state stands, whatever its estimate, as in the papers
	isExperiment  bool
	workBudget    float64 // floating-point operations, unless Iters is given
}

// NewPlan resolves the settings.
func NewPlan(s Settings) *Plan {
	gaussNewton := s.Optimizer.IsGaussNewton()
	p := &Plan{
		Settings:      s,
		ignoresSpace:  s.Frozen,
		gaussNewton:   gaussNewton,
		fixedCells:    s.Cells > 0 || s.Frozen,
		refinesMesh:   gaussNewton && !s.Frozen && s.Rows.Points == 0,
		releasesSides: s.Boundary == SideBySide && !s.Frozen,
		normalises:    !s.Rows.Unscaled,
		keepsLatest:   s.Rows.Unscaled,
		isExperiment:  s.Cells > 0 || s.Frozen || s.Rows.Unscaled || !gaussNewton,
		workBudget:    steadyBudget * cmp.Or(s.WorkShare, 1),
	}
	if s.Frozen {
		p.workBudget *= frozenBudgets
	}
	return p
}

// IsExperiment reports whether the settings fix the mesh, the scaling or the optimiser. Such a run
// is left as it is described: it gets no continuation, and neither its windows nor its prisms are changed.
func (p *Plan) IsExperiment() bool { return p.isExperiment }

func (p *Plan) isWeak() bool { return p.Rows.Tau != nil }

// isPlainSquares reports whether the loss has none of the additions that make it nonlinear in u.
func (p *Plan) isPlainSquares() bool { return !p.Rows.Limited && !p.Rows.Crosswind }

func (p *Plan) learnedTau() (supg.Learned, bool) {
	learned, ok := p.Rows.Tau.(supg.Learned)
	return learned, ok
}

func (p *Plan) surveyOptions() survey.Options {
	return survey.Options{Tol: p.Tol, Threads: p.Threads, Frozen: p.ignoresSpace}
}
