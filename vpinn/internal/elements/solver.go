package elements

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/hpvpinn/hpvpinn/internal/sparse"
	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/supg"
	"github.com/hpvpinn/hpvpinn/trial"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/elements/hp"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/equation"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/quantity"
)

// Options says how to solve. Zero leaves a choice to the solver.
type Options struct {
	Degree  int // of every cell
	Cells   int // per axis, of a uniform mesh that is not refined
	Tau     supg.Rule
	Start   *trial.Piecewise // cells and degrees to start from
	Rounds  int              // the most solves
	Threads int
	// Report, if not nil, has quantities that are to be read.
	Report *quantity.Report
	// Nearby holds equations to solve on the same cells, for the derivatives of u in what tells them apart.
	Nearby []*equation.Equation
	// Progress is called after each round. An error from it ends the solve.
	Progress func(Round) error
}

// Round describes one solve on one mesh.
type Round struct {
	Params    int
	Indicator float64   // the worst, over the scale of u
	Checked   *Solution // nil unless the round ended with a check
	Function  func() Function
}

// Solver refines a mesh until the solution on it is accurate. It can go on to a smaller tolerance later.
type Solver struct {
	*problem
	options Options
	degrees hp.Degrees
	mesh    *partition
	sparse  sparse.Solver
	align   alignment

	// strictness is the tolerance of the indicators over that of the error. It falls each time that a check fails.
	strictness float64
	// gainTol, if not zero, is a relative tolerance for the indicators of the gain.
	gainTol     float64
	rounds      int
	firstBudget *budget // that of the mesh before any refinement
	maxWork     float64
	isWindow    bool         // it solves a window of x and t, which is better shortened than given many cells
	stuckPoints []mesh.Point // singular points at which the cells have reached the limit of float64

	// Of the checks:
	latest     *Solution
	finer      *state           // the latest one's state of the higher degrees, if there are nearby equations
	finerSpace *trial.Piecewise // its cells
	checking   time.Duration

	// Of a nonlinear equation:
	guess       equation.Func
	continued   bool            // continuation has been used, or is not to be
	lastSolved  func() Function // by continuation
	bandEntries []*bandEntry    // of the latest solution
	obstacle    *equation.Fault // the latest that Newton's method met

	// Of the present call of Solve:
	ctx   context.Context
	tol   float64
	limit string // that ended the refinement
	// speed is the most work per second of any round. The others spent their time on searching the data.
	speed float64
}

// NewSolver returns a solver that has not begun.
func NewSolver(eq *equation.Equation, options Options) *Solver {
	s := &Solver{
		problem: newProblem(eq, options.Tau, options.Threads),
		options: options, strictness: 1, maxWork: maxWork, guess: eq.Background,
	}
	s.servesNearby = len(options.Nearby) > 0
	s.findShape()
	return s
}

// Solve refines until the error is within tol of the scale of u, or a limit is reached, and
// returns the checked solution on the last mesh. After ctx ends it finishes its round and checks that.
func (s *Solver) Solve(ctx context.Context, tol float64) (*Solution, error) {
	s.ctx, s.tol, s.limit = ctx, tol, ""
	if err := s.begin(); err != nil {
		return nil, err
	}
	solution, err := s.adapt()
	if errors.Is(err, errDiverged) && !s.continued {
		eq := s.Equation
		var reached float64
		if reached, err = s.continuation(); err != nil {
			return nil, err
		}
		if reached > 0 {
			return s.unsolved(eq, reached)
		}
		s.continued = true
		solution, err = s.adapt()
	}
	switch {
	case errors.Is(err, errSingular):
		return s.singular(), nil
	case errors.Is(err, errDiverged):
		return s.unsolved(s.Equation, 0)
	}
	return solution, err
}

// adapt is the adaptive loop: solve, estimate, mark and refine, until the indicators ask for nothing more.
// Then it checks the solution. If the check fails, it goes on with a stricter tolerance for the indicators.
func (s *Solver) adapt() (*Solution, error) {
	var stall hp.Stall
	for {
		st, err := s.solveAndEstimate()
		if err != nil {
			return nil, err
		}
		round := s.roundOf(st)
		if s.stopReason() == "" && (s.realign(st) || s.markAndRefine(st)) {
			if err := s.report(round); err != nil {
				return nil, err
			}
			continue
		}

		solution, err := s.check(st)
		if err != nil {
			return nil, err
		}
		s.latest = solution
		if err := s.report(round.checkedAs(solution)); err != nil {
			return nil, err
		}
		solution.Stop = s.afterCheck(st, &stall)
		if solution.Stop != "" {
			return solution, s.solveNearby(solution)
		}
	}
}

// solveAndEstimate solves on the present mesh, and sets the indicators of its cells.
func (s *Solver) solveAndEstimate() (*state, error) {
	started, workBefore := time.Now(), s.work
	s.rounds++
	if s.isWindow && s.isCrowded() {
		return nil, errCrowded
	}
	measuresNoise := s.rounds&(s.rounds-1) == 0 // in rounds 1, 2, 4, …, since it costs a right-hand side
	st, err := s.solve(0, measuresNoise)
	if err != nil {
		return nil, err
	}
	s.estimate(st)
	s.speed = max(s.speed, (s.work-workBefore)/time.Since(started).Seconds())
	return st, nil
}

// markAndRefine refines as a state's indicators ask, and notes the points at which that is in vain.
// It reports whether it did either.
func (s *Solver) markAndRefine(st *state) bool {
	marked := s.mark(st, s.attainableCellTol(st))
	refined := s.refine(st, marked)
	return s.noteStuckPoints(st) || refined
}

// afterCheck returns the reason to end after the latest check. Or else it tightens a
// tolerance of the indicators, refines for that, and returns "".
func (s *Solver) afterCheck(st *state, stall *hp.Stall) (stop string) {
	checked := s.latest
	switch {
	case checked.Relative() <= s.tol:
		return StopTolerance
	case s.stopReason() != "":
		return s.stopReason()
	case checked.isBeyondRefinement(s.tol * st.scale):
		return StopStalled
	case checked.Cause == UnknownGain:
		next, ok := hp.NextGainTol(s.gainTol)
		s.gainTol = next
		if !ok {
			return StopStalled
		}
		return ""
	case stall.After(checked.Relative()):
		return StopStalled
	}
	reached := min(s.strictness, st.worst()/(s.tol*st.scale))
	s.strictness = reached * hp.Tightening(checked.Relative(), s.tol)
	if !s.markAndRefine(st) {
		return cmp.Or(s.limit, StopStalled)
	}
	return ""
}

func (s *Solver) roundOf(st *state) Round {
	return Round{Params: len(st.u.cells), Indicator: st.worst() / st.scale, Function: s.function(st)}
}

// checkedAs returns the round with the solution that its check gave.
func (r Round) checkedAs(solution *Solution) Round {
	r.Checked, r.Params = solution, len(solution.Theta)
	r.Function = func() Function { return solution.Function }
	return r
}

func (s *Solver) report(round Round) error {
	if s.options.Progress == nil {
		return nil
	}
	return s.options.Progress(round)
}
