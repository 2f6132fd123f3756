package kernel

// Jets holds one function per row, with its derivatives in space, on a batch of
// points. A row is its channels end to end: the values, from order 1 each
// partial derivative, and at order 2 the Laplacian. So a linear map acts on all
// channels in one matrix product.
type Jets struct {
	Matrix
	JetShape
	spare []float64 // stands in for the y derivative in one dimension
}

// JetShape describes the rows of Jets.
type JetShape struct{ Points, Dim, Order int }

// Channels returns the number of channels.
func (s JetShape) Channels() int { return [...]int{1, 1 + s.Dim, 2 + s.Dim}[s.Order] }

// paddedStride returns a stride that is an odd number of cache lines, so that
// rows are aligned and do not crowd into a few cache sets.
func paddedStride(cols int) int {
	const line = 8
	return (ceilDiv(cols, line) | 1) * line
}

// resizePadded is Resize with a paddedStride.
func (m *Matrix) resizePadded(rows, cols int) {
	m.Resize(rows, paddedStride(cols))
	m.Cols = cols
}

// Resize reshapes j, reusing its storage. The elements are left unspecified.
func (j *Jets) Resize(rows int, shape JetShape) {
	j.resizePadded(rows, shape.Channels()*shape.Points)
	j.JetShape = shape
	j.spare = Grow(j.spare, shape.Points)
}

// Part returns rows i0 to i1−1, sharing storage.
func (j Jets) Part(i0, i1 int) Jets {
	j.Matrix = j.Slice(i0, i1, 0, j.Cols)
	return j
}

// Channel returns one channel of every row, sharing storage.
func (j *Jets) Channel(c int) Matrix { return j.Slice(0, j.Rows, c*j.Points, (c+1)*j.Points) }

// bind points the operands of a loop at the channels. A single row serves for
// all the loop's rows.
func (j *Jets) bind(channels *[4]strip) {
	step := j.Stride
	if j.Rows == 1 {
		step = 0
	}
	for c := range j.Channels() {
		channels[c] = strip{j.Data[c*j.Points:], step}
	}
	if j.Dim == 1 { // the loops are for the plane: the Laplacian moves up, and zeros stand for ∂y
		clear(j.spare)
		channels[2], channels[3] = shared(j.spare), channels[2]
	}
}

func bindJets(o *jetOperands, dst, a, b *Jets) (order, rows, cols int) {
	rows = max(dst.Rows, a.Rows, b.Rows)
	for _, j := range [...]*Jets{dst, a, b} {
		mustFit(j.JetShape == dst.JetShape && (j.Rows == rows || j.Rows == 1))
	}
	dst.bind(&o.dst)
	a.bind(&o.a)
	b.bind(&o.b)
	return dst.Order, rows, dst.Points
}

// AddJetProduct adds the jet of the product a·b to dst, row by row. A factor
// with one row multiplies every row of the other; a dst with one row gets the sum.
func AddJetProduct(dst, a, b *Jets) {
	var o jetOperands
	o.addProduct(bindJets(&o, dst, a, b))
}

// AddJetProductAdjoint takes weights w for the channels of a·b, and adds the
// resulting weights for those of a to dst. Single rows are as in AddJetProduct.
func AddJetProductAdjoint(dst, w, b *Jets) {
	var o jetOperands
	o.addAdjoint(bindJets(&o, dst, w, b))
}
