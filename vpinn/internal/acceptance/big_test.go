package acceptance_test

import "math/big"

// wide is a number of 77 digits, which is never changed once made.
type wide = *big.Float

func fresh() wide              { return new(big.Float).SetPrec(256) }
func widen(v float64) wide     { return fresh().SetFloat64(v) }
func add(a, b wide) wide       { return fresh().Add(a, b) }
func sub(a, b wide) wide       { return fresh().Sub(a, b) }
func mul(a, b wide) wide       { return fresh().Mul(a, b) }
func quo(a, b wide) wide       { return fresh().Quo(a, b) }
func narrow(a wide) float64    { v, _ := a.Float64(); return v }
func larger(a, b wide) bool    { return fresh().Abs(a).Cmp(fresh().Abs(b)) > 0 }
func sqrtAbs(a wide) wide      { return fresh().Sqrt(fresh().Abs(a)) }
func ldexp(a wide, n int) wide { return fresh().SetMantExp(a, n) }

// exp returns the two parts of exp(re + i·im) by halving, Taylor's series and
// squaring. Below e⁻²⁰⁰ it returns zero.
func exp(re, im wide) (wide, wide) {
	if narrow(re) < -200 {
		return fresh(), fresh()
	}
	halvings := max(re.MantExp(nil), im.MantExp(nil), 0) + 16
	re, im = ldexp(re, -halvings), ldexp(im, -halvings)
	one := widen(1)
	x, y := one, fresh()
	for n := 14.0; n > 0; n-- {
		x, y = add(one, quo(sub(mul(x, re), mul(y, im)), widen(n))), quo(add(mul(x, im), mul(y, re)), widen(n))
	}
	for range halvings {
		x, y = sub(mul(x, x), mul(y, y)), ldexp(mul(x, y), 1)
	}
	return x, y
}

// eliminate solves the system whose rows end in their right-hand sides. It returns nil if that is singular.
func eliminate(rows [][]wide) []wide {
	n := len(rows)
	for k := range n {
		for i := k + 1; i < n; i++ {
			if larger(rows[i][k], rows[k][k]) {
				rows[i], rows[k] = rows[k], rows[i]
			}
		}
		if rows[k][k].Sign() == 0 {
			return nil
		}
		for i, row := range rows {
			if i != k && row[k].Sign() != 0 {
				factor := quo(row[k], rows[k][k])
				for j := k; j <= n; j++ {
					row[j] = sub(row[j], mul(factor, rows[k][j]))
				}
			}
		}
	}
	solution := make([]wide, n)
	for k, row := range rows {
		solution[k] = quo(row[n], row[k])
	}
	return solution
}
