// Package fronts traces the curves across which a function of the plane is steep, such as the
// shocks of a solution. It needs only values, and copes with small jumps and noise in them.
//
// Start at Field.Trace, which follows a front from a seed by prediction and correction.
// Field.Guide in fit.go then fits curves to it.
package fronts

import (
	"math"
	"slices"

	"github.com/hpvpinn/hpvpinn/mesh"
)

// Field is a function on a domain.
type Field struct {
	At       func(x mesh.Point) float64
	Contains func(x mesh.Point) bool
	Size     float64 // the domain's diameter
	Thickest float64 // a front ends where it gets wider
}

// Station is a point on the middle of a front.
type Station struct {
	At, Normal    mesh.Point // u rises along the unit Normal
	Width, Height float64    // w and 2a of a·tanh(s/w)
}

// Front is a line of stations.
type Front struct {
	Stations []Station
	reaches  [2]bool // by end, first and last: whether it runs into the boundary
}

// Length returns that of the line through the stations.
func (f Front) Length() (length float64) {
	for i := 1; i < len(f.Stations); i++ {
		length += f.Stations[i].At.Distance(f.Stations[i-1].At)
	}
	return length
}

// Width returns the median width.
func (f Front) Width() float64 {
	var widths []float64
	for _, s := range f.Stations {
		widths = append(widths, s.Width)
	}
	slices.Sort(widths)
	return widths[len(widths)/2]
}

// IsNear reports whether a station lies within a few widths of the front.
func (f Front) IsNear(s Station) bool {
	const widths = 4
	for i := 1; i < len(f.Stations); i++ {
		from, chord := f.Stations[i-1].At, f.Stations[i].At.Minus(f.Stations[i-1].At)
		share := min(max(s.At.Minus(from).Dot(chord)/chord.Dot(chord), 0), 1)
		nearest := from.Plus(chord.Times(share))
		if nearest.Distance(s.At) < widths*max(s.Width, f.Stations[i].Width) {
			return true
		}
	}
	return false
}

// RunsAlong reports whether the middle of the front lies on another.
func (f Front) RunsAlong(other Front) bool { return other.IsNear(f.Stations[len(f.Stations)/2]) }

// centre moves a station along its normal to the middle of the front, and measures that. The
// middle is the centroid of the squared slope. inside is false if the samples leave the domain.
func (f Field) centre(s Station) (_ Station, inside bool) {
	const (
		reach   = 3.5 // widths to either side, within which tanh makes all but 0.2% of its rise
		samples = 28  // four to a width
	)
	step := 2 * reach * s.Width / samples
	var previous float64
	var rise, sum, moment float64 // Σd, Σd² and Σd²·distance, over the increments d that are positive
	for i := range samples + 1 {
		distance := (float64(i) - samples/2) * step
		x := s.At.Plus(s.Normal.Times(distance))
		if !f.Contains(x) {
			return s, false
		}
		value := f.At(x)
		if d := value - previous; i > 0 && d > 0 {
			sum += d * d
			moment += d * d * (distance - step/2)
			rise += d
		}
		previous = value
	}
	if !(sum > 0) {
		return Station{s.At, s.Normal, math.Inf(1), 0}, true
	}
	// For a·tanh(s/w), rise²/Σd² is 3w/step.
	return Station{s.At.Plus(s.Normal.Times(moment / sum)), s.Normal, rise * rise / sum * step / 3, rise}, true
}

// settle centres a station until its place and its width stay.
func (f Field) settle(s Station) (_ Station, inside bool) {
	const passes, still = 6, 0.1 // the latter in widths
	for range passes {
		before := s
		s, inside = f.centre(s)
		if !inside || s.Width > f.Thickest {
			break
		}
		if s.At.Distance(before.At) < still*s.Width && math.Abs(s.Width-before.Width) < 2*still*s.Width {
			break
		}
	}
	return s, inside
}

// Trace follows the front that passes within a few widths of a seed, in both directions. It has
// no stations if there is none.
func (f Field) Trace(seed Station) (front Front) {
	first, inside := f.settle(seed)
	if !inside || !(first.Width < f.Thickest) {
		return front
	}
	var before, after []Station
	after, front.reaches[1] = f.march(first, 1)
	if !isClosed(first, after) {
		before, front.reaches[0] = f.march(first, -1)
	}
	slices.Reverse(before)
	front.Stations = slices.Concat(before, []Station{first}, after)
	return front
}

// isClosed reports whether the stations that follow a first one end within two of their steps from it.
func isClosed(first Station, after []Station) bool {
	n := len(after)
	return n >= 3 && after[n-1].At.Distance(first.At) <= 2*after[n-1].At.Distance(after[n-2].At)
}

// march returns the stations on one side of the first, and reports whether they end at the boundary. sense is 1
// to go with the normal on the right, and −1 for the other way. Each station is predicted on the tangent, and then settled.
func (f Field) march(first Station, sense float64) (stations []Station, reaches bool) {
	const (
		mostSteps = 2000
		shortest  = 2        // step, in widths
		longest   = 1.0 / 50 // step, over the domain's size
		growth    = 1.5      // of the step after a success
	)
	latest := first
	step, travelled := shortest*first.Width, 0.0
	for range mostSteps {
		guess := latest
		guess.At = latest.At.Plus(mesh.Point{-latest.Normal[1], latest.Normal[0]}.Times(sense * step))
		next, inside := f.settle(guess)
		if !inside || !f.continues(next, guess, first.Height) {
			if step <= shortest*latest.Width {
				return stations, !inside
			}
			step /= 2
			continue
		}
		chord := next.At.Minus(latest.At)
		next.Normal = mesh.Point{chord[1], -chord[0]}.Times(sense / chord.Norm())
		stations = append(stations, next)
		latest = next
		travelled += chord.Norm()
		step = max(min(growth*step, longest*f.Size), shortest*next.Width)
		if hasReturned(next.At.Distance(first.At), travelled, step) {
			break
		}
	}
	return stations, false
}

// continues reports whether a settled station lies on the front on which it was predicted, and that
// front has not faded from the height at which it was found.
func (f Field) continues(next, guess Station, height float64) bool {
	const (
		astray = 1.5 // widths from the prediction
		lowest = 0.1 // of that height
	)
	return next.At.Distance(guess.At) <= astray*guess.Width && next.Width < f.Thickest && next.Height >= lowest*height
}

// hasReturned reports whether a march is back at some distance from its start, after far more than its next step.
func hasReturned(distance, travelled, step float64) bool {
	const manySteps, near = 8, 1.5
	return travelled > manySteps*step && distance < near*step
}
