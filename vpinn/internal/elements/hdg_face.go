package elements

import (
	"github.com/hpvpinn/hpvpinn/internal/kernel"
	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/equation"
)

// facePlace says which segment of a cell's side a face covers, and with how many polynomials.
type facePlace struct {
	side     mesh.Side
	span     mesh.Interval
	reversed bool // the trace's coordinate runs against the cell's
	modes    int
}

// face is the part of the weak form on one segment of a cell's boundary. With the trace û,
// b± = max(±(b + a)·n, 0), q = n·K∇u and σ = 2(p+1)² n·Kn/h it is
//
//	∫ ((aû + g)·n − q)(v − v̂) + (u − û) [σ(v − v̂) − n·K∇v + (b⁻ + a·n) v − b⁺v̂].
//
// The cell enters through its edge vector: the coefficients of u along the side, and
// then those of its derivative across it. Rows belong to the polynomials of the trace.
type face struct {
	facePlace
	restrict matrix // the values of the edge vector to the coefficients on the segment
	// forms holds the matrices flux, inflow, outflow and, if the equation has a flux F, fluxMass, side by side.
	forms     matrix
	hasFlux   bool
	givenFlux []float64 // ∫ g·n v̂, if there is a flux

	length                 float64
	normalSpeed, fluxSpeed float64 // (b + a)·n and a·n at the point nearest the middle
	// jumpWeight is the share of u − û that the cell feels. It is below 1 only where nothing diffuses
	// across the face and little flows in, so that u itself may jump.
	jumpWeight float64
	// isImpermeable says that nothing diffuses across the face, and that it is no instant of a plane of x and t.
	isImpermeable bool
	boundary      *condition // nil between cells
}

// flux takes the edge vector to ∫ q v̂.
func (f *face) flux() matrix { return f.forms.Slice(0, f.modes, 0, f.edgeSize()) }

// inflow is ∫ (σ + b⁻ + a·n) û v̂, outflow is ∫ (σ + b⁺) û v̂, and fluxMass is ∫ a·n û v̂.
func (f *face) inflow() matrix   { return f.mass(f.forms, 0) }
func (f *face) outflow() matrix  { return f.mass(f.forms, 1) }
func (f *face) fluxMass() matrix { return f.mass(f.forms, 2) }

// mass returns the columns that belong to one of those three, in a matrix that is laid out as forms.
func (f *face) mass(m matrix, i int) matrix {
	return m.Slice(0, m.Rows, f.edgeSize()+i*f.modes, f.edgeSize()+(i+1)*f.modes)
}

func (f *face) edgeSize() int { return 2 * f.restrict.Cols }

// balancesFlux reports whether the trace's equation has the flux au + g. A Robin condition is on q alone.
func (f *face) balancesFlux() bool {
	return f.hasFlux && (f.boundary == nil || f.boundary.kind == equation.Total)
}

// isUnknown reports whether the trace is to be solved for.
func (f *face) isUnknown() bool { return f.boundary == nil || f.boundary.kind != equation.Dirichlet }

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
		kernel.MulVec(flux, f.flux(), edge)
	}
	if f.hasFlux && trace != nil {
		kernel.MulVec(product, f.fluxMass(), trace)
		f.subtractFlux(onEdge, onTrace, product, s)
	}
	if onEdge != nil {
		n, tested := f.restrict.Cols, s.vector(len(onEdge))
		kernel.MulVec(product, f.inflow(), jump)
		kernel.Axpy(product, -1, flux)
		kernel.TMulVec(tested[:n], f.restrict, product)
		kernel.Axpy(onEdge[:n], -1, tested[:n])
		kernel.TMulVec(tested, f.flux(), jump)
		kernel.Axpy(onEdge, 1, tested)
	}
	if onTrace != nil {
		kernel.MulVec(product, f.outflow(), jump)
		kernel.Axpy(product, -1, flux)
		kernel.Axpy(onTrace, 1, product)
		if f.boundary != nil && trace != nil {
			kernel.MulVec(product, f.boundary.robin, trace)
			kernel.Axpy(onTrace, -1, product)
		}
	}
}

// subtractFlux takes ∫ flux·(v − v̂) from the residuals, given ∫ flux·v̂.
func (f *face) subtractFlux(onEdge, onTrace, flux []float64, s *scratch) {
	if onEdge != nil {
		tested := s.vector(f.restrict.Cols)
		kernel.TMulVec(tested, f.restrict, flux)
		kernel.Axpy(onEdge[:len(tested)], -1, tested)
	}
	if onTrace != nil && f.balancesFlux() {
		kernel.Axpy(onTrace, 1, flux)
	}
}

// blocks forms the four matrices that subtractForm applies. It adds the one between edge vectors to own. For an unknown
// trace it sets the one between traces, diagonal, and returns the face's parts of Bᵀ, tested, and of C, tried. The
// columns of those two belong to the edge vector.
func (f *face) blocks(own, diagonal matrix, s *scratch) (tested, tried matrix) {
	m, n, flux := f.modes, f.restrict.Cols, f.flux()
	tested = s.block(m, 2*n)
	tested.CopyFrom(flux)
	kernel.AddMul(tested.Slice(0, m, 0, n), -1, f.inflow(), f.restrict)
	kernel.AddTMul(own.Slice(0, n, 0, 2*n), -1, f.restrict, tested)
	kernel.AddTMul(own.Slice(0, 2*n, 0, n), -1, flux, f.restrict)
	if !f.isUnknown() {
		return matrix{}, matrix{}
	}
	tried = s.block(m, 2*n)
	tried.CopyFrom(flux)
	kernel.AddMul(tried.Slice(0, m, 0, n), -1, f.outflow(), f.restrict)
	if f.hasFlux {
		kernel.AddMul(tested.Slice(0, m, 0, n), 1, f.fluxMass(), f.restrict)
	}
	diagonal.CopyFrom(f.outflow())
	if f.balancesFlux() {
		for i := range m {
			kernel.Axpy(diagonal.Row(i), -1, f.fluxMass().Row(i))
		}
	}
	if f.boundary != nil {
		diagonal.Add(f.boundary.robin)
	}
	return tested, tried
}
