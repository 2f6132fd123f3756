package vpinn

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/hpvpinn/hpvpinn/internal/num"
	"github.com/hpvpinn/hpvpinn/internal/spelling"
	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/equation"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/quantity"
)

const (
	maxQuantities = 100
	maxNameLength = 64
)

// A quantity's name heads a column. That of a cut also names two files, so it must not be one that
// the result's other files have, or that Windows reserves.
var (
	quantityName = regexp.MustCompile(`^\pL[\pL\pN_-]*$`)
	fileName     = regexp.MustCompile(`(?i)^(solution|history|quantities|error|residual|mesh|tau|profiles|` +
		`fit|fit-residuals|layer-\d+|history-.*|con|nul|aux|prn)$`)
)

// report checks the problem's Report against its equation. It returns nil if there is none.
func (p *Problem) report(eq *equation.Equation) (*quantity.Report, error) {
	if len(p.Report) == 0 {
		return nil, nil
	}
	if len(p.Report) > maxQuantities {
		return nil, inputErrorf("report", "has %d quantities; the limit is %d", len(p.Report), maxQuantities)
	}
	r, space := &quantity.Report{Statement: eq.Given}, atlasOfSpace(eq)
	for i, q := range p.Report {
		spec, cause := q.spec(space)
		switch {
		case !quantityName.MatchString(q.Name) || len(q.Name) > maxNameLength:
			cause = fmt.Sprintf("a name is a letter and then letters, digits, _ or -, at most %d in all", maxNameLength)
		case slices.ContainsFunc(p.Report[:i], func(o Quantity) bool {
			return o.Name == q.Name || q.kind == quantity.Cut && strings.EqualFold(o.Name, q.Name)
		}):
			cause = "another quantity has that name; choose another"
		case q.kind == quantity.Cut && fileName.MatchString(q.Name):
			cause = "a cut is written to files of its name, and that one is taken; choose another"
		case !num.Finite(q.Factor):
			cause = "its factor is not finite"
		}
		if cause != "" {
			return nil, inputErrorf("report."+q.Name, "%s", cause)
		}
		r.Specs = append(r.Specs, spec)
	}
	return r, nil
}

// atlasOfSpace returns that of an equation's domain without the time.
func atlasOfSpace(eq *equation.Equation) *mesh.Atlas {
	if eq.Stretch > 0 {
		return mesh.BoxAtlas(eq.Given.Domain)
	}
	return eq.Atlas
}

// spec returns the quantity on an atlas of space, or what is wrong with it.
func (q Quantity) spec(space *mesh.Atlas) (spec quantity.Spec, cause string) {
	spec = quantity.Spec{Kind: q.kind, Integrand: q.integrand, Probes: q.Probes}
	names := slices.DeleteFunc(append(slices.Clone(space.Names), WholeBoundary), func(name string) bool { return name == "" })
	for _, name := range q.over {
		if !slices.Contains(names, name) {
			return spec, spelling.Unknown("boundary", name, names).Error()
		}
	}
	if len(q.over) > 0 {
		for _, name := range space.Names {
			spec.Boundaries = append(spec.Boundaries, slices.Contains(q.over, name) || slices.Contains(q.over, WholeBoundary))
		}
		spec.Boundaries = append(spec.Boundaries, false, false) // the plane of x and t has two more
	}
	ends := []*mesh.Point{&spec.From, &spec.To}
	for i, point := range q.points {
		if len(point) != len(space.Bounds) || !num.Finite(num.Largest(point)) {
			return spec, "a point needs one finite coordinate for each axis of space, and none for the time"
		}
		copy(ends[i][:], point)
	}
	switch {
	case q.kind == 0:
		return spec, "make it with FluxThrough, Integral, Probe or Cut"
	case q.kind == quantity.Flux && len(q.over) == 0:
		return spec, "name a boundary for the flux, or " + WholeBoundary
	case q.kind == quantity.Probe && !space.Contains(spec.From):
		return spec, "the point lies outside the domain"
	case q.kind == quantity.Cut && spec.From == spec.To:
		return spec, "the two ends of the cut are the same"
	case q.kind == quantity.Cut && !quantity.Meets(space, spec.From, spec.To):
		return spec, "the cut does not pass through the domain"
	}
	return spec, ""
}
