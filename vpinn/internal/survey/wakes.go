package survey

import (
	"math"
	"slices"

	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/trial"
)

// traceWakes follows the flow from each jump in the boundary data, and from the
// steepest of the given places on the boundary.
func (s *Survey) traceWakes(steep []trial.Front) {
	const most = 8
	s.wakes, s.kinkWakes = s.singularWakes(true), s.singularWakes(false)
	steep = slices.DeleteFunc(steep, func(f trial.Front) bool {
		return f.Width > thickestLayer*s.Eq.ShortestSide()/1.5 || slices.ContainsFunc(s.singular, func(p singularity) bool { return math.Hypot(f.At[0]-p.at[0], f.At[1]-p.at[1]) < 4*f.Width })
	})
	for i := range min(len(steep), most) {
		start := steep[i*len(steep)/min(len(steep), most)]
		s.wakes = append(s.wakes, s.wake(start.At[0], start.At[1], start.Width, start.Width)...)
	}
}

// singularWakes follows the flow from the jumps, or from the other singular points.
func (s *Survey) singularWakes(jumps bool) []trial.Front {
	var fronts []trial.Front
	for _, p := range s.singular {
		firstStep := p.reach / 4
		if !jumps { // the layer of a kink is as low as it is thin
			firstStep = s.Eq.ShortestSide() / 64
		}
		if p.jump == jumps {
			fronts = append(fronts, s.wake(p.at[0], p.at[1], 0, firstStep)...)
		}
	}
	return fronts
}

// wake follows a streamline until it leaves the domain. A layer of width w at its
// start is √(w² + 2εt) wide after the time t.
func (s *Survey) wake(x, y, startWidth, firstStep float64) []trial.Front {
	const maxSteps = 400
	var fronts []trial.Front
	x, y = s.Eq.Interior(x, y)
	for variance, travelled := startWidth*startWidth, 0.0; len(fronts) < maxSteps; {
		bx, by := s.Eq.B[0].At(x, y), s.Eq.B[1].At(x, y)
		step := min(max(travelled/3, firstStep), s.Eq.ShortestSide()/64)
		dt := step / math.Hypot(bx, by)
		x, y = s.Eq.Drift(x, y, dt)
		variance, travelled = variance+2*s.Eq.CrossDiffusion(mesh.Point{x, y})*dt, travelled+step
		width := math.Sqrt(variance)
		alongSide := min(x-s.Eq.Domain[0].Min, s.Eq.Domain[0].Max-x, y-s.Eq.Domain[1].Min, s.Eq.Domain[1].Max-y) < 1e-9*s.Eq.ShortestSide()
		if alongSide || !s.Eq.Atlas.Contains(mesh.Point{x, y}) || !(width < thickestLayer*s.Eq.ShortestSide()) {
			break
		}
		bx, by = s.Eq.B[0].At(x, y), s.Eq.B[1].At(x, y)
		speed := math.Hypot(bx, by)
		if !(speed > 0) {
			break
		}
		fronts = append(fronts, trial.Front{At: []float64{x, y}, Normal: []float64{-by / speed, bx / speed}, Width: width, Source: trial.FromFlow})
	}
	return fronts
}

// HasObliqueJump reports whether the flow carries a jump in the boundary data across the axes.
func (s *Survey) HasObliqueJump() bool { return s.oblique(s.singularWakes(true)) }

// HasObliqueFront reports whether any thin layer inside the domain is curved or oblique.
func (s *Survey) HasObliqueFront() bool { return s.oblique(s.data.fronts(false)) || s.oblique(s.wakes) }

// oblique reports whether thin fronts run across the axes over a fair part of the domain.
func (s *Survey) oblique(fronts []trial.Front) bool {
	fronts = slices.DeleteFunc(slices.Clone(fronts), func(f trial.Front) bool {
		return f.Width > s.Eq.ShortestSide()/12 || math.Abs(f.Normal[0]*f.Normal[1]) < 0.1
	})
	if len(fronts) == 0 {
		return false
	}
	// A product needs functions in proportion to their extent over their width, on both axes.
	const tooManyWidths = 5
	var widths []float64
	low, high := [2]float64(fronts[0].At), [2]float64(fronts[0].At)
	for _, f := range fronts {
		widths = append(widths, f.Width)
		for k, x := range f.At {
			low[k], high[k] = min(low[k], x), max(high[k], x)
		}
	}
	slices.Sort(widths)
	return min(high[0]-low[0], high[1]-low[1]) > tooManyWidths*widths[len(widths)/2]
}
