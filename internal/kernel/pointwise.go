package kernel

import "math"

// Atan sets dst[i] = atan x[i]. dst may be x.
func Atan(dst, x []float64) { apply(dst, x, math.Atan) }

// Log sets dst[i] = log x[i]. dst may be x.
func Log(dst, x []float64) { apply(dst, x, math.Log) }

// Exp sets dst[i] = exp x[i]. dst may be x.
func Exp(dst, x []float64) { apply(dst, x, math.Exp) }

// Tanh sets dst[i] = tanh x[i]. dst may be x.
func Tanh(dst, x []float64) { apply(dst, x, math.Tanh) }

func apply(dst, x []float64, f func(float64) float64) {
	for i, v := range x {
		dst[i] = f(v)
	}
}

// RowProducts sets dst[i*b[0].Rows+j][p] = Σ_c a[c][i][p]·b[c][j][p], for as
// many rows as dst has.
func RowProducts(dst Matrix, a, b []Matrix) {
	for r := range dst.Rows {
		out := dst.Row(r)
		clear(out)
		for c := range a {
			x, y := a[c].Row(r/b[0].Rows), b[c].Row(r%b[0].Rows)
			for p := range out {
				out[p] += x[p] * y[p]
			}
		}
	}
}
