package mesh

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/hpvpinn/hpvpinn/internal/num"
)

// maxCoordinate keeps the squares and products of coordinates finite.
const maxCoordinate = 1e100

func magnitude(x Point) float64 { return num.Largest(x[:]) }

func isUsable(x Point) bool {
	return math.Abs(x[0]) <= maxCoordinate && math.Abs(x[1]) <= maxCoordinate
}

func emptyBox() Box { return Box{{math.Inf(1), math.Inf(-1)}, {math.Inf(1), math.Inf(-1)}} }

// reach returns the largest coordinate in a box.
func (b Box) reach() float64 { return max(-b[0].Min, b[0].Max, -b[1].Min, b[1].Max) }

// touching returns the distance within which two points in a box are one.
func (b Box) touching() float64 {
	const narrowest, rounding = 1e-10, 0x1p-46 // of its size, and of its coordinates
	return narrowest*b.Diameter() + rounding*b.reach()
}

// typed returns how far a point that was typed to seven digits may be from a piece of this size.
func typed(x Point, size float64) float64 {
	const (
		digits   = 2e-6 // half a unit in the seventh digit, in each coordinate of two points
		farthest = 100  // sizes from the origin; beyond that, seven digits cannot describe the piece
	)
	return digits*min(max(magnitude(x), size), farthest*size) + 0x1p-48*magnitude(x)
}

// route is a loop whose pieces are being made to meet exactly. Step i runs from joint i to
// the next, and the last one back to joint 0.
type route struct {
	steps  []step
	joints []joint
	box    Box
}

type step struct {
	piece
	index int // in the Loop; the closing line comes after all
	box   Box // of a curve
}

type joint struct {
	Point
	fixed bool // it lies on an arc or a curve, and must not move again
}

func faultAt(piece int, format string, args ...any) *ShapeError {
	return &ShapeError{Piece: piece, Cause: fmt.Sprintf(format, args...)}
}

// newRoute closes a loop, drops its lines of no length, and moves its joints onto its curves and arcs.
func newRoute(l Loop) (*route, *ShapeError) {
	if l.fault != "" {
		return nil, faultAt(-1, "%s", l.fault)
	}
	r := &route{box: emptyBox(), joints: []joint{{Point: l.start}}}
	if !isUsable(l.start) {
		return nil, faultAt(-1, notUsable, l.start)
	}
	r.box.include(l.start)
	var steps []step
	for i, p := range l.pieces() {
		s := step{piece: p, index: i}
		if fault := r.measure(&s); fault != nil {
			return nil, fault
		}
		steps = append(steps, s)
	}
	for _, s := range steps {
		here := r.joints[len(r.joints)-1].Point
		afterCurve := len(r.steps) > 0 && r.steps[len(r.steps)-1].kind == curvePiece
		if s.kind != linePiece || !r.coincide(here, s.to, afterCurve) {
			r.steps, r.joints = append(r.steps, s), append(r.joints, joint{Point: s.to})
		}
	}
	n := len(r.steps)
	if n == 0 {
		return nil, faultAt(-1, "has no area: it never leaves %v", l.start)
	}
	if r.coincide(r.joints[n].Point, l.start, r.steps[0].kind != linePiece || r.steps[n-1].kind != linePiece) {
		r.joints = r.joints[:n]
	} else {
		r.steps = append(r.steps, step{index: len(steps)})
	}
	if fault := r.meetCurves(); fault != nil {
		return nil, fault
	}
	return r, r.meetArcs()
}

const notUsable = "has the point %v, which is not finite or is beyond 1e100"

// measure checks the numbers of a step, finds the end of a curve, and widens the route's box.
func (r *route) measure(s *step) *ShapeError {
	const samples = 16 // they give a curve's size, and no more
	if s.kind == curvePiece {
		if s.f == nil || !num.Finite(s.b-s.a) || s.a == s.b {
			return faultAt(s.index, "has a curve for s from %v to %v; give it a function, and two finite ends that differ", s.a, s.b)
		}
		s.box = emptyBox()
		for i := range samples + 1 {
			at := Interval{s.a, s.b}.At(-math.Cos(math.Pi * float64(i) / samples))
			if s.to = s.f(at); !isUsable(s.to) {
				return faultAt(s.index, curveNotFinite, s.to, at)
			}
			s.box.include(s.to)
			r.box.include(s.to)
		}
	}
	for _, x := range []Point{s.to, s.centre} {
		if !isUsable(x) {
			return faultAt(s.index, notUsable, x)
		}
	}
	r.box.include(s.to)
	return nil
}

// coincide reports whether two points are meant as one. Beside a curved piece they may have been typed.
func (r *route) coincide(a, b Point, curved bool) bool {
	gap := a.Distance(b)
	return gap <= 2*r.box.touching() || curved && gap <= typed(a, r.box.Diameter())
}

func (r *route) ends(i int) (from, to *joint) { return &r.joints[i], &r.joints[(i+1)%len(r.joints)] }

// moveTo fixes a joint at x, unless it is fixed already. A difference by rounding alone
// leaves it as it was typed, so that a line along an axis stays there.
func (j *joint) moveTo(x Point, size float64) {
	if !j.fixed && j.Distance(x) > 0x1p-50*max(size, magnitude(x)) {
		j.Point = x
	}
	j.fixed = true
}

func (r *route) meetCurves() *ShapeError {
	for i, s := range r.steps {
		if s.kind != curvePiece {
			continue
		}
		from, to := r.ends(i)
		first, size := s.f(s.a), s.box.Diameter()
		if first.Distance(from.Point) > typed(first, size) {
			return faultAt(s.index, "has a curve that begins at %v, but the path is at %v; add a line between them, or correct the range of s", first, from.Point)
		}
		from.moveTo(first, size)
		to.moveTo(s.to, size)
	}
	return nil
}

// meetArcs gives both ends of each arc one radius. It moves an end that is free, by choice the
// one whose radius is the less round number, and otherwise the centre.
func (r *route) meetArcs() *ShapeError {
	given := slices.Clone(r.joints) // radii are judged before any arc moves an end
	digits := func(v float64) int { return len(strconv.FormatFloat(v, 'g', 14, 64)) }
	for i := range r.steps {
		s := &r.steps[i]
		if s.kind != arcPiece {
			continue
		}
		a, b := given[i].Point, given[(i+1)%len(given)].Point
		r0, r1 := a.Distance(s.centre), b.Distance(s.centre)
		if min(r0, r1) <= 0x1p-46*magnitude(s.centre) {
			return faultAt(s.index, "has an arc with no radius round %v; move the centre away from its ends", s.centre)
		}
		if math.Abs(r0-r1) > typed(b, r0) {
			return faultAt(s.index, "has an arc whose ends differ in radius: %v is %.10g from the centre %v, and %v is %.10g; correct an end or the centre, to seven digits",
				a, r0, s.centre, b, r1)
		}
		from, to := r.ends(i)
		r0, r1 = from.Distance(s.centre), to.Distance(s.centre)
		switch chord := to.Minus(from.Point); {
		case math.Abs(r0-r1) <= 0x1p-51*max(r0, magnitude(s.centre)):
		case !from.fixed && (to.fixed || digits(r1) < digits(r0)):
			from.Point = s.centre.Plus(from.Minus(s.centre).Times(r1 / r0))
		case !to.fixed:
			to.Point = s.centre.Plus(to.Minus(s.centre).Times(r0 / r1))
		case chord.Norm() > typed(b, r0):
			s.centre = s.centre.Plus(chord.Times(between(from.Point, to.Point, 0).Minus(s.centre).Dot(chord) / chord.Dot(chord)))
		}
		from.fixed, to.fixed = true, true
	}
	return nil
}

// curves returns the smooth curves of step i.
func (r *route) curves(i int, budget *curveBudget) ([]Curve, *ShapeError) {
	from, to := r.ends(i)
	switch s := r.steps[i]; s.kind {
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
	spoke, sign := from.Minus(centre), 1.0
	if direction == Clockwise {
		sign = -1
	}
	sweep := sign * math.Atan2(spoke.Cross(to.Minus(from)), spoke.Dot(to.Minus(centre)))
	if sweep <= 0x1p-48*(1+magnitude(centre)/spoke.Norm()) {
		sweep += 2 * math.Pi
	}
	// Turning a point by its displacement loses no digits to a distant centre.
	turn := func(x Point, angle float64) Point {
		spoke, half := x.Minus(centre), math.Sin(angle/2)
		return x.Plus(spoke.Times(-2 * half * half).Plus(Point{-spoke[1], spoke[0]}.Times(sign * math.Sin(angle))))
	}
	curves := make([]Curve, max(1, int(math.Ceil(sweep/(math.Pi/2)-slack))))
	each, a := sweep/float64(len(curves)), from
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
