package hp

// Threshold returns the indicator above which a cell is marked, given the worst one (the maximum strategy).
// An error far below the worst may be only its pollution, so it waits. Cells a little below
// cellTol are marked too, or each would take a round of its own later.
func Threshold(worst, cellTol float64) float64 {
	const ofWorst, ofTol = 0.05, 0.5
	return max(ofTol*cellTol, ofWorst*worst)
}

// FewCells returns the number of marked cells, of so many, up to which a round is local. Such a round costs a
// whole solve and gains little, as when it approaches a singular point, so it also does what is sure to be needed later.
func FewCells(cells int) int {
	const oneIn = 25
	return cells / oneIn
}

// MarkAxes returns the axes along which to refine a marked cell, given its error along each. An axis
// whose error is near the other's is refined with it, which saves a round. One far below stays, so that cells
// in a layer become slender.
func MarkAxes(errors [2]float64, threshold float64) [2]bool {
	const near = 0.2
	least := max(threshold, near*max(errors[0], errors[1]))
	return [2]bool{errors[0] > least, errors[1] > least}
}
