package mesh

import "math"

const (
	// maxCurveWork bounds the calls of the functions of a shape's curves, so that a refusal takes under a second.
	maxCurveWork = 5_000_000
	// shortestCurve is the least share of a parametric curve's size that one of its pieces may have.
	shortestCurve = 1e-7
	// speedRatio is how much the speed may vary along a piece, whose parameter the patches inherit.
	speedRatio = 4
	// missSlack is the factor by which a miss may exceed the tolerance beside a kink, which is
	// found where the miss just reaches it.
	missSlack = 4
	// A fit is compared with the curve at evenly spread probes too, as a narrow bump can lie between the
	// nodes of a fit. It has mostProbes, or its share of allProbes if the curves are many.
	mostProbes, allProbes = 8192, 500_000
)

// curveBudget is shared by the parametric curves of a shape.
type curveBudget struct {
	work   int // the calls of their functions that are left
	probes int // for each curve
}

func newCurveBudget(loops []Loop) *curveBudget {
	curves := 0
	for _, l := range loops {
		for p := l.last; p != nil; p = p.before {
			if p.kind == curvePiece {
				curves++
			}
		}
	}
	return &curveBudget{maxCurveWork, min(mostProbes, allProbes/max(curves, 1))}
}

const curveNotFinite = "has a curve that is %v at s = %.10g; its points must be finite"

// curveFitter divides a parametric curve into pieces that polynomials match.
type curveFitter struct {
	piece            closedPiece
	span             Interval // of s
	missFrom, missTo Point    // from the ends of the given curve to its joints
	probes           []Point  // the curve at the middles of equal parts of span
	shortest         float64  // the least length of a piece
	budget           *curveBudget

	// Of the current attempt:
	tolerance float64
	// overChord makes a piece's parameter the distance along its chord. That is slower than
	// using s, but does not mind where the speed of s is zero or infinite.
	overChord bool

	failedAt  float64     // the s at which the latest attempt gave up
	notFinite *ShapeError // the first point that was not finite
}

// at returns the curve's point at s, with the tiny misses at its ends spread along it.
func (p *curveFitter) at(s float64) Point {
	p.budget.work--
	x := p.piece.f(s)
	if !isUsable(x) && p.notFinite == nil {
		p.notFinite = faultAt(p.piece.index, curveNotFinite, x, s)
		p.budget.work = 0 // ends the attempt
	}
	return x.Plus(between(p.missFrom, p.missTo, p.span.Ref(s)))
}

// parametricCurves returns the smooth pieces of a parametric curve, from one joint to the next.
// It makes several attempts, from the most exact and the cheapest on.
func parametricCurves(s closedPiece, from, to Point, budget *curveBudget) ([]Curve, *ShapeError) {
	size := s.box.Diameter()
	fit := &curveFitter{
		piece:    s,
		span:     Interval{s.a, s.b},
		missFrom: from.Minus(s.f(s.a)),
		missTo:   to.Minus(s.f(s.b)),
		probes:   make([]Point, budget.probes),
		shortest: shortestCurve * size,
		budget:   budget,
	}
	for i := range fit.probes {
		fit.probes[i] = fit.at(fit.probeAt(i))
	}
	// A point is uncertain by the rounding of its coordinates, and by that of s times the speed.
	rounding := 0x1p-52 * (s.box.largestCoordinate() + size*max(math.Abs(s.a), math.Abs(s.b))/math.Abs(fit.span.Len()))
	for _, roundings := range []float64{4, 64, 1024} { // the larger serve formulas that lose digits
		fit.tolerance = roundings * rounding
		for _, overChord := range []bool{false, true} {
			fit.overChord = overChord
			curves, ok := fit.all(s.a, s.b)
			switch {
			case fit.notFinite != nil:
				return nil, fit.notFinite
			case ok:
				curves[0].From, curves[len(curves)-1].To = from, to
				return curves, nil
			case budget.work <= 0:
				return nil, faultAt(s.index, "has a curve with too many turns or corners to follow; simplify it, or give a polygon")
			}
		}
	}
	return nil, faultAt(s.index, "has a curve that jumps, stands still or is not smooth near %v, at s = %.7g; "+
		"round it off, or bridge the place with a line", s.f(fit.failedAt), fit.failedAt)
}

// all returns the pieces from a to b. It first walks along the curve to find its kinks, and
// then halves what lies between them, so that the pieces are of like lengths.
func (p *curveFitter) all(a, b float64) (curves []Curve, ok bool) {
	lastKink := a
	for a != b {
		next, isKink := p.advance(a, b)
		reachesEnd := a == lastKink && next == b // in one piece, whose ends meet if the curve is closed
		if p.budget.work <= 0 || p.at(a).Distance(p.at(next)) <= p.shortest && !reachesEnd {
			p.failedAt = next
			return nil, false
		}
		a = next
		if isKink || a == b {
			curves, ok = p.halve(curves, lastKink, a)
			if !ok {
				return nil, false
			}
			lastKink = a
		}
	}
	return curves, true
}

// advance returns an s up to which one piece fits from a, and whether a kink or the end is there. It finds that by
// bisection. If a short piece across the bracket fits, the curve is smooth there, and the place need not be exact.
func (p *curveFitter) advance(a, b float64) (next float64, isKink bool) {
	const (
		coarse    = 1.0 / 16 // of the piece: a bracket so narrow is tested for a kink
		maxHalves = 64       // enough to reach the spacing of floats
	)
	if p.fits(a, b) {
		return b, true
	}
	good, bad := a, b
	tested := false
	for range maxHalves {
		mid := good + (bad-good)/2
		if mid == good || mid == bad {
			break
		}
		if p.fits(a, mid) {
			good = mid
		} else {
			bad = mid
		}
		if width := bad - good; !tested && math.Abs(width) <= coarse*math.Abs(good-a) {
			beyond := bad + width
			if math.Abs(b-bad) < math.Abs(width) {
				beyond = b
			}
			tested = true
			if p.fits(good-2*width, beyond) {
				return good, false
			}
		}
	}
	return good, true
}

func (p *curveFitter) fits(a, b float64) bool {
	_, miss := p.fit(a, b)
	return miss <= p.tolerance
}

// halve appends the pieces from a to b, between which there is no kink.
func (p *curveFitter) halve(curves []Curve, a, b float64) ([]Curve, bool) {
	c, miss := p.fit(a, b)
	if miss <= missSlack*p.tolerance && c.isGentle() {
		return append(curves, c), true
	}
	mid := a + (b-a)/2
	inner := p.at(Interval{a, b}.At(0.14)) // off centre, where a closed curve does not meet its ends
	if p.budget.work <= 0 || !(c.From.Distance(inner)+c.To.Distance(inner) > p.shortest) || mid == a || mid == b {
		p.failedAt = mid
		return nil, false
	}
	curves, ok := p.halve(curves, a, mid)
	if !ok {
		return nil, false
	}
	return p.halve(curves, mid, b)
}

// fit interpolates the curve from a to b, and returns its largest miss between the nodes.
func (p *curveFitter) fit(a, b float64) (c Curve, miss float64) {
	const fitWork = 200 // the arithmetic of a fit, in calls of a simple function
	p.budget.work -= fitWork
	f := func(t float64) Point { return p.at(Interval{a, b}.At(t)) }
	if p.overChord {
		f = p.graph(a, b)
	}
	c, _ = FitCurve(f, MaxCurveDegree)
	for j := 0.5; j < MaxCurveDegree; j++ {
		t := math.Cos(math.Pi * j / MaxCurveDegree)
		x, _ := c.At(t)
		miss = max(miss, x.Minus(f(t)).Norm())
	}
	if miss <= missSlack*p.tolerance {
		miss = max(miss, p.probeMiss(c, a, b)/missSlack)
	}
	return c, miss
}

// probeAt returns the s of probe i.
func (p *curveFitter) probeAt(i int) float64 {
	return p.span.At(float64(2*i+1)/float64(len(p.probes)) - 1)
}

// probeMiss returns the largest miss of the piece from a to b at its probes.
func (p *curveFitter) probeMiss(c Curve, a, b float64) (miss float64) {
	before := func(s float64) int { return int(math.Round((p.span.Ref(s) + 1) / 2 * float64(len(p.probes)))) }
	chord := c.To.Minus(c.From)
	for i, end := before(a), before(b); i < end; i++ {
		t := Interval{a, b}.Ref(p.probeAt(i))
		if p.overChord {
			t = 2*p.probes[i].Minus(c.From).Dot(chord)/chord.Dot(chord) - 1
		}
		x, _ := c.At(t)
		miss = max(miss, x.Minus(p.probes[i]).Norm())
	}
	return miss
}

// graph returns the function that gives the curve's point over the point t of its chord.
func (p *curveFitter) graph(a, b float64) func(t float64) Point {
	from, to := p.at(a), p.at(b)
	chord := to.Minus(from)
	// Over so short a bracket a curve is straight to rounding.
	short := 0x1p-40 * chord.Norm()
	return func(t float64) Point {
		foot := between(from, to, t)
		if t == -1 || t == 1 {
			return foot
		}
		s0, s1 := a, b // the bracket of the bisection
		x0, x1 := from, to
		for mid := s0 + (s1-s0)/2; mid != s0 && mid != s1 && x1.Minus(x0).Norm() > short; mid = s0 + (s1-s0)/2 {
			if x := p.at(mid); x.Minus(foot).Dot(chord) < 0 {
				s0, x0 = mid, x
			} else {
				s1, x1 = mid, x
			}
		}
		step := x1.Minus(x0)
		if !(step.Norm() <= p.shortest) { // a jump
			return Point{math.NaN(), math.NaN()}
		}
		return x0.Plus(step.Times(foot.Minus(x0).Dot(chord) / step.Dot(chord)))
	}
}

// isGentle reports whether a curve's direction varies by at most about 90°, and its speed by at most speedRatio.
func (c Curve) isGentle() bool {
	const (
		samples = 32
		widest  = 1.001 * math.Pi / 2 // a quarter circle passes
	)
	chord := c.To.Minus(c.From)
	slowest, fastest := math.Inf(1), 0.0
	left, right := 0.0, 0.0 // the largest angles from the chord
	for i := range samples + 1 {
		_, dx := c.At(2*float64(i)/samples - 1)
		angle := math.Atan2(chord.Cross(dx), chord.Dot(dx))
		slowest, fastest = min(slowest, dx.Norm()), max(fastest, dx.Norm())
		left, right = max(left, angle), min(right, angle)
	}
	return chord != Point{} && left-right <= widest && fastest <= speedRatio*slowest
}
