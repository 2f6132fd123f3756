package patches

import (
	"cmp"
	"math"
	"slices"

	"github.com/hpvpinn/hpvpinn/internal/delaunay"
)

// union is a quadrilateral that two triangles could make.
type union struct {
	triangles [2]int
	quad      *face
	merit     float64
}

// matching pairs triangles, each with one other at most.
type matching struct {
	options [][]*union // by triangle, best first
	chosen  []*union
	poor    []bool // the triangle cannot stand alone
	visited []int  // by the search that began at this triangle, plus 1
}

// pair returns the faces of a triangulation, with as many triangles as it can joined into
// quadrilaterals that meet a standard. Poor triangles are the first to be joined.
func (g *graph) pair(triangles []delaunay.Triangle, judged map[outline]*face, demand standard) []*face {
	n := len(triangles)
	m := matching{make([][]*union, n), make([]*union, n), make([]bool, n), make([]int, n)}
	alone := make([]*face, n)
	var unions []*union
	for i, t := range triangles {
		alone[i] = g.judge(judged, t.Corners[:]...)
		m.poor[i] = !alone[i].meets(demand)
		for k, j := range t.Across {
			a, b, c := t.Corners[k], t.Corners[(k+1)%3], t.Corners[(k+2)%3]
			if j < i || g.between[unordered(a, b)] != nil {
				continue
			}
			other := triangles[j].Corners
			quad := g.judge(judged, a, other[0]+other[1]+other[2]-a-b, b, c)
			// A lower standard is for triangles that fail it: no good pair is spoilt for it.
			if quad.meets(good) || quad.meets(demand) && (m.poor[i] || !g.judge(judged, other[:]...).meets(demand)) {
				unions = append(unions, &union{[2]int{i, j}, quad, quad.merit()})
			}
		}
	}
	slices.SortStableFunc(unions, func(a, b *union) int { return cmp.Compare(b.merit, a.merit) })
	for _, u := range unions {
		i, j := u.triangles[0], u.triangles[1]
		m.options[i], m.options[j] = append(m.options[i], u), append(m.options[j], u)
		if m.chosen[i] == nil && m.chosen[j] == nil {
			m.chosen[i], m.chosen[j] = u, u
		}
	}
	for _, poor := range []bool{true, false} {
		for i := range n {
			if m.chosen[i] == nil && m.poor[i] == poor {
				m.augment(i, i)
			}
		}
	}
	var faces []*face
	for i, u := range m.chosen {
		if u == nil {
			faces = append(faces, alone[i])
		} else if u.triangles[0] == i {
			faces = append(faces, u.quad)
		}
	}
	return faces
}

// merit ranks quadrilaterals: square corners, an even map, and sides on arcs, as a patch
// that meets an arc at a corner only is costly.
func (f *face) merit() float64 {
	const perArc = 0.25 // worth as much as 15° at the widest corner
	merit := f.evenness/2 - f.widest()/(math.Pi/3)
	for _, a := range f.arcs {
		if a != nil {
			merit += perArc
		}
	}
	return merit
}

// augment finds triangle i a partner, along a path on which others change theirs. If the
// search began at a poor triangle, it may leave one that is not poor alone instead.
func (m *matching) augment(i, start int) bool {
	m.visited[i] = start + 1
	for _, u := range m.options[i] {
		j := u.triangles[0] + u.triangles[1] - i
		if m.visited[j] == start+1 {
			continue
		}
		m.visited[j] = start + 1
		if old := m.chosen[j]; old != nil {
			if k := old.triangles[0] + old.triangles[1] - j; !m.augment(k, start) {
				if m.poor[k] || !m.poor[start] {
					continue
				}
				m.chosen[k] = nil
			}
		}
		m.chosen[i], m.chosen[j] = u, u
		return true
	}
	return false
}
