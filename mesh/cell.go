package mesh

import (
	"iter"
	"math"

	"github.com/hpvpinn/hpvpinn/internal/kernel"
)

// Cell is the image of a box inside a patch. Its own coordinates ξ run from −1 to 1.
type Cell struct {
	*Patch
	Box Box // in the patch's parameters; Patch.Box is the whole
}

// Parameters returns the patch's parameters at ξ.
func (c Cell) Parameters(xi Point) (s Point) {
	for k, iv := range c.Box {
		s[k] = iv.At(xi[k])
	}
	return s
}

// Ref is the inverse of Parameters.
func (c Cell) Ref(s Point) (xi Point) {
	for k, iv := range c.Box {
		xi[k] = iv.Ref(s[k])
	}
	return xi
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
	c.Map.onGrid(nodes, dst)
	for k, iv := range c.Box {
		kernel.Scale(dst.D[0][k], iv.Len()/2)
		kernel.Scale(dst.D[1][k], iv.Len()/2)
	}
}

// Laplacians returns Δξ₀ and Δξ₁ at the patch's parameters, given the gradients g of ξ there.
// Since Δx = 0, they are Δξₖ = −gₖ · Σᵢⱼ (gᵢ·gⱼ) ∂²x/∂ξᵢ∂ξⱼ.
func (c Cell) Laplacians(s Point, g [2]Point) Point {
	second := c.Map.second(s)
	if second == [3]Point{} {
		return Point{}
	}
	h0, h1 := c.Box[0].Len()/2, c.Box[1].Len()/2
	sum := second[0].Times(h0 * h0 * g[0].Dot(g[0]))
	sum = sum.Plus(second[1].Times(2 * h0 * h1 * g[0].Dot(g[1])))
	sum = sum.Plus(second[2].Times(h1 * h1 * g[1].Dot(g[1])))
	return Point{-g[0].Dot(sum), -g[1].Dot(sum)}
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

// Boxes returns the parameters of some cells, which in a BoxAtlas are the cells themselves.
func Boxes(cells []Cell) (boxes Mesh) {
	for _, c := range cells {
		boxes = append(boxes, c.Box)
	}
	return boxes
}
