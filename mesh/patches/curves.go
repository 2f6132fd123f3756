package patches

import (
	"math"
	"slices"

	"github.com/hpvpinn/hpvpinn/mesh"
)

func pointAt(c mesh.Curve, t float64) mesh.Point {
	x, _ := c.At(t)
	return x
}

func chord(c mesh.Curve) mesh.Point { return c.To.Minus(c.From) }

// angle returns the turn from one direction to another, in [−π, π].
func angle(u, v mesh.Point) float64 { return math.Atan2(u.Cross(v), u.Dot(v)) }

// sample returns the parameter at the end of step i of n.
func sample(i, n int) float64 { return 2*float64(i)/float64(n) - 1 }

// part is Curve.Part with given ends, which lie on the curve or very near it.
func part(c mesh.Curve, a, b float64, from, to mesh.Point) mesh.Curve {
	if a != -1 || b != 1 {
		c = c.Part(a, b)
	}
	return mesh.Curve{From: from, To: to, Bend: c.Bend}
}

// bulge bounds the distance of a curve from its chord.
func bulge(c mesh.Curve) (sum float64) {
	for _, term := range c.Bend {
		sum += term.Norm()
	}
	return sum
}

// bounds is a box, by its least and greatest corners. Unlike a mesh.Box, it needs no allocation.
type bounds [2]mesh.Point

func boundsOf(c mesh.Curve, margin float64) (b bounds) {
	margin += bulge(c)
	for k := range 2 {
		b[0][k] = min(c.From[k], c.To[k]) - margin
		b[1][k] = max(c.From[k], c.To[k]) + margin
	}
	return b
}

func boundsOfShape(shape *mesh.Shape) bounds {
	all := bounds{{math.Inf(1), math.Inf(1)}, {math.Inf(-1), math.Inf(-1)}}
	for _, edge := range slices.Concat(shape.Loops...) {
		b := boundsOf(edge.Curve, 0)
		for k := range 2 {
			all[0][k] = min(all[0][k], b[0][k])
			all[1][k] = max(all[1][k], b[1][k])
		}
	}
	return all
}

func (b *bounds) holds(x mesh.Point) bool {
	return b[0][0] <= x[0] && x[0] <= b[1][0] && b[0][1] <= x[1] && x[1] <= b[1][1]
}

func (b *bounds) meets(c bounds) bool {
	return b[0][0] <= c[1][0] && c[0][0] <= b[1][0] && b[0][1] <= c[1][1] && c[0][1] <= b[1][1]
}

// gentlePieces cuts a curve into pieces that turn by a right angle at most, so that each is
// a graph over its chord.
func gentlePieces(c mesh.Curve) []mesh.Curve {
	const mostHalvings = 8 // ends the cutting at a kink
	return appendGentle(nil, c, mostHalvings)
}

// appendGentle appends the pieces of a curve, which it cuts where it has made half its turning.
func appendGentle(pieces []mesh.Curve, c mesh.Curve, halvings int) []mesh.Curve {
	const (
		steps    = 32
		mostTurn = 1.02 * math.Pi / 2 // a quarter circle stays whole
	)
	if len(c.Bend) == 0 || halvings == 0 {
		return append(pieces, c)
	}
	var turned [steps + 1]float64
	_, before := c.At(-1)
	for i := 1; i <= steps; i++ {
		_, tangent := c.At(sample(i, steps))
		turned[i] = turned[i-1] + math.Abs(angle(before, tangent))
		before = tangent
	}
	if !(turned[steps] > mostTurn) {
		return append(pieces, c)
	}
	half := 1
	for half < steps-1 && turned[half]+turned[half+1] < turned[steps] {
		half++
	}
	t := sample(half, steps)
	x := pointAt(c, t)
	pieces = appendGentle(pieces, part(c, -1, t, c.From, x), halvings-1)
	return appendGentle(pieces, part(c, t, 1, x, c.To), halvings-1)
}

// project returns the parameter of the point of a gentle curve nearest to x, and the distance.
// Both are exact for a point near the curve, and rough for one as far as its centre of curvature.
func project(c mesh.Curve, x mesh.Point) (t, distance float64) {
	along := chord(c)
	t = min(max(2*x.Minus(c.From).Dot(along)/along.Dot(along)-1, -1), 1)
	if len(c.Bend) > 0 {
		slope := func(t float64) float64 {
			at, tangent := c.At(t)
			return at.Minus(x).Dot(tangent)
		}
		here := slope(t) // of half the squared distance
		end := 1.0
		if here > 0 {
			end = -1
		}
		if there := slope(end); here*there < 0 {
			t = root(slope, t, end, here, there)
		} else if here != 0 {
			t = end
		}
	}
	return t, pointAt(c, t).Minus(x).Norm()
}

// root returns a zero of f between a and b, where it has the values fa and fb of opposite
// signs, by false position with the Anderson–Björck weights.
func root(f func(float64) float64, a, b, fa, fb float64) float64 {
	const (
		mostSteps, resolution = 120, 0x1p-52
		secantSteps           = 8 // a simple root takes fewer steps; after these every other one bisects
	)
	for step := range mostSteps {
		t := b - fb*(b-a)/(fb-fa)
		if !(math.Abs(t-b) > resolution) {
			break
		}
		if step >= secantSteps && step%2 == 0 {
			t = (a + b) / 2
		}
		ft := f(t)
		if (ft < 0) != (fb < 0) {
			a, fa = b, fb
		} else if weight := 1 - ft/fb; weight > 0 {
			fa *= weight
		} else {
			fa /= 2
		}
		b, fb = t, ft
	}
	return min(max(b, -1), 1)
}

// heights returns how far to the left of a gentle curve's chord x is, and the curve beside
// x, both times the chord's length. It reports false if x is beyond an end of the chord.
func heights(c mesh.Curve, x mesh.Point) (ofPoint, ofCurve float64, beside bool) {
	along := chord(c)
	before, after := c.From.Minus(x).Dot(along), c.To.Minus(x).Dot(along)
	if !(before < 0 && after > 0) {
		return 0, 0, false
	}
	t := root(func(t float64) float64 { return pointAt(c, t).Minus(x).Dot(along) }, -1, 1, before, after)
	return c.From.Minus(x).Cross(c.To.Minus(x)), along.Cross(pointAt(mesh.Curve{Bend: c.Bend}, t)), true
}
