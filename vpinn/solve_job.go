package vpinn

import (
	"context"
	"time"

	"github.com/hpvpinn/hpvpinn/internal/num"
	"github.com/hpvpinn/hpvpinn/supg"
	"github.com/hpvpinn/hpvpinn/trial"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/equation"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/quantity"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/training"
)

// job is what an engine is asked to do. It has the problem only as an equation, and so no exact solution.
// It is passed by value: an engine that wraps another changes a copy, and the copies share only the log.
type job struct {
	ctx      context.Context
	settings Settings // with their defaults
	eq       *equation.Equation
	log      *solveLog

	report    *quantity.Report     // the quantities to be read, or nil
	nearby    []*equation.Equation // for elements to solve as well, with the cells and the factors of eq
	warmStart []float64            // for a network to start from: the parameters of the window before
	workShare float64              // of the usual budget of work, if the job is one part of a solve; otherwise zero
}

func newJob(ctx context.Context, settings Settings, eq *equation.Equation, started time.Time) job {
	return job{ctx: ctx, settings: settings, eq: eq, log: newSolveLog(started, settings.Progress)}
}

// outcome is what an engine returns: the Result, and what Solve, Fit and the wrapping engines need to complete it.
type outcome struct {
	*Result
	// measure compares the result with a problem's exact solution or Reference.
	measure func(*Problem) (*Errors, error)
	// obstacle says what the advice of a failed verdict still lacks.
	obstacle obstacle

	readings       []quantity.Row   // of the job's report, by time
	nearby         []*Model         // the solutions of the job's nearby equations
	rows           training.Rows    // of a trained space
	referenceCells *trial.Piecewise // of the elements that checked a steady result
}

// solveLog is the history and the clock of one solve.
type solveLog struct {
	started, saved time.Time // saved is that of the latest checkpoint
	progress       func(Step)
	history        []Step
	checking       time.Duration
}

func newSolveLog(started time.Time, progress func(Step)) *solveLog {
	return &solveLog{started: started, saved: started, progress: progress}
}

// record numbers and times a step, adds it to the history, and shows it.
func (l *solveLog) record(step Step) {
	step.Iteration = len(l.history) + 1
	step.Seconds = time.Since(l.started).Seconds()
	step.Loss = num.Clamp(step.Loss)
	l.history = append(l.history, step)
	l.showLatest()
}

// setEstimate gives the latest step its estimate, and shows it again.
func (l *solveLog) setEstimate(estimate float64) {
	l.history[len(l.history)-1].Estimate = estimate
	l.showLatest()
}

func (l *solveLog) showLatest() {
	if l.progress != nil {
		l.progress(l.history[len(l.history)-1])
	}
}

// countChecking adds the time since an instant to that of the checks.
func (l *solveLog) countChecking(since time.Time) { l.checking += time.Since(since) }

// checkpoint hands a model to Settings.Checkpoint, if that is due.
func (j job) checkpoint(model func() (*Model, error)) error {
	if j.settings.Checkpoint == nil || time.Since(j.log.saved) < j.settings.CheckpointEvery {
		return nil
	}
	m, err := model()
	if err == nil {
		err = j.settings.Checkpoint(m)
	}
	j.log.saved = time.Now()
	return err
}

// describe fills in what a result's record says of the job, of its log and of the model's size.
func (j job) describe(res *Result) {
	s := &j.settings
	res.Eps = j.eq.LargestEps
	res.Trial = res.Design
	res.Form = s.Form.String()
	res.Tau = supg.None{}.String()
	if tau := s.weak().Tau; tau != nil {
		res.Tau = tau.String()
	}
	res.Seed = s.Seed
	if res.IsUnsteady() {
		res.Time = res.timeCovered()
		res.WindowCount = len(res.Windows)
	}
	res.Params = res.params()
	res.Loss = num.Clamp(res.Loss)
	res.History = j.log.history
	res.CheckSeconds = j.log.checking.Seconds()
	res.Seconds = time.Since(j.log.started).Seconds()
}

// timeToCheck returns the part of a context's time that is kept for a reference which is made only after the solve.
// Without that the reference would stay rough, and the estimate of a good function would be as large as its error.
func timeToCheck(ctx context.Context) time.Duration {
	const oneIn = 10
	deadline, isLimited := ctx.Deadline()
	if !isLimited {
		return 0
	}
	return time.Until(deadline) / oneIn
}

// withTimeShare returns the context of a part of a solve that may use a share of the time, besides some that is kept.
func withTimeShare(ctx context.Context, share float64, kept time.Duration) (context.Context, context.CancelFunc) {
	deadline, isLimited := ctx.Deadline()
	if !isLimited {
		return ctx, func() {}
	}
	return context.WithTimeout(ctx, timeShare(time.Until(deadline), share, kept))
}

// timeShare gives out at least a tenth of the time that is left, so that a part still gets some after others have overrun theirs.
func timeShare(left time.Duration, share float64, kept time.Duration) time.Duration {
	return time.Duration(share * float64(max(left-kept, left/10)))
}
