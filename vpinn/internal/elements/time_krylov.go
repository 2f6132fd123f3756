package elements

import (
	"math"
	"slices"

	"github.com/hpvpinn/hpvpinn/internal/kernel"
	"github.com/hpvpinn/hpvpinn/internal/num"
)

// The stages of a step are coupled through the mass matrix M. With the factors of γM + A and
// W = (γM + A)⁻¹M, their corrections solve
//
//	Δᵢ + Σⱼ Zᵢⱼ WΔⱼ = Bᵢ,  Z = slopes/length − γ.
//
// All of them are sought in one Krylov space of W, so a step takes one factorisation, and about as
// many solves as its solution has independent shapes.

// krylov is an orthonormal basis of fields, with the action of W on some of them.
type krylov struct {
	basis    []field
	expanded []int       // those to which W has been applied, and
	images   [][]float64 // the results in the basis as it was then
}

func (f field) dot(other field) float64 {
	return kernel.Dot(f.cells, other.cells) + kernel.Dot(f.traces, other.traces)
}

// include returns the coordinates of a field, which it uses up. What the basis lacks of it joins the basis, unless it is below least.
func (k *krylov) include(f field, least float64) []float64 {
	const cancelled = 0.5 // a fall of the norm after which a second pass is needed
	coordinates, norm := make([]float64, len(k.basis), len(k.basis)+1), math.Sqrt(f.dot(f))
	for pass := 0; pass < 2; pass++ {
		before := norm
		for i, v := range k.basis {
			overlap := f.dot(v)
			coordinates[i] += overlap
			f.AddScaled(-overlap, v)
		}
		if norm = math.Sqrt(f.dot(f)); norm > cancelled*cancelled*before || norm <= least {
			break
		}
	}
	if norm <= least {
		return coordinates
	}
	kernel.Scale(f.cells, 1/norm)
	kernel.Scale(f.traces, 1/norm)
	k.basis = append(k.basis, f)
	return append(coordinates, norm)
}

// solveStages returns the corrections for the right-hand sides b, which it uses up, to within an accuracy. One
// right-hand side stands for all the stages. It reports whether the space stayed small enough to reach that.
func (y *system) solveStages(z matrix, b []field, accuracy float64) (corrections []field, converged bool) {
	const mostVectors = 150
	q, k := z.Rows, new(krylov)
	given := make([][]float64, q)
	for i := len(b) - 1; i >= 0; i-- {
		given[i] = k.include(b[i], accuracy/10)
	}
	for i := len(b); i < q; i++ {
		given[i] = given[0]
	}
	for {
		weights, regular := k.project(z, given)
		var open []int // the vectors whose weights are only a residual, the largest first
		size := func(j int) float64 { return num.Largest(weights.Row(j)) }
		for j := range k.basis {
			if !slices.Contains(k.expanded, j) && !(size(j) <= accuracy) {
				open = append(open, j)
			}
		}
		if !regular || len(k.expanded) >= mostVectors {
			return nil, false
		}
		if len(open) == 0 {
			return k.combine(y, weights), true
		}
		slices.SortFunc(open, func(a, b int) int { return int(math.Copysign(1, size(b)-size(a))) })
		// The small system is solved anew after a few vectors. A short list goes on with those that it has just made.
		for n := range 2 + len(k.expanded)/6 {
			j := len(k.basis) - 1
			if n < len(open) {
				j = open[n]
			} else if slices.Contains(k.expanded, j) {
				break
			}
			k.expanded, k.images = append(k.expanded, j), append(k.images, k.include(y.resolvent(k.basis[j]), 1e-14/y.Shift))
		}
	}
}

// project solves the equations on the expanded vectors. It returns a row of weights for each vector
// of the basis, with a column for each stage. Those of the other vectors are the residual.
func (k *krylov) project(z matrix, given [][]float64) (weights matrix, regular bool) {
	q, m := z.Rows, len(k.expanded)
	entry := func(coordinates []float64, i int) float64 {
		if i >= len(coordinates) {
			return 0
		}
		return coordinates[i]
	}
	weights = kernel.NewMatrix(len(k.basis), q)
	for j := range k.basis {
		for stage := range q {
			weights.Set(j, stage, entry(given[stage], j))
		}
	}
	if m == 0 {
		return weights, true
	}
	augmented := kernel.NewMatrix(m*q, m*q+1)
	for row, i := range k.expanded {
		for stage := range q {
			line := augmented.Row(row*q + stage)
			for column, image := range k.images {
				kernel.Axpy(line[column*q:][:q], entry(image, i), z.Row(stage))
			}
			line[row*q+stage]++
			line[m*q] = weights.At(i, stage)
		}
	}
	if !kernel.FactorLU(augmented, make([]int32, m*q)) {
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

// combine returns the field of each stage.
func (k *krylov) combine(y *system, weights matrix) []field {
	fields := make([]field, weights.Cols)
	kernel.Parallel(y.threads, len(fields), func(_, stage int) {
		fields[stage] = y.newField()
		for j, v := range k.basis {
			fields[stage].AddScaled(weights.At(j, stage), v)
		}
	})
	return fields
}

// resolvent returns Wf.
func (y *system) resolvent(f field) field {
	return y.solveFor(func(i int, onCell, _ []float64, s *scratch) {
		u, _ := y.of(f, i)
		y.elements[i].addMass(onCell, u, s)
	})
}

// addMass adds ∫ uv to the entry of each v, with the SUPG term's share of it.
func (in *interior) addMass(dst, u []float64, s *scratch) {
	values, weighted := s.sandwich(in.bases[0].at[0], in.view(u), in.bases[1].at[0]).Data, s.vector(len(in.measure))
	for _, t := range in.mass {
		num.Multiply(weighted, values, t.weights)
		in.addLoad(dst, 1, t.test, weighted, s)
	}
}
