package elements

import (
	"math"
	"slices"

	"github.com/hpvpinn/hpvpinn/internal/kernel"
	"github.com/hpvpinn/hpvpinn/internal/num"
	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/supg"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/equation"
)

// derivative counts the derivatives along ξ₀ and ξ₁.
type derivative [2]int

var along = [2]derivative{{1, 0}, {0, 1}}

// term is Σ weights·∂ᵗᵉˢᵗv·∂ᵗʳⁱᵃˡu over the Gauss points of a cell.
type term struct {
	test, trial derivative
	weights     []float64
}

// interior is the part of the weak form that lies inside one cell:
//
//	∫ ε∇u·∇v + (b·∇u + cu − f) v + τ (Lu − f) b·∇v.
type interior struct {
	cell  mesh.Cell
	bases [2]*basis
	terms []term
	load  []float64 // ∫ f (v + τ b·∇v) for each v
	// measure and rate are the weights of ∫ v and ∫ ρv, with ρ of problem.rate.
	measure, rate []float64

	crossings                [2]float64 // the largest |b·∇ξₖ|/2: the speed along an axis over the length
	reaction                 float64    // the largest |c|
	speed, expansion         float64    // the largest |b|, and ½ div b − c or 0
	meanSource, meanReaction float64    // of f − c·offset and of c
	contrast                 float64
	gaps                     []gap
}

func (p *problem) newInterior(cell mesh.Cell, modes [2]int, probes []mesh.Point, s *scratch) (*interior, error) {
	in := &interior{cell: cell, bases: [2]*basis{bases[modes[0]](), bases[modes[1]]()}}
	g := newGrid(wholeOf(cell), in.bases, s)
	op, err := p.OperatorAt(g.at)
	if err != nil {
		return nil, err
	}
	c, f := op.Weights.U, op.RHS
	fields := append([][]float64{source: f, reaction: c}, op.Weights.Grad...)
	g.unround(s, fields...)
	if in.gaps, err = p.interiorGaps(g, fields, probes, s); err != nil {
		return nil, err
	}
	in.contrast = p.contrast(g, op, s)
	kernel.Axpy(f, -p.offset, c)
	volume := sumOfMagnitudes(g.weights)
	in.meanSource, in.meanReaction = kernel.Dot(g.weights, f)/volume, kernel.Dot(g.weights, c)/volume

	n := len(g.weights)
	in.measure, in.rate, in.reaction = slices.Clone(g.weights), make([]float64, n), num.Largest(c)
	flow := [2][]float64{s.vector(n), s.vector(n)} // b·∇ξₖ
	var stiffness [2][2][]float64                  // ε∇ξₖ·∇ξₗ times the Jacobian
	for k := range cell.Box {
		for l := range cell.Box {
			stiffness[k][l] = s.vector(n)
		}
	}
	divergence := p.divergence(g, op, s)
	for i, w := range g.weights {
		b, gradients := op.Vector(i), g.gradients[i]
		for k := range cell.Box {
			flow[k][i] = b.Dot(gradients[k])
			for l := range cell.Box {
				stiffness[k][l][i] = w * p.Eps * gradients[k].Dot(gradients[l])
			}
		}
		in.speed, in.expansion = max(in.speed, b.Norm()), max(in.expansion, divergence[i]/2-c[i])
		x, y := g.at.XY(i)
		in.rate[i] = w * p.rate(mesh.Point{x, y}, b, math.Abs(c[i])+math.Abs(divergence[i]))
	}
	weigh := func(values []float64) []float64 {
		out := s.vector(n)
		num.Multiply(out, values, g.weights)
		return out
	}
	lower := []term{{weights: weigh(c)}} // b·∇u + cu
	for k := range cell.Box {
		in.crossings[k] = num.Largest(flow[k]) / 2
		lower = append(lower, term{trial: along[k], weights: weigh(flow[k])})
		for l := range cell.Box {
			in.add(term{along[k], along[l], stiffness[k][l]})
		}
	}
	for _, t := range lower {
		in.add(t)
	}
	in.load = make([]float64, in.size())
	in.addLoad(in.load, 1, derivative{}, weigh(f), s)
	if p.tau != (supg.None{}) {
		in.stabilise(p.taus(g, op, s), flow, append(lower, g.diffusion(stiffness, s)...), weigh(f), s)
	}
	return in, nil
}

// size returns the number of the cell's polynomials.
func (in *interior) size() int { return in.bases[0].modes * in.bases[1].modes }

// view returns the cell's coefficients with a row for each polynomial of the first axis.
func (in *interior) view(u []float64) matrix {
	return kernel.View(in.bases[0].modes, in.bases[1].modes, u)
}

// add adds a copy of a term to the form.
func (in *interior) add(t term) {
	if t.weights[0] == 0 && isConstant(t.weights) {
		return
	}
	for _, old := range in.terms {
		if old.test == t.test && old.trial == t.trial {
			kernel.Axpy(old.weights, 1, t.weights)
			return
		}
	}
	in.terms = append(in.terms, term{t.test, t.trial, slices.Clone(t.weights)})
}

// addLoad adds alpha·Σ weights·∂ᵗᵉˢᵗv to the entry of each v.
func (in *interior) addLoad(dst []float64, alpha float64, test derivative, weights []float64, s *scratch) {
	first, second := in.bases[0].at[test[0]], in.bases[1].at[test[1]]
	s.addTested(in.view(dst), alpha, first, kernel.View(first.Rows, second.Rows, weights), second)
}

// subtractForm takes the form, at u, from the residual of each v.
func (in *interior) subtractForm(residual, u []float64, s *scratch) {
	for _, t := range in.terms {
		values := s.sandwich(in.bases[0].at[t.trial[0]], in.view(u), in.bases[1].at[t.trial[1]]).Data
		num.Multiply(values, values, t.weights)
		in.addLoad(residual, -1, t.test, values, s)
	}
}

// taus returns τ at the points of a cell. Above 2/(ελ), with λ the largest ‖Δu‖²/‖∇u‖² on
// the cell, the term in Δu would make the form unstable, so it is cut off there.
func (p *problem) taus(g *grid, op equation.Operator, s *scratch) []float64 {
	taus, h, dim := s.vector(len(g.weights)), g.cell.Lengths(), p.Dim()
	lambda, normals := 0.0, g.cell.Normals()
	for k := range dim {
		if degree := float64(g.bases[k].modes - 1); degree > 1 {
			lambda += math.Pow(2*(degree+0.5)*(degree+0.5)/(math.Pi*h[k]), 2)
		}
	}
	for i := range taus {
		b := op.Vector(i)
		b = mesh.Point{b.Dot(normals[0]), b.Dot(normals[1])}
		local := supg.Local{Eps: p.Eps, B: b[:dim], H: h[:dim], Tests: max(g.bases[0].modes, g.bases[1].modes)}
		taus[i] = min(p.tau.Tau(local), 2/(p.Eps*lambda))
	}
	return taus
}

// diffusion returns the terms of −∇·(ε∇u) = −Σ ∂ₖ(Gₖₗ ∂ₗu)/J, times the weights,
// from stiffness = G times the weights of the rule.
func (g *grid) diffusion(stiffness [2][2][]float64, s *scratch) (terms []term) {
	rule := s.vector(len(g.weights))
	for i := range rule {
		rule[i] = g.bases[0].Weights[i/len(g.nodes[1])] * g.bases[1].Weights[i%len(g.nodes[1])]
	}
	for k := range g.cell.Box {
		for l := range g.cell.Box {
			second, metric := s.vector(len(rule)), s.vector(len(rule))
			for i, v := range stiffness[k][l] {
				second[i], metric[i] = -v, -v/rule[i]
			}
			terms = append(terms, term{trial: derivative{along[k][0] + along[l][0], along[k][1] + along[l][1]}, weights: second})
			if spread := slices.Max(metric) - slices.Min(metric); spread > 1e-15*math.Abs(metric[0]) { // else rounding
				first := g.slope(metric, k, s)
				num.Multiply(first, first, rule)
				terms = append(terms, term{trial: along[l], weights: first})
			}
		}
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
			in.add(term{along[k], t.trial, weights})
		}
		num.Multiply(weights, streamline, f)
		in.addLoad(in.load, 1, along[k], weights, s)
	}
}

// divergence returns div b at the points, from the polynomial through its samples. The slope of
// that is rough on a thin cell, so where it shows an expansion, wider differences may lower it.
func (p *problem) divergence(g *grid, op equation.Operator, s *scratch) []float64 {
	const step, negligible = 1e-6, 1e-7 // of the shortest side; of |b| over the longest
	sum := s.vector(len(g.weights))
	for component, b := range op.Weights.Grad {
		if isConstant(b) {
			continue
		}
		for k := range g.cell.Box {
			for i, slope := range g.slope(b, k, s) {
				sum[i] += slope * g.gradients[i][k][component]
			}
		}
	}
	for i, v := range sum {
		if p.Atlas.IsBox() || v/2-op.Weights.U[i] <= negligible*op.Vector(i).Norm()/p.Domain.Diameter() {
			continue
		}
		x, y := g.at.XY(i)
		h := step * p.ShortestSide()
		if wide := (p.B[0].At(x+h, y) - p.B[0].At(x-h, y) + p.B[1].At(x, y+h) - p.B[1].At(x, y-h)) / (2 * h); wide < v {
			sum[i] = max(wide, 0)
		}
	}
	return sum
}
