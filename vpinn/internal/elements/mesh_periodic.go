package elements

import (
	"cmp"
	"math"
	"slices"

	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/equation"
)

// wallBank is the side of a cell on a periodic wall.
type wallBank struct {
	mesh.Bank
	from, to float64 // the coordinates along the wall of the two ends of its Span
}

func (b wallBank) extent() mesh.Interval {
	return mesh.Interval{Min: min(b.from, b.to), Max: max(b.from, b.to)}
}

// between returns the part of the bank between two coordinates, with its own ends for those within a distance of them.
func (b wallBank) between(iv mesh.Interval, near float64) mesh.Bank {
	parameter := func(x float64) float64 {
		switch {
		case math.Abs(x-b.from) <= near:
			return b.Span.Min
		case math.Abs(x-b.to) <= near:
			return b.Span.Max
		case b.from == b.Span.Min && b.to == b.Span.Max:
			return x
		}
		return b.Span.Min + b.Span.Len()*(x-b.from)/(b.to-b.from)
	}
	first, second := parameter(iv.Min), parameter(iv.Max)
	return mesh.Bank{Node: b.Node, Side: b.Side, Span: mesh.Interval{Min: min(first, second), Max: max(first, second)}, Reversed: b.to < b.from}
}

// skeleton returns the segments of a partition. Those on a periodic wall are cut wherever
// the opposite wall's are, and joined to them.
func (p *problem) skeleton(m *partition) []mesh.Segment {
	var walls [4][]wallBank
	segments := slices.DeleteFunc(m.Skeleton(), func(segment mesh.Segment) bool {
		if segment[0].Node >= 0 && segment[1].Node >= 0 {
			return false
		}
		bank := segment[0]
		if bank.Node < 0 {
			bank = segment[1]
		}
		piece := p.PieceOn(m.Cell(bank.Node).Patch, bank.Side, bank.Span.Mid())
		if piece.Kind != equation.Periodic {
			return false
		}
		wall, b := equation.WallOf(piece), wallBank{bank, bank.Span.Min, bank.Span.Max}
		if !p.Atlas.IsBox() {
			from, _ := piece.Patch.OnSide(bank.Side, bank.Span.Min)
			to, _ := piece.Patch.OnSide(bank.Side, bank.Span.Max)
			b.from, b.to = from[1-wall.Axis()], to[1-wall.Axis()]
		}
		walls[wall] = append(walls[wall], b)
		return true
	})
	for k := range p.Domain {
		pair, near := walls[2*k:2*k+2], 0.0
		if !p.Atlas.IsBox() {
			near = 8 * p.Domain[1-k].Spacing()
		}
		for _, banks := range pair {
			slices.SortFunc(banks, func(a, b wallBank) int { return cmp.Compare(a.extent().Min, b.extent().Min) })
		}
		for len(pair[0]) > 0 && len(pair[1]) > 0 {
			own, other := pair[0][0].extent(), pair[1][0].extent()
			shared, segment := mesh.Interval{Min: max(own.Min, other.Min), Max: min(own.Max, other.Max)}, mesh.Segment{}
			for i := range segment {
				if segment[i] = pair[i][0].between(shared, near); pair[i][0].extent().Max <= shared.Max+near {
					pair[i] = pair[i][1:]
				}
			}
			if shared.Len() > 2*near {
				segments = append(segments, segment)
			}
		}
	}
	return segments
}

// touchesItself reports whether a cell would be its own neighbour across the periodic walls of an axis.
func (p *problem) touchesItself(c mesh.Cell, axis int) bool {
	low := mesh.Side(2 * axis)
	return c.OnBoundary(low) && c.OnBoundary(low+1) && p.PieceOn(c.Patch, low, equation.Along(c.Box, low).Mid()).Kind == equation.Periodic
}

// separateWalls halves each cell that would.
func (m *partition) separateWalls(p *problem) {
	for k := range p.Domain {
		for _, node := range m.Leaves() {
			if c := m.Cell(node); p.touchesItself(c, k) {
				m.split(node, k, m.middle(c, k))
			}
		}
	}
}

// joined returns a point of the boundary or, if it lies on an upper wall that is periodic, the same point on the lower one.
func (p *problem) joined(at mesh.Point) mesh.Point {
	for k, span := range p.Domain {
		if at[k] == span.Max && p.HasPeriodicWalls(k) {
			at[k] = span.Min
		}
	}
	return at
}
