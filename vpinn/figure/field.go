package figure

import (
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/hpvpinn/hpvpinn/mesh"
)

const (
	samplesPerPoint = 2    // of a heat map, per typographic point: 144 to the inch
	curveSamples    = 1000 // along a curve
	// The decades below its peak that a logarithmic field shows.
	colourDecades, solutionDecades, curveDecades = 4, 6, 6
)

// field is a function on the domain.
type field struct {
	label string
	at    func(mesh.Points) []float64
	exact func(mesh.Points) []float64 // drawn over a curve; may be nil
	// magnitude says that |values| are shown, on a logarithmic scale.
	magnitude bool
	// isSolution gives it contour lines, and its own palette on any scale.
	isSolution bool
}

func (f field) values(at mesh.Points) []float64 { return f.shown(f.at(at)) }

// shown turns values into those that are drawn.
func (f field) shown(values []float64) []float64 {
	if f.magnitude {
		for i, v := range values {
			values[i] = math.Abs(v)
		}
	}
	return values
}

// axis returns a scale for the values. A logarithmic one spans at most so many
// decades, and leaves out the least hundredth of the values, which lie where the sign changes.
// Smaller values are raised to its floor in the lists themselves, and raised reports whether there were any.
func (f field) axis(margin float64, decades int, lists ...[]float64) (a axis, raised bool) {
	if !f.magnitude {
		return valueAxis(f.label, false, margin, lists...), false
	}
	positive := slices.DeleteFunc(slices.Concat(lists...), func(v float64) bool { return !drawable(v, true) })
	if len(positive) == 0 {
		return valueAxis(f.label, false, margin, lists...), false
	}
	floor := max(ranked(positive, len(positive)/100), slices.Max(positive)/math.Pow10(decades))
	for _, list := range lists {
		for i, v := range list {
			if v < floor {
				list[i] = floor
				raised = true
			}
		}
	}
	a = valueAxis(f.label, true, margin, lists...)
	if raised && margin > 0 { // so that a curve runs into the frame, and shows no false floor
		_, peak := extent(true, lists...)
		a = logAxis(f.label, floor, max(peak*math.Pow(peak/floor, margin), 2*floor))
	}
	return a, raised
}

// ranked returns the value that sorting would put at index k. For a small k it is much faster than sorting,
// since it keeps only the values that are among the least so far.
func ranked(values []float64, k int) float64 {
	least := make([]float64, 0, 2*(k+1))
	limit := math.Inf(1)
	for _, v := range values {
		if v >= limit {
			continue
		}
		least = append(least, v)
		if len(least) == cap(least) {
			slices.Sort(least)
			least = least[:k+1]
			limit = least[k]
		}
	}
	slices.Sort(least)
	return least[k]
}

// page draws the field in each view: as heat maps or, in one dimension, as curves.
func (f field) page(title string, views []view) page {
	if len(views[0].domain) == 1 {
		return f.curvePage(title, views)
	}
	var values [][]float64
	var pixels []raster
	for _, v := range views {
		r := v.raster()
		pixels = append(pixels, r)
		values = append(values, f.values(r.at))
	}
	p := page{title: title, bar: f.colourScale(values)}
	var levels []float64
	if f.isSolution {
		levels = p.bar.levels(views[0].size.Y, f.magnitude)
	}
	for i, v := range views {
		img := pixels[i].paint(func(j int) color.RGBA { return p.bar.colour(values[i][j]) })
		content := func(c draw.Canvas, x, y axis) {
			c.DrawImage(c.Rectangle, img)
			pixels[i].drawContours(c, values[i], p.bar, levels)
			strokeEdges(c, x, y, outlineLine, v.outline)
		}
		p.panels = append(p.panels, panel{title: v.title, x: v.axes[0], y: v.axes[1], size: v.size, content: content})
	}
	return p
}

// colourScale returns the scale of the field's values. As axis does, it raises those below a logarithmic one.
func (f field) colourScale(values [][]float64) *colourScale {
	scale := &colourScale{palette: viridis()}
	decades := colourDecades
	if f.isSolution {
		decades = solutionDecades
	} else if f.magnitude {
		scale.palette = magma()
	}
	if !f.magnitude {
		scale.axis = valueAxis(f.label, false, 0, roundEnds(extent(false, values...)))
		return scale
	}
	scale.axis, scale.openBelow = f.axis(0, decades, values...)
	return scale
}

// roundEnds widens the range of a colour scale to any tick that lies just outside it.
// The centres of the pixels miss the boundary, on which u often has round extremes such as 0 and 1.
func roundEnds(lo, hi float64) []float64 {
	const near = 0.03 // of the range
	if isConstant(lo, hi) || !drawable(hi-lo, true) {
		return []float64{lo, hi}
	}
	pad := near * (hi - lo)
	for _, tick := range linearAxis("", lo-pad, hi+pad).ticks[0] {
		lo, hi = min(lo, tick.Value), max(hi, tick.Value)
	}
	return []float64{lo, hi}
}

func (f field) curvePage(title string, views []view) page {
	var curves [][]curve
	for _, v := range views {
		nodes := slices.Concat([]float64{v.domain[0].Min}, v.nodes(0, curveSamples), []float64{v.domain[0].Max})
		curves = append(curves, f.curves(nodes, mesh.Scatter(nodes), "computed", 0))
	}
	p := page{title: title}
	y := f.curveAxis(slices.Concat(curves...))
	for i, v := range views {
		p.panels = append(p.panels, v.curvePanel(y, curves[i]))
	}
	if f.exact != nil {
		p.legend = curves[0]
	}
	return p
}

// curves returns the field at the points against x, and then the exact values if it has them.
func (f field) curves(x []float64, at mesh.Points, label string, style int) []curve {
	computed := newCurve(Series{Label: label, X: x, Y: f.values(at), Line: true}, style)
	if f.magnitude && !f.isSolution {
		computed.line.Width = 0.8
	}
	if f.exact == nil {
		return []curve{computed}
	}
	exact := curve{Series: Series{Label: "exact", X: x, Y: f.shown(f.exact(at)), Line: true}}
	computed.line.Width = 2.2 // wide enough to show beside the exact curve
	exact.line = draw.LineStyle{Color: color.Black, Width: 0.9, Dashes: []vg.Length{3, 3}}
	return []curve{computed, exact}
}

func (f field) curveAxis(curves []curve) axis {
	var values [][]float64
	for _, k := range curves {
		values = append(values, k.Y)
	}
	a, _ := f.axis(margin, curveDecades, values...)
	return a
}
