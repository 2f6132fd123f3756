package elements

import (
	"math"

	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/elements/stepsize"
)

// solveLow solves a window with the mesh's degrees. The elements stay while the step's
// length, and the tangent, are near those that they were made for.
func (m *stepper) solveLow(window mesh.Interval) (*step, error) {
	const nearTangent = 0.03 // of the scale of u
	s := m.solver
	shift := tableaus[0]().Shift() / window.Len()
	if !s.OperatorUsesT && stepsize.KeepsFactors(s.Shift, shift, m.growsFast) {
		shift = s.Shift
	} else {
		s.mesh.dropElements()
	}
	s.Equation = s.At(window.Mid())
	s.Shift = shift
	s.relineariseAbove = nearTangent * s.leastScale
	sys, err := s.newSystem(s.mesh, 0, &s.sparse)
	if err != nil {
		return nil, err
	}
	st := sys.newStep(window, 0, lowState)
	return st, m.solve(st, true)
}

// solveHigh solves the same window with the degrees of the check.
func (m *stepper) solveHigh(low *step) (*step, error) {
	s := m.solver
	sys, err := s.newSystem(s.mesh, checkDegrees, &m.highSparse)
	if err != nil {
		return nil, err
	}
	st := sys.newStep(low.window, checkDegrees, highState)
	isStill := st.hasFixedOperator() // one correction is then enough, and a still start has the fewest independent defects
	if !isStill {
		st.startFrom(low)
	}
	return st, m.solve(st, isStill)
}

// solve solves a step. isStill says that its changes are zero.
func (m *stepper) solve(st *step, isStill bool) error {
	start := &state{system: st.system, u: st.start}
	start.measure()
	st.startValues = start.values
	if err := st.solve(m.goal(st.window, start), isStill); err != nil {
		return err
	}
	return st.checkPoles()
}

// algebraicTol returns the relative tolerance of the equations of a step. An initial layer does not loosen it.
func (m *stepper) algebraicTol(window mesh.Interval) float64 {
	return stepsize.AlgebraicShare(window.Len(), m.time().Len()) * m.solver.tol
}

// goal returns that of a step from a state. Its corrections may stall at rounding.
// They also cycle where u meets a jump of a term, which a few of the shortest steps may thus cross.
func (m *stepper) goal(window mesh.Interval, from *state) stepGoal {
	const (
		magnified = 100 // the rounding of the values, over that of the coefficients
		ofTol     = 0.3 // the error of a step across a jump
		mostJumps = 20
	)
	s := m.solver
	goal := stepGoal{
		tol: m.algebraicTol(window), scale: max(spanScale(from.values), s.leastScale),
		rounding: valueRoundings * epsilon * (from.size + math.Abs(s.offset)), isExact: m.isUnstable,
	}
	goal.stall = magnified * goal.rounding
	if window.Len() < m.nearlyShortest() && m.jumpsCrossed < mostJumps {
		goal.stall = max(goal.stall, ofTol*s.tol*goal.scale)
	}
	return goal
}

// solveNearby carries the solutions of the nearby equations through a step, and makes their ends the cells' states.
func (m *stepper) solveNearby(low *step, tree *mesh.Tree, scale float64) (windows []Window, err error) {
	const dropped = 1e-3 // of the tolerance: the coefficients that a slab may leave out
	goal := stepGoal{tol: m.algebraicTol(low.window), scale: scale, rounding: valueRoundings * epsilon * scale}
	ends := make([][]*polynomial, len(low.cells))
	for k, eq := range m.solver.options.Nearby {
		sys, err := low.forNearby(eq)
		if err != nil {
			return nil, err
		}
		st := sys.newStep(low.window, 0, firstNearby+k)
		st.apply(low.changes)
		if err := st.solve(goal, false); err != nil {
			return nil, err
		}
		slab, _ := st.slab(tree, dropped*m.solver.tol*scale)
		windows = append(windows, Window{Time: st.window, Slab: slab})
		for i, end := range st.ends() {
			ends[i] = append(ends[i], end)
		}
	}
	for i, c := range low.cells {
		c.nearby = ends[i]
	}
	return windows, nil
}
