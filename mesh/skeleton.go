package mesh

import (
	"cmp"
	"slices"
)

// Segment is a stretch of a line between two cells, or between a cell and the boundary.
// In one dimension it is a point.
type Segment [2]Bank

// Bank is a segment as one of its cells sees it.
type Bank struct {
	Node int      // −1 for the outside
	Side Side     // of the cell
	Span Interval // the patch's parameters along that side; [0, 1] in one dimension
	// Reversed says that these run against those of the segment's first bank.
	Reversed bool
}

// lineBank is one side of a cell, on a line that is named by a patch, an axis and a parameter.
// A side that two patches share takes its name and its direction from one of them.
type lineBank struct {
	line int
	at   float64
	Bank // with the Span in the line's direction
}

// Skeleton returns the segments: each line is cut wherever either of its banks is.
// Those on one side of a cell follow each other, in order along it.
func (t *Tree) Skeleton() []Segment {
	banks := t.lineBanks()
	for _, list := range banks {
		slices.SortFunc(list, func(a, b lineBank) int {
			switch {
			case a.line != b.line:
				return a.line - b.line
			case a.at != b.at:
				return cmp.Compare(a.at, b.at)
			}
			return cmp.Compare(a.Span.Min, b.Span.Min)
		})
	}
	// Both lists cover the same stretches of the same lines, in the same order.
	segments := make([]Segment, 0, len(banks[0])*5/4)
	for len(banks[0]) > 0 {
		segment := Segment{banks[0][0].Bank, banks[1][0].Bank}
		span := Interval{max(segment[0].Span.Min, segment[1].Span.Min), min(segment[0].Span.Max, segment[1].Span.Max)}
		for i := range segment {
			if segment[i].Span.Max == span.Max {
				banks[i] = banks[i][1:]
			}
			if segment[i].Span = span; segment[i].Reversed {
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
			k, bank := side.Axis(), 1-int(side%2)
			b := lineBank{2*c.Index + k, c.Box.Wall(side), Bank{Node: leaf, Side: side, Span: Interval{Max: 1}}}
			if len(c.Box) == 2 {
				b.Span = c.Box[1-k]
			}
			switch link := c.Links[side]; {
			case b.at != c.Patch.Box.Wall(side):
			case link.Patch < 0 && link.Boundary < 0: // the tip of a triangle
				continue
			case link.Patch < 0:
				banks[1-bank] = append(banks[1-bank], lineBank{b.line, b.at, Bank{Node: -1, Span: b.Span}})
			case link.Patch > c.Index:
				bank = 0
			default:
				b.line, b.at, bank = 2*link.Patch+link.Side.Axis(), t.atlas.Patches[link.Patch].Box.Wall(link.Side), 1
				if b.Reversed = link.Reversed; b.Reversed {
					b.Span = b.Span.negated()
				}
			}
			banks[bank] = append(banks[bank], b)
		}
	}
	return banks
}

func (iv Interval) negated() Interval { return Interval{-iv.Max, -iv.Min} }
