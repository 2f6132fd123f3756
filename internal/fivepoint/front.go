package fivepoint

import (
	"math"

	"github.com/hpvpinn/hpvpinn/internal/kernel"
)

// block is the number of pivots eliminated at a time.
const block = 12

// front is the dense system that remains of a region once its two halves are
// eliminated. Its nodes are the pivots (the line between the halves, or the whole
// of a leaf) and then the border (the nodes round the region).
//
// Its matrix holds the couplings, which are the negated off-diagonal elements,
// and a last column of excesses. The diagonal is implied, and its place is ignored.
//
//	          pivots  border  excess
//	pivots  [          top          ]
//	border  [  left  |    update    ]
//
// The update is handed on to the parent. Once factored, each diagonal block of top
// holds its inverse, and the rows to its right have been multiplied by it.
type front struct {
	parts          [5]box // the pivots, then the sides of the region
	pivots, border int    // numbers of nodes
	lowFronts      int    // number of fronts in the first half; 0 in a leaf
	nodes          []int32
	data           []float64 // top, then left
}

func (f *front) size() int { return f.pivots + f.border }

func (f *front) storage() int { return f.pivots * (f.size() + 1 + f.border) }

func (f *front) top() kernel.Matrix { return kernel.View(f.pivots, f.size()+1, f.data) }

func (f *front) left() kernel.Matrix {
	return kernel.View(f.border, f.pivots, f.data[f.pivots*(f.size()+1):])
}

// index returns the place of node (i, j) in the front, or −1.
func (f *front) index(i, j int) int {
	start := 0
	for k := range f.parts {
		part := &f.parts[k]
		if part.contains(i, j) {
			return start + (i-part.i0)*(part.j1-part.j0) + j - part.j0
		}
		start += part.size()
	}
	return -1
}

// factor eliminates the pivots in Crout's order, and leaves the Schur complement
// in update. Every operation adds products of non-negative numbers.
func (f *front) factor(update kernel.Matrix, scratch *kernel.Matrix) bool {
	top, left := f.top(), f.left()
	for k0 := 0; k0 < f.pivots; k0 += block {
		k1 := min(k0+block, f.pivots)
		right := top.Slice(k0, k1, k1, top.Cols)
		if k0 > 0 {
			above := top.Slice(0, k0, k0, k1)
			kernel.AddMul(top.Slice(k0, f.pivots, k0, k1), 1, top.Slice(k0, f.pivots, 0, k0), above)
			kernel.AddMul(left.Slice(0, f.border, k0, k1), 1, left.Slice(0, f.border, 0, k0), above)
			kernel.AddMul(right, 1, top.Slice(k0, k1, 0, k0), top.Slice(0, k0, k1, top.Cols))
		}
		diagonal := top.Slice(k0, k1, k0, k1)
		if !invert(diagonal, right) {
			return false
		}
		scratch.Resize(right.Rows, right.Cols)
		scratch.CopyFrom(right)
		kernel.Mul(right, diagonal, *scratch)
	}
	kernel.AddMul(update, 1, left, top.Slice(0, f.pivots, f.pivots, top.Cols))
	return true
}

// invert replaces the couplings within a block by the block's inverse, which is
// non-negative, by Gauss–Jordan elimination. right holds the rest of its rows.
func invert(couplings, right kernel.Matrix) bool {
	n := couplings.Rows
	var excess [block]float64
	for p := range n {
		excess[p] = sum(right.Row(p))
	}
	for p := range n {
		row := couplings.Row(p)
		pivot := excess[p] + sum(row[p+1:])
		reciprocal := 1 / pivot
		if reciprocal == 0 || !(math.Abs(reciprocal) <= math.MaxFloat64) {
			return false
		}
		row[p] = 1
		kernel.Scale(row, reciprocal)
		excess[p] *= reciprocal
		for r := range n {
			if other := couplings.Row(r); r != p && other[p] != 0 {
				c := other[p]
				kernel.Axpy(other, c, row)
				other[p] = c * reciprocal
				excess[r] += c * excess[p]
			}
		}
	}
	return true
}

func sum(x []float64) float64 {
	total := 0.0
	for _, v := range x {
		total += v
	}
	return total
}

// forward solves for the pivots as if later nodes were zero, and adds their share
// to the right-hand side of the border. x is in the front's order; sums is scratch.
func (f *front) forward(x, sums []float64) {
	top := f.top()
	for k0 := 0; k0 < f.pivots; k0 += block {
		k1 := min(k0+block, f.pivots)
		rhs := sums[:k1-k0]
		kernel.MulVec(rhs, top.Slice(k0, k1, 0, k0), x[:k0])
		kernel.Axpy(rhs, 1, x[k0:k1])
		kernel.MulVec(x[k0:k1], top.Slice(k0, k1, k0, k1), rhs)
	}
	kernel.MulVec(sums[:f.border], f.left(), x[:f.pivots])
	kernel.Axpy(x[f.pivots:f.size()], 1, sums[:f.border])
}

// backward completes the pivots, given the solution on the border.
func (f *front) backward(x, sums []float64) {
	top := f.top()
	for k0 := (f.pivots - 1) / block * block; k0 >= 0; k0 -= block {
		k1 := min(k0+block, f.pivots)
		kernel.MulVec(sums[:k1-k0], top.Slice(k0, k1, k1, f.size()), x[k1:f.size()])
		kernel.Axpy(x[k0:k1], 1, sums[:k1-k0])
	}
}

func (f *front) gather(local, global []float64) {
	for k, p := range f.nodes {
		local[k] = global[p]
	}
}

func (f *front) scatter(global, local []float64) {
	for k, p := range f.nodes {
		global[p] = local[k]
	}
}
