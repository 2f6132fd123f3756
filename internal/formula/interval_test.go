package formula

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestEnclosuresHoldSampledValues(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	number := func() float64 {
		if rng.IntN(3) == 0 {
			return float64(rng.IntN(7) - 3)
		}
		return rng.NormFloat64() * math.Pow(10, float64(rng.IntN(5)-1))
	}
	for o := opWhere; o < numOps; o++ {
		for range 1000 {
			// Operand i is the plane mid + du·u + dv·v ± slack.
			var args [3]*enclosure
			for i := range args {
				e := &enclosure{mid: number()}
				if rng.IntN(4) > 0 {
					e.du, e.dv, e.slack = number(), number()*float64(rng.IntN(2)), math.Abs(number())*float64(rng.IntN(2))
				}
				e.interval = interval{e.mid - e.radius(), e.mid + e.radius()}
				args[i] = e
			}
			if rng.IntN(4) == 0 {
				args[1] = args[0]
			}
			var got enclosure
			got.set(o, args[0], args[1], args[2])
			for range 10 {
				u, v, s := 2*rng.Float64()-1, 2*rng.Float64()-1, 2*rng.Float64()-1
				at := func(e *enclosure) float64 { return e.mid + e.du*u + e.dv*v + e.slack*s }
				want := o.apply(at(args[0]), at(args[1]), at(args[2]))
				if math.IsNaN(want) || math.IsInf(want, 0) {
					continue
				}
				margin := 1e-9 * (1 + math.Abs(want))
				offPlane := math.Abs(want-got.mid-got.du*u-got.dv*v) > got.slack*(1+1e-9)+margin
				if offPlane || !(got.lo-margin <= want && want <= got.hi+margin) {
					t.Fatalf("op %d of %v, %v, %v: %v does not hold %v", o, *args[0], *args[1], *args[2], got, want)
				}
			}
		}
	}
}

func TestEnclosuresOfUnboundedOperandsAreIntervals(t *testing.T) {
	inf := math.Inf(1)
	operands := []interval{allReals, {0, inf}, {-inf, 0}, {inf, inf}, {-inf, -inf}, {0, 0}, {-2, -1}, {1e308, 1.7e308}}
	for o := opWhere; o < numOps; o++ {
		for _, a := range operands {
			for _, b := range operands {
				var got enclosure
				got.set(o, new(a.flat()), new(b.flat()), new(a.flat()))
				if !(got.lo <= got.hi) {
					t.Errorf("op %d of %v and %v is %v", o, a, b, got.interval)
				}
			}
		}
	}
}
