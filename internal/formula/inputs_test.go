package formula

import (
	"math"
	"testing"
)

func TestNormalAndRegions(t *testing.T) {
	s := NewScope(2)
	if err := s.Define("along", "2*nx + ny"); err != nil {
		t.Fatal(err)
	}
	s.DefineRegion("wire", func(x, _ float64) bool { return x > 0 })
	s.DefineRegion("along", nil)
	s.DefineRegion("pi", nil)
	parse := func(text string) Expr {
		e, err := s.Parse(text)
		if err != nil {
			t.Fatal(err)
		}
		return e
	}
	wall := parse("where(wire, along, y) + abs(nx)")
	if f, err := wall.Compile(Point | Normal); err != nil || f(Arguments{1, 5, 3, 4}) != 13 || f(Arguments{-1, 5, 3, 4}) != 8 {
		t.Errorf("wrong values with the normal: %v", err)
	}
	if _, err := wall.Func(); err == nil {
		t.Error("Func took the normal")
	}
	// The derivative at 0 is worked out in extended numbers.
	if f, err := parse("(wire + 2)*y*sqrt(y) + wire*y").Diff(1).Func(); err != nil || f(1, 4) != 10 || f(1, 0) != 1 || f(-1, 0) != 0 {
		t.Errorf("wrong derivatives with a region: %v", err)
	}
	opaque := []Expr{wall, parse("nx < 0.5 and not wire"), parse("tanh(1e6*(x - ny))")}
	if outlines := Outlines(opaque...); len(outlines) > 0 {
		t.Errorf("%d outlines of the normal and a region", len(outlines))
	}
}

func TestProbesFollowAChart(t *testing.T) {
	s := NewScope(2)
	s.DefineRegion("wire", func(x, _ float64) bool { return x > 0 })
	// The ring from the radius 0.5 to 1, between the angles 0 and 1.5.
	ring := Chart{IsMapped: true, At: func(s [2]float64) Arguments {
		sin, cos := math.Sincos(s[1])
		return Arguments{s[0] * cos, s[0] * sin, cos, sin}
	}}
	for text, inner := range map[string]float64{
		"0.6*x + 0.8*y > 1 - 1e-7":                                     0.5,
		"(x - 0.5)^2 + (y - 0.4)^2 < where(wire, 1e-7, 1e-30)^2":       0.5,
		"abs(0.8*x - 0.6*y) < 1e-9":                                    0.5,
		"(x + y > 0.9)*(y - x > -0.1)*(31*y - 29*x < -2.0997)":         0.5,
		"min(min(x + y - 0.9, y - x + 0.1), 29*x - 31*y - 2.0997) > 0": 0.5,
		"abs(nx - 0.6) < 1e-9":                                         1,
		"(1 - (x - 0.613)^2)^1e10":                                     1,
		"(x > 0)*exp(-(y*(y - 0.613)/1e-6)^2)*y":                       1,
		"(x > 0)*exp(-((y - 0.3)*(y - 0.9)/1e-6)^2)*(y - 0.3)":         1,
		"(x > 0)*exp(-((y - 0.3)*(y - 0.9)/1e-6)^2)*abs(1.5*y-1.35)":   1,
	} {
		e, err := s.Parse(text)
		if err != nil {
			t.Fatal(err)
		}
		f, _ := e.Compile(Point | Normal)
		top := 0.0
		Probes(e)(ring, [2]float64{inner, 0}, [2]float64{1, 1.5}, func(r, angle float64) {
			top = max(top, f(ring.At([2]float64{r, angle})))
		})
		if top < 0.4 {
			t.Errorf("%s: the probes reach only %g", text, top)
		}
	}
}
