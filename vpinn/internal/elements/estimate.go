package elements

// estimate sets the singular points of a state, and the indicator of each cell.
func (s *Solver) estimate(st *state) {
	st.singularities = append(s.dataJumps(st.elements, leastJump*s.tol*st.scale), s.powerSingularities(st)...)
	st.indicators = st.system.indicators(st.u, true, st.singularities)
	if s.resolvesGain(st.system) {
		s.raiseToGainIndicators(st)
	}
}

// cellTol returns the indicator, in the units of u, above which a cell is to be refined.
func (s *Solver) cellTol(st *state) float64 {
	const noise = 32 * epsilon // of an indicator, over the size of the unknown
	return max(s.strictness*s.tol*st.scale, noise*st.size)
}

// attainableCellTol is cellTol, unless a cell at a singular point has an error that no refinement can remove.
// Errors far below that one are not worth a cell.
func (s *Solver) attainableCellTol(st *state) float64 {
	const ofStuck = 0.01
	cellTol := s.cellTol(st)
	for i, c := range st.cells {
		if c.isStuck() && len(s.stuckPoints) > 0 && s.isExcluded(c.Corners(), st.singularities) {
			cellTol = max(cellTol, ofStuck*st.indicators[i].worst())
		}
	}
	return cellTol
}

// indicators examines a field on every cell. isSolution says that it is u, and else it has no
// boundary data and no unresolved data, as the gain.
func (sys *system) indicators(f field, isSolution bool, singularities []Singularity) []indicator {
	all := make([]indicator, len(sys.elements))
	inside := make([]float64, len(sys.elements)) // the worst of each, before its jumps
	sys.each(func(i int, e *element, s *scratch) {
		all[i] = sys.indicate(e, sys.cellOf(f, i), isSolution, s)
		inside[i] = all[i].worst()
	})
	sys.each(func(i int, e *element, s *scratch) {
		u, traces := sys.of(f, i)
		beyond := s.vector(len(e.faces))
		for face, other := range sys.across[i] {
			if other >= 0 {
				beyond[face] = inside[other]
			}
		}
		all[i].addJumps(e, e.measureJumps(u, traces, isSolution, beyond, s), s)
		if len(singularities) > 0 {
			all[i].scale(shareOutsideDiscs(e.cell.Corners(), singularities))
		}
	})
	return all
}
