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
	ends         []limit // of Dirichlet data, in two dimensions
}

// limit is the Dirichlet data at an end of a face: a few floats from it, and many times as far.
type limit struct {
	at        mesh.Point
	near, far float64
}

// newCondition evaluates the condition on a face. Its Gauss points have the given lengths, and those times k.
func (p *problem) newCondition(in *interior, place facePlace, piece equation.Piece, lengths, conductances []float64, s *scratch) (*condition, error) {
	g, tangent := p.newGrid(place.region(in.cell, 0), place.bases(), s), 1-place.side.Axis()
	trace := g.bases[tangent]
	c := &condition{kind: piece.Kind, data: make([]float64, trace.modes)}
	co, err := p.sampleCondition(g, piece, in.about, s)
	if err != nil {
		return nil, err
	}
	if co.unround(g, s); p.Dim() == 2 && in.examined && piece.HasData() {
		if c.oscillations, err = p.boundaryOscillations(g, piece, &co, in.about, s); err != nil {
			return nil, err
		}
	}
	if piece.Kind == equation.Total { // its g is an outflow
		kernel.Scale(co.terms[equation.Source], -1)
		kernel.Scale(co.byU[equation.Source], -1)
	}
	co.linearise(p.offset, s)
	values, alphas := co.terms[equation.Source], co.terms[equation.Reaction]
	if !piece.IsFixed() {
		weights := s.vector(len(lengths))
		num.Multiply(weights, conductances, values)
		kernel.TMulVec(c.data, trace.at[0], weights)
		num.Multiply(weights, conductances, alphas)
		c.robin = kernel.NewMatrix(trace.modes, trace.modes)
		s.weighted(c.robin, trace.at[0], weights, trace.at[0])
		c.conductance = norm1(conductances)
		c.coefficient = c.conductance / norm1(lengths)
		c.transfer = c.coefficient * slices.Min(alphas)
		return c, nil
	}
	if c.data[0] = values[0] - p.offset; !isConstant(values) {
		for i := range values {
			values[i] -= p.offset
		}
		kernel.MulVec(c.data, trace.analysis.Slice(0, trace.modes, 0, len(values)), values)
	}
	if p.Dim() == 2 {
		step := min(g.inset(tangent), place.span.Len()/64)
		for i, end := range []float64{place.span.Min, place.span.Max} {
			value := func(distance float64) float64 {
				return piece.Terms[equation.Source].At(piece.State(end+float64(1-2*i)*distance, 0))
			}
			x, _ := piece.Patch.OnSide(place.side, end)
			c.ends = append(c.ends, limit{x, value(step), value(32 * step)})
		}
	}
	return c, nil
}
