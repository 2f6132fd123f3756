package acceptance_test

// Small sources in 2D, by the heat kernel and images.

import (
	"fmt"
	"math"
)

// A source of unit strength, with ε = 1, constant b and c ≥ 0, and zero data on the boundary.
// It is a box with half-sides width, or the bell exp(−(p/width₀)² − (q/width₁)²) in axes turned by tilt.
type source struct {
	size, centre, width, b [2]float64
	box                    bool
	tilt, c                float64
	insulated              bool // at both ends of Y; it needs b₁ = 0
}

func smallSource(r dice) *model {
	width := r.decades(-5, -2)
	s := source{size: [2]float64{1, r.side()}, width: [2]float64{width, short(width * r.uniform(1, 2))},
		box: r.oneIn(3), c: r.pick(0, r.decades(0, 2)), insulated: r.oneIn(3)}
	s.centre = [2]float64{r.uniform(0.25, 0.75), short(s.size[1] * r.uniform(0.25, 0.75))}
	if r.oneIn(2) {
		s.b = [2]float64{r.signed(1, 20), r.signed(1, 20) * float64(count(!s.insulated))}
	}
	m := &model{size: s.size[:], eps: 1, b: [2]string{fmt.Sprint(s.b[0]), fmt.Sprint(s.b[1])}, c: fmt.Sprint(s.c), gain: 10,
		sides: [4][]condition{wall(false), wall(false), wall(s.insulated), wall(s.insulated)}}
	m.param("dx", "X - %v", s.centre[0])
	m.param("dy", "Y - %v", s.centre[1])
	p, q := "dx", "dy"
	if !s.box && r.oneIn(2) {
		s.tilt = r.uniform(0.2, 3)
		p, q = fmt.Sprintf("(dx*cos(%[1]v) + dy*sin(%[1]v))", s.tilt), fmt.Sprintf("(dy*cos(%[1]v) - dx*sin(%[1]v))", s.tilt)
	}
	m.f = fmt.Sprintf("exp(-(%[1]s/%[3]v)^2 - (%[2]s/%[4]v)^2)/(pi*%[3]v*%[4]v)", p, q, s.width[0], s.width[1])
	if s.box {
		m.f = fmt.Sprintf("(abs(dx) < %[1]v and abs(dy) < %[2]v)/(4*%[1]v*%[2]v)", s.width[0], s.width[1])
	}
	for k := range m.marks {
		m.marks[k] = []mark{{s.centre[k] - s.width[k], width}, {s.centre[k] + s.width[k], width}}
	}
	m.u, m.points = s.at, spiral(s.centre, width/10, 0.1)
	return m
}

// spiral returns points that wind out from a centre between two radii.
func spiral(centre [2]float64, inner, outer float64) (points [][2]float64) {
	for radius, angle := inner, 1.0; radius < outer; radius, angle = radius*1.06, angle+2.4 {
		points = append(points, [2]float64{centre[0] + radius*math.Cos(angle), centre[1] + radius*math.Sin(angle)})
	}
	return points
}

// spread returns the source at (dx, dy) from its centre, after it has diffused for a time t in the whole plane.
func (s *source) spread(dx, dy, t float64) float64 {
	if s.box {
		across := func(d, half float64) float64 {
			d, reach := math.Abs(d), math.Sqrt(4*t)
			return (math.Erfc((d-half)/reach) - math.Erfc((d+half)/reach)) / (4 * half)
		}
		return across(dx, s.width[0]) * across(dy, s.width[1])
	}
	sin, cos := math.Sincos(s.tilt)
	p, q := dx*cos+dy*sin, dy*cos-dx*sin
	pp, qq := s.width[0]*s.width[0]+4*t, s.width[1]*s.width[1]+4*t
	return math.Exp(-p*p/pp-q*q/qq) / (math.Pi * math.Sqrt(pp*qq))
}

// An image is a mirror image of a coordinate, measured from the source's centre.
type image struct{ at, weight float64 }

// images appends those of x on axis k that lie within reach of the centre. The
// weights hold the factor exp(b·x/2), which turns the equation into one without flow.
func (s *source) images(list []image, k int, x, reach float64) []image {
	period, mirrored := 2*s.size[k], -1.0
	if k == 1 && s.insulated {
		mirrored = 1
	}
	for _, first := range []image{{x, 1}, {-x, mirrored}} {
		for n := math.Ceil((s.centre[k] - reach - first.at) / period); first.at+n*period < s.centre[k]+reach; n++ {
			at := first.at + n*period
			list = append(list, image{at - s.centre[k], first.weight * math.Exp(s.b[k]*(x-at)/2)})
		}
	}
	return list
}

// at integrates the drifting, decaying source over all time, by the trapezoidal rule in log t.
func (s *source) at(x, y float64) (u float64) {
	const step = 0.2
	speed, widest := math.Hypot(s.b[0], s.b[1]), max(s.width[0], s.width[1])
	folds := 28 + speed
	var xs, ys []image
	for t := folds / (math.Pi*math.Pi + s.c + speed*speed/4); t > 1e-12*widest*widest; t *= math.Exp(-step) {
		reach := math.Sqrt(folds * (4*t + widest*widest))
		xs, ys = s.images(xs[:0], 0, x, reach), s.images(ys[:0], 1, y, reach)
		sum := 0.0
		for _, i := range xs {
			for _, j := range ys {
				sum += i.weight * j.weight * s.spread(i.at-s.b[0]*t, j.at-s.b[1]*t, t)
			}
		}
		u += step * t * math.Exp(-s.c*t) * sum
	}
	return u
}
