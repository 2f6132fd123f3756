//go:build amd64 && !purego

package kernel

//go:generate go run -C asm ./dense -pkg kernel -out ../dense_avx2_amd64.s -stubs ../dense_avx2_amd64.go

// This file chooses between the assembly and dense_portable.go, which says what each primitive does.

const wordSize = 8 // the assembly takes strides in bytes

func dot(x, y []float64) float64 {
	var sum [1]float64
	dotRows(sum[:], x, 0, y)
	return sum[0]
}

func axpy(y []float64, a float64, x []float64) {
	if useAVX2 {
		axpyAVX2(y, a, x)
	} else {
		axpyGo(y, a, x)
	}
}

func scale(x []float64, a float64) {
	if useAVX2 {
		scaleAVX2(x, a)
	} else {
		scaleGo(x, a)
	}
}

func dotRows(y, a []float64, stride int, x []float64) {
	if useAVX2 {
		dotRowsAVX2(y, a, stride*wordSize, x)
	} else {
		dotRowsGo(y, a, stride, x)
	}
}

func transpose(dst []float64, dstStride int, src []float64, srcStride, rows, cols int) {
	if !useAVX2 || rows < 4 || cols < 4 {
		transposeGo(dst, dstStride, src, srcStride, rows, cols)
		return
	}
	blocks := func(i, j, down, across int) {
		transposeAVX2(&dst[j*dstStride+i], dstStride*wordSize, &src[i*srcStride+j], srcStride*wordSize, down, across)
	}
	// Ragged edges are covered by blocks that overlap their neighbours.
	blocks(0, 0, rows/4, cols/4)
	if rows%4 != 0 {
		blocks(rows-4, 0, 1, cols/4)
	}
	if cols%4 != 0 {
		blocks(0, cols-4, rows/4, 1)
		blocks(rows-4, cols-4, 1, 1)
	}
}

func copyBlock(dst []float64, dstStride int, src []float64, srcStride, rows, cols int) {
	if useAVX2 {
		copyBlockAVX2(&dst[0], dstStride*wordSize, &src[0], srcStride*wordSize, rows, cols)
	} else {
		copyBlockGo(dst, dstStride, src, srcStride, rows, cols)
	}
}

func addBlock(dst []float64, dstStride int, src []float64, srcStride, rows, cols int) {
	if useAVX2 {
		addBlockAVX2(&dst[0], dstStride*wordSize, &src[0], srcStride*wordSize, rows, cols)
	} else {
		addBlockGo(dst, dstStride, src, srcStride, rows, cols)
	}
}

func scaleRows(dst *Matrix, w []float64, src *Matrix) {
	if useAVX2 {
		scaleRowsAVX2(&dst.Data[0], dst.Stride*wordSize, &src.Data[0], src.Stride*wordSize, src.Rows, src.Cols, &w[0])
	} else {
		scaleRowsGo(dst, w, src)
	}
}

func exchange(x, y []float64) {
	if useAVX2 {
		exchangeBlockAVX2(&x[0], 0, &y[0], 0, 1, len(x))
	} else {
		exchangeGo(x, y)
	}
}

func factorPanel(t *Matrix, pivots []int32) {
	if useAVX2 {
		factorPanelAVX2(&t.Data[0], t.Rows, t.Cols, &pivots[0])
	} else {
		factorPanelGo(t, pivots)
	}
}

func substitute(b []float64, first, stride, rows, cols int, t *[luRows][luRows]float64) {
	if useAVX2 && rows == luRows {
		substituteAVX2(&b[first], stride*wordSize, cols, t)
	} else {
		substituteGo(b, first, stride, rows, cols, t)
	}
}

func multiply(p *product) {
	if !useAVX2 {
		multiplyGo(p)
		return
	}
	wide := p.cols / stripWidth * stripWidth
	// A strip one vector wide waits on its own sums, so 8+8 is faster than 12+4.
	if rest := p.cols - wide; rest > 0 && rest <= 4 && wide > 0 && p.bStrip == stripWidth {
		wide -= stripWidth
	}
	if wide > 0 {
		multiplyColumns(p, 0, wide)
	}
	if p.cols-wide > stripWidth {
		multiplyColumns(p, wide, 8)
		wide += 8
	}
	if rest := p.cols - wide; rest > 0 {
		multiplyColumns(p, wide, rest)
	}
}

// multiplyColumns evaluates whole strips, or one narrower strip, from column j.
// The calls are direct so that the operands do not escape to the heap.
func multiplyColumns(p *product, j, cols int) {
	c, a, b := &p.c[j], &p.a[0], &p.b[j/stripWidth*p.bStrip+j%stripWidth]
	cRow := p.cRow * wordSize
	aRow, aStep := p.aRow*wordSize, p.aStep*wordSize
	bStep, bStrip := p.bStep*wordSize, p.bStrip*wordSize
	switch {
	case cols >= 12:
		multiply12(c, a, b, p.rows, cols, p.depth, cRow, aRow, aStep, bStep, bStrip, p.alpha, p.add)
	case cols > 8:
		multiplyUnder12(c, a, b, p.rows, cols, p.depth, cRow, aRow, aStep, bStep, bStrip, p.alpha, p.add)
	case cols == 8:
		multiply8(c, a, b, p.rows, cols, p.depth, cRow, aRow, aStep, bStep, bStrip, p.alpha, p.add)
	case cols > 4:
		multiplyUnder8(c, a, b, p.rows, cols, p.depth, cRow, aRow, aStep, bStep, bStrip, p.alpha, p.add)
	case cols == 4:
		multiply4(c, a, b, p.rows, cols, p.depth, cRow, aRow, aStep, bStep, bStrip, p.alpha, p.add)
	default:
		multiplyUnder4(c, a, b, p.rows, cols, p.depth, cRow, aRow, aStep, bStep, bStrip, p.alpha, p.add)
	}
}
