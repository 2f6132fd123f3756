package elements

import (
	"math"

	"github.com/hpvpinn/hpvpinn/internal/num"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/equation"
)

// addOscillations takes into account the data that the Gauss points do not resolve.
func (p *problem) addOscillations(in *indicator, e *element, u []float64, sums [2][]float64) {
	consider := func(g *oscillation, harm [2]float64, multiplier float64) {
		in.spike = max(in.spike, multiplier*g.response)
		for k, mean := range g.mean {
			if mean > 0 {
				harm[k] = max(harm[k], multiplier*g.response)
			}
		}
		if in.oscillation == nil || num.Largest(harm[:]) > num.Largest(in.dataError[:]) {
			in.oscillation = g
		}
		for k, v := range harm {
			in.dataError[k] = max(in.dataError[k], v)
		}
	}
	h, influence := e.cell.Lengths(), p.influence(e)
	var slopes [2]float64
	for k := range e.cell.Box {
		slopes[k] = 2 * norm1(sums[k][1:]) / h[k]
	}
	for i := range e.oscillations {
		g, factor := &e.oscillations[i], p.multiplier(&e.oscillations[i], u)
		switch {
		case g.kind == equation.FlowX || g.kind == equation.FlowY:
			factor = slopes[g.kind-equation.FlowX]
		case g.kind >= equation.DiffusionXX:
			factor = max(slopes[0], slopes[1])
		}
		mean, near, far := max(g.mean[0], g.mean[1]), influence*factor, factor
		if g.isFlux() { // it has no net source, and from afar acts as one that is weaker by the cell's share of the domain
			far = factor / p.ShortestSide()
			near = max(factor*p.fluxInfluence(e, g.kind), far*influence)
			in.spike = max(in.spike, near*mean)
		}
		in.unsampled += far * mean
		in.missed += factor * factor * mean * max(g.height, mean) * norm1(e.measure) / float64(3-p.Dim())
		consider(g, [2]float64{near * g.mean[0], near * g.mean[1]}, factor)
	}
	for _, f := range e.faces {
		if f.boundary == nil {
			continue
		}
		for i := range f.boundary.oscillations {
			g, k := &f.boundary.oscillations[i], f.side.Axis()
			var harm [2]float64
			factor := 0.0
			if f.isUnknown() { // as a source spread over the cell
				factor = p.multiplier(g, u)
				harm[1-k] = influence * factor * g.mean[1-k] * f.boundary.coefficient / h[k]
			} else {
				harm[1-k] = max(g.peak, g.mean[1-k])
				in.jump = max(in.jump, harm[1-k])
			}
			consider(g, harm, factor)
		}
	}
}

// multiplier returns the size on a cell of what an oscillation's function multiplies, unless that is a slope of u.
func (p *problem) multiplier(g *oscillation, u []float64) float64 {
	switch {
	case g.isSlope:
		return norm1(u)
	case g.kind == equation.Reaction:
		return math.Abs(p.offset+u[0]) + norm1(u[1:])
	}
	return 1
}

// influence returns roughly the change in u that a unit source on a cell causes:
// 1/(Σ|bₖ|/hₖ + |c| + ε/(h₀h₁)), where an interval's h₁ is a quarter of the domain.
func (p *problem) influence(e *element) float64 {
	h, eps := e.cell.Lengths(), math.Sqrt(e.diffusion[0])*math.Sqrt(e.diffusion[p.Dim()-1])
	if p.Dim() == 1 {
		h[1] = p.Domain[0].Len() / 4
	}
	return 1 / (e.crossings[0] + e.crossings[1] + e.reaction + eps/(h[0]*h[1]))
}

// fluxInfluence returns the change in u on a cell that a unit of flux of some kind causes there.
func (p *problem) fluxInfluence(e *element, kind equation.Kind) float64 {
	h, normals := e.cell.Lengths(), e.cell.Normals()
	source, damping := 0.0, e.reaction
	for k := range e.cell.Box {
		share := 1.0
		if kind < equation.DiffusionXX {
			share = math.Abs(normals[k][kind-equation.FluxX])
		}
		source, damping = source+share/h[k], damping+e.crossings[k]+e.diffusion[k]/(h[k]*h[k])
	}
	return source / damping
}
