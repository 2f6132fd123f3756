package kernel

import "math"

// The pointwise loops are generated from the formulas in asm/pointwise. In each,
// a point's result has the same bits wherever the point stands in its row.

//go:generate go -C asm run ./pointwise

// strip is an operand of a generated loop: row r starts at data[r*step]. With
// step 0, all rows are the same one. The assembly knows this layout.
type strip struct {
	data []float64
	step int
}

// shared returns the operand whose rows are all one row.
func shared(row []float64) strip { return strip{row, 0} }

// perRow returns the operand that has one number for each row.
func perRow(values []float64) strip { return strip{values, 1} }

// rowsFrom returns rows i, i+every, … of m.
func (m *Matrix) rowsFrom(i, every int) strip { return strip{m.Data[i*m.Stride:], every * m.Stride} }

func (s *strip) row(r, cols int) []float64 { return s.data[r*s.step:][:cols] }

func (s *strip) check(rows, cols int) {
	mustFit(s.step >= 0 && (rows-1)*s.step+cols <= len(s.data))
}

// Elementary is an operation on each element of x, or of x and y. a and b have one number for each row.
type Elementary int

// The elementary operations.
const (
	OpAtan Elementary = iota
	OpLog
	OpExp
	OpTanh
	OpSin // with a small absolute error, for |x| up to about 1e15, as OpCos
	OpCos
	OpSqrt
	OpAdd      // x + y
	OpSub      // x − y
	OpMul      // x·y
	OpDiv      // x/y
	OpAffine   // a·x + b
	OpQuotient // a/x
)

// Apply sets dst, which may be x or y. It does not look at the operands that the operation lacks.
func (op Elementary) Apply(dst, x, y *Matrix, a, b []float64) {
	o := elementaryOperands{dst: dst.rowsFrom(0, 1), x: x.rowsFrom(0, 1), y: y.rowsFrom(0, 1), a: perRow(a), b: perRow(b)}
	o.apply(op, dst.Rows, dst.Cols)
}

// Of sets dst[i] to a function of x[i]. dst may be x.
func (op Elementary) Of(dst, x []float64) {
	mustFit(len(dst) == len(x))
	o := elementaryOperands{dst: shared(dst), x: shared(x)}
	o.apply(op, 1, len(x))
}

// scalarLog is math.Log, which on amd64 is wrong for denormal numbers.
func scalarLog(x float64) float64 {
	if x < 0x1p-1022 {
		return math.Log(x*0x1p60) - 60*math.Ln2
	}
	return math.Log(x)
}

// scalarExp is math.Exp, which on amd64 overflows a little early.
func scalarExp(x float64) float64 {
	if x > 709 {
		return math.Exp(x-1) * math.E
	}
	return math.Exp(x)
}

// maxProductTerms is the most channels that a jet has.
const maxProductTerms = 4

// RowProducts sets dst[i*b[0].Rows+j][p] = Σₖ a[k][i][p]·b[k][j][p], for one to
// four terms k and as many rows as dst has.
func RowProducts(dst Matrix, a, b []Matrix) {
	if dst.Rows == 0 || dst.Cols == 0 {
		return
	}
	terms, width := len(a), b[0].Rows
	mustFit(len(b) == terms && terms <= maxProductTerms && dst.Rows <= a[0].Rows*width)
	var o productOperands
	// Two rows of a by two of b at a time, which halves the loads.
	i := 0
	for ; width > 1 && (i+2)*width <= dst.Rows; i += 2 {
		for side := range 2 {
			for k := range terms {
				o.a[side*maxProductTerms+k] = a[k].rowsFrom(i+side, 0)
				o.b[side*maxProductTerms+k] = b[k].rowsFrom(side, 2)
			}
			o.dst[2*side] = dst.rowsFrom((i+side)*width, 2)
			o.dst[2*side+1] = dst.rowsFrom((i+side)*width+1, 2)
		}
		o.block(terms, width/2, dst.Cols)
	}
	if i > 0 && width%2 == 1 {
		// The blocks left out the last row of b.
		for k := range terms {
			o.a[k], o.b[k] = a[k].rowsFrom(0, 1), b[k].rowsFrom(width-1, 0)
		}
		o.dst[0] = dst.rowsFrom(width-1, width)
		o.single(terms, i, dst.Cols)
	}
	for ; i*width < dst.Rows; i++ {
		for k := range terms {
			o.a[k], o.b[k] = a[k].rowsFrom(i, 0), b[k].rowsFrom(0, 1)
		}
		o.dst[0] = dst.rowsFrom(i*width, 1)
		o.single(terms, min(width, dst.Rows-i*width), dst.Cols)
	}
}
