package patches

import (
	"math"
	"math/rand/v2"

	"github.com/hpvpinn/hpvpinn/mesh"
)

type point = mesh.Point

func polar(r, phi float64) point { return point{r * math.Cos(phi), r * math.Sin(phi)} }

// trace fits f on [0, 1] by n curves.
func trace(n int, closed bool, f func(float64) point) (curves mesh.Guide) {
	for i := range n {
		c, _ := mesh.FitCurve(func(t float64) point { return f((float64(i) + (1+t)/2) / float64(n)) }, 24)
		curves = append(curves, c)
	}
	if closed {
		curves[n-1].To = curves[0].From
	}
	return curves
}

// circle runs clockwise if its sense is −1.
func circle(centre point, r, phase, sense float64) mesh.Guide {
	return trace(4, true, func(t float64) point { return centre.Plus(polar(r, phase+sense*2*math.Pi*t)) })
}

func line(points ...point) (curves mesh.Guide) {
	for i, x := range points[1:] {
		curves = append(curves, mesh.Curve{From: points[i], To: x})
	}
	return curves
}

func polygon(points ...point) mesh.Guide { return line(append(points, points[0])...) }

func rectangle(x0, x1, y0, y1 float64) mesh.Guide {
	return polygon(point{x0, y0}, point{x1, y0}, point{x1, y1}, point{x0, y1})
}

// shapeOf gives the edges three names in turn.
func shapeOf(loops ...mesh.Guide) *mesh.Shape {
	s := &mesh.Shape{Names: []string{"a", "b", "c"}}
	for _, loop := range loops {
		var edges []mesh.Edge
		for i, c := range loop {
			edges = append(edges, mesh.Edge{Curve: c, Boundary: i % 3})
		}
		s.Loops = append(s.Loops, edges)
	}
	return s
}

// star is a polygon round the origin.
func star(n int, radius func(phi float64) float64) mesh.Guide {
	points := make([]point, n)
	for i := range points {
		phi := 2 * math.Pi * float64(i) / float64(n)
		points[i] = polar(radius(phi), phi)
	}
	return polygon(points...)
}

// drawing makes random shapes of about unit size, and guides in them.
type drawing struct {
	*rand.Rand
	loops, guides []mesh.Guide
	marks         []point
}

func (d *drawing) uniform(a, b float64) float64 { return a + (b-a)*d.Float64() }
func (d *drawing) decades(a, b float64) float64 { return math.Pow(10, d.uniform(a, b)) }
func (d *drawing) phase() float64               { return d.uniform(0, 2*math.Pi) }
func (d *drawing) point() point                 { return polar(math.Sqrt(d.Float64()), d.phase()) }

func (d *drawing) outline() mesh.Guide {
	switch d.IntN(7) {
	case 0:
		height := d.uniform(0.3, 1)
		return trace(2+d.IntN(3), true, func(t float64) point { return point{math.Cos(2 * math.Pi * t), height * math.Sin(2*math.Pi*t)} })
	case 4:
		return circle(point{}, 1, d.phase(), 1)
	case 1:
		return rectangle(-1, 1, -0.7, 0.7)
	case 2:
		lobes, depth := float64(2+d.IntN(4)), d.uniform(0.05, 0.3)
		return trace(8, true, func(t float64) point { return polar(1+depth*math.Sin(2*math.Pi*lobes*t), 2*math.Pi*t) })
	case 3: // a spike and a notch of 3°, and a tiny edge
		tiny := d.decades(-7, -2)
		return polygon(point{-1, -1}, point{1 - tiny, -1}, point{1, -1 + tiny}, point{1, -0.026}, point{2, 0}, point{1, 0.026},
			point{1, 1}, point{0.013, 1}, point{0, 0.5}, point{-0.013, 1}, point{-1, 1})
	}
	loop := star(5+d.IntN(10), func(float64) float64 { return d.uniform(0.6, 1.2) })
	for i := range loop {
		if along := chord(loop[i]); d.IntN(3) == 0 {
			bend := point{-along[1], along[0]}.Times(d.uniform(-0.04, 0.04))
			loop[i].Bend = []point{bend, {}, bend.Times(-1)}
		}
	}
	return loop
}

// addHole adds a disc or a square, often with a narrow gap to the nearest wall.
func (d *drawing) addHole() {
	g, _ := newGraph(shapeOf(d.loops...), nil)
	centre, room := d.point(), math.Inf(1)
	for _, a := range g.arcs {
		for i := range 8 {
			_, distance := project(a.Part(sample(i, 8), sample(i+1, 8)), centre)
			room = min(room, distance)
		}
	}
	if !g.contains(centre) || room < 0.02 {
		return
	}
	r, phase := room*d.uniform(0.1, 0.9), d.phase()
	if d.IntN(3) == 0 {
		r = room - d.decades(-4, -2)
	}
	if d.IntN(3) > 0 {
		d.loops = append(d.loops, circle(centre, r, phase, -1))
	} else {
		d.loops = append(d.loops, square(centre, r, phase, -1))
	}
}

func square(centre point, r, phase, sense float64) mesh.Guide {
	corner := func(k float64) point { return centre.Plus(polar(r, phase+sense*k*math.Pi/2)) }
	return polygon(corner(0), corner(1), corner(2), corner(3))
}

func (d *drawing) curveOf(lists []mesh.Guide) mesh.Curve {
	list := lists[d.IntN(len(lists))]
	return list[d.IntN(len(list))]
}

const kindsOfGuide = 16

func (d *drawing) addGuide(kind int) {
	add := func(guides ...mesh.Guide) { d.guides = append(d.guides, guides...) }
	x, way := d.point(), polar(1, d.phase())
	wave := func(offset float64, pieces int, height, rate float64) mesh.Guide {
		return trace(pieces, false, func(t float64) point {
			return x.Plus(way.Times(5*t - 2.5)).Plus(point{-way[1], way[0]}.Times(offset + height*math.Sin(rate*t)))
		})
	}
	c := d.curveOf(append(d.loops[:len(d.loops):len(d.loops)], d.guides...))
	on, tangent := c.At(d.uniform(-1, 1))
	tangent = tangent.Times(1 / tangent.Norm())
	switch kind {
	case 0: // from a vertex
		add(line(c.From, c.From.Plus(way.Times(4))))
	case 1: // from a mark
		on = pointAt(d.curveOf(d.loops), d.uniform(-1, 1))
		d.marks = append(d.marks, on)
		add(line(on, on.Plus(way.Times(4))))
	case 2: // a wake
		add(line(on, on.Plus(tangent.Times(4))))
	case 3: // touching
		add(line(on.Minus(tangent.Times(3)), on.Plus(tangent.Times(4))))
	case 4: // stopping short
		add(line(x, on.Plus(x.Minus(on).Times(d.decades(-9, -2)))))
	case 5: // along another
		add(mesh.Guide{c.Part(d.uniform(-1, 0), d.uniform(0, 1))})
	case 6: // at a small angle
		tilted := tangent.Plus(point{-tangent[1], tangent[0]}.Times(d.decades(-4, -1)))
		add(line(on.Minus(tilted), on.Plus(tilted)))
	case 7:
		add(circle(x, d.decades(-6, 0), d.phase(), 1))
	case 8:
		add(square(x, d.decades(-6, 0), d.phase(), 1))
	case 9:
		add(wave(0, 3+d.IntN(12), d.uniform(0, 0.4), d.uniform(2, 12)))
	case 10:
		height, rate := float64(d.IntN(2))*d.uniform(0, 0.4), d.uniform(2, 8)
		add(wave(0, 3, height, rate), wave(1e-5, 3+d.IntN(2), height, rate))
	case 11: // a curved wake, traced with an error
		start, tilt, curvature := on.Plus(way.Times(d.decades(-14, -8))), d.uniform(-1, 1)*d.decades(-12, -3), d.uniform(-2, 2)
		add(trace(2, false, func(t float64) point {
			return start.Plus(tangent.Times(2 * t)).Plus(point{-tangent[1], tangent[0]}.Times(tilt*t + curvature*t*t))
		}))
	case 12: // almost along another
		add(mesh.Guide{{From: c.From.Plus(way.Times(d.decades(-12, -6))), To: c.To.Plus(x.Times(d.decades(-12, -6))), Bend: c.Bend}})
	case 13: // a disc that touches, or nearly
		r := d.uniform(-0.5, 0.5)
		add(circle(on.Plus(point{-tangent[1], tangent[0]}.Times(r)), r+d.uniform(-1, 1)*d.decades(-16, -6), d.phase(), 1))
	case 14: // almost through a vertex
		near := c.From.Plus(x.Times(d.decades(-12, -6)))
		add(line(near.Minus(way), near.Plus(way)))
	default:
		add(line(x, d.point()))
	}
}

// draw returns a random case, at any scale and sometimes far from the origin.
func draw(seed int) (*mesh.Shape, []point, []mesh.Guide) {
	d := &drawing{Rand: rand.New(rand.NewPCG(uint64(seed), 7))}
	d.loops = []mesh.Guide{d.outline()}
	for range d.IntN(5) {
		d.addHole()
	}
	count := d.IntN(7)
	if seed%50 == 49 {
		count = 40
	}
	for range count {
		d.addGuide(d.IntN(kindsOfGuide))
	}
	scale, shift := d.decades(-6, 6), point{}
	if d.IntN(4) == 0 {
		shift = polar(d.decades(0, 3), d.phase())
	}
	move := func(x point) point { return x.Plus(shift).Times(scale) }
	for _, curves := range append(d.loops[:len(d.loops):len(d.loops)], d.guides...) {
		for i, c := range curves {
			curves[i] = mesh.Curve{From: move(c.From), To: move(c.To)}
			for _, term := range c.Bend {
				curves[i].Bend = append(curves[i].Bend, term.Times(scale))
			}
		}
	}
	for i, x := range d.marks {
		d.marks[i] = move(x)
	}
	return shapeOf(d.loops...), d.marks, d.guides
}
