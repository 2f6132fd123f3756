package estimate

import (
	"cmp"
	"slices"

	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/quad"
	"github.com/hpvpinn/hpvpinn/trial"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/equation"
)

// Rule is a quadrature rule of the domain, with points of weight zero on the boundary,
// and the problem's data at them all. In one dimension its inner points are in order.
type Rule struct {
	*equation.Equation
	At      mesh.Points
	Weights []float64
	Spacing [][]float64 // by axis, about the distance from each point to the next

	op       equation.Operator
	boundary []ruleSide // by side
}

// ruleSide is the condition at a rule's points on one side.
type ruleSide struct {
	nodes []int
	op    equation.Operator
}

// newCellRule returns Gauss points on the cells of a space, one more per axis than it has polynomials.
func newCellRule(eq *equation.Equation, space *trial.Piecewise, threads int) (*Rule, error) {
	tree, dim := space.Tree(), eq.Dim()
	type cell struct {
		mesh.Cell
		rules [2]quad.Rule
	}
	cells, gauss, points := []cell{}, map[int]quad.Rule{}, 0
	for i, leaf := range tree.Leaves() {
		c := cell{tree.Cell(leaf), [2]quad.Rule{1: {Nodes: []float64{0}, Weights: []float64{1}}}}
		for k, degree := range space.Degrees()[i*dim : (i+1)*dim] {
			if gauss[degree].Nodes == nil {
				gauss[degree] = quad.Gauss(degree + 2)
			}
			c.rules[k] = gauss[degree]
		}
		cells, points = append(cells, c), points+(len(c.rules[0].Nodes)+1)*(len(c.rules[1].Nodes)+1)
	}
	slices.SortStableFunc(cells, func(a, b cell) int { return cmp.Compare(a.Box[0].Min, b.Box[0].Min) })
	r := &Rule{Equation: eq, Weights: make([]float64, 0, points)}
	for range dim {
		r.At.Coord, r.Spacing = append(r.At.Coord, make([]float64, 0, points)), append(r.Spacing, make([]float64, 0, points))
	}
	// add adds a tensor rule of a cell. On a side its weights are zero.
	add := func(c cell, rules [2]quad.Rule, inside float64) {
		lengths := c.Lengths()
		for i, s := range rules[0].Nodes {
			for j, t := range rules[1].Nodes {
				x, d := c.At(mesh.Point{s, t})
				weights := [2]float64{rules[0].Weights[i], rules[1].Weights[j]}
				r.Weights = append(r.Weights, inside*weights[0]*weights[1]*d.Det())
				for k := range dim {
					r.At.Coord[k], r.Spacing[k] = append(r.At.Coord[k], x[k]), append(r.Spacing[k], weights[k]*lengths[k]/2)
				}
			}
		}
	}
	for _, c := range cells {
		add(c, c.rules, 1)
	}
	sides := make([][]int, 2*dim)
	for _, side := range eq.Domain.Sides() {
		first := len(r.Weights)
		for _, c := range cells {
			if k, rules := side.Axis(), c.rules; c.OnBoundary(side) {
				rules[k] = quad.Rule{Nodes: []float64{side.Outward()}, Weights: rules[k].Weights[:1]}
				add(c, rules, 0)
			}
		}
		for p := first; p < len(r.Weights); p++ {
			sides[side] = append(sides[side], p)
		}
	}
	return r, r.evaluate(sides, threads)
}

// evaluate takes the data at the rule's points, of which those listed lie on each side.
func (r *Rule) evaluate(sides [][]int, threads int) (err error) {
	if r.op, err = r.ParallelOperatorAt(r.At, threads); err != nil {
		return err
	}
	for side, nodes := range sides {
		coord := make([][]float64, r.Dim())
		for k := range coord {
			for _, p := range nodes {
				coord[k] = append(coord[k], r.At.Coord[k][p])
			}
		}
		op, err := r.ConditionAt(mesh.Side(side), mesh.Scatter(coord...))
		if err != nil {
			return err
		}
		r.boundary = append(r.boundary, ruleSide{nodes, op})
	}
	return nil
}

// Residual returns Lu − f at the inner points, the mismatch of the condition at
// those of the sides, and zero at the corners.
func (r *Rule) Residual(u *trial.Jet) []float64 {
	residual := make([]float64, len(r.Weights))
	r.op.Apply(residual, u)
	for p, w := range r.Weights {
		if w == 0 {
			residual[p] = 0
		}
	}
	for side, checked := range r.boundary {
		k, w := mesh.Side(side).Axis(), checked.op.Weights
		for j, p := range checked.nodes {
			residual[p] = w.U[j]*u.U[p] + w.Grad[k][j]*u.Grad[k][p] - checked.op.RHS[j]
		}
	}
	return residual
}

// point returns point p.
func (r *Rule) point(p int) mesh.Point {
	x, y := r.At.XY(p)
	return mesh.Point{x, y}
}
