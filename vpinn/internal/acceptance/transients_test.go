package acceptance_test

// Plain unsteady problems with closed forms or series.

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/quad"
	"github.com/hpvpinn/hpvpinn/trial"
	"github.com/hpvpinn/hpvpinn/vpinn"
)

// A transient is a problem file with its solution, which is good to 1e-9.
type transient struct {
	name, file string
	tol        float64 // 0 for the default
	isSlow     bool
	instants   []float64
	points     func(t float64) [][2]float64
	u          func(x, y, t float64) float64
}

func (c transient) truth() (truth []sample) {
	for _, t := range c.instants {
		for _, at := range c.points(t) {
			truth = append(truth, sample{at: at, t: t, u: c.u(at[0], at[1], t), slack: 1e-9})
		}
	}
	return truth
}

// check wants a problem to converge to the transient's solution.
func (c transient) check(t *testing.T, p *vpinn.Problem) *vpinn.Result {
	t.Helper()
	res := convergeWith(t, p, &vpinn.Settings{Tol: c.tol})
	t.Logf("error/range %.1e", judge(t, p, res, c.truth()).ofRange)
	return res
}

// instants returns n times from 0 to end, and more that crowd in after each event.
func instants(end float64, n int, events ...float64) []float64 {
	all := evenly(0, end, n)
	for _, event := range events {
		for _, share := range []float64{1e-5, 1e-4, 1.1e-3, 3e-3, 1.1e-2, 3e-2} {
			all = append(all, event+share*end)
		}
	}
	return all
}

// following returns points of an interval that crowd toward a moving mark.
func following(from, to float64, feature func(t float64) mark) func(float64) [][2]float64 {
	return func(t float64) (points [][2]float64) {
		m := feature(t)
		for _, x := range nodesOn(to-from, 100, 0.37, 1.4, []mark{{m.at - from, m.width}}) {
			points = append(points, [2]float64{from + x})
		}
		return points
	}
}

func unitInterval(float64) [][2]float64 { return along(0, 1, 1e-3) }

// unitSquare returns points that crowd toward the given lines of each axis.
func unitSquare(xs, ys []float64) func(float64) [][2]float64 {
	var nodes [2][]float64
	for k, lines := range [][]float64{xs, ys} {
		var marks []mark
		for _, at := range lines {
			marks = append(marks, mark{at, 0.04})
		}
		nodes[k] = nodesOn(1, 12, 0.37, 3, marks)
	}
	return func(float64) [][2]float64 { return grid(nodes[0], nodes[1]) }
}

var walledSquare = unitSquare([]float64{0, 1}, []float64{0})

func carriedStep(eps float64) transient {
	return transient{
		name:     fmt.Sprint("step at ", eps),
		file:     fmt.Sprintf("{domain: {x: [-1, 2], t: [0, 0.5]}, eps: %v, b: 1, initial: heaviside(-x), boundary: {left: 1, right: 0}}", eps),
		instants: instants(0.5, 24, 0),
		points:   following(-1, 2, func(t float64) mark { return mark{t, 2 * math.Sqrt(eps*max(t, 1e-6))} }),
		u:        func(x, _, t float64) float64 { return math.Erfc((x-t)/(2*math.Sqrt(eps*t))) / 2 },
	}
}

var transients = []transient{
	carriedStep(1e-2), carriedStep(1e-8),
	{
		name:     "quenched slab",
		file:     "{domain: {x: [0, 1], t: [0, 0.2]}, eps: 1, initial: 1, boundary: 0}",
		instants: instants(0.2, 24, 0), points: unitInterval,
		u: func(x, _, t float64) float64 { return quenched(x, t) },
	}, {
		name: "quenched square", tol: 1e-3,
		file:     "{domain: {x: [0, 1], y: [0, 1], t: [0, 0.1]}, eps: 1, initial: 1, boundary: 0}",
		instants: instants(0.1, 12, 0), points: walledSquare,
		u: func(x, y, t float64) float64 { return quenched(x, t) * quenched(y, t) },
	}, {
		name:     "source switched on in 1D",
		file:     "{domain: {x: [0, 1], t: [0, 1]}, eps: 0.1, f: heaviside(t - 0.3), initial: 0, boundary: 0}",
		instants: instants(1, 12, 0.3), points: unitInterval,
		u: func(x, _, t float64) float64 {
			return duhamel(t-0.3, func(age float64) float64 { return quenched(x, 0.1*age) })
		},
	}, {
		name: "source switched on in 2D", tol: 1e-4, isSlow: true,
		file:     "{domain: {x: [0, 1], y: [0, 1], t: [0, 1]}, eps: 0.1, f: t > 0.3, initial: 0, boundary: 0}",
		instants: instants(1, 8, 0.3), points: walledSquare,
		u: func(x, y, t float64) float64 {
			return duhamel(t-0.3, func(age float64) float64 { return quenched(x, 0.1*age) * quenched(y, 0.1*age) })
		},
	}, {
		name: "wall switched on in 1D",
		file: `{domain: {x: [0, 1], t: [0, 1]}, eps: 0.1, initial: 0,
  boundary: {left: [{where: t < 0.3, dirichlet: 0}, {dirichlet: 1}], right: 0}}`,
		instants: instants(1, 24, 0.3), points: unitInterval,
		u: func(x, _, t float64) float64 { return heatedWall(x, 0.1*(t-0.3)) },
	}, {
		name: "walls switched on in 2D", tol: 1e-4, isSlow: true,
		file:     "{domain: {x: [0, 1], y: [0, 1], t: [0, 1]}, eps: 0.1, initial: 0, boundary: heaviside(t - 0.3)}",
		instants: instants(1, 12, 0.3), points: walledSquare,
		u: func(x, y, t float64) float64 { return 1 - quenched(x, 0.1*(t-0.3))*quenched(y, 0.1*(t-0.3)) },
	}, {
		// All of u comes through one side, and grows from zero. The mean of u is t²/2.
		name: "flux that rises from zero", tol: 1e-3,
		file:     "{domain: {x: [0, 1], y: [0, 1], t: [0, 1]}, eps: 0.1, initial: 0, boundary: {left: {flux: -t}, all: {neumann: 0}}}",
		instants: instants(1, 8, 0), points: walledSquare,
		u: func(x, _, t float64) float64 {
			u := t * t / 2
			for n := 1.0; n < 4000; n++ { // the part t/rate of each mode is summed in closed form
				rate := 0.1 * n * n * math.Pi * math.Pi
				u += 2 * math.Cos(n*math.Pi*x) * math.Expm1(-rate*t) / (rate * rate)
			}
			return u + 10*t*(x*x/2-x+1.0/3)
		},
	}, {
		name: "brief pulse",
		file: `{domain: {x: [0, 1], t: [0, 1]}, eps: 0.1, initial: 0, boundary: {neumann: 0},
  f: "where(0.4 < t < 0.400001, 1e6*(1 + cos(3*pi*x)), 0)"}`,
		instants: append(instants(1, 24, 0.4), 0.3999999, 0.4000003, 0.4000008), points: unitInterval,
		u: func(x, _, t float64) float64 {
			return 1e6 * (charged(0, 0.4, 0.400001, t) + charged(0.9*math.Pi*math.Pi, 0.4, 0.400001, t)*math.Cos(3*math.Pi*x))
		},
	}, {
		name: "source switched ten times",
		file: `{domain: {x: [0, 1], t: [0, 2]}, eps: 0.5, initial: 0, boundary: 0,
  f: "where(mod(t, 0.2) < 0.07, 10*sin(pi*x), 0)"}`,
		instants: instants(2, 98, 0.07, 1.8), points: unitInterval,
		u: func(x, _, t float64) (u float64) {
			for _, on := range evenly(0, 1.8, 10) {
				u += 10 * charged(0.5*math.Pi*math.Pi, on, on+0.07, t) * math.Sin(math.Pi*x)
			}
			return u
		},
	}, {
		name:     "cooling sphere",
		file:     "{domain: {x: [0, 1], t: [0, 1]}, symmetry: spherical, eps: 1, initial: 1, boundary: {right: {robin: {alpha: 1, value: 0}}}}",
		instants: instants(1, 24, 0), points: unitInterval,
		u: func(r, _, t float64) float64 { return coolingSphere(r, t) },
	}, {
		name: "cooling cylinder", isSlow: true,
		file:     "{domain: {x: [0, 1], t: [0, 0.5]}, symmetry: cylindrical, eps: 1, initial: 1, boundary: {right: 0}}",
		instants: instants(0.5, 24, 0), points: unitInterval,
		u: func(r, _, t float64) float64 { return coolingCylinder(r, t) },
	}, {
		name: "Nagumo wave",
		file: `{domain: {x: [-1.5, 2], t: [0, 40]}, eps: 1/800, f: u*(1 - u)*(u - 0.25),
  initial: 1/(1 + exp(20*x)), boundary: {left: 1, right: 0}}`,
		instants: instants(40, 24), points: following(-1.5, 2, func(t float64) mark { return mark{t / 80, 0.05} }),
		u: func(x, _, t float64) float64 { return 1 / (1 + math.Exp(20*x-t/4)) },
	}, {
		name: "Burgers shock",
		file: `{domain: {x: [0, 1], t: [0, 1]}, eps: 1e-3, flux: u^2/2,
  initial: (1 - tanh((x - 0.25)/(4*eps)))/2, boundary: {left: 1, right: 0}}`,
		instants: instants(1, 24), points: following(0, 1, func(t float64) mark { return mark{0.25 + t/2, 4e-3} }),
		u: func(x, _, t float64) float64 { return (1 - math.Tanh((x-0.25-t/2)/4e-3)) / 2 },
	}, {
		name: "step at a periodic seam", tol: 1e-4,
		file:     "{domain: {x: [0, 1], t: [0, 1]}, eps: 0.01, initial: x < 0.5, boundary: periodic}",
		instants: instants(1, 12, 0), points: unitInterval,
		u: func(x, _, t float64) float64 { return 0.5 + math.Copysign(quenched(math.Mod(2*x, 1), 0.04*t), 0.5-x)/2 },
	}, {
		name: "closed wall that is opened", tol: 1e-4,
		file: `{domain: {x: [0, 1], t: [0, 2]}, eps: 0.1, initial: 1,
  boundary: {left: [{where: t > 0.5, dirichlet: 0}, {neumann: 0}], right: {neumann: 0}}}`,
		instants: instants(2, 12, 0.5), points: unitInterval,
		u: func(x, _, t float64) float64 {
			if t <= 0.5 {
				return 1
			}
			return quenched(x/2, 0.025*(t-0.5))
		},
	}, {
		name: "narrow band of u that stops it", tol: 1e-3,
		file:     "{domain: {x: [0, 1], t: [0, 2]}, eps: 1, initial: 0, f: 1 - 2*exp(-((u - 0.7)/1e-4)^2), boundary: {neumann: 0}}",
		instants: instants(2, 12), points: unitInterval,
		u: func(_, _, t float64) float64 { return min(t, 0.7-1e-4*math.Sqrt(math.Ln2)) },
	}, {
		name: "narrow band of u beside a step", tol: 1e-2,
		file: `{domain: {x: [0, 1], y: [0, 1], t: [0, 1]}, eps: 1, initial: 0, boundary: {neumann: 0},
  f: "where(u < 0.7, 1, where(u < 0.70001, 0, 1 + u))"}`,
		instants: instants(1, 12), points: walledSquare,
		u: func(_, _, t float64) float64 { return min(t, 0.7) },
	}, {
		name: "narrow band of u that slows it in 2D", tol: 1e-3, isSlow: true,
		file: `{domain: {x: [0, 1], y: [0, 1], t: [0, 2]}, eps: 1, initial: 0, boundary: {neumann: 0},
  f: "where(0.7 < u < 0.70001, 1e-4, 1)"}`,
		instants: instants(2, 12), points: walledSquare,
		u: func(_, _, t float64) float64 { return max(min(t, 0.7+1e-4*(t-0.7)), t-0.09999) },
	}, {
		name: "200 periods", isSlow: true,
		file:     "{domain: {x: [0, 1], t: [0, 200]}, eps: 1e-5, b: 1, initial: sin(2*pi*x), boundary: periodic}",
		instants: instants(200, 98), points: unitInterval,
		u: func(x, _, t float64) float64 { return math.Exp(-4e-5*math.Pi*math.Pi*t) * math.Sin(2*math.Pi*(x-t)) },
	},
}

func TestTransients(t *testing.T) {
	for _, c := range transients {
		t.Run(c.name, func(t *testing.T) {
			if c.isSlow {
				skipUnlessSlow(t)
			}
			c.check(t, load(t, c.file))
		})
	}
}

var hotPatch = transient{
	file: `{domain: {x: [0, 1], y: [0, 1], t: [0, 1]}, eps: 0.05, boundary: {flux: 0},
  initial: "where(0.2 < x < 0.6 and 0.4 < y < 0.7, 1, 0)"}`,
	tol: 1e-4, instants: instants(1, 12, 0), points: unitSquare([]float64{0.2, 0.6}, []float64{0.4, 0.7}),
	u: func(x, y, t float64) float64 {
		return band(0.2, 0.6, closedWalls, x, 0.05*t) * band(0.4, 0.7, closedWalls, y, 0.05*t)
	},
}

// The mass must hold far better than the tolerance, though the rule does not follow the cells.
func TestHotPatchKeepsItsMass(t *testing.T) {
	skipUnlessSlow(t)
	res := hotPatch.check(t, load(t, hotPatch.file))
	rule := quad.Gauss(4).Over(mesh.Uniform(mesh.Interval{Max: 1}, 40))
	at, weights := quad.Tensor(rule, rule)
	for _, instant := range []float64{0.1, 0.5, 1} {
		mass := 0.0
		for i, u := range res.Eval(mesh.Scatter(at.Coord[0], at.Coord[1], slices.Repeat([]float64{instant}, len(weights))), trial.Values).U {
			mass += weights[i] * u
		}
		if !(math.Abs(mass-0.12) <= 1e-6) {
			t.Errorf("the mass at t = %g is %.9f; want 0.12", instant, mass)
		}
	}
}

// The mean of u starts at 10 and rises at least as fast as its square, so u is infinite before t = 0.1.
func TestBlowUp(t *testing.T) {
	const file = "{domain: {%s, t: [0, 1]}, eps: 1, f: u^2, initial: 10 + 5*%s, boundary: {neumann: 0}}"
	t.Run("1D", func(t *testing.T) { giveUp(t, load(t, fmt.Sprintf(file, "x: [0, 1]", "cos(pi*x)"))) })
	t.Run("2D", func(t *testing.T) {
		skipUnlessSlow(t)
		giveUp(t, load(t, fmt.Sprintf(file, "x: [0, 1], y: [0, 1]", "cos(pi*x)*cos(pi*y)")))
	})
}
