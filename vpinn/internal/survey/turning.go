package survey

import (
	"math"

	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/trial"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/equation"
)

// findTurningLines looks for lines across an axis on which the flow along it reverses.
func (s *Survey) findTurningLines() {
	const intervals = 127 // a prime, so that no sample lies on a round coordinate where the flow is exactly zero
	for k, span := range s.Eq.Domain {
		line := s.scanLines(k)[0]
		samples := mesh.Uniform(span, intervals)
		for i := range samples.Cells() {
			before := s.flowAlong(k, samples[i], line)
			if before*s.flowAlong(k, samples[i+1], line) < 0 {
				sameWay := func(x float64) bool { return before*s.flowAlong(k, x, line) > 0 }
				s.addTurningLine(k, equation.Bisect(samples[i], samples[i+1], span.Spacing(), sameWay).Max, samples)
			}
		}
	}
}

// flowAlong returns the velocity along an axis, at x on that axis and t on the other.
func (s *Survey) flowAlong(axis int, x, t float64) float64 {
	return s.Eq.B[axis].At(s.Eq.Interior(s.Eq.OnAxis(axis, x, t)))
}

// addTurningLine records the layer at a coordinate, if the flow reverses there on every scan line. It is √(ε/(|b′| + |c|))
// wide. Where the flow diverges in two dimensions, the layer is only possible.
func (s *Survey) addTurningLine(axis int, at float64, samples mesh.Edges) {
	const stepShare = 1e-7 // of the axis, for b′
	eq, span, lines := s.Eq, s.Eq.Domain[axis], s.scanLines(axis)
	step := stepShare * span.Len()
	converges, steepest := false, 0.0
	for _, t := range lines {
		before, after := s.flowAlong(axis, at-step, t), s.flowAlong(axis, at+step, t)
		if before*after > 0 {
			return
		}
		slope := (after - before) / (2 * step)
		converges = converges || slope < 0
		steepest = max(steepest, math.Abs(slope)+math.Abs(eq.C.At(eq.OnAxis(axis, at, t))))
	}
	x, y := eq.OnAxis(axis, at, lines[len(lines)/2])
	eps := eq.AxisDiffusion(axis, x, y)
	width := math.Sqrt(eps / steepest)
	if converges && eq.FlowUsesU() { // it steepens into a shock, whose width the speeds beside it set
		speed := 0.0
		for _, x := range samples {
			speed = max(speed, math.Abs(s.flowAlong(axis, x, lines[0])))
		}
		width = min(width, eps/speed)
	}
	isThin := width < thickestLayer*span.Len()/2 // it has two sides
	if !isThin || min(at-span.Min, span.Max-at) < step {
		return
	}
	features := &s.possible[axis]
	if converges || eq.Dim() == 1 {
		features = &s.likely[axis]
		s.Layers = append(s.Layers, Layer{turningLayer, axis, at, width})
	}
	addSpot(features, span, trial.Spot{At: at, Fine: width, Coarse: span.Len() / 2})
}
