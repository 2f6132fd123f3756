package kernel

import (
	"math"
	"sync"
)

const (
	lqPanel = 2 * stripWidth // reflectors applied at a time
	lqRows  = 48             // rows that one task updates
	lqChunk = 640            // most columns folded at a time, so that a panel stays in cache
)

// FoldLQ is a step of a streaming Householder QR in transposed storage (LAPACK's
// tplqt and tpmlqt). l is n×k with k ≤ n, and lower trapezoidal: its strict upper
// triangle is neither read nor written. b is n×m. An orthogonal transformation
// is applied from the right to [l | b] that makes the first k rows of b zero, so
// l·lᵀ + b·bᵀ is preserved. On return those rows are scratch and the others hold
// the remainder. The diagonal of l may have either sign.
func FoldLQ(threads int, l, b Matrix) {
	mustFit(l.Cols <= l.Rows && b.Rows == l.Rows && l.valid() && b.valid())
	if l.Cols == 0 || b.Cols == 0 {
		return
	}
	f := foldJobs.Get().(*foldJob)
	width := stripWidth * ceilDiv(b.Cols, stripWidth*ceilDiv(b.Cols, lqChunk)) // equal chunks of whole strips
	for j := 0; j < b.Cols; j += width {
		f.l, f.b = l, b.Slice(0, b.Rows, j, min(j+width, b.Cols))
		f.fold(threads)
	}
	f.l, f.b = Matrix{}, Matrix{}
	foldJobs.Put(f)
}

// foldJob folds b into l, panel by panel.
type foldJob struct {
	l, b          Matrix
	current, next *reflectors
	task          func(worker, task int) // update, bound once
}

var foldJobs = sync.Pool{New: func() any {
	f := &foldJob{current: new(reflectors), next: new(reflectors)}
	f.task = f.update
	return f
}}

func (f *foldJob) fold(threads int) {
	f.next.factor(f.l, f.b, 0)
	for done := 0; done < f.l.Cols; done = f.current.end {
		f.current, f.next = f.next, f.current
		below := f.l.Rows - f.current.end
		if 2*below*(f.current.end-done)*f.b.Cols < minParallelWork {
			threads = 1
		}
		if below > 0 {
			Parallel(threads, 1+ceilDiv(max(0, below-lqPanel), lqRows), f.task)
		}
	}
}

// update applies the current reflectors to a block of the rows below them. Task
// 0 takes the rows of the next panel and factors it while the others are busy.
func (f *foldJob) update(_, task int) {
	first := f.current.end
	end := first + lqPanel + task*lqRows
	f.current.apply(f.l, f.b, max(first, end-lqRows), min(end, f.l.Rows))
	if task == 0 && first < f.l.Cols {
		f.next.factor(f.l, f.b, first)
	}
}

// reflectors is the product I − [I V]ᵀ·T·[I V] of the reflections that clear rows
// start to end−1 of b. I stands in the same columns of l; T is upper triangular.
type reflectors struct {
	start, end int
	t          [lqPanel * lqPanel]float64
	v, vT      []float64 // V and Vᵀ, packed
}

// factor finds the reflectors of the panel that begins at row start.
func (r *reflectors) factor(l, b Matrix, start int) {
	r.start, r.end = start, min(start+lqPanel, l.Cols)
	size := r.end - start
	diagonal, v := l.Slice(start, r.end, start, r.end), b.Slice(start, r.end, 0, b.Cols)
	t := View(size, size, r.t[:])
	t.Clear()
	var dots, column [lqPanel]float64
	for j := range size {
		row := v.Row(j)
		beta, tau := householder(diagonal.At(j, j), row)
		diagonal.Set(j, j, beta)
		if tau == 0 {
			continue
		}
		MulVec(dots[:size], v, row)
		MulVec(column[:j], t.Slice(0, j, 0, j), dots[:j])
		for i := range j {
			t.Set(i, j, -tau*column[i])
		}
		t.Set(j, j, tau)
		for i := j + 1; i < size; i++ {
			w := tau * (diagonal.At(i, j) + dots[i])
			diagonal.Set(i, j, diagonal.At(i, j)-w)
			axpy(v.Row(i), -w, row)
		}
	}
	r.v = Grow(r.v, lqPanel*(b.Cols+stripWidth))
	r.vT = Grow(r.vT, lqPanel*b.Cols)
	pack(r.v, v)
	packTransposed(r.vT, v)
}

// apply transforms rows i0 to i1−1: with W = (l + b·Vᵀ)·T, l −= W and b −= W·V.
func (r *reflectors) apply(l, b Matrix, i0, i1 int) {
	rows, size := i1-i0, r.end-r.start
	l, b = l.Slice(i0, i1, r.start, r.end), b.Slice(i0, i1, 0, b.Cols)
	var sumData, wData [lqRows * lqPanel]float64
	sum, w := View(rows, size, sumData[:]), View(rows, size, wData[:])
	sum.CopyFrom(l)
	multiply(&product{
		c: sum.Data, a: b.Data, b: r.vT, rows: rows, cols: size, depth: b.Cols,
		cRow: size, aRow: b.Stride, aStep: 1, bStep: stripWidth, bStrip: stripWidth * b.Cols, alpha: 1, add: true,
	})
	Mul(w, sum, View(size, size, r.t[:]))
	for i := range rows {
		axpy(l.Row(i), -1, w.Row(i))
	}
	multiply(&product{
		c: b.Data, a: w.Data, b: r.v, rows: rows, cols: b.Cols, depth: size,
		cRow: b.Stride, aRow: size, aStep: 1, bStep: stripWidth, bStrip: stripWidth * size, alpha: -1, add: true,
	})
}

// householder overwrites x with the v for which I − tau·[1 v]ᵀ·[1 v] takes
// [alpha x] to [beta 0]. tau is 0 if there is nothing to clear.
func householder(alpha float64, x []float64) (beta, tau float64) {
	// Where squares would leave the range of float64, rescale by a power of two.
	const large = 0x1p600
	unit := 1.0
	squares := dot(x, x)
	if total := alpha*alpha + squares; total < 1/large {
		unit = 1 / large
	} else if total > large {
		unit = large
	}
	if unit != 1 {
		alpha /= unit
		scale(x, 1/unit)
		squares = dot(x, x)
	}
	if squares == 0 {
		return alpha * unit, 0
	}
	beta = -math.Copysign(math.Sqrt(alpha*alpha+squares), alpha)
	scale(x, 1/(alpha-beta))
	return beta * unit, (beta - alpha) / beta
}
