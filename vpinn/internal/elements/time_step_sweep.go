package elements

import (
	"math"
	"slices"

	"github.com/hpvpinn/hpvpinn/internal/kernel"
	"github.com/hpvpinn/hpvpinn/internal/num"
	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/testfuncs"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/elements/scan"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/equation"
	"github.com/hpvpinn/hpvpinn/vpinn/law"
)

// The stages of a step sample the data at a few instants, and both solutions miss what lies between them or before the
// first. So the data is also searched on the surface that a line sweeps through the step: the diagonal of each cell, and
// each of its sides on the boundary. Where it stands out, it is compared with its interpolant through the stages.

// sweep is such a line of a cell.
type sweep struct {
	st       *step
	e        *element
	modes    matrix     // of u in time, as step.modes gives them
	from, to mesh.Point // in the reference square
	side     mesh.Side  // or noSide

	// The path that was last asked for, since the search stays at one share for many times:
	latestShare float64
	latestPath  path
}

// path gives the state at a point of a line, by the time in [−1, 1].
type path func(t float64) law.State

// searchData returns the largest error of u that can come of data which the stages do not show at all. It also returns, by cell,
// that from data which the check's stages show without resolving it. Those errors are small, so they are
// sought only if the problem may magnify them.
func (st *step) searchData(scale float64) (missed float64, aliased []float64) {
	if st.Given.Sweep == nil {
		return 0, nil
	}
	mayMagnify := st.mayMagnify()
	misses, aliased := make([]float64, len(st.elements)), make([]float64, len(st.elements))
	st.each(func(i int, e *element, s *scratch) {
		modes := st.modes(i, s)
		for _, side := range append([]mesh.Side{noSide}, e.cell.Box.Sides()...) {
			if side != noSide && !e.cell.OnBoundary(side) {
				continue
			}
			w := st.newSweep(e, modes, side)
			for _, at := range w.search() {
				misses[i] = max(misses[i], w.missedAt(at[0], at[1], scale))
				if mayMagnify {
					aliased[i] = max(aliased[i], w.errorAt(at[0], at[1], scale, tableaus[checkDegrees]().Nodes, 0))
				}
			}
		}
	})
	return num.Largest(misses), aliased
}

// newSweep returns that of a side or, for noSide, of the diagonal.
func (st *step) newSweep(e *element, modes matrix, side mesh.Side) *sweep {
	w := &sweep{st: st, e: e, modes: modes, from: mesh.Point{-1, -1}, to: mesh.Point{1, 1}, side: side}
	if side != noSide {
		w.from[side.Axis()], w.to[side.Axis()] = side.Outward(), side.Outward()
	}
	return w
}

// pathAt returns the path at a share of the line.
func (w *sweep) pathAt(share float64) path {
	if w.latestPath == nil || share != w.latestShare {
		w.latestShare, w.latestPath = share, w.newPath(share)
	}
	return w.latestPath
}

func (w *sweep) newPath(share float64) path {
	const inset = 1 - 1e-9 // from the ends, where the data of the next cell may hold
	st, cell := w.st, w.e.cell
	xi := w.from.Plus(w.to.Minus(w.from).Times(0.5 + inset*(share-0.5)))
	x, _ := cell.At(xi)
	at := law.State{X: x[0], Y: x[1]}
	if w.side != noSide {
		_, n := cell.OnSide(w.side, cell.Parameters(xi)[1-w.side.Axis()])
		at.NX, at.NY = n[0], n[1]
	}
	series, legendre := make([]float64, w.modes.Rows), make([]float64, w.modes.Rows)
	for j := range series {
		series[j] = interpolate(w.e.view(w.modes.Row(j)), xi)
	}
	first, last := st.inside(st.window.Min), st.inside(st.window.Max)
	return func(t float64) law.State {
		testfuncs.LegendreValues(legendre, t)
		at.T = min(max(st.window.At(t), first), last)
		at.U = st.offset + kernel.Dot(series, legendre)
		return at
	}
}

// search returns the places at which the data on the line may stand out: the share of the line, and the time in [−1, 1].
func (w *sweep) search() (found []mesh.Point) {
	w.st.Given.Sweep(
		func(s mesh.Point) law.State { return w.pathAt(s[0])(2*s[1] - 1) },
		w.side != noSide,
		func(s0, s1 float64) { found = append(found, mesh.Point{s0, 2*s1 - 1}) },
	)
	return found
}

// missedAt returns the error that data which the step's stages give no sign of can cause near a share of the line and a time.
func (w *sweep) missedAt(share, t, scale float64) float64 {
	const expected = 5 // an interpolant is seldom off by so many times its last term
	missed := w.errorAt(share, t, scale, w.st.tableau.Nodes, expected)
	if path := w.pathAt(share); !w.st.IsLinear && w.hidesBand(path, share, t) { // u may not have moved at all
		return max(missed, math.Abs(path(1).U-path(-1).U))
	}
	return missed
}

// errorAt returns the error that the data can cause near such a place, where it lies beyondInterpolant through some nodes.
func (w *sweep) errorAt(share, t, scale float64, nodes []float64, expected float64) (largest float64) {
	path := w.pathAt(share)
	for _, d := range w.data(share, scale) {
		unexpected := beyondInterpolant(nodes, expected, func(t float64) float64 { return d.term(path(t)) })
		switch miss := unexpected(t); {
		case miss == 0 && expected > 0:
		case d.isValue:
			largest = max(largest, num.Clamp(miss))
		default:
			largest = max(largest, d.weight*w.st.window.Len()/2*scan.PeakIntegral(unexpected, t))
		}
	}
	return largest
}

// hidesBand reports whether u meets a band of the source or the condition at a time of a path,
// too narrow for the stages to show.
func (w *sweep) hidesBand(path path, share, t float64) bool {
	change := path(1).U - path(-1).U
	slope := (w.newPath(1)(t).U - w.newPath(0)(t).U) / mesh.Point(w.e.cell.Lengths()).Norm()
	through := passage{at: path(t), rate: change / w.st.window.Len(), diffusion: w.e.leastEps * slope * slope}
	if w.side != noSide {
		through.wall = new(w.piece(share))
		if through.wall.IsFixed() {
			return false
		}
	}
	return w.st.delay(through, math.Abs(change)) > 1
}

// datum is a term, and the rate at which a unit of it changes u. A Dirichlet value is u itself.
type datum struct {
	term    func(law.State) float64
	weight  float64
	isValue bool
}

// piece returns that at a share of a line on the boundary.
func (w *sweep) piece(share float64) equation.Piece {
	return w.st.PieceOn(w.e.cell.Patch, w.side, equation.Along(w.e.cell.Box, w.side).At(2*share-1))
}

// data returns the terms at a share of the line that can change within a step. They multiply a u
// of some scale that varies over the cell.
func (w *sweep) data(share, scale float64) (all []datum) {
	lengths := w.e.cell.Lengths()
	h := min(lengths[0], lengths[1])
	if w.side != noSide {
		switch p := w.piece(share); p.Kind {
		case equation.Dirichlet:
			return []datum{{term: p.Terms[equation.Source].At, isValue: true}}
		case equation.Robin:
			return []datum{{term: balanceOf(p.Terms[:]), weight: w.e.diffusion[w.side.Axis()] / h}}
		case equation.Total:
			return []datum{{term: outflowOf(p.Terms[:]), weight: 1 / h}}
		}
		return nil
	}
	all = []datum{{term: balanceOf(w.st.Terms[:]), weight: 1}}
	for kind, t := range w.st.Terms {
		weight := scale / h
		switch kind := equation.Kind(kind); {
		case kind == equation.Source || kind == equation.Reaction || !t.UsesT() && t.IsAffine():
			continue
		case kind == equation.FluxX || kind == equation.FluxY:
			weight = 1 / h
		case kind >= equation.DiffusionXX:
			weight /= h
		}
		all = append(all, datum{term: t.At, weight: weight})
	}
	return all
}

// beyondInterpolant returns by how much a function on [−1, 1] differs from its interpolant through
// some nodes, beyond an expected multiple of the last term of that.
func beyondInterpolant(nodes []float64, expected float64, f func(t float64) float64) func(t float64) float64 {
	const rounding = 1e-12                     // of the values
	differences := make([]float64, len(nodes)) // Newton's divided ones
	for i, t := range nodes {
		differences[i] = f(t)
	}
	noise := rounding * num.Largest(differences)
	for order := 1; order < len(nodes); order++ {
		for i := len(nodes) - 1; i >= order; i-- {
			differences[i] = (differences[i] - differences[i-1]) / (nodes[i] - nodes[i-order])
		}
	}
	// A monic polynomial of degree n with well spread zeros has about the size 2^(2 − n).
	usual := expected * math.Abs(differences[len(nodes)-1]) / num.Power(2, len(nodes)-3)
	return func(t float64) float64 {
		interpolant := 0.0
		for i, d := range slices.Backward(differences) {
			interpolant = d + (t-nodes[i])*interpolant
		}
		return max(math.Abs(f(t)-interpolant)-usual-noise, 0)
	}
}
