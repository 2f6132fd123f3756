package spline

// halfBand is the number of diagonals on each side of the main one.
const halfBand = order - 1

// band holds the LU factors of a banded matrix. Entry (i, j) is at [i][halfBand+j−i].
type band [][2*halfBand + 1]float64

// collocation factors the matrix Bⱼ(nodeᵢ). It is totally positive, and so needs no pivoting.
func (a *axis) collocation() band {
	m := make(band, len(a.nodes))
	for i, x := range a.nodes {
		p := &a.pieces[min(i, len(a.pieces)-1)]
		for j := range a.degree + 1 {
			m[i][halfBand+p.first+j-i] = p.basis[j].at((x - p.origin) * p.scale)
		}
	}
	for k := range m {
		for i := k + 1; i < min(k+halfBand+1, len(m)); i++ {
			row := m[i][halfBand+k-i:]
			row[0] /= m[k][halfBand]
			for j := 1; j <= halfBand; j++ {
				row[j] -= row[0] * m[k][halfBand+j]
			}
		}
	}
	return m
}

// solve overwrites the right-hand sides, which are the columns of a matrix with rows of a width.
func (m band) solve(b []float64, width int) {
	eliminate := func(i, j int) {
		factor := m[i][halfBand+j-i]
		for n := range width {
			b[i*width+n] -= factor * b[j*width+n]
		}
	}
	for i := range m {
		for j := max(i-halfBand, 0); j < i; j++ {
			eliminate(i, j)
		}
	}
	for i := len(m) - 1; i >= 0; i-- {
		for j := i + 1; j < min(i+halfBand+1, len(m)); j++ {
			eliminate(i, j)
		}
		for n := range width {
			b[i*width+n] /= m[i][halfBand]
		}
	}
}
