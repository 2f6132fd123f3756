package vpinn

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/trial"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/elements"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/equation"
)

// inTime turns the outcome on the stretched plane of a window, whose equation is eq, into one of x and t.
func (o *outcome) inTime(eq *equation.Equation, window mesh.Interval) *outcome {
	plane, stretch := o.Result, eq.Stretch
	modelOf := func(m *Model) *Model {
		return windowsModel(m.Design, eq.Given.Domain, []Window{{Time: window, Plane: m, Stretch: stretch}})
	}
	res := &Result{Record: plane.Record, Model: modelOf(plane.Model), History: plane.History}
	w := res.Windows[0]
	res.Time = window
	res.WindowCount = 1
	res.Mesh = w.cellsInTime(plane.Mesh)
	res.Lattices = func() []mesh.Lattice { return w.latticesInTime(plane.Lattices()) }
	res.WorstAt = []float64{plane.WorstAt[0], plane.WorstAt[1] / stretch}
	res.ResidualL2 = 0
	res.Excluded = nil
	for _, disc := range plane.Excluded {
		centre := []float64{disc.Centre[0], disc.Centre[1] / stretch}
		res.Excluded = append(res.Excluded, Disc{Centre: centre, Radius: disc.Radius, Duration: disc.Radius / stretch})
	}
	res.ResidualAt = func(at mesh.Points) []float64 { return plane.ResidualAt(stretched(at, stretch)) }
	if plane.TauAt != nil {
		res.TauAt = func(at mesh.Points) []float64 { return plane.TauAt(stretched(at, stretch)) }
	}
	out := &outcome{Result: res, measure: o.measure, obstacle: o.obstacle, rows: o.rows, referenceCells: o.referenceCells}
	for _, m := range o.nearby {
		out.nearby = append(out.nearby, modelOf(m))
	}
	return out
}

func windowsOf(solved []*outcome) (windows []Window) {
	for _, part := range solved {
		windows = append(windows, part.Windows...)
	}
	return windows
}

// join returns the outcome of all windows, checked against a reference for the whole time.
func (p *planeMarcher) join(parts []*outcome) (*outcome, error) {
	j := p.job
	defer j.log.countChecking(time.Now())
	res := joinedResult(j.eq.Given.Domain, parts)
	extremes, last := mesh.Interval{Min: res.Min, Max: res.Max}, parts[len(parts)-1]
	isWhole := last.Time.Max >= j.eq.Given.Time.Max
	e := &elements.Evolution{Range: extremes}
	if isWhole {
		var err error
		e, err = p.reference.check(j.ctx, checkedFunction{u: res.on(j.settings.Threads), lattices: res.Lattices()})
		if err != nil {
			return nil, err
		}
	} else {
		e.Why = strings.TrimSpace(fmt.Sprintf("The solve ends at t = %.6g. %s", last.Time.Max, last.Advice))
	}
	for _, part := range parts { // whose own checks have searched for their peaks
		if part.absoluteError() > e.Error {
			e.Error = part.absoluteError()
			e.At, e.T = mesh.Point{part.WorstAt[0]}, part.WorstAt[1]
		}
	}
	out := &outcome{Result: res}
	out.assessInTime(j.eq, e, j.settings.Tol)
	res.Min, res.Max = extremes.Min, extremes.Max
	if !isWhole {
		out.obstacle = obstacleResolution
		if last.Verdict == Failed {
			out.obstacle = last.obstacle
		}
	}
	switch {
	case res.Verdict == Converged:
		res.Stop = stopTolerance
	case res.Stop == stopTolerance || !isWhole && last.Verdict != Failed: // no window is to blame
		res.Stop = cmp.Or(p.limitReached(), stopStalled)
	}
	cellsAt := func(t float64) *trial.Piecewise { return parts[res.windowAt(t)].referenceCells }
	out.measure = func(problem *Problem) (*Errors, error) { return j.measureInTime(problem, res, cellsAt) }
	return out, nil
}

// explainUnsolved follows a failure on a plane that has no solution. That tells nothing of when the solution
// ceases to exist, so the advice becomes that of elements which march there, if they end early too.
func (p *planeMarcher) explainUnsolved(out *outcome) error {
	defer p.job.log.countChecking(time.Now())
	if err := p.reference.begin(p.job.ctx); err != nil {
		return err
	}
	if e := p.reference.evolution; e.Why != "" && e.Stop == stopStalled {
		out.Advice = e.Why
	}
	return nil
}

// joinedResult returns the result of windows that were solved one by one. Of its assessment only the range is of them all.
func joinedResult(space mesh.Box, parts []*outcome) *Result {
	m := windowsModel(parts[0].Design, space, windowsOf(parts))
	res := &Result{Record: parts[0].Record, Model: m}
	res.Time = m.timeCovered()
	for _, part := range parts[1:] {
		res.Quad = max(res.Quad, part.Quad)
		res.Tests = max(res.Tests, part.Tests)
		res.Degree = max(res.Degree, part.Degree)
		res.Loss += part.Loss
		res.Min, res.Max = min(res.Min, part.Min), max(res.Max, part.Max)
		if part.BC != res.BC {
			res.BC = "mixed"
		}
		if part.Stop != stopTolerance {
			res.Stop = part.Stop
		}
	}
	var lattices []func() []mesh.Lattice
	var residuals, taus []func(mesh.Points) []float64
	for _, part := range parts {
		res.Mesh = append(res.Mesh, part.Mesh...)
		lattices = append(lattices, part.Lattices)
		residuals = append(residuals, part.ResidualAt)
		taus = append(taus, part.TauAt)
	}
	res.CellCount = len(res.Mesh)
	res.Lattices = func() (all []mesh.Lattice) {
		for _, ofWindow := range lattices {
			all = append(all, ofWindow()...)
		}
		return all
	}
	res.ResidualAt = m.byWindow(residuals)
	if parts[0].TauAt != nil {
		res.TauAt = m.byWindow(taus)
	}
	return res
}

// byWindow joins fields, one for each of a model's windows, into one for all its time.
func (m *Model) byWindow(fields []func(mesh.Points) []float64) func(mesh.Points) []float64 {
	return func(at mesh.Points) []float64 {
		values := make([]float64, at.Len())
		for i, points := range m.pointsByWindow(at) {
			if len(points) == 0 {
				continue
			}
			for k, v := range fields[i](subset(at, points)) {
				values[points[k]] = v
			}
		}
		return values
	}
}
