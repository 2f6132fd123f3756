package elements

import (
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/hpvpinn/hpvpinn/internal/num"
	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/equation"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/quantity"
)

// An unsteady problem is solved window by window. Two solutions of different degrees are carried
// through all of them, each from its own end of the window before. So their difference holds the
// error that the earlier windows have passed on.

// Window is the solution on a stretch of time. With one axis it is Plane, a function of x and
// Stretch·t. With two it is Slab.
type Window struct {
	Time    mesh.Interval
	Plane   *Function
	Stretch float64
	Slab    *Slab
	Shadows []Window // of Options.Nearby
}

// Theta returns its coefficients.
func (w Window) Theta() []float64 {
	if w.Slab != nil {
		return w.Slab.Theta
	}
	return w.Plane.Theta
}

// Tree returns its cells.
func (w Window) Tree() *mesh.Tree {
	if w.Slab != nil {
		return w.Slab.Tree
	}
	return w.Plane.Space.Tree()
}

// Neighbourhood is the points within Radius of a place in space, and within Duration of an instant.
type Neighbourhood struct {
	At                  mesh.Point
	T, Radius, Duration float64
}

// Evolution is the solution of an unsteady problem from its start, as far as it has come.
type Evolution struct {
	Windows  []Window
	Error    float64    // the estimated largest outside Excluded, in the units of u
	At       mesh.Point // where in space that lies, and
	T        float64    // when
	Range    mesh.Interval
	Excluded []Neighbourhood
	Rows     []quantity.Row // of Options.Report

	Band      float64 // the width of the narrowest band of u that may have held it up, or zero
	Degree    int     // the highest in space
	Indicator float64 // the worst of the latest window, over the scale of u
	Stop      string
	Why       string // it ends before the problem's time does
	Checking  time.Duration

	scale  float64 // that which a rejected step has shown u to reach
	isLost bool    // the error has grown as large as u
}

// Relative returns the error over the scale of u.
func (e *Evolution) Relative() float64 {
	return num.Relative(e.Error, equation.ErrorScale(e.Range.Min, e.Range.Max))
}

// size returns about the numbers that a model file needs for it.
func (e *Evolution) size() (numbers int) {
	const perNode, perWindow = 6, 2000
	for _, w := range e.Windows {
		numbers += len(w.Theta()) + perNode*w.Tree().Nodes() + perWindow
	}
	return numbers
}

// add appends the window of another evolution.
func (e *Evolution) add(next *Evolution) {
	if !(next.Error <= e.Error) {
		e.Error, e.At, e.T = next.Error, next.At, next.T
	}
	e.Windows, e.Degree, e.Indicator = append(e.Windows, next.Windows...), max(e.Degree, next.Degree), next.Indicator
	e.Range, e.Checking = union(e.Range, next.Range), e.Checking+next.Checking
	e.Rows = append(e.Rows, next.Rows...)
	for _, n := range next.Excluded {
		if !slices.Contains(e.Excluded, n) {
			e.Excluded = append(e.Excluded, n)
		}
	}
}

func union(a, b mesh.Interval) mesh.Interval {
	return mesh.Interval{Min: min(a.Min, b.Min), Max: max(a.Max, b.Max)}
}

// spanScale is ErrorScale, but zero for a constant: u may yet change by far less than its size.
func spanScale(r mesh.Interval) float64 {
	if scale := equation.ErrorScale(r.Min, r.Max); r.Len() > 0 && scale <= r.Len() {
		return scale
	}
	return 0
}

// MarchOptions says how to solve in time.
type MarchOptions struct {
	Options // its Rounds counts windows, and its Progress is not used
	// From, if not nil, is an evolution of the same problem to go on from.
	From *Evolution
	// Unlimited lifts the limit on work.
	Unlimited bool
	// Progress is called after each window. An error from it ends the solve.
	Progress func(*Evolution) error
}

// carried returns the part of the error of From that is added to that of each window.
func (o MarchOptions) carried() float64 {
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
	// shortestWindow is the share of the time below which a solution is taken not to go on.
	shortestWindow = 1e-10
	// A solve that goes on from another starts its two solutions apart by seededShare of that one's error,
	// so that the problem can magnify it. The rest is added to the estimate.
	seededShare = 0.3
	// A growing mode that gains more than e^mostGrowth in a cell or a step may be damped instead, at any degree.
	mostGrowth = 4
)

// marcher makes the windows of one pass through the time.
type marcher interface {
	// advance solves the next window to an accuracy, over a scale of u that is at least the given one.
	// The window's Error has what is carried. Without a window, Stop or Why says what prevents one.
	advance(ctx context.Context, from, tol, scale float64) (*Evolution, error)
	spent() float64
	narrowestBand() float64
}

func newMarcher(eq *equation.Equation, options MarchOptions) marcher {
	if eq.IsStepped() {
		return newStepper(eq, options)
	}
	return newPlanes(eq, options)
}

// March solves an unsteady equation to a tolerance. If the errors of the windows add up to more,
// it goes through the time again, more strictly.
func March(ctx context.Context, eq *equation.Equation, options MarchOptions, tol float64) (best *Evolution, err error) {
	const (
		mostPasses, safety = 3, 0.4
		usualTol           = 1e-6
		hopelessMiss       = 3e3 // an error over the tolerance that is no matter of adding up
	)
	foreseen, strictness, work := eq.ForeseenRange(), 1.0, 0.0
	for range mostPasses {
		m := newMarcher(eq, options)
		e, err := pass(ctx, m, eq.Given.Time, options, strictness*tol, spanScale(foreseen), work)
		if err != nil {
			return nil, err
		}
		e.Band = m.narrowestBand()
		if best != nil && (e.Why != "" || e.Relative() > best.Relative()) {
			if e.Why != "" && e.Stop != StopStalled {
				best.Stop = e.Stop
			}
			break
		}
		best, work = e, work+m.spent()
		if e.Relative() <= tol && e.Why == "" {
			best.Stop = StopTolerance
		}
		if e.isLost && strictness*tol > usualTol && options.From == nil { // an unstable state magnifies even a small error
			strictness = usualTol / tol / 2
			continue
		}
		if best.Stop != "" || e.Relative() > hopelessMiss*tol || options.From != nil && options.From.Error > e.Error/2 {
			break
		}
		// A pass that was judged on too large a scale has that part of its miss from it.
		loose := max(spanScale(foreseen)/equation.ErrorScale(e.Range.Min, e.Range.Max), 1)
		foreseen, strictness = e.Range, strictness*min(max(safety*loose*tol/e.Relative(), 0.01), 1)
	}
	if best.Stop == "" {
		best.Stop = StopStalled
	}
	if len(best.Windows) == 0 {
		best.Windows, best.Error, best.Range, best.T = []Window{constantWindow(eq, foreseen.Mid())}, math.Inf(1), foreseen, eq.Given.Time.Min
		best.At = mesh.Point{eq.Domain[0].Mid(), eq.Domain[1].Mid()}
	}
	return best, nil
}

// constantWindow stands for a solution that did not get past its start.
func constantWindow(eq *equation.Equation, u float64) Window {
	w, tree := Window{Time: eq.Given.Time, Stretch: eq.Stretch}, mesh.NewTree(eq.Atlas)
	if eq.IsStepped() {
		w.Slab, _ = NewSlab(Slab{Tree: tree, Offset: u, Modes: 1, Sizes: make([]uint8, 2*len(eq.Atlas.Patches))})
	} else {
		w.Plane = new(constantFunction(eq, u))
	}
	return w
}

// pass goes through the time once, after some work.
func pass(ctx context.Context, m marcher, time mesh.Interval, options MarchOptions, tol, scale, work float64) (*Evolution, error) {
	const lost = 0.3 // an error, over the scale of u, from which no later window recovers
	e, now := &Evolution{Range: rangeOf(nil)}, time.Min
	if from := options.From; from != nil {
		e.add(from)
		now = from.Windows[len(from.Windows)-1].Time.Max
	}
	for windows := 0; now < time.Max; windows++ {
		scale = max(scale, spanScale(e.Range))
		switch {
		case windows == 0:
		case ctx.Err() != nil:
			e.Stop = stopOf(ctx)
		case windows == options.Rounds:
			e.Stop = StopRounds
		case work+m.spent() > maxMarchWork && !options.Unlimited:
			e.Stop = StopWork
		case e.size() > maxModelSize:
			e.Stop, e.Why = StopSize, fmt.Sprintf("The model has reached its limit of %d million coefficients at t = %.6g. Raise tol, or end the time there.", maxModelSize>>20, now)
			return e, nil
		case e.Error > lost*max(scale, equation.ErrorScale(e.Range.Min, e.Range.Max)) && options.Cells == 0:
			e.isLost = true
			e.Stop, e.Why = StopStalled, fmt.Sprintf("The error has grown as large as u by t = %.6g, so the solve ends there. The solution may blow up, be unstable, or have a moving layer that is too thin; try a larger eps or a shorter time.", now)
			return e, nil
		}
		if e.Stop != "" {
			e.Why = fmt.Sprintf("The solve reached its %s at t = %.6g. Go on from this model with init, or allow more max-time.", limitName(e.Stop), now)
			return e, nil
		}
		next, err := m.advance(ctx, now, tol, scale)
		if err != nil {
			return nil, err
		}
		if len(next.Windows) == 0 {
			if e.Stop, e.Why = next.Stop, next.Why; e.Why == "" {
				e.Why = fmt.Sprintf("The solve reached its %s at t = %.6g. Go on from this model with init, or allow more max-time.", limitName(e.Stop), now)
			}
			return e, nil
		}
		next.Error, scale = next.Error+options.carried(), max(scale, next.scale)
		if e.add(next); options.Progress != nil {
			if err := options.Progress(e); err != nil {
				return nil, err
			}
		}
		now = next.Windows[0].Time.Max
	}
	return e, nil
}

func limitName(stop string) string {
	if stop == StopCancelled {
		return "interruption"
	}
	return stop
}

// blownUp returns the end of a solve whose windows have shrunk to nothing.
func blownUp(now float64, obstacle *equation.Fault) *Evolution {
	why := fmt.Sprintf("No step goes beyond t = %.8g, however short: the solution seems to blow up or to break there. Check the signs of the terms, or end the time earlier.", now)
	if obstacle != nil {
		why += " On the way, " + obstacle.Key + " " + obstacle.Cause + "."
	}
	return &Evolution{Stop: StopStalled, Why: why}
}

// WindowTo returns the window of about a length from a time, which leaves no sliver before an end.
func WindowTo(from, length, end float64) mesh.Interval {
	if steps := math.Ceil((end-from)/length - 0.2); steps > 1 {
		if steps == 2 {
			length = (end - from) / 2
		}
		end = from + length
	}
	return mesh.Interval{Min: from, Max: end}
}
