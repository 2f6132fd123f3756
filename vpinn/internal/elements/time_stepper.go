package elements

import (
	"cmp"
	"context"
	"errors"
	"math"

	"github.com/hpvpinn/hpvpinn/internal/sparse"
	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/elements/stepsize"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/equation"
)

// stepper is the marcher of two axes. Each window is one step of Radau collocation, on a mesh that is refined for it
// and coarsened after it. Each step is solved twice: with the mesh's degrees, low, which steers the
// step and the mesh, and then with those of the check, high. The cells hold the ends of both between the steps.
type stepper struct {
	solver     *Solver       // has the equation and the mesh, and refines that
	highSparse sparse.Solver // the Solver's own serves the low solution
	from       *Evolution    // to go on from, or nil
	initial    mesh.Interval // the range of the initial data
	projection *Solution     // of that data on the first mesh, until the first step is taken
	isUnstable bool          // see MarchOptions.isUnstable

	length    float64 // of the next step
	predictor stepsize.Predictor
	accepted  int  // steps
	growsFast bool // the latest step had cells in which u may grow fast
	joins     map[cellKey]joinRecord

	// layer follows the latest instant at which the data may have been switched. It applies only if hasLayer
	// says that u proved rough there. The steps then begin again, from the mesh of that instant.
	layer     stepsize.InitialLayer
	hasLayer  bool
	layerMesh *partition

	// The errors so far that both solutions have, and that their difference does not show:
	sharedError    float64 // from data that the cells or the stages do not resolve, and from stalled corrections
	algebraicError float64 // at most, from the tolerance of the steps' equations; it is counted only for the quantities
	inherited      float64 // see MarchOptions.inherited
	jumpsCrossed   int     // steps that crossed a jump of a term in u, where their equations have no solution
}

func newStepper(eq *equation.Equation, options MarchOptions) *stepper {
	own := options.Options
	own.Rounds, own.Start = 0, nil
	s := NewSolver(eq, own)
	s.maxWork, s.speed = math.Inf(1), math.Inf(1) // the march keeps the limits on work and time
	return &stepper{
		solver: s, from: options.From, inherited: options.inherited(), isUnstable: options.isUnstable,
		initial: rangeOf(nil), joins: map[cellKey]joinRecord{},
	}
}

func (m *stepper) spent() float64 { return m.solver.work }

func (m *stepper) narrowestBand() float64 { return m.solver.bands.narrowest }

// time returns the whole time of the problem.
func (m *stepper) time() mesh.Interval { return m.solver.Given.Time }

// shorter is the divisor of a step that fails in a way that does not tell how much too long it is.
const shorter = 3

// shortest returns the length of a step below which a solution is taken not to go on.
func (m *stepper) shortest() float64 {
	return stepsize.Shortest(m.time().Len(), m.time().Spacing(), m.solver.tol)
}

// nearlyShortest returns the length below which a step cannot be shortened much, so that its errors are counted instead.
func (m *stepper) nearlyShortest() float64 { return 10 * m.shortest() }

func (m *stepper) advance(ctx context.Context, from, tol, scale float64) (*Evolution, error) {
	s := m.solver
	s.ctx, s.tol, s.limit = ctx, tol, ""
	s.leastScale = max(s.leastScale, scale)
	if err := m.prepare(from); err != nil {
		return nil, err
	}
	for m.length > m.shortest() {
		if ctx.Err() != nil && m.accepted > 0 {
			return &Evolution{Stop: stopOf(ctx)}, nil
		}
		e, err := m.try(m.window(from))
		switch {
		case err == nil && e != nil:
			return e, nil
		case err == nil: // it has shortened the step or refined the mesh
		case m.isStepFailure(err):
			s.noteObstacle(err)
			m.length /= shorter
		default:
			return nil, err
		}
		if !m.hasLayer && m.needsLayer(from) {
			m.beginLayer(from)
		}
	}
	return blownUp(from, s.obstacle), nil
}

// isStepFailure reports whether a shorter step may avoid an error. A fault in the data of a linear equation stays.
func (m *stepper) isStepFailure(err error) bool {
	_, isFault := errors.AsType[*equation.Fault](err)
	return isFault && !m.solver.IsLinear || errors.Is(err, errDiverged) || errors.Is(err, errSingular)
}

// window returns the next one to try. It stops at each instant, and at the end of an initial layer.
func (m *stepper) window(from float64) mesh.Interval {
	const fewestSteps = 6 // so that the data is sampled all through the time
	end := m.solver.Given.NextInstant(from)
	if m.hasLayer && from < m.layer.End() {
		end = min(end, m.layer.End())
	}
	return WindowTo(from, min(m.length, m.time().Len()/fewestSteps), end)
}

// try solves a window, and returns it if it is accurate. Otherwise it shortens the step or
// refines the mesh, and returns nil.
func (m *stepper) try(window mesh.Interval) (*Evolution, error) {
	const farOff = 30 // an excess of the error in time that spoils the indicators in space
	s := m.solver
	s.rounds++
	m.length = window.Len()

	low, err := m.solveLow(window)
	if err != nil {
		return nil, err
	}
	middle, end, err := m.estimate(low)
	if err != nil {
		return nil, err
	}
	m.growsFast = low.growsFast()
	if m.growsFast && low.dampsGrowth(low.resolvent(low.one()), nil, window.Len()) {
		m.length /= shorter
		return nil, nil
	}

	allowed := m.summarise(low, middle, end)
	excess := m.timeError(low, end) / allowed
	factor := stepsize.Factor(excess, timeStages)
	refined := excess < farOff && s.ctx.Err() == nil && s.markAndRefine(end)
	if excess > 1 {
		m.length *= factor
	}
	if excess > 1 || refined || m.shortenForMissedData(low, end.scale, allowed) {
		return nil, nil
	}

	high, err := m.solveHigh(low)
	if err != nil {
		return nil, err
	}
	if m.timeError(high, end) > farOff*allowed { // its stages have met something that the first ones missed
		m.length /= shorter
		return nil, nil
	}
	e, err := m.check(low, high, end)
	if err != nil {
		return nil, err
	}
	e.scale = s.leastScale
	e.growth = low.fastestGrowth() * window.Len()
	m.length = m.predictor.Next(m.length, factor)
	m.accepted++
	m.keep(low, high)
	m.coarsen(allowed)
	return e, nil
}

// estimate returns the states at the middle and the end of a step, with their indicators in space.
func (m *stepper) estimate(st *step) (middle, end *state, err error) {
	if middle, err = m.estimateStage(st, timeStages/2-1); err != nil {
		return nil, nil, err
	}
	end, err = m.estimateStage(st, timeStages-1)
	return middle, end, err
}

func (m *stepper) estimateStage(st *step, stage int) (*state, error) {
	s := m.solver
	at, err := st.stageState(stage)
	if err != nil {
		return nil, err
	}
	at.singularities = append(at.dataJumps(at.elements, leastJump*s.tol*s.leastScale), s.powerSingularities(at)...)
	at.indicators = at.system.indicators(at.u, true, at.singularities)
	return at, nil
}

// summarise makes the state at the end of a step stand for the whole step, in its scale and in its indicators.
// It returns the error that the step is allowed, with which those indicators are to be compared.
func (m *stepper) summarise(st *step, middle, end *state) (allowed float64) {
	const (
		ofTried   = 0.3  // of the range of u in a step that may yet be rejected
		inSpace   = 0.25 // the share of the allowed error for the cells
		roundings = 256  // in the coefficients of u, after many short steps
	)
	s := m.solver
	span := spanScale(union(st.startValues, union(middle.values, end.values)))
	end.scale = cmp.Or(max(span, s.leastScale), end.scale)
	end.size = max(end.size, middle.size)
	// A step that is too long still shows how large u becomes. No shorter one could be accurate
	// beside a u that grows from zero.
	s.leastScale = max(s.leastScale, ofTried*span)
	allowed = max(s.cellTol(end), math.SmallestNonzeroFloat64)
	noise := roundings * epsilon * end.size * s.bands.magnification / allowed // a band magnifies it, and no cell removes it
	for i, e := range end.elements {
		in := &end.indicators[i]
		if middle.indicators[i].worst() > in.worst() {
			*in = middle.indicators[i]
		}
		in.scale(m.spaceWeight(st.window, e) / max(inSpace, noise))
		for _, side := range e.cell.Box.Sides() {
			in.layers[side] = in.layers[side] && s.mesh.canKeepLayer(e.cell, side)
		}
	}
	return allowed
}

// canKeepLayer reports whether a layer can stay on a side of a cell: that of a patch, or a break
// in the data. Any other only passes.
func (m *partition) canKeepLayer(c mesh.Cell, side mesh.Side) bool {
	wall := c.Box.Wall(side)
	return wall == c.Patch.Box.Wall(side) || m.isBreak(c, side.Axis(), wall)
}

// shortenForMissedData shortens a step whose stages miss some of the data, and reports whether it
// did. Both solutions share that error, so it must be negligible. That of a singularity in time
// stays however short the step is, and is counted.
func (m *stepper) shortenForMissedData(st *step, scale, allowed float64) bool {
	const negligible = 0.01 // of the allowed error
	var missed float64
	missed, st.aliased = st.searchData(scale)
	switch {
	case !(missed > negligible*allowed):
		return false
	case m.length > m.nearlyShortest():
		m.length = max(m.length/shorter, shorter*m.shortest())
		return true
	}
	m.sharedError += missed
	return false
}

// keep makes the ends of two steps the cells' states.
func (m *stepper) keep(low, high *step) {
	s := m.solver
	for i, end := range low.ends() {
		low.cells[i].states[lowState] = end
	}
	if !s.IsLinear {
		s.adopt(low.system, low.end())
	}
	for i, end := range high.ends() {
		high.cells[i].states[highState] = end
	}
	if low.mayMagnify() {
		m.perturb(low, high)
	}
	m.projection = nil
}
