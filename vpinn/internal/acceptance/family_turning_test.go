package acceptance_test

// Turning points in 1D, by the integrating factor.

import (
	"fmt"
	"math"
	"slices"

	"github.com/hpvpinn/hpvpinn/quad"
)

// turning has u = 0 and 1 at the ends, c = f = 0 and a flow that turns once or
// several times. Where the flow parts, the problem is exponentially ill-conditioned.
func turning(r dice) *model {
	eps, centre := r.decades(-8, 0), r.uniform(0.2, 0.8)
	speed, k, drift := -r.uniform(0.3, 1), r.uniform(1, 3), 0.0
	switch r.IntN(3) {
	case 0:
		eps, speed = r.decades(-r.pick(2.5, 2.5, 8), -0.5), -speed
	case 1:
		eps, k, drift = r.decades(-2.7, -1), r.uniform(6, 20), r.signed(0.01, 0.1)
	}
	m := &model{size: []float64{1}, eps: eps, sides: [4][]condition{dirichlet("0"), dirichlet("1")}}
	m.b[0] = fmt.Sprintf("%v*sin(%v*(X - %v)) + %v", speed, k, centre, drift)
	m.marks[0] = []mark{{0, eps}, {1, eps}, {centre, math.Sqrt(eps / k)}}
	potential := func(x float64) float64 {
		return (2*speed*math.Pow(math.Sin(k*(x-centre)/2), 2)/k + drift*(x-centre)) / eps
	}
	m.u, m.gain = integrate(potential, nodesOn(1, 1000, 0, 1.3, m.marks[0]))
	return m
}

// integrate returns the u that rises from 0 to 1 over the nodes with u′ ∝ exp(potential),
// where potential = ∫b/ε. The gain is Arrhenius's: exp of the depth of the deepest well.
func integrate(potential func(float64) float64, nodes []float64) (u func(x, _ float64) float64, gain float64) {
	heights := make([]float64, len(nodes))
	for i, x := range nodes {
		heights[i] = potential(x)
	}
	top, depth := slices.Max(heights), 0.0
	for i, height := range heights {
		depth = max(depth, min(slices.Max(heights[:i+1]), slices.Max(heights[i:]))-height)
	}
	rule := quad.Gauss(12)
	part := func(from, to float64) (sum float64) {
		for i, t := range rule.Nodes {
			sum += rule.Weights[i] * math.Exp(potential(from+(to-from)*(1+t)/2)-top)
		}
		return sum * (to - from) / 2
	}
	sums := make([]float64, len(nodes))
	for i := 1; i < len(nodes); i++ {
		sums[i] = sums[i-1] + part(nodes[i-1], nodes[i])
	}
	return func(x, _ float64) float64 {
		i, _ := slices.BinarySearch(nodes, x)
		i = max(i-1, 0)
		return (sums[i] + part(nodes[i], x)) / sums[len(sums)-1]
	}, math.Exp(depth)
}
