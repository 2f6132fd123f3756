package trial

import (
	"github.com/hpvpinn/hpvpinn/internal/formula"
	"github.com/hpvpinn/hpvpinn/internal/kernel"
)

// formulaLayer applies a formula to each row, and appends the constant 1. Its parameters
// are the formula's first for every neuron, then its second, and so on.
type formulaLayer struct {
	neurons   *formula.Neurons
	width     int
	perNeuron int // parameters
	chain     kernel.Chain
	factors   [2]Matrix // of F′ and F″ in the weighted jet
	out       kernel.Jets
}

func (l *formulaLayer) params() int { return l.perNeuron * l.width }

func (l *formulaLayer) load(theta []float64) { l.neurons.Load(theta) }

func (l *formulaLayer) forward(in kernel.Jets) kernel.Jets {
	resizeWithOne(&l.out, l.width, in.JetShape)
	out := l.out.Part(0, l.width)
	f := l.neurons.Forward(in.Channel(0), in.Order) // F, F′ and F″
	out.Channel(0).CopyFrom(f[0])
	l.chain.In = in
	copy(l.chain.Slopes[:], f[1:])
	l.chain.Forward(out)
	return l.out
}

func (l *formulaLayer) backward(w kernel.Jets, dst derivatives, _ bool) kernel.Jets {
	for i := range l.factors {
		l.factors[i].Resize(l.width, w.Points)
	}
	l.chain.Factors(&l.factors, w)
	by := l.neurons.Backward(w.Channel(0), l.factors[0], l.factors[1]) // by z, and then by each parameter
	for p, rows := range by[1:] {
		for j := range l.width {
			dst.report(p*l.width+j, rows.Row(j))
		}
	}
	w.Channel(0).CopyFrom(by[0])
	l.chain.Adjoint(w)
	return w
}
