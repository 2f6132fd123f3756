package vpinn

import (
	"errors"
	"fmt"

	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/equation"
	"github.com/hpvpinn/hpvpinn/vpinn/law"
)

// Func is a function of a point; y is 0 in one dimension. It is called from
// several goroutines at once. A nil Func is zero.
type Func func(x, y float64) float64

// Const returns the constant function v.
func Const(v float64) Func { return func(_, _ float64) float64 { return v } }

// Problem is −∇·(K∇u) + b·∇u + ∇·F + cu = f with its boundary conditions and, if it has a Time, with ∂u/∂t and its initial data.
type Problem struct {
	// Domain is an interval or a rectangle. For any other domain, leave it nil and give Shape.
	Domain mesh.Box
	Shape  *mesh.Shape
	Eps    float64 // a constant K
	B      []Func  // one per axis, or nil for no convection
	C, F   Func
	// Terms holds a K that varies or is a tensor, the flux F, and terms in u. They are added to Eps, B, C and F.
	Terms    law.Terms
	Symmetry law.Symmetry
	// Guess, if not nil, is where the solve of a nonlinear problem starts. It picks one of several solutions.
	Guess Func

	// Time, unless it is zero, adds ∂u/∂t to the equation, with u = Initial at its start. A nil
	// Initial takes the values of ExactTerm. Data that changes with time is given as a law.Term.
	Time    mesh.Interval
	Initial Func

	// Boundary holds the conditions on each side of Domain, and Named those on each
	// boundary of Shape. At each point the first that
	// applies wins. A boundary that is not listed takes Elsewhere or, if that is
	// empty too, the values of Exact.
	Boundary  map[mesh.Side][]Condition
	Named     map[string][]Condition
	Elsewhere []Condition

	// Report lists the quantities for Result.Quantities. The solve goes on until they too are within the tolerance.
	Report []Quantity

	// Exact, if not nil, is the solution that Result.Errors is measured against.
	// ExactGrad is its gradient, by default from differences, and Layer is the
	// region of the rel_layer error. The solver sees none of the three, and
	// unlike in a problem file F is neither derived from Exact nor held against it.
	Exact     Func
	ExactGrad []Func
	Layer     func(x, y float64) bool
	// ExactTerm takes the place of Exact and ExactGrad in a problem with time.
	ExactTerm law.Term
	// Reference, if not nil, is a solution of this problem that Result.Errors is measured against, unless there is an exact one.
	Reference *Result

	// The remaining fields are hints, which a problem file supplies from its formulas. A problem that is stated in Go needs
	// them only if its data is too thin or too brief for sampling to hit.

	// Outlines holds smooth functions that are zero, or least in magnitude, where B, C, F or a condition
	// changes abruptly: x² + y² − r² for a source on a small disc.
	// With time and one axis, Outlines and Probes take t as their second coordinate.
	Outlines []Func
	// Probes, if not nil, finds such data more surely, whatever its shape. It calls visit with the parameters of those
	// points of a region at which the data may differ most from what a few samples show at the time t. u gives the
	// solution at any parameters, and is nil if the problem is linear. Probes is called from several goroutines at once.
	Probes func(r mesh.Region, t float64, u func(s mesh.Point) float64, visit func(s0, s1 float64))
	// Instants lists the times at which some data is switched, or is briefly large.
	Instants []float64
	// Sweep, if not nil, is Probes for a step in time with two axes. It searches a surface of space and time, on the
	// boundary or inside, which at maps from the unit square. It calls visit with points of that square.
	Sweep func(at func(s mesh.Point) law.State, onBoundary bool, visit func(s0, s1 float64))
	// JumpsInU says that some term is discontinuous in u. The estimate in time then takes a second solve.
	JumpsInU bool
	// Identity, if not empty, must change with the data. Settings.Init then cannot mistake the model
	// of other data for one to go on from, as it might from samples alone.
	Identity string
}

// Condition is u = Value, unless one of Flux, Total and Periodic is set. Its functions are
// called on the boundary only, and n is the outward normal there.
type Condition struct {
	Where func(x, y float64) bool // nil for the whole side
	// Flux makes it du/dn + Alpha·u = Value. Under a tensor K, du/dn stands for n·K∇u/(n·Kn).
	Flux bool
	// Total makes it n·(−K∇u + F) = Alpha·u + Value.
	Total bool
	// Periodic joins the side to the opposite one, which must be periodic too.
	Periodic bool
	Alpha    Func
	Value    Func

	// WhereAt takes the place of Where, if it is not nil. It may use the normal and the time.
	WhereAt func(law.State) bool
	// AlphaTerm and ValueTerm are added to Alpha and Value. They may use the normal, the time and, with Flux or Total, u.
	AlphaTerm, ValueTerm law.Term
}

// Dirichlet returns the condition u = value.
func Dirichlet(value Func) Condition { return Condition{Value: value} }

// Neumann returns the condition du/dn = value.
func Neumann(value Func) Condition { return Condition{Flux: true, Value: value} }

// Robin returns the condition du/dn + alpha·u = value.
func Robin(alpha, value Func) Condition { return Condition{Flux: true, Alpha: alpha, Value: value} }

// TotalFlux returns the condition n·(−K∇u + F) = value. With a nil value it is a closed wall.
func TotalFlux(value Func) Condition { return Condition{Total: true, Value: value} }

// Periodic returns the condition that joins two opposite sides.
func Periodic() Condition { return Condition{Periodic: true} }

// InputError reports a fault in a Problem or in Settings.
type InputError struct {
	// Key names the faulty part as a problem file or a flag does: "eps", "f",
	// "boundary.left", "cells".
	Key   string
	Cause string
}

func (e *InputError) Error() string { return e.Key + ": " + e.Cause }

func inputErrorf(key, format string, args ...any) error {
	return &InputError{Key: key, Cause: fmt.Sprintf(format, args...)}
}

// asInputError turns a fault that the solver met in the data into an *InputError.
func asInputError(err error) error {
	if f, ok := errors.AsType[*equation.Fault](err); ok {
		return (*InputError)(f)
	}
	return err
}
