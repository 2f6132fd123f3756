// Package inverse holds the least-squares mathematics of fitting a few unknowns to data. It solves no equation itself.
//
// Start at [Linear], the misfit near a point, which gives the step of Gauss–Newton within a trust region and the
// [Uncertainty] of the unknowns. [Coordinates] are those in which the search moves. [Joint] is the
// problem in which a trained space learns the unknowns together with its own parameters.
package inverse

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// Linear is the weighted misfit r + Jδ near a point.
type Linear struct {
	R []float64
	J [][]float64 // by unknown
	// Errors bounds the solver's error in each of R, and Accuracy is the relative one of J.
	Errors   []float64
	Accuracy float64
	// Sizes holds a change of each unknown that counts as large, or infinity if none is known.
	Sizes []float64
}

// Norm returns ‖r‖.
func (l *Linear) Norm() float64 { return floats.Norm(l.R, 2) }

// Change returns Jδ.
func (l *Linear) Change(step []float64) []float64 {
	change := make([]float64, len(l.R))
	for k, column := range l.J {
		floats.AddScaled(change, step[k], column)
	}
	return change
}

// decomposition is the thin SVD of J with its columns divided by scales.
type decomposition struct {
	u, v   mat.Dense
	values []float64
	scales []float64
}

func (l *Linear) decompose(scales []float64) *decomposition {
	d := &decomposition{scales: scales}
	n := len(l.J)
	scaled := mat.NewDense(max(len(l.R), n), n, nil) // so that V is square
	for k, column := range l.J {
		for i, v := range column {
			if scales[k] > 0 {
				scaled.Set(i, k, v/scales[k])
			}
		}
	}
	var svd mat.SVD
	if !svd.Factorize(scaled, mat.SVDThin) {
		panic("inverse: the Jacobian is not finite")
	}
	svd.UTo(&d.u)
	svd.VTo(&d.v)
	d.values = svd.Values(nil)
	return d
}

// normalised returns the decomposition with columns of length 1, and the number of singular values that stand out from J's error.
func (l *Linear) normalised() (d *decomposition, rank int) {
	norms := make([]float64, len(l.J))
	for k, column := range l.J {
		norms[k] = floats.Norm(column, 2)
	}
	d = l.decompose(norms)
	for rank < len(d.values) && d.values[rank] > l.Accuracy {
		rank++
	}
	return d, rank
}

// step returns the δ that minimises ‖r + Jδ‖² + damping·‖Dδ‖² in the leading directions, and ‖Dδ‖.
func (d *decomposition) step(r []float64, rank int, damping float64) (step []float64, length float64) {
	step = make([]float64, len(d.scales))
	for j, s := range d.values[:rank] {
		along := 0.0
		for i, v := range r {
			along -= d.u.At(i, j) * v * s / (s*s + damping)
		}
		length = math.Hypot(length, along)
		for k, scale := range d.scales {
			if scale > 0 {
				step[k] += along * d.v.At(k, j) / scale
			}
		}
	}
	return step, length
}

// Newton returns the full step, which leaves alone what the data does not determine.
func (l *Linear) Newton() []float64 {
	d, rank := l.normalised()
	step, _ := d.step(l.R, rank, 0)
	return step
}

// Step returns the best one with ‖Dδ‖ ≤ radius, and that length. D has the lengths of J's columns, but a change of an
// unknown by its size costs at least ‖r‖, so that one which has little effect here cannot run away.
func (l *Linear) Step(radius float64) (step []float64, length float64) {
	const growth = 1.5 // of the damping, until the step is short enough
	scales := make([]float64, len(l.J))
	for k, column := range l.J {
		if norm := floats.Norm(column, 2); norm > 0 {
			scales[k] = max(norm, l.Norm()/l.Sizes[k])
		}
	}
	d := l.decompose(scales)
	_, rank := l.normalised()
	step, length = d.step(l.R, rank, 0)
	for damping := 0.0; length > radius; {
		least := d.values[rank-1] * d.values[rank-1] / 10 // less would hardly shorten the step in any direction
		damping = max(growth*damping, least, math.SmallestNonzeroFloat64)
		step, length = d.step(l.R, rank, damping)
	}
	return step, length
}

// GainRatio returns the fall in the squared misfit that a step has brought, over the fall that the linear model forecast.
// slack is what the solver's errors can change in that square. It is added to both, so that those errors cannot refuse a small step.
func GainRatio(before, after, forecast, slack float64) float64 {
	return (before - after + slack) / (before - forecast + slack)
}

// NextRadius returns that of the trust region after a step of some length and GainRatio, by the textbook rule.
func NextRadius(radius, length, gain float64) float64 {
	const poor, good = 0.25, 0.75
	switch {
	case gain < poor:
		return length / 4
	case gain > good:
		return max(radius, 2*length)
	}
	return radius
}
