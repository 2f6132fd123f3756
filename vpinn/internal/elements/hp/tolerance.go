package hp

// strongestCut is the least factor on a tolerance of the indicators after one check. A check that misses by
// far says little of how much refinement it needs.
const strongestCut = 0.03

// Tightening returns the factor on the indicators' tolerance after a check whose estimate is above tol.
// It is what the check misses by, with a margin, and always enough to mark some cells.
func Tightening(estimate, tol float64) float64 {
	const safety, weakestCut = 0.9, 0.6
	return min(max(safety*tol/estimate, strongestCut), weakestCut)
}

// NextGainTol returns the relative tolerance for the indicators of the gain, after a check whose two degrees disagreed on
// the gain. It starts from 0, which means none. It reports false once the tolerance is lost in rounding.
func NextGainTol(previous float64) (tol float64, ok bool) {
	const first, least = 1e-2, 1e-14
	if previous == 0 {
		return first, true
	}
	tol = strongestCut * previous
	return tol, tol >= least
}

// Stall tells when checks stop improving: when four in a row fail to halve the last estimate that did so.
// Its zero value is ready to use.
type Stall struct {
	best float64
	idle int
}

// After takes the estimate of a check, and reports whether the checks have stalled.
func (s *Stall) After(estimate float64) bool {
	const patience = 4
	if s.best == 0 || estimate < s.best/2 {
		*s = Stall{best: estimate}
		return false
	}
	s.idle++
	return s.idle >= patience
}
