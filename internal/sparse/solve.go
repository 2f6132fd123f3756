package sparse

import (
	"slices"

	"github.com/hpvpinn/hpvpinn/internal/kernel"
)

// Solve sets x = A⁻¹x for each x, where A is the matrix of the last Factor, which succeeded.
// Reading the factors takes longer than using them, so several cost little more than one.
func (s *Solver) Solve(all ...[]float64) {
	for _, x := range all {
		if !s.factored || len(x) != s.unknowns() {
			panic("sparse: Solve needs a factored matrix of the order of x")
		}
	}
	s.work = kernel.Grow(s.work, s.unknowns())
	for _, id := range s.sequence {
		for _, x := range all {
			s.solveUp(&s.nodes[id], x)
		}
	}
	for _, id := range slices.Backward(s.sequence) {
		for _, x := range all {
			s.solveDown(&s.nodes[id], x)
		}
	}
}

// solveUp sets x1 = F11⁻¹x1, and then x2 −= F21·x1.
func (s *Solver) solveUp(f *node, x []float64) {
	upper, lower, pivots := s.factorsOf(f)
	x1, change := s.work[:0], s.work[f.k:f.k+f.m]
	for _, b := range s.list(f.inner) {
		for _, v := range s.part(x, b) {
			x1 = append(x1, v*s.scales[b])
		}
	}
	kernel.SolveLU(upper, pivots, x1)
	kernel.MulVec(change, lower, x1)
	s.subtract(x, f.boundary, change)
	for _, b := range s.list(f.inner) {
		x1 = x1[copy(s.part(x, b), x1):]
	}
}

// solveDown sets x1 −= Z·x2.
func (s *Solver) solveDown(f *node, x []float64) {
	upper, _, _ := s.factorsOf(f)
	x2, change := s.work[:0], s.work[f.m:f.m+f.k]
	for _, b := range s.list(f.boundary) {
		x2 = append(x2, s.part(x, b)...)
	}
	kernel.MulVec(change, upper.Slice(0, f.k, f.k, f.k+f.m), x2)
	s.subtract(x, f.inner, change)
}

func (s *Solver) part(x []float64, block int32) []float64 {
	return x[s.starts[block]:s.starts[block+1]]
}

// subtract takes consecutive values from the given blocks of x.
func (s *Solver) subtract(x []float64, blocks span, values []float64) {
	for _, b := range s.list(blocks) {
		part := s.part(x, b)
		for i := range part {
			part[i] -= values[i]
		}
		values = values[len(part):]
	}
}
