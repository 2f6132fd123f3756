// Package elements solves an equation in the local polynomial space, and says how wrong
// the answer can be. The method is a hybridised discontinuous Galerkin method with
// upwinding: each cell is eliminated, and a sparse system in the traces on the segments
// between cells is left. docs/method.md has the formulas.
package elements

import (
	"math"

	"github.com/hpvpinn/hpvpinn/internal/kernel"
	"github.com/hpvpinn/hpvpinn/internal/num"
	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/supg"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/equation"
)

// problem is what every system of one solve shares.
type problem struct {
	*equation.Equation
	tau supg.Rule
	// offset is a level of the Dirichlet data. The unknown is u − offset, so that a large level costs no digits.
	offset float64
	// leastScale is one that u is known to have at other times.
	leastScale float64
	radius     float64 // of the discs at jumps
	inside     equation.Insides
	// correctsRounding says that the elimination loses so many digits that every solution must be polished.
	correctsRounding bool
	// stale is the change in the solution of a nonlinear equation beyond which a cell is linearised anew.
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
			if v := piece.Value.At(x[0], x[1]); piece.IsFixed() && num.Finite(v) {
				low, high = min(low, v), max(high, v)
			}
		}
	}
	if low > high {
		return 0
	}
	return min(max(0, low), high)
}

// keepsFactors reports whether the elements keep what a correction needs.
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

// rate is ρ = Σ|bₖ|/Lₖ + ε/L² + local, the size of Lu for a u of size 1 that varies over the
// whole domain. It is tilted a little, so that no symmetry hides a mode from it.
type rate struct {
	middle, inverse mesh.Point // of the domain's intervals, and of their lengths
	diffusion       float64
}

func (p *problem) newRate(k equation.Tensor) (r rate) {
	for axis, iv := range p.Domain {
		r.middle[axis], r.inverse[axis] = iv.Mid(), 1/iv.Len()
		if own := [2]float64{k.XX, k.YY}[axis] / (iv.Len() * iv.Len()); own > 0 && (r.diffusion == 0 || own < r.diffusion) {
			r.diffusion = own
		}
	}
	return r
}

// at returns ρ at a point. local is |c| + |div b|, of which the second keeps ρ from vanishing where the flow parts.
func (r *rate) at(x, y, bx, by, local float64) float64 {
	const tiltX, tiltY = 0.6, 0.34 // across the domain
	tilt := 1 + tiltX*(x-r.middle[0])*r.inverse[0] + tiltY*(y-r.middle[1])*r.inverse[1]
	return tilt * (local + math.Abs(bx)*r.inverse[0] + math.Abs(by)*r.inverse[1] + r.diffusion)
}
