package kernel

import (
	"math"
	"math/rand/v2"
	"testing"
)

// guardValue fills the gaps round a test matrix. Reading one spoils a result,
// and checkGuards notices a write.
const guardValue = 1e300

// randomView returns a matrix of normal deviates with guards between its rows and after them.
func randomView(rng *rand.Rand, rows, cols int) Matrix {
	stride := cols + rng.IntN(4)
	m := Matrix{Rows: rows, Cols: cols, Stride: stride, Data: make([]float64, rows*stride+stripWidth)}
	for i := range m.Data {
		m.Data[i] = guardValue
	}
	for i := range rows {
		for j := range cols {
			m.Set(i, j, rng.NormFloat64())
		}
	}
	return m
}

func checkGuards(t *testing.T, m Matrix) {
	t.Helper()
	for i, v := range m.Data {
		if (i >= m.Rows*m.Stride || i%m.Stride >= m.Cols) && v != guardValue {
			t.Fatalf("%d×%d matrix: offset %d, outside it, was written", m.Rows, m.Cols, i)
		}
	}
}

func cloneMatrix(m Matrix) Matrix {
	m.Data = append([]float64(nil), m.Data...)
	return m
}

func tabulate(rows, cols int, at func(i, j int) float64) Matrix {
	m := NewMatrix(rows, cols)
	for i := range rows {
		for j := range cols {
			m.Set(i, j, at(i, j))
		}
	}
	return m
}

func transposed(m Matrix) Matrix {
	return tabulate(m.Cols, m.Rows, func(i, j int) float64 { return m.At(j, i) })
}

func lowerPart(m Matrix) Matrix {
	part := NewMatrix(m.Rows, m.Cols)
	for i := range m.Rows {
		copy(part.Row(i), m.Row(i)[:min(i+1, m.Cols)])
	}
	return part
}

func fillUpper(m Matrix, v float64) {
	for i := range m.Rows {
		for j := i + 1; j < m.Cols; j++ {
			m.Set(i, j, v)
		}
	}
}

// plusMulT returns c + alpha·a·bᵀ by the definition.
func plusMulT(c Matrix, alpha float64, a, b Matrix) Matrix {
	return tabulate(a.Rows, b.Rows, func(i, j int) float64 {
		sum, row := 0.0, b.Row(j)
		for k, v := range a.Row(i) {
			sum += v * row[k]
		}
		return c.At(i, j) + alpha*sum
	})
}

func timesTranspose(a, b Matrix) Matrix { return plusMulT(NewMatrix(a.Rows, b.Rows), 1, a, b) }

func checkMatrix(t *testing.T, what string, got, want Matrix, tol float64) {
	t.Helper()
	for i := range want.Rows {
		for j := range want.Cols {
			if !(math.Abs(got.At(i, j)-want.At(i, j)) <= tol) {
				t.Fatalf("%s, %d×%d: element (%d, %d) is %v, want %v", what, want.Rows, want.Cols, i, j, got.At(i, j), want.At(i, j))
			}
		}
	}
}
