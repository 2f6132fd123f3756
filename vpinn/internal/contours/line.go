package contours

import "math"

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
	finder   *finder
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

// slack returns the distance within which two points of the line are the same.
func (l *line) slack() float64 { return slackNoises * l.noise }

func (l *line) value(x point) float64 { return l.finder.eval(l.finder.Outlines[l.outline], x) }

// offset returns the s within a reach at which the outline rises through zero on x + s·n, or NaN.
func (l *line) offset(x, n point, reach float64) float64 {
	return rising(func(s float64) float64 { return l.value(along(x, n, s)) }, reach, l.finder.rounding/4)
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
	isBetween := -l.slack() <= s && s <= length+l.slack()
	isNearChord := math.Abs(d.Cross(r)) <= length*(bulge*length+l.slack())
	return isBetween && isNearChord && l.abreast(a, b, s).Distance(x) <= l.slack()
}

// locate returns the i for which x is on the line between path[i] and path[i+1], or −1.
func (l *line) locate(path []vertex, x point) int {
	l.finder.work -= len(path) / segmentsPerWork
	for i := 0; i+1 < len(path) && l.finder.work > 0; i++ {
		if l.holds(path[i].point, path[i+1].point, x, 1) {
			return i
		}
	}
	return -1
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
