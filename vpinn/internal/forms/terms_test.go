package forms

import (
	"fmt"
	"math"
	"testing"

	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/supg"
	"github.com/hpvpinn/hpvpinn/trial"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/equation"
	"github.com/hpvpinn/hpvpinn/vpinn/law"
)

// exponential returns a·exp(px + qy + ru), with its exact derivatives to a depth.
func exponential(a, p, q, r float64, depth int) law.Term {
	t := law.Term{Value: func(s law.State) float64 { return a * math.Exp(p*s.X+q*s.Y+r*s.U) }}
	if a == 0 {
		return law.Term{}
	}
	if depth > 0 {
		t.DX, t.DY, t.DU = new(exponential(a*p, p, q, r, depth-1)), new(exponential(a*q, p, q, r, depth-1)),
			new(exponential(a*r, p, q, r, depth-1))
	}
	return t
}

// withTerms adds each new kind of term to a statement.
var withTerms = map[string]func(s *equation.Statement){
	"variable K":   func(s *equation.Statement) { s.Terms.K = []law.Term{exponential(0.2, 0.5, -0.3, 0, 2)} },
	"no diffusion": func(s *equation.Statement) { s.Eps = 0 },
	"tensor": func(s *equation.Statement) {
		s.Terms.K = []law.Term{exponential(0.2, 0.5, -0.3, 0, 2), law.Const(0.9), exponential(0.1, -1, 0.2, 0, 2)}[:2*len(s.Domain)-1]
	},
	"tensor in u": func(s *equation.Statement) {
		s.Terms.K = []law.Term{exponential(0.9, 0.5, -0.3, 0.1, 2), law.Const(0.2),
			exponential(0.1, -1, 0.2, -0.2, 2)}[:2*len(s.Domain)-1]
	},
	"flux, with a total flux": func(s *equation.Statement) {
		s.Terms.Flux = []law.Term{law.TimesU(func(x, y float64) float64 { return x - y }), exponential(1, 1, -1, 0, 2)}[:len(s.Domain)]
		s.Boundaries[mesh.Right].Conditions[0].Kind = equation.Total
	},
	"flux in u, with a total flux in u": func(s *equation.Statement) {
		s.Terms.Flux = []law.Term{exponential(1, 0.3, 0.2, 0.4, 2), exponential(-1, -0.3, 0.1, 0.2, 2)}[:len(s.Domain)]
		s.Boundaries[mesh.Right].Conditions[0] = equation.Condition{Kind: equation.Total, ValueTerm: exponential(1, 0, 0.1, 0.3, 1)}
	},
	"b, c, f and α in u": func(s *equation.Statement) {
		s.Terms = law.Terms{B: []law.Term{exponential(1, 0.3, 0.2, 0.4, 1), law.Const(1)}[:len(s.Domain)],
			C: exponential(1, 0, 0, 0.2, 1), F: exponential(-1, 1, 0, 0.3, 1)}
		s.Boundaries[mesh.Right].Conditions[0].AlphaTerm = exponential(1, 0, 0, 0.2, 1)
	},
	"cylindrical": func(s *equation.Statement) {
		s.Symmetry, s.Terms.Flux = law.Cylindrical, []law.Term{exponential(1, 0.3, 0.2, 0.4, 2), {}}[:len(s.Domain)]
	},
	"periodic": func(s *equation.Statement) {
		s.Terms.K = []law.Term{exponential(0.2, 0.5, -0.3, 0.1, 2)}
		for side := range s.Boundaries {
			s.Boundaries[side].Conditions[0] = equation.Condition{Kind: equation.Periodic}
		}
	},
}

func TestEverySpaceHasItsDerivativesUnderEveryTerm(t *testing.T) {
	for name, add := range withTerms {
		for dim := 1; dim <= 2; dim++ {
			s := mixedStatement(dim, false)
			add(&s)
			eq := onBox(s)
			for _, design := range smallDesigns(dim) {
				for i, spec := range []Spec{{}, {Tau: supg.Auto{}}, {Tau: supg.Learned{}, DropDiffusion: !eq.DiffusionUsesU()},
					{Points: 30}} {
					t.Run(fmt.Sprint(name, "/", dim, "D/", design, "/", i), func(t *testing.T) {
						o, x := smallObjective(t, eq, design, spec, Discretisation{Quad: 4, Tests: 2})
						checkDerivatives(t, o, x)
					})
				}
			}
		}
	}
}

// The operator is compared with differences of the flux −K∇u + F, on a network.
func TestOperatorIsTheDivergenceOfTheFlux(t *testing.T) {
	const h = 1e-4
	for name, add := range withTerms {
		s := mixedStatement(2, false)
		add(&s)
		eq := onBox(s)
		o, theta := smallObjective(t, eq, trial.MLP{Width: 3, Depth: 2}, Spec{}, Discretisation{Quad: 2})
		f, at := trial.Member{Space: o.space, Theta: theta}, mesh.Grid([]float64{0.3, 1.7}, []float64{1.2, 1.9})
		state := func(x, y float64) (law.State, mesh.Point) {
			u := f.Eval(mesh.Grid([]float64{x}, []float64{y}), trial.Gradients)
			return law.State{X: x, Y: y, U: u.U[0]}, mesh.Point{u.Grad[0][0], u.Grad[1][0]}
		}
		flux := func(x, y float64) mesh.Point {
			s, grad := state(x, y)
			return mesh.Point{eq.Terms[equation.FluxX].At(s),
				eq.Terms[equation.FluxY].At(s)}.Minus(eq.K(s).Times(grad)).Times(eq.Volume(x))
		}
		op, err := eq.OperatorAt(at)
		if err != nil {
			t.Fatal(err)
		}
		got := make([]float64, at.Len())
		op.Apply(got, eq.WithMixed(f.Eval(at, trial.Laplacians), f, at))
		for i := range got {
			x, y := at.XY(i)
			s, grad := state(x, y)
			want := (flux(x+h, y)[0]-flux(x-h, y)[0]+flux(x, y+h)[1]-flux(x, y-h)[1])/(2*h*eq.Volume(x)) +
				eq.Terms[equation.FlowX].At(s)*grad[0] + eq.Terms[equation.FlowY].At(s)*grad[1] +
				eq.Terms[equation.Reaction].At(s)*s.U - eq.Terms[equation.Source].At(s)
			if !(math.Abs(got[i]-want) < 1e-6*(1+math.Abs(want))) {
				t.Errorf("%s at (%v, %v): got %v, want %v", name, x, y, got[i], want)
			}
		}
	}
}
