package contours

import "math"

// root returns where f changes sign between a and b, to a tolerance, or NaN if f is NaN on
// the way. One of fa and fb is positive and the other is not. It takes secant steps, and
// bisects whenever they leave the bracket or stop shrinking, as Brent's method does.
func root(f func(float64) float64, a, fa, b, fb, tolerance float64) float64 {
	last, fLast := a, fa
	step, older := math.Inf(1), math.Inf(1)
	for !math.IsNaN(fa) && !math.IsNaN(fb) {
		if math.Abs(fa) < math.Abs(fb) {
			last, fLast = b, fb
			a, b = b, a // b is the better end
			fa, fb = fb, fa
		}
		half := (a - b) / 2
		if math.Abs(half) <= tolerance || b+half == a || b+half == b {
			return b
		}
		next := fb * (last - b) / (fb - fLast)
		if math.Abs(next) < tolerance { // look just across, as b may be a zero where f keeps its sign
			next = math.Copysign(tolerance, half)
		}
		if !(next/half > 0 && next/half < 1.5 && math.Abs(next) < older/2) {
			next = half
		}
		step, older = math.Abs(next), step
		last, fLast = b, fb
		b += next
		fb = f(b)
		if (fb > 0) == (fa > 0) {
			a, fa = last, fLast
		}
	}
	return math.NaN()
}

// rising returns where f rises through zero in [−reach, reach], or NaN. If both ends have
// one sign, a golden-section search looks for a thin strip of the other between them.
func rising(f func(float64) float64, reach, tolerance float64) float64 {
	lo, hi := f(-reach), f(reach)
	if lo <= 0 && hi > 0 {
		return root(f, -reach, lo, reach, hi, tolerance)
	}
	if !(lo > 0 && hi > 0 || lo <= 0 && hi <= 0) {
		return math.NaN()
	}
	const golden = 2 - math.Phi
	far, near := reach, -reach // the ends of the bracket, as seen from its best point
	best, least := (2*golden-1)*reach, math.Inf(1)
	for s := best; math.Abs(far-near) > tolerance; s = best + golden*(far-best) {
		switch v := f(s); {
		case math.IsNaN(v):
			return v
		case v <= 0 && hi > 0:
			return root(f, s, v, reach, hi, tolerance)
		case v > 0 && hi <= 0:
			return root(f, -reach, lo, s, v, tolerance)
		case s == best:
			least = math.Abs(v)
		case math.Abs(v) < least:
			near, best = best, s
			least = math.Abs(v)
		default:
			far, near = near, s
		}
		if math.Abs(far-near) < 0x1p-40*reach { // the section has drifted from the golden one
			break
		}
	}
	return math.NaN()
}
