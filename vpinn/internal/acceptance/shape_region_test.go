package acceptance_test

// Plane geometry for the random shapes. It shares no code with package mesh. Points are complex numbers.

import (
	"cmp"
	"math"
	"math/cmplx"
	"slices"
)

func dot(a, b complex128) float64               { return real(a * cmplx.Conj(b)) }
func unit(a complex128) complex128              { return scaled(1/cmplx.Abs(a), a) }
func heading(angle float64) complex128          { return cmplx.Rect(1, angle) }
func scaled(s float64, a complex128) complex128 { return complex(s*real(a), s*imag(a)) }

// An edge is a line, or an arc that turns by sweep, counter-clockwise if that is positive.
type edge struct {
	from, to, centre complex128
	sweep            float64
}

func arc(from, to complex128, sweep float64) edge {
	return edge{from, to, (from+to)/2 + (to-from)*complex(0, 0.5/math.Tan(sweep/2)), sweep}
}

func (e edge) radius() float64 { return cmplx.Abs(e.from - e.centre) }

// at returns the point at the share s of the edge.
func (e edge) at(s float64) complex128 {
	if e.sweep == 0 {
		return e.from + scaled(s, e.to-e.from)
	}
	return e.centre + (e.from-e.centre)*heading(s*e.sweep)
}

// normal returns the outward normal at a point of an edge that has the region on its left.
func (e edge) normal(p complex128) complex128 {
	if e.sweep == 0 {
		return unit(e.to-e.from) * -1i
	}
	return unit(scaled(e.sweep, p-e.centre))
}

// bulges reports whether p lies on the same side of the chord as the arc.
func (e edge) bulges(p complex128) bool { return e.sweep*dot(p-e.from, (e.to-e.from)*-1i) > 0 }

func (e edge) distance(p complex128) float64 {
	if e.sweep == 0 {
		return cmplx.Abs(p - e.at(min(1, max(0, real((p-e.from)/(e.to-e.from))))))
	}
	if e.bulges(e.centre + scaled(e.radius(), unit(p-e.centre))) {
		return math.Abs(cmplx.Abs(p-e.centre) - e.radius())
	}
	return min(cmplx.Abs(p-e.from), cmplx.Abs(p-e.to))
}

// points returns points from end to end, so close that no edge passes between two unseen.
func (e edge) points() (points []complex128) {
	length := max(cmplx.Abs(e.to-e.from), math.Abs(e.sweep)*e.radius())
	for _, s := range evenly(0, 1, 3+int(length/narrowestGap)) {
		points = append(points, e.at(s))
	}
	return points
}

// A loop is a closed chain of edges.
type loop []edge

func polygon(points ...complex128) (l loop) {
	for i, p := range points {
		l = append(l, edge{from: p, to: points[(i+1)%len(points)]})
	}
	return l
}

// circle returns two half circles.
func circle(centre complex128, radius float64) loop {
	r := complex(radius, 0)
	return loop{{centre + r, centre - r, centre, math.Pi}, {centre - r, centre + r, centre, math.Pi}}
}

func (l loop) isCircle() bool { return len(l) == 2 && l[0].sweep == l[1].sweep }

func (l loop) reversed() (back loop) {
	for _, e := range slices.Backward(l) {
		back = append(back, edge{e.to, e.from, e.centre, -e.sweep})
	}
	return back
}

func (l loop) moved(by complex128) (moved loop) {
	for _, e := range l {
		moved = append(moved, edge{e.from + by, e.to + by, e.centre + by, e.sweep})
	}
	return moved
}

// isFair reports whether the loop is simple, with no gap or corner beyond the limits.
func (l loop) isFair() bool {
	for i, e := range l {
		for _, p := range e.points() {
			for j, other := range l {
				least := narrowestGap
				for _, end := range []complex128{e.from, e.to} {
					if end == other.from || end == other.to {
						least = min(least, math.Sin(sharpestCorner)*cmplx.Abs(p-end))
					}
				}
				if i != j && other.distance(p) < least-1e-12 {
					return false
				}
			}
		}
	}
	return true
}

// A region is an outline and its holes. It lies on the left of every edge.
type region []loop

func (g region) edges() []edge { return slices.Concat(g...) }

// contains counts the chords that a ray from p crosses, and the arcs that hold p against their chords.
func (g region) contains(p complex128) (inside bool) {
	for _, l := range g {
		for _, e := range l {
			a, b := e.from-p, e.to-p
			crosses := (imag(a) > 0) != (imag(b) > 0) && dot(a*1i, b)/imag(b-a) > 0
			inside = inside != crosses != (e.bulges(p) && cmplx.Abs(p-e.centre) < e.radius())
		}
	}
	return inside
}

// clearance returns the gap between a loop and the region's boundary, and the loop's point there.
func (g region) clearance(l loop) (gap float64, at complex128) {
	gap = math.Inf(1)
	edges := g.edges()
	for _, e := range l {
		points := e.points()
		for _, other := range edges {
			for _, p := range points {
				if d := other.distance(p); d < gap {
					gap, at = d, p
				}
			}
			gap = min(gap, e.distance(other.from))
		}
	}
	return gap, at
}

// farthest returns the point of the loop that lies farthest in a unit direction.
func (l loop) farthest(direction complex128) complex128 {
	var points []complex128
	for _, e := range l {
		points = append(points, e.from)
		if p := e.centre + scaled(e.radius(), direction); e.bulges(p) {
			points = append(points, p)
		}
	}
	return slices.MaxFunc(points, func(a, b complex128) int { return cmp.Compare(dot(a, direction), dot(b, direction)) })
}
