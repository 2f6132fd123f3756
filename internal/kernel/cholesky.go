package kernel

import (
	"math"
	"sync"
)

const (
	choleskyBlock = 96 // columns eliminated at a time
	choleskyLeaf  = 24 // the same within a diagonal block
	solveRows     = 96 // rows of a panel that one task solves
)

// Cholesky overwrites the lower triangle of a with L, where a = L·Lᵀ. The strict
// upper triangle is scratch. It reports false, leaving a unspecified, if a is
// not positive definite or not finite.
func Cholesky(threads int, a Matrix) bool {
	n := a.Rows
	mustFit(a.Cols == n && a.valid())
	if n <= choleskyLeaf {
		return choleskyUnblocked(a)
	}
	block := choleskyBlock
	if n <= choleskyBlock {
		block = choleskyLeaf
	}
	for k0 := 0; k0 < n; k0 += block {
		k1 := min(k0+block, n)
		diagonal, panel := a.Slice(k0, k1, k0, k1), a.Slice(k1, n, k0, k1)
		if !Cholesky(1, diagonal) {
			return false
		}
		solvePanel(threads, diagonal, panel)
		addGram(threads, a.Slice(k1, n, k1, n), -1, panel)
	}
	return true
}

func choleskyUnblocked(a Matrix) bool {
	var column [choleskyLeaf]float64
	for j := range a.Rows {
		known := column[:a.Rows-j]
		MulVec(known, a.Slice(j, a.Rows, 0, j), a.Row(j)[:j])
		pivot := a.At(j, j) - known[0]
		if !(pivot > 0 && pivot <= math.MaxFloat64) {
			return false
		}
		root := math.Sqrt(pivot)
		a.Set(j, j, root)
		for i := j + 1; i < a.Rows; i++ {
			a.Set(i, j, (a.At(i, j)-known[i-j])/root)
		}
	}
	return true
}

// panelJob is panel = panel·l⁻ᵀ, with a task per solveRows rows.
type panelJob struct {
	l, panel Matrix
	task     func(worker, task int) // solve, bound once
}

var panelJobs = sync.Pool{New: func() any {
	p := new(panelJob)
	p.task = p.solve
	return p
}}

func solvePanel(threads int, l, panel Matrix) {
	if panel.Rows*l.Rows*l.Rows/2 < minParallelWork {
		threads = 1
	}
	p := panelJobs.Get().(*panelJob)
	p.l, p.panel = l, panel
	Parallel(threads, ceilDiv(panel.Rows, solveRows), p.task)
	p.l, p.panel = Matrix{}, Matrix{}
	panelJobs.Put(p)
}

// solve substitutes forward in a transposed copy, where each step is a vector
// operation across the rows of the panel.
func (p *panelJob) solve(_, task int) {
	const step = 4
	l := p.l
	part := p.panel.Slice(task*solveRows, min((task+1)*solveRows, p.panel.Rows), 0, l.Rows)
	scratch := packedBlocks.Get().(*packedBlock)
	x := View(part.Cols, part.Rows, scratch[:])
	Transpose(x, part)
	for i0 := 0; i0 < l.Rows; i0 += step {
		i1 := min(i0+step, l.Rows)
		AddMul(x.Slice(i0, i1, 0, x.Cols), -1, l.Slice(i0, i1, 0, i0), x.Slice(0, i0, 0, x.Cols))
		for i := i0; i < i1; i++ {
			for k := i0; k < i; k++ {
				axpy(x.Row(i), -l.At(i, k), x.Row(k))
			}
			scale(x.Row(i), 1/l.At(i, i))
		}
	}
	Transpose(part, x)
	packedBlocks.Put(scratch)
}

// SolveLower sets x = L⁻¹x, where L is the lower triangle of l.
func SolveLower(l Matrix, x []float64) {
	mustFit(l.Rows == len(x) && l.Cols == len(x))
	for i := range x {
		row := l.Row(i)
		x[i] = (x[i] - dot(row[:i], x[:i])) / row[i]
	}
}

// SolveLowerT sets x = L⁻ᵀx, where L is the lower triangle of l.
func SolveLowerT(l Matrix, x []float64) {
	mustFit(l.Rows == len(x) && l.Cols == len(x))
	for i := len(x) - 1; i >= 0; i-- {
		row := l.Row(i)
		x[i] /= row[i]
		axpy(x[:i], -x[i], row[:i])
	}
}
