package estimate

import (
	"math"
	"slices"

	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/quad"
	"github.com/hpvpinn/hpvpinn/trial"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/survey"
)

// Grid is a tensor rule of Gauss points that training does not use, with
// the boundary added. Node (i, j) has index i·ny + j.
type Grid struct {
	*Rule
	Edges []mesh.Edges // by axis
	Axes  []quad.Rule  // boundary nodes have weight zero

	survey *survey.Survey
	rules  []checkRule
}

// NewGrid returns the grid for a function in a frame that was trained with Gauss points
// of an order on the cells, or on none. It returns old, which may be nil, if that is the same.
func NewGrid(s *survey.Survey, cells mesh.Mesh, order int, frame *trial.Frame, old *Grid) (*Grid, error) {
	rules := checkRules(s, cells, order, frame)
	if old != nil && old.survey == s && slices.EqualFunc(old.rules, rules, checkRule.equal) {
		return old, nil
	}
	g := &Grid{Rule: &Rule{Equation: s.Equation}, survey: s, rules: rules}
	for k, r := range rules {
		axis := quad.Rule{Nodes: []float64{s.Domain[k].Min}, Weights: []float64{0}}
		for cell, order := range r.orders {
			rule := quad.Gauss(order).Over(r.edges[cell : cell+2])
			for i, x := range rule.Nodes {
				if x > axis.Nodes[len(axis.Nodes)-1] && x < s.Domain[k].Max { // nodes of a sliver may round together
					axis.Nodes, axis.Weights = append(axis.Nodes, x), append(axis.Weights, rule.Weights[i])
				}
			}
		}
		g.Edges = append(g.Edges, r.edges)
		g.Axes = append(g.Axes, quad.Rule{Nodes: append(axis.Nodes, s.Domain[k].Max), Weights: append(axis.Weights, 0)})
	}
	g.At, g.Weights = quad.Tensor(g.Axes...)
	spacings := make([][]float64, s.Dim())
	for k, axis := range g.Axes {
		spacings[k] = slices.Clone(axis.Weights)
		last := len(axis.Weights) - 1
		spacings[k][0], spacings[k][last] = axis.Weights[1], axis.Weights[last-1]
	}
	g.Spacing = mesh.Grid(spacings...).Coord
	sides := make([][]int, 2*s.Dim()) // their nodes, corners aside
	for _, side := range s.Domain.Sides() {
		k := side.Axis()
		wall := int(side%2) * (len(g.Axes[k].Nodes) - 1) * g.stride(k)
		if s.Dim() == 1 {
			sides[side] = []int{wall}
			continue
		}
		for j := 1; j < len(g.Axes[1-k].Nodes)-1; j++ {
			sides[side] = append(sides[side], wall+j*g.stride(1-k))
		}
	}
	return g, g.evaluate(sides, s.Threads)
}

// stride returns the step in the index between neighbours along an axis.
func (g *Grid) stride(axis int) int {
	if axis == 0 && g.Dim() == 2 {
		return len(g.Axes[1].Nodes)
	}
	return 1
}

// nodesIn returns, by axis, the range of positions of the nodes in a box.
func (g *Grid) nodesIn(box mesh.Box) (first, end [2]int) {
	end[1] = 1
	for k, iv := range box {
		first[k], _ = slices.BinarySearch(g.Axes[k].Nodes, iv.Min)
		end[k], _ = slices.BinarySearch(g.Axes[k].Nodes, math.Nextafter(iv.Max, math.Inf(1)))
	}
	return first, end
}
