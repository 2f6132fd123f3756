package formula

import (
	"errors"
	"fmt"
	"math"
	"strings"
	"testing"
)

// testScope has x, y and eps = 1e-8.
func testScope(t testing.TB) *Scope {
	s := NewScope(2)
	define(t, s, "eps", "1e-8")
	return s
}

func define(t testing.TB, s *Scope, name, text string) {
	t.Helper()
	if err := s.Define(name, text); err != nil {
		t.Fatal(err)
	}
}

func parse(t testing.TB, text string) Expr {
	t.Helper()
	e, err := testScope(t).Parse(text)
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return e
}

func compiled(t testing.TB, e Expr) func(x, y float64) float64 {
	t.Helper()
	f, err := e.Func()
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func near(got, want, tolerance float64) bool {
	return got == want || math.Abs(got-want) <= tolerance*math.Abs(want)
}

func wantError(t *testing.T, input string, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("%.60q: got error %v, want %q", input, err, want)
	}
}

func TestReadRight(t *testing.T) {
	const x, y = 0.6, -2.0
	for text, want := range map[string]float64{
		"-2^2": -4, "-2**2": -4, "2^3^2": 512, "2^-1": 0.5, "2^-1*3": 1.5, "(-2)^3": -8, "(-1)^0": 1, "1/2": 0.5, "2*-3": -6,
		"-y^2": -4, "y^3": -8, "y^-2": 0.25, "y^0": 1, "y^13": -8192, "2^-y^2": 0.0625, "8/y/2": -2, "1-y-1": 2, "--y": y, "+y": y,
		"1e-8": 1e-8, "1E-08": 1e-8, "1.e-8": 1e-8, ".5": 0.5, "5.": 5, "010": 10, "100000000000000000000": 1e20,
		"pi": math.Pi, "e^x": math.Exp(x), "atan (x)": math.Atan(x), "x\n  + 1\r\n\t- y": 3.6,

		"(x>0.5)*1": 1, "0.25<x<0.75": 1, "0.25<x<0.5": 0, "0.7<x<2": 0, "1>x>=0.6": 1, "x==0.6": 1, "x!=0.6": 0, "x~=1": 1,
		"x>0 and y>0": 0, "x>0 or y>0": 1, "x>0 or y>0 and x>1": 1, "(x>0) & (y<0)": 1, "x>1 | y<0": 1, "x>0 && y>0 || x>1": 0,
		"(not (y>0))*2": 2, "not (y>0)": 1, "not (y>0) and x>1": 0, "!(x>0)": 0, "~(x>1)": 1,
		"where(y>0, sqrt(y), 3)": 3, "where(y<0, 3, log(y))": 3, "where(1<2, x, y)": x, "x>0 ? 1 : 2": 1, "y>0 ? 1 : x>1 ? 2 : 3": 3,

		"np.exp(x)": math.Exp(x), "np.pi": math.Pi, "numpy.e": math.E, "math.sqrt(4)": 2, "np.power(x, 2)": x * x,
		"np.where(x>0, 1, 2)": 1, "np.maximum(x, y)": x, "x.^2": x * x, "x.*y": x * y, "1./x": 1 / x, "2.^y": 0.25, "y.^2./4.": 1,
		"π": math.Pi, "ε": 1e-8, "1−x": 0.4, "2×y": -4, "2·y": -4, "1e−3": 1e-3, "1\u00a0+\u00a0y": -1, "x≤0.6": 1,

		"mod(7, 3)": 1, "mod(y, 3)": 1, "mod(7, -3)": -2, "mod(y, -2)": 0, "mod(1, 0.1)": math.Mod(1, 0.1), "mod(1e22, 7)": 4, "-7 % 3": 2, "1 + 2*7 % 4": 3,
		"floor(-x)": -1, "np.ceil(x)": 1, "ceil(y)": y, "heaviside(y)": 0, "heaviside(x - 0.6)": 1, "step(x)": 1,

		"expm1(1e-20)": 1e-20, "log1p(1e-20)": 1e-20, "log(e)": 1, "ln(e)": 1, "log10(1000)": 3, "log2(8)": 3,
		"abs(y)": 2, "sign(y)": -1, "sign(0)": 0, "min(x,y)": y, "max(x,y)": x, "pow(y,3)": -8, "hypot(3,4)": 5,
		"erf(x)": math.Erf(x), "erfc(x)": math.Erfc(x), "atan2(y,x)": math.Atan2(y, x), "arctan2(y,x)": math.Atan2(y, x),
		"sin(pi/6)": 0.5, "cos(pi/3)": 0.5, "tan(pi/4)": 1, "sec(pi/3)": 2, "csc(pi/6)": 2, "cot(atan(4))": 0.25,
		"sinh(ln(2))": 0.75, "cosh(ln(2))": 1.25, "tanh(ln(2))": 0.6, "sech(ln(2))": 0.8, "csch(ln(2))": 1 / 0.75, "coth(ln(2))": 1 / 0.6,
		"asin(sin(x))": x, "acos(cos(x))": x, "arcsin(sin(x))": x, "arccos(cos(x))": x, "arctan(tan(x))": x,
		"asinh(sinh(x))": x, "acosh(cosh(x))": x, "atanh(tanh(x))": x, "arcsinh(sinh(x))": x, "arccosh(cosh(x))": x, "arctanh(tanh(x))": x,
	} {
		if got := compiled(t, parse(t, text))(x, y); !near(got, want, 1e-15) {
			t.Errorf("%s = %v, want %v", text, got, want)
		}
	}
}

func TestRefused(t *testing.T) {
	for text, want := range map[string]string{
		"2x": "write 2*x", "1/2x": "write 2*x", "2π": "write 2*π", "2(x+1)": "write a *", "(x)(y)": "write a *", "x y": "write x*y",
		"2e-x": "write 2*e", "1d-8": "no operator", "0x10": "no operator", "1_000": "no operator", "1..2": "no operator",
		"x(1-x)": "write x*(", "xy": "write x*y", "pix": "write pi*x",
		"sin^2(x)": "sin(x)^2", "sin x": "write sin(x)", "2*sin": "write sin(x)", "Sin(x)": "nearest is sin(x)", "besselj(x)": "choose from",
		"x[0]": "coordinates are x and y", "x=0": "compare with ==", "u = x": "right-hand side",
		"0,5": "decimal point", "(0,5)": "decimal point", "exp(0,5)": "decimals as 0.5", "max(x,0,5)": "write max(a, b)",
		"log(x,10)": "log(x)/log(base)", "x²": "x^2", "½": "1/2", "√x": "sqrt(x)", "2\xd7x": "UTF-8", "|x|": "abs(x)", "x!": "cannot follow",
		"not y>0": "not (y > 0)", "not (y)>0": "not (y > 0)", "not (y>0) + 1": "not (y > 0)", "!x": "not (y > 0)",
		"x and y": "whole conditions", "x>0 or 1": "whole conditions", "x==y==0": "compared again", "where(x,1,0)": "starts with a condition",
		`\frac{1}{2}`: "LaTeX", `e^{x}`: "LaTeX", `$x$`: "LaTeX", "“x”": "straight quotes", `"x"`: "straight quotes",
		"t": "give domain.t", "z": "in x and y", "xu": "x*u", "epsilon": "write eps", "PI": "write pi", "kappa": "define it under params",
		"true": "unknown name", "NaN": "not a finite number", ".nan": "not a finite number", ".Inf": "not a finite number", "1e999": "range of float64",
		"x//2": "divide with /", "x/*2*/": "no value between", "x # c": "cannot read", "5%": "ends at", "floor x": "write floor(x)", "x;y": "cannot read",
		"1 if x>0 else 0": "where(", "x>0 ? 1": "where(", "x>0 ?: 1": "no value between", "x:1": "where(", "count(x)": "unknown function",
		"": "empty", "x+": "ends at", "*x": "starts with", "(x": "not closed", "x)": `has no "("`, "sin()": "no value", "max(x,)": "no value",

		strings.Repeat("x+", maxTokens) + "x":                     "more than 6000",
		strings.Repeat("(", 101) + "x" + strings.Repeat(")", 101): "nested more than 100",
		strings.Repeat("a", 65):                                   "more than 64",
	} {
		_, err := testScope(t).Parse(text)
		wantError(t, text, err, want)
	}
	_, err := NewScope(1).Parse("x*y")
	wantError(t, "x*y", err, "1D")
}

func TestLongestFormulasAreRead(t *testing.T) {
	const n = maxTokens/2 - 1
	for text, want := range map[string]float64{
		strings.Repeat("x+", n) + "x":                                   n + 1,
		strings.Repeat("x<=", n) + "x":                                  1,
		strings.Repeat("-", 2*n) + "x":                                  1,
		strings.Repeat("x^", n) + "x":                                   1,
		strings.Repeat("(0<2*", 100) + "x" + strings.Repeat("<3)", 100): 1, // 2^100 steps if shared operands were read twice
	} {
		if got := compiled(t, parse(t, text))(1, 0); got != want {
			t.Errorf("%.20s… = %v, want %v", text, got, want)
		}
	}
}

func TestConstant(t *testing.T) {
	for text, want := range map[string]float64{"1/200": 0.005, "2*pi": 2 * math.Pi, "10^-8": 1e-8} {
		if got, err := Constant(text); got != want || err != nil {
			t.Errorf("%s = %v, %v", text, got, err)
		}
	}
	for text, want := range map[string]string{"x": "constant formula", "1/0": "finite", "sqrt(-1)": "finite"} {
		_, err := Constant(text)
		wantError(t, text, err, want)
	}
}

func TestDefinitions(t *testing.T) {
	s := testScope(t)
	// Names may be keywords of other languages, and be used before they are defined.
	for _, def := range [][2]string{{"count", "in*λ"}, {"in", "x+1"}, {"λ", "3"}, {"inlet", "count<7"}, {"p", "q+1"}, {"q", "2*p"}, {"bad", "2x"}} {
		define(t, s, def[0], def[1])
	}
	e, err := s.Parse("where(inlet, count^2, 0)")
	if err != nil {
		t.Fatal(err)
	}
	if got := compiled(t, e)(1, 0); got != 36 || !s.Used("λ") || s.Used("eps") {
		t.Errorf("got %v; used λ %v, eps %v", got, s.Used("λ"), s.Used("eps"))
	}
	for text, want := range map[string]string{"1+p": "p: is defined by itself (p → q → p)", "1+bad": "bad: no operator"} {
		_, err = s.Parse(text)
		wantError(t, text, err, want)
		if _, ok := errors.AsType[*DefinitionError](err); !ok {
			t.Errorf("%s: %T is no DefinitionError", text, err)
		}
	}
	for _, name := range []string{"x", "y", "u", "pi", "π", "e", "eps", "ε", "sin", "and", "2a", "a-b", "a b", ""} {
		if s.Define(name, "1") == nil {
			t.Errorf("%q was accepted as a name", name)
		}
	}
}

func TestDefinitionsMayTakeUnreservedNames(t *testing.T) {
	for _, name := range unreserved {
		s := testScope(t)
		define(t, s, name, "5")
		if e, err := s.Parse(name + "*x + 7 % 4"); err != nil || compiled(t, e)(2, 0) != 13 {
			t.Errorf("%s: %v", name, err)
		}
		_, err := s.Parse(name + "(x)")
		wantError(t, name, err, "is not a function")
	}
}

func TestExpansionIsShared(t *testing.T) {
	s := NewScope(1)
	define(t, s, "a0", "x")
	for i := range 200 { // 2^200 operations if written out
		define(t, s, fmt.Sprint("a", i+1), fmt.Sprintf("(a%d + a%[1]d)/2", i))
	}
	e, err := s.Parse("a200^2")
	if err != nil {
		t.Fatal(err)
	}
	if got := compiled(t, e.Diff(0).Diff(0))(3, 0); got != 2 {
		t.Errorf("second derivative %v, want 2", got)
	}
}

func TestTooManyOperations(t *testing.T) {
	e := parse(t, strings.Repeat("x^", 2000)+"y")
	_, err := e.Diff(0).Diff(0).Func()
	wantError(t, "a tower of powers", err, "more than 20000 operations")

	s := NewScope(1)
	for i := range 25 { // each power is ten multiplications
		_, err = s.Parse(fmt.Sprint(strings.Repeat("(", 100), "x+", i, strings.Repeat(")^63", 100)))
	}
	wantError(t, "many powers", err, "more than 20000 operations")
}
