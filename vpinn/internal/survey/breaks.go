package survey

import (
	"math"

	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/trial"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/equation"
)

// addBreakLine adds a line across an axis on which the data jumps or kinks, as seen at t along it. u has a layer there,
// and a jump in a higher derivative. room is the distance to the next break.
func (s *Survey) addBreakLine(axis int, at, t, room float64) {
	const intoLayer = 4 // the finest function of a space is so many times thinner than the layer
	span, width := s.Eq.Domain[axis], min(s.breakWidth(axis, at, t), room/2)
	known := len(s.likely[axis].Spots)
	addSpot(&s.likely[axis], span, trial.Spot{At: at, Fine: width / intoLayer, Coarse: singularExtent(span), Singular: true})
	if len(s.likely[axis].Spots) > known {
		s.Layers = append(s.Layers, Layer{BreakLayer, axis, at, width})
		s.addReactionLine(axis, at, t)
	}
}

// breakWidth returns the least width of a layer that decays either way from either bank of a break line.
func (s *Survey) breakWidth(axis int, at, t float64) float64 {
	const (
		bank = 1e-6 // the distance, over the axis, at which the terms are taken
		// Unless b or K jumps, the layer is no higher than it is wide. In two dimensions each function
		// on an axis is dear, so such a layer is not followed below this share of the axis.
		thinnestLow = 1e-4
	)
	eq, span := s.Eq, s.Eq.Domain[axis]
	lower, upper := mesh.Side(2*axis), mesh.Side(2*axis+1)
	width := shortInterval(span)
	for _, offset := range []float64{-bank, bank} {
		x, y := eq.Interior(eq.OnAxis(axis, at+offset*span.Len(), t))
		transport := math.Abs(eq.B[1-axis].At(x, y)) / equation.Along(eq.Domain, lower).Len()
		width = min(width, 1/s.decayRate(lower, x, y, transport), 1/s.decayRate(upper, x, y, transport))
	}
	width = max(width, s.thinnest(axis))
	if eq.Dim() == 2 && !s.flowJumps {
		width = max(width, thinnestLow*span.Len())
	}
	return width
}

// reactionLine is a break line within width of which reaction outweighs diffusion. It holds u nearly as a
// Dirichlet side would, and the Weights treat it so. Beside a thin, strong sink that saved about half the functions.
type reactionLine struct{ at, width float64 }

// addReactionLine records a break line if reaction takes hold near it, on either side.
func (s *Survey) addReactionLine(axis int, at, t float64) {
	eq := s.Eq
	x, y := eq.OnAxis(axis, at, t)
	eps := eq.AxisDiffusion(axis, x, y)
	c := func(x float64) float64 { return eq.C.At(eq.Interior(eq.OnAxis(axis, x, t))) }
	for d := s.thinnest(axis); d < thickestLayer*eq.Domain[axis].Len(); d *= 2 {
		if d*d*max(c(at-d), c(at+d)) >= eps {
			s.reactionLines[axis] = append(s.reactionLines[axis], reactionLine{at, d})
			return
		}
	}
}
