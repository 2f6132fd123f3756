package sparse

import (
	"context"
	"math"
	"slices"
	"sync/atomic"

	"github.com/hpvpinn/hpvpinn/internal/kernel"
	"github.com/hpvpinn/hpvpinn/internal/num"
)

const (
	// Rows of a Schur complement that are assembled and updated together: enough
	// to repay the packing of Z.
	chunkRows = 128
	// A store that has to grow doubles, so that a growing mesh seldom needs fresh
	// pages, but by no more than this many words (64 MB) beyond the need.
	maxSpare = 8 << 20
)

// Factor factors the sum of the elements, which have the blocks given to Analyse.
// The error is ErrSingular or ctx.Err().
func (s *Solver) Factor(ctx context.Context, threads int, elements []Element) error {
	s.factored = false
	if err := ctx.Err(); err != nil {
		return err
	}
	if !s.covered {
		return ErrSingular
	}
	s.chooseScales(elements)
	if cap(s.store) < s.words {
		spare := 0
		if cap(s.store) > 0 {
			spare = min(s.words, maxSpare)
		}
		s.store = nil // the collector may have it before the new one is made
		s.store = make([]float64, s.words+spare)
	}
	s.store, s.pivots = s.store[:s.words], filled(s.pivots, s.unknowns(), 0)
	s.growStacks(threads)
	var stopped atomic.Bool
	for _, stage := range s.stages {
		threadsEach := max(threads/len(stage), 1)
		kernel.Parallel(threads, len(stage), func(worker, t int) {
			s.stacks[worker] = slices.Grow(s.stacks[worker][:0], s.stackWords)
			w := workspace{s, elements, s.stacks[worker][:s.stackWords]}
			for _, id := range s.sequence[stage[t].fronts.from:stage[t].fronts.to] {
				if stopped.Load() || ctx.Err() != nil || !w.factorFront(threadsEach, &s.nodes[id]) {
					stopped.Store(true)
					return
				}
			}
		})
	}
	if s.factored = !stopped.Load(); s.factored {
		return nil
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	return ErrSingular
}

func (s *Solver) growStacks(threads int) {
	for len(s.stacks) < max(threads, 1) {
		s.stacks = append(s.stacks, nil)
	}
}

// chooseScales gives each block a power of two near d^(−½), where d is the largest
// magnitude in the first row of its diagonal blocks. If the matrix is D·A·D with D diagonal, that
// undoes the left D; the right one has no effect on the choice of pivots.
func (s *Solver) chooseScales(elements []Element) {
	if len(elements) != s.elements {
		panic("sparse: not the elements that were analysed")
	}
	s.scales = filled(s.scales, len(s.starts), 0)
	for e, element := range elements {
		a, at := element.Matrix, 0
		if n := &s.nodes[e]; a.Rows != n.m || a.Cols != n.m {
			panic("sparse: a matrix does not fit its blocks")
		}
		for _, b := range s.list(s.nodes[e].boundary) {
			end := at + s.size(b)
			s.scales[b], at = max(s.scales[b], num.Largest(a.Row(at)[at:end])), end
		}
	}
	for b, d := range s.scales {
		_, exponent := math.Frexp(d)
		s.scales[b] = math.Ldexp(1, -exponent/2)
	}
}

// factorsOf returns [F11 | F12], F21 and the pivots of a front.
func (s *Solver) factorsOf(f *node) (upper, lower kernel.Matrix, pivots []int32) {
	data := s.store[f.factors:]
	return kernel.View(f.k, f.k+f.m, data), kernel.View(f.m, f.k, data[f.k*(f.k+f.m):]), s.pivots[f.pivots:][:f.k]
}

// workspace is the solver as one worker sees it.
type workspace struct {
	*Solver
	matrices []Element
	stack    []float64
}

func (s workspace) schurOf(f *node) kernel.Matrix {
	store := s.store
	if f.isLocal {
		store = s.stack
	}
	return kernel.View(f.m, f.m, store[len(store)-f.schur-f.m*f.m:])
}

// source returns the matrix that a child hands to its parent, and where it goes.
func (s workspace) source(c int32) (kernel.Matrix, []run) {
	if c == none {
		return kernel.Matrix{}, nil
	}
	child := &s.nodes[c]
	runs := s.runs[child.runs.from:child.runs.to]
	if int(c) < s.elements {
		return s.matrices[c].Matrix, runs
	}
	return s.schurOf(child), runs
}

// factorFront reports false if F11 is singular.
func (s workspace) factorFront(threads int, f *node) bool {
	upper, _, pivots := s.factorsOf(f)
	clear(upper.Data)
	for _, c := range f.children {
		a, runs := s.source(c)
		for _, rows := range runs {
			for i := 0; i < len(runs) && int(rows.to) < f.k; i++ {
				target(upper, rows, runs[i]).Add(origin(a, rows, runs[i]))
			}
		}
	}
	rest := upper.Data
	for _, b := range s.list(f.inner) {
		n := s.size(b) * upper.Cols
		kernel.Scale(rest[:n], s.scales[b])
		rest = rest[n:]
	}
	if !kernel.FactorLU(upper, pivots) {
		return false
	}
	if chunks := (f.m + chunkRows - 1) / chunkRows; chunks > 1 {
		// Chunks of equal height, in whole register tiles of four rows.
		edge := func(chunk int) int { return min((chunk*f.m/chunks+3)&^3, f.m) }
		kernel.Parallel(threads, chunks, func(_, chunk int) { s.update(f, edge(chunk), edge(chunk+1)) })
	} else if chunks == 1 {
		s.update(f, 0, f.m)
	}
	return true
}

// update assembles rows i0 to i1−1 of F21 and F22, and subtracts F21·Z from F22.
// Each row comes from one child, which has all k columns of F21, so nothing is summed.
func (s workspace) update(f *node, i0, i1 int) {
	upper, lower, _ := s.factorsOf(f)
	schur, k := s.schurOf(f), f.k
	clear(schur.Data[i0*f.m : i1*f.m])
	for _, c := range f.children {
		a, runs := s.source(c)
		for _, rows := range runs {
			first := int(rows.to) - k
			from, to := max(first, i0), min(first+int(rows.n), i1)
			rows = run{rows.from + int32(from-first), int32(from), int32(to - from)}
			for i := 0; i < len(runs) && from < to; i++ {
				if cols := runs[i]; int(cols.to) < k {
					target(lower, rows, cols).CopyFrom(origin(a, rows, cols))
				} else {
					cols.to -= int32(k)
					target(schur, rows, cols).CopyFrom(origin(a, rows, cols))
				}
			}
		}
	}
	kernel.AddMul(schur.Slice(i0, i1, 0, f.m), -1, lower.Slice(i0, i1, 0, k), upper.Slice(0, k, k, k+f.m))
}

// origin returns the block of a child's matrix that two runs take, and target its place in the parent.
func origin(m kernel.Matrix, rows, cols run) kernel.Matrix {
	return m.Slice(int(rows.from), int(rows.from+rows.n), int(cols.from), int(cols.from+cols.n))
}

func target(m kernel.Matrix, rows, cols run) kernel.Matrix {
	return m.Slice(int(rows.to), int(rows.to+rows.n), int(cols.to), int(cols.to+cols.n))
}
