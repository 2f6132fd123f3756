package optim

import (
	"math"
	"testing"

	"github.com/hpvpinn/hpvpinn/internal/kernel"
)

func TestStallComparesWithTheLossSoManyStepsBefore(t *testing.T) {
	d := newStallDetector(StallRule{Steps: 2, Decrease: 0.5})
	for k, c := range []struct {
		loss    float64
		stalled bool
	}{{16, false}, {16, false}, {8, false}, {7, false}, {4.1, true}, {1, false}} {
		if got := d.observe(c.loss); got != c.stalled {
			t.Errorf("step %d, with the loss %v: stalled is %v", k, c.loss, got)
		}
	}
}

func TestProjectionNeedsSomeLinearParametersAndSomeOthers(t *testing.T) {
	for linear, want := range map[int]bool{0: false, 9: false, 10: true, 99: true, 100: false} {
		if got := suitsProjection(linear, 100); got != want {
			t.Errorf("%d of 100 linear: %v", linear, got)
		}
	}
}

func TestDampedSolverSolvesItsEquations(t *testing.T) {
	gram := kernel.NewMatrix(2, 2) // JᵀJ = [4 1; 1 3]
	gram.Set(0, 0, 4)
	gram.Set(1, 0, 1)
	gram.Set(1, 1, 3)
	solver := &dampedSolver{threads: 1}
	solver.load(gram, []float64{0.5, 2})
	for _, damping := range []float64{1, 1e-3} {
		if !solver.factorise(damping) {
			t.Fatalf("no factor at the damping %v", damping)
		}
		delta := []float64{1, -2}
		solver.solve(delta)
		miss := []float64{4*delta[0] + delta[1] + 1, delta[0] + 3*delta[1] - 2}
		solver.addDamping(miss, delta)
		if math.Hypot(miss[0], miss[1]) > 1e-14 || solver.lambda != 6.5*damping {
			t.Errorf("damping %v: λ = %v, and the step %v misses by %v", damping, solver.lambda, delta, miss)
		}
	}
}
