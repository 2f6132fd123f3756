package estimate

import (
	"math"
	"slices"

	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/quad"
	"github.com/hpvpinn/hpvpinn/trial"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/survey"
)

// Grid is a rule of Gauss points that training does not use, with the boundary added. On
// a box it is a tensor rule, in which node (i, j) has index i·ny + j.
type Grid struct {
	*Rule
	Edges []mesh.Edges // of a box, by axis
	Axes  []quad.Rule  // of a box; boundary nodes have weight zero

	survey *survey.Survey
	rules  []checkRule // of a box

	cells  []mesh.Cell // of any other domain, with
	order  int         // the Gauss points that were trained on them, and
	points [][]int     // the indices of each one's points
}

// NewGrid returns the grid for a function in a frame that was trained with Gauss points
// of an order on the cells, or on none. It returns old, which may be nil, if that is the same.
func NewGrid(s *survey.Survey, cells []mesh.Cell, order int, frame *trial.Frame, old *Grid) (*Grid, error) {
	if old != nil && old.survey != s {
		old = nil
	}
	if !s.Eq.Atlas.IsBox() {
		return newCellGrid(s, cells, order, old)
	}
	rules := checkRules(s, mesh.Boxes(cells), order, frame)
	if old != nil && slices.EqualFunc(old.rules, rules, checkRule.equal) {
		return old, nil
	}
	g := &Grid{Rule: &Rule{Eq: s.Eq}, survey: s, rules: rules}
	for k, r := range rules {
		axis := quad.Rule{Nodes: []float64{s.Eq.Domain[k].Min}, Weights: []float64{0}}
		for cell, order := range r.orders {
			rule := quad.Gauss(order).Over(r.edges[cell : cell+2])
			for i, x := range rule.Nodes {
				if x > axis.Nodes[len(axis.Nodes)-1] && x < s.Eq.Domain[k].Max { // nodes of a sliver may round together
					axis.Nodes, axis.Weights = append(axis.Nodes, x), append(axis.Weights, rule.Weights[i])
				}
			}
		}
		g.Edges = append(g.Edges, r.edges)
		g.Axes = append(g.Axes, quad.Rule{Nodes: append(axis.Nodes, s.Eq.Domain[k].Max), Weights: append(axis.Weights, 0)})
	}
	g.At, g.Weights = quad.Tensor(g.Axes...)
	spacings := make([][]float64, s.Eq.Dim())
	for k, axis := range g.Axes {
		spacings[k] = slices.Clone(axis.Weights)
		last := len(axis.Weights) - 1
		spacings[k][0], spacings[k][last] = axis.Weights[1], axis.Weights[last-1]
	}
	g.Spacing = mesh.Grid(spacings...).Coord
	for _, side := range s.Eq.Domain.Sides() {
		k := side.Axis()
		wall := int(side%2) * (len(g.Axes[k].Nodes) - 1) * g.stride(k)
		checked, along := ruleSide{nodes: []int{wall}}, []float64{0}
		if s.Eq.Dim() == 2 { // without the corners
			checked.nodes, along = nil, g.Axes[1-k].Nodes[1:len(g.Axes[1-k].Nodes)-1]
			for j := range along {
				checked.nodes = append(checked.nodes, wall+(j+1)*g.stride(1-k))
			}
		}
		var err error
		if _, checked.op, err = s.Eq.ConditionOn(s.Eq.Atlas.Patches[0], side, along); err != nil {
			return nil, err
		}
		g.boundary = append(g.boundary, checked)
	}
	var err error
	g.op, err = s.Eq.ParallelOperatorAt(g.At, s.Threads())
	return g, err
}

// newCellGrid is NewGrid on any patches. Each cell gets more points than training gave it, and other ones.
func newCellGrid(s *survey.Survey, cells []mesh.Cell, order int, old *Grid) (g *Grid, err error) {
	const fewest, most = 4, 40 // points on an axis of a cell
	if cells == nil {
		cells = s.FinerCells(0)
	}
	if old != nil && old.order == order && len(old.cells) == len(cells) { // cells are only ever split
		return old, nil
	}
	g = &Grid{survey: s, cells: cells, order: order, points: make([][]int, len(cells))}
	indices := make([]int, len(cells))
	for i := range indices {
		indices[i] = i
	}
	g.Rule, err = newCellRule(s.Eq, cells, indices, func(i, axis int) int {
		n := max(order+1, fewest, min(int(alongDomain*cells[i].Lengths()[axis]/s.Eq.Extent(cells[i].Normals()[axis])), most))
		return n + n%2*(order%2) // odd rules share the midpoint
	}, s.Threads())
	if err != nil {
		return nil, err
	}
	for p, place := range g.At.Places {
		g.points[place.Leaf] = append(g.points[place.Leaf], p)
	}
	return g, nil
}

// Cells returns those that the points lie in, or nil on a box.
func (g *Grid) Cells() []mesh.Cell { return g.cells }

// stride returns the step in the index between neighbours along an axis.
func (g *Grid) stride(axis int) int {
	if axis == 0 && g.Eq.Dim() == 2 {
		return len(g.Axes[1].Nodes)
	}
	return 1
}

// pointsIn returns the indices of the points in a cell or on its sides. Unless the domain
// is a box, it must be cell i of those that the grid was made for.
func (g *Grid) pointsIn(i int, cell mesh.Cell) (points []int) {
	if g.points != nil {
		return g.points[i]
	}
	first, end := [2]int{}, [2]int{0, 1}
	for k, iv := range cell.Box {
		first[k], _ = slices.BinarySearch(g.Axes[k].Nodes, iv.Min)
		end[k], _ = slices.BinarySearch(g.Axes[k].Nodes, math.Nextafter(iv.Max, math.Inf(1)))
	}
	for i := first[0]; i < end[0]; i++ {
		for j := first[1]; j < end[1]; j++ {
			points = append(points, i*g.stride(0)+j)
		}
	}
	return points
}
