package vpinn_test

import (
	"context"
	"fmt"
	"log"

	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/vpinn"
)

func Example() {
	problem := &vpinn.Problem{ // −εu″ + u′ = 1 with u = 0 at both ends
		Domain:    mesh.Line(0, 1),
		Eps:       1e-8,
		B:         []vpinn.Func{vpinn.Const(1)},
		F:         vpinn.Const(1),
		Elsewhere: []vpinn.Condition{vpinn.Dirichlet(vpinn.Const(0))},
	}
	res, err := vpinn.Solve(context.Background(), problem, nil)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s: u(1 − ε) = %.5f\n", res.Verdict, res.At(1-1e-8))
	// Output: converged: u(1 − ε) = 0.63212
}

func ExampleAssess() {
	problem := &vpinn.Problem{ // −u″ = 2, whose solution is x(1 − x)
		Domain:    mesh.Line(0, 1),
		Eps:       1,
		F:         vpinn.Const(2),
		Elsewhere: []vpinn.Condition{vpinn.Dirichlet(vpinn.Const(0))},
	}
	guess := vpinn.Pointwise(func(x, _ float64) (float64, [2]float64, float64) {
		return 1.001 * x * (1 - x), [2]float64{1.001 * (1 - 2*x)}, -2.002
	})
	a, err := vpinn.Assess(problem, guess, 0)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s: estimate %.1e, L2 error below %.1e (%s)\n", a.Verdict, a.Estimate, a.Bound.L2, a.Bound.Theorem)
	// Output: approximate: estimate 1.0e-03, L2 error below 2.0e-04 (tilted)
}
