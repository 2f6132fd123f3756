package mesh

import (
	"math"
	"slices"

	"github.com/hpvpinn/hpvpinn/internal/num"
)

// Coons is the map of [−1, 1]² that blends four curves, listed by Side. Left and Right run
// upward, and Bottom and Top to the right. For a triangle, Top is one point.
type Coons [4]Curve

// coonsLine is what one coordinate of a Coons map takes from a parameter t: the bends
// of the two sides along which t runs, and their slopes.
type coonsLine struct{ t, low, high, lowSlope, highSlope float64 }

// line returns that of each coordinate, for the parameter of an axis.
func (c *Coons) line(axis int, t float64, dst *[2]coonsLine) {
	x, y := &dst[0], &dst[1]
	x.t, y.t = t, t
	x.low, y.low, x.lowSlope, y.lowSlope = c[2-2*axis].bend(t)
	x.high, y.high, x.highSlope, y.highSlope = c[3-2*axis].bend(t)
}

// blend returns coordinate k of the map, and its derivatives by the two parameters.
func (c *Coons) blend(k int, first, second *coonsLine) (x, d0, d1 float64) {
	bottom, top, s, t := &c[Bottom], &c[Top], first.t, second.t
	lower, upper := lerp(bottom.From[k], bottom.To[k], s), lerp(top.From[k], top.To[k], s)
	left, right, below, above := (1-s)/2, (1+s)/2, (1-t)/2, (1+t)/2
	x = lerp(lower, upper, t) + second.low*left + second.high*right + first.low*below + first.high*above
	d0 = (lerp(bottom.To[k]-bottom.From[k], top.To[k]-top.From[k], t)-second.low+second.high)/2 + first.lowSlope*below + first.highSlope*above
	d1 = (upper-lower)/2 + second.lowSlope*left + second.highSlope*right - first.low/2 + first.high/2
	return x, d0, d1
}

// At implements Map.
func (c *Coons) At(s Point) (x Point, d Jacobian) {
	var first, second [2]coonsLine
	c.line(0, s[0], &first)
	c.line(1, s[1], &second)
	for k := range 2 {
		x[k], d[k][0], d[k][1] = c.blend(k, &first[k], &second[k])
	}
	return x, d
}

// OnGrid implements Map.
func (c *Coons) OnGrid(nodes [2][]float64, dst *Samples) {
	var first [2]coonsLine
	var store [24][2]coonsLine
	seconds := slices.Grow(store[:0], len(nodes[1]))[:len(nodes[1])]
	for j, t := range nodes[1] {
		c.line(1, t, &seconds[j])
	}
	for i, s := range nodes[0] {
		c.line(0, s, &first)
		for k := range 2 {
			at := i * len(seconds)
			x, d0, d1 := dst.X[k][at:][:len(seconds)], dst.D[k][0][at:][:len(seconds)], dst.D[k][1][at:][:len(seconds)]
			for j := range seconds {
				x[j], d0[j], d1[j] = c.blend(k, &first[k], &seconds[j][k])
			}
		}
	}
}

// Second implements Map.
func (c *Coons) Second(s Point) (second [3]Point) {
	for k := range 2 {
		second[1][k] = ((c[Top].To[k] - c[Top].From[k]) - (c[Bottom].To[k] - c[Bottom].From[k])) / 4
	}
	for side := range Side(4) {
		if k := side.Axis(); len(c[side].Bend) > 0 {
			_, _, dx, dy := c[side].bend(s[1-k])
			second[1] = second[1].Plus(Point{dx, dy}.Times(side.Outward() / 2))
			second[2*(1-k)] = second[2*(1-k)].Plus(c[side].curvature(s[1-k]).Times((1 + side.Outward()*s[k]) / 2))
		}
	}
	return second
}

// Inverse implements Map. For a point outside the patch it returns a place on the sides near it.
func (c *Coons) Inverse(x Point) Point {
	const near = 1e5 // roundings: the search can stop this short on the wrong side of a cusp
	s, miss := c.newton(x, Point{})
	for i := 0; i < 4 && miss > c.rounding() && (math.Max(math.Abs(s[0]), math.Abs(s[1])) < 1 || miss < near*c.rounding()); i++ {
		// The search is stuck inside, as it can be in a much bent patch, or just short.
		if other, otherMiss := c.newton(x, Point{1.6*float64(i%2) - 0.8, 1.6*float64(i/2) - 0.8}); otherMiss < miss {
			s, miss = other, otherMiss
		}
	}
	return s
}

// rounding returns the distance within which float64 cannot tell the patch's points apart.
func (c *Coons) rounding() float64 {
	return 0x1p-50 * max(num.Largest(c[Bottom].From[:]), num.Largest(c[Bottom].To[:]), num.Largest(c[Top].From[:]), num.Largest(c[Top].To[:]))
}

// newton seeks the parameters of x from a start, and returns how far their image is from it.
// A step that would leave the square stops on its side, and goes on along it.
func (c *Coons) newton(x, s Point) (Point, float64) {
	const mostSteps, mostHalvings = 40, 12
	const shorter = 0.75 // a step that gains less than this is not converging
	at, d := c.At(s)
	miss, rounding := x.Minus(at), c.rounding()
	for range mostSteps {
		g := d.Gradients()
		step := Point{g[0].Dot(miss), g[1].Dot(miss)}
		if !num.Finite(step[0] + step[1]) { // at a cusp, or the tip of a triangle
			step = s.Times(-1e-6)
		}
		sliding := leaves(s, step, 0) || leaves(s, step, 1)
		if sliding {
			step = slide(s, d, miss)
		}
		done, improved := miss.Norm() <= rounding, false
		for halving := 0; halving < mostHalvings && !improved && (halving == 0 || !done); halving++ {
			next := s.Plus(step.Times(math.Ldexp(1, -halving)))
			next = Point{min(max(next[0], -1), 1), min(max(next[1], -1), 1)}
			if next == s {
				break
			}
			// In a thin, sheared patch a good step may widen the miss, but it shortens the next step.
			at, nextD := c.At(next)
			rest := x.Minus(at)
			if rest.Dot(rest) < miss.Dot(miss) || !sliding && !done && (Point{g[0].Dot(rest), g[1].Dot(rest)}).Norm() < shorter*step.Norm() {
				s, d, miss, improved = next, nextD, rest, true
			}
		}
		if done || !improved {
			break
		}
	}
	return s, miss.Norm()
}

// leaves reports whether a step from a side of the square goes out along axis k.
func leaves(s, step Point, k int) bool { return math.Abs(s[k]) == 1 && s[k]*step[k] > 0 }

// slide returns the step along a side of the square that makes up most of a miss. At a
// corner it takes either side that leads back in.
func slide(s Point, d Jacobian, miss Point) (best Point) {
	most := 0.0
	for k := range s {
		tangent, step := Point{d[0][k], d[1][k]}, Point{}
		step[k] = tangent.Dot(miss) / tangent.Dot(tangent)
		if gain := step[k] * tangent.Dot(miss); math.Abs(s[1-k]) == 1 && !leaves(s, step, k) && gain > most {
			best, most = step, gain
		}
	}
	return best
}

// IsValid reports whether the map keeps the orientation at a lattice of points that comes
// very near its sides. So a cusp at a corner, or the tip of a triangle, is allowed.
func (c *Coons) IsValid() bool {
	places := []float64{-0.999, 0.999}
	if len(c[0].Bend)+len(c[1].Bend)+len(c[2].Bend)+len(c[3].Bend) > 0 {
		places = []float64{-0.999, -0.9, -0.65, -0.35, 0, 0.35, 0.65, 0.9, 0.999}
	}
	for _, s := range places {
		for _, t := range places {
			if _, d := c.At(Point{s, t}); !(d.Det() > 0) {
				return false
			}
		}
	}
	return true
}

// stretched returns the map with its y multiplied by a factor.
func (c *Coons) stretched(factor float64) *Coons {
	scale := func(x Point) Point { return Point{x[0], factor * x[1]} }
	out := new(Coons)
	for i, curve := range c {
		out[i] = Curve{From: scale(curve.From), To: scale(curve.To)}
		for _, term := range curve.Bend {
			out[i].Bend = append(out[i].Bend, scale(term))
		}
	}
	return out
}
