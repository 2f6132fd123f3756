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
