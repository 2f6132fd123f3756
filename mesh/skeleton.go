package mesh

import (
	"cmp"
	"slices"
)

// Segment is a stretch of a line between two cells, or between a cell and the boundary.
// In one dimension it is a point.
type Segment [2]Bank

// Bank is a segment as the cell on one side of it sees it.
type Bank struct {
	Node int      // the cell, in its Tree; −1 for the outside
	Side Side     // of the cell
	Span Interval // the patch's parameters along that side; [0, 1] in one dimension
	// Reversed says that these run against those of the segment's first bank.
	Reversed bool
}

// lineBank is one side of a cell, on a line along which a parameter of a patch is constant.
// A line that two patches share takes its identity and its direction from the earlier of them.
type lineBank struct {
	line int     // 2·patch + the axis of that parameter
	at   float64 // its value
	Bank         // with the Span in the line's direction
}

func compareLineBanks(a, b lineBank) int {
	switch {
	case a.line != b.line:
		return a.line - b.line
	case a.at != b.at:
		return cmp.Compare(a.at, b.at)
	}
	return cmp.Compare(a.Span.Min, b.Span.Min)
}

// Skeleton returns the segments: each line is cut wherever either of its banks is.
// Those on one side of a cell follow each other, in order along it.
func (t *Tree) Skeleton() []Segment {
	banks := t.lineBanks()
	for _, list := range banks {
		slices.SortFunc(list, compareLineBanks)
	}
	// Both lists cover the same stretches of the same lines, in the same order.
	segments := make([]Segment, 0, len(banks[0])*5/4) // with room for some hanging nodes
	for len(banks[0]) > 0 {
		segment := Segment{banks[0][0].Bank, banks[1][0].Bank}
		span := Interval{max(segment[0].Span.Min, segment[1].Span.Min), min(segment[0].Span.Max, segment[1].Span.Max)}
		for i := range segment {
			if segment[i].Span.Max == span.Max {
				banks[i] = banks[i][1:]
			}
			segment[i].Span = span
			if segment[i].Reversed {
				segment[i].Span = span.negated()
			}
		}
		segments = append(segments, segment)
	}
	return segments
}

// lineBanks returns the sides of all cells, on the first and on the second bank of their lines.
func (t *Tree) lineBanks() (banks [2][]lineBank) {
	for _, leaf := range t.Leaves() {
		c := t.Cell(leaf)
		for _, side := range c.Box.Sides() {
			k := side.Axis()
			bank := 1 - int(side%2) // inside a patch, the first bank is the cell below the line
			b := lineBank{2*c.Index + k, c.Box.Wall(side), Bank{Node: leaf, Side: side, Span: Interval{Max: 1}}}
			if len(c.Box) == 2 {
				b.Span = c.Box[1-k]
			}
			switch link := c.Links[side]; {
			case b.at != c.Patch.Box.Wall(side): // inside the patch
			case link.Patch < 0 && link.Boundary < 0: // the tip of a triangle
				continue
			case link.Patch < 0: // on the boundary, where the other bank is the outside
				banks[1-bank] = append(banks[1-bank], lineBank{b.line, b.at, Bank{Node: -1, Span: b.Span}})
			case link.Patch > c.Index: // between patches, the first bank is the earlier one
				bank = 0
			default:
				bank = 1
				b.line = 2*link.Patch + link.Side.Axis()
				b.at = t.atlas.Patches[link.Patch].Box.Wall(link.Side)
				b.Reversed = link.Reversed
				if b.Reversed {
					b.Span = b.Span.negated()
				}
			}
			banks[bank] = append(banks[bank], b)
		}
	}
	return banks
}

// negated returns the interval of −x.
func (iv Interval) negated() Interval { return Interval{-iv.Max, -iv.Min} }
