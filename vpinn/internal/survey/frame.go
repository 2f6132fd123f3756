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
			if c := cornerOf(side, other); side.Axis() != other.Axis() && s.jumpsAt(c) {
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
		if layer := s.sideLayers[side]; layer.expected() {
			return layer.Thin / s.Eq.Domain[side.Axis()].Len()
		}
		return 1
	}
	sides := s.Eq.Domain.Sides() // of two that disagree at a corner, the one with the thinner layer wins
	slices.SortStableFunc(sides, func(a, b mesh.Side) int { return cmp.Compare(width(a), width(b)) })
	for _, side := range sides {
		more := append(chosen, side)
		if s.Obstacle(more) != "" || !s.helpsInTime(side) || width(side) >= thinnest {
			continue
		}
		// The factor of a layer confines the side's data to it. Without one, the lift draws that across the domain.
		if s.sideLayers[side].expected() || !s.steepAlong(side) && !s.endsInJump(side) {
			chosen = more
		}
	}
	slices.Sort(chosen)
	return chosen
}

func (s *Survey) endsInJump(side mesh.Side) bool {
	isEndWithJump := func(c corner) bool { return slices.Contains(c[:], side) && s.jumpsAt(c) }
	return s.Eq.Dim() == 2 && slices.ContainsFunc(corners, isEndWithJump)
}

// MeetFrame bends a side's Dirichlet data, inside the layer of a built-in side
// that it disagrees with, to that side's value. No function of the space could
// take the data as it stands.
func (s *Survey) MeetFrame(frame *trial.Frame, side mesh.Side, at mesh.Points, data []float64) {
	for _, fixed := range frame.Sides {
		k := fixed.Side.Axis()
		if k == side.Axis() || fixed.Rate == nil || !s.jumpsAt(cornerOf(side, fixed.Side)) {
			continue
		}
		value, _, _ := fixed.Data.At(s.Eq.Domain.Wall(side))
		rate, _, _ := fixed.Rate.At(s.Eq.Domain.Wall(side))
		for i, x := range at.Coord[k] {
			data[i] += (value - data[i]) * math.Exp(-rate*math.Abs(x-s.Eq.Domain.Wall(fixed.Side)))
		}
	}
}

// steepAlong reports whether a side's data is steep anywhere outside the layers of the sides that it meets.
func (s *Survey) steepAlong(side mesh.Side) bool {
	const (
		steepSlope  = 12 // in scales of u per length of the side
		samples     = 128
		layerWidths = 20
	)
	if s.Eq.Dim() == 1 {
		return false
	}
	along, fit := 1-side.Axis(), s.fits[side][0]
	length := s.Eq.Domain[along].Len()
	for _, t := range fit.Edges.Capped(length / samples) {
		_, slope, _ := fit.At(t)
		holds := func(l sideLayer) bool { return l.likely && math.Abs(t-l.At) < layerWidths*l.Thick }
		if math.Abs(slope)*length > steepSlope*s.Scale && !slices.ContainsFunc(s.endLayers(along), holds) {
			return true
		}
	}
	return false
}

// Frame builds in the values of the given sides, which are in order. A side with a layer gets the factor
// 1 − exp(−distance/δ) with the true δ, which makes u right inside the layer. Any other gets the distance, so that
// the equation feels its condition. widths overrides δ, and an infinite one stands for the distance.
func (s *Survey) Frame(sides []mesh.Side, widths map[mesh.Side]float64) trial.Frame {
	frame := trial.Frame{Domain: s.Eq.Domain, Offset: s.Offset, Scale: s.Scale}
	if s.Eq.IsStepped() {
		frame.Domain = append(slices.Clone(s.Eq.Domain), s.Eq.Given.Time)
	}
	for i, side := range sides {
		fixed := trial.FixedSide{Side: side, Data: s.fits[side][0]}
		switch width, given := widths[side]; {
		case given && num.Finite(width):
			fixed.Rate = trial.ConstantCurve(equation.Along(s.Eq.Domain, side), 1/width)
		case !given && s.sideLayers[side].expected():
			fixed.Rate = s.rateAlong(side)
		}
		followsOpposite := i > 0 && sides[i-1].Axis() == side.Axis()
		if followsOpposite && fixed.Rate == nil && frame.Sides[i-1].Rate == nil {
			frame.Scale *= 4 // the product of the two distances peaks at a quarter
		}
		frame.Sides = append(frame.Sides, fixed)
	}
	return frame
}

// rateAlong returns 1/δ along a side with a layer, as a smooth curve.
func (s *Survey) rateAlong(side mesh.Side) *trial.Curve {
	span, length := equation.Along(s.Eq.Domain, side), s.Eq.Domain[side.Axis()].Len()
	rate := func(t float64) float64 {
		x, y := s.Eq.OnSide(side, t)
		return s.rate(side, x, y)
	}
	least := 0.0
	if slices.ContainsFunc(mesh.Uniform(span, sideSamples), func(t float64) bool { return rate(t)*length < 1 }) {
		least = 2 / length // where the flow stops, the factor must not vanish with the rate
	}
	fit := trial.FitCurve(func(t float64) float64 { return math.Hypot(rate(t), least) }, mesh.Edges{span.Min, span.Max}, 0)
	if hasBreak(fit.Edges) { // a jump in the rate would be a jump in u
		layer := s.sideLayers[side]
		return trial.ConstantCurve(span, 1/math.Sqrt(layer.Thin*layer.Thick))
	}
	return fit
}

// hasBreak reports whether a fit with these edges has narrowed as it does at a jump or a kink.
func hasBreak(edges mesh.Edges) bool {
	const narrow = 1e-7 // of the whole
	for i := range edges.Cells() {
		if edges.Cell(i).Len() < narrow*(edges[len(edges)-1]-edges[0]) {
			return true
		}
	}
	return false
}
