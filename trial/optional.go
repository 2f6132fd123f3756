package trial

import "github.com/hpvpinn/hpvpinn/mesh"

// A design, a space or an evaluator may implement any of the interfaces in this file, and the solver uses those
// that it finds. All ten are in the released documentation, so spaces in other modules may rely on them. That is
// why those with only one implementation here remain interfaces.

// Linear is a Space whose leading parameters are linear coefficients:
// u = u₀ + Σ θ[p]·φₚ for p < Linear(), with u₀ and the φₚ free of those θ[p].
// The optimiser can then find them by linear least squares (variable projection).
type Linear interface {
	Linear() int
}

// Scaled is a Space whose parameters have natural step lengths other than 1. Levenberg–Marquardt
// damps each step in those units, so that an atom moves by about its own width, however thin it is.
type Scaled interface {
	// StepScale sets dst[p] to the change in θ[p] that alters u by about 1.
	StepScale(dst, theta []float64)
}

// Separable is a Space Σ θ[i·n+j]·φᵢ(x)·ψⱼ(y). The solver then forms JᵀJ one strip of cells at a time,
// from far fewer functions than the space has. Here only the space of Product is one.
type Separable interface {
	// Functions returns the number of functions on an axis.
	Functions(axis int) int
	// OnLines returns a smaller space that serves on grids with just the given nodes on an axis. On that axis it
	// has a function for each node and each of the derivatives 0, 1 and 2, which is 1 there and 0 for all others.
	// Row i of jets gives function i of this space in terms of those.
	OnLines(axis int, nodes []float64) (local Space, jets Matrix)
}

// Adaptive is a wholly Linear Space that knows the mesh it needs and can be refined. Its atoms may be far thinner
// than any mesh that the solver would choose, so only the space can say where the cells belong.
// Only optim.LM refines it, and solves each new space from θ = 0. Here only the space of Product is one.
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

// Goal steers Adaptive.Refine.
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

// Growing is a Space that can gain parameters without changing its function. Unlike an Adaptive one it is
// nonlinear, so training must go on from where it was. Only optim.LM makes it grow. Here only the space of Curved is one.
type Growing interface {
	// Grown returns the larger space and the parameters of the same function, or nil.
	Grown(theta []float64) (Space, []float64)
}

// LayerHolder is a Design that can hold boundary layers by itself, so that a penalty serves on their sides.
// Other designs get their boundary values built in wherever the data allows.
type LayerHolder interface {
	// ThinnestLayer returns the least width, relative to the domain, that it holds.
	ThinnestLayer(dim int) float64
}

// Sized is a Design that knows its size before it is built, so that too large a one can be refused.
type Sized interface {
	// Size returns the number of parameters in dim dimensions.
	Size(dim int) int
}

// Resumable is a Design that can be compared with a saved space, so that going on from one of other sizes is refused.
// Any other design must have as many parameters as the saved space; see [Describes].
type Resumable interface {
	// Describes reports whether the space is of this kind, and has each size that the design does not leave at zero.
	Describes(space Space) bool
}

// TwoOutputs is a Design or a Space that may have a second output, Jet.Aux. The published learned τ is
// such an output, and the solver refuses it for any other space. Here only MLP and its space are such.
type TwoOutputs interface {
	HasAux() bool
}

// DerivativeEvaluator is an Evaluator that is faster where u itself is not needed, as in an equation with c = 0.
// An MLP with one hidden layer is: its derivatives are rational, and only its values need a logarithm and an
// arctangent. The evaluators of Framed pass the call on.
type DerivativeEvaluator interface {
	Evaluator
	// EvalDerivatives is Eval, but may leave other finite values than u in dst.U.
	// The weights that follow must be zero in U.
	EvalDerivatives(dst *Jet, at mesh.Points)
}
