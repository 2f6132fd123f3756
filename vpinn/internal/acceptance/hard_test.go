package acceptance_test

// The truths of the problems in testdata/hard.

import "math"

var hardProblems = []struct {
	name     string
	truth    func() []sample
	mayFail  bool      // it is too ill-conditioned for float64
	isCostly bool      // for a product space, which then runs only under -trained
	extremes []float64 // the least and the largest u on the unit square, if they are tested
}{
	// In the closed columns, the rounding of ε and 1/ε alone moves u by up to the slack.
	{name: "closed-column", truth: func() []sample {
		return sampled(along(0, 1, 1e-2), 3e-8*math.Exp(20), func(x, _ float64) float64 { return math.Exp(20 * x) })
	}},
	{name: "closed-column-source", truth: func() []sample {
		l := line{eps: 1e-6, pieces: []piece{{0, 1, 1, 1, 1}}, ends: [2]end{{true, 1e6, 0}, {true, -1e6, 0}}}
		l.solve()
		return sampled(along(0, 1, 1e-6), 2e-4, l.model(0).u)
	}},
	{name: "extremes", extremes: []float64{-1, 1}, truth: func() []sample {
		return sampled(square(), 1e-14, func(x, y float64) float64 { return math.Sin(3*math.Pi*x) * math.Sin(3*math.Pi*y) })
	}},
	{name: "hump", truth: func() []sample {
		radii := nodesOn(1, 50, 0, 1.5, []mark{{0.3, 2e-4}, {0.7, 2e-4}})
		points := append(square(), [2]float64{0, 0.30375})
		for _, polar := range grid(radii, evenly(0, math.Pi/2, 9)) {
			points = append(points, [2]float64{polar[0] * math.Cos(polar[1]), polar[0] * math.Sin(polar[1])})
		}
		return sampled(points, 1e-8, hump)
	}},
	{name: "long-fin", truth: func() []sample {
		return sampled(grid(evenly(0, 1e5, 101), evenly(0, 1, 5)), 1e-15, func(x, _ float64) float64 { return x/1e5 - x*x/2e10 })
	}},
	{name: "long-strip", truth: func() []sample {
		points := grid(nodesOn(1e6, 20, 0, 1.5, []mark{{0, 0.3}}), evenly(0, 1, 21))
		return sampled(points, 1e-13, func(x, y float64) float64 { return 300 + math.Exp(-math.Pi*x)*math.Sin(math.Pi*y) })
	}},
	{name: "near-null", mayFail: true, truth: func() []sample {
		return sampled(along(-1, 1, 1e-2), 1e-12, func(x, _ float64) float64 { return 1 - kummer(x)/kummer(1) })
	}},
	{name: "resonance", mayFail: true, truth: func() []sample {
		weight := 4 / (kummer(2) + 2*kummer(1))
		return sampled(along(-1, 2, 5e-3), 1e-12, func(x, _ float64) float64 { return (weight*kummer(1)-1)*x + weight*kummer(x) })
	}},
	{name: "ripples", isCostly: true, truth: func() []sample {
		return sampled(grid(evenly(0, 1, 7920), []float64{0}), 1e-14, func(x, _ float64) float64 {
			return x*(1-x)/2 + math.Sin(1e4*math.Pi*x)/(1e4*math.Pi*math.Pi)
		})
	}},
	{name: "small-bell", truth: smallBell},
	{name: "step", isCostly: true, extremes: []float64{0, 1}, truth: func() []sample {
		points := grid(evenly(0.005, 0.95, 30), evenly(0, 0.95, 60))
		for _, at := range spiral([2]float64{0, 0.2}, 1e-3, 0.15) {
			points = append(points, [2]float64{math.Abs(at[0]), at[1]})
		}
		return sampled(points, 1e-10, obliqueStep)
	}},
	{name: "tilted-bell", truth: func() []sample {
		s := source{size: [2]float64{1, 1}, centre: [2]float64{0.37, 0.58}, width: [2]float64{1e-3, 5e-4}, tilt: math.Pi / 4}
		points := append(spiral(s.centre, 5e-5, 0.3), grid(evenly(0, 1, 11), evenly(0, 1, 11))...)
		return sampled(points, 1e-10, func(x, y float64) float64 { return 1 + s.at(x, y) })
	}},
	{name: "wells-kelvin", mayFail: true, truth: func() []sample {
		u, _ := integrate(func(x float64) float64 { return (0.02*x - math.Cos(3*math.Pi*x)/(3*math.Pi)) / 0.01 }, evenly(-1, 1, 1001))
		return sampled(along(-1, 1, 1e-2), 1e-12, func(x, _ float64) float64 { return 300 + u(x, 0) })
	}},
}

func sampled(points [][2]float64, slack float64, u func(x, y float64) float64) (truth []sample) {
	for _, at := range points {
		truth = append(truth, sample{at: at, u: u(at[0], at[1]), slack: slack})
	}
	return truth
}

// evenly returns n evenly spaced points, both ends among them.
func evenly(from, to float64, n int) (nodes []float64) {
	for i := range n {
		nodes = append(nodes, from+(to-from)*(float64(i)/float64(n-1)))
	}
	return nodes
}

func square() [][2]float64 { return grid(evenly(0, 1, 43), evenly(0, 1, 43)) }

// along returns points of an interval that crowd into layers of the given width at its ends.
func along(from, to, width float64) (points [][2]float64) {
	for _, x := range nodesOn(to-from, 200, 0, 1.5, []mark{{0, width}, {to - from, width}}) {
		points = append(points, [2]float64{from + x})
	}
	return points
}

// kummer is M(−½, ½, x²/2ε) at ε = 0.01: the even solution of −εu″ + xu′ − u = 0. The odd one is x.
func kummer(x float64) float64 {
	z, sum, power := x*x/0.02, 1.0, 1.0
	for n := 1.0; n < 600; n++ {
		power *= z / n
		sum -= power / (2*n - 1)
	}
	return sum
}

// hump is the inlet profile g(r) after diffusing for the time θ, to first order in ε.
// At each foot, where g″ jumps, the parabola k²d² is smoothed by the heat kernel.
func hump(x, y float64) float64 {
	const eps, k = 1e-8, math.Pi / 0.4
	r, variance, u := math.Hypot(x, y), 2*eps*math.Atan2(y, x), 0.0
	if 0.3 < r && r < 0.7 {
		sin, cos := math.Sincos(2 * k * (r - 0.3))
		u = (1-cos)/2 + variance/2*(2*k*k*cos+k*sin/r)
	}
	for _, d := range []float64{r - 0.3, 0.7 - r} {
		if z := math.Abs(d) / math.Sqrt(2*variance); z < 8 {
			tail := k * k * variance * ((z*z+0.5)*math.Erfc(z) - z*math.Exp(-z*z)/math.SqrtPi)
			u += tail * float64(1-2*count(d > 0))
		}
	}
	return u
}

// smallBell takes cosⁿ(a·d) for a Gaussian with the same mass, 1 − 1/4n times that of
// exp(−n a²d²/2). The shapes differ by about 1/n, which shows only inside the bell.
func smallBell() []sample {
	const n = 200000
	s := source{size: [2]float64{1, 1}, centre: [2]float64{math.Pi / 5.4, math.Pi / 8.2},
		width: [2]float64{math.Sqrt(2.0/n) / 2.7, math.Sqrt(2.0/n) / 4.1}}
	u := func(x, y float64) float64 { return 1 + (1-0.5/n)*s.at(x, y) }
	outside := append(spiral(s.centre, 0.01, 0.3), grid(evenly(0, 1, 11), evenly(0, 1, 11))...)
	return append(sampled(outside, 1e-8, u), sampled(spiral(s.centre, 1e-4, 0.01), 2e-6, u)...)
}

// obliqueStep solves step.yaml on the half-plane x > 0: it is the chance that a particle,
// traced back, leaves above y = 0.2. The outflow sides change that by e⁻²⁵ at a distance of 0.05.
func obliqueStep(x, y float64) (u float64) {
	const eps, step = 1e-3, 0.02
	sin, cos := math.Sincos(math.Pi / 6)
	for t := 3.0; t > x*x/(200*eps+4*x); t *= math.Exp(-step) {
		reach := math.Sqrt(4 * eps * t)
		u += step * x / (math.SqrtPi * reach) * math.Exp(-math.Pow((x-cos*t)/reach, 2)) * math.Erfc((0.2-y+sin*t)/reach) / 2
	}
	return u
}
