package vpinn

import (
	"encoding/json"

	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/trial"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/equation"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/forms"
)

// Result is the outcome of a solve. The embedded Model evaluates the solution.
//
// With time, every point has t as its last coordinate. Mesh and Lattices then cover the plane of x
// and t or, with two axes of space, the last instant; see Snapshot for any other. Cells, Layers,
// Crossings and Nodes are nil, and so is ResidualAt for elements that adapt, and with two axes.
type Result struct {
	Record
	*Model `json:"-"`

	History []Step `json:"-"`
	// Mesh holds the final cells, and is nil with random points. Cells holds the same as
	// boxes. It is nil if the model has an Atlas, and so are Layers and Nodes.
	Mesh  []mesh.Cell `json:"-"`
	Cells []mesh.Box  `json:"-"`
	// Layers holds those that the solution has across an axis of a box. It leaves out, as Crossings does, any
	// that is lower than a hundredth of the range of u, or lost in the estimated error.
	Layers []Layer `json:"-"`
	// Crossings returns a place on each other layer: those that are curved or oblique or, with an Atlas, all.
	Crossings func() []Crossing `json:"-"`
	// Nodes holds, for each axis, sorted coordinates from end to end that are
	// graded into every layer.
	Nodes [][]float64 `json:"-"`
	// Lattices returns the points on which to plot the solution: a lattice in each of its
	// cells or, for a trained space on a box, the product of the Nodes.
	Lattices func() []mesh.Lattice `json:"-"`
	// ResidualAt returns Lu − f at the points, scaled as the error of u that it
	// causes nearby, over the largest |u|.
	ResidualAt func(at mesh.Points) []float64 `json:"-"`
	// RelL2Of returns Errors.RelL2 for another model of a steady problem, such as a checkpoint. It is nil without Errors.
	RelL2Of func(*Model) float64 `json:"-"`
	// TauAt returns the learned τ at the points. It is nil if τ was not learned.
	TauAt func(at mesh.Points) []float64 `json:"-"`

	// Profiles holds u along each Cut of Problem.Report, by name.
	Profiles map[string]*Profile `json:"-"`
	// QuantityHistory holds all quantities at some instants of an unsteady problem.
	QuantityHistory []Readings `json:"-"`
	// Data is that of a fit, or nil.
	Data *Comparison `json:"-"`

	prisms forms.Prisms // the mesh of a network with two axes and time
}

// Snapshot returns the solution at a time as a steady result, with the cells that it then has and the
// record of the whole solve, if there are two axes of space. Otherwise it returns nil.
func (r *Result) Snapshot(t float64) *Result {
	m := r.Model.Snapshot(t)
	if m == nil {
		return nil
	}
	out := &Result{Record: r.Record, Model: m, History: r.History}
	if r.prisms != nil {
		out.Mesh = r.prisms.At(t)
		out.Lattices = func() []mesh.Lattice { return latticesOn(out.Mesh, m.Domain) }
		return out
	}
	space := m.Space.Inner.(*trial.Piecewise)
	out.Mesh = space.Tree().Cells()
	out.Lattices = space.Lattices
	return out
}

// covers reports whether a result reaches the end of an equation's time, if that has one.
func (r *Result) covers(eq *equation.Equation) bool {
	return !r.IsUnsteady() || r.Time == eq.Given.Time
}

// Record is the part of a Result that is printed and stored. Its numbers are finite.
type Record struct {
	Case      string  `json:"case"` // left to the caller
	Eps       float64 `json:"eps"`
	Trial     string  `json:"trial"`
	Form      string  `json:"form"`
	Tau       string  `json:"tau"` // "none" for the strong form
	Optimizer string  `json:"optimizer"`
	BC        string  `json:"bc"` // "hard", "penalty" or, where the sides differ, "mixed"
	Seed      uint64  `json:"seed"`

	// Time is the interval that the solution of an unsteady problem covers, and WindowCount the
	// number of its windows. CellCount then counts the cells of them all.
	Time        mesh.Interval `json:"time,omitzero"`
	WindowCount int           `json:"windows,omitempty"`

	Params     int     `json:"params"`
	CellCount  int     `json:"cells"`
	Quad       int     `json:"quad"`
	Tests      int     `json:"tests"`
	Degree     int     `json:"degree,omitempty"` // the highest of a cell of elements
	Iterations int     `json:"iterations"`
	Seconds    float64 `json:"seconds"`
	Loss       float64 `json:"loss"`
	// Stop says why the work on this solution ended: "tolerance" if that is met; "iterations", "max-time", "work limit" or
	// "size limit" for a budget; "stalled", "solved" or "not finite" if the space gains no more; or "interrupted".
	Stop string `json:"stop"`

	Assessment
	// CheckSeconds is the part of Seconds spent on the estimate and the bounds.
	CheckSeconds float64 `json:"check_seconds"`
	// Errors is nil without Problem.Exact or Reference.
	Errors *Errors `json:"errors,omitempty"`
	// Quantities holds those of Problem.Report, by name.
	Quantities map[string]Reading `json:"quantities,omitempty"`
	// Fit and Misfit are set by Fit. Of two unknowns a and b that the data cannot tell
	// apart, Fit also has "a*b" or "a/b" if that is determined.
	Fit    map[string]Fitted `json:"fit,omitempty"`
	Misfit *Misfit           `json:"misfit,omitempty"`
}

// Assessment says how wrong a function can be, from the problem's data alone.
type Assessment struct {
	// Estimate is the estimated largest pointwise error over the largest |u|.
	Estimate float64 `json:"estimate"`
	Verdict  Verdict `json:"verdict"`
	// WorstAt is the point of the largest estimated error.
	WorstAt []float64 `json:"worst_at"`
	// Excluded lists the neighbourhoods of jumps that Estimate leaves out.
	Excluded []Disc `json:"excluded,omitempty"`
	// Advice says, for a failed verdict, where the error lies and what to try.
	Advice string `json:"advice,omitempty"`

	// Bound is the least of the Bounds that apply, or nil.
	Bound  *Bound  `json:"bound"`
	Bounds []Bound `json:"bounds"`
	// ResidualL2 is ‖f − Lu‖, the norm that the bounds multiply. With time none applies, and it is left zero.
	ResidualL2 float64 `json:"residual_l2"`

	// Min and Max are the extremes of u.
	Min float64 `json:"min"`
	Max float64 `json:"max"`

	relative float64 // the error over the lesser of the size and the range of u, on which the verdict rests
}

// size returns the largest |u|.
func (a *Assessment) size() float64 { return max(-a.Min, a.Max) }

// absoluteError returns the estimate in the units of u.
func (a *Assessment) absoluteError() float64 { return a.Estimate * a.size() }

// Verdict sums up an estimate.
type Verdict string

// The verdicts.
const (
	Converged   Verdict = "converged"   // estimate ≤ tol
	Approximate Verdict = "approximate" // estimate ≤ 1e-2
	Failed      Verdict = "failed"
)

// Disc is the set of points within Radius of Centre. With time, that is the last
// coordinate of Centre, and the disc lasts from Duration before it to Duration after it.
type Disc struct {
	Centre   []float64 `json:"centre"`
	Radius   float64   `json:"radius"`
	Duration float64   `json:"duration,omitempty"`
}

// Bound is an a-posteriori bound ‖u − u*‖ ≤ L2 = Constant·‖f − Lu‖ + |Ω|^½·m,
// with m the largest boundary mismatch.
type Bound struct {
	L2       float64 `json:"l2"`
	Theorem  string  `json:"theorem"` // "energy", "weighted", "contraction" or "tilted"
	Constant float64 `json:"constant"`
	// Fails names the hypothesis that does not hold. It is empty if the bound applies.
	Fails string `json:"fails,omitempty"`
}

// MarshalJSON leaves the figures out of a bound that does not apply.
func (b Bound) MarshalJSON() ([]byte, error) {
	if b.Fails != "" {
		return json.Marshal(struct {
			Theorem string `json:"theorem"`
			Fails   string `json:"fails"`
		}{b.Theorem, b.Fails})
	}
	type plain Bound
	return json.Marshal(plain(b))
}

// Errors compares a solution with Problem.Exact, on a rule that is graded into
// the layers and finer than the training rule.
type Errors struct {
	RelL2       float64  `json:"rel_l2"`
	RelH1       float64  `json:"rel_h1"`    // of the gradient
	Max         float64  `json:"max"`       // outside the Excluded discs
	RelMax      float64  `json:"rel_max"`   // Max over the largest |Exact|: what Estimate estimates
	GridRMS     float64  `json:"grid_rms"`  // on a uniform grid of 100 points per axis
	RelLayer    *float64 `json:"rel_layer"` // nil without Problem.Layer
	BCMax       float64  `json:"bc_max"`
	ResidualRMS float64  `json:"residual_rms"`
	RMS         float64  `json:"rms"` // ‖u − Exact‖/|Ω|^½
	// Overshoot and Undershoot say how far u goes beyond the range of Exact, also in the Excluded discs.
	Overshoot  *float64 `json:"overshoot,omitempty"`
	Undershoot *float64 `json:"undershoot,omitempty"`
	// Reference is the estimate of Problem.Reference, if that stood in for Exact.
	Reference *float64 `json:"reference,omitempty"`
}

// Step is one entry of the convergence history.
type Step struct {
	Iteration int
	Seconds   float64
	Params    int
	Loss      float64
	Estimate  float64  // zero if this step was not checked
	Time      *float64 // the time that elements have reached in an unsteady problem, or nil
}

// Layer is a layer that runs across the domain at right angles to one axis.
type Layer struct {
	Kind  string // "outflow", "characteristic", "reaction", "turning", "break" (in b, c or f) or "data"
	Axis  int
	At    float64 // its coordinate on Axis
	Width float64
}

// Crossing is a place at which to cut across a layer of a plane solution that is not among its Layers.
type Crossing struct {
	Kind string // "boundary", "wake", "front" (of a nonlinear problem), "break" (in b, c or f) or "data"
	// Boundary is the name of the boundary, if the layer is on one. Normal then points into the domain.
	Boundary   string
	At, Normal mesh.Point
	Width      float64
}
