package trial

import (
	"math"
	"math/rand/v2"

	"github.com/hpvpinn/hpvpinn/mesh"
)

// Site is all that a Design may know of a problem.
type Site struct {
	// Domain has the time as a third axis only for a design that TakesTime.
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
	FromLayer                         // a boundary layer, or a turning or break line
	FromFlow                          // steep boundary data, carried along a streamline
	FromCurvedWall                    // a boundary layer of a domain that is no box
)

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
