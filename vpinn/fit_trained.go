package vpinn

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/estimate"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/forms"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/inverse"
	"github.com/hpvpinn/hpvpinn/vpinn/optim"
)

const (
	mostFitRounds = 8
	// fitWorkShare is the share of the budget of work for each of the two parts of a round.
	fitWorkShare = 0.15
)

// jointState is what one round of a trained fit hands to the next.
type jointState struct {
	model  *Model // nil to start afresh
	z      []float64
	weight float64 // of the rows of the data
}

// searchTrained is the search of a trained space. In each round the engine trains at the present values, and so lays
// its mesh and its frame for them. Then the unknowns and the rows of the data join the training. Elements say after
// the first part of each round how far the values are from the least misfit. They serve the stop and the standard
// errors, and never a loss.
func (f *fitter) searchTrained(ctx context.Context) (*fitPoint, error) {
	state := jointState{model: f.plan.Init, z: f.coords.Start, weight: 1}
	stepsBefore := -1 // the latest joint training
	for round := 0; ; round++ {
		j, err := f.roundJob(ctx, round, state)
		if err != nil {
			return nil, err
		}
		out, err := j.engine()(j)
		if err != nil {
			return nil, err
		}
		stop := f.limitReached(ctx, round, stepsBefore)
		if round > 0 || stop != "" {
			at, err := f.referee(ctx, state.z, out)
			if err != nil {
				return nil, err
			}
			if at.isLinearised() && out.Verdict == Converged && f.remaining(at, f.uncertainty(at)) <= f.plan.Tol {
				stop = stopTolerance
			}
			if stop != "" {
				out.Stop = stop
				return at.endedBy(stop), nil
			}
		}
		stepsBefore = len(f.log.history)
		if state, err = f.trainJointly(j, out, state); err != nil {
			return nil, err
		}
	}
}

// roundJob returns the job that trains at the values of a round.
func (f *fitter) roundJob(ctx context.Context, round int, state jointState) (job, error) {
	_, eq, err := f.pose(state.z)
	if err != nil {
		return job{}, err
	}
	s := f.plan.Settings
	s.Init = state.model
	s.Progress = f.log.record
	if round == 0 { // the values are far off, so accuracy would be wasted
		s.Tol = estimate.FailedAbove
	}
	if f.first.Stretch > 0 {
		s.Windows = 1
	}
	if s.Iters > 0 {
		partsLeft := 2*(mostFitRounds-round) + 1
		s.Iters = max((s.Iters-len(f.log.history))/partsLeft, 1)
	}
	j := newJob(ctx, s, eq, f.log.started)
	j.workShare = fitWorkShare
	return j, nil
}

// limitReached returns the reason why no joint training can follow in a round, or "".
func (f *fitter) limitReached(ctx context.Context, round, stepsBefore int) string {
	steps := len(f.log.history)
	switch {
	case ctx.Err() != nil:
		return stopTime
	case f.plan.Iters > 0 && steps >= f.plan.Iters:
		return stopIterations
	case steps == stepsBefore:
		return stopStalled
	case round == mostFitRounds:
		return stopWork
	}
	return ""
}

// referee returns the point at z with the misfit and the derivatives of elements, and with a trained
// outcome as its solution. The elements have a little time even if that of the fit is over.
func (f *fitter) referee(ctx context.Context, z []float64, trained *outcome) (*fitPoint, error) {
	const finer = 10 // than the fit
	ctx, cancel := estimate.WithGrace(ctx)
	defer cancel()
	at, err := f.linearise(ctx, z, min(f.plan.Tol, estimate.RoughTol)/finer)
	if err != nil {
		return nil, err
	}
	if at.isLinearised() {
		f.latest = at // so their next solve starts from the trained function, and takes its branch
		if !f.usesWholeSolves && !f.hasTrueDerivatives(ctx, at) {
			return nil, inputErrorf("trial",
				"an unknown moves a jump in the data, which the rows of a trained space cannot follow; take trial elements")
		}
	}
	trained.Verdict = verdictOn(trained.relative, f.plan.Tol) // its round may have had another tolerance
	if trained.Verdict != Failed {
		trained.Advice = ""
	}
	at.out = trained
	return at, nil
}

// trainJointly minimises over the parameters of a job's outcome and z together.
func (f *fitter) trainJointly(j job, out *outcome, from jointState) (jointState, error) {
	const ofTol = 0.1 // the root of a loss at which to stop
	trained := out.trained()
	joint, sizes := f.jointProblem(out, from)
	first, err := joint.Begin(from.z)
	if err != nil {
		return from, err
	}
	rows := first.(*forms.Objective)
	posings := len(from.z) + 3 // in a step: one for each derivative, and a few for its tries
	end := f.plan.Optimizer.Minimize(j.ctx, joint, slices.Concat(trained.Theta, trained.TauTheta, from.z), optim.Options{
		Iters:   j.trainingPlan().Steps(out.rows.StepWork + inverse.RowsWork*float64(posings)),
		Threads: f.plan.Threads, Linear: rows.Linear(), Curved: rows.IsCurved(),
		StepScale: func(dst, x []float64) {
			rows.StepScale(dst, x)
			copy(dst[joint.Params:], sizes)
		},
		Monitor: func(best optim.Result) bool {
			f.log.record(Step{Params: len(best.X), Loss: best.Loss})
			return best.Loss < ofTol*ofTol*f.plan.Tol*f.plan.Tol
		},
	})
	ofData := joint.Loss(end.X, rows.ValueBlocks())
	return jointState{
		model:  out.withTrained(trainedModel(trained.function().WithParams(end.X[:joint.Params]))),
		z:      end.X[joint.Params:],
		weight: nextDataWeight(from.weight, end.Loss-ofData, ofData),
	}, nil
}

// jointProblem returns the rows of an outcome and of the data as a problem in its parameters and z, and the size of each unknown.
func (f *fitter) jointProblem(out *outcome, from jointState) (joint *inverse.Joint, sizes []float64) {
	const ofSize = 1e-6 // the step of the differences of the rows
	function, at := out.trained(), f.in.At
	if f.first.Stretch > 0 {
		at = stretched(at, f.first.Stretch)
	}
	at = mesh.Scatter(at.Coord...)
	scale := from.weight / function.Space.Scale / floats.Norm(f.weights, 2)
	scales := floats.ScaleTo(make([]float64, len(f.weights)), scale, f.weights)
	joint = &inverse.Joint{Params: len(function.Theta) + len(function.TauTheta)}
	joint.Rows = func(z []float64) (optim.Problem, error) {
		_, eq, err := f.pose(z)
		if err != nil {
			return nil, err
		}
		rows, err := out.rows.For(eq)
		if err != nil {
			return nil, err
		}
		rows.AddValues(at, f.in.U, scales)
		return rows, nil
	}
	for k := range from.z {
		sizes = append(sizes, f.coords.Size(k, from.z))
		joint.Steps = append(joint.Steps, ofSize*sizes[k])
	}
	return joint, sizes
}

// nextDataWeight moves the weight of the data's rows toward that at which they have a multiple of the loss of the equation's.
// With more, the function bends toward their noise. With less, the unknowns drift to where the equation is easier for the space.
func nextDataWeight(weight, equationLoss, dataLoss float64) float64 {
	const (
		multiple   = 10
		mostChange = 10  // in one round
		extreme    = 100 // from the first weight, which is 1
	)
	if change := math.Sqrt(multiple * equationLoss / dataLoss); !math.IsNaN(change) {
		weight *= min(max(change, 1.0/mostChange), mostChange)
	}
	return min(max(weight, 1.0/extreme), extreme)
}

// withTrained returns a model of at most one window, with another function in the place of its trained one.
func (m *Model) withTrained(function *Model) *Model {
	if !m.IsUnsteady() {
		return function
	}
	w := m.Windows[0]
	if w.Plane != nil {
		w.Plane = function
	} else {
		w.network = function
	}
	return windowsModel(m.Design, m.Domain[:len(m.Domain)-1], []Window{w})
}
