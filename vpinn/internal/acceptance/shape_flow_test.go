package acceptance_test

import (
	"fmt"
	"math"
	"math/cmplx"
)

// A flow is b, whose speed on the unit disc is of order one.
type flow struct {
	name string
	// along is the main direction. The formulas give b along and across it, in the coordinates S and T of those two.
	along    complex128
	formulas [2]string
	local    func(z complex128) complex128 // the same, at z = S + iT
}

func (f flow) at(p complex128) complex128 { return f.along * f.local(p/f.along) }

func uniformFlow(along complex128) flow {
	return flow{"uniform", along, [2]string{"1", "0"}, func(complex128) complex128 { return 1 }}
}

// uniformFlow has any direction. One in four is along an axis, and so along the walls of some outlines.
func (r dice) uniformFlow() flow {
	if r.oneIn(4) {
		return uniformFlow([]complex128{1, 1i, -1, -1i}[r.IntN(4)])
	}
	return uniformFlow(r.direction())
}

// flow is uniform more often than not. It always advances along its main direction, so no streamline closes.
func (r dice) flow() flow {
	f, a, k := r.uniformFlow(), r.signed(0.2, 0.5), r.uniform(1, 4)
	switch r.IntN(8) {
	case 0:
		return flow{"shear", f.along, [2]string{fmt.Sprintf("1 + %v*T", a), "0"},
			func(z complex128) complex128 { return complex(1+a*imag(z), 0) }}
	case 1:
		return flow{"bend", f.along, [2]string{fmt.Sprintf("1 - %v*T", a), fmt.Sprintf("%v*S", a)},
			func(z complex128) complex128 { return 1 + complex(0, a)*z }}
	case 2:
		return flow{"wavy", f.along, [2]string{"1", fmt.Sprintf("%v*cos(%v*S)", a, k)},
			func(z complex128) complex128 { return complex(1, a*math.Cos(k*real(z))) }}
	}
	return f
}

// traceStep is the longest step along a streamline. It keeps the error of a trace near 1e-9.
const traceStep = 0.01

// advance follows the flow for a signed length, by one Runge–Kutta step, and returns the time that it takes.
func (f flow) advance(p complex128, length float64) (end complex128, time float64) {
	end = p
	var slope complex128
	for i, weight := range []float64{1, 2, 2, 1} {
		b := f.at(p + scaled(length*[]float64{0, 0.5, 0.5, 1}[i], slope))
		slope = unit(b)
		end += scaled(length*weight/6, slope)
		time += math.Abs(length) * weight / 6 / cmplx.Abs(b)
	}
	return end, time
}

// enters reports whether the flow comes in through any part of an edge.
func (f flow) enters(e edge) bool {
	for _, p := range e.points() {
		if dot(f.at(p), e.normal(p)) < -1e-12 {
			return true
		}
	}
	return false
}
