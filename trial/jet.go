package trial

import "github.com/hpvpinn/hpvpinn/internal/kernel"

// Order says how many derivatives a Jet holds.
type Order int

// The orders of a Jet. Each includes those before it.
const (
	Values Order = iota
	Gradients
	Laplacians
)

// Jet holds u, ∇u and Δu on a batch of points, or weights for them. Each of these slices is called a channel.
//
// There are no mixed derivatives, because a scalar diffusion needs only Δu, and Δu of a composition follows from
// the gradients and Laplacians of its parts. So every layer of a network carries four channels where the whole
// Hessian would take six. For a tensor diffusion the solver takes differences of the gradient.
type Jet struct {
	U    []float64
	Grad [][]float64 // Grad[k][i] is ∂ₖu at point i; empty below order Gradients
	Lap  []float64   // nil below order Laplacians
	Aux  []float64   // a network's second output, for the spaces that have one; otherwise nil

	store []float64
}

// NewJet returns a zero jet for n points in dim dimensions.
func NewJet(dim, n int, order Order) *Jet {
	j := new(Jet)
	j.Resize(dim, n, order)
	return j
}

// Resize reshapes the jet, reusing its storage. It leaves the values
// unspecified and Aux nil.
func (j *Jet) Resize(dim, n int, order Order) {
	j.store = kernel.Grow(j.store, (dim+2)*n)
	*j = Jet{U: j.store[:n], Grad: j.Grad[:0], store: j.store}
	if order >= Gradients {
		for k := range dim {
			j.Grad = append(j.Grad, j.store[(k+1)*n:(k+2)*n])
		}
	}
	if order == Laplacians {
		j.Lap = j.store[(dim+1)*n:]
	}
}

// Order returns the jet's order.
func (j *Jet) Order() Order {
	switch {
	case j.Lap != nil:
		return Laplacians
	case len(j.Grad) > 0:
		return Gradients
	}
	return Values
}

// channels returns u, ∂x, ∂y and Δu, with nil for those that the jet lacks.
func (j *Jet) channels() kernel.Channels {
	all := kernel.Channels{0: j.U, 3: j.Lap}
	copy(all[1:3], j.Grad)
	return all
}

// scaleJet sets u, ∇u and Δu of dst to s times those of src, which may be dst.
func scaleJet(dst, src *Jet, s float64) {
	scale := func(dst, src []float64) {
		for i, v := range src {
			dst[i] = s * v
		}
	}
	scale(dst.U, src.U)
	scale(dst.Lap, src.Lap)
	for k := range src.Grad {
		scale(dst.Grad[k], src.Grad[k])
	}
}

// slice returns u, ∇u and Δu at the points from i to end−1, sharing storage.
func (j *Jet) slice(i, end int) *Jet {
	part := &Jet{U: j.U[i:end]}
	for _, grad := range j.Grad {
		part.Grad = append(part.Grad, grad[i:end])
	}
	if j.Lap != nil {
		part.Lap = j.Lap[i:end]
	}
	return part
}
