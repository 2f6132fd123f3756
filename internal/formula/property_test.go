package formula

import (
	"flag"
	"fmt"
	"math"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func init() { flag.Set("rapid.seed", "1") }

// example is a formula, written with no more parentheses than it needs, and its value.
type example struct {
	text       string
	precedence int
	value      float64
}

const sums, products, signs, powers, atoms = 0, 1, 2, 3, 4

func (s example) atLeast(precedence int) string {
	if s.precedence < precedence {
		return "(" + s.text + ")"
	}
	return s.text
}

const sampleX, sampleY = 0.3, -1.7

func drawExample(t *rapid.T, depth int) example {
	if depth == 0 {
		return rapid.SampledFrom([]example{
			{"x", atoms, sampleX}, {"y", atoms, sampleY}, {"1", atoms, 1}, {"2.", atoms, 2}, {".25", atoms, 0.25}, {"π", atoms, math.Pi},
		}).Draw(t, "leaf")
	}
	a, b := drawExample(t, depth-1), drawExample(t, rapid.IntRange(0, depth-1).Draw(t, "depth"))
	either := func(spellings ...string) string { return rapid.SampledFrom(spellings).Draw(t, "spelling") }
	return rapid.SampledFrom([]example{
		{a.text + " + " + b.atLeast(products), sums, a.value + b.value},
		{a.text + either("-", " − ") + b.atLeast(products), sums, a.value - b.value},
		{a.atLeast(products) + either("*", " .* ", "×") + b.atLeast(signs), products, a.value * b.value},
		{a.atLeast(products) + either("/", " ./ ") + "(2+sin(" + b.text + "))", products, a.value / (2 + math.Sin(b.value))},
		{"-" + a.atLeast(signs), signs, -a.value},
		{a.atLeast(atoms) + either("^", "**", " .^ ") + "2", powers, a.value * a.value},
		{either("tanh", "np.tanh ") + "(" + a.text + ")", atoms, math.Tanh(a.value)},
		{fmt.Sprintf("where(x < y, %s, %s)", a.text, b.text), atoms, b.value},
	}).Draw(t, "operation")
}

func TestRandomFormulas(outer *testing.T) {
	rapid.Check(outer, func(t *rapid.T) {
		s := drawExample(t, 4)
		e := parse(outer, s.text)
		f := compiled(outer, e)
		if got := f(sampleX, sampleY); got != s.value {
			t.Fatalf("%s = %v, want %v", s.text, got, s.value)
		}
		const h = 1e-6
		slope := e.Diff(0)
		got, want := compiled(outer, slope)(sampleX, sampleY), (f(sampleX+h, sampleY)-f(sampleX-h, sampleY))/(2*h)
		tolerance := 1e-6 * (1 + math.Abs(want) + math.Abs(s.value))
		if !(math.Abs(got-want) <= tolerance) {
			t.Fatalf("the slope of %s is %v, but differences give %v", s.text, got, want)
		}
		if extended := compile(slope).evalExtended(Arguments{sampleX, sampleY}); !(math.Abs(extended-got) <= 1e-6*tolerance) {
			t.Fatalf("the slope of %s is %v, but %v in extended numbers", s.text, got, extended)
		}
	})
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{
		"-2^-x**2", "np.where(0.25<x<0.75 and not (y>0), 1./cosh((x−.5)/ε)^2, atan2(y, x))", "x>0 ? min(x, 1e-8) : x^y", "x//2", "sin^2(x)",
		"nx/(u - x)",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		e, err := testScope(t).Parse(text)
		if err != nil {
			if strings.ContainsAny(err.Error(), "\n\r") {
				t.Fatalf("the error %q is not one line", err)
			}
			return
		}
		at := Arguments{X: sampleX, Y: sampleY, NX: 1, U: 0.5}
		value := func(e Expr) float64 {
			f, err := e.Compile(Point | Normal | Solution)
			if err != nil {
				t.Fatal(err)
			}
			return f(at)
		}
		if got, again := value(e), value(parse(t, " "+text+"\n")); got != again && !math.IsNaN(got) {
			t.Fatalf("%v, but %v with spaces round it", got, again)
		}
		// None of the rest may panic or hang.
		if second, err := e.Diff(X).Diff(Y).Compile(Point | Normal | Solution); err == nil {
			second(at)
			second(Arguments{})
		}
		probePoints(Probes(e), unitSquare)
		Outlines(e)
		e.Poles()(at, -1)
		e.HasPointlikeTerm(Set{Plane.Bounds, []Arguments{{X: 0.3, Y: 0.7}}})
	})
}
