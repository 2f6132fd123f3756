package figure

import (
	"cmp"
	"fmt"
	"image/color"
	"slices"
	"strings"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Series is one set of points of a Chart.
type Series struct {
	Label string // for the legend; may be empty
	X, Y  []float64
	// Low and High, if not nil, are the ends of a range bar at each point.
	Low, High []float64
	// With neither set, both are drawn. A point with no neighbour always gets a marker.
	Markers, Line bool
	// Style, if not zero, is a number from 1 that is shared by the series that should look alike.
	Style int
	// IsTruth draws a thin, dashed black line, as for an exact solution.
	IsTruth bool
}

func (s *Series) add(x, y float64) {
	s.X = append(s.X, x)
	s.Y = append(s.Y, y)
}

// Chart is a line chart. A point that its axes cannot show, such as a zero on a
// logarithmic one, breaks the line and is counted in the legend.
type Chart struct {
	Title, XLabel, YLabel string
	LogX, LogY            bool
	Series                []Series
}

// Picture draws the chart in one of the Formats, which becomes the extension of its name.
func (c Chart) Picture(name, format string) (Picture, error) { return c.page().picture(name, format) }

var chartSize = vg.Point{X: 260, Y: 180}

// margin is the share of the range that is left free at each end of a chart's axis.
const margin = 0.05

func (c Chart) page() page {
	var curves []curve
	var xs, ys []float64 // all that the axes must hold
	for i := range c.Series {
		k := c.curve(i)
		hidden := 0
		for j := range k.X {
			if !k.shows(j) {
				hidden++
				continue
			}
			xs = append(xs, k.X[j])
			ys = append(ys, k.Y[j])
			if k.Low != nil {
				ys = append(ys, k.Low[j], k.High[j])
			}
		}
		if hidden > 0 {
			k.Label = strings.TrimSpace(fmt.Sprintf("%s (%d off the scale)", k.Label, hidden))
		}
		curves = append(curves, k)
	}
	x, y := valueAxis(c.XLabel, c.LogX, margin, xs), valueAxis(c.YLabel, c.LogY, margin, ys)
	if !slices.ContainsFunc(xs, fractional) {
		x = x.wholeTicks()
	}
	return page{title: c.Title, panels: []panel{curvePanel(x, y, chartSize, curves)}, legend: labelled(curves)}
}

// curve returns series i in its style.
func (c Chart) curve(i int) curve {
	s := c.Series[i]
	if !s.Markers && !s.Line {
		s.Markers, s.Line = true, true
	}
	k := newCurve(s, cmp.Or(s.Style, i+1)-1)
	if s.IsTruth {
		k.line = draw.LineStyle{Color: color.Black, Width: 0.8, Dashes: []vg.Length{3, 2}}
	}
	k.logX, k.logY = c.LogX, c.LogY
	return k
}

// curve is a series with its style.
type curve struct {
	Series
	logX, logY bool
	line       draw.LineStyle
	glyph      draw.GlyphStyle
}

// The colours are Okabe and Ito's, which colour-blind readers can tell apart. The
// three lists have coprime lengths, so that styles repeat late.
var (
	colours = []color.Color{rgb(0x0072b2), rgb(0xd55e00), rgb(0x009e73), rgb(0xcc79a7), rgb(0xe69f00), rgb(0x56b4e9), color.Black}
	shapes  = []draw.GlyphDrawer{draw.CircleGlyph{}, draw.BoxGlyph{}, draw.PyramidGlyph{}, draw.RingGlyph{}, draw.CrossGlyph{}}
	dashes  = [][]vg.Length{nil, {5, 2.5}, {1.2, 1.8}}
)

// newCurve gives a series the i-th style.
func newCurve(s Series, i int) curve {
	colour := colours[i%len(colours)]
	return curve{
		Series: s,
		line:   draw.LineStyle{Color: colour, Width: 1.3, Dashes: dashes[i/len(colours)%len(dashes)]},
		glyph:  draw.GlyphStyle{Color: colour, Radius: 2.4, Shape: shapes[i%len(shapes)]},
	}
}

func labelled(curves []curve) []curve {
	return slices.DeleteFunc(slices.Clone(curves), func(k curve) bool { return k.Label == "" })
}

func curvePanel(x, y axis, size vg.Point, curves []curve) panel {
	return panel{x: x, y: y, size: size, grid: true, content: func(c draw.Canvas, x, y axis) {
		for _, k := range curves {
			k.draw(c, x, y)
		}
	}}
}

// shows reports whether the curve has a point i that its axes can show.
func (k curve) shows(i int) bool {
	return i >= 0 && i < len(k.X) && drawable(k.X[i], k.logX) && drawable(k.Y[i], k.logY)
}

func (k curve) draw(c draw.Canvas, x, y axis) {
	// A history may have 100,000 steps, most of which fall on the same dot.
	const leastStep vg.Length = 0.3
	var run []vg.Point // the points since the line last broke
	for i := range k.X {
		if !k.shows(i) {
			continue
		}
		at := point(c, x, y, k.X[i], k.Y[i])
		if len(run) == 0 || !k.shows(i+1) || norm(at.Sub(run[len(run)-1])) > leastStep {
			run = append(run, at)
		}
		if k.Low != nil {
			k.drawRange(c, at.X, y, k.Low[i], k.High[i])
		}
		if k.Markers || (!k.shows(i-1) && !k.shows(i+1)) {
			c.DrawGlyph(k.glyph, at)
		}
		if !k.shows(i + 1) {
			if k.Line && len(run) > 1 {
				c.StrokeLines(k.line, c.ClipLinesXY(run)...)
			}
			run = nil
		}
	}
}

// drawRange draws a range bar. An end that is off the scale runs to the frame, with no cap.
func (k curve) drawRange(c draw.Canvas, at vg.Length, y axis, low, high float64) {
	const halfCap = 2
	style := draw.LineStyle{Color: k.line.Color, Width: 0.7}
	ends := [2]vg.Length{c.Min.Y, c.Max.Y}
	for i, v := range []float64{low, high} {
		if drawable(v, k.logY) {
			ends[i] = c.Y(y.place(v))
			c.StrokeLine2(style, at-halfCap, ends[i], at+halfCap, ends[i])
		}
	}
	c.StrokeLine2(style, at, ends[0], at, ends[1])
}

// drawKey draws the curve's entry in a legend.
func (k curve) drawKey(c draw.Canvas, at vg.Point) {
	if k.Line {
		c.StrokeLine2(k.line, at.X, at.Y, at.X+sampleLine, at.Y)
	}
	if k.Markers || len(k.X) == 1 {
		c.DrawGlyph(k.glyph, vg.Point{X: at.X + sampleLine/2, Y: at.Y})
	}
	write(c, k.Label, vg.Point{X: at.X + sampleLine + gap, Y: at.Y}, alignLeft)
}
