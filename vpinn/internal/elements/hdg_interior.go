package elements

import (
	"math"
	"slices"

	"github.com/hpvpinn/hpvpinn/internal/kernel"
	"github.com/hpvpinn/hpvpinn/internal/num"
	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/supg"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/equation"
	"github.com/hpvpinn/hpvpinn/vpinn/law"
)

// derivative counts the derivatives along ξ₀ and ξ₁.
type derivative [2]int

// along holds the first derivative along each axis.
var along = [2]derivative{{1, 0}, {0, 1}}

// term is Σ weights·∂ᵗᵉˢᵗv·∂ᵗʳⁱᵃˡu over the Gauss points of a cell.
type term struct {
	test, trial derivative
	weights     []float64
}

// interior is the part of the weak form that lies inside one cell:
//
//	∫ (K∇u − au − g)·∇v + (b·∇u + cu − f) v + τ (Lu − f) (b + a)·∇v.
type interior struct {
	cell         mesh.Cell
	bases        [2]*basis
	linearisedAt matrix // the coefficients of the w at which a nonlinear equation was linearised
	terms        []term
	load         []float64 // ∫ f (v + τ (b + a)·∇v) + g·∇v for each v
	measure      []float64 // the weights of ∫ v
	rate         []float64 // the weights of ∫ ρv, with the ρ of gainSource
	mass         []term    // of the ∂u/∂t of an equation that is stepped

	// The sizes of the terms on the cell, for the indicators and the check:
	crossingRates            [2]float64 // the largest |(b + a)·∇ξₖ|/2: the speed along an axis over the length
	diffusion                [2]float64 // the least n·Kn across each axis
	leastEps                 float64    // the least eigenvalue of K
	reaction                 float64    // the largest |c|
	speed                    float64    // the largest |b + a|
	expansion                float64    // the largest ½ div (b − a) − c, or 0: the rate at which the terms can feed energy into u
	meanSource, meanReaction float64    // of f − c·offset and of c

	dataSearch
}

// dataSearch is what a search of a cell's data shows. That of a nonlinear equation waits for the solution.
type dataSearch struct {
	searched     bool
	contrast     float64 // see spikeContrast
	oscillations []oscillation
}

// newInterior returns the form of a cell with so many modes, linearised about a polynomial if the equation is
// nonlinear. searches says to look for data that the Gauss points miss. Its values last as long as the scratch.
func (p *problem) newInterior(c *cell, modes [2]int, about matrix, searches bool, s *scratch) (*interior, error) {
	const usualTerms = 7 // four of diffusion, two of advection, and reaction
	in := &interior{cell: c.Cell, bases: basesOf(modes), linearisedAt: about, terms: make([]term, 0, usualTerms)}
	g := p.newGrid(wholeOf(c.Cell), in.bases, s)
	co, err := p.sample(g, equation.Source, about, g.nodes, s)
	if err != nil {
		return nil, err
	}
	co.moveToGaussPoints(g, s)
	if searches {
		in.searched = true
		if in.oscillations, err = p.interiorOscillations(g, &co, about, p.probesIn(c, about), s); err != nil {
			return nil, err
		}
	}
	co.linearise(p.offset, s)
	if p.Shift != 0 {
		for i := range co.terms[equation.Reaction] {
			co.terms[equation.Reaction][i] += p.Shift
		}
	}
	velocity := co.velocities(s)
	flow := g.contravariant(velocity, s)
	if searches {
		in.contrast = p.spikeContrast(g, &co, flow, s)
	}
	in.measure = g.weights
	if p.IsStepped() {
		in.mass = []term{{weights: in.measure}}
	}
	in.measureSizes(&co, flow)
	in.measureFlow(p, g, &co, velocity, s)

	diffusion := in.addDiffusion(g, &co, s)
	lower := in.addLowerOrder(g, &co, flow, s)
	source := s.times(1, co.terms[equation.Source], g.weights)
	in.load = s.vector(in.size())
	in.addLoad(in.load, 1, derivative{}, source, s)
	carried, given := in.addFlux(g, &co, s)
	if p.tau != (supg.None{}) {
		operator := g.strongForm(slices.Clone(lower[:1+len(c.Box)]), diffusion, carried, given, source, s)
		in.stabilise(p.taus(g, &co, s), flow, operator, source, s)
	}
	return in, nil
}

// measureSizes sets those of the source, the reaction and the flow along each axis.
func (in *interior) measureSizes(co *coefficients, flow [2][]float64) {
	reaction, volume := co.terms[equation.Reaction], norm1(in.measure)
	in.meanSource = kernel.Dot(in.measure, co.terms[equation.Source]) / volume
	in.meanReaction = kernel.Dot(in.measure, reaction) / volume
	in.reaction = num.Largest(reaction)
	for k := range in.cell.Box {
		in.crossingRates[k] = num.Largest(flow[k]) / 2
	}
}

// addLowerOrder adds ∫ (cu + b·∇u) v, given (b + a)·∇ξₖ. It returns the term of c, and one for each axis.
func (in *interior) addLowerOrder(g *grid, co *coefficients, flow [2][]float64, s *scratch) (terms [3]term) {
	if co.isConservative() {
		flow = g.contravariant(co.vector(equation.FlowX), s)
	}
	terms[0] = term{weights: s.times(1, co.terms[equation.Reaction], g.weights)}
	in.add(terms[0], s)
	for k := range in.cell.Box {
		terms[1+k] = term{trial: along[k], weights: s.times(1, flow[k], g.weights)}
		in.add(terms[1+k], s)
	}
	return terms
}

// addFlux adds −∫ (au + g)·∇v. It returns the weights of a·∇ξₖ and g·∇ξₖ, which are nil without a flux.
func (in *interior) addFlux(g *grid, co *coefficients, s *scratch) (carried, given [2][]float64) {
	if !co.isConservative() {
		return carried, given
	}
	a, flux := g.contravariant(co.fluxVelocity, s), g.contravariant(co.vector(equation.FluxX), s)
	for k := range in.cell.Box {
		carried[k], given[k] = s.times(1, a[k], g.weights), s.times(1, flux[k], g.weights)
		in.add(term{test: along[k], weights: s.times(-1, a[k], g.weights)}, s)
		in.addLoad(in.load, 1, along[k], given[k], s)
	}
	return carried, given
}

// keep moves its values out of the scratch.
func (in *interior) keep() {
	all := append(make([]*[]float64, 0, 16), &in.load, &in.measure, &in.rate)
	for _, terms := range [2][]term{in.terms, in.mass} {
		for i := range terms {
			all = append(all, &terms[i].weights)
		}
	}
	keep(all)
}

// addDiffusion adds ∫ K∇u·∇v, and sets the least diffusions. It returns the terms, of which an interval has only the first.
func (in *interior) addDiffusion(g *grid, co *coefficients, s *scratch) (terms [4]term) {
	n := len(g.weights)
	xx, yy, xy := co.tensors(s)
	x0, y0, x1, y1 := g.gradients[0][0][:n], g.gradients[0][1][:n], g.gradients[1][0][:n], g.gradients[1][1][:n]
	first, mixed, second := s.space(n), s.space(n), s.space(n) // ∇ξₖ·K∇ξₗ times the weights
	for i, w := range g.weights {
		cx, cy := xx[i]*x0[i]+xy[i]*y0[i], xy[i]*x0[i]+yy[i]*y0[i]
		first[i], mixed[i] = w*(cx*x0[i]+cy*y0[i]), w*(cx*x1[i]+cy*y1[i])
		second[i] = w * ((xx[i]*x1[i]+xy[i]*y1[i])*x1[i] + (xy[i]*x1[i]+yy[i]*y1[i])*y1[i])
	}
	terms = [4]term{
		{along[0], along[0], first}, {along[0], along[1], mixed},
		{along[1], along[0], mixed}, {along[1], along[1], second},
	}
	for _, t := range terms[:len(in.cell.Box)*len(in.cell.Box)] {
		in.add(t, s)
	}
	in.leastEps = co.eps
	in.diffusion = [2]float64{co.eps, co.eps}
	if co.DiffusionVaries() {
		in.diffusion, in.leastEps = [2]float64{math.Inf(1), math.Inf(1)}, math.Inf(1)
		for i := range n {
			tensor := equation.Tensor{XX: xx[i], YY: yy[i], XY: xy[i]}
			least, _ := tensor.Eigenvalues()
			in.leastEps = min(in.leastEps, least)
			for k, gradient := range [2]mesh.Point{{x0[i], y0[i]}, {x1[i], y1[i]}} {
				in.diffusion[k] = max(min(in.diffusion[k], tensor.Along(gradient)/gradient.Dot(gradient)), 0)
			}
		}
	}
	return terms
}

// measureFlow sets the speed, the expansion and the rate.
func (in *interior) measureFlow(p *problem, g *grid, co *coefficients, velocity [2][]float64, s *scratch) {
	divergence, c := p.divergence(g, co, s), co.terms[equation.Reaction]
	in.rate = s.space(len(g.weights))
	source, varies := p.newGainSource(co.diffusion(0)), co.DiffusionVaries()
	square := 0.0 // of the speed
	for i, w := range g.weights {
		bx, by := velocity[0][i], velocity[1][i]
		if v := bx*bx + by*by; v > square {
			square = v
		}
		if v := divergence[i]/2 - c[i] + p.Shift; v > in.expansion {
			in.expansion = v
		}
		if varies {
			source = p.newGainSource(co.diffusion(i))
		}
		in.rate[i] = w * source.at(g.x[0][i], g.x[1][i], bx, by, math.Abs(c[i])+math.Abs(divergence[i]))
	}
	in.speed = math.Sqrt(square)
}

// modes returns the number of the cell's polynomials on each axis.
func (in *interior) modes() [2]int { return [2]int{in.bases[0].modes, in.bases[1].modes} }

// mostModes returns the larger of those.
func (in *interior) mostModes() int { return max(in.bases[0].modes, in.bases[1].modes) }

// valueRange returns that of a polynomial on the cell, from dense samples.
func (in *interior) valueRange(u []float64, s *scratch) mesh.Interval {
	return rangeOf(s.sandwich(in.bases[0].dense, in.view(u), in.bases[1].dense).Data)
}

// size returns the number of the cell's polynomials.
func (in *interior) size() int { return in.bases[0].modes * in.bases[1].modes }

// view returns the cell's coefficients with a row for each polynomial of the first axis.
func (in *interior) view(u []float64) matrix {
	return kernel.View(in.bases[0].modes, in.bases[1].modes, u)
}

// add adds a copy of a term to the form.
func (in *interior) add(t term, s *scratch) {
	if t.weights[0] == 0 && isConstant(t.weights) {
		return
	}
	for _, old := range in.terms {
		if old.test == t.test && old.trial == t.trial {
			kernel.Axpy(old.weights, 1, t.weights)
			return
		}
	}
	in.terms = append(in.terms, term{t.test, t.trial, s.clone(t.weights)})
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

// divergence returns div (b − a) at the points, from the polynomial through its samples.
func (p *problem) divergence(g *grid, co *coefficients, s *scratch) []float64 {
	planar := s.vector(len(g.weights))
	radial := s.vector(len(g.weights)) // what a symmetry adds
	for component := range g.cell.Box {
		net := co.terms[equation.FlowX+equation.Kind(component)]
		if co.fluxVelocity[component] != nil {
			net = s.plus(len(planar), net, -1, co.fluxVelocity[component])
		}
		if component == 0 && p.Symmetry != law.Planar {
			for i, v := range net {
				radial[i] = float64(p.Symmetry) * v / g.x[0][i]
			}
		}
		if isConstant(net) {
			continue
		}
		for k := range g.cell.Box {
			addProduct(planar, g.slope(net, k, s), g.gradients[k][component])
		}
	}
	if !p.Atlas.IsBox() && p.IsLinear && !p.IsUnsteady() {
		p.removeFalseExpansion(planar, radial, g, co)
	}
	kernel.Axpy(planar, 1, radial)
	return planar
}

// removeFalseExpansion lowers a divergence that shows an expansion which central differences over a wider step do not.
// On a thin cell of a patch, the rounding of the points makes the slope of the samples rough.
func (p *problem) removeFalseExpansion(planar, radial []float64, g *grid, co *coefficients) {
	const (
		step       = 1e-6 // of the shortest side
		negligible = 1e-7 // of |b| over the domain's diameter
	)
	net := func(k equation.Kind, x, y float64) float64 {
		return p.Terms[equation.FlowX+k].At(p.State(x, y)) - p.ByU[equation.FluxX+k].At(p.State(x, y))
	}
	for i, v := range planar {
		expansion := (v+radial[i])/2 - co.terms[equation.Reaction][i]
		if expansion <= 0 || expansion <= negligible*co.velocity(i).Norm()/p.Domain.Diameter() {
			continue
		}
		x, y := g.xy(i)
		h := step * p.ShortestSide()
		if wide := (net(0, x+h, y) - net(0, x-h, y) + net(1, x, y+h) - net(1, x, y-h)) / (2 * h); wide < v {
			planar[i] = max(wide, -radial[i])
		}
	}
}

// addMass adds ∫ uv to the entry of each v, with the SUPG term's share of it.
func (in *interior) addMass(dst, u []float64, s *scratch) {
	values, weighted := s.sandwich(in.bases[0].at[0], in.view(u), in.bases[1].at[0]).Data, s.vector(len(in.measure))
	for _, t := range in.mass {
		num.Multiply(weighted, values, t.weights)
		in.addLoad(dst, 1, t.test, weighted, s)
	}
}
