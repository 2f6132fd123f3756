package forms

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/hpvpinn/hpvpinn/internal/kernel"
	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/mesh/patches"
	"github.com/hpvpinn/hpvpinn/quad"
	"github.com/hpvpinn/hpvpinn/supg"
	"github.com/hpvpinn/hpvpinn/testfuncs"
	"github.com/hpvpinn/hpvpinn/trial"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/equation"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/survey"
)

// annulusObjective assembles a small network on the patches of an annulus, with a Robin condition on its hole.
func annulusObjective(t *testing.T, spec Spec, d Discretisation) (*Objective, []float64) {
	t.Helper()
	must := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	shape, err := mesh.NewShape(mesh.Circle(mesh.Point{1, 1}, 1), mesh.Circle(mesh.Point{1.1, 1}, 0.4).Named("hole"))
	must(err)
	atlas, err := patches.Divide(shape, nil, nil)
	must(err)
	statement := mixedStatement(2, false)
	statement.Domain, statement.Shape = shape.Bounds(), shape
	eq, err := equation.New(statement, atlas)
	must(err)
	d.Cells = mesh.NewTree(atlas).Cells()
	s, err := survey.OnCells(eq, d.Cells, nil, survey.Options{Tol: 1e-6, Threads: 2})
	must(err)
	rng := rand.New(rand.NewPCG(1, 2))
	inner, x, err := trial.MLP{Width: 3, Depth: 2}.Build(trial.Site{Domain: eq.Domain, Rand: rng})
	must(err)
	o, err := NewObjective(s, spec, &trial.Framed{Frame: s.Frame(nil, nil), Inner: inner}, nil, d, rng)
	must(err)
	return o, x
}

func TestMappedRowsHaveTheirDerivatives(t *testing.T) {
	for _, spec := range []Spec{{}, {Tau: supg.Auto{}, Crosswind: true}, {Tau: supg.Constant(0.1), DropDiffusion: true},
		{Points: 200, BoundaryPoints: 40}} {
		o, x := annulusObjective(t, spec, Discretisation{Quad: 4, Tests: 2})
		checkDerivatives(t, o, x)
	}
}

// Integration by parts makes the two weak forms equal only if the cell's map is right in both.
func TestWeakRowsOnCurvedCellsEqualTheirFormula(t *testing.T) {
	const points, tests, tau = 24, 3, 0.2
	rule := quad.Gauss(points)
	table := testfuncs.Legendre.Tabulate(tests, rule.Nodes)
	for _, drop := range []bool{false, true} {
		o, x := annulusObjective(t, Spec{Tau: supg.Constant(tau), DropDiffusion: drop, Unscaled: true},
			Discretisation{Quad: points, Tests: tests})
		rows, _, _ := evaluate(o, x)
		eq := o.assembler.eq
		for c, cell := range o.assembler.d.Cells {
			at, weights, derivatives := rule.Mapped(cell)
			u := trial.Member{Space: o.space, Theta: x}.Eval(at, trial.Laplacians)
			for test := range tests * tests {
				want, n, m := 0.0, test/tests, test%tests
				for k, w := range weights {
					x, y := at.XY(k)
					i, j, g := k/points, k%points, derivatives[k].Gradients()
					v, gradV := table.Value[n][i]*table.Value[m][j],
						g[0].Times(table.Slope[n][i]*table.Value[m][j]).Plus(g[1].Times(table.Value[n][i]*table.Slope[m][j]))
					b, gradU := eq.Flow(mesh.Point{x, y}), mesh.Point{u.Grad[0][k], u.Grad[1][k]}
					reduced := b.Dot(gradU) + eq.C(x, y)*u.U[k] - eq.F(x, y)
					strong := reduced
					if !drop {
						strong -= eq.BaseEps * u.Lap[k]
					}
					want += w * (eq.BaseEps*gradU.Dot(gradV) + reduced*v + tau*strong*b.Dot(gradV))
				}
				if got := rows[c*tests*tests+test] * tests; !(math.Abs(got-want) < 1e-9) {
					t.Errorf("cell %d, test %d, without Δu %v: got %v, want %v", c, test, drop, got, want)
				}
			}
		}
	}
}

func TestRandomPointsFillAShape(t *testing.T) {
	const count = 4000
	o, _ := annulusObjective(t, Spec{Points: count}, Discretisation{})
	var radii []float64
	for _, b := range o.blocks {
		for at, i := b.points(), 0; i < at.Len() && len(radii) < count; i++ {
			x, y := at.XY(i)
			if radii = append(radii, math.Hypot(x-1, y-1)); math.Hypot(x-1, y-1) > 1 || math.Hypot(x-1.1, y-1) < 0.4 {
				t.Fatalf("(%v, %v) is outside", x, y)
			}
		}
	}
	want := (0.5 - 0.16*(0.08+0.01)) / 0.84 // the mean of r² over the annulus
	if got := kernel.Dot(radii, radii) / count; math.Abs(got-want) > 0.015 {
		t.Errorf("the mean of r² is %v, want %v", got, want)
	}
}
