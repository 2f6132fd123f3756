package figure

import (
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot/vg/draw"

	"github.com/hpvpinn/hpvpinn/internal/num"
	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/vpinn"
)

// answerPlans returns the pictures of a report's cuts and histories, and of a fit.
func (r *run) answerPlans(report []vpinn.Quantity) (plans []plan) {
	for i, q := range report {
		if p := r.Profiles[q.Name]; p != nil {
			plans = append(plans, plan{q.Name, func() page { return r.profilePage(q.Name, p) }})
		}
		if r.QuantityHistory != nil {
			plans = append(plans, plan{"history-" + q.Name, func() page { return r.quantityPage(q.Name, i) }})
		}
	}
	if r.Data != nil {
		plans = append(plans, plan{"fit", r.fitPage})
	}
	return plans
}

// profilePage shows u along a cut, against the coordinate if only one changes.
func (r *run) profilePage(name string, p *vpinn.Profile) page {
	label, along := "distance", p.Along
	for k, axis := range axisNames {
		if first, last := p.At[0], p.At[len(p.At)-1]; first[1-k] == last[1-k] {
			label, along = axis, nil
			for _, x := range p.At {
				along = append(along, x[k])
			}
		}
	}
	u := r.solution()
	shown := newCurve(Series{X: along, Y: u.shown(slices.Clone(p.U)), Line: true}, 0)
	y, out := u.curveAxis([]curve{shown}), page{title: r.title(name)}
	span := mesh.Interval{Min: slices.Min(along), Max: slices.Max(along)}
	for _, v := range views(region{domain: mesh.Box{span}}, steepPlaces(along, p.U)) {
		v.axes[0].label = label
		out.panels = append(out.panels, curvePanel(v.axes[0], y, v.size, []curve{shown}))
		out.panels[len(out.panels)-1].title = v.title
	}
	return out
}

// steepPlaces returns the few steepest of a curve that lie apart, each with the width in which its slope would cover the curve's range.
func steepPlaces(x, u []float64) (layers []vpinn.Layer) {
	const most, leastRise, apart = 3, 0.01, 100 // the second of the range, between two points; the third in widths
	lo, hi := extent(false, u)
	ends := []float64{x[0], x[len(x)-1]}
	for len(layers) < most {
		best := vpinn.Layer{Width: math.Inf(1)}
		for i := 1; i < len(x); i++ {
			rise := math.Abs(u[i] - u[i-1])
			l := vpinn.Layer{At: x[i], Width: (hi - lo) * math.Abs(x[i]-x[i-1]) / rise}
			if rise > leastRise*(hi-lo) && 0 < l.Width && l.Width < best.Width && !slices.ContainsFunc(layers, func(o vpinn.Layer) bool { return math.Abs(o.At-l.At) < apart*l.Width }) {
				best = l
			}
		}
		if !num.Finite(best.Width) || hi-lo <= 1e-9*max(-lo, hi) {
			break
		}
		if i := slices.IndexFunc(ends, func(end float64) bool { return math.Abs(end-best.At) < layerWidths*best.Width }); i >= 0 {
			best.At = ends[i]
		}
		layers = append(layers, best)
	}
	return layers
}

func (r *run) quantityPage(name string, i int) page {
	s := Series{Line: true}
	for _, row := range r.QuantityHistory {
		if v := row.Values[i].Value; num.Finite(v) {
			s.X, s.Y = append(s.X, row.T), append(s.Y, v)
		}
	}
	return Chart{Title: r.title(name), XLabel: "t", YLabel: name, Series: []Series{s}}.page()
}

// fitPage shows the data beside the fit, and the misfit. If the points differ in one coordinate alone, both are
// drawn against that, and else against the fitted value.
func (r *run) fitPage() page {
	d := r.Data
	label, along, line := "fitted u", d.Fitted, Series{Label: "fit", Line: true}
	var varying []int
	for k, coord := range d.At.Coord {
		if slices.Min(coord) < slices.Max(coord) {
			varying = append(varying, k)
		}
	}
	if lo, hi := extent(false, d.Fitted); len(varying) != 1 {
		line.X, line.Y = []float64{lo, hi}, []float64{lo, hi}
	} else {
		label, along = r.Axes()[varying[0]], d.At.Coord[varying[0]]
		line.X, line.Y = r.through(varying[0])
	}
	data, misfit := Series{Label: "data", X: along, Y: d.Data, Markers: true}, Series{X: along, Markers: true}
	for i, u := range d.Data {
		if misfit.Y = append(misfit.Y, u-d.Fitted[i]); d.Sigma != nil {
			data.Low, data.High = append(data.Low, u-d.Sigma[i]), append(data.High, u+d.Sigma[i])
			misfit.Low, misfit.High = append(misfit.Low, misfit.Y[i]-d.Sigma[i]), append(misfit.High, misfit.Y[i]+d.Sigma[i])
		}
	}
	x := valueAxis(label, false, margin, along, line.X)
	zero := curve{Series: Series{X: []float64{slices.Min(line.X), slices.Max(line.X)}, Y: []float64{0, 0}, Line: true}, line: draw.LineStyle{Color: color.Black, Width: 0.6}}
	curves, residuals := []curve{newCurve(line, 0), newCurve(data, 1)}, newCurve(misfit, 1)
	curves[1].glyph.Shape, curves[1].glyph.Radius = draw.CircleGlyph{}, 1.8
	residuals.glyph = curves[1].glyph
	return page{title: r.title("the data and the fit"), legend: curves, panels: []panel{
		curvePanel(x, valueAxis("u", false, margin, line.Y, data.Y, data.Low, data.High), curveSize, curves),
		curvePanel(x, valueAxis("data − fit", false, margin, zero.Y, misfit.Y, misfit.Low, misfit.High), curveSize, []curve{zero, residuals}),
	}}
}

// through returns u along the axis on which the data's points differ. It is NaN outside the domain.
func (r *run) through(axis int) (x, u []float64) {
	at := r.Data.At.Coord
	x = mesh.Uniform(mesh.Interval{Min: slices.Min(at[axis]), Max: slices.Max(at[axis])}, curveSamples).With(at[axis]...)
	coord := make([][]float64, len(at))
	for k := range coord {
		coord[k] = slices.Repeat(at[k][:1], len(x))
	}
	coord[axis] = x
	line := mesh.Scatter(coord...)
	u = r.solution().at(line)
	for i := range u {
		if px, py := line.XY(i); r.Atlas != nil && !r.Atlas.Contains(mesh.Point{px, py}) {
			u[i] = math.NaN()
		}
	}
	return x, u
}
