package trial

import (
	"github.com/hpvpinn/hpvpinn/internal/kernel"
	"github.com/hpvpinn/hpvpinn/mesh"
)

func (s *productSpace) NewEvaluator() Evaluator {
	e := &productEvaluator{rows: s.Axes[0].size(), cols: s.Params() / s.Axes[0].size()}
	for k, a := range s.Axes {
		e.tables[k].axis = a
	}
	return e
}

// productEvaluator evaluates u = Σ cᵢⱼ φᵢ(x) ψⱼ(y). It sums over i first, which on a grid is once for each x node.
type productEvaluator struct {
	rows, cols int // of c
	tables     [2]axisTables
	c          Matrix

	// Of the latest batch:
	grid bool
	x, y factors // at the grid's nodes, or else at the points

	// Scratch:
	partial      Matrix    // the sums over i, by x node and j
	left, spread [3]Matrix // the results of weighted
}

// term is one product ∂ᵈˣφ·∂ᵈʸψ in a channel of a jet.
type term struct {
	dx, dy  int
	channel []float64
}

// terms lists a jet's terms by increasing dx, in a buffer that spares an allocation.
func terms(buffer *[5]term, j *Jet) []term {
	list := append(buffer[:0], term{0, 0, j.U})
	if len(j.Grad) == 2 {
		list = append(list, term{0, 1, j.Grad[1]})
		if j.Lap != nil {
			list = append(list, term{0, 2, j.Lap})
		}
	}
	if len(j.Grad) > 0 {
		list = append(list, term{1, 0, j.Grad[0]})
	}
	if j.Lap != nil {
		list = append(list, term{2, 0, j.Lap})
	}
	return list
}

func (e *productEvaluator) Load(theta []float64) { e.c = kernel.View(e.rows, e.cols, theta) }

// tabulate sets the factors for a batch. An absent second axis looks only at the number of its nodes.
func (e *productEvaluator) tabulate(at mesh.Points, order Order) {
	e.grid = len(at.Grid) == 2
	if len(at.Grid) > 0 {
		e.x = e.tables[0].gridded(at.Grid[0])
	} else {
		e.x = e.tables[0].scattered(at.Coord[0], order)
	}
	if e.grid {
		e.y = e.tables[1].gridded(at.Grid[1])
	} else {
		e.y = e.tables[1].scattered(at.Coord[len(at.Coord)-1], order)
	}
}

func (e *productEvaluator) Eval(dst *Jet, at mesh.Points) {
	e.tabulate(at, dst.Order())
	var buffer [5]term
	list := terms(&buffer, dst)
	for _, t := range list {
		clear(t.channel)
	}
	nx := e.x[0].Cols
	e.partial.Resize(nx, e.cols)
	for i, t := range list {
		if i == 0 || t.dx != list[i-1].dx {
			kernel.TMul(e.partial, e.x[t.dx], e.c)
		}
		y := e.y[t.dy]
		if e.grid {
			kernel.AddMul(kernel.View(nx, y.Cols, t.channel), 1, e.partial, y)
			continue
		}
		for j := range e.cols {
			for p, v := range y.Row(j) {
				t.channel[p] += v * e.partial.Data[p*e.cols+j]
			}
		}
	}
}

// weighted returns, at each point, factors a and b with ∂g/∂cᵢⱼ = Σ_d a[d][i]·b[d][j].
// b[d] is derivative d of the ψ, and a[d] sums the weights times the φ of the terms that have it.
func (e *productEvaluator) weighted(w *Jet) (a, b []Matrix) {
	n := len(w.U)
	run := 1 // the number of points that share an x node
	if e.grid {
		run = e.y[0].Cols
	}
	var buffer [5]term
	used := 0
	for _, t := range terms(&buffer, w) {
		left := &e.left[t.dy]
		if t.dy == used {
			left.Resize(e.rows, n)
			left.Clear()
			used++
		}
		for i := range e.rows {
			row := left.Row(i)
			for node, v := range e.x[t.dx].Row(i) {
				if v == 0 {
					continue
				}
				weights := t.channel[node*run : (node+1)*run]
				out := row[node*run:][:len(weights)]
				for p, weight := range weights {
					out[p] += v * weight
				}
			}
		}
	}
	if !e.grid {
		return e.left[:used], e.y[:used]
	}
	for d := range used { // repeat the ψ for each x node
		e.spread[d].Resize(e.cols, n)
		for j := range e.cols {
			for p := 0; p < n; p += run {
				copy(e.spread[d].Row(j)[p:], e.y[d].Row(j))
			}
		}
	}
	return e.left[:used], e.spread[:used]
}

func (e *productEvaluator) Jacobian(dst Matrix, w *Jet) {
	a, b := e.weighted(w)
	kernel.RowProducts(dst, a, b)
}

func (e *productEvaluator) Pullback(grad []float64, w *Jet) {
	sum := kernel.View(e.rows, e.cols, grad)
	if !e.grid {
		a, b := e.weighted(w)
		for d := range a {
			kernel.AddMulT(sum, 1, a[d], b[d])
		}
		return
	}
	var buffer [5]term
	list := terms(&buffer, w)
	e.partial.Clear()
	for i, t := range list {
		kernel.AddMulT(e.partial, 1, kernel.View(e.x[0].Cols, e.y[0].Cols, t.channel), e.y[t.dy])
		if i+1 == len(list) || list[i+1].dx != t.dx {
			kernel.AddMul(sum, 1, e.x[t.dx], e.partial)
			e.partial.Clear()
		}
	}
}
