package elements

import (
	"math"

	"github.com/hpvpinn/hpvpinn/internal/kernel"
	"github.com/hpvpinn/hpvpinn/mesh"
)

// The matrix A of a cell is made by sum factorisation. Its entry for the test (i, j) and the unknown (k, l) is
//
//	Σₜ first[t][i, k]·second[t][j, l],
//
// which is one matrix product. The terms are grouped by their derivatives along the first axis. Each group has
// a row t for each Gauss point of that axis, or just one if it does not vary along it. Each side has three rows.

// edgeBlocks lists the orders of the normal derivatives of the test and the unknown on a side. Two derivatives never meet.
var edgeBlocks = [...][2]int{{0, 0}, {0, 1}, {1, 0}}

// rowRange is the rows t of one group of terms.
type rowRange struct{ first, count int }

// assemble sets a to the matrix of the cell, given the form between the edge vectors of each side.
func (e *element) assemble(a matrix, sides []matrix, s *scratch) {
	n0, n1 := e.bases[0].modes, e.bases[1].modes
	groups, rows := e.groupRows()
	depth := rows + len(edgeBlocks)*len(sides)
	factors := [2]matrix{s.matrix(depth, n0*n0), s.matrix(depth, n1*n1)}
	for _, t := range e.terms {
		e.factorTerm(factors, t, groups[t.test[0]][t.trial[0]])
	}
	e.factorSides(factors, rows, sides)

	// The rows of the tests (i, ·) and the columns of the unknowns (k, ·) are one row of the product.
	const together = 4 // values of i: whole register tiles, and little memory
	product := s.block(together*n0, n1*n1)
	for i := range n0 {
		if i%together == 0 {
			rows := min(together, n0-i) * n0
			kernel.TMul(product.Slice(0, rows, 0, n1*n1), factors[0].Slice(0, depth, i*n0, i*n0+rows), factors[1])
		}
		kernel.Interleave(a.Slice(i*n1, (i+1)*n1, 0, a.Cols), product.Slice(i%together*n0, (i%together+1)*n0, 0, n1*n1))
	}
}

// groupRows returns the rows of each group, by the derivatives of the test and the unknown along
// the first axis, and their total.
func (e *element) groupRows() (groups [2][3]rowRange, total int) {
	points := len(e.bases[0].Nodes)
	for _, t := range e.terms {
		group := &groups[t.test[0]][t.trial[0]]
		if group.count < points && !isProportional(t.weights, e.bases[0].Weights) {
			group.count = points
		}
		group.count = max(group.count, 1)
	}
	for test := range groups {
		for tried := range groups[test] {
			groups[test][tried].first = total
			total += groups[test][tried].count
		}
	}
	return groups, total
}

// factorTerm adds a term to the rows of its group.
func (e *element) factorTerm(factors [2]matrix, t term, rows rowRange) {
	first, scale := e.bases[0].pairs[t.test[0]][t.trial[0]].Data, 1.0
	if rows.count < len(e.bases[0].Nodes) { // the weights at the first point stand for all
		first, scale = e.bases[0].integrals[t.test[0]][t.trial[0]], 1/e.bases[0].Weights[0]
	}
	copy(factors[0].Data[rows.first*factors[0].Cols:], first)
	pairs := e.bases[1].pairs[t.test[1]][t.trial[1]]
	second := factors[1].Slice(rows.first, rows.first+rows.count, 0, factors[1].Cols)
	kernel.AddMul(second, scale, kernel.View(rows.count, pairs.Rows, t.weights), pairs)
}

// factorSides sets the rows of the sides, from a row on.
func (e *element) factorSides(factors [2]matrix, row int, sides []matrix) {
	for side, form := range sides {
		if form.Rows == 0 { // the tip of a triangle
			continue
		}
		k := mesh.Side(side).Axis()
		ends, across, n := e.bases[k].end(side%2), e.bases[k].modes, e.bases[1-k].modes
		for _, block := range edgeBlocks {
			kernel.TMul(kernel.View(across, across, factors[k].Row(row)), ends.Every(block[0], 2), ends.Every(block[1], 2))
			kernel.View(n, n, factors[1-k].Row(row)).CopyFrom(form.Slice(block[0]*n, (block[0]+1)*n, block[1]*n, (block[1]+1)*n))
			row++
		}
	}
}

// isProportional reports whether the rows of some weights differ only by the factors of a rule, and by rounding.
func isProportional(weights, rule []float64) bool {
	const rounding = 8 * epsilon
	first := weights[:len(weights)/len(rule)]
	for i := len(rule) - 1; i > 0; i-- {
		factor := rule[i] / rule[0]
		for j, v := range weights[i*len(first):][:len(first)] {
			if !(math.Abs(v-factor*first[j]) <= rounding*math.Abs(v)) {
				return false
			}
		}
	}
	return true
}
