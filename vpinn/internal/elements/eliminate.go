package elements

import (
	"math"

	"github.com/hpvpinn/hpvpinn/internal/kernel"
	"github.com/hpvpinn/hpvpinn/mesh"
)

// The traces meet a cell only through its edge vectors. So B and C are never multiplied as they stand:
// B is spread from the edge vectors, and C is applied to those of the response. Both are done for the two
// sides across an axis at once, with a row for each end, derivative and polynomial along the side.

// eliminate sets the response and the Schur complement. It returns the factors of A, in the scratch.
func (e *element) eliminate(s *scratch) (lu matrix, regular bool) {
	var starts [3]int // of the traces across each axis, and their end
	for i := range e.faces {
		if f := &e.faces[i]; f.isUnknown() {
			starts[f.side.Axis()+1] += f.modes
		}
	}
	starts[2] += starts[1]
	size, traces, columns := e.size(), starts[2], starts[2]+rightSides
	room := make([]float64, (size+traces)*columns)
	e.response, e.schur, e.pivots = kernel.View(size, columns, room), kernel.View(traces, columns, room[size*columns:]), make([]int32, size)

	augmented := s.block(size, size+columns)
	lu, right := augmented.Slice(0, size, 0, size), augmented.Slice(0, size, size, size+columns)
	var sides [4]matrix // between the edge vectors of each side
	var tested [2]matrix
	for k := range e.cell.Box {
		tested[k] = s.matrix(4*e.bases[1-k].modes, starts[k+1]-starts[k])
	}
	tried := make([]matrix, 0, 16) // by face
	e.eachFace(nil, s, func(f *face, _ []float64, from, to int) {
		k, n, end := f.side.Axis(), f.edgeSize(), int(f.side%2)
		if sides[f.side].Rows == 0 {
			sides[f.side] = s.matrix(n, n)
		}
		asTest, asUnknown := f.blocks(sides[f.side], e.schur.Slice(from, to, from, to), s)
		if to > from {
			kernel.Transpose(tested[k].Slice(end*n, (end+1)*n, from-starts[k], to-starts[k]), asTest)
			tried = append(tried, asUnknown)
		}
	})
	for k := range e.cell.Box {
		for j, n := 0, e.bases[1-k].modes; j < n && starts[k+1] > starts[k]; j++ {
			kernel.TMul(e.line(right.Slice(0, size, starts[k], starts[k+1]), k, j), e.bases[k].ends, tested[k].Every(j, n))
		}
	}
	onCell, onTraces := s.matrix(rightSides, size), s.matrix(rightSides, traces)
	e.setRightSides(onCell, onTraces, s)
	kernel.Transpose(right.Slice(0, size, traces, columns), onCell)
	kernel.Transpose(e.schur.Slice(0, traces, traces, columns), onTraces)
	e.assemble(lu, sides[:2*len(e.cell.Box)], s)
	if !kernel.FactorLU(augmented, e.pivots) {
		return lu, false
	}
	e.response.CopyFrom(right)

	var edges [2]matrix
	for k := range e.cell.Box {
		n := e.bases[1-k].modes
		edges[k] = s.block(4*n, columns)
		for j := range n {
			kernel.Mul(edges[k].Every(j, n), e.bases[k].ends, e.line(right, k, j))
		}
	}
	e.eachFace(nil, s, func(f *face, _ []float64, from, to int) {
		if n, end := f.edgeSize(), int(f.side%2); to > from {
			kernel.AddMul(e.schur.Slice(from, to, 0, columns), -1, tried[0], edges[f.side.Axis()].Slice(end*n, (end+1)*n, 0, columns))
			tried = tried[1:]
		}
	})
	return lu, true
}

// line returns, of a matrix with a row for each of the cell's polynomials, those with the polynomial j on the other axis.
func (in *interior) line(m matrix, axis, j int) matrix {
	n := in.bases[1].modes
	if axis == 0 {
		return m.Every(j, n)
	}
	return m.Slice(j*n, (j+1)*n, 0, m.Cols)
}

// setRightSides fills a row of each matrix for each right-hand side.
func (e *element) setRightSides(onCell, onTraces matrix, s *scratch) {
	e.residual(onCell.Row(forData), onTraces.Row(forData), nil, nil, s)
	e.addLoad(onCell.Row(forGain), 1, derivative{}, e.rate, s)
	e.addLoad(onCell.Row(forSource), 1, derivative{}, e.measure, s)
	for _, t := range e.terms {
		if t.trial == (derivative{}) {
			e.addLoad(onCell.Row(forUnity), 1, t.test, t.weights, s)
		}
	}
	e.eachFace(nil, s, func(f *face, _ []float64, from, to int) {
		if f.carries {
			onEdge, flux := s.vector(f.edgeSize()), s.vector(f.modes)
			kernel.Axpy(flux, -1, f.carry().Row(0))
			f.subtractFlux(onEdge, part(onTraces.Row(forUnity), from, to), flux, s)
			e.addEdge(onCell.Row(forUnity), f.side, onEdge)
		}
		if !f.isUnknown() {
			one, onEdge := s.vector(f.modes), s.vector(f.edgeSize())
			one[0] = 1
			f.subtractForm(onEdge, nil, nil, one, s)
			e.addEdge(onCell.Row(forUnity), f.side, onEdge)
		} else if f.boundary != nil {
			kernel.Axpy(onTraces.Row(forUnity)[from:to], 1, f.boundary.robin.Row(0))
		}
	})
}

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
	product := s.block(n0*n0, n1*n1)
	kernel.TMul(product, factors[0], factors[1])
	for i := range n0 {
		kernel.Interleave(a.Slice(i*n1, (i+1)*n1, 0, a.Cols), product.Slice(i*n0, (i+1)*n0, 0, n1*n1))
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
