package trial

import (
	"math"
	"slices"

	"github.com/hpvpinn/hpvpinn/mesh"
)

const (
	// samplesPerPole oversamples by a half, since a pole has two real coefficients.
	samplesPerPole = 3
	// A panel's poles stand as far out as it is long. Their error falls like
	// exp(−2π·distance/spacing), so four of them reach 1e-11.
	panelPoles = 4
	// A loop starts with so many panels, so that a feature of the data need not cost poles all round.
	firstPanels = 12
)

// liftCorner is a joint at which the fitted functions may be singular. Its poles cluster
// towards it along the outer bisector (Gopal and Trefethen's lightning method).
type liftCorner struct {
	loop       *boundaryLoop
	s          float64 // along the loop
	x, outward mesh.Point
	angle      float64 // inside the domain
	reach      float64 // the distance of the farthest pole; 0 until it is needed
	poles      int
	err        float64 // the largest near it, in the latest fit
}

// distance returns that of pole j, from 1 to c.poles, which is reach·exp(−σ(√n − √j)).
// This σ balances the error between the poles with that beyond the last, for r^(π/angle).
func (c *liftCorner) distance(j float64) float64 {
	sigma := math.Sqrt(c.angle * (2*math.Pi - c.angle))
	return c.reach * math.Exp(-max(sigma, leastTaper)*(math.Sqrt(float64(c.poles))-math.Sqrt(j)))
}

// leastTaper keeps the poles of a very sharp corner from standing on top of each other.
const leastTaper = 2

// liftPanel is a stretch of a loop. It gets poles, and is then halved, while its error is large.
type liftPanel struct {
	loop     *boundaryLoop
	span     mesh.Interval
	hasPoles bool
	err      float64 // the largest on it, in the latest fit
}

// clearance returns the radius of the largest disc outside the domain that touches it at x.
func (f *liftFit) clearance(x, normal mesh.Point) float64 {
	radius := f.base.Radius
	for _, y := range f.outline {
		d := y.Minus(x)
		if height := d.Dot(normal); height > liftRoundings*f.placeNoise {
			radius = min(radius, d.Dot(d)/(2*height))
		}
	}
	return radius
}

// reach returns how far a corner's bisector stays well clear of the rest of the boundary.
func (f *liftFit) reach(c *liftCorner) float64 {
	// The corner's own sides are at sin(half the outer angle) times the distance along
	// the bisector. Anything at less than this share of that is in the way.
	const share = 0.7
	slope := share * math.Sin(min(math.Pi-c.angle/2, math.Pi/2))
	reach := f.base.Radius
	for _, y := range f.outline {
		// The least root of |y − x − t·outward| = slope·t.
		d := y.Minus(c.x)
		along := d.Dot(c.outward)
		if root := along*along - (1-slope*slope)*d.Dot(d); along > liftRoundings*f.placeNoise && root > 0 {
			reach = min(reach, d.Dot(d)/(along+math.Sqrt(root)))
		}
	}
	return reach
}

// appendPole adds a pole at a distance from a point of the boundary, unless it is too
// near for the coordinates, or has crossed a gap that the outline missed.
func (f *liftFit) appendPole(list []float64, x, direction mesh.Point, distance float64) []float64 {
	const leastOutside = 0.01 // of the distance: a pole that is outside by less counts as inside
	p := x.Plus(direction.Times(distance))
	if _, _, outside := f.atlas.Find(p); !(outside > leastOutside*distance && distance > liftRoundings*f.placeNoise) {
		return list
	}
	w := f.base.local(p)
	return append(list, real(w), imag(w), distance/f.base.Radius)
}

// addHole centres a Laurent series in the largest disc that it finds in a hole.
func (f *liftFit) addHole(loop *boundaryLoop) {
	const tries = 24 // points round the hole; the series needs a centre well inside it, not the best one
	var from, direction mesh.Point
	radius := 0.0
	for i := range tries {
		x, normal := loop.at(loop.length() * (float64(i) + 0.5) / tries)
		if r := f.clearance(x, normal); r > radius {
			from, direction, radius = x, normal, r
		}
	}
	f.base.Holes = f.appendPole(f.base.Holes, from, direction, radius)
}

// poles returns those of the corners and of the panels, as Lift.Poles holds them.
func (f *liftFit) poles() (list []float64) {
	for _, c := range f.corners {
		for j := 1; j <= c.poles; j++ {
			list = f.appendPole(list, c.x, c.outward, c.distance(float64(j)))
		}
	}
	for _, p := range f.panels {
		for j := 0; j < panelPoles && p.hasPoles; j++ {
			x, normal := p.loop.at(p.span.Min + p.span.Len()*(float64(j)+0.5)/panelPoles)
			// The continuation across a bend is singular at half its radius, as at an ellipse's focus.
			list = f.appendPole(list, x, normal, min(p.span.Len(), f.clearance(x, normal)/2))
		}
	}
	return list
}

// nodes returns the s of a loop's points for the fit, in order.
func (f *liftFit) nodes(loop *boundaryLoop) []float64 {
	const (
		perDegree = 8 // four to a coefficient, since even spacing is not the best for a polynomial
		inner     = 4 // halvings of the nearest pole's distance, below which nothing varies
	)
	nodes := slices.Clone(loop.starts[:len(loop.arcs)])
	for _, p := range f.panels {
		if p.loop != loop {
			continue
		}
		n := 1 + int(perDegree*float64(f.base.Degree)*p.span.Len()/loop.length())
		if p.hasPoles {
			n += samplesPerPole * panelPoles
		}
		for j := range n {
			nodes = append(nodes, p.span.Min+p.span.Len()*(float64(j)+0.5)/float64(n))
		}
	}
	for _, c := range f.corners {
		if c.loop != loop || c.poles == 0 {
			continue
		}
		add := func(d float64) { nodes = append(nodes, loop.wrap(c.s-d), loop.wrap(c.s+d)) }
		for j := samplesPerPole; j <= samplesPerPole*c.poles; j++ {
			add(c.distance(float64(j) / samplesPerPole))
		}
		for j := 1; j <= inner; j++ {
			add(math.Ldexp(c.distance(1), -j))
		}
	}
	slices.Sort(nodes)
	return slices.Compact(nodes)
}

// recordError keeps an error with the corner that it is near, or else with its panel.
func (f *liftFit) recordError(loop *boundaryLoop, s, err float64) {
	const near = 0.02 // of the radius: further out, polynomials and panels can resolve a singularity
	var nearest *liftCorner
	least := near * f.base.Radius
	for _, c := range f.corners {
		d := math.Abs(s - c.s)
		d = min(d, loop.length()-d) // either way round
		if c.loop == loop && d < least {
			nearest, least = c, d
		}
	}
	if nearest != nil {
		nearest.err = max(nearest.err, err)
		return
	}
	for _, p := range f.panels {
		if p.loop == loop && p.span.Min <= s && s < p.span.Max {
			p.err = max(p.err, err)
		}
	}
}

// grow adds terms where the errors are near the worst, and clears the errors. The polynomials
// grow first, and the panels get poles only once those are at their limit.
func (f *liftFit) grow(worst float64) {
	const (
		degreeStep = 6
		mostDegree = 48 // beyond it the series cancel badly on any shape but an ellipse
		// Least squares spread an error, so only the worst panels are taken for its source.
		// A corner's poles are cheaper, and more often needed.
		panelShare, cornerShare = 0.3, 0.03
	)
	for _, c := range f.corners {
		if c.err > max(cornerShare*worst, f.target) {
			if c.reach == 0 {
				c.reach = f.reach(c)
			}
			c.poles = morePoles(c.poles)
		}
		c.err = 0
	}
	for _, p := range f.panels {
		if f.base.Degree >= mostDegree && p.err > max(panelShare*worst, f.target) {
			f.refinePanel(p)
		}
		p.err = 0
	}
	f.base.Degree = min(f.base.Degree+degreeStep, mostDegree)
	f.base.HoleDegree = f.base.Degree
}

// morePoles returns the next number of poles for a corner. The error falls like exp(−c√n),
// so equal steps in √n gain a digit or two each.
func morePoles(n int) int {
	const rootStep = 0.9
	root := math.Sqrt(float64(max(n, 1))) + rootStep
	return int(math.Ceil(root * root))
}

// refinePanel gives a panel poles or, if it has them, halves it.
func (f *liftFit) refinePanel(p *liftPanel) {
	if p.hasPoles {
		middle := p.span.At(0)
		f.panels = append(f.panels, &liftPanel{loop: p.loop, span: mesh.Interval{Min: middle, Max: p.span.Max}, hasPoles: true})
		p.span.Max = middle
	}
	p.hasPoles = true
}
