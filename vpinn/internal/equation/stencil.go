package equation

import (
	"math"
	"slices"

	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/trial"
)

// stencil gives the second derivatives that a tensor K needs besides Δu. They are central
// differences of the exact gradient along the major axis, on which K is larger, so any trial
// space serves. Under a tensor, an operator and the jet for it have them as Grad[2] and Grad[3].
type stencil struct {
	major int
	step  float64
}

// newStencil takes the largest Kxx and Kyy. The step is a share of the width of a layer: the
// truncation is then about 1e-11 there, and so is the rounding elsewhere.
func (eq *Equation) newStencil(diagonal [2]float64) (s stencil) {
	if diagonal[1] > diagonal[0] {
		s.major = 1
	}
	iv, k := eq.Domain[s.major], diagonal[s.major]
	width := iv.Len() / 4
	if k > 0 {
		width = min(width, k/eq.typicalSpeed, math.Sqrt(k/eq.typicalReaction))
	}
	s.step = stepOver(width, iv)
	return s
}

// slopes returns the length of Grad in an operator of the equation.
func (eq *Equation) slopes() int {
	if eq.IsTensor {
		return 4
	}
	return eq.Dim()
}

// Stencil returns the points before and after each of a batch, and one over their distances.
func (l *Law) Stencil(at mesh.Points) (moved [2]mesh.Points, weights []float64) {
	major, step := l.stencil.major, l.stencil.step
	shift := func(nodes [][]float64, by float64) [][]float64 {
		nodes = slices.Clone(nodes)
		if nodes != nil {
			nodes[major] = slices.Clone(nodes[major])
			for i := range nodes[major] {
				nodes[major][i] += by
			}
		}
		return nodes
	}
	for i, by := range []float64{-step, step} {
		moved[i] = mesh.Points{Coord: shift(at.Coord, by), Grid: shift(at.Grid, by), Places: slices.Clone(at.Places), Tree: at.Tree}
		if at.Tree == nil {
			continue
		}
		for p := range at.Places { // a piecewise function is continued from the point's own cell
			place := &moved[i].Places[p]
			_, d := at.Tree.Cell(place.Leaf).Map.At(place.At)
			g, distance := d.Gradients(), moved[i].Coord[major][p]-at.Coord[major][p]
			place.At = place.At.Plus(mesh.Point{g[0][major], g[1][major]}.Times(distance))
		}
	}
	for i, after := range moved[1].Coord[major] {
		weights = append(weights, 1/(after-moved[0].Coord[major][i]))
	}
	return moved, weights
}

// Function is anything that supplies its derivatives.
type Function interface {
	Eval(at mesh.Points, order trial.Order) *trial.Jet
}

// WithMixed returns the jet u of a function with the channels that an operator of the equation needs.
func (l *Law) WithMixed(u *trial.Jet, f Function, at mesh.Points) *trial.Jet {
	if !l.IsTensor {
		return u
	}
	moved, weights := l.Stencil(at)
	before, after := f.Eval(moved[0], trial.Gradients), f.Eval(moved[1], trial.Gradients)
	Differences(after.Grad, before, after, weights)
	return &trial.Jet{U: u.U, Grad: slices.Concat(u.Grad, after.Grad), Lap: u.Lap}
}

// Differences sets dst to the mixed derivatives, from the jets at the points of a Stencil.
func Differences(dst [][]float64, before, after *trial.Jet, weights []float64) {
	for k, channel := range dst {
		for i, w := range weights {
			channel[i] = w * (after.Grad[k][i] - before.Grad[k][i])
		}
	}
}
