package trial

import (
	"math"
	"math/rand/v2"

	"github.com/hpvpinn/hpvpinn/mesh"
)

// Site is all that a Design may know of a problem: the domain, and where the solution is expected to be steep.
// The solver finds that from the equation's data, and says it in two ways. Fronts suits atoms that may face any
// way, and Axes suits products of functions of one coordinate.
type Site struct {
	// Domain is the domain's bounding box. It has the time as a third axis only for a design that TakesTime.
	Domain mesh.Box
	// Fronts samples the places where the solution is expected to be steep.
	Fronts []Front
	// Axes says, for each axis, at which coordinates it is expected to be steep.
	Axes []Features
	// Tol is the relative accuracy wanted.
	Tol float64
	// MaxParams limits a space whose size follows the features.
	MaxParams int
	// Rand is the source of the random starting parameters.
	Rand *rand.Rand
}

// Front is a sample of a layer: near the point At, the solution changes over a distance Width
// in the direction of the unit vector Normal.
type Front struct {
	At, Normal []float64
	Width      float64
	Source     FrontSource
}

// inUnitBox returns the front's unit normal and width once the domain is mapped to the unit box.
func (f Front) inUnitBox(domain mesh.Box) (normal []float64, width float64) {
	length := 0.0
	for k, iv := range domain {
		normal = append(normal, f.Normal[k]*iv.Len())
		length = math.Hypot(length, normal[k])
	}
	for k := range normal {
		normal[k] /= length
	}
	return normal, f.Width / length
}

// FrontSource says what a Front was found from.
type FrontSource int

// The sources of fronts.
const (
	FromData       FrontSource = iota // steep coefficients or a steep source
	FromLayer                         // a boundary layer of a box, a turning line, or a line on which the data jumps or kinks
	FromFlow                          // steep boundary data, carried along a streamline
	FromCurvedWall                    // a boundary layer of a domain that is no box
)

// Features describes where a function may be steep along one axis.
type Features struct {
	Walls []Wall // boundary layers
	Spots []Spot // interior layers and singular points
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
