package elements

import (
	"math"

	"github.com/hpvpinn/hpvpinn/internal/kernel"
	"github.com/hpvpinn/hpvpinn/internal/num"
	"github.com/hpvpinn/hpvpinn/supg"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/equation"
)

// problem is the equation of one solve, with all that its discretisation needs besides a mesh. The Solver and each
// of its systems embed the same one. The Solver replaces the Equation in it when the patches, the
// instant or the iterate of Newton's method change.
type problem struct {
	*equation.Equation
	tau supg.Rule
	// offset is a level of the Dirichlet data. The unknown is u − offset, so that a large level costs no digits.
	offset float64
	// leastScale is a scale that u is known to reach at other times.
	leastScale float64
	radius     float64 // of the discs that the estimate leaves out
	inside     equation.Insides
	// correctsRounding says that the elimination loses so many digits that every solution needs iterative refinement.
	correctsRounding bool
	// relineariseAbove is the change in the solution of a nonlinear equation beyond which a cell is linearised anew.
	relineariseAbove float64
	bands            *bands
	// servesNearby says that the factors will serve nearby equations, and isNearby that this is one of them.
	servesNearby, isNearby bool

	threads int
	scratch []scratch // by worker
	work    float64   // floating-point operations so far
}

func newProblem(eq *equation.Equation, tau supg.Rule, threads int) *problem {
	if tau == nil || tau == (supg.Auto{}) { // the upwinding on the sides is all that it needs
		tau = supg.None{}
	}
	return &problem{
		Equation: eq, tau: tau, offset: dirichletLevel(eq), radius: ExcludedShare * eq.ShortestSide(),
		inside: eq.Insides(), bands: new(bands), threads: threads, scratch: make([]scratch, threads),
	}
}

// dirichletLevel returns the value nearest to zero within the range of the Dirichlet
// data at the middles of its pieces, or zero if there is none.
func dirichletLevel(eq *equation.Equation) float64 {
	low, high := math.Inf(1), math.Inf(-1)
	for _, pieces := range eq.Sides {
		for _, piece := range pieces {
			x, _ := piece.Patch.OnSide(piece.Side, piece.Span.Mid())
			v := piece.Value.At(x[0], x[1])
			if piece.IsFixed() && num.Finite(v) {
				low, high = min(low, v), max(high, v)
			}
		}
	}
	if low > high {
		return 0
	}
	return min(max(0, low), high)
}

// keepsFactors reports whether the elements keep what it takes to solve for a new residual.
func (p *problem) keepsFactors() bool {
	return p.correctsRounding || p.servesNearby || !p.IsLinear || p.IsStepped()
}

// parallel calls do for each index below count, on all threads.
func (p *problem) parallel(count int, do func(i int, s *scratch)) {
	const tasksPerThread = 16 // enough to even out the load
	size := max(count/(tasksPerThread*p.threads), 1)
	kernel.Parallel(p.threads, (count+size-1)/size, func(worker, task int) {
		s := p.scratch[worker] // a copy, since those of two threads share a cache line
		for i := task * size; i < min((task+1)*size, count); i++ {
			s.reset()
			do(i, &s)
		}
		p.scratch[worker] = s
	})
}

// ownScratch returns the scratch for work outside parallel.
func (p *problem) ownScratch() *scratch {
	s := &p.scratch[0]
	s.reset()
	return s
}
