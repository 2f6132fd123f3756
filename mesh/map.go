package mesh

import (
	"github.com/hpvpinn/hpvpinn/internal/num"
)

// Map takes parameters s to points x, smoothly and keeping the orientation. It is Identity or a *Coons.
type Map interface {
	// At returns the point and the derivative. Nearly every caller needs both, and they share most of their work.
	At(s Point) (Point, Jacobian)
	// Inverse returns the parameters of a point of the patch, or near it.
	Inverse(x Point) Point

	// onGrid is At for each pair of nodes, with the second axis running fastest. It is there for speed:
	// a curved side is evaluated once for each line of the grid, and not for each point.
	onGrid(nodes [2][]float64, dst *Samples)
	// second returns the second derivatives ∂₀∂₀x, ∂₀∂₁x and ∂₁∂₁x, which Δu on a curved cell needs.
	second(s Point) [3]Point
}

// Jacobian is the derivative of a map: element [i][k] is ∂xᵢ/∂sₖ.
type Jacobian [2][2]float64

// Det returns the determinant.
func (d Jacobian) Det() float64 { return d[0][0]*d[1][1] - d[0][1]*d[1][0] }

// Gradients returns ∇s₀ and ∇s₁, the rows of the inverse.
func (d Jacobian) Gradients() [2]Point {
	r := 1 / d.Det()
	return [2]Point{{d[1][1] * r, -d[0][1] * r}, {-d[1][0] * r, d[0][0] * r}}
}

// Samples holds the values of a map at many places: X[i] is xᵢ, and D[i][k] is ∂xᵢ/∂sₖ.
type Samples struct {
	X [2][]float64
	D [2][2][]float64
}

// NewSamples returns Samples for so many places. They are stored in values, which has six numbers for each place.
func NewSamples(places int, values []float64) (s Samples) {
	for i, dst := range []*[]float64{&s.X[0], &s.X[1], &s.D[0][0], &s.D[0][1], &s.D[1][0], &s.D[1][1]} {
		*dst = values[i*places:][:places:places]
	}
	return s
}

// Identity is the map of a patch that is a box. Its cells have their true coordinates,
// so a point keeps every digit inside a thin one.
type Identity struct{}

// At implements Map.
func (Identity) At(s Point) (Point, Jacobian) { return s, Jacobian{{1, 0}, {0, 1}} }

// Inverse implements Map.
func (Identity) Inverse(x Point) Point { return x }

func (Identity) onGrid(nodes [2][]float64, dst *Samples) {
	for i, s := range nodes[0] {
		num.Fill(dst.X[0][i*len(nodes[1]):][:len(nodes[1])], s)
		copy(dst.X[1][i*len(nodes[1]):], nodes[1])
	}
	num.Fill(dst.D[0][0], 1)
	copy(dst.D[1][1], dst.D[0][0])
	clear(dst.D[0][1])
	clear(dst.D[1][0])
}

func (Identity) second(Point) [3]Point { return [3]Point{} }
