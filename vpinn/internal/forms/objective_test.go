package forms

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/hpvpinn/hpvpinn/internal/kernel"
	"github.com/hpvpinn/hpvpinn/internal/num"
	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/quad"
	"github.com/hpvpinn/hpvpinn/supg"
	"github.com/hpvpinn/hpvpinn/testfuncs"
	"github.com/hpvpinn/hpvpinn/trial"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/equation"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/survey"
	"github.com/hpvpinn/hpvpinn/vpinn/optim"
)

// mixedStatement has variable coefficients and, unless it is for built-in values, a Robin side.
func mixedStatement(dim int, dirichlet bool) equation.Statement {
	eq := equation.Statement{
		Domain: mesh.Rect(0, 2, 1, 2)[:dim], Eps: 0.3,
		C: func(x, _ float64) float64 { return 1 + x },
		F: func(x, y float64) float64 { return math.Sin(x + 2*y) },
	}
	copy(eq.B[:dim], []equation.Func{func(x, y float64) float64 { return 1 + x*y }, func(x, _ float64) float64 { return 2 - x }})
	for _, side := range eq.Domain.Sides() {
		condition := equation.Condition{Value: func(x, y float64) float64 { return x + y*y }}
		if side == mesh.Right && !dirichlet {
			condition.Kind, condition.Alpha = equation.Robin, func(_, _ float64) float64 { return 2 }
		}
		eq.Boundaries = append(eq.Boundaries, equation.Boundary{Conditions: []equation.Condition{condition}})
	}
	return eq
}

func onBox(s equation.Statement) *equation.Equation {
	eq, err := equation.New(s, mesh.BoxAtlas(s.Domain))
	if err != nil {
		panic(err)
	}
	return eq
}

func mixedEquation(dim int, dirichlet bool) *equation.Equation {
	return onBox(mixedStatement(dim, dirichlet))
}

var surveys = map[*equation.Equation]*survey.Survey{}

// smallObjective assembles a design on two cells per axis, and returns generic parameters for it.
// It builds in the boundary values if they are all Dirichlet data.
func smallObjective(t *testing.T, eq *equation.Equation, design trial.Design, spec Spec, d Discretisation) (*Objective, []float64) {
	t.Helper()
	if surveys[eq] == nil {
		s, err := survey.New(eq, survey.Options{Tol: 1e-6, Threads: 3})
		if surveys[eq] = s; err != nil {
			t.Fatal(err)
		}
	}
	s := surveys[eq]
	sides := eq.Domain.Sides()
	if s.Obstacle(sides) != "" {
		sides = nil
	}
	rng := rand.New(rand.NewPCG(1, 2))
	site := trial.Site{Domain: eq.Domain, Tol: 1e-3, MaxParams: 2000, Rand: rng}
	for _, y := range []float64{1.2, 1.5, 1.8} {
		site.Fronts = append(site.Fronts, trial.Front{At: []float64{y - 0.5, y}[:s.Eq.Dim()],
			Normal: []float64{0.6, -0.8}[:s.Eq.Dim()], Width: 0.2})
	}
	inner, x, err := design.Build(site)
	if err != nil {
		t.Fatal(err)
	}
	var tauModel trial.Space
	if learned, ok := spec.Tau.(supg.Learned); ok && !learned.Shared {
		var more []float64
		if tauModel, more, err = learned.Model(site); err != nil {
			t.Fatal(err)
		}
		x = append(x, more...)
	}
	for i := range x {
		x[i] += 0.05 * rng.NormFloat64()
	}
	d.Cells = eq.Atlas.Patches[0].Cells(mesh.Tensor([]mesh.Edges{{0, 0.7, 2}, {1, 1.6, 2}}[:s.Eq.Dim()]...))
	o, err := NewObjective(s, spec, &trial.Framed{Frame: s.Frame(sides, nil), Inner: inner}, tauModel, d, rng)
	if err != nil {
		t.Fatal(err)
	}
	return o, x
}

// evaluate returns the residuals, the Jacobian (a row per parameter) and the pullback of cos(i).
func evaluate(o *Objective, x []float64) (r []float64, jacobian kernel.Matrix, pulled []float64) {
	offsets, w := o.Blocks(), o.NewWorker()
	rows := offsets[len(o.blocks)]
	r, jacobian, pulled = make([]float64, rows), kernel.NewMatrix(len(x), rows), make([]float64, len(x))
	w.Load(x)
	for b := range o.blocks {
		w.Residual(r[offsets[b]:offsets[b+1]], b)
		w.Jacobian(jacobian.Slice(0, len(x), offsets[b], offsets[b+1]))
		w.Pullback(pulled, cosines(rows)[offsets[b]:offsets[b+1]])
	}
	return r, jacobian, pulled
}

func cosines(n int) []float64 {
	v := make([]float64, n)
	for i := range v {
		v[i] = math.Cos(float64(i))
	}
	return v
}

func checkDerivatives(t *testing.T, o *Objective, x []float64) {
	t.Helper()
	steps, rounding := []float64{1e-6}, 1e-11
	if o.assembler.eq.IsTensor { // the rows hold differences themselves, with five digits fewer
		steps, rounding = []float64{1e-6, 3e-6, 1e-5, 3e-5}, 1e-9
	}
	r, jacobian, pulled := evaluate(o, x)
	direction, got, want := cosines(len(x)), make([]float64, len(r)), make([]float64, len(x))
	kernel.TMulVec(got, jacobian, direction)
	misses := slices.Repeat([]float64{math.Inf(1)}, len(r))
	for _, h := range steps {
		var moved [2][]float64
		for i, sign := range []float64{1, -1} {
			y := slices.Clone(x)
			kernel.Axpy(y, sign*h, direction)
			moved[i], _, _ = evaluate(o, y)
		}
		for i := range misses {
			misses[i] = min(misses[i], math.Abs(got[i]-(moved[0][i]-moved[1][i])/(2*h)))
		}
	}
	if !(num.Largest(misses) < 1e-6*num.Largest(got)) {
		t.Errorf("the Jacobian is %.1e from differences, of %.1e", num.Largest(misses), num.Largest(got))
	}
	kernel.MulVec(want, jacobian, cosines(len(r)))
	if kernel.Axpy(pulled, -1, want); !(num.Largest(pulled) < rounding*num.Largest(want)) {
		t.Errorf("the pullback is %.1e from the Jacobian's, of %.1e", num.Largest(pulled), num.Largest(want))
	}
}

func smallDesigns(dim int) []trial.Design {
	designs := []trial.Design{trial.Product{}, trial.Fourier{Width: 3, Depth: 1}, trial.KAN{Width: 3, Depth: 1}}
	for _, a := range append(trial.Activations(), "a*sin(z);a=1") {
		designs = append(designs, trial.Ridge{Activation: a, Width: 4}, trial.MLP{Activation: a, Width: 3, Depth: 2})
	}
	if dim == 2 {
		designs = append(designs, trial.Curved{})
	}
	return designs
}

var everyForm = []Spec{
	{}, {Tau: supg.None{}}, {Tau: supg.Constant(0.05)}, {Tau: supg.Auto{}, Family: testfuncs.Chebyshev},
	{Tau: supg.Learned{}}, {Tau: supg.Learned{}, DropDiffusion: true},
}

func TestEveryPairingHasItsDerivatives(t *testing.T) {
	for dim := 1; dim <= 2; dim++ {
		type pairing struct {
			design trial.Design
			spec   Spec
		}
		var pairings []pairing
		for _, design := range smallDesigns(dim) {
			for _, form := range everyForm {
				pairings = append(pairings, pairing{design, form})
			}
			pairings = append(pairings, pairing{design, Spec{Points: 50, Unscaled: true, Limited: true, Crosswind: dim == 2}},
				pairing{design, Spec{Tau: supg.Auto{}, Crosswind: dim == 2}})
		}
		for _, drop := range []bool{false, true} {
			pairings = append(pairings, pairing{trial.MLP{Width: 3, Depth: 2, Aux: true},
				Spec{Tau: supg.Learned{Shared: true}, DropDiffusion: drop}})
		}
		for _, hard := range []bool{true, false} {
			eq := mixedEquation(dim, hard) // surveyed once
			for i, p := range pairings {
				t.Run(fmt.Sprint(dim, "D/", p.design, "/", i), func(t *testing.T) {
					o, x := smallObjective(t, eq, p.design, p.spec, Discretisation{Quad: 4, Tests: 2})
					checkDerivatives(t, o, x)
				})
			}
		}
	}
}

func TestEveryPairingLowersItsLoss(t *testing.T) {
	s := mixedStatement(2, false)
	s.F = func(x, y float64) float64 { return math.Tanh(30 * (x - y + 0.5)) } // a front, for the curved space
	p := onBox(s)
	for _, design := range smallDesigns(2) {
		for _, form := range everyForm {
			for _, method := range []optim.Method{optim.LM{}, optim.Adam{}, optim.LBFGS{}, optim.AdamLBFGS{}} {
				o, x := smallObjective(t, p, design, form, Discretisation{Quad: 4, Tests: 3})
				r, _, _ := evaluate(o, x)
				res := method.Minimize(t.Context(), o, x, optim.Options{Iters: 3, Linear: o.Linear(), StepScale: o.StepScale})
				if !(res.Loss < kernel.Dot(r, r)) {
					t.Errorf("%v, %+v, %v: from %v to %v", design, form, method, kernel.Dot(r, r), res.Loss)
				}
			}
		}
	}
}

// The rows are compared with ∫ ε∇u·∇v + (b·∇u + cu − f)v + τ(Lu − f) b·∇v, written out.
func TestWeakRowsEqualTheirFormula(t *testing.T) {
	const points, tests = 24, 3
	p, cell := mixedEquation(2, true), mesh.Rect(0, 0.7, 1, 1.6)
	rule := quad.Gauss(points)
	table := testfuncs.Legendre.Tabulate(tests, rule.Nodes)
	at, weights := rule.Cell(cell)
	var firstRows []float64
	for _, form := range []Spec{{Tau: supg.None{}}, {Tau: supg.Constant(0.2)}, {Tau: supg.Auto{}},
		{Tau: supg.Constant(0.2), DropDiffusion: true}} {
		form.Unscaled = true
		o, x := smallObjective(t, p, trial.MLP{Width: 3, Depth: 2}, form, Discretisation{Quad: points, Tests: tests})
		rows, _, _ := evaluate(o, x)
		u, evaluator := trial.NewJet(2, at.Len(), trial.Laplacians), o.space.NewEvaluator()
		evaluator.Load(x)
		evaluator.Eval(u, at)
		for test := range tests * tests {
			want, n, m := 0.0, test/tests, test%tests
			for k, w := range weights {
				x, y := at.XY(k)
				i, j, b := k/points, k%points, []float64{p.B[0](x, y), p.B[1](x, y)}
				v, vx, vy := table.Value[n][i]*table.Value[m][j], table.Slope[n][i]*table.Value[m][j]*2/0.7,
					table.Value[n][i]*table.Slope[m][j]*2/0.6
				reduced := b[0]*u.Grad[0][k] + b[1]*u.Grad[1][k] + p.C(x, y)*u.U[k] - p.F(x, y)
				strong := reduced
				if !form.DropDiffusion {
					strong -= p.BaseEps * u.Lap[k]
				}
				tau := form.Tau.Tau(supg.Local{Eps: p.BaseEps, B: b, H: []float64{0.7, 0.6}, Tests: tests})
				want += w * (p.BaseEps*(u.Grad[0][k]*vx+u.Grad[1][k]*vy) + reduced*v + tau*strong*(b[0]*vx+b[1]*vy))
			}
			if got := rows[test] * tests; math.Abs(got-want) > 1e-10 {
				t.Errorf("%+v, test %d: got %v, want %v", form, test, got, want)
			}
		}
		if slices.ContainsFunc(firstRows, func(r float64) bool { return math.Abs(r-rows[0]) < 1e-5 }) {
			t.Errorf("%+v does not change the residual", form)
		}
		firstRows = append(firstRows, rows[0])
	}
}

func TestLossRootsSquareToTheirFormulas(t *testing.T) {
	for _, r := range []float64{-2, -0.3, 0, 0.1, 0.9} {
		limited, crosswind, s := 1.0, math.Sqrt(math.Abs(r)), r*r/0.1
		if s <= 1 {
			limited = s*s*s*s/2 - s*s*s - s*s/2 + 2*s
		}
		if a := math.Abs(r); a < 1 {
			crosswind = (5*a*a - 3*a*a*a) / 2
		}
		l, _ := limitedRoot(r, 0.1)
		c, _ := crosswindRoot(r)
		if math.Abs(l*l-limited) > 1e-14 || math.Abs(c*c-crosswind) > 1e-14 {
			t.Errorf("at %v: %v and %v, want %v and %v", r, l*l, c*c, limited, crosswind)
		}
	}
}

// sized is a product design with given degrees.
type sized struct {
	trial.Product
	degrees [2]int
}

func (s sized) Build(site trial.Site) (trial.Space, []float64, error) {
	var axes []map[string]any
	for k, degree := range s.degrees {
		axes = append(axes, map[string]any{"span": site.Domain[k], "degree": degree, "mix": cosines((degree + 1) * (degree + 1))})
	}
	fields, _ := json.Marshal(map[string]any{"axes": axes})
	space, err := trial.Decode("product", fields, 2)
	return space, make([]float64, (s.degrees[0]+1)*(s.degrees[1]+1)), err
}

func TestStripGramEqualsThePlainOne(t *testing.T) {
	for _, degrees := range [][2]int{{17, 3}, {3, 17}} {
		for _, spec := range []Spec{{Tau: supg.Auto{}}, {}} {
			o, x := smallObjective(t, mixedEquation(2, spec.Tau != nil), sized{degrees: degrees}, spec,
				Discretisation{Quad: 3, Tests: 2})
			_, jacobian, _ := evaluate(o, x)
			got := kernel.NewMatrix(len(x), len(x))
			order := o.FastGram()(t.Context(), got)
			for i, p := range order {
				for j, q := range order[:i+1] {
					want := kernel.Dot(jacobian.Row(p), jacobian.Row(q))
					if math.Abs(got.At(i, j)-want) > 1e-12*math.Sqrt(got.At(i, i)*got.At(j, j)) {
						t.Fatalf("degrees %v: element (%d, %d) is %v, want %v", degrees, i, j, got.At(i, j), want)
					}
				}
			}
		}
	}
}
