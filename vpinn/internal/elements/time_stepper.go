package elements

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"github.com/hpvpinn/hpvpinn/internal/sparse"
	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/equation"
)

// stepper is the marcher of two axes. Each window is one step of Radau collocation, on a mesh that is
// refined for it and coarsened after it. The cells hold the states of both solutions between the steps.
type stepper struct {
	*Solver
	from   *Evolution
	second sparse.Solver // of the solution with the higher degrees
	length float64       // of the next step
	grows  bool          // the step before had cells in which u may grow fast
	start  mesh.Interval // the range of the initial data
	ideal  float64       // the length that would have suited the step before

	// The latest instant at which the data may have been switched. If u is rough there,
	// the errors count less and less toward it, from the end of its grace.
	event     float64
	isRough   bool
	atEvent   *partition
	unseen    float64 // the error from data that the cells do not resolve, which both solutions share
	unsolved  float64 // the same from what the steps' equations are solved to
	carried   float64
	regrets   map[cellKey]regret
	accepted  int
	crossings int // of a jump in u, by a step whose equations have no solution
}

// GraceShare is the share of the time after a rough start or switch that the estimate leaves out.
const GraceShare = 1e-3

func newStepper(eq *equation.Equation, options MarchOptions) *stepper {
	own := options.Options
	own.Rounds, own.Start = 0, nil
	m := &stepper{Solver: NewSolver(eq, own), from: options.From, carried: options.carried(), start: rangeOf(nil), regrets: map[cellKey]regret{}}
	m.maxWork, m.speed = math.Inf(1), math.Inf(1)
	return m
}

func (m *stepper) spent() float64 { return m.work }

func (m *stepper) narrowestBand() float64 { return m.bands.narrowest }

// shortest returns the length of a step from which a solution is taken not to go on.
func (m *stepper) shortest() float64 {
	const floats, ofTol = 100, 1e-3 // a step across a jump errs in proportion to its length
	return max(min(shortestWindow, ofTol*m.tol)*m.Given.Time.Len(), floats*m.Given.Time.Spacing())
}

// nearlyShortest returns the length below which a step cannot be shortened much, so that its errors are carried instead.
func (m *stepper) nearlyShortest() float64 { return 10 * m.shortest() }

func (m *stepper) grace() float64 { return GraceShare * m.Given.Time.Len() }

func (m *stepper) advance(ctx context.Context, from, tol, scale float64) (*Evolution, error) {
	m.ctx, m.tol, m.leastScale, m.limit = ctx, tol, max(m.leastScale, scale), ""
	if err := m.prepare(from); err != nil {
		return nil, err
	}
	for m.length > m.shortest() {
		if ctx.Err() != nil && m.accepted > 0 {
			return &Evolution{Stop: stopOf(ctx)}, nil
		}
		e, err := m.try(m.window(from))
		if e != nil || err != nil {
			return e, err
		}
		const firstInGrace = 0.01 // of the grace
		if !m.isRough && m.seemsRough(from) {
			if m.event != from { // a switch that was not announced
				m.event, m.atEvent = from, m.mesh
			}
			m.isRough, m.mesh, m.length = true, m.atEvent.clone(), firstInGrace*m.grace()
		}
	}
	return blownUp(from, m.obstacle), nil
}

// seemsRough reports whether the steps from a time have had to shrink so far that no step will do. Beside
// a jump the cells shrink with them. A u that is smooth and only quick has steps much shorter before that is taken so.
func (m *stepper) seemsRough(from float64) bool {
	const beside, otherwise, moreNodes = 1e-3, 1e-6, 40 // of the grace, twice; than at the event
	if m.event != from && !m.UsesT && !m.HasChoices() {
		return false
	}
	return m.length < max(otherwise*m.grace(), m.nearlyShortest()) || m.length < beside*m.grace() && m.mesh.Nodes() > m.atEvent.Nodes()+moreNodes
}

// window returns the next one to try. It stops at each instant, and at the end of a grace.
func (m *stepper) window(from float64) mesh.Interval {
	const fewestSteps = 6
	end := m.Given.NextInstant(from)
	if m.isRough && from < m.event+m.grace() {
		end = min(end, m.event+m.grace())
	}
	return WindowTo(from, min(m.length, m.Given.Time.Len()/fewestSteps), end)
}

// weights returns the shares of a window's errors, in time and in a cell that diffusion crosses in a given time, that are
// felt after the grace. The method keeps the low moments of an error at zero, so that diffusion wipes it out fast.
func (m *stepper) weights(window mesh.Interval, crossing float64) (inTime, inSpace float64) {
	const (
		early  = 2.5 // the errors count in full from the grace over this
		ofCell = 0.2 // the square of the width of a cell's error, over that of the cell
	)
	if !m.isRough {
		return 1, 1
	}
	age := early * (window.Max - m.event)
	return math.Pow(min(age/m.grace(), 1), 3), math.Pow(min(max(age, ofCell*crossing)/m.grace(), 1), 2)
}

// weigh turns the indicator of a cell into what the aim is for. noise is the share of the aim that rounding may cause.
func (m *stepper) weigh(in *indicator, e *element, window mesh.Interval, noise float64) {
	const ofAim = 0.25 // the share of the errors in space
	h := e.cell.Lengths()
	_, weight := m.weights(window, min(h[0]*h[0]/e.diffusion[0], h[1]*h[1]/e.diffusion[1]))
	in.scale(weight / max(ofAim, noise))
	for _, side := range e.cell.Box.Sides() {
		in.layers[side] = in.layers[side] && m.holdsLayer(e.cell, side)
	}
}

// try solves a window. If that is not accurate, it shortens the step or refines the mesh, and returns nil.
func (m *stepper) try(window mesh.Interval) (*Evolution, error) {
	const (
		safety, shortest   = 0.8, 0.2 // factors on a step
		longest, farOff    = 2.5, 30  // the same; an error in time, over the aim, that spoils the indicators in space
		ofMissed           = 0.01     // of the aim
		roundings          = 256      // in the coefficients of u, after many short steps
		leastJump, ofTried = 0.1, 0.3 // of the tolerance; of the scale of u
	)
	m.rounds++
	m.length = window.Len()
	steers, err := m.solveStep(window, 0, nil)
	var middle, end *state
	if err == nil {
		middle, err = steers.examined(timeStages/2-1, leastJump*m.tol*m.leastScale, m.singularPoints)
	}
	if err == nil {
		end, err = steers.examined(timeStages-1, leastJump*m.tol*m.leastScale, m.singularPoints)
	}
	if err != nil {
		return nil, m.shorten(err)
	}
	if m.grows = steers.mayGrow(); m.grows && steers.dampsGrowth(steers.resolvent(steers.one()), nil, window.Len()) {
		m.length /= 3
		return nil, nil
	}
	values := union(steers.startValues, union(middle.values, end.values))
	end.scale, end.size = cmp.Or(max(spanScale(values), m.leastScale), end.scale), max(end.size, middle.size)
	// A step that is too long still shows how large u becomes. No shorter one could be accurate beside a u that grows from zero.
	m.leastScale = max(m.leastScale, ofTried*spanScale(values))
	aim := max(m.cellTol(end), math.SmallestNonzeroFloat64)
	noise := roundings * epsilon * end.size * m.bands.magnification / aim // a band magnifies it, and no cell removes it
	for i := range end.indicators {
		if middle.indicators[i].worst() > end.indicators[i].worst() {
			end.indicators[i] = middle.indicators[i]
		}
		m.weigh(&end.indicators[i], end.elements[i], window, noise)
	}
	weight, _ := m.weights(window, 0)
	excess := weight * steers.timeError(end.singularities) / aim
	factor := min(max(safety*math.Pow(excess, -1.0/timeStages), shortest), longest)
	if isRefined := excess < farOff && m.ctx.Err() == nil && m.markAndRefine(end); excess > 1 || isRefined {
		if excess > 1 {
			m.length *= factor
		}
		return nil, nil
	}
	// Both solutions share this error, so it must be a trifle. That of a singularity in time stays, and is carried.
	missed := steers.missed(end.scale)
	if missed > ofMissed*aim && m.length > m.nearlyShortest() {
		m.length = max(m.length/3, 3*m.shortest())
		return nil, nil
	} else if missed > ofMissed*aim {
		m.unseen += missed
	}
	checks, err := m.solveStep(window, checkDegrees, steers)
	if err == nil && weight*checks.timeError(end.singularities) > farOff*aim { // its stages have met something that the first ones missed
		m.length /= 3
		return nil, nil
	}
	var e *Evolution
	if err == nil {
		stalled := max(steers.stalled, checks.stalled)
		if m.unseen += stalled; stalled > 0 && window.Len() < m.nearlyShortest() {
			m.crossings++
		}
		e, err = m.checkStep(steers, checks, end)
	}
	if err != nil {
		return nil, m.shorten(err)
	}
	// Steps that have had to shrink are taken to go on so.
	ideal, trend := m.length*factor, 1.0
	if m.ideal > 0 && factor < longest {
		trend = min(max(ideal/m.ideal, 0.5), 1)
	}
	m.length, m.ideal = trend*ideal, ideal
	m.accepted, e.scale = m.accepted+1, m.leastScale
	m.keep(steers, checks)
	m.coarsen(aim)
	return e, nil
}

// holdsLayer reports whether a layer can stay on a side of a cell: that of a patch, or a break in the data. Any other only passes.
func (m *stepper) holdsLayer(c mesh.Cell, side mesh.Side) bool {
	wall := c.Box.Wall(side)
	return wall == c.Patch.Box.Wall(side) || slices.Contains(m.mesh.breaks[line{c.Index, side.Axis()}], wall)
}

// shorten answers a step that could not be solved. It returns the error if no shorter one would help.
func (m *stepper) shorten(err error) error {
	if _, isFault := errors.AsType[*equation.Fault](err); isFault && !m.IsLinear {
		err = m.diverged(err)
	}
	if errors.Is(err, errDiverged) || errors.Is(err, errSingular) {
		m.length /= 3
		return nil
	}
	return err
}

// solveStep solves a window with the degrees raised by extra. The elements stay
// while the step's length, and the tangent, are near those that they were made for.
func (m *stepper) solveStep(window mesh.Interval, extra int, known *step) (*step, error) {
	const nearTangent = 0.03 // of the scale of u
	solver := &m.second
	if extra == 0 {
		shift := radaus[0]().shift() / window.Len()
		if solver = &m.sparse; m.OperatorUsesT || !m.isNear(shift) {
			m.mesh.dropElements()
		} else {
			shift = m.Shift
		}
		m.Equation, m.relineariseAbove = m.At(window.Mid()), nearTangent*m.leastScale
		m.Shift = shift
	}
	y, err := m.newSystem(m.mesh, extra, solver)
	if err != nil {
		return nil, err
	}
	st := y.newStep(window, extra, extra/checkDegrees)
	now := &state{system: y, u: st.start}
	now.measure()
	st.startValues = now.values
	follows := known != nil && !st.hasFixedOperator() // otherwise a still start has the fewest independent defects
	if follows {
		st.follow(known)
	}
	return st, cmp.Or(st.solve(m.accuracy(window, now), !follows), st.checkPoles())
}

// accuracy returns that to which a step from a state is solved. Its corrections may stall at rounding.
// They also cycle where u meets a jump of a term, which a few of the shortest steps may thus cross.
func (m *stepper) accuracy(window mesh.Interval, from *state) accuracy {
	const (
		rounding, magnified  = 4 * epsilon, 100 // in the coefficients; from there to the values
		ofAim, mostCrossings = 0.3, 20
	)
	goal := accuracy{share: m.algebraicShare(window) * m.tol, scale: max(spanScale(from.values), m.leastScale), rounding: rounding * (from.size + math.Abs(m.offset))}
	if goal.stall = magnified * goal.rounding; window.Len() < m.nearlyShortest() && m.crossings < mostCrossings {
		goal.stall = max(goal.stall, ofAim*m.tol*goal.scale)
	}
	return goal
}

// isNear reports whether the elements can serve for a shift. A larger one than that could hide a growing mode from dampsGrowth.
func (m *stepper) isNear(shift float64) bool {
	const usual, ifGrowing = 2.5, 1.3 // factors
	return shift < usual*m.Shift && m.Shift < usual*shift && (!m.grows || m.Shift < ifGrowing*shift)
}

// algebraicShare returns the share of the aim to which a step's equations are solved. Both solutions may
// make the same error there, and it adds up over the steps, so short ones get less. Nor does a grace forgive it.
func (m *stepper) algebraicShare(window mesh.Interval) float64 {
	const ofAim, usualSteps, least = 0.003, 50, 0.01
	return ofAim * min(max(usualSteps*window.Len()/m.Given.Time.Len(), least), 1)
}

// keep makes the ends of two steps the cells' states.
func (m *stepper) keep(steers, checks *step) {
	for which, st := range []*step{steers, checks} {
		for i, end := range st.ends() {
			st.cells[i].states[which] = end
		}
		if which == 0 && m.grows { // both solutions may round u − offset to the same u, which then cannot grow
			for _, c := range st.cells {
				c.states[0].coefficients.Data[0] += 2 * epsilon * math.Abs(m.offset)
			}
		}
		if which == 0 && !m.IsLinear {
			m.adopt(st.system, st.stage(len(st.nodes)-1))
		}
	}
}
