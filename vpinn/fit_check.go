package vpinn

import (
	"math"
	"slices"
	"time"

	"github.com/hpvpinn/hpvpinn/internal/num"
	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/equation"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/inverse"
)

// newFitter checks the input of Fit, and sets what follows from it.
func newFitter(in *Inverse, settings *Settings) (*fitter, error) {
	started := time.Now()
	if err := in.checkUnknowns(); err != nil {
		return nil, err
	}
	var starts []float64
	var positive []bool
	for _, u := range in.Unknowns {
		starts = append(starts, u.Start)
		positive = append(positive, u.Positive)
	}
	f := &fitter{in: in, coords: inverse.NewCoordinates(starts, positive)}
	p, eq, err := f.pose(f.coords.Start)
	if err != nil {
		return nil, err
	}
	f.first = eq
	if _, err := p.report(eq); err != nil {
		return nil, err
	}
	if f.plan, err = settings.plan(p); err != nil {
		return nil, err
	}
	if f.plan.Windows > 1 {
		return nil, inputErrorf("windows", "a trained space is fitted on one window; leave windows out")
	}
	if err := f.checkDomainIsFixed(); err != nil {
		return nil, err
	}
	f.log = newSolveLog(started, f.plan.Progress)
	f.weights, err = in.checkData(eq, f.plan.Tol)
	return f, err
}

func (in *Inverse) checkUnknowns() error {
	if in.Problem == nil || len(in.Unknowns) == 0 || len(in.Unknowns) > MaxUnknowns {
		return inputErrorf("unknown", "give a problem with 1 to %d unknowns", MaxUnknowns)
	}
	for k, u := range in.Unknowns {
		switch {
		case u.Name == "" || slices.ContainsFunc(in.Unknowns[:k], func(o Unknown) bool { return o.Name == u.Name }):
			return inputErrorf("unknown", "the name %q is empty, or stands twice", u.Name)
		case !num.Finite(u.Start):
			return inputErrorf("unknown", "%s starts at %g; give it a finite value", u.Name, u.Start)
		case u.Positive && u.Start <= 0:
			return inputErrorf("unknown", "%s starts at %g, and must be positive; give it a value above zero", u.Name, u.Start)
		}
	}
	return nil
}

// checkDomainIsFixed refuses an unknown that changes the domain or the time when it is moved a little.
func (f *fitter) checkDomainIsFixed() error {
	const ofSize = 1e-3
	for k, u := range f.in.Unknowns {
		z := slices.Clone(f.coords.Start)
		z[k] += ofSize * f.coords.Size(k, z)
		_, eq, err := f.pose(z)
		if err == nil && (eq.Given.Time != f.first.Given.Time || eq.Atlas != f.first.Atlas && !eq.Atlas.Covers(f.first.Atlas)) {
			return inputErrorf("unknown",
				"%s changes the domain or the time; only the terms, the conditions and the initial data can be fitted", u.Name)
		}
	}
	return nil
}

// checkData refuses data that is not of an equation's domain. It returns the weight of each value: 1/σ, or else 1.
func (in *Inverse) checkData(eq *equation.Equation, tol float64) (weights []float64, err error) {
	const largest = 1e100 // whose square is still finite when it is summed
	space, n := atlasOfSpace(eq), len(in.U)
	axes := len(space.Bounds)
	if eq.IsUnsteady() {
		axes++
	}
	isRagged := slices.ContainsFunc(in.At.Coord, func(c []float64) bool { return len(c) != n })
	switch {
	case n == 0 || n > MaxData:
		return nil, inputErrorf("data", "has %d values; give 1 to %d", n, MaxData)
	case len(in.At.Coord) != axes || isRagged || in.Sigma != nil && len(in.Sigma) != n:
		return nil, inputErrorf("data", "each value needs %d coordinates and, if any has one, a sigma", axes)
	}
	// No value counts as more exact than a solve is.
	leastSigma := min(tol, DefaultTol) * equation.ErrorScale(slices.Min(in.U), slices.Max(in.U))
	weights = slices.Repeat([]float64{1}, n)
	for i, u := range in.U {
		var x mesh.Point
		for k := range space.Bounds {
			x[k] = in.At.Coord[k][i]
		}
		if in.Sigma != nil {
			weights[i] = 1 / max(in.Sigma[i], leastSigma)
		}
		switch {
		case !(math.Abs(u) <= largest):
			return nil, inputErrorf("data", "value %d is %g; remove it, or use units in which it is below %g", i+1, u, largest)
		case in.Sigma != nil && !(in.Sigma[i] > 0 && in.Sigma[i] <= largest && weights[i] <= largest):
			return nil, inputErrorf("data", "the sigma of value %d is %g; give a positive standard deviation", i+1, in.Sigma[i])
		case !space.Contains(x) || eq.IsUnsteady() && !eq.Given.Time.Contains(in.At.Coord[axes-1][i]):
			return nil, inputErrorf("data", "point %d lies outside the domain or the time", i+1)
		}
	}
	return weights, nil
}
