package elements

import (
	"math"

	"github.com/hpvpinn/hpvpinn/internal/kernel"
	"github.com/hpvpinn/hpvpinn/internal/num"
	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/testfuncs"
)

// polynomial is u − offset on a box of a patch's parameters, by its Legendre coefficients.
type polynomial struct {
	box          mesh.Box
	coefficients matrix
}

// tabulate returns, by axis, the polynomials and their slopes in ξ at some parameters.
func (w polynomial) tabulate(nodes [2][]float64, s *scratch) (at [2][2]matrix) {
	for k, modes := range [2]int{w.coefficients.Rows, w.coefficients.Cols} {
		at[k] = [2]matrix{s.matrix(len(nodes[k]), modes), s.matrix(len(nodes[k]), modes)}
		curvatures := s.vector(modes)
		for i, t := range nodes[k] {
			if k < len(w.box) {
				t = w.box[k].Ref(t)
			}
			testfuncs.Legendre.Polynomials(at[k][0].Row(i), at[k][1].Row(i), curvatures, t)
		}
	}
	return at
}

// valueAt returns u at the parameters of a cell on which it has the coefficients about. Without those it is the offset.
func (p *problem) valueAt(cell mesh.Cell, about matrix, s mesh.Point) float64 {
	if about.Rows == 0 {
		return p.offset
	}
	return p.offset + interpolate(about, cell.Ref(s))
}

// project returns the coefficients on a cell of a polynomial on it or round it. Without
// one, it takes the initial data or the Background.
func (p *problem) project(c *cell, w *polynomial, modes [2]int, s *scratch) matrix {
	out, pair := kernel.NewMatrix(modes[0], modes[1]), basesOf(modes)
	if w != nil && &w.box[0] == &c.Box[0] { // it is on this very cell, and the basis is hierarchical
		rows, cols := min(modes[0], w.coefficients.Rows), min(modes[1], w.coefficients.Cols)
		out.Slice(0, rows, 0, cols).CopyFrom(w.coefficients.Slice(0, rows, 0, cols))
		return out
	}
	g := p.newGrid(wholeOf(c.Cell), pair, s)
	values := g.view(s.vector(len(g.weights)))
	if w != nil {
		at := w.tabulate(g.nodes, s)
		values = s.sandwich(at[0][0], w.coefficients, at[1][0])
	} else {
		f := p.Background
		if p.IsStepped() {
			f = p.Given.Initial
		}
		for i := range values.Data {
			if v := f(g.xy(i)) - p.offset; num.Finite(v) {
				values.Data[i] = v
			}
		}
	}
	if isConstant(values.Data) {
		out.Set(0, 0, values.Data[0])
		return out
	}
	out.CopyFrom(s.sandwich(pair[0].analysis, values, pair[1].analysis).Slice(0, modes[0], 0, modes[1]))
	return out
}

// interpolate returns a polynomial of Legendre coefficients at ξ.
func interpolate(coefficients matrix, xi mesh.Point) float64 {
	var first, second, partial [len(bases) + 1]float64
	testfuncs.LegendreValues(first[:coefficients.Rows], xi[0])
	testfuncs.LegendreValues(second[:coefficients.Cols], xi[1])
	kernel.MulVec(partial[:coefficients.Rows], coefficients, second[:coefficients.Cols])
	return kernel.Dot(first[:coefficients.Rows], partial[:coefficients.Rows])
}

// modeSums returns, for each axis and polynomial, the sum of the magnitudes of its coefficients.
func modeSums(coefficients matrix, s *scratch) [2][]float64 {
	rows, columns := s.vector(coefficients.Rows), s.vector(coefficients.Cols)
	for i := range rows {
		for j, v := range coefficients.Row(i) {
			rows[i] += math.Abs(v)
			columns[j] += math.Abs(v)
		}
	}
	return [2][]float64{rows, columns}
}

// subtract returns the coefficients of a polynomial less one of no higher degree.
func subtract(a, b matrix, s *scratch) matrix {
	difference := s.matrix(a.Rows, a.Cols)
	difference.CopyFrom(a)
	addPolynomial(difference, -1, b)
	return difference
}

// addPolynomial adds a multiple of a polynomial to one of no lower degree.
func addPolynomial(dst matrix, factor float64, p matrix) {
	for i := range p.Rows {
		kernel.Axpy(dst.Row(i)[:p.Cols], factor, p.Row(i))
	}
}
