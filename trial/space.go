// Package trial provides trial spaces: families of functions u(x; θ) with
// closed-form derivatives in x and θ. A trial space knows nothing of the equation.
package trial

import (
	"math/rand/v2"

	"github.com/hpvpinn/hpvpinn/internal/kernel"
	"github.com/hpvpinn/hpvpinn/mesh"
)

// Matrix is a row-major view: element (i, j) is Data[i*Stride+j], and Row(i) is row i.
type Matrix = kernel.Matrix

// Design is a kind of trial space with its sizes, not yet tied to a domain.
type Design interface {
	// Build returns the space for a site, and its starting parameters.
	Build(site Site) (Space, []float64, error)
	// String returns the design's name, such as "mlp:tanh".
	String() string
}

// Site is all that a Design may know of a problem.
type Site struct {
	Domain mesh.Box
	// Fronts samples the places where the solution is expected to be steep.
	Fronts []Front
	// Axes says, for each axis, at which coordinates it is expected to be steep.
	Axes []Features
	// Tol is the relative accuracy wanted.
	Tol float64
	// MaxParams limits a space whose size follows the features.
	MaxParams int
	Rand      *rand.Rand
}

// Front is a piece of a layer: the solution turns over a distance Width along
// the unit vector Normal, near the point At.
type Front struct {
	At, Normal []float64
	Width      float64
	Source     FrontSource
}

// FrontSource says what a Front was found from.
type FrontSource int

// The sources of fronts.
const (
	FromData  FrontSource = iota // steep coefficients or a steep source
	FromLayer                    // a boundary layer, or a turning or break line
	FromFlow                     // steep boundary data, carried along a streamline
)

// Space is a family of functions. It does not change once built.
type Space interface {
	// Params returns the length of θ.
	Params() int
	// NewEvaluator returns an evaluator for use by one goroutine.
	NewEvaluator() Evaluator
}

// Evaluator evaluates a space on batches of points. Jacobian and Pullback refer
// to the batch of the latest Eval, and may each be called several times for it.
// Their weights w have the channels that Eval was asked for, and define
//
//	g[i] = w.U[i]·u + Σₖ w.Grad[k][i]·∂ₖu + w.Lap[i]·Δu + w.Aux[i]·aux  at point i.
type Evaluator interface {
	// Load sets θ, which the caller leaves unchanged until the next Load.
	Load(theta []float64)
	// Eval fills the channels of dst that are not nil.
	Eval(dst *Jet, at mesh.Points)
	// Jacobian sets dst[p][i] = ∂g[i]/∂θ[p]. dst has a row per parameter or,
	// for a Linear space, perhaps only a row per linear coefficient.
	Jacobian(dst Matrix, w *Jet)
	// Pullback adds Σᵢ ∂g[i]/∂θ[p] to grad[p].
	Pullback(grad []float64, w *Jet)
}

// Linear is a space whose leading parameters are linear coefficients:
// u = u₀ + Σ θ[p]·φₚ for p < Linear(), with u₀ and the φₚ free of those θ[p].
type Linear interface {
	Linear() int
}

// Separable is a space Σ θ[i·n+j]·φᵢ(x)·ψⱼ(y).
type Separable interface {
	// Functions returns the number of functions on an axis.
	Functions(axis int) int
	// OnLines returns a smaller space that serves on grids with just the given
	// nodes on an axis. Its functions on that axis are the unit jets at the nodes,
	// and row i of jets gives function i of this space in terms of them.
	OnLines(axis int, nodes []float64) (local Space, jets Matrix)
}

// Scaled is a space whose parameters have natural step lengths other than 1.
type Scaled interface {
	// StepScale sets dst[p] to the change in θ[p] that alters u by about 1.
	StepScale(dst, theta []float64)
}
