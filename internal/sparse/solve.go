package sparse

import (
	"slices"

	"github.com/hpvpinn/hpvpinn/internal/kernel"
)

// Solve sets x = A⁻¹x for each x, where A is the matrix of the last Factor, which succeeded.
// Reading the factors takes longer than using them, so several cost little more than one.
func (s *Solver) Solve(threads int, all ...[]float64) {
	n := s.unknowns()
	for _, x := range all {
		if !s.factored || len(x) != n {
			panic("sparse: Solve needs a factored matrix of the order of x")
		}
	}
	s.work = filled(s.work, len(all)*n, 0)
	s.growStacks(threads)
	for _, stage := range s.stages {
		kernel.Parallel(threads, len(stage), func(worker, t int) {
			for _, id := range s.frontsOf(stage[t]) {
				f := &s.nodes[id]
				room := s.roomFor(f, worker)
				for i, x := range all {
					s.solveUp(f, [2][]float64{x, s.work[i*n:][:n]}, room)
				}
			}
		})
	}
	for _, stage := range slices.Backward(s.stages) {
		kernel.Parallel(threads, len(stage), func(worker, t int) {
			for _, id := range slices.Backward(s.frontsOf(stage[t])) {
				f := &s.nodes[id]
				room := s.roomFor(f, worker)
				for _, x := range all {
					s.solveDown(f, x, room)
				}
			}
		})
	}
}

// roomFor returns a worker's scratch for the unknowns of a front.
func (s *Solver) roomFor(f *node, worker int) []float64 {
	s.stacks[worker] = slices.Grow(s.stacks[worker][:0], f.k+f.m)
	return s.stacks[worker][:f.k+f.m]
}

// solveUp is the forward substitution of a front: x1 = F11⁻¹x1, and then x2 −= F21·x1. Until a block is eliminated,
// its right-hand side is x[0] + x[1]. The cluster on each side of it subtracts from one of the two,
// so that no two tasks write to the same place.
func (s *Solver) solveUp(f *node, x [2][]float64, room []float64) {
	upper, lower, pivots := s.factorsOf(f)
	x1, change := room[:0], room[f.k:]
	for _, b := range s.list(f.inner) {
		second := s.part(x[1], b)
		for i, v := range s.part(x[0], b) {
			x1 = append(x1, (v+second[i])*s.scales[b])
		}
	}
	kernel.SolveLU(upper, pivots, x1)
	kernel.MulVec(change, lower, x1)
	for i, b := range s.list(f.boundary) {
		change = subtract(s.part(x[s.sides[int(f.boundary.from)+i]], b), change)
	}
	for _, b := range s.list(f.inner) {
		x1 = x1[copy(s.part(x[0], b), x1):]
	}
}

// solveDown is the back substitution of a front: x1 −= Z·x2.
func (s *Solver) solveDown(f *node, x, room []float64) {
	upper, _, _ := s.factorsOf(f)
	x2, change := room[:0], room[f.m:]
	for _, b := range s.list(f.boundary) {
		x2 = append(x2, s.part(x, b)...)
	}
	kernel.MulVec(change, upper.Slice(0, f.k, f.k, f.k+f.m), x2)
	for _, b := range s.list(f.inner) {
		change = subtract(s.part(x, b), change)
	}
}

// part returns the unknowns of a block.
func (s *Solver) part(x []float64, block int32) []float64 {
	return x[s.starts[block]:s.starts[block+1]]
}

// subtract takes the first values from x, and returns the rest.
func subtract(x, values []float64) []float64 {
	for i, v := range values[:len(x)] {
		x[i] -= v
	}
	return values[len(x):]
}
