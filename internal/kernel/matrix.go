package kernel

// Matrix is a row-major view: element (i, j) is Data[i*Stride+j].
type Matrix struct {
	Rows, Cols, Stride int
	Data               []float64
}

// NewMatrix returns a zero matrix.
func NewMatrix(rows, cols int) Matrix { return View(rows, cols, make([]float64, rows*cols)) }

// View wraps data as a matrix with no gaps between rows.
func View(rows, cols int, data []float64) Matrix {
	return Matrix{Rows: rows, Cols: cols, Stride: cols, Data: data[:rows*cols]}
}

// Row returns row i, sharing storage.
func (m Matrix) Row(i int) []float64 { return m.Data[i*m.Stride : i*m.Stride+m.Cols] }

// At returns element (i, j).
func (m Matrix) At(i, j int) float64 { return m.Data[i*m.Stride+j] }

// Set sets element (i, j).
func (m Matrix) Set(i, j int, v float64) { m.Data[i*m.Stride+j] = v }

// Slice returns rows i0 to i1−1 of columns j0 to j1−1, sharing storage.
func (m Matrix) Slice(i0, i1, j0, j1 int) Matrix {
	part := Matrix{Rows: i1 - i0, Cols: j1 - j0, Stride: m.Stride}
	if part.Rows > 0 {
		part.Data = m.Data[i0*m.Stride+j0 : (i1-1)*m.Stride+j1]
	}
	return part
}

// Every returns the rows first, first + step and so on, sharing storage.
func (m Matrix) Every(first, step int) Matrix {
	return Matrix{Rows: (m.Rows - first + step - 1) / step, Cols: m.Cols, Stride: step * m.Stride, Data: m.Data[first*m.Stride:]}
}

// Resize reshapes m, allocating only if its storage is too small. The elements
// are left unspecified.
func (m *Matrix) Resize(rows, cols int) { *m = View(rows, cols, Grow(m.Data, rows*cols)) }

// Clear sets every element to zero.
func (m Matrix) Clear() {
	for i := range m.Rows {
		clear(m.Row(i))
	}
}

// CopyFrom copies src, which has m's shape.
func (m Matrix) CopyFrom(src Matrix) {
	mustFit(m.Rows == src.Rows && m.Cols == src.Cols && m.valid() && src.valid())
	if m.Rows > 0 && m.Cols > 0 {
		copyBlock(m.Data, m.Stride, src.Data, src.Stride, m.Rows, m.Cols)
	}
}

// Add adds src, which has m's shape.
func (m Matrix) Add(src Matrix) {
	mustFit(m.Rows == src.Rows && m.Cols == src.Cols && m.valid() && src.valid())
	if m.Rows > 0 && m.Cols > 0 {
		addBlock(m.Data, m.Stride, src.Data, src.Stride, m.Rows, m.Cols)
	}
}

// Interleave cuts each row of src into as many equal pieces as dst has rows. Row i of dst gets piece i of each, in order.
func Interleave(dst, src Matrix) {
	width := src.Cols / dst.Rows
	mustFit(width > 0 && width*dst.Rows == src.Cols && width*src.Rows == dst.Cols && dst.valid() && src.valid())
	for k := range src.Rows {
		copyBlock(dst.Data[k*width:], dst.Stride, src.Data[k*src.Stride:], width, dst.Rows, width)
	}
}

// Grow returns a slice of n unspecified values, reusing s if it is large enough.
func Grow(s []float64, n int) []float64 {
	if cap(s) < n {
		return make([]float64, n)
	}
	return s[:n]
}

// valid reports whether Data holds every element of m.
func (m *Matrix) valid() bool {
	return m.Rows == 0 || m.Cols == 0 ||
		m.Rows > 0 && m.Cols > 0 && m.Stride >= 0 && len(m.Data) >= (m.Rows-1)*m.Stride+m.Cols
}

// mustFit stands in for the bounds checks that assembly does not make.
func mustFit(ok bool) {
	if !ok {
		panic("kernel: mismatched shapes")
	}
}
