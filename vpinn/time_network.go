package vpinn

import (
	"math"
	"slices"

	"github.com/hpvpinn/hpvpinn/internal/num"
	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/trial"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/forms"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/training"
)

// trainInTime is the engine of the trained spaces with two axes and time: one network of x, y and t.
func trainInTime(j job) (*outcome, error) {
	threads := j.settings.Threads
	reference := newTimeReference(j.eq, threads)
	check := func(f *training.Function) (training.UnsteadyCheck, error) {
		e, err := reference.check(j.ctx, checkedFunction{u: trainedModel(f).on(threads), sides: f.Space.Sides})
		if err != nil {
			return training.UnsteadyCheck{}, err
		}
		return training.UnsteadyCheck{Evolution: e, Estimate: estimateOf(e)}, nil
	}
	trained, err := training.TrainUnsteady(j.ctx, j.trainingPlan(), j.trainingTask(networkModel), check)
	if err != nil {
		return nil, err
	}
	out := j.trainedOutcome(trained.Trained, networkModel(trained.Function))
	res, prisms, end := out.Result, trained.Mesh.Prisms, j.eq.Given.Time.Max
	res.prisms = prisms
	res.Mesh = prisms.At(end)
	res.CellCount = len(prisms)
	res.Quad, res.Tests = trained.Mesh.Quad, trained.Mesh.Tests
	res.Lattices = func() []mesh.Lattice { return latticesWithTime(latticesOn(res.Mesh, res.Domain[:2]), end) }
	out.assessInTime(j.eq, trained.Check.Evolution, j.settings.Tol)
	res.Min, res.Max = j.extremes(res.trained(), prisms)
	out.measure = func(p *Problem) (*Errors, error) { return j.measureInTime(p, res, reference.cellsAt) }
	j.describe(res)
	return out, nil
}

// networkModel returns a function of x, y and t as a model of one window.
func networkModel(f *training.Function) *Model {
	network := trainedModel(f)
	return windowsModel(f.Design, network.Domain[:2], []Window{{Time: network.Domain[2], network: network}})
}

// extremes returns the least and the largest value of a network, on lattices at some instants.
func (j job) extremes(network *Model, prisms forms.Prisms) (least, largest float64) {
	const stretches = 16
	least, largest = math.Inf(1), math.Inf(-1)
	for _, instant := range mesh.Uniform(j.eq.Given.Time, stretches) {
		at := withTime(joined(latticesOn(prisms.At(instant), j.eq.Domain)), instant)
		u := network.on(j.settings.Threads).Eval(at, trial.Values).U
		least, largest = min(least, slices.Min(u)), max(largest, slices.Max(u))
	}
	return num.Clamp(least), num.Clamp(largest)
}
