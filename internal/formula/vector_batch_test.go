package formula

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestBatchAgreesWithCompile(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 9))
	for _, text := range []string{"2", "u", "u/49 - 1", "x*exp(-t*u)/(1 + y^2) - 3/u", "where(u > x, sin(7*y), -log(u))*nx", "max(erf(x), tanh(u - t))^1.5 + sqrt(ny)"} {
		s := NewScope(2)
		s.AllowTime()
		e, err := s.Parse(text)
		if err != nil {
			t.Fatal(err)
		}
		one, _ := e.Compile(Point | Normal | Solution | Time)
		batch := e.Batch()
		for _, n := range []int{1, 13, 700, 6} {
			at, got := make([]Arguments, n), make([]float64, n)
			for i := range at {
				for k := range at[i] {
					at[i][k] = rng.Float64()
				}
			}
			batch.Eval(got, func(argument int, values []float64) {
				for i := range values {
					values[i] = at[i][argument]
				}
			})
			for i, v := range got {
				if want := one(at[i]); !(math.Abs(v-want) <= 1e-14*max(math.Abs(want), 1)) {
					t.Fatalf("%s at %v is %v; want %v", text, at[i], v, want)
				}
			}
		}
	}
}
