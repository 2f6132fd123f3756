package mesh

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func randomTree(box Box, cuts int) *Tree {
	rng, tree := rand.New(rand.NewPCG(5, 6)), NewTree(BoxAtlas(box))
	for range cuts {
		leaves, axis := tree.Leaves(), rng.IntN(len(box))
		node := leaves[rng.IntN(len(leaves))]
		tree.Split(Cut{node, axis, tree.Cell(node).Box[axis].At(float64(rng.IntN(3)-1) / 2)})
	}
	return tree
}

func TestSegmentsTileEverySideOfEveryCell(t *testing.T) {
	for _, box := range []Box{Line(-1, 2), Rect(-1, 2, 3, 4)} {
		tree := randomTree(box, 80)
		reached := map[[2]int]float64{} // by node and side, the end of its last segment
		for _, s := range tree.Skeleton() {
			for i, bank := range s {
				node, side, k := bank.Node, bank.Side, bank.Side.Axis()
				if node < 0 {
					continue
				}
				cell := tree.Cell(node)
				from, begun := reached[[2]int{node, int(side)}]
				if !begun && len(box) == 2 {
					from = cell.Box[1-k].Min
				}
				other := s[1-i].Node
				if bank.Span.Min != from || !(bank.Span.Len() > 0) || cell.OnBoundary(side) != (other < 0) ||
					other >= 0 && tree.Cell(other).Box.Wall(side^1) != cell.Box.Wall(side) {
					t.Fatalf("segment %+v of cell %v", s, cell.Box)
				}
				reached[[2]int{node, int(side)}] = bank.Span.Max
			}
		}
		for _, node := range tree.Leaves() {
			for _, side := range box.Sides() {
				want := 1.0
				if len(box) == 2 {
					want = tree.Cell(node).Box[1-side.Axis()].Max
				}
				if got := reached[[2]int{node, int(side)}]; got != want {
					t.Errorf("the %v side of %v is covered up to %v", side, tree.Cell(node).Box, got)
				}
			}
		}
	}
}

func TestFindAndReplay(t *testing.T) {
	tree := randomTree(Rect(-1, 2, 3, 4), 50)
	again, err := Replay(tree.Atlas(), tree.Cuts())
	if err != nil || !slices.Equal(again.Leaves(), tree.Leaves()) {
		t.Fatal(err)
	}
	for _, leaf := range tree.Leaves() {
		for _, xi := range []Point{{-1, -1}, {0.3, 0.9}} {
			x, _ := tree.Cell(leaf).At(xi)
			if got, _ := again.Find(x); got != leaf {
				t.Errorf("%v is in cell %d, not %d", x, leaf, got)
			}
		}
	}
	for _, bad := range []Cut{
		{0, 0, 0.5}, {-1, 0, 0}, {1000, 0, 0},
		{tree.Leaves()[0], 2, 0}, {tree.Leaves()[0], 0, math.NaN()}, {tree.Leaves()[0], 0, 9},
	} {
		if _, err := Replay(tree.Atlas(), append(slices.Clone(tree.Cuts()), bad)); err == nil {
			t.Errorf("the cut %v is accepted", bad)
		}
	}
}

func TestHalvedLeavesNoLongCell(t *testing.T) {
	tree := NewTree(BoxAtlas(Rect(0, 4, 0, 1)))
	if cells := tree.Halved(0.6).Cells(); len(cells) != 16 || tree.Nodes() != 1 {
		t.Errorf("%d cells, and the original has %d nodes; want 8 × 2 and 1", len(cells), tree.Nodes())
	}
}
