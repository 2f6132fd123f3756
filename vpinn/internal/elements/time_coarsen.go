package elements

import (
	"slices"

	"github.com/hpvpinn/hpvpinn/internal/kernel"
	"github.com/hpvpinn/hpvpinn/internal/num"
	"github.com/hpvpinn/hpvpinn/mesh"
)

// cellKey names a cell across the changes of its tree.
type cellKey struct {
	patch int
	box   [2]mesh.Interval
}

func keyOf(c mesh.Cell) cellKey { return cellKey{c.Index, wholeOf(c).box} }

// joinRecord keeps a cell from being joined and cut again in every step. Its zero value is that
// of a cell that was never joined.
type joinRecord struct {
	step  int // at which its two parts were last joined
	pause int // the steps for which they may not be again
}

func (r joinRecord) allows(step int) bool { return step >= r.step+r.pause }

// after returns the record after another join. The parts have had to be cut in the meantime, so the pause doubles.
func (r joinRecord) after(step int) joinRecord {
	const firstPause = 2
	return joinRecord{step, max(2*r.pause, firstPause)}
}

// coarsen joins the pairs of cells, and lowers the degrees, that the states no longer need, given the error
// that a step is allowed. It does nothing if that would save little, since each change costs new elements.
func (m *stepper) coarsen(allowed float64) {
	const (
		ofAllowed   = 0.03 // the change of u that a join or a lower degree may cause
		leastSaving = 0.1  // of the work of a solve
	)
	s := m.solver
	if s.options.Cells > 0 {
		return
	}
	cells := slices.Clone(s.mesh.cells)
	undone := m.joinPairs(cells, ofAllowed*allowed)
	for node, c := range cells {
		if c != nil {
			cells[node] = s.withLowerDegrees(c, ofAllowed*allowed)
		}
	}
	if solveWork(cells) > (1-leastSaving)*solveWork(s.mesh.cells) {
		return
	}
	for i, cut := range s.mesh.Cuts() {
		if undone[i] {
			key := keyOf(s.mesh.Cell(cut.Node))
			m.joins[key] = m.joins[key].after(m.accepted)
		}
	}
	s.mesh = s.mesh.without(undone, cells)
}

// solveWork returns the work of one solve on some cells, of which some may be nil.
func solveWork(cells []*cell) (sum float64) {
	for _, c := range cells {
		if c != nil {
			modes := c.modes(checkDegrees)
			sum += roundWork(modes[0] * modes[1])
		}
	}
	return sum
}

// joinPairs undoes, in a copy of the mesh's cells, each cut without which u changes by at most a size. It starts
// with the latest, so that a joined cell can be joined again. It reports for each cut whether it did.
func (m *stepper) joinPairs(cells []*cell, size float64) (undone []bool) {
	s, cuts := m.solver, m.solver.mesh.Cuts()
	undone = make([]bool, len(cuts))
	for i, cut := range slices.Backward(cuts) {
		parts := cells[len(s.Atlas.Patches)+2*i:][:2] // the nodes that the cut made
		whole := s.mesh.Cell(cut.Node)
		if parts[0] == nil || parts[1] == nil || !m.joins[keyOf(whole)].allows(m.accepted) || s.mustStay(whole, cut) {
			continue
		}
		if c := join(whole, [2]*cell(parts), size, s.ownScratch()); c != nil {
			cells[cut.Node] = c
			clear(parts)
			undone[i] = true
		}
	}
	return undone
}

// mustStay reports whether a cut lies on a break in the data or between two conditions, or parts two periodic walls.
func (s *Solver) mustStay(whole mesh.Cell, cut mesh.Cut) bool {
	return s.mesh.isBreak(whole, cut.Axis, cut.At) || s.touchesItself(whole, cut.Axis)
}

// join returns the cell that two make, with their states projected on it, or nil if the first
// state moves by more than a size.
func join(whole mesh.Cell, parts [2]*cell, size float64, s *scratch) *cell {
	c := &cell{Cell: whole}
	for k := range c.degree {
		c.degree[k] = max(parts[0].degree[k], parts[1].degree[k])
	}
	low, change := joinStates(whole.Box, parts, lowState, c.modes(0), s)
	if !(change <= size) {
		return nil
	}
	c.states[lowState] = low
	c.states[highState], _ = joinStates(whole.Box, parts, highState, c.modes(checkDegrees), s)
	for k := range parts[0].nearby {
		w, _ := joinStates(whole.Box, parts, firstNearby+k, c.modes(0), s)
		c.nearby = append(c.nearby, w)
	}
	return c
}

// joinStates returns the L2 projection of one state of two cells on the box that they make, and
// its largest distance from them.
func joinStates(whole mesh.Box, parts [2]*cell, which int, modes [2]int, s *scratch) (joined *polynomial, distance float64) {
	joined = &polynomial{whole, kernel.NewMatrix(modes[0], modes[1])}
	pair := basesOf(modes)
	var values [2]matrix     // by part, the state at its Gauss points
	var wholeAt [2][2]matrix // by part and axis, the polynomials of the whole there
	for i, part := range parts {
		nodes, state := wholeOf(part.Cell).nodes(pair, s), part.state(which)
		own, at := state.tabulate(nodes, s), joined.tabulate(nodes, s)
		values[i] = s.sandwich(own[0][0], state.coefficients, own[1][0])
		var analysis [2]matrix // the part's share of the Gauss rule for each coefficient
		for k, b := range pair {
			wholeAt[i][k] = at[k][0]
			analysis[k] = s.matrix(len(b.Nodes), modes[k])
			for p, w := range b.Weights {
				for n, v := range at[k][0].Row(p) {
					analysis[k].Set(p, n, (float64(n)+0.5)*w*v*part.Box[k].Len()/whole[k].Len())
				}
			}
		}
		s.addTested(joined.coefficients, 1, analysis[0], values[i], analysis[1])
	}
	for i := range parts {
		kernel.Axpy(values[i].Data, -1, s.sandwich(wholeAt[i][0], joined.coefficients, wholeAt[i][1]).Data)
		distance = max(distance, num.Largest(values[i].Data))
	}
	return joined, distance
}

// withLowerDegrees returns the cell, or a successor with lower degrees if that changes its first state by less than a size.
func (s *Solver) withLowerDegrees(c *cell, size float64) *cell {
	scratch := s.ownScratch()
	sums := modeSums(s.project(c, c.states[lowState], c.modes(0), scratch), scratch)
	degree := [2]int{s.degrees.Coarsened(sums[0], size), s.degrees.Coarsened(sums[1], size)}
	if degree == c.degree {
		return c
	}
	lowered := c.successor(c.Cell)
	lowered.degree = degree
	return lowered
}
