package main

import "math/big"

// economise returns the first coefficients, lowest first, of a nearly minimax
// polynomial for Σ term(k)·xᵏ on [lo, hi]. It starts from a long Taylor
// polynomial and removes each leading term with a Chebyshev polynomial, in
// exact arithmetic.
func economise(term func(k int64) *big.Rat, lo, hi float64, count int) []float64 {
	const taylorTerms = 36
	series := make([]*big.Rat, taylorTerms)
	for k := range series {
		series[k] = term(int64(k))
	}
	basis := chebyshev(lo, hi, taylorTerms)
	for n := taylorTerms - 1; n >= count; n-- {
		factor := new(big.Rat).Quo(series[n], basis[n][n])
		addMultiple(series, factor.Neg(factor), basis[n])
	}
	coef := make([]float64, count)
	for k := range coef {
		coef[k], _ = series[k].Float64()
	}
	return coef
}

// chebyshev returns the coefficients of the first Chebyshev polynomials of [lo, hi].
func chebyshev(lo, hi float64, count int) [][]*big.Rat {
	slope, offset := new(big.Rat).SetFloat64(2/(hi-lo)), new(big.Rat).SetFloat64((lo+hi)/(lo-hi))
	basis := [][]*big.Rat{{big.NewRat(1, 1)}, {offset, slope}}
	for n := 2; n < count; n++ {
		next := make([]*big.Rat, n+1)
		for k := range next {
			next[k] = new(big.Rat)
		}
		addMultiple(next, new(big.Rat).Add(offset, offset), basis[n-1])
		addMultiple(next[1:], new(big.Rat).Add(slope, slope), basis[n-1])
		addMultiple(next, big.NewRat(-1, 1), basis[n-2])
		basis = append(basis, next)
	}
	return basis
}

func addMultiple(dst []*big.Rat, factor *big.Rat, p []*big.Rat) {
	for k, c := range p {
		dst[k].Add(dst[k], new(big.Rat).Mul(factor, c))
	}
}

// sign returns (−1)ᵏ.
func sign(k int64) int64 { return 1 - 2*(k%2) }

func overFactorial(numerator, n int64) *big.Rat {
	return new(big.Rat).SetFrac(big.NewInt(numerator), new(big.Int).MulRange(1, n))
}

// The polynomials of the elementary functions, with z = x².
var (
	// (atan x − x)/x³ in z, for |x| ≤ ½.
	atanPoly = economise(func(k int64) *big.Rat { return big.NewRat(-sign(k), 2*k+3) }, 0, 0.25, 12)
	// (atanh x − x)/x³ in z, for |x| ≤ (√2−1)/(√2+1).
	atanhPoly = economise(func(k int64) *big.Rat { return big.NewRat(1, 2*k+3) }, 0, 0.0295, 7)
	// (exp x − 1 − x)/x² in x, for |x| ≤ ½ log 2.
	expPoly = economise(func(k int64) *big.Rat { return overFactorial(1, k+2) }, -0.347, 0.347, 11)
	// (sin x − x)/x³ and (cos x − 1)/x² in z, for |x| ≤ π/2.
	sinPoly = economise(func(k int64) *big.Rat { return overFactorial(-sign(k), 2*k+3) }, 0, 2.47, 8)
	cosPoly = economise(func(k int64) *big.Rat { return overFactorial(-sign(k), 2*k+2) }, 0, 2.47, 8)
)
