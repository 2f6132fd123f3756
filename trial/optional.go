package trial

import (
	"github.com/hpvpinn/hpvpinn/mesh"
)

// A design or a space may have any of these, and the solver uses those that it finds.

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

// Adaptive is a wholly Linear space that knows the mesh it needs and can be refined.
// Only optim.LM refines it, and solves each new space from θ = 0.
type Adaptive interface {
	// Edges returns a mesh of an axis with about perCell of the space's
	// functions to each cell, graded toward its thin ones.
	Edges(axis int, perCell float64) mesh.Edges
	// Refine returns a richer space for the function with parameters theta, or
	// nil if it has none within Site.MaxParams.
	Refine(theta []float64, goal Goal) Space
	// Moved returns the same functions, to be meshed and refined for another site.
	Moved(site Site) Space
}

// Growing is a space that can gain parameters without changing its function.
// Only optim.LM makes it grow.
type Growing interface {
	// Grown returns the larger space and the parameters of the same function, or nil.
	Grown(theta []float64) (Space, []float64)
}

// Goal steers a refinement.
type Goal struct {
	// Site may have gained features since the space was built.
	Site Site
	// Gain is the factor by which the error should fall.
	Gain float64
	// Stuck says that the last refinement gained nothing, so the function is no guide to what is missing.
	Stuck bool
	// Importance says how much an error at a point counts, from 0 to 1.
	Importance func(x, y float64) float64
}

// LayerHolder is a Design that can hold boundary layers by itself. Other designs
// get their boundary values built in wherever the data allows.
type LayerHolder interface {
	// ThinnestLayer returns the least width, relative to the domain, that it holds.
	ThinnestLayer(dim int) float64
}

// Sized is a Design that knows its size before it is built, so that too large a one can be refused.
type Sized interface {
	// Size returns the number of parameters in dim dimensions.
	Size(dim int) int
}

// Resumable is a Design whose sizes can be held against a saved space.
type Resumable interface {
	// Describes reports whether the space is of this kind, with every size that is not zero.
	Describes(space Space) bool
}

// TwoOutputs is a Design or a Space that may have a second output, Jet.Aux.
type TwoOutputs interface {
	HasAux() bool
}

// DerivativeEvaluator is an Evaluator that is faster where u itself is not needed,
// as in an equation with c = 0. The evaluators of Framed are such.
type DerivativeEvaluator interface {
	Evaluator
	// EvalDerivatives is Eval, but may leave other finite values than u in dst.U.
	// The weights that follow must be zero in U.
	EvalDerivatives(dst *Jet, at mesh.Points)
}
