package mesh

import (
	"math"

	"github.com/hpvpinn/hpvpinn/internal/num"
)

// Inverse implements Map. For a point outside the patch it returns a place on the sides near it.
func (c *Coons) Inverse(x Point) Point {
	s, miss := c.newton(x, Point{})
	for _, start := range restarts {
		if !isStuck(s, miss, c.rounding()) {
			break
		}
		if other, otherMiss := c.newton(x, start); otherMiss < miss {
			s, miss = other, otherMiss
		}
	}
	return s
}

// restarts are further starts for Newton's method, one toward each corner.
var restarts = [4]Point{{-0.8, -0.8}, {0.8, -0.8}, {-0.8, 0.8}, {0.8, 0.8}}

// isStuck reports whether a search that ended at s with a miss should be tried from another start. One that ends on a
// side has usually shown that the point is outside. One that ends inside has failed, as it can in a much bent patch.
func isStuck(s Point, miss, rounding float64) bool {
	const near = 1e5 // roundings: the search can stop this short on the wrong side of a cusp
	isInside := math.Abs(s[0]) < 1 && math.Abs(s[1]) < 1
	return miss > rounding && (isInside || miss < near*rounding)
}

// newton seeks the parameters of x from a start, and returns how far their image is from it.
// A step that would leave the square stops on its side, and goes on along it.
func (c *Coons) newton(x, s Point) (Point, float64) {
	const (
		mostSteps, mostHalvings = 40, 12
		contraction             = 0.75 // a step after which the next is not this much shorter is not converging
	)
	at, d := c.At(s)
	miss := x.Minus(at)
	rounding := c.rounding()
	for range mostSteps {
		g := d.Gradients()
		step, sliding := newtonStep(s, d, g, miss)
		done := miss.Norm() <= rounding
		tries := mostHalvings
		if done { // one more step, whole or not at all, gains the last bits
			tries = 1
		}
		improved := false
		for halving := 0; halving < tries && !improved; halving++ {
			next := clampToSquare(s.Plus(step.Times(math.Ldexp(1, -halving))))
			if next == s {
				break
			}
			at, nextD := c.At(next)
			rest := x.Minus(at)
			improved = rest.Dot(rest) < miss.Dot(miss)
			if !improved && !sliding && !done {
				// In a thin, sheared patch a good step may widen the miss, but it shortens the next step.
				improved = Point{g[0].Dot(rest), g[1].Dot(rest)}.Norm() < contraction*step.Norm()
			}
			if improved {
				s, d, miss = next, nextD, rest
			}
		}
		if done || !improved {
			break
		}
	}
	return s, miss.Norm()
}

// newtonStep returns the step from s that makes up a miss, given the derivative d there and its inverse g.
// sliding says that Newton's step would leave the square, and this one runs along its side instead.
func newtonStep(s Point, d Jacobian, g [2]Point, miss Point) (step Point, sliding bool) {
	step = Point{g[0].Dot(miss), g[1].Dot(miss)}
	if !num.Finite(step[0] + step[1]) { // d is singular at a cusp or the tip of a triangle, so move just inside
		step = s.Times(-1e-6)
	}
	if leaves(s, step, 0) || leaves(s, step, 1) {
		return slide(s, d, miss), true
	}
	return step, false
}

func clampToSquare(s Point) Point { return Point{min(max(s[0], -1), 1), min(max(s[1], -1), 1)} }

// quickInverse seeks the parameters of x from those that it would have if the sides were straight.
// It gives up on a point beyond the chords, which is nearly always in another patch.
func (c *Coons) quickInverse(x Point) (s Point, isFound bool) {
	s, isFound = c.chordInverse(x)
	if !isFound {
		return s, false
	}
	if c.isStraight() && c.chordsReach(x, s) {
		return s, true
	}
	s, miss := c.newton(x, s)
	return s, miss <= c.rounding()
}

// chordsReach reports whether straight sides map s to x, within a float64 spacing or two on each axis.
func (c *Coons) chordsReach(x, s Point) bool {
	bottom, top := &c[Bottom], &c[Top]
	for k := range 2 {
		lower, upper := lerp(bottom.From[k], bottom.To[k], s[0]), lerp(top.From[k], top.To[k], s[0])
		if !(math.Abs(lerp(lower, upper, s[1])-x[k]) <= 0x1p-53*(math.Abs(bottom.From[k])+math.Abs(top.To[k]))) {
			return false
		}
	}
	return true
}

// chordInverse returns the parameters of x if the sides were straight, and whether it would then be inside.
// With x = o + a·u + (b + d·u)·v on the unit square, (x − o − a·u) × (b + d·u) = 0 is a quadratic in u.
func (c *Coons) chordInverse(x Point) (Point, bool) {
	const slack = 1e-9 // of a parameter: more than rounding puts a point of a side beyond it
	ox, oy := c[Bottom].From[0], c[Bottom].From[1]
	ax, ay := c[Bottom].To[0]-ox, c[Bottom].To[1]-oy
	bx, by := c[Top].From[0]-ox, c[Top].From[1]-oy
	dx, dy := c[Top].To[0]-c[Top].From[0]-ax, c[Top].To[1]-c[Top].From[1]-ay
	px, py := x[0]-ox, x[1]-oy
	square := ax*dy - ay*dx
	linear := ax*by - ay*bx - (px*dy - py*dx)
	constant := px*by - py*bx
	u := 2 * constant / (linear + math.Sqrt(linear*linear+4*square*constant)) // the root with a positive Jacobian
	bx, by = bx+dx*u, by+dy*u
	v := ((px-ax*u)*bx + (py-ay*u)*by) / (bx*bx + by*by)
	s, t := 2*u-1, 2*v-1
	return clampToSquare(Point{s, t}), math.Abs(s) <= 1+slack && math.Abs(t) <= 1+slack
}

// leaves reports whether a step from a side of the square goes out along axis k.
func leaves(s, step Point, k int) bool { return math.Abs(s[k]) == 1 && s[k]*step[k] > 0 }

// slide returns the step along a side of the square that makes up most of a miss. At a
// corner it takes either side that leads back in.
func slide(s Point, d Jacobian, miss Point) (best Point) {
	most := 0.0
	for k := range s {
		tangent := Point{d[0][k], d[1][k]}
		var step Point
		step[k] = tangent.Dot(miss) / tangent.Dot(tangent)
		if gain := step[k] * tangent.Dot(miss); math.Abs(s[1-k]) == 1 && !leaves(s, step, k) && gain > most {
			best, most = step, gain
		}
	}
	return best
}
