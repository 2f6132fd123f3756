package patches

import (
	"cmp"
	"math"
	"slices"

	"github.com/hpvpinn/hpvpinn/internal/delaunay"
)

// pairing is two neighbouring triangles, and the quadrilateral that they could make.
type pairing struct {
	triangles [2]int
	quad      *face
	score     float64
}

func (p *pairing) partnerOf(i int) int { return p.triangles[0] + p.triangles[1] - i }

// pair returns the faces of a triangulation, with as many triangles as it can joined into quadrilaterals.
// A pair makes one patch where its triangles would make six, and may be good where they are poor.
func (g *graph) pair(triangles []delaunay.Triangle, required quality) []*face {
	alone := make([]*face, len(triangles))
	poor := make([]bool, len(triangles))
	for i, t := range triangles {
		alone[i] = g.faceAt(t.Corners[:]...)
		poor[i] = !alone[i].meets(required)
	}
	var faces []*face
	for i, p := range match(g.pairings(triangles, poor, required), poor) {
		if p == nil {
			faces = append(faces, alone[i])
		} else if p.triangles[0] == i {
			faces = append(faces, p.quad)
		}
	}
	return faces
}

// pairings returns the pairs that may be joined, best first. One across an arc may not. One that is
// less than good may be joined only if that does away with a poor triangle.
func (g *graph) pairings(triangles []delaunay.Triangle, poor []bool, required quality) (list []*pairing) {
	for i, t := range triangles {
		for k, j := range t.Across {
			a, b, c := t.Corners[k], t.Corners[(k+1)%3], t.Corners[(k+2)%3]
			if j < i || g.between[unordered(a, b)] != nil {
				continue
			}
			other := triangles[j].Corners
			opposite := other[0] + other[1] + other[2] - a - b
			quad := g.faceAt(a, opposite, b, c)
			if quad.meets(goodQuality) || quad.meets(required) && (poor[i] || poor[j]) {
				list = append(list, &pairing{[2]int{i, j}, quad, quad.score()})
			}
		}
	}
	slices.SortStableFunc(list, func(a, b *pairing) int { return cmp.Compare(b.score, a.score) })
	return list
}

// score ranks quadrilaterals. It favours square corners, an even map, and sides on arcs,
// because a layer along an arc is costly in a patch that meets it only at a corner.
func (f *face) score() float64 {
	const perArc = 0.25 // worth as much as 15° at the widest corner
	score := f.jacobianRatio/2 - f.widest()/(math.Pi/3)
	for _, a := range f.arcs {
		if a != nil {
			score += perArc
		}
	}
	return score
}

// match chooses pairings so that each triangle is in one at most, and returns that of each triangle, or nil.
// It takes them greedily, in order, and then seeks an augmenting path for each triangle left, the poor ones first.
func match(pairings []*pairing, poor []bool) []*pairing {
	n := len(poor)
	m := matching{options: make([][]*pairing, n), chosen: make([]*pairing, n), poor: poor, visited: make([]int, n)}
	for _, p := range pairings {
		i, j := p.triangles[0], p.triangles[1]
		m.options[i] = append(m.options[i], p)
		m.options[j] = append(m.options[j], p)
		if m.chosen[i] == nil && m.chosen[j] == nil {
			m.chosen[i], m.chosen[j] = p, p
		}
	}
	for _, isPoor := range []bool{true, false} {
		for i := range n {
			if m.chosen[i] == nil && poor[i] == isPoor {
				m.augment(i, i)
			}
		}
	}
	return m.chosen
}

// matching is the state of match. Each slice is by triangle.
type matching struct {
	options [][]*pairing // best first
	chosen  []*pairing
	poor    []bool // the triangle cannot stand alone
	visited []int  // 1 + the triangle at which the last search to reach it began
}

// augment finds triangle i a partner, along a path on which others change theirs. If the
// search began at a poor triangle, it may leave one that is not poor alone instead.
func (m *matching) augment(i, start int) bool {
	m.visited[i] = start + 1
	for _, p := range m.options[i] {
		j := p.partnerOf(i)
		if m.visited[j] == start+1 {
			continue
		}
		m.visited[j] = start + 1
		if m.chosen[j] == nil || m.release(m.chosen[j].partnerOf(j), start) {
			m.chosen[i], m.chosen[j] = p, p
			return true
		}
	}
	return false
}

// release parts triangle k from its partner, if it finds another or may be left alone.
func (m *matching) release(k, start int) bool {
	if m.augment(k, start) {
		return true
	}
	if m.poor[start] && !m.poor[k] {
		m.chosen[k] = nil
		return true
	}
	return false
}
