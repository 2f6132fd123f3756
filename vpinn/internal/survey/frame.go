package survey

import (
	"cmp"
	"math"
	"slices"

	"github.com/hpvpinn/hpvpinn/internal/num"
	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/trial"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/equation"
)

// Obstacle says why the values of the sides cannot all be built in, or is empty.
func (s *Survey) Obstacle(sides []mesh.Side) string {
	for i, side := range sides {
		switch pieces := s.Eq.Sides[side]; {
		case len(pieces) > 1:
			return "the " + side.String() + " side is split"
		case !pieces[0].IsFixed():
			return "the " + side.String() + " side has no Dirichlet data"
		case !s.smooth[side]:
			return "the data on the " + side.String() + " side jumps or has a kink"
		case s.changesWithTime(side):
			return "the data on the " + side.String() + " side changes with time"
		}
		for _, other := range sides[:i] {
			if c := (corner{min(side, other), max(side, other)}); side.Axis() != other.Axis() && s.jumpsAt(c) {
				return "the data jumps between the " + c[0].String() + " and " + c[1].String() + " sides"
			}
		}
	}
	return ""
}

// SidesToFix returns the sides whose values are best built in. thinnest is the least
// relative width of a layer that the trial space holds by itself.
func (s *Survey) SidesToFix(thinnest float64) (chosen []mesh.Side) {
	width := func(side mesh.Side) float64 {
		if w := s.walls[side]; w.expected() {
			return w.Thin / s.Eq.Domain[side.Axis()].Len()
		}
		return 1
	}
	sides := s.Eq.Domain.Sides() // of two that disagree at a corner, the one with the thinner layer wins
	slices.SortStableFunc(sides, func(a, b mesh.Side) int { return cmp.Compare(width(a), width(b)) })
	for _, side := range sides {
		more := append(chosen, side)
		if s.Obstacle(more) == "" && s.helpsInTime(side) && width(side) < thinnest && (width(side) < 1 || !s.steepAlong(side) && !s.endsInJump(side)) {
			chosen = more
		}
	}
	slices.Sort(chosen)
	return chosen
}

func (s *Survey) endsInJump(side mesh.Side) bool {
	return s.Eq.Dim() == 2 && slices.ContainsFunc(corners, func(c corner) bool { return slices.Contains(c[:], side) && s.jumpsAt(c) })
}

// MeetFrame bends a side's Dirichlet data, inside the layer of a built-in side
// that it disagrees with, to that side's value. No function of the space could
// take the data as it stands.
func (s *Survey) MeetFrame(frame *trial.Frame, side mesh.Side, at mesh.Points, data []float64) {
	for _, fixed := range frame.Sides {
		k := fixed.Side.Axis()
		if k == side.Axis() || fixed.Rate == nil || !s.jumpsAt(corner{min(side, fixed.Side), max(side, fixed.Side)}) {
			continue
		}
		value, _, _ := fixed.Data.At(s.Eq.Domain.Wall(side))
		rate, _, _ := fixed.Rate.At(s.Eq.Domain.Wall(side))
		for i, x := range at.Coord[k] {
			data[i] += (value - data[i]) * math.Exp(-rate*math.Abs(x-s.Eq.Domain.Wall(fixed.Side)))
		}
	}
}

// steepAlong reports whether a side's data has a front of its own, away from the
// layers of the sides that it meets. A lift would draw that across the domain.
func (s *Survey) steepAlong(side mesh.Side) bool {
	const steep = 12 // slope, in scales of u per length of the side
	if s.Eq.Dim() == 1 {
		return false
	}
	k, fit := 1-side.Axis(), s.fits[side][0]
	for _, t := range fit.Edges.Capped(s.Eq.Domain[k].Len() / 128) {
		_, slope, _ := fit.At(t)
		inLayer := slices.ContainsFunc(s.walls[2*k:2*k+2], func(w wall) bool { return w.likely && math.Abs(t-w.At) < 20*w.Thick })
		if !inLayer && math.Abs(slope)*s.Eq.Domain[k].Len() > steep*s.Scale {
			return true
		}
	}
	return false
}

// Frame builds in the values of the given sides. A side with a layer gets the
// factor 1 − exp(−distance/δ) with the true δ, which makes u right inside the
// layer. Any other gets the distance, so that the equation feels its condition.
func (s *Survey) Frame(sides []mesh.Side, widths map[mesh.Side]float64) trial.Frame {
	frame := trial.Frame{Domain: s.Eq.Domain, Offset: s.Offset, Scale: s.Scale}
	if s.Eq.IsStepped() {
		frame.Domain = append(slices.Clone(s.Eq.Domain), s.Eq.Given.Time)
	}
	for _, side := range sides {
		fixed, span := trial.FixedSide{Side: side, Data: s.fits[side][0]}, equation.Along(s.Eq.Domain, side)
		if width, given := widths[side]; given {
			if num.Finite(width) {
				fixed.Rate = trial.ConstantCurve(span, 1/width)
			}
		} else if w := s.walls[side]; w.expected() {
			least, length := 0.0, s.Eq.Domain[side.Axis()].Len()
			rate := func(t float64) float64 { x, y := s.Eq.OnSide(side, t); return math.Hypot(s.rate(side, x, y), least) }
			if slices.ContainsFunc(mesh.Uniform(span, 32), func(t float64) bool { return rate(t)*length < 1 }) {
				least = 2 / length // where the flow stops, the factor must not vanish with the rate
			}
			fixed.Rate = trial.FitCurve(rate, mesh.Edges{span.Min, span.Max}, 0)
			if rough(fixed.Rate.Edges) { // a jump in the rate would be a jump in u
				fixed.Rate = trial.ConstantCurve(span, 1/math.Sqrt(w.Thin*w.Thick))
			}
		}
		if n := len(frame.Sides); n > 0 && fixed.Rate == nil && frame.Sides[n-1].Side == side^1 && frame.Sides[n-1].Rate == nil {
			frame.Scale *= 4 // the two distances peak at a quarter
		}
		frame.Sides = append(frame.Sides, fixed)
	}
	return frame
}

func rough(edges mesh.Edges) bool {
	for i := range edges.Cells() {
		if edges.Cell(i).Len() < 1e-7*(edges[len(edges)-1]-edges[0]) {
			return true
		}
	}
	return false
}
