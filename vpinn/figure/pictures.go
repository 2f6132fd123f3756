// Package figure draws the pictures of a solve, and line charts, as PNG, SVG or PDF.
//
// Start at [Pictures], which lists the pages that a result has data for, or at [Chart].
// A page is a row of framed panels. A field is a function on the domain, and a view is one way
// to lay the domain on a panel: as it is, stretched into its layers, or at one instant.
//
// Frames and ticks are drawn here, on the canvases of gonum/plot, so that a panel keeps the
// shape of the domain and an axis can be stretched into a layer.
package figure

import (
	"cmp"
	"fmt"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
	"gonum.org/v1/plot/vg/draw"

	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/trial"
	"github.com/hpvpinn/hpvpinn/vpinn"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/sampling"
)

// Picture is the name and content of an image file.
type Picture = struct {
	Name string
	Data []byte
}

// Style says how to draw the pictures of a result.
type Style struct {
	Format string // one of the Formats, or empty for the first
	// LogScale shows |u| on a logarithmic scale, so that a faint plume can be seen.
	LogScale bool
	// Title is what the pictures call the problem, in place of the result's Case.
	Title string
}

// mostAtOnce limits the pictures that are drawn in parallel, since each holds a canvas of some 10 MB.
const mostAtOnce = 4

// failedWarning heads every picture of a failed solve, since a picture is passed on without its record.
const failedWarning = "This solve failed; do not rely on the picture"

// Pictures draws every picture that the result has data for.
func Pictures(problem *vpinn.Problem, res *vpinn.Result, style Style) ([]Picture, error) {
	r := &run{Result: res, name: cmp.Or(style.Title, res.Case), exact: sampling.Exact(problem), isLog: style.LogScale}
	r.epsVaries = len(problem.Terms.K) > 0
	format := cmp.Or(style.Format, Formats()[0])
	plans := append(r.plans(), r.reportPlans(problem.Report)...)
	pictures := make([]Picture, len(plans))
	var group errgroup.Group
	group.SetLimit(min(runtime.GOMAXPROCS(0), mostAtOnce))
	for i, plan := range plans {
		group.Go(func() (err error) {
			p := plan.page()
			if res.Verdict == vpinn.Failed {
				p.warning = failedWarning
			}
			pictures[i], err = p.picture(plan.name, format)
			return err
		})
	}
	return pictures, group.Wait()
}

// run is a result with what its pictures need besides. Drawing does not change it.
type run struct {
	*vpinn.Result
	name  string                      // of the problem, in titles
	exact func(mesh.Points) []float64 // nil if it is not known
	isLog bool                        // u is shown on a logarithmic scale
	// epsVaries says that K depends on the point or the direction, so that the result's Eps is only its largest value.
	epsVaries bool
}

// plan is a picture that is not yet drawn.
type plan struct {
	name string
	page func() page
}

// plans returns the pictures of the solution, its error and its mesh.
func (r *run) plans() []plan {
	switch {
	case len(r.Domain) == 3:
		return r.snapshotPlans()
	case r.IsUnsteady():
		return r.planePlans()
	}
	var crossings []vpinn.Crossing
	if r.Crossings != nil {
		crossings = r.Crossings()
	}
	var cuts []cut // those with pins come first, so that the pins count from 1
	for _, crossing := range crossings {
		cuts = append(cuts, r.crossingCut(crossing))
	}
	for _, layer := range r.Layers {
		cuts = append(cuts, r.layerCut(layer))
	}
	shown := views(newRegion(r.Patches()), slices.Concat(r.Layers, r.flatWalls(crossings)))
	return r.commonPlans(shown, shown, cuts)
}

// commonPlans returns the pictures that any kind of result has. The error or the residual has the views ofDefect.
func (r *run) commonPlans(shown, ofDefect []view, cuts []cut) (plans []plan) {
	fieldPlan := func(name, title string, f field, shown []view) plan {
		return plan{name, func() page { return f.page(r.title(title), shown) }}
	}
	plans = append(plans, plan{"solution", func() page { return r.solutionPage(shown, cuts) }})
	if r.exact != nil {
		plans = append(plans, fieldPlan("error", "error", r.defect(), ofDefect))
	} else if r.ResidualAt != nil {
		plans = append(plans, fieldPlan("residual", "residual", r.defect(), ofDefect))
	}
	if r.TauAt != nil {
		tau := field{label: "τ", at: r.TauAt, magnitude: len(r.Domain) == 1}
		plans = append(plans, fieldPlan("tau", "learned τ", tau, shown))
	}
	for i, c := range cuts {
		plans = append(plans, plan{fmt.Sprintf("layer-%d", i+1), func() page { return r.cutPage(c) }})
	}
	if len(r.History) > 0 {
		plans = append(plans, plan{"history", r.historyPage})
	}
	if len(r.Mesh) > 0 {
		plans = append(plans, plan{"mesh", func() page { return r.meshPage(shown) }})
	}
	return plans
}

// title returns a heading such as "outflow, ε = 1e-8: solution".
func (r *run) title(subject string) string {
	relation := "="
	if r.epsVaries {
		relation = "up to"
	}
	return strings.TrimPrefix(fmt.Sprintf("%s, ε %s %s: %s", r.name, relation, Number(r.Eps, 4), subject), ", ")
}

// solutionPage shows u, with a numbered pin on each cut. The last cuts cross the Layers, and need none:
// their titles say where they are.
func (r *run) solutionPage(views []view, cuts []cut) page {
	p := r.solution().page(r.title("solution"), views)
	pinned := cuts[:max(len(cuts)-len(r.Layers), 0)]
	drawField := p.panels[0].content
	p.panels[0].content = func(c draw.Canvas, x, y axis) {
		drawField(c, x, y)
		for i, line := range pinned {
			line.mark(c, x, y, i+1)
		}
	}
	if len(pinned) > 0 {
		p.title += ", with the cuts numbered"
	}
	return p
}

func (r *run) solution() field {
	values := func(at mesh.Points) []float64 { return r.Eval(at, trial.Values).U }
	u := field{label: "u", at: values, exact: r.exact, isSolution: true}
	if r.isLog {
		u.label = "|u|"
		u.magnitude = true
	}
	return u
}

// defect returns the error if it is known, and otherwise the residual.
func (r *run) defect() field {
	if r.exact == nil {
		return field{label: "|scaled residual|", at: r.ResidualAt, magnitude: true}
	}
	u := r.solution()
	return field{label: "|u − exact|", magnitude: true, at: func(at mesh.Points) []float64 {
		values := u.at(at)
		for i, exact := range u.exact(at) {
			values[i] -= exact
		}
		return values
	}}
}
