package patches

import (
	"slices"

	"github.com/hpvpinn/hpvpinn/mesh"
)

// cutter turns faces into quadrilaterals that meet side to side. Its maps are by the unordered ends of a side.
type cutter struct {
	vertices []mesh.Point
	quads    [][4]int
	listed   map[[2]int]mesh.LayoutSide // the sides that are curved or on an arc
	halved   map[[2]int]bool            // the sides that must be halved
	middles  map[[2]int]int             // the vertex that halves a side, once it is made
}

// quadrangulate returns the patches of the faces, or else the faces that gave an invalid one. A triangle
// halves all its sides, and a quadrilateral halves a side only with the one opposite.
func (g *graph) quadrangulate(faces []*face) (layout *mesh.Layout, invalid []*face) {
	c := &cutter{listed: map[[2]int]mesh.LayoutSide{}, halved: sidesToHalve(faces), middles: map[[2]int]int{}}
	c.vertices = slices.Clone(g.points)
	for _, a := range g.arcs {
		c.list(a.from, a.to, a.Bend, a.boundary)
	}
	for _, f := range faces {
		first := len(c.quads)
		if f.n == 3 {
			c.addTriangle(f)
		} else {
			c.addQuad(f.corners)
		}
		if slices.ContainsFunc(c.quads[first:], func(q [4]int) bool { return !coons(c.sides(q)).IsValid() }) {
			invalid = append(invalid, f)
		}
	}
	if invalid != nil {
		return nil, invalid
	}
	return c.layout(), nil
}

// layout returns the quadrilaterals, with those of the listed sides that they have, once each.
func (c *cutter) layout() *mesh.Layout {
	l := &mesh.Layout{Vertices: c.vertices, Quads: c.quads}
	for _, q := range c.quads {
		for k := range q {
			ends := unordered(q[k], q[(k+1)%4])
			if side, ok := c.listed[ends]; ok {
				l.Sides = append(l.Sides, side)
				delete(c.listed, ends)
			}
		}
	}
	return l
}

// sidesToHalve returns the sides of the triangles, and those that they reach across quadrilaterals.
func sidesToHalve(faces []*face) map[[2]int]bool {
	opposite := map[[2]int][][2]int{}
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
	halved := map[[2]int]bool{}
	for ; len(queue) > 0; queue = queue[1:] {
		if side := queue[0]; !halved[side] {
			halved[side] = true
			queue = append(queue, opposite[side]...)
		}
	}
	return halved
}

func (c *cutter) list(from, to int, bend []mesh.Point, boundary int) {
	c.listed[unordered(from, to)] = mesh.LayoutSide{From: from, To: to, Bend: bend, Boundary: boundary}
}

func (c *cutter) addVertex(x mesh.Point) int {
	c.vertices = append(c.vertices, x)
	return len(c.vertices) - 1
}

// curve returns the side from one vertex to another.
func (c *cutter) curve(from, to int) mesh.Curve {
	side := c.listed[unordered(from, to)]
	if side.From != from {
		side.Bend = mesh.Curve{Bend: side.Bend}.Reversed().Bend
	}
	return mesh.Curve{From: c.vertices[from], To: c.vertices[to], Bend: side.Bend}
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

// addTriangle adds the three quadrilaterals between a triangle's spokes.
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
		c.quads = append(c.quads, [4]int{f.corners[k], middles[k], centre, middles[(k+2)%3]})
	}
}

// addQuad adds a quadrilateral, cut along the middle lines of its map that end on halved sides.
// The parts then have the same map as the whole.
func (c *cutter) addQuad(q [4]int) {
	if !c.halved[unordered(q[0], q[1])] {
		if !c.halved[unordered(q[1], q[2])] {
			c.quads = append(c.quads, q)
			return
		}
		q = [4]int{q[1], q[2], q[3], q[0]} // turn it, so that the bottom is halved
	}
	bottom, top := c.middle(q[0], q[1]), c.middle(q[3], q[2])
	if bend := meanBend(c.curve(q[0], q[3]), c.curve(q[1], q[2])); len(bend) > 0 {
		c.list(bottom, top, bend, 0)
	}
	c.halved[unordered(bottom, top)] = c.halved[unordered(q[1], q[2])]
	c.addQuad([4]int{q[0], bottom, top, q[3]})
	c.addQuad([4]int{bottom, q[1], q[2], top})
}

// meanBend returns the bend of the line of a Coons map that lies midway between two opposite sides.
func meanBend(left, right mesh.Curve) []mesh.Point {
	mean := make([]mesh.Point, max(len(left.Bend), len(right.Bend)))
	for _, bend := range [][]mesh.Point{left.Bend, right.Bend} {
		for k, term := range bend {
			mean[k] = mean[k].Plus(term.Times(0.5))
		}
	}
	return mean
}
