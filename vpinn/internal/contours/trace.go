package contours

import (
	"math"
	"slices"

	"github.com/hpvpinn/hpvpinn/mesh"
)

const (
	// gridCells is the side of the grid of seeds. Probes find what falls through it.
	gridCells = 12
	// gridInset keeps seeds off the sides of the Box, as a share of its length.
	gridInset = 0x1p-32
	// probesPerCell bounds the seeds of one cell, which a lattice of probes would repeat.
	probesPerCell = 48
	// firstStep, in roundings, is far below the least feature, 1e-6 of the Box.
	firstStep = 0x1p22
	// leastStep, in noises, is where a march takes itself to be at a corner. Directions
	// are still good to 1e-4 there, and curvature is lost in rounding.
	leastStep = 0x1p13
	// roughness bounds a step's third differences over its length. A circle then takes
	// about 60 steps, and a corner of over 1° is noticed.
	roughness = 3e-4
	// cornerRays is the number of directions in which the way on from a corner is sought,
	// and sharpest the least angle of a corner, in radians.
	cornerRays, sharpest = 16, 2e-3
)

// traceAll returns the zero lines of an outline that separate two neighbours of a grid,
// or a probe from a corner of its cell.
func (f *finder) traceAll(outline int) (lines []*line) {
	g, nodes := f.Outlines[outline], seedGrid(f.Box)
	var grid [gridCells + 1][gridCells + 1]sample
	for i := range grid {
		for j := range grid[i] {
			x := point{nodes[0][i], nodes[1][j]}
			grid[i][j] = sample{x, f.eval(g, x)}
			if i > 0 {
				lines = f.traceBetween(lines, outline, grid[i-1][j], grid[i][j])
			}
			if j > 0 {
				lines = f.traceBetween(lines, outline, grid[i][j-1], grid[i][j])
			}
		}
	}
	var tried [gridCells][gridCells]int
	for _, p := range f.probes {
		var cell [2]int
		for axis, ticks := range nodes {
			p[axis] = min(max(p[axis], ticks[0]), ticks[gridCells])
			cell[axis], _ = slices.BinarySearch(ticks[1:gridCells], p[axis])
		}
		probe, count := sample{p, f.eval(g, p)}, &tried[cell[0]][cell[1]]
		for k := range 4 {
			if corner := grid[cell[0]+k%2][cell[1]+k/2]; probe.differsFrom(corner) && *count < probesPerCell {
				*count++
				lines = f.traceBetween(lines, outline, probe, corner)
			}
		}
	}
	return lines
}

// seedGrid returns the nodes of the grid on each axis. They are bent off round numbers and diagonals, where corners lie.
func seedGrid(box mesh.Box) (nodes [2][gridCells + 1]float64) {
	const bend = 0.0137
	for axis := range nodes {
		for i := range nodes[axis] {
			t := 2*float64(i)/gridCells - 1
			t += (1 - t*t) * bend * float64(axis+1)
			nodes[axis][i] = box[axis].At(t * (1 - gridInset))
		}
	}
	return nodes
}

// sample is the value of an outline at a point.
type sample struct {
	at    point
	value float64
}

// differsFrom reports whether two samples lie on different sides of a line.
func (a sample) differsFrom(b sample) bool { return (a.value > 0) != (b.value > 0) }

// traceBetween appends the line of an outline that passes between two samples, if there is one and it is new.
func (f *finder) traceBetween(lines []*line, outline int, a, b sample) []*line {
	if !a.differsFrom(b) {
		return lines
	}
	d := direction(a.at, b.at)
	g := func(s float64) float64 { return f.eval(f.Outlines[outline], along(a.at, d, s)) }
	s := root(g, 0, a.value, a.at.Distance(b.at), b.value, f.rounding/4)
	seed := along(a.at, d, s)
	if math.IsNaN(s) || slices.ContainsFunc(lines, func(l *line) bool { return l.locate(l.vertices, seed) >= 0 }) {
		return lines
	}
	l := &line{finder: f, outline: outline, noise: f.rounding}
	if !l.trace(seed) {
		return lines
	}
	return append(lines, l)
}

// trace follows the line both ways from a point of it. It refuses a seed at a corner.
func (l *line) trace(seed point) bool {
	h := firstStep * l.finder.rounding
	ahead, ok := l.around(seed, point{1, 0}, h, 1, 0)
	if !ok {
		return false
	}
	t := direction(seed, ahead)
	// Over so short a step, the third differences are the outline's own noise.
	_, rough := l.step(along(seed, t, -h/2), t, h, 1)
	if !(rough < roughness*h) {
		return false
	}
	l.noise = max(l.finder.rounding, rough/2)
	h = max(h, 4*leastStep*l.noise)
	l.vertices, l.closed = l.march(seed, t, h, 1)
	if !l.closed {
		back, _ := l.march(seed, t.Times(-1), h, -1)
		slices.Reverse(back)
		l.vertices = append(back, l.vertices[1:]...)
	}
	return len(l.vertices) > 1
}

// step finds the line abreast of five points from p to p + h·t. It returns the middle one,
// and the larger third difference of their offsets, which is NaN if the line is lost.
// The outline is positive on the left if side is 1, and on the right if it is −1.
func (l *line) step(p, t point, h, side float64) (middle point, rough float64) {
	n := leftOf(t).Times(side)
	var s [5]float64
	for i := 4; i >= 0; i-- { // the far end is the likeliest to fail
		s[i] = l.offset(along(p, t, h*float64(i)/4), n, h/4)
		if math.IsNaN(s[i]) {
			return p, s[i]
		}
	}
	rough = max(math.Abs(s[3]-3*s[2]+3*s[1]-s[0]), math.Abs(s[4]-3*s[3]+3*s[2]-s[1]))
	return along(along(p, t, h/2), n, s[2]), rough
}

// march follows the line until it closes, leaves the Box or is lost. It advances by half
// of each step that it found smooth, so it closes in on a corner and never passes one.
func (l *line) march(seed, t point, h, side float64) (path []vertex, closed bool) {
	path = []vertex{{point: seed}}
	pastCorner := 8 * leastStep * l.noise // a step that is clear of one
	for l.finder.work > 0 {
		p := path[len(path)-1].point
		next, rough := l.step(p, t, h, side)
		switch allowed := roughness*h + 8*l.noise; { // a third difference sums eight noises
		case rough < allowed/8: // third differences grow as h³
			h = min(2*h, l.finder.size/gridCells)
		case rough < allowed:
		case h > leastStep*l.noise:
			h /= 4
			continue
		default:
			corner, beyond, ok := l.turn(path, t, side)
			if !ok || l.finder.depth(corner) < -l.slack() {
				return l.finish(path, along(p, t, pastCorner), side), false
			}
			if path[len(path)-1].Distance(corner) < l.slack() && !path[len(path)-1].corner {
				path = path[:len(path)-1]
			}
			path = append(path, vertex{point: corner, corner: true, cut: true})
			p, next = corner, beyond
			h = pastCorner
		}
		if l.finder.depth(next) < -l.slack() {
			return l.finish(path, next, side), false
		}
		if len(path) > 2 && l.holds(path[len(path)-1].point, next, seed, side) {
			return append(path, path[0]), true
		}
		path = append(path, vertex{point: next})
		t = direction(p, next)
	}
	return path, false
}

// turn returns the corner at which a path is stuck, and a point beyond it. The corner is
// where the chords before and after it meet.
func (l *line) turn(path []vertex, t point, side float64) (corner, beyond point, ok bool) {
	p, radius := path[len(path)-1].point, 4*leastStep*l.noise
	for i := len(path) - 2; i >= 0; i-- { // a longer chord has a better direction
		t = direction(path[i].point, p)
		if path[i].corner || path[i].Distance(p) > radius {
			break
		}
	}
	near, okNear := l.around(p, t.Times(-1), radius, side, sharpest)
	beyond, ok = l.around(p, t.Times(-1), 8*radius, side, sharpest)
	out := direction(near, beyond)
	s := near.Minus(p).Cross(out) / t.Cross(out)
	if !(math.Abs(s) < 8*radius) { // the chords are all but parallel
		s = 0
	}
	return along(p, t, s), beyond, ok && okNear
}

// around returns the first point at which the line leaves a circle about p, going round
// from a direction, and leaving out the angles within a margin of it.
func (l *line) around(p, from point, radius, side, margin float64) (point, bool) {
	at := func(angle float64) point {
		sin, cos := math.Sincos(angle)
		return along(along(p, from, radius*cos), leftOf(from), side*radius*sin)
	}
	g := func(angle float64) float64 { return l.value(at(angle)) }
	a, ga := margin, g(margin)
	for range cornerRays {
		b := a + 2*(math.Pi-margin)/cornerRays
		gb := g(b)
		if ga <= 0 && gb > 0 {
			angle := root(g, a, ga, b, gb, l.finder.rounding/4/radius)
			return at(angle), !math.IsNaN(angle)
		}
		a, ga = b, gb
	}
	return p, false
}

// finish ends a path exactly on the side of the Box, if one lies between it and a point beyond.
func (l *line) finish(path []vertex, beyond point, side float64) []vertex {
	p := path[len(path)-1].point
	for axis, span := range l.finder.Box {
		edge := min(max(beyond[axis], span.Min), span.Max)
		if math.Abs(edge-beyond[axis]) <= l.slack() {
			continue
		}
		end := along(p, beyond.Minus(p), (edge-p[axis])/(beyond[axis]-p[axis]))
		end[axis] = edge
		var n point // along the side, to where the outline is positive
		n[1-axis] = math.Copysign(1, side*leftOf(beyond.Minus(p))[1-axis])
		if s := l.offset(end, n, p.Distance(beyond)); !math.IsNaN(s) {
			end = along(end, n, s)
		}
		if l.finder.depth(end) < -l.slack() { // it leaves through the other side
			continue
		}
		for k, span := range l.finder.Box {
			for _, edge := range [...]float64{span.Min, span.Max} {
				if math.Abs(end[k]-edge) <= l.slack() {
					end[k] = edge
				}
			}
		}
		if p.Distance(end) <= l.slack() {
			path = path[:len(path)-1]
		}
		return append(path, vertex{point: end})
	}
	return path
}
