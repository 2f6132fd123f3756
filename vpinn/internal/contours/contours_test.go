package contours

import (
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"github.com/hpvpinn/hpvpinn/internal/formula"
	"github.com/hpvpinn/hpvpinn/mesh"
)

const thickest = 1.0 / 300

// parse returns the data of the formulas on the unit square.
func parse(t testing.TB, scope *formula.Scope, texts ...string) Data {
	t.Helper()
	d := Data{Box: mesh.Rect(0, 1, 0, 1)}
	var exprs []formula.Expr
	for _, text := range texts {
		e, err := scope.Parse(text)
		if err != nil {
			t.Fatal(err)
		}
		exprs = append(exprs, e)
	}
	return withFormulas(t, d, exprs...)
}

func withFormulas(t testing.TB, d Data, exprs ...formula.Expr) Data {
	for _, e := range exprs {
		f, err := e.Func()
		if err != nil {
			t.Fatal(err)
		}
		d.Fields = append(d.Fields, f)
	}
	probes := formula.Probes(exprs...)
	d.Outlines, d.Probes = formula.Outlines(exprs...),
		func(lo, hi [2]float64, visit func(x, y float64)) { probes(formula.Chart{}, lo, hi, visit) }
	return d
}

// shape is a field in terms of a size a, tilted coordinates p and q, and their radius r.
type shape struct {
	field, distance  string // the latter from the true contours, roughly
	contours, pieces int    // the most pieces in all
	closed, straight bool
	width            float64 // over a
}

const square = "max(abs(p), abs(q)) - a"

var shapes = []shape{
	{field: "r < a", distance: "r - a", contours: 1, pieces: 8, closed: true},
	{field: "p^2 + q^2 < a^2 ? p : 0", distance: "r - a", contours: 1, pieces: 8, closed: true},
	{field: "(r < a) + 2*(p^2 + q^2 > a^2)", distance: "r - a", contours: 1, pieces: 8, closed: true},
	{field: "max(0, 1 - r/a)", distance: "r - a", contours: 1, pieces: 8, closed: true},
	{field: "max(0, 1 - (r/a)^2)^2", distance: "r - a", contours: 1, pieces: 8, closed: true},
	{field: "abs(r - 0.2) < a/2", distance: "abs(r - 0.2) - a/2", contours: 2, pieces: 16, closed: true},
	{field: "r > 0.2 and r < 0.2 + a/4", distance: "abs(r - 0.2 - a/8) - a/8", contours: 2, pieces: 16, closed: true},
	{field: "p^2 + 9*q^2 < a^2", distance: "(hypot(p, 3*q) - a)/3", contours: 1, pieces: 20, closed: true},
	{field: "min(hypot(p - a/3, q), hypot(p + a/3, q)) < a/2", distance: "hypot(abs(p) - a/3, q) - a/2", contours: 1,
		pieces: 16, closed: true},
	{field: square + " < 0", distance: square, contours: 1, pieces: 4, closed: true, straight: true},
	{field: "abs(p) < a and abs(q) < a", distance: square, contours: 1, pieces: 4, closed: true, straight: true},
	{field: "p^2 < a^2 and q^2 < a^2", distance: square, contours: 1, pieces: 4, closed: true, straight: true},
	{field: "-a < p < a and -a < q < a", distance: square, contours: 1, pieces: 4, closed: true, straight: true},
	{field: "abs(p) + abs(q) < a", distance: "abs(p) + abs(q) - a", contours: 1, pieces: 4, closed: true, straight: true},
	{field: "p > 0 and q > 0 and p + 3*q < a", distance: "min(min(p, q), (a - p - 3*q)/3)", contours: 1, pieces: 3,
		closed: true, straight: true},
	{field: "min(min(p, q), a - p - 8*q) > 0", distance: "min(min(p, q), (a - p - 8*q)/8)", contours: 1, pieces: 3,
		closed: true, straight: true},
	{field: "p > 0 ? q : 0", distance: "p", contours: 1, pieces: 1, straight: true},
	{field: "abs(p) < a/2", distance: "abs(p) - a/2", contours: 2, pieces: 2, straight: true},
	{field: "sin(3*x) + abs(p)", distance: "p", contours: 1, pieces: 1, straight: true},
	{field: "y < 0.5 + a*sin(9*x)", distance: "(y - 0.5 - a*sin(9*x))/2", contours: 1, pieces: 20},
	{field: "tanh(p/(a/100))", distance: "p", contours: 1, pieces: 1, straight: true, width: 0.01},
	{field: "x + atan((r - a)/(a/200))", distance: "r - a", contours: 1, pieces: 8, closed: true, width: 0.005},
	{field: "tanh((r - a)/(a/100))*sech((r - a)/(a/100))^2", distance: "r - a", contours: 1, pieces: 8, closed: true, width: 0.007},
	{field: "1/(1 + exp(200*p/a))", distance: "p", contours: 1, pieces: 1, straight: true, width: 0.01},
	{field: "1/(1 + (100*p/a)^2)", distance: "p", contours: 1, pieces: 1, straight: true, width: 0.01},
	{field: "sech((r - 0.2)/(a/100))^2", distance: "r - 0.2", contours: 1, pieces: 8, closed: true, width: 0.01},
	{field: "exp(-(p/(a/100))^2)", distance: "p", contours: 1, pieces: 1, straight: true, width: 0.01},
}

func TestShapes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, s := range shapes {
		for _, a := range []float64{0.25, 0.1, 0.03, 1e-2, 1e-3, 1e-4, 1e-5, 1e-6} {
			x, y := 0.4+0.2*random.Float64(), 0.4+0.2*random.Float64()
			sin, cos := math.Sincos(2 * math.Pi * random.Float64())
			if random.IntN(4) == 0 {
				x, y, sin, cos = 0.5, 0.5, 0, 1
			}
			scope := formula.NewScope(2)
			for name, text := range map[string]string{
				"a": fmt.Sprint(a), "r": "hypot(p, q)",
				"p": fmt.Sprintf("(%v)*(x - %v) + (%v)*(y - %v)", cos, x, sin, y),
				"q": fmt.Sprintf("(%v)*(x - %v) + (%v)*(y - %v)", -sin, x, cos, y),
			} {
				if err := scope.Define(name, text); err != nil {
					t.Fatal(err)
				}
			}
			found := Find(parse(t, scope, s.field), thickest)
			if faults := s.check(found, parse(t, scope, s.distance).Fields[0], a); faults != nil {
				t.Errorf("%s, a = %g, cos = %.3f: %s", s.field, a, cos, strings.Join(faults, "; "))
			}
		}
	}
}

func (s shape) check(found []Contour, distance func(x, y float64) float64, a float64) (faults []string) {
	fault := func(format string, args ...any) { faults = append(faults, fmt.Sprintf(format, args...)) }
	onSide := func(x point) bool { return min(x[0], x[1]) == 0 || max(x[0], x[1]) == 1 }
	pieces, worst := 0, 0.0
	for _, c := range found {
		pieces += len(c.Guide)
		from, to := c.Guide[0].From, c.Guide[len(c.Guide)-1].To
		if s.closed && from != to || !s.closed && !(onSide(from) && onSide(to)) {
			fault("runs from %v to %v", from, to)
		}
		if want := s.width * a; c.Width < want/2 || c.Width > 2*want {
			fault("width %g", c.Width)
		}
		for i, curve := range c.Guide {
			if i > 0 && curve.From != c.Guide[i-1].To || s.straight && curve.Bend != nil {
				fault("piece %d is loose or bent", i)
			}
			for k := range 21 {
				x, _ := curve.At(float64(k)/10 - 1)
				worst = max(worst, math.Abs(distance(x[0], x[1])))
			}
		}
	}
	if len(found) != s.contours || pieces > s.pieces || !(worst < 2e-15) {
		fault("%d contours, %d pieces, off by %.1g", len(found), pieces, worst)
	}
	return faults
}

func TestCounts(t *testing.T) {
	for text, want := range map[string][2]int{ // contours and pieces
		"exp(x - y) + tanh(3*x - 1) + 1/(1 + x*y)":           {},
		"abs(x - 0.3)^2 + (x < 0.6 ? y : y + 0*x)":           {},
		"tanh((x - 0.4)/0.01)":                               {},
		"(x > 0) + (y < 1) + sqrt(x)":                        {},
		"sin(200*x)*sin(200*y) > 0":                          {},
		"0.2 < x < 0.4 and 0.3 < y < 0.5":                    {1, 4},
		"max(abs(x - 0.2), abs(y - 0.5)) < 0.2":              {1, 3},
		"x > y":                                              {1, 1},
		"hypot(x - 0.5, y - 0.5) < 0.5":                      {1, 8},
		"hypot(x, y) < 0.5":                                  {1, 2},
		"(x < 0.3) + (y < 0.6)":                              {2, 2},
		"(x < 0.5) + sqrt(0.16 - (x - 0.5)^2 - (y - 0.5)^2)": {1, 1},
	} {
		d := parse(t, formula.NewScope(2), text)
		found := Find(d, thickest)
		got := [2]int{len(found), 0}
		for _, c := range found {
			got[1] += len(c.Guide)
		}
		if got != want || !reflect.DeepEqual(found, Find(d, thickest)) {
			t.Errorf("%s: got %v, want %v each time", text, got, want)
		}
	}
}

func TestOwnOutlineWithCorners(t *testing.T) {
	g := func(x, y float64) float64 { return math.Abs(x-1000.5) + 2*math.Abs(y+3) - 1 }
	found := Find(Data{
		Box:      mesh.Rect(998, 1003, -5, 0),
		Fields:   []func(x, y float64) float64{func(x, y float64) float64 { return math.Copysign(1, g(x, y)) }},
		Outlines: []func(x, y float64) float64{g},
	}, 0)
	if len(found) != 1 || len(found[0].Guide) != 4 {
		t.Fatalf("got %v", found)
	}
	for _, c := range found[0].Guide {
		if x := c.From; math.Abs(g(x[0], x[1])) > 1e-12 || min(math.Abs(x[0]-1000.5), math.Abs(x[1]+3)) > 1e-12 {
			t.Errorf("%v is no corner", x)
		}
	}
}

func TestStrongestFirst(t *testing.T) {
	found := Find(parse(t, formula.NewScope(2), "1 + 1e-3*(x < 0.3) + (x < 0.7)"), thickest)
	if len(found) != 2 || math.Abs(found[0].Guide[0].From[0]-0.7) > 1e-15 {
		t.Errorf("got %v", found)
	}
}

// hump returns the source derived from a hump with a circular front of width 2/steepness.
func hump(t testing.TB, steepness float64) Data {
	scope := formula.NewScope(2)
	u, err := scope.Parse(fmt.Sprintf("16*x*(1 - x)*y*(1 - y)*(0.5 + atan(%v*(0.25^2 - (x - 0.5)^2 - (y - 0.5)^2))/pi)", steepness))
	if err != nil {
		t.Fatal(err)
	}
	ux, uy := u.Diff(0), u.Diff(1)
	f := ux.Diff(0).Plus(uy.Diff(1)).Scale(-1e-8).Plus(ux.Scale(2)).Plus(uy.Scale(3)).Plus(u.Scale(2))
	return withFormulas(t, parse(t, scope, "2", "3", "2"), f)
}

func TestDerivedSource(t *testing.T) {
	if found := Find(hump(t, 200), thickest); found != nil {
		t.Errorf("a thick front gave %v", found)
	}
	want := shape{contours: 1, pieces: 8, closed: true, width: 2}
	distance := func(x, y float64) float64 { return math.Hypot(x-0.5, y-0.5) - 0.25 }
	for _, steepness := range []float64{2e3, 2e5, 2e7} { // beyond, the thinner εΔu sets the width
		if faults := want.check(Find(hump(t, steepness), thickest), distance, 1/steepness); faults != nil {
			t.Errorf("steepness %g: %v", steepness, faults)
		}
	}
}

// BenchmarkNothing times data that has no contours to return.
func BenchmarkNothing(b *testing.B) {
	scope := formula.NewScope(2)
	for name, d := range map[string]Data{
		"hump":      hump(b, 200),
		"layers":    parse(b, scope, "2", "3", "1", "(x - exp(2e8*(x - 1)))*(y^2 + 6*y - exp(3e8*(y - 1)))"),
		"countless": parse(b, scope, "sin(200*x)*sin(200*y) > 0"),
		"wiggly":    parse(b, scope, "y < 0.5 + 0.1*sin(2000*x)", "x < 0.5 + 0.1*sin(2000*y)", "sin(300*x*y) > 0"),
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if found := Find(d, thickest); len(found) > 0 {
					b.Fatalf("found %d", len(found))
				}
			}
		})
	}
}
