package elements

import (
	"cmp"
	"context"
	"math"

	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/elements/stepsize"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/equation"
)

// An unsteady problem is solved window by window. Two solutions of different degrees are carried
// through all of them, each from its own end of the window before. So their difference holds the
// error that the earlier windows have passed on.

// MarchOptions says how to solve in time.
type MarchOptions struct {
	Options // its Rounds counts windows, and its Progress is not used
	// From, if not nil, is an evolution of the same problem to go on from.
	From *Evolution
	// Unlimited lifts the limit on work.
	Unlimited bool
	// Progress is called after each window. An error from it ends the solve.
	Progress func(*Evolution) error

	// isUnstable says that an earlier pass may have missed the tolerance because the problem magnifies
	// errors. The equations of the steps are then solved to rounding.
	isUnstable bool
}

// A solve that goes on from another starts its two solutions apart by seededShare of that one's error,
// so that the problem can magnify it. The rest is added to the estimate.
const seededShare = 0.3

// inherited returns the part of the error of From that is added to that of each window.
func (o MarchOptions) inherited() float64 {
	if o.From == nil {
		return 0
	}
	return (1 - seededShare) * o.From.Error
}

const (
	// maxModelSize is the number of coefficients at which an evolution ends, since a model file holds no more.
	maxModelSize = 9 << 20
	// maxMarchWork is about two minutes of two cores.
	maxMarchWork = 15 * maxWork
)

// marcher makes the windows of one pass through the time. It is planes with one axis, and stepper with two.
type marcher interface {
	// advance solves the next window to a tolerance, over a scale of u that is at least the given one. The Error that
	// it returns includes what earlier windows have passed on. Without a window, Stop or Why says what prevents one.
	advance(ctx context.Context, from, tol, scale float64) (*Evolution, error)
	// spent returns the work so far.
	spent() float64
	narrowestBand() float64
}

func newMarcher(eq *equation.Equation, options MarchOptions) marcher {
	if eq.IsStepped() {
		return newStepper(eq, options)
	}
	return newPlanes(eq, options)
}

// march is what the passes of one solve in time share.
type march struct {
	eq      *equation.Equation
	options MarchOptions
	tol     float64

	scale      float64 // that of u on which the first windows of a pass are judged
	strictness float64 // the tolerance of a window over tol
	work       float64 // of the earlier passes
}

// March solves an unsteady equation to a tolerance. If the errors of the windows add up to more,
// it goes through the time again, more strictly.
func March(ctx context.Context, eq *equation.Equation, options MarchOptions, tol float64) (*Evolution, error) {
	const mostPasses = 3
	foreseen := eq.ForeseenRange()
	m := &march{eq: eq, options: options, tol: tol, scale: spanScale(foreseen), strictness: 1}
	var best *Evolution
	for range mostPasses {
		e, err := m.pass(ctx)
		if err != nil {
			return nil, err
		}
		// A magnified error may be far below the windows' tolerance, so it can outlast a pass and yield to the next.
		isWorse := best != nil && e.Relative() > best.Relative()
		if best != nil && e.Why != "" || isWorse && !m.options.isUnstable {
			if e.Why != "" && e.Stop != StopStalled { // a limit kept this pass from doing better
				best.Stop = e.Stop
			}
			break
		}
		if !isWorse {
			best = e
		}
		if e.Relative() <= tol && e.Why == "" {
			e.Stop = StopTolerance
		}
		if !m.tighten(e) {
			break
		}
	}
	best.Stop = cmp.Or(best.Stop, StopStalled)
	if len(best.Windows) == 0 {
		best.Windows, best.Range = []Window{constantWindow(eq, foreseen.Mid())}, foreseen
		best.Error = math.Inf(1)
		best.At, best.T = mesh.Point{eq.Domain[0].Mid(), eq.Domain[1].Mid()}, eq.Given.Time.Min
	}
	return best, nil
}

// tighten sets a stricter tolerance after a pass, and reports whether another pass is worth making.
func (m *march) tighten(e *Evolution) bool {
	const (
		usualTol = 1e-6
		tooFar   = 3e3 // an estimate over the tolerance that is no matter of adding up
	)
	from := m.options.From
	if e.isLost && m.strictness*m.tol > usualTol && from == nil { // an unstable state magnifies even a small error
		m.strictness = usualTol / m.tol / 2
		return true
	}
	isInherited := from != nil && from.Error > e.Error/2
	miss := e.Relative() / m.tol
	isMagnified := e.growth > math.Log(miss)
	isFinished := e.Stop == "" || e.isLost && m.eq.IsLinear // a nonlinear solution may be lost because it blows up
	if !isFinished || miss > tooFar && !isMagnified || isInherited {
		return false
	}
	m.options.isUnstable = m.options.isUnstable || isMagnified
	overrated := m.scale / equation.ErrorScale(e.Range.Min, e.Range.Max)
	m.strictness *= stepsize.Tightening(e.Relative(), m.tol, overrated)
	m.scale = stepsize.StartScale(m.scale, spanScale(e.Range), e.growth)
	return true
}

// pass goes through the time once.
func (m *march) pass(ctx context.Context) (*Evolution, error) {
	windows := newMarcher(m.eq, m.options)
	e, now := &Evolution{Range: rangeOf(nil)}, m.eq.Given.Time.Min
	if from := m.options.From; from != nil {
		e.add(from)
		now = from.last().Time.Max
	}
	scale := m.scale
	for count := 0; now < m.eq.Given.Time.Max; count++ {
		scale = max(scale, spanScale(e.Range))
		if count > 0 && m.endsEarly(ctx, e, count, m.work+windows.spent(), scale) {
			break
		}
		next, err := windows.advance(ctx, now, m.strictness*m.tol, scale)
		if err != nil {
			return nil, err
		}
		if len(next.Windows) == 0 {
			e.Stop, e.Why = next.Stop, next.Why
			break
		}
		next.Error += m.options.inherited()
		e.add(next)
		scale = max(scale, next.scale)
		now = e.last().Time.Max
		if m.options.Progress != nil {
			if err := m.options.Progress(e); err != nil {
				return nil, err
			}
		}
	}
	if e.Stop != "" && e.Why == "" {
		canGoOn := len(e.Windows) > 0 && m.options.Cells == 0
		e.Why = adviceOnLimitInTime(e.Stop, now, canGoOn)
	}
	e.Band = windows.narrowestBand()
	m.work += windows.spent()
	return e, nil
}

// endsEarly reports whether a pass must end after so many windows and so much work, and then sets its Stop.
// It also sets Why, unless the reason is a limit that the user can lift.
func (m *march) endsEarly(ctx context.Context, e *Evolution, windows int, work, scale float64) bool {
	const lost = 0.3 // an error, over the scale of u, from which no later window recovers
	switch now := e.last().Time.Max; {
	case ctx.Err() != nil:
		e.Stop = stopOf(ctx)
	case windows == m.options.Rounds:
		e.Stop = StopRounds
	case work > maxMarchWork && !m.options.Unlimited:
		e.Stop = StopWork
	case e.size() > maxModelSize:
		e.Stop, e.Why = StopSize, adviceOnModelSize(now)
	case e.Error > lost*max(scale, equation.ErrorScale(e.Range.Min, e.Range.Max)) && m.options.Cells == 0:
		e.isLost = true
		e.Stop, e.Why = StopStalled, adviceOnLostSolution(now)
	}
	return e.Stop != ""
}

// blownUp returns the end of a solve whose windows have shrunk to nothing.
func blownUp(now float64, obstacle *equation.Fault) *Evolution {
	return &Evolution{Stop: StopStalled, Why: withObstacle(adviceOnBlowUp(now), obstacle)}
}

// WindowTo returns the window of about a length from a time, which leaves no sliver before an end.
func WindowTo(from, length, end float64) mesh.Interval {
	const stretch = 0.2 // the share by which a window may be longer, to reach the end
	switch left := math.Ceil((end-from)/length - stretch); {
	case left == 2:
		end = from + (end-from)/2
	case left > 2:
		end = from + length
	}
	return mesh.Interval{Min: from, Max: end}
}
