package trial_test

import (
	"fmt"
	"log"
	"math"
	"math/rand/v2"

	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/trial"
)

// Build a network with one hidden layer, evaluate it, and check its derivatives.
func ExampleMLP() {
	design := trial.MLP{Activation: trial.ICauchy, Depth: 1}
	space, theta, err := design.Build(trial.Site{Domain: mesh.Rect(0, 1, 0, 1), Rand: rand.New(rand.NewPCG(0, 0))})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(design, "has", space.Params(), "parameters")

	points := mesh.Grid([]float64{0.25, 0.75}, []float64{0.25, 0.75})
	jet := trial.NewJet(2, points.Len(), trial.Laplacians)
	evaluator := space.NewEvaluator()
	evaluator.Load(theta)
	evaluator.Eval(jet, points)
	fmt.Printf("u = %.3f, Δu = %.3f\n", jet.U[0], jet.Lap[0])
	fmt.Println("faults:", trial.Check(space, theta, points))
	// Output:
	// mlp:icauchy has 841 parameters
	// u = -0.220, Δu = 1.868
	// faults: <nil>
}

// Make a linear space from formulas on the unit box, here the sines that vanish at both ends, and check their derivatives.
func ExampleCustom() {
	design := trial.Custom{Name: "sines", Width: 4, Basis: func(phi []trial.Local, x []float64) {
		for p := range phi {
			k := math.Pi * float64(p+1)
			sin, cos := math.Sincos(k * x[0])
			phi[p] = trial.Local{U: sin, First: [2]float64{k * cos}, Second: [2]float64{-k * k * sin}}
		}
	}}
	space, theta, err := design.Build(trial.Site{Domain: mesh.Line(0, 2)})
	if err != nil {
		log.Fatal(err)
	}
	theta[0] = 1 // u = sin(πx/2)

	points := mesh.Scatter([]float64{0.3, 1})
	jet := trial.Member{Space: space, Theta: theta}.Eval(points, trial.Laplacians)
	fmt.Printf("u(1) = %.3f, u″(1) = %.3f\n", jet.U[1], jet.Lap[1])
	fmt.Println("faults:", trial.Check(space, theta, points))
	// Output:
	// u(1) = 1.000, u″(1) = -2.467
	// faults: <nil>
}
