package trial

import (
	"errors"
	"math"
	"slices"

	"github.com/hpvpinn/hpvpinn/internal/num"
	"github.com/hpvpinn/hpvpinn/mesh"
)

// Lift is the lift and the factor h of a Frame on a domain of any shape: a smooth function that takes given
// values on the boundary, and a smooth distance to that boundary. FitLift makes one. With w = (x + iy − Centre)/Radius, each is
//
//	Re Σₖ aₖ·Pₖ(w) + Σ_holes (b·log|q| + Re Σₖ bₖ·qᵏ) + Re Σ_poles c·q,
//
// where q = r/(w − p) for a hole or a pole at p with the length r, and P₀ = 1, P₁ = w,
// Pₖ₊₁ = w·Pₖ − Focus·Pₖ₋₁. The distance also has the term −Bowl·|w|².
// A complex number is stored as its real and imaginary parts.
type Lift struct {
	Centre [2]float64
	Radius float64
	// Focus makes the Pₖ Chebyshev polynomials for an ellipse with the foci ±2√Focus.
	Focus      [2]float64
	Degree     int
	HoleDegree int
	Holes      []float64 // Re p, Im p and r of each
	Poles      []float64 // likewise
	Bowl       float64
	// Values and Distance hold complex coefficients: a₀ to a_Degree; for each hole b,
	// which is real, and b₁ to b_HoleDegree; then c for each pole.
	Values   []float64
	Distance []float64
}

// poleFloats is how many numbers describe a hole or a pole.
const poleFloats = 3

// coefficients returns the length that Values and Distance must have.
func (l *Lift) coefficients() int {
	return 2 * (l.Degree + 1 + len(l.Holes)/poleFloats*(l.HoleDegree+1) + len(l.Poles)/poleFloats)
}

func (l *Lift) validate() error {
	if min(l.Degree, l.HoleDegree) < 0 || max(l.Degree, l.HoleDegree) > len(l.Values) ||
		len(l.Holes)%poleFloats != 0 || len(l.Poles)%poleFloats != 0 ||
		len(l.Values) != l.coefficients() || len(l.Distance) != len(l.Values) {
		return errors.New("the lift's coefficients do not match its terms")
	}
	for _, v := range slices.Concat(l.Centre[:], l.Focus[:], []float64{l.Radius, l.Bowl}, l.Holes, l.Poles, l.Values, l.Distance) {
		if !num.Finite(v) {
			return errors.New("the lift has a number that is not finite")
		}
	}
	shortest := l.Radius
	for pole := range slices.Chunk(slices.Concat(l.Holes, l.Poles), poleFloats) {
		shortest = min(shortest, pole[2])
	}
	if shortest <= 0 {
		return errors.New("the lift has a length that is not positive")
	}
	return nil
}

// local returns the w of a point.
func (l *Lift) local(x mesh.Point) complex128 {
	return complex((x[0]-l.Centre[0])/l.Radius, (x[1]-l.Centre[1])/l.Radius)
}

// pairAt returns complex number k of a list of real and imaginary parts.
func pairAt(list []float64, k int) complex128 { return complex(list[2*k], list[2*k+1]) }

func squaredAbs(z complex128) float64 { return real(z)*real(z) + imag(z)*imag(z) }

func scaledBy(s float64, z complex128) complex128 { return complex(s*real(z), s*imag(z)) }

// poleAt returns q = r/(w − p), and 1/(w − p), which is −q′/q.
func poleAt(pole []float64, w complex128) (q, inverse complex128) {
	d := complex(real(w)-pole[0], pole[1]-imag(w))
	inverse = scaledBy(1/squaredAbs(d), d)
	return scaledBy(pole[2], inverse), inverse
}

// terms sets dst to the factor of each coefficient at w.
func (l *Lift) terms(dst []float64, w complex128) {
	dst = dst[:0]
	p, previous := complex(1, 0), complex(0, 0)
	for range l.Degree + 1 {
		dst = append(dst, real(p), -imag(p))
		p, previous = w*p-pairAt(l.Focus[:], 0)*previous, p
	}
	for hole := range slices.Chunk(l.Holes, poleFloats) {
		q, _ := poleAt(hole, w)
		dst = append(dst, math.Log(squaredAbs(q))/2, 0)
		power := q
		for range l.HoleDegree {
			dst = append(dst, real(power), -imag(power))
			power *= q
		}
	}
	for pole := range slices.Chunk(l.Poles, poleFloats) {
		q, _ := poleAt(pole, w)
		dst = append(dst, real(q), -imag(q))
	}
}

// complexSeries returns Σ aₖ·Pₖ(w) and its derivative. With no focus it is Horner's rule.
func complexSeries(a []float64, focus, w complex128) (f, slope complex128) {
	var f2, slope2 complex128
	for k := len(a)/2 - 1; k >= 0; k-- {
		slope, slope2 = f-focus*slope2+w*slope, slope
		f, f2 = pairAt(a, k)-focus*f2+w*f, f
	}
	return f, slope
}

// holeSeries returns b·log|q| + Σ bₖ·qᵏ, whose real part is a hole's term, and the derivative
// in w of the analytic function with that real part. inverse is 1/(w − p).
func holeSeries(b []float64, q, inverse complex128, log float64) (f, slope complex128) {
	f, slope = complexSeries(b[2:], 0, q)
	return complex(b[0]*log, 0) + q*f, -inverse * (complex(b[0], 0) + q*(f+q*slope))
}

// at returns the jets of the lift and of the distance.
func (l *Lift) at(x mesh.Point) (lift, distance pointJet) {
	w := l.local(x)
	n := 2 * (l.Degree + 1)
	// The harmonic parts are Re g and Re h; dg and dh are the derivatives in w.
	g, dg := complexSeries(l.Values[:n], pairAt(l.Focus[:], 0), w)
	h, dh := complexSeries(l.Distance[:n], pairAt(l.Focus[:], 0), w)
	values, distances := l.Values[n:], l.Distance[n:]
	n = 2 * (l.HoleDegree + 1)
	for i := 0; i < len(l.Holes); i += poleFloats {
		q, inverse := poleAt(l.Holes[i:], w)
		log := math.Log(squaredAbs(q)) / 2
		f, slope := holeSeries(values[:n], q, inverse, log)
		g, dg = g+f, dg+slope
		f, slope = holeSeries(distances[:n], q, inverse, log)
		h, dh = h+f, dh+slope
		values, distances = values[n:], distances[n:]
	}
	for k := range len(l.Poles) / poleFloats {
		q, inverse := poleAt(l.Poles[poleFloats*k:], w)
		a, b := pairAt(values, k)*q, pairAt(distances, k)*q
		g, dg = g+a, dg-a*inverse
		h, dh = h+b, dh-b*inverse
	}
	r := 1 / l.Radius
	lift = pointJet{real(g), r * real(dg), -r * imag(dg), 0}
	bowl := pointJet{squaredAbs(w), 2 * r * real(w), 2 * r * imag(w), 4 * r * r}
	return lift, pointJet{real(h), r * real(dh), -r * imag(dh), 0}.plus(-l.Bowl, bowl)
}

// eval sets the jets of the lift and of scale times the distance.
func (l *Lift) eval(lift, factor *Jet, scale float64, at mesh.Points) {
	lift.Resize(2, at.Len(), Laplacians)
	factor.Resize(2, at.Len(), Laplacians)
	for i := range at.Len() {
		g, h := l.at(mesh.Point{at.Coord[0][i], at.Coord[1][i]})
		g.store(lift, i)
		pointJet{}.plus(scale, h).store(factor, i)
	}
}
