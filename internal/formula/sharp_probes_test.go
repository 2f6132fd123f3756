package formula

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
)

var unitSquare = box{hi: [2]float64{1, 1}}

// probed parses a formula after definitions of the form "name = text".
func probed(t testing.TB, text string, definitions ...string) Expr {
	t.Helper()
	s := NewScope(2)
	for _, d := range definitions {
		name, text, _ := strings.Cut(d, " = ")
		if err := s.Define(name, text); err != nil {
			t.Fatal(err)
		}
	}
	e, err := s.Parse(text)
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return e
}

// sourceOf returns −ε·Δu + (2, 3)·∇u + 2u.
func sourceOf(u Expr, eps float64) Expr {
	laplacian := u.Diff(0).Diff(0).Plus(u.Diff(1).Diff(1))
	return laplacian.Scale(-eps).Plus(u.Diff(0).Scale(2)).Plus(u.Diff(1).Scale(3)).Plus(u.Scale(2))
}

func probePoints(probes func(c Chart, lo, hi [2]float64, visit func(x, y float64)), b box) (points [][2]float64) {
	probes(Chart{}, b.lo, b.hi, func(x, y float64) { points = append(points, [2]float64{x, y}) })
	return points
}

// highest returns the largest |part| at the probes of a formula.
func highest(t *testing.T, whole, part Expr, b box) (height float64) {
	t.Helper()
	f := compile(part).eval
	for _, at := range probePoints(Probes(whole), b) {
		if !(b.lo[0] <= at[0] && at[0] <= b.hi[0] && b.lo[1] <= at[1] && at[1] <= b.hi[1]) {
			t.Fatalf("%v is outside %v", at, b)
		}
		if v := math.Abs(f(at[0], at[1])); v > height {
			height = v
		}
	}
	return height
}

// placement is a random centre (a, b), tilt and width w, and a box that holds the feature.
type placement struct {
	a, b, w     float64
	definitions []string
	box
}

func place(rng *rand.Rand, least float64, trial int) placement {
	p := placement{a: 0.1 + 0.8*rng.Float64(), b: 0.1 + 0.8*rng.Float64(), w: least, box: unitSquare}
	if trial%3 > 0 {
		p.w *= math.Pow(1e-3/least, rng.Float64())
	}
	if trial%2 > 0 {
		for axis, centre := range [2]float64{p.a, p.b} {
			side := 100 * p.w * math.Pow(0.01/p.w, rng.Float64())
			p.lo[axis] = max(0, centre-side*(0.1+0.8*rng.Float64()))
			p.hi[axis] = min(1, p.lo[axis]+side)
		}
	}
	sin, cos := math.Sincos(2 * math.Pi * rng.Float64())
	p.definitions = []string{
		fmt.Sprint("a = ", p.a), fmt.Sprint("b = ", p.b), fmt.Sprint("w = ", p.w), fmt.Sprint("C = ", cos), fmt.Sprint("S = ", sin),
		"p = (C*(x - a) + S*(y - b))/w", "q = (C*(y - b) - S*(x - a))/w", "r = hypot(x - a, y - b)/w",
		"R = hypot(x - a - 0.3*C, y - b - 0.3*S)", "back = 2 + sin(3*x + y)",
	}
	return p
}

// Each feature has height 1 or more, and is listed under its least width.
var thinFeatures = map[float64][]string{
	1e-9: {
		"abs(p) < 1", "a < x < a + w", "0 < p < 1", "(x > a) - (x > a + w)", "(p > 0) - (p > 1)", "sign(p) - sign(p - 1)",
		"max(0, 1 - abs(x - a)/w)", "exp(-p^2)", "sech(p)^2", "1/cosh(p)^2", "1/(1 + p^2)", "(1 + x)*(p > 0)*(p < 1)",
		"tanh(p) - tanh(p - 1.1)", "(tanh(p) - tanh(p - 50))/2", "erf(p) - erf(p - 1)", "atan(p) - atan(p - 1.1)",
		"100*(tanh((x - a)/w) - tanh((x - a)/w - 0.01))", "1/(1 + exp(p - 20)) - 1/(1 + exp(p + 20))",
		"exp(-((R - 0.3)/w)^2)", "abs(R - 0.3) < w", "0.3 < R < 0.3 + w", "(R < 0.3 + w) - (R < 0.3)",
		"(R < 0.3)*(hypot(x - a - (0.3 + w)*C, y - b - (0.3 + w)*S) > 0.3)",
	},
	1e-7: {
		"r < 1", "p^2 + (q/5)^2 < 1", "exp(-p^2 - (q/3)^2)", "exp(-p^2)*exp(-q^2)", "exp(-p^2 - (q/1000)^2)", "exp(20 - r^2)/exp(20)",
		"max(abs(p), abs(q)) < 1", "abs(p) + abs(q) < 1", "(abs(p) < 1)*(abs(q) < 3)", "a < x < a + w and b < y < b + w",
		"p > 0 and q > 0 and p < 1 and q < 2", "(1 + y)*(p > 0)*(q > 0)*(p < 1)*(q < 2)", "1 - (p < 0 or q < 0 or p > 1 or q > 1)",
		"p > 0 and q > 0 and p + q < 1", "(p > 0)*(q > 0)*(p + q/5 < 1)", "(p > 0) + (q > 0) + (p + q < 1) >= 3",
		"where(p > 0, where(q > 0, where(p + q < 1, 1, 0), 0), 0)", "where(abs(p) < 1, exp(-q^2), 0)",
		"1 < r < 1.2", "r < 1 and hypot(p - 0.3, q) > 1", "max(0, 1 - r)", "max(0, 1 - r^2)^3", "where(r < 1, sqrt(1 - r^2), 0)",
		"1/(1 + p^2 + q^2)", "1/(1 + p^2)/(1 + q^2)", "(1 + r^2)^-1.5", "sech(r)^2", "sech(p)^2*sech(q)^2", "1/cosh(p)^2/cosh(q)^2", "2^(-r^2)", "1 - tanh(r^2)",
		"(tanh(p + 1) - tanh(p - 1))*(tanh(q + 1) - tanh(q - 1))/2.3", "((p > 0) - (p > 1))*((q > 0) - (q > 1))",
		"2.33*p*exp(-r^2)", "2.33*p*(exp(-p^2)*exp(-q^2))", "(cos(x - a)*cos(y - b))^(2*1e-2/w^2)",
	},
	1e-4: {
		"exp(-(x^2 - 2*a*x + a^2 + y^2 - 2*b*y + b^2)/w^2)", "x^2 + y^2 - 2*a*x - 2*b*y + a^2 + b^2 < w^2",
		"exp(-(x^2 - 2*a*x + a^2 + y^2 - 2*b*y + b^2 + x*y - a*y - b*x + a*b)/w^2)",
		"1/(1 + (x^2 - 2*a*x + a^2 + y^2 - 2*b*y + b^2)/w^2)", "exp(-(x^2 - 2*x*(y + a - b) + (y + a - b)^2)/w^2)",
	},
}

const trials = 24

func TestProbesFindALowFeatureBesideOthers(t *testing.T) {
	for least, features := range thinFeatures {
		for _, text := range features {
			rng := rand.New(rand.NewPCG(3, 4))
			for trial := range trials {
				p := place(rng, least, trial)
				definitions := append(p.definitions, "part = "+text)
				whole := probed(t, "back + 1e-6*part + 9*exp(-1e6*((x - 0.2)^2 + (y - 0.7)^2))", definitions...)
				if h := highest(t, whole, probed(t, "part", definitions...), p.box); h < 0.5 {
					t.Errorf("%s: height %.2g with w = %.1e in %v", text, h, p.w, p.box)
					break
				}
			}
		}
	}
}

func TestProbesFindABranchThatDiffersLittle(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 6))
	for trial := range trials {
		p := place(rng, 1e-7, trial)
		for whole, part := range map[string]string{
			"where(r < 1, 0, back)":    "r < 1",
			"max(x, x + 1e-3*(1 - r))": "max(0, 1 - r)",
			"where(p < 0, back, where(q > 0, where(p + q < 1, 2.5, back), back))": "p > 0 and q > 0 and p + q < 1",
		} {
			if h := highest(t, probed(t, whole, p.definitions...), probed(t, part, p.definitions...), p.box); h < 0.5 {
				t.Errorf("%s: height %.2g with w = %.1e in %v", whole, h, p.w, p.box)
			}
		}
	}
}

func TestProbesFindDerivedSources(t *testing.T) {
	for _, text := range []string{
		"exp(-p^2 - q^2)", "exp(-p^2 - (q/3)^2)", "exp(-p^2)*exp(-q^2)", "1/(1 + p^2 + q^2)", "sech(p)^2*sech(q)^2",
		"1/cosh(p)^2", "1/cosh(p)^2/cosh(q)^2", "tanh(p)", "atan(p)", "max(0, 1 - p^2 - q^2)^3",
	} {
		rng := rand.New(rand.NewPCG(7, 8))
		for trial := range trials / 2 {
			p := place(rng, 1e-7, trial)
			source := sourceOf(probed(t, text, p.definitions...), [...]float64{1, 1e-12}[trial/2%2])
			f, peak := compile(source).eval, 0.0
			for range 300 {
				peak = max(peak, math.Abs(f(p.a+p.w*rng.NormFloat64(), p.b+p.w*rng.NormFloat64())))
			}
			if h := highest(t, source, source, p.box); !(h >= peak/2) {
				t.Errorf("%s: %.2g of the peak with w = %.1e in %v", text, h/peak, p.w, p.box)
			}
		}
	}
}

func TestProbesFindFixedFeatures(t *testing.T) {
	line, side := box{hi: [2]float64{1, 0}}, box{lo: [2]float64{1, 0}, hi: [2]float64{1, 1}}
	for _, c := range []struct {
		text string
		box
	}{
		{"(sin(2.7*x)*sin(4.1*y))^200000", unitSquare},
		{"exp(-((x + y - 0.95)/sqrt(2)/0.001)^2 - ((x - y + 0.21)/sqrt(2)/0.0005)^2)", unitSquare},
		{"((1 - (x - 0.3)^2 - (y - 0.6)^2)^64)^64", unitSquare},
		{"sin(pi*y)*exp((x - 1)/1e-8)", unitSquare},
		{"exp((x + y - 2)/1e-8)", unitSquare},
		{"x^-0.95/1e100", line},
		{"0.71 < x < 0.7100001", line},
		{"x*(0.3 < y < 0.3001)", side},
	} {
		if e := probed(t, c.text); highest(t, e, e, c.box) < 0.5 {
			t.Errorf("%s is not found", c.text)
		}
	}
}

// manyBells returns a sum of n bells of width 1e-6, and their centres.
func TestProbesFindThinPartsOfPeriodicFormulas(t *testing.T) {
	for _, text := range []string{"mod(x + 0.1, 0.37) < 1e-8", "floor(x + 0.6 + 1e-8) - floor(x + 0.6)", "step(1e-8 - abs(x - 0.3))*ceil(y - 0.9)"} {
		if e := probed(t, text); highest(t, e, e, unitSquare) != 1 {
			t.Errorf("%s is missed", text)
		}
	}
}

func manyBells(t testing.TB, n int, form string) (sum Expr, centres [][2]float64) {
	rng, s := rand.New(rand.NewPCG(9, 10)), NewScope(2)
	for i := range n {
		c := [2]float64{rng.Float64(), rng.Float64()}
		bell, err := s.Parse(fmt.Sprintf(form, c[0], c[1]))
		if err != nil {
			t.Fatal(err)
		}
		if centres = append(centres, c); i > 0 {
			bell = sum.Plus(bell)
		}
		sum = bell
	}
	return sum, centres
}

const roundBell = "exp(-1e12*((x - %v)^2 + (y - %v)^2))"

func TestProbesFindEachOfManyBellsConcurrently(t *testing.T) {
	for _, form := range []string{roundBell, "exp(-1e12*(x - %v)^2)*exp(-1e12*(y - %v)^2)"} {
		sum, centres := manyBells(t, 100, form)
		probes := Probes(sum)
		points := probePoints(probes, unitSquare)
		for _, c := range centres {
			if !slices.ContainsFunc(points, func(at [2]float64) bool { return math.Hypot(at[0]-c[0], at[1]-c[1]) < 0.8e-6 }) {
				t.Errorf("%s: no point at %v", form, c)
			}
		}
		var group sync.WaitGroup
		for range 3 {
			group.Go(func() {
				if !slices.Equal(probePoints(probes, unitSquare), points) {
					t.Error("the points differ between calls")
				}
			})
		}
		group.Wait()
	}
}

func TestSmoothFormulasHaveNoProbes(t *testing.T) {
	for _, text := range []string{"3", "x^3*y - x/2", "sin(9*x)*exp(y)/(1 + x)", "(x > 1) + exp((x - 2)/1e-8)", "abs(x)*(y > 0)"} {
		if points := probePoints(Probes(probed(t, text)), unitSquare); len(points) > 0 {
			t.Errorf("%s: %v", text, points)
		}
	}
	p := newProber(compileFeatures([]Expr{humpSource(t)}))
	if n := testing.AllocsPerRun(10, func() { p.probe(Chart{}, box{hi: [2]float64{0.1, 0.1}}) }); n > 0 {
		t.Errorf("%v allocations", n)
	}
}

func humpSource(t testing.TB) Expr {
	return sourceOf(probed(t, "16*x*(1 - x)*y*(1 - y)*(0.5 + atan(200*(0.25^2 - (x - 0.5)^2 - (y - 0.5)^2))/pi)"), 1e-8)
}

// BenchmarkProbes times one cell, averaged over a uniform mesh of the unit square.
func BenchmarkProbes(b *testing.B) {
	layers := []string{"X = exp(2*(x - 1)/1e-8)", "Y = exp(3*(y - 1)/1e-8)"}
	bells, _ := manyBells(b, 100, roundBell)
	most, _ := manyBells(b, 1300, roundBell)
	for _, c := range []struct {
		name string
		Expr
		sides []int
	}{
		{"task6", humpSource(b), []int{8, 32, 64}},
		{"task5", probed(b, "(x - X)*(y^2 + 6*y - 2e-8 - Y) + 2*(y^2 - Y)", layers...), []int{1, 32, 64}},
		{"task5 derived", sourceOf(probed(b, "(x - X)*(y^2 - Y)", layers...), 1e-8), []int{32, 64}},
		{"disc", probed(b, "hypot(x - 0.5, y - 0.5) < 0.3"), []int{1, 32}},
		{"100 bells", bells, []int{1, 32}},
		{"1300 bells", most, []int{1}},
	} {
		probes := Probes(c.Expr)
		for _, n := range c.sides {
			b.Run(fmt.Sprint(c.name, "/", n), func(b *testing.B) {
				h, points := 1/float64(n), 0
				for b.Loop() {
					for i := range n * n {
						x, y := float64(i%n)*h, float64(i/n)*h
						probes(Chart{}, [2]float64{x, y}, [2]float64{x + h, y + h}, func(_, _ float64) { points++ })
					}
				}
				b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*n*n), "ns/cell")
				b.ReportMetric(float64(points)/float64(b.N*n*n), "points/cell")
			})
		}
	}
}
