package acceptance_test

// Random outlines and holes, all within the unit circle.

import (
	"math"
	"math/cmplx"
	"slices"
)

const (
	degree         = math.Pi / 180
	sharpestCorner = 10 * degree
	narrowestGap   = 1.5e-3 // about 1e-3 of an outline's width
	diameter       = 2      // of the circle that holds every shape
)

// outlines are drawn with equal odds. Each runs counter-clockwise.
var outlines = []struct {
	name string
	draw func(dice) loop
}{
	{"star", func(r dice) loop { return r.star(3+r.IntN(8), 1) }},
	{"untangled", untangled}, {"arcs", arcs}, {"stadium", stadium},
	{"circle", func(r dice) loop { return circle(0, r.uniform(0.6, 1)) }},
	{"sector", sector}, {"notched", notched}, {"neck", neck},
}

func (r dice) direction() complex128 { return heading(r.uniform(0, 2*math.Pi)) }
func (r dice) gap() float64          { return 1.01 * narrowestGap * r.decades(0, 1.5) }

// point draws evenly from the unit disc.
func (r dice) point() complex128 { return scaled(math.Sqrt(r.Float64()), r.direction()) }

func shortPoint(p complex128) complex128 { return complex(short(real(p)), short(imag(p))) }

// inside draws evenly from a region.
func (r dice) inside(g region) complex128 {
	for {
		if p := r.point(); g.contains(p) {
			return p
		}
	}
}

// star is a polygon that is star-shaped about the origin.
func (r dice) star(corners int, radius float64) loop {
	points, start := make([]complex128, corners), r.direction()
	for i := range points {
		angle := 2 * math.Pi * (float64(i) + r.uniform(0, 0.45)) / float64(corners)
		points[i] = shortPoint(scaled(radius*r.uniform(0.35, 1), start*heading(angle)))
	}
	return polygon(points...)
}

// untangled is a polygon through random points, which is seldom convex and need not be star-shaped.
func untangled(r dice) loop {
	p := make([]complex128, 5+r.IntN(8))
	for i := range p {
		p[i] = shortPoint(r.point())
	}
	parts := func(a, b, c, d complex128) bool { return imag((c-a)/(b-a))*imag((d-a)/(b-a)) < 0 }
	for crossed := true; crossed; {
		crossed = false
		for i := range p {
			for j := i + 2; j < len(p)-count(i == 0); j++ {
				if a, b, c, d := p[i], p[i+1], p[j], p[(j+1)%len(p)]; parts(a, b, c, d) && parts(c, d, a, b) {
					slices.Reverse(p[i+1 : j+1])
					crossed = true
				}
			}
		}
	}
	l, area := polygon(p...), 0.0
	for _, e := range l {
		area += dot(e.from*1i, e.to)
	}
	if area < 0 {
		return l.reversed()
	}
	return l
}

// arcs is a star with most of its sides bent in or out.
func arcs(r dice) loop {
	l := r.star(3+r.IntN(5), 0.85)
	for i, e := range l {
		if i == 0 || !r.oneIn(3) {
			l[i] = arc(e.from, e.to, r.pick(-0.5, 1, 1)*r.uniform(20, 120)*degree)
		}
	}
	return l
}

// stadium has half circles that join its sides smoothly, at one end or both.
func stadium(r dice) loop {
	l := rectangle(r.uniform(0.2, 0.55), r.uniform(0.2, 0.45))
	for _, i := range []int{1, 3}[:1+r.IntN(2)] {
		l[i] = edge{l[i].from, l[i].to, (l[i].from + l[i].to) / 2, math.Pi}
	}
	return l
}

func rectangle(x, y float64) loop {
	return polygon(complex(-x, -y), complex(x, -y), complex(x, y), complex(-x, y))
}

// sector is a sharp wedge, or a disc that lacks one.
func sector(r dice) loop {
	angle, tip, radius := sharpestCorner*r.decades(0.01, 0.7), -0.7+0i, 1.5
	if r.oneIn(2) {
		angle, tip, radius = 2*math.Pi-angle, 0, 0.9
	}
	a, b := tip+cmplx.Rect(radius, -angle/2), tip+cmplx.Rect(radius, angle/2)
	return loop{{from: tip, to: a}, {a, b, tip, angle}, {from: b, to: tip}}
}

// notched is a rectangle, an L or a U.
func notched(r dice) loop {
	x, y := r.uniform(0.5, 0.8), r.uniform(0.3, 0.6)
	left, right, floor := r.uniform(-0.8*x, -0.1*x), r.uniform(0.1*x, 0.8*x), r.uniform(-0.7*y, 0.5*y)
	base := []complex128{complex(-x, y), complex(-x, -y), complex(x, -y), complex(x, y)}
	switch r.IntN(3) {
	case 0:
		return polygon(base...)
	case 1:
		return polygon(append(base[1:], complex(left, y), complex(left, floor), complex(-x, floor))...)
	}
	return polygon(append(base, complex(right, y), complex(right, floor), complex(left, floor), complex(left, y))...)
}

// neck is a rectangle that a tooth, pointed or flat, all but cuts in two.
func neck(r dice) loop {
	x, y := r.uniform(0.6, 0.8), r.uniform(0.3, 0.6)
	at, half, tip := r.uniform(-0.2, 0.2), r.uniform(0.12, 0.3), r.gap()-y
	points := []complex128{complex(-x, y), complex(-x, -y), complex(x, -y), complex(x, y), complex(at+half, y)}
	flat := r.pick(0, r.uniform(0.02, half))
	points = append(points, complex(at+flat, tip), complex(at-flat, tip), complex(at-half, y))
	return polygon(slices.Compact(points)...)
}

// region draws an outline with at least so many holes, and at most three. A first hole
// that is required is round. It also returns the outline's name and the places of the holes' narrow gaps.
func (r dice) region(fewestHoles int) (g region, name string, gaps []complex128) {
	const tries = 200 // to fit the holes, before another outline of the kind is drawn
	kind, holes := outlines[r.IntN(len(outlines))], max(fewestHoles, r.IntN(4))
	for len(g) != 1+holes {
		if g, gaps = (region{kind.draw(r)}), nil; !g[0].isFair() {
			g = nil
			continue
		}
		for try := 0; try < tries && len(g) <= holes; try++ {
			radius, centre := r.uniform(0.05, 0.3), shortPoint(r.inside(g))
			if slices.ContainsFunc(g.edges(), func(e edge) bool { return e.distance(centre) < radius+2*narrowestGap }) {
				continue
			}
			hole := circle(centre, radius)
			if len(g) > fewestHoles && r.oneIn(2) {
				hole = r.star(3+r.IntN(4), radius).moved(centre)
			}
			if !hole.isFair() {
				continue
			}
			if r.oneIn(4) {
				var at complex128
				hole, at = g.slide(hole, r.direction(), r.gap())
				gaps = append(gaps, at)
			}
			g = append(g, hole.reversed())
		}
	}
	return g, kind.name, gaps
}

// slide moves a hole in a direction until it is about the gap from the boundary, and returns that place too.
func (g region) slide(hole loop, direction complex128, gap float64) (loop, complex128) {
	for {
		room, at := g.clearance(hole)
		if room < 1.1*gap {
			return hole, at
		}
		hole = hole.moved(scaled(room-gap, direction))
	}
}
