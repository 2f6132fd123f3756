package elements

import (
	"math"
	"slices"

	"github.com/hpvpinn/hpvpinn/internal/kernel"
	"github.com/hpvpinn/hpvpinn/internal/num"
	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/supg"
)

// taus returns τ at the points of a cell. Above 2/(ελ), with λ the largest ‖Δu‖²/‖∇u‖² on
// the cell, the term in Δu would make the form unstable, so it is cut off there.
func (p *problem) taus(g *grid, co *coefficients, s *scratch) []float64 {
	taus, dim := s.vector(len(g.weights)), p.Dim()
	h, normals := g.cell.Lengths(), g.cell.Normals()
	lambda := 0.0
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

// strongForm completes the weighted terms of Lu, given those of b·∇u + cu, with the divergences of the
// diffusive flux and of au. It takes that of the given flux g from the source.
func (g *grid) strongForm(operator []term, diffusion [4]term, carried, given [2][]float64, source []float64, s *scratch) []term {
	dim := len(g.cell.Box)
	for k := range dim {
		if carried[k] == nil {
			continue
		}
		operator = append(operator, g.divergenceOf(k, term{weights: carried[k]}, s)...)
		for _, t := range g.divergenceOf(k, term{weights: given[k]}, s)[1:] { // g multiplies no u
			kernel.Axpy(source, -1, t.weights)
		}
	}
	for _, t := range diffusion[:dim*dim] {
		axis := t.test[1] // along which its test function is differentiated
		t.weights = s.clone(t.weights)
		kernel.Scale(t.weights, -1)
		operator = append(operator, g.divergenceOf(axis, t, s)...)
	}
	return operator
}

// divergenceOf returns the terms of ∂ₖ(G·∂u), given the term G·∂u. Both have the weights of the
// rule. The first has the higher derivative of u, and the second is left out if G is constant.
func (g *grid) divergenceOf(k int, t term, s *scratch) []term {
	const rounding = 1e-15 // a relative spread of G up to which it is constant
	rule, factor := s.vector(len(g.weights)), s.vector(len(g.weights))
	for i := range rule {
		rule[i] = g.bases[0].Weights[i/len(g.nodes[1])] * g.bases[1].Weights[i%len(g.nodes[1])]
		factor[i] = t.weights[i] / rule[i]
	}
	terms := []term{{trial: derivative{along[k][0] + t.trial[0], along[k][1] + t.trial[1]}, weights: t.weights}}
	if spread := slices.Max(factor) - slices.Min(factor); spread > rounding*math.Abs(factor[0]) {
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
