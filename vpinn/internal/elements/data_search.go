package elements

import (
	"math"
	"slices"

	"github.com/hpvpinn/hpvpinn/internal/num"
	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/equation"
	"github.com/hpvpinn/hpvpinn/vpinn/law"
)

// probes returns the parameters of the points of a region of a cell at which the data may differ
// most from what the Gauss points show.
func (p *problem) probes(r mesh.Region, cell mesh.Cell, about matrix) (points []mesh.Point) {
	var u func(mesh.Point) float64
	if !p.IsLinear {
		u = func(s mesh.Point) float64 { return p.valueAt(cell, about, s) }
	}
	p.Probes(r, p.T, u, func(s0, s1 float64) { points = append(points, mesh.Point{s0, s1}) })
	return points
}

// probesIn returns the probes of a cell. The cell keeps them, unless they change with u or t.
func (p *problem) probesIn(c *cell, about matrix) []mesh.Point {
	if !c.keepsProbes {
		first, second := wholeOf(c.Cell).inner(0), wholeOf(c.Cell).inner(1)
		inside := mesh.Region{Patch: c.Patch, Lo: mesh.Point{first.Min, second.Min}, Hi: mesh.Point{first.Max, second.Max}}
		c.probes = p.probes(inside, c.Cell, about)
	}
	c.keepsProbes = p.IsLinear && !p.UsesT
	return c.probes
}

// sampled is a function of the data with its values at the points of a grid.
type sampled struct {
	kind    equation.Kind
	isSlope bool
	term    law.Term
	values  []float64
}

// functions returns those that the coefficients come from. The derivatives in u of a
// nonlinear equation are not among them: they steer Newton's method, and not its result.
func (co *coefficients) functions(terms, byU []law.Term) (all []sampled) {
	for kind, t := range terms {
		if !t.IsZero() {
			all = append(all, sampled{equation.Kind(kind), false, t, co.terms[kind]})
		}
		if co.IsLinear && !byU[kind].IsZero() {
			all = append(all, sampled{equation.Kind(kind), true, byU[kind], co.byU[kind]})
		}
	}
	return all
}

// resistance returns k²/K for the mean k of the least eigenvalue K on a cell. A thin barrier
// is low in K and high in this, and acts as a change of K by so much would.
func (p *problem) resistance(co *coefficients, s *scratch) sampled {
	const weakest = 1e-14 // of the mean; it keeps the quotient finite where K vanishes
	values := s.vector(co.points)
	mean := 0.0
	for i := range values {
		values[i], _ = co.diffusion(i).Eigenvalues()
		mean += values[i] / float64(len(values))
	}
	of := func(least float64) float64 { return mean * num.Relative(mean, max(least, 0)+weakest*mean) }
	for i, least := range values {
		values[i] = of(least)
	}
	return sampled{equation.DiffusionXX, false, law.Term{Value: func(at law.State) float64 {
		k := p.K(at)
		least, _ := k.Eigenvalues()
		if k.IsNegative() {
			return math.NaN()
		}
		return of(least)
	}}, values}
}

// interiorOscillations returns those of the terms on a cell, where u has the coefficients about.
func (p *problem) interiorOscillations(
	g *grid, co *coefficients, about matrix, probes []mesh.Point, s *scratch,
) ([]oscillation, error) {
	functions, r := co.functions(p.Terms[:], p.ByU[:]), g.region
	if p.DiffusionVaries() && !p.DiffusionUsesU() {
		functions = append(functions, p.resistance(co, s))
	}
	state := func(at mesh.Point) law.State {
		x, y := r.point(at)
		return law.State{X: x, Y: y, T: p.T, U: p.valueAt(r.cell, about, at)}
	}
	oscillations, bad, finite := p.findOscillations(g, functions, state, probes, s)
	if !finite {
		return nil, p.fault(state(bad))
	}
	for i := range oscillations {
		p.weighBand(&oscillations[i], co, nil, state)
	}
	return slices.DeleteFunc(oscillations, func(o oscillation) bool { return o.mean == [2]float64{} }), nil
}

// boundaryOscillations returns those of the condition on a face.
func (p *problem) boundaryOscillations(
	g *grid, piece equation.Piece, co *coefficients, about matrix, s *scratch,
) ([]oscillation, error) {
	tangent, cell := 1-piece.Side.Axis(), g.cell
	stretch := piece.Patch.Stretch(piece.Side, g.inner(tangent))
	state := func(at mesh.Point) law.State { return piece.State(at[tangent], p.valueAt(cell, about, at)) }
	probes := append(p.probes(stretch, cell, about), stretch.Lo, stretch.Hi)
	oscillations, bad, finite := p.findOscillations(g, co.functions(piece.Terms[:], piece.ByU[:]), state, probes, s)
	if !finite {
		return nil, p.conditionFault(piece, state(bad))
	}
	if !piece.IsFixed() {
		for i := range oscillations {
			p.weighBand(&oscillations[i], co, &piece, state)
		}
	}
	return oscillations, nil
}

// findOscillations returns the oscillations that some functions have, or a place where one is not finite.
func (p *problem) findOscillations(
	g *grid, functions []sampled, state func(mesh.Point) law.State, probes []mesh.Point, s *scratch,
) (oscillations []oscillation, bad mesh.Point, finite bool) {
	for _, f := range functions {
		value := f.term.Value
		found := oscillation{region: g.region, kind: f.kind, isSlope: f.isSlope}
		found.valueAt = func(at mesh.Point) float64 { return value(state(at)) }
		if at, finite := found.measure(p, g, f.values, probes, s); !finite {
			return nil, at, false
		}
		if found.peak > 0 || found.mean != [2]float64{} {
			oscillations = append(oscillations, found)
		}
	}
	return oscillations, bad, true
}
