package mesh_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/hpvpinn/hpvpinn/mesh"
)

func Example() {
	x := mesh.Uniform(mesh.Interval{Min: 0, Max: 1}, 2).Graded(1, 0.01, 10)
	fmt.Printf("%.3g\n", x)
	fmt.Println(len(mesh.Tensor(x, mesh.Edges{0, 0.5, 1})), "cells")
	// Output:
	// [0 0.5 0.937 0.992 1]
	// 8 cells
}

func TestIntervalEndsAreExact(t *testing.T) {
	iv := mesh.Interval{Min: 0.1, Max: 0.7}
	e := mesh.Uniform(iv, 7)
	if e[0] != iv.Min || e[7] != iv.Max || iv.Ref(iv.Min) != -1 || iv.Ref(iv.Max) != 1 {
		t.Errorf("edges %v, references %v and %v", e, iv.Ref(iv.Min), iv.Ref(iv.Max))
	}
}

func TestGradedBoundsTheRatioOnBothSides(t *testing.T) {
	const first, ratio = 1e-8, 4
	for _, x := range []float64{-1, 0.25, 2} {
		e := mesh.Uniform(mesh.Interval{Min: -1, Max: 2}, 3).With(x).Graded(x, first, ratio)
		for i := range e.Cells() {
			a, b := math.Abs(e[i]-x), math.Abs(e[i+1]-x)
			if near, far := min(a, b), max(a, b); far > max(first, ratio*near)*1.0001 || e[i+1] <= e[i] {
				t.Errorf("toward %v: cell %v", x, e.Cell(i))
			}
		}
		if e.Cells() > 34 {
			t.Errorf("toward %v: %d cells", x, e.Cells())
		}
	}
}

func TestEdgeOperations(t *testing.T) {
	e := mesh.Edges{0, 1, 2, 4}
	for name, c := range map[string][2]mesh.Edges{
		"with":           {e.With(3, -1, 1, 4), {0, 1, 2, 3, 4}},
		"through moves":  {e.Through(1.25), {0, 1.25, 2, 4}},
		"through keeps":  {e.Through(1.25, 1), {0, 1, 1.25, 2, 4}},
		"through an end": {e.Through(0.125), {0, 0.125, 1, 2, 4}},
		"capped":         {e.Capped(1), {0, 1, 2, 3, 4}},
		"thinned":        {e.Thinned(), {0, 2, 4}},
		"left as it was": {e, {0, 1, 2, 4}},
	} {
		if !slices.Equal(c[0], c[1]) {
			t.Errorf("%s: got %v, want %v", name, c[0], c[1])
		}
	}
}

func TestSplitCellsStillTileTheDomain(t *testing.T) {
	cells := mesh.Tensor(mesh.Edges{0, 1, 3}, mesh.Edges{0, 2})
	cells = cells.Split(func(i int) []int { return [][]int{{0, 1}, {1}}[i] })
	area := 0.0
	for _, cell := range cells {
		area += cell.Measure()
	}
	if len(cells) != 6 || area != 6 || !slices.Equal(cells.Edges(0), mesh.Edges{0, 0.5, 1, 3}) {
		t.Errorf("cells %v", cells)
	}
}

func TestGridRunsFastestOnTheLastAxis(t *testing.T) {
	p := mesh.Grid([]float64{1, 2}, []float64{3, 4, 5})
	if !slices.Equal(p.Coord[0], []float64{1, 1, 1, 2, 2, 2}) || !slices.Equal(p.Coord[1], []float64{3, 4, 5, 3, 4, 5}) {
		t.Errorf("got %v", p.Coord)
	}
}

// Cut a thin cell from the right side of a box, and find a point in it.
func ExampleTree() {
	tree := mesh.NewTree(mesh.BoxAtlas(mesh.Rect(0, 1, 0, 2)))
	tree.Split(mesh.Cut{Node: 0, Axis: 0, At: 0.999})

	leaf, s := tree.Find(mesh.Point{0.99975, 2})
	cell := tree.Cell(leaf)
	xi := cell.Ref(s)
	fmt.Printf("%v at ξ = (%.2f, %.2f)\n", cell.Box, xi[0], xi[1])
	fmt.Println(len(tree.Skeleton()), "segments")
	// Output:
	// [0.999, 1] × [0, 2] at ξ = (0.50, 1.00)
	// 7 segments
}
