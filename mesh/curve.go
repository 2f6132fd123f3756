package mesh

import (
	"math"
	"slices"

	"github.com/hpvpinn/hpvpinn/internal/num"
)

// Curve is a smooth curve for t from −1 to 1: the chord between its ends, plus the
// Chebyshev series Σ Bend[k]·Tₖ(t), which vanishes at both. Without a Bend it is straight.
type Curve struct {
	From, To Point
	Bend     []Point
}

// At returns the point at t, and the derivative there. The ends are exact.
func (c Curve) At(t float64) (x, dx Point) {
	x[0], x[1], dx[0], dx[1] = c.bend(t)
	for k := range 2 {
		x[k] += lerp(c.From[k], c.To[k], t)
		dx[k] += (c.To[k] - c.From[k]) / 2
	}
	return x, dx
}

// between returns the point of a chord at t. A coordinate that both ends share is exact.
func between(a, b Point, t float64) Point { return Point{lerp(a[0], b[0], t), lerp(a[1], b[1], t)} }

// lerp goes from a to b as t goes from −1 to 1. It measures from the nearer end, so that both are exact.
func lerp(a, b, t float64) float64 {
	if t > 0 {
		return b + (a-b)*((1-t)/2)
	}
	return a + (b-a)*((1+t)/2)
}

// bend returns the series and its derivative, by Clenshaw's recurrence. It runs for
// both coordinates at once, since each step waits for the one before.
func (c *Curve) bend(t float64) (x, y, dx, dy float64) {
	if len(c.Bend) == 0 {
		return
	}
	var x2, y2, dx2, dy2 float64
	twice := 2 * t
	for n := len(c.Bend) - 1; n > 0; n-- {
		dx, dx2 = twice*dx+(x+x-dx2), dx
		dy, dy2 = twice*dy+(y+y-dy2), dy
		x, x2 = twice*x+(c.Bend[n][0]-x2), x
		y, y2 = twice*y+(c.Bend[n][1]-y2), y
	}
	dx, dy = x+t*dx-dx2, y+t*dy-dy2
	if t == 1 || t == -1 { // exactly, so that patches meet at their corners
		return 0, 0, dx, dy
	}
	return c.Bend[0][0] + t*x - x2, c.Bend[0][1] + t*y - y2, dx, dy
}

// secondDerivative returns that of the series, by Clenshaw's recurrence.
func (c *Curve) secondDerivative(t float64) (second Point) {
	for k := range 2 {
		var b1, b2, d1, d2, e1, e2 float64
		for n := len(c.Bend) - 1; n > 0; n-- {
			e1, e2 = 2*t*e1+(4*d1-e2), e1
			d1, d2 = 2*t*d1+(2*b1-d2), d1
			b1, b2 = 2*t*b1+(c.Bend[n][k]-b2), b1
		}
		second[k] = 2*d1 + t*e1 - e2
	}
	return second
}

// Reversed returns the curve run backwards.
func (c Curve) Reversed() Curve {
	bend := slices.Clone(c.Bend)
	for k := 1; k < len(bend); k += 2 {
		bend[k] = bend[k].Times(-1)
	}
	return Curve{c.To, c.From, bend}
}

// Part returns the piece of the curve from t = a to t = b.
func (c Curve) Part(a, b float64) Curve {
	part, _ := FitCurve(func(t float64) Point {
		x, _ := c.At(Interval{a, b}.At(t))
		return x
	}, max(len(c.Bend)-1, 1))
	return part
}

// MaxCurveDegree is the highest degree of a Bend.
const MaxCurveDegree = 32

// FitCurve interpolates f on [−1, 1] at the Chebyshev points of a degree, and drops the
// terms that are only rounding. It also returns the size of the last terms that it had,
// over the rounding of the coordinates: below 1 or so, the curve is exact to rounding.
func FitCurve(f func(t float64) Point, degree int) (c Curve, misfit float64) {
	c.From, c.To = f(-1), f(1)
	cosines := make([]float64, 2*degree)
	for j := range cosines {
		cosines[j] = math.Cos(math.Pi * float64(j) / float64(degree))
	}
	size := max(magnitude(c.From), magnitude(c.To))
	deviations := make([]Point, degree) // from the chord; zero at both ends
	for j := 1; j < degree; j++ {
		x := f(cosines[j])
		deviations[j] = x.Minus(between(c.From, c.To, cosines[j]))
		size = max(size, magnitude(x))
	}
	c.Bend = make([]Point, degree+1)
	for k := range c.Bend { // a discrete cosine transform
		var sum Point
		for j, d := range deviations {
			sum = sum.Plus(d.Times(cosines[j*k%(2*degree)]))
		}
		c.Bend[k] = sum.Times(2 / float64(degree))
		if k == 0 || k == degree {
			c.Bend[k] = c.Bend[k].Times(0.5)
		}
	}
	rounding := 0x1p-52 * size
	misfit = num.Relative(magnitude(c.Bend[degree])+magnitude(c.Bend[degree-1]), 2*rounding)
	for len(c.Bend) > 0 && magnitude(c.Bend[len(c.Bend)-1]) <= rounding/2 {
		c.Bend = c.Bend[:len(c.Bend)-1]
	}
	if len(c.Bend) < 3 { // a line that vanishes at both ends is zero
		c.Bend = nil
	}
	return c, misfit
}
