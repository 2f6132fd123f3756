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

var outlineLine = draw.LineStyle{Color: color.Black, Width: 0.7}

// meshPage outlines the cells or, in one dimension, plots the length of each.
func (r *run) meshPage(views []view) page {
	p := page{title: r.title("mesh of " + cellCount(r.Mesh))}
	for _, v := range views {
		cells := r.Mesh
		if v.instant != nil {
			cells = r.Snapshot(*v.instant).Mesh
			p.title = r.title("mesh")
			v.title += ", " + cellCount(cells)
		}
		panelOf := cellsPanel
		if len(r.Domain) == 1 {
			panelOf = lengthsPanel
		}
		shown := panelOf(v, cells)
		shown.title = v.title
		p.panels = append(p.panels, shown)
	}
	return p
}

func cellCount(cells []mesh.Cell) string {
	if len(cells) == 1 {
		return "one cell"
	}
	return fmt.Sprintf("%d cells", len(cells))
}

func lengthsPanel(v view, cells []mesh.Cell) panel {
	var lengths []float64
	var steps []curve
	for _, cell := range cells {
		span := cell.Box[0]
		step := newCurve(Series{X: []float64{span.Min, span.Max}, Y: []float64{span.Len(), span.Len()}, Line: true, Markers: true}, 0)
		step.glyph.Radius = 1.3
		lengths = append(lengths, span.Len())
		steps = append(steps, step)
	}
	return curvePanel(v.axes[0], valueAxis("cell length", true, margin, lengths), v.size, steps)
}

func cellsPanel(v view, cells []mesh.Cell) panel {
	const manyCells = 5000 // more get thinner lines, which would otherwise fill the panel
	thinning := math.Sqrt(min(manyCells/float64(len(cells)), 1))
	style := draw.LineStyle{Color: color.Gray{Y: 40}, Width: 0.35 * vg.Length(thinning)}
	return panel{x: v.axes[0], y: v.axes[1], size: v.size, content: func(c draw.Canvas, x, y axis) {
		if v.outline != nil { // a tint tells a cell from a hole
			c.DrawImage(c.Rectangle, v.raster().paint(func(int) color.RGBA { return rgb(0xe2edf6) }))
		}
		strokeEdges(c, x, y, style, innerEdges(cells, v.inTime))
		strokeEdges(c, x, y, outlineLine, v.outline)
	}}
}

// edge is a side of a plane cell.
type edge struct {
	cell mesh.Cell
	side mesh.Side
}

// at returns the point of the edge at t, from −1 to 1.
func (e edge) at(t float64) mesh.Point {
	xi := mesh.Point{t, t}
	xi[e.side.Axis()] = e.side.Outward()
	x, _ := e.cell.At(xi)
	return x
}

// innerEdges returns edges that cover each line between the cells once. In time, each window
// has patches of its own, and so their boundaries count too.
func innerEdges(cells []mesh.Cell, inTime bool) (edges []edge) {
	for _, c := range cells {
		for side := range mesh.Side(4) {
			// Within a patch the cell below a line owns it, and between two the patch that comes first.
			isOwner := side.Outward() > 0
			if c.Box.Wall(side) == c.Patch.Box.Wall(side) {
				isOwner = c.Links[side].Patch > c.Index || inTime && c.OnBoundary(side)
			}
			if isOwner {
				edges = append(edges, edge{c, side})
			}
		}
	}
	return edges
}

// strokeEdges draws edges, which their patches or the axes may bend.
func strokeEdges(c draw.Canvas, x, y axis, style draw.LineStyle, edges []edge) {
	const perPath = 64 // the rasteriser is slow on single lines, and on very long paths
	c.SetLineStyle(style)
	for batch := range slices.Chunk(edges, perPath) {
		var path vg.Path
		for _, e := range batch {
			at := func(t float64) vg.Point {
				p := e.at(t)
				return point(c, x, y, p[0], p[1])
			}
			path.Move(at(-1))
			appendChords(&path, at, mesh.Interval{Min: -1, Max: 1}, at(-1), at(1), 0)
		}
		c.Stroke(path)
	}
}

// appendChords extends a path along a curve over a span of its parameter, at whose ends it is at from and to.
// It halves the span until the chord is close to the curve.
func appendChords(path *vg.Path, curve func(t float64) vg.Point, span mesh.Interval, from, to vg.Point, depth int) {
	const (
		flat    = 0.05 // points between a curve and its chord: a fifth of a dot
		deepest = 50   // halvings, which reach the thinnest layer
		probe   = 0.4  // either side of the middle, since an S passes through the middle of its chord
	)
	chord := to.Sub(from)
	strays := func(t float64) bool {
		off := curve(span.At(t)).Sub(from)
		return math.Abs(float64(off.X*chord.Y-off.Y*chord.X)) > flat*float64(norm(chord))
	}
	if depth == deepest || !strays(-probe) && !strays(probe) {
		path.Line(to)
		return
	}
	middle := curve(span.Mid())
	appendChords(path, curve, mesh.Interval{Min: span.Min, Max: span.Mid()}, from, middle, depth+1)
	appendChords(path, curve, mesh.Interval{Min: span.Mid(), Max: span.Max}, middle, to, depth+1)
}
