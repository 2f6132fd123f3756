package figure

import (
	"fmt"
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/vpinn"
)

const (
	layerWidths  = 5   // the distance at which a layer has decayed, in widths
	cutPositions = 100 // the equal steps along a layer at which a cut is tried
)

// cutPage shows the solution and its defect along a line across a layer, against
// the logarithm of the distance from it. An interior layer has a curve for each side.
func (r *run) cutPage(layer vpinn.Layer) page {
	span, name := r.Domain[layer.Axis], axisNames[layer.Axis]
	position := coordinate(layer.At, span)
	title := fmt.Sprintf("%s layer at %s = %s", layer.Kind, name, position)
	var along float64
	if len(r.Domain) == 2 {
		along = r.highest(layer)
		title += fmt.Sprintf(", cut at %s = %s", axisNames[1-layer.Axis], r.cutLabel(1-layer.Axis, along))
	}
	reach := r.reach(layer)
	farthest := max(layer.At-reach.Min, reach.Max-layer.At)
	nearest := min(layer.Width, farthest) / 100
	x := logAxis(fmt.Sprintf("distance from %s = %s", name, position), nearest, farthest)

	p := page{title: r.title(title)}
	for _, f := range []field{r.solution(), r.defect()} {
		var curves []curve
		for side, end := range []float64{reach.Min, reach.Max} {
			nodes, distances := logNodes(layer.At, end, nearest)
			label, style := "computed", 0
			if span.Min < layer.At && layer.At < span.Max {
				label, style = fmt.Sprintf("%s %s %s", name, []string{"<", ">"}[side], position), side
			}
			if len(nodes) > 0 {
				curves = append(curves, f.curves(distances, r.across(layer, nodes, along), label, style)...)
			}
		}
		cut := curvePanel(x, f.curveAxis(curves), curveSize, curves)
		width, drawCurves := widthMark(layer), cut.content
		cut.content = func(c draw.Canvas, x, y axis) {
			if at := c.X(x.place(layer.Width)); c.ContainsX(at) {
				c.StrokeLine2(width.line, at, c.Min.Y, at, c.Max.Y)
			}
			drawCurves(c, x, y)
		}
		p.panels = append(p.panels, cut)
		if p.legend == nil {
			if len(curves) == 4 { // one key serves the exact curves of both sides
				curves = slices.Delete(slices.Clone(curves), 1, 2)
			}
			p.legend = append(slices.Clone(curves), width)
		}
	}
	return p
}

// reach returns the stretch of its axis that is nearer to the layer than to any
// other, unless the two are too close to tell apart.
func (r *run) reach(layer vpinn.Layer) mesh.Interval {
	reach := r.Domain[layer.Axis]
	for _, other := range r.Layers {
		switch half := (other.At - layer.At) / 2; {
		case other.Axis != layer.Axis || math.Abs(half) < layerWidths*layer.Width:
		case half > 0:
			reach.Max = min(reach.Max, layer.At+half)
		default:
			reach.Min = max(reach.Min, layer.At+half)
		}
	}
	return reach
}

func widthMark(layer vpinn.Layer) curve {
	return curve{
		Series: Series{Label: "layer width " + number(layer.Width, 2), Line: true},
		line:   draw.LineStyle{Color: color.Gray{Y: 90}, Width: 0.8, Dashes: []vg.Length{1, 1.5}},
	}
}

// logNodes returns coordinates from near start to end in a geometric series, and
// their distances from start once rounded.
func logNodes(start, end, nearest float64) (nodes, distances []float64) {
	length := math.Abs(end - start)
	if length <= nearest {
		return nil, nil
	}
	for i := range curveSamples {
		x := start + (end-start)*math.Pow(nearest/length, 1-float64(i)/(curveSamples-1))
		if x = min(max(x, min(start, end)), max(start, end)); x != start {
			nodes, distances = append(nodes, x), append(distances, math.Abs(x-start))
		}
	}
	return nodes, distances
}

// across returns the points with the given coordinates on the layer's axis and, in
// two dimensions, the coordinate along on the other.
func (r *run) across(layer vpinn.Layer, nodes []float64, along float64) mesh.Points {
	coord := make([][]float64, len(r.Domain))
	for k := range coord {
		coord[k] = slices.Repeat([]float64{along}, len(nodes))
	}
	coord[layer.Axis] = nodes
	return mesh.Scatter(coord...)
}

// highest returns the position along a layer at which u varies most within it.
// It prefers round positions, and among equals the middle.
func (r *run) highest(layer vpinn.Layer) float64 {
	var nodes []float64
	for _, widths := range []float64{-layerWidths, -1, 0, 1, layerWidths} {
		if x := layer.At + widths*layer.Width; r.Domain[layer.Axis].Contains(x) {
			nodes = append(nodes, x)
		}
	}
	span := r.Domain[1-layer.Axis]
	best, height := span.Mid(), 0.0
	try := func(along, advantage float64) {
		if lo, hi := extent(false, r.solution().at(r.across(layer, nodes, along))); hi-lo > advantage*height {
			best, height = along, hi-lo
		}
	}
	for i := range cutPositions / 2 {
		try(span.At(2*float64(i)/cutPositions), 1.001)
		try(span.At(-2*float64(i)/cutPositions), 1.001)
	}
	// The layer may stand only within another one, between the round positions.
	height *= 2
	for _, along := range r.Nodes[1-layer.Axis] {
		try(along, 1)
	}
	return best
}

// cutLabel writes a position on an axis, from the nearer end if it is very near.
func (r *run) cutLabel(k int, at float64) string {
	span := r.Domain[k]
	end := span.Min
	if at > span.Mid() {
		end = span.Max
	}
	return offsetLabel(end, at-end, span)
}
