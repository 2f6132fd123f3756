package mesh

import (
	"cmp"
	"math"
	"slices"
)

// This file finds where the edges of a shape meet, and whether a loop goes round a point. Both work on chords,
// and halve a curve only where its distance from its chord could change the answer.

// span is the part of a curve from t = a to t = b. It lies within bulge of its chord.
type span struct {
	curve    *Curve
	a, b     float64
	from, to Point
	bulge    float64
}

// wholeSpan bounds the bulge by max |x″|·(b − a)²/8, with |Tₖ″| ≤ k²(k² − 1)/3.
func wholeSpan(c *Curve) span {
	s := span{curve: c, a: -1, b: 1, from: c.From, to: c.To}
	for k, term := range c.Bend {
		s.bulge += term.Norm() * float64(k*k*(k*k-1)) / 6
	}
	return s
}

func (s *span) halves() (low, high span) {
	mid := (s.a + s.b) / 2
	x, _ := s.curve.At(mid)
	low = span{curve: s.curve, a: s.a, b: mid, from: s.from, to: x, bulge: s.bulge / 4}
	high = span{curve: s.curve, a: mid, b: s.b, from: x, to: s.to, bulge: s.bulge / 4}
	return low, high
}

func (s *span) length() float64 { return s.to.Minus(s.from).Norm() }

// distance returns that of a point from the chord.
func (s *span) distance(x Point) float64 {
	chord, offset := s.to.Minus(s.from), x.Minus(s.from)
	if along := offset.Dot(chord); along > 0 {
		offset = offset.Minus(chord.Times(min(along/chord.Dot(chord), 1)))
	}
	return offset.Norm()
}

// sides returns the distances of the ends of t from the line of s, with signs and times its length.
func (s *span) sides(t *span) (from, to float64) {
	chord := s.to.Minus(s.from)
	return chord.Cross(t.from.Minus(s.from)), chord.Cross(t.to.Minus(s.from))
}

// nearest returns the distance between two chords, and where they are closest. They are on
// the same line, and so do not cross, if their ends are within tolerance of it.
func (s *span) nearest(t *span, tolerance float64) (distance float64, at Point) {
	t0, t1 := s.sides(t)
	s0, s1 := t.sides(s)
	if (t0 < 0) != (t1 < 0) && (s0 < 0) != (s1 < 0) && math.Abs(t0-t1) > tolerance*s.length()/2 {
		return 0, t.from.Plus(t.to.Minus(t.from).Times(t0 / (t0 - t1)))
	}
	distance = math.Inf(1)
	for i, x := range [4]Point{s.from, s.to, t.from, t.to} {
		other := t
		if i >= 2 {
			other = s
		}
		if d := other.distance(x); d < distance {
			distance, at = d, x
		}
	}
	return distance, at
}

// contactSearch is the search for a point at which two edges come within tolerance of each other.
type contactSearch struct {
	tolerance float64
	// leads says that the first edge ends where the second begins, and follows the reverse.
	leads, follows bool
	// corner is the distance from such a joint within which they may be close, as in a cusp.
	corner float64
}

// contact searches a span of the first edge against one of the second. Spans that end at the edges' joint
// are halved until they are within the corner, and others until their chords decide.
func (p *contactSearch) contact(s, t *span) (at Point, found bool) {
	leads := p.leads && s.b == 1 && t.a == -1
	follows := p.follows && t.b == 1 && s.a == -1
	splitFirst := s.bulge > t.bulge
	switch {
	case leads && s.bulge+t.bulge == 0:
		return p.doublesBack(s, t)
	case follows && s.bulge+t.bulge == 0:
		return p.doublesBack(t, s)
	case leads || follows:
		first, second := s.length()+s.bulge, t.length()+t.bulge
		if max(first, second) <= p.corner {
			return at, false
		}
		splitFirst = first > second
	default:
		distance, at := s.nearest(t, p.tolerance)
		if distance > p.tolerance+s.bulge+t.bulge {
			return at, false
		}
		if s.bulge+t.bulge <= p.tolerance/4 {
			return at, true
		}
	}
	if splitFirst {
		low, high := s.halves()
		if at, found := p.contact(&low, t); found {
			return at, true
		}
		return p.contact(&high, t)
	}
	low, high := t.halves()
	if at, found := p.contact(s, &low); found {
		return at, true
	}
	return p.contact(s, &high)
}

// doublesBack reports whether the line t runs back along the line s that it follows.
func (p *contactSearch) doublesBack(s, t *span) (at Point, found bool) {
	return s.to, s.distance(t.to) <= p.tolerance || t.distance(s.from) <= p.tolerance
}

// placedEdge is an edge with its place in a shape.
type placedEdge struct {
	span
	x, y        Interval // hold the edge, and the tolerance round it
	chord       float64  // its length
	loop, index int
	next        int // the index of the edge that follows
}

// placeEdges returns the edges of all loops, by their least x.
func placeEdges(loops [][]Edge, tolerance float64) (edges []placedEdge) {
	for l, loop := range loops {
		for i := range loop {
			s := wholeSpan(&loop[i].Curve)
			padded := func(k int) Interval {
				return Interval{min(s.from[k], s.to[k]) - s.bulge - tolerance, max(s.from[k], s.to[k]) + s.bulge + tolerance}
			}
			edges = append(edges, placedEdge{
				span: s, x: padded(0), y: padded(1), chord: s.length(),
				loop: l, index: i, next: (i + 1) % len(loop),
			})
		}
	}
	slices.SortStableFunc(edges, func(e, f placedEdge) int { return cmp.Compare(e.x.Min, f.x.Min) })
	return edges
}

// clears is a quick test that f lies wholly on one side of e.
func (e *placedEdge) clears(f *placedEdge, tolerance float64) bool {
	from, to := e.sides(&f.span)
	margin := (tolerance + e.bulge + f.bulge) * e.chord
	return from > margin && to > margin || from < -margin && to < -margin
}

// firstContact returns two edges that cross or touch other than at their joint, if there are any,
// in the order of the shape. It sweeps along x.
func firstContact(loops [][]Edge, tolerance float64) (first, second *placedEdge, at Point) {
	const (
		cornerShare = 1e-3 // of the shorter edge: so far from its tip, a cusp is wider than the tolerance
		cornerLeast = 16   // tolerances
	)
	edges := placeEdges(loops, tolerance)
	for i := range edges {
		e := &edges[i]
		for j := i + 1; j < len(edges) && edges[j].x.Min <= e.x.Max; j++ {
			f := &edges[j]
			if f.y.Min > e.y.Max || f.y.Max < e.y.Min || e.clears(f, tolerance) || f.clears(e, tolerance) {
				continue
			}
			p := contactSearch{
				tolerance: tolerance,
				leads:     e.loop == f.loop && e.next == f.index,
				follows:   e.loop == f.loop && f.next == e.index,
				corner:    max(cornerShare*min(e.chord, f.chord), cornerLeast*tolerance),
			}
			if at, found := p.contact(&e.span, &f.span); found {
				if cmp.Or(e.loop-f.loop, e.index-f.index) > 0 {
					return f, e, at
				}
				return e, f, at
			}
		}
	}
	return nil, nil, at
}

// encloses reports whether a loop goes round a point.
func encloses(loop []Edge, x Point) (inside bool) {
	for i := range loop {
		s := wholeSpan(&loop[i].Curve)
		inside = inside != s.crossesRay(x)
	}
	return inside
}

// crossesRay reports whether the span crosses the ray from x to the right an odd number of
// times. Its chord does the same, unless x may lie between the two.
func (s *span) crossesRay(x Point) bool {
	const finest = 0x1p-26 // of the parameter: the bulge is then rounding
	if s.bulge > 0 && s.b-s.a > finest && s.distance(x) <= s.bulge {
		low, high := s.halves()
		return low.crossesRay(x) != high.crossesRay(x)
	}
	rises := s.to[1] > x[1]
	return (s.from[1] > x[1]) != rises && (s.to.Minus(s.from).Cross(x.Minus(s.from)) > 0) == rises
}
