package forms

import (
	"context"
	"slices"

	"github.com/hpvpinn/hpvpinn/internal/kernel"
	"github.com/hpvpinn/hpvpinn/trial"
)

// stripGram forms JᵀJ of a product space strip by strip. The cells of a strip share
// their nodes on one axis, so their rows see that axis's n functions only through
// the r jets at those nodes: J = Jₛ·(E ⊗ I), with E of r × n. Then
// JᵀJ = Σ (E ⊗ I)ᵀ·JₛᵀJₛ·(E ⊗ I) takes about (r/n)² of the work.
type stripGram struct {
	frame       trial.Frame
	assembler   assembler
	blocks      []block
	space       trial.Separable
	axis        int // the one with more functions
	long, short int // the numbers of functions on it and on the other
}

// strip is a set of blocks with the same nodes on the long axis.
type strip struct {
	blocks []block
	jets   kernel.Matrix // Eᵀ
	gram   kernel.Matrix // JₛᵀJₛ, with index jet·short + function
}

// newStripGram returns nil if the space is no product, or too small to gain.
func newStripGram(framed *trial.Framed, quad int) *stripGram {
	space, ok := framed.Inner.(trial.Separable)
	if !ok || len(framed.Domain) != 2 || quad == 0 {
		return nil
	}
	g := &stripGram{frame: framed.Frame, space: space, long: space.Functions(0), short: space.Functions(1)}
	if g.short > g.long {
		g.axis, g.long, g.short = 1, g.short, g.long
	}
	if g.long < 4*quad+4 { // not well above the 3·quad jets of a strip
		return nil
	}
	return g
}

// FastGram returns a shortcut to JᵀJ, as optim.Options.Gram describes it, or nil if the space has none.
func (o *Objective) FastGram() func(context.Context, kernel.Matrix) []int {
	g := newStripGram(o.space, o.assembler.d.Quad)
	if g == nil || o.assembler.eq.IsTensor || o.IsCurved() {
		return nil
	}
	g.blocks, g.assembler = o.blocks, o.assembler
	return g.form
}

// StripParams returns the columns of a strip's Jacobian, or 0 if the space has no shortcut to JᵀJ.
func StripParams(space *trial.Framed, quad int) int {
	if g := newStripGram(space, quad); g != nil {
		return 3 * quad * g.short // a value and two derivatives at each node
	}
	return 0
}

// index returns the place in θ of function i of the long axis, out of n, times function j of the short.
func (g *stripGram) index(i, j, n int) int {
	if g.axis == 0 {
		return i*g.short + j
	}
	return j*n + i
}

// form adds the lower triangle of JᵀJ to dst, and returns the parameter of each of its rows.
func (g *stripGram) form(ctx context.Context, dst kernel.Matrix) (order []int) {
	var strips []*strip
	byNodes := map[float64]*strip{}
	for _, b := range g.blocks {
		nodes := b.points().Grid[g.axis]
		s := byNodes[nodes[0]]
		if s == nil || !slices.Equal(nodes, s.blocks[0].points().Grid[g.axis]) {
			s = new(strip)
			byNodes[nodes[0]] = s
			strips = append(strips, s)
		}
		s.blocks = append(s.blocks, b)
	}
	const together = 4 // strips per pass over dst
	scratch := make([][2]kernel.Matrix, min(g.assembler.threads, g.short))
	grams := make([]kernel.Matrix, together)
	for group := range slices.Chunk(strips, together) {
		if ctx.Err() != nil {
			break
		}
		kernel.Parallel(len(scratch), len(group), func(worker, i int) { g.reduce(group[i], &grams[i], &scratch[worker]) })
		g.expand(dst, group, scratch)
	}
	for i := range g.long {
		for j := range g.short {
			order = append(order, g.index(i, j, g.long))
		}
	}
	return order
}

// reduce computes a strip's jets and its Gram matrix, which it keeps in gram.
func (g *stripGram) reduce(s *strip, gram *kernel.Matrix, scratch *[2]kernel.Matrix) {
	local, jets := g.space.OnLines(g.axis, s.blocks[0].points().Grid[g.axis])
	o := Objective{space: &trial.Framed{Frame: g.frame, Inner: local}, assembler: g.assembler, blocks: s.blocks}
	offsets, w, n := o.Blocks(), o.NewWorker(), local.Params()
	w.Load(make([]float64, n))
	jacobian, ordered := &scratch[0], &scratch[1]
	jacobian.Resize(n+1, offsets[len(s.blocks)]) // its last row takes the residuals, which are not needed
	for b := range s.blocks {
		w.Residual(jacobian.Row(n)[offsets[b]:offsets[b+1]], b)
		w.Jacobian(jacobian.Slice(0, n, offsets[b], offsets[b+1]))
	}
	ordered.Resize(n, jacobian.Cols)
	for p := range n {
		copy(ordered.Row(p), jacobian.Row(g.index(p/g.short, p%g.short, jets.Cols)))
	}
	gram.Resize(n, n)
	gram.Clear()
	kernel.AddGram(1, *gram, *ordered)
	mirrorLower(*gram)
	s.jets, s.gram = jets, *gram
}

// mirrorLower copies the lower triangle of a square matrix to the upper one.
func mirrorLower(gram kernel.Matrix) {
	const tile = 32 // rows that are transposed together
	n := gram.Rows
	for i := 0; i < n; i += tile {
		end := min(i+tile, n)
		kernel.Transpose(gram.Slice(0, i, i, end), gram.Slice(i, end, 0, i))
		for row := i; row < end; row++ {
			for col := row + 1; col < end; col++ {
				gram.Set(row, col, gram.At(col, row))
			}
		}
	}
}

// expand adds Σ (E ⊗ I)ᵀ·gram·(E ⊗ I) over some strips to the lower triangle of dst.
func (g *stripGram) expand(dst kernel.Matrix, strips []*strip, scratch [][2]kernel.Matrix) {
	total := 0
	for _, s := range strips {
		total += s.jets.Cols
	}
	jets, at := kernel.NewMatrix(g.long, total), 0
	for _, s := range strips {
		jets.Slice(0, g.long, at, at+s.jets.Cols).CopyFrom(s.jets)
		at += s.jets.Cols
	}
	kernel.Parallel(len(scratch), g.short, func(worker, j int) {
		half, at := &scratch[worker][0], 0 // half[i] is row (i, j) before the right-hand factor
		half.Resize(g.long, total*g.short)
		for _, s := range strips {
			stride := s.gram.Stride // rows has the rows of gram that belong to function j, one for each jet
			rows := kernel.Matrix{Rows: s.jets.Cols, Cols: s.gram.Cols, Stride: g.short * stride, Data: s.gram.Data[j*stride:]}
			kernel.Mul(half.Slice(0, g.long, at, at+rows.Cols), s.jets, rows)
			at += rows.Cols
		}
		for i := range g.long {
			row := kernel.View(i+1, g.short, dst.Row(i*g.short+j))
			kernel.AddMul(row, 1, jets.Slice(0, i+1, 0, total), kernel.View(total, g.short, half.Row(i)))
		}
	})
}
