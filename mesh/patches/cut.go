package patches

import (
	"slices"

	"github.com/hpvpinn/hpvpinn/mesh"
)

// cutter turns faces into conforming quadrilaterals.
type cutter struct {
	mesh.Layout
	listed  map[[2]int]mesh.LayoutSide // the sides that are curved or on an arc, by unordered ends
	halved  map[[2]int]bool
	middles map[[2]int]int
}

// cut returns the patches of the faces, or else the faces that gave an invalid one. A triangle
// halves all its sides, and a quadrilateral halves a side only with the one opposite.
func (g *graph) cut(faces []*face) (layout *mesh.Layout, invalid []*face) {
	c := &cutter{listed: map[[2]int]mesh.LayoutSide{}, halved: sidesToHalve(faces), middles: map[[2]int]int{}}
	c.Vertices = slices.Clone(g.points)
	for _, a := range g.arcs {
		c.list(a.from, a.to, a.Bend, a.boundary)
	}
	for _, f := range faces {
		first := len(c.Quads)
		if f.n == 3 {
			c.addTriangle(f)
		} else {
			c.addQuad(f.corners)
		}
		if slices.ContainsFunc(c.Quads[first:], func(q [4]int) bool { return !coons(c.sides(q)).IsValid() }) {
			invalid = append(invalid, f)
		}
	}
	if invalid != nil {
		return nil, invalid
	}
	for _, q := range c.Quads {
		for k := range q {
			ends := unordered(q[k], q[(k+1)%4])
			if side, ok := c.listed[ends]; ok {
				c.Sides = append(c.Sides, side)
				delete(c.listed, ends)
			}
		}
	}
	done := c.Layout
	return &done, nil
}

// sidesToHalve returns the sides of the triangles, and those that they reach across quadrilaterals.
func sidesToHalve(faces []*face) map[[2]int]bool {
	opposite, halved := map[[2]int][][2]int{}, map[[2]int]bool{}
	var queue [][2]int
	for _, f := range faces {
		for k := range f.n {
			side := unordered(f.corners[k], f.corners[(k+1)%f.n])
			if f.n == 3 {
				queue = append(queue, side)
			} else {
				opposite[side] = append(opposite[side], unordered(f.corners[(k+2)%4], f.corners[(k+3)%4]))
			}
		}
	}
	for ; len(queue) > 0; queue = queue[1:] {
		if side := queue[0]; !halved[side] {
			halved[side], queue = true, append(queue, opposite[side]...)
		}
	}
	return halved
}

func (c *cutter) list(from, to int, bend []mesh.Point, boundary int) {
	c.listed[unordered(from, to)] = mesh.LayoutSide{From: from, To: to, Bend: bend, Boundary: boundary}
}

func (c *cutter) addVertex(x mesh.Point) int {
	c.Vertices = append(c.Vertices, x)
	return len(c.Vertices) - 1
}

// curve returns the side from one vertex to another.
func (c *cutter) curve(from, to int) mesh.Curve {
	side := c.listed[unordered(from, to)]
	if side.From != from {
		side.Bend = mesh.Curve{Bend: side.Bend}.Reversed().Bend
	}
	return mesh.Curve{From: c.Vertices[from], To: c.Vertices[to], Bend: side.Bend}
}

func (c *cutter) sides(q [4]int) (sides [4]mesh.Curve) {
	for k := range q {
		sides[k] = c.curve(q[k], q[(k+1)%4])
	}
	return sides
}

// middle returns the vertex that halves a side.
func (c *cutter) middle(a, b int) int {
	ends := unordered(a, b)
	if v, ok := c.middles[ends]; ok {
		return v
	}
	whole := c.curve(a, b)
	v := c.addVertex(pointAt(whole, 0))
	c.middles[ends] = v
	if side, ok := c.listed[ends]; ok {
		c.list(a, v, whole.Part(-1, 0).Bend, side.Boundary)
		c.list(v, b, whole.Part(0, 1).Bend, side.Boundary)
	}
	return v
}

func (c *cutter) addTriangle(f *face) {
	centre := c.addVertex(f.spokes[0].To)
	var middles [3]int
	for k := range middles {
		middles[k] = c.middle(f.corners[k], f.corners[(k+1)%3])
		if bend := f.spokes[k].Bend; len(bend) > 0 {
			c.list(middles[k], centre, bend, 0)
		}
	}
	for k := range middles {
		c.Quads = append(c.Quads, [4]int{f.corners[k], middles[k], centre, middles[(k+2)%3]})
	}
}

// addQuad adds a quadrilateral, cut along the middle lines of its map that end on halved sides.
// The parts then have the same map as the whole.
func (c *cutter) addQuad(q [4]int) {
	if !c.halved[unordered(q[0], q[1])] {
		if !c.halved[unordered(q[1], q[2])] {
			c.Quads = append(c.Quads, q)
			return
		}
		q = [4]int{q[1], q[2], q[3], q[0]}
	}
	bottom, top := c.middle(q[0], q[1]), c.middle(q[3], q[2])
	left, right := c.curve(q[0], q[3]).Bend, c.curve(q[1], q[2]).Bend
	if mean := make([]mesh.Point, max(len(left), len(right))); len(mean) > 0 {
		for _, bend := range [][]mesh.Point{left, right} {
			for k, term := range bend {
				mean[k] = mean[k].Plus(term.Times(0.5))
			}
		}
		c.list(bottom, top, mean, 0)
	}
	c.halved[unordered(bottom, top)] = c.halved[unordered(q[1], q[2])]
	c.addQuad([4]int{q[0], bottom, top, q[3]})
	c.addQuad([4]int{bottom, q[1], q[2], top})
}
