package elements

import "github.com/hpvpinn/hpvpinn/mesh"

// raiseDegreesEarly raises the degree on each axis of a cell that is sure to need it. It takes that
// error as dealt with, and reports whether there was any.
func (s *Solver) raiseDegreesEarly(c *cell, in *indicator, cellTol float64) (raised bool) {
	for k := range c.Box {
		excess := in.error[k] / cellTol
		if in.error[k] > cellTol && s.degrees.ShouldRaiseEarly(c.degree[k], in.decay[k], excess) {
			c.degree[k] = s.degrees.Raised(c.degree[k], in.decay[k], excess)
			in.error[k] = 0
			raised = true
		}
	}
	return raised
}

// lowerDegrees gives a part of a cell the degrees that the cell's polynomial needs on it.
func (s *Solver) lowerDegrees(part *cell, whole *polynomial, cellTol float64) {
	scratch := s.ownScratch()
	modes := [2]int{whole.coefficients.Rows, whole.coefficients.Cols}
	sums := modeSums(s.project(part, whole, modes, scratch), scratch)
	for k := range part.Box {
		part.degree[k] = s.degrees.AfterCut(part.degree[k], sums[k], cellTol)
	}
}

// evenOutStrips gives the slender cells of each strip of a patch the same degree across it.
// In sheared cells a layer crosses the sides between them, so that two degrees leave a jump
// there. Refining for that would only move it along the strip, by one cell in each round.
func (m *partition) evenOutStrips() {
	const slender = 100 // a cell's length over its thickness
	type strip struct {
		line
		span mesh.Interval
	}
	cells, degrees := map[strip][]*cell{}, map[strip]int{}
	for _, leaf := range m.Leaves() {
		c := m.cells[leaf]
		h := c.Lengths()
		for k := range h {
			if slender*h[k] < h[1-k] {
				key := strip{line{c.Index, k}, c.Box[k]}
				cells[key] = append(cells[key], c)
				degrees[key] = max(degrees[key], c.degree[k])
			}
		}
	}
	for key, list := range cells {
		for _, c := range list {
			c.degree[key.axis] = degrees[key]
		}
	}
}
