package acceptance_test

// Families on random shapes whose solution is a formula.

import (
	"fmt"
	"math"
	"math/cmplx"
)

// A closedForm is u as a formula with its derivatives in S and T, and as a function of S + iT.
type closedForm struct {
	u, uS, uT string
	at        func(z complex128) float64
}

func (a closedForm) plus(b closedForm) closedForm {
	return closedForm{plus(a.u, b.u), plus(a.uS, b.uS), plus(a.uT, b.uT), func(z complex128) float64 { return a.at(z) + b.at(z) }}
}

// solvedBy gives the scene the boundary data of u. The parser checks them against it.
func (s *scene) solvedBy(r dice, u closedForm) *scene {
	s.exact = &u
	s.param("U", "%s", u.u)
	s.param("dUdn", "(%s)*nS + (%s)*nT", u.uS, u.uT)
	s.mixWalls(r)
	for e, w := range s.walls {
		w.value, w.flux = "U", plus("dUdn", times(w.alpha, "U"))
		s.walls[e] = w
	}
	return s
}

// ripple is a plane wave of up to two periods across the shape.
func (r dice) ripple() closedForm {
	height, k, l, phase := r.uniform(0.3, 1), r.signed(0.5, 4.5), r.signed(0.5, 4.5), r.uniform(0, 6)
	angle := fmt.Sprintf("(%v*S + %v*T + %v)", k, l, phase)
	return closedForm{times(height, "sin"+angle), times(height*k, "cos"+angle), times(height*l, "cos"+angle),
		func(z complex128) float64 { return height * math.Sin(k*real(z)+l*imag(z)+phase) }}
}

// smoothShape has a manufactured solution without layers.
func smoothShape(r dice) *scene { return r.scene(0, r.flow()).solvedBy(r, r.ripple().plus(r.ripple())) }

// outflowShape has a plane layer that touches an outflow side or, one time in three, the point farthest downstream.
func outflowShape(r dice) *scene {
	s := r.scene(0, r.uniformFlow())
	outline, normal := s.region[0], s.flow.along
	if !r.oneIn(3) {
		for _, i := range r.Perm(len(outline)) {
			e := outline[i]
			// The whole shape must lie behind the side, and the flow must not graze it.
			if n := e.normal(e.from); e.sweep == 0 && dot(n, s.flow.along) > 0.1 && dot(outline.farthest(n)-e.from, n) < 1e-14 {
				normal = n
			}
		}
	}
	touch := outline.farthest(normal)
	s.spots = append(s.spots, touch)
	n, level := normal/s.flow.along, dot(touch, normal)
	s.param("layer", "exp(%v*(%s - %v)/eps)", real(n), project(n, "S", "T"), level)
	return s.solvedBy(r, r.ripple().plus(closedForm{"layer", times(real(n)*real(n), "layer/eps"), times(real(n)*imag(n), "layer/eps"),
		func(z complex128) float64 { return math.Exp(real(n) * (dot(z, n) - level) / s.eps) }}))
}

// radialShape has a layer all round a hole: one that swallows the flow, or one in still, reacting matter.
func radialShape(r dice) *scene {
	s := r.scene(1, uniformFlow(1))
	centre, radius := s.region[1][0].centre, short(s.region[1][0].radius())
	s.param("dS", "S - %v", real(centre))
	s.param("dT", "T - %v", imag(centre))
	s.param("r2", "dS^2 + dT^2")
	power := radius / s.eps
	s.flow = flow{"sink", 1, [2]string{times(-radius, "dS/r2"), times(-radius, "dT/r2")},
		func(z complex128) complex128 { return scaled(-radius, 1/cmplx.Conj(z-centre)) }}
	if r.oneIn(3) {
		s.c, power = r.decades(-1, 0.5), radius/math.Sqrt(s.eps)
		s.flow = flow{"still", 1, [2]string{"0", "0"}, func(complex128) complex128 { return 0 }}
	}
	s.param("layer", "exp(%v*log(r2/%v^2))", -power/2, radius)
	return s.solvedBy(r, r.ripple().plus(closedForm{"layer", times(-power, "layer*dS/r2"), times(-power, "layer*dT/r2"),
		func(z complex128) float64 { return math.Pow(cmplx.Abs(z-centre)/radius, -power) }}))
}

// wakeShape lies in the wake of a step upstream of it. In parabolic coordinates about the step, u is an erf.
func wakeShape(r dice) *scene {
	s := r.scene(0, r.uniformFlow())
	along := s.flow.along
	apex := complex(real(s.region[0].farthest(-along)/along)-r.decades(-2, -0.3), imag(shortPoint(r.inside(s.region))/along))
	s.c, s.f, s.spots = 0, "0", append(s.spots, apex*along)
	s.param("dS", "S - %v", real(apex))
	s.param("dT", "T - %v", imag(apex))
	s.param("far", "hypot(dS, dT)")
	s.param("z", "dT/sqrt(2*eps*(far + dS))")
	s.param("bell", "exp(-z^2)/(sqrt(pi)*far)")
	return s.solvedBy(r, closedForm{"erf(z)", "-z*bell", "sqrt((far + dS)/(2*eps))*bell",
		func(z complex128) float64 { return math.Erf(imag(cmplx.Sqrt(z-apex)) / math.Sqrt(s.eps)) }})
}
