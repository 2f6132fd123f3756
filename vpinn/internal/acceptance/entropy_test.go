package acceptance_test

import (
	"math"
	"strings"
	"testing"

	"github.com/hpvpinn/hpvpinn/vpinn"
)

// These problems have no diffusion and a flow that depends on u. Their answer is the limit ε → 0.

const (
	inviscidLine  = "domain: {x: [0, 1]}; eps: 0; "
	inviscidPlane = "domain: {x: [-1, 1], t: [0, 0.5]}; eps: 0; "
	inviscidSteps = "domain: {x: [-1, 1], y: [0, 1], t: [0, 0.5]}; eps: 0; "
	inviscidDisc  = "domain: {circle: {centre: [0, 0], radius: 1}}; eps: 0; "

	buckleyLeverett = "u^2/(u^2 + (1-u)^2)"
)

func loadLine(t *testing.T, keys string) *vpinn.Problem {
	t.Helper()
	return load(t, strings.ReplaceAll(keys, "; ", "\n"))
}

func TestFalseJumpsFail(t *testing.T) {
	const ignored, kept = "ignores the boundary data near ", "has a jump near "
	for name, c := range map[string]struct{ keys, advice string }{
		"inflow at rest": {
			inviscidPlane + "flux: " + buckleyLeverett + "; initial: 0; boundary: {left: 1}", ignored + "(x, t) = (-1, "},
		"inflow at rest, steady": {
			inviscidLine + "flux: " + buckleyLeverett + "; c: 1; boundary: {left: 1, right: 0}", ignored + "x = 0,"},
		"inflow at rest, two axes": {
			inviscidSteps + "flux: [" + buckleyLeverett + ", 0]; initial: 0; boundary: {left: t > 0.3}",
			ignored + "(x, y, t) = (-1, "},
		"inflow at rest, curved": {
			inviscidDisc + "flux: [" + buckleyLeverett + ", 0]; c: 1; guess: 0; boundary: 1", ignored},
		"a short pulse": {
			inviscidPlane + "flux: " + buckleyLeverett + "; initial: 0; boundary: {left: abs(t - 0.3) < 0.001}", ignored},
		"a shock from the boundary": {
			inviscidPlane + "flux: u^2/2; initial: -1; boundary: {left: 2, right: -1}", ignored},
		"a shock from a flux condition": {
			inviscidPlane + "flux: u^2/2; initial: 1; boundary: {left: 1, right: {flux: -0.1*u}}", ignored},
		"a moving shock": {
			inviscidPlane + "b: u; initial: x < 0; boundary: {left: 1, right: 0}", kept + "(x, t) = (0, "},
		"a slow shock": {
			inviscidPlane + "b: u; initial: where(x < 0, 1.00001, -1); boundary: {left: 1.00001, right: -1}", kept},
		"a moving shock, two axes": {
			inviscidSteps + "b: [u, 0]; initial: where(x < 0, 2, -1); boundary: {left: 2, right: -1}", kept + "(x, y, t) = (0, "},
		"a steady shock": {
			inviscidLine + "b: u; guess: where(x < 0.5, 2, -1); boundary: {left: 2, right: -1}", kept + "x = 0.5 "},
		"equal fluxes": {
			inviscidPlane + "flux: u^2*(1-u)^2; initial: x < 0; boundary: {left: 1, right: 0}", kept},
		"on periodic walls": {
			inviscidPlane + "flux: u^2*(1-u)^2; initial: x > 0; boundary: periodic", kept},
		"at a jump of b": {
			inviscidPlane + "b: u*(1 + (x > 0)); initial: x < 0; boundary: {left: 1, right: 0}", kept},
		"where diffusion begins": {
			"domain: {x: [0, 1]}; eps: x > 0.5; b: u; boundary: {left: 1, right: 0}", kept + "x = 0.5 "},
	} {
		t.Run(name, func(t *testing.T) {
			res := solve(t, loadLine(t, c.keys), nil)
			if res.Verdict != vpinn.Failed || !strings.Contains(res.Advice, c.advice) || !strings.Contains(res.Advice, "small eps") {
				t.Errorf("%s with advice %q; want failed, with %q", res.Verdict, res.Advice, c.advice)
			}
		})
	}
}

// A large error elsewhere must not excuse a false jump. Here it is that of a kink from the left corner.
func TestFalseJumpFailsAtLooseTolerance(t *testing.T) {
	p := loadLine(t, inviscidPlane+"flux: u*(1-u); initial: 0.2 + 0.05*x; boundary: {left: 0.15, right: 0.9}")
	if res := solve(t, p, &vpinn.Settings{Tol: 1e-2}); res.Verdict != vpinn.Failed {
		t.Errorf("%s; want failed, since a queue grows from the right side", res.Verdict)
	}
}

func TestTrueJumpsConverge(t *testing.T) {
	const shock = "initial: where(x < 0, 1, -1); boundary: {left: 1, right: -1}"
	for name, c := range map[string]struct {
		keys string
		at   []float64
		want float64
	}{
		"a standing shock":           {inviscidPlane + "b: u; " + shock, []float64{0.01, 0.5}, -1},
		"a standing shock, two axes": {inviscidSteps + "flux: [u^2/2, 0]; " + shock, []float64{-0.01, 0.5, 0.5}, 1},
		"a flux that is not convex":  {inviscidPlane + "flux: u^4 - u^2; " + shock, []float64{0.01, 0.5}, -1},
		"a contact": {
			"domain: {x: [-1, 1], y: [0, 1]}; eps: 0; b: [0, 1 + u^2]; boundary: {bottom: x < 0}", []float64{-0.01, 1}, 1},
		"ignored data": {
			inviscidPlane + "b: u; initial: 2 + x; boundary: {left: 1/(1 + t), right: -1}", []float64{0.99, 0.5}, 2.99 / 1.5},
		"ignored data, curved": {
			inviscidDisc + "b: [1 + u^2, 0]; boundary: 1 + (x > 0)*x^2", []float64{0.99, 0}, 1},
		"a jump of the flux": {
			inviscidLine + "flux: (1 + 3*(x > 0.5))*u^2/2; boundary: {left: 1}", []float64{0.51}, 0.5},
		"two flows that meet": {
			inviscidPlane + "b: where(x < 0, 1, -1)*(1 + u^2); initial: x < 0; boundary: {left: 1, right: 0}",
			[]float64{0.01, 0.5}, 0},
		"closed walls": {
			inviscidPlane + "flux: u*(1-u); initial: x > 0; boundary: {flux: 0}", []float64{0.01, 0.5}, 1},
	} {
		t.Run(name, func(t *testing.T) {
			if got := converge(t, loadLine(t, c.keys)).At(c.at...); !(math.Abs(got-c.want) < 1e-5) {
				t.Errorf("u%v = %g; want %g", c.at, got, c.want)
			}
		})
	}
}

// A condition on the slope has a meaning where a diffusion in u vanishes, so the problem is no input error.
func TestSlopeConditionWhereDiffusionVanishes(t *testing.T) {
	res := converge(t, loadLine(t, "domain: {x: [0, 1], t: [0, 1]}; eps: max(u, 0); c: 1; initial: -1; boundary: {neumann: 0}"))
	if got, want := res.At(0.5, 1), -math.Exp(-1); !(math.Abs(got-want) < 1e-5) {
		t.Errorf("u = %g; want %g", got, want)
	}
}
