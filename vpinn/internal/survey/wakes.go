package survey

import (
	"math"
	"slices"

	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/trial"
)

// wakeStep returns the longest step along a wake.
func (s *Survey) wakeStep() float64 {
	const stepsAcross = 64
	return s.Eq.ShortestSide() / stepsAcross
}

// traceWakes follows the flow from each singular point of the boundary, and from a few of the places where its data is steep.
func (s *Survey) traceWakes(steep []trial.Front) {
	const (
		most       = 8
		roomToGrow = 1.5 // a start is so many times thinner than the thickest layer
		sameStart  = 4   // widths, within which a singular point has made the data look steep
	)
	s.wakes, s.kinkWakes = s.singularWakes(true), s.singularWakes(false)
	steep = slices.DeleteFunc(steep, func(f trial.Front) bool {
		isCause := func(p singularity) bool { return p.distance(f.At[0], f.At[1]) < sameStart*f.Width }
		return f.Width > thickestLayer*s.Eq.ShortestSide()/roomToGrow || slices.ContainsFunc(s.singular, isCause)
	})
	count := min(len(steep), most)
	for i := range count {
		start := steep[i*len(steep)/count]
		s.wakes = append(s.wakes, s.wake(start.At[0], start.At[1], start.Width, start.Width)...)
	}
}

// singularWakes follows the flow from the jumps, or from the other singular points.
func (s *Survey) singularWakes(jumps bool) (fronts []trial.Front) {
	const stepsInWidth = 4 // at the start of a jump's wake
	for _, p := range s.singular {
		if p.jump != jumps {
			continue
		}
		firstStep := s.wakeStep() // the wake of a kink is as low as it is thin, so its start needs no care
		if p.jump {
			firstStep = p.farWidth / stepsInWidth
		}
		fronts = append(fronts, s.wake(p.at[0], p.at[1], 0, firstStep)...)
	}
	return fronts
}

// wake samples a streamline until it leaves the domain, runs along a side of its box, or is no thin layer any more.
// A layer of width w at its start is √(w² + 2εt) wide after the time t.
func (s *Survey) wake(x, y, startWidth, firstStep float64) (fronts []trial.Front) {
	const (
		mostSteps = 400  // a closed streamline never ends
		slowly    = 3    // a step is so many times shorter than the way so far, as the width changes fastest at first
		onSide    = 1e-9 // of the shortest side
	)
	eq, box := s.Eq, s.Eq.Domain
	x, y = eq.Interior(x, y)
	variance, travelled := startWidth*startWidth, 0.0
	for range mostSteps {
		step := min(max(travelled/slowly, firstStep), s.wakeStep())
		dt := step / math.Hypot(eq.B[0].At(x, y), eq.B[1].At(x, y))
		x, y = s.drift(x, y, dt)
		travelled += step
		variance += 2 * eq.CrossDiffusion(mesh.Point{x, y}) * dt
		width := math.Sqrt(variance)
		alongSide := min(x-box[0].Min, box[0].Max-x, y-box[1].Min, box[1].Max-y) < onSide*eq.ShortestSide()
		if alongSide || !eq.Atlas.Contains(mesh.Point{x, y}) || !(width < thickestLayer*eq.ShortestSide()) {
			break
		}
		bx, by := eq.B[0].At(x, y), eq.B[1].At(x, y)
		speed := math.Hypot(bx, by)
		if !(speed > 0) {
			break
		}
		normal := []float64{-by / speed, bx / speed}
		fronts = append(fronts, trial.Front{At: []float64{x, y}, Normal: normal, Width: width, Source: trial.FromFlow})
	}
	return fronts
}

// drift moves a point with the flow for a time, by the midpoint rule.
func (s *Survey) drift(x, y, dt float64) (float64, float64) {
	b := s.Eq.B
	bx, by := b[0].At(x, y), b[1].At(x, y)
	if midX, midY := x+bx*dt/2, y+by*dt/2; s.Eq.Domain.Contains(midX, midY) {
		bx, by = b[0].At(midX, midY), b[1].At(midX, midY)
	}
	return x + bx*dt, y + by*dt
}

// HasObliqueJump reports whether the flow carries a jump in the boundary data across the axes.
func (s *Survey) HasObliqueJump() bool { return areOblique(s.singularWakes(true), s.Eq.ShortestSide()) }

// HasObliqueFront reports whether any thin layer inside the domain is curved or oblique.
func (s *Survey) HasObliqueFront() bool {
	return areOblique(s.dataMeshes.fronts(inTerms), s.Eq.ShortestSide()) || areOblique(s.wakes, s.Eq.ShortestSide())
}

// areOblique reports whether thin fronts run across the axes of a domain of some length, too far for a product
// space. That needs functions in proportion to their extent over their width, on both axes.
func areOblique(fronts []trial.Front, length float64) bool {
	const (
		thinParts     = 12  // so many thin fronts fit in the length
		leastTilt     = 0.1 // sine times cosine of the angle to an axis, about 6°
		tooManyWidths = 5
	)
	fronts = slices.DeleteFunc(slices.Clone(fronts), func(f trial.Front) bool {
		return len(f.Normal) < 2 || f.Width > length/thinParts || math.Abs(f.Normal[0]*f.Normal[1]) < leastTilt
	})
	if len(fronts) == 0 {
		return false
	}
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
