package trial

import (
	"github.com/hpvpinn/hpvpinn/internal/kernel"
	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/testfuncs"
)

// piecewiseEvaluator takes the points one by one. They often come as a grid in each cell, line by line with ξ₀
// constant along a line, so it keeps whatever the last point or the last line has in common with the next.
type piecewiseEvaluator struct {
	space *Piecewise
	theta []float64
	at    mesh.Points

	// Of the latest point:
	leaf    int
	cell    mesh.Cell
	first   legendre      // at its ξ₀
	seconds []legendre    // at the ξ₁ of each place in its line
	place   int           // in that line
	chain   [4][6]float64 // chain[c][n] is the weight of partials[n] in channel c: u, ∂ₓu, ∂ᵧu or Δu
}

// partials lists the derivatives in ξ, by their orders along ξ₀ and ξ₁.
var partials = [6][2]int{{0, 0}, {1, 0}, {0, 1}, {2, 0}, {1, 1}, {0, 2}}

// partialsUpTo says how many of the partials each order needs.
var partialsUpTo = [...]int{Values: 1, Gradients: 3, Laplacians: 6}

// legendre holds the polynomials of one axis at ξ.
type legendre struct {
	xi    float64
	modes int
	order Order
	at    [3][maxModes]float64 // by derivative
}

// set evaluates the polynomials unless it has them already, and reports whether it did.
func (p *legendre) set(xi float64, modes int, order Order) bool {
	if xi == p.xi && modes == p.modes && order == p.order {
		return false
	}
	p.xi, p.modes, p.order = xi, modes, order
	if order == Values {
		testfuncs.LegendreValues(p.at[0][:modes], xi)
	} else {
		testfuncs.Legendre.Polynomials(p.at[0][:modes], p.at[1][:modes], p.at[2][:modes], xi)
	}
	return true
}

func (e *piecewiseEvaluator) Load(theta []float64) { e.theta = theta }

// moveTo finds the cell of point i, and evaluates the polynomials and the chain rule there.
// It reports whether the point begins a new line.
func (e *piecewiseEvaluator) moveTo(i int, order Order) (isNewLine bool) {
	tree := e.space.tree
	var place mesh.Place
	if e.at.Tree == tree {
		place = e.at.Places[i]
	} else {
		x, y := e.at.XY(i)
		place.Leaf, place.At = tree.Find(mesh.Point{x, y})
	}
	isNewCell := i == 0 || place.Leaf != e.leaf
	if isNewCell {
		e.leaf = place.Leaf
		e.cell = tree.Cell(place.Leaf)
	}
	xi0, xi1 := e.cell.Box[0].Ref(place.At[0]), 0.0
	if len(e.cell.Box) == 2 {
		xi1 = e.cell.Box[1].Ref(place.At[1])
	}
	modes := &e.space.cells[e.leaf].modes
	isNewFirst := e.first.set(xi0, modes[0], order)
	isNewLine = isNewFirst || isNewCell
	e.place++
	if isNewLine || e.place > maxModes { // the second bounds the memory for a long line
		e.place = 0
	}
	if e.place == len(e.seconds) {
		e.seconds = append(e.seconds, legendre{})
	}
	e.seconds[e.place].set(xi1, modes[1], order)
	if _, isBox := e.cell.Map.(mesh.Identity); isNewCell || !isBox { // in a box it is the same all over the cell
		e.setChain(place.At, order)
	}
	return isNewLine
}

// setChain sets the weights of the chain rule at the patch's parameters:
// ∇u = Σₖ ∂ₖu ∇ξₖ, and Δu = Σₖ ∂ₖu Δξₖ + Σₖₗ ∂ₖ∂ₗu ∇ξₖ·∇ξₗ.
func (e *piecewiseEvaluator) setChain(s mesh.Point, order Order) {
	e.chain[0][0] = 1
	if order == Values {
		return
	}
	_, d := e.cell.AtParameters(s)
	if d.Det() <= 0 { // at a cusp or the tip of a triangle, take the slopes from just inside
		const inward = 1e-6
		s = e.cell.Parameters(e.cell.Ref(s).Times(1 - inward))
		_, d = e.cell.AtParameters(s)
	}
	g := d.Gradients()
	e.chain[1][1], e.chain[1][2] = g[0][0], g[1][0]
	e.chain[2][1], e.chain[2][2] = g[0][1], g[1][1]
	if order == Laplacians {
		lap := e.cell.Laplacians(s, g)
		e.chain[3] = [6]float64{1: lap[0], 2: lap[1], 3: g[0].Dot(g[0]), 4: 2 * g[0].Dot(g[1]), 5: g[1].Dot(g[1])}
	}
}

func (e *piecewiseEvaluator) Eval(dst *Jet, at mesh.Points) {
	e.at = at
	order := dst.Order()
	var lines [3][maxModes]float64 // lines[a][j] is Σᵢ uᵢⱼ times derivative a of Pᵢ(ξ₀)
	modes := 0                     // on the second axis
	for i := range dst.U {
		isNewLine := e.moveTo(i, order)
		if isNewLine {
			u := e.space.Coefficients(e.theta, e.leaf)
			modes = u.Cols
			for a := range int(order) + 1 {
				kernel.Mul(kernel.View(1, u.Cols, lines[a][:]), kernel.View(1, u.Rows, e.first.at[a][:]), u)
			}
		}
		second := &e.seconds[e.place].at
		value := 0.0
		for j, v := range lines[0][:modes] {
			value += v * second[0][j]
		}
		dst.U[i] = value
		if order == Values {
			continue
		}
		var d0, d1, d00, d01, d11 float64 // the other partials
		for j, v := range lines[0][:modes] {
			d0 += lines[1][j] * second[0][j]
			d1 += v * second[1][j]
			d00 += lines[2][j] * second[0][j]
			d01 += lines[1][j] * second[1][j]
			d11 += v * second[2][j]
		}
		for k, grad := range dst.Grad {
			grad[i] = e.chain[1+k][1]*d0 + e.chain[1+k][2]*d1
		}
		if dst.Lap != nil {
			w := &e.chain[3]
			dst.Lap[i] = w[1]*d0 + w[2]*d1 + w[3]*d00 + w[4]*d01 + w[5]*d11
		}
	}
}

// eachTerm calls add with the terms of each ∂g[i]/∂θ[p]. It need not be fast: the solver
// assembles Elements cell by cell, and not through Jacobian or Pullback.
func (e *piecewiseEvaluator) eachTerm(w *Jet, add func(p, i int, term float64)) {
	for i := range w.U {
		e.moveTo(i, w.Order())
		cell := e.space.cells[e.leaf]
		for n, d := range partials[:partialsUpTo[w.Order()]] {
			weight := 0.0
			for c, channel := range w.channels() {
				if channel != nil {
					weight += channel[i] * e.chain[c][n]
				}
			}
			first, second := &e.first.at[d[0]], &e.seconds[e.place].at[d[1]]
			for p := range cell.modes[0] * cell.modes[1] {
				add(cell.start+p, i, weight*first[p/cell.modes[1]]*second[p%cell.modes[1]])
			}
		}
	}
}

func (e *piecewiseEvaluator) Jacobian(dst Matrix, w *Jet) {
	dst.Clear()
	e.eachTerm(w, func(p, i int, term float64) { dst.Row(p)[i] += term })
}

func (e *piecewiseEvaluator) Pullback(grad []float64, w *Jet) {
	e.eachTerm(w, func(p, _ int, term float64) { grad[p] += term })
}
