package kernel

import "sync"

// AddGram adds a·aᵀ to the lower triangle of c, and may write anything to the
// strict upper triangle. For a Jacobian stored with a row per parameter this is JᵀJ.
func AddGram(threads int, c, a Matrix) { addGram(threads, c, 1, a) }

// minParallelWork is the number of multiply-adds that repays waking a thread.
const minParallelWork = 1 << 20

// gramDepth columns of a stay in the shared cache while every task reads them.
// It is a multiple of blockDepth, so the sums are those of one thread.
const gramDepth = 4 * blockDepth

// gramJob is c += alpha·a·aᵀ, with a task per block of width columns.
type gramJob struct {
	c, a  Matrix
	alpha float64
	width int
	task  func(worker, task int) // addColumns, bound once
}

// gramJobs, like the other pools of jobs, lets a call hand its state to Parallel without allocating a closure.
var gramJobs = sync.Pool{New: func() any {
	g := new(gramJob)
	g.task = g.addColumns
	return g
}}

func addGram(threads int, c Matrix, alpha float64, a Matrix) {
	n := a.Rows
	mustFit(c.Rows == n && c.Cols == n)
	if n == 0 || a.Cols == 0 {
		return
	}
	if threads <= 1 || n*n/2 < minParallelWork/a.Cols {
		gemm(&c, alpha, &a, &a, accumulate|transposeB|lowerOnly)
		return
	}
	g := gramJobs.Get().(*gramJob)
	g.c, g.alpha = c, alpha
	// The tasks shrink linearly, so four to a thread end close together.
	g.width = min(blockWidth, stripWidth*ceilDiv(n, 4*threads*stripWidth))
	for k := 0; k < a.Cols; k += gramDepth {
		g.a = a.Slice(0, n, k, min(k+gramDepth, a.Cols))
		Parallel(threads, ceilDiv(n, g.width), g.task)
	}
	g.c, g.a = Matrix{}, Matrix{}
	gramJobs.Put(g)
}

func (g *gramJob) addColumns(_, task int) {
	n, j0 := g.a.Rows, task*g.width
	j1 := min(j0+g.width, n)
	c := g.c.Slice(j0, n, j0, j1)
	below, beside := g.a.Slice(j0, n, 0, g.a.Cols), g.a.Slice(j0, j1, 0, g.a.Cols)
	gemm(&c, g.alpha, &below, &beside, accumulate|transposeB|lowerOnly)
}
