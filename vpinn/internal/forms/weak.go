package forms

import (
	"cmp"
	"math"

	"github.com/hpvpinn/hpvpinn/internal/num"
	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/supg"
	"github.com/hpvpinn/hpvpinn/testfuncs"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/equation"
)

// LocalAt returns the flow b at a point in the axes of its cell, whose map has the derivative d there.
func LocalAt(eq *equation.Equation, at, b mesh.Point, d mesh.Jacobian, tests int) supg.Local {
	var along, lengths [2]float64
	for k, g := range d.Gradients() {
		lengths[k] = 2 / math.Hypot(g[0], g[1])
		along[k] = b.Dot(g) * lengths[k] / 2
	}
	direction := mesh.Point{1, 0}
	if b.Norm() > 0 {
		direction = b.Times(1 / b.Norm())
	}
	return supg.Local{Eps: eq.Diffusion(at, direction), B: along[:eq.Dim()], H: lengths[:eq.Dim()], Tests: tests}
}

// weakCell is a cell at its Gauss points.
type weakCell struct {
	at          mesh.Points
	derivatives []mesh.Jacobian // of its map, at the points
	measure     float64         // in space
	duration    float64         // of a prism, and else zero
	weight      float64         // of its rows
}

// weakRows returns the rows of a cell. It takes the operator over.
func (a assembler) weakRows(c weakCell, op equation.Operator, tests *testfuncs.Tensor) block {
	n := c.at.Len()
	rows := &weakBlock{at: c.at, tests: tests, tau: make([]float64, n)}
	if learned, ok := a.spec.Tau.(supg.Learned); ok {
		rows.learned = &learned
	}
	for range c.at.Coord {
		rows.flow = append(rows.flow, make([]float64, n))
	}
	density := make([]float64, n) // dx/dξ over its mean
	var upwinding [3]float64      // the largest τ|bₖ| on the reference cell
	for i, d := range c.derivatives {
		density[i] = d.Det() * num.Power(2, a.eq.Dim()) / c.measure
		local := a.localAt(c, i, op.Vector(i))
		rows.tau[i] = a.spec.Tau.Tau(local)
		if !a.spec.Unscaled {
			rows.tau[i] = min(rows.tau[i], largestTau(local))
		}
		for k, h := range local.H {
			rows.flow[k][i] = 2 * local.B[k] / h
			upwinding[k] = max(upwinding[k], math.Abs(rows.tau[i]*rows.flow[k][i]))
		}
		if rows.learned != nil {
			x, y := c.at.XY(i)
			rows.tau[i] = rows.learned.Ceiling(local, a.eq.Domain, []float64{x, y})
		}
	}
	if a.spec.DropDiffusion {
		rows.diffusion = a.diffusionTerms(c, density)
	}
	rows.op = op.Scaled(density)
	rows.scale = a.testScales(c, tests, upwinding[:len(rows.flow)])
	return rows
}

// localAt is LocalAt for point i of a cell. The time of a prism is its first axis.
// It gets the cell's shorter length, and the speed that crosses that in its duration.
func (a assembler) localAt(c weakCell, i int, b mesh.Point) supg.Local {
	x, y := c.at.XY(i)
	local := LocalAt(a.eq, mesh.Point{x, y}, b, c.derivatives[i], a.d.Tests)
	if c.duration > 0 {
		h := min(local.H[0], local.H[1])
		local.H = append([]float64{h}, local.H...)
		local.B = append([]float64{h / c.duration}, local.B...)
	}
	return local
}

// diffusionTerms returns the parts of K∇u·∇v, times a density, that are not zero on a cell.
func (a assembler) diffusionTerms(c weakCell, density []float64) (terms []diffusionTerm) {
	for k := range a.eq.Dim() {
		for l := range a.eq.Dim() {
			term := diffusionTerm{cell: k, space: l, weights: make([]float64, len(density))}
			for i, d := range c.derivatives {
				term.weights[i] = a.eq.K(a.eq.State(c.at.XY(i))).Times(d.Gradients()[k])[l] * density[i]
			}
			if num.Largest(term.weights) > 0 {
				terms = append(terms, term)
			}
		}
	}
	return terms
}

// testScales returns the factor of each test function's row. A scaled row is divided by the norm of v + τ b·∇v, so that
// a large τ does not outweigh other cells. Unscaled rows give the mean, over the tests, of the squared integrals.
func (a assembler) testScales(c weakCell, tests *testfuncs.Tensor, upwinding []float64) []float64 {
	scales := make([]float64, tests.Tests())
	if a.spec.Unscaled {
		num.Fill(scales, c.measure*cmp.Or(c.duration, 1)/math.Sqrt(float64(len(scales))))
		return scales
	}
	for t := range scales {
		norm := tests.Norms[0][t]
		for k, factor := range upwinding {
			norm = math.Hypot(norm, factor*tests.Norms[k+1][t])
		}
		scales[t] = c.weight / norm
	}
	return scales
}

// largestTau returns the τ from which v is negligible in v + τ b·∇v. b·∇v has no mean along the flow, so with
// a far larger τ the rows would not see a residual that is constant along it, as one in a thin layer may be.
func largestTau(at supg.Local) float64 {
	const crossings = 100 // of the cell by the flow, in that time
	rate := 0.0
	for k, h := range at.H {
		rate = max(rate, math.Abs(at.B[k])/h)
	}
	return crossings / rate
}
