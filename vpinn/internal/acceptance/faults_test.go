package acceptance_test

import (
	"flag"
	"fmt"
	"math"
	"os"
	"slices"
	"testing"

	"github.com/hpvpinn/hpvpinn/trial"
	"github.com/hpvpinn/hpvpinn/vpinn"
)

var trained = flag.Bool("trained", false, "give the networks of TestFaults their default budget, not three steps, and add its costly runs")

func loadHard(t *testing.T, name string) *vpinn.Problem {
	t.Helper()
	text, err := os.ReadFile(testdata + "hard/" + name + ".yaml")
	if err != nil {
		t.Fatal(err)
	}
	return load(t, string(text))
}

func TestFaults(t *testing.T) {
	for _, h := range hardProblems {
		t.Run(h.name, func(t *testing.T) {
			p, truth := loadHard(t, h.name), h.truth()
			run := func(t *testing.T, settings *vpinn.Settings) *vpinn.Result {
				res := solve(t, p, settings)
				s := judge(t, p, res, truth)
				t.Logf("%s, error/range %.1e, estimate %.1e, %.3f s", res.Verdict, s.ofRange, res.Estimate, res.Seconds)
				if res.Verdict == vpinn.Failed && res.Advice == "" {
					t.Error("failed without advice")
				}
				return res
			}
			t.Run("default", func(t *testing.T) {
				res := run(t, nil)
				if res.Verdict != vpinn.Converged && !h.mayFail {
					t.Errorf("%s with estimate %.1e; want converged. %s", res.Verdict, res.Estimate, res.Advice)
				}
				if h.extremes == nil {
					return
				}
				low, high := h.extremes[0], h.extremes[1]
				if math.Abs(res.Min-low) > 2e-6 || math.Abs(res.Max-high) > 2e-6 {
					t.Errorf("min %.8f and max %.8f; want %g and %g", res.Min, res.Max, low, high)
				}
				for _, at := range grid(evenly(0, 1, 101), evenly(0, 1, 101)) {
					if u := res.At(at[:]...); !(low-2e-6 <= u && u <= high+2e-6) {
						t.Fatalf("u%v = %.8f, outside [%g, %g]", at, u, low, high)
					}
				}
			})
			iters := 3
			if *trained {
				iters = 0
			}
			if *trained || !h.isCostly {
				t.Run("product", func(t *testing.T) { run(t, &vpinn.Settings{Trial: trial.Product{}, Iters: iters}) })
			}
			t.Run("mlp", func(t *testing.T) { run(t, &vpinn.Settings{Trial: trial.MLP{}, Iters: iters}) })
			if h.name == "hump" && *trained {
				t.Run("curved", func(t *testing.T) {
					res := run(t, &vpinn.Settings{Trial: trial.Curved{}, Iters: 31})
					// The largest |u| is 1.
					if miss := math.Abs(res.At(0, 0.30375) - hump(0, 0.30375)); !(res.Estimate >= 0.9*miss) {
						t.Errorf("estimate %.2e, but the error at (0, 0.30375) is %.2e", res.Estimate, miss)
					}
				})
			}
		})
	}
}

// A jump of 1e-10 hides in the coefficients of a cosine, and a weak decay magnifies it a million times.
func TestWeakJumpUnderALargeGain(t *testing.T) {
	res := convergeWith(t, load(t, `{domain: {x: [0, 1]}, eps: 1, c: 1e-6, f: cos(pi*x) + 1e-10*(x < 0.3712), boundary: {neumann: 0}}`), nil)
	if want := 0.3712e-4; !(math.Abs(res.At(0.5)-want) < 1e-7) { // the mean of f over c
		t.Errorf("u(0.5) = %g; want %g", res.At(0.5), want)
	}
}

// Between closed walls the mean of u obeys m′ = −cm + the mean of f, and at x = 1/2 the other modes are below 1e-9.
// So data far below the tolerance decides u there, and both solutions of the check may miss it alike.
func TestFaintDataThatGrowsInTime(t *testing.T) {
	const (
		line, square = "x: [0, 1], t: [0, 1]", "x: [0, 1], y: [0, 1], t: [0, 1]"
		bump         = "1e-7*exp(-((x - 0.3)/0.003)^2)"
	)
	mass := 1e-7 * 0.003 * math.Sqrt(math.Pi) // of that bump
	gain := math.Expm1(15) / 15
	rampGain := math.Exp(15) * math.Sqrt(math.Pi/60) * math.Erf(math.Sqrt(15)) // under c = −30t
	for _, c := range []struct {
		domain, terms, added string
		want                 float64
		converges            bool
	}{
		{square, "eps: 1, c: -15", "0", 0, true},
		{square, "eps: 1, c: -15, f: 3e-9", "0", 3e-9 * gain, true},
		{square, "eps: 1, c: -15, f: 3e-9 + 1e-30*u^2", "0", 3e-9 * gain, true},
		{square, "eps: 1, c: -30*t, f: 1e-9", "0", 1e-9 * rampGain, true},
		{square, "eps: 1, c: -15, f: 3e-8*(x < 0.13)", "0", 3e-8 * 0.13 * gain, false},
		{square, "eps: 5, c: -15, f: 1e-7*exp(-((t - 0.1)/0.003)^2)", "0", mass * math.Exp(15*0.9+math.Pow(15*0.003/2, 2)), false},
		{square, "eps: 5, c: -15", bump, mass * math.Exp(15), false},
		{line, "eps: 5, c: -15", bump, mass * math.Exp(15), true},
	} {
		file := fmt.Sprintf("{domain: {%s}, %s, initial: cos(pi*x) + %s, boundary: {neumann: 0}}", c.domain, c.terms, c.added)
		res := solve(t, load(t, file), nil)
		end := append(slices.Repeat([]float64{0.5}, len(res.Domain)-1), 1)
		miss := math.Abs(res.At(end...)-c.want) / res.Max
		if res.Verdict == vpinn.Failed || !(miss <= max(res.Estimate, 1e-9)) || c.converges && res.Verdict != vpinn.Converged {
			t.Errorf("%s: %s with the estimate %.1e, and the error is %.1e", file, res.Verdict, res.Estimate, miss)
		}
	}
}

// Where little diffuses, a narrow feature grows before it has spread, so its height counts and not its mean.
func TestFaintNarrowDataThatGrows(t *testing.T) {
	const (
		line, square = "domain: {x: [0, 1], t: [0, 1]}, ", "domain: {x: [0, 1], y: [0, 1], t: [0, 1]}, "
		bump         = "1e-7*exp(-((x - 0.37)/0.01)^2)"
	)
	for _, c := range []struct {
		text string
		at   []float64
		want float64
	}{
		{line + "eps: 0, f: 5*(u - x), initial: x + " + bump, []float64{0.37, 1}, 0.37 + 1e-7*math.Exp(5)},
		{"domain: {x: [0, 1], y: [0, 1]}, eps: 0, b: [0, 1], f: 8*(u - x), boundary: {bottom: x + " + bump + "}",
			[]float64{0.37, 1}, 0.37 + 1e-7*math.Exp(8)},
		{square + "eps: 0, f: 8*(u - x) + " + bump + ", initial: x", []float64{0.37, 0.5, 1}, 0.37 + 1e-7*math.Expm1(8)/8},
		{square + "eps: 0, f: 16*(t > 0.5)*(u - x), initial: x + 1e-7*exp(-((x - 0.37)/0.003)^2)",
			[]float64{0.37, 0.5, 1}, 0.37 + 1e-7*math.Exp(8)},
		// Only the mode sin πy grows, at the rate r = 32 − 2π². The mean of the bottom's data feeds it with 4π times itself.
		{square + "eps: 2, f: 32*(u - y), initial: y, boundary: {all: {neumann: 0}, bottom: " + bump + ", top: 1}",
			[]float64{0.5, 0.5, 1}, 0.5 + 4*math.Pi*1e-9*math.Sqrt(math.Pi)*math.Expm1(32-2*math.Pi*math.Pi)/(32-2*math.Pi*math.Pi)},
	} {
		res := solve(t, load(t, "{"+c.text+"}"), nil)
		if miss := math.Abs(res.At(c.at...) - c.want); res.Verdict == vpinn.Failed || !(miss <= 3*res.Estimate) {
			t.Errorf("%s: %s with the estimate %.1e, and the error is %.1e", c.text, res.Verdict, res.Estimate, miss)
		}
	}
}

// Ahead of Fisher's front any error grows by e^10, and the check must not be so wary of that as to miss the tolerance.
func TestAFrontIntoAnUnstableStateConverges(t *testing.T) {
	const text = "{domain: {x: [0, 40], t: [0, 10]}, eps: 1, f: u*(1 - u), initial: 1/(1 + exp(3*(x - 5))), boundary: {neumann: 0}}"
	convergeWith(t, load(t, text), nil)
}

// The polynomials overshoot in the smallest cells at a singular point, which is no extreme of u.
func TestExtremesLeaveOutTheOvershootAtASingularPoint(t *testing.T) {
	res := solve(t, load(t, `{domain: {x: [-1, 1], y: [0, 1]}, eps: "where(x < 0, 1, 100)", boundary: {all: {neumann: 0}, top: 0, bottom: [{where: x < 0, dirichlet: 1}, {neumann: 0}]}}`), &vpinn.Settings{Tol: 1e-3})
	if len(res.Excluded) == 0 || res.Max > 1.001 || res.Min < -0.001 {
		t.Errorf("u lies in [%g, %g], with %d discs; want [0, 1] and a disc", res.Min, res.Max, len(res.Excluded))
	}
}
