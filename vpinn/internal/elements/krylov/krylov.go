// Package krylov solves the coupled equations of the stages of an implicit Runge–Kutta step,
//
//	xᵢ + Σⱼ Zᵢⱼ W xⱼ = bᵢ,
//
// where Z is a small matrix and W a linear operator that is costly to apply. All the xᵢ are sought in one Krylov
// space of W, by Galerkin projection. So W is applied about as often as the solution has independent shapes, however
// many stages there are.
package krylov

import (
	"cmp"
	"math"
	"slices"

	"github.com/hpvpinn/hpvpinn/internal/kernel"
	"github.com/hpvpinn/hpvpinn/internal/num"
)

// Vector is what W acts on. AddScaled and Scale change it in place.
type Vector[V any] interface {
	Dot(other V) float64
	AddScaled(factor float64, other V)
	Scale(factor float64)
}

// System is the left side of the equations.
type System[V Vector[V]] struct {
	Z       kernel.Matrix
	W       func(V) V // returns a new vector
	Noise   float64   // the norm below which the image of a unit vector is rounding
	Zero    func() V  // returns a new vector; it is called on several threads
	Threads int
}

// Solve returns the xᵢ and the largest coordinate of their residual, which is at most accuracy. It uses b up. If that has just
// one vector, it stands for all the stages. Solve reports false if the space grows too large, or its equations are singular.
func (s System[V]) Solve(b []V, accuracy float64) (x []V, residual float64, converged bool) {
	const (
		mostImages = 150 // the projected equations are solved densely
		ofAccuracy = 10  // a part of b that is so many times smaller does not join the basis
	)
	var k space[V]
	given := make([][]float64, s.Z.Rows)
	for i, v := range slices.Backward(b) {
		var leftOut float64
		given[i], leftOut = k.include(v, accuracy/ofAccuracy)
		residual = max(residual, leftOut)
	}
	for i := len(b); i < len(given); i++ {
		given[i] = given[0]
	}
	for {
		weights, regular := k.project(s.Z, given)
		if !regular || len(k.expanded) >= mostImages {
			return nil, 0, false
		}
		open := k.unconverged(weights, accuracy)
		if len(open) == 0 {
			for j := range k.basis {
				if !slices.Contains(k.expanded, j) {
					residual = max(residual, num.Largest(weights.Row(j)))
				}
			}
			return s.combine(k.basis, weights), residual, true
		}
		s.expand(&k, open)
	}
}

// expand applies W to the first few of the open vectors. If those run out, it goes on with the newest vector.
// Their number grows with the space, since so does the cost of the projection that follows.
func (s System[V]) expand(k *space[V], open []int) {
	const fewest, oneIn = 2, 6
	for n := range fewest + len(k.expanded)/oneIn {
		j := len(k.basis) - 1
		if n < len(open) {
			j = open[n]
		} else if slices.Contains(k.expanded, j) {
			break
		}
		k.expanded = append(k.expanded, j)
		image, _ := k.include(s.W(k.basis[j]), s.Noise)
		k.images = append(k.images, image)
	}
}

// combine returns the vector of each stage.
func (s System[V]) combine(basis []V, weights kernel.Matrix) []V {
	x := make([]V, weights.Cols)
	kernel.Parallel(s.Threads, len(x), func(_, stage int) {
		x[stage] = s.Zero()
		for j, v := range basis {
			x[stage].AddScaled(weights.At(j, stage), v)
		}
	})
	return x
}

// space is an orthonormal basis, with the action of W on some of its vectors.
type space[V Vector[V]] struct {
	basis    []V
	expanded []int       // the vectors to which W has been applied
	images   [][]float64 // the coordinates of the results; those of later vectors are zero and left out
}

// include returns the coordinates of a vector, which it uses up. What the basis lacks of it joins
// the basis, unless its norm is at most least; that norm is then leftOut.
// It is modified Gram–Schmidt, repeated once after cancellation.
func (k *space[V]) include(v V, least float64) (coordinates []float64, leftOut float64) {
	const cancelled = 0.25 // the fall of the norm that calls for the second pass
	coordinates = make([]float64, len(k.basis), len(k.basis)+1)
	norm := math.Sqrt(v.Dot(v))
	for range 2 {
		before := norm
		for i, known := range k.basis {
			overlap := v.Dot(known)
			coordinates[i] += overlap
			v.AddScaled(-overlap, known)
		}
		norm = math.Sqrt(v.Dot(v))
		if norm > cancelled*before || norm <= least {
			break
		}
	}
	if norm <= least {
		return coordinates, norm
	}
	v.Scale(1 / norm)
	k.basis = append(k.basis, v)
	return append(coordinates, norm), 0
}

// project solves the equations on the expanded vectors, given the coordinates of each bᵢ. It returns a row of weights for
// each vector of the basis, with a column for each stage. The rows of the vectors that are not expanded hold the residual.
func (k *space[V]) project(z kernel.Matrix, given [][]float64) (weights kernel.Matrix, regular bool) {
	q, m := z.Rows, len(k.expanded)
	weights = kernel.NewMatrix(len(k.basis), q)
	for j := range k.basis {
		for stage := range q {
			weights.Set(j, stage, coordinate(given[stage], j))
		}
	}
	if m == 0 {
		return weights, true
	}
	augmented := kernel.NewMatrix(m*q, m*q+1) // [I + H⊗Z, b], with the images as the columns of H
	for row, i := range k.expanded {
		for stage := range q {
			line := augmented.Row(row*q + stage)
			for column, image := range k.images {
				kernel.Axpy(line[column*q:][:q], coordinate(image, i), z.Row(stage))
			}
			line[row*q+stage]++
			line[m*q] = weights.At(i, stage)
		}
	}
	if !kernel.FactorLU(augmented, make([]int32, m*q)) { // which also solves for the last column
		return weights, false
	}
	solution, coupled := make([]float64, q), make([]float64, q)
	for column, j := range k.expanded {
		for stage := range q {
			solution[stage] = augmented.At(column*q+stage, m*q)
		}
		kernel.MulVec(coupled, z, solution)
		for i, h := range k.images[column] {
			if !slices.Contains(k.expanded, i) {
				kernel.Axpy(weights.Row(i), -h, coupled)
			}
		}
		copy(weights.Row(j), solution)
	}
	return weights, true
}

func coordinate(coordinates []float64, i int) float64 {
	if i >= len(coordinates) {
		return 0
	}
	return coordinates[i]
}

// unconverged returns the vectors along which the residual is above accuracy, the largest first.
func (k *space[V]) unconverged(weights kernel.Matrix, accuracy float64) (open []int) {
	size := func(j int) float64 { return num.Largest(weights.Row(j)) }
	for j := range k.basis {
		if !slices.Contains(k.expanded, j) && !(size(j) <= accuracy) {
			open = append(open, j)
		}
	}
	slices.SortFunc(open, func(a, b int) int { return cmp.Compare(size(b), size(a)) })
	return open
}
