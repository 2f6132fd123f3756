package elements

import (
	"math"

	"github.com/hpvpinn/hpvpinn/internal/num"
	"github.com/hpvpinn/hpvpinn/mesh"
)

// Both solutions of the check can make the same small error: they may miss the same faint feature of the data, leave
// the same residual in their equations, or round to the same u. That is far below the tolerance when it is made, but an
// unstable problem magnifies it. So after each window, the solution that is not the result is perturbed by such errors,
// and the difference between the two then grows as much as they would.
//
// An error whose sign is not known is added with one sign, like that of the mode which grows fastest. It is added only
// in the cells that have it, so that it does not disturb an unstable state which lies still ahead of a front.

// dataError is the error that unresolved data causes in a cell.
type dataError struct {
	response float64 // to its mean, wherever that lies
	spike    float64 // at a narrow feature in the cell itself
}

// perturb adds the shared errors of a step to the cells' states of the solution that is not the result.
func (m *stepper) perturb(low, high *step) {
	result, other := high, lowState
	if m.solver.options.Degree > 0 {
		result, other = low, highState
	}
	canGrow := low.canGrow()
	growth := math.Exp(min(low.fastestGrowth()*low.window.Len(), mostGrowth)) // of an error that was made early in the step
	change, perChange := result.changes[result.stages()-1], 0.0
	if largest := result.largest(change); largest > 0 {
		perChange = result.leftOver / largest // the error of the solve lies where u changes
	}
	for i, c := range result.cells {
		mean := &c.states[other].coefficients.Data[0]
		*mean += perChange * norm1(result.cellOf(change, i))
		if low.aliased != nil {
			*mean += growth * low.aliased[i]
		}
		if high.magnifiable.cells != nil {
			*mean += growth * math.Abs(high.meanOf(high.magnifiable, i))
		}
		if m.projection != nil {
			middle, _ := c.At(mesh.Point{})
			initial := m.projection.dataErrorAt(middle)
			*mean += growth * initial.response
			if canGrow {
				*mean += growth * initial.spike
			}
		}
		if m.growsFast {
			*mean += 2 * epsilon * math.Abs(result.offset)
		}
	}
}

// magnifiableChange returns the change of u over a step that its magnifiableSources cause, given the state at its end.
// The field has no cells if there are none, or if nothing can grow.
func (st *step) magnifiableChange(end *state, discs []Singularity) field {
	if !st.canGrow() {
		return field{}
	}
	sources := end.magnifiableSources(end.indicators, discs)
	if num.Largest(sources) == 0 {
		return field{}
	}
	times := max(st.Shift*st.window.Len(), 1) // the factors give the response over the time 1/γ
	return end.response(end.newField(), func(i int) [rightSides]float64 {
		return [rightSides]float64{forSource: times * sources[i]}
	})
}

// perturb adds to the state of a window's companion the error that unresolved data causes in the solution on the same cells.
func (st *state) perturb(solution *Solution) {
	for i, leaf := range solution.Space.Tree().Leaves() {
		st.cellOf(st.u, i)[0] += solution.dataErrors[leaf].response
	}
}

// dataErrorAt returns the error that unresolved data causes in the cell that holds a point.
func (s *Solution) dataErrorAt(x mesh.Point) dataError {
	leaf, _ := s.Space.Tree().Find(x)
	return s.dataErrors[leaf]
}
