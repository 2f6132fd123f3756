package elements

import (
	"math"
	"slices"

	"github.com/hpvpinn/hpvpinn/internal/kernel"
	"github.com/hpvpinn/hpvpinn/internal/num"
)

// The elimination subtracts terms of the size of σ, which in a thin cell is far above what
// is left. So it can lose many digits, while the residual, which forms u − û first, loses none.
// Iterative refinement wins them back.

// noise returns the error that the elimination's rounding causes in a solution of size 1.
func (sys *system) noise() float64 {
	unity := slices.Clone(sys.solution(forUnity).cells)
	for _, start := range sys.cellStarts[:len(sys.elements)] {
		unity[start]--
	}
	return num.Largest(unity)
}

// resolvedShare returns the least share of a field that one solve may find, given the noise. What
// it finds is divided by that.
func resolvedShare(noise float64) float64 {
	const least = 1e-3 // keeps that quotient finite
	return min(max(math.Abs(1-noise), least), 1)
}

// correction returns the step of iterative refinement from a field.
func (sys *system) correction(f field) field {
	return sys.solveFor(func(i int, onCell, onTraces []float64, s *scratch) {
		u, traces := sys.of(f, i)
		sys.elements[i].residual(onCell, onTraces, u, traces, s)
	})
}

// correctRounding removes the rounding errors of the elimination from a solution by iterative refinement, until they
// are negligible or fall no further. It returns what may be left.
func (sys *system) correctRounding(u field, negligible float64) (left float64) {
	const (
		mostSteps = 24
		patience  = 3   // steps in a row that fail to halve the error
		slow      = 0.1 // the noise, which is the factor that a plain step gains, from which conjugate residuals are used
	)
	noise := sys.noise()
	share := resolvedShare(noise)
	f, step := u.clone(), sys.correction(u)
	left = num.Largest(step.cells) / share
	var directions []direction
	idle := 0
	for i := 0; i < mostSteps && idle < patience && left > negligible; i++ {
		moved := f.plus(1, step)
		next := sys.correction(moved)
		if noise < slow {
			f, step = moved, next
		} else { // a few modes have lost every digit
			d := direction{move: step.clone(), effect: step.plus(-1, next)}
			d.orthogonalise(directions)
			directions = append(directions, d)
			f.AddScaled(d.shareOf(step), d.move)
			step = sys.correction(f)
		}
		size := num.Largest(step.cells) / share
		idle++
		if size < left/2 {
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

// shareOf returns the multiple of the effect that is nearest to a field.
func (d direction) shareOf(f field) float64 {
	return kernel.Dot(f.cells, d.effect.cells) / kernel.Dot(d.effect.cells, d.effect.cells)
}

func (d direction) orthogonalise(others []direction) {
	for _, other := range others {
		overlap := other.shareOf(d.effect)
		d.move.AddScaled(-overlap, other.move)
		d.effect.AddScaled(-overlap, other.effect)
	}
}
