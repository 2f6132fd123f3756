package trial

import (
	"math"
)

// pointJet is a function's value, gradient and Laplacian at one point.
type pointJet struct{ u, dx, dy, lap float64 }

// onAxis returns the jet of a function of one coordinate, from its value and its first two derivatives.
func onAxis(axis int, u, slope, curvature float64) pointJet {
	if axis == 0 {
		return pointJet{u, slope, 0, curvature}
	}
	return pointJet{u, 0, slope, curvature}
}

// times returns the jet of a·b.
func (a pointJet) times(b pointJet) pointJet {
	return pointJet{a.u * b.u, a.dx*b.u + a.u*b.dx, a.dy*b.u + a.u*b.dy, a.lap*b.u + 2*(a.dx*b.dx+a.dy*b.dy) + a.u*b.lap}
}

// plus returns the jet of a + scale·b.
func (a pointJet) plus(scale float64, b pointJet) pointJet {
	return pointJet{a.u + scale*b.u, a.dx + scale*b.dx, a.dy + scale*b.dy, a.lap + scale*b.lap}
}

// decay returns the jet of exp(−a).
func (a pointJet) decay() pointJet {
	e := math.Exp(-a.u)
	return pointJet{e, -e * a.dx, -e * a.dy, e * (a.dx*a.dx + a.dy*a.dy - a.lap)}
}

// store writes the jet to point i of a batch.
func (a pointJet) store(j *Jet, i int) {
	j.U[i], j.Grad[0][i], j.Grad[1][i], j.Lap[i] = a.u, a.dx, a.dy, a.lap
}
