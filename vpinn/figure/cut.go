package figure

import (
	"fmt"
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/hpvpinn/hpvpinn/mesh"
)

// cut is a straight line across a layer. Its first side lies against the normal, and its second along it.
type cut struct {
	title      string
	origin     string // what the distance is measured from
	at, normal mesh.Point
	width      float64
	reach      [2]float64 // the length of each side; zero outside the domain
	sides      [2]string  // their names in the legend
}

// cutPage shows the solution and its defect along a cut, against the logarithm of
// the distance from the layer. An interior layer has a curve for each side.
func (r *run) cutPage(line cut) page {
	farthest := max(line.reach[0], line.reach[1])
	nearest := min(line.width, farthest) / 100 // the curves are flat within a hundredth of the width
	x := logAxis("distance from "+line.origin, nearest, farthest)
	width := widthMark(line.width)
	panelOf := func(f field, curves []curve) panel {
		p := curvePanel(x, f.curveAxis(curves), curveSize, curves)
		drawCurves := p.content
		p.content = func(c draw.Canvas, x, y axis) {
			if at := c.X(x.place(line.width)); c.ContainsX(at) {
				c.StrokeLine2(width.line, at, c.Min.Y, at, c.Max.Y)
			}
			drawCurves(c, x, y)
		}
		return p
	}
	u, defect := r.solution(), r.defect()
	ofU, ofDefect := line.curves(u, r.Domain, nearest), line.curves(defect, r.Domain, nearest)
	keys := slices.Clone(ofU)
	if len(keys) == 4 { // one key serves the exact curves of both sides
		keys = slices.Delete(keys, 1, 2)
	}
	return page{title: r.title(line.title), panels: []panel{panelOf(u, ofU), panelOf(defect, ofDefect)}, legend: append(keys, width)}
}

// curves returns those of a field on each side of the cut, from the nearest distance on.
func (c cut) curves(f field, domain mesh.Box, nearest float64) (curves []curve) {
	for side := range c.reach {
		label, style := "computed", 0
		if isInterior := min(c.reach[0], c.reach[1]) > 0; isInterior {
			label, style = c.sides[side], side
		}
		if at, distances := c.points(domain, side, nearest); len(distances) > 0 {
			curves = append(curves, f.curves(distances, at, label, style)...)
		}
	}
	return curves
}

// points returns points of one side in a geometric series, and their distances from the layer once rounded.
func (c cut) points(domain mesh.Box, side int, nearest float64) (at mesh.Points, distances []float64) {
	at.Coord = make([][]float64, len(domain))
	length := c.reach[side]
	direction := c.normal.Times(float64(2*side - 1))
	for i := 0; i < curveSamples && length > nearest; i++ {
		x := c.at.Plus(direction.Times(length * math.Pow(nearest/length, 1-float64(i)/(curveSamples-1))))
		for k, span := range domain {
			x[k] = min(max(x[k], span.Min), span.Max)
		}
		if distance := x.Minus(c.at).Dot(direction); distance > 0 {
			distances = append(distances, distance)
			for k := range domain {
				at.Coord[k] = append(at.Coord[k], x[k])
			}
		}
	}
	return at, distances
}

// widthMark returns the style and the key of the line that marks a layer's width.
func widthMark(width float64) curve {
	return curve{
		Series: Series{Label: "layer width " + Number(width, 2), Line: true},
		line:   draw.LineStyle{Color: color.Gray{Y: 90}, Width: 0.8, Dashes: []vg.Length{1, 1.5}},
	}
}

// mark draws a pin on a panel of the plane: a stem along the normal from the layer, and a numbered head.
func (c cut) mark(canvas draw.Canvas, x, y axis, number int) {
	const stem, radius vg.Length = 15, 6
	foot := point(canvas, x, y, c.at[0], c.at[1])
	ahead := c.at.Plus(c.normal.Times(c.width))
	step := point(canvas, x, y, ahead[0], ahead[1]).Sub(foot)
	if length := norm(step); length > 0 {
		step = step.Scale(stem / length)
	}
	if c.reach[0] > 0 && step.Dot(foot.Sub(canvas.Center())) < 0 { // pins that point outward seldom meet
		step = step.Scale(-1)
	}
	head := foot.Add(step)
	head.X = min(max(head.X, canvas.Min.X+radius), canvas.Max.X-radius)
	head.Y = min(max(head.Y, canvas.Min.Y+radius), canvas.Max.Y-radius)
	canvas.StrokeLines(draw.LineStyle{Color: color.White, Width: 2}, []vg.Point{foot, head})
	canvas.StrokeLines(frameLine, []vg.Point{foot, head})
	canvas.DrawGlyphNoClip(draw.GlyphStyle{Color: color.White, Radius: radius, Shape: draw.CircleGlyph{}}, head)
	canvas.DrawGlyphNoClip(draw.GlyphStyle{Color: color.Black, Radius: radius, Shape: draw.RingGlyph{}}, head)
	write(canvas, fmt.Sprint(number), head, alignCentre)
}

func norm(p vg.Point) vg.Length { return vg.Length(math.Hypot(float64(p.X), float64(p.Y))) }
