package mesh

import (
	"slices"
)

// Coons is the map of [−1, 1]² that blends four curves, listed by Side. Left and Right run upward, and Bottom
// and Top to the right. For a triangle, Top is one point. With the bends of the sides, it is
//
//	x(s, t) = the bilinear map of the corners + ½(1−s)·left(t) + ½(1+s)·right(t) + ½(1−t)·bottom(s) + ½(1+t)·top(s).
type Coons [4]Curve

// coonsLine is what one coordinate of a Coons map takes from a parameter t: the bends
// of the two sides along which t runs, and their slopes.
type coonsLine struct{ t, low, high, lowSlope, highSlope float64 }

// line sets the coonsLine of x and of y, for the parameter t on an axis.
func (c *Coons) line(axis int, t float64, dst *[2]coonsLine) {
	x, y := &dst[0], &dst[1]
	x.t, y.t = t, t
	x.low, y.low, x.lowSlope, y.lowSlope = c[2-2*axis].bend(t)
	x.high, y.high, x.highSlope, y.highSlope = c[3-2*axis].bend(t)
}

// blend returns coordinate k of the map, and its derivatives by the two parameters.
func (c *Coons) blend(k int, first, second *coonsLine) (x, d0, d1 float64) {
	bottom, top := &c[Bottom], &c[Top]
	s, t := first.t, second.t
	lower, upper := lerp(bottom.From[k], bottom.To[k], s), lerp(top.From[k], top.To[k], s)
	left, right, below, above := (1-s)/2, (1+s)/2, (1-t)/2, (1+t)/2
	x = lerp(lower, upper, t) + second.low*left + second.high*right + first.low*below + first.high*above
	width := lerp(bottom.To[k]-bottom.From[k], top.To[k]-top.From[k], t)
	d0 = (width-second.low+second.high)/2 + first.lowSlope*below + first.highSlope*above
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

func (c *Coons) onGrid(nodes [2][]float64, dst *Samples) {
	var first [2]coonsLine
	var store [24][2]coonsLine // on the stack, so that the usual grids need no allocation
	seconds := slices.Grow(store[:0], len(nodes[1]))[:len(nodes[1])]
	for j, t := range nodes[1] {
		c.line(1, t, &seconds[j])
	}
	for i, s := range nodes[0] {
		c.line(0, s, &first)
		for k := range 2 {
			at := i * len(seconds)
			x := dst.X[k][at:][:len(seconds)]
			d0, d1 := dst.D[k][0][at:][:len(seconds)], dst.D[k][1][at:][:len(seconds)]
			for j := range seconds {
				x[j], d0[j], d1[j] = c.blend(k, &first[k], &seconds[j][k])
			}
		}
	}
}

func (c *Coons) second(s Point) (second [3]Point) {
	for k := range 2 {
		second[1][k] = ((c[Top].To[k] - c[Top].From[k]) - (c[Bottom].To[k] - c[Bottom].From[k])) / 4
	}
	for side := range Side(4) {
		if k := side.Axis(); len(c[side].Bend) > 0 {
			_, _, dx, dy := c[side].bend(s[1-k])
			second[1] = second[1].Plus(Point{dx, dy}.Times(side.Outward() / 2))
			second[2*(1-k)] = second[2*(1-k)].Plus(c[side].secondDerivative(s[1-k]).Times((1 + side.Outward()*s[k]) / 2))
		}
	}
	return second
}

// rounding returns the distance within which float64 cannot tell the patch's points apart: a few roundings of a corner.
func (c *Coons) rounding() float64 {
	return 0x1p-50 * max(magnitude(c[Bottom].From), magnitude(c[Bottom].To), magnitude(c[Top].From), magnitude(c[Top].To))
}

// spacing returns Patch.Spacing, as it is at the centre.
func (c *Coons) spacing() (spacing [2]float64) {
	_, d := c.At(Point{})
	for k, gradient := range d.Gradients() {
		spacing[k] = c.rounding() * gradient.Norm()
	}
	return spacing
}

// isStraight reports whether no side has a bend.
func (c *Coons) isStraight() bool {
	return len(c[0].Bend)+len(c[1].Bend)+len(c[2].Bend)+len(c[3].Bend) == 0
}

// IsValid reports whether the map keeps the orientation at a lattice of points that comes
// very near its sides. So a cusp at a corner, or the tip of a triangle, is allowed.
func (c *Coons) IsValid() bool {
	places := []float64{-0.999, 0.999} // with straight sides the determinant is linear, and least at a corner
	if !c.isStraight() {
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

// outline returns points along the sides of the map: the corners, and many on a curved side.
func (c *Coons) outline() (points []Point) {
	const steps = 32 // a quarter circle then strays 3e-4 of its radius from the chords
	for _, curve := range c {
		points = append(points, curve.From, curve.To)
		for i := 1; i < steps && len(curve.Bend) > 0; i++ {
			x, _ := curve.At(2*float64(i)/steps - 1)
			points = append(points, x)
		}
	}
	return points
}
