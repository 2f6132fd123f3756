package trial

import (
	"math"
	"testing"

	"github.com/hpvpinn/hpvpinn/mesh"
)

func TestPiecewiseHasItsDerivatives(t *testing.T) {
	for dim, degrees := range map[int][]int{1: {4, 2}, 2: {4, 1, 2, 3}} {
		tree := mesh.NewTree(mesh.BoxAtlas(mesh.Rect(-1, 2, 0, 0.5)[:dim]))
		tree.Split(mesh.Cut{At: 0.25})
		space, err := NewPiecewise(tree, degrees)
		if err != nil {
			t.Fatal(err)
		}
		theta := make([]float64, space.Params())
		for p := range theta {
			theta[p] = math.Sin(float64(3*p + 1))
		}
		if err := Check(space, theta, mesh.Grid([][]float64{{-0.7, 0.1, 0.6, 1.9}, {0.1, 0.3}}[:dim]...)); err != nil {
			t.Errorf("%dD: %v", dim, err)
		}
	}
}
