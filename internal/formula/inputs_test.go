package formula

import "testing"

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
	if f, err := wall.NormalFunc(); err != nil || f(1, 5, 3, 4) != 13 || f(-1, 5, 3, 4) != 8 {
		t.Errorf("wrong values with the normal: %v", err)
	}
	if _, err := wall.Func(); err == nil {
		t.Error("Func took the normal")
	}
	// The derivative at 0 is worked out in wide numbers.
	if f, err := parse("(wire + 2)*y*sqrt(y) + wire*y").Diff(1).Func(); err != nil || f(1, 4) != 10 || f(1, 0) != 1 || f(-1, 0) != 0 {
		t.Errorf("wrong derivatives with a region: %v", err)
	}
	opaque := []Expr{wall, parse("nx < 0.5 and not wire"), parse("tanh(1e6*(x - ny))")}
	if outlines := Outlines(opaque...); len(outlines) > 0 {
		t.Errorf("%d outlines of the normal and a region", len(outlines))
	}
	Probes(opaque...)([2]float64{-1, -1}, [2]float64{1, 1}, func(x, y float64) { t.Errorf("a probe at (%v, %v)", x, y) })
	found := false
	Probes(parse("where(wire, nx*(abs(x - 0.3) < 1e-6), 0)"))([2]float64{0, 0}, [2]float64{1, 0}, func(x, _ float64) {
		found = found || 0.3-1e-6 < x && x < 0.3+1e-6
	})
	if !found {
		t.Error("a thin feature beside the normal was missed")
	}
}
