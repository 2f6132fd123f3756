package quantity

import (
	"fmt"
	"math"
	"slices"

	"github.com/hpvpinn/hpvpinn/internal/num"
	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/trial"
	"github.com/hpvpinn/hpvpinn/vpinn/law"
)

func (f *Field) valueAt(x mesh.Point) float64 { return f.newSampler().valuesAt([]mesh.Point{x})[0] }

// displacement returns by how much u changes if a point is rounded, as 1 − 1e-8 is.
func (f *Field) displacement(x mesh.Point) (change float64) {
	for k, slope := range f.newSampler().eval([]mesh.Point{x}, nil, trial.Gradients).Grad[:f.dim()] {
		change += math.Abs(slope[0]*x[k]) * epsilon / 2
	}
	return change
}

// differenceNear returns a few times the largest difference of two fields on the cell of a point.
func differenceNear(x mesh.Point, own, other *Field) float64 {
	leaf, _ := own.Tree.Find(x)
	points := []mesh.Point{x}
	lattice := []float64{-0.998, -0.499, 0, 0.499, 0.998} // just inside the cell
	for _, s := range lattice {
		for _, t := range lattice {
			at, _ := own.Tree.Cell(leaf).At(mesh.Point{s, t})
			points = append(points, at)
		}
	}
	p := Profile{At: points, U: own.newSampler().valuesAt(points)}
	return slowMargin * largestDifference(&p, other, new(Accuracy))
}

// largestDifference returns that between a profile and another field outside the discs or, if
// it is more, a few times what their difference inside the discs can do to the mean.
func largestDifference(p *Profile, other *Field, a *Accuracy) (largest float64) {
	inDiscs, last := 0.0, len(p.At)-1
	for i, u := range other.newSampler().valuesAt(p.At) {
		switch d := math.Abs(u - p.U[i]); {
		case math.IsNaN(p.U[i]): // outside the domain
		case a.discAt(p.At[i]) < 0:
			largest = max(largest, d)
		default:
			inDiscs += d * (p.Along[min(i+1, last)] - p.Along[max(i-1, 0)]) / 2 / (p.Along[last] - p.Along[0])
		}
	}
	return max(largest, slowMargin*inDiscs)
}

// slowMargin is the error in a disc over the difference of two degrees, which converge slowly there.
const slowMargin = 3

// The estimate of a sum over cells or faces is the sum of the magnitudes by which the two degrees differ there, so
// that no chance cancellation hides an error. It is never below the relative error of u, which also counts the layers
// that both degrees miss.

const (
	epsilon = 0x1p-52
	// A quantity within so many estimates of zero is judged by the change that the whole of u could make in it.
	insignificant = 3
	// An integral below this share of that change is judged by that share. The rounding of u allows no more at the usual tolerance.
	faintest = 1e-7
)

// readIntegral returns an integral. scale is that of u at this instant.
func (r *Report) readIntegral(spec *Spec, own, other *Field, a *Accuracy, scale float64) Reading {
	const roundings = 4
	parts := r.integrate(spec, own, a)
	sum, difference := total(parts), 0.0
	others := parts
	if spec.Integrand.UsesU() && num.Finite(sum.value) {
		others = r.integrate(spec, other, a)
	}
	for i, part := range parts {
		difference += math.Abs(part.value - others[i].value)
	}
	least := min(num.Relative(a.Error, scale)*sum.magnitude, a.Error*sum.sensitivity)
	resolution := max((1+a.Pollution)*difference, least)
	reading := Reading{
		Value:    sum.value,
		Estimate: resolution + sum.err + sum.nonlinearity + a.Shared*sum.sensitivity + roundings*epsilon*sum.magnitude,
		Scale:    max(sum.magnitude, faintest*a.Scale*sum.sensitivity),
		Note:     whyNotFinite(sum.value),
	}
	if math.IsNaN(reading.Estimate) {
		reading.Estimate = sum.magnitude
	}
	if sum.magnitude <= insignificant*reading.Estimate && sum.nonlinearity <= a.Error*sum.sensitivity {
		reading.Scale = max(reading.Scale, a.Scale*sum.sensitivity)
	}
	return reading
}

func whyNotFinite(value float64) string {
	switch {
	case math.IsNaN(value):
		return "the integrand is not a number in some part, or has a pole of both signs; guard it, as in log(max(u, 1e-30))"
	case math.IsInf(value, 0):
		return "the integrand has a pole at which the integral diverges"
	}
	return ""
}

// readFlux returns the conserved flux of elements. scale is that of u at this instant.
func (r *Report) readFlux(spec *Spec, own, other *Field, a *Accuracy, scale float64) Reading {
	const ofWhole = 1e-3 // the share of the flux through the whole boundary by which a smaller one is judged
	var flux sum
	whole, outside := 0.0, 0.0
	inDiscs := make([]float64, len(a.Discs)) // the faces in a disc count as one, since their differences are large and cancel
	for i, w := range own.Walls {
		part := r.conserved(w)
		whole += part.magnitude
		if !spec.Boundaries[w.boundary(own)] {
			continue
		}
		flux.add(1, part)
		from, to := w.ends(own)
		difference := part.value - r.conserved(other.Walls[i]).value
		switch disc := a.discAt(from); {
		case disc >= 0 && a.Discs[disc].IsBrief:
			return Reading{Value: math.NaN(), Note: "u has just jumped on that boundary"}
		case disc >= 0 && disc == a.discAt(to):
			inDiscs[disc] += difference
		default:
			outside += math.Abs(difference)
		}
	}
	if reading, isSingular := r.singularFlux(spec, own, a); isSingular {
		return reading
	}
	difference := 0.0
	for _, d := range append(inDiscs, outside) {
		difference += math.Abs(d)
	}
	relative := func(err float64) float64 { return min(num.Relative(err, scale), 1) }
	resolution := max((1+a.Pollution)*difference, relative(a.Error)*flux.magnitude)
	unsampled := r.body(r.Statement.Domain[0].Max) * a.Unsampled
	reading := Reading{
		Value:    flux.value,
		Estimate: resolution + relative(a.Shared)*whole + flux.err + unsampled,
		Scale:    max(flux.magnitude, ofWhole*whole),
	}
	if flux.magnitude <= insignificant*reading.Estimate {
		reading.Scale = max(reading.Scale, a.Scale*flux.sensitivity)
	}
	return reading
}

// singularFlux returns the flux through a boundary that ends at a jump in the Dirichlet data. It goes as
// 1/distance there, out on the lower side and in on the higher, so only both sides together have a finite one.
func (r *Report) singularFlux(spec *Spec, f *Field, a *Accuracy) (reading Reading, isSingular bool) {
	for _, disc := range a.Discs {
		if disc.Jump.Len() <= 0 {
			continue
		}
		met := facesAt(disc, spec, f, a)
		if len(met) != 1 || !r.diffusesAt(disc, met[0].cell(f), f.T) {
			continue
		}
		infinity := math.Copysign(math.Inf(1), disc.Jump.Mid()-met[0].Trace[0])
		if !isSingular {
			isSingular = true
			reading.Value = infinity
			reading.Note = fmt.Sprintf("the boundary values jump at (%.6g, %.6g), where that boundary ends", disc.At[0], disc.At[1])
		} else if reading.Value != infinity {
			reading.Note += ", and another jump gives the opposite sign"
			break
		}
	}
	return reading, isSingular
}

// facesAt returns the faces of a quantity's boundaries that end at the centre of a disc, or of one that is joined to it.
func facesAt(disc Disc, spec *Spec, f *Field, a *Accuracy) (met []Wall) {
	for _, w := range f.Walls {
		from, to := w.ends(f)
		isEnd := func(d Disc) bool { return d.Seam == disc.Seam && (from == d.At || to == d.At) }
		if spec.Boundaries[w.boundary(f)] && slices.ContainsFunc(a.Discs, isEnd) {
			met = append(met, w)
		}
	}
	return met
}

// diffusesAt reports whether K keeps its size from the middle of a cell to the jump at its corner.
func (r *Report) diffusesAt(disc Disc, c mesh.Cell, t float64) bool {
	const near = 1e-6 // of the way
	middle, _ := c.At(mesh.Point{})
	least := func(x mesh.Point) float64 {
		k, _ := r.diffusion(law.State{X: x[0], Y: x[1], T: t, U: disc.Jump.Mid()}).Eigenvalues()
		return k
	}
	return least(between(disc.At, middle, near)) > least(middle)/2
}
