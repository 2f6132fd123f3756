package testfuncs_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/hpvpinn/hpvpinn/internal/kernel"
	"github.com/hpvpinn/hpvpinn/quad"
	"github.com/hpvpinn/hpvpinn/testfuncs"
)

func Example() {
	table := testfuncs.Legendre.Tabulate(2, []float64{0.5})
	fmt.Printf("%.4g\n", table.Value)
	// Output: [[-1.125] [-0.9375]]
}

func TestPolynomialsSolveTheirEquations(t *testing.T) {
	p, dp, ddp := make([]float64, 12), make([]float64, 12), make([]float64, 12)
	for _, x := range []float64{-0.9, 0.3, 1} {
		testfuncs.Chebyshev.Polynomials(p, dp, ddp, x)
		for i := range p {
			n := float64(i)
			if math.Abs(p[i]-math.Cos(n*math.Acos(x))) > 1e-13 || math.Abs((1-x*x)*ddp[i]-x*dp[i]+n*n*p[i]) > 1e-11 {
				t.Errorf("T%d(%v) = %v, %v, %v", i, x, p[i], dp[i], ddp[i])
			}
		}
		testfuncs.Legendre.Polynomials(p, dp, ddp, x)
		for i := range p {
			n := float64(i)
			if math.Abs((1-x*x)*ddp[i]-2*x*dp[i]+n*(n+1)*p[i]) > 1e-11 || x == 1 && math.Abs(p[i]-1) > 1e-14 {
				t.Errorf("P%d(%v) = %v, %v, %v", i, x, p[i], dp[i], ddp[i])
			}
		}
	}
}

func TestTestFunctionsVanishAtTheEndsAndHaveTheirSlopes(t *testing.T) {
	const h = 1e-6
	for _, family := range []testfuncs.Family{testfuncs.Legendre, testfuncs.Chebyshev} {
		table := family.Tabulate(8, []float64{-1, 1, 0.4 - h, 0.4, 0.4 + h})
		for n, v := range table.Value {
			if math.Abs(v[0])+math.Abs(v[1]) > 1e-14 || math.Abs((v[4]-v[2])/(2*h)-table.Slope[n][3]) > 1e-7 {
				t.Errorf("%v %d: values %v, slope %v", family, n+1, v, table.Slope[n][3])
			}
		}
	}
}

func TestContractionByAxesEqualsTheDenseMatricesAndSpreadIsItsTranspose(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	random := func(n int) []float64 {
		v := make([]float64, n)
		for i := range v {
			v[i] = rng.NormFloat64()
		}
		return v
	}
	for dim := 1; dim <= 2; dim++ {
		tensor := testfuncs.NewTensor(testfuncs.Chebyshev, 3, quad.Gauss(5), dim)
		var field, spread [][]float64
		var scratch []float64
		got, want, part := random(tensor.Tests()), make([]float64, tensor.Tests()), random(tensor.Tests())
		for _, dense := range tensor.Dense {
			field, spread = append(field, random(dense.Rows)), append(spread, random(dense.Rows))
			kernel.TMulVec(part, dense, field[len(field)-1])
			kernel.Axpy(want, 1, part)
		}
		tensor.Contract(got, field, &scratch)
		weights, pairing := random(len(got)), 0.0
		tensor.Spread(spread, weights, &scratch)
		for c := range field {
			pairing += kernel.Dot(spread[c], field[c])
		}
		if math.Abs(pairing-kernel.Dot(weights, want)) > 1e-13 {
			t.Errorf("%dD: Spread pairs to %v, want %v", dim, pairing, kernel.Dot(weights, want))
		}
		kernel.Axpy(got, -1, want)
		if kernel.Dot(got, got) > 1e-26 {
			t.Errorf("%dD: Contract is off by %v", dim, got)
		}
	}
}
