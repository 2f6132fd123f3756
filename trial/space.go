package trial

import (
	"errors"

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

// ErrTooLarge is the error of a Design whose size follows the site's features,
// when they need more than Site.MaxParams.
var ErrTooLarge = errors.New("the problem's features need too many parameters")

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
//
// The weights carry the equation: for −εΔu + b·∇u + cu they are c, b and −ε. So a space
// writes one Jacobian, and not one for each channel.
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
