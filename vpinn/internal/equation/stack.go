package equation

import (
	"slices"

	"github.com/hpvpinn/hpvpinn/internal/num"
	"github.com/hpvpinn/hpvpinn/trial"
)

// Stack returns the operators of several batches as one, on those batches end to end. With
// rate, it adds ∂u/∂t, as one more channel at the end of Grad.
func Stack(parts []Operator, rate bool) Operator {
	points, slopes, order := 0, 0, trial.Values
	for _, part := range parts {
		points += len(part.RHS)
		slopes = max(slopes, len(part.Weights.Grad))
		order = max(order, part.Weights.Order())
	}
	if rate {
		slopes++
	}
	fill := func(dst Operator, u *trial.Jet) {
		for k, grad := range dst.Weights.Grad {
			clear(grad)
			if rate && k == slopes-1 {
				num.Fill(grad, 1)
			}
		}
		from := 0
		for _, part := range parts {
			own := Operator{Weights: jetPart(dst.Weights, part.Weights, from), RHS: dst.RHS[from:][:len(part.RHS)]}
			if u == nil || part.IsLinear() {
				own.copyFrom(part)
			} else {
				part.tangent(own, jetPart(u, part.Weights, from))
			}
			from += len(part.RHS)
		}
	}
	op := NewOperator(slopes, points, order)
	fill(op, nil)
	if slices.ContainsFunc(parts, func(part Operator) bool { return !part.IsLinear() }) {
		op.tangent = fill
	}
	return op
}

// jetPart returns the channels of j that like has, on as many points from an index on. It shares their storage.
func jetPart(j, like *trial.Jet, from int) *trial.Jet {
	to := from + len(like.U)
	part := &trial.Jet{U: j.U[from:to]}
	for k := range like.Grad {
		part.Grad = append(part.Grad, j.Grad[k][from:to])
	}
	if like.Lap != nil {
		part.Lap = j.Lap[from:to]
	}
	return part
}

func (op Operator) copyFrom(src Operator) {
	copy(op.RHS, src.RHS)
	copy(op.Weights.U, src.Weights.U)
	copy(op.Weights.Lap, src.Weights.Lap)
	for k, grad := range src.Weights.Grad {
		copy(op.Weights.Grad[k], grad)
	}
}
