package elements

import (
	"cmp"
	"context"
	"slices"

	"github.com/hpvpinn/hpvpinn/internal/kernel"
	"github.com/hpvpinn/hpvpinn/internal/sparse"
	"github.com/hpvpinn/hpvpinn/mesh"
)

// system is the discrete problem on a mesh, factored.
type system struct {
	*problem
	cells    []*cell
	elements []*element
	// The coefficients of element i start at cellStarts[i] in a field, and its unknown traces at traceStarts[i].
	cellStarts, traceStarts []int
	blocks                  [][]int // by element, those of its unknown traces
	blockStarts             []int
	across                  [][]int // by element and face, the element on its other side, or −1
	solver                  *sparse.Solver
	solutions               *[rightSides]field // those that have been asked for
}

// field is a function on the cells and the unknown traces, or a residual. Each element
// has its own copy of a trace, or its own share of that trace's residual.
type field struct{ cells, traces []float64 }

func (y *system) newField() field {
	return field{make([]float64, y.cellStarts[len(y.elements)]), make([]float64, y.traceStarts[len(y.elements)])}
}

// of returns an element's parts of a field.
func (y *system) of(f field, i int) (u, traces []float64) {
	return f.cells[y.cellStarts[i]:y.cellStarts[i+1]], f.traces[y.traceStarts[i]:y.traceStarts[i+1]]
}

// each calls do for every element, on all threads.
func (y *system) each(do func(i int, e *element, s *scratch)) {
	y.parallel(len(y.elements), func(i int, s *scratch) { do(i, y.elements[i], s) })
}

// newSystem factors the problem on the cells of a partition, with their degrees raised
// by extra. It makes only those elements anew that have changed. It uses the solver up.
func (p *problem) newSystem(m *partition, extra int, solver *sparse.Solver) (*system, error) {
	leaves := m.Leaves()
	y := &system{problem: p, elements: make([]*element, len(leaves)), blocks: make([][]int, len(leaves)), blockStarts: []int{0}, solver: solver, solutions: new([rightSides]field)}
	places, segments := m.faces(leaves, p.skeleton(m), extra)
	for _, leaf := range leaves {
		y.cells = append(y.cells, m.cells[leaf])
	}
	if err := y.makeChanged(extra, places); err != nil {
		return nil, err
	}
	type owner struct{ element, face, block int }
	owners := map[int]owner{} // by segment, the first of its elements
	y.across = make([][]int, len(leaves))
	y.cellStarts, y.traceStarts = make([]int, len(leaves)+1), make([]int, len(leaves)+1)
	matrices := make([]sparse.Element, len(leaves))
	for i, e := range y.elements {
		y.across[i] = slices.Repeat([]int{-1}, len(e.faces))
		for j := range e.faces {
			if !e.faces[j].isUnknown() {
				continue
			}
			first, known := owners[segments[i][j]]
			if known {
				y.across[i][j], y.across[first.element][first.face] = first.element, i
			} else {
				first = owner{i, j, len(owners)}
				owners[segments[i][j]] = first
				y.blockStarts = append(y.blockStarts, y.blockStarts[first.block]+e.faces[j].modes)
			}
			y.blocks[i] = append(y.blocks[i], first.block)
		}
		y.cellStarts[i+1], y.traceStarts[i+1] = y.cellStarts[i]+e.size(), y.traceStarts[i]+e.traces()
		matrices[i] = sparse.Element{Blocks: y.blocks[i], Matrix: e.schur.Slice(0, e.traces(), 0, e.traces())}
		p.work += roundWork(e.size())
	}
	solver.Analyse(y.blockStarts, matrices)
	p.work += solver.Flops()
	if err := solver.Factor(context.Background(), p.threads, matrices); err != nil {
		return nil, errSingular
	}
	return y, nil
}

// makeChanged sets the elements for these faces. The cells keep them, and lend what they can from those that they had.
func (y *system) makeChanged(extra int, places [][]facePlace) error {
	errs, orders := make([]error, len(y.cells)), make([]order, len(y.cells))
	y.parallel(len(y.cells), func(i int, s *scratch) {
		orders[i] = order{places: places[i], dst: &y.elements[i]}
		y.elements[i], orders[i].interior, errs[i] = y.reuse(y.cells[i], extra, places[i], s)
	})
	if err := cmp.Or(errs...); err != nil {
		return err
	}
	orders = slices.DeleteFunc(orders, func(o order) bool { return *o.dst != nil })
	all := batches(orders)
	y.parallel(len(all), func(i int, s *scratch) { errs[i] = y.makeElements(all[i], s) })
	if err := cmp.Or(errs...); err != nil {
		return err
	}
	for _, o := range orders {
		y.work += elementWork(o.size())
	}
	for i, c := range y.cells {
		c.elements[extra] = y.elements[i]
	}
	return nil
}

// reuse returns an element of a cell that still serves, or else the interior of the one to be made.
func (p *problem) reuse(c *cell, extra int, places []facePlace, s *scratch) (e *element, in *interior, err error) {
	modes := c.modes(extra)
	about := p.startOf(c, modes, s)
	for _, old := range c.elements {
		if old != nil && old.bases[0].modes == modes[0] && old.bases[1].modes == modes[1] && p.isFresh(old.interior, about, s) {
			if in = old.interior; old.hasFaces(places) && old.response.Rows > 0 && (old.lu.Rows > 0 || !p.keepsFactors()) {
				return old, nil, nil
			}
		}
	}
	if c.elements[extra] = nil; in == nil {
		if in, err = p.newInterior(c, modes, about, p.IsLinear && !p.UsesT, s); err == nil {
			in.keep()
		}
	}
	return nil, in, err
}

// forget frees the elements' matrices, so that nothing more can be solved for.
func (y *system) dropMatrices() {
	for _, e := range y.elements {
		e.response, e.lu, e.reduced, e.schur.Data = matrix{}, matrix{}, matrix{}, nil
	}
}

// solution returns the field for one of the right-hand sides. For the data it is u − offset. All callers share it.
func (y *system) solution(column int) field {
	y.solveTogether(column)
	return y.solutions[column]
}

// solveTogether finds the solutions for some right-hand sides, in one pass over the factors.
func (y *system) solveTogether(columns ...int) {
	var loads []load
	for _, column := range columns {
		if y.solutions[column].cells == nil {
			y.solutions[column] = y.newField()
			loads = append(loads, load{y.solutions[column], func(int) (weights [rightSides]float64) {
				weights[column] = 1
				return weights
			}})
		}
	}
	if loads != nil {
		y.respond(loads...)
	}
}

// load is a residual of the traces, together with the right-hand sides, which have their own weights on each element.
type load struct {
	field
	weights func(i int) [rightSides]float64
}

// response turns a load's field into the one that cancels it, and returns that.
func (y *system) response(f field, weights func(i int) [rightSides]float64) field {
	y.respond(load{f, weights})
	return f
}

func (y *system) respond(loads ...load) {
	y.each(func(i int, e *element, _ *scratch) {
		for _, l := range loads {
			_, traces := y.of(l.field, i)
			for column, weight := range l.weights(i) {
				if weight != 0 {
					kernel.Axpy(traces, weight, e.reduced.Row(column))
				}
			}
		}
	})
	sums := make([][]float64, len(loads))
	for j, l := range loads {
		sums[j] = y.sumTraces(l.field)
	}
	y.solver.Solve(y.threads, sums...)
	for j, l := range loads {
		y.eachTrace(l.field, sums[j], func(own, shared []float64) { copy(own, shared) })
	}
	y.each(func(i int, e *element, s *scratch) {
		for _, l := range loads {
			u, traces := y.of(l.field, i)
			e.expand(u, traces, l.weights(i), s)
		}
	})
}

// eachTrace calls do with each element's copy of a trace in a field, and that trace's part of a vector of them all.
func (y *system) eachTrace(f field, x []float64, do func(own, shared []float64)) {
	own := f.traces
	for _, blocks := range y.blocks {
		for _, block := range blocks {
			shared := x[y.blockStarts[block]:y.blockStarts[block+1]]
			do(own[:len(shared)], shared)
			own = own[len(shared):]
		}
	}
}

// sumTraces adds up the elements' copies of each trace.
func (y *system) sumTraces(f field) []float64 {
	x := make([]float64, y.blockStarts[len(y.blockStarts)-1])
	y.eachTrace(f, x, func(own, shared []float64) { kernel.Axpy(shared, 1, own) })
	return x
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
			places[i], segments[i] = slices.Insert(places[i], at, facePlace{bank.Side, bank.Span, bank.Reversed, modes}), slices.Insert(segments[i], at, j)
		}
	}
	return places, segments
}
