package vpinn

import (
	"slices"
	"time"

	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/trial"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/elements"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/equation"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/estimate"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/layers"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/quantity"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/survey"
)

// solveElements is the engine of the local polynomial space for a steady equation.
func solveElements(j job) (*outcome, error) {
	j.eq = j.equationFromInit()
	options := j.elementsOptions()
	options.Progress = j.afterRound
	if init := j.settings.Init; init != nil {
		options.Start, _ = init.Space.Inner.(*trial.Piecewise)
	}
	stepsBefore := len(j.log.history)
	solution, err := elements.NewSolver(j.eq, options).Solve(j.ctx, j.settings.Tol)
	if err != nil {
		return nil, err
	}
	space, degree := solution.Space, slices.Max(solution.Space.Degrees())
	out := &outcome{Result: &Result{
		Record: elementsRecord(degree, len(j.log.history)-stepsBefore, solution.Indicator, solution.Stop),
		Model:  elementsModel(solution.Function), Mesh: space.Tree().Cells(), Lattices: space.Lattices,
	}}
	out.walls = solution.Own.Walls
	for _, f := range solution.Nearby {
		out.nearby = append(out.nearby, elementsModel(f))
	}

	checking := time.Now()
	check, err := j.checkElements(solution)
	if err != nil {
		return nil, err
	}
	if solution.Own.Tree != nil && j.settings.Cells == 0 {
		out.readings = []quantity.Row{solution.Read(j.report)}
	}
	j.log.checking += solution.Checking + time.Since(checking)

	var candidates []survey.Layer
	if out.Atlas == nil {
		boxes := mesh.Boxes(out.Mesh)
		out.Nodes = nodesOf(boxes, degree)
		candidates = layers.AddInner(survey.LayersOf(solution.Equation), out.Model, out.Domain, boxes, solution.Breaks)
	}
	j.completeSteady(out, check, candidates)
	if out.obstacle == obstacleResolution && solution.BelowFloats {
		out.obstacle = obstacleFloats
	}
	return out, nil
}

// equationFromInit returns the job's steady equation with the model of Settings.Init, if there is one, as its guess.
func (j job) equationFromInit() *equation.Equation {
	if j.settings.Init == nil {
		return j.eq
	}
	return j.eq.From(j.settings.Init.function().Pointwise())
}

func (j job) elementsOptions() elements.Options {
	s := &j.settings
	return elements.Options{
		Degree: s.Trial.(trial.Elements).Degree, Cells: s.Cells, Tau: s.weak().Tau, Rounds: s.Iters, Threads: s.Threads,
		Report: j.report, Nearby: j.nearby,
	}
}

// afterRound records a solve on one mesh as a step.
func (j job) afterRound(round elements.Round) error {
	step := Step{Params: round.Params, Loss: round.Indicator * round.Indicator}
	if round.Checked != nil {
		step.Estimate = round.Checked.OverSize(round.Checked.Error)
	}
	j.log.record(step)
	return j.checkpoint(func() (*Model, error) { return elementsModel(round.Function()), nil })
}

// checkElements returns the solution's own check. On a fixed mesh, which may be far too
// coarse for two degrees to tell the error, it measures against a reference as for any function.
func (j job) checkElements(solution *elements.Solution) (*estimate.Check, error) {
	if j.settings.Cells == 0 {
		return estimate.Of(j.eq, solution, j.settings.Threads)
	}
	reference, err := estimate.NewReference(j.ctx, j.eq, j.settings.Threads)
	if err != nil {
		return nil, err
	}
	return reference.CheckSolution(j.ctx, solution)
}

// elementsRecord describes elements in the terms of a trained space. Their square indicator stands for the loss.
func elementsRecord(degree, steps int, indicator float64, stop string) Record {
	return Record{
		Optimizer: "none", BC: "penalty", Degree: degree, Tests: degree + 1, Quad: elements.Points(degree),
		Iterations: steps, Loss: indicator * indicator, Stop: stop,
	}
}

func elementsModel(f elements.Function) *Model {
	return newModel(trial.Elements{}.String(), f.Framed().Frame, f.Space, f.Theta, nil).onAtlas(f.Space.Tree().Atlas())
}

// nodesOf returns, for each axis, the edges of the cells, with points between them such
// that each cell has about as many as its degree.
func nodesOf(cells mesh.Mesh, degree int) [][]float64 {
	nodes := make([][]float64, len(cells[0]))
	for k := range nodes {
		edges := cells.Edges(k)
		for i := range edges.Cells() {
			nodes[k] = append(nodes[k], mesh.Uniform(edges.Cell(i), degree)[:degree]...)
		}
		nodes[k] = slices.Compact(append(nodes[k], edges[edges.Cells()]))
	}
	return nodes
}
