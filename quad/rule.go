// Package quad provides Gauss–Legendre rules on cells and on their sides.
package quad

import (
	"slices"

	gonumquad "gonum.org/v1/gonum/integrate/quad"

	"github.com/hpvpinn/hpvpinn/mesh"
)

// Rule is a one-dimensional quadrature rule with increasing nodes.
type Rule struct {
	Nodes, Weights []float64
}

// Gauss returns the n-point Gauss–Legendre rule on [−1, 1], which is exact up to degree 2n−1.
func Gauss(n int) Rule {
	r := Rule{make([]float64, n), make([]float64, n)}
	gonumquad.Legendre{}.FixedLocations(r.Nodes, r.Weights, -1, 1)
	if r.Nodes[0] > 0 {
		slices.Reverse(r.Nodes)
		slices.Reverse(r.Weights)
	}
	return r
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
