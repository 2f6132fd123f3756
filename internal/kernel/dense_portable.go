package kernel

import "math"

// The primitives under all the dense linear algebra, in portable Go.

func dotGo(x, y []float64) float64 {
	var s0, s1, s2, s3 float64
	for len(x) >= 4 && len(y) >= 4 {
		s0 += x[0] * y[0]
		s1 += x[1] * y[1]
		s2 += x[2] * y[2]
		s3 += x[3] * y[3]
		x, y = x[4:], y[4:]
	}
	for i, v := range x {
		s0 += v * y[i]
	}
	return (s0 + s1) + (s2 + s3)
}

func axpyGo(y []float64, a float64, x []float64) {
	y = y[:len(x)]
	for i, v := range x {
		y[i] += a * v
	}
}

func scaleGo(x []float64, a float64) {
	for i := range x {
		x[i] *= a
	}
}

// dotRowsGo sets y[i] to the dot product of x with the row at a[i*stride].
func dotRowsGo(y, a []float64, stride int, x []float64) {
	for i := range y {
		y[i] = dotGo(a[i*stride:][:len(x)], x)
	}
}

// transposeGo copies the transpose of the rows×cols matrix src to dst.
func transposeGo(dst []float64, dstStride int, src []float64, srcStride, rows, cols int) {
	for i := range rows {
		for j, v := range src[i*srcStride:][:cols] {
			dst[j*dstStride+i] = v
		}
	}
}

// multiplyGo evaluates p in tiles of 2×4, the most that 16 registers hold.
func multiplyGo(p *product) {
	for i := 0; i < p.rows; i += 2 {
		// An odd last row is paired with itself and stored once.
		last := min(i+1, p.rows-1)
		upper, lower := p.a[i*p.aRow:], p.a[last*p.aRow:]
		for j := 0; j < p.cols; j += 4 {
			b := p.b[j/stripWidth*p.bStrip+j%stripWidth:]
			width := min(4, p.cols-j)
			var sums [2][4]float64
			if width == 4 {
				sumTile(&sums, upper, lower, b, p.aStep, p.bStep, p.depth)
			} else {
				for q := range width {
					sums[0][q], sums[1][q] = sumColumn(upper, lower, b[q:], p.aStep, p.bStep, p.depth)
				}
			}
			for r := i; r <= last; r++ {
				c := p.c[r*p.cRow+j:][:width]
				if p.add {
					axpyGo(c, p.alpha, sums[r-i][:width])
				} else {
					copy(c, sums[r-i][:])
				}
			}
		}
	}
}

func sumTile(sums *[2][4]float64, upper, lower, b []float64, aStep, bStep, depth int) {
	var u0, u1, u2, u3, l0, l1, l2, l3 float64
	for i, j := 0, 0; depth > 0; i, j, depth = i+aStep, j+bStep, depth-1 {
		row := b[j : j+4 : j+4]
		u, l := upper[i], lower[i]
		u0, l0 = u0+u*row[0], l0+l*row[0]
		u1, l1 = u1+u*row[1], l1+l*row[1]
		u2, l2 = u2+u*row[2], l2+l*row[2]
		u3, l3 = u3+u*row[3], l3+l*row[3]
	}
	*sums = [2][4]float64{{u0, u1, u2, u3}, {l0, l1, l2, l3}}
}

func sumColumn(upper, lower, b []float64, aStep, bStep, depth int) (u, l float64) {
	for k := range depth {
		u += upper[k*aStep] * b[k*bStep]
		l += lower[k*aStep] * b[k*bStep]
	}
	return u, l
}

// copyBlockGo copies the rows×cols matrix src to dst.
func copyBlockGo(dst []float64, dstStride int, src []float64, srcStride, rows, cols int) {
	for i := range rows {
		copy(dst[i*dstStride:], src[i*srcStride:][:cols])
	}
}

// addBlockGo adds the rows×cols matrix src to dst.
func addBlockGo(dst []float64, dstStride int, src []float64, srcStride, rows, cols int) {
	for i := range rows {
		axpyGo(dst[i*dstStride:], 1, src[i*srcStride:][:cols])
	}
}

func scaleRowsGo(dst *Matrix, w []float64, src *Matrix) {
	for i, factor := range w {
		row := dst.Row(i)
		for j, v := range src.Row(i) {
			row[j] = factor * v
		}
	}
}

func exchangeGo(x, y []float64) {
	for i := range x {
		x[i], y[i] = y[i], x[i]
	}
}

// factorPanelGo is LU with partial pivoting of the tall matrix whose columns are the rows of t.
// It does not stop at a zero pivot, so the caller must check the diagonal.
func factorPanelGo(t *Matrix, pivots []int32) {
	for j := range t.Rows {
		column := t.Row(j)
		p := j
		for i := j + 1; i < len(column); i++ {
			if math.Abs(column[i]) > math.Abs(column[p]) {
				p = i
			}
		}
		pivots[j] = int32(p)
		for c := range t.Rows {
			other := t.Row(c)
			other[j], other[p] = other[p], other[j]
		}
		scaleGo(column[j+1:], 1/column[j])
		for c := j + 1; c < t.Rows; c++ {
			axpyGo(t.Row(c)[j+1:], -t.At(c, j), column[j+1:])
		}
	}
}

// substituteGo sets bᵢ = tᵢᵢ·(bᵢ − Σ tᵢₖbₖ over k < i) in turn, where bᵢ starts at b[first+i*stride].
func substituteGo(b []float64, first, stride, rows, cols int, t *[luRows][luRows]float64) {
	for i := range rows {
		row := b[first+i*stride:][:cols]
		for k := range i {
			axpy(row, -t[i][k], b[first+k*stride:][:cols])
		}
		scale(row, t[i][i])
	}
}
