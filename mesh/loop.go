package mesh

import (
	"math"
	"slices"
)

// Loop is a closed line, in either orientation: the outline of a Shape, or a hole in it.
// Its methods return a new Loop and leave the old one as it is. NewShape reports its faults.
type Loop struct {
	start     Point
	last      *piece
	name      string // of the pieces that have none
	rectangle bool   // it is as Rectangle made it
	fault     string // the Cause of the error that NewShape will give
}

// piece is a line, an arc or a curve of a loop. The pieces form a list from the last to the first,
// so that loops can share them.
type piece struct {
	before *piece
	kind   pieceKind
	to     Point
	name   string

	centre    Point // of an arc
	direction Direction

	f    func(s float64) Point // of a curve, for s from a to b
	a, b float64
}

type pieceKind int

const (
	linePiece pieceKind = iota
	arcPiece
	curvePiece
)

// Direction is the way in which an arc turns.
type Direction int

// The directions of an arc.
const (
	CounterClockwise Direction = iota
	Clockwise
)

// Path begins a loop at a point. Continue it with Line, Arc and Curve; a line closes it.
//
// Where an arc or a curve misses a point by the rounding of about seven digits, the point is moved.
func Path(start Point) Loop { return Loop{start: start} }

// Line continues the loop straight to a point.
func (l Loop) Line(to Point) Loop { return l.then(piece{kind: linePiece, to: to}) }

// Arc continues the loop round a centre to a point. An arc to where the loop is makes a full turn.
func (l Loop) Arc(to, centre Point, direction Direction) Loop {
	return l.then(piece{kind: arcPiece, to: to, centre: centre, direction: direction})
}

// Curve continues the loop along f(s) as s runs from a to b, up or down. f(a) must be where
// the loop is. The curve may have corners, and its speed may be zero or infinite at points.
func (l Loop) Curve(f func(s float64) Point, a, b float64) Loop {
	return l.then(piece{kind: curvePiece, f: f, a: a, b: b})
}

// As names the boundary along the last piece. Before the first piece it does nothing.
func (l Loop) As(name string) Loop {
	if l.last != nil {
		named := *l.last
		named.name = name
		l.last = &named
	}
	return l
}

// Named names the boundary along all pieces that have no name of their own, and along the closing line.
func (l Loop) Named(name string) Loop {
	l.name = name
	return l
}

func (l Loop) then(p piece) Loop {
	p.before = l.last
	l.last = &p
	l.rectangle = false
	return l
}

// pieces returns the pieces in order.
func (l Loop) pieces() (pieces []piece) {
	for p := l.last; p != nil; p = p.before {
		pieces = append(pieces, *p)
	}
	slices.Reverse(pieces)
	return pieces
}

// Polygon returns the loop through the points. A point may repeat the one before it, and the last the first.
func Polygon(points ...Point) Loop {
	if len(points) < 3 {
		return Loop{fault: "has no area; give a polygon three points or more"}
	}
	l := Path(points[0])
	for _, x := range points[1:] {
		l = l.Line(x)
	}
	return l
}

// Rectangle returns the loop round a box. As an outline that is not Named, its sides are
// named left, right, bottom and top.
func Rectangle(box Box) Loop {
	if len(box) != 2 || box[0].Min >= box[0].Max || box[1].Min >= box[1].Max {
		return Loop{fault: "has no area: it is " + box.String() + "; give x and y each a lower and then a higher end"}
	}
	x, y := box[0], box[1]
	l := Polygon(Point{x.Min, y.Min}, Point{x.Max, y.Min}, Point{x.Max, y.Max}, Point{x.Min, y.Max})
	l.rectangle = true
	return l
}

// rectangleSides are the sides of a Rectangle, in the order of its pieces.
var rectangleSides = [4]Side{Bottom, Right, Top, Left}

// Circle returns a circle, as four arcs between its compass points.
func Circle(centre Point, radius float64) Loop {
	if !(radius > 0) || math.IsInf(radius, 1) {
		return Loop{fault: "is a circle whose radius is not a positive, finite number"}
	}
	l := Path(centre.Plus(Point{radius, 0}))
	for _, spoke := range []Point{{0, radius}, {-radius, 0}, {0, -radius}, {radius, 0}} {
		l = l.Arc(centre.Plus(spoke), centre, CounterClockwise)
	}
	return l
}
