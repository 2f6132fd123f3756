package vpinn

import (
	"math/rand/v2"
	"slices"
	"time"

	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/trial"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/equation"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/estimate"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/forms"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/survey"
	"github.com/hpvpinn/hpvpinn/vpinn/optim"
)

// run is a job that trains a space.
type run struct {
	*job
	survey    *survey.Survey
	reference *estimate.Reference // serves the estimate and the stop, and nothing else

	iterations int
	work       float64        // floating-point operations done
	layers     []survey.Layer // the survey's, and those that the residual has shown since
	grid       *estimate.Grid // the latest, for reuse
	best       *state         // by the estimate
	stop       string
}

// state is a trained function with its check.
type state struct {
	model    *Model
	tauModel trial.Space // nil unless τ is learned by a network of its own
	mesh     forms.Discretisation
	loss     float64
	check    *estimate.Check
}

// train is the engine of the trained spaces.
func train(j *job) (*Result, measure, error) {
	r, err := newRun(j, nil, j.eq.Background)
	if err != nil {
		return nil, nil, err
	}
	design := j.settings.Trial
	if design == nil && j.settings.Init == nil {
		design = trainedSpaceFor(r.survey)
	}
	if j.settings.Init != nil {
		err = r.resume(j.settings.Init)
	} else if err = r.start(design, r.survey); err == nil && r.isStuck() {
		err = r.continuation(design)
	}
	if err != nil {
		return nil, nil, err
	}
	res := r.result()
	return res, j.measureOn(res, r.best.check), nil
}

// newRun surveys the job's equation about a function. It makes a reference, unless it is given one.
func newRun(j *job, reference *estimate.Reference, about equation.Func) (r *run, err error) {
	if checking := time.Now(); reference == nil {
		if reference, err = estimate.NewReference(j.ctx, j.eq, j.settings.Threads); err != nil {
			return nil, err
		}
		j.checking += time.Since(checking)
	}
	s, err := reference.Survey(about, j.settings.surveyOptions(), j.settings.Cells > 0)
	if err != nil {
		return nil, err
	}
	return &run{job: j, survey: s, reference: reference, layers: slices.Clone(s.Layers)}, nil
}

// result describes the run's best state.
func (r *run) result() *Result {
	s, best := r.settings, r.best
	m, nodes, cells := best.model, best.check.Grid.At.Grid, best.check.Grid.Cells()
	res := &Result{Model: m, Mesh: best.mesh.Cells, Nodes: nodes, Record: Record{
		Optimizer: s.Optimizer.String(), BC: treatment(&m.Space.Frame), Quad: best.mesh.Quad, Tests: best.mesh.Tests,
		Iterations: r.iterations, Loss: best.loss, Stop: r.stop,
	}}
	if r.stop != stopTolerance && r.cutShort() {
		res.Stop = string(optim.Budget)
	}
	res.Lattices = func() (all []mesh.Lattice) {
		const perAxis = 9 // points in a cell
		for _, cell := range cells {
			all = append(all, cell.Lattice([2]int{perAxis, perAxis}))
		}
		if nodes == nil {
			return all
		}
		lattice := mesh.Lattice{Points: mesh.Grid(nodes...), Shape: [2]int{len(nodes[0])}}
		lattice.Shape[1] = lattice.Len() / lattice.Shape[0]
		return []mesh.Lattice{lattice}
	}
	if learned, ok := s.learnedTau(); ok {
		state, eq := &state{model: m, tauModel: best.tauModel, mesh: best.mesh}, r.survey.Eq // without the check, which is large
		res.TauAt = func(at mesh.Points) []float64 { return state.tauAt(learned, eq, at) }
	}
	res.trainee = trainee{best.rowsFor(r.survey, s), (&training{run: r, now: *best}).stepWork()}
	r.complete(res, best.check, r.layers, r.remedy(best.check))
	return res
}

// rowsFor returns the way to assemble the state's rows for a nearby equation.
func (st *state) rowsFor(found *survey.Survey, s *Settings) func(*equation.Equation) (*forms.Objective, error) {
	m, tauModel, cells := st.model, st.tauModel, st.mesh // without the check, which is large
	return func(eq *equation.Equation) (*forms.Objective, error) {
		nearby, space, spec, err := s.posedOn(m, found, eq)
		if err != nil {
			return nil, err
		}
		return forms.NewObjective(nearby, spec, space, tauModel, cells, rand.New(rand.NewPCG(s.Seed, forPoints)))
	}
}

// remedy says what to try after a failed verdict.
func (r *run) remedy(check *estimate.Check) string {
	switch s := r.settings; {
	case r.cutShort():
		return cutShortRemedy
	case check.ReferenceFails:
		return "The elements that check this function cannot resolve the problem there, so it may be better than its estimate."
	case s.Cells > 0 || s.Quad > 0 || s.BC != AutoBC || !s.usesLM() || s.Loss != Loss{}:
		return "Leave out bc, cells, quad, loss and optimizer, so that the mesh adapts to the layers, or take trial elements."
	}
	return "Try more iters, another seed or another trial space, or take trial elements."
}

// finished reports whether the accuracy is reached or the user's budget spent.
func (r *run) finished() bool { return r.stop == stopTolerance || r.cutShort() }

// cutShort reports whether the user's time or steps have run out.
func (r *run) cutShort() bool {
	return r.ctx.Err() != nil || r.settings.Iters > 0 && r.iterations >= r.settings.Iters
}

// random returns the seed's stream for one purpose, so that what one part draws
// does not depend on what the others do.
func (r *run) random(purpose uint64) *rand.Rand {
	return rand.New(rand.NewPCG(r.settings.Seed, purpose))
}

const (
	forTrial = iota + 1
	forTau
	forPoints
)
