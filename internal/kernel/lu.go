package kernel

import (
	"math"
	"sync"
)

const (
	luBlock = 5 * luPanel // columns eliminated at a time; few enough for gemm to read them in place
	luPanel = stripWidth  // columns of a block that are pivoted in one transposed copy
	luRows  = 4           // rows substituted at a time: those of a register tile
)

var luPanels = sync.Pool{New: func() any { return new(Matrix) }}

// FactorLU overwrites the k × n matrix a = [A | B], n ≥ k, with [L\U | A⁻¹B],
// where PA = LU by partial pivoting and L has a unit diagonal. Step i exchanges
// rows i and pivots[i]; len(pivots) = k. It reports false, leaving a
// unspecified, if A is not finite or a pivot has no finite reciprocal.
func FactorLU(a Matrix, pivots []int32) bool {
	k, n := a.Rows, a.Cols
	mustFit(n >= k && len(pivots) == k && a.valid())
	panel := luPanels.Get().(*Matrix)
	defer luPanels.Put(panel)
	for b0 := 0; b0 < k; b0 += luBlock {
		b1 := min(b0+luBlock, k)
		// Within a block the order is Crout's, so that the products are deep.
		for j0 := b0; j0 < b1; j0 += luPanel {
			j1 := min(j0+luPanel, b1)
			eliminate(&a, j0, k, j0, j1, b0, j0)
			if !pivot(&a, panel, pivots, j0, j1) {
				return false
			}
			for i0 := j0; i0 < j1; i0 += luRows {
				i1 := min(i0+luRows, j1)
				eliminate(&a, i0, i1, j1, n, b0, i0)
				substituteRows(&a, i0, i1-i0, 1, j1)
			}
		}
		eliminate(&a, b1, k, b1, n, b0, b1)
	}
	substituteBack(&a)
	return true
}

// eliminate subtracts a[i0:i1, k0:k1]·a[k0:k1, j0:j1] from a[i0:i1, j0:j1].
func eliminate(a *Matrix, i0, i1, j0, j1, k0, k1 int) {
	if i0 == i1 || j0 == j1 || k0 == k1 {
		return
	}
	var p product
	p.c, p.a, p.b = a.Data[i0*a.Stride+j0:], a.Data[i0*a.Stride+k0:], a.Data[k0*a.Stride+j0:]
	p.rows, p.cols, p.depth = i1-i0, j1-j0, k1-k0
	p.cRow = a.Stride
	p.aRow, p.aStep = a.Stride, 1
	p.bStep, p.bStrip = a.Stride, stripWidth
	p.alpha = -1
	p.add = true
	multiply(&p)
}

// pivot factors the columns j0 to j1−1 of a, from row j0 down, and exchanges its rows to match.
func pivot(a, panel *Matrix, pivots []int32, j0, j1 int) bool {
	const vector = 4
	columns := a.Slice(j0, a.Rows, j0, j1)
	panel.Resize(columns.Cols, ceilDiv(columns.Rows, vector)*vector)
	for j := range panel.Rows { // zero the padding, so that no pivot is found there
		*(*[vector]float64)(panel.Row(j)[panel.Cols-vector:]) = [vector]float64{}
	}
	transpose(panel.Data, panel.Stride, columns.Data, a.Stride, columns.Rows, columns.Cols)
	factorPanel(panel, pivots[j0:j1])
	for j := j0; j < j1; j++ {
		pivots[j] += int32(j0)
		p := int(pivots[j])
		reciprocal := 1 / panel.At(j-j0, j-j0)
		if p < j || p >= a.Rows || reciprocal == 0 || !(math.Abs(reciprocal) <= math.MaxFloat64) {
			return false
		}
		if p != j {
			exchange(a.Row(j), a.Row(p))
		}
	}
	transpose(columns.Data, a.Stride, panel.Data, panel.Stride, columns.Cols, columns.Rows)
	return true
}

// substituteRows solves with a triangle on the diagonal of a, for its rows' columns from j on. It has count rows,
// from first on: those of L if step is 1, and of U if it is −1.
func substituteRows(a *Matrix, first, count, step, j int) {
	if j == a.Cols {
		return
	}
	var t [luRows][luRows]float64
	for i := range count {
		row := (first+i*step)*a.Stride + first
		for k := range i {
			t[i][k] = a.Data[row+k*step]
		}
		t[i][i] = 1
		if step < 0 {
			t[i][i] = 1 / a.Data[row-i]
		}
	}
	substitute(a.Data, first*a.Stride+j, step*a.Stride, count, a.Cols-j, &t)
}

// substituteBack sets B = U⁻¹B in a = [L\U | B].
func substituteBack(a *Matrix) {
	k, n := a.Rows, a.Cols
	for b1 := k; b1 > 0 && n > k; b1 -= luBlock {
		b0 := max(b1-luBlock, 0)
		for i1 := b1; i1 > b0; i1 -= luRows {
			i0 := max(i1-luRows, b0)
			eliminate(a, i0, i1, k, n, i1, b1)
			substituteRows(a, i1-1, i1-i0, -1, k)
		}
		eliminate(a, 0, b0, k, n, b0, b1)
	}
}

// SolveLU sets x = A⁻¹x from the k × k part that FactorLU left. Any further
// columns of lu are ignored.
func SolveLU(lu Matrix, pivots []int32, x []float64) {
	k := len(x)
	mustFit(lu.Rows == k && lu.Cols >= k && len(pivots) == k)
	for i, p := range pivots {
		x[i], x[p] = x[p], x[i]
	}
	const rows = 6 // that share a pass over x
	var sums [rows]float64
	for i0 := 0; i0 < k; i0 += rows { // with L
		block := x[i0:min(i0+rows, k)]
		dotRows(sums[:len(block)], lu.Data[i0*lu.Stride:], lu.Stride, x[:i0])
		for i := range block {
			v := block[i] - sums[i]
			for j, l := range lu.Row(i0 + i)[i0 : i0+i] {
				v -= l * block[j]
			}
			block[i] = v
		}
	}
	for i1 := k; i1 > 0; i1 -= rows { // with U
		i0 := max(i1-rows, 0)
		block := x[i0:i1]
		dotRows(sums[:len(block)], lu.Data[i0*lu.Stride+i1:], lu.Stride, x[i1:])
		for i := len(block) - 1; i >= 0; i-- {
			row := lu.Row(i0 + i)[i0:i1]
			v := block[i] - sums[i]
			for j := len(block) - 1; j > i; j-- {
				v -= row[j] * block[j]
			}
			block[i] = v * (1 / row[i])
		}
	}
}
