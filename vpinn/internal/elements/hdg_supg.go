package elements

import (
	"math"
	"slices"

	"github.com/hpvpinn/hpvpinn/internal/num"
	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/supg"
)

// taus returns τ at the points of a cell. Above 2/(ελ), with λ the largest ‖Δu‖²/‖∇u‖² on
// the cell, the term in Δu would make the form unstable, so it is cut off there.
func (p *problem) taus(g *grid, co *coefficients, s *scratch) []float64 {
	taus, h, dim := s.vector(len(g.weights)), g.cell.Lengths(), p.Dim()
	lambda, normals := 0.0, g.cell.Normals()
	for k := range dim {
		if degree := float64(g.bases[k].modes - 1); degree > 1 {
			lambda += math.Pow(2*(degree+0.5)*(degree+0.5)/(math.Pi*h[k]), 2)
		}
	}
	for i := range taus {
		b := co.velocity(i)
		_, eps := co.diffusion(i).Eigenvalues()
		b = mesh.Point{b.Dot(normals[0]), b.Dot(normals[1])}
		local := supg.Local{Eps: eps, B: b[:dim], H: h[:dim], Tests: max(g.bases[0].modes, g.bases[1].modes)}
		taus[i] = min(p.tau.Tau(local), 2/(eps*lambda))
	}
	return taus
}

// divergenceOf returns the terms of ∂ₖ(G·∂u), given the term G·∂u. Both have the weights of the
// rule. The first has the higher derivative of u, and the second is left out if G is constant.
func (g *grid) divergenceOf(k int, t term, s *scratch) []term {
	rule, factor := s.vector(len(g.weights)), s.vector(len(g.weights))
	for i := range rule {
		rule[i] = g.bases[0].Weights[i/len(g.nodes[1])] * g.bases[1].Weights[i%len(g.nodes[1])]
		factor[i] = t.weights[i] / rule[i]
	}
	terms := []term{{trial: derivative{along[k][0] + t.trial[0], along[k][1] + t.trial[1]}, weights: t.weights}}
	if spread := slices.Max(factor) - slices.Min(factor); spread > 1e-15*math.Abs(factor[0]) { // else rounding
		first := g.slope(factor, k, s)
		num.Multiply(first, first, rule)
		terms = append(terms, term{trial: t.trial, weights: first})
	}
	return terms
}

// stabilise adds τ (Lu − f) b·∇v, given the weighted terms of Lu and of f.
func (in *interior) stabilise(taus []float64, flow [2][]float64, operator []term, f []float64, s *scratch) {
	for k := range in.cell.Box {
		streamline, weights := s.vector(len(taus)), s.vector(len(taus))
		num.Multiply(streamline, taus, flow[k])
		for _, t := range operator {
			num.Multiply(weights, streamline, t.weights)
			in.add(term{along[k], t.trial, weights}, s)
		}
		if in.mass != nil {
			num.Multiply(weights, streamline, in.measure)
			in.mass = append(in.mass, term{test: along[k], weights: slices.Clone(weights)})
		}
		num.Multiply(weights, streamline, f)
		in.addLoad(in.load, 1, along[k], weights, s)
	}
}
