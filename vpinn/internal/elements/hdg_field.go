package elements

import (
	"math"
	"slices"

	"github.com/hpvpinn/hpvpinn/internal/kernel"
)

// field is a function on the cells and the unknown traces of a system, or a residual. Each element
// has its own copy of a trace, or its own share of that trace's residual.
type field struct{ cells, traces []float64 }

func (f field) clone() field { return field{slices.Clone(f.cells), slices.Clone(f.traces)} }

// AddScaled adds a multiple of another field. With Scale and Dot it makes a field a krylov.Vector.
func (f field) AddScaled(factor float64, other field) {
	kernel.Axpy(f.cells, factor, other.cells)
	kernel.Axpy(f.traces, factor, other.traces)
}

// Scale multiplies the field by a factor.
func (f field) Scale(factor float64) {
	kernel.Scale(f.cells, factor)
	kernel.Scale(f.traces, factor)
}

// Dot returns the Euclidean product of all the coefficients.
func (f field) Dot(other field) float64 {
	return kernel.Dot(f.cells, other.cells) + kernel.Dot(f.traces, other.traces)
}

// plus returns the sum of a field and a multiple of another.
func (f field) plus(factor float64, other field) field {
	sum := f.clone()
	sum.AddScaled(factor, other)
	return sum
}

// norm returns the Euclidean norm of the cells' coefficients.
func (f field) norm() float64 { return math.Sqrt(kernel.Dot(f.cells, f.cells)) }

func (sys *system) newField() field {
	return field{make([]float64, sys.cellStarts[len(sys.elements)]), make([]float64, sys.traceStarts[len(sys.elements)])}
}

// of returns an element's parts of a field.
func (sys *system) of(f field, i int) (u, traces []float64) {
	return f.cells[sys.cellStarts[i]:sys.cellStarts[i+1]], f.traces[sys.traceStarts[i]:sys.traceStarts[i+1]]
}

// cellOf returns the coefficients of a field on the cell of element i.
func (sys *system) cellOf(f field, i int) []float64 {
	return f.cells[sys.cellStarts[i]:sys.cellStarts[i+1]]
}

// meanOf returns the mean of a field on the cell of element i, which is its first coefficient.
func (sys *system) meanOf(f field, i int) float64 { return f.cells[sys.cellStarts[i]] }

// one returns the field that is 1 on the cells.
func (sys *system) one() field {
	f := sys.newField()
	for _, start := range sys.cellStarts[:len(sys.elements)] {
		f.cells[start] = 1
	}
	return f
}

// largest returns a bound on the values of a field.
func (sys *system) largest(f field) (largest float64) {
	for i := range sys.elements {
		largest = max(largest, norm1(sys.cellOf(f, i)))
	}
	return largest
}

// meanTraces sets the traces of a field, which are zero, to the means of their two sides.
func (sys *system) meanTraces(f field) {
	sys.each(func(i int, e *element, s *scratch) {
		u, traces := sys.of(f, i)
		e.eachFace(u, s, func(face *face, edge []float64, from, to int) {
			share := 1.0
			if face.boundary == nil {
				share = 0.5
			}
			if to > from {
				kernel.Axpy(traces[from:to], share, face.jump(edge, nil, s))
			}
		})
	})
	sys.eachTrace(f, sys.sumTraces(f), func(own, shared []float64) { copy(own, shared) })
}

// eachTrace calls do with each element's copy of a trace in a field, and that trace's part of a vector of them all.
func (sys *system) eachTrace(f field, x []float64, do func(own, shared []float64)) {
	own := f.traces
	for _, blocks := range sys.blocks {
		for _, block := range blocks {
			shared := x[sys.blockStarts[block]:sys.blockStarts[block+1]]
			do(own[:len(shared)], shared)
			own = own[len(shared):]
		}
	}
}

// sumTraces adds up the elements' copies of each trace.
func (sys *system) sumTraces(f field) []float64 {
	x := make([]float64, sys.blockStarts[len(sys.blockStarts)-1])
	sys.eachTrace(f, x, func(own, shared []float64) { kernel.Axpy(shared, 1, own) })
	return x
}
