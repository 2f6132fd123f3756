package kernel

import "sync"

// In every product c must not overlap a or b. An element's terms are summed in
// order, in runs of blockDepth, so its bits depend only on its row of a and its
// column of b, and not on the shape or on which operand is transposed.

// Mul sets c = a·b.
func Mul(c, a, b Matrix) { gemm(&c, 1, &a, &b, 0) }

// MulT sets c = a·bᵀ.
func MulT(c, a, b Matrix) { gemm(&c, 1, &a, &b, transposeB) }

// TMul sets c = aᵀ·b.
func TMul(c, a, b Matrix) { gemm(&c, 1, &a, &b, transposeA) }

// AddMul adds alpha·a·b to c.
func AddMul(c Matrix, alpha float64, a, b Matrix) { gemm(&c, alpha, &a, &b, accumulate) }

// AddTMul adds alpha·aᵀ·b to c.
func AddTMul(c Matrix, alpha float64, a, b Matrix) { gemm(&c, alpha, &a, &b, accumulate|transposeA) }

// AddMulT adds alpha·a·bᵀ to c.
func AddMulT(c Matrix, alpha float64, a, b Matrix) { gemm(&c, alpha, &a, &b, accumulate|transposeB) }

type gemmMode int

const (
	accumulate gemmMode = 1 << iota
	transposeA
	transposeB
	lowerOnly // elements above the diagonal of c may be skipped
)

const (
	stripWidth = 12 // columns of a register tile
	// A block of b stays in the second-level cache while the rows of a pass it.
	blockDepth = 256
	blockWidth = 10 * stripWidth
	// An untransposed b is read in place if it is this shallow, or if a has too
	// few rows to repay a copy.
	directDepth = 64
	directRows  = 32
)

// product is c = a·b, or c += alpha·a·b if add is set, with no dimension zero.
// Element (i, j) of c is c[i*cRow+j], (i, k) of a is a[i*aRow+k*aStep], and
// (k, j) of b is b[k*bStep+j/stripWidth*bStrip+j%stripWidth]. So b is a plain
// matrix when bStrip is stripWidth, and otherwise packed strip after strip.
type product struct {
	c, a, b           []float64
	rows, cols, depth int
	cRow              int
	aRow, aStep       int
	bStep, bStrip     int
	alpha             float64
	add               bool
}

type packedBlock [blockDepth * blockWidth]float64

var packedBlocks = sync.Pool{New: func() any { return new(packedBlock) }}

// gemm is every matrix product: c = a·b or, with accumulate, c += alpha·a·b, with the transposes that mode asks for.
func gemm(c *Matrix, alpha float64, a, b *Matrix, mode gemmMode) {
	rows, depth := a.Rows, a.Cols
	aRow, aStep := a.Stride, 1
	if mode&transposeA != 0 {
		rows, depth = depth, rows
		aRow, aStep = aStep, aRow
	}
	bDepth, cols := b.Rows, b.Cols
	if mode&transposeB != 0 {
		bDepth, cols = cols, bDepth
	}
	mustFit(c.Rows == rows && c.Cols == cols && bDepth == depth && c.valid() && a.valid() && b.valid())
	add := mode&accumulate != 0
	if rows == 0 || cols == 0 {
		return
	}
	if depth == 0 && !add {
		c.Clear()
	}
	var p product
	p.cRow = c.Stride
	p.aRow, p.aStep = aRow, aStep
	p.alpha = alpha
	if mode&transposeB != 0 || depth > directDepth && rows > directRows {
		multiplyPacked(p, c, a, b, depth, mode)
		return
	}
	p.c = c.Data
	p.rows, p.cols = rows, cols
	p.bStep, p.bStrip = b.Stride, stripWidth
	for k := 0; k < depth; k += blockDepth {
		p.a, p.b = a.Data[k*aStep:], b.Data[k*b.Stride:]
		p.depth = min(blockDepth, depth-k)
		p.add = add || k > 0
		multiply(&p)
	}
}

// multiplyPacked is gemm by way of a packed copy of each block of b. p has the strides of c and a, and alpha.
// It is a copy, since an operand that is stored through a pointer escapes to the heap.
func multiplyPacked(p product, c, a, b *Matrix, depth int, mode gemmMode) {
	packed := packedBlocks.Get().(*packedBlock)
	for k := 0; k < depth; k += blockDepth {
		p.depth = min(blockDepth, depth-k)
		p.add = mode&accumulate != 0 || k > 0
		p.b = packed[:]
		p.bStep, p.bStrip = stripWidth, stripWidth*p.depth
		for j := 0; j < c.Cols; j += blockWidth {
			width := min(blockWidth, c.Cols-j)
			if mode&transposeB != 0 {
				packTransposed(p.b, b.Slice(j, j+width, k, k+p.depth))
			} else {
				pack(p.b, b.Slice(k, k+p.depth, j, j+width))
			}
			i := 0
			if mode&lowerOnly != 0 {
				// Go down the diagonal in stairs, each a strip wider.
				for i = j; i+stripWidth < j+width; i += stripWidth {
					p.c, p.a = c.Data[i*c.Stride+j:], a.Data[i*p.aRow+k*p.aStep:]
					p.rows, p.cols = stripWidth, i-j+stripWidth
					multiply(&p)
				}
			}
			p.c, p.a = c.Data[i*c.Stride+j:], a.Data[i*p.aRow+k*p.aStep:]
			p.rows, p.cols = c.Rows-i, width
			multiply(&p)
		}
	}
	packedBlocks.Put(packed)
}

// pack copies b to dst strip after strip, each with rows stripWidth apart.
func pack(dst []float64, b Matrix) {
	for k := range b.Rows {
		row := b.Row(k)
		at := k * stripWidth
		for len(row) >= stripWidth {
			// Through a local, the copy is inlined.
			piece := [stripWidth]float64(row)
			*(*[stripWidth]float64)(dst[at:]) = piece
			row = row[stripWidth:]
			at += stripWidth * b.Rows
		}
		if len(row) > 0 {
			copy(dst[at:], row)
		}
	}
}

// packTransposed is pack of bᵀ.
func packTransposed(dst []float64, b Matrix) {
	for j := 0; j < b.Rows; j += stripWidth {
		transpose(dst[j*b.Cols:], stripWidth, b.Data[j*b.Stride:], b.Stride, min(stripWidth, b.Rows-j), b.Cols)
	}
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }
