package acceptance_test

// Families on random shapes with plain data and no closed form.

import (
	"fmt"
	"math"
	"math/cmplx"
)

// plainData is what is known of such a problem. Its data, and so u, is never negative.
type plainData struct {
	high  float64                            // the bound on u from the maximum principle
	f     float64                            // the source, outside the disc if there is one
	value func(e edge, p complex128) float64 // the Dirichlet data
	// disc returns the distance from the disc in which f differs. It is nil if f is constant.
	disc func(p complex128) float64
}

func zeroValue(edge, complex128) float64 { return 0 }

// sourceBound bounds u for f ≤ 1 and zero boundary data, by the barriers 1/c and, in a uniform flow, S − min S.
func (s *scene) sourceBound() float64 {
	if s.flow.name == "uniform" {
		return min(1/s.c, dot(s.region[0].farthest(s.flow.along)-s.region[0].farthest(-s.flow.along), s.flow.along))
	}
	return 1 / s.c
}

// loadedShape has f = 1 and zero boundary data.
func loadedShape(r dice) *scene {
	s := r.scene(0, r.flow())
	s.mixWalls(r)
	s.f, s.plain = "1", &plainData{high: s.sourceBound(), f: 1, value: zeroValue}
	return s
}

// hotHoleShape has u = 1 on one hole, and zero data elsewhere.
func hotHoleShape(r dice) *scene {
	s := r.scene(1, r.flow())
	s.mixWalls(r)
	for _, e := range s.region[1+r.IntN(len(s.region)-1)] {
		s.walls[e] = boundary{value: "1"}
	}
	s.f, s.plain = "0", &plainData{high: 1, value: func(e edge, _ complex128) float64 { return float64(count(s.walls[e].value == "1")) }}
	return s
}

// stepShape has a step from 0 to 1 in the data of the outline's inflow edges, and zero data elsewhere.
func stepShape(r dice) *scene {
	s := r.scene(0, r.flow())
	s.mixWalls(r)
	var inflow []edge
	for _, e := range s.region[0] {
		if s.flow.enters(e) || s.region[0].isCircle() {
			inflow = append(inflow, e)
		}
	}
	var level float64
	for {
		e := inflow[r.IntN(len(inflow))]
		if p := e.at(r.uniform(0.1, 0.9)); dot(s.flow.at(p), e.normal(p)) < 0 || r.oneIn(100) {
			level = short(imag(p / s.flow.along))
			break
		}
	}
	for _, e := range inflow {
		w := s.walls[e]
		w.value = fmt.Sprintf("where(T > %v, 1, 0)", level)
		s.walls[e] = w
	}
	s.f, s.plain = "0", &plainData{high: 1, value: func(e edge, p complex128) float64 {
		return float64(count(s.walls[e].value != "0" && imag(p/s.flow.along) > level))
	}}
	return s
}

// discShape has f = 1 on a disc, which the boundary may cut, and zero data elsewhere.
func discShape(r dice) *scene {
	s := r.scene(0, r.flow())
	s.mixWalls(r)
	centre, radius := shortPoint(r.inside(s.region)), r.uniform(0.05, 0.3)
	local, across := centre/s.flow.along, scaled(radius, unit(s.flow.at(centre))*1i)
	s.f = fmt.Sprintf("where((S - %v)^2 + (T - %v)^2 < %v^2, 1, 0)", real(local), imag(local), radius)
	s.spots = append(s.spots, centre, centre+across, centre-across)
	s.plain = &plainData{high: s.sourceBound(), value: zeroValue, disc: func(p complex128) float64 { return cmplx.Abs(p-centre) - radius }}
	return s
}

const (
	// reducedEps is the largest ε at which u is held against the solution for ε = 0.
	reducedEps = 1e-6
	// berth is the distance from a layer, some ten widths at that ε, beyond which it is not felt.
	berth = 0.04
	// steepEntry is the least cosine between an inflow and the normal. It keeps Δu of the reduced solution
	// below 1/(radius·cosine³), so that diffusion changes u by less than reducedSlack·ε on the way.
	steepEntry   = 0.5
	reducedSlack = 2000
)

// reduced returns the solution for ε = 0, by following the flow back to the boundary.
// It is not known if the way there passes near anything that makes a layer.
func (s *scene) reduced(p complex128) (u, slack float64, known bool) {
	const mostSteps = 1000 // an entry that takes more is not steep
	edges, time := s.edges(), 0.0
	var entry *edge
	for step := range mostSteps {
		room := math.Inf(1)
		for i, e := range edges {
			d := e.distance(p)
			if d < berth && entry == nil && step > 0 {
				entry = &edges[i]
			}
			if (d < berth) != (entry == &edges[i]) || cmplx.Abs(p-e.from) < berth {
				return 0, 0, false
			}
			room = min(room, d)
		}
		if s.plain.disc != nil && s.plain.disc(p) < berth {
			return 0, 0, false
		}
		if room < 1e-12 {
			n, value := entry.normal(p), s.plain.value(*entry, p)
			aside := scaled(2*berth, n*1i)
			known = dot(unit(s.flow.at(p)), n) < -steepEntry && s.plain.value(*entry, p+aside) == value && s.plain.value(*entry, p-aside) == value
			if s.c > 0 {
				return value*math.Exp(-s.c*time) - s.plain.f*math.Expm1(-s.c*time)/s.c, reducedSlack * s.eps * (value*s.c + s.plain.f), known
			}
			return value + s.plain.f*time, reducedSlack * s.eps * s.plain.f, known
		}
		var took float64
		p, took = s.flow.advance(p, -min(room, traceStep))
		time += took
	}
	return 0, 0, false
}
