package sparse

import (
	"cmp"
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
// Its error is ctx.Err(), or says that the matrix is singular.
func (s *Solver) Factor(ctx context.Context, threads int, elements []Element) error {
	s.factored = false
	if err := ctx.Err(); err != nil {
		return err
	}
	if !s.covered {
		return errSingular
	}
	s.chooseScales(elements)
	s.growStore()
	s.growStacks(threads)
	s.pivots = filled(s.pivots, s.unknowns(), 0)
	var stopped atomic.Bool
	for _, stage := range s.stages {
		threadsEach := max(threads/len(stage), 1)
		kernel.Parallel(threads, len(stage), func(worker, t int) {
			s.stacks[worker] = slices.Grow(s.stacks[worker][:0], s.stackWords)
			w := workspace{solver: s, elements: elements, stack: s.stacks[worker][:s.stackWords]}
			for _, id := range s.frontsOf(stage[t]) {
				if stopped.Load() || ctx.Err() != nil || !w.factorFront(threadsEach, &s.nodes[id]) {
					stopped.Store(true)
					return
				}
			}
		})
	}
	if stopped.Load() {
		return cmp.Or(ctx.Err(), errSingular)
	}
	s.factored = true
	return nil
}

// growStore gives the store the length that the schedule needs.
func (s *Solver) growStore() {
	if cap(s.store) < s.words {
		spare := 0
		if cap(s.store) > 0 {
			spare = min(s.words, maxSpare)
		}
		s.store = nil // the collector may have it before the new one is made
		s.store = make([]float64, s.words+spare)
	}
	s.store = s.store[:s.words]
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
		a := element.Matrix
		at := 0
		if n := &s.nodes[e]; a.Rows != n.m || a.Cols != n.m {
			panic("sparse: a matrix does not fit its blocks")
		}
		for _, b := range s.list(s.nodes[e].boundary) {
			end := at + s.size(b)
			s.scales[b] = max(s.scales[b], num.Largest(a.Row(at)[at:end]))
			at = end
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

// workspace is what one worker needs to factor fronts. Workers write to disjoint parts of the solver's store.
type workspace struct {
	solver   *Solver
	elements []Element
	stack    []float64
}

// schurOf returns F22 of a front, which becomes its Schur complement.
func (w workspace) schurOf(f *node) kernel.Matrix {
	store := w.solver.store
	if f.isLocal {
		store = w.stack
	}
	return kernel.View(f.m, f.m, store[len(store)-f.schur-f.m*f.m:])
}

// source returns the matrix that a child hands to its parent, and where it goes.
func (w workspace) source(c int32) (kernel.Matrix, []run) {
	if c == none {
		return kernel.Matrix{}, nil
	}
	child := &w.solver.nodes[c]
	runs := w.solver.runs[child.runs.from:child.runs.to]
	if int(c) < len(w.elements) {
		return w.elements[c].Matrix, runs
	}
	return w.schurOf(child), runs
}

// factorFront assembles and factors a front. It reports false if F11 is singular.
func (w workspace) factorFront(threads int, f *node) bool {
	upper, _, pivots := w.solver.factorsOf(f)
	w.assembleUpper(upper, f)
	if !kernel.FactorLU(upper, pivots) {
		return false
	}
	if chunks := (f.m + chunkRows - 1) / chunkRows; chunks > 1 {
		// Chunks of equal height, in whole register tiles of four rows.
		edge := func(chunk int) int { return min((chunk*f.m/chunks+3)&^3, f.m) }
		kernel.Parallel(threads, chunks, func(_, chunk int) { w.update(f, edge(chunk), edge(chunk+1)) })
	} else if chunks == 1 {
		w.update(f, 0, f.m)
	}
	return true
}

// assembleUpper sums [F11 | F12] from the children, and scales its rows.
func (w workspace) assembleUpper(upper kernel.Matrix, f *node) {
	clear(upper.Data)
	for _, c := range f.children {
		a, runs := w.source(c)
		for _, rows := range runs {
			if int(rows.to) >= f.k {
				continue
			}
			for _, cols := range runs {
				inParent(upper, rows, cols).Add(inChild(a, rows, cols))
			}
		}
	}
	s := w.solver
	rest := upper.Data
	for _, b := range s.list(f.inner) {
		n := s.size(b) * upper.Cols
		kernel.Scale(rest[:n], s.scales[b])
		rest = rest[n:]
	}
}

// update assembles rows i0 to i1−1 of F21 and F22, and subtracts F21·Z from F22.
// Each row comes from one child, which has all k columns of F21, so nothing is summed.
func (w workspace) update(f *node, i0, i1 int) {
	upper, lower, _ := w.solver.factorsOf(f)
	schur := w.schurOf(f)
	k := f.k
	clear(schur.Data[i0*f.m : i1*f.m])
	for _, c := range f.children {
		a, runs := w.source(c)
		for _, whole := range runs {
			first := int(whole.to) - k // in F22
			from, to := max(first, i0), min(first+int(whole.n), i1)
			if from >= to {
				continue
			}
			rows := run{from: whole.from + int32(from-first), to: int32(from), n: int32(to - from)}
			for _, cols := range runs {
				if int(cols.to) < k {
					inParent(lower, rows, cols).CopyFrom(inChild(a, rows, cols))
				} else {
					cols.to -= int32(k)
					inParent(schur, rows, cols).CopyFrom(inChild(a, rows, cols))
				}
			}
		}
	}
	kernel.AddMul(schur.Slice(i0, i1, 0, f.m), -1, lower.Slice(i0, i1, 0, k), upper.Slice(0, k, k, k+f.m))
}

// inChild returns the block of a child's matrix that two runs take.
func inChild(m kernel.Matrix, rows, cols run) kernel.Matrix {
	return m.Slice(int(rows.from), int(rows.from+rows.n), int(cols.from), int(cols.from+cols.n))
}

// inParent returns the place of that block in the parent.
func inParent(m kernel.Matrix, rows, cols run) kernel.Matrix {
	return m.Slice(int(rows.to), int(rows.to+rows.n), int(cols.to), int(cols.to+cols.n))
}
