package acceptance_test

// Nonlinear problems from the literature.

import (
	"fmt"
	"math"
	"testing"

	"github.com/hpvpinn/hpvpinn/vpinn"
)

// cashMazzia returns the stored truth of a problem in testdata/cash-mazzia.
func cashMazzia(t *testing.T, problem string) (truth []sample) {
	t.Helper()
	for _, row := range readRows(t, "cash-mazzia/truths.csv") {
		if row[0] == problem {
			truth = append(truth, sample{at: [2]float64{number(t, row[1])}, u: number(t, row[2]), slack: number(t, row[3])})
		}
	}
	if len(truth) < 20 {
		t.Fatalf("problem %s has %d stored values", problem, len(truth))
	}
	return truth
}

func TestCashMazzia(t *testing.T) {
	for _, problem := range []string{"19", "21", "22", "23", "25", "26", "27", "28", "29", "30"} {
		t.Run(problem, func(t *testing.T) {
			convergeTo(t, read(t, testdata+"cash-mazzia/"+problem+".yaml"), cashMazzia(t, problem))
		})
	}
}

// TestObliqueShock solves u_y + (u²/2)_x = εΔu, with a shock along x = 0.3 + 0.4y.
func TestObliqueShock(t *testing.T) {
	const eps = 1e-3
	width := 2 * eps * (1 + 0.4*0.4)
	p := load(t, fmt.Sprintf(`
domain: {x: [0, 1], y: [0, 1]}
eps: %v
flux: [u^2/2, u]
boundary: 0.4 - tanh((x - 0.3 - 0.4*y)/%v)
`, eps, width))
	points := square()
	for _, at := range grid(evenly(-6*width, 6*width, 40), evenly(0, 1, 23)) {
		points = append(points, [2]float64{0.3 + 0.4*at[1] + at[0], at[1]})
	}
	convergeTo(t, p, sampled(points, 1e-12, func(x, y float64) float64 { return 0.4 - math.Tanh((x-0.3-0.4*y)/width) }))
}

// bisect returns the point between two others at which f changes sign.
func bisect(f func(float64) float64, from, to float64) float64 {
	rising := f(from) < f(to)
	for range 100 {
		if mid := (from + to) / 2; f(mid) < 0 == rising {
			from = mid
		} else {
			to = mid
		}
	}
	return from
}

// Bratu's −Δu = λeᵘ has two solutions up to a fold, at λ = 3.5138 in 1D and 6.8081 on the square.
func TestBratu(t *testing.T) {
	const file = "domain: {%s}\neps: 1\nf: %v*exp(u)\nboundary: 0\n%s"
	const interval, unitSquare = "x: [0, 1]", "x: [0, 1], y: [0, 1]"
	const thetaAtFold = 4.7987
	for _, branch := range []struct {
		name, guess string
		lambda, far float64 // θ lies between far and the fold's
	}{
		{"lower", "", 1, 0},
		{"lower near the fold", "", 3.5, 0},
		{"upper", "guess: 4*sin(pi*x)", 1, 20},
	} {
		t.Run(branch.name, func(t *testing.T) {
			theta := bisect(func(theta float64) float64 { return theta - math.Sqrt(2*branch.lambda)*math.Cosh(theta/4) }, branch.far, thetaAtFold)
			convergeTo(t, load(t, fmt.Sprintf(file, interval, branch.lambda, branch.guess)), sampled(along(0, 1, 1), 1e-13, func(x, _ float64) float64 {
				return 2 * math.Log(math.Cosh(theta/4)/math.Cosh(theta*(x-0.5)/2))
			}))
		})
	}
	for i, text := range []string{fmt.Sprintf(file, interval, 3.6, ""), fmt.Sprintf(file, unitSquare, 7, "")} {
		t.Run(fmt.Sprintf("beyond the fold in %dD", i+1), func(t *testing.T) {
			giveUp(t, load(t, text))
		})
	}
}

// Newton's first step would take u below −K, where there is another solution that means nothing. The value is from shooting.
func TestUptakeKeepsToItsSideOfThePole(t *testing.T) {
	p := load(t, "{domain: {x: [0, 1]}, eps: 1, f: -5*u/(0.2 + u), boundary: {left: {neumann: 0}, right: 1}}")
	for _, tol := range []float64{1e-4, 1e-6} {
		if u := convergeWith(t, p, &vpinn.Settings{Tol: tol}).At(0); !(math.Abs(u-0.048458) < tol+1e-6) {
			t.Errorf("at tol %g, u(0) = %g; want 0.048458", tol, u)
		}
	}
}

func TestAnExpandedDenominatorIsItsSquare(t *testing.T) {
	const file = "{domain: {x: [0, 1]}, eps: 1e-3, b: 1, f: -2*u^2/%s, boundary: {left: 1, right: {neumann: 0}}}"
	square, expanded := convergeWith(t, load(t, fmt.Sprintf(file, "(u + 0.01)^2")), nil), convergeWith(t, load(t, fmt.Sprintf(file, "(u^2 + 0.02*u + 1e-4)")), nil)
	if a, b := square.At(0.55), expanded.At(0.55); !(math.Abs(a-b) < 2e-6) {
		t.Errorf("u(0.55) = %g, and %g with the square expanded", a, b)
	}
}

func TestSolutionsKeepToTheirSideOfAPole(t *testing.T) {
	for file, want := range map[string]float64{
		"{domain: {x: [0, 1]}, eps: 1, f: -100*u/(0.01 + u), boundary: {left: {neumann: 0}, right: 1}}": 0, // to 1e-30
		"{domain: {x: [0, 1]}, eps: 1, c: 100/(0.01 + u), boundary: {left: {neumann: 0}, right: 1}}":    0,
		"{domain: {x: [0, 1]}, eps: 1, boundary: {left: {flux: 2*u/(0.1 + u)}, right: 1}}":              (math.Sqrt(1.61) - 1.1) / 2,
	} {
		if u := convergeWith(t, load(t, file), nil).At(0); !(math.Abs(u-want) < 1e-6) {
			t.Errorf("u(0) = %g; want %g, for %s", u, want, file)
		}
	}
}
