package vpinn

import (
	"cmp"
	"slices"

	"github.com/hpvpinn/hpvpinn/internal/num"
	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/mesh/patches"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/equation"
	"github.com/hpvpinn/hpvpinn/vpinn/law"
)

// Validate reports the first fault that sampling finds in the problem, as an
// *InputError. Solve calls it.
func (p *Problem) Validate() error {
	eq, err := p.equation()
	if err == nil {
		_, err = p.report(eq)
	}
	return err
}

// equation checks the problem and returns what the solver may see of it.
func (p *Problem) equation() (*equation.Equation, error) {
	if err := p.checkShape(); err != nil {
		return nil, err
	}
	atlas, err := p.Atlas()
	if err != nil {
		return nil, inputErrorf("domain", "%v", err)
	}
	samples := equation.SamplePoints(atlas)
	if err := p.checkExact(samples); err != nil { // first, since f may be derived from it
		return nil, asInputError(err)
	}
	statement, err := p.statement(atlas.Names, samples)
	if err != nil {
		return nil, asInputError(err)
	}
	eq, err := equation.New(statement, atlas)
	if err != nil {
		return nil, asInputError(err)
	}
	views := []*equation.Equation{eq} // with time and two axes, the equation at each of some instants
	if eq.IsStepped() {
		views, err = eq.Over(p.Time)
		if err != nil {
			return nil, asInputError(err)
		}
	}
	fixesLevel, err := p.checkBoundary(views)
	if err != nil {
		return nil, err
	}
	if fixesLevel || !eq.IsLinear || eq.IsUnsteady() {
		return eq, nil
	}
	return eq, p.checkUnique(eq, samples)
}

// statement returns the problem without its exact solution, given the names of its boundaries and some points of its domain.
func (p *Problem) statement(names []string, samples []mesh.Point) (s equation.Statement, err error) {
	s = equation.Statement{
		Domain: p.bounds(), Shape: p.Shape, Eps: p.Eps, C: equation.Func(p.C), F: equation.Func(p.F),
		Terms: p.Terms, Symmetry: p.Symmetry, Guess: equation.Func(p.Guess), Probes: p.Probes,
	}
	for k, b := range p.B {
		s.B[k] = equation.Func(b)
	}
	for _, outline := range p.Outlines {
		s.Outlines = append(s.Outlines, equation.Func(outline))
	}
	s.Boundaries, err = p.boundaries(names)
	if err != nil || !p.isUnsteady() {
		return s, err
	}
	p.addTime(&s)
	return s, p.checkInitial(s.Initial, samples)
}

// checkReference refuses a Reference that is not of the problem's domain and time.
func (p *Problem) checkReference() error {
	want := p.bounds()
	if p.isUnsteady() {
		want = append(slices.Clip(want), p.Time)
	}
	if r := p.Reference; r != nil && (r.Model == nil || !slices.Equal(r.Domain, want)) {
		return inputErrorf("reference", "it must be a solution on the problem's domain and time, %v", want)
	}
	return nil
}

// checkExact refuses an exact solution that is not finite at some points and, with time, some instants.
func (p *Problem) checkExact(samples []mesh.Point) error {
	eq := &equation.Equation{Domain: p.bounds()}
	for i, x := range samples {
		if err := eq.CheckFinite("exact", x[0], x[1], equation.Func(p.Exact)); err != nil {
			return err
		}
		const instants = 7 // the points take the middles of so many parts of the time in turn
		s := law.State{X: x[0], Y: x[1], T: p.Time.At(float64(2*(i%instants)+1-instants) / instants)}
		if u := p.ExactTerm.At(s); !num.Finite(u) {
			return inputErrorf("exact", "is %g at %s and t = %.6g", u, eq.Place(s.X, s.Y), s.T)
		}
	}
	return nil
}

// bounds returns the domain, or the box that holds its shape.
func (p *Problem) bounds() mesh.Box {
	if p.Shape != nil {
		return p.Shape.Bounds()
	}
	return p.Domain
}

// Atlas divides the domain in space into patches, from its shape alone.
func (p *Problem) Atlas() (*mesh.Atlas, error) {
	switch {
	case p.Shape == nil:
		return mesh.BoxAtlas(p.Domain), nil
	case p.Shape.Atlas != nil:
		return p.Shape.Atlas, nil
	}
	return patches.Divide(p.Shape, nil, nil)
}

// checkShape refuses what is wrong with the domain and with the numbers of components. It evaluates no function.
func (p *Problem) checkShape() error {
	switch {
	case p.Shape != nil && (p.Domain != nil || len(p.Boundary) > 0):
		return inputErrorf("domain", "a problem with a Shape takes neither Domain nor Boundary; give its conditions in Named")
	case p.Shape != nil && p.Shape.Atlas == nil && len(p.Shape.Loops) == 0:
		return inputErrorf("domain", "the Shape is empty; make it with mesh.NewShape")
	case p.Shape == nil && len(p.Named) > 0:
		return inputErrorf("boundary", "Named is for a Shape; give the conditions of a Domain in Boundary")
	}
	dim := len(p.bounds())
	if dim < 1 || dim > 2 {
		return inputErrorf("domain", "has %d axes; give x, or x and y", dim)
	}
	for k, iv := range p.bounds() {
		if err := checkAxis(rune("xy"[k]), iv); err != nil {
			return err
		}
	}
	if err := cmp.Or(p.checkTerms(dim), p.checkTime()); err != nil {
		return err
	}
	if len(p.ExactGrad) != 0 && len(p.ExactGrad) != dim {
		return inputErrorf("exact", "its gradient has %d components, but the domain has %d axes", len(p.ExactGrad), dim)
	}
	for side := range p.Boundary {
		if side < 0 || side.Axis() >= dim {
			return inputErrorf("boundary", "names a side that a domain with %d axes does not have", dim)
		}
	}
	return nil
}

// checkAxis refuses an interval of x, y or t that float64 cannot resolve.
func checkAxis(name rune, iv mesh.Interval) error {
	const (
		shortest, longest = 1e-50, 1e50 // so that powers of a length stay within the range of float64
		leastFloats       = 1e7         // so that a point is known to seven digits of the length
	)
	switch {
	case !num.Finite(iv.Len()) || iv.Len() <= 0:
		return inputErrorf("domain", "%c runs from %g to %g; give two finite bounds, the smaller first", name, iv.Min, iv.Max)
	case iv.Len() < shortest || iv.Len() > longest:
		return inputErrorf("domain", "%c has length %g; use units in which it lies between 1e-50 and 1e50", name, iv.Len())
	case iv.Len() < leastFloats*iv.Spacing():
		return inputErrorf("domain", "%c is too short for float64 so far from 0; move the origin to the domain", name)
	}
	return nil
}

// checkTerms refuses terms that do not suit the domain's dimension or its symmetry.
func (p *Problem) checkTerms(dim int) error {
	const rounding = 1e-12 // of the largest radius
	radii := p.bounds()[0]
	switch {
	case !num.Finite(p.Eps) || p.Eps < 0:
		return inputErrorf("eps", "is %g; it must be finite and not negative", p.Eps)
	case len(p.Terms.K) > 2*dim-1:
		return inputErrorf("eps", "has %d entries, but a domain with %d axes takes at most %d", len(p.Terms.K), dim, 2*dim-1)
	case p.Symmetry < law.Planar || p.Symmetry > law.Spherical:
		return inputErrorf("symmetry", "is none of Planar, Cylindrical and Spherical")
	case p.Symmetry == law.Spherical && dim == 2:
		return inputErrorf("symmetry", "spherical needs a domain in x alone; for a body of revolution take cylindrical")
	case p.Symmetry != law.Planar && radii.Min < -rounding*radii.Max:
		return inputErrorf("symmetry", "x is the radius, and the domain reaches x = %g; keep only the half with x ≥ 0", radii.Min)
	}
	for i, n := range []int{len(p.B), len(p.Terms.B), len(p.Terms.Flux)} {
		if n != 0 && n != dim {
			return inputErrorf([]string{"b", "b", "flux"}[i], "has %d components, but the domain has %d axes", n, dim)
		}
	}
	return nil
}
