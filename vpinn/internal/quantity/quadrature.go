package quantity

import (
	"cmp"
	"math"
	"slices"

	"github.com/hpvpinn/hpvpinn/internal/num"
	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/quad"
	"github.com/hpvpinn/hpvpinn/testfuncs"
)

// sum is an integral, or the value of its integrand at a point.
type sum struct {
	value        float64
	magnitude    float64 // the same for |g|, if g is the integrand
	sensitivity  float64 // the same for |∂g/∂u|
	nonlinearity float64 // the same for the second difference of g over the error of u, which is large at a kink or a root in u
	err          float64 // of the quadrature
}

func (s *sum) add(weight float64, o sum) {
	s.value += weight * o.value
	s.magnitude += weight * o.magnitude
	s.sensitivity += weight * o.sensitivity
	s.nonlinearity += weight * o.nonlinearity
	s.err += weight * o.err
}

func total(parts []sum) (s sum) {
	for _, part := range parts {
		s.add(1, part)
	}
	return s
}

// line is a function of one parameter. The integral over a cell is that of a line of such integrals,
// so a jump along any curve costs only bisections.
type line struct {
	values func(dst []sum, at []float64)
	probes func(span mesh.Interval) []float64 // where the Gauss points may miss something; may be nil
	// bisects says that halving finds a jump which the Gauss points show sooner than the probes do.
	bisects bool
	// spacing is that of the parameters which give different points.
	spacing float64
	// isSpent reports whether the work or the time for dividing is used up.
	isSpent func() bool
}

// goal is the error at which an integral is good enough: the larger of the two. The zero goal takes one Gauss rule.
type goal struct{ relative, absolute float64 }

const order = 16 // of the Gauss rule; it resolves the polynomials of a cell

var (
	gauss    = quad.Gauss(order)
	analysis = func() (weights [order][order]float64) { // of each point in each Legendre coefficient
		for i, t := range gauss.Nodes {
			testfuncs.LegendreValues(weights[i][:], t)
			for n := range order {
				weights[i][n] *= (float64(n) + 0.5) * gauss.Weights[i]
			}
		}
		return weights
	}()
)

// piece is the Gauss rule on a part of a line.
type piece struct {
	sum
	span      mesh.Interval
	ruleError float64 // the error of the rule, without that of the values
	cut       float64 // where to divide it
	cutError  float64 // the error of dividing it there, if that is at a jump
	growth    float64 // the share of its magnitude that it has kept at each halving of the piece which it is a part of
	depth     int
}

// integral divides the piece with the largest error until the goal is met.
func (l line) integral(span mesh.Interval, g goal) (total sum) {
	const mostPieces = 300
	pieces := []piece{l.piece(span)}
	for g != (goal{}) && len(pieces) < mostPieces && !l.isSpent() {
		worst := l.worst(pieces, g)
		if worst < 0 {
			break
		}
		whole := pieces[worst]
		total.err += whole.cutError
		pieces[worst] = l.part(whole, mesh.Interval{Min: whole.span.Min, Max: whole.cut})
		pieces = append(pieces, l.part(whole, mesh.Interval{Min: whole.cut, Max: whole.span.Max}))
	}
	for _, p := range pieces {
		total.add(1, p.sum)
		total.err += p.ruleError
	}
	for _, p := range pieces {
		if l.isFinest(p) && p.ruleError > g.relative*total.magnitude {
			total.add(1, beyondFloats(p, pieces))
		}
	}
	return total
}

// worst returns the piece to divide next. It returns −1 if the errors of those that can be divided meet
// the goal, or are lost in what the values themselves are uncertain by.
func (l line) worst(pieces []piece, g goal) int {
	const (
		inherited  = 3  // an error of the values shows so many times in that of a rule
		firstDigit = 10 // however uncertain u makes the integrand, the rule gets its first digit right
	)
	var all sum
	ruleError, worst := 0.0, -1
	for i, p := range pieces {
		all.add(1, p.sum)
		if l.isFinest(p) {
			continue
		}
		ruleError += p.ruleError
		if worst < 0 || p.ruleError > pieces[worst].ruleError {
			worst = i
		}
	}
	if ruleError > max(g.relative*all.magnitude, g.absolute, inherited*all.err, min(all.nonlinearity, all.magnitude/firstDigit)) {
		return worst
	}
	return -1
}

func (l line) part(whole piece, span mesh.Interval) piece {
	p := l.piece(span)
	p.depth = whole.depth + 1
	p.growth = math.Pow(p.magnitude/whole.magnitude, 1/math.Log2(whole.span.Len()/span.Len()))
	return p
}

// isFinest reports whether a piece is too short to divide.
func (l line) isFinest(p piece) bool {
	const spacings, deepest = 1 << 13, 120 // the first Gauss point is then some tens of floats from the end
	return p.span.Len() < spacings*max(l.spacing, p.span.Spacing()) || p.depth >= deepest
}

// beyondFloats returns what a piece that cannot be divided may lack. At a pole x^−α, each halving keeps the
// share 2^(α−1) of the integral, so the series of the pieces diverges as that nears 1.
func beyondFloats(p piece, all []piece) sum {
	const (
		divergent = 0.99
		// The pole has both signs if a piece within so many of this one's lengths has the other, and at least this share of it.
		near, comparable = 1e6, 0.01
		smooth           = 0.5 // the growth without a pole
	)
	if p.depth == 0 || !(p.growth > divergent) { // the rest of a geometric series
		return sum{err: p.magnitude * min(cmp.Or(p.growth, smooth), divergent) / (1 - min(p.growth, divergent))}
	}
	if slices.ContainsFunc(all, func(o piece) bool {
		return o.value*p.value < 0 && math.Abs(o.span.Mid()-p.span.Mid()) < near*p.span.Len() && o.magnitude > comparable*p.magnitude
	}) {
		return sum{value: math.NaN()}
	}
	return sum{value: math.Copysign(math.Inf(1), p.value)}
}

// endInset is the distance of a piece's outermost samples from its ends, over half its length.
const endInset = 1e-10

// endGap is the share of a piece between one of its ends and the nearest Gauss point.
var endGap = (1 - gauss.Nodes[order-1]) / 2

// interpolant is the polynomial through the values at the Gauss points of a span, as a Legendre series.
type interpolant struct {
	span         mesh.Interval
	coefficients [order]float64
}

// tail returns the size of its last two coefficients.
func (f *interpolant) tail() float64 {
	return math.Abs(f.coefficients[order-1]) + math.Abs(f.coefficients[order-2])
}

// miss returns by how much it may differ from a value at a point. A single point that is not finite does no harm.
func (f *interpolant) miss(at float64, v sum) float64 {
	var legendre [order]float64
	testfuncs.LegendreValues(legendre[:], f.span.Ref(at))
	d := v.value
	for n, c := range f.coefficients {
		d -= c * legendre[n]
	}
	if !num.Finite(d + v.err) {
		return 0
	}
	return math.Abs(d) + v.err
}

// piece applies the Gauss rule. Its error is the size of the last Legendre coefficients, and of what the
// interpolant misses between the outermost points and the ends, and at the probes.
func (l line) piece(span mesh.Interval) piece {
	const shownJump = 1e-2 // last coefficients of this share of the mean magnitude show a jump by themselves
	at := make([]float64, order, order+2)
	for i, t := range gauss.Nodes {
		at[i] = span.At(t)
	}
	at = append(at, span.At(endInset-1), span.At(1-endInset))
	values := make([]sum, len(at))
	l.values(values, at)

	p, f := piece{span: span, cut: span.Mid()}, interpolant{span: span}
	for i, v := range values[:order] {
		p.add(gauss.Weights[i]*span.Len()/2, v)
		for n, w := range analysis[i] {
			f.coefficients[n] += w * v.value
		}
	}
	tail := f.tail()
	meanError := tail
	for i, end := range []float64{span.Min, span.Max} {
		missed := endGap * f.miss(at[order+i], values[order+i])
		if !(missed > tail && l.isPole(end)) { // the coefficients tell the size of a pole better
			meanError += missed
		}
	}
	if l.probes != nil && !(l.bisects && tail*span.Len() > shownJump*p.magnitude) {
		var hidden float64
		hidden, p.cut, p.cutError = l.search(&f)
		meanError += hidden
	}
	p.ruleError = meanError * span.Len()
	return p
}

// search compares an interpolant with the line at the probes. It returns the mean error
// that they show and its tail does not, the place to divide it, and the error of dividing it there.
func (l line) search(f *interpolant) (hidden, cut, cutError float64) {
	const (
		margin      = 1e-3    // of the span; a probe nearer to an end is no place to cut
		unexplained = 4       // a miss so many times the tail is a feature that the Gauss points do not see
		located     = 0x1p-45 // how near a probe lies to a jump
	)
	span, at := f.span, l.probes(f.span)
	values := make([]sum, len(at))
	l.values(values, at)
	cut = span.Mid()
	inner := 0.0 // the largest miss away from the ends
	for i, x := range at {
		miss, fromEnd := f.miss(x, values[i]), min(x-span.Min, span.Max-x)/span.Len()
		if fromEnd > margin {
			if miss > inner {
				cut, inner = x, miss
			}
		} else if fromEnd > endInset && endGap*miss > hidden && !l.isPole(span.At(math.Copysign(1, span.Ref(x)))) {
			hidden = endGap * miss
		}
	}
	cutError = located * max(span.Len(), math.Abs(cut)) * inner
	if inner > unexplained*f.tail() {
		hidden = max(hidden, inner)
	} else if inner < f.tail()/unexplained {
		cut = span.Mid()
	}
	return hidden, cut, cutError
}

func (l line) isPole(at float64) bool {
	var v [1]sum
	l.values(v[:], []float64{at})
	return !num.Finite(v[0].value)
}

// compact returns some parameters in order, without those that are all but equal.
func compact(at []float64, span mesh.Interval) []float64 {
	const rounding = 1e-15
	slices.Sort(at)
	return slices.CompactFunc(at, func(a, b float64) bool { return math.Abs(a-b) < rounding*span.Len() })
}
