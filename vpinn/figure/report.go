package figure

import (
	"slices"

	"github.com/hpvpinn/hpvpinn/internal/num"
	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/vpinn"
)

// reportPlans returns the pictures of a report's cuts and histories, and of a fit.
func (r *run) reportPlans(report []vpinn.Quantity) (plans []plan) {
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
	first, last := p.At[0], p.At[len(p.At)-1]
	for k, axis := range axisNames {
		if first[1-k] == last[1-k] {
			label = axis
			along = nil
			for _, x := range p.At {
				along = append(along, x[k])
			}
		}
	}
	u := r.solution()
	curves := []curve{newCurve(Series{X: along, Y: u.shown(slices.Clone(p.U)), Line: true}, 0)}
	y := u.curveAxis(curves)
	out := page{title: r.title(name)}
	for _, v := range views(region{domain: mesh.Line(slices.Min(along), slices.Max(along))}, steepPlaces(along, p.U)) {
		v.axes[0].label = label
		out.panels = append(out.panels, v.curvePanel(y, curves))
	}
	return out
}

// quantityPage shows quantity i of the report against the time.
func (r *run) quantityPage(name string, i int) page {
	s := Series{Line: true}
	for _, row := range r.QuantityHistory {
		if v := row.Values[i].Value; num.Finite(v) {
			s.add(row.T, v)
		}
	}
	return Chart{Title: r.title(name), XLabel: "t", YLabel: name, Series: []Series{s}}.page()
}
