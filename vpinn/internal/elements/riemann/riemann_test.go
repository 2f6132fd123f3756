package riemann

import (
	"math"
	"testing"
)

type function = func(float64) float64

var accuracy = Accuracy{U: 1e-10, Speed: 1e-8}

func zero(float64) float64       { return 0 }
func identity(u float64) float64 { return u }
func burgers(u float64) float64  { return u * u / 2 }

func times(factor float64, f function) function {
	return func(u float64) float64 { return factor * f(u) }
}

// leftOf and rightOf return the sides of a point on a line, for a b and an F.
func leftOf(u float64, b, flux function) Side  { return Side{u, b, flux} }
func rightOf(u float64, b, flux function) Side { return Side{u, times(-1, b), times(-1, flux)} }

func TestHolds(t *testing.T) {
	buckleyLeverett := func(u float64) float64 { return u * u / (u*u + (1-u)*(1-u)) }
	for name, c := range map[string]struct {
		side Side
		w    float64
		want bool
	}{
		"outflow":                   {leftOf(1, zero, burgers), 3, true},
		"a shock that leaves":       {leftOf(1, identity, zero), -0.9, true},
		"a shock that stands":       {leftOf(1, identity, zero), -1, true},
		"a shock that enters":       {leftOf(1, identity, zero), -1.001, false},
		"a weak fan that enters":    {leftOf(-0.01, zero, burgers), 1, false},
		"inflow between two rests":  {rightOf(0, zero, buckleyLeverett), 1, false},
		"outflow between two rests": {leftOf(0, zero, buckleyLeverett), 1, true},
		"data where F is no number": {leftOf(1, zero, math.Sqrt), -1, true},
	} {
		if got := c.side.Holds(c.w, accuracy); got != c.want {
			t.Errorf("%s: %t; want %t", name, got, c.want)
		}
	}
}

func TestStands(t *testing.T) {
	wells := func(u float64) float64 { return u*u*u*u - u*u }
	one := func(float64) float64 { return 1 }
	step := func(u float64) float64 { return 0.5 + math.Copysign(1.5, u-0.3) }
	for name, c := range map[string]struct {
		left, right Side
		want        bool
	}{
		"a shock":                 {leftOf(1, zero, burgers), rightOf(-1, zero, burgers), true},
		"a moving shock":          {leftOf(1.0001, identity, zero), rightOf(-1, identity, zero), false},
		"a fan":                   {leftOf(-1, zero, burgers), rightOf(1, zero, burgers), false},
		"a contact":               {leftOf(1, zero, zero), rightOf(0, zero, zero), true},
		"a chord that touches":    {leftOf(1, zero, wells), rightOf(-1, zero, wells), true},
		"a chord that crosses":    {leftOf(0.9, zero, wells), rightOf(-0.9, zero, wells), false},
		"b jumps in u":            {leftOf(0.8, step, zero), rightOf(-0.7, step, zero), true},
		"F jumps on the line":     {leftOf(1, zero, burgers), rightOf(0.5, zero, times(4, burgers)), true},
		"and the fluxes differ":   {leftOf(1, zero, burgers), rightOf(0.6, zero, times(4, burgers)), false},
		"two flows meet":          {leftOf(1, one, zero), rightOf(0, times(-2, one), zero), true},
		"a flow goes on, b jumps": {leftOf(1, one, zero), rightOf(0, times(2, one), zero), false},
	} {
		got, mirrored := Stands(c.left, c.right, accuracy), Stands(c.right, c.left, accuracy)
		if got != c.want || mirrored != c.want {
			t.Errorf("%s: %t, and from the other side %t; want %t", name, got, mirrored, c.want)
		}
	}
}
