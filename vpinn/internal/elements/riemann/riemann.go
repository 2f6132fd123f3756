// Package riemann tells whether a jump of u can stay on a line across which nothing diffuses, in the limit ε → 0.
//
// With a small ε the jump is a layer. On each side it runs from the state u of that side to a value w on the line, and
// in it ε ∂u/∂n = G(k) = ∫ n·(b + ∂F/∂u) du, taken from u to the local value k, with n pointing toward the line.
// So the layer exists only if G(k) has the sign of w − u all the way. Otherwise a wave would enter that side.
//
//   - On the boundary w is given, and this is the condition of Bardos, le Roux and Nédélec: see Side.Holds.
//   - Between two sides the total flux must also be the same in both layers. These are the conditions of
//     Rankine–Hugoniot and of Oleinik, in a form that allows b and F to jump on the line: see Stands.
package riemann

import "math"

// Side is one side of a line, at a point of it.
type Side struct {
	U float64
	// Flow and Flux are n·b and n·F as functions of u, for the normal that leaves this side.
	Flow, Flux func(u float64) float64
}

// Accuracy says how well the states and the line are known.
type Accuracy struct {
	U     float64 // the error of a state
	Speed float64 // that of a jump, below which it counts as standing
}

// Holds reports whether a side keeps its state beside the value w on the line.
func (s Side) Holds(w float64, a Accuracy) bool {
	return s.layerTo(w, a).reach(s.slack(w, a)) == panels
}

// HasFlux reports whether n·F at the state is a given outflow, as far as that is known beside a jump to w.
func (s Side) HasFlux(outflow, w float64, a Accuracy) bool {
	return !(math.Abs(s.Flux(s.U)-outflow) > s.slack(w, a))
}

// HasLinearFlow reports whether ∫ n·b du from the state to w is what the tangent at the state makes of it.
func (s Side) HasLinearFlow(w float64, a Accuracy) bool {
	return !(math.Abs(s.layerTo(w, a).carried[panels]-s.Flow(s.U)*(w-s.U)) > s.slack(w, a))
}

// Stands reports whether the jump between two sides stays: both hold beside one w between their states,
// and their layers have the same total flux there.
func Stands(first, second Side, a Accuracy) bool {
	slack := first.slack(second.U, a) + second.slack(first.U, a)
	one, other := first.layerTo(second.U, a), second.layerTo(first.U, a)
	// Both hold for the nodes from lowest to highest, counted from the first state. The true ends lie up to a panel further.
	lowest, highest := panels-other.reach(slack), one.reach(slack)
	if lowest > highest+1 {
		return false
	}
	least, largest := math.Inf(1), math.Inf(-1) // of the net flux into the line
	leaving := first.Flux(first.U) + second.Flux(second.U)
	for j := max(lowest-1, 0); j <= min(highest+1, panels); j++ {
		net := leaving - one.carried[j] - other.carried[panels-j]
		least, largest = min(least, net), max(largest, net)
	}
	return !(least > slack || largest < -slack)
}

// slack returns the error of a flux in a layer that ends at w.
func (s Side) slack(w float64, a Accuracy) float64 {
	const rounding = 1e-15
	step, flux := math.Copysign(a.U, w-s.U), s.Flux(s.U)
	ofState := math.Abs(s.Flux(s.U+step)-flux) + math.Abs(s.Flow(s.U+step)*step)
	return ofState + a.Speed*math.Abs(w-s.U) + rounding*math.Abs(flux)
}

// panels is the number of steps in which a layer is sampled. They are shortest at its ends, where a weak wave would start.
const panels = 64

// layer holds a side's fluxes at the Chebyshev points between its state and another value.
type layer struct {
	carried [panels + 1]float64 // ∫ n·b du
	slope   [panels + 1]float64 // G, with the sign that makes it positive in a layer that exists
}

func (s Side) layerTo(w float64, a Accuracy) *layer {
	const ofSlack = 0.1 // the error of the integral
	l, sign := new(layer), math.Copysign(1, w-s.U)
	flow := integrator{f: s.Flow, tol: ofSlack * s.slack(w, a) / panels, halvings: mostHalvings}
	from, flux := flow.sample(s.U), s.Flux(s.U)
	for j := 1; j <= panels; j++ {
		k := s.U + (w-s.U)*(1-math.Cos(math.Pi*float64(j)/panels))/2
		to := flow.sample(k)
		l.carried[j] = l.carried[j-1] + flow.over(from, flow.midway(from, to), to)
		l.slope[j] = sign * (l.carried[j] + s.Flux(k) - flux)
		from = to
	}
	return l
}

// reach returns the last node up to which the layer exists. A term that is not a number there tells nothing against it.
func (l *layer) reach(slack float64) int {
	for j, slope := range l.slope {
		if slope < -slack {
			return j - 1
		}
	}
	return panels
}
