package main

import (
	"fmt"
	"slices"
)

// A group becomes a struct of operands, with a method for each family.
type group struct {
	name     string
	families []family
}

// A family is a loop with variants, chosen by the method's leading parameters.
type family struct {
	name, params string
	loops        []loop
}

// A loop performs its effects at every point of every row.
type loop struct {
	name, condition string
	// unroll is how many vectors are in flight, to hide the latency of long formulas.
	unroll  int
	effects []effect
}

func groups() []group {
	return []group{elementaryLoops(), productLoops(), jetLoops(), atomLoops(), neuronLoops(), chainLoops()}
}

// elementaryLoops serve kernel.Elementary.
func elementaryLoops() group {
	f, x, y := family{name: "apply", params: "op Elementary"}, element("x"), element("y")
	define := func(name string, unroll int, value expr) {
		f.loops = append(f.loops, loop{name, "op == Op" + name, unroll, []effect{store("dst", value)}})
	}
	for _, name := range []string{"Atan", "Log", "Exp", "Tanh", "Sin", "Cos"} {
		define(name, 4, call(name, x))
	}
	define("Sqrt", 2, sqrt(x))
	define("Add", 4, add(x, y))
	define("Sub", 4, sub(x, y))
	define("Mul", 4, mul(x, y))
	define("Div", 2, div(x, y))
	define("Affine", 4, add(scalar("b"), mul(scalar("a"), x)))
	define("Quotient", 2, div(scalar("a"), x))
	return group{"elementary", []family{f}}
}

// productLoops sum products of rows: one pair at a time, or two by two, which
// halves the loads.
func productLoops() group {
	block := func(name string, size, unroll int) family {
		f := family{name: name, params: "terms int"}
		for terms := 1; terms <= 4; terms++ {
			l := loop{name: fmt.Sprint(terms), condition: fmt.Sprint("terms == ", terms), unroll: unroll}
			for i := range size {
				for j := range size {
					sum := zero
					for c := range terms {
						sum = add(sum, mul(element(indexed("a", 4*i+c)), element(indexed("b", 4*j+c))))
					}
					l.effects = append(l.effects, store(indexed("dst", 2*i+j), sum))
				}
			}
			f.loops = append(f.loops, l)
		}
		return f
	}
	return group{"product", []family{block("single", 1, 2), block("block", 2, 1)}}
}

func jetLoops() group {
	accumulate := func(name string, formula func(a, b jet) jet) family {
		f := family{name: name, params: "order int"}
		for order := range channelCount {
			body := formula(loadJet("a", order), loadJet("b", order)).emit(addTo, "dst", order)
			f.loops = append(f.loops, loop{fmt.Sprint(order), fmt.Sprint("order == ", order), 1, body})
		}
		return f
	}
	return group{"jet", []family{accumulate("addProduct", product), accumulate("addAdjoint", productAdjoint)}}
}

var (
	activations = []profile{iCauchy, cauchy, tanh, atan}
	allOrders   = []int{0, 1, 2}
)

// byProfile makes a family with a loop for each profile and order.
func byProfile(name string, profiles []profile, orders []int, unroll int, body func(p profile, order int) []effect) family {
	f := family{name: name, params: "profile Profile, order int"}
	for _, p := range profiles {
		for _, order := range orders {
			condition := fmt.Sprintf("profile == Profile%s && order == %d", p.name, order)
			f.loops = append(f.loops, loop{fmt.Sprint(p.name, order), condition, unroll, body(p, order)})
		}
	}
	return f
}

// keep returns the effects that store a profile's costly values, and its value.
func keep(p profile, t expr, s shape) ([]effect, expr) {
	var effects []effect
	kept := p.costly(t, s)
	for i, x := range kept {
		effects = append(effects, store(indexed("kept", i), x))
	}
	return effects, p.expand(t, s, kept).f[0]
}

// recall expands a profile from what keep stored.
func recall(p profile, t expr, s shape) expansion {
	return p.expand(t, s, []expr{element("kept[0]"), element("kept[1]")})
}

// atomLoops serve kernel.Atoms. A row is an atom, and t = slope·(x − anchor) + shift.
func atomLoops() group {
	// The derivatives of these are rational, so slopesAlone and pullbackAlone need no kept values.
	rational := []profile{iCauchy, cauchy, atan}
	return group{"atom", []family{
		byProfile("values", activations, allOrders[:1], 4, func(p profile, _ int) []effect {
			effects, v := keep(p, atomArgument, atomShape)
			return slices.Concat([]effect{store("t", atomArgument)}, effects, []effect{addTo("u[0]", v)})
		}),
		byProfile("slopes", activations, allOrders[1:], 2, func(p profile, order int) []effect {
			return atom(p).result().emit(addTo, "u", order)[1:]
		}),
		byProfile("linearRows", activations, allOrders, 2, func(p profile, order int) []effect {
			return atomByLambda(p, loadJet("w", order), store)
		}),
		byProfile("allRows", activations, allOrders, 2, atomRows),
		byProfile("pullback", activations, allOrders, 2, func(p profile, order int) []effect {
			return atomPullback(p, loadJet("w", order))
		}),
		byProfile("slopesAlone", rational, allOrders[1:], 3, func(p profile, order int) []effect {
			c := atom(p)
			c.expansion = recall(p, atomArgument, atomShape)
			return append(c.result().emit(addTo, "u", order)[1:], store("t", atomArgument))
		}),
		byProfile("pullbackAlone", rational, allOrders[1:], 2, func(p profile, order int) []effect {
			w := loadJet("w", order)
			w[value] = zero
			return atomPullback(p, w)
		}),
	}}
}

// The parts of an atom.
var (
	atomShape    = shape{scalar("lambda1"), scalar("lambda2"), one, one}
	atomSlope    = []expr{scalar("slope[0]"), scalar("slope[1]")}
	atomOffset   = []expr{sub(element("x[0]"), scalar("anchor[0]")), sub(element("x[1]"), scalar("anchor[1]"))}
	atomArgument = add(scalar("shift"), mul(atomSlope[0], atomOffset[0]), mul(atomSlope[1], atomOffset[1]))
)

// atom returns the profile of the t that an earlier loop stored. t is linear in x, so its Laplacian is zero.
func atom(p profile) composition {
	t := element("t")
	return composition{recall(p, t, atomShape), jet{t, atomSlope[0], atomSlope[1], zero}, scalar("steepness")}
}

// atomByLambda applies an effect to the derivatives of the weighted jet in λ₂ and λ₁.
func atomByLambda(p profile, w jet, do func(string, expr) effect) []effect {
	c := atom(p)
	d1, d2 := c.byLambda(c.factors(w))
	effects := []effect{do("dLambda2", d2)}
	if p.hasShape() {
		effects = append(effects, do("dLambda1", d1))
	}
	return effects
}

// atomRows stores the derivatives of kernel.AtomRows.
func atomRows(p profile, order int) []effect {
	turn := []expr{scalar("turn[0]"), scalar("turn[1]")}
	w := loadJet("w", order)
	c := atom(p)
	dt := c.adjoint(w)
	return append(atomByLambda(p, w, store),
		store("dShift", mul(dt[value], scalar("slide"))),
		store("dWidth", sub(zero, c.byLogScale(w))),
		store("dTurn", add(dot(turn, dt.gradient()), mul(dt[value], dot(turn, atomOffset)))))
}

// atomPullback sums the derivatives of kernel.AtomGradient.
func atomPullback(p profile, w jet) []effect {
	dt := atom(p).adjoint(w)
	return append(atomByLambda(p, w, total),
		total("dShift", dt[value]),
		total("dSlope[0]", add(dt[1], mul(dt[value], atomOffset[0]))),
		total("dSlope[1]", add(dt[2], mul(dt[value], atomOffset[1]))))
}

// neuronLoops serve kernel.Neurons. A row is a neuron.
func neuronLoops() group {
	argument := func(p profile, order int) (jet, shape) {
		t := loadJet("in", order)
		if p.hasShape() {
			return t, shape{scalar("lambda1"), scalar("lambda2"), scalar("dSquared"), scalar("dInverse")}
		}
		t[value] = add(t[value], scalar("shift"))
		return t, shape{lambda2: one}
	}
	neuron := func(p profile, order int) (composition, shape) {
		t, s := argument(p, order)
		return composition{recall(p, t[value], s), t, dot(t.gradient(), t.gradient())}, s
	}
	backward := func(do func(string, expr) effect) func(profile, int) []effect {
		return func(p profile, order int) []effect {
			w := loadJet("w", order)
			c, s := neuron(p, order)
			var effects []effect
			if p.hasShape() {
				d1, d2 := c.byLambda(c.factors(w))
				dLogD := sub(p.byLogScaleWithD(s, w[value], d1, d2), c.byLogScale(w))
				effects = []effect{do("dShape[0]", d1), do("dShape[1]", d2), do("dShape[2]", dLogD)}
			}
			return append(effects, c.adjoint(w).emit(store, "w", order)...)
		}
	}
	trained := slices.Concat(activations, []profile{gaussian, inverseRoot})
	all := slices.Concat(trained, []profile{sine})
	return group{"neuron", []family{
		byProfile("values", all, allOrders[:1], 4, func(p profile, _ int) []effect {
			t, s := argument(p, 0)
			effects, v := keep(p, t[value], s)
			if p.hasShape() {
				effects = append(effects, store("out[0]", v))
			}
			return effects
		}),
		byProfile("slopes", all, allOrders[1:], 1, func(p profile, order int) []effect {
			c, _ := neuron(p, order)
			return c.result().emit(store, "out", order)[1:]
		}),
		byProfile("pullback", trained, allOrders, 1, backward(total)),
		byProfile("shapeRows", []profile{iCauchy, cauchy}, allOrders, 1, backward(store)),
	}}
}

// chainLoops serve kernel.Chain: the chain rule for a function whose derivatives are given.
func chainLoops() group {
	byOrder := func(name string, orders []int, body func(c composition, order int) []effect) family {
		f := family{name: name, params: "order int"}
		for _, order := range orders {
			t := loadJet("in", order)
			given := expansion{f: []expr{zero, element("f[0]"), element("f[1]"), zero}}
			c := composition{given, t, dot(t.gradient(), t.gradient())}
			f.loops = append(f.loops, loop{fmt.Sprint(order), fmt.Sprint("order == ", order), 1, body(c, order)})
		}
		return f
	}
	return group{"chain", []family{
		byOrder("slopes", allOrders[1:], func(c composition, order int) []effect {
			return c.result().emit(store, "out", order)[1:]
		}),
		byOrder("factors", allOrders[1:], func(c composition, order int) (effects []effect) {
			for i, k := range c.factors(loadJet("w", order))[1 : order+1] {
				effects = append(effects, store(indexed("k", i), k))
			}
			return effects
		}),
		byOrder("adjoint", allOrders[1:], func(c composition, order int) []effect {
			return c.adjoint(loadJet("w", order)).emit(store, "w", order)[1:]
		}),
	}}
}
