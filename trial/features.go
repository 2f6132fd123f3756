package trial

import (
	"errors"

	"github.com/hpvpinn/hpvpinn/mesh"
)

// ErrTooLarge is the error of a Design whose size follows the site's features,
// when they need more than Site.MaxParams.
var ErrTooLarge = errors.New("the problem's features need too many parameters")

// Features describes where a function may be steep along one axis.
type Features struct {
	Walls []Wall
	Spots []Spot
	// Stretches are short cells, in increasing order, on each of which the
	// function varies about as much as a polynomial of modest degree.
	Stretches []mesh.Interval
}

// Wall is a boundary layer like exp(−distance/δ) at one end of an axis, with δ
// between Thin and Thick along the side.
type Wall struct {
	At, Thin, Thick float64
}

// Spot is a coordinate with structure on every scale from Coarse down to Fine.
type Spot struct {
	At, Fine, Coarse float64
	// Singular says that the structure goes on below Fine, which may then be zero.
	Singular bool
}

// Adaptive is a space that knows the mesh it needs and can grow.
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
