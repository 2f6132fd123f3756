package elements

import (
	"cmp"

	"github.com/hpvpinn/hpvpinn/internal/kernel"
	"github.com/hpvpinn/hpvpinn/internal/num"
	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/equation"
	"github.com/hpvpinn/hpvpinn/vpinn/law"
)

// coefficients holds the terms at the points of a grid, for u = offset + w. A nil slice is zero, and
// so is w for a linear equation. After linearise they are those of the tangent at w,
//
//	−∇·(K∇u − au − g) + b·∇u + cu = f  for the unknown u − offset,
//
// with g in the place of F. A boundary condition's value and α stand in the places of f and c.
type coefficients struct {
	*equation.Law
	points       int
	t            float64
	eps          float64 // to be added to K
	terms, byU   [equation.Kinds][]float64
	w            []float64
	slope        [2][]float64 // ∇w
	fluxVelocity [2][]float64 // a
}

// sample evaluates the terms from a kind on, at a grid's points. about holds the Legendre coefficients of w,
// which is evaluated at the parameters nodes. They differ from the grid's own on a face.
func (p *problem) sample(g *grid, first equation.Kind, about matrix, nodes [2][]float64, s *scratch) (coefficients, error) {
	co := p.newCoefficients(g, about, nodes, s)
	states := s.states(co.points)
	for i := range states {
		at := &states[i]
		at.X, at.Y = p.inside.Of(g.xy(i))
		at.T, at.U, at.NX, at.NY = co.t, p.offset+valueAt(co.w, i), 0, 0
	}
	bad := co.evaluate(first, p.Terms[:], p.ByU[:], states, s)
	if bad < 0 && p.DiffusionVaries() && !p.DiffusionUsesU() { // a K in u may be negative on Newton's way; see illPosed
		bad = co.firstNegativeDiffusion()
	}
	if bad >= 0 {
		return co, p.fault(states[bad])
	}
	return co, nil
}

// firstNegativeDiffusion returns a point at which K is negative, or −1.
func (co *coefficients) firstNegativeDiffusion() int {
	for i := range co.points {
		if co.diffusion(i).IsNegative() {
			return i
		}
	}
	return -1
}

// sampleCondition is sample for the condition on a face.
func (p *problem) sampleCondition(g *grid, piece equation.Piece, about matrix, s *scratch) (coefficients, error) {
	co := p.newCoefficients(g, about, g.nodes, s)
	states := s.states(co.points)
	for i := range states {
		states[i] = piece.State(g.nodes[1-piece.Side.Axis()][i], p.offset+valueAt(co.w, i))
	}
	if bad := co.evaluate(equation.Source, piece.Terms[:], piece.ByU[:], states, s); bad >= 0 {
		return co, p.conditionFault(piece, states[bad])
	}
	return co, nil
}

// fault returns the reason why the terms cannot be used in a state.
func (p *problem) fault(s law.State) error {
	if err := p.CheckTerms(s); err != nil {
		return err
	}
	return &equation.Fault{Key: "f", Cause: "overflows float64 at " + p.Place(s.X, s.Y) + "; use other units"}
}

// conditionFault is fault for a boundary condition.
func (p *problem) conditionFault(piece equation.Piece, s law.State) (err error) {
	for _, t := range []law.Term{piece.Terms[0], piece.Terms[1], piece.ByU[0]} {
		err = cmp.Or(err, p.CheckTerm(p.Boundaries[piece.Boundary()].Key, t, s))
	}
	return cmp.Or(err, p.fault(s))
}

// newCoefficients returns ones that have only w and its slope.
func (p *problem) newCoefficients(g *grid, about matrix, nodes [2][]float64, s *scratch) coefficients {
	co := coefficients{Law: p.Law, points: len(g.weights), t: p.T, eps: p.BaseEps}
	if about.Rows == 0 {
		return co
	}
	at := polynomial{g.cell.Box, about}.tabulate(nodes, s)
	co.w = s.sandwich(at[0][0], about, at[1][0]).Data
	co.slope = [2][]float64{s.vector(co.points), s.vector(co.points)}
	for k := range g.cell.Box {
		slopes := s.sandwich(at[0][along[k][0]], about, at[1][along[k][1]]).Data
		addProduct(co.slope[0], slopes, g.gradients[k][0])
		addProduct(co.slope[1], slopes, g.gradients[k][1])
	}
	return co
}

// state returns that of point i of a grid.
func (co *coefficients) state(g *grid, i int, offset float64) law.State {
	x, y := g.xy(i)
	if co.w != nil {
		offset += co.w[i]
	}
	return law.State{X: x, Y: y, T: co.t, U: offset}
}

// evaluate fills in the terms from a kind on, and returns the first point at which one is not finite, or −1.
// In a nonlinear equation a derivative that is not finite counts as zero, as that of √u at 0.
func (co *coefficients) evaluate(first equation.Kind, terms, byU []law.Term, states []law.State, s *scratch) (bad int) {
	finite := len(states) // the number of points before the first bad one
	for kind := first; int(kind) < len(terms); kind++ {
		if kind <= equation.Reaction || !terms[kind].IsZero() {
			co.terms[kind] = s.space(len(states))
			terms[kind].AtAll(co.terms[kind], states)
			finite = finitePrefix(co.terms[kind][:finite])
		}
		if byU[kind].IsZero() {
			continue
		}
		co.byU[kind] = s.space(len(states))
		byU[kind].AtAll(co.byU[kind], states)
		if co.IsLinear {
			finite = finitePrefix(co.byU[kind][:finite])
		} else {
			zeroNonFinite(co.byU[kind])
		}
	}
	if finite == len(states) {
		return -1
	}
	return finite
}

// finitePrefix returns the number of values before the first that is not finite.
func finitePrefix(values []float64) int {
	for i, v := range values {
		if !num.Finite(v) {
			return i
		}
	}
	return len(values)
}

func zeroNonFinite(values []float64) {
	for i, v := range values {
		if !num.Finite(v) {
			values[i] = 0
		}
	}
}

// moveToGaussPoints is grid.moveToGaussPoints for all the samples.
func (co *coefficients) moveToGaussPoints(g *grid, s *scratch) {
	g.moveToGaussPoints(s, co.terms[:]...)
	g.moveToGaussPoints(s, co.byU[:]...)
	g.moveToGaussPoints(s, co.w, co.slope[0], co.slope[1])
}

// linearise turns the terms into those of the tangent:
//
//	a = ∂F/∂u − (∂K/∂u)∇w,  g = F − aw,  c̃ = c + d,  f̃ = f − c·offset + dw,
//
// where d = (∂b/∂u)·∇w + (∂c/∂u)(offset + w) − ∂f/∂u.
func (co *coefficients) linearise(offset float64, s *scratch) {
	// add adds factor·a·b to a slice that it makes if need be. A nil b is 1.
	add := func(dst *[]float64, factor float64, a, b []float64) {
		if a == nil {
			return
		}
		if *dst == nil {
			*dst = s.vector(co.points)
		}
		if b == nil {
			kernel.Axpy(*dst, factor, a)
		}
		for i, v := range b {
			(*dst)[i] += factor * a[i] * v
		}
	}
	for k := range equation.Kind(2) {
		diagonal := co.byU[equation.DiffusionXX]
		if co.IsTensor {
			diagonal = co.byU[equation.DiffusionXX+k]
		}
		add(&co.fluxVelocity[k], 1, co.byU[equation.FluxX+k], nil)
		add(&co.fluxVelocity[k], -1, diagonal, co.slope[k])
		add(&co.fluxVelocity[k], -1, co.byU[equation.DiffusionXY], co.slope[1-k])
		if co.w != nil {
			add(&co.terms[equation.FluxX+k], -1, co.fluxVelocity[k], co.w)
		}
	}
	f, c := co.terms[equation.Source], co.terms[equation.Reaction]
	if f == nil {
		return
	}
	kernel.Axpy(f, -offset, c)
	var d []float64
	add(&d, -1, co.byU[equation.Source], nil)
	add(&d, offset, co.byU[equation.Reaction], nil)
	add(&d, 1, co.byU[equation.Reaction], co.w)
	add(&d, 1, co.byU[equation.FlowX], co.slope[0])
	add(&d, 1, co.byU[equation.FlowY], co.slope[1])
	add(&c, 1, d, nil)
	if co.w != nil {
		add(&f, 1, d, co.w)
	}
}

// isConservative reports whether the tangent has a or g.
func (co *coefficients) isConservative() bool {
	return co.terms[equation.FluxX] != nil || co.terms[equation.FluxY] != nil
}

// velocity returns b + a at point i.
func (co *coefficients) velocity(i int) mesh.Point {
	return mesh.Point{
		valueAt(co.terms[equation.FlowX], i) + valueAt(co.fluxVelocity[0], i),
		valueAt(co.terms[equation.FlowY], i) + valueAt(co.fluxVelocity[1], i),
	}
}

func vectorAt(components [2][]float64, i int) mesh.Point {
	return mesh.Point{valueAt(components[0], i), valueAt(components[1], i)}
}

// vector returns the components of the term of a kind and the next.
func (co *coefficients) vector(first equation.Kind) [2][]float64 {
	return [2][]float64(co.terms[first:])
}

// velocities returns b + a at all points.
func (co *coefficients) velocities(s *scratch) (sum [2][]float64) {
	for k, b := range co.vector(equation.FlowX) {
		sum[k] = b
		if b == nil || co.fluxVelocity[k] != nil {
			sum[k] = s.plus(co.points, b, 1, co.fluxVelocity[k])
		}
	}
	return sum
}

// diffusion returns K at point i.
func (co *coefficients) diffusion(i int) equation.Tensor {
	k := co.terms[equation.DiffusionXX:]
	return co.TensorOf(co.eps, valueAt(k[0], i), valueAt(k[1], i), valueAt(k[2], i))
}

// tensors returns the components of K at all points.
func (co *coefficients) tensors(s *scratch) (xx, yy, xy []float64) {
	xx, yy, xy = s.space(co.points), s.space(co.points), s.space(co.points)
	k, varies := co.diffusion(0), co.DiffusionVaries()
	for i := range xx {
		if varies {
			k = co.diffusion(i)
		}
		xx[i], yy[i], xy[i] = k.XX, k.YY, k.XY
	}
	return xx, yy, xy
}
