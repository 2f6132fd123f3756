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
	bend, slope, _ := c.bend(t)
	return between(c.From, c.To, t).Plus(bend), c.To.Minus(c.From).Times(0.5).Plus(slope)
}

// between returns the point of a chord at t. A coordinate that both ends share is exact.
func between(a, b Point, t float64) Point {
	if t > 0 {
		return b.Plus(a.Minus(b).Times((1 - t) / 2))
	}
	return a.Plus(b.Minus(a).Times((1 + t) / 2))
}

// bend returns the series and its first two derivatives, by Clenshaw's recurrence.
func (c *Curve) bend(t float64) (value, slope, curvature Point) {
	if len(c.Bend) == 0 {
		return
	}
	for k := range 2 {
		var b1, b2, d1, d2, e1, e2 float64
		for n := len(c.Bend) - 1; n > 0; n-- {
			e1, e2 = 4*d1+2*t*e1-e2, e1
			d1, d2 = 2*b1+2*t*d1-d2, d1
			b1, b2 = c.Bend[n][k]+2*t*b1-b2, b1
		}
		value[k], slope[k], curvature[k] = c.Bend[0][k]+t*b1-b2, b1+t*d1-d2, 2*d1+t*e1-e2
	}
	if t == 1 || t == -1 {
		value = Point{}
	}
	return value, slope, curvature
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
	cosines, deviations, size := make([]float64, 2*degree), make([]Point, degree), max(num.Largest(c.From[:]), num.Largest(c.To[:]))
	for j := range cosines {
		cosines[j] = math.Cos(math.Pi * float64(j) / float64(degree))
	}
	for j := 1; j < degree; j++ {
		x := f(cosines[j])
		deviations[j], size = x.Minus(between(c.From, c.To, cosines[j])), max(size, num.Largest(x[:]))
	}
	c.Bend = make([]Point, degree+1)
	for k := range c.Bend {
		for j, d := range deviations {
			c.Bend[k] = c.Bend[k].Plus(d.Times(cosines[j*k%(2*degree)]))
		}
		if c.Bend[k] = c.Bend[k].Times(2 / float64(degree)); k == 0 || k == degree {
			c.Bend[k] = c.Bend[k].Times(0.5)
		}
	}
	rounding := 0x1p-52 * size
	misfit = num.Relative(num.Largest(c.Bend[degree][:])+num.Largest(c.Bend[degree-1][:]), 2*rounding)
	for len(c.Bend) > 0 && num.Largest(c.Bend[len(c.Bend)-1][:]) <= rounding/2 {
		c.Bend = c.Bend[:len(c.Bend)-1]
	}
	if len(c.Bend) < 3 { // a series that vanishes at both ends has none of these alone
		c.Bend = nil
	}
	return c, misfit
}
