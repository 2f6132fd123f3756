package elements

import (
	"cmp"
	"context"
	"slices"

	"github.com/hpvpinn/hpvpinn/internal/sparse"
	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/equation"
)

// system is the discrete problem on one mesh, condensed and factored. It embeds the problem, since it is that
// problem in discrete form. A copy with another problem has these factors and that one's residual; see withEquation.
type system struct {
	*problem
	cells    []*cell
	elements []*element
	// The coefficients of element i start at cellStarts[i] in a field, and its unknown traces at traceStarts[i].
	cellStarts, traceStarts []int
	// The sparse system has a block of unknowns for each segment whose trace is unknown.
	blocks      [][]int // by element, those of its faces
	blockStarts []int
	across      [][]int // by element and face, the element on its other side, or −1
	solver      *sparse.Solver
	solutions   *[rightSides]field // those that have been asked for
}

// each calls do for every element, on all threads.
func (sys *system) each(do func(i int, e *element, s *scratch)) {
	sys.parallel(len(sys.elements), func(i int, s *scratch) { do(i, sys.elements[i], s) })
}

// newSystem factors the problem on the cells of a partition, with their degrees raised by extra.
// It makes only those elements anew that have changed. Any earlier system with this solver loses its factors.
func (p *problem) newSystem(m *partition, extra int, solver *sparse.Solver) (*system, error) {
	leaves := m.Leaves()
	sys := &system{problem: p, elements: make([]*element, len(leaves)), solver: solver, solutions: new([rightSides]field)}
	for _, leaf := range leaves {
		sys.cells = append(sys.cells, m.cells[leaf])
	}
	places, segments := m.faces(leaves, p.skeleton(m), extra)
	if err := sys.makeChanged(extra, places); err != nil {
		return nil, err
	}
	sys.numberUnknowns(segments)
	matrices := make([]sparse.Element, len(leaves))
	for i, e := range sys.elements {
		matrices[i] = sparse.Element{Blocks: sys.blocks[i], Matrix: e.schur.Slice(0, e.traces(), 0, e.traces())}
		p.work += roundWork(e.size())
	}
	solver.Analyse(sys.blockStarts, matrices)
	p.work += solver.Flops()
	// A round that has begun is finished, so that an interrupted solve still has a result.
	if err := solver.Factor(context.Background(), p.threads, matrices); err != nil {
		return nil, errSingular
	}
	return sys, nil
}

// numberUnknowns sets the layout of a field and of the sparse system, given the segment of each face.
func (sys *system) numberUnknowns(segments [][]int) {
	type owner struct{ element, face, block int }
	owners := map[int]owner{} // by segment, the first of its elements
	count := len(sys.elements)
	sys.blocks, sys.across = make([][]int, count), make([][]int, count)
	sys.cellStarts, sys.traceStarts = make([]int, count+1), make([]int, count+1)
	sys.blockStarts = []int{0}
	for i, e := range sys.elements {
		sys.cellStarts[i+1] = sys.cellStarts[i] + e.size()
		sys.traceStarts[i+1] = sys.traceStarts[i] + e.traces()
		sys.across[i] = slices.Repeat([]int{-1}, len(e.faces))
		for j := range e.faces {
			if !e.faces[j].isUnknown() {
				continue
			}
			first, known := owners[segments[i][j]]
			if known {
				sys.across[i][j], sys.across[first.element][first.face] = first.element, i
			} else {
				first = owner{i, j, len(owners)}
				owners[segments[i][j]] = first
				sys.blockStarts = append(sys.blockStarts, sys.blockStarts[first.block]+e.faces[j].modes)
			}
			sys.blocks[i] = append(sys.blocks[i], first.block)
		}
	}
}

// withEquation returns a system with the same elements and factors, whose residuals are those of another equation.
// The work that it does is not counted.
func (sys *system) withEquation(eq *equation.Equation) *system {
	out := *sys
	out.problem = new(*sys.problem)
	out.Equation = eq
	return &out
}

// makeChanged sets the elements for these faces, and leaves them with the cells for the next round.
func (sys *system) makeChanged(extra int, places [][]facePlace) error {
	errs, pending := make([]error, len(sys.cells)), make([]pendingElement, len(sys.cells))
	sys.parallel(len(sys.cells), func(i int, s *scratch) {
		pending[i] = pendingElement{places: places[i], dst: &sys.elements[i]}
		sys.elements[i], pending[i].interior, errs[i] = sys.reuse(sys.cells[i], extra, places[i], s)
	})
	if err := cmp.Or(errs...); err != nil {
		return err
	}
	pending = slices.DeleteFunc(pending, func(e pendingElement) bool { return *e.dst != nil })
	groups := groupByKey(pending)
	sys.parallel(len(groups), func(i int, s *scratch) { errs[i] = sys.makeElements(groups[i], s) })
	if err := cmp.Or(errs...); err != nil {
		return err
	}
	for _, e := range pending {
		sys.work += elementWork(e.size())
	}
	for i, c := range sys.cells {
		c.elements[extra] = sys.elements[i]
	}
	return nil
}

// reuse returns an element of a cell that still serves, or else the interior of the one to be made.
// That too may be an old one, if only the faces have changed.
func (p *problem) reuse(c *cell, extra int, places []facePlace, s *scratch) (e *element, in *interior, err error) {
	modes := c.modes(extra)
	about := p.startOf(c, modes, s)
	for _, old := range c.elements {
		if old == nil || old.modes() != modes || !p.isFresh(old.interior, about, s) {
			continue
		}
		hasMatrices := old.response.Rows > 0 && (old.lu.Rows > 0 || !p.keepsFactors())
		if hasMatrices && old.hasFaces(places) {
			return old, nil, nil
		}
		in = old.interior
	}
	c.elements[extra] = nil // its memory is free for the new one
	if in != nil {
		return nil, in, nil
	}
	searches := p.IsLinear && !p.UsesT // any other data is searched once u and t are known
	if in, err = p.newInterior(c, modes, about, searches, s); err != nil {
		return nil, nil, err
	}
	in.keep()
	return nil, in, nil
}

// dropMatrices frees the elements' matrices, so that nothing more can be solved for.
func (sys *system) dropMatrices() {
	for _, e := range sys.elements {
		e.response, e.lu, e.reduced, e.schur.Data = matrix{}, matrix{}, matrix{}, nil
	}
}

// faces returns the places of each cell's faces, by side, and the segment of each.
// A trace has the higher degree of its two cells.
func (m *partition) faces(leaves []int, skeleton []mesh.Segment, extra int) (places [][]facePlace, segments [][]int) {
	index := make([]int, m.Nodes())
	for i, leaf := range leaves {
		index[leaf] = i
	}
	places, segments = make([][]facePlace, len(leaves)), make([][]int, len(leaves))
	for j, segment := range skeleton {
		modes := 0
		for _, bank := range segment {
			if bank.Node >= 0 {
				modes = max(modes, m.cells[bank.Node].modes(extra)[1-bank.Side.Axis()])
			}
		}
		for _, bank := range segment {
			if bank.Node < 0 {
				continue
			}
			i := index[bank.Node]
			at := len(places[i])
			for at > 0 && places[i][at-1].side > bank.Side {
				at--
			}
			places[i] = slices.Insert(places[i], at, facePlace{bank.Side, bank.Span, bank.Reversed, modes})
			segments[i] = slices.Insert(segments[i], at, j)
		}
	}
	return places, segments
}
