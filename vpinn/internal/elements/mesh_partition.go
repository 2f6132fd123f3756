package elements

import (
	"maps"
	"math"
	"slices"

	"github.com/hpvpinn/hpvpinn/mesh"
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
	// states holds the latest solution of a nonlinear or an unsteady equation, on this cell or one that
	// holds it. The second is the companion of an unsteady one.
	states [2]*polynomial
	nearby []*polynomial // the same of an unsteady equation's shadows
	probes []mesh.Point
	probed bool
	strips [4]float64 // by side, the thickness of the strip that was last cut off there
	stuck  [2]bool    // it cannot be refined along that axis
	// It came of grading toward an edge or a corner, by so many levels.
	toward [2]int
	levels int
}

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
	m := &partition{Tree: tree, cells: make([]*cell, tree.Nodes()), breaks: map[line][]float64{}, vertices: map[mesh.Point]*vertex{}, thinnest: [2]float64{fewestFloats, fewestFloats}}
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
	out := &partition{Tree: m.Clone(), cells: make([]*cell, len(m.cells)), breaks: maps.Clone(m.breaks), vertices: map[mesh.Point]*vertex{}, thinnest: m.thinnest}
	for _, leaf := range m.Leaves() {
		out.cells[leaf] = new(*m.cells[leaf])
	}
	out.dropElements()
	return out
}

// split cuts a cell, unless a part would be too thin. The parts keep its degree.
func (m *partition) split(node, axis int, at float64) (parts []int) {
	parent := m.cells[node]
	iv := parent.Box[axis]
	if !(min(at-iv.Min, iv.Max-at) >= max(m.thinnest[axis]*parent.Spacing[axis], fewestFloats*mesh.Interval{Max: at}.Spacing())) {
		return nil
	}
	low, high := m.Split(mesh.Cut{Node: node, Axis: axis, At: at})
	m.cells[node] = nil
	m.cells = append(m.cells, &cell{Cell: m.Cell(low), degree: parent.degree, strips: parent.strips, states: parent.states, nearby: parent.nearby}, &cell{Cell: m.Cell(high), degree: parent.degree, strips: parent.strips, states: parent.states, nearby: parent.nearby})
	m.cells[low].strips[2*axis+1], m.cells[high].strips[2*axis] = 0, 0
	return []int{low, high}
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
	const breakReach, dyadicReach = 0.8, 0.4 // of half the interval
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

// addBreak records a line on which the data breaks, and returns it, or one known within a distance of it.
func (m *partition) addBreak(l line, at, distance float64) float64 {
	if i := slices.IndexFunc(m.breaks[l], func(known float64) bool { return math.Abs(known-at) <= distance }); i >= 0 {
		return m.breaks[l][i]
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
		node = parts[slices.IndexFunc(parts, func(part int) bool { return m.cells[part].Box.Contains(target[:]...) })]
	}
	return node
}

// longAxes returns the axes to halve so that a cell stays round, or becomes so.
func longAxes(c mesh.Cell) (long [2]bool) {
	const round = 2
	h := c.Lengths()
	for k := range c.Box {
		long[k] = len(c.Box) == 1 || round*h[k] > h[1-k]
	}
	return long
}

// evenOutStrips gives the slender cells of each strip of a patch the same degree across it.
// In sheared cells a layer crosses the sides between them, so that two degrees leave a jump
// there. Refining for that would only move it along the strip, by one cell in each round.
func (m *partition) evenOutStrips() {
	const slender = 100 // a cell's length over its thickness
	type strip struct {
		line
		span mesh.Interval
	}
	cells, degrees := map[strip][]*cell{}, map[strip]int{}
	for _, leaf := range m.Leaves() {
		c := m.cells[leaf]
		for k, h := 0, c.Lengths(); k < len(h); k++ {
			if key := (strip{line{c.Index, k}, c.Box[k]}); slender*h[k] < h[1-k] {
				cells[key], degrees[key] = append(cells[key], c), max(degrees[key], c.degree[k])
			}
		}
	}
	for key, list := range cells {
		for _, c := range list {
			c.degree[key.axis] = degrees[key]
		}
	}
}
