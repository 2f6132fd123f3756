package forms

import (
	"slices"

	"github.com/hpvpinn/hpvpinn/internal/kernel"
	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/trial"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/equation"
)

// worker implements optim.Worker. It holds one goroutine's evaluators and scratch space.
type worker struct {
	objective   *Objective
	params, dim int
	u           trial.DerivativeEvaluator
	tau         trial.Evaluator
	current     block

	op      equation.Operator // of the latest block, as a linear one
	tangent equation.Operator // storage for op, if the block's own is not linear
	jet     trial.Jet         // of u at the latest block
	weights trial.Jet         // storage for scaledWeights
	slopes  []float64         // the derivatives of a pointBlock's rows in the values of its operator
	weak    weakScratch
	ends    []float64     // the rows of a pairBlock, before they are added in pairs
	wide    kernel.Matrix // their Jacobian
}

func (w *worker) Load(x []float64) {
	w.u.Load(x[:w.params])
	if w.tau != nil {
		w.tau.Load(x[w.params:])
	}
}

func (w *worker) Residual(dst []float64, block int) {
	w.current = w.objective.blocks[block]
	w.current.residual(w, dst)
}

// apply sets dst to an operator's value at the points, by way of w.jet, and w.op to its tangent there.
func (w *worker) apply(dst []float64, op equation.Operator, at mesh.Points) {
	if !op.IsLinear() || slices.ContainsFunc(op.Weights.U, func(c float64) bool { return c != 0 }) {
		w.u.Eval(&w.jet, at)
	} else { // u itself has no weight
		w.u.EvalDerivatives(&w.jet, at)
	}
	w.op = op.Tangent(&w.tangent, &w.jet)
	w.op.Apply(dst, &w.jet)
}

func (w *worker) Jacobian(dst kernel.Matrix) { w.current.jacobian(w, dst) }

func (w *worker) Pullback(grad, v []float64) { w.current.pullback(w, grad, v) }

// split parts a Jacobian into the rows of the space and those of τ.
func (w *worker) split(dst kernel.Matrix) (space, tau kernel.Matrix) {
	n := min(dst.Rows, w.params)
	return dst.Slice(0, n, 0, dst.Cols), dst.Slice(n, dst.Rows, 0, dst.Cols)
}

// scaledWeights returns the weights of the latest operator, multiplied at each point by a factor.
func (w *worker) scaledWeights(factors []float64) *trial.Jet {
	w.weights.Resize(len(w.op.Weights.Grad), len(factors), w.op.Weights.Order())
	equation.ScaleJet(&w.weights, w.op.Weights, factors)
	return &w.weights
}
