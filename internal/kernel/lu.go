package kernel

import (
	"math"
	"sync"
)

const (
	luBlock = 5 * luPanel // columns eliminated at a time; few enough for gemm to read them in place
	luPanel = stripWidth  // columns of a block that are pivoted in one transposed copy
	luRows  = 4           // rows substituted at a time: those of a register tile
	luTiny  = 8           // up to this order, plain loops cost less than the calls
)

var luPanels = sync.Pool{New: func() any { return new(Matrix) }}

// FactorLU overwrites the k × n matrix a = [A | B], n ≥ k, with [L\U | A⁻¹B],
// where PA = LU by partial pivoting and L has a unit diagonal. Step i exchanges
// rows i and pivots[i]; len(pivots) = k. It reports false, leaving a
// unspecified, if A is not finite or a pivot has no finite reciprocal.
func FactorLU(a Matrix, pivots []int32) bool {
	k, n := a.Rows, a.Cols
	mustFit(n >= k && len(pivots) == k && a.valid())
	if k <= luTiny && n <= 2*luTiny {
		return factorTiny(&a, pivots)
	}
	panel := luPanels.Get().(*Matrix)
	defer luPanels.Put(panel)
	for b0 := 0; b0 < k; b0 += luBlock {
		b1 := min(b0+luBlock, k)
		// Within a block the order is Crout's, so that the products are deep.
		for j0 := b0; j0 < b1; j0 += luPanel {
			j1 := min(j0+luPanel, b1)
			eliminate(&a, j0, k, j0, j1, b0, j0)
			columns := a.Slice(j0, k, j0, j1)
			panel.Resize(j1-j0, k-j0)
			Transpose(*panel, columns)
			if !factorPanel(panel, pivots[j0:j1]) {
				return false
			}
			for j := j0; j < j1; j++ {
				pivots[j] += int32(j0)
				if p := int(pivots[j]); p != j {
					exchange(a.Row(j), a.Row(p))
				}
			}
			Transpose(columns, *panel)
			for i0 := j0; i0 < j1; i0 += luRows {
				i1 := min(i0+luRows, j1)
				eliminate(&a, i0, i1, j1, n, b0, i0)
				for i := i0 + 1; i < i1; i++ {
					eliminate(&a, i, i+1, j1, n, i0, i)
				}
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
	p.cRow, p.aRow, p.aStep, p.bStep, p.bStrip = a.Stride, a.Stride, 1, a.Stride, stripWidth
	p.alpha, p.add = -1, true
	multiply(&p)
}

// factorPanel factors the tall matrix whose columns are the rows of t.
func factorPanel(t *Matrix, pivots []int32) bool {
	for j := range t.Rows {
		eliminate(t, j, j+1, j, t.Cols, 0, j)
		column := t.Row(j)
		p := j + largest(column[j:])
		inverse, ok := reciprocal(column[p])
		if !ok {
			return false
		}
		pivots[j] = int32(p)
		var lower [luPanel]float64 // row j of L
		for c := range t.Rows {
			other := t.Row(c)
			v := other[p]
			other[p] = other[j]
			if c < j {
				lower[c] = v
			} else if c > j {
				for i, l := range lower[:j] {
					v -= l * other[i]
				}
			}
			other[j] = v
		}
		scale(column[j+1:], inverse)
	}
	return true
}

// substituteBack sets B = U⁻¹B in a = [L\U | B].
func substituteBack(a *Matrix) {
	k, n := a.Rows, a.Cols
	for b1 := k; b1 > 0 && n > k; b1 -= luBlock {
		b0 := max(b1-luBlock, 0)
		for i1 := b1; i1 > b0; i1 -= luRows {
			i0 := max(i1-luRows, b0)
			eliminate(a, i0, i1, k, n, i1, b1)
			for i := i1 - 1; i >= i0; i-- {
				eliminate(a, i, i+1, k, n, i+1, i1)
				row := a.Row(i)
				scale(row[k:], 1/row[i])
			}
		}
		eliminate(a, 0, b0, k, n, b0, b1)
	}
}

// factorTiny is FactorLU without blocks.
func factorTiny(a *Matrix, pivots []int32) bool {
	k := a.Rows
	for j := range k {
		p := j
		for i := j + 1; i < k; i++ {
			if magnitude(a.Data[i*a.Stride+j]) > magnitude(a.Data[p*a.Stride+j]) {
				p = i
			}
		}
		pivots[j] = int32(p)
		top := a.Row(j)
		if p != j {
			other := a.Row(p)
			for c := range top {
				top[c], other[c] = other[c], top[c]
			}
		}
		inverse, ok := reciprocal(top[j])
		if !ok {
			return false
		}
		for i := j + 1; i < k; i++ {
			row := a.Row(i)
			row[j] *= inverse
			axpyGo(row[j+1:], -row[j], top[j+1:])
		}
	}
	for i := k - 1; i >= 0; i-- {
		row := a.Row(i)
		for j := i + 1; j < k; j++ {
			axpyGo(row[k:], -row[j], a.Row(j)[k:])
		}
		scaleGo(row[k:], 1/row[i])
	}
	return true
}

// magnitude is ordered as |v| is, with NaN above infinity.
func magnitude(v float64) uint64 { return math.Float64bits(v) << 1 }

// largest returns the index of the first element of greatest magnitude.
func largest(x []float64) (at int) {
	var best uint64
	for i, v := range x {
		if m := magnitude(v); m > best {
			best, at = m, i
		}
	}
	return at
}

// reciprocal returns 1/v and whether both it and v are finite.
func reciprocal(v float64) (float64, bool) {
	r := 1 / v
	return r, r != 0 && math.Abs(r) <= math.MaxFloat64
}

// exchange swaps the contents of x and y, by copy because that is vector code.
func exchange(x, y []float64) {
	var held [128]float64
	for len(x) > 0 {
		n := copy(held[:], x)
		copy(x, y[:n])
		copy(y, held[:n])
		x, y = x[n:], y[n:]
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
	for i := 1; i < k; i++ {
		x[i] -= dot(lu.Row(i)[:i], x[:i])
	}
	for i := k - 1; i >= 0; i-- {
		row := lu.Row(i)
		x[i] = (x[i] - dot(row[i+1:k], x[i+1:])) / row[i]
	}
}
