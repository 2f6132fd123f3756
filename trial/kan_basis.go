package trial

import "github.com/hpvpinn/hpvpinn/internal/kernel"

const (
	kanGaussians = 7
	kanFeatures  = kanGaussians + 1 // per input: the Gaussians, and the input itself
	// kanSpacing is the distance between centres, and the width h in exp(−((y − centre)/h)²).
	kanSpacing = 8.0 / (kanGaussians - 1)
)

// kanBasis is the layer before the matrix of a KAN layer. Its parameters are the
// scale of every input, then the shift.
type kanBasis struct {
	inputs    int
	scales    []float64
	norm      *layerNorm // or nil
	gaussians [kanGaussians]*kernel.Neurons

	normal kernel.Jets // the inputs after the norm
	scaled kernel.Jets // those times their scales, in units of kanSpacing
	out    kernel.Jets
}

func newKANBasis(inputs int, normalises bool) *kanBasis {
	b := &kanBasis{inputs: inputs}
	if normalises {
		b.norm = newLayerNorm()
	}
	for m := range b.gaussians {
		b.gaussians[m] = kernel.NewNeurons(kernel.ProfileGaussian, inputs)
	}
	return b
}

func (b *kanBasis) params() int { return 2 * b.inputs }

func (b *kanBasis) load(theta []float64) {
	b.scales = theta[:b.inputs]
	for m, gaussian := range b.gaussians {
		for i, shift := range theta[b.inputs:] {
			gaussian.Shift[i] = shift/kanSpacing - float64(m-kanGaussians/2)
		}
	}
}

// feature returns feature m of every input.
func (b *kanBasis) feature(j kernel.Jets, m int) kernel.Jets {
	return j.Part(m*b.inputs, (m+1)*b.inputs)
}

func (b *kanBasis) forward(in kernel.Jets) kernel.Jets {
	b.normal = in.Part(0, b.inputs)
	resizeWithOne(&b.out, kanFeatures*b.inputs, in.JetShape)
	b.feature(b.out, kanGaussians).CopyFrom(b.normal.Matrix)
	if b.norm != nil {
		b.normal = b.norm.forward(b.normal)
	}
	resizeCleared(&b.scaled, b.inputs, in.JetShape)
	for i, scale := range b.scales {
		kernel.Axpy(b.scaled.Row(i), scale/kanSpacing, b.normal.Row(i))
	}
	for m, gaussian := range b.gaussians {
		gaussian.Forward(b.feature(b.out, m), b.scaled)
	}
	return b.out
}

func (b *kanBasis) backward(w kernel.Jets, dst derivatives, wantInput bool) kernel.Jets {
	// The weights of y = scale·normal + shift gather where the first Gaussian's were.
	y := b.feature(w, 0)
	for m, gaussian := range b.gaussians {
		gaussian.Pullback(nil, b.feature(w, m))
		if m > 0 {
			addJets(y, b.feature(w, m))
		}
	}
	one := b.out.Part(b.out.Rows-1, b.out.Rows)
	for i, scale := range b.scales {
		row := y.Part(i, i+1)
		kernel.Scale(row.Row(0), 1/kanSpacing)
		dst.part(i, i+1).ofMatrix(row, b.normal.Part(i, i+1))
		dst.part(b.inputs+i, b.inputs+i+1).ofMatrix(row, one)
		kernel.Scale(row.Row(0), scale)
	}
	raw := b.feature(w, kanGaussians)
	if wantInput {
		if b.norm != nil {
			y = b.norm.backward(y)
		}
		addJets(raw, y)
	}
	return raw
}

func addJets(dst, src kernel.Jets) {
	for i := range dst.Rows {
		kernel.Axpy(dst.Row(i), 1, src.Row(i))
	}
}

func resizeCleared(j *kernel.Jets, rows int, shape kernel.JetShape) {
	j.Resize(rows, shape)
	j.Clear()
}
