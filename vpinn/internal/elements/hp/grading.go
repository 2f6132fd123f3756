package hp

import "math"

// MostLevels returns how often a cell may be halved toward a point in one round. A level is taken to lower
// the error by a factor of 4 at most, so that none of them is wasted.
func MostLevels(excess float64) int {
	const most = 8
	return int(min(max(math.Log2(excess)/2, 1), most))
}

// RepeatedLevels returns the levels for a cell whose error lies at the edge or corner toward which it was
// graded before. They double from round to round, so that a singular point n levels deep takes about log n rounds.
func RepeatedLevels(before int, excess float64) int {
	return min(max(2*before, 1), MostLevels(excess))
}

// VertexSize returns the size to which all cells at a vertex are graded, once some have been
// halved toward it in so many rounds. size is the smallest of those in the latest round. It
// returns 0 for the first rounds, in which any corner may be the steepest by chance.
func VertexSize(rounds int, size, excess float64) float64 {
	const (
		patience       = 4
		levelsPerRound = 2
		slack          = 1.5 // so that a cell of about the wanted size is not halved again
	)
	if rounds < patience {
		return 0
	}
	levels := min(levelsPerRound*(rounds-patience+1), MostLevels(excess))
	return slack * math.Ldexp(size, -levels)
}

// LongAxes returns the axes to halve so that a cell with these lengths stays about square, or becomes so.
func LongAxes(lengths [2]float64) [2]bool {
	const aspect = 2
	return [2]bool{aspect*lengths[0] > lengths[1], aspect*lengths[1] > lengths[0]}
}

// Strip returns the thickness of the strip in which a layer exp(−d/width) falls well below tol of
// its height, and reports whether that is thin enough, in a cell of some length, to be better
// than halving. previous is the thickness of the last strip on that side, or 0. It proved too
// thin, as where the flow turns along a wall, so the next is several times as thick.
func Strip(width, previous, length, tol float64) (thickness float64, isThin bool) {
	const (
		margin   = 3 // widths beyond log(1/tol)
		growth   = 4
		thickest = 0.2 // of the cell
	)
	thickness = max((margin-math.Log(tol))*width, growth*previous)
	return thickness, thickness < thickest*length
}
