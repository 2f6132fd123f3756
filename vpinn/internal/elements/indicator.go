package elements

import (
	"math"

	"github.com/hpvpinn/hpvpinn/internal/kernel"
	"github.com/hpvpinn/hpvpinn/mesh"
)

// indicator says how much error a cell causes, in the units of u, and what would remove it.
type indicator struct {
	error    [2]float64 // by the axis along which the cell lacks resolution
	decay    [2]float64 // the ratio of one Legendre coefficient to that before it, at the last ones
	toward   [2]int     // the end of the axis, −1 or 1, at which the last coefficients add up; else 0
	steepest int        // the corner at which u is
	layers   [4]bool    // by side: u misses a layer there

	// spot, if it has a length, is a short stretch of the side spotSide on which u misses what the cells beyond show.
	spot     mesh.Interval
	spotSide mesh.Side

	oscillation *oscillation // the data that does the most harm by being unresolved
	dataError   [2]float64
	tail        float64 // the size of the last coefficients
	jump        float64 // the largest |u − û|, or miss of the Dirichlet data
	spike       float64 // the error at a hidden feature of the data, or where b and c vanish
	missed      float64 // the square of the L2 norm of the residual that the oscillations inside the cell stand for
	unsampled   float64 // the mean size of the source that stands for the oscillations inside the cell
}

func (in *indicator) worst() float64 { return max(in.along(0), in.along(1)) }

func (in *indicator) along(axis int) float64 { return max(in.error[axis], in.dataError[axis]) }

// raise takes the errors of another field on the same cell, if they are worse. The oscillations stay.
func (in *indicator) raise(other indicator) {
	if other.worst() > in.worst() {
		in.error, in.decay, in.toward, in.layers = other.error, other.decay, other.toward, other.layers
		in.spot, in.spotSide, in.steepest = other.spot, other.spotSide, other.steepest
	}
}

func (in *indicator) scale(factor float64) {
	kernel.Scale(in.error[:], factor)
	kernel.Scale(in.dataError[:], factor)
}

// indicate examines a field on an element. withData says that it is the solution, and
// else its boundary data is zero.
func (p *problem) indicate(e *element, u []float64, withData bool, s *scratch) (in indicator) {
	coefficients := e.view(u)
	sums := modeSums(coefficients, s)
	for k := range e.cell.Box {
		in.error[k], in.decay[k] = extrapolate(sums[k])
		in.toward[k] = concentration(coefficients, k)
		in.tail = max(in.tail, sums[k][len(sums[k])-1]+sums[k][len(sums[k])-2])
	}
	if in.steepest = e.steepestCorner(u, s); withData {
		in.spike = (e.contrast - 1) * max(in.error[0], in.error[1])
		kernel.Scale(in.error[:], e.contrast)
		p.addOscillations(&in, e, u, sums)
	}
	return in
}

// extrapolate returns the error that the sizes of a cell's coefficients along one axis
// foretell, and their decay. Pairs are compared, since u may be even or odd.
func extrapolate(sums []float64) (next, decay float64) {
	// A decay is trusted to go on only within limits. The error is about twice the next coefficient.
	const fastest, slowest, coefficients = 0.1, 0.5, 2
	n := len(sums)
	if decay = 1; n > 4 && sums[n-1]+sums[n-2] < sums[n-3]+sums[n-4] {
		decay = math.Sqrt((sums[n-1] + sums[n-2]) / (sums[n-3] + sums[n-4]))
	}
	if n <= 3 { // too few to show a decay; the jumps give the size, and these only the axis
		return fastest * fastest * sums[n-1], 0
	}
	trusted := min(max(decay, fastest), slowest)
	return coefficients * trusted * max(sums[n-1], trusted*sums[n-2]), decay
}

// concentration returns the end of an axis at which the last coefficients add up while
// they cancel at the other, as they do for a singularity near that end, or else 0.
func concentration(coefficients matrix, axis int) int {
	const most, contrast = 4, 3 // coefficients, of the upper half
	sizes, strides := [2]int{coefficients.Rows, coefficients.Cols}, [2]int{coefficients.Stride, 1}
	var low, high float64
	for j := range sizes[1-axis] {
		var plain, alternating float64
		for i := max(sizes[axis]-most, (sizes[axis]+1)/2); i < sizes[axis]; i++ {
			v := coefficients.Data[i*strides[axis]+j*strides[1-axis]]
			plain, alternating = plain+v, v-alternating
		}
		low, high = low+math.Abs(alternating), high+math.Abs(plain)
	}
	switch {
	case low > contrast*high:
		return -1
	case high > contrast*low:
		return 1
	}
	return 0
}

// addJumps takes u − û into account. A jump is mostly caused by too little resolution
// along its side, so the coefficients pick the axis, and the jump only the size. But one
// far above them is a hidden layer: its part that is smooth along the side asks for a cut parallel to it.
// A jump within a few times the error of the neighbour across the face is left to that neighbour.
func (in *indicator) addJumps(e *element, u, traces []float64, withData bool, neighbour func(face int) float64, s *scratch) {
	const hiddenAbove, spotAbove, neighbours = 100, 10, 3
	largest, worstFace := 0.0, 0
	var smooth [4][]float64 // by side, the jump's projection on the cell's polynomials
	jumps := make([][]float64, 0, len(e.faces))
	e.eachFace(u, s, func(f *face, edge []float64, from, to int) {
		trace := part(traces, from, to)
		if !f.isUnknown() && withData {
			trace = f.boundary.data
		}
		jump := f.jump(edge, trace, s)
		kernel.Scale(jump, f.jumpWeight)
		size := norm1(jump)
		if in.jump = max(in.jump, size); size < neighbours*neighbour(len(jumps)) {
			clear(jump)
		} else if size > largest {
			largest, worstFace = size, len(jumps)
		}
		jumps = append(jumps, jump)
		if smooth[f.side] == nil {
			smooth[f.side] = s.vector(f.restrict.Cols)
		}
		share := 1.0
		if f.restrict.Cols > 1 {
			share = math.Abs(f.restrict.At(1, 1))
		}
		for i, v := range jump[:f.restrict.Cols] {
			kernel.Axpy(smooth[f.side], share*v/float64(2*i+1), f.restrict.Row(i))
		}
	})
	if largest > spotAbove*max(in.error[0], in.error[1]) {
		if in.spot, in.spotSide = e.shortRun(worstFace), e.faces[worstFace].side; in.spot.Len() > 0 {
			in.error[1-in.spotSide.Axis()] = largest
			return
		}
	}
	if worst := max(in.error[0], in.error[1]); largest <= hiddenAbove*worst {
		if factor := largest / worst; factor > 1 {
			kernel.Scale(in.error[:], factor)
		}
		return
	}
	for _, projection := range smooth {
		for k := range projection {
			projection[k] *= float64(2*k + 1)
		}
	}
	for i, jump := range jumps {
		f := &e.faces[i]
		k, height := f.side.Axis(), norm1(smooth[f.side])
		in.error[k] = max(in.error[k], height)
		in.layers[f.side] = height > largest/hiddenAbove
		if len(e.cell.Box) == 2 {
			in.error[1-k] = max(in.error[1-k], norm1(f.jump(smooth[f.side], jump, s)))
		}
	}
}

// shortRun returns the span of a face and of those beside it that are very short too, or
// nothing if the face is not.
func (e *element) shortRun(face int) (run mesh.Interval) {
	const short = 1.0 / 64 // of the side
	side := e.faces[face].side
	isShort := func(i int) bool {
		return 0 <= i && i < len(e.faces) && e.faces[i].side == side && len(e.cell.Box) == 2 && e.faces[i].span.Len() < short*e.cell.Box[1-side.Axis()].Len()
	}
	if !isShort(face) {
		return run
	}
	run = e.faces[face].span
	for _, step := range []int{-1, 1} {
		for i := face + step; isShort(i); i += step {
			run = mesh.Interval{Min: min(run.Min, e.faces[i].span.Min), Max: max(run.Max, e.faces[i].span.Max)}
		}
	}
	return run
}

func norm1(values []float64) (sum float64) {
	for _, v := range values {
		sum += math.Abs(v)
	}
	return sum
}

// target returns the corner or the middle of the edge of a cell toward which to grade.
func (in *indicator) target(c mesh.Cell) mesh.Point {
	return c.Parameters(mesh.Point{float64(in.toward[0]), float64(in.toward[1])})
}
