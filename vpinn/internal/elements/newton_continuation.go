package elements

import (
	"cmp"
	"errors"

	"github.com/hpvpinn/hpvpinn/internal/num"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/equation"
)

// continuation solves from the guess again with more diffusion, and lowers that to the equation's own,
// refining roughly on the way. It returns the least diffusion that it had to add, which is zero if it succeeded.
func (s *Solver) continuation() (reached float64, err error) {
	const (
		rough = 3e-3 // a tolerance at which the next step finds its layers nearly resolved
		easy  = 10   // a step is easy if it needs one round and changes u by less than so many such tolerances
	)
	tol, strictness := s.tol, s.strictness
	defer func() { s.tol, s.strictness = tol, strictness }()
	s.tol, s.strictness = rough, 1

	own := s.BaseEps
	last := checkpoint{eq: s.About(s.guess), guides: s.align.guides}
	return last.eq.Continue(equation.Steps{First: 3, Longest: 4, Shortest: 1.01}, func(added float64) (equation.Outcome, error) {
		if s.stopReason() != "" {
			return equation.Failed, nil
		}
		s.returnTo(last, own+added)
		rounds := s.rounds
		st, err := s.refineRoughly()
		if errors.Is(err, errDiverged) {
			return equation.Failed, nil
		}
		if err != nil {
			return equation.Failed, err
		}
		last = checkpoint{s.Equation, s.mesh, s.align.guides}
		s.lastSolved = s.function(st)
		if s.rounds == rounds+1 && st.change < s.tol*st.scale*easy {
			return equation.Easy, nil
		}
		return equation.Solved, nil
	})
}

// checkpoint is the latest success of a continuation, from which each of its steps starts.
type checkpoint struct {
	eq     *equation.Equation
	mesh   *partition // nil before the first success
	guides []Guide
}

// returnTo goes back to a checkpoint, with another constant part of the diffusion.
func (s *Solver) returnTo(c checkpoint, eps float64) {
	s.align.guides = c.guides
	s.Equation = c.eq.WithMoreDiffusion(eps - c.eq.BaseEps)
	if c.mesh == nil {
		s.startMesh(nil)
	} else {
		s.mesh = c.mesh.clone()
	}
}

// refineRoughly is the adaptive loop without a check.
func (s *Solver) refineRoughly() (*state, error) {
	// Newton's method does not see that the upwinding changes with u. That error is of the size
	// of the indicators, and it may be this share of the step after the gain has magnified it.
	const sensitive = 0.1
	for {
		st, err := s.solveAndEstimate()
		if err != nil {
			return nil, err
		}
		if err := s.report(s.roundOf(st)); err != nil {
			return nil, err
		}
		s.strictness = min(1, sensitive/s.tol/num.Largest(st.solution(forGain).cells))
		if s.stopReason() != "" {
			return st, nil
		}
		changed := s.followFronts(st) || s.refine(st, s.mark(st, s.cellTol(st)))
		if !changed {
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
	stop := s.stopReason()
	solution.Cause, solution.Gain = Unsolved, 1
	solution.Stop = cmp.Or(stop, StopStalled)
	solution.Why = withObstacle(adviceOnNewton(eq, reached, stop), s.obstacle)
	return solution, nil
}
