package figure

import (
	"slices"
	"sync"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"

	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/trial"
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
	const wideAspect = 1.3 // a wider domain gets three snapshots in place of five
	frame := views(newRegion(r.Patches()), nil)[0]
	steps := 4
	if frame.size.X > wideAspect*frame.size.Y {
		steps = 2
	}
	frame.size = frame.size.Scale(min(rowWidth/vg.Length(steps+1)/frame.size.X, 1))
	frame.plane = sync.OnceValue(frame.raster)
	row := func(times []float64) (shown []view) {
		for i, t := range times {
			v := frame
			v.title = r.timeLabel(t)
			v.instant = &t
			if i > 0 {
				v.axes = []axis{v.axes[0], v.axes[1].unlabelled(v.size.Y)}
			}
			shown = append(shown, v)
		}
		return shown
	}
	times := sampling.Times(r.Time, steps)
	// The error leaves out the start, where that of rough initial data would take up the whole colour scale.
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

// profiles returns the solution at six evenly spaced times.
func (r *run) profiles() (all []profile) {
	const steps = 5
	times := sampling.Times(r.Time, steps)
	for i, x := range sampling.ProfileNodes(r.Result, times) {
		at := sampling.At(mesh.Scatter(x), times[i])
		all = append(all, profile{times[i], at, r.Eval(at, trial.Gradients)})
	}
	return all
}

// profilesPage shows u against x at several times.
func (r *run) profilesPage(profiles []profile, views []view) page {
	u := r.solution()
	var computed, exact []curve
	for i, p := range profiles {
		curves := u.curves(p.at.Coord[0], p.at, r.timeLabel(p.t), i)
		computed = append(computed, curves[0])
		exact = append(exact, curves[1:]...)
	}
	curves := slices.Concat(computed, exact)
	y := u.curveAxis(curves)
	p := page{title: r.title("profiles"), legend: curves[:min(len(computed)+1, len(curves))]} // one key for all exact curves
	for _, v := range views {
		if len(views) == 1 {
			v.size = chartSize
		}
		p.panels = append(p.panels, v.curvePanel(y, curves))
	}
	return p
}
