package elements

import (
	"context"
	"errors"
	"math"
	"slices"
	"time"

	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/elements/stepsize"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/equation"
)

// planes is the marcher of one axis. Each window is a steady problem in the plane of x and t,
// so its cells follow a moving layer as they do an oblique one.
type planes struct {
	eq      *equation.Equation
	options Options // of each window's Solver
	length  float64 // of the next window
	work    float64
	bands   bands

	// u at the start of the next window: in the result, and in its companion of another degree, which
	// is nil until they differ.
	start, companionStart equation.Func
	marks                 []float64 // the middles of the cells that start comes from
	sharedError           float64   // the errors so far that both have, and that their difference does not show
	inherited             float64   // see MarchOptions.inherited

	nearby       []*equation.Equation
	nearbyStarts []equation.Func
}

func newPlanes(eq *equation.Equation, options MarchOptions) *planes {
	m := &planes{
		eq: eq, options: options.Options, length: eq.Given.Time.Len(), start: eq.Given.Initial,
		inherited: options.inherited(), nearby: options.Nearby,
	}
	m.options.Rounds = 0 // it counts windows
	for _, nearby := range m.nearby {
		m.nearbyStarts = append(m.nearbyStarts, nearby.Given.Initial)
	}
	if from := options.From; from != nil {
		start, marks := from.last().Plane.atEnd()
		m.start, m.marks = start, marks
		m.companionStart = func(x, y float64) float64 { return start(x, y) + seededShare*from.Error }
		m.length = from.last().Time.Len()
	}
	return m
}

func (m *planes) spent() float64 { return m.work }

func (m *planes) narrowestBand() float64 { return m.bands.narrowest }

func (m *planes) advance(ctx context.Context, from, tol, scale float64) (*Evolution, error) {
	const (
		shorter      = 0.3 // the factor on a window that fails
		fewestFloats = 1e4 // of the time, in a window
		mostCostly   = 3   // windows in a row that reach a limit of size or work; the last is taken as it is
	)
	whole, costly := m.eq.Given.Time, 0
	var obstacle *equation.Fault
	for m.length > stepsize.ShortestShare*whole.Len() && m.length > fewestFloats*whole.Spacing() {
		window := WindowTo(from, m.length, m.nextDirichletStart(from))
		s, err := m.newSolver(window, scale)
		if err != nil {
			return nil, err
		}
		solution, err := s.Solve(ctx, tol)
		m.work += s.work
		m.length = shorter * window.Len()
		obstacle = s.obstacle
		if errors.Is(err, errCrowded) {
			continue
		}
		if err != nil {
			return nil, err
		}
		switch judgeWindow(solution, s.IsLinear, solution == s.latest) {
		case windowCutShort:
			return &Evolution{Stop: solution.Stop}, nil
		case windowIllPosed:
			return &Evolution{Stop: StopStalled, Why: solution.Why}, nil
		case windowTooLong:
			continue
		case windowCostly:
			costly++
			if costly < mostCostly {
				continue
			}
		}
		if math.IsInf(solution.Error, 1) {
			break
		}
		e, err := m.accept(s, solution, window)
		if errors.Is(err, errDiverged) || errors.Is(err, errSingular) {
			continue
		}
		m.length = stepsize.NextPlane(window.Len(), s.lateCells())
		return e, err
	}
	return blownUp(from, obstacle), nil
}

// newSolver returns the solver of a window, in which u has at least some scale.
func (m *planes) newSolver(window mesh.Interval, scale float64) (*Solver, error) {
	eq, err := m.eq.SpaceTime(window, m.start, m.marks)
	if err != nil {
		return nil, err
	}
	options := m.options
	options.Nearby = make([]*equation.Equation, len(m.nearby))
	for i, nearby := range m.nearby { // each starts from its own past
		if options.Nearby[i], err = nearby.SpaceTime(window, m.nearbyStarts[i], nil); err != nil {
			return nil, err
		}
	}
	s := NewSolver(eq, options)
	s.isWindow = true
	s.leastScale = scale
	s.bands = &m.bands
	s.continued = !eq.FlowUsesU() // a shorter window is a surer help than continuation, except for a shock
	return s, nil
}

// windowOutcome says what to do with the solution of a window.
type windowOutcome int

const (
	windowSolved   windowOutcome = iota // as well as it can be
	windowTooLong                       // a shorter one may do better
	windowCostly                        // it reached a limit of size or work
	windowCutShort                      // the time ran out before it had a useful solution
	windowIllPosed                      // its check found that it solves no problem
)

// judgeWindow returns the outcome of a solution. isChecked says that it comes from a check, and
// not from a failure of Newton's method.
func judgeWindow(solution *Solution, isLinear, isChecked bool) windowOutcome {
	const (
		largeGain = 1e6 // above it, a shorter window has far less rounding
		usable    = 100 // the scale of u over the error, for a nonlinear solution to go on from
	)
	isFinished := solution.Stop == StopTolerance
	switch {
	case solution.CutShort() && !(solution.Error < solution.scale()):
		return windowCutShort
	case solution.hidesGrowth, solution.Gain > largeGain && !isFinished && solution.Cause != Resolution:
		return windowTooLong
	case solution.Cause == Unsolved && isChecked:
		return windowIllPosed
	case !math.IsInf(solution.Error, 1) && (isFinished || solution.CutShort()):
		return windowSolved
	case solution.Stop == StopSize || solution.Stop == StopWork:
		return windowCostly
	case !isLinear && !(solution.Error < solution.scale()/usable):
		return windowTooLong
	}
	return windowSolved
}

// nextDirichletStart returns the first time after another at which Dirichlet data takes over from another condition, or
// the end. u may jump there, which only the start of a window can tell.
func (m *planes) nextDirichletStart(after float64) float64 {
	whole := m.eq.Given.Time
	next := whole.Max
	for _, pieces := range m.eq.Sides[:2] {
		for i := 1; i < len(pieces); i++ {
			t := pieces[i].Span.Min / m.eq.Stretch
			if pieces[i].IsFixed() && !pieces[i-1].IsFixed() && t > after+stepsize.ShortestShare*whole.Len() {
				next = min(next, t)
			}
		}
	}
	return next
}

// errCrowded says that a window has so many cells that shorter ones would be quicker.
var errCrowded = errors.New("elements: the window is too long")

// isCrowded reports whether that is so.
func (s *Solver) isCrowded() bool {
	const crowded = 400                 // late cells
	mayBe := s.mesh.Nodes() > 2*crowded // a tree has about two nodes for each cell, and those are counted already
	return mayBe && s.lateCells() > crowded
}

// lateCells counts the cells that begin after the early part of a window. The others follow from
// its start, however short it is.
func (s *Solver) lateCells() (count int) {
	const earlyShare = 0.1
	isEarly := func(x mesh.Point) bool { return s.Domain[1].Ref(x[1]) < 2*earlyShare-1 }
	for _, c := range s.mesh.Cells() {
		if corners := c.Corners(); !slices.ContainsFunc(corners[:], isEarly) {
			count++
		}
	}
	return count
}

// accept takes a window's solution, carries the companion through it, and makes their ends the next starts.
func (m *planes) accept(s *Solver, solution *Solution, window mesh.Interval) (*Evolution, error) {
	started, stretch := time.Now(), s.Stretch
	own := Window{Time: window, Plane: &solution.Function, Stretch: stretch}
	e := &Evolution{Range: solution.Range, Degree: slices.Max(solution.Space.Degrees()), Indicator: solution.Indicator}
	e.growth = solution.growth
	for _, point := range solution.Singularities {
		e.Excluded = append(e.Excluded, Neighbourhood{mesh.Point{point.At[0]}, point.At[1] / stretch, s.radius, s.radius / stretch})
	}
	worst, at := solution.Error, solution.At
	if isOnlyWindow := m.companionStart == nil && window.Max >= m.eq.Given.Time.Max; !isOnlyWindow {
		companion, err := m.solveCompanion(s, window)
		if err != nil {
			return nil, err
		}
		if distance, where := companion.distanceFrom(solution, s.options.Degree > 0); !(distance <= worst) {
			worst, at = distance, where
		}
		if m.options.Report != nil {
			if solution.other, err = s.quantityField(companion); err != nil {
				return nil, err
			}
		}
		companion.perturb(solution)
		m.companionStart, _ = s.function(companion)().atEnd()
	}
	e.Error = worst + m.sharedError
	e.At, e.T = mesh.Point{at[0]}, at[1]/stretch
	if solution.Cause != Resolution {
		m.sharedError += solution.Error
	}
	if m.options.Report != nil {
		e.Rows = m.quantities(solution, window, e.Error)
	}
	m.start, m.marks = solution.atEnd()
	for i := range solution.Nearby {
		own.Nearby = append(own.Nearby, Window{Time: window, Plane: &solution.Nearby[i], Stretch: stretch})
		m.nearbyStarts[i], _ = solution.Nearby[i].atEnd()
	}
	e.Windows = []Window{own}
	e.Checking = solution.Checking + time.Since(started)
	return e, nil
}

// solveCompanion solves a window from the companion's start, on the solver's cells and with the
// degrees that the result does not have.
func (m *planes) solveCompanion(s *Solver, window mesh.Interval) (*state, error) {
	if m.companionStart != nil {
		eq, err := m.eq.SpaceTime(window, m.companionStart, nil)
		if err != nil {
			return nil, err
		}
		if eq, err = eq.On(s.Atlas); err != nil {
			return nil, err
		}
		s.Equation = eq.About(s.Background)
		for _, c := range s.mesh.cells {
			if c != nil && (!s.IsLinear || touchesBoundary(c.Cell)) { // the others do not depend on the start
				clear(c.elements[:])
			}
		}
	}
	extra := 0
	if m.options.Degree > 0 {
		extra = checkDegrees
	}
	before := s.work
	st, err := s.solve(extra, false)
	m.work += s.work - before
	return st, err
}

// distanceFrom returns the largest distance of a state from a solution on the same cells, outside its discs, and the
// place of that. isHigher says that the state has the higher degrees.
func (st *state) distanceFrom(solution *Solution, isHigher bool) (distance float64, at mesh.Point) {
	var s scratch
	for i, leaf := range solution.Space.Tree().Leaves() {
		if st.isExcluded(st.cells[i].Corners(), solution.Singularities) {
			continue
		}
		lower, higher := st.elements[i].view(st.cellOf(st.u, i)), solution.Space.Coefficients(solution.Theta, leaf)
		if isHigher {
			lower, higher = higher, lower
		}
		s.reset()
		if d, where := compare(st.cells[i].Cell, higher, lower, &s); !(d <= distance) {
			distance, at = d, where
		}
	}
	return distance, at
}

// atEnd returns the values of a window's function at the end of the window, and the middles of its cells there.
func (f Function) atEnd() (u equation.Func, marks []float64) {
	tree, end := f.Space.Tree(), f.Domain[1].Max
	for c, side := range mesh.BoundarySides(tree.Cells()) {
		if x, normal := c.OnSide(side, c.Box[1-side.Axis()].Mid()); normal[1] > 0.5 { // it is (0, 1) there
			marks = append(marks, x[0])
		}
	}
	slices.Sort(marks)
	return func(x, _ float64) float64 {
		leaf, s := tree.Find(mesh.Point{x, end})
		return f.Offset + interpolate(f.Space.Coefficients(f.Theta, leaf), tree.Cell(leaf).Ref(s))
	}, marks
}
