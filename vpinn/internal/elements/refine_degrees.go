package elements

import "math"

// degrees is the range in which the cells' degrees adapt.
type degrees struct{ first, last int }

// degreeStep raises a degree. It is 2 since u may be even or odd on a cell.
const degreeStep = 2

// degreesFor returns the degrees that reach a tolerance soonest from so many cells. The work of
// a cell grows with the sixth power of its degree in two dimensions, and is trifling in one.
func degreesFor(dim int, cells float64, fixed int, tol float64) degrees {
	switch {
	case fixed > 0:
		return degrees{fixed, fixed}
	case dim == 1:
		return degrees{8, 16}
	case cells > 60000:
		return degrees{1, 11}
	case cells > 2000:
		return degrees{2, 12}
	case cells > 300 || tol > 3e-5:
		return degrees{4, 12}
	}
	return degrees{6, 12}
}

// raised returns the next degree for an error that has a decay, and is to fall by a gain. It skips
// one that is sure to fall short.
func (s *Solver) raised(degree int, decay, gain float64) int {
	const regular, short = 0.25, 1.5 // a decay that can be trusted to go on; in steps
	if decay > 0 && decay < regular && gain*math.Pow(decay, short*degreeStep) >= 1 && degree+2*degreeStep <= s.degrees.last {
		return degree + 2*degreeStep
	}
	return degree + degreeStep
}

// lowerDegrees gives a part of a cell the degrees that the cell's polynomial needs on it.
func (s *Solver) lowerDegrees(part *cell, whole *polynomial, aim float64) {
	const ofAim, most = 0.1, 2 * degreeStep // the polynomial lacks what the cell was cut for, so it is trusted only so far
	scratch := &s.scratch[0]
	scratch.reset()
	modes := [2]int{whole.coefficients.Rows, whole.coefficients.Cols}
	sums := modeSums(s.project(part, whole, modes, scratch), scratch)
	for k := range part.Box {
		for part.degree[k]-degreeStep >= max(s.degrees.first, modes[k]-1-most) && part.degree[k] < modes[k] {
			if next, _ := extrapolate(sums[k][:part.degree[k]+1-degreeStep]); !(next < ofAim*aim) {
				break
			}
			part.degree[k] -= degreeStep
		}
	}
}

// raiseDegrees raises the degree on each axis whose error is above aim and is no echo, since
// its coefficients decay fast. It takes that error as dealt with, and reports whether there was any.
func (s *Solver) raiseDegrees(node int, in *indicator, aim float64) (raised bool) {
	const clean = 0.4 // a decay
	c := s.mesh.cells[node]
	for k := range c.Box {
		if room := s.degrees.last - c.degree[k]; room > 0 && in.error[k] > aim && in.decay[k] < clean && isSmooth(in.decay[k], room, in.error[k]/aim) {
			c.degree[k], in.error[k], raised = s.raised(c.degree[k], in.decay[k], in.error[k]/aim), 0, true
		}
	}
	return raised
}

// isSmooth reports whether a higher degree serves better than halving: whether the
// coefficients decay fast, and would come near the wanted gain within the degrees that are left.
// A cell that must be halved anyway is cheaper to halve at a low degree.
func isSmooth(decay float64, degreesLeft int, gain float64) bool {
	const slowest, near = 0.5, 100
	return decay < slowest && gain*math.Pow(decay, float64(degreesLeft)) < near
}
