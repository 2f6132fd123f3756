package elements

import (
	"maps"
	"math"
	"slices"

	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/elements/hp"
)

// partition is a mesh with the degrees of its cells.
type partition struct {
	*mesh.Tree
	cells    []*cell                // by node; nil for one that is cut
	breaks   map[line][]float64     // the parameters at which the data is known to break
	vertices map[mesh.Point]*vertex // toward which cells have been halved
	thinnest [2]float64             // by axis, the least length of a cell, in spacings of its patch
}

// line names the lines across one axis of a patch.
type line struct{ patch, axis int }

// cell is a leaf of the tree, with what is kept of it from round to round.
type cell struct {
	mesh.Cell
	degree   [2]int                     // 0 on the missing axis of an interval
	elements [checkDegrees + 1]*element // the latest, by how far its degree was raised
	// states holds the latest solution of a nonlinear or an unsteady equation, on this cell or on one that
	// it was cut from. The second is that of the higher degrees, in time.
	states      [2]*polynomial
	nearby      []*polynomial // the same for each nearby equation, in time
	probes      []mesh.Point  // see probesIn
	keepsProbes bool
	strips      [4]float64 // by side, the thickness of the strip that was last cut off there
	stuck       [2]bool    // it cannot be refined along that axis
	// If it came of grading toward an edge or a corner: that place, in ξ, and the number of levels.
	toward [2]int
	levels int
}

// The solutions that a cell keeps in time: its two states, and then those of the nearby equations.
const (
	lowState = iota
	highState
	firstNearby
)

// state returns one of those, or nil before the first step.
func (c *cell) state(which int) *polynomial {
	switch {
	case which < firstNearby:
		return c.states[which]
	case c.nearby == nil:
		return nil
	}
	return c.nearby[which-firstNearby]
}

// isStuck reports whether some axis of the cell cannot be refined.
func (c *cell) isStuck() bool { return c.stuck != [2]bool{} }

// modes returns the number of polynomials on each axis, with the degree raised by extra.
func (c *cell) modes(extra int) [2]int {
	modes := [2]int{1, 1}
	for k := range c.Box {
		modes[k] = c.degree[k] + extra + 1
	}
	return modes
}

// fewestFloats is the number of float64 spacings that a cell must span, for its Gauss points to differ.
const fewestFloats = 128

// newPartition returns the cells of a tree, with a degree for each axis of each.
func newPartition(tree *mesh.Tree, degree func(i, axis int) int) *partition {
	m := &partition{
		Tree: tree, cells: make([]*cell, tree.Nodes()), breaks: map[line][]float64{},
		vertices: map[mesh.Point]*vertex{}, thinnest: [2]float64{fewestFloats, fewestFloats},
	}
	for i, leaf := range tree.Leaves() {
		m.cells[leaf] = &cell{Cell: tree.Cell(leaf)}
		for k := range tree.Atlas().Bounds {
			m.cells[leaf].degree[k] = degree(i, k)
		}
	}
	return m
}

// clone returns the same cells, without their elements.
func (m *partition) clone() *partition {
	out := &partition{
		Tree: m.Clone(), cells: make([]*cell, len(m.cells)), breaks: maps.Clone(m.breaks),
		vertices: map[mesh.Point]*vertex{}, thinnest: m.thinnest,
	}
	for _, leaf := range m.Leaves() {
		out.cells[leaf] = new(*m.cells[leaf])
	}
	out.dropElements()
	return out
}

// split cuts a cell and returns its two parts, or nil if one would be too thin. The parts keep its degree and its states.
func (m *partition) split(node, axis int, at float64) (parts []int) {
	parent := m.cells[node]
	iv := parent.Box[axis]
	least := max(m.thinnest[axis]*parent.Spacing[axis], fewestFloats*mesh.Interval{Max: at}.Spacing())
	if !(min(at-iv.Min, iv.Max-at) >= least) {
		return nil
	}
	low, high := m.Split(mesh.Cut{Node: node, Axis: axis, At: at})
	m.cells[node] = nil
	m.cells = append(m.cells, parent.successor(m.Cell(low)), parent.successor(m.Cell(high)))
	m.cells[low].strips[2*axis+1], m.cells[high].strips[2*axis] = 0, 0 // the two new sides
	return []int{low, high}
}

// successor returns a cell that takes over from this one, on the same box or on a part of it.
func (c *cell) successor(on mesh.Cell) *cell {
	return &cell{Cell: on, degree: c.degree, strips: c.strips, states: c.states, nearby: c.nearby}
}

// splitAll cuts each of the cells that it can, and returns the cells that cover them then.
func (m *partition) splitAll(nodes []int, axis int, at float64) (cells []int) {
	for _, node := range nodes {
		if parts := m.split(node, axis, at); parts != nil {
			cells = append(cells, parts...)
		} else {
			cells = append(cells, node)
		}
	}
	return cells
}

// middle returns the place at which to halve a cell across an axis: a known break if one
// is well inside, and else the roundest dyadic point near the middle. So the cuts of
// neighbours meet, whatever was cut from each before.
func (m *partition) middle(c mesh.Cell, axis int) float64 {
	const breakReach, dyadicReach = 0.8, 0.4 // the farthest from the middle, in ξ
	iv := c.Box[axis]
	for _, at := range m.breaks[line{c.Index, axis}] {
		if math.Abs(iv.Ref(at)) < breakReach {
			return at
		}
	}
	return dyadic(c, axis, mesh.Interval{Min: iv.At(-dyadicReach), Max: iv.At(dyadicReach)})
}

// dyadic returns the first point of an interval that repeated halving of the patch meets.
func dyadic(c mesh.Cell, axis int, within mesh.Interval) float64 {
	for iv := c.Patch.Box[axis]; ; {
		switch mid := iv.Mid(); {
		case within.Contains(mid) || mid == iv.Min || mid == iv.Max:
			return mid
		case mid < within.Min:
			iv.Min = mid
		default:
			iv.Max = mid
		}
	}
}

// cutStrip cuts from a side of a cell a strip of one to two times a thickness, at a dyadic point.
// It returns the parts, or nil.
func (m *partition) cutStrip(node int, side mesh.Side, thickness float64) []int {
	c, k := m.cells[node].Cell, side.Axis()
	wall := c.Box.Wall(side)
	return m.split(node, k, dyadic(c, k, between(wall-side.Outward()*thickness, wall-side.Outward()*2*thickness)))
}

// holding returns the first of some cells that holds a point of their patch's parameters.
func (m *partition) holding(nodes []int, at mesh.Point) int {
	return nodes[slices.IndexFunc(nodes, func(node int) bool { return m.cells[node].Box.Contains(at[:]...) })]
}

// indexAt returns the place among the leaves of the cell that holds a point of the domain.
func (m *partition) indexAt(x mesh.Point) int {
	leaf, _ := m.Find(x)
	i, _ := slices.BinarySearch(m.Leaves(), leaf)
	return i
}

// isBreak reports whether the data is known to break on a line across an axis of a cell's patch.
func (m *partition) isBreak(c mesh.Cell, axis int, at float64) bool {
	return slices.Contains(m.breaks[line{c.Index, axis}], at)
}

// addBreak records a line on which the data breaks, and returns it, or one known within a distance of it.
func (m *partition) addBreak(l line, at, distance float64) float64 {
	for _, known := range m.breaks[l] {
		if math.Abs(known-at) <= distance {
			return known
		}
	}
	m.breaks[l] = append(m.breaks[l], at)
	return at
}

// grade halves a cell across the axes that choose returns for it, and then the part that
// holds a point, up to so many times. It returns the last part, which is node if none was cut.
func (m *partition) grade(node int, target mesh.Point, levels int, choose func(mesh.Cell) [2]bool) int {
	for range levels {
		whole, parts := m.cells[node].Cell, []int{node}
		for k, chosen := range choose(whole) {
			if chosen {
				parts = m.splitAll(parts, k, m.middle(whole, k))
			}
		}
		if len(parts) == 1 {
			break
		}
		node = m.holding(parts, target)
	}
	return node
}

// longAxes returns the axes to halve so that a cell stays about square, or becomes so.
func longAxes(c mesh.Cell) [2]bool {
	if len(c.Box) == 1 {
		return [2]bool{true, false}
	}
	return hp.LongAxes(c.Lengths())
}

// sizeOf returns the longer of a cell's two thicknesses.
func sizeOf(c mesh.Cell) float64 {
	h := c.Lengths()
	return max(h[0], h[1])
}

// dropElements frees the cells' elements.
func (m *partition) dropElements() {
	for _, c := range m.cells {
		if c != nil {
			clear(c.elements[:])
		}
	}
}

// parents returns the node that each was cut from, or −1.
func (m *partition) parents() []int {
	parents := slices.Repeat([]int{-1}, len(m.Atlas().Patches))
	for _, cut := range m.Cuts() {
		parents = append(parents, cut.Node, cut.Node)
	}
	return parents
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
		if !undone[i] {
			cut.Node = nodes[cut.Node]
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

func touchesBoundary(c mesh.Cell) bool { return slices.ContainsFunc(c.Box.Sides(), c.OnBoundary) }
