package elements

import (
	"github.com/hpvpinn/hpvpinn/internal/num"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/equation"
)

// Any degree damps a growing mode if a cell or a step is far too long for it, so both solutions of the check would lose it.

// mostGrowth is the exponent of the growth in one cell or step from which that can happen.
const mostGrowth = 4

// growthRate returns a bound on that of any mode in a cell, from its terms and from a flux condition that feeds it.
func (p *problem) growthRate(e *element) float64 {
	rate := e.expansion
	for _, f := range e.faces {
		if c := f.boundary; c != nil && c.kind != equation.Dirichlet && c.transfer < 0 {
			rate = max(rate, c.transfer*c.transfer/e.diffusion[f.side.Axis()], -c.transfer/p.ShortestSide())
		}
	}
	return rate
}

// fastestGrowth returns the largest growthRate of any cell, or zero if nothing can grow.
func (sys *system) fastestGrowth() (rate float64) {
	for _, e := range sys.elements {
		rate = max(rate, sys.growthRate(e))
	}
	return rate
}

// canGrow reports whether the terms let u grow now or, in a solve by steps, may do so later.
func (sys *system) canGrow() bool {
	return sys.fastestGrowth() > 0 || sys.IsStepped() && (sys.OperatorUsesT || !sys.IsLinear)
}

// dampsGrowth reports whether the response w to a positive source, over a time, is negative where
// u can grow fast, or is far from resolved there by its indicators, if it has any. The cells or
// the step are then too long for a growing mode, and may damp it.
func (sys *system) dampsGrowth(w field, indicators []indicator, duration float64) bool {
	const negligible = 0.02 // of the largest response
	limit := negligible * num.Largest(w.cells)
	for i, e := range sys.elements {
		isWrong := sys.meanOf(w, i) < -limit || indicators != nil && indicators[i].worst() > limit
		if isWrong && sys.growthRate(e)*duration > mostGrowth {
			return true
		}
	}
	return false
}

// growsFast reports whether the terms of some cell could make u grow fast over the step.
func (st *step) growsFast() bool {
	const fast = 1 // the exponent, well below mostGrowth
	return st.fastestGrowth()*st.window.Len() > fast
}

// mayMagnify reports whether an error of the step could grow to speak of before the end of the time. Only an
// operator that stays as it is can rule that out.
func (st *step) mayMagnify() bool {
	const slight = 0.1 // the exponent
	return !st.hasFixedOperator() || st.fastestGrowth()*st.Given.Time.Len() > slight
}
