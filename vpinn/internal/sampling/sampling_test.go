package sampling

import (
	"math"
	"slices"
	"testing"

	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/vpinn"
	"github.com/hpvpinn/hpvpinn/vpinn/law"
)

func TestProfileNodesFollowAMovingLayer(t *testing.T) {
	const width = 1e-7
	lines := func(t float64) []float64 { return []float64{0, 0.2 + t - width, 0.2 + t + width, 1} }
	slanted := mesh.Lattice{Points: mesh.Scatter(nil, nil), Shape: [2]int{4, 2}}
	for i := range 4 {
		slanted.Coord[0], slanted.Coord[1] = append(slanted.Coord[0], lines(0)[i], lines(0.7)[i]), append(slanted.Coord[1], 0, 0.7)
	}
	res := &vpinn.Result{Model: &vpinn.Model{Domain: mesh.Rect(0, 1, 0, 0.7)}, Lattices: func() []mesh.Lattice { return []mesh.Lattice{slanted} }}
	times := Times(res.Domain[1], 3)
	for i, nodes := range ProfileNodes(res, times) {
		within := slices.DeleteFunc(slices.Clone(nodes), func(x float64) bool { return math.Abs(x-0.2-times[i]) > 1.01*width })
		if !slices.IsSorted(nodes) || nodes[0] != 0 || nodes[len(nodes)-1] != 1 || len(within) < 5 {
			t.Errorf("t = %g: %d nodes from %g to %g, with %d in the layer", times[i], len(nodes), nodes[0], nodes[len(nodes)-1], len(within))
		}
	}
}

func TestExactTakesItsLimitAtTheStart(t *testing.T) {
	p := &vpinn.Problem{Time: mesh.Interval{Max: 1}, ExactTerm: law.Unsteady(func(x, _, t float64) float64 { return math.Erfc(x / math.Sqrt(t)) })}
	if got := Exact(p)(At(mesh.Scatter([]float64{0, 0.5}), 0)); !slices.Equal(got, []float64{1, 0}) {
		t.Errorf("got %v, want 1 and 0", got)
	}
}
