package vpinn

import (
	"time"

	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/supg"
	"github.com/hpvpinn/hpvpinn/testfuncs"
	"github.com/hpvpinn/hpvpinn/trial"
	"github.com/hpvpinn/hpvpinn/vpinn/optim"
)

// DefaultTol is the accuracy wanted when Settings.Tol is zero.
const DefaultTol = 1e-6

// Settings says how to solve. A zero field leaves the choice to the solver; any
// other is used as given, or refused with an *InputError.
type Settings struct {
	Trial     trial.Design // nil: trial.Elements{}, unless another setting needs a trained space
	Form      Form         // nil: Weak{}
	Loss      Loss
	Optimizer optim.Method // nil: optim.LM{}

	BC      BoundaryMode
	Penalty float64 // weight of the squared boundary rows; with AutoBC it implies Penalty
	// FactorWidths replaces the factor of built-in boundary values on the sides
	// it lists by 1 − exp(−distance/width), or by the distance for +Inf. It needs BC = Hard.
	FactorWidths map[mesh.Side]float64

	Cells int // per axis of a box, or of each patch of a shape: a mesh that is neither graded nor split
	Quad  int // Gauss points per cell and axis
	// Windows is the number of equal stretches into which the time is divided, for a trained space with one axis.
	Windows int
	// Frozen takes the mesh, the quadrature, the test functions and the boundary
	// treatment from the problem alone, whatever the trial space, and never
	// splits a cell. Runs that differ in one setting then share all else. It leaves
	// elements free to adapt, since their mesh is their trial space.
	Frozen bool
	// Unscaled makes the loss the plain mean square of the residuals, as in the
	// papers, in place of rows scaled to measure the error of u.
	Unscaled bool

	Tol     float64       // estimated relative error at which to stop
	Iters   int           // optimiser steps, over all stages; for elements, solves on ever finer meshes
	MaxTime time.Duration // zero: the clock decides nothing

	Seed    uint64 // of a network's start and of random points
	Threads int    // zero: all cores; the result does not depend on it
	Init    *Model // a model to go on from, perhaps of another ε; it stands if training finds none better

	// Progress is called after each optimiser step, and after each check.
	Progress func(Step)
	// Checkpoint is called at most once in CheckpointEvery (default 10 s) with the
	// optimiser's best state, or the latest solution of elements. An error from it ends the solve.
	Checkpoint      func(*Model) error
	CheckpointEvery time.Duration
}

// Form is the way the residual is tested: Weak or Strong.
type Form interface {
	String() string
	form()
}

// Weak is the hp-variational form. For each cell K and test function v its row is
//
//	∫_K ε∇u·∇v + (b·∇u + cu − f) v + τ (Lu − f) b·∇v.
type Weak struct {
	Tau    supg.Rule // nil: supg.Auto{}
	Tests  int       // test functions per cell and axis
	Family testfuncs.Family
	// DropDiffusion leaves −εΔu out of the SUPG term, as the published code
	// does. That needs no second derivatives, but is consistent only as ε → 0.
	DropDiffusion bool
}

// Strong is collocation of Lu − f, by default at the Gauss points of the mesh.
type Strong struct {
	// Points, if not zero, draws that many uniformly random points inside the
	// domain in place of a mesh, and BoundaryPoints on those parts of a
	// plane domain's boundary that have rows: by default one for each 25 inside.
	Points, BoundaryPoints int
	// Resample draws the points afresh at each step. It needs optim.Adam.
	Resample bool
}

func (Weak) String() string   { return "weak" }
func (Strong) String() string { return "strong" }
func (Weak) form()            {}
func (Strong) form()          {}

// Loss holds the additions to the sum of squares, after Frerichs-Mihov, Henning and John.
type Loss struct {
	Limited   bool    // cap the share of each point's residual; strong form only
	T0        float64 // the square of the residual at which Limited caps it; by default 0.1
	Crosswind bool    // add a term in the gradient across the flow; two dimensions only
}

// BoundaryMode says how Dirichlet data is imposed.
type BoundaryMode int

// The ways to impose Dirichlet data.
const (
	AutoBC  BoundaryMode = iota // side by side, whichever suits the trial space and the data
	Hard                        // built into the trial space
	Penalty                     // rows of the loss
)
