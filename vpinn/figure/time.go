package figure

import (
	"fmt"
	"math"
	"slices"
	"sync"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"

	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/trial"
	"github.com/hpvpinn/hpvpinn/vpinn"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/sampling"
)

// planePlans returns the pictures of a solution in x and t.
func (r *run) planePlans() []plan {
	profiles := r.profiles()
	layers := standingLayers(r.Domain[0], profiles)
	shown := views(region{domain: r.Domain, inTime: true}, layers)
	return append(r.commonPlans(shown, shown, nil), plan{"profiles", func() page {
		return r.profilesPage(profiles, views(region{domain: r.Domain[:1]}, layers))
	}})
}

// snapshotPlans returns the pictures of a solution in x, y and t.
func (r *run) snapshotPlans() []plan {
	const rowWidth vg.Length = 540
	frame, steps := views(newRegion(r.Patches()), nil)[0], 4
	if frame.size.X > 1.3*frame.size.Y {
		steps = 2
	}
	frame.size = frame.size.Scale(min(rowWidth/vg.Length(steps+1)/frame.size.X, 1))
	times, plane := sampling.Times(r.Time, steps), sync.OnceValue(frame.raster)
	row := func(times []float64) (shown []view) {
		for i, t := range times {
			v := frame
			v.title, v.instant, v.plane = r.timeLabel(t), &t, plane
			if i > 0 {
				v.axes = []axis{v.axes[0], v.axes[1].unlabelled(v.size.Y)}
			}
			shown = append(shown, v)
		}
		return shown
	}
	// The error of rough initial data would take up the whole colour scale.
	return r.commonPlans(row(times), row(times[1:]), nil)
}

func (r *run) timeLabel(t float64) string { return "t = " + coordinate(t, r.Time) }

// unlabelled returns a vertical axis with its marks alone, for a panel that repeats its neighbour's.
func (a axis) unlabelled(length vg.Length) axis {
	ticks := a.verticalMarks(length)
	for i := range ticks {
		ticks[i].Label = ""
	}
	return axis{place: a.place, ticks: [][]plot.Tick{ticks}}
}

// profile is a solution in x and t at one time.
type profile struct {
	t  float64
	at mesh.Points
	*trial.Jet
}

func (r *run) profiles() (all []profile) {
	const steps = 5
	times := sampling.Times(r.Time, steps)
	for i, x := range sampling.ProfileNodes(r.Result, times) {
		at := sampling.At(mesh.Scatter(x), times[i])
		all = append(all, profile{times[i], at, r.Eval(at, trial.Gradients)})
	}
	return all
}

// standingLayers returns the places, at the ends and where it is steepest, at which a layer may stay
// while time goes on. Each has the width in which its slope would cover the range of u.
func standingLayers(span mesh.Interval, profiles []profile) (layers []vpinn.Layer) {
	var values [][]float64
	for _, p := range profiles {
		values = append(values, p.U)
	}
	lo, hi := extent(false, values...)
	if hi-lo <= 1e-9*max(-lo, hi) { // the slopes are rounding noise
		return nil
	}
	layerAt := func(p profile, i int) vpinn.Layer {
		return vpinn.Layer{At: p.at.Coord[0][i], Width: (hi - lo) / math.Abs(p.Grad[0][i])}
	}
	ends := []vpinn.Layer{{Width: math.Inf(1)}, {Width: math.Inf(1)}}
	var steepest []vpinn.Layer
	for _, p := range profiles[1:] {
		for side, i := range []int{0, len(p.U) - 1} {
			if l := layerAt(p, i); l.Width < ends[side].Width {
				ends[side] = l
			}
		}
		inner := vpinn.Layer{Width: math.Inf(1)}
		for i := range p.U {
			if l := layerAt(p, i); l.Width < inner.Width && min(l.At-span.Min, span.Max-l.At) > layerWidths*l.Width {
				inner = l
			}
		}
		steepest = append(steepest, inner)
	}
	layers = slices.DeleteFunc(ends, func(l vpinn.Layer) bool { return !(l.Width < span.Len()) })
	last, before := steepest[len(steepest)-1], steepest[len(steepest)-2]
	if last.Width < span.Len() && math.Abs(last.At-before.At) < last.Width {
		unit := math.Pow10(int(math.Floor(math.Log10(last.Width))))
		last.At = unit * math.Round(last.At/unit)
		layers = append(layers, last)
	}
	return layers
}

// profilesPage shows u against x at several times.
func (r *run) profilesPage(profiles []profile, views []view) page {
	u := r.solution()
	var computed, exact []curve
	for i, p := range profiles {
		curves := u.curves(p.at.Coord[0], p.at, r.timeLabel(p.t), i)
		computed, exact = append(computed, curves[0]), append(exact, curves[1:]...)
	}
	curves := slices.Concat(computed, exact)
	p, y := page{title: r.title("profiles"), legend: curves[:min(len(computed)+1, len(curves))]}, u.curveAxis(curves)
	for _, v := range views {
		if len(views) == 1 {
			v.size = chartSize
		}
		shown := curvePanel(v.axes[0], y, v.size, curves)
		shown.title = v.title
		p.panels = append(p.panels, shown)
	}
	return p
}

// marchPage shows the estimate against the time reached, with a line for each pass through the time.
func (r *run) marchPage() page {
	chart, reached := Chart{Title: r.title("estimate in time"), XLabel: "t", YLabel: "estimated relative error up to t", LogY: true}, math.Inf(1)
	for _, step := range r.History {
		if step.Time == nil {
			continue
		}
		if *step.Time <= reached {
			chart.Series = append(chart.Series, Series{Label: fmt.Sprint("pass ", len(chart.Series)+1), Line: true, Markers: len(r.History) <= fewSteps})
		}
		s := &chart.Series[len(chart.Series)-1]
		s.X, s.Y, reached = append(s.X, *step.Time), append(s.Y, step.Estimate), *step.Time
	}
	for i := range chart.Series {
		if s := &chart.Series[i]; len(s.X) == 1 { // the estimate of a lone window holds from the start
			s.X, s.Y = []float64{r.Time.Min, s.X[0]}, []float64{s.Y[0], s.Y[0]}
		}
	}
	if len(chart.Series) == 1 {
		chart.Series[0].Label = ""
	}
	return chart.page()
}
