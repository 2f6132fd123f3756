//go:build !amd64 || purego

package kernel

func dot(x, y []float64) float64                      { return dotGo(x, y) }
func axpy(y []float64, a float64, x []float64)        { axpyGo(y, a, x) }
func scale(x []float64, a float64)                    { scaleGo(x, a) }
func dotRows(y, a []float64, stride int, x []float64) { dotRowsGo(y, a, stride, x) }
func multiply(p *product)                             { multiplyGo(p) }

func transpose(dst []float64, dstStride int, src []float64, srcStride, rows, cols int) {
	transposeGo(dst, dstStride, src, srcStride, rows, cols)
}

func copyBlock(dst []float64, dstStride int, src []float64, srcStride, rows, cols int) {
	copyBlockGo(dst, dstStride, src, srcStride, rows, cols)
}

func addBlock(dst []float64, dstStride int, src []float64, srcStride, rows, cols int) {
	addBlockGo(dst, dstStride, src, srcStride, rows, cols)
}

func scaleRows(dst *Matrix, w []float64, src *Matrix) { scaleRowsGo(dst, w, src) }
func exchange(x, y []float64)                         { exchangeGo(x, y) }
func factorPanel(t *Matrix, pivots []int32)           { factorPanelGo(t, pivots) }

func substitute(b []float64, first, stride, rows, cols int, t *[luRows][luRows]float64) {
	substituteGo(b, first, stride, rows, cols, t)
}
