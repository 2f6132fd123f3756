package elements

import (
	"cmp"
	"slices"

	"github.com/hpvpinn/hpvpinn/internal/kernel"
	"github.com/hpvpinn/hpvpinn/trial"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/quantity"
)

// Package quantity measures fluxes, integrals and probes. It gets from here the solutions of both degrees,
// each with the fluxes through the boundary that the method conserves, and what the check knows of their error.

// Field returns the function as one to measure, given its faces on the boundary.
func (f Function) Field(walls []quantity.Wall) quantity.Field {
	return quantity.Field{U: trial.Member{Space: f.Framed(), Theta: f.Theta}, Tree: f.Space.Tree(), Walls: walls}
}

// Read returns the quantities of a steady solution that was solved with Options.Report.
func (s *Solution) Read(r *quantity.Report) quantity.Row {
	return r.Read(s.Own, s.other, s.accuracy)
}

// prepareQuantities gives a solution what Read needs, from its check.
func (s *Solver) prepareQuantities(solution *Solution, c *comparison, cells []cellError, result, other *state) (err error) {
	a := quantity.Accuracy{Error: solution.Error, Scale: solution.scale(), Pollution: c.pollution, Discs: c.first.quantityDiscs()}
	for i, cell := range cells {
		a.Unsampled += c.indicators[i].unsampled * norm1(result.elements[i].measure) / s.missingWeight()
		if !s.isExcluded(result.cells[i].Corners(), c.first.singularities) {
			a.Shared = max(a.Shared, cell.total()-cell.parts[Resolution])
		}
	}
	solution.accuracy = a
	if solution.Own, err = s.quantityField(result); err != nil {
		return err
	}
	solution.other, err = s.quantityField(other)
	return err
}

// quantityField returns a state's function, with its fluxes through the boundary.
func (s *Solver) quantityField(st *state) (quantity.Field, error) {
	walls, err := st.boundaryFluxes(st.u, s.mesh.Leaves())
	return s.function(st)().Field(walls), err
}

// quantityDiscs returns those of a state's singular points. A jump that a loose tolerance lets pass
// still makes a flux infinite, and gets a disc without a radius.
func (st *state) quantityDiscs() (discs []quantity.Disc) {
	const faintest = 1e-7 // jump, over the scale of u
	for i, point := range slices.Concat(st.singularities, st.dataJumps(st.elements, faintest*st.scale)) {
		disc := quantity.Disc{At: point.At, Seam: st.periodicImage(point.At)}
		if point.isDataJump() {
			disc.Jump = point.Values
		}
		if i < len(st.singularities) {
			disc.Radius = st.radius
		}
		if !slices.ContainsFunc(discs, func(d quantity.Disc) bool { return d.At == disc.At }) {
			discs = append(discs, disc)
		}
	}
	return discs
}

// boundaryFluxes returns the faces of a field on the boundary, given the leaf of each element. It makes
// their forms again, since the elements may not have kept them, and about the field itself.
func (sys *system) boundaryFluxes(f field, leaves []int) ([]quantity.Wall, error) {
	walls, errs := make([][]quantity.Wall, len(sys.elements)), make([]error, len(sys.elements))
	sys.each(func(i int, e *element, s *scratch) {
		if !touchesBoundary(e.cell) {
			return
		}
		u, traces := sys.of(f, i)
		in := *e.interior
		in.searched = false
		if !sys.IsLinear {
			in.linearisedAt = e.view(u)
		}
		e.eachFace(u, s, func(kept *face, edge []float64, from, to int) {
			if !e.cell.OnBoundary(kept.side) || errs[i] != nil {
				return
			}
			var remade face
			errs[i] = sys.setFace(&remade, &in, kept.facePlace, s)
			if errs[i] == nil {
				walls[i] = append(walls[i], sys.boundaryFlux(&in, &remade, leaves[i], edge, traces[from:to], s))
			}
		})
	})
	return slices.Concat(walls...), cmp.Or(errs...)
}

// boundaryFlux returns the trace on a face, and the moments of the flux (aû + g − K∇u)·n + (σ + b⁺)(u − û),
// which is what the form with v = 1 balances.
func (p *problem) boundaryFlux(in *interior, f *face, leaf int, edge, trace []float64, s *scratch) quantity.Wall {
	const roundings = 8 // of u, which σ magnifies
	if !f.isUnknown() {
		trace = f.boundary.data
	}
	moments, product := make([]float64, f.modes), s.vector(f.modes)
	kernel.MulVec(moments, f.outflow(), f.jump(edge, trace, s))
	kernel.MulVec(product, f.flux(), edge)
	kernel.Axpy(moments, -1, product)
	if f.hasFlux {
		kernel.MulVec(product, f.fluxMass(), trace)
		kernel.Axpy(moments, 1, product)
		kernel.Axpy(moments, 1, f.givenFlux)
	}
	share := 1 / p.missingWeight()
	kernel.Scale(moments, share)
	w := quantity.Wall{Leaf: leaf, Side: f.side, Span: f.span, Trace: slices.Clone(trace), Moments: moments}
	w.Trace[0] += p.offset
	if f.reversed {
		for j := 1; j < f.modes; j += 2 {
			w.Trace[j], w.Moments[j] = -w.Trace[j], -w.Moments[j]
		}
	}
	middle, _ := in.cell.OnSide(f.side, f.span.Mid())
	w.Transport = f.length * p.Volume(middle[0]) * (in.diffusion[f.side.Axis()]/p.Domain.Diameter() + in.speed)
	w.Rounding = roundings * epsilon * share * f.outflow().At(0, 0) * norm1(edge[:f.restrict.Cols])
	return w
}
