package mesh

import (
	"math"
	"slices"
	"strconv"

	"github.com/hpvpinn/hpvpinn/internal/num"
)

// maxCoordinate keeps the squares and products of coordinates finite.
const maxCoordinate = 1e100

// isUsable reports whether a point is finite, and within maxCoordinate.
func isUsable(x Point) bool {
	return math.Abs(x[0]) <= maxCoordinate && math.Abs(x[1]) <= maxCoordinate
}

// largestCoordinate returns the largest coordinate in a box.
func (b Box) largestCoordinate() float64 { return max(-b[0].Min, b[0].Max, -b[1].Min, b[1].Max) }

// tolerance returns the distance within which two points in a box count as one.
func (b Box) tolerance() float64 {
	const narrowest, rounding = 1e-10, 0x1p-46 // of its size, and of its coordinates
	return narrowest*b.Diameter() + rounding*b.largestCoordinate()
}

// typingError returns how far a point that was typed to seven digits may be from a piece of this size.
func typingError(x Point, size float64) float64 {
	const (
		digits   = 2e-6 // half a unit in the seventh digit, in each coordinate of two points
		farthest = 100  // sizes from the origin; beyond that, seven digits cannot describe the piece
	)
	return digits*min(max(magnitude(x), size), farthest*size) + 0x1p-48*magnitude(x)
}

// closedLoop is a Loop whose pieces are being made to meet exactly. People type the ends of an arc to a few digits,
// but a layer 1e-8 thick needs a boundary with no step in it. Piece i runs from joint i to the next,
// and the last one back to joint 0.
type closedLoop struct {
	pieces []closedPiece
	joints []joint
	box    Box // of the points seen so far
}

type closedPiece struct {
	piece
	index int // in the Loop; the closing line comes after all
	box   Box // of a curve
}

type joint struct {
	Point
	fixed bool // it lies on an arc or a curve, and must not move again
}

// closeLoop closes a loop, drops its lines of no length, and moves its joints onto its curves and arcs.
func closeLoop(l Loop) (*closedLoop, *ShapeError) {
	if l.fault != "" {
		return nil, faultAt(-1, "%s", l.fault)
	}
	if !isUsable(l.start) {
		return nil, faultAt(-1, notUsable, l.start)
	}
	c := &closedLoop{box: emptyBox(), joints: []joint{{Point: l.start}}}
	c.box.include(l.start)
	var given []closedPiece
	for i, p := range l.pieces() {
		s := closedPiece{piece: p, index: i}
		if fault := c.measure(&s); fault != nil {
			return nil, fault
		}
		given = append(given, s)
	}
	for _, s := range given {
		here := c.joints[len(c.joints)-1].Point
		afterCurve := len(c.pieces) > 0 && c.pieces[len(c.pieces)-1].kind == curvePiece
		if s.kind != linePiece || !c.coincide(here, s.to, afterCurve) {
			c.pieces = append(c.pieces, s)
			c.joints = append(c.joints, joint{Point: s.to})
		}
	}
	n := len(c.pieces)
	if n == 0 {
		return nil, faultAt(-1, "has no area: it never leaves %v", l.start)
	}
	if c.coincide(c.joints[n].Point, l.start, c.pieces[0].kind != linePiece || c.pieces[n-1].kind != linePiece) {
		c.joints = c.joints[:n]
	} else {
		c.pieces = append(c.pieces, closedPiece{index: len(given)}) // the closing line
	}
	if fault := c.meetCurves(); fault != nil {
		return nil, fault
	}
	return c, c.meetArcs()
}

const notUsable = "has the point %v, which is not finite or is beyond 1e100"

// measure checks the numbers of a piece, finds the end of a curve, and widens the loop's box.
func (c *closedLoop) measure(s *closedPiece) *ShapeError {
	const samples = 16 // they give a curve's size, and no more
	if s.kind == curvePiece {
		if s.f == nil || !num.Finite(s.b-s.a) || s.a == s.b {
			return faultAt(s.index, "has a curve for s from %v to %v; give it a function, and two finite ends that differ", s.a, s.b)
		}
		s.box = emptyBox()
		for i := range samples + 1 {
			at := Interval{s.a, s.b}.At(-math.Cos(math.Pi * float64(i) / samples))
			s.to = s.f(at) // the last one stays
			if !isUsable(s.to) {
				return faultAt(s.index, curveNotFinite, s.to, at)
			}
			s.box.include(s.to)
			c.box.include(s.to)
		}
	}
	for _, x := range []Point{s.to, s.centre} {
		if !isUsable(x) {
			return faultAt(s.index, notUsable, x)
		}
	}
	c.box.include(s.to)
	return nil
}

// coincide reports whether two points are meant as one. Beside a curved piece they may differ by a typing error.
func (c *closedLoop) coincide(a, b Point, curved bool) bool {
	gap := a.Distance(b)
	return gap <= 2*c.box.tolerance() || curved && gap <= typingError(a, c.box.Diameter())
}

func (c *closedLoop) ends(i int) (from, to *joint) {
	return &c.joints[i], &c.joints[(i+1)%len(c.joints)]
}

// moveTo fixes a joint at x, unless it is fixed already. A difference by rounding alone
// leaves it as it was typed, so that a line along an axis stays there.
func (j *joint) moveTo(x Point, size float64) {
	if !j.fixed && j.Distance(x) > 0x1p-50*max(size, magnitude(x)) {
		j.Point = x
	}
	j.fixed = true
}

// meetCurves moves the joints at both ends of each parametric curve onto it.
func (c *closedLoop) meetCurves() *ShapeError {
	for i, s := range c.pieces {
		if s.kind != curvePiece {
			continue
		}
		from, to := c.ends(i)
		first := s.f(s.a)
		size := s.box.Diameter()
		if first.Distance(from.Point) > typingError(first, size) {
			return faultAt(s.index, "has a curve that begins at %v, but the path is at %v; "+
				"add a line between them, or correct the range of s", first, from.Point)
		}
		from.moveTo(first, size)
		to.moveTo(s.to, size)
	}
	return nil
}

// meetArcs checks that the ends of each arc have nearly one radius, and then gives them exactly one.
func (c *closedLoop) meetArcs() *ShapeError {
	given := slices.Clone(c.joints) // radii are judged before any arc moves an end
	for i := range c.pieces {
		s := &c.pieces[i]
		if s.kind != arcPiece {
			continue
		}
		a, b := given[i].Point, given[(i+1)%len(given)].Point
		r0, r1 := a.Distance(s.centre), b.Distance(s.centre)
		if min(r0, r1) <= 0x1p-46*magnitude(s.centre) {
			return faultAt(s.index, "has an arc with no radius round %v; move the centre away from its ends", s.centre)
		}
		if math.Abs(r0-r1) > typingError(b, r0) {
			return faultAt(s.index, "has an arc whose ends differ in radius: %v is %.10g from the centre %v, and %v is %.10g; "+
				"correct an end or the centre, to seven digits", a, r0, s.centre, b, r1)
		}
		from, to := c.ends(i)
		s.centre = equaliseRadii(from, to, s.centre)
	}
	return nil
}

// equaliseRadii gives both ends of an arc one radius, fixes them, and returns the centre. It moves an end that is
// free, by choice the one whose radius has more digits, since the other is more likely to be meant.
// If both are fixed, it moves the centre along their chord.
func equaliseRadii(from, to *joint, centre Point) Point {
	digits := func(v float64) int { return len(strconv.FormatFloat(v, 'g', 14, 64)) }
	r0, r1 := from.Distance(centre), to.Distance(centre)
	chord := to.Minus(from.Point)
	switch {
	case math.Abs(r0-r1) <= 0x1p-51*max(r0, magnitude(centre)): // equal to rounding
	case !from.fixed && (to.fixed || digits(r1) < digits(r0)):
		from.Point = centre.Plus(from.Minus(centre).Times(r1 / r0))
	case !to.fixed:
		to.Point = centre.Plus(to.Minus(centre).Times(r0 / r1))
	case chord.Norm() > typingError(to.Point, r0): // unless the arc is a full turn
		middle := between(from.Point, to.Point, 0)
		centre = centre.Plus(chord.Times(middle.Minus(centre).Dot(chord) / chord.Dot(chord)))
	}
	from.fixed, to.fixed = true, true
	return centre
}

// curves returns the smooth curves of piece i.
func (c *closedLoop) curves(i int, budget *curveBudget) ([]Curve, *ShapeError) {
	from, to := c.ends(i)
	switch s := c.pieces[i]; s.kind {
	case arcPiece:
		return arcCurves(from.Point, to.Point, s.centre, s.direction), nil
	case curvePiece:
		return parametricCurves(s, from.Point, to.Point, budget)
	}
	return []Curve{{From: from.Point, To: to.Point}}, nil
}

// arcCurves divides an arc evenly into curves of at most 90°.
func arcCurves(from, to, centre Point, direction Direction) []Curve {
	const (
		degree = 16   // the next term of a quarter circle is 1e-21 of its radius
		slack  = 1e-5 // of a quarter, which typed ends may exceed
	)
	spoke := from.Minus(centre)
	sign := 1.0
	if direction == Clockwise {
		sign = -1
	}
	sweep := sign * math.Atan2(spoke.Cross(to.Minus(from)), spoke.Dot(to.Minus(centre)))
	if sweep <= 0x1p-48*(1+magnitude(centre)/spoke.Norm()) { // more than half a turn, or a full one
		sweep += 2 * math.Pi
	}
	// Turning a point by its displacement loses no digits to a distant centre.
	turn := func(x Point, angle float64) Point {
		spoke := x.Minus(centre)
		half := math.Sin(angle / 2)
		return x.Plus(spoke.Times(-2 * half * half).Plus(Point{-spoke[1], spoke[0]}.Times(sign * math.Sin(angle))))
	}
	curves := make([]Curve, max(1, int(math.Ceil(sweep/(math.Pi/2)-slack))))
	each := sweep / float64(len(curves))
	a := from
	for i := range curves {
		b := to
		if i < len(curves)-1 {
			b = turn(from, float64(i+1)*each)
		}
		curves[i], _ = FitCurve(func(t float64) Point {
			if t > 0 {
				return turn(b, each*(t-1)/2)
			}
			return turn(a, each*(t+1)/2)
		}, degree)
		a = b
	}
	return curves
}
