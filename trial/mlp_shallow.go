package trial

import (
	"math"

	"github.com/hpvpinn/hpvpinn/internal/kernel"
	"github.com/hpvpinn/hpvpinn/mesh"
)

// shallowNetwork evaluates an MLP with one hidden layer and one output as a sum of atoms (the paper's
// Proposition 1). That is faster than the general network, because it stores no jets for the neurons.
// The Jacobian's cost lies in writing it, so that is left to the general network.
type shallowNetwork struct {
	activation Activation
	theta      []float64
	neurons    []shallowNeuron
	sum        atomSum

	general          *network
	generalIsCurrent bool // it has run forward on the latest batch
}

// shallowNeuron relates a neuron to its atom. With the output weight α, the atom has B = α·f1·λ₁ and A = α·f2·λ₂,
// and the neuron adds α·λ₁·logD to the constant. See Activation.shapeFactors.
type shallowNeuron struct {
	lambda1, lambda2, d float64
	f1, f2              float64
	logD                float64 // zero unless the activation is ICauchy
}

// split divides θ, or a gradient, into the output layer, the hidden layer and its shapes.
func (n *shallowNetwork) split(theta []float64) (head []float64, hidden Matrix, shapes []float64) {
	width := len(n.sum.atoms)
	hidden, shapes = takeDense(theta[width+1:], len(n.general.input.unit), width)
	return theta[:width+1], hidden, shapes
}

// neuron reads neuron j from the shapes of the hidden layer.
func (n *shallowNetwork) neuron(j int, shapes []float64) shallowNeuron {
	if !n.activation.HasShape() {
		return shallowNeuron{lambda2: 1, d: 1, f2: 1}
	}
	width := len(n.sum.atoms)
	c := shallowNeuron{lambda1: shapes[j], lambda2: shapes[width+j], d: kernel.Width(shapes[2*width+j])}
	c.f1, c.f2 = n.activation.shapeFactors(c.d)
	if n.activation == ICauchy {
		c.logD = math.Log(c.d)
	}
	return c
}

func (n *shallowNetwork) Load(theta []float64) {
	n.general.Load(theta)
	n.theta = theta
	n.neurons = n.neurons[:0]
	head, hidden, shapes := n.split(theta)
	width, input := len(n.sum.atoms), n.general.input
	n.sum.constant = head[width]
	for j, alpha := range head[:width] {
		c := n.neuron(j, shapes)
		bias := hidden.At(j, hidden.Cols-1)
		atom := kernel.Atom{Lambda1: alpha * c.f1 * c.lambda1, Lambda2: alpha * c.f2 * c.lambda2, Shift: bias / c.d}
		for k, unit := range input.unit {
			atom.Anchor[k] = input.origin[k]
			atom.Slope[k] = hidden.At(j, k) / (unit * c.d)
		}
		n.sum.set(j, atom)
		n.sum.constant += alpha * c.logD * c.lambda1
		n.neurons = append(n.neurons, c)
	}
}

func (n *shallowNetwork) Eval(dst *Jet, at mesh.Points) {
	n.sum.eval(dst, at)
	n.remember(at, dst.Order())
}

func (n *shallowNetwork) EvalDerivatives(dst *Jet, at mesh.Points) {
	n.sum.evalDerivatives(dst, at)
	n.remember(at, dst.Order())
}

// remember keeps the batch for Jacobian.
func (n *shallowNetwork) remember(at mesh.Points, order Order) {
	n.general.setPoints(at, order)
	n.generalIsCurrent = false
}

func (n *shallowNetwork) Jacobian(dst Matrix, w *Jet) {
	if !n.generalIsCurrent {
		n.general.forward()
		n.generalIsCurrent = true
	}
	n.general.Jacobian(dst, w)
}

// Pullback takes the derivatives in the atoms to those in θ, by the chain rule through Load.
func (n *shallowNetwork) Pullback(grad []float64, w *Jet) {
	head, hidden, shapes := n.split(grad)
	width := len(n.sum.atoms)
	byConstant := n.sum.pullback(w)
	head[width] += byConstant
	for j := range n.neurons {
		c, atom := &n.neurons[j], &n.sum.atoms[j]
		g := n.sum.loops.Gradient(j)
		by1 := c.f1*g.Lambda1 + c.logD*byConstant // in α·λ₁
		by2 := c.f2 * g.Lambda2                   // in α·λ₂
		head[j] += c.lambda1*by1 + c.lambda2*by2
		row := hidden.Row(j)
		for k, unit := range n.general.input.unit {
			row[k] += g.Slope[k] / (unit * c.d)
		}
		row[len(row)-1] += g.Shift / c.d
		if !n.activation.HasShape() {
			continue
		}
		// Besides t, d enters through f1, f2 and logD.
		byFactors := -atom.Lambda1*g.Lambda1 - 2*atom.Lambda2*g.Lambda2
		if n.activation == ICauchy {
			byFactors = atom.Lambda1*byConstant - atom.Lambda2*g.Lambda2
		}
		alpha := n.theta[j]
		shapes[j] += alpha * by1
		shapes[width+j] += alpha * by2
		shapes[2*width+j] += byLogWidth(atom, &g) + byFactors
	}
}
