package elements

import (
	"math"

	"github.com/hpvpinn/hpvpinn/internal/kernel"
	"github.com/hpvpinn/hpvpinn/mesh"
)

// assemble sets a to the matrix of the cell, by sum factorisation. Its entry for the test (i, j) and the
// unknown (k, l) is Σₜ first[t][i, k]·second[t][j, l]. Each kind of term has a row t for each Gauss
// point of the first axis, or just one if it does not vary along that. Each side has three.
func (e *element) assemble(a matrix, sides []matrix, s *scratch) {
	n0, n1, points := e.bases[0].modes, e.bases[1].modes, len(e.bases[0].Nodes)
	edgeBlocks := [...][2]int{{0, 0}, {0, 1}, {1, 0}} // two derivatives never meet
	var firstRows, counts [2][3]int                   // by kind: the derivatives of the test and the unknown along the first axis
	for _, t := range e.terms {
		if count := &counts[t.test[0]][t.trial[0]]; *count < points && !isProportional(t.weights, e.bases[0].Weights) {
			*count = points
		} else {
			*count = max(*count, 1)
		}
	}
	row := 0
	for test := range counts {
		for tried, count := range counts[test] {
			firstRows[test][tried], row = row, row+count
		}
	}
	depth := row + len(edgeBlocks)*len(sides)
	factors := [2]matrix{s.matrix(depth, n0*n0), s.matrix(depth, n1*n1)}
	for _, t := range e.terms {
		at, count, pairs := firstRows[t.test[0]][t.trial[0]], counts[t.test[0]][t.trial[0]], e.bases[1].pairs[t.test[1]][t.trial[1]]
		first, factor := e.bases[0].pairs[t.test[0]][t.trial[0]], 1.0
		if count < points {
			first, factor = kernel.View(1, n0*n0, e.bases[0].integrals[t.test[0]][t.trial[0]]), 1/e.bases[0].Weights[0]
		}
		copy(factors[0].Data[at*n0*n0:], first.Data)
		kernel.AddMul(factors[1].Slice(at, at+count, 0, n1*n1), factor, kernel.View(count, pairs.Rows, t.weights), pairs)
	}
	for side, own := range sides {
		if own.Rows == 0 { // the tip of a triangle
			continue
		}
		k := mesh.Side(side).Axis()
		ends, across, n := e.bases[k].end(side%2), e.bases[k].modes, e.bases[1-k].modes
		for _, block := range edgeBlocks {
			kernel.TMul(kernel.View(across, across, factors[k].Row(row)), ends.Every(block[0], 2), ends.Every(block[1], 2))
			kernel.View(n, n, factors[1-k].Row(row)).CopyFrom(own.Slice(block[0]*n, (block[0]+1)*n, block[1]*n, (block[1]+1)*n))
			row++
		}
	}
	// The rows of the tests (i, ·) and the columns of the unknowns (k, ·) are one row of the product.
	const together = 4 // values of i: whole register tiles, and little memory
	product := s.block(together*n0, n1*n1)
	for i := range n0 {
		if rows := min(together, n0-i) * n0; i%together == 0 {
			kernel.TMul(product.Slice(0, rows, 0, n1*n1), factors[0].Slice(0, depth, i*n0, i*n0+rows), factors[1])
		}
		kernel.Interleave(a.Slice(i*n1, (i+1)*n1, 0, a.Cols), product.Slice(i%together*n0, (i%together+1)*n0, 0, n1*n1))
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
