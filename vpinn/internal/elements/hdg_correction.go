package elements

import (
	"math"
	"slices"

	"github.com/hpvpinn/hpvpinn/internal/kernel"
	"github.com/hpvpinn/hpvpinn/internal/num"
)

// The elimination subtracts terms of the size of σ, which in a thin cell is far above what
// is left. So it can lose many digits, while the residual, which forms u − û first, loses none.

// noise returns the error that the elimination's rounding causes in a solution of size 1.
func (y *system) noise() float64 {
	unity := slices.Clone(y.solution(forUnity).cells)
	for _, start := range y.cellStarts[:len(y.elements)] {
		unity[start]--
	}
	return num.Largest(unity)
}

// resolvedShare returns the least share of a field that a solve without polishing may show, given its noise.
func resolvedShare(noise float64) float64 {
	const least = 1e-3
	return min(max(math.Abs(1-noise), least), 1)
}

// correction returns the step of iterative refinement from a field.
func (y *system) correction(f field) field {
	return y.solveFor(func(i int, onCell, onTraces []float64, s *scratch) {
		u, traces := y.of(f, i)
		y.elements[i].residual(onCell, onTraces, u, traces, s)
	})
}

// solveFor returns the field that cancels a residual, of which a function gives each element's part.
func (y *system) solveFor(residual func(i int, onCell, onTraces []float64, s *scratch)) field {
	steps := []field{y.newField()}
	y.solveForAll(steps, func(i int, s *scratch) {
		onCell, onTraces := y.of(steps[0], i)
		residual(i, onCell, onTraces, s)
		y.elements[i].reduce(onCell, onTraces, s)
	})
	return steps[0]
}

// solveForAll sets several such fields, in one pass over the factors. reduced sets an element's parts of them to its reduced residuals.
func (y *system) solveForAll(steps []field, reduced func(i int, s *scratch)) {
	y.parallel(len(y.elements), reduced)
	loads := make([]load, len(steps))
	for j, step := range steps {
		loads[j] = load{step, func(int) (none [rightSides]float64) { return none }}
	}
	for _, e := range y.elements {
		y.work += float64(len(steps)) * roundWork(e.size())
	}
	y.respond(loads...)
}

func (f field) AddScaled(factor float64, other field) {
	kernel.Axpy(f.cells, factor, other.cells)
	kernel.Axpy(f.traces, factor, other.traces)
}

func (f field) clone() field { return field{slices.Clone(f.cells), slices.Clone(f.traces)} }

// polish removes the rounding errors of the elimination from a solution, until they are
// negligible or fall no further, and returns what may be left. It is iterative refinement.
// Where that is slow, because a few modes have lost every digit, conjugate residuals speed it up.
func (y *system) correctRounding(u field, negligible float64) (left float64) {
	const mostSteps, patience, slow = 24, 3, 0.1
	noise := y.noise()
	share := resolvedShare(noise)
	f, step := u.clone(), y.correction(u)
	left = num.Largest(step.cells) / share
	var directions []direction
	for i, idle := 0, 0; i < mostSteps && idle < patience && left > negligible; i++ {
		moved := f.clone()
		moved.AddScaled(1, step)
		if next := y.correction(moved); noise < slow {
			f, step = moved, next
		} else {
			d := direction{step.clone(), step.clone()}
			d.effect.AddScaled(-1, next)
			d.orthogonalise(directions)
			f.AddScaled(kernel.Dot(step.cells, d.effect.cells)/kernel.Dot(d.effect.cells, d.effect.cells), d.move)
			step, directions = y.correction(f), append(directions, d)
		}
		size := num.Largest(step.cells) / share
		if idle++; size < left/2 {
			idle = 0
		}
		if size < left {
			left = size
			copy(u.cells, f.cells)
			copy(u.traces, f.traces)
		}
	}
	return left
}

// direction is a change of a field, with what it takes from the field's correction.
type direction struct{ move, effect field }

func (d direction) orthogonalise(others []direction) {
	for _, other := range others {
		overlap := kernel.Dot(d.effect.cells, other.effect.cells) / kernel.Dot(other.effect.cells, other.effect.cells)
		d.move.AddScaled(-overlap, other.move)
		d.effect.AddScaled(-overlap, other.effect)
	}
}
