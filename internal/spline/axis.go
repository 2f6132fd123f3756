package spline

import (
	"math"
	"slices"

	"github.com/hpvpinn/hpvpinn/internal/num"
)

const (
	// order is that of a quintic. It has four continuous derivatives, so polynomials
	// of high degree on cells that span many knots converge to it quickly.
	order = 6
	// Reach is how far the basis extends beyond each end, in spacings of the last two nodes.
	// The centres of cells stop 0.5 short of a wall, or 0.6 if each cell is 1.5 times the next.
	Reach = 0.6
	// maxGain is the factor by which the coefficients may exceed the values, about twenty times
	// that of even nodes. A quintic passes it where the spacing changes abruptly. It would
	// magnify the rounding of the values there, and a cubic does so far less.
	maxGain = 1000
	// evenness is the share of a spacing by which nodes may be off and still be found by a division.
	evenness = 1e-9
)

// axis is a basis of B-splines, written out between each two nodes.
type axis struct {
	nodes, knots []float64
	degree       int
	pieces       []piece
	density      float64 // 1/spacing if the nodes are even, and else 0
}

// piece holds the B-splines from first on, as polynomials in (x − origin)·scale.
type piece struct {
	origin, scale float64
	first         int
	basis         [order]polynomial
}

// polynomial holds coefficients by rising power.
type polynomial [order]float64

func (p *polynomial) at(t float64) float64 {
	return p[0] + t*(p[1]+t*(p[2]+t*(p[3]+t*(p[4]+t*p[5]))))
}

// addProduct adds (a + b·t)·q.
func (p *polynomial) addProduct(a, b float64, q polynomial) {
	p[0] += a * q[0]
	for n := 1; n < order; n++ {
		p[n] += a*q[n] + b*q[n-1]
	}
}

// newAxis returns the basis that interpolates at the nodes.
func newAxis(nodes []float64) *axis {
	const cubic = 3
	if len(nodes) == 1 {
		return &axis{nodes: nodes, knots: []float64{math.Inf(-1), math.Inf(1)}, pieces: []piece{{basis: [order]polynomial{{1}}}}}
	}
	a := notAKnot(nodes, min(order, len(nodes))-1)
	if a.degree > cubic && !(a.gain() <= maxGain) {
		return notAKnot(nodes, cubic)
	}
	return a
}

// notAKnot makes a knot of each node but the first and last (degree + 1)/2. An even degree must be len(nodes) − 1.
func notAKnot(nodes []float64, degree int) *axis {
	n := len(nodes)
	lo, hi := nodes[0]-Reach*(nodes[1]-nodes[0]), nodes[n-1]+Reach*(nodes[n-1]-nodes[n-2])
	inner := nodes[(degree+1)/2:][:n-degree-1]
	knots := slices.Concat(slices.Repeat([]float64{lo}, degree+1), inner, slices.Repeat([]float64{hi}, degree+1))
	return axisOn(nodes, knots, degree)
}

// axisOn returns the B-splines of a degree on some knots, as pieces between the nodes.
func axisOn(nodes, knots []float64, degree int) *axis {
	a := &axis{nodes: nodes, knots: knots, degree: degree, pieces: make([]piece, len(nodes)-1)}
	spacing := (nodes[len(nodes)-1] - nodes[0]) / float64(len(a.pieces))
	a.density = 1 / spacing
	span := degree
	for i := range a.pieces {
		for knots[span+1] <= nodes[i] {
			span++
		}
		a.pieces[i] = a.expand(span, nodes[i], nodes[i+1]-nodes[i])
		if math.Abs(nodes[i]-nodes[0]-float64(i)*spacing) > evenness*spacing {
			a.density = 0
		}
	}
	return a
}

// expand returns the piece of a width at an origin that lies between the knots span and span + 1.
// It is the recursion of Cox and de Boor, on polynomials.
func (a *axis) expand(span int, origin, width float64) piece {
	basis := [order]polynomial{{1}}
	for degree := 1; degree <= a.degree; degree++ {
		var raised [order]polynomial
		for j := range degree {
			lo, hi := a.knots[span-degree+1+j], a.knots[span+1+j]
			raised[j].addProduct((hi-origin)/(hi-lo), -width/(hi-lo), basis[j])
			raised[j+1].addProduct((origin-lo)/(hi-lo), width/(hi-lo), basis[j])
		}
		basis = raised
	}
	return piece{origin, 1 / width, span - a.degree, basis}
}

// size returns the number of B-splines.
func (a *axis) size() int { return len(a.knots) - a.degree - 1 }

// find returns the piece that holds x, or the nearest.
func (a *axis) find(x float64) *piece {
	last := len(a.pieces) - 1
	if a.density != 0 {
		place := (x - a.nodes[0]) * a.density
		if place >= float64(last) {
			return &a.pieces[last]
		}
		return &a.pieces[max(int(place), 0)]
	}
	i := 0
	// Binary search for the last node that is not beyond x.
	for n := last + 1; n > 1; n -= n / 2 {
		if a.nodes[i+n/2] <= x {
			i += n / 2
		}
	}
	return &a.pieces[i]
}

// gain returns the ∞-norm of the inverse of the collocation matrix. That matrix is
// totally positive, so values of alternating sign attain it.
func (a *axis) gain() float64 {
	values := make([]float64, len(a.nodes))
	for i := range values {
		values[i] = float64(1 - 2*(i%2))
	}
	a.collocation().solve(values, 1)
	return num.Largest(values)
}
