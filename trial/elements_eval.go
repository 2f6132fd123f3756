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
	xi    mesh.Point
	basis [2][3][maxModes]float64 // by axis and derivative
	chain [4][6]float64           // the weight of each of partials in u, ∂ₓu, ∂ᵧu and Δu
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
	leaf, s := place.Leaf, place.At
	cell := e.tree.Cell(leaf)
	xi := cell.Ref(s)
	moved = i == 0 || leaf != e.leaf || xi[0] != e.xi[0]
	e.leaf, e.xi = leaf, xi
	for k, t := range xi {
		switch n, b := e.cells[leaf].modes[k], &e.basis[k]; {
		case k == 0 && !moved:
		case order == Values:
			testfuncs.LegendreValues(b[0][:n], t)
		default:
			testfuncs.Legendre.Polynomials(b[0][:n], b[1][:n], b[2][:n], t)
		}
	}
	if e.chain[0][0] = 1; order > Values {
		_, d := cell.AtParameters(s)
		if d.Det() <= 0 { // at a cusp or the tip of a triangle, take the slopes from beside it
			s = cell.Parameters(xi.Times(1 - 1e-6))
			_, d = cell.AtParameters(s)
		}
		g := d.Gradients()
		bent := cell.Laplacians(s, g)
		e.chain[1], e.chain[2] = [6]float64{1: g[0][0], 2: g[1][0]}, [6]float64{1: g[0][1], 2: g[1][1]}
		e.chain[3] = [6]float64{1: bent[0], 2: bent[1], 3: g[0].Dot(g[0]), 4: 2 * g[0].Dot(g[1]), 5: g[1].Dot(g[1])}
	}
	return moved
}

func (e *piecewiseEvaluator) Eval(dst *Jet, at mesh.Points) {
	e.at = at
	order, channels := dst.Order(), dst.channels()
	var lines [3][maxModes]float64 // the sums over the first axis, by the derivative along it
	var values [6]float64          // of partials
	for i := range dst.U {
		moved := e.locate(i, order)
		u := e.Coefficients(e.theta, e.leaf)
		for a := 0; moved && a <= int(order); a++ {
			kernel.TMulVec(lines[a][:u.Cols], u, e.basis[0][a][:u.Rows])
		}
		for p, d := range partials[:partialsOf[order]] {
			sum, second := 0.0, &e.basis[1][d[1]]
			for j, v := range lines[d[0]][:u.Cols] {
				sum += v * second[j]
			}
			values[p] = sum
		}
		dst.U[i] = values[0]
		for c := 1; c < len(channels); c++ {
			if w := &e.chain[c]; channels[c] != nil {
				channels[c][i] = w[1]*values[1] + w[2]*values[2] + w[3]*values[3] + w[4]*values[4] + w[5]*values[5]
			}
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
				add(cell.start+p, i, weight*e.basis[0][d[0]][p/cell.modes[1]]*e.basis[1][d[1]][p%cell.modes[1]])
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
