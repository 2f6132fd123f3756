package mesh

import "math"

// quickInverse seeks the parameters of x from those that it would have if the sides were straight.
// It gives up on a point beyond the chords, which is nearly always in another patch.
func (c *Coons) quickInverse(x Point) (s Point, isFound bool) {
	if s, isFound = c.chordInverse(x); !isFound {
		return s, false
	}
	if len(c[0].Bend)+len(c[1].Bend)+len(c[2].Bend)+len(c[3].Bend) == 0 && c.chordsReach(x, s) {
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
	ax, ay, bx, by := c[Bottom].To[0]-ox, c[Bottom].To[1]-oy, c[Top].From[0]-ox, c[Top].From[1]-oy
	dx, dy, px, py := c[Top].To[0]-c[Top].From[0]-ax, c[Top].To[1]-c[Top].From[1]-ay, x[0]-ox, x[1]-oy
	square, linear, constant := ax*dy-ay*dx, ax*by-ay*bx-(px*dy-py*dx), px*by-py*bx
	u := 2 * constant / (linear + math.Sqrt(linear*linear+4*square*constant)) // the root with a positive Jacobian
	bx, by = bx+dx*u, by+dy*u
	v := ((px-ax*u)*bx + (py-ay*u)*by) / (bx*bx + by*by)
	s, t := 2*u-1, 2*v-1
	return Point{min(max(s, -1), 1), min(max(t, -1), 1)}, math.Abs(s) <= 1+slack && math.Abs(t) <= 1+slack
}
