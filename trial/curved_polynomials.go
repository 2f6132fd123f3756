package trial

import (
	"github.com/hpvpinn/hpvpinn/internal/kernel"
	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/testfuncs"
)

// polynomials returns the number of polynomials in x and y up to a total degree.
func polynomials(degree int) int { return (degree + 1) * (degree + 2) / 2 }

// polynomialTable holds the products Pᵢ(x)·Pⱼ(y) of Legendre polynomials on a batch of points,
// by increasing i + j, and then by increasing j. So those of a lower degree are the first rows.
type polynomialTable struct {
	// jets[c][i][p] is, for c = 0 to 3, the value, ∂x, ∂y and Laplacian of product i at point p.
	jets    [4]Matrix
	axes    [2][3]Matrix // axes[k][d][i][p] is derivative d of Pᵢ on axis k
	scratch []float64
}

func (t *polynomialTable) fill(domain mesh.Box, degree int, at mesh.Points) {
	for k, iv := range domain {
		t.fillAxis(&t.axes[k], iv, degree+1, at.Coord[k])
	}
	for c := range t.jets {
		t.jets[c].Resize(polynomials(degree), at.Len())
	}
	x, y := &t.axes[0], &t.axes[1]
	row := 0
	for total := range degree + 1 {
		for j := range total + 1 {
			x0, x1, x2 := x[0].Row(total-j), x[1].Row(total-j), x[2].Row(total-j)
			y0, y1, y2 := y[0].Row(j), y[1].Row(j), y[2].Row(j)
			u, ux, uy, lap := rowOfEach(&t.jets, row)
			for p := range u {
				inX, inY := x0[p], y0[p]
				u[p] = inX * inY
				ux[p] = x1[p] * inY
				uy[p] = inX * y1[p]
				lap[p] = x2[p]*inY + inX*y2[p]
			}
			row++
		}
	}
}

// fillAxis tabulates the first n polynomials of an interval, and two derivatives.
func (t *polynomialTable) fillAxis(dst *[3]Matrix, iv mesh.Interval, n int, coord []float64) {
	t.scratch = kernel.Grow(t.scratch, 3*n)
	for d := range dst {
		dst[d].Resize(n, len(coord))
	}
	chain := [3]float64{1, 2 / iv.Len(), 4 / (iv.Len() * iv.Len())}
	for p, x := range coord {
		if p == 0 || x != coord[p-1] { // along a line of a grid, x stays the same
			testfuncs.Legendre.Polynomials(t.scratch[:n], t.scratch[n:2*n], t.scratch[2*n:], iv.Ref(x))
		}
		for d, m := range dst {
			for i, v := range t.scratch[d*n : (d+1)*n] {
				m.Data[i*m.Stride+p] = v * chain[d]
			}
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
