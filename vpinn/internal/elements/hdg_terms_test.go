package elements

import (
	"math"
	"testing"

	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/supg"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/equation"
	"github.com/hpvpinn/hpvpinn/vpinn/law"
)

// manufactureTerms completes an equation on the unit square so that exact solves it. The source
// comes from differences of the flux. The right side has a total flux, and the top a Robin condition.
func manufactureTerms(atlas *mesh.Atlas, s equation.Statement, exact solution) *equation.Equation {
	terms := s.Terms
	entry := func(list []law.Term, i int, at law.State) float64 {
		if i >= len(list) {
			return 0
		}
		return list[i].At(at)
	}
	tensor := func(at law.State) equation.Tensor {
		return equation.Tensor{
			XX: s.Eps + entry(terms.K, 0, at), YY: s.Eps + entry(terms.K, min(1, max(len(terms.K)-1, 0)), at), XY: entry(terms.K, 2, at),
		}
	}
	flux := func(x, y float64) mesh.Point {
		u, grad, _ := exact(x, y)
		at := law.State{X: x, Y: y, U: u}
		return mesh.Point{entry(terms.Flux, 0, at), entry(terms.Flux, 1, at)}.Minus(tensor(at).Times(grad))
	}
	s.Domain, s.Probes = mesh.Rect(0, 1, 0, 1), noProbes
	s.F = func(x, y float64) float64 {
		const h = 2e-3
		u, grad, _ := exact(x, y)
		at := law.State{X: x, Y: y, U: u}
		sum := entry(terms.B, 0, at)*grad[0] + entry(terms.B, 1, at)*grad[1] + terms.C.At(at)*u - terms.F.At(at)
		sum += float64(s.Symmetry) * flux(x, y)[0] / x
		for i, weight := range []float64{3.0 / 4, -3.0 / 20, 1.0 / 60} {
			d := h * float64(i+1)
			sum += weight / h * (flux(x+d, y)[0] - flux(x-d, y)[0] + flux(x, y+d)[1] - flux(x, y-d)[1])
		}
		return sum
	}
	value := func(x, y float64) float64 { u, _, _ := exact(x, y); return u }
	total := law.Term{DU: &law.Term{}, Value: func(at law.State) float64 {
		return flux(at.X, at.Y).Dot(mesh.Point{at.NX, at.NY}) - 3*value(at.X, at.Y)
	}}
	robin := law.Term{DU: &law.Term{}, Value: func(at law.State) float64 {
		u, grad, _ := exact(at.X, at.Y)
		k, n := tensor(law.State{X: at.X, Y: at.Y, U: u}), mesh.Point{at.NX, at.NY}
		return k.Times(n).Dot(grad)/k.Along(n) + 2*u
	}}
	for _, c := range []equation.Condition{
		{Value: value}, {Kind: equation.Total, AlphaTerm: law.Const(3), ValueTerm: total},
		{Value: value}, {Kind: equation.Robin, AlphaTerm: law.Const(2), ValueTerm: robin},
	} {
		s.Boundaries = append(s.Boundaries, equation.Boundary{Conditions: []equation.Condition{c}})
	}
	return on(atlas, s)
}

// even is a cubic that is smooth on the axis x = 0.
func even(x, y float64) (float64, mesh.Point, float64) {
	return 2 + x*x*(1-y) + y*y*y, mesh.Point{2 * x * (1 - y), 3*y*y - x*x}, 0
}

var (
	variable = law.Field(func(x, y float64) float64 { return 1 + x*x + y })
	carried  = []law.Term{
		law.TimesU(func(x, y float64) float64 { return x * (1 + y) }),
		law.TimesU(func(x, y float64) float64 { return x*x - y }),
	}
	termSets = map[string]equation.Statement{
		"variable K":  {Terms: law.Terms{K: []law.Term{variable}}},
		"tensor":      {Terms: law.Terms{K: []law.Term{variable, law.Const(0.5), law.Field(func(x, y float64) float64 { return x * y / 2 })}}},
		"flux":        {Eps: 0.01, Terms: law.Terms{Flux: carried, C: law.Const(1)}},
		"cylindrical": {Eps: 0.1, Symmetry: law.Cylindrical, Terms: law.Terms{Flux: carried, K: []law.Term{variable}}},
		"K(u)":        {Terms: law.Terms{K: []law.Term{law.Nonlinear(func(x, _, u float64) float64 { return 1 + u + x*x })}}},
		"F(u)":        {Eps: 0.2, Terms: law.Terms{Flux: []law.Term{law.Nonlinear(func(_, _, u float64) float64 { return u * u / 2 }), carried[1]}}},
		"b, c and f in u": {Eps: 0.2, Terms: law.Terms{
			B: []law.Term{law.Nonlinear(func(_, y, u float64) float64 { return u * y }), law.Const(1)},
			C: law.Nonlinear(func(_, _, u float64) float64 { return u * u }),
			F: law.Nonlinear(func(x, _, u float64) float64 { return -x * math.Exp(u) }),
		}},
	}
)

func TestPolynomialsAreExactUnderEveryTerm(t *testing.T) {
	for name, s := range termSets {
		for _, tau := range []supg.Rule{nil, supg.Constant(0.01)} {
			for _, m := range []*partition{ragged(square, 8), ragged(bent(), 14)} {
				if worst := errorOf(t, manufactureTerms(m.Atlas(), s, even), m, tau, even); !(worst < 1e-9) {
					t.Errorf("%s, τ = %v, %d patches: error %.1e", name, tau, len(m.Atlas().Patches), worst)
				}
			}
		}
	}
}

func TestErrorFallsAtItsRateUnderEveryTerm(t *testing.T) {
	const degree = 3
	smooth := func(x, y float64) (float64, mesh.Point, float64) {
		return 2 + math.Cos(2*x)*math.Sin(3*y), mesh.Point{-2 * math.Sin(2*x) * math.Sin(3*y), 3 * math.Cos(2*x) * math.Cos(3*y)}, 0
	}
	for name, s := range termSets {
		errorOn := func(cells int) float64 {
			return errorOf(t, manufactureTerms(square, s, smooth), uniform(square, cells, degree), nil, smooth)
		}
		if rate := math.Log2(errorOn(6) / errorOn(12)); !(rate > degree+0.5) {
			t.Errorf("%s: rate %.2f", name, rate)
		}
	}
}
