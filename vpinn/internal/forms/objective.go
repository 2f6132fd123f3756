package forms

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/hpvpinn/hpvpinn/internal/kernel"
	"github.com/hpvpinn/hpvpinn/internal/num"
	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/supg"
	"github.com/hpvpinn/hpvpinn/trial"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/equation"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/survey"
	"github.com/hpvpinn/hpvpinn/vpinn/optim"
)

// Objective is the least-squares problem of one trial space on one set of rows.
// Its parameters are those of the space, then those of a learned τ.
type Objective struct {
	space     *trial.Framed
	tauModel  trial.Space // nil unless τ is learned by a network of its own
	assembler assembler
	blocks    []block
	values    int // the number of the last blocks that AddValues has made
}

// NewObjective assembles the rows of a space. random draws the points, if there is no mesh.
func NewObjective(
	s *survey.Survey, spec Spec, space *trial.Framed, tauModel trial.Space, d Discretisation, random *rand.Rand,
) (o *Objective, err error) {
	o = &Objective{space: space, tauModel: tauModel, assembler: newAssembler(s, spec, &space.Frame)}
	o.assembler.d, o.assembler.random = d, random
	o.blocks, err = o.assembler.blocks()
	return o, err
}

// Redraw replaces the random points by as many fresh ones.
func (o *Objective) Redraw() error {
	fresh, err := o.assembler.blocks()
	copy(o.blocks, fresh)
	return err
}

// AddValues adds the rows scale·(u − value) at some points.
func (o *Objective) AddValues(at mesh.Points, values, scales []float64) {
	for from := 0; from < len(values); from += trial.BatchSize {
		to := min(from+trial.BatchSize, len(values))
		op := equation.NewOperator(0, to-from, trial.Values)
		num.Fill(op.Weights.U, 1)
		copy(op.RHS, values[from:to])
		o.blocks = append(o.blocks, &pointBlock{at: at.Slice(from, to), op: op.Scaled(slices.Clone(scales[from:to]))})
		o.values++
	}
}

// ValueBlocks returns the number of the last blocks that AddValues has made.
func (o *Objective) ValueBlocks() int { return o.values }

// block is a group of rows that share a batch of points. jacobian and pullback
// rely on what residual left in the worker.
type block interface {
	rows() int
	points() mesh.Points
	residual(w *worker, dst []float64)
	jacobian(w *worker, dst kernel.Matrix)
	pullback(w *worker, grad, v []float64)
}

// Blocks implements optim.Problem.
func (o *Objective) Blocks() []int {
	offsets := make([]int, len(o.blocks)+1)
	for i, b := range o.blocks {
		offsets[i+1] = offsets[i] + b.rows()
	}
	return offsets
}

// NewWorker implements optim.Problem.
func (o *Objective) NewWorker() optim.Worker {
	w := &worker{objective: o, params: o.space.Params(), dim: len(o.space.Domain)}
	w.u = o.space.NewEvaluator().(trial.DerivativeEvaluator)
	if eq := o.assembler.eq; eq.IsTensor {
		beside := [2]trial.Evaluator{o.space.NewEvaluator(), o.space.NewEvaluator()}
		w.u = &mixedEvaluator{DerivativeEvaluator: w.u, law: eq.Law, beside: beside}
	}
	if o.tauModel != nil {
		w.tau = o.tauModel.NewEvaluator()
	}
	return w
}

// IsCurved reports whether the rows are not affine in u.
func (o *Objective) IsCurved() bool { return !o.assembler.eq.IsLinear && !o.assembler.spec.Tangent }

// Loss returns the sum of the squared rows.
func (o *Objective) Loss(x []float64) float64 {
	norms := o.blockNorms(x, len(o.blocks), 1)
	return kernel.Dot(norms, norms)
}

// Linear returns the number of leading parameters in which u is affine. It is zero if the loss
// or a shared τ makes the rows nonlinear in u, even for a linear equation.
func (o *Objective) Linear() int {
	spec := o.assembler.spec
	if learned, _ := spec.Tau.(supg.Learned); learned.Shared || spec.Limited || spec.Crosswind {
		return 0
	}
	return o.space.Linear()
}

// StepScale sets the step lengths of the space, and leaves those of τ alone.
func (o *Objective) StepScale(dst, x []float64) {
	n := o.space.Params()
	o.space.StepScale(dst[:n], x[:n])
}

// CellNorms returns the norm of the rows of the equation on each cell.
func (o *Objective) CellNorms(x []float64) []float64 {
	perCell := 1
	if o.assembler.spec.Crosswind { // its block comes before that of the equation
		perCell++
	}
	return o.blockNorms(x, len(o.assembler.d.Cells), perCell)
}

// blockNorms takes the first blocks in so many groups of a size, and returns the norm of the last block of each.
func (o *Objective) blockNorms(x []float64, groups, size int) []float64 {
	norms, w := make([]float64, groups), o.NewWorker()
	w.Load(x)
	var rows []float64
	for i := range norms {
		block := (i+1)*size - 1
		rows = kernel.Grow(rows, o.blocks[block].rows())
		w.Residual(rows, block)
		norms[i] = math.Sqrt(kernel.Dot(rows, rows))
	}
	return norms
}
