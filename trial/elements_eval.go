package trial

import (
	"github.com/hpvpinn/hpvpinn/internal/kernel"
	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/testfuncs"
)

type piecewiseEvaluator struct {
	*Piecewise
	theta []float64
	at    mesh.Points

	// Of the latest point:
	leaf  int
	cell  mesh.Cell
	first legendre
	// seconds holds those of the second axis by the place in a line, since the next line of a grid has the same.
	seconds []legendre
	place   int
	chain   [4][6]float64 // the weight of each of partials in u, ∂ₓu, ∂ᵧu and Δu
}

// legendre holds the polynomials of one axis at ξ, by derivative.
type legendre struct {
	xi    float64
	modes int
	order Order
	at    [3][maxModes]float64
}

// set reports whether they are new.
func (p *legendre) set(xi float64, modes int, order Order) bool {
	if xi == p.xi && modes == p.modes && order == p.order {
		return false
	}
	if p.xi, p.modes, p.order = xi, modes, order; order == Values {
		testfuncs.LegendreValues(p.at[0][:modes], xi)
	} else {
		testfuncs.Legendre.Polynomials(p.at[0][:modes], p.at[1][:modes], p.at[2][:modes], xi)
	}
	return true
}

// partials lists the derivatives along ξ₀ and ξ₁, in order. Those up to an Order are the first partialsOf it.
var (
	partials   = [6][2]int{{0, 0}, {1, 0}, {0, 1}, {2, 0}, {1, 1}, {0, 2}}
	partialsOf = [...]int{Values: 1, Gradients: 3, Laplacians: 6}
)

func (e *piecewiseEvaluator) Load(theta []float64) { e.theta = theta }

// locate finds the cell of point i, and evaluates its polynomials there. It reports
// whether those of the first axis are new; they are not along a line of a grid.
func (e *piecewiseEvaluator) locate(i int, order Order) (moved bool) {
	var place mesh.Place
	if e.at.Tree == e.tree {
		place = e.at.Places[i]
	} else {
		x, y := e.at.XY(i)
		place.Leaf, place.At = e.tree.Find(mesh.Point{x, y})
	}
	entered := i == 0 || place.Leaf != e.leaf
	if entered {
		e.leaf, e.cell = place.Leaf, e.tree.Cell(place.Leaf)
	}
	modes, second := &e.cells[e.leaf].modes, 0.0
	if len(e.cell.Box) == 2 {
		second = e.cell.Box[1].Ref(place.At[1])
	}
	moved = e.first.set(e.cell.Box[0].Ref(place.At[0]), modes[0], order) || entered
	if e.place++; moved || e.place > maxModes {
		e.place = 0
	}
	if e.place == len(e.seconds) {
		e.seconds = append(e.seconds, legendre{})
	}
	e.seconds[e.place].set(second, modes[1], order)
	if _, isBox := e.cell.Map.(mesh.Identity); entered || !isBox {
		e.setChain(place.At, order)
	}
	return moved
}

// setChain sets the weights of the chain rule at the patch's parameters.
func (e *piecewiseEvaluator) setChain(s mesh.Point, order Order) {
	if e.chain[0][0] = 1; order == Values {
		return
	}
	_, d := e.cell.AtParameters(s)
	if d.Det() <= 0 { // at a cusp or the tip of a triangle, take the slopes from beside it
		s = e.cell.Parameters(e.cell.Ref(s).Times(1 - 1e-6))
		_, d = e.cell.AtParameters(s)
	}
	g := d.Gradients()
	e.chain[1][1], e.chain[1][2], e.chain[2][1], e.chain[2][2] = g[0][0], g[1][0], g[0][1], g[1][1]
	if order == Laplacians {
		bent := e.cell.Laplacians(s, g)
		e.chain[3] = [6]float64{1: bent[0], 2: bent[1], 3: g[0].Dot(g[0]), 4: 2 * g[0].Dot(g[1]), 5: g[1].Dot(g[1])}
	}
}

func (e *piecewiseEvaluator) Eval(dst *Jet, at mesh.Points) {
	e.at = at
	order := dst.Order()
	var lines [3][maxModes]float64 // the sums over the first axis, by the derivative along it
	for i := range dst.U {
		moved := e.locate(i, order)
		u := e.Coefficients(e.theta, e.leaf)
		for a := 0; moved && a <= int(order); a++ {
			kernel.Mul(kernel.View(1, u.Cols, lines[a][:]), kernel.View(1, u.Rows, e.first.at[a][:]), u)
		}
		second, value := &e.seconds[e.place].at, 0.0
		for j, v := range lines[0][:u.Cols] {
			value += v * second[0][j]
		}
		if dst.U[i] = value; order == Values {
			continue
		}
		var d0, d1, d00, d01, d11 float64 // the other partials
		for j, v := range lines[0][:u.Cols] {
			d0, d1 = d0+lines[1][j]*second[0][j], d1+v*second[1][j]
			d00, d01, d11 = d00+lines[2][j]*second[0][j], d01+lines[1][j]*second[1][j], d11+v*second[2][j]
		}
		for k, grad := range dst.Grad {
			grad[i] = e.chain[1+k][1]*d0 + e.chain[1+k][2]*d1
		}
		if w := &e.chain[3]; dst.Lap != nil {
			dst.Lap[i] = w[1]*d0 + w[2]*d1 + w[3]*d00 + w[4]*d01 + w[5]*d11
		}
	}
}

// derivatives calls add with the terms of each ∂g[i]/∂θ[p].
func (e *piecewiseEvaluator) derivatives(w *Jet, add func(p, i int, term float64)) {
	for i := range w.U {
		e.locate(i, w.Order())
		cell := e.cells[e.leaf]
		for n, d := range partials[:partialsOf[w.Order()]] {
			weight := 0.0
			for c, channel := range w.channels() {
				if channel != nil {
					weight += channel[i] * e.chain[c][n]
				}
			}
			for p := range cell.modes[0] * cell.modes[1] {
				add(cell.start+p, i, weight*e.first.at[d[0]][p/cell.modes[1]]*e.seconds[e.place].at[d[1]][p%cell.modes[1]])
			}
		}
	}
}

func (e *piecewiseEvaluator) Jacobian(dst Matrix, w *Jet) {
	dst.Clear()
	e.derivatives(w, func(p, i int, term float64) { dst.Row(p)[i] += term })
}

func (e *piecewiseEvaluator) Pullback(grad []float64, w *Jet) {
	e.derivatives(w, func(p, _ int, term float64) { grad[p] += term })
}
