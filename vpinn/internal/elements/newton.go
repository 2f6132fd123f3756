package elements

import (
	"cmp"
	"errors"
	"math"

	"github.com/hpvpinn/hpvpinn/internal/num"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/equation"
)

// errDiverged says that Newton's method found no solution on a mesh.
var errDiverged = errors.New("elements: Newton's method does not converge")

// newton solves a nonlinear equation with the degrees raised by extra, from the cells' starts, which it replaces.
// If the latest solution passes through a band of u too fast, it first tries a start that stays in the band.
func (s *Solver) newton(extra int, measuresNoise bool) (*state, error) {
	if restore := s.startInBands(); restore != nil {
		if st, err := s.iterate(extra, measuresNoise); err == nil {
			return st, nil
		}
		restore()
	}
	return s.iterate(extra, measuresNoise)
}

// newtonStep is one step of Newton's method, with the factors of one tangent.
type newtonStep struct {
	st         *state  // its u is the iterate
	from, full field   // the start, and the step to the tangent's solution
	length     float64 // the share of that step which is taken
	next       field   // the correction at the iterate, with the same factors
	negligible float64 // the size of a correction at which the method ends
}

// iterate is the damped Newton method.
func (s *Solver) iterate(extra int, measuresNoise bool) (*state, error) {
	const (
		mostSteps = 60
		lengthen  = 4 // the factor on the damping of one step that the next one tries first
	)
	length, longest := 1.0, 0.0
	for n := range mostSteps {
		if n > 0 && s.ctx.Err() != nil {
			break
		}
		st, err := s.solveTangent(extra, measuresNoise && n == 0)
		if err != nil {
			return nil, s.diverged(err)
		}
		step := &newtonStep{st: st, from: st.startField(), length: lengthen * length, negligible: s.negligibleStep(st, extra)}
		step.full = st.u.plus(-1, step.from)
		longest = max(longest, st.largest(step.full))
		st.change = longest
		s.relineariseAbove = step.negligible

		done, err := s.damp(step)
		if err == nil && !done {
			done, err = s.correctWithSameFactors(step)
		}
		if err != nil {
			return nil, s.diverged(err)
		}
		if done {
			return st, s.accept(st)
		}
		s.adopt(st.system, st.u)
		length = step.length
	}
	return nil, errDiverged
}

// stepRoundings is the size of a step that is lost in the rounding, in roundings of u.
const stepRoundings = 100

// negligibleStep returns the size of a correction at which the method ends. A round needs only its indicators
// to be right. In the check, what is left adds to the estimate.
func (s *Solver) negligibleStep(st *state, extra int) float64 {
	const inRound, inCheck = 0.1, 0.003 // of cellTol
	share := inRound
	if extra > 0 {
		share = inCheck
	}
	return max(share*s.cellTol(st)/max(s.bands.magnification, 1), epsilon*stepRoundings*(st.size+math.Abs(s.offset)))
}

// isMonotone is Deuflhard's natural monotonicity test, which no scaling of the equations changes. A share of a full
// step passes if the next correction, with the same factors, is shorter than the full step by enough.
func isMonotone(full, next, share float64) bool { return next <= (1-share/4)*full }

// damp shortens a step until it passes no pole and passes the monotonicity test, and sets the iterate
// and its correction. It reports whether the step is rounding, so that the method is done.
func (s *Solver) damp(step *newtonStep) (done bool, err error) {
	const (
		shorten  = 3
		shortest = 1.0 / 200 // of the longest share that passes no pole
	)
	st := step.st
	room, err := s.roomBeforePole(st.system, step.from, step.full)
	if err != nil {
		return false, err
	}
	first := min(step.length, room) // which is tried however short it is
	for step.length = first; step.length == first || step.length >= shortest*room; step.length /= shorten {
		st.u = step.from.plus(step.length, step.full)
		if step.next, err = st.newtonCorrection(st.u); err != nil {
			continue
		}
		switch {
		case isMonotone(step.full.norm(), step.next.norm(), step.length) || st.largest(step.next) <= step.negligible:
			return false, nil
		case st.largest(step.full) <= st.roundingOfStep():
			st.noise = max(st.noise, st.largest(step.full))
			return true, nil
		case s.startsFromConstant(st.system):
			// That is so far from the boundary data that the tangent's solution is the true start.
			return false, nil
		}
	}
	return false, cmp.Or(err, errDiverged)
}

// roundingOfStep returns the size of a step that rounding alone can cause, after the gain has magnified it.
func (st *state) roundingOfStep() float64 {
	relative := max(stepRoundings*epsilon*num.Largest(st.solution(forGain).cells), st.system.noise())
	return min(relative*(st.size+math.Abs(st.offset)), st.size)
}

// startsFromConstant reports whether there is neither a guess nor an earlier iterate.
func (s *Solver) startsFromConstant(sys *system) bool {
	return sys.cells[0].states[0] == nil && !s.HasGuess
}

// correctWithSameFactors goes on from an undamped step by the simplified Newton method, while that
// contracts fast. It reports whether a correction became negligible.
func (s *Solver) correctWithSameFactors(step *newtonStep) (done bool, err error) {
	const fast = 0.1 // contraction
	st, next, before := step.st, step.next, step.full.norm()
	for {
		if size := st.largest(next); size <= step.negligible {
			st.u.AddScaled(1, next)
			st.noise = max(st.noise, size)
			return true, nil
		}
		contracts := step.length == 1 && next.norm() <= fast*before
		if !contracts || st.poleBetween(s.guess, st.u.plus(1, next)) != nil { // a new tangent will shorten such a step
			return false, nil
		}
		st.u.AddScaled(1, next)
		before = next.norm()
		if next, err = st.newtonCorrection(st.u); err != nil {
			return false, err
		}
	}
}

// diverged returns errDiverged. It keeps the cause for the advice, if that is a term that is not finite or has a pole.
func (s *Solver) diverged(cause error) error {
	s.noteObstacle(cause)
	return errDiverged
}

func (s *Solver) noteObstacle(cause error) {
	if fault, ok := errors.AsType[*equation.Fault](cause); ok {
		s.obstacle = fault
	}
}

// accept adopts a state's solution, and searches the data for that u.
func (s *Solver) accept(st *state) error {
	st.measure()
	s.adopt(st.system, st.u)
	err := st.searchData(st.u, func(i int, scratch *scratch) bool {
		e := st.elements[i]
		return !e.searched || !s.isFresh(e.interior, e.view(st.cellOf(st.u, i)), scratch)
	})
	if err != nil {
		return s.diverged(err)
	}
	s.bandEntries = st.bandEntries()
	st.noise *= max(s.bands.magnification, 1) // what the steps leave may carry u through a band
	return nil
}
