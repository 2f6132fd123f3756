package survey

import (
	"math"
	"slices"

	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/trial"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/equation"
)

// findTurningLines looks for lines across an axis on which the flow along it reverses.
func (s *Survey) findTurningLines() {
	for k, span := range s.Eq.Domain {
		fibres := s.fibres(k)
		flow := func(x, t float64) float64 { return s.Eq.B[k].At(s.Eq.Interior(s.Eq.OnAxis(k, x, t))) }
		samples := mesh.Uniform(span, 127)
		for i := range samples.Cells() {
			before := flow(samples[i], fibres[0])
			if !(before*flow(samples[i+1], fibres[0]) < 0) {
				continue
			}
			at := equation.Bisect(samples[i], samples[i+1], span.Spacing(), func(x float64) bool { return before*flow(x, fibres[0]) > 0 }).Max
			step, converges, steepest := 1e-7*span.Len(), false, 0.0
			bent := slices.ContainsFunc(fibres, func(t float64) bool { return flow(at-step, t)*flow(at+step, t) > 0 })
			for _, t := range fibres {
				slope := (flow(at+step, t) - flow(at-step, t)) / (2 * step)
				converges, steepest = converges || slope < 0, max(steepest, math.Abs(slope)+math.Abs(s.Eq.C.At(s.Eq.OnAxis(k, at, t))))
			}
			x, y := s.Eq.OnAxis(k, at, fibres[len(fibres)/2])
			width := math.Sqrt(s.Eq.AxisDiffusion(k, x, y) / steepest)
			if converges && s.Eq.FlowUsesU() { // it steepens into a shock, whose width the speeds beside it set
				speed := 0.0
				for _, x := range samples {
					speed = max(speed, math.Abs(flow(x, fibres[0])))
				}
				width = min(width, s.Eq.AxisDiffusion(k, x, y)/speed)
			}
			if bent || !(width < thickestLayer*span.Len()/2) || min(at-span.Min, span.Max-at) < step {
				continue
			}
			list := &s.possible[k]
			if converges || s.Eq.Dim() == 1 {
				list = &s.likely[k]
				s.Layers = append(s.Layers, Layer{turningLayer, k, at, width})
			}
			addSpot(list, span, trial.Spot{At: at, Fine: width, Coarse: span.Len() / 2})
		}
	}
}
