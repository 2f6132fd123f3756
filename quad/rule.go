// Package quad provides Gauss–Legendre rules on cells and on their sides.
//
// [Gauss] makes a [Rule] on [−1, 1], with ∫ f ≈ Σ Weights[i]·f(Nodes[i]). Its methods carry it over to
//
//   - a mesh of an interval: [Rule.Over];
//   - a box, or a side of one: [Rule.Cell] and [Rule.Side];
//   - a curved cell, or a side of one: [Rule.Mapped] and [Rule.MappedSide].
//
// The weights always sum to the true length or area. [Tensor] takes a different rule on each axis.
package quad

import (
	"math"

	"github.com/hpvpinn/hpvpinn/mesh"
)

// Rule is a one-dimensional quadrature rule with increasing nodes.
type Rule struct {
	Nodes, Weights []float64
}

// Gauss returns the n-point Gauss–Legendre rule on [−1, 1], which is exact up to degree 2n−1.
// Its nodes are the zeros of the Legendre polynomial Pₙ, and its weights are 2/((1 − x²)Pₙ′(x)²).
func Gauss(n int) Rule {
	const newtonSteps = 5 // the start has three digits, and each step doubles them
	r := Rule{make([]float64, n), make([]float64, n)}
	for i := range (n + 1) / 2 {
		x := math.Sin(math.Pi * float64(n-1-2*i) / float64(2*n+1)) // near root i of Pₙ, from the right
		value, slope := legendre(n, x)
		for range newtonSteps {
			x -= value / slope
			value, slope = legendre(n, x)
		}
		weight := 2 / ((1 - x) * (1 + x) * slope * slope)
		r.Nodes[i], r.Weights[i] = -x, weight
		r.Nodes[n-1-i], r.Weights[n-1-i] = x, weight
	}
	return r
}

// legendre returns Pₙ and its derivative at a point inside (−1, 1).
func legendre(n int, x float64) (value, slope float64) {
	previous, value := 0.0, 1.0 // by (k+1)Pₖ₊₁ = (2k+1)xPₖ − kPₖ₋₁
	for k := range n {
		previous, value = value, (float64(2*k+1)*x*value-float64(k)*previous)/float64(k+1)
	}
	return value, float64(n) * (previous - x*value) / ((1 - x) * (1 + x))
}

// Over repeats a rule of [−1, 1] on each cell.
func (r Rule) Over(edges mesh.Edges) Rule {
	var out Rule
	for i := range edges.Cells() {
		cell := edges.Cell(i)
		for j, t := range r.Nodes {
			out.Nodes = append(out.Nodes, cell.At(t))
			out.Weights = append(out.Weights, r.Weights[j]*cell.Len()/2)
		}
	}
	return out
}

// Cell returns the points and weights of a rule of [−1, 1] on a box.
func (r Rule) Cell(box mesh.Box) (mesh.Points, []float64) { return Tensor(r.perAxis(box)...) }

// Side returns the points and weights of a rule of [−1, 1] on one side of a box.
// The side of an interval is one point of weight 1.
func (r Rule) Side(box mesh.Box, side mesh.Side) (mesh.Points, []float64) {
	axes := r.perAxis(box)
	axes[side.Axis()] = Rule{[]float64{box.Wall(side)}, []float64{1}}
	return Tensor(axes...)
}

// Mapped returns the points and weights of a rule of [−1, 1] on a cell of a patch, and the
// derivative of the cell's map at each point.
func (r Rule) Mapped(c mesh.Cell) (at mesh.Points, weights []float64, derivatives []mesh.Jacobian) {
	at, weights = r.Cell(c.Box)
	if c.Map != (mesh.Identity{}) {
		at.Grid = nil
	}
	derivatives = make([]mesh.Jacobian, len(weights))
	// The weights are for the patch's parameters s, and the derivatives are in the cell's ξ. This is |∂s/∂ξ|.
	volume := c.Box.Measure() / float64(int(1)<<len(c.Box))
	for i := range weights {
		s, t := at.XY(i)
		x, d := c.AtParameters(mesh.Point{s, t})
		derivatives[i] = d
		weights[i] *= d.Det() / volume
		for k := range at.Coord {
			at.Coord[k][i] = x[k]
		}
	}
	return at, weights, derivatives
}

// MappedSide returns a rule of [−1, 1] on one side of a cell: the patch's parameters
// along that side, and weights that sum to its length.
func (r Rule) MappedSide(c mesh.Cell, side mesh.Side) (along, weights []float64) {
	at, weights := r.Side(c.Box, side)
	k := 1 - side.Axis()
	for i := range weights {
		s, t := at.XY(i)
		_, d := c.Map.At(mesh.Point{s, t})
		along = append(along, mesh.Point{s, t}[k])
		weights[i] *= math.Hypot(d[0][k], d[1][k])
	}
	return along, weights
}

func (r Rule) perAxis(box mesh.Box) []Rule {
	axes := make([]Rule, len(box))
	for k, iv := range box {
		axes[k] = r.Over(mesh.Edges{iv.Min, iv.Max})
	}
	return axes
}

// Tensor returns the product of one rule per axis, the last axis running fastest.
func Tensor(axes ...Rule) (mesh.Points, []float64) {
	nodes := make([][]float64, len(axes))
	weights := []float64{1}
	for k, axis := range axes {
		nodes[k] = axis.Nodes
		next := make([]float64, 0, len(weights)*len(axis.Weights))
		for _, outer := range weights {
			for _, w := range axis.Weights {
				next = append(next, outer*w)
			}
		}
		weights = next
	}
	return mesh.Grid(nodes...), weights
}
