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

func (b wallBank) extent() mesh.Interval { return between(b.from, b.to) }

// within returns the part of the bank between two coordinates, with its own ends for those within a distance of them.
func (b wallBank) within(iv mesh.Interval, near float64) mesh.Bank {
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
	return mesh.Bank{Node: b.Node, Side: b.Side, Span: between(parameter(iv.Min), parameter(iv.Max)), Reversed: b.to < b.from}
}

// skeleton returns the segments of a partition. Those on a periodic wall are cut wherever
// the opposite wall's are, and joined to them.
func (p *problem) skeleton(m *partition) []mesh.Segment {
	var walls [4][]wallBank
	all := m.Skeleton()
	segments := all[:0]
	for _, segment := range all {
		if bank, wall, isPeriodic := p.periodicBank(m, segment); isPeriodic {
			walls[wall] = append(walls[wall], bank)
		} else {
			segments = append(segments, segment)
		}
	}
	for k := range p.Domain {
		const floats = 8 // by which the maps of two patches may differ in a coordinate
		near := 0.0
		if !p.Atlas.IsBox() {
			near = floats * p.Domain[1-k].Spacing()
		}
		segments = append(segments, joinWalls([2][]wallBank{walls[2*k], walls[2*k+1]}, near)...)
	}
	return segments
}

// periodicBank returns the one bank of a segment on a periodic wall, and that wall of the domain.
func (p *problem) periodicBank(m *partition, segment mesh.Segment) (b wallBank, wall mesh.Side, isPeriodic bool) {
	if segment[0].Node >= 0 && segment[1].Node >= 0 {
		return b, wall, false
	}
	bank := segment[0]
	if bank.Node < 0 {
		bank = segment[1]
	}
	piece := p.PieceOn(m.Cell(bank.Node).Patch, bank.Side, bank.Span.Mid())
	if piece.Kind != equation.Periodic {
		return b, wall, false
	}
	wall = equation.WallOf(piece)
	b = wallBank{bank, bank.Span.Min, bank.Span.Max}
	if !p.Atlas.IsBox() {
		from, _ := piece.Patch.OnSide(bank.Side, bank.Span.Min)
		to, _ := piece.Patch.OnSide(bank.Side, bank.Span.Max)
		b.from, b.to = from[1-wall.Axis()], to[1-wall.Axis()]
	}
	return b, wall, true
}

// joinWalls returns a segment for each overlap of a bank on one wall with a bank on the opposite one.
// Ends within the distance near count as the same.
func joinWalls(walls [2][]wallBank, near float64) (segments []mesh.Segment) {
	for _, banks := range walls {
		slices.SortFunc(banks, func(a, b wallBank) int { return cmp.Compare(a.extent().Min, b.extent().Min) })
	}
	for len(walls[0]) > 0 && len(walls[1]) > 0 {
		own, other := walls[0][0].extent(), walls[1][0].extent()
		shared := mesh.Interval{Min: max(own.Min, other.Min), Max: min(own.Max, other.Max)}
		var segment mesh.Segment
		for i, banks := range walls {
			segment[i] = banks[0].within(shared, near)
			if banks[0].extent().Max <= shared.Max+near {
				walls[i] = banks[1:]
			}
		}
		if shared.Len() > 2*near {
			segments = append(segments, segment)
		}
	}
	return segments
}

// touchesItself reports whether a cell would be its own neighbour across the periodic walls of an axis.
func (p *problem) touchesItself(c mesh.Cell, axis int) bool {
	low := mesh.Side(2 * axis)
	spans := c.OnBoundary(low) && c.OnBoundary(low+1)
	return spans && p.PieceOn(c.Patch, low, equation.Along(c.Box, low).Mid()).Kind == equation.Periodic
}

// separateWalls halves each cell that would be its own neighbour.
func (m *partition) separateWalls(p *problem) {
	for k := range p.Domain {
		for _, node := range m.Leaves() {
			if c := m.Cell(node); p.touchesItself(c, k) {
				m.split(node, k, m.middle(c, k))
			}
		}
	}
}

// periodicImage returns a point of the boundary or, if it lies on an upper wall that is periodic,
// the same point on the lower one.
func (p *problem) periodicImage(at mesh.Point) mesh.Point {
	for k, span := range p.Domain {
		if at[k] == span.Max && p.HasPeriodicWalls(k) {
			at[k] = span.Min
		}
	}
	return at
}
