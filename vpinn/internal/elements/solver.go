package elements

import (
	"context"
	"errors"
	"time"

	"github.com/hpvpinn/hpvpinn/internal/num"
	"github.com/hpvpinn/hpvpinn/internal/sparse"
	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/supg"
	"github.com/hpvpinn/hpvpinn/trial"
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
	// Nearby holds equations whose shadows are wanted.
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
	degrees degrees
	mesh    *partition
	sparse  sparse.Solver
	alignment

	// strictness is the tolerance of the indicators over that of the error. It falls each time that a check fails.
	strictness float64
	// gainTol, if not zero, is a tolerance for the indicators of the gain.
	gainTol     float64
	rounds      int
	firstBudget *budget
	maxWork     float64
	isWindow    bool // of an evolution, which would rather have a shorter one than a crowded one
	latest      *Solution
	finer       *state           // of the latest check, if there are shadows,
	finerSpace  *trial.Piecewise // and its cells
	checking    time.Duration
	stuckPoints []mesh.Point // at which the cells have reached the limit of float64

	// Of a nonlinear equation:
	guess      equation.Func
	continued  bool
	lastSolved func() Function // by continuation
	holds      []*hold         // of the latest solution
	obstacle   *equation.Fault // the latest that Newton's method met

	// Of the present call of Solve:
	ctx   context.Context
	tol   float64
	limit string // that ended the refinement
	// speed is the most work per second of any round. The others spent theirs on searching the data.
	speed float64
}

// NewSolver returns a solver that has not begun.
func NewSolver(eq *equation.Equation, options Options) *Solver {
	s := &Solver{problem: newProblem(eq, options.Tau, options.Threads), options: options, strictness: 1, maxWork: maxWork, guess: eq.Background}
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
	for {
		solution, err := s.adapt()
		if errors.Is(err, errSingular) {
			return s.singular(), nil
		} else if !errors.Is(err, errDiverged) {
			return solution, err
		}
		eq, reached := s.Equation, 0.0
		if !s.continued {
			if reached, err = s.continuation(); err != nil {
				return nil, err
			}
		}
		if s.continued || reached > 0 {
			return s.unsolved(eq, reached)
		}
		s.continued = true
	}
}

// adapt is the loop of Solve: solve, estimate, mark and refine.
func (s *Solver) adapt() (*Solution, error) {
	var stall stall
	for {
		state, err := s.solveAndEstimate()
		if err != nil {
			return nil, err
		}
		round := s.roundOf(state)
		if s.stopReason() == "" && (s.followFronts(state) || s.align(state) || s.markAndRefine(state)) {
			if err := s.report(round); err != nil {
				return nil, err
			}
			continue
		}
		if round.Checked, err = s.check(state); err != nil {
			return nil, err
		}
		s.latest, round.Params, round.Function = round.Checked, len(round.Checked.Theta), func() Function { return round.Checked.Function }
		if err := s.report(round); err != nil {
			return nil, err
		}
		if s.latest.Stop = s.afterCheck(state, &stall); s.latest.Stop != "" {
			if s.servesNearby && num.Finite(s.latest.Error) {
				s.latest.Shadows, err = s.shadows(s.finer)
			}
			return s.latest, err
		}
	}
}

// markAndRefine refines as a state's indicators ask, or gives up the points at which that is in vain. It reports whether it did either.
func (s *Solver) markAndRefine(st *state) bool {
	const ofSingular = 0.01 // errors so far below one that cannot be removed are not worth a cell
	aim := s.cellTol(st)
	for i, c := range st.cells {
		if c.stuck != [2]bool{} && len(s.stuckPoints) > 0 && s.isExcluded(c.Corners(), st.singularities) {
			aim = max(aim, ofSingular*st.indicators[i].worst())
		}
	}
	refined := s.refine(st, aim)
	return s.noteSingularPoints(st) || refined
}

func (s *Solver) roundOf(st *state) Round {
	return Round{Params: len(st.u.cells), Indicator: st.worst() / st.scale, Function: s.function(st.system, st.u)}
}

// begin sets the degrees for the present tolerance and, at the first call, the first mesh.
func (s *Solver) begin() (err error) {
	start := s.options.Start
	switch {
	case s.mesh != nil:
	case s.options.Cells > 0 || s.divided > 0:
		start = nil
	case start != nil && misses(start.Tree().Atlas(), s.seams): // it is of a mesh with other regions
		start, s.options.Start = nil, nil
		s.followContours()
	case start != nil:
		if s.Equation, err = s.On(start.Tree().Atlas()); err == nil && s.followContours() {
			start = nil
		}
	default:
		s.followContours()
	}
	if err != nil {
		return err
	}
	s.degrees = degreesFor(s.Dim(), s.startCells(), s.options.Degree, s.tol)
	if s.mesh == nil {
		s.startMesh(start)
	}
	return nil
}

// startCells returns the number of cells before any is refined.
func (s *Solver) startCells() float64 {
	return float64(len(s.Atlas.Patches)) * num.Power(max(s.options.Cells, 1), s.Dim())
}

func (s *Solver) report(round Round) error {
	if s.options.Progress == nil {
		return nil
	}
	return s.options.Progress(round)
}

// stop returns the reason to refine no further, or "".
func (s *Solver) stopReason() string {
	switch {
	case s.ctx.Err() != nil:
		return stopOf(s.ctx)
	case s.options.Rounds > 0 && s.rounds >= s.options.Rounds:
		return StopRounds
	}
	return s.limit
}

// stopOf returns the reason to stop for a context that has ended.
func stopOf(ctx context.Context) string {
	if errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return StopTime
	}
	return StopCancelled
}

// aim returns the indicator, in the units of u, above which a cell is refined.
func (s *Solver) cellTol(st *state) float64 {
	const noise = 32 * epsilon // of an indicator, over the size of the unknown
	return max(s.strictness*s.tol*st.scale, noise*st.size)
}

// afterCheck returns the reason to end after the latest check. Or else it tightens the
// indicators' tolerance, and refines.
func (s *Solver) afterCheck(st *state, stall *stall) (stop string) {
	// The indicators are asked for this share of what the check misses by, within limits.
	const safety, leastCut, mostCut = 0.9, 0.6, 0.03
	const firstGainTol, leastGainTol = 1e-2, 1e-14
	checked := s.latest
	switch {
	case checked.Relative() <= s.tol:
		return StopTolerance
	case s.stopReason() != "":
		return s.stopReason()
	case checked.Cause == Rounding && checked.rounding > s.tol*st.scale/2 || checked.BelowFloats || !num.Finite(checked.Error):
		return StopStalled
	case checked.Cause == UnknownGain:
		if s.gainTol *= mostCut; s.gainTol == 0 {
			s.gainTol = firstGainTol
		}
		if s.gainTol < leastGainTol {
			return StopStalled
		}
		return ""
	case stall.after(checked.Relative()):
		return StopStalled
	}
	s.strictness = min(s.strictness, st.worst()/(s.tol*st.scale)) * min(max(safety*s.tol/checked.Relative(), mostCut), leastCut)
	if !s.markAndRefine(st) {
		if s.limit != "" {
			return s.limit
		}
		return StopStalled
	}
	return ""
}

// stall tells when checks stop improving: when several in a row fail to halve the best before them.
type stall struct {
	best float64
	idle int
}

func (t *stall) after(estimate float64) bool {
	const patience = 4
	if t.best == 0 || estimate < t.best/2 {
		t.best, t.idle = estimate, 0
		return false
	}
	t.idle++
	return t.idle >= patience
}
