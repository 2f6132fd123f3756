package trial

import (
	"github.com/hpvpinn/hpvpinn/internal/kernel"
)

// denseLayer is an affine map. Its input ends with the constant 1, and its
// parameters are a row for each output: the weights, then the bias.
type denseLayer struct {
	inputs, outputs   int
	matrix            Matrix
	in, out, inWeight kernel.Jets
}

// denseSize counts the parameters of a denseLayer, in floating point so that absurd sizes do not overflow.
func denseSize(inputs, outputs float64) float64 { return (inputs + 1) * outputs }

// takeDense returns the matrix of a denseLayer from the front of θ, and the rest of θ.
func takeDense(theta []float64, inputs, outputs int) (matrix Matrix, rest []float64) {
	matrix = kernel.View(outputs, inputs+1, theta)
	return matrix, theta[len(matrix.Data):]
}

func (l *denseLayer) params() int { return (l.inputs + 1) * l.outputs }

func (l *denseLayer) load(theta []float64) { l.matrix, _ = takeDense(theta, l.inputs, l.outputs) }

func (l *denseLayer) forward(in kernel.Jets) kernel.Jets {
	l.in = in
	l.out.Resize(l.outputs, in.JetShape)
	kernel.Mul(l.out.Matrix, l.matrix, in.Matrix)
	return l.out
}

func (l *denseLayer) backward(w kernel.Jets, dst derivatives, wantInput bool) kernel.Jets {
	dst.ofMatrix(w, l.in)
	if wantInput {
		l.inWeight.Resize(l.inputs, w.JetShape)
		kernel.TMul(l.inWeight.Matrix, l.matrix.Slice(0, l.outputs, 0, l.inputs), w.Matrix)
	}
	return l.inWeight
}

// activationLayer applies a profile to each row, and appends the constant 1.
// Its parameters, if any, are λ₁ of every neuron, then λ₂, then log d.
type activationLayer struct {
	neurons *kernel.Neurons
	width   int
	out     kernel.Jets
}

// hiddenLayers returns a dense layer and an activation for each width.
func hiddenLayers(a compiledActivation, inputs int, widths ...int) (layers []networkLayer) {
	for _, width := range widths {
		layers = append(layers, &denseLayer{inputs: inputs, outputs: width}, a.layer(width))
		inputs = width
	}
	return layers
}

func (l *activationLayer) params() int {
	if l.neurons.Profile.HasShape() {
		return kernel.ShapeParams * l.width
	}
	return 0
}

func (l *activationLayer) load(theta []float64) {
	if l.neurons.Profile.HasShape() {
		l.neurons.SetShapes(theta)
	}
}

func (l *activationLayer) forward(in kernel.Jets) kernel.Jets {
	resizeWithOne(&l.out, l.width, in.JetShape)
	l.neurons.Forward(l.out.Part(0, l.width), in)
	return l.out
}

func (l *activationLayer) backward(w kernel.Jets, dst derivatives, _ bool) kernel.Jets {
	if dst.jacobian.Rows > 0 {
		l.neurons.Jacobian(dst.jacobian, w)
	} else {
		l.neurons.Pullback(dst.sums, w)
	}
	return w
}
