package mesh

import (
	"fmt"
	"iter"
	"math"

	"github.com/hpvpinn/hpvpinn/internal/kernel"
	"github.com/hpvpinn/hpvpinn/internal/num"
)

// Point is a place in the plane or in a box of parameters. Its second coordinate is 0 in one dimension.
type Point [2]float64

// Distance returns the distance to another point.
func (p Point) Distance(q Point) float64 { return math.Hypot(p[0]-q[0], p[1]-q[1]) }

// Plus returns the sum with another vector.
func (p Point) Plus(q Point) Point { return Point{p[0] + q[0], p[1] + q[1]} }

// Minus returns the difference from another vector.
func (p Point) Minus(q Point) Point { return Point{p[0] - q[0], p[1] - q[1]} }

// Times returns a multiple of the vector.
func (p Point) Times(factor float64) Point { return Point{factor * p[0], factor * p[1]} }

// Cross returns the component of p × q out of the plane.
func (p Point) Cross(q Point) float64 { return p[0]*q[1] - p[1]*q[0] }

func (p Point) String() string { return fmt.Sprintf("(%.10g, %.10g)", p[0], p[1]) }

// Dot returns the scalar product with another vector.
func (p Point) Dot(q Point) float64 { return p[0]*q[0] + p[1]*q[1] }

// Norm returns the length of a vector whose square float64 holds.
func (p Point) Norm() float64 { return math.Sqrt(p.Dot(p)) }

// Jacobian is the derivative of a map: element [i][k] is ∂xᵢ/∂sₖ.
type Jacobian [2][2]float64

// Det returns the determinant.
func (d Jacobian) Det() float64 { return d[0][0]*d[1][1] - d[0][1]*d[1][0] }

// Gradients returns ∇s₀ and ∇s₁, the rows of the inverse.
func (d Jacobian) Gradients() [2]Point {
	r := 1 / d.Det()
	return [2]Point{{d[1][1] * r, -d[0][1] * r}, {-d[1][0] * r, d[0][0] * r}}
}

// Map takes parameters s to points x, smoothly and keeping the orientation.
type Map interface {
	At(s Point) (Point, Jacobian)
	// OnGrid is At for each pair of nodes, with the second axis running fastest.
	OnGrid(nodes [2][]float64, dst *Samples)
	// Second returns the second derivatives: ∂₀∂₀x, ∂₀∂₁x and ∂₁∂₁x.
	Second(s Point) [3]Point
	// Inverse returns the parameters of a point of the patch, or near it.
	Inverse(x Point) Point
}

// Samples holds the values of a map at many places: X[i] is xᵢ, and D[i][k] is ∂xᵢ/∂sₖ.
type Samples struct {
	X [2][]float64
	D [2][2][]float64
}

// NewSamples returns room for so many places in six times as many values.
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

// OnGrid implements Map.
func (Identity) OnGrid(nodes [2][]float64, dst *Samples) {
	for i, s := range nodes[0] {
		num.Fill(dst.X[0][i*len(nodes[1]):][:len(nodes[1])], s)
		copy(dst.X[1][i*len(nodes[1]):], nodes[1])
	}
	num.Fill(dst.D[0][0], 1)
	copy(dst.D[1][1], dst.D[0][0])
	clear(dst.D[0][1])
	clear(dst.D[1][0])
}

// Second implements Map.
func (Identity) Second(Point) [3]Point { return [3]Point{} }

// Inverse implements Map.
func (Identity) Inverse(x Point) Point { return x }

// Patch is the image of a box of parameters.
type Patch struct {
	Index int // in its atlas
	Box   Box
	Map   Map
	Links [4]Link // by side
	// Spacing is, on each axis, the change of the parameter that moves a point by about a float.
	Spacing [2]float64
}

// Stretched returns the patch of a plane with its y multiplied by a factor. The second
// parameter of each point is multiplied by the factor that it returns.
func (p *Patch) Stretched(factor float64) (*Patch, float64) {
	out := *p
	if coons, isMapped := p.Map.(*Coons); isMapped {
		out.Map = coons.stretched(factor)
		return &out, 1
	}
	out.Box, out.Spacing[1] = p.Box.Stretched(factor), factor*p.Spacing[1]
	return &out, factor
}

// OnSide returns the point of a side at the parameter t along it, and the outward unit normal there.
func (p *Patch) OnSide(side Side, t float64) (x, normal Point) {
	var s Point
	k := side.Axis()
	if s[k] = p.Box.Wall(side); len(p.Box) == 2 {
		s[1-k] = t
	}
	x, d := p.Map.At(s)
	normal = Point{d[1][1-k], -d[0][1-k]}
	if !side.runsForward() {
		normal = normal.Times(-1)
	}
	return x, Point{normal[0]/normal.Norm() + 0, normal[1]/normal.Norm() + 0} // without −0
}

// Cell is the image of a box inside a patch. Its own coordinates ξ run from −1 to 1.
type Cell struct {
	*Patch
	Box Box
}

// Parameters returns the patch's parameters at ξ.
func (c Cell) Parameters(xi Point) (s Point) {
	for k, iv := range c.Box {
		s[k] = iv.At(xi[k])
	}
	return s
}

// At returns the point at ξ, and its derivative with respect to ξ.
func (c Cell) At(xi Point) (Point, Jacobian) { return c.AtParameters(c.Parameters(xi)) }

// AtParameters is At for a place that is given by the patch's parameters.
func (c Cell) AtParameters(s Point) (Point, Jacobian) {
	x, d := c.Map.At(s)
	for k, iv := range c.Box {
		d[0][k] *= iv.Len() / 2
		d[1][k] *= iv.Len() / 2
	}
	return x, d
}

// OnGrid is AtParameters for each pair of nodes, with the second axis running fastest.
func (c Cell) OnGrid(nodes [2][]float64, dst *Samples) {
	c.Map.OnGrid(nodes, dst)
	for k, iv := range c.Box {
		kernel.Scale(dst.D[0][k], iv.Len()/2)
		kernel.Scale(dst.D[1][k], iv.Len()/2)
	}
}

// Laplacians returns Δξ₀ and Δξ₁ at the patch's parameters, given the gradients of ξ there.
func (c Cell) Laplacians(s Point, g [2]Point) Point {
	second := c.Map.Second(s)
	if second == [3]Point{} {
		return Point{}
	}
	h0, h1 := c.Box[0].Len()/2, c.Box[1].Len()/2
	sum := second[0].Times(h0 * h0 * g[0].Dot(g[0])).Plus(second[1].Times(2 * h0 * h1 * g[0].Dot(g[1]))).Plus(second[2].Times(h1 * h1 * g[1].Dot(g[1])))
	return Point{-g[0].Dot(sum), -g[1].Dot(sum)}
}

// Ref returns the ξ of the patch's parameters.
func (c Cell) Ref(s Point) (xi Point) {
	for k, iv := range c.Box {
		xi[k] = iv.Ref(s[k])
	}
	return xi
}

// CornerPlaces holds the ξ of the corners of a cell, counter-clockwise.
var CornerPlaces = [4]Point{{-1, -1}, {1, -1}, {1, 1}, {-1, 1}}

// Corners returns the cell's corners, or its two ends twice in one dimension.
func (c Cell) Corners() (corners [4]Point) {
	for i, xi := range CornerPlaces {
		corners[i], _ = c.At(xi)
	}
	return corners
}

// Lengths returns the cell's thickness across each of its axes, at its centre.
func (c Cell) Lengths() (h [2]float64) {
	_, d := c.At(Point{})
	for k, g := range d.Gradients() {
		h[k] = 2 / math.Hypot(g[0], g[1])
	}
	return h
}

// Normals returns, at the cell's centre, the unit normals of the lines on which each ξ is constant.
func (c Cell) Normals() [2]Point {
	_, d := c.At(Point{})
	g := d.Gradients()
	return [2]Point{g[0].Times(1 / math.Hypot(g[0][0], g[0][1])), g[1].Times(1 / math.Hypot(g[1][0], g[1][1]))}
}

// Cells returns the cells that some boxes of parameters make of the patch.
func (p *Patch) Cells(boxes Mesh) (cells []Cell) {
	for _, box := range boxes {
		cells = append(cells, Cell{p, box})
	}
	return cells
}

// Boxes returns the parameters of some cells, which in a BoxAtlas are the cells themselves.
func Boxes(cells []Cell) (boxes Mesh) {
	for _, c := range cells {
		boxes = append(boxes, c.Box)
	}
	return boxes
}

// OnBoundary reports whether a side of the cell lies on the boundary of the domain.
func (c Cell) OnBoundary(side Side) bool {
	return c.Box.Wall(side) == c.Patch.Box.Wall(side) && c.Links[side].Boundary >= 0
}

// BoundarySides yields the sides of some cells that lie on the boundary: first the left ones, and so on.
func BoundarySides(cells []Cell) iter.Seq2[Cell, Side] {
	return func(yield func(Cell, Side) bool) {
		for side := range Side(4) {
			for _, c := range cells {
				if side.Axis() < len(c.Box) && c.OnBoundary(side) && !yield(c, side) {
					return
				}
			}
		}
	}
}

// Lattice returns evenly spread points of the cell, its corners among them, with so many on each axis.
func (c Cell) Lattice(shape [2]int) Lattice {
	l := Lattice{Points{Coord: make([][]float64, len(c.Box))}, shape}
	place := func(i, n int) float64 { return float64(2*i-n+1) / float64(max(n-1, 1)) }
	for i := range shape[0] {
		for j := range shape[1] {
			x, _ := c.At(Point{place(i, shape[0]), place(j, shape[1])})
			for k := range l.Coord {
				l.Coord[k] = append(l.Coord[k], x[k])
			}
		}
	}
	return l
}
