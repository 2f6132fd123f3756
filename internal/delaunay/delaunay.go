// Package delaunay makes constrained Delaunay triangulations of plane regions.
//
// Start at Triangulate. It inserts the points one by one into an enclosing triangle, with Lawson's flips (this file),
// then flips the given segments into place and keeps the triangles inside the walls (constrain.go).
// Its decisions rest on the two tests of predicates.go, which rounding cannot mislead.
package delaunay

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
)

// Triangle has its corners counter-clockwise. Side k runs from corner k to the next.
type Triangle struct {
	Corners [3]int
	Across  [3]int // the triangle beyond each side, or −1
}

// Conflict is the error of a segment that crosses another, runs through a point or fails to
// enclose the region. For a point that repeats another or is not finite, it has that point twice.
type Conflict struct{ Points [2]int }

func (c Conflict) Error() string {
	return fmt.Sprintf("points or segments collide at the points %v", c.Points)
}

// Triangulate divides the region on the left of the walls, which form closed loops. Every
// wall and every line inside the region is a side. Points outside the region are left out.
func Triangulate[P ~[2]float64](points []P, walls, lines [][2]int) ([]Triangle, error) {
	t := new(triangulation)
	reach := 0.0
	for i, p := range points {
		reach = max(reach, math.Abs(p[0]), math.Abs(p[1]))
		if !(reach < math.Inf(1)) {
			return nil, Conflict{[2]int{i, i}}
		}
		t.points = append(t.points, p)
	}
	t.enclose(reach)
	// A shuffled order keeps the expected number of flips linear.
	for _, v := range rand.New(rand.NewPCG(1, 1)).Perm(len(points)) {
		if !t.insert(v) {
			return nil, Conflict{[2]int{v, v}}
		}
	}
	for _, s := range slices.Concat(walls, lines) {
		if !t.constrain(s[0], s[1]) {
			return nil, Conflict{s}
		}
	}
	return t.region(walls)
}

// triangulation holds half-edges: those of triangle i are 3i, 3i+1 and 3i+2.
type triangulation struct {
	points  [][2]float64    // the last three enclose the others
	from    []int           // by half-edge
	twin    []int           // by half-edge; −1 on the enclosing triangle
	leaving []int           // a half-edge from each point
	fixed   map[[2]int]bool // the sides that must not be flipped, by unordered ends
}

// next and previous return the other half-edges of a triangle, counter-clockwise.
func next(e int) int     { return e - e%3 + (e+1)%3 }
func previous(e int) int { return e - e%3 + (e+2)%3 }

// enclose starts with one triangle round the square of coordinates up to reach.
func (t *triangulation) enclose(reach float64) {
	n := len(t.points)
	r := 8 * reach // 3 would just touch the square's corners
	if r == 0 {
		r = 1
	}
	t.points = append(t.points, [2]float64{-r, -r}, [2]float64{r, -r}, [2]float64{0, r})
	t.from = []int{n, n + 1, n + 2}
	t.twin = []int{-1, -1, -1}
	t.leaving = make([]int, n+3)
	t.fixed = map[[2]int]bool{}
}

// turn is positive if point c is on the left of ab, and 0 if it is on that line.
func (t *triangulation) turn(a, b, c int) float64 {
	return orientation(t.points[a], t.points[b], t.points[c])
}

// set makes half-edge e leave a point, opposite a twin.
func (t *triangulation) set(e, from, twin int) {
	t.from[e] = from
	t.twin[e] = twin
	t.leaving[from] = e
	if twin >= 0 {
		t.twin[twin] = e
	}
}

// locate returns a half-edge of the triangle that holds point v, the one that v is on if any.
// The walk tries the sides in random order, so that it cannot circle.
func (t *triangulation) locate(v int) int {
	e := len(t.from) - 1
	random := rand.NewPCG(uint64(v), 1)
walk:
	for {
		e = e - e%3 + int(random.Uint64()%3)
		found := e
		for range 3 {
			side := t.turn(t.from[e], t.from[next(e)], v)
			if side < 0 {
				e = t.twin[e]
				continue walk
			}
			if side == 0 {
				found = e
			}
			e = next(e)
		}
		return found
	}
}

// insert adds point v, unless it repeats another.
func (t *triangulation) insert(v int) bool {
	e := t.locate(v)
	f, g := next(e), previous(e)
	a, b, c := t.from[e], t.from[f], t.from[g]
	if p := t.points[v]; p == t.points[a] || p == t.points[b] || p == t.points[c] {
		return false
	}
	// The triangle abc becomes abv. The new bcv has the half-edges from n, and cav those from n+3.
	n := len(t.from)
	beyondF, beyondG := t.twin[f], t.twin[g]
	t.from = append(t.from, make([]int, 6)...)
	t.twin = append(t.twin, make([]int, 6)...)
	t.set(n, b, beyondF)
	t.set(n+3, c, beyondG)
	t.set(f, b, n+2)
	t.set(n+2, v, f)
	t.set(n+1, c, n+5)
	t.set(n+5, v, n+1)
	t.set(n+4, a, g)
	t.set(g, v, n+4)
	unchecked := [][2]int{{b, c}, {c, a}, {a, b}}
	if t.turn(a, b, v) == 0 { // abv is flat, so its neighbour is split too
		d := t.from[previous(t.twin[e])]
		t.flip(e)
		unchecked = append(unchecked[:2], [2]int{a, d}, [2]int{d, b})
	}
	t.legalise(unchecked)
	return true
}

// flip replaces the side ab of the triangles abc and bad by cd.
func (t *triangulation) flip(e int) {
	f := t.twin[e]
	a, b, c, d := t.from[e], t.from[f], t.from[previous(e)], t.from[previous(f)]
	bc, ca, ad, db := t.twin[next(e)], t.twin[previous(e)], t.twin[next(f)], t.twin[previous(f)]
	t.set(e, d, f)
	t.set(next(e), c, ca)
	t.set(previous(e), a, ad)
	t.set(f, c, e)
	t.set(next(f), d, db)
	t.set(previous(f), b, bc)
}

// find returns the half-edge from a to b, or −1. It turns round both ends at once, as one
// may have very many sides. Sides between two enclosing points are not found.
func (t *triangulation) find(a, b int) int {
	inner := len(t.points) - 3
	if a >= inner && b >= inner {
		return -1
	}
	for e, f := t.leaving[a], t.leaving[b]; ; {
		if a < inner {
			if t.from[next(e)] == b {
				return e
			}
			e = t.twin[previous(e)]
			if e == t.leaving[a] {
				return -1
			}
		}
		if b < inner {
			if t.from[next(f)] == a {
				return t.twin[f]
			}
			f = t.twin[previous(f)]
			if f == t.leaving[b] {
				return -1
			}
		}
	}
}

func unordered(a, b int) [2]int { return [2]int{min(a, b), max(a, b)} }

// legalise flips some sides that may not be Delaunay, and then those round them, until they are.
func (t *triangulation) legalise(unchecked [][2]int) {
	for len(unchecked) > 0 {
		a, b := unchecked[len(unchecked)-1][0], unchecked[len(unchecked)-1][1]
		unchecked = unchecked[:len(unchecked)-1]
		e := t.find(a, b)
		if e < 0 || t.fixed[unordered(a, b)] {
			continue
		}
		c, d := t.from[previous(e)], t.from[previous(t.twin[e])]
		if inCircle(t.points[a], t.points[b], t.points[c], t.points[d]) {
			t.flip(e)
			unchecked = append(unchecked, [2]int{b, c}, [2]int{c, a}, [2]int{a, d}, [2]int{d, b})
		}
	}
}
