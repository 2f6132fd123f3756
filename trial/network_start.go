package trial

import (
	"math"
	"math/rand/v2"
)

func fillNormal(dst []float64, deviation float64, rng *rand.Rand) {
	for i := range dst {
		dst[i] = deviation * rng.NormFloat64()
	}
}

// startingSize is about the size of the weights that give a new network's output, so that u starts
// small beside the solution, which its Frame scales to about 1.
const startingSize = 0.1

// widthOnFront draws the starting width of an atom or a neuron on a front: 1.5 to 4 times the front's own.
// A layer is a sum of atoms of several widths, and one that starts wide still overlaps a layer that is slightly misplaced.
func widthOnFront(width float64, rng *rand.Rand) float64 { return width * (1.5 + 2.5*rng.Float64()) }

// startNormal draws a dense layer's weights and biases with the given standard deviations.
func startNormal(matrix Matrix, weight, bias float64, rng *rand.Rand) {
	for j := range matrix.Rows {
		fillNormal(matrix.Row(j)[:matrix.Cols-1], weight, rng)
		matrix.Set(j, matrix.Cols-1, bias*rng.NormFloat64())
	}
}

// glorotDeviation returns the standard deviation of Glorot's weights.
func glorotDeviation(matrix Matrix) float64 {
	return math.Sqrt(2 / float64(matrix.Cols-1+matrix.Rows))
}

// startGlorot draws Glorot's uniform weights, and leaves the biases alone.
func startGlorot(matrix Matrix, rng *rand.Rand) {
	limit := math.Sqrt(3) * glorotDeviation(matrix)
	for j := range matrix.Rows {
		for i := range matrix.Cols - 1 {
			matrix.Set(j, i, limit*(2*rng.Float64()-1))
		}
	}
}
