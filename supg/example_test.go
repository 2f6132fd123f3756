package supg_test

import (
	"fmt"

	"github.com/hpvpinn/hpvpinn/supg"
)

// With one test function, τ goes from h²/(12ε) to h/(2|b|) as the diffusion vanishes.
func ExampleAuto() {
	for _, eps := range []float64{1, 1e-8} {
		at := supg.Local{Eps: eps, B: []float64{1, 0}, H: []float64{0.1, 0.1}, Tests: 1}
		fmt.Printf("ε = %g: τ = %.3g\n", eps, supg.Auto{}.Tau(at))
	}
	// Output:
	// ε = 1: τ = 0.000833
	// ε = 1e-08: τ = 0.05
}
