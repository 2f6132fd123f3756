package forms

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/quad"
	"github.com/hpvpinn/hpvpinn/supg"
	"github.com/hpvpinn/hpvpinn/testfuncs"
	"github.com/hpvpinn/hpvpinn/trial"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/equation"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/survey"
	"github.com/hpvpinn/hpvpinn/vpinn/law"
)

var bothForms = []Spec{{}, {Tau: supg.Auto{}}}

func unsteadyStatement(dirichlet bool) equation.Statement {
	s := mixedStatement(2, dirichlet)
	s.Time, s.Initial = mesh.Interval{Min: 1, Max: 1.5}, func(x, y float64) float64 { return x + y*y }
	return s
}

// posedOnPrisms returns a statement on two cells and two stretches of time.
func posedOnPrisms(t *testing.T, s equation.Statement) (*Unsteady, Prisms) {
	t.Helper()
	eq := onBox(s)
	prisms := NewPrisms(eq.Atlas.Patches[0].Cells(mesh.Tensor(mesh.Edges{0, 0.7, 2}, mesh.Edges{1, 2})), mesh.Edges{1, 1.2, 1.5})
	found, err := survey.InTime(eq, prisms.At(s.Time.Min), survey.Options{Tol: 1e-3, Threads: 1})
	if err == nil {
		found, err = found.ScaledOn(prisms.At)
	}
	if err != nil {
		t.Fatal(err)
	}
	return NewUnsteady(found), prisms
}

func networkIn(t *testing.T, frame trial.Frame, design trial.Design) (*trial.Framed, []float64) {
	t.Helper()
	inner, theta, err := design.Build(trial.Site{Domain: frame.Domain, Rand: rand.New(rand.NewPCG(1, 2))})
	if err != nil {
		t.Fatal(err)
	}
	return &trial.Framed{Frame: frame, Inner: inner}, theta
}

func objectiveOn(t *testing.T, u *Unsteady, spec Spec, space *trial.Framed, prisms Prisms, points int) *Objective {
	t.Helper()
	o, err := u.Objective(spec, space, prisms, points, 2)
	if err != nil {
		t.Fatal(err)
	}
	return o
}

func TestEveryNetworkInTimeHasItsDerivativesUnderEveryTerm(t *testing.T) {
	check := func(name string, s equation.Statement, sides []mesh.Side) {
		u, prisms := posedOnPrisms(t, s)
		for _, design := range []trial.Design{trial.MLP{Width: 3, Depth: 2}, trial.Fourier{Width: 3, Depth: 1},
			trial.KAN{Width: 3, Depth: 1}} {
			for i, spec := range bothForms {
				t.Run(fmt.Sprint(name, "/", design, "/", i), func(t *testing.T) {
					space, theta := networkIn(t, u.survey.Frame(sides, nil), design)
					checkDerivatives(t, objectiveOn(t, u, spec, space, prisms, 3), theta)
				})
			}
		}
	}
	check("built in", unsteadyStatement(true), []mesh.Side{mesh.Left, mesh.Right, mesh.Top})
	for name, add := range withTerms {
		s := unsteadyStatement(false)
		add(&s)
		check(name, s, nil)
	}
}

// The data is made from the values of a network alone, by differences, so that network is the solution.
func TestTheRowsOfTheSolutionVanishInTime(t *testing.T) {
	const h = 1e-4
	s := unsteadyStatement(true)
	space, theta := networkIn(t, trial.Frame{Domain: append(slices.Clone(s.Domain), s.Time), Scale: 5}, trial.MLP{Width: 3, Depth: 1})
	evaluator, value := space.NewEvaluator(), trial.NewJet(3, 1, trial.Values) // the survey has one thread
	evaluator.Load(theta)
	u := func(x, y, t float64) float64 {
		evaluator.Eval(value, mesh.Scatter([]float64{x}, []float64{y}, []float64{t}))
		return value.U[0]
	}
	s.F, s.Initial = nil, func(x, y float64) float64 { return u(x, y, s.Time.Min) }
	s.Terms.F = law.Unsteady(func(x, y, t float64) float64 {
		here, east, west, north, south := u(x, y, t), u(x+h, y, t), u(x-h, y, t), u(x, y+h, t), u(x, y-h, t)
		transport := (u(x, y, t+h) - u(x, y, t-h) + s.B[0](x, y)*(east-west) + s.B[1](x, y)*(north-south)) / (2 * h)
		return transport - s.Eps*(east+west+north+south-4*here)/(h*h) + s.C(x, y)*here
	})
	for side := range s.Boundaries {
		s.Boundaries[side].Conditions[0] = equation.Condition{ValueTerm: law.Unsteady(u)}
	}
	posed, prisms := posedOnPrisms(t, s)
	for _, spec := range bothForms {
		o := objectiveOn(t, posed, spec, space, prisms, 3)
		wrong := slices.Clone(theta)
		wrong[0] += 0.1
		if right, other := o.Loss(theta), o.Loss(wrong); !(right < 1e-10*other) {
			t.Errorf("%+v: the loss is %.1e at the solution, and %.1e beside it", spec, right, other)
		}
	}
}

// The rows are compared with ∫∫ ε∇u·∇v + (∂u/∂t + b·∇u + cu − f)v + τ(∂u/∂t + Lu − f)(∂v/∂t + b·∇v), written out.
func TestWeakRowsInTimeEqualTheirFormula(t *testing.T) {
	const points, tests, tau, duration = 28, 2, 0.2, 0.2
	s := unsteadyStatement(true)
	posed, prisms := posedOnPrisms(t, s)
	space, theta := networkIn(t, posed.survey.Frame(nil, nil), trial.MLP{Width: 3, Depth: 2})
	rows, _, _ := evaluate(objectiveOn(t, posed, Spec{Tau: supg.Constant(tau), Unscaled: true}, space, prisms[:1], points), theta)
	rule := quad.Gauss(points)
	table := testfuncs.Legendre.Tabulate(tests, rule.Nodes)
	plane, areas := rule.Cell(prisms[0].Box)
	for test := range tests * tests * tests {
		want, l, n, m := 0.0, test/tests/tests, test/tests%tests, test%tests
		for step, node := range rule.Nodes {
			u := trial.Member{Space: space, Theta: theta}.Eval(during(plane, prisms[0].Time.At(node)), trial.Laplacians)
			w, wt := []float64{1, node}[l], []float64{0, 2 / duration}[l]
			for k, area := range areas {
				x, y := plane.XY(k)
				i, j, bx, by := k/points, k%points, s.B[0](x, y), s.B[1](x, y)
				v, vx, vy := table.Value[n][i]*table.Value[m][j], table.Slope[n][i]*table.Value[m][j]*2/0.7,
					table.Value[n][i]*table.Slope[m][j]*2
				reduced := u.Grad[2][k] + bx*u.Grad[0][k] + by*u.Grad[1][k] + s.C(x, y)*u.U[k] - s.F(x, y)
				galerkin := w * (s.Eps*(u.Grad[0][k]*vx+u.Grad[1][k]*vy) + reduced*v)
				want += area * rule.Weights[step] * duration / 2 * (galerkin + tau*(reduced-s.Eps*u.Lap[k])*(wt*v+w*(bx*vx+by*vy)))
			}
		}
		if got := rows[test] * math.Sqrt(tests*tests*tests); !(math.Abs(got-want) < 1e-9) {
			t.Errorf("test %d: got %v, want %v", test, got, want)
		}
	}
}

func TestPrismsFollowTheDataAndStillTile(t *testing.T) {
	s, bump := unsteadyStatement(true), mesh.Point{1.3, 1.4}
	s.Initial = func(x, y float64) float64 {
		return x + y*y + 5*math.Exp(-math.Pow(bump.Distance(mesh.Point{x, y})/0.1, 2))
	}
	posed, coarse := posedOnPrisms(t, s)
	prisms, err := posed.RefineToData(coarse, Refinement{Points: 6, Most: 60, Enough: 0.01})
	if err != nil {
		t.Fatal(err)
	}
	for _, instant := range []float64{1, 1.2, 1.37, 1.5} {
		area, atBump := 0.0, 0.0
		for _, cell := range prisms.At(instant) {
			own := cell.Box[0].Len() * cell.Box[1].Len()
			if area += own; math.Abs(cell.Ref(bump)[0]) <= 1 && math.Abs(cell.Ref(bump)[1]) <= 1 {
				atBump = own
			}
		}
		if math.Abs(area-2) > 1e-12 || instant == 1 && atBump > 0.1 {
			t.Errorf("at t = %v the cells cover %v, and that of the bump %v", instant, area, atBump)
		}
	}
}
