package equation

import (
	"cmp"
	"math"

	"github.com/hpvpinn/hpvpinn/internal/kernel"
	"github.com/hpvpinn/hpvpinn/internal/num"
	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/trial"
)

// Operator is Lu − f at a batch of points, as weights on the jet of u.
type Operator struct {
	Weights *trial.Jet // c, b and −ε
	RHS     []float64
}

// OperatorAt evaluates the coefficients at the points, or just inside the domain
// for those on its boundary.
func (eq *Equation) OperatorAt(at mesh.Points) (Operator, error) { return eq.ParallelOperatorAt(at, 1) }

// ParallelOperatorAt is OperatorAt on several threads.
func (eq *Equation) ParallelOperatorAt(at mesh.Points, threads int) (Operator, error) {
	const perTask = 1024
	op := Operator{trial.NewJet(eq.Dim(), at.Len(), trial.Laplacians), make([]float64, at.Len())}
	errs := make([]error, (at.Len()+perTask-1)/perTask)
	lowX, lowY := eq.Interior(math.Inf(-1), math.Inf(-1))
	highX, highY := eq.Interior(math.Inf(1), math.Inf(1))
	kernel.Parallel(threads, len(errs), func(_, task int) {
		for i := task * perTask; i < min((task+1)*perTask, at.Len()) && errs[task] == nil; i++ {
			x, y := at.XY(i)
			if x <= lowX || x >= highX || eq.Dim() == 2 && (y <= lowY || y >= highY) {
				x, y = eq.Interior(x, y)
			}
			op.Weights.U[i], op.Weights.Lap[i], op.RHS[i] = eq.C.At(x, y), -eq.Eps, eq.F.At(x, y)
			sum := op.Weights.U[i] + op.RHS[i]
			for k, grad := range op.Weights.Grad {
				grad[i] = eq.B[k].At(x, y)
				sum += grad[i]
			}
			if !num.Finite(sum) {
				errs[task] = eq.CheckCoefficients(x, y)
			}
		}
	})
	return op, cmp.Or(errs...)
}

// Apply sets dst to the operator's value on a jet that has at least its channels.
func (op Operator) Apply(dst []float64, u *trial.Jet) {
	w := op.Weights
	for i := range dst {
		dst[i] = w.U[i]*u.U[i] - op.RHS[i]
	}
	for k, grad := range w.Grad {
		for i, b := range grad {
			dst[i] += b * u.Grad[k][i]
		}
	}
	for i, e := range w.Lap {
		dst[i] += e * u.Lap[i]
	}
}
