package kernel

// Dot returns Σ x[i]·y[i]. The lengths are equal.
func Dot(x, y []float64) float64 {
	mustFit(len(x) == len(y))
	return dot(x, y)
}

// Axpy adds a·x to y. The lengths are equal.
func Axpy(y []float64, a float64, x []float64) {
	mustFit(len(x) == len(y))
	axpy(y, a, x)
}

// Scale multiplies x by a.
func Scale(x []float64, a float64) { scale(x, a) }

// ScaleRows sets dst = diag(w)·src.
func ScaleRows(dst Matrix, w []float64, src Matrix) {
	mustFit(dst.Rows == len(w) && src.Rows == len(w) && dst.Cols == src.Cols && dst.valid() && src.valid())
	if src.Rows > 0 && src.Cols > 0 {
		scaleRows(&dst, w, &src)
	}
}

// MulVec sets y = a·x. Element i has the bits of Dot(a.Row(i), x).
func MulVec(y []float64, a Matrix, x []float64) {
	mustFit(len(y) == a.Rows && len(x) == a.Cols && a.valid())
	if a.Cols == 0 {
		clear(y)
		return
	}
	dotRows(y, a.Data, a.Stride, x)
}

// TMulVec sets y = aᵀ·x.
func TMulVec(y []float64, a Matrix, x []float64) {
	mustFit(len(y) == a.Cols && len(x) == a.Rows && a.valid())
	clear(y)
	if a.Cols == 0 {
		return
	}
	// A few rows at a time, so that memory is read in order.
	const rows = 8
	p := product{c: y, rows: 1, cols: a.Cols, aStep: 1, bStep: a.Stride, bStrip: stripWidth, alpha: 1, add: true}
	for i := 0; i < a.Rows; i += rows {
		p.a, p.b, p.depth = x[i:], a.Data[i*a.Stride:], min(rows, a.Rows-i)
		multiply(&p)
	}
}

// Transpose sets dst = srcᵀ. They must not overlap.
func Transpose(dst, src Matrix) {
	mustFit(dst.Rows == src.Cols && dst.Cols == src.Rows && dst.valid() && src.valid())
	if src.Rows == 0 {
		return
	}
	// A tile of this side and its image fit in the first-level cache.
	const side = 32
	for i := 0; i < src.Rows; i += side {
		for j := 0; j < src.Cols; j += side {
			transpose(dst.Data[j*dst.Stride+i:], dst.Stride, src.Data[i*src.Stride+j:], src.Stride,
				min(side, src.Rows-i), min(side, src.Cols-j))
		}
	}
}
