package vpinn

import (
	"math"
	"slices"

	"github.com/hpvpinn/hpvpinn/trial"
)

// traceWakes follows the flow from each jump in the boundary data, and from the
// steepest of the given places on the boundary.
func (s *survey) traceWakes(steep []trial.Front) {
	const most = 8
	s.wakes, s.kinkWakes = s.singularWakes(true), s.singularWakes(false)
	steep = slices.DeleteFunc(steep, func(f trial.Front) bool {
		return f.Width > thickestLayer*s.shortestSide()/1.5 || slices.ContainsFunc(s.singular, func(p singularity) bool { return math.Hypot(f.At[0]-p.at[0], f.At[1]-p.at[1]) < 4*f.Width })
	})
	for i := range min(len(steep), most) {
		start := steep[i*len(steep)/min(len(steep), most)]
		s.wakes = append(s.wakes, s.wake(start.At[0], start.At[1], start.Width, start.Width)...)
	}
}

// singularWakes follows the flow from the jumps, or from the other singular points.
func (s *survey) singularWakes(jumps bool) []trial.Front {
	var fronts []trial.Front
	for _, p := range s.singular {
		firstStep := p.reach / 4
		if !jumps { // the layer of a kink is as low as it is thin
			firstStep = s.shortestSide() / 64
		}
		if p.jump == jumps {
			fronts = append(fronts, s.wake(p.at[0], p.at[1], 0, firstStep)...)
		}
	}
	return fronts
}

// wake follows a streamline until it leaves the domain. A layer of width w at its
// start is √(w² + 2εt) wide after the time t.
func (s *survey) wake(x, y, startWidth, firstStep float64) []trial.Front {
	const maxSteps = 400
	var fronts []trial.Front
	x, y = s.interior(x, y)
	for elapsed, travelled := 0.0, 0.0; len(fronts) < maxSteps; {
		bx, by := s.b[0].at(x, y), s.b[1].at(x, y)
		step := min(max(travelled/3, firstStep), s.shortestSide()/64)
		dt := step / math.Hypot(bx, by)
		x, y = s.drift(x, y, dt)
		elapsed, travelled = elapsed+dt, travelled+step
		width := math.Sqrt(startWidth*startWidth + 2*s.eps*elapsed)
		alongSide := min(x-s.domain[0].Min, s.domain[0].Max-x, y-s.domain[1].Min, s.domain[1].Max-y) < 1e-9*s.shortestSide()
		if alongSide || !s.domain.Contains(x, y) || !(width < thickestLayer*s.shortestSide()) {
			break
		}
		bx, by = s.b[0].at(x, y), s.b[1].at(x, y)
		speed := math.Hypot(bx, by)
		if !(speed > 0) {
			break
		}
		fronts = append(fronts, trial.Front{At: []float64{x, y}, Normal: []float64{-by / speed, bx / speed}, Width: width, Source: trial.FromFlow})
	}
	return fronts
}
