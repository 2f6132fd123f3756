package elements

import (
	"github.com/hpvpinn/hpvpinn/internal/kernel"
	"github.com/hpvpinn/hpvpinn/mesh"
)

// bank is a face with a field on it. The two banks of a segment share the coordinate t in [−1, 1] of its trace.
type bank struct {
	*face
	element  int
	cell     mesh.Cell
	u, trace []float64 // in the polynomials of the trace, which is nil under Dirichlet data
	block    int       // of the trace in the sparse system
	across   int       // the element on the other side, or −1
}

// bankOf returns face j of element i.
func (sys *system) bankOf(f field, i, j int, s *scratch) bank {
	e, blocks := sys.elements[i], sys.blocks[i]
	u, traces := sys.of(f, i)
	b := bank{face: &e.faces[j], element: i, cell: e.cell, across: sys.across[i][j]}
	b.u = b.jump(e.edge(u, b.side, s), nil, s)
	if !b.isUnknown() {
		return b
	}
	for _, earlier := range e.faces[:j] {
		if earlier.isUnknown() {
			traces, blocks = traces[earlier.modes:], blocks[1:]
		}
	}
	b.trace, b.block = traces[:b.modes], blocks[0]
	return b
}

// opposite returns the other bank of a segment between two cells.
func (sys *system) opposite(f field, b bank, s *scratch) bank {
	for j, element := range sys.across[b.across] {
		if element != b.element {
			continue
		}
		if other := sys.bankOf(f, b.across, j, s); other.block == b.block && other.face != b.face {
			return other
		}
	}
	panic("elements: a segment between two cells has one bank")
}

// parameter returns that of the patch along the side.
func (b bank) parameter(t float64) float64 {
	if b.reversed {
		t = -t
	}
	return b.span.At(t)
}

// coordinate returns the t of the patch's parameters.
func (b bank) coordinate(s mesh.Point) float64 {
	t := b.span.Ref(s[1-b.side.Axis()])
	if b.reversed {
		return -t
	}
	return t
}

// at returns a point of the face, moved inward by a distance in the patch's parameters, and the cell's outward normal there.
func (b bank) at(t, inward float64) (x, normal mesh.Point) {
	var s mesh.Point
	k := b.side.Axis()
	s[k] = b.cell.Box.Wall(b.side) - b.side.Outward()*inward
	if len(b.cell.Box) == 2 {
		s[1-k] = b.parameter(t)
	}
	x, d := b.cell.Map.At(s)
	across := d.Gradients()[k]
	return x, across.Times(b.side.Outward() / across.Norm())
}

// valueOnTrace returns a polynomial of Legendre coefficients at t.
func valueOnTrace(coefficients []float64, t float64) float64 {
	return interpolate(kernel.View(1, len(coefficients), coefficients), mesh.Point{0, t})
}
