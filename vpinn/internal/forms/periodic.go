package forms

import (
	"github.com/hpvpinn/hpvpinn/internal/kernel"
	"github.com/hpvpinn/hpvpinn/trial"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/equation"
)

// pairBlock has a row for each two points that periodic sides join: the sum of their own rows.
type pairBlock struct {
	pointBlock
	pair func(i, end int) int // see equation.Equation.Seam
}

// periodicRows returns the blocks that make u and its flux agree across two periodic sides.
func (a assembler) periodicRows(piece equation.Piece, along, shares []float64) ([]block, error) {
	at, flux, pair, err := a.eq.Seam(piece, along)
	if err != nil {
		return nil, err
	}
	jump := equation.NewOperator(0, at.Len(), trial.Values)
	for i := range along {
		jump.Weights.U[pair(i, 0)], jump.Weights.U[pair(i, 1)] = 1, -1
	}
	var blocks []block
	for _, op := range []equation.Operator{jump, a.about(flux, at)} {
		scales := a.boundaryWeights(at, op)
		for i, share := range shares {
			scale := min(scales[pair(i, 0)], scales[pair(i, 1)]) * share * a.spec.penaltyRoot()
			scales[pair(i, 0)], scales[pair(i, 1)] = scale, scale
		}
		blocks = append(blocks, &pairBlock{pointBlock{at: at, op: op.Scaled(scales)}, pair})
	}
	return blocks, nil
}

func (b *pairBlock) rows() int { return b.at.Len() / 2 }

func (b *pairBlock) fold(dst, ends []float64) {
	for i := range dst {
		dst[i] = ends[b.pair(i, 0)] + ends[b.pair(i, 1)]
	}
}

func (b *pairBlock) residual(w *worker, dst []float64) {
	w.ends = kernel.Grow(w.ends, b.at.Len())
	b.pointBlock.residual(w, w.ends)
	b.fold(dst, w.ends)
}

func (b *pairBlock) jacobian(w *worker, dst kernel.Matrix) {
	w.wide.Resize(dst.Rows, b.at.Len())
	b.pointBlock.jacobian(w, w.wide)
	for p := range dst.Rows {
		b.fold(dst.Row(p), w.wide.Row(p))
	}
}

func (b *pairBlock) pullback(w *worker, grad, v []float64) {
	for i, weight := range v {
		w.ends[b.pair(i, 0)], w.ends[b.pair(i, 1)] = weight, weight
	}
	b.pointBlock.pullback(w, grad, w.ends)
}
