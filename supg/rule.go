// Package supg provides rules for the parameter τ of streamline-upwind Petrov–Galerkin stabilisation.
//
// For the equation Lu = f with the velocity b, SUPG tests the residual with v + τ b·∇v in place of v.
// So the row of a test function v on a cell is
//
//	∫ (Lu − f)(v + τ b·∇v).
//
// The true solution makes it vanish for any τ. A positive τ gives weight to the residual's variation along the
// flow, which damps the oscillations of a solution that does not resolve a layer. τ is a time.
//
// A [Rule] gives τ from the [Local] flow and cell. [Auto] is the usual formula, [None] is the Galerkin method,
// [Constant] is one number, and [Learned] is trained with the solution. Give one, or a Rule of your own,
// to the solver as the Tau of vpinn.Weak.
package supg

import (
	"math"
	"strconv"
)

// Local describes the flow at a point of a cell.
type Local struct {
	Eps   float64   // the diffusion
	B     []float64 // the velocity, per axis
	H     []float64 // the cell's lengths, per axis
	Tests int       // test functions per axis
}

// Rule gives τ at a point.
type Rule interface {
	Tau(at Local) float64
	// String returns the rule's name in results.
	String() string
}

// None is the Galerkin method, τ = 0.
type None struct{}

// Tau returns 0.
func (None) Tau(Local) float64 { return 0 }

// String returns "none".
func (None) String() string { return "none" }

// Constant is one τ everywhere.
type Constant float64

// Tau returns the constant.
func (c Constant) Tau(Local) float64 { return float64(c) }

// String returns the number.
func (c Constant) String() string { return strconv.FormatFloat(float64(c), 'g', -1, 64) }

// Auto is the τ that makes linear elements exact at their nodes in one dimension, for a cell that is p² times shorter:
//
//	τ = h/(2|b|p²)·(coth Pe − 1/Pe),   Pe = |b|h/(2εp²).
//
// h is the cell's length along b, and p the number of test functions per axis. Polynomials of degree p resolve about
// h/p² at the ends of a cell. τ goes from h/(2|b|p²) where convection dominates to h²/(12εp⁴) where diffusion does.
type Auto struct{}

// Tau evaluates the formula. At b = 0 it takes the limit along the cell's shortest side.
func (Auto) Tau(at Local) float64 {
	speed2 := 0.0    // |b|²
	crossings := 0.0 // |b|/h, the inverse of the time in which the flow crosses the cell
	shortest := math.Inf(1)
	for k, b := range at.B {
		speed2 += b * b
		crossings = max(crossings, math.Abs(b)/at.H[k])
		shortest = min(shortest, at.H[k])
	}
	p2 := float64(at.Tests * at.Tests)
	if speed2 == 0 {
		return shortest * shortest / (12 * at.Eps * p2 * p2)
	}
	peclet := speed2 / crossings / (2 * at.Eps * p2)
	return langevin(peclet) / (2 * crossings * p2)
}

// langevin returns coth x − 1/x. For a small x the two terms cancel, so it takes their series.
func langevin(x float64) float64 {
	const small = 1e-2 // both ways have about ten digits here
	if x > small {
		return 1/math.Tanh(x) - 1/x
	}
	return x / 3 * (1 - x*x/15)
}

// String returns "auto".
func (Auto) String() string { return "auto" }
