package study

import (
	"maps"
	"math"

	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/vpinn/figure"
)

// mostOverlaid is the number of rows that a picture can tell apart.
const mostOverlaid = 14

// overlays returns, by name, the charts that have a curve for each run.
func (r *Report) overlays() map[string]figure.Chart {
	charts := map[string]figure.Chart{}
	rows := r.rows()
	if len(rows) > mostOverlaid {
		return charts
	}
	history := func(xLabel, yLabel string, pick func(historyPoint) (x, y float64)) figure.Chart {
		return figure.Chart{Title: r.title(), XLabel: xLabel, YLabel: yLabel, LogX: true, LogY: true, Series: r.histories(rows, pick)}
	}
	relL2 := columnNamed("rel_l2").title
	charts["history-steps"] = history("steps", relL2, func(p historyPoint) (x, y float64) { return float64(p.Step), p.RelL2 })
	charts["history-time"] = history("seconds", relL2, func(p historyPoint) (x, y float64) { return p.Seconds, p.RelL2 })
	charts["history-loss"] = history("steps", "loss", func(p historyPoint) (x, y float64) { return float64(p.Step), p.Loss })
	charts["cut"], charts["cut-error"] = r.cutCharts(rows)
	maps.DeleteFunc(charts, isEmpty)
	return charts
}

// histories returns a curve for each run, in the style of its row.
func (r *Report) histories(rows []row, pick func(historyPoint) (x, y float64)) (all []figure.Series) {
	for i, row := range rows {
		name := withFailures(caption(row[0].Settings, r.rowKeys()), row)
		for _, o := range row {
			s := figure.Series{Label: name, Line: true, Style: i + 1}
			for _, p := range o.curves.History {
				if x, y := pick(p); x > 0 && y > 0 {
					s.X, s.Y = append(s.X, x), append(s.Y, y)
				}
			}
			if len(s.X) > 0 {
				all = append(all, s)
				name = "" // the legend has the row once
			}
		}
	}
	return all
}

// cutCharts returns two charts of the first run of each row along the cut: u with the truth, and its error.
func (r *Report) cutCharts(rows []row) (ofU, ofError figure.Chart) {
	var profiles []*profile
	for _, row := range rows {
		if p := row[0].curves.Profile; p != nil {
			profiles = append(profiles, p)
		}
	}
	if profiles == nil {
		return ofU, ofError
	}
	x := newCutAxis(profiles)
	title := r.title() + ": a cut through the layer"
	ofU = figure.Chart{Title: title, XLabel: x.label, LogX: x.isLog, YLabel: "u"}
	ofError = figure.Chart{Title: title, XLabel: x.label, LogX: x.isLog, YLabel: "error", LogY: true}
	var truths []figure.Series // one for each problem
	drawn := map[string]bool{}
	for i, row := range rows {
		first := row[0]
		p := first.curves.Profile
		if p == nil {
			continue
		}
		style := figure.Series{Label: withFailures(caption(first.Settings, r.rowKeys()), row[:1]), Line: true, Style: i + 1}
		ofU.Series = append(ofU.Series, x.series(style, p.Along, p.U))
		ofError.Series = append(ofError.Series, x.series(style, p.Along, p.errors()))
		if problem := label(first.Settings, problemKeys(r.varying)); !drawn[problem] {
			drawn[problem] = true
			truths = append(truths, x.series(figure.Series{Line: true, IsTruth: true}, p.Along, p.Truth))
		}
	}
	truths[0].Label = "exact"
	if r.referenceEstimate() > 0 {
		truths[0].Label = "reference"
	}
	ofU.Series = append(ofU.Series, truths...)
	return ofU, ofError
}

// errors returns |u − truth|, raised to the rounding error so that a logarithmic axis can show it.
func (p *profile) errors() (all []float64) {
	const rounding = 1e-16
	span := finiteRange(p.Truth)
	for i, u := range p.U {
		all = append(all, max(math.Abs(u-p.Truth[i]), rounding*max(-span.Min, span.Max)))
	}
	return all
}

// cutAxis is the horizontal axis of the charts of a cut. It measures the distance from the origin,
// a place on the cut, and shows the distances from nearest to farthest in size.
type cutAxis struct {
	label             string
	isLog             bool
	origin            float64
	nearest, farthest float64
}

// newCutAxis chooses the axis by the layer of the first truth. Without a thin layer it shows the whole cut.
// A layer at an end is drawn against the logarithm of the distance from there, and any other is centred and magnified.
func newCutAxis(profiles []*profile) cutAxis {
	const (
		room     = 2.5  // widths of a layer: the room beside it, and the distance within which it is at an end
		flatPart = 0.01 // the share of a layer's width within which u hardly changes
	)
	thinnest, widest := math.Inf(1), 0.0
	for _, p := range profiles {
		layer, found := p.layerOf(p.Truth)
		if found {
			thinnest = min(thinnest, layer.Len())
		}
		own, _ := p.layerOf(p.U)
		widest = max(widest, layer.Len(), own.Len())
	}
	p := profiles[0]
	ends := mesh.Interval{Min: p.Along[0], Max: p.Along[len(p.Along)-1]}
	switch layer, found := p.layerOf(p.Truth); {
	case !found || room*layer.Len() > ends.Len()/2:
		return cutAxis{label: "distance along the cut", farthest: math.Inf(1)}
	case min(layer.Min-ends.Min, ends.Max-layer.Max) < room*layer.Len():
		end := ends.At(math.Copysign(1, layer.Mid()-ends.Mid()))
		nearest := flatPart * thinnest
		return cutAxis{label: "distance from the boundary", isLog: true, origin: end, nearest: nearest, farthest: math.Inf(1)}
	default:
		return cutAxis{label: "distance from the middle of the layer", origin: layer.Mid(), farthest: room * widest}
	}
}

// series returns s with those points of a curve along the cut that the axis shows.
func (a cutAxis) series(s figure.Series, along, values []float64) figure.Series {
	for i, at := range along {
		x := at - a.origin
		if a.isLog {
			x = math.Abs(x)
		}
		if a.nearest <= math.Abs(x) && math.Abs(x) <= a.farthest {
			s.X, s.Y = append(s.X, x), append(s.Y, values[i])
		}
	}
	return s
}
