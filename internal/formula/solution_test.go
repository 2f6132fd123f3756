package formula

import (
	"math"
	"slices"
	"testing"

	"github.com/hpvpinn/hpvpinn/internal/spline"
)

func TestIsAffine(t *testing.T) {
	for want, texts := range map[bool][]string{
		true:  {"sin(x)", "v*u", "1 - 2*u", "(u - 300)*v", "u/2", "-u/x", "where(x < 0, u, 2*u)", "u^1"},
		false: {"u*u", "u^2/2", "1/u", "where(u > 0.5, 1, 0)", "sign(u)", "abs(u)", "min(u, 1)", "u + (u > 0)", "where(x < 0, u, exp(u))", "2^u"},
	} {
		for _, text := range texts {
			if got := probed(t, text, "v = exp(y)").IsAffine(); got != want {
				t.Errorf("%s: got %v", text, got)
			}
		}
	}
}

func TestSubstitute(t *testing.T) {
	s := NewScope(2)
	flux, _ := s.Parse("y*u^2 + where(u > 1, x, 0)")
	u, _ := s.Parse("3*x")
	if got := compiled(t, flux.Substitute(u).Diff(X))(2, 5); got != 5*18*2+1 {
		t.Errorf("d/dx is %v", got)
	}
}

func TestProbesFollowU(t *testing.T) {
	u := func(s [2]float64) float64 { return s[0]*s[0] + 0.3*math.Sin(2*s[1]) }
	for _, text := range []string{
		"exp(-((u - 0.5)/1e-4)^2)", "where(abs(u - 0.5) < 1e-7, 1, 0)", "(0.5 < u)*(u < 0.5001)*(abs(y - 0.3) < 1e-3)",
		"(1 + u^2)*exp(-((x - 0.37)/1e-6)^2)",
	} {
		e, top := probed(t, text), 0.0
		f, _ := e.Compile(Point | Solution)
		Probes(e)(Chart{U: u}, unitSquare.lo, unitSquare.hi, func(x, y float64) {
			top = max(top, f(Arguments{X: x, Y: y, U: u([2]float64{x, y})}))
		})
		if top < 0.5 {
			t.Errorf("%s: the probes reach only %g", text, top)
		}
	}
	Probes(probed(t, "u^2*(x < 0.5)"))(Chart{U: func([2]float64) float64 { panic("u is not needed") }}, unitSquare.lo, unitSquare.hi, func(_, _ float64) {})
}

func TestProbesSearchBothPartsOfAnAffineFormula(t *testing.T) {
	definitions := []string{"p = (abs(x - 0.3) < 1e-6)*(abs(y - 0.6) < 1e-6)", "q = exp(-((x - 0.7)/1e-6)^2)*exp(-((y - 0.2)/1e-6)^2)"}
	for _, part := range []string{"p", "q"} {
		if top := highest(t, probed(t, "p + u*q", definitions...), probed(t, part, definitions...), unitSquare); top < 0.5 {
			t.Errorf("%s: the probes reach only %g", part, top)
		}
	}
	if outlines := Outlines(probed(t, "(u < 0.5)*(x < 7)")); len(outlines) != 1 || outlines[0](2, 0) != -5 {
		t.Errorf("%d outlines", len(outlines))
	}
}

func TestTables(t *testing.T) {
	var nodes, values []float64
	for i := range 65 {
		nodes = append(nodes, float64(i)/64)
	}
	for _, x := range nodes {
		for _, y := range nodes {
			values = append(values, math.Sin(3*x)*math.Sin(4*y))
		}
	}
	s, table := NewScope(2), spline.New(nodes, nodes, values)
	if err := s.DefineTable("T", table); err != nil {
		t.Fatal(err)
	}
	e, _ := s.Parse("x*T")
	mixed := e.Diff(X).Diff(Y)
	if got, want := compiled(t, mixed)(0.4, 0.7), 4*math.Cos(2.8)*(math.Sin(1.2)+1.2*math.Cos(1.2)); math.Abs(got-want) > 1e-6 {
		t.Errorf("the mixed derivative is %v, want %v", got, want)
	}
	if !slices.Equal(Tables(e, mixed), []*spline.Spline{table}) || !e.Diff(U).IsZero() {
		t.Error("wrong tables, or a derivative in u")
	}
	for _, text := range []string{"abs(T - 0.45) < 1e-7", "T > 1 - 1e-7", "exp(-((T + 0.3)/1e-5)^2)*(abs(x - 0.4) < 1e-4)"} {
		e, _ := s.Parse(text)
		if top := highest(t, e, e, unitSquare); top < 0.5 {
			t.Errorf("%s: the probes reach only %g", text, top)
		}
	}
}

func TestPoles(t *testing.T) {
	for want, texts := range map[bool][]string{
		true: {"u/(1e-8 + u)", "u/(1e-20 + u)", "1 - 1e-14/(0.8 - u)", "300 + log(abs(x - u))", "abs(u - 0.3)^(-0.1)", "tan(2*u)",
			"1/(u*u - u + 0.25)", "u^2/(u^2 + 0.02*u + 1e-4)", "u/(exp(u) - 1) + 1/(u - 0.5)", "where(u > 0, 1/u, 0)"},
		false: {"exp(u)", "1/(1e-12 + u*u)", "sin(u)/u", "u/(exp(u) - 1)", "coth(u) - 1/u", "u*log(abs(u))", "u/abs(u)", "tanh(1/u)",
			"1/(u + 2)", "log(1 - u)", "where(u > 0.1, 1/u, 0)", "1/(1 + exp(1e4*u))"},
	} {
		for _, text := range texts {
			if got := probed(t, text).Poles()(Arguments{X: 0.4, U: 1}, -1.5); got != want {
				t.Errorf("%s: got %v", text, got)
			}
		}
	}
}
