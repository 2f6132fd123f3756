package elements

import (
	"math"

	"github.com/hpvpinn/hpvpinn/internal/kernel"
	"github.com/hpvpinn/hpvpinn/internal/num"
	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/supg"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/equation"
	"github.com/hpvpinn/hpvpinn/vpinn/law"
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
//	∫ (K∇u − au − g)·∇v + (b·∇u + cu − f) v + τ (Lu − f) (b + a)·∇v.
type interior struct {
	cell  mesh.Cell
	bases [2]*basis
	about matrix // the function at which a nonlinear equation was linearised
	terms []term
	load  []float64 // ∫ f (v + τ (b + a)·∇v) + g·∇v for each v
	// measure and rate are the weights of ∫ v and ∫ ρv, with the ρ of rate.
	measure, rate []float64
	mass          []term // of the ∂u/∂t of an equation that is stepped

	crossings                [2]float64 // the largest |(b + a)·∇ξₖ|/2: the speed along an axis over the length
	diffusion                [2]float64 // the least n·Kn across each axis
	leastEps                 float64    // the least eigenvalue of K
	reaction                 float64    // the largest |c|
	speed, expansion         float64    // the largest |b + a|, and ½ div (b − a) − c or 0
	meanSource, meanReaction float64    // of f − c·offset and of c
	findings
}

// findings is what a search of a cell's data shows. That of a nonlinear equation waits for the solution.
type findings struct {
	examined     bool
	contrast     float64
	oscillations []oscillation
}

// newInterior returns one whose values last as long as the scratch.
func (p *problem) newInterior(c *cell, modes [2]int, about matrix, examines bool, s *scratch) (*interior, error) {
	cell := c.Cell
	in := &interior{cell: cell, bases: [2]*basis{bases[modes[0]](), bases[modes[1]]()}, about: about, terms: make([]term, 0, 7)}
	g := p.newGrid(wholeOf(cell), in.bases, s)
	co, err := p.sample(g, equation.Source, about, g.nodes, s)
	if err != nil {
		return nil, err
	}
	co.unround(g, s)
	if in.examined = examines; examines {
		if in.oscillations, err = p.interiorOscillations(g, &co, about, p.probesIn(c, about), s); err != nil {
			return nil, err
		}
	}
	co.linearise(p.offset, s)
	for i := 0; p.Shift != 0 && i < co.points; i++ {
		co.terms[equation.Reaction][i] += p.Shift
	}
	velocity := co.velocities(s)
	flow := g.contravariant(velocity, s)
	if examines {
		in.contrast = p.contrast(g, &co, flow, s)
	}
	reaction, source := co.terms[equation.Reaction], co.terms[equation.Source]
	volume := norm1(g.weights)
	in.meanSource, in.meanReaction = kernel.Dot(g.weights, source)/volume, kernel.Dot(g.weights, reaction)/volume
	in.measure, in.reaction = g.weights, num.Largest(reaction)
	if p.IsStepped() {
		in.mass = []term{{weights: in.measure}}
	}
	stiffness := in.addDiffusion(g, &co, s)
	in.measureFlow(p, g, &co, velocity, s)

	lower := append(make([]term, 0, 3), term{weights: s.times(1, reaction, g.weights)}) // b·∇u + cu
	advection := flow
	if co.isConservative() {
		advection = g.contravariant(co.vector(equation.FlowX), s)
	}
	for k := range cell.Box {
		lower = append(lower, term{trial: along[k], weights: s.times(1, advection[k], g.weights)})
	}
	for _, t := range lower {
		in.add(t, s)
	}
	in.load = s.vector(in.size())
	load := s.times(1, source, g.weights)
	in.addLoad(in.load, 1, derivative{}, load, s)
	if co.isConservative() {
		carrier, flux := g.contravariant(co.carrier, s), g.contravariant(co.vector(equation.FluxX), s)
		for k := range cell.Box {
			given := s.times(1, flux[k], g.weights)
			in.add(term{test: along[k], weights: s.times(-1, carrier[k], g.weights)}, s)
			in.addLoad(in.load, 1, along[k], given, s)
			if p.tau != (supg.None{}) {
				lower = append(lower, g.divergenceOf(k, term{weights: s.times(1, carrier[k], g.weights)}, s)...)
				for _, t := range g.divergenceOf(k, term{weights: given}, s)[1:] {
					kernel.Axpy(load, -1, t.weights)
				}
			}
		}
	}
	for k := range cell.Box {
		in.crossings[k] = num.Largest(flow[k]) / 2
	}
	if p.tau != (supg.None{}) {
		for _, t := range stiffness[:len(cell.Box)*len(cell.Box)] {
			t.weights = s.clone(t.weights)
			kernel.Scale(t.weights, -1)
			lower = append(lower, g.divergenceOf(t.test[1], t, s)...)
		}
		in.stabilise(p.taus(g, &co, s), flow, lower, load, s)
	}
	return in, nil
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

// addDiffusion adds ∫ K∇u·∇v, and returns its terms.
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
	terms = [4]term{{along[0], along[0], first}, {along[0], along[1], mixed}, {along[1], along[0], mixed}, {along[1], along[1], second}}
	for _, t := range terms[:len(in.cell.Box)*len(in.cell.Box)] {
		in.add(t, s)
	}
	in.leastEps = co.eps
	if in.diffusion = [2]float64{co.eps, co.eps}; co.DiffusionVaries() {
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
	square, rate, varies := 0.0, p.newRate(co.diffusion(0)), co.DiffusionVaries()
	for i, w := range g.weights {
		bx, by := velocity[0][i], velocity[1][i]
		if v := bx*bx + by*by; v > square {
			square = v
		}
		if v := divergence[i]/2 - c[i] + p.Shift; v > in.expansion {
			in.expansion = v
		}
		if varies {
			rate = p.newRate(co.diffusion(i))
		}
		in.rate[i] = w * rate.at(g.x[0][i], g.x[1][i], bx, by, math.Abs(c[i])+math.Abs(divergence[i]))
	}
	in.speed = math.Sqrt(square)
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

// divergence returns div (b − a) at the points, from the polynomial through its samples. The slope of
// that is rough on a thin cell, so where it shows an expansion, wider differences may lower it.
func (p *problem) divergence(g *grid, co *coefficients, s *scratch) []float64 {
	const step, negligible = 1e-6, 1e-7 // of the shortest side; of |b| over the longest
	sum, radial := s.vector(len(g.weights)), s.vector(len(g.weights))
	for component := range g.cell.Box {
		net := co.terms[equation.FlowX+equation.Kind(component)]
		if co.carrier[component] != nil {
			net = s.plus(len(sum), net, -1, co.carrier[component])
		}
		for i := 0; component == 0 && p.Symmetry != law.Planar && i < len(net); i++ {
			radial[i] = float64(p.Symmetry) * net[i] / g.x[0][i]
		}
		if isConstant(net) {
			continue
		}
		for k := range g.cell.Box {
			addProduct(sum, g.slope(net, k, s), g.gradients[k][component])
		}
	}
	net := func(k equation.Kind, x, y float64) float64 {
		return p.Terms[equation.FlowX+k].At(p.State(x, y)) - p.ByU[equation.FluxX+k].At(p.State(x, y))
	}
	mayBeRough := !p.Atlas.IsBox() && p.IsLinear && !p.IsUnsteady()
	for i := 0; mayBeRough && i < len(sum); i++ {
		v := sum[i]
		if expansion := (v+radial[i])/2 - co.terms[equation.Reaction][i]; expansion <= 0 || expansion <= negligible*co.velocity(i).Norm()/p.Domain.Diameter() {
			continue
		}
		x, y := g.xy(i)
		h := step * p.ShortestSide()
		if wide := (net(0, x+h, y) - net(0, x-h, y) + net(1, x, y+h) - net(1, x, y-h)) / (2 * h); wide < v {
			sum[i] = max(wide, -radial[i])
		}
	}
	kernel.Axpy(sum, 1, radial)
	return sum
}
