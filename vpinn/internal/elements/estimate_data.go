package elements

import (
	"math"

	"github.com/hpvpinn/hpvpinn/internal/num"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/equation"
)

// addOscillations takes into account the data that the Gauss points do not resolve. sums are the modeSums of u.
func (p *problem) addOscillations(in *indicator, e *element, u []float64, sums [2][]float64) {
	h, influence := e.cell.Lengths(), p.influence(e)
	var slopes [2]float64 // about the largest of u along each axis
	for k := range e.cell.Box {
		slopes[k] = 2 * norm1(sums[k][1:]) / h[k]
	}
	for i := range e.oscillations {
		p.addInteriorOscillation(in, e, &e.oscillations[i], u, slopes, influence)
	}
	for _, f := range e.faces {
		if f.boundary == nil {
			continue
		}
		for i := range f.boundary.oscillations {
			o, k := &f.boundary.oscillations[i], f.side.Axis()
			var harm [2]float64
			factor := 0.0
			if f.isUnknown() { // it acts as a source that is spread over the cell
				factor = p.multiplier(o, u)
				harm[1-k] = influence * factor * o.mean[1-k] * f.boundary.coefficient / h[k]
			} else {
				harm[1-k] = max(o.peak, o.mean[1-k])
				in.jump = max(in.jump, harm[1-k])
			}
			in.addHarm(o, harm, factor)
		}
	}
}

// addInteriorOscillation counts that of a term of the equation as a source.
func (p *problem) addInteriorOscillation(
	in *indicator, e *element, o *oscillation, u []float64, slopes [2]float64, influence float64,
) {
	factor := p.multiplier(o, u)
	switch {
	case o.kind == equation.FlowX || o.kind == equation.FlowY:
		factor = slopes[o.kind-equation.FlowX]
	case o.kind >= equation.DiffusionXX:
		factor = max(slopes[0], slopes[1])
	}
	mean := max(o.mean[0], o.mean[1])
	// For each unit of that: the change of u in the cell, and the source that the rest of the domain feels.
	change, source := influence*factor, factor
	if o.isFlux() { // it has no net source, and from afar acts as one that is weaker by the cell's share of the domain
		source = factor / p.ShortestSide()
		change = max(factor*p.fluxInfluence(e, o.kind), source*influence)
		in.spike = max(in.spike, change*mean)
	}
	in.unsampled += source * mean
	in.missed += factor * factor * mean * max(o.height, mean) * norm1(e.measure) / p.missingWeight()
	in.addHarm(o, [2]float64{change * o.mean[0], change * o.mean[1]}, factor)
}

// addHarm records the change of u that an oscillation's mean causes, by axis, or that at its
// hidden feature if it is larger.
func (in *indicator) addHarm(o *oscillation, harm [2]float64, multiplier float64) {
	atFeature := multiplier * o.response
	in.spike = max(in.spike, atFeature)
	for k, mean := range o.mean {
		if mean > 0 {
			harm[k] = max(harm[k], atFeature)
		}
	}
	if in.oscillation == nil || num.Largest(harm[:]) > num.Largest(in.dataError[:]) {
		in.oscillation = o
	}
	for k, v := range harm {
		in.dataError[k] = max(in.dataError[k], v)
	}
}

// multiplier returns the size on a cell of what an oscillation's function multiplies, unless that is a slope of u.
func (p *problem) multiplier(o *oscillation, u []float64) float64 {
	switch {
	case o.isSlope:
		return norm1(u)
	case o.kind == equation.Reaction:
		return math.Abs(p.offset+u[0]) + norm1(u[1:])
	}
	return 1
}

// influence returns roughly the change in u that a unit source on a cell causes:
// 1/(Σ|bₖ|/hₖ + |c| + ε/(h₀h₁)), where an interval's h₁ is a quarter of the domain.
func (p *problem) influence(e *element) float64 {
	h := e.cell.Lengths()
	eps := math.Sqrt(e.diffusion[0]) * math.Sqrt(e.diffusion[p.Dim()-1])
	if p.Dim() == 1 {
		h[1] = p.Domain[0].Len() / 4
	}
	return 1 / (e.crossingRates[0] + e.crossingRates[1] + e.reaction + eps/(h[0]*h[1]))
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
		source += share / h[k]
		damping = damping + e.crossingRates[k] + e.diffusion[k]/(h[k]*h[k])
	}
	return source / damping
}
