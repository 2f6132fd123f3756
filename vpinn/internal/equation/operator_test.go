package equation

import (
	"fmt"
	"math"
	"testing"

	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/trial"
	"github.com/hpvpinn/hpvpinn/vpinn/law"
)

// wave is u = a·exp(0.3x)·sin(1 + y), with its exact derivatives.
type wave struct{ a float64 }

func (w wave) at(x, y float64) (u float64, grad mesh.Point) {
	e := w.a * math.Exp(0.3*x)
	sin, cos := math.Sincos(1 + y)
	return e * sin, mesh.Point{0.3 * e * sin, e * cos}
}

func (w wave) Eval(at mesh.Points, order trial.Order) *trial.Jet {
	jet := trial.NewJet(2, at.Len(), order)
	for i := range jet.U {
		u, grad := w.at(at.XY(i))
		jet.U[i] = u
		for k := range jet.Grad {
			jet.Grad[k][i] = grad[k]
		}
		if jet.Lap != nil {
			jet.Lap[i] = (0.09 - 1) * u
		}
	}
	return jet
}

// everyTerm has a tensor K, and u in every term. None of them brings its derivatives.
func everyTerm() Statement {
	term := func(a, b float64) law.Term {
		return law.Nonlinear(func(x, y, u float64) float64 { return a + b*math.Sin(x+2*y+u) })
	}
	return Statement{Domain: mesh.Rect(1, 2, 0, 1), Eps: 0.2, Terms: law.Terms{
		K:    []law.Term{term(1, 0.3), term(2, 0.5), term(0.1, 0.2)},
		B:    []law.Term{term(1, 1), term(-1, 0.5)},
		Flux: []law.Term{term(0, 0.7), term(1, -0.4)},
		C:    term(2, 1),
		F:    term(-1, 3),
	}}
}

// totalFlux returns −K∇u + F and K of everyTerm, written out.
func totalFlux(s Statement, w wave, x, y float64) (flux mesh.Point, k Tensor) {
	u, grad := w.at(x, y)
	at := law.State{X: x, Y: y, U: u}
	k = Tensor{s.Eps + s.Terms.K[0].At(at), s.Eps + s.Terms.K[1].At(at), s.Terms.K[2].At(at)}
	return mesh.Point{s.Terms.Flux[0].At(at), s.Terms.Flux[1].At(at)}.Minus(k.Times(grad)), k
}

func valueOf(op Operator, u *trial.Jet) float64 {
	values := make([]float64, len(op.RHS))
	op.Apply(values, u)
	return values[0]
}

func TestTheOperatorIsTheDivergenceOfTheFlux(t *testing.T) {
	const x, y, h = 1.4, 0.3, 1e-5
	w, at := wave{0.8}, mesh.Scatter([]float64{x}, []float64{y})
	for _, symmetry := range []law.Symmetry{law.Planar, law.Cylindrical} {
		s := everyTerm()
		s.Symmetry = symmetry
		flux := func(x, y float64) mesh.Point {
			q, _ := totalFlux(s, w, x, y)
			return q
		}
		u, grad := w.at(x, y)
		state := law.State{X: x, Y: y, U: u}
		want := (flux(x+h, y)[0]-flux(x-h, y)[0]+flux(x, y+h)[1]-flux(x, y-h)[1])/(2*h) + float64(symmetry)*flux(x, y)[0]/x
		want += s.Terms.B[0].At(state)*grad[0] + s.Terms.B[1].At(state)*grad[1] + s.Terms.C.At(state)*u - s.Terms.F.At(state)
		eq := onBox(t, s)
		op, err := eq.OperatorAt(at)
		if err != nil {
			t.Fatal(err)
		}
		wantNear(t, "Lu − f", valueOf(op, eq.WithMixed(w.Eval(at, trial.Laplacians), w, at)), want, 1e-7)
	}
}

func TestTheTangentIsTheDerivativeOfTheOperator(t *testing.T) {
	const a, h = 0.8, 1e-3
	eq, at := onBox(t, everyTerm()), mesh.Scatter([]float64{1.4}, []float64{0.3})
	op, err := eq.OperatorAt(at)
	if err != nil {
		t.Fatal(err)
	}
	jet := func(a float64) *trial.Jet { return eq.WithMixed(wave{a}.Eval(at, trial.Laplacians), wave{a}, at) }
	tangent := op.Tangent(new(Operator), jet(a))
	slope := (valueOf(op, jet(a+h)) - valueOf(op, jet(a-h))) / (2 * h)
	wantNear(t, "the slope", valueOf(tangent, jet(a+1))-valueOf(tangent, jet(a)), slope, 1e-4)
}

// A new kind of condition belongs in this table.
func TestEachConditionEqualsItsFormula(t *testing.T) {
	const x, y, alpha, g = 2, 0.3, 1.5, 0.7
	s, w, n := everyTerm(), wave{0.8}, mesh.Point{1, 0}
	u, grad := w.at(x, y)
	flux, k := totalFlux(s, w, x, y)
	for kind, want := range map[ConditionKind]float64{
		Dirichlet: u - g,
		Robin:     n.Dot(k.Times(grad))/k.Along(n) + alpha*u - g,
		Total:     (alpha*u + g - flux.Dot(n)) / k.Along(n),
	} {
		eq := onBox(t, s, []Condition{{}}, []Condition{{Kind: kind, Alpha: constant(alpha), Value: constant(g)}})
		eq = eq.About(constant(u))
		at, op, err := eq.ConditionOn(eq.Atlas.Patches[0], mesh.Right, []float64{y})
		if err != nil {
			t.Fatal(err)
		}
		wantNear(t, fmt.Sprint("condition ", kind), valueOf(op, w.Eval(at, trial.Gradients)), want, 1e-11)
	}
}

// In the plane of x and y = Stretch·t, ∂u/∂t is Stretch·∂u/∂y and nothing diffuses along y.
func TestSpaceTimeIsTheUnsteadyEquation(t *testing.T) {
	const eps, x, y = 0.2, 0.4, 0.6
	source := law.Unsteady(func(x, _, t float64) float64 { return x * t })
	eq := onBox(t, Statement{
		Domain: mesh.Line(0, 1), Eps: eps, B: [2]Func{constant(3)}, Terms: law.Terms{F: source},
		Time: mesh.Interval{Max: 0.25}, Initial: constant(0),
	})
	if eq.Stretch != 4 || !eq.Sides[mesh.Bottom][0].IsFixed() || eq.Sides[mesh.Top][0].Kind != Open {
		t.Fatalf("the stretch is %v, and the sides are %v", eq.Stretch, eq.Sides)
	}
	w, at := wave{1}, mesh.Scatter([]float64{x}, []float64{y})
	op, err := eq.OperatorAt(at)
	if err != nil {
		t.Fatal(err)
	}
	u, grad := w.at(x, y)
	want := 4*grad[1] - eps*0.09*u + 3*grad[0] - x*y/4
	wantNear(t, "∂u/∂t + Lu − f", valueOf(op, eq.WithMixed(w.Eval(at, trial.Laplacians), w, at)), want, 1e-8)
}

func TestADifferenceInUIsOneSidedWhereATermEnds(t *testing.T) {
	ending := law.Nonlinear(func(_, _, u float64) float64 { return 3*u + math.Pow(u, 2.5) })
	derivative := new(Law).inU(ending)
	wantNear(t, "at the end", derivative.At(law.State{}), 3, 1e-9)
	wantNear(t, "inside", derivative.At(law.State{U: 4}), 23, 1e-9)
}
