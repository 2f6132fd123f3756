// Package hp holds the decisions of hp-refinement, as pure functions of numbers. It knows neither
// meshes nor equations; package elements applies what it decides.
//
//	decay.go      what a cell's Legendre coefficients say about its error (start here)
//	marking.go    which cells, and which of their axes, are refined in a round
//	degrees.go    h or p, and by how many degrees
//	grading.go    how deep to grade toward an edge or a corner, and how thick a strip is
//	tolerance.go  what follows a check that fails
//
// cellTol is the indicator that a cell may keep, and an excess is an indicator over that: the factor
// by which it has yet to fall. The constants are tuned, not derived. They decide how soon a solve reaches
// its tolerance, and the check that follows decides whether it has.
package hp

import (
	"math"

	"github.com/hpvpinn/hpvpinn/internal/kernel"
)

// Extrapolate estimates the error along one axis of a cell from the sizes of its Legendre coefficients,
// by degree. decay is the ratio of a size to the one before it: 1 if they do not fall, and 0 if they are
// too few to tell. It is measured on pairs, since every other coefficient vanishes if u is even or odd.
func Extrapolate(sizes []float64) (err, decay float64) {
	const (
		fastest, slowest = 0.1, 0.5 // a measured decay is trusted to go on only within these limits
		omitted          = 2        // the sum of all omitted coefficients, over the first of them, at the slowest decay
	)
	n := len(sizes)
	if n <= 3 { // the jumps between cells then give the size of the error, and this only picks the axis
		return fastest * fastest * sizes[n-1], 0
	}
	decay = 1
	if last, before := sizes[n-1]+sizes[n-2], sizes[n-3]+sizes[n-4]; n > 4 && last < before {
		decay = math.Sqrt(last / before)
	}
	trusted := min(max(decay, fastest), slowest)
	return omitted * trusted * max(sizes[n-1], trusted*sizes[n-2]), decay
}

// RoughEnd returns the end of an axis, −1 or 1, near which a cell's error lies, or 0 if neither stands out.
// Since Pₙ(±1) = (±1)ⁿ, the last coefficients add up at an end that is near a singularity, and cancel at the other.
// The coefficients have a row for each polynomial of the first axis.
func RoughEnd(coefficients kernel.Matrix, axis int) int {
	const (
		last     = 4 // coefficients that are summed, if so many are in the upper half
		contrast = 3 // between the two ends
	)
	counts := [2]int{coefficients.Rows, coefficients.Cols}
	strides := [2]int{coefficients.Stride, 1}
	var low, high float64
	for j := range counts[1-axis] {
		var plain, alternating float64
		for i := max(counts[axis]-last, (counts[axis]+1)/2); i < counts[axis]; i++ {
			v := coefficients.Data[i*strides[axis]+j*strides[1-axis]]
			plain += v
			alternating = v - alternating
		}
		low += math.Abs(alternating)
		high += math.Abs(plain)
	}
	switch {
	case low > contrast*high:
		return -1
	case high > contrast*low:
		return 1
	}
	return 0
}
