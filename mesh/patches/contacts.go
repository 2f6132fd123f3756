package patches

import (
	"math"

	"github.com/hpvpinn/hpvpinn/mesh"
)

// gap is the signed distance of one curve from another, at the parameter t of the first.
type gap struct {
	t, distance float64
	slope       float64 // has the sign of the distance's derivative
}

func gapAt(c, d mesh.Curve, t float64) gap {
	x, velocity := c.At(t)
	s, _ := project(d, x)
	y, tangent := d.At(s)
	return gap{t: t, distance: tangent.Cross(x.Minus(y)) / tangent.Norm(), slope: tangent.Cross(velocity)}
}

// contacts returns the points at which two gentle curves touch within a tolerance, and then those at which they cross.
func contacts(c, d mesh.Curve, tolerance float64) (points []mesh.Point) {
	if chord(c).Norm() > chord(d).Norm() {
		c, d = d, c
	}
	extremes, zeros := followGap(c, d, tolerance)
	for _, t := range append(extremes, zeros...) {
		// A zero may lie on the tangent beyond an end of d.
		x := pointAt(c, t)
		if _, distance := project(d, x); distance <= tolerance {
			points = append(points, x)
		}
	}
	return points
}

// followGap walks along c, and returns the parameters at which its signed distance from d has an extreme, and a zero.
// The extremes reveal a touch, and two crossings within one step.
func followGap(c, d mesh.Curve, tolerance float64) (extremes, zeros []float64) {
	steps := 12 // the distance between gentle curves has a few extremes at most
	if len(c.Bend)+len(d.Bend) == 0 {
		steps = 1
	}
	distanceAt := func(t float64) float64 { return gapAt(c, d, t).distance }
	slopeAt := func(t float64) float64 { return gapAt(c, d, t).slope }
	appendZero := func(zeros []float64, a, b gap) []float64 {
		if (a.distance < 0) == (b.distance < 0) {
			return zeros
		}
		return append(zeros, root(distanceAt, a.t, b.t, a.distance, b.distance))
	}
	a := gapAt(c, d, -1)
	for i := 1; i <= steps; i++ {
		b := gapAt(c, d, sample(i, steps))
		switch {
		case math.Abs(a.distance) <= tolerance && math.Abs(b.distance) <= tolerance: // the curves run together
		case (a.slope < 0) != (b.slope < 0):
			extreme := gapAt(c, d, root(slopeAt, a.t, b.t, a.slope, b.slope))
			extremes = append(extremes, extreme.t)
			zeros = appendZero(zeros, a, extreme)
			zeros = appendZero(zeros, extreme, b)
		default:
			zeros = appendZero(zeros, a, b)
		}
		a = b
	}
	return extremes, zeros
}

// apart reports whether d keeps to one side of the band round the chord of c.
func apart(c, d mesh.Curve, tolerance float64) bool {
	along := chord(c)
	width := (bulge(c) + bulge(d) + tolerance) * along.Norm()
	from, to := along.Cross(d.From.Minus(c.From)), along.Cross(d.To.Minus(c.From))
	return min(from, to) > width || max(from, to) < -width
}
