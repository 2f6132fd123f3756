package mesh

import (
	"fmt"
	"math"

	"github.com/hpvpinn/hpvpinn/internal/num"
)

// Point is a place in the plane or in a box of parameters. Its second coordinate is 0 in one dimension.
type Point [2]float64

// Plus returns the sum with another vector.
func (p Point) Plus(q Point) Point { return Point{p[0] + q[0], p[1] + q[1]} }

// Minus returns the difference from another vector.
func (p Point) Minus(q Point) Point { return Point{p[0] - q[0], p[1] - q[1]} }

// Times returns a multiple of the vector.
func (p Point) Times(factor float64) Point { return Point{factor * p[0], factor * p[1]} }

// Dot returns the scalar product with another vector.
func (p Point) Dot(q Point) float64 { return p[0]*q[0] + p[1]*q[1] }

// Cross returns the component of p × q out of the plane.
func (p Point) Cross(q Point) float64 { return p[0]*q[1] - p[1]*q[0] }

// Norm returns the vector's length. It is faster than Distance, but overflows if the square does.
func (p Point) Norm() float64 { return math.Sqrt(p.Dot(p)) }

// Distance returns the distance to another point.
func (p Point) Distance(q Point) float64 { return math.Hypot(p[0]-q[0], p[1]-q[1]) }

// String returns the point as "(1, 2.5)", to ten digits.
func (p Point) String() string { return fmt.Sprintf("(%.10g, %.10g)", p[0], p[1]) }

// magnitude returns the larger of a point's absolute coordinates, to which its rounding error is proportional.
func magnitude(x Point) float64 { return num.Largest(x[:]) }
