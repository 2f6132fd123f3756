package estimate

import (
	"math"
	"slices"

	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/quad"
	"github.com/hpvpinn/hpvpinn/trial"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/equation"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/survey"
)

// Grid is a rule of Gauss points that training does not use, with the boundary added. On
// a box it is a tensor rule, in which node (i, j) has index i·ny + j.
type Grid struct {
	*Rule
	Edges []mesh.Edges // of a box, by axis
	axes  []quad.Rule  // of a box; boundary nodes have weight zero

	weights *survey.Weights // of the rows, by which its residuals are scaled
	rules   []checkRule     // of a box

	// On any other domain:
	cells  []mesh.Cell
	order  int     // of the Gauss rule that was trained on them
	points [][]int // the indices of each cell's points
}

// NewGrid returns the grid for a function in a frame that was trained with Gauss points of an
// order on the cells, or on none. It shares the points and the data of old, which may be nil, if they are the same.
func NewGrid(s *survey.Survey, cells []mesh.Cell, order int, frame *trial.Frame, old *Grid) (*Grid, error) {
	var g Grid
	if old != nil && old.Eq == s.Eq {
		g = *old
	}
	var err error
	if s.Eq.Atlas.IsBox() {
		if rules := checkRules(s, mesh.Boxes(cells), order, frame); !slices.EqualFunc(g.rules, rules, checkRule.equal) {
			g, err = newTensorGrid(s.Eq, rules, s.Threads())
		}
	} else {
		if cells == nil {
			cells = s.FinerCells(0)
		}
		if g.order != order || !slices.EqualFunc(g.cells, cells, sameCell) {
			g, err = newCellGrid(s.Eq, cells, order, s.Threads())
		}
	}
	if err != nil {
		return nil, err
	}
	g.weights = s.Weights()
	return &g, nil
}

func sameCell(a, b mesh.Cell) bool { return a.Patch == b.Patch && slices.Equal(a.Box, b.Box) }

// newTensorGrid returns the grid of a box, with a rule on each axis.
func newTensorGrid(eq *equation.Equation, rules []checkRule, threads int) (g Grid, err error) {
	g = Grid{Rule: &Rule{Eq: eq}, rules: rules}
	var spacings [][]float64
	for k, r := range rules {
		axis := r.withEnds(eq.Domain[k])
		g.Edges = append(g.Edges, r.edges)
		g.axes = append(g.axes, axis)
		spacing, last := slices.Clone(axis.Weights), len(axis.Weights)-1
		spacing[0], spacing[last] = spacing[1], spacing[last-1]
		spacings = append(spacings, spacing)
	}
	g.At, g.Weights = quad.Tensor(g.axes...)
	g.Spacing = mesh.Grid(spacings...).Coord
	for _, side := range eq.Domain.Sides() {
		nodes, along := g.onSide(side)
		_, condition, err := eq.ConditionOn(eq.Atlas.Patches[0], side, along)
		if err != nil {
			return g, err
		}
		g.boundary = append(g.boundary, ruleSide{nodes, condition})
	}
	g.op, err = eq.ParallelOperatorAt(g.At, threads)
	return g, err
}

// withEnds returns the Gauss points of all cells of an axis in order, between its two ends, which have weight zero.
func (r checkRule) withEnds(span mesh.Interval) quad.Rule {
	nodes, weights := []float64{span.Min}, []float64{0}
	for cell, order := range r.orders {
		rule := quad.Gauss(order).Over(r.edges[cell : cell+2])
		for i, x := range rule.Nodes {
			if x > nodes[len(nodes)-1] && x < span.Max { // nodes of a sliver may round together
				nodes, weights = append(nodes, x), append(weights, rule.Weights[i])
			}
		}
	}
	return quad.Rule{Nodes: append(nodes, span.Max), Weights: append(weights, 0)}
}

// onSide returns the indices of a tensor grid's points on a side, without the corners, and their coordinates along it.
func (g *Grid) onSide(side mesh.Side) (points []int, along []float64) {
	k, first := side.Axis(), 0
	if side.Outward() > 0 {
		first = (len(g.axes[k].Nodes) - 1) * g.stride(k)
	}
	if g.Eq.Dim() == 1 {
		return []int{first}, []float64{0}
	}
	nodes := g.axes[1-k].Nodes
	along = nodes[1 : len(nodes)-1]
	for j := range along {
		points = append(points, first+(j+1)*g.stride(1-k))
	}
	return points, along
}

// newCellGrid returns the grid of any patches. Each cell gets more points than training gave it, and other ones.
func newCellGrid(eq *equation.Equation, cells []mesh.Cell, order, threads int) (g Grid, err error) {
	const most = 40 // points that a long cell gets on an axis for its length
	g = Grid{cells: cells, order: order, points: make([][]int, len(cells))}
	indices := make([]int, len(cells))
	for i := range indices {
		indices[i] = i
	}
	points := func(i, axis int) int {
		byLength := int(alongDomain * cells[i].Lengths()[axis] / eq.Extent(cells[i].Normals()[axis]))
		n := max(order+1, fewestPoints, min(byLength, most))
		if n%2 == 1 && order%2 == 1 { // odd rules share the midpoint
			n++
		}
		return n
	}
	if g.Rule, err = newCellRule(eq, cells, indices, points, threads); err != nil {
		return g, err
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
		return len(g.axes[1].Nodes)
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
		first[k], _ = slices.BinarySearch(g.axes[k].Nodes, iv.Min)
		end[k], _ = slices.BinarySearch(g.axes[k].Nodes, math.Nextafter(iv.Max, math.Inf(1)))
	}
	for i := first[0]; i < end[0]; i++ {
		for j := first[1]; j < end[1]; j++ {
			points = append(points, i*g.stride(0)+j)
		}
	}
	return points
}
