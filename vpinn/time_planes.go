package vpinn

import (
	"math"
	"slices"
	"time"

	"github.com/hpvpinn/hpvpinn/internal/num"
	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/trial"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/elements"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/equation"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/estimate"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/training"
)

const (
	// maxWindows limits Settings.Windows, and the halving of windows.
	maxWindows = 256
	// timeBudgets is the work of all windows, in budgets of a steady problem. No window gets more than one.
	timeBudgets = 16
	// lostError is an error, over the size of u, from which no later window would recover.
	lostError = 0.3
)

// inPlanes returns the engine that does a job with time and one axis with an engine for steady equations. That solves
// the windows one after the other, each as a plane of x and the stretched t that starts from the end of the one before.
func inPlanes(steady engine) engine {
	return func(j job) (*outcome, error) {
		p := &planeMarcher{
			job: j, steady: steady, reference: newTimeReference(j.eq, j.settings.Threads),
			adapts:  j.settings.Windows == 0 && !j.trainingPlan().IsExperiment(),
			longest: j.eq.Given.Time.Len() / float64(j.windowCount()),
		}
		out, err := p.solve()
		if err == nil && out.obstacle == obstacleUnsolved {
			err = p.explainUnsolved(out)
		}
		if err != nil {
			return nil, err
		}
		out.Iterations = p.steps
		j.describe(out.Result)
		return out, nil
	}
}

// planeMarcher is one call of that engine.
type planeMarcher struct {
	job       job
	steady    engine
	reference *timeReference
	adapts    bool    // the windows may be changed
	longest   float64 // window
	steps     int     // taken so far, in all passes
}

// windowCount returns the number of windows to begin with. A nonlinear problem gets one for each
// stretch of time in which its terms can change u much, since training finds no way through several at once.
func (j job) windowCount() int {
	s := &j.settings
	if s.Windows > 0 || s.isElements() || j.eq.IsLinear {
		return max(s.Windows, 1)
	}
	count := int(min(max(math.Ceil(j.eq.StartRate()*j.eq.Given.Time.Len()), 1), timeBudgets))
	if s.Iters > 0 {
		return min(count, s.Iters)
	}
	return count
}

// limitReached returns the reason to stop if the user's time or steps have run out, or else "".
func (p *planeMarcher) limitReached() string {
	if iters := p.job.settings.Iters; iters > 0 && p.steps >= iters {
		return stopIterations
	}
	return training.StopOf(p.job.ctx)
}

// solve goes through the time. If most windows meet their share of the tolerance and the whole does not,
// the problem has magnified their errors, and it goes through the time again, more strictly.
func (p *planeMarcher) solve() (best *outcome, err error) {
	const mostPasses, safety = 3, 0.4
	asked := p.job.settings.Tol
	tol, saved := asked, p.job.settings.Init
	for range mostPasses {
		windows, err := p.pass(tol, saved)
		if err != nil {
			return nil, err
		}
		if len(windows) == 1 && windows[0].covers(p.job.eq) { // its own check is of the whole time
			return windows[0], nil
		}
		whole, err := p.join(windows)
		if err != nil {
			return nil, err
		}
		if best != nil && (whole.Verdict == Failed || whole.Estimate > best.Estimate) {
			break
		}
		best = whole
		miss := whole.relative / asked
		if miss <= 1 || math.IsInf(miss, 1) || !mostMeetTheirShare(windows) || p.limitReached() != "" {
			break
		}
		tol = tol * safety / miss
		saved = whole.Model
	}
	return best, nil
}

func mostMeetTheirShare(windows []*outcome) bool {
	met := 0
	for _, w := range windows {
		if w.Stop == stopTolerance {
			met++
		}
	}
	return 2*met > len(windows)
}

// pass goes through the time once, from the windows of a saved model as far as that has any. It ends early at a window that is lost.
func (p *planeMarcher) pass(tol float64, saved *Model) (solved []*outcome, err error) {
	const growEvery = 2 // windows, after which their length is doubled again if the last has met its tolerance
	whole, kept := p.job.eq.Given.Time, timeToCheck(p.job.ctx)
	length, sinceHalved := p.longest, 0
	size := 0.0             // the largest |u| so far
	unhalved := math.Inf(1) // the error of the window that was just halved
	for now := whole.Min; now < whole.Max && (len(solved) == 0 || p.limitReached() == ""); {
		window, init := p.nextWindow(now, length, saved)
		j, err := p.windowJob(solved, window, init)
		if err != nil {
			return nil, err
		}
		out, err := p.solveWindow(j, window, tol, kept)
		if err != nil {
			return nil, err
		}
		relative := num.Relative(out.absoluteError(), max(size, out.size()))
		mayHalve := p.adapts && init == nil && window.Len() > 2*whole.Len()/maxWindows
		if mayHalve && needsHalving(out.Stop, relative, unhalved, tol) {
			length = window.Len() / 2
			unhalved = relative
			sinceHalved = 0
			continue
		}
		solved = append(solved, out)
		if relative > lostError {
			break
		}
		sinceHalved++
		if sinceHalved%growEvery == 0 && out.Stop == stopTolerance {
			length = min(2*length, p.longest)
		}
		now = window.Max
		size = max(size, out.size())
		unhalved = math.Inf(1)
	}
	return solved, nil
}

// needsHalving reports whether to solve the first half of a window in its place: always if it is lost, and, as long as halving
// halves the error, if it fails or if its space can do no better. unhalved is the error before the last halving, or infinite.
func needsHalving(stop string, relative, unhalved, tol float64) bool {
	isSaturated := stop == stopSize || stop == stopStalled
	switch {
	case training.IsCutShort(stop):
		return false
	case relative > lostError:
		return true
	}
	return relative < unhalved/2 && (relative > estimate.FailedAbove || isSaturated && relative > tol)
}

// nextWindow returns the one from a time: that of a saved model, with its function, or else one of about a length.
func (p *planeMarcher) nextWindow(from, length float64, saved *Model) (mesh.Interval, *Model) {
	given := p.job.eq.Given
	if saved != nil {
		i := slices.IndexFunc(saved.Windows, func(w Window) bool { return w.Time.Min == from && w.Time.Max <= given.Time.Max })
		if i >= 0 {
			return saved.Windows[i].Time, saved.Windows[i].Plane
		}
	}
	end := given.Time.Max
	if p.adapts && len(given.Instants) < timeBudgets {
		end = given.NextInstant(from)
	}
	return elements.WindowTo(from, length, end), nil
}

// solveWindow does the job of a window. That gets the share of the tolerance and of the budgets that its
// length has. Under a deadline, some time is kept for the check of all windows.
func (p *planeMarcher) solveWindow(j job, window mesh.Interval, tol float64, kept time.Duration) (*outcome, error) {
	whole := p.job.eq.Given.Time
	ofRest := window.Len() / (whole.Max - window.Min)
	if window != whole || p.adapts {
		j.settings.Tol = tol * window.Len() / whole.Len()
		j.settings.Iters = int(math.Ceil(ofRest * float64(max(j.settings.Iters-p.steps, 0))))
		j.workShare = min(timeBudgets*window.Len()/whole.Len(), 1)
	}
	if window != whole {
		var cancel func()
		j.ctx, cancel = withTimeShare(j.ctx, ofRest, kept)
		defer cancel()
	}
	out, err := p.steady(j)
	if err != nil {
		return nil, err
	}
	p.steps += out.Iterations
	if j.ctx.Err() != nil && out.Stop != stopTolerance {
		out.Stop = training.StopOf(j.ctx)
	}
	return out.inTime(j.eq, window), nil
}

// windowJob returns the steady job on the plane of a window, which starts from the end of those before.
func (p *planeMarcher) windowJob(before []*outcome, window mesh.Interval, init *Model) (j job, err error) {
	j = p.job
	j.settings.Init = init
	given := j.eq.Given
	initial := given.Initial
	var marks []float64
	if len(before) > 0 {
		last := before[len(before)-1]
		plane := last.Windows[0].Plane
		initial, marks = last.valuesAtEnd()
		j.warmStart = plane.Theta
		if j.settings.Trial == nil && init == nil { // the time goes on beyond the saved model
			j.settings.Trial = trial.DesignOf(plane.Space.Inner)
		}
	}
	if j.settings.Trial == nil && init == nil {
		return j, inputErrorf("trial", "the model given to init ends at t = %g, and the time after that needs its design", window.Min)
	}
	if window != given.Time {
		if j.eq, err = j.eq.SpaceTime(window, initial, marks); err != nil {
			return j, err
		}
	}
	if save, stretch := j.settings.Checkpoint, j.eq.Stretch; save != nil {
		j.settings.Checkpoint = func(m *Model) error {
			windows := append(windowsOf(before), Window{Time: window, Plane: m, Stretch: stretch})
			return save(windowsModel(m.Design, given.Domain, windows))
		}
	}
	return j, nil
}

// valuesAtEnd returns the solution at the end of one window, and the middles of the stretches on which that is smooth.
func (r *Result) valuesAtEnd() (u equation.Func, marks []float64) {
	plane := r.Windows[0].Plane
	edges := mesh.Edges{plane.Domain[0].Min, plane.Domain[0].Max}
	for _, c := range r.Mesh {
		corners := c.Corners()
		if slices.ContainsFunc(corners[:], func(x mesh.Point) bool { return x[1] >= r.Time.Max }) {
			edges = edges.With(c.Box[0].Min)
		}
	}
	at := plane.function().Pointwise()
	curve := trial.FitCurve(func(x float64) float64 { return at(x, plane.Domain[1].Max) }, edges, 0)
	for i := range curve.Edges.Cells() {
		marks = append(marks, curve.Edges.Cell(i).Mid())
	}
	return func(x, _ float64) float64 {
		u, _, _ := curve.At(x)
		return u
	}, marks
}
