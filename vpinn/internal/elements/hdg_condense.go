package elements

import "github.com/hpvpinn/hpvpinn/internal/kernel"

// Static condensation eliminates a cell's own unknowns from [A B; C D].
//
// The traces meet a cell only through its edge vectors. So B and C are never multiplied as they stand:
// B is spread from the edge vectors, and C is applied to those of the response. Both are done for the two
// sides across an axis at once, with a row for each end, derivative and polynomial along the side.

// condensation is an element on its way to be eliminated. It lasts as long as the scratch.
type condensation struct {
	*element
	starts [3]int    // of the traces across each axis, and their end
	sides  [4]matrix // the form between the edge vectors of each side
	tested [2]matrix // B by axis: from the traces to the edge vectors as tests
	tried  []matrix  // C by unknown face: from the edge vector to the trace's tests
	loads  matrix    // Fᵀ
}

// newCondensation sets the Schur complement to [D G], and returns the other blocks but A.
func (e *element) newCondensation(s *scratch) *condensation {
	c := &condensation{element: e, tried: make([]matrix, 0, len(e.faces))}
	for i := range e.faces {
		if f := &e.faces[i]; f.isUnknown() {
			c.starts[f.side.Axis()+1] += f.modes
		}
	}
	c.starts[2] += c.starts[1]
	size, traces, columns := e.size(), c.starts[2], c.starts[2]+rightSides
	room := make([]float64, (size+traces)*columns+rightSides*traces)
	e.response, e.schur = kernel.View(size, columns, room), kernel.View(traces, columns, room[size*columns:])
	e.reduced = kernel.View(rightSides, traces, room[(size+traces)*columns:])
	for k := range e.cell.Box {
		c.tested[k] = s.matrix(4*e.bases[1-k].modes, c.starts[k+1]-c.starts[k])
	}
	e.eachFace(nil, s, func(f *face, _ []float64, from, to int) {
		k, n, end := f.side.Axis(), f.edgeSize(), int(f.side%2)
		if c.sides[f.side].Rows == 0 {
			c.sides[f.side] = s.matrix(n, n)
		}
		tested, tried := f.blocks(c.sides[f.side], e.schur.Slice(from, to, from, to), s)
		if to > from {
			kernel.Transpose(c.tested[k].Slice(end*n, (end+1)*n, from-c.starts[k], to-c.starts[k]), tested)
			c.tried = append(c.tried, tried)
		}
	})
	c.loads = s.matrix(rightSides, size)
	e.setRightSides(c.loads, e.reduced, s)
	kernel.Transpose(e.schur.Slice(0, traces, traces, columns), e.reduced)
	return c
}

// eliminate sets the responses and the Schur complements of elements that have the same A, and returns its
// factors, in the scratch. One element is solved for its traces, and several for all the edge vectors.
func eliminate(group []*condensation, s *scratch) (lu matrix, pivots []int32, regular bool) {
	first := group[0]
	size, tested := first.size(), first.tested
	if len(group) > 1 {
		for k := range first.cell.Box {
			tested[k] = s.identity(tested[k].Rows)
		}
	}
	// The columns are those of A, of B across each axis, and of each element's F.
	starts := [3]int{size, size + tested[0].Cols, size + tested[0].Cols + tested[1].Cols}
	augmented := s.block(size, starts[2]+len(group)*rightSides)
	columns := func(from, count int) matrix { return augmented.Slice(0, size, from, from+count) }
	for k := range first.cell.Box {
		if tested[k].Cols == 0 {
			continue
		}
		n := first.bases[1-k].modes
		for j := range n {
			kernel.TMul(first.line(columns(starts[k], tested[k].Cols), k, j), first.bases[k].ends, tested[k].Every(j, n))
		}
	}
	for i, c := range group {
		kernel.Transpose(columns(starts[2]+i*rightSides, rightSides), c.loads)
	}
	lu, pivots = columns(0, size), make([]int32, size)
	first.assemble(lu, first.sides[:2*len(first.cell.Box)], s)
	if !kernel.FactorLU(augmented, pivots) { // which also solves for the columns after A
		return lu, nil, false
	}
	for i, c := range group {
		for k := range c.cell.Box {
			own, solved := c.response.Slice(0, size, c.starts[k], c.starts[k+1]), columns(starts[k], tested[k].Cols)
			if len(group) == 1 {
				own.CopyFrom(solved)
			} else {
				kernel.Mul(own, solved, c.tested[k])
			}
		}
		c.response.Slice(0, size, c.starts[2], c.response.Cols).CopyFrom(columns(starts[2]+i*rightSides, rightSides))
		c.subtractResponse(s)
	}
	return lu, pivots, true
}

// subtractResponse takes C·A⁻¹·[B F] from the Schur complement.
func (c *condensation) subtractResponse(s *scratch) {
	defer s.release(s.mark())
	var edges [2]matrix
	columns, tried := c.response.Cols, c.tried
	for k := range c.cell.Box {
		n := c.bases[1-k].modes
		edges[k] = s.block(4*n, columns)
		for j := range n {
			kernel.Mul(edges[k].Every(j, n), c.bases[k].ends, c.line(c.response, k, j))
		}
	}
	c.eachFace(nil, s, func(f *face, _ []float64, from, to int) {
		if !f.isUnknown() {
			return
		}
		n, end := f.edgeSize(), int(f.side%2)
		edge := edges[f.side.Axis()].Slice(end*n, (end+1)*n, 0, columns)
		kernel.AddMul(c.schur.Slice(from, to, 0, columns), -1, tried[0], edge)
		tried = tried[1:]
	})
	kernel.Transpose(c.reduced, c.schur.Slice(0, c.traces(), c.traces(), columns))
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
	e.setUnityData(onCell.Row(forUnity), onTraces.Row(forUnity), s)
}

// setUnityData sets the right-hand side whose solution is 1: the terms without a derivative of u, at u = 1.
func (e *element) setUnityData(onCell, onTraces []float64, s *scratch) {
	for _, t := range e.terms {
		if t.trial == (derivative{}) {
			e.addLoad(onCell, 1, t.test, t.weights, s)
		}
	}
	e.eachFace(nil, s, func(f *face, _ []float64, from, to int) {
		if f.hasFlux {
			onEdge, flux := s.vector(f.edgeSize()), s.vector(f.modes)
			kernel.Axpy(flux, -1, f.fluxMass().Row(0))
			f.subtractFlux(onEdge, part(onTraces, from, to), flux, s)
			e.addEdge(onCell, f.side, onEdge)
		}
		if !f.isUnknown() {
			one, onEdge := s.vector(f.modes), s.vector(f.edgeSize())
			one[0] = 1
			f.subtractForm(onEdge, nil, nil, one, s)
			e.addEdge(onCell, f.side, onEdge)
		} else if f.boundary != nil {
			kernel.Axpy(onTraces[from:to], 1, f.boundary.robin.Row(0))
		}
	})
}
