package sparse

import "github.com/hpvpinn/hpvpinn/internal/kernel"

// Solve sets x = A⁻¹x, where A is the matrix of the last Factor, which succeeded.
func (s *Solver) Solve(x []float64) {
	if !s.factored || len(x) != s.unknowns() {
		panic("sparse: Solve needs a factored matrix of the order of x")
	}
	s.work = filled(s.work, len(x), 0)
	// Up the tree: x1 = F11⁻¹x1, then x2 −= F21·x1.
	for _, id := range s.sequence {
		f := &s.nodes[id]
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
	// Down the tree: x1 −= Z·x2.
	for i := len(s.sequence) - 1; i >= 0; i-- {
		f := &s.nodes[s.sequence[i]]
		upper, _, _ := s.factorsOf(f)
		x2, change := s.work[:0], s.work[f.m:f.m+f.k]
		for _, b := range s.list(f.boundary) {
			x2 = append(x2, s.part(x, b)...)
		}
		kernel.MulVec(change, upper.Slice(0, f.k, f.k, f.k+f.m), x2)
		s.subtract(x, f.inner, change)
	}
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
