package elements

import (
	"slices"

	"github.com/hpvpinn/hpvpinn/internal/kernel"
	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/vpinn/law"
)

// scratch is the working memory of one goroutine. What it hands out is valid until reset.
type scratch struct {
	data    []float64
	used    int
	grids   []grid
	points  []law.State
	samples mesh.Samples // here, since a map's argument escapes to the heap
}

func (s *scratch) reset() { s.used, s.grids = 0, s.grids[:0] }

// mark returns the point to which release gives memory back.
func (s *scratch) mark() int { return s.used }

func (s *scratch) release(mark int) { s.used = mark }

// grid returns a grid that is yet to be set.
func (s *scratch) grid() *grid {
	s.grids = slices.Grow(s.grids, 1)[:len(s.grids)+1]
	return &s.grids[len(s.grids)-1]
}

// states returns n states that are yet to be set. They last until the next call.
func (s *scratch) states(n int) []law.State {
	s.points = slices.Grow(s.points[:0], n)
	return s.points[:n]
}

// space returns n values that are yet to be set.
func (s *scratch) space(n int) []float64 {
	if s.used+n > len(s.data) {
		s.data = make([]float64, 2*(s.used+n)) // the earlier values stay where they are
	}
	s.used += n
	return s.data[s.used-n : s.used : s.used]
}

// vector returns n zeros.
func (s *scratch) vector(n int) []float64 {
	v := s.space(n)
	clear(v)
	return v
}

// matrix returns a zero matrix.
func (s *scratch) matrix(rows, cols int) matrix { return kernel.View(rows, cols, s.vector(rows*cols)) }

// identity returns the identity matrix.
func (s *scratch) identity(n int) matrix {
	m := s.matrix(n, n)
	for i := range n {
		m.Set(i, i, 1)
	}
	return m
}

// block returns a matrix that is yet to be set.
func (s *scratch) block(rows, cols int) matrix { return kernel.View(rows, cols, s.space(rows*cols)) }

// clone returns a copy of some values.
func (s *scratch) clone(values []float64) []float64 {
	return append(s.space(len(values))[:0], values...)
}

// plus returns the n values of a + factor·b, of which nil is zero.
func (s *scratch) plus(n int, a []float64, factor float64, b []float64) []float64 {
	out := s.space(n)
	clear(out[copy(out, a):])
	kernel.Axpy(out[:len(b)], factor, b)
	return out
}

// times returns factor·a·b, point by point.
func (s *scratch) times(factor float64, a, b []float64) []float64 {
	out := s.space(len(a))
	b = b[:len(a)]
	for i, v := range a {
		out[i] = factor * v * b[i]
	}
	return out
}

// sandwich returns a·m·bᵀ: it applies a along the first axis of m, and b along the second.
func (s *scratch) sandwich(a, m, b matrix) matrix {
	transposed, half, out := s.block(b.Cols, b.Rows), s.block(a.Rows, m.Cols), s.block(a.Rows, b.Rows)
	kernel.Transpose(transposed, b)
	kernel.Mul(half, a, m)
	kernel.Mul(out, half, transposed)
	return out
}

// addTested adds alpha·aᵀ·m·b to dst.
func (s *scratch) addTested(dst matrix, alpha float64, a, m, b matrix) {
	half := s.block(a.Cols, m.Cols)
	kernel.TMul(half, a, m)
	kernel.AddMul(dst, alpha, half, b)
}

// weighted sets dst to aᵀ·diag(w)·b.
func (s *scratch) weighted(dst, a matrix, w []float64, b matrix) {
	scaled := s.block(b.Rows, b.Cols)
	kernel.ScaleRows(scaled, w, b)
	kernel.TMul(dst, a, scaled)
}

// keep moves values out of a scratch, into one allocation.
func keep(all []*[]float64) {
	size := 0
	for _, values := range all {
		size += len(*values)
	}
	room := make([]float64, size)
	for _, values := range all {
		if n := copy(room, *values); n > 0 {
			*values, room = room[:n:n], room[n:]
		}
	}
}
