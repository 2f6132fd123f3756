package trial

import (
	"github.com/hpvpinn/hpvpinn/internal/kernel"
	"github.com/hpvpinn/hpvpinn/internal/num"
	"github.com/hpvpinn/hpvpinn/mesh"
)

// network evaluates a chain of layers, for MLP, Fourier and KAN, and for a Ridge with a formula.
// Jets go forward through the layers, with a row per neuron, and weights for those jets come back.
// θ holds the parameters of the output layer, which enter linearly, and then those of the others in order.
type network struct {
	input  inputMap
	layers []networkLayer
	frozen int // this many leading layers are not trained, and have no part of θ
	// byTime makes ∂u/∂t the one derivative. Otherwise the derivatives are those in space.
	byTime bool

	coordinates kernel.Jets // the input at the latest points
	weights     kernel.Jets // on the outputs
}

// networkLayer maps jets to jets. It owns those that it returns.
type networkLayer interface {
	params() int
	// load takes the layer's own part of θ.
	load(theta []float64)
	forward(in kernel.Jets) kernel.Jets
	// backward takes weights for the output, which it may overwrite, and reports
	// the derivatives in its own parameters. It returns weights for the input if asked.
	backward(w kernel.Jets, dst derivatives, wantInput bool) kernel.Jets
}

// inputMap takes x to a network's input, (x − origin)/unit on each axis.
type inputMap struct{ origin, unit []float64 }

// centredInput maps the domain to [−1, 1] on each axis.
func centredInput(domain mesh.Box) (m inputMap) {
	for _, iv := range domain {
		m.origin = append(m.origin, iv.Mid())
		m.unit = append(m.unit, iv.Len()/2)
	}
	return m
}

// unitInput maps the domain to [0, 1] on each axis.
func unitInput(domain mesh.Box) (m inputMap) {
	for _, iv := range domain {
		m.origin = append(m.origin, iv.Min)
		m.unit = append(m.unit, iv.Len())
	}
	return m
}

// resizeWithOne gives j some rows to be filled, and after them the constant 1,
// on which the biases of a dense layer act.
func resizeWithOne(j *kernel.Jets, rows int, shape kernel.JetShape) {
	j.Resize(rows+1, shape)
	num.Fill(j.Row(rows)[:shape.Points], 1)
	clear(j.Row(rows)[shape.Points:])
}

// head returns the output layer.
func (n *network) head() networkLayer { return n.layers[len(n.layers)-1] }

func (n *network) Load(theta []float64) {
	start := n.head().params()
	n.head().load(theta[:start])
	for _, s := range n.layers[n.frozen : len(n.layers)-1] {
		s.load(theta[start : start+s.params()])
		start += s.params()
	}
}

// setPoints makes the jets of the inputs at a batch of points.
func (n *network) setPoints(at mesh.Points, order Order) {
	points := at.Len()
	first, dim := 0, min(len(at.Coord), timeAxis) // the derivatives are along dim axes, from first on
	if n.byTime {
		first, dim = timeAxis, 1
	}
	resizeWithOne(&n.coordinates, len(at.Coord), kernel.JetShape{Points: points, Dim: dim, Order: int(order)})
	for k, coord := range at.Coord {
		row := n.coordinates.Row(k)
		origin, slope := n.input.origin[k], 1/n.input.unit[k]
		for i, x := range coord {
			row[i] = (x - origin) * slope
		}
		clear(row[points:])
		if order >= Gradients && first <= k && k < first+dim {
			num.Fill(row[(k-first+1)*points:][:points], slope)
		}
	}
}

// forward returns the outputs at the latest points: u, and then aux if there is one.
func (n *network) forward() kernel.Jets {
	jets := n.coordinates
	for _, s := range n.layers {
		jets = s.forward(jets)
	}
	n.weights.Resize(jets.Rows, jets.JetShape)
	return jets
}

// pairChannels calls do on each channel of j and its place in a network's outputs.
func pairChannels(j *Jet, outputs kernel.Jets, do func(channel, output []float64)) {
	points := outputs.Points
	u := outputs.Row(0)
	do(j.U, u[:points])
	for k, derivative := range j.Grad {
		do(derivative, u[(k+1)*points:][:points])
	}
	if j.Lap != nil {
		do(j.Lap, u[len(u)-points:])
	}
	if outputs.Rows > 1 {
		do(j.Aux, outputs.Row(1)[:points])
	}
}

func (n *network) Eval(dst *Jet, at mesh.Points) {
	n.setPoints(at, dst.Order())
	pairChannels(dst, n.forward(), func(channel, output []float64) { copy(channel, output) })
}

func (n *network) Jacobian(dst Matrix, w *Jet) { n.backward(derivatives{jacobian: dst}, w) }

func (n *network) Pullback(grad []float64, w *Jet) { n.backward(derivatives{sums: grad}, w) }

// backward carries the weights from the output to the input, or only through the output layer if dst
// has room for no more than its parameters.
func (n *network) backward(dst derivatives, w *Jet) {
	n.weights.Clear()
	pairChannels(w, n.weights, func(channel, output []float64) { copy(output, channel) })
	end, headSize := dst.count(), n.head().params()
	weights := n.head().backward(n.weights, dst.part(0, min(headSize, end)), end > headSize)
	if end <= headSize {
		return
	}
	for i := len(n.layers) - 2; i >= n.frozen; i-- {
		start := end - n.layers[i].params()
		weights = n.layers[i].backward(weights, dst.part(start, end), i > n.frozen)
		end = start
	}
}
