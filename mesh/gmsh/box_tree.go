package gmsh

import (
	"math"

	"github.com/hpvpinn/hpvpinn/mesh"
)

// box is a rectangle along the axes.
type box struct{ low, high mesh.Point }

func (b box) union(c box) box {
	return box{
		low:  mesh.Point{min(b.low[0], c.low[0]), min(b.low[1], c.low[1])},
		high: mesh.Point{max(b.high[0], c.high[0]), max(b.high[1], c.high[1])},
	}
}

func (b box) meets(c box) bool {
	return b.low[0] <= c.high[0] && c.low[0] <= b.high[0] && b.low[1] <= c.high[1] && c.low[1] <= b.high[1]
}

// tree is a hierarchy of boxes round segments. Unlike a grid, it does not mind a graded mesh.
type tree struct {
	box
	segments []segment
	halves   *[2]tree // nil in a leaf
}

// newTree reorders the segments, and keeps them.
func newTree(segments []segment) tree {
	const leafSize = 8 // testing so many boxes costs about as much as descending
	t := tree{box: box{mesh.Point{math.Inf(1), math.Inf(1)}, mesh.Point{math.Inf(-1), math.Inf(-1)}}, segments: segments}
	middles := t.box
	for i := range segments {
		middle := segments[i].middle()
		t.box = t.union(segments[i].box)
		middles = middles.union(box{middle, middle})
	}
	if len(segments) <= leafSize {
		return t
	}
	axis := 0
	if extent := middles.high.Minus(middles.low); extent[1] > extent[0] {
		axis = 1
	}
	cut := (middles.low[axis] + middles.high[axis]) / 2
	n := 0 // the segments below the cut
	for i := range segments {
		if segments[i].middle()[axis] < cut {
			segments[i], segments[n] = segments[n], segments[i]
			n++
		}
	}
	if n == 0 { // the middles coincide
		n = len(segments) / 2
	}
	t.halves = &[2]tree{newTree(segments[:n]), newTree(segments[n:])}
	return t
}

// search appends the segments whose boxes meet a box. It also returns how many boxes it has tested.
func (t *tree) search(found []*segment, b box) (_ []*segment, work int) {
	if !t.meets(b) {
		return found, 1
	}
	if t.halves != nil {
		found, first := t.halves[0].search(found, b)
		found, second := t.halves[1].search(found, b)
		return found, 1 + first + second
	}
	for i := range t.segments {
		if s := &t.segments[i]; s.meets(b) {
			found = append(found, s)
		}
	}
	return found, len(t.segments)
}
