package elements

import (
	"errors"
	"fmt"
	"math"

	"github.com/hpvpinn/hpvpinn/internal/num"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/equation"
)

// continuation solves from the start again with more diffusion, and lowers that to the equation's own,
// refining roughly on the way. It returns the least diffusion that it had to add, which is zero if it succeeded.
func (s *Solver) continuation() (reached float64, err error) {
	const rough = 3e-3 // a tolerance at which the next step finds its layers nearly resolved
	const easy = 10    // a change of u in a step, in that tolerance
	steps := equation.Steps{First: 3, Longest: 4, Shortest: 1.01}
	eps, tol, strictness := s.BaseEps, s.tol, s.strictness
	s.tol, s.strictness = rough, 1
	defer func() { s.tol, s.strictness = tol, strictness }()
	eq, cells, guides := s.About(s.guess), (*partition)(nil), s.guides
	return eq.Continue(steps, func(added float64) (equation.Outcome, error) {
		if s.stopReason() != "" {
			return equation.Failed, nil
		}
		s.guides = guides
		if s.Equation = eq.WithMoreDiffusion(eps + added - eq.BaseEps); cells == nil {
			s.startMesh(nil)
		} else {
			s.mesh = cells.clone()
		}
		rounds := s.rounds
		st, err := s.refineRoughly()
		if errors.Is(err, errDiverged) {
			return equation.Failed, nil
		} else if err != nil {
			return equation.Failed, err
		}
		eq, cells, guides, s.lastSolved = s.Equation, s.mesh, s.guides, s.function(st.system, st.u)
		if s.rounds == rounds+1 && st.change < s.tol*st.scale*easy {
			return equation.Easy, nil
		}
		return equation.Solved, nil
	})
}

// refineRoughly solves and refines until the indicators are content, without a check.
func (s *Solver) refineRoughly() (*state, error) {
	// Newton's method does not see that the upwinding changes with u. That error is of the size
	// of the indicators, and it may be this share of the step after the gain has magnified it.
	const sensitive = 0.1
	for {
		st, err := s.solveAndEstimate()
		if err == nil {
			err = s.report(s.roundOf(st))
		}
		if err != nil {
			return nil, err
		}
		s.strictness = min(1, sensitive/s.tol/num.Largest(st.solution(forGain).cells))
		if s.stopReason() != "" || !s.followFronts(st) && !s.refine(st, s.cellTol(st)) {
			return st, nil
		}
	}
}

// unsolved returns the end of a solve in which Newton's method failed, after continuation had reached an added diffusion.
func (s *Solver) unsolved(eq *equation.Equation, reached float64) (*Solution, error) {
	s.Equation = eq.About(s.guess)
	solution := s.singular()
	if s.latest == nil && s.lastSolved != nil {
		solution.Function = s.lastSolved()
	}
	var err error
	if solution.Equation, err = s.On(solution.Space.Tree().Atlas()); err != nil {
		return nil, err
	}
	solution.Cause, solution.Gain = Unsolved, 1
	more := fmt.Sprintf("with eps raised by %.3g", reached)
	if !eq.DiffusionVaries() {
		more = fmt.Sprintf("at eps = %.3g", eq.BaseEps+reached)
	}
	switch {
	case s.stopReason() != "":
		solution.Stop, solution.Why = s.stopReason(), "Newton's method had not converged when the solve reached its "+s.stopReason()+"."
	case math.IsInf(reached, 1):
		solution.Why = "Newton's method does not converge, even with far more diffusion, so the problem may have no solution. Check the signs of its terms and its conditions, or give a guess."
	case reached == 0:
		solution.Why = "Newton's method converges on coarse cells and not on fine ones, so the problem may have no solution, or none that is continuous. Try a larger eps, or give a guess."
	default:
		solution.Why = "Newton's method converges " + more + " and not below that. The solution's branch seems to end there, as at a fold, so the problem may have no solution. Try a larger eps or a weaker source, or give a guess on another branch."
	}
	if s.obstacle != nil {
		solution.Why += " On the way, " + s.obstacle.Key + " " + s.obstacle.Cause + "."
	}
	return solution, nil
}
