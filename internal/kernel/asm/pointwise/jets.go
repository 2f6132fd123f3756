package main

import "fmt"

// A jet is a value, its derivatives in x and y, and its Laplacian, or weights
// for them. Channels above the order of a loop are zero.
type jet [4]expr

const value, laplacian = 0, 3

// channelCount gives the number of channels of each order.
var channelCount = [...]int{1, 3, 4}

func indexed(name string, i int) string { return fmt.Sprintf("%s[%d]", name, i) }

func (j jet) gradient() []expr { return j[1:3] }

func loadJet(name string, order int) jet {
	j := jet{zero, zero, zero, zero}
	for c := range channelCount[order] {
		j[c] = element(indexed(name, c))
	}
	return j
}

// emit applies an effect to the channels that the order has.
func (j jet) emit(do func(string, expr) effect, name string, order int) []effect {
	var effects []effect
	for c := range channelCount[order] {
		effects = append(effects, do(indexed(name, c), j[c]))
	}
	return effects
}

// composition is F(t) for a jet t whose gradient has the squared length steepness.
type composition struct {
	expansion
	t         jet
	steepness expr
}

// result returns the jet of F(t).
func (c composition) result() jet {
	f, t := c.f, c.t
	return jet{f[0], mul(f[1], t[1]), mul(f[1], t[2]), add(mul(f[2], c.steepness), mul(f[1], t[laplacian]))}
}

// factors returns the factors of F, F′ and F″ in the weighted sum g = w·result.
func (c composition) factors(w jet) []expr {
	return []expr{w[value], dot(w[1:], c.t[1:]), mul(w[laplacian], c.steepness)}
}

// adjoint returns the derivatives of g in the channels of t.
func (c composition) adjoint(w jet) jet {
	f := c.f
	bend := mul(twice(w[laplacian]), f[2])
	return jet{
		dot(c.factors(w), f[1:]),
		add(mul(w[1], f[1]), mul(bend, c.t[1])),
		add(mul(w[2], f[1]), mul(bend, c.t[2])),
		mul(w[laplacian], f[1]),
	}
}

// byLogScale returns the derivative of g in s as the whole jet t becomes eˢ·t, at s = 0.
// An atom's t is proportional to 1/ρ, so this is minus its derivative in log ρ.
func (c composition) byLogScale(w jet) expr {
	k := c.factors(w)
	return add(mul(k[1], c.f[1]), mul(twice(k[2]), c.f[2]), mul(c.adjoint(w)[value], c.t[value]))
}

// product returns the jet of a·b.
func product(a, b jet) jet {
	cross := func(c int) expr { return add(mul(a[c], b[value]), mul(a[value], b[c])) }
	return jet{mul(a[value], b[value]), cross(1), cross(2), add(cross(laplacian), twice(dot(a.gradient(), b.gradient())))}
}

// productAdjoint returns the derivatives of w·product(a, b) in the channels of a.
func productAdjoint(w, b jet) jet {
	slope := func(c int) expr { return add(mul(w[c], b[value]), mul(twice(w[laplacian]), b[c])) }
	return jet{dot(w[:], b[:]), slope(1), slope(2), mul(w[laplacian], b[value])}
}
