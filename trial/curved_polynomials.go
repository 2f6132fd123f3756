package trial

import (
	"math"

	"github.com/hpvpinn/hpvpinn/internal/kernel"
	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/testfuncs"
)

// polynomials returns the number of polynomials in x and y up to a total degree.
func polynomials(degree int) int { return (degree + 1) * (degree + 2) / 2 }

// polynomialTable holds products of Legendre polynomials on a batch of points.
type polynomialTable struct {
	// jets[c][i][p] is, for c = 0 to 3, the value, ∂x, ∂y and Laplacian of product i at point p.
	jets    [4]Matrix
	axes    [2][3]Matrix
	scratch []float64
}

func (t *polynomialTable) fill(domain mesh.Box, degree int, at mesh.Points) {
	n := degree + 1
	t.scratch = kernel.Grow(t.scratch, 3*n)
	for k, iv := range domain {
		for d := range 3 {
			t.axes[k][d].Resize(n, at.Len())
		}
		chain, previous := [3]float64{1, 2 / iv.Len(), 4 / (iv.Len() * iv.Len())}, math.NaN()
		for p, x := range at.Coord[k] {
			if x != previous {
				testfuncs.Legendre.Polynomials(t.scratch[:n], t.scratch[n:2*n], t.scratch[2*n:], iv.Ref(x))
			}
			previous = x
			for d, m := range t.axes[k] {
				for i, v := range t.scratch[d*n : (d+1)*n] {
					m.Data[i*m.Stride+p] = v * chain[d]
				}
			}
		}
	}
	for c := range t.jets {
		t.jets[c].Resize(polynomials(degree), at.Len())
	}
	x, y, row := &t.axes[0], &t.axes[1], 0
	for total := range n {
		for j := range total + 1 {
			x0, x1, x2, y0, y1, y2 := x[0].Row(total-j), x[1].Row(total-j), x[2].Row(total-j), y[0].Row(j), y[1].Row(j), y[2].Row(j)
			u, ux, uy, lap := t.jets[0].Row(row), t.jets[1].Row(row), t.jets[2].Row(row), t.jets[3].Row(row)
			for p := range u {
				u[p], ux[p], uy[p], lap[p] = x0[p]*y0[p], x1[p]*y0[p], x0[p]*y1[p], x2[p]*y0[p]+x0[p]*y2[p]
			}
			row++
		}
	}
}

// rows returns the jets of products i to j−1.
func (t *polynomialTable) rows(i, j int) (part [4]Matrix) {
	for c, m := range t.jets {
		part[c] = m.Slice(i, j, 0, m.Cols)
	}
	return part
}
