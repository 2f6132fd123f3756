package mesh

import (
	"fmt"
	"slices"
)

// Tree divides a patch into cells by cutting one cell at a time across one axis.
// Node 0 is the whole patch, and cut i makes the nodes 2i+1 and 2i+2. The cells
// are the nodes that are not cut. They may meet with any number of hanging nodes.
type Tree struct {
	patch *Patch
	nodes []node
	cuts  []Cut
}

// Cut divides a node at a parameter on an axis.
type Cut struct {
	Node, Axis int
	At         float64
}

type node struct {
	box Box
	cut int // index in cuts, or −1 for a cell
}

// NewTree returns the tree whose one cell is the patch.
func NewTree(patch Patch) *Tree { return &Tree{patch: &patch, nodes: []node{{patch.Box, -1}}} }

// Replay returns the tree that the cuts make of a patch, or says why they make none.
func Replay(patch Patch, cuts []Cut) (*Tree, error) {
	t := NewTree(patch)
	for i, c := range cuts {
		if c.Node < 0 || c.Node >= t.Nodes() || c.Axis < 0 || c.Axis >= len(patch.Box) || !t.CanSplit(c) {
			return nil, fmt.Errorf("cut %d does not divide a cell", i)
		}
		t.Split(c)
	}
	return t, nil
}

// Clone returns a tree that later cuts of this one leave alone.
func (t *Tree) Clone() *Tree { return &Tree{t.patch, slices.Clone(t.nodes), slices.Clone(t.cuts)} }

// Patch returns the patch that the tree divides.
func (t *Tree) Patch() *Patch { return t.patch }

// Cuts returns the cuts, in the order in which they were made.
func (t *Tree) Cuts() []Cut { return t.cuts }

// Nodes returns the number of nodes.
func (t *Tree) Nodes() int { return len(t.nodes) }

// Cell returns the region of a node.
func (t *Tree) Cell(node int) Cell { return Cell{t.patch, t.nodes[node].box} }

// Leaves returns the nodes that are cells, in increasing order.
func (t *Tree) Leaves() []int {
	leaves := make([]int, 0, len(t.cuts)+1)
	for i, n := range t.nodes {
		if n.cut < 0 {
			leaves = append(leaves, i)
		}
	}
	return leaves
}

// CanSplit reports whether a cut divides a cell into two.
func (t *Tree) CanSplit(c Cut) bool {
	n := t.nodes[c.Node]
	return n.cut < 0 && n.box[c.Axis].Min < c.At && c.At < n.box[c.Axis].Max
}

// Split makes a cut, and returns the new cells below and above it.
func (t *Tree) Split(c Cut) (low, high int) {
	if !t.CanSplit(c) {
		panic("mesh: the cut does not divide a cell")
	}
	lower, upper := slices.Clone(t.nodes[c.Node].box), slices.Clone(t.nodes[c.Node].box)
	lower[c.Axis].Max, upper[c.Axis].Min = c.At, c.At
	t.nodes[c.Node].cut = len(t.cuts)
	t.nodes, t.cuts = append(t.nodes, node{lower, -1}, node{upper, -1}), append(t.cuts, c)
	return len(t.nodes) - 2, len(t.nodes) - 1
}

// Find returns the cell that holds a point, or the nearest, and the point's parameters.
// A point on a cut belongs to the cell above it.
func (t *Tree) Find(x Point) (leaf int, s Point) {
	s = t.patch.Map.Inverse(x)
	for i := t.nodes[0].cut; i >= 0; i = t.nodes[leaf].cut {
		leaf = 2*i + 1
		if c := t.cuts[i]; s[c.Axis] >= c.At {
			leaf++
		}
	}
	return leaf, s
}
