package elements

import (
	"math"

	"github.com/hpvpinn/hpvpinn/internal/kernel"
	"github.com/hpvpinn/hpvpinn/mesh"
)

// facePlace says which segment of a cell's side a face covers, and with how many polynomials.
type facePlace struct {
	side     mesh.Side
	span     mesh.Interval
	reversed bool // the trace's coordinate runs against the cell's
	modes    int
}

// face is the part of the weak form on one segment of a cell's boundary. With the
// trace û, b⁺ = max(b·n, 0), b⁻ = max(−b·n, 0) and σ = 2(p+1)²ε/h it is
//
//	∫ −ε∂ₙu (v − v̂) + (u − û) [σ(v − v̂) − ε∂ₙv + b⁻v − b⁺v̂].
//
// The cell enters through its edge vector: the coefficients of u along the side, and
// then those of its derivative across it. Rows belong to the polynomials of the trace.
type face struct {
	facePlace
	restrict        matrix // the values of the edge vector to the coefficients on the segment
	flux            matrix // the edge vector to ∫ ε∂ₙu v̂
	inflow, outflow matrix // ∫ (σ + b⁻) û v̂ and ∫ (σ + b⁺) û v̂

	length   float64
	crossing float64    // b·n at the point nearest the middle
	boundary *condition // nil between cells
}

// isUnknown reports whether the trace is to be solved for.
func (f *face) isUnknown() bool { return f.boundary == nil || f.boundary.isFlux }

// region returns the face as a part of its cell, moved inward by a distance.
func (f facePlace) region(cell mesh.Cell, inward float64) region {
	r, k := region{cell: cell}, f.side.Axis()
	at := cell.Box.Wall(f.side) - f.side.Outward()*inward
	r.box[k] = mesh.Interval{Min: at, Max: at}
	if len(cell.Box) == 2 {
		r.box[1-k] = f.span
	}
	return r
}

// bases returns the bases of the face's grid.
func (f facePlace) bases() (pair [2]*basis) {
	pair[f.side.Axis()], pair[1-f.side.Axis()] = bases[1](), bases[f.modes]()
	return pair
}

func (p *problem) newFace(in *interior, place facePlace, s *scratch) (f face, err error) {
	cell, k := in.cell, place.side.Axis()
	// The flow may jump on the segment, and each cell sees its own.
	g := newGrid(place.region(cell, wholeOf(cell).inset(k)), place.bases(), s)
	op, err := p.OperatorAt(g.at)
	if err != nil {
		return f, err
	}
	trace, own := g.bases[1-k], in.bases[1-k]
	m, n, points := trace.modes, own.modes, len(trace.Nodes)
	cellAt, share := own.at, 1.0 // the cell's polynomials at the points, and the segment's share of the side
	if len(cell.Box) == 2 && (m != n || place.span != cell.Box[1-k]) {
		whole, nodes := cell.Box[1-k], s.vector(points)
		within := mesh.Interval{Min: whole.Ref(place.span.Min), Max: whole.Ref(place.span.Max)}
		for i, t := range trace.Nodes {
			nodes[i] = within.At(t)
		}
		cellAt, share = tabulate(n, nodes), place.span.Len()/whole.Len()
	}

	lengths, normal, tangential, inflow, outflow := s.vector(points), s.vector(points), s.vector(points), s.vector(points), s.vector(points)
	penalty := float64(in.bases[k].modes * in.bases[k].modes)
	for i, gradients := range g.gradients {
		thinness := gradients[k].Norm() // 2/h
		outward := place.side.Outward() / thinness
		ds := g.weights[i] / 2 * share * thinness // the rule across the face has the weight 2
		sigma, bn := penalty*p.Eps*thinness, outward*op.Vector(i).Dot(gradients[k])
		lengths[i] = ds
		normal[i], tangential[i] = ds*p.Eps*outward*thinness*thinness, ds*p.Eps*outward*gradients[k].Dot(gradients[1-k])
		inflow[i], outflow[i] = ds*(sigma+max(-bn, 0)+p.unfed(place, g, i, -bn)), ds*(sigma+max(bn, 0))
	}
	f = face{facePlace: place, restrict: kernel.NewMatrix(m, n), flux: s.matrix(m, 2*n), inflow: s.matrix(m, m), outflow: s.matrix(m, m)}
	f.length = sumOfMagnitudes(lengths) / float64(3-p.Dim()) // the missing axis has a rule of weight 2
	f.crossing = place.side.Outward() * op.Vector(points/2).Dot(g.gradients[points/2][k]) / g.gradients[points/2][k].Norm()
	f.setRestriction(trace, cellAt[0], share)
	s.weighted(f.flux.Slice(0, m, 0, n), trace.at[0], tangential, cellAt[1])
	s.weighted(f.flux.Slice(0, m, n, 2*n), trace.at[0], normal, cellAt[0])
	s.weighted(f.inflow, trace.at[0], inflow, trace.at[0])
	s.weighted(f.outflow, trace.at[0], outflow, trace.at[0])
	if place.reversed {
		f.reverse()
	}
	if cell.OnBoundary(place.side) {
		f.boundary, err = p.newCondition(cell, place, lengths, s)
	}
	return f, err
}

// unfed returns the part of the inflow at point i of a face that no flow brings from the other
// side: all of it under a flux condition, and some where b jumps. There û follows the slope of u
// and not a value upstream, and the form counts that part twice. Only with this factor does u on the
// face obey the equation itself; with any other, modes along the face grow from degree 6 or so.
func (p *problem) unfed(place facePlace, g *grid, i int, inflow float64) float64 {
	k := place.side.Axis()
	switch {
	case inflow <= 0:
		return 0
	case g.cell.OnBoundary(place.side):
		if p.PieceOn(g.cell.Patch, place.side, place.span.Mid()).Flux {
			return inflow
		}
		return 0
	}
	var s mesh.Point
	s[k], s[1-k] = g.cell.Box.Wall(place.side)+place.side.Outward()*g.inset(k), g.nodes[1-k][i]
	beyond, _ := g.cell.Map.At(s)
	normal := g.gradients[i][k]
	fed := -place.side.Outward() * normal.Dot(p.Flow(beyond)) / normal.Norm()
	return min(max(inflow-fed, 0), inflow)
}

// setRestriction expands the cell's polynomials in those of the segment. The matrix is
// triangular, with the powers of the share on its diagonal; those entries are set exactly.
func (f *face) setRestriction(trace *basis, cellValues matrix, share float64) {
	if share < 1 {
		kernel.Mul(f.restrict, trace.analysis.Slice(0, trace.modes, 0, cellValues.Rows), cellValues)
	}
	for i := range f.restrict.Rows {
		row := f.restrict.Row(i)
		clear(row[:min(i, len(row))])
		if i < len(row) {
			row[i] = math.Pow(share, float64(i))
		}
	}
}

// reverse turns the trace's coordinate round, which changes the sign of its odd polynomials.
func (f *face) reverse() {
	for i := 1; i < f.modes; i += 2 {
		for _, m := range []matrix{f.restrict, f.flux, f.inflow, f.outflow} {
			kernel.Scale(m.Row(i), -1)
		}
		for j := range f.modes {
			f.inflow.Row(j)[i], f.outflow.Row(j)[i] = -f.inflow.At(j, i), -f.outflow.At(j, i)
		}
	}
}

// jump returns the coefficients of u − û. Either argument may be nil for zero.
func (f *face) jump(edge, trace []float64, s *scratch) []float64 {
	jump := s.vector(f.modes)
	if edge != nil {
		kernel.MulVec(jump, f.restrict, edge[:f.restrict.Cols])
	}
	for i, v := range trace {
		jump[i] -= v
	}
	return jump
}

// subtractForm takes the form from the residuals of the edge vector and of the trace,
// either of which may be nil. u − û is formed first, so that σ multiplies no rounding of u.
func (f *face) subtractForm(onEdge, onTrace, edge, trace []float64, s *scratch) {
	jump, flux, product := f.jump(edge, trace, s), s.vector(f.modes), s.vector(f.modes)
	if edge != nil {
		kernel.MulVec(flux, f.flux, edge)
	}
	if onEdge != nil {
		n, tested := f.restrict.Cols, s.vector(len(onEdge))
		kernel.MulVec(product, f.inflow, jump)
		kernel.Axpy(product, -1, flux)
		kernel.TMulVec(tested[:n], f.restrict, product)
		kernel.Axpy(onEdge[:n], -1, tested[:n])
		kernel.TMulVec(tested, f.flux, jump)
		kernel.Axpy(onEdge, 1, tested)
	}
	if onTrace != nil {
		kernel.MulVec(product, f.outflow, jump)
		kernel.Axpy(product, -1, flux)
		kernel.Axpy(onTrace, 1, product)
		if f.boundary != nil && trace != nil {
			kernel.MulVec(product, f.boundary.robin, trace)
			kernel.Axpy(onTrace, -1, product)
		}
	}
}

// blocks returns the matrices of subtractForm. It adds that between edge vectors to
// own, and sets the diagonal block of the trace. The columns of the other two belong
// to the edge vector: as the test in tested, and as the unknown in tried.
func (f *face) blocks(own, diagonal matrix, s *scratch) (tested, tried matrix) {
	m, n := f.modes, f.restrict.Cols
	tested, tried = s.matrix(m, 2*n), s.matrix(m, 2*n)
	tested.CopyFrom(f.flux)
	tried.CopyFrom(f.flux)
	kernel.AddMul(tested.Slice(0, m, 0, n), -1, f.inflow, f.restrict)
	kernel.AddMul(tried.Slice(0, m, 0, n), -1, f.outflow, f.restrict)

	product := s.matrix(n, 2*n)
	kernel.TMul(product, f.restrict, tested)
	for i := range n {
		kernel.Axpy(own.Row(i), -1, product.Row(i))
	}
	product = s.matrix(2*n, n)
	kernel.TMul(product, f.flux, f.restrict)
	for i := range 2 * n {
		kernel.Axpy(own.Row(i)[:n], -1, product.Row(i))
	}
	for i := range diagonal.Rows {
		copy(diagonal.Row(i), f.outflow.Row(i))
		if f.boundary != nil {
			kernel.Axpy(diagonal.Row(i), 1, f.boundary.robin.Row(i))
		}
	}
	return tested, tried
}
