package acceptance_test

import (
	"math"
	"math/cmplx"
	"slices"
)

// A probe is a point at which an answer is judged.
type probe struct {
	at     complex128
	on     *edge // nil inside the region
	spread bool  // it is one of those drawn evenly
}

// probes returns points all over the scene, on its walls, and inside its layers, corners, gaps and wakes.
func (s *scene) probes(r dice) (probes []probe) {
	const spread, perEdge, perRing = 300, 8, 12
	const nearest = 1e-12 // to a corner: a thousand roundings of a coordinate
	add := func(p complex128) {
		if s.contains(p) {
			probes = append(probes, probe{at: p})
		}
	}
	for range spread {
		probes = append(probes, probe{at: r.inside(s.region), spread: true})
	}
	depths := []float64{narrowestGap / 2, 0.01}
	for _, widths := range []float64{0.1, 0.5, 1.5, 4, 12} {
		depths = append(depths, widths*s.wallWidth(), widths*s.wakeWidth())
	}
	for _, e := range s.edges() {
		for i := range perEdge {
			p := e.at((float64(i) + r.uniform(0.01, 0.99)) / perEdge)
			probes = append(probes, probe{at: p, on: &e})
			for _, depth := range depths {
				add(p - scaled(depth, e.normal(p)))
			}
		}
	}
	ring := func(centre complex128, radius float64, start complex128) {
		for i := range perRing {
			add(centre + scaled(radius, start*heading(2*math.Pi*float64(i)/perRing)))
		}
	}
	for _, p := range s.origins() {
		for _, radius := range depths {
			ring(p, radius, r.direction())
		}
		// The error at a singular corner lies far inside its layer.
		for radius := s.wallWidth() / 100; radius > nearest; radius /= 100 {
			ring(p, radius, heading(1))
		}
		// Cross the wake at lengths that double.
		for step := 1; step < diameter/traceStep && s.flow.at(p) != 0; step++ {
			if p, _ = s.flow.advance(p, traceStep); step&(step-1) != 0 {
				continue
			}
			across := scaled(s.wakeWidth()*math.Sqrt(float64(step)*traceStep), unit(s.flow.at(p))*1i)
			for _, widths := range []float64{-4, -2, -0.7, 0.1, 0.7, 2, 4} {
				add(p + scaled(widths, across))
			}
		}
	}
	return probes
}

// origins returns the scene's spots, its corners, and the points of its edges where the flow is tangent or the data jumps.
func (s *scene) origins() []complex128 {
	origins := slices.Clone(s.spots)
	for _, e := range s.edges() {
		origins = append(origins, e.from)
		state := func(share float64) [2]bool {
			p := e.at(share)
			return [2]bool{dot(s.flow.at(p), e.normal(p)) < -1e-12, s.plain != nil && s.plain.value(e, p) > 0}
		}
		shares := evenly(0, 1, 65)
		for i, high := range shares[1:] {
			low := shares[i]
			if state(low) == state(high) {
				continue
			}
			for high-low > 1e-15 {
				if middle := (low + high) / 2; state(middle) == state(low) {
					low = middle
				} else {
					high = middle
				}
			}
			origins = append(origins, e.at(low))
		}
	}
	return origins
}

// steepness bounds |∇u| at p over the range of u: it is that of a singular corner, a wall layer or, away from both, a wake.
func (s *scene) steepness(p complex128) float64 {
	const reach = 40 // widths, beyond which a layer is below rounding
	room := math.Inf(1)
	for _, e := range s.edges() {
		room = min(room, e.distance(p))
		if corner := cmplx.Abs(p - e.from); corner < s.wallWidth() {
			return 1 / corner
		}
	}
	if room < reach*s.wakeWidth() {
		return 1 / s.wallWidth()
	}
	return reach / s.wakeWidth()
}

// truth returns what is known of u at the probes. Where only the maximum principle
// holds, that is the value nearest to the answer got that it allows.
func (s *scene) truth(o pose, probes []probe, got []float64) (truth []sample) {
	for i, p := range probes {
		t := sample{at: o.of(p.at)}
		switch {
		case s.exact != nil:
			t.u = s.exact.at(p.at / s.flow.along)
		case p.on != nil && s.walls[*p.on].kind == heldWall:
			t.u = s.plain.value(*p.on, p.at)
		default:
			t.u = min(max(got[i], 0), s.plain.high)
			if p.spread && s.eps <= reducedEps {
				if u, slack, known := s.reduced(p.at); known {
					t.u, t.slack = u, slack
				}
			}
		}
		truth = append(truth, t)
	}
	_, span := measure(truth)
	for i, p := range probes {
		truth[i].slack += span * (1e-9 + o.blur()*s.steepness(p.at))
	}
	return truth
}
