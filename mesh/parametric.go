package mesh

import "math"

const (
	// maxCurveWork bounds the calls of the functions of a shape's curves, to a second or two.
	maxCurveWork = 10_000_000
	// shortestCurve is the least share of a parametric curve's size that one of its pieces may have.
	shortestCurve = 1e-7
	// speedRatio is how much the speed may vary along a piece, whose parameter the patches inherit.
	speedRatio = 4
	// missSlack is the factor by which a miss may exceed the tolerance beside a kink, which is
	// found where the miss just reaches it.
	missSlack = 4
	// A curve is held against evenly spread witnesses too, as a narrow bump can lie between the
	// nodes of a fit. It has mostWitnesses, or its share of allWitnesses if the curves are many.
	mostWitnesses, allWitnesses = 8192, 500_000
)

// curveBudget is shared by the parametric curves of a shape.
type curveBudget struct{ work, witnesses int }

func newCurveBudget(loops []Loop) *curveBudget {
	curves := 0
	for _, l := range loops {
		for p := l.last; p != nil; p = p.before {
			if p.kind == curvePiece {
				curves++
			}
		}
	}
	return &curveBudget{maxCurveWork, min(mostWitnesses, allWitnesses/max(curves, 1))}
}

const curveNotFinite = "has a curve that is %v at s = %.10g; its points must be finite"

// fitter divides a parametric curve into pieces that polynomials match.
type fitter struct {
	f         func(s float64) Point
	span      Interval // of s
	witnesses []Point  // at the middles of equal parts of span
	tolerance float64
	shortest  float64
	// overChord makes a piece's parameter the distance along its chord. That is slower than
	// using s, but does not mind where the speed of s is zero or infinite.
	overChord bool
	work      *int
	trouble   float64 // the s at which it gave up
}

// parametricCurves returns the pieces of a step's curve, from one joint to the next.
func parametricCurves(s step, from, to Point, budget *curveBudget) ([]Curve, *ShapeError) {
	work := &budget.work
	var fault *ShapeError
	span, missFrom, missTo := Interval{s.a, s.b}, from.Minus(s.f(s.a)), to.Minus(s.f(s.b))
	f := func(at float64) Point {
		*work--
		x := s.f(at)
		if !isUsable(x) && fault == nil {
			fault, *work = faultAt(s.index, curveNotFinite, x, at), 0
		}
		return x.Plus(between(missFrom, missTo, span.Ref(at)))
	}
	// A point is uncertain by the rounding of its coordinates, and by that of s times the speed.
	size := s.box.Diameter()
	rounding := 0x1p-52 * (s.box.reach() + size*max(math.Abs(s.a), math.Abs(s.b))/math.Abs(span.Len()))
	fit := fitter{f: f, span: span, witnesses: make([]Point, budget.witnesses), shortest: shortestCurve * size, work: work}
	for i := range fit.witnesses {
		fit.witnesses[i] = f(fit.witnessAt(i))
	}
	for _, roundings := range []float64{4, 64, 1024} { // the larger serve formulas that lose digits
		for _, overChord := range []bool{false, true} {
			fit.tolerance, fit.overChord = roundings*rounding, overChord
			curves, ok := fit.all(s.a, s.b)
			switch {
			case fault != nil:
				return nil, fault
			case ok:
				curves[0].From, curves[len(curves)-1].To = from, to
				return curves, nil
			case *work <= 0:
				return nil, faultAt(s.index, "has a curve with too many turns or corners to follow; simplify it, or give a polygon")
			}
		}
	}
	return nil, faultAt(s.index, "has a curve that jumps, stands still or is not smooth near %v, at s = %.7g; round it off, or bridge the place with a line",
		s.f(fit.trouble), fit.trouble)
}

// all returns the pieces from a to b. It first walks along the curve to find its kinks, and
// then halves what lies between them, so that the pieces are of like lengths.
func (p *fitter) all(a, b float64) (curves []Curve, ok bool) {
	begin := a
	for a != b {
		next, isKink := p.advance(a, b)
		if *p.work <= 0 || p.f(a).Distance(p.f(next)) <= p.shortest && !(a == begin && next == b) {
			p.trouble = next
			return nil, false
		}
		if a = next; isKink || a == b {
			if curves, ok = p.halve(curves, begin, a); !ok {
				return nil, false
			}
			begin = a
		}
	}
	return curves, true
}

// advance returns an s up to which one piece fits from a, and whether a kink or the end is there.
func (p *fitter) advance(a, b float64) (next float64, isKink bool) {
	const (
		coarse    = 1.0 / 16 // of the piece: a bracket so narrow is tested for a kink
		maxHalves = 64       // reach the spacing of floats
	)
	if p.fits(a, b) {
		return b, true
	}
	good, bad, tested := a, b, false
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
			if tested = true; p.fits(good-2*width, beyond) {
				return good, false
			}
		}
	}
	return good, true
}

func (p *fitter) fits(a, b float64) bool {
	_, miss := p.fit(a, b)
	return miss <= p.tolerance
}

// halve appends the pieces from a to b, between which there is no kink.
func (p *fitter) halve(curves []Curve, a, b float64) ([]Curve, bool) {
	c, miss := p.fit(a, b)
	if miss <= missSlack*p.tolerance && c.isGentle() {
		return append(curves, c), true
	}
	mid := a + (b-a)/2
	inner := p.f(Interval{a, b}.At(0.14)) // off centre, where a closed curve does not meet its ends
	if *p.work <= 0 || !(c.From.Distance(inner)+c.To.Distance(inner) > p.shortest) || mid == a || mid == b {
		p.trouble = mid
		return nil, false
	}
	curves, ok := p.halve(curves, a, mid)
	if !ok {
		return nil, false
	}
	return p.halve(curves, mid, b)
}

// fit interpolates the curve from a to b, and returns its largest miss between the nodes.
func (p *fitter) fit(a, b float64) (c Curve, miss float64) {
	const fitWork = 200 // the arithmetic of a fit, in calls of a simple function
	*p.work -= fitWork
	f := func(t float64) Point { return p.f(Interval{a, b}.At(t)) }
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
		miss = max(miss, p.witnessMiss(c, a, b)/missSlack)
	}
	return c, miss
}

func (p *fitter) witnessAt(i int) float64 {
	return p.span.At(float64(2*i+1)/float64(len(p.witnesses)) - 1)
}

// witnessMiss returns the largest miss of the piece from a to b at its witnesses.
func (p *fitter) witnessMiss(c Curve, a, b float64) (miss float64) {
	before := func(s float64) int { return int(math.Round((p.span.Ref(s) + 1) / 2 * float64(len(p.witnesses)))) }
	chord := c.To.Minus(c.From)
	for i, end := before(a), before(b); i < end; i++ {
		t := Interval{a, b}.Ref(p.witnessAt(i))
		if p.overChord {
			t = 2*p.witnesses[i].Minus(c.From).Dot(chord)/chord.Dot(chord) - 1
		}
		x, _ := c.At(t)
		miss = max(miss, x.Minus(p.witnesses[i]).Norm())
	}
	return miss
}

// graph returns the function that gives the curve's point over the point t of its chord.
func (p *fitter) graph(a, b float64) func(t float64) Point {
	from, to := p.f(a), p.f(b)
	chord := to.Minus(from)
	// Over so short a bracket a curve is straight to rounding.
	short := 0x1p-40 * chord.Norm()
	return func(t float64) Point {
		foot := between(from, to, t)
		if t == -1 || t == 1 {
			return foot
		}
		s0, s1, x0, x1 := a, b, from, to
		for mid := s0 + (s1-s0)/2; mid != s0 && mid != s1 && x1.Minus(x0).Norm() > short; mid = s0 + (s1-s0)/2 {
			if x := p.f(mid); x.Minus(foot).Dot(chord) < 0 {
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
	const samples, widest = 32, 1.001 * math.Pi / 2
	chord := c.To.Minus(c.From)
	slowest, fastest, left, right := math.Inf(1), 0.0, 0.0, 0.0
	for i := range samples + 1 {
		_, dx := c.At(2*float64(i)/samples - 1)
		angle := math.Atan2(chord.Cross(dx), chord.Dot(dx))
		slowest, fastest, left, right = min(slowest, dx.Norm()), max(fastest, dx.Norm()), max(left, angle), min(right, angle)
	}
	return chord != Point{} && left-right <= widest && fastest <= speedRatio*slowest
}
