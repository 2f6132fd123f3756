package mesh

import (
	"cmp"
	"slices"
)

// Segment is a stretch of a line between two cells, or between a cell and the boundary.
// In one dimension it is a point.
type Segment struct {
	Axis  int      // across it
	Span  Interval // its parameters on the other axis; [0, 1] in one dimension
	Cells [2]int   // the nodes below and above it; −1 for the outside
}

// Skeleton returns the segments: each line is cut wherever either of its banks is.
// Those on one side of a cell come in increasing order.
func (t *Tree) Skeleton() []Segment {
	// bank is one side of a cell.
	type bank struct {
		at   float64
		span Interval
		node int
	}
	var segments []Segment
	leaves := t.Leaves()
	for axis, whole := range t.patch.Box {
		below, above := make([]bank, 0, len(leaves)), make([]bank, 0, len(leaves))
		for _, leaf := range leaves {
			box, span := t.nodes[leaf].box, Interval{Max: 1}
			if len(box) == 2 {
				span = box[1-axis]
			}
			if box[axis].Min == whole.Min {
				below = append(below, bank{whole.Min, span, -1})
			}
			if box[axis].Max == whole.Max {
				above = append(above, bank{whole.Max, span, -1})
			}
			below, above = append(below, bank{box[axis].Max, span, leaf}), append(above, bank{box[axis].Min, span, leaf})
		}
		order := func(a, b bank) int {
			if a.at != b.at {
				return cmp.Compare(a.at, b.at)
			}
			return cmp.Compare(a.span.Min, b.span.Min)
		}
		slices.SortFunc(below, order)
		slices.SortFunc(above, order)
		// Both lists cover the same stretches of the same lines, in the same order.
		for len(below) > 0 {
			a, b := below[0], above[0]
			span := Interval{max(a.span.Min, b.span.Min), min(a.span.Max, b.span.Max)}
			segments = append(segments, Segment{axis, span, [2]int{a.node, b.node}})
			if a.span.Max == span.Max {
				below = below[1:]
			}
			if b.span.Max == span.Max {
				above = above[1:]
			}
		}
	}
	return segments
}
