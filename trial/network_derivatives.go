package trial

import (
	"gonum.org/v1/gonum/floats"

	"github.com/hpvpinn/hpvpinn/internal/kernel"
)

// derivatives receives the derivatives in some parameters, so that one backward pass serves both Pullback and
// Jacobian. They are either added up over the points in sums, or stored point by point in the rows of jacobian.
type derivatives struct {
	sums     []float64
	jacobian Matrix
}

func (d derivatives) summed() bool { return d.sums != nil }

func (d derivatives) count() int { return max(len(d.sums), d.jacobian.Rows) }

// part returns the receiver for the parameters from one index up to another.
func (d derivatives) part(from, to int) derivatives {
	if d.summed() {
		return derivatives{sums: d.sums[from:to]}
	}
	return derivatives{jacobian: d.jacobian.Slice(from, to, 0, d.jacobian.Cols)}
}

// report takes the derivatives in one parameter at the points.
func (d derivatives) report(p int, atPoints []float64) {
	if d.summed() {
		d.sums[p] += floats.Sum(atPoints)
	} else {
		copy(d.jacobian.Row(p), atPoints)
	}
}

// ofMatrix reports the derivatives in a matrix that maps in to an output with the weights w.
func (d derivatives) ofMatrix(w, in kernel.Jets) {
	switch {
	case !d.summed():
		var left, right [4]Matrix
		channels := w.Channels()
		for c := range channels {
			left[c], right[c] = w.Channel(c), in.Channel(c)
		}
		kernel.RowProducts(d.jacobian, left[:channels], right[:channels])
	case w.Rows == 1:
		for j := range d.sums {
			d.sums[j] += kernel.Dot(w.Row(0), in.Row(j))
		}
	default:
		kernel.AddMulT(kernel.View(w.Rows, in.Rows, d.sums), 1, w.Matrix, in.Matrix)
	}
}
