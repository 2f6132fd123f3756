// Package fivepoint solves monotone five-point finite-volume systems directly,
// by nested dissection with dense fronts: O(n³) work on an n×n grid.
//
// A diagonal element is never updated by subtraction. Each pivot is the row's
// remaining excess plus its remaining couplings (Grassmann, Taksar and Heyman),
// so the factors have a small relative error in every element, however badly the
// system is scaled and however near it is to singular.
package fivepoint

import "github.com/hpvpinn/hpvpinn/internal/kernel"

// System is a linear system on an Nx×Ny grid, where node (i, j) has the index
// p = i*Ny+j. Row p reads
//
//	Excess[p]·u[p] + Σ coupling[p]·(u[p] − u[neighbour]) = rhs[p].
//
// West and East couple to i−1 and i+1, South and North to j−1 and j+1. Couplings
// are not negative, and those that leave the grid are ignored. A Dirichlet node
// has only Excess. Excess may be negative, but there is no pivoting.
type System struct {
	Nx, Ny                           int
	West, East, South, North, Excess []float64
}

// NewSystem returns a system whose coefficients are all zero.
func NewSystem(nx, ny int) *System {
	field := func() []float64 { return make([]float64, nx*ny) }
	return &System{Nx: nx, Ny: ny, West: field(), East: field(), South: field(), North: field(), Excess: field()}
}

// Factors is a factored System. It keeps no reference to the System.
type Factors struct {
	nodes  int
	fronts []front // children before their parent
}

// Factor eliminates every node. It reports false if a pivot is zero or
// not finite. The result does not depend on threads.
func (s *System) Factor(threads int) (*Factors, bool) {
	f := &Factors{nodes: s.Nx * s.Ny, fronts: dissect(box{0, s.Nx, 0, s.Ny})}
	if len(f.fronts) > 0 && !s.eliminate(f.fronts, new(kernel.Matrix), new(workspace), threads) {
		return nil, false
	}
	return f, true
}

// Solve overwrites rhs with the solution. It is safe for concurrent calls.
func (f *Factors) Solve(rhs []float64) {
	if len(rhs) != f.nodes {
		panic("fivepoint: the right-hand side does not fit the grid")
	}
	largest := 0
	for i := range f.fronts {
		largest = max(largest, f.fronts[i].size())
	}
	local, sums := make([]float64, largest), make([]float64, largest)
	for i := range f.fronts {
		fr := &f.fronts[i]
		fr.gather(local, rhs)
		fr.forward(local, sums)
		fr.scatter(rhs, local)
	}
	for i := len(f.fronts) - 1; i >= 0; i-- {
		fr := &f.fronts[i]
		fr.gather(local, rhs)
		fr.backward(local, sums)
		fr.scatter(rhs, local)
	}
}
