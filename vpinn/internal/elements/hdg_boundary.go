package elements

import (
	"slices"

	"github.com/hpvpinn/hpvpinn/internal/kernel"
	"github.com/hpvpinn/hpvpinn/internal/num"
	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/equation"
)

// condition is the boundary condition on one face. Any but a Dirichlet one reads q + k(αû − g) = 0, where
// k is n·Kn. In a total flux k is 1, and q takes in −(aû + g)·n.
type condition struct {
	kind equation.ConditionKind
	// data is the coefficients of û under a Dirichlet condition, and else ∫ kg v̂.
	data         []float64
	robin        matrix  // ∫ kα û v̂
	conductance  float64 // ∫ k
	coefficient  float64 // the mean of k
	transfer     float64 // the least kα
	oscillations []oscillation
	ends         []endValue // of Dirichlet data, in two dimensions
}

// endValue is the Dirichlet data at an end of a face: a few floats from it, and many times as far.
type endValue struct {
	at        mesh.Point
	near, far float64
}

// newCondition evaluates the condition on a face.
func (p *problem) newCondition(
	in *interior, place facePlace, piece equation.Piece, w *faceWeights, s *scratch,
) (*condition, error) {
	g := p.newGrid(place.region(in.cell, 0), place.bases(), s)
	trace := g.bases[1-place.side.Axis()]
	c := &condition{kind: piece.Kind, data: make([]float64, trace.modes)}
	co, err := p.sampleCondition(g, piece, in.linearisedAt, s)
	if err != nil {
		return nil, err
	}
	co.moveToGaussPoints(g, s)
	if p.Dim() == 2 && in.searched && piece.HasData() {
		if c.oscillations, err = p.boundaryOscillations(g, piece, &co, in.linearisedAt, s); err != nil {
			return nil, err
		}
	}
	if piece.Kind == equation.Total { // its g is an outflow
		kernel.Scale(co.terms[equation.Source], -1)
		kernel.Scale(co.byU[equation.Source], -1)
	}
	co.linearise(p.offset, s)
	if !piece.IsFixed() {
		c.setFlux(trace, &co, w, s)
		return c, nil
	}
	c.setDirichlet(trace, co.terms[equation.Source], p.offset)
	if p.Dim() == 2 {
		c.ends = endValues(g, piece, place)
	}
	return c, nil
}

// setFlux sets what belongs to any condition but a Dirichlet one.
func (c *condition) setFlux(trace *basis, co *coefficients, w *faceWeights, s *scratch) {
	conductances, alphas := w.conductances, co.terms[equation.Reaction]
	if c.kind == equation.Total {
		conductances = w.lengths
	}
	weights := s.vector(len(conductances))
	num.Multiply(weights, conductances, co.terms[equation.Source])
	kernel.TMulVec(c.data, trace.at[0], weights)
	num.Multiply(weights, conductances, alphas)
	c.robin = kernel.NewMatrix(trace.modes, trace.modes)
	s.weighted(c.robin, trace.at[0], weights, trace.at[0])
	c.conductance = norm1(conductances)
	c.coefficient = c.conductance / norm1(w.lengths)
	c.transfer = c.coefficient * slices.Min(alphas)
}

// setDirichlet projects some values, less the offset, on the trace. A constant stays exact.
func (c *condition) setDirichlet(trace *basis, values []float64, offset float64) {
	if isConstant(values) {
		c.data[0] = values[0] - offset
		return
	}
	for i := range values {
		values[i] -= offset
	}
	kernel.MulVec(c.data, trace.analysis.Slice(0, trace.modes, 0, len(values)), values)
}

// endValues returns the Dirichlet data at both ends of a face.
func endValues(g *grid, piece equation.Piece, place facePlace) []endValue {
	const farOverNear = 32
	near := min(g.inset(1-place.side.Axis()), thinnestInset*place.span.Len())
	at := func(end, step float64) endValue {
		x, _ := piece.Patch.OnSide(place.side, end)
		data := piece.Terms[equation.Source]
		return endValue{x, data.At(piece.State(end+step, 0)), data.At(piece.State(end+farOverNear*step, 0))}
	}
	return []endValue{at(place.span.Min, near), at(place.span.Max, -near)}
}
