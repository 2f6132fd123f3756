package quantity

import (
	"math"

	"github.com/hpvpinn/hpvpinn/internal/kernel"
	"github.com/hpvpinn/hpvpinn/internal/num"
	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/trial"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/equation"
	"github.com/hpvpinn/hpvpinn/vpinn/law"
)

// integrator integrates one quantity of a field on one goroutine.
type integrator struct {
	report  *Report
	spec    *Spec
	field   *Field
	sampler *sampler
	step    float64 // the change of u by which the sensitivity is taken
	uError  float64 // the typical error of u

	samples int // taken in the present cell or face
	points  []mesh.Point
	places  []mesh.Place
}

func (r *Report) newIntegrator(spec *Spec, f *Field, a *Accuracy) *integrator {
	const (
		stepShare = 1e-3 // of the scale of u
		typical   = 0.1  // the error of u over its estimate, which is that of the worst point
		roundings = 4
	)
	return &integrator{
		report: r, spec: spec, field: f, sampler: f.newSampler(),
		step: stepShare * a.Scale, uError: max(typical*a.Error, roundings*epsilon*a.Scale),
	}
}

// integrate returns the part of each cell in an integral, or that of each face in one over the boundary or in a flux.
// A first pass takes one Gauss rule on each. That gives the size of the whole, to which a second refines them.
func (r *Report) integrate(spec *Spec, f *Field, a *Accuracy) []sum {
	leaves, walls := f.Tree.Leaves(), f.walls()
	parts := make([]sum, len(leaves))
	if spec.Boundaries != nil {
		parts = make([]sum, len(walls))
	}
	workers := make([]*integrator, r.Threads)
	pass := func(g goal) {
		kernel.Parallel(r.Threads, len(parts), func(worker, i int) {
			if workers[worker] == nil {
				workers[worker] = r.newIntegrator(spec, f, a)
			}
			in := workers[worker]
			in.samples = 0
			switch needed := g == (goal{}) || parts[i].err > max(g.absolute, g.relative*parts[i].magnitude); {
			case needed && spec.Boundaries == nil:
				parts[i] = in.cell(leaves[i], g)
			case needed:
				parts[i] = in.wall(walls[i], g)
			}
		})
	}
	pass(goal{})
	relative := r.quadratureTol(f.T)
	pass(goal{relative, relative * total(parts).magnitude / float64(len(parts))})
	return parts
}

// quadratureTol returns the relative error that the quadrature may have at a time.
func (r *Report) quadratureTol(t float64) float64 {
	const (
		ofTol, finest = 0.03, 1e-13 // the rest of the tolerance is for the error of u; rounding allows no better
		inHistory     = 1e-3        // only the last instant is held to the tolerance
	)
	tol := max(ofTol*r.Tol, finest)
	if whole := r.Statement.Time; t < whole.Max-sameInstant*whole.Len() {
		return max(tol, inHistory)
	}
	return tol
}

func (in *integrator) isSpent() bool {
	const mostSamples = 3 << 20 // enough for a jump along a curve to 1e-9
	return in.samples > mostSamples || in.report.Context.Err() != nil
}

// body returns the measure of the whole body for each unit of that of the domain, at the radius x.
func (r *Report) body(x float64) float64 {
	return [...]float64{law.Planar: 1, law.Cylindrical: 2 * math.Pi * x, law.Spherical: 4 * math.Pi * x * x}[r.Statement.Symmetry]
}

// density returns the integrand in a state, times a weight.
func (in *integrator) density(s law.State, weight float64) sum {
	const fewErrors = 30 // the typical error of u is a tenth of its estimate, so this is three estimates
	s.T = in.field.T
	weight *= in.report.body(s.X)
	at := func(shift float64) float64 {
		moved := s
		moved.U += shift
		return weight * in.spec.Integrand.At(moved)
	}
	value := at(0)
	if !in.spec.Integrand.UsesU() {
		return sum{value: value, magnitude: math.Abs(value)}
	}
	for _, multiple := range [...]float64{1, -1, fewErrors, -fewErrors} {
		if math.IsNaN(value) { // as for √u, where the error of u has made that negative
			value = at(multiple * in.uError)
		}
	}
	out := sum{value: value, magnitude: math.Abs(value), sensitivity: finiteSize((at(in.step) - value) / in.step)}
	if both := at(in.uError) + at(-in.uError); math.IsNaN(both) { // the integrand ends here
		far := 2 * fewErrors * in.uError
		out.nonlinearity = max(finiteSize(at(far)-value), finiteSize(at(-far)-value))
	} else {
		out.nonlinearity = finiteSize(both - 2*value)
	}
	return out
}

// finiteSize returns |v|, or zero if that is not finite.
func finiteSize(v float64) float64 {
	if !num.Finite(v) {
		return 0
	}
	return math.Abs(v)
}

// locate sets the points at some parameters on an axis of a cell, with the other parameter fixed.
// It returns the derivatives of the patch's map there.
func (in *integrator) locate(leaf, axis int, at []float64, other float64) []mesh.Jacobian {
	derivatives := make([]mesh.Jacobian, len(at))
	in.samples += len(at)
	in.points, in.places = in.points[:0], in.places[:0]
	for i, t := range at {
		var s, x mesh.Point
		s[axis], s[1-axis] = t, other
		x, derivatives[i] = in.field.Tree.Cell(leaf).Map.At(s)
		in.points, in.places = append(in.points, x), append(in.places, mesh.Place{Leaf: leaf, At: s})
	}
	return derivatives
}

// probes returns the way to search a region of a cell, whose extent along an axis is then given.
func (in *integrator) probes(leaf, axis int, region mesh.Region) func(mesh.Interval) []float64 {
	if in.spec.Probes == nil {
		return nil
	}
	var u func(mesh.Point) float64
	if in.spec.Integrand.UsesU() {
		var point [1]mesh.Point
		var place [1]mesh.Place
		u = func(s mesh.Point) float64 {
			if in.field.Walls == nil || in.field.height != nil { // elements need only the place
				point[0], _ = region.Patch.Map.At(s)
			}
			place[0] = mesh.Place{Leaf: leaf, At: s}
			return in.sampler.eval(point[:], place[:], trial.Values).U[0]
		}
	}
	return func(span mesh.Interval) (at []float64) {
		region.Lo[axis], region.Hi[axis] = span.Min, span.Max
		in.spec.Probes(region, in.field.T, u, func(s0, s1 float64) { at = append(at, mesh.Point{s0, s1}[axis]) })
		return compact(at, span)
	}
}

// spacingOf returns line.spacing for an axis of a cell. The parameters of a box are its coordinates, and lose no digit.
func spacingOf(c mesh.Cell, axis int) float64 {
	if c.Map == (mesh.Identity{}) {
		return 0
	}
	return c.Spacing[axis]
}

// cell integrates over a cell. In the plane that is the integral, along the first axis, of those along the second.
func (in *integrator) cell(leaf int, g goal) sum {
	const stricter = 0.1 // the inner integrals' errors are noise to the outer
	c := in.field.Tree.Cell(leaf)
	if len(c.Box) == 1 {
		return in.innerLine(leaf, 0).integral(c.Box[0], g)
	}
	inner := goal{stricter * g.relative, stricter * g.absolute / c.Box[0].Len()}
	region := mesh.Region{Patch: c.Patch, Lo: mesh.Point{1: c.Box[1].Min}, Hi: mesh.Point{1: c.Box[1].Max}}
	values := func(dst []sum, at []float64) {
		for i, first := range at {
			dst[i] = in.innerLine(leaf, first).integral(c.Box[1], inner)
		}
	}
	outer := line{values: values, probes: in.probes(leaf, 0, region), spacing: spacingOf(c, 0), isSpent: in.isSpent}
	return outer.integral(c.Box[0], g)
}

// innerLine returns the integrand along the last axis of a cell, with the other parameter fixed.
func (in *integrator) innerLine(leaf int, other float64) line {
	c := in.field.Tree.Cell(leaf)
	last := len(c.Box) - 1
	region := mesh.Region{Patch: c.Patch}
	region.Lo[1-last], region.Hi[1-last] = other, other
	values := func(dst []sum, at []float64) {
		derivatives := in.locate(leaf, last, at, other)
		for i, u := range in.evalAll(trial.Values).U {
			dst[i] = in.density(law.State{X: in.points[i][0], Y: in.points[i][1], U: u}, math.Abs(derivatives[i].Det()))
		}
	}
	return line{
		values: values, probes: in.probes(leaf, last, region), bisects: last > 0 && in.spec.Integrand.UsesU(),
		spacing: spacingOf(c, last), isSpent: in.isSpent,
	}
}

// evalAll returns u at the points that were located, however many they are.
func (in *integrator) evalAll(order trial.Order) *trial.Jet {
	if len(in.points) == 0 {
		return new(trial.Jet)
	}
	if len(in.points) <= trial.BatchSize {
		return in.sampler.eval(in.points, in.places, order)
	}
	all := new(trial.Jet) // only probes make so many, and a flux has none
	for i := 0; i < len(in.points); i += trial.BatchSize {
		end := min(i+trial.BatchSize, len(in.points))
		all.U = append(all.U, in.sampler.eval(in.points[i:end], in.places[i:end], trial.Values).U...)
	}
	return all
}

// wall returns the part of a face, which is zero if it is of another boundary.
func (in *integrator) wall(w Wall, g goal) sum {
	c, k := w.cell(in.field), w.Side.Axis()
	switch {
	case !in.spec.Boundaries[w.boundary(in.field)]:
		return sum{}
	case in.spec.Kind == Flux && w.Moments != nil:
		return in.report.conserved(w)
	}
	values := func(dst []sum, at []float64) {
		derivatives := in.locate(w.Leaf, 1-k, at, c.Box.Wall(w.Side))
		order := trial.Values
		if in.spec.Kind == Flux {
			order = trial.Gradients
		}
		u := in.evalAll(order)
		for i, t := range at {
			x, n := c.OnSide(w.Side, t)
			s := law.State{X: x[0], Y: x[1], T: in.field.T, U: u.U[i], NX: n[0], NY: n[1]}
			length := 1.0
			if len(c.Box) == 2 {
				length = math.Hypot(derivatives[i][0][1-k], derivatives[i][1][1-k])
			}
			if len(w.Trace) > 1 {
				s.U = series(w.Trace, w.Span.Ref(t))
			} else if w.Trace != nil {
				s.U = w.Trace[0]
			}
			if in.spec.Kind == Flux {
				flux := length * in.report.body(s.X) * in.report.flux(s, mesh.Point{u.Grad[0][i], u.Grad[len(c.Box)-1][i]})
				dst[i] = sum{value: flux, magnitude: math.Abs(flux)}
			} else {
				dst[i] = in.density(s, length)
			}
		}
	}
	if len(c.Box) == 1 {
		var point [1]sum
		values(point[:], []float64{0})
		return point[0]
	}
	probes := in.probes(w.Leaf, 1-k, c.Patch.Stretch(w.Side, w.Span))
	return line{values: values, probes: probes, spacing: spacingOf(c, 1-k), isSpent: in.isSpent}.integral(w.Span, g)
}

// conserved returns the flux of elements through a face. Its magnitude counts the part that changes sign along it too.
func (r *Report) conserved(w Wall) sum {
	body := r.body(r.Statement.Domain[0].Max)
	return sum{
		value: body * w.Moments[0], magnitude: body * num.Largest(w.Moments),
		sensitivity: body * w.Transport, err: body * w.Rounding,
	}
}

// diffusion returns K just inside the domain.
func (r *Report) diffusion(s law.State) equation.Tensor {
	given := r.Statement
	s.X = equation.Inside(given.Domain[0], s.X)
	if len(given.Domain) == 2 {
		s.Y = equation.Inside(given.Domain[1], s.Y)
	}
	var k [3]float64
	for i, term := range given.Terms.K {
		k[i] = term.At(s)
	}
	return (&equation.Law{IsTensor: len(given.Terms.K) > 1}).TensorOf(given.Eps, k[0], k[1], k[2])
}

// flux returns n·(−K∇u + F).
func (r *Report) flux(s law.State, slope mesh.Point) float64 {
	n := mesh.Point{s.NX, s.NY}
	flux := -n.Dot(r.diffusion(s).Times(slope))
	for k, term := range r.Statement.Terms.Flux {
		flux += n[k] * term.At(s)
	}
	return flux
}
