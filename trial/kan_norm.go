package trial

import "github.com/hpvpinn/hpvpinn/internal/kernel"

// layerNorm maps the rows x to (x − mean)/√(variance + 1e-5), as jets.
type layerNorm struct {
	inverseRoot *kernel.Neurons

	mean, centred, variance, factor, out kernel.Jets
	inWeight, factorWeight               kernel.Jets
}

func newLayerNorm() *layerNorm {
	n := &layerNorm{inverseRoot: kernel.NewNeurons(kernel.ProfileInverseRoot, 1)}
	n.inverseRoot.Shift[0] = 1e-5
	return n
}

// centre subtracts the mean of the rows. This map is its own adjoint.
func (n *layerNorm) centre(j kernel.Jets) {
	resizeCleared(&n.mean, 1, j.JetShape)
	for i := range j.Rows {
		kernel.Axpy(n.mean.Row(0), 1/float64(j.Rows), j.Row(i))
	}
	for i := range j.Rows {
		kernel.Axpy(j.Row(i), -1, n.mean.Row(0))
	}
}

func (n *layerNorm) forward(in kernel.Jets) kernel.Jets {
	n.centred.Resize(in.Rows, in.JetShape)
	n.centred.CopyFrom(in.Matrix)
	n.centre(n.centred)
	resizeCleared(&n.variance, 1, in.JetShape)
	kernel.AddJetProduct(&n.variance, &n.centred, &n.centred)
	kernel.Scale(n.variance.Row(0), 1/float64(in.Rows))
	n.factor.Resize(1, in.JetShape)
	n.inverseRoot.Forward(n.factor, n.variance)
	resizeCleared(&n.out, in.Rows, in.JetShape)
	kernel.AddJetProduct(&n.out, &n.centred, &n.factor)
	return n.out
}

// backward turns weights for the output into weights for the input.
func (n *layerNorm) backward(w kernel.Jets) kernel.Jets {
	resizeCleared(&n.inWeight, w.Rows, w.JetShape)
	kernel.AddJetProductAdjoint(&n.inWeight, &w, &n.factor)
	resizeCleared(&n.factorWeight, 1, w.JetShape)
	kernel.AddJetProductAdjoint(&n.factorWeight, &w, &n.centred)
	// These become the weights of the variance, in which each row is a factor twice.
	n.inverseRoot.Pullback(nil, n.factorWeight)
	kernel.Scale(n.factorWeight.Row(0), 2/float64(w.Rows))
	kernel.AddJetProductAdjoint(&n.inWeight, &n.factorWeight, &n.centred)
	n.centre(n.inWeight)
	return n.inWeight
}
