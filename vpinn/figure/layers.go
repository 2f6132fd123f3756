package figure

import (
	"fmt"
	"math"
	"slices"

	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/vpinn"
)

const (
	layerWidths  = 5   // the distance at which a layer has decayed, in widths
	cutPositions = 100 // the equal steps along a layer at which a cut is tried
)

// layerCut returns the cut across a layer along an axis.
func (r *run) layerCut(layer vpinn.Layer) cut {
	k := layer.Axis
	reach := r.reach(layer)
	name, position := axisNames[k], coordinate(layer.At, r.Domain[k])
	c := cut{
		origin: name + " = " + position, width: layer.Width,
		reach: [2]float64{layer.At - reach.Min, reach.Max - layer.At},
		sides: [2]string{name + " < " + position, name + " > " + position},
	}
	c.title = layer.Kind + " layer at " + c.origin
	c.at[k] = layer.At
	c.normal[k] = 1
	if len(r.Domain) == 2 {
		c.at[1-k] = r.highest(layer)
		c.title += fmt.Sprintf(", cut at %s = %s", axisNames[1-k], r.cutLabel(1-k, c.at[1-k]))
	}
	return c
}

// crossingCut returns the cut across any other layer.
func (r *run) crossingCut(crossing vpinn.Crossing) cut {
	c := cut{title: crossing.Kind + " layer", origin: "the layer", at: crossing.At, normal: crossing.Normal, width: crossing.Width}
	if crossing.Boundary != "" {
		c.title += fmt.Sprintf(" on “%s”", crossing.Boundary)
	}
	c.title += fmt.Sprintf(", cut at (%s, %s)", coordinate(c.at[0], r.Domain[0]), coordinate(c.at[1], r.Domain[1]))
	if crossing.Kind == "boundary" {
		c.origin = "the boundary"
		c.reach[1] = r.clearance(c.at, c.normal, c.width)
		return c
	}
	k := 0 // the axis that is nearest to the normal
	if math.Abs(c.normal[1]) > math.Abs(c.normal[0]) {
		k = 1
	}
	c.normal = c.normal.Times(math.Copysign(1, c.normal[k]))
	c.sides = [2][2]string{{"to the left", "to the right"}, {"below", "above"}}[k]
	c.reach = [2]float64{r.clearance(c.at, c.normal.Times(-1), c.width), r.clearance(c.at, c.normal, c.width)}
	return c
}

// clearance returns the length of one side of a cut: half the way to the boundary, and so
// little of the domain that it seldom meets another layer, or its own again.
func (r *run) clearance(from, direction mesh.Point, width float64) float64 {
	const (
		longest = 0.25 // of the shortest side of the domain
		growth  = 1.05 // of the distance, from one point that is tried to the next
	)
	limit := max(longest*min(r.Domain[0].Len(), r.Domain[1].Len()), layerWidths*width)
	atlas := r.Patches()
	free := width
	for free < 2*limit && atlas.Contains(from.Plus(direction.Times(growth*free))) {
		free *= growth
	}
	return min(free/2, limit)
}

// flatWalls returns, as layers along an axis, the crossings of boundaries that are parallel to one.
func (r *run) flatWalls(crossings []vpinn.Crossing) (walls []vpinn.Layer) {
	// A wall is flat if the points this far along the axis, each way, are in the domain, and those this deep
	// behind them are not. Both are shares of the domain. A curved wall leaves its tangent by far more than the depth.
	const along, depth = 1e-2, 1e-7
	atlas := r.Patches()
	size := r.Domain.Diameter()
	for _, c := range crossings {
		for k := range c.Normal {
			flat := c.Kind == "boundary"
			for _, sense := range []float64{-1, 1} {
				x := c.At
				x[1-k] += sense * along * r.Domain[1-k].Len()
				flat = flat && atlas.Contains(x) && !atlas.Contains(x.Minus(c.Normal.Times(depth*size)))
			}
			if flat {
				walls = append(walls, vpinn.Layer{Axis: k, At: c.At[k], Width: c.Width})
			}
		}
	}
	return walls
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
	heightAt := func(along float64) float64 {
		lo, hi := extent(false, r.solution().at(r.across(layer, nodes, along)))
		return hi - lo
	}
	const (
		outerAdvantage = 1.001 // by which a position must beat one nearer the middle, so that noise does not decide
		nodeAdvantage  = 2     // by which a position that is not round must beat the round ones
	)
	best, height := span.Mid(), 0.0
	for i := range cutPositions / 2 {
		offset := 2 * float64(i) / cutPositions
		for _, along := range []float64{span.At(offset), span.At(-offset)} {
			if h := heightAt(along); h > outerAdvantage*height {
				best, height = along, h
			}
		}
	}
	// The layer may stand only within another one, between the round positions.
	height *= nodeAdvantage
	for _, along := range r.Nodes[1-layer.Axis] {
		if h := heightAt(along); h > height {
			best, height = along, h
		}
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
