package elements

import (
	"slices"

	"github.com/hpvpinn/hpvpinn/internal/kernel"
	"github.com/hpvpinn/hpvpinn/mesh"
)

// cellKey names a cell across the changes of its tree.
type cellKey struct {
	patch int
	box   [2]mesh.Interval
}

// regret holds when two cells were last joined, and for how many steps they may not be again.
// That doubles if they have had to be cut in the meantime.
type regret struct{ joined, pause int }

// parents returns the node that each was cut from, or −1.
func (m *partition) parents() []int {
	parents := slices.Repeat([]int{-1}, len(m.Atlas().Patches))
	for _, cut := range m.Cuts() {
		parents = append(parents, cut.Node, cut.Node)
	}
	return parents
}

// forget drops the cells' elements.
func (m *partition) dropElements() {
	for _, c := range m.cells {
		if c != nil {
			clear(c.elements[:])
		}
	}
}

// coarsen joins the pairs of cells, and lowers the degrees, that the states no longer need. It does
// nothing if that would save little, since each change costs new elements.
func (m *stepper) coarsen(aim float64) {
	const ofAim, leastSaving = 0.03, 0.1
	if m.options.Cells > 0 {
		return
	}
	cells, cuts, patches := slices.Clone(m.mesh.cells), m.mesh.Cuts(), len(m.Atlas.Patches)
	joined, work := make([]bool, len(cuts)), func() (sum float64) {
		for _, c := range cells {
			if c != nil {
				modes := c.modes(checkDegrees)
				sum += roundWork(modes[0] * modes[1])
			}
		}
		return sum
	}
	before := work()
	var s scratch
	var keys []cellKey
	for i, cut := range slices.Backward(cuts) {
		low, high := cells[patches+2*i], cells[patches+2*i+1]
		whole := m.mesh.Cell(cut.Node)
		key := cellKey{whole.Index, wholeOf(whole).box}
		if r, known := m.regrets[key]; low == nil || high == nil || known && m.accepted < r.joined+r.pause || m.mustStay(whole, cut) {
			continue
		}
		s.reset()
		if c, miss := m.join(whole, [2]*cell{low, high}, &s); miss <= ofAim*aim {
			cells[cut.Node], cells[patches+2*i], cells[patches+2*i+1], joined[i], keys = c, nil, nil, true, append(keys, key)
		}
	}
	for node, c := range cells {
		if c != nil {
			s.reset()
			cells[node] = m.lowered(c, ofAim*aim, &s)
		}
	}
	if work() > (1-leastSaving)*before {
		return
	}
	for _, key := range keys {
		m.regrets[key] = regret{m.accepted, max(2*m.regrets[key].pause, 2)}
	}
	m.mesh = m.mesh.without(joined, cells)
}

// mustStay reports whether a cut lies on a break in the data or between two conditions, or parts two periodic walls.
func (m *stepper) mustStay(whole mesh.Cell, cut mesh.Cut) bool {
	return slices.Contains(m.mesh.breaks[line{whole.Index, cut.Axis}], cut.At) || m.touchesItself(whole, cut.Axis)
}

// join returns the cell that two make, with their states projected on it, and how far the first state moves by that.
func (m *stepper) join(whole mesh.Cell, parts [2]*cell, s *scratch) (c *cell, miss float64) {
	c = &cell{Cell: whole}
	for k := range c.degree {
		c.degree[k] = max(parts[0].degree[k], parts[1].degree[k])
	}
	for which := range firstNearby + len(parts[0].nearby) {
		modes := c.modes(0)
		if which == 1 {
			modes = c.modes(checkDegrees)
		}
		sum, values := polynomial{whole.Box, kernel.NewMatrix(modes[0], modes[1])}, [2]matrix{}
		var tables [2][2][2]matrix
		for i, part := range parts {
			pair := [2]*basis{bases[modes[0]](), bases[modes[1]]()}
			nodes := wholeOf(part.Cell).nodes(pair, s)
			own := part.state(which).tabulate(nodes, s)
			values[i], tables[i] = s.sandwich(own[0][0], part.state(which).coefficients, own[1][0]), sum.tabulate(nodes, s)
			var analysis [2]matrix // the part's share of the Gauss rule for each coefficient
			for k, b := range pair {
				analysis[k] = s.matrix(len(b.Nodes), modes[k])
				for p, w := range b.Weights {
					for n, v := range tables[i][k][0].Row(p) {
						analysis[k].Set(p, n, (float64(n)+0.5)*w*v*part.Box[k].Len()/whole.Box[k].Len())
					}
				}
			}
			s.addTested(sum.coefficients, 1, analysis[0], values[i], analysis[1])
		}
		if which < firstNearby {
			c.states[which] = &sum
		} else {
			c.nearby = append(c.nearby, &sum)
		}
		for i := 0; i < len(parts) && which == 0; i++ {
			kernel.Axpy(values[i].Data, -1, s.sandwich(tables[i][0][0], sum.coefficients, tables[i][1][0]).Data)
			miss = max(miss, rangeOf(values[i].Data).Max, -rangeOf(values[i].Data).Min)
		}
	}
	return c, miss
}

// lowered returns the cell, or a copy with lower degrees if its first state has last coefficients below a size.
func (m *stepper) lowered(c *cell, size float64, s *scratch) *cell {
	degree, sums := c.degree, modeSums(m.project(c, c.states[0], c.modes(0), s), s)
	for k := range degree {
		if n := degree[k] + 1; degree[k]-degreeStep >= m.degrees.first && norm1(sums[k][n-2*degreeStep:]) < 10*size && norm1(sums[k][n-degreeStep:]) < size {
			degree[k] -= degreeStep
		}
	}
	if degree == c.degree {
		return c
	}
	return &cell{Cell: c.Cell, degree: degree, states: c.states, nearby: c.nearby, strips: c.strips}
}

// without returns the partition with some cuts undone, given the cell of each node that is then a leaf.
func (m *partition) without(undone []bool, cells []*cell) *partition {
	out := &partition{Tree: mesh.NewTree(m.Atlas()), breaks: m.breaks, vertices: m.vertices, thinnest: m.thinnest}
	patches := len(m.Atlas().Patches)
	nodes := make([]int, m.Nodes()) // the new node of each old one
	for i := range patches {
		nodes[i] = i
	}
	for i, cut := range m.Cuts() {
		if cut.Node = nodes[cut.Node]; !undone[i] {
			nodes[patches+2*i], nodes[patches+2*i+1] = out.Split(cut)
		}
	}
	out.cells = make([]*cell, out.Nodes())
	for node, c := range cells {
		if c != nil {
			out.cells[nodes[node]] = c
		}
	}
	return out
}
