package elements

import (
	"math"
	"slices"

	"github.com/hpvpinn/hpvpinn/internal/kernel"
	"github.com/hpvpinn/hpvpinn/internal/num"
	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/testfuncs"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/equation"
	"github.com/hpvpinn/hpvpinn/vpinn/law"
)

// The stages of a step sample the data at a few instants, and both solutions miss what lies between them or before the
// first. So the data is also searched on the surface that a line sweeps through the step: the diagonal of each cell, and
// each of its sides on the boundary. Where it stands out, it is held against its interpolant through the stages.

// sweep is such a line of a cell.
type sweep struct {
	*step
	e        *element
	modes    matrix     // of u in time, as step.modes gives them
	from, to mesh.Point // in the reference square
	side     mesh.Side  // or −1
}

// missed returns the largest error of u that can come of data which the stages do not show.
func (st *step) missed(scale float64) float64 {
	if st.Given.Sweep == nil {
		return 0
	}
	errs := make([]float64, len(st.elements))
	st.each(func(i int, e *element, s *scratch) {
		line := sweep{st, e, st.modes(i, s), mesh.Point{-1, -1}, mesh.Point{1, 1}, -1}
		errs[i] = line.search(scale)
		for _, line.side = range e.cell.Box.Sides() {
			if k := line.side.Axis(); e.cell.OnBoundary(line.side) {
				line.from[k], line.to[k], line.from[1-k], line.to[1-k] = line.side.Outward(), line.side.Outward(), -1, 1
				errs[i] = max(errs[i], line.search(scale))
			}
		}
	})
	return num.Largest(errs)
}

// path returns the state at a share of the line, as a function of the time in [−1, 1].
func (w *sweep) path(share float64) func(t float64) law.State {
	const inset = 1 - 1e-9 // from the ends, where the data of the next cell may hold
	ref := w.from.Plus(w.to.Minus(w.from).Times(0.5 + inset*(share-0.5)))
	x, _ := w.e.cell.At(ref)
	at := law.State{X: x[0], Y: x[1]}
	if k := w.side.Axis(); w.side >= 0 {
		_, n := w.e.cell.OnSide(w.side, w.e.cell.Parameters(ref)[1-k])
		at.NX, at.NY = n[0], n[1]
	}
	series, legendre := make([]float64, w.modes.Rows), make([]float64, w.modes.Rows)
	for j := range series {
		series[j] = interpolate(w.e.view(w.modes.Row(j)), ref)
	}
	first, last := equation.After(w.window.Min, w.Given.Time), equation.Before(w.window.Max, w.Given.Time)
	return func(t float64) law.State {
		testfuncs.LegendreValues(legendre, t)
		at.T, at.U = min(max(w.window.At(t), first), last), w.offset+kernel.Dot(series, legendre)
		return at
	}
}

// search returns the largest error that the data on the line can cause.
func (w *sweep) search(scale float64) (largest float64) {
	var path func(float64) law.State
	share := math.NaN()
	move := func(to float64) {
		if to != share {
			share, path = to, w.path(to)
		}
	}
	var found []mesh.Point
	w.Given.Sweep(func(s mesh.Point) law.State { move(s[0]); return path(2*s[1] - 1) }, w.side >= 0,
		func(s0, s1 float64) { found = append(found, mesh.Point{s0, 2*s1 - 1}) })
	for _, at := range found {
		move(at[0])
		if !w.IsLinear && w.hidesBand(path, at[0], at[1]) {
			largest = max(largest, math.Abs(path(1).U-path(-1).U))
		}
		for _, d := range w.data(at[0], scale) {
			unseen := w.unseen(func(t float64) float64 { return d.term(path(t)) })
			if miss := unseen(at[1]); miss != 0 && d.isValue {
				largest = max(largest, num.Clamp(miss))
			} else if miss != 0 {
				largest = max(largest, d.weight*w.window.Len()/2*integralAround(unseen, at[1]))
			}
		}
	}
	return largest
}

// hidesBand reports whether the source or the condition has a band that may hold u up at a time of the path at a share, too narrow for the stages to show.
func (w *sweep) hidesBand(path func(float64) law.State, share, t float64) bool {
	change := path(1).U - path(-1).U
	slope := (w.path(1)(t).U - w.path(0)(t).U) / mesh.Point(w.e.cell.Lengths()).Norm()
	through := passage{at: path(t), rate: change / w.window.Len(), diffusion: w.e.leastEps * slope * slope}
	if w.side >= 0 {
		if through.wall = new(w.piece(share)); through.wall.IsFixed() {
			return false
		}
	}
	return w.delay(through, math.Abs(change)) > 1
}

// datum is a term, and the rate at which a unit of it changes u. A Dirichlet value is u itself.
type datum struct {
	term    func(law.State) float64
	weight  float64
	isValue bool
}

// balanceOf returns f − cu for the terms of the equation or of a Robin condition.
func balanceOf(terms []law.Term) func(law.State) float64 {
	return func(s law.State) float64 { return terms[equation.Source].At(s) - terms[equation.Reaction].At(s)*s.U }
}

// outflowOf returns g + αu for the terms of a total flux.
func outflowOf(terms []law.Term) func(law.State) float64 {
	return func(s law.State) float64 { return terms[equation.Source].At(s) + terms[equation.Reaction].At(s)*s.U }
}

// piece returns that at a share of a line on the boundary.
func (w *sweep) piece(share float64) equation.Piece {
	return w.PieceOn(w.e.cell.Patch, w.side, equation.Along(w.e.cell.Box, w.side).At(2*share-1))
}

// data returns the terms at a share of the line that can change within a step.
func (w *sweep) data(share, scale float64) (all []datum) {
	lengths := w.e.cell.Lengths()
	h := min(lengths[0], lengths[1])
	if w.side >= 0 {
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
	all = []datum{{term: balanceOf(w.Terms[:]), weight: 1}}
	for kind, t := range w.Terms {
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

// unseen returns by how much a function of the time differs from its interpolant through the stages, beyond
// what the last term of that leads one to expect.
func (st *step) unseen(g func(t float64) float64) func(t float64) float64 {
	const expected, rounding = 5, 1e-12 // times the last term; of the values
	differences := make([]float64, len(st.nodes))
	for i, t := range st.nodes {
		differences[i] = g(t)
	}
	noise := rounding * num.Largest(differences)
	for order := 1; order < len(differences); order++ {
		for i := len(differences) - 1; i >= order; i-- {
			differences[i] = (differences[i] - differences[i-1]) / (st.nodes[i] - st.nodes[i-order])
		}
	}
	last := math.Abs(differences[len(differences)-1])
	return func(t float64) float64 {
		interpolant := 0.0
		for i, d := range slices.Backward(differences) {
			interpolant = d + (t-st.nodes[i])*interpolant
		}
		return max(math.Abs(g(t)-interpolant)-expected*last/num.Power(2, len(differences)-3)-noise, 0)
	}
}

// integralAround returns about that of a function on [−1, 1] that may be as narrow as it likes at a point. It leaves out what is not finite.
func integralAround(f func(float64) float64, centre float64) (sum float64) {
	const ratio, nearest = 3, 1e-15
	for _, end := range []float64{-1, 1} {
		for d := end - centre; math.Abs(d) > nearest; d /= ratio {
			if v := f(centre + d/math.Sqrt(ratio)); num.Finite(v) {
				sum += v * math.Abs(d) * (1 - 1.0/ratio)
			}
		}
	}
	return sum
}
