package formula

import (
	"math"
	"strings"
	"sync"
	"testing"

	"github.com/hpvpinn/hpvpinn/internal/num"
)

// checkDerivatives compares the first and second derivatives with central differences.
func checkDerivatives(t *testing.T, text string, x, y float64) {
	t.Helper()
	const h = 1e-6
	u := parse(t, text)
	for _, e := range []Expr{u, u.Diff(0), u.Diff(1)} {
		f := compiled(t, e)
		for axis, want := range []float64{(f(x+h, y) - f(x-h, y)) / (2 * h), (f(x, y+h) - f(x, y-h)) / (2 * h)} {
			if got := compiled(t, e.Diff(axis))(x, y); !(math.Abs(got-want) <= 1e-7*(1+math.Abs(want))) {
				t.Errorf("%s along axis %d: %v, but differences give %v", text, axis, got, want)
			}
		}
	}
}

func TestDerivativeOfEveryFunction(t *testing.T) {
	for name, o := range functions {
		arguments := []string{"x*y + x^2/3"}
		switch {
		case o == opAcosh:
			arguments[0] += " + 1"
		case o == opWhere:
			arguments = []string{"x < y", "x*y^2", "y/x"}
		case o.arity() == 2:
			arguments = append(arguments, "y - x^3")
		}
		for _, at := range [][2]float64{{0.3, 0.7}, {0.8, 0.55}} {
			checkDerivatives(t, name+"("+strings.Join(arguments, ",")+")", at[0], at[1])
		}
	}
	for _, text := range []string{"-x*y", "x/y", "1/(x*y)", "2^x", "e^(x*y)", "x^2.5", "(x-y)^-3", "abs(x-y)^3", "(x<y)*x^2", "-(3*(-x))*(2*y)", "x+x"} {
		checkDerivatives(t, text, 0.3, 0.7)
	}
}

func TestDerivativesStayFinite(t *testing.T) {
	for _, test := range []struct {
		text             string
		x                float64
		u, slope, second float64
	}{
		{"tanh((x-0.5)/eps)", 1, 1, 0, 0},
		{"tanh((x-0.5)/eps)", 0.5, 0, 1e8, 0},
		{"coth(x/eps)", 1, 1, 0, 0},
		{"sech((x-0.5)/eps)^2", 0, 0, 0, 0},
		{"1/cosh((x-0.5)/eps)^2", 0, 0, 0, 0},
		{"1/cosh((x-0.5)/eps)^2", 0.5, 1, 0, -2e16},
		{"cosh((x-0.5)/eps)^-2", 1, 0, 0, 0},
		{"1/sinh(x/eps)", -1, 0, 0, 0},
		{"x + 1/(1+exp(x/eps))", 1, 1, 1, 0},
		{"1/expm1(x/eps)", 1, 0, 0, 0},
		{"1/sqrt(1+exp(x/eps))", 1, 0, 0, 0},
		{"atan(exp(x/eps))", 1, math.Pi / 2, 0, 0},
		{"exp(-exp(x/eps))", 1, 0, 0, 0},
		{"exp((x-1)/eps)", 1, 1, 1e8, 1e16},
		{"e^((x-1)/eps)", 0, 0, 0, 0},
		{"1/cosh(x)^2", 355, 4 * math.Exp(-355) * math.Exp(-355), -8 * math.Exp(-355) * math.Exp(-355), 16 * math.Exp(-355) * math.Exp(-355)},
		{"log(cosh(x/eps))", 7e-6, 700 - math.Ln2, 1e8, math.NaN()}, // the second derivative cancels
		{"x^2", 0, 0, 0, 2},
		{"x^2", -3, 9, -6, 2},
		{"x^1", 0, 0, 1, 0},
		{"abs(x)^2", 0, 0, 0, 2},
		{"x^2*sqrt(x)", 0, 0, 0, 0},
		{"(x^2+y^2)^1.5", 0, 0, 0, 0},
		{"exp(-1/x^2)", 0, 0, 0, 0},
		{"x + sqrt(y)", 2, 2, 1, 0},
		{"sqrt(max(x, 0))", -1, 0, 0, 0},
		{"where(x > 0, sqrt(x), x^2)", -1, 1, -2, 2},
		{"where(x > 0, x*log(x), 0)", 0, 0, 0, 0},
	} {
		e := parse(t, test.text)
		for order, want := range []float64{test.u, test.slope, test.second} {
			if got := compiled(t, e)(test.x, 0); !num.Finite(got) || !math.IsNaN(want) && !near(got, want, 1e-9) {
				t.Errorf("derivative %d of %s at %v = %v, want %v", order, test.text, test.x, got, want)
			}
			e = e.Diff(0)
		}
	}
}

func TestLayersAreFiniteAtEveryDistance(t *testing.T) {
	for _, text := range []string{"tanh(x/eps)", "sech(x/eps)^2", "1/cosh(x/eps)^2", "1/(1+exp(x/eps))", "erf(x/eps)", "atan(sinh(x/eps))"} {
		u := parse(t, text)
		for _, e := range []Expr{u, u.Diff(0), u.Diff(0).Diff(0)} {
			f := compiled(t, e)
			for x := 1e-10; x < 1; x *= 1.005 {
				if !num.Finite(f(x, 0)) || !num.Finite(f(-x, 0)) {
					t.Fatalf("%s or a derivative is not finite at ±%v", text, x)
				}
			}
		}
	}
}

func TestFaultsAreNotHidden(t *testing.T) {
	for _, e := range []Expr{
		parse(t, "(exp(x/eps)-1)/(exp(1/eps)-1)"), parse(t, "0*sqrt(x-2)"), parse(t, "max(sqrt(x-2), 0)"), parse(t, "sign(log(x-2))"),
		parse(t, "sqrt(x-1)").Diff(0), parse(t, "(x-1)^1.5").Diff(0).Diff(0), parse(t, "exp(x/eps)").Diff(0),
	} {
		if got := compiled(t, e)(1, 0); num.Finite(got) {
			t.Errorf("got %v, want a value that is not finite", got)
		}
	}
}

func TestNothingIsRearranged(t *testing.T) {
	x := 0.1
	for text, want := range map[string]float64{
		"(x+1e16)-1e16": 0, "x*1e308*100/1e308": math.Inf(1), "x/3": x / 3, "3*(7*x)": 3 * (7 * x), "exp((x-0.1)/eps)": 1,
	} {
		if got := compiled(t, parse(t, text))(x, 0); got != want {
			t.Errorf("%s = %v, want %v", text, got, want)
		}
	}
}

// programs returns a function that stays in float64 and one that needs extended numbers at x = 1.
func programs(t *testing.T) map[string]func(x, y float64) float64 {
	return map[string]func(x, y float64) float64{
		"plain":    compiled(t, parse(t, strings.Repeat("x*y+", 300)+"sin(y)")),
		"extended": compiled(t, parse(t, "x*y + 1/cosh(x/eps)^2").Diff(0)),
	}
}

func TestConcurrentCalls(t *testing.T) {
	for name, f := range programs(t) {
		var group sync.WaitGroup
		for _, y := range []float64{1, 2, 3, 4} {
			want := f(1, y)
			group.Go(func() {
				for range 1000 {
					if got := f(1, y); got != want {
						t.Errorf("%s: got %v, want %v", name, got, want)
						return
					}
				}
			})
		}
		group.Wait()
	}
}
