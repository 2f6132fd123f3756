package contours

import (
	"math"
	"slices"
)

const (
	// slackNoises is the distance, in noises, within which two points are the same.
	slackNoises = 64
	// bulge bounds how far a line strays from the chord of two neighbours, over its length.
	bulge = 1.0 / 8
	// segmentsPerWork is the number of segments that are passed over in the time of an evaluation.
	segmentsPerWork = 8
)

// line is a zero line of an outline, which is positive on its left.
type line struct {
	*finder
	outline  int
	noise    float64 // how far the outline's rounding moves the line
	vertices []vertex
	closed   bool // the last vertex is the first
}

type vertex struct {
	point
	corner bool
	cut    bool // a corner, or a meeting with another line: the fields may change their nature here
}

func (l *line) slack() float64 { return slackNoises * l.noise }

func (l *line) value(x point) float64 { return l.eval(l.Outlines[l.outline], x) }

// offset returns the s within a reach at which the outline rises through zero on x + s·n, or NaN.
func (l *line) offset(x, n point, reach float64) float64 {
	return rising(func(s float64) float64 { return l.value(along(x, n, s)) }, reach, l.rounding/4)
}

// abreast returns the point of the line at a distance s along the chord between two neighbours.
func (l *line) abreast(a, b point, s float64) point {
	t := direction(a, b)
	x := along(a, t, s)
	return along(x, leftOf(t), l.offset(x, leftOf(t), bulge*a.Distance(b)+l.slack()))
}

// holds reports whether x is on the line between two neighbours, which run backwards if side is −1.
func (l *line) holds(a, b, x point, side float64) bool {
	if side < 0 {
		a, b = b, a
	}
	d, r := b.Minus(a), x.Minus(a)
	if r.Dot(r) > 2*d.Dot(d)+l.slack()*l.slack() {
		return false
	}
	length := d.Norm()
	s := r.Dot(d) / length
	return -l.slack() <= s && s <= length+l.slack() && math.Abs(d.Cross(r)) <= length*(bulge*length+l.slack()) &&
		l.abreast(a, b, s).Distance(x) <= l.slack()
}

// locate returns the i for which x is on the line between path[i] and path[i+1], or −1.
func (l *line) locate(path []vertex, x point) int {
	l.work -= len(path) / segmentsPerWork
	for i := 0; i+1 < len(path) && l.work > 0; i++ {
		if l.holds(path[i].point, path[i+1].point, x, 1) {
			return i
		}
	}
	return -1
}

// cutAll cuts the lines at each other's corners and where they cross. A crossing need only
// be seen from one of its lines. The second round starts from the cuts of the first, so
// that the crossing with p = 0 leads to the two with |p| = a, however close.
func (f *finder) cutAll(lines []*line) {
	var cuts []point
	var traced []int
	for _, l := range lines {
		traced = append(traced, l.outline)
		for _, v := range l.vertices {
			if v.corner {
				cuts = append(cuts, v.point)
			}
		}
	}
	traced = slices.Compact(traced)
	for round := range 2 {
		for _, l := range lines {
			for _, other := range traced {
				if other != l.outline {
					cuts = append(cuts, l.crossings(f.Outlines[other], round > 0)...)
				}
			}
		}
		for _, l := range lines {
			for _, x := range cuts {
				l.cutAt(x)
			}
		}
		cuts = cuts[:0]
	}
}

// crossings returns the points at which g changes sign along the line, or only next to its cuts.
func (l *line) crossings(g func(x, y float64) float64, nearCuts bool) (points []point) {
	var ga, gb float64
	for i, b := range l.vertices {
		a := l.vertices[max(i-1, 0)]
		if nearCuts && !a.cut && !b.cut && !l.vertices[min(i+1, len(l.vertices)-1)].cut {
			continue
		}
		if ga, gb = gb, l.eval(g, b.point); i == 0 || (ga > 0) == (gb > 0) || nearCuts && !a.cut && !b.cut {
			continue
		}
		// Signs mean nothing where g shares the line, or at a crossing that is already cut.
		n := leftOf(direction(a.point, b.point))
		onA, onB := l.vanishes(g, a.point, n), l.vanishes(g, b.point, n)
		if onA && (onB || a.cut) || onB && b.cut {
			continue
		}
		on := func(s float64) float64 { return l.eval(g, l.abreast(a.point, b.point, s)) }
		if s := root(on, 0, ga, a.Distance(b.point), gb, l.rounding/4); !math.IsNaN(s) {
			points = append(points, l.abreast(a.point, b.point, s))
		}
	}
	return points
}

// vanishes reports whether g changes sign within the slack of x, along n or across it.
func (l *line) vanishes(g func(x, y float64) float64, x, n point) bool {
	changes := func(d point) bool {
		return (l.eval(g, along(x, d, l.slack())) > 0) != (l.eval(g, along(x, d, -l.slack())) > 0)
	}
	return changes(n) || changes(leftOf(n))
}

// cutAt cuts the line at x, if it passes there.
func (l *line) cutAt(x point) {
	i := l.locate(l.vertices, x)
	if i < 0 {
		return
	}
	for k := i; k <= i+1; k++ {
		if v := &l.vertices[k]; v.Distance(x) <= l.slack() {
			v.cut = true
			return
		}
	}
	l.vertices = slices.Insert(l.vertices, i+1, vertex{point: x, cut: true})
}

// partWay returns the point of the line at a share of a path's length, and its segment.
func (l *line) partWay(path []vertex, share float64) (x point, segment int) {
	s := share * length(path)
	for ; segment+2 < len(path) && s > path[segment].Distance(path[segment+1].point); segment++ {
		s -= path[segment].Distance(path[segment+1].point)
	}
	return l.abreast(path[segment].point, path[segment+1].point, s), segment
}

func length(path []vertex) (sum float64) {
	for i := 1; i < len(path); i++ {
		sum += path[i].Minus(path[i-1].point).Norm()
	}
	return sum
}

// run is a part of a line, without corners, across which a field is abrupt.
type run struct {
	line *line
	path []vertex
	profile
}

// abruptRuns returns the longest runs of the line that are not among the known ones.
func (l *line) abruptRuns(known []run) (runs []run) {
	start := 0
	for end, v := range l.vertices {
		if end == 0 || !v.cut && end+1 < len(l.vertices) {
			continue
		}
		r := run{line: l, path: l.vertices[start : end+1]}
		start = end
		middle, _ := l.partWay(r.path, 0.5)
		if !(l.depth(middle) > l.slack()) || slices.ContainsFunc(known, func(k run) bool { return k.line.locate(k.path, middle) >= 0 }) {
			continue
		}
		if r.profile = l.profileAlong(r.path); r.strength == 0 {
			continue
		}
		if len(runs) == 0 || !runs[len(runs)-1].extend(r) {
			runs = append(runs, r)
		}
	}
	if last := len(runs) - 1; l.closed && last > 0 && runs[last].extend(runs[0]) {
		return runs[1:]
	}
	return runs
}

// extend appends the next run, if that carries on smoothly and is of the same kind.
func (r *run) extend(next run) bool {
	if end := r.path[len(r.path)-1]; end.corner || end.point != next.path[0].point || !r.like(next.profile) {
		return false
	}
	r.path, r.profile = slices.Concat(r.path, next.path[1:]), r.with(next.profile)
	return true
}
