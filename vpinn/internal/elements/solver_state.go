package elements

import (
	"math"

	"github.com/hpvpinn/hpvpinn/internal/num"
	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/equation"
)

// state is a system with its solution, and with what that asks of the mesh.
type state struct {
	*system
	u      field         // less the offset
	scale  float64       // of u, as ErrorScale has it
	size   float64       // the largest |u − offset|
	values mesh.Interval // about the range of u
	noise  float64       // the error of u from the elimination's rounding, if that was measured, and from Newton's method
	change float64       // Newton's longest step

	singularities []Singularity
	indicators    []indicator // by element
}

// worst returns the largest indicator.
func (st *state) worst() (worst float64) {
	for i := range st.indicators {
		worst = max(worst, st.indicators[i].worst())
	}
	return worst
}

// solve solves on the present mesh, with the degrees raised by extra.
func (s *Solver) solve(extra int, measuresNoise bool) (*state, error) {
	if s.IsLinear {
		return s.solveTangent(extra, measuresNoise)
	}
	return s.newton(extra, measuresNoise)
}

// solveTangent solves the linear equation, or the tangent of a nonlinear one. If it measures the rounding of the
// elimination, and finds it harmful, this solution and all later ones get iterative refinement.
func (s *Solver) solveTangent(extra int, measuresNoise bool) (*state, error) {
	const harmless = 0.03 // a rounding error, over cellTol
	sys, err := s.newSystem(s.mesh, extra, &s.sparse)
	if err != nil {
		return nil, err
	}
	columns := []int{forData} // and those that are sure to be asked for, since one pass over the factors finds them all
	if measuresNoise || s.correctsRounding {
		columns = append(columns, forUnity)
	}
	if extra > 0 && s.IsLinear || extra == 0 && s.resolvesGain(sys) {
		columns = append(columns, forGain)
	}
	sys.solveTogether(columns...)
	st := &state{system: sys, u: sys.solution(forData)}
	st.measure()
	switch {
	case s.correctsRounding:
		st.noise = sys.correctRounding(st.u, harmless*s.cellTol(st))
		st.measure()
	case measuresNoise:
		st.noise = sys.noise() * st.size
		if st.noise > harmless*s.cellTol(st) {
			s.correctsRounding = true
			return s.solveTangent(extra, true) // the elements must be made again, to keep their factors
		}
	}
	if !num.Finite(st.noise + num.Largest(st.u.cells)) {
		return nil, errSingular
	}
	return st, nil
}

// measure sets the range, the scale and the size of u, from a few coefficients of each cell and of the Dirichlet data.
func (st *state) measure() {
	const manyCells = 64 // enough for their means and slopes to show the range
	low, high := math.Inf(1), math.Inf(-1)
	for i, e := range st.elements {
		u := st.cellOf(st.u, i)
		swing := math.Abs(u[1])
		if coefficients := e.view(u); coefficients.Cols > 1 {
			swing = max(swing, math.Abs(coefficients.At(1, 0)))
		}
		if len(st.elements) < manyCells {
			swing = num.Largest(u[1:])
		}
		low, high = min(low, u[0]-swing/2), max(high, u[0]+swing/2)
		for _, f := range e.faces {
			if !f.isUnknown() {
				low, high = min(low, f.boundary.data[0]), max(high, f.boundary.data[0])
			}
		}
	}
	st.values = mesh.Interval{Min: st.offset + low, Max: st.offset + high}
	st.scale = max(equation.ErrorScale(st.values.Min, st.values.Max), st.leastScale)
	st.size = max(-low, high)
}
