package estimate

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/hpvpinn/hpvpinn/internal/kernel"
	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/quad"
	"github.com/hpvpinn/hpvpinn/trial"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/equation"
)

// Rule is a quadrature rule of the domain, with points of weight zero on the boundary,
// and the problem's data at them all. In one dimension its inner points are in order.
type Rule struct {
	Eq      *equation.Equation
	At      mesh.Points
	Weights []float64
	Spacing [][]float64 // by axis, about the distance from each point to the next

	op       equation.Operator
	boundary []ruleSide
	room     []float64 // for the samples of one cell
}

// ruleSide is the boundary condition at some of a rule's points.
type ruleSide struct {
	nodes []int
	op    equation.Operator
}

// newCellRule returns Gauss points on cells of the equation's patches, as many on each
// axis of cell i as points says. The Places of the points count the cells as leaves does.
func newCellRule(eq *equation.Equation, cells []mesh.Cell, leaves []int, points func(i, axis int) int, threads int) (*Rule, error) {
	rules, count := gaussRules(len(cells), eq.Dim(), points)
	count += count / 8 // about enough for the boundary
	r := &Rule{Eq: eq, Weights: make([]float64, 0, count), At: mesh.Points{Places: make([]mesh.Place, 0, count)}}
	for range eq.Dim() {
		r.At.Coord = append(r.At.Coord, make([]float64, 0, count))
		r.Spacing = append(r.Spacing, make([]float64, 0, count))
	}
	order := make([]int, len(cells))
	for i := range order {
		order[i] = i
	}
	if eq.Dim() == 1 {
		slices.SortFunc(order, func(a, b int) int { return cmp.Compare(cells[a].Box[0].Min, cells[b].Box[0].Min) })
	}
	for _, i := range order {
		r.add(cells[i], leaves[i], rules[i], 1)
	}
	inside := map[int]mesh.Point{}
	for i, c := range cells {
		for _, side := range c.Box.Sides() {
			if !c.OnBoundary(side) {
				continue
			}
			nodes, err := r.addSide(c, leaves[i], side, rules[i])
			if err != nil {
				return nil, err
			}
			if !eq.Atlas.IsBox() {
				for _, p := range nodes {
					inside[p] = justInside(c, side, r.At.Places[p].At)
				}
			}
		}
	}
	r.swapPoints(inside)
	defer r.swapPoints(inside)
	var err error
	r.op, err = eq.ParallelOperatorAt(r.At, threads)
	return r, err
}

// gaussRules returns the rule on each axis of so many cells, and the number of their points.
// In one dimension the second rule is a single point.
func gaussRules(cells, dim int, points func(i, axis int) int) (rules [][2]quad.Rule, count int) {
	rules = make([][2]quad.Rule, cells)
	single, known := quad.Rule{Nodes: []float64{0}, Weights: []float64{1}}, map[int]quad.Rule{}
	for i := range rules {
		rules[i][1] = single
		for k := range dim {
			n := points(i, k)
			if known[n].Nodes == nil {
				known[n] = quad.Gauss(n)
			}
			rules[i][k] = known[n]
		}
		count += len(rules[i][0].Nodes) * len(rules[i][1].Nodes)
	}
	return rules, count
}

// addSide adds the points of a cell's rules on one of its sides, with the condition there, and returns their indices.
func (r *Rule) addSide(c mesh.Cell, leaf int, side mesh.Side, rules [2]quad.Rule) (nodes []int, err error) {
	k := side.Axis()
	rules[k] = quad.Rule{Nodes: []float64{side.Outward()}, Weights: rules[k].Weights[:1]}
	first := len(r.Weights)
	r.add(c, leaf, rules, 0)
	var along []float64
	for p := first; p < len(r.Weights); p++ {
		nodes = append(nodes, p)
		along = append(along, r.At.Places[p].At[1-k])
	}
	_, condition, err := r.Eq.ConditionOn(c.Patch, side, along)
	r.boundary = append(r.boundary, ruleSide{nodes, condition})
	return nodes, err
}

// justInside returns a point beside that of a cell's side with the parameters s. The terms are evaluated
// there, since rounding may put the point itself beyond a curved boundary, where they need not be finite.
func justInside(c mesh.Cell, side mesh.Side, s mesh.Point) mesh.Point {
	const share, floats = 1e-9, 16
	k := side.Axis()
	s[k] -= side.Outward() * max(share*c.Box[k].Len(), floats*c.Spacing[k])
	x, _ := c.Map.At(s)
	return x
}

// swapPoints exchanges some points of a plane rule, by their index, with others.
func (r *Rule) swapPoints(others map[int]mesh.Point) {
	for p, x := range others {
		others[p] = r.point(p)
		r.At.Coord[0][p], r.At.Coord[1][p] = x[0], x[1]
	}
}

// RuleOn returns the rule on the cells of a space, with one more point per axis than it has polynomials.
// The equation is on the same patches.
func RuleOn(eq *equation.Equation, space *trial.Piecewise, threads int) (*Rule, error) {
	degrees, dim, tree := space.Degrees(), eq.Dim(), space.Tree()
	points := func(i, axis int) int { return degrees[i*dim+axis] + 2 }
	r, err := newCellRule(eq, tree.Cells(), tree.Leaves(), points, threads)
	if err == nil {
		r.At.Tree = tree
	}
	return r, err
}

// add adds a tensor rule of a cell, with its weights times a factor.
func (r *Rule) add(c mesh.Cell, leaf int, rules [2]quad.Rule, factor float64) {
	var nodes [2][]float64
	for k, rule := range rules {
		nodes[k] = make([]float64, len(rule.Nodes))
		for i := 0; i < len(rule.Nodes) && k < len(c.Box); i++ {
			nodes[k][i] = c.Box[k].At(rule.Nodes[i])
		}
	}
	count := len(nodes[0]) * len(nodes[1])
	r.room = kernel.Grow(r.room, 6*count) // two coordinates and four derivatives
	samples := mesh.NewSamples(count, r.room)
	c.OnGrid(nodes, &samples)
	d, p := &samples.D, 0
	for i, w0 := range rules[0].Weights {
		for j, w1 := range rules[1].Weights {
			r.Weights = append(r.Weights, factor*w0*w1*(d[0][0][p]*d[1][1][p]-d[0][1][p]*d[1][0][p]))
			r.At.Places = append(r.At.Places, mesh.Place{Leaf: leaf, At: mesh.Point{nodes[0][i], nodes[1][j]}})
			for k := range r.Spacing {
				r.Spacing[k] = append(r.Spacing[k], w0*math.Abs(d[k][0][p])+w1*math.Abs(d[k][1][p]))
			}
			p++
		}
	}
	for k := range r.At.Coord {
		r.At.Coord[k] = append(r.At.Coord[k], samples.X[k]...)
	}
}

// Measure returns the length or area of the domain.
func (r *Rule) Measure() float64 { return floats.Sum(r.Weights) }

// Residual returns, for a function with its jet at the rule's points, Lu − f at the inner
// points, the mismatch of the condition at those of the sides, and zero at the corners.
func (r *Rule) Residual(f equation.Function, u *trial.Jet) []float64 {
	residual := make([]float64, len(r.Weights))
	r.op.Apply(residual, r.Eq.WithMixed(u, f, r.At))
	for p, w := range r.Weights {
		if w == 0 {
			residual[p] = 0
		}
	}
	var own trial.Jet
	var mismatch []float64
	for _, checked := range r.boundary {
		own.Resize(r.Eq.Dim(), len(checked.nodes), trial.Gradients)
		for j, p := range checked.nodes {
			own.U[j] = u.U[p]
			for k, grad := range own.Grad {
				grad[j] = 0
				if checked.op.IsFlux(j) { // a slope may be infinite at Dirichlet data
					grad[j] = u.Grad[k][p]
				}
			}
		}
		mismatch = kernel.Grow(mismatch, len(checked.nodes))
		checked.op.Apply(mismatch, &own)
		for j, p := range checked.nodes {
			residual[p] = mismatch[j]
		}
	}
	return residual
}

// point returns point p.
func (r *Rule) point(p int) mesh.Point {
	x, y := r.At.XY(p)
	return mesh.Point{x, y}
}
