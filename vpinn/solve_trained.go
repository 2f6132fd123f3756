package vpinn

import (
	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/estimate"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/training"
)

// train is the engine of the trained spaces for a steady equation.
func train(j job) (*outcome, error) {
	trained, err := training.Train(j.ctx, j.trainingPlan(), j.trainingTask(trainedModel))
	if err != nil {
		return nil, err
	}
	out := j.trainedOutcome(trained.Trained, trainedModel(trained.Function))
	out.Mesh = trained.Mesh.Cells
	out.Quad, out.Tests = trained.Mesh.Quad, trained.Mesh.Tests
	out.Nodes = trained.Check.Grid.At.Grid
	out.Lattices = latticesOfGrid(trained.Check.Grid)
	out.TauAt = trained.TauAt
	j.completeSteady(out, trained.Check, trained.Layers)
	if out.obstacle == obstacleResolution && trained.Check.ReferenceFails {
		out.obstacle = obstacleReference
	}
	return out, nil
}

func (j job) trainingPlan() *training.Plan { return j.settings.trainingPlan(j.workShare) }

// trainingTask connects a training to the job's log. model turns a function into the model of a checkpoint.
func (j job) trainingTask(model func(*training.Function) *Model) training.Task {
	task := training.Task{Equation: j.eq, WarmStart: j.warmStart, Observer: training.Observer{
		Step: func(params int, loss, estimate float64) {
			j.log.record(Step{Params: params, Loss: loss, Estimate: estimate})
		},
		Checked: j.log.setEstimate,
		Checkpoint: func(latest func() *training.Function) error {
			return j.checkpoint(func() (*Model, error) { return model(latest()), nil })
		},
	}}
	if j.settings.Init != nil {
		task.Init = j.settings.Init.trained().function()
	}
	return task
}

// trainedOutcome begins the outcome of any training, whose function is the model m. It counts the time of its checks.
func (j job) trainedOutcome(t training.Trained, m *Model) *outcome {
	j.log.checking += t.CheckTime
	return &outcome{rows: t.Rows, Result: &Result{Model: m, Record: Record{
		Optimizer: j.settings.Optimizer.String(), BC: training.BoundaryTreatment(&t.Function.Space.Frame),
		Iterations: t.Steps, Loss: t.Loss, Stop: t.Stop,
	}}}
}

// trainedModel returns the model of a function.
func trainedModel(f *training.Function) *Model {
	return newModel(f.Design, f.Space.Frame, f.Space.Inner, f.Theta, f.TauTheta).onAtlas(f.Atlas)
}

// function is the inverse of trainedModel, for a model without windows.
func (m *Model) function() *training.Function {
	return &training.Function{Design: m.Design, Atlas: m.Atlas, Space: m.Space, Theta: m.Theta, TauTheta: m.TauTheta}
}

// latticesOfGrid returns Result.Lattices for the grid of a check: its nodes on a box, and else a lattice in each of its cells.
func latticesOfGrid(grid *estimate.Grid) func() []mesh.Lattice {
	nodes, cells := grid.At.Grid, grid.Cells()
	return func() (all []mesh.Lattice) {
		if nodes != nil {
			points := mesh.Grid(nodes...)
			return []mesh.Lattice{{Points: points, Shape: [2]int{len(nodes[0]), points.Len() / len(nodes[0])}}}
		}
		for _, cell := range cells {
			all = append(all, cell.Lattice([2]int{leastPlotPoints, leastPlotPoints}))
		}
		return all
	}
}
