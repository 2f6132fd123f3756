package trial

import (
	"slices"

	"github.com/hpvpinn/hpvpinn/internal/kernel"
)

// formulaNetwork returns the evaluator of a space whose activation is a formula. The loops for atoms know
// only the built-in activations, so this is a network: t for each atom, then the formula, then the sum.
func (s *ridgeSpace) formulaNetwork() *network {
	count, dim := len(s.Atoms), len(s.Domain)
	return &network{
		input:  inputMap{origin: make([]float64, dim), unit: slices.Repeat([]float64{1}, dim)},
		layers: []networkLayer{&ridgeLayer{space: s}, s.compiled.layer(count), &denseLayer{inputs: count, outputs: 1}},
	}
}

// ridgeLayer gives the jet of each atom's t from the coordinates. Its parameters are the
// angles, offsets and log ρ of a ridgeSpace.
type ridgeLayer struct {
	space   *ridgeSpace
	atoms   []kernel.Atom
	in, out kernel.Jets
	byPlace Matrix // one atom's derivatives in its angle, its offset and its log ρ
}

func (l *ridgeLayer) params() int { return (len(l.space.Domain) + 1) * len(l.space.Atoms) }

func (l *ridgeLayer) load(theta []float64) {
	l.atoms = l.atoms[:0]
	for j := range l.space.Atoms {
		l.atoms = append(l.atoms, l.space.placed(j, theta))
	}
}

func (l *ridgeLayer) forward(in kernel.Jets) kernel.Jets {
	l.in = in
	l.out.Resize(len(l.atoms), in.JetShape)
	l.out.Clear()
	for j, atom := range l.atoms {
		row := l.out.Row(j)
		for i := range in.Points {
			row[i] = atom.Shift
		}
		for k := range in.Dim {
			for i, x := range in.Row(k)[:in.Points] {
				row[i] += atom.Slope[k] * (x - atom.Anchor[k])
			}
			if in.Order > 0 { // the last row of the input is the constant 1
				kernel.Axpy(row[(k+1)*in.Points:][:in.Points], atom.Slope[k], in.Row(in.Dim)[:in.Points])
			}
		}
	}
	return l.out
}

func (l *ridgeLayer) backward(w kernel.Jets, dst derivatives, _ bool) kernel.Jets {
	count, n := len(l.atoms), w.Points
	l.byPlace.Resize(3, n)
	byAngle, byOffset, byLogWidth := l.byPlace.Row(0), l.byPlace.Row(1), l.byPlace.Row(2)
	for j, atom := range l.atoms {
		weights := w.Row(j)
		for i, t := range l.out.Row(j)[:n] {
			byAngle[i] = 0
			byOffset[i] = atom.Slide * weights[i]
			byLogWidth[i] = -t * weights[i]
		}
		for k := range w.Dim {
			for i, x := range l.in.Row(k)[:n] {
				byAngle[i] += atom.Turn[k] * (x - atom.Anchor[k]) * weights[i]
			}
			if w.Order > 0 {
				kernel.Axpy(byAngle, atom.Turn[k], weights[(k+1)*n:][:n])
				kernel.Axpy(byLogWidth, -atom.Slope[k], weights[(k+1)*n:][:n])
			}
		}
		for p := range w.Dim + 1 { // one dimension has no angle
			dst.report(p*count+j, l.byPlace.Row(p+2-w.Dim))
		}
	}
	return w
}
