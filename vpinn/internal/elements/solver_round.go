package elements

import (
	"math"
	"slices"
	"time"

	"github.com/hpvpinn/hpvpinn/internal/num"
	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/equation"
)

// state is the solution of one round, with what it asks of the mesh.
type state struct {
	*system
	u             field
	scale, size   float64       // of u, as ErrorScale has it; and the largest |u − offset|
	values        mesh.Interval // about the range of u
	noise         float64       // the error of u from rounding in the elimination, if that was measured
	change        float64       // Newton's longest step
	singularities []Jump
	indicators    []indicator
}

func (st *state) worst() (worst float64) {
	for i := range st.indicators {
		worst = max(worst, st.indicators[i].worst())
	}
	return worst
}

// solveAndEstimate solves on the present mesh.
func (s *Solver) solveAndEstimate() (*state, error) {
	const leastJump = 0.1 // of the tolerance; half of it stays as an error
	started, workBefore := time.Now(), s.work
	if s.rounds++; s.isWindow && s.mesh.Nodes() > 2*crowdedCells && s.lateCells() > crowdedCells {
		return nil, errCrowded
	}
	st, err := s.solveOnce(0, s.rounds&(s.rounds-1) == 0)
	if err != nil {
		return nil, err
	}
	y := st.system
	st.singularities = s.dataJumps(y.elements, leastJump*s.tol*st.scale)
	st.singularities = append(st.singularities, s.singularPoints(st)...)
	st.indicators = y.indicators(st.u, true, st.singularities)
	s.watchGain(st)
	s.speed = max(s.speed, (s.work-workBefore)/time.Since(started).Seconds())
	return st, nil
}

func (s *Solver) watchesGain(y *system) bool {
	return s.gainTol != 0 || slices.ContainsFunc(y.elements, s.mayHideGain)
}

// watchGain raises a state's indicators to those of the gain, where that must be resolved.
func (s *Solver) watchGain(st *state) {
	const margin = 0.5 // of what the check asks
	if !s.watchesGain(st.system) {
		return
	}
	w := st.solution(forGain)
	largest := num.Largest(w.cells)
	for i, in := range st.system.indicators(w, false, st.singularities) {
		allowed := math.Inf(1)
		if s.gainTol > 0 {
			allowed = s.gainTol * largest
		}
		if s.mayHideGain(st.elements[i]) && largest*epsilon < hopeless {
			own, _ := st.of(w, i)
			allowed = min(allowed, margin*s.gainResolution(own, largest))
		}
		in.scale(s.cellTol(st) / allowed)
		st.indicators[i].raise(in)
	}
}

// solveOnce solves with the degrees raised by extra.
func (s *Solver) solveOnce(extra int, measuresNoise bool) (*state, error) {
	const inRound, inCheck = 0.1, 0.003 // Newton's last step, over the aim of the indicators
	switch {
	case s.IsLinear:
		return s.solveTangent(extra, measuresNoise)
	case extra == 0:
		return s.newton(extra, measuresNoise, inRound)
	}
	return s.newton(extra, measuresNoise, inCheck)
}

// solveTangent solves the linear equation, or the tangent of another. If it measures the rounding of the
// elimination, and finds it harmful, this solution and all later ones are polished.
func (s *Solver) solveTangent(extra int, measuresNoise bool) (*state, error) {
	const harmless = 0.03 // a rounding error, over the aim of the indicators
	y, err := s.newSystem(s.mesh, extra, &s.sparse)
	if err != nil {
		return nil, err
	}
	columns := []int{forData}
	if measuresNoise || s.correctsRounding {
		columns = append(columns, forUnity)
	}
	if extra > 0 && s.IsLinear || extra == 0 && s.watchesGain(y) {
		columns = append(columns, forGain)
	}
	y.solveTogether(columns...)
	st := &state{system: y, u: y.solution(forData)}
	if st.measure(); s.correctsRounding {
		st.noise = y.correctRounding(st.u, harmless*s.cellTol(st))
		st.measure()
	} else if measuresNoise {
		if st.noise = y.noise() * st.size; st.noise > harmless*s.cellTol(st) {
			s.correctsRounding = true
			return s.solveTangent(extra, true)
		}
	}
	if !num.Finite(st.noise + num.Largest(st.u.cells)) {
		return nil, errSingular
	}
	return st, nil
}

// measure sets the scale and the size of u, from a few values in each cell and on the boundary.
func (st *state) measure() {
	low, high := math.Inf(1), math.Inf(-1)
	for i, e := range st.elements {
		u, _ := st.of(st.u, i)
		coefficients, swing := e.view(u), math.Abs(u[1])
		if coefficients.Cols > 1 {
			swing = max(swing, math.Abs(coefficients.At(1, 0)))
		}
		if len(st.elements) < 64 { // too few for their means to show the range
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
	st.scale, st.size = max(equation.ErrorScale(st.values.Min, st.values.Max), st.leastScale), max(-low, high)
}

// indicators examines a field on every cell.
func (y *system) indicators(f field, withData bool, jumps []Jump) []indicator {
	all, own := make([]indicator, len(y.elements)), make([]float64, len(y.elements))
	y.each(func(i int, e *element, s *scratch) {
		u, _ := y.of(f, i)
		all[i] = y.indicate(e, u, withData, s)
		own[i] = all[i].worst()
	})
	y.each(func(i int, e *element, s *scratch) {
		u, traces := y.of(f, i)
		all[i].addJumps(e, u, traces, withData, func(face int) float64 {
			if other := y.across[i][face]; other >= 0 {
				return own[other]
			}
			return 0
		}, s)
		if len(jumps) > 0 {
			all[i].scale(shareOutsideDiscs(e.cell.Corners(), jumps))
		}
	})
	return all
}
