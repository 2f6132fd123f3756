package optim

import (
	"math"

	"github.com/hpvpinn/hpvpinn/internal/kernel"
)

// dampedSolver is the linear solver of a step of LM. It solves the damped normal equations
//
//	(JᵀJ + λS⁻²) δ = −Jᵀv
//
// by a dense Cholesky factorisation of SJᵀJS + λ, where the diagonal S holds the parameters' natural step lengths.
type dampedSolver struct {
	threads      int
	gram         Matrix    // the lower triangle of SJᵀJS
	scale        []float64 // S
	meanDiagonal float64   // of gram
	lambda       float64
	factor       Matrix
}

// load takes the lower triangle of JᵀJ, which it scales in place, and S.
func (d *dampedSolver) load(gram Matrix, scale []float64) {
	n := gram.Rows
	d.gram, d.scale = gram, scale
	d.meanDiagonal = 0
	for i := range n {
		row := gram.Row(i)
		for j := range i + 1 {
			row[j] *= scale[i] * scale[j]
		}
		d.meanDiagonal += row[i] / float64(n)
	}
	d.factor.Resize(n, n)
}

// factorise sets λ to damping times the mean diagonal. It reports whether the matrix is then positive definite.
func (d *dampedSolver) factorise(damping float64) bool {
	d.lambda = damping * d.meanDiagonal
	for i := range d.gram.Rows {
		copy(d.factor.Row(i), d.gram.Row(i)[:i+1])
		d.factor.Set(i, i, d.gram.At(i, i)+d.lambda)
	}
	return kernel.Cholesky(d.threads, d.factor)
}

// solve turns Jᵀv into δ.
func (d *dampedSolver) solve(v []float64) {
	for i := range v {
		v[i] *= d.scale[i]
	}
	kernel.SolveLower(d.factor, v)
	kernel.SolveLowerT(d.factor, v)
	for i := range v {
		v[i] *= -d.scale[i]
	}
}

// addDamping adds λS⁻²δ to dst.
func (d *dampedSolver) addDamping(dst, delta []float64) {
	for i, v := range delta {
		dst[i] += d.lambda * v / (d.scale[i] * d.scale[i])
	}
}

// length returns ‖S⁻¹δ‖.
func (d *dampedSolver) length(delta []float64) float64 {
	sum := 0.0
	for i, v := range delta {
		sum += v * v / (d.scale[i] * d.scale[i])
	}
	return math.Sqrt(sum)
}
