package elements

import (
	"context"
	"errors"
	"math"
	"slices"
	"time"

	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/equation"
)

// planes is the marcher of one axis. Each window is a steady problem in the plane of x and t,
// so its cells follow a moving layer as they do an oblique one.
type planes struct {
	eq      *equation.Equation
	options Options
	length  float64 // of the next window
	work    float64
	bands   bands

	// u at the start of the next window: in the result and in its companion of another degree.
	main, companion equation.Func
	marks           []float64 // the middles of the cells that it comes from
	unseen          float64   // the errors so far that both share
	carried         float64

	shadowed   []*equation.Equation
	shadowEnds []equation.Func // u at the start of the next window, in each shadow
}

// errCrowded says that a window has so many cells that shorter ones would be quicker.
var errCrowded = errors.New("elements: the window is too long")

// The cells that count toward that are those that begin after a share of the window: the others
// follow from its start, however short it is.
const earlyShare, crowdedCells, wantedCells = 0.1, 400, 150

func newPlanes(eq *equation.Equation, options MarchOptions) *planes {
	m := &planes{eq: eq, options: options.Options, length: eq.Given.Time.Len(), main: eq.Given.Initial}
	m.options.Rounds, m.shadowed, m.carried = 0, options.Nearby, options.carried()
	for _, nearby := range m.shadowed {
		m.shadowEnds = append(m.shadowEnds, nearby.Given.Initial)
	}
	if from := options.From; from != nil {
		last := from.Windows[len(from.Windows)-1]
		m.length = last.Time.Len()
		m.main, m.marks = last.Plane.atEnd()
		main := m.main
		m.companion = func(x, y float64) float64 { return main(x, y) + seededShare*from.Error }
	}
	return m
}

func (m *planes) spent() float64 { return m.work }

func (m *planes) narrowestBand() float64 { return m.bands.narrowest }

func (m *planes) advance(ctx context.Context, from, tol, scale float64) (*Evolution, error) {
	const shorter, mostCostly = 0.3, 3 // factor; failures at a limit of size or work
	const mostGain = 1e6               // above which a shorter window has far less rounding
	whole, costly := m.eq.Given.Time, 0
	var obstacle *equation.Fault
	for m.length > shortestWindow*whole.Len() && m.length > 1e4*whole.Spacing() {
		window := WindowTo(from, m.length, m.nextFixing(from))
		eq, err := m.eq.SpaceTime(window, m.main, m.marks)
		if err == nil {
			m.options.Nearby, err = m.nearby(window)
		}
		if err != nil {
			return nil, err
		}
		s := NewSolver(eq, m.options)
		s.leastScale, s.isWindow, s.bands = scale, true, &m.bands
		s.continued = !eq.FlowUsesU() // a shorter window is the surer help, except for a shock
		solution, err := s.Solve(ctx, tol)
		m.work, m.length, obstacle = m.work+s.work, shorter*window.Len(), s.obstacle
		switch {
		case errors.Is(err, errCrowded):
			continue
		case err != nil:
			return nil, err
		case solution.CutShort() && !(solution.Error < solution.scale()):
			return &Evolution{Stop: solution.Stop}, nil
		case solution.hidesGrowth || solution.Gain > mostGain && solution.Stop != StopTolerance && solution.Cause != Resolution:
			continue
		case solution.Cause == Unsolved && solution.Why != "" && s.latest == solution:
			return &Evolution{Stop: StopStalled, Why: solution.Why}, nil
		case !math.IsInf(solution.Error, 1) && (solution.Stop == StopTolerance || solution.CutShort()):
		case solution.Stop == StopSize || solution.Stop == StopWork:
			if costly++; costly < mostCostly {
				continue
			}
		case !(solution.Error < solution.scale()/100) && !eq.IsLinear:
			continue
		}
		if math.IsInf(solution.Error, 1) {
			break
		}
		e, err := m.accept(s, solution, window)
		if errors.Is(err, errDiverged) || errors.Is(err, errSingular) {
			continue
		}
		m.length = window.Len() * min(max(wantedCells/float64(s.lateCells()+1), 0.5), 3)
		return e, err
	}
	return blownUp(from, obstacle), nil
}

// nextFixing returns the first time after another at which Dirichlet data takes over from another condition, or
// the end. u may jump there, which only the start of a window can tell.
func (m *planes) nextFixing(after float64) float64 {
	next, whole := m.eq.Given.Time.Max, m.eq.Given.Time
	for _, pieces := range m.eq.Sides[:2] {
		for i := 1; i < len(pieces); i++ {
			if t := pieces[i].Span.Min / m.eq.Stretch; pieces[i].IsFixed() && !pieces[i-1].IsFixed() && t > after+shortestWindow*whole.Len() {
				next = min(next, t)
			}
		}
	}
	return next
}

// lateCells counts the cells that begin after the early share of a window.
func (s *Solver) lateCells() (count int) {
	for _, c := range s.mesh.Cells() {
		if corners := c.Corners(); !slices.ContainsFunc(corners[:], func(x mesh.Point) bool { return s.Domain[1].Ref(x[1]) < 2*earlyShare-1 }) {
			count++
		}
	}
	return count
}

// accept takes a window's solution, and carries the companion through it on the same cells.
func (m *planes) accept(s *Solver, solution *Solution, window mesh.Interval) (*Evolution, error) {
	stretch, started := s.Stretch, time.Now()
	e := &Evolution{
		Windows: []Window{{Time: window, Plane: &solution.Function, Stretch: stretch}},
		Error:   solution.Error, At: solution.At, Range: solution.Range, Degree: slices.Max(solution.Space.Degrees()), Indicator: solution.Indicator,
	}
	for _, jump := range solution.Jumps {
		e.Excluded = append(e.Excluded, Neighbourhood{mesh.Point{jump.At[0]}, jump.At[1] / stretch, s.radius, s.radius / stretch})
	}
	if m.companion != nil || window.Max < m.eq.Given.Time.Max {
		if err := m.carry(s, solution, e); err != nil {
			return nil, err
		}
	}
	if e.Error += m.unseen; solution.Cause != Resolution {
		m.unseen += solution.Error
	}
	if m.options.Report != nil {
		e.Rows = m.read(solution, window, e.Error)
	}
	m.main, m.marks = solution.atEnd()
	for i := range solution.Shadows {
		e.Windows[0].Shadows = append(e.Windows[0].Shadows, Window{Time: window, Plane: &solution.Shadows[i], Stretch: stretch})
		m.shadowEnds[i], _ = solution.Shadows[i].atEnd()
	}
	e.At, e.T, e.Checking = mesh.Point{e.At[0]}, e.At[1]/stretch, solution.Checking+time.Since(started)
	return e, nil
}

// carry solves for the companion, and raises the window's error to its distance from the solution.
func (m *planes) carry(s *Solver, solution *Solution, e *Evolution) error {
	extra, before := 0, s.work
	if m.options.Degree > 0 {
		extra = checkDegrees
	}
	if m.companion != nil {
		eq, err := m.eq.SpaceTime(e.Windows[0].Time, m.companion, nil)
		if err == nil {
			eq, err = eq.On(s.Atlas)
		}
		if err != nil {
			return err
		}
		s.Equation = eq.About(s.Background)
		for _, c := range s.mesh.cells {
			if c != nil && (!s.IsLinear || slices.ContainsFunc(c.Box.Sides(), c.OnBoundary)) {
				clear(c.elements[:])
			}
		}
	}
	st, err := s.solveOnce(extra, false)
	if m.work += s.work - before; err != nil {
		return err
	}
	var scratch scratch
	for i, leaf := range s.mesh.Leaves() {
		own, _ := st.of(st.u, i)
		first, second := st.elements[i].view(own), solution.Space.Coefficients(solution.Theta, leaf)
		if scratch.reset(); extra > 0 {
			first, second = second, first
		}
		if d, at := compare(st.cells[i].Cell, second, first, &scratch); !(d <= e.Error) && !s.isExcluded(st.cells[i].Corners(), solution.Jumps) {
			e.Error, e.At = d, at
		}
	}
	if m.companion, _ = s.function(st.system, st.u)().atEnd(); m.options.Report != nil {
		solution.other, err = s.fieldOf(st)
	}
	return err
}

// atEnd returns a function of x and the stretched time at the end of that, and the middles of its cells there.
func (f Function) atEnd() (u equation.Func, marks []float64) {
	tree, end := f.Space.Tree(), f.Domain[1].Max
	for c, side := range mesh.BoundarySides(tree.Cells()) {
		if x, normal := c.OnSide(side, c.Box[1-side.Axis()].Mid()); normal[1] > 0.5 {
			marks = append(marks, x[0])
		}
	}
	slices.Sort(marks)
	return func(x, _ float64) float64 {
		leaf, s := tree.Find(mesh.Point{x, end})
		return f.Offset + interpolate(f.Space.Coefficients(f.Theta, leaf), tree.Cell(leaf).Ref(s))
	}, marks
}
