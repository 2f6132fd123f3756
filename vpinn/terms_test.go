package vpinn_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/trial"
	"github.com/hpvpinn/hpvpinn/vpinn"
	"github.com/hpvpinn/hpvpinn/vpinn/law"
	"github.com/hpvpinn/hpvpinn/vpinn/problemfile"
)

// A ball whose conductivity rises with its temperature is heated inside, and radiates from its surface.
func ExampleProblem_terms() {
	radiation := law.Nonlinear(func(_, _, u float64) float64 { return u * u * u * u })
	problem := &vpinn.Problem{
		Domain:   mesh.Line(0, 1),
		Symmetry: law.Spherical,
		Terms:    law.Terms{K: []law.Term{law.Nonlinear(func(_, _, u float64) float64 { return 1 + u })}},
		F:        vpinn.Const(3),
		Boundary: map[mesh.Side][]vpinn.Condition{mesh.Right: {{Total: true, ValueTerm: radiation}}},
	}
	res, err := vpinn.Solve(context.Background(), problem, nil)
	if err != nil {
		panic(err)
	}
	fmt.Printf("%s: %.5f at the surface, %.5f at the centre (√5 − 1)\n", res.Verdict, res.At(1), res.At(0))
	// Output: converged: 1.00000 at the surface, 1.23607 at the centre (√5 − 1)
}

// Each problem is stated with plain functions, so that every derivative comes from differences.
func TestPlainFunctionsStateEveryKindOfTerm(t *testing.T) {
	t.Parallel()
	line, box := mesh.Line(0, 1), mesh.Rect(0, 1, 0, 1)
	for name, p := range map[string]*vpinn.Problem{
		"variable K": {Domain: line, Terms: law.Terms{K: []law.Term{law.Field(func(x, _ float64) float64 { return 1 + x })}},
			Exact: func(x, _ float64) float64 { return math.Log(1 + x) }},
		"tensor": {Domain: box, Terms: law.Terms{K: []law.Term{law.Const(2), law.Const(1), law.Const(-0.5)}},
			F: vpinn.Const(-3), Exact: func(x, y float64) float64 { return x*x + x*y }},
		"no diffusion": {Domain: box, B: []vpinn.Func{vpinn.Const(1), vpinn.Const(0.5)}, Exact: func(x, y float64) float64 { return math.Sin(x - 2*y) }},
		"flux": {Domain: line, Eps: 0.5, Terms: law.Terms{Flux: []law.Term{law.TimesU(func(x, _ float64) float64 { return -x })}},
			Boundary: map[mesh.Side][]vpinn.Condition{mesh.Right: {vpinn.TotalFlux(nil)}}, Exact: func(x, _ float64) float64 { return math.Exp(-x * x) }},
		"cylindrical": {Domain: box, Eps: 1, Symmetry: law.Cylindrical, Exact: func(x, y float64) float64 { return x*x - 2*y*y }},
		"periodic": {Domain: line, Eps: 1, C: vpinn.Const(1), Elsewhere: []vpinn.Condition{vpinn.Periodic()},
			F:     func(x, _ float64) float64 { return (1 + 4*math.Pi*math.Pi) * math.Sin(2*math.Pi*x+1) },
			Exact: func(x, _ float64) float64 { return math.Sin(2*math.Pi*x + 1) }},
		"Burgers": {Domain: line, Eps: 0.25, Terms: law.Terms{Flux: []law.Term{law.Nonlinear(func(_, _, u float64) float64 { return u * u / 2 })}},
			Exact: func(x, _ float64) float64 { return math.Tanh(2 * (1 - x)) }},
	} {
		for _, s := range []*vpinn.Settings{nil, {Trial: trial.MLP{Width: 6, Depth: 2}, Tol: 1e-5}, {Trial: trial.Product{}, Form: vpinn.Strong{}, Tol: 1e-5}} {
			if res := solve(t, p, s); res.Verdict != vpinn.Converged || !(worstError(res.Model, p.Exact) < 1.5e-5) {
				t.Errorf("%s, %s: %s, error %.1e", name, res.Trial, res.Verdict, worstError(res.Model, p.Exact))
			}
		}
	}
}

// u is 1/16 at the interface, and no smooth function has its kink.
func TestASmoothSpaceOwnsUpToAKink(t *testing.T) {
	p := parse(t, "domain: {x: [0, 1]}\neps: where(x < 0.4, 10, 1)\nboundary: {left: 0, right: 1}")
	wantValue(t, solve(t, p, nil), 1.0/16, 0.4)
	res := solve(t, p, &vpinn.Settings{Trial: trial.Ridge{}})
	if miss := math.Abs(res.At(0.4) - 1.0/16); res.Verdict != vpinn.Failed || !(miss <= 1.01*res.Estimate) {
		t.Errorf("%s: error %.1e, estimate %.1e", res.Verdict, miss, res.Estimate)
	}
}

// Given iters describe an experiment, which gets no continuation.
func TestContinuationFreesANetworkThatSticks(t *testing.T) {
	t.Parallel()
	p := parse(t, "domain: {x: [0, 1]}\neps: 1e-3\nb: -u\nc: 1\nboundary: {left: -7/6, right: 3/2}")
	for iters, want := range map[int]vpinn.Verdict{0: vpinn.Converged, 1000: vpinn.Failed} {
		if res := solve(t, p, &vpinn.Settings{Trial: trial.MLP{Width: 6, Depth: 2}, Tol: 2e-3, Iters: iters}); res.Verdict != want {
			t.Errorf("iters %d: %s, estimate %.1e", iters, res.Verdict, res.Estimate)
		}
	}
}

func TestBoundsNameTheTermThatTheyDoNotCover(t *testing.T) {
	for text, want := range map[string]string{
		"eps: 1 + x": "constant, scalar", "eps: 0\nb: 1": "constant, scalar", "eps: 1\nflux: u": "without a flux",
		"eps: 1\nc: u^2": "linear", "eps: 1\nsymmetry: spherical": "planar",
	} {
		res := solve(t, parse(t, "domain: {x: [1, 2]}\nf: 1\nboundary: 0\n"+text), nil)
		if res.Bound != nil || !strings.Contains(res.Bounds[0].Fails, want) {
			t.Errorf("%q: %+v", text, res.Bounds)
		}
	}
}

func TestIllPosedTermsAreRefused(t *testing.T) {
	const box = "domain: {x: [0, 1], y: [0, 1]}\n"
	for text, want := range map[string]string{
		box + "eps: x - 0.5\nboundary: 0":                                           "cannot be negative",
		box + "eps: [[1, 2], [2, 1]]\nboundary: 0":                                  "eigenvalue -1",
		box + "eps: 0\nboundary: 0":                                                 "neither a flow nor a reaction",
		box + "eps: 0\nb: [1, 1]\nboundary: {left: 0}":                              "the flow enters the bottom side",
		box + "eps: 0\nb: [1, 0]\nboundary: {neumann: 0}":                           "the flow enters the left side",
		box + "eps: 1\nboundary: {left: periodic, all: 0}":                          "the opposite side is not",
		box + "eps: 1\nf: x\nboundary: periodic":                                    "there is no solution",
		box + "eps: 1\nflux: [u, 0]\nboundary: {flux: 0}":                           "nothing fixes the amount",
		box + "eps: 1\nc: 1\nexact: x\nboundary: {left: periodic, right: periodic}": "is periodic, but exact",
		box + "eps: 2\nexact: x\nboundary: {right: {flux: 1}}":                      "where exact gives -2",
		box + "eps: 1\nsymmetry: spherical\nboundary: 0":                            "in x alone",
		box + "eps: 1\nsymmetry: cylindrical\nboundary: {left: 1, all: 0}":          "is the axis",
		box + "eps: 1\nf: log(u)\nboundary: 0":                                      "for u = 0",
		"domain: {x: [-1, 1]}\neps: 1\nsymmetry: cylindrical\nboundary: 0":          "x is the radius",
		disc + "eps: 1\nc: 1\nboundary: periodic":                                   "cannot be periodic",
	} {
		file, err := problemfile.Parse("test.yaml", []byte(text))
		if err == nil {
			_, err = file.Problem(nil)
		}
		if located, ok := errors.AsType[*problemfile.Error](err); !ok || located.Line == 0 || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q with a line", text, err, want)
		}
	}
}
