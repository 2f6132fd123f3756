package mesh

import (
	"fmt"
	"slices"
)

// Tree divides the patches of an atlas into cells, by cutting one cell at a time across one
// axis. With n patches, the nodes 0 to n−1 are those, and cut i makes the nodes n+2i and
// n+2i+1. The cells are the nodes that are not cut, its leaves. Any number of them may lie along one side of a neighbour.
type Tree struct {
	atlas *Atlas
	nodes []node
	cuts  []Cut
}

// Cut divides a node at a parameter on an axis.
type Cut struct {
	Node, Axis int
	At         float64
}

type node struct {
	Cell
	cut int // index in cuts, or −1 for a cell
}

// NewTree returns the tree whose cells are the patches.
func NewTree(atlas *Atlas) *Tree {
	t := &Tree{atlas: atlas}
	for _, patch := range atlas.Patches {
		t.nodes = append(t.nodes, node{Cell{patch, patch.Box}, -1})
	}
	return t
}

// Replay returns the tree that the cuts make of an atlas, or says why they make none.
func Replay(atlas *Atlas, cuts []Cut) (*Tree, error) {
	t := NewTree(atlas)
	for i, c := range cuts {
		if c.Node < 0 || c.Node >= t.Nodes() || c.Axis < 0 || c.Axis >= len(atlas.Bounds) || !t.CanSplit(c) {
			return nil, fmt.Errorf("cut %d does not divide a cell", i)
		}
		t.Split(c)
	}
	return t, nil
}

// Clone returns a tree that later cuts of this one leave alone.
func (t *Tree) Clone() *Tree { return &Tree{t.atlas, slices.Clone(t.nodes), slices.Clone(t.cuts)} }

// Atlas returns the patches that the tree divides.
func (t *Tree) Atlas() *Atlas { return t.atlas }

// Cuts returns the cuts, in the order in which they were made.
func (t *Tree) Cuts() []Cut { return t.cuts }

// Nodes returns the number of nodes.
func (t *Tree) Nodes() int { return len(t.nodes) }

// Cell returns the part of a patch that a node covers, whether it is cut or not.
func (t *Tree) Cell(node int) Cell { return t.nodes[node].Cell }

// Leaves returns the nodes that are cells, in increasing order.
func (t *Tree) Leaves() []int {
	leaves := make([]int, 0, len(t.nodes)-len(t.cuts))
	for i, n := range t.nodes {
		if n.cut < 0 {
			leaves = append(leaves, i)
		}
	}
	return leaves
}

// Cells returns the Cell of each of the Leaves.
func (t *Tree) Cells() (cells []Cell) {
	for _, leaf := range t.Leaves() {
		cells = append(cells, t.Cell(leaf))
	}
	return cells
}

// CanSplit reports whether a cut divides a cell into two.
func (t *Tree) CanSplit(c Cut) bool {
	n := t.nodes[c.Node]
	return n.cut < 0 && n.Box[c.Axis].Min < c.At && c.At < n.Box[c.Axis].Max
}

// Split makes a cut, and returns the new cells below and above it. It panics unless CanSplit.
func (t *Tree) Split(c Cut) (low, high int) {
	if !t.CanSplit(c) {
		panic("mesh: the cut does not divide a cell")
	}
	lower, upper := slices.Clone(t.nodes[c.Node].Box), slices.Clone(t.nodes[c.Node].Box)
	lower[c.Axis].Max, upper[c.Axis].Min = c.At, c.At
	patch := t.nodes[c.Node].Patch
	t.nodes[c.Node].cut = len(t.cuts)
	t.nodes = append(t.nodes, node{Cell{patch, lower}, -1}, node{Cell{patch, upper}, -1})
	t.cuts = append(t.cuts, c)
	return len(t.nodes) - 2, len(t.nodes) - 1
}

// Find returns the cell that holds a point, or the nearest, and the point's parameters.
// A point on a cut belongs to the cell above it.
func (t *Tree) Find(x Point) (leaf int, s Point) {
	patch, s, distance := t.atlas.Find(x)
	leaf = t.LeafAt(patch, s)
	if t.atlas.IsBox() || distance > 0 || !t.isOnSide(leaf, s) {
		return leaf, s
	}
	// On a side, rounding chooses between two cells, whose polynomials differ there. A saved model must
	// keep its values, so let Coons.Inverse choose, and not the quick inverse, which rounds differently.
	f := t.atlas.finder()
	if other, place, miss := f.nearest(f.buckets[f.bucketOf(x)], x); miss == 0 {
		return t.LeafAt(other, place), place
	}
	return leaf, s
}

// isOnSide reports whether a point is so near a side of its cell that another search may find it in the next.
func (t *Tree) isOnSide(leaf int, s Point) bool {
	const spacings = 1024 // those at a patch's centre; near the tip of a triangle they are far wider
	cell := &t.nodes[leaf].Cell
	for k, span := range cell.Box {
		if min(s[k]-span.Min, span.Max-s[k]) <= spacings*cell.Patch.Spacing[k] {
			return true
		}
	}
	return false
}

// LeafAt is Find for the point of a patch that has the parameters s.
func (t *Tree) LeafAt(patch *Patch, s Point) int {
	leaf := patch.Index
	for i := t.nodes[leaf].cut; i >= 0; i = t.nodes[leaf].cut {
		leaf = len(t.atlas.Patches) + 2*i
		if c := t.cuts[i]; s[c.Axis] >= c.At {
			leaf++
		}
	}
	return leaf
}

// Halved returns a copy of the tree with its cells halved until none is longer than a length.
func (t *Tree) Halved(longest float64) *Tree {
	tree := t.Clone()
	for open := tree.Leaves(); len(open) > 0; open = open[1:] {
		cell := tree.Cell(open[0])
		lengths := cell.Lengths()
		if axis := slices.IndexFunc(lengths[:], func(h float64) bool { return h > longest }); axis >= 0 {
			low, high := tree.Split(Cut{Node: open[0], Axis: axis, At: cell.Box[axis].Mid()})
			open = append(open, low, high)
		}
	}
	return tree
}
