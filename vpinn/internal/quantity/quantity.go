package quantity

import (
	"context"
	"math"
	"slices"

	"github.com/hpvpinn/hpvpinn/internal/num"
	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/equation"
	"github.com/hpvpinn/hpvpinn/vpinn/law"
)

// Kind is that of a quantity.
type Kind int

// The kinds.
const (
	Flux Kind = iota + 1
	Integral
	Probe
	Cut
)

// Spec describes a quantity.
type Spec struct {
	Kind       Kind
	Boundaries []bool // by their place in the atlas; nil for an integral over the domain
	Integrand  law.Term
	Probes     equation.Probes // of the integrand, or nil
	From, To   mesh.Point      // a probe has only the first
}

// Report is the quantities of a problem.
type Report struct {
	Specs     []Spec
	Statement *equation.Statement
	Tol       float64 // for the quadrature
	Threads   int
	// Context ends the refinement of the quadrature, whose error then counts in the estimates.
	Context context.Context
}

// Reading is the value of a quantity at one instant, with the estimate of its error.
// The Value is infinite or NaN if it has none, and Note then says why.
type Reading struct {
	Value, Estimate float64
	// Scale is what the tolerance is a share of.
	Scale   float64
	Note    string
	Profile *Profile // of a cut
}

// Row is all quantities at one instant.
type Row struct {
	T        float64
	Readings []Reading
}

// Accuracy is what a check knows of the error of u.
type Accuracy struct {
	Error  float64 // the largest outside the discs
	Scale  float64 // of u over all times
	Shared float64 // the part of Error that two degrees have in common
	// Pollution is the error that singular points leave, over the difference of the two degrees.
	Pollution float64
	// Unsampled is the amount of the source that the cells do not resolve, weighed as Wall.Moments are.
	// It can pass through any boundary.
	Unsampled float64
	Discs     []Disc
}

// Disc is the neighbourhood of a singular point of u, which the estimate of u leaves out.
type Disc struct {
	At     mesh.Point
	Radius float64
	// Jump, if it has a length, is the range of the Dirichlet data, which jumps there.
	Jump mesh.Interval
	// Seam is the same for two discs that periodic sides join.
	Seam mesh.Point
	// IsBrief says that u has just jumped in time there, so that no flux is known.
	IsBrief bool
}

// discAt returns the first disc that holds a point, or is joined to one that does, or −1.
func (a *Accuracy) discAt(x mesh.Point) int {
	i := slices.IndexFunc(a.Discs, func(d Disc) bool { return d.At.Distance(x) < d.Radius })
	if i < 0 || a.Discs[i].Jump.Len() == 0 {
		return i
	}
	return slices.IndexFunc(a.Discs, func(d Disc) bool { return d.Jump.Len() > 0 && d.Seam == a.Discs[i].Seam })
}

// Read measures a solution of elements, and takes the estimates from its companion of another degree on the same cells.
func (r *Report) Read(own, other Field, a Accuracy) Row {
	values := own.values()
	scale := equation.ErrorScale(values.Min, values.Max) // of u at this instant
	row := Row{T: own.T}
	for i := range r.Specs {
		spec := &r.Specs[i]
		reading := Reading{Scale: a.Scale}
		switch spec.Kind {
		case Flux:
			reading = r.readFlux(spec, &own, &other, &a, scale)
		case Integral:
			reading = r.readIntegral(spec, &own, &other, &a, scale)
		case Probe:
			reading.Value = own.valueAt(spec.From)
			reading.Estimate = a.Error + own.displacement(spec.From)
			if a.discAt(spec.From) >= 0 {
				reading.Estimate += differenceNear(spec.From, &own, &other)
			}
		case Cut:
			reading.Profile, reading.Value = own.profile(spec.From, spec.To, own.crossings(spec.From, spec.To))
			reading.Estimate = max(a.Error, largestDifference(reading.Profile, &other, &a))
		}
		row.Readings = append(row.Readings, reading)
	}
	return row
}

// Against measures any function, and takes the estimates from a reference and its readings.
func (r *Report) Against(f, reference Field, known Row, a Accuracy) Row {
	row := Row{T: known.T}
	for i, reading := range known.Readings {
		spec := &r.Specs[i]
		var value, miss float64
		switch {
		case !num.Finite(reading.Value):
			row.Readings = append(row.Readings, reading)
			continue
		case spec.Kind == Probe:
			value = f.valueAt(spec.From)
		case spec.Kind == Cut:
			reading.Profile, value = f.profile(spec.From, spec.To, reference.crossings(spec.From, spec.To))
			miss = largestDifference(reading.Profile, &reference, &a)
		default:
			value = total(r.integrate(spec, &f, &a)).value
			reading.Note = whyNotFinite(value)
		}
		reading.Estimate += max(miss, math.Abs(value-reading.Value))
		reading.Value = value
		row.Readings = append(row.Readings, reading)
	}
	return row
}
