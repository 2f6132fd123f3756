package figure

import (
	"bytes"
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

func (p page) picture(name, format string) (Picture, error) {
	var out bytes.Buffer
	err := p.render(&out, format)
	return Picture{Name: name + "." + format, Data: out.Bytes()}, err
}

// Style says how to draw the pictures of a result.
type Style struct {
	Format string // one of the Formats, or empty for the first
	// LogScale shows |u| on a logarithmic scale, so that a faint plume can be seen.
	LogScale bool
	// Title is what the pictures call the problem, in place of the result's Case.
	Title string
}

// Pictures draws every picture that the result has data for.
func Pictures(problem *vpinn.Problem, res *vpinn.Result, style Style) ([]Picture, error) {
	r, format := &run{Result: res, exact: sampling.Exact(problem), isLog: style.LogScale}, cmp.Or(style.Format, Formats()[0])
	plans := append(r.plans(), r.answerPlans(problem.Report)...)
	pictures := make([]Picture, len(plans))
	var group errgroup.Group
	group.SetLimit(min(runtime.GOMAXPROCS(0), 4)) // each holds a canvas of some 10 MB
	for i, plan := range plans {
		group.Go(func() (err error) {
			pictures[i], err = plan.page().picture(plan.name, format)
			return err
		})
	}
	return pictures, group.Wait()
}

// run is a result with the exact solution, if that is known.
type run struct {
	*vpinn.Result
	exact func(mesh.Points) []float64
	isLog bool
}

// plan is a picture that is not yet drawn.
type plan struct {
	name string
	page func() page
}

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
	var cuts []cut
	for _, layer := range r.Layers {
		cuts = append(cuts, r.layerCut(layer))
	}
	for _, crossing := range crossings {
		cuts = append(cuts, r.crossingCut(crossing))
	}
	shown := views(newRegion(r.Patches()), slices.Concat(r.Layers, r.flatWalls(crossings)))
	return r.commonPlans(shown, shown, cuts)
}

// commonPlans returns the pictures that any kind of result has. The defect has views of its own.
func (r *run) commonPlans(shown, ofDefect []view, cuts []cut) (plans []plan) {
	addField := func(name, title string, f field, shown []view) {
		plans = append(plans, plan{name, func() page { return f.page(r.title(title), shown) }})
	}
	plans = append(plans, plan{"solution", func() page { return r.solutionPage(shown, cuts) }})
	if r.exact != nil {
		addField("error", "error", r.defect(), ofDefect)
	} else if r.ResidualAt != nil {
		addField("residual", "residual", r.defect(), ofDefect)
	}
	if r.TauAt != nil {
		addField("tau", "learned τ", field{label: "τ", at: r.TauAt, magnitude: len(r.Domain) == 1}, shown)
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
	return strings.TrimPrefix(fmt.Sprintf("%s, ε = %s: %s", r.Case, Number(r.Eps, 4), subject), ", ")
}

// solutionPage shows u, and pins the cuts after those of the Layers, whose titles place them well enough.
func (r *run) solutionPage(views []view, cuts []cut) page {
	p := r.solution().page(r.title("solution"), views)
	drawField := p.panels[0].content
	p.panels[0].content = func(c draw.Canvas, x, y axis) {
		drawField(c, x, y)
		for i := len(r.Layers); i < len(cuts); i++ {
			cuts[i].mark(c, x, y, i+1)
		}
	}
	if len(cuts) > len(r.Layers) {
		p.title += ", with the cuts numbered"
	}
	return p
}

func (r *run) solution() field {
	u := field{label: "u", at: func(at mesh.Points) []float64 { return r.Eval(at, trial.Values).U }, exact: r.exact, isSolution: true}
	if r.isLog {
		u.label, u.magnitude = "|u|", true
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

// Markers on more steps than this would hide the line.
const fewSteps = 40

func (r *run) historyPage() page {
	if r.History[0].Time != nil {
		return r.marchPage()
	}
	loss := Series{Label: "loss", Line: true, Markers: len(r.History) <= fewSteps}
	estimate := Series{Label: "estimated relative error", Line: true}
	for _, step := range r.History {
		loss.X, loss.Y = append(loss.X, float64(step.Iteration)), append(loss.Y, step.Loss)
		if step.Estimate > 0 {
			estimate.X, estimate.Y = append(estimate.X, float64(step.Iteration)), append(estimate.Y, step.Estimate)
		}
	}
	chart := Chart{Title: r.title("convergence"), XLabel: "iteration", YLabel: "loss", LogY: true, Series: []Series{loss}}
	if len(estimate.X) > 0 {
		estimate.Markers = len(estimate.X) <= fewSteps
		chart.YLabel, chart.Series = "loss, estimate", []Series{loss, estimate}
	}
	return chart.page()
}
