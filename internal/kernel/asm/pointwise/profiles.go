package main

// A profile is a function of one variable, as kernel.Profile describes it.
type profile struct {
	name string
	// costly returns the values, at most two, that the forward loop keeps for
	// the others. Without a shape, the first is the profile's value.
	costly func(t expr, s shape) []expr
	// expand builds the rest from them.
	expand func(t expr, s shape, kept []expr) expansion
	// byLogScaleWithD, for a profile with a shape, returns (t∂/∂t + d∂/∂d) of a weighted jet, from the weight of the
	// value and the derivatives in λ₁ and λ₂. Scaling t and d together only rescales the λ, so this is cheap,
	// and the derivative in log d follows by taking off composition.byLogScale.
	byLogScaleWithD func(s shape, weight, dLambda1, dLambda2 expr) expr
}

// shape holds the parameters of a Cauchy profile. The others are proportional
// to lambda2.
type shape struct{ lambda1, lambda2, dSquared, dInverse expr }

// expansion holds a profile and its derivatives in t.
type expansion struct {
	f []expr // the value, and then three derivatives
	// byLambda returns the derivatives in λ₁ and λ₂ of k[0]·f[0] + k[1]·f[1] + k[2]·f[2].
	byLambda func(k []expr) (d1, d2 expr)
}

func (p profile) hasShape() bool { return p.byLogScaleWithD != nil }

func (s shape) denominator(t expr) expr { return add(s.dSquared, mul(t, t)) }

// cauchyExpansion expands φ = (λ₁t + λ₂)/q, q = t² + d². Each derivative comes
// from differentiating qφ once more, and byLambda runs those steps backward.
func cauchyExpansion(t expr, s shape, _ []expr) expansion {
	g := div(one, s.denominator(t))
	f0 := mul(add(s.lambda2, mul(s.lambda1, t)), g)
	f1 := mul(sub(s.lambda1, mul(twice(t), f0)), g)
	f2 := mul(add(f0, mul(twice(t), f1)), mul(num(-2), g))
	f3 := mul(add(f1, mul(t, f2)), mul(num(-6), g))
	return expansion{[]expr{f0, f1, f2, f3}, func(k []expr) (d1, d2 expr) {
		h2 := mul(k[2], mul(num(-2), g))
		h1 := mul(add(k[1], mul(twice(t), h2)), g)
		h0 := mul(sub(add(k[0], h2), mul(twice(t), h1)), g)
		return add(h1, mul(t, h0)), h0
	}}
}

// plain makes a profile without a shape from its value and three derivatives.
func plain(name string, costly func(t expr) []expr, derivatives func(t expr, kept []expr) []expr) profile {
	return profile{
		name:   name,
		costly: func(t expr, _ shape) []expr { return costly(t) },
		expand: func(t expr, s shape, kept []expr) expansion {
			unit := append([]expr{kept[0]}, derivatives(t, kept)...)
			e := expansion{byLambda: func(k []expr) (d1, d2 expr) { return zero, dot(k, unit) }}
			for _, f := range unit {
				e.f = append(e.f, mul(s.lambda2, f))
			}
			return e
		},
	}
}

var (
	// iCauchy is the integrated Cauchy activation Φ = (λ₁/2) log(t² + d²) + (λ₂/d) atan(t/d), with Φ′ = φ.
	iCauchy = profile{
		name: "ICauchy",
		costly: func(t expr, s shape) []expr {
			return []expr{call("HalfLog", s.denominator(t)), mul(call("Atan", mul(t, s.dInverse)), s.dInverse)}
		},
		expand: func(t expr, s shape, kept []expr) expansion {
			slope := cauchyExpansion(t, s, nil)
			f := append([]expr{dot([]expr{s.lambda1, s.lambda2}, kept)}, slope.f...)
			return expansion{f, func(k []expr) (d1, d2 expr) {
				d1, d2 = slope.byLambda([]expr{k[1], k[2], zero})
				return add(d1, mul(k[0], kept[0])), add(d2, mul(k[0], kept[1]))
			}}
		},
		byLogScaleWithD: func(s shape, weight, _, dLambda2 expr) expr {
			return sub(mul(s.lambda1, weight), mul(s.lambda2, dLambda2))
		},
	}
	// cauchy is φ = (λ₁t + λ₂)/(t² + d²).
	cauchy = profile{
		name:   "Cauchy",
		costly: func(expr, shape) []expr { return nil },
		expand: cauchyExpansion,
		byLogScaleWithD: func(s shape, _, dLambda1, dLambda2 expr) expr {
			return sub(zero, add(mul(s.lambda1, dLambda1), mul(s.lambda2, twice(dLambda2))))
		},
	}
	tanh = plain("Tanh",
		func(t expr) []expr { return []expr{call("Tanh", t)} },
		func(_ expr, kept []expr) []expr {
			v := kept[0]
			f1 := sub(one, mul(v, v))
			return []expr{f1, mul(num(-2), v, f1), mul(sub(num(4), mul(num(6), f1)), f1)}
		})
	atan = plain("Atan",
		func(t expr) []expr { return []expr{call("Atan", t)} },
		func(t expr, _ []expr) []expr { return cauchyExpansion(t, shape{zero, one, one, one}, nil).f })
	sine = plain("Sine",
		func(t expr) []expr { return []expr{call("Sin", t), call("Cos", t)} },
		func(_ expr, kept []expr) []expr { return []expr{kept[1], sub(zero, kept[0]), sub(zero, kept[1])} })
	gaussian = plain("Gaussian",
		func(t expr) []expr { return []expr{call("Exp", sub(zero, mul(t, t)))} },
		func(t expr, kept []expr) []expr {
			f1 := mul(num(-2), t, kept[0])
			f2 := mul(num(-2), add(kept[0], mul(t, f1)))
			return []expr{f1, f2, mul(num(-2), add(twice(f1), mul(t, f2)))}
		})
	inverseRoot = plain("InverseRoot",
		func(t expr) []expr { return []expr{div(one, sqrt(t))} },
		func(_ expr, kept []expr) []expr {
			inverse := mul(kept[0], kept[0])
			f1 := mul(num(-0.5), inverse, kept[0])
			f2 := mul(num(-1.5), inverse, f1)
			return []expr{f1, f2, mul(num(-2.5), inverse, f2)}
		})
)
