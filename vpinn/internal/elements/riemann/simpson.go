package riemann

import "math"

// sample is a value of a function with its argument.
type sample struct{ at, value float64 }

// integrator applies the adaptive rule of Simpson. That has samples at the ends, so it cannot overlook a kink or a jump.
type integrator struct {
	f        func(float64) float64
	tol      float64 // of each part
	halvings int     // that are left
}

// mostHalvings is enough for some dozens of jumps of an integrand, and ends the work on one that is only noise.
const mostHalvings = 2000

func (q *integrator) sample(at float64) sample { return sample{at, q.f(at)} }

func (q *integrator) midway(a, b sample) sample { return q.sample((a.at + b.at) / 2) }

// over returns the integral from a to b.
func (q *integrator) over(a, middle, b sample) float64 {
	left, right := q.midway(a, middle), q.midway(middle, b)
	sum := simpson(a, left, middle) + simpson(middle, right, b)
	if q.halvings == 0 || !(math.Abs(sum-simpson(a, middle, b)) > q.tol) {
		return sum
	}
	q.halvings--
	return q.over(a, left, middle) + q.over(middle, right, b)
}

func simpson(a, middle, b sample) float64 {
	return (b.at - a.at) * (a.value + 4*middle.value + b.value) / 6
}
