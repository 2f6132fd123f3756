package survey

import (
	"math"

	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/trial"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/equation"
)

// addBreakLine adds a line on which the data breaks. u has a layer there, whose
// width the flow across the line sets, and a jump in a higher derivative. room is the
// distance to the next break.
func (s *Survey) addBreakLine(axis int, at, t, room float64) {
	span, width := s.Eq.Domain[axis], math.Inf(1)
	for _, offset := range []float64{-1e-6, 1e-6} {
		x, y := s.Eq.Interior(s.Eq.OnAxis(axis, at+offset*span.Len(), t))
		transport := math.Abs(s.Eq.B[1-axis].At(x, y)) / equation.Along(s.Eq.Domain, mesh.Side(2*axis)).Len()
		for _, side := range []mesh.Side{mesh.Side(2 * axis), mesh.Side(2*axis + 1)} {
			width = min(width, 1/s.Eq.DecayRate(side, x, y, transport))
		}
	}
	width = max(min(width, span.Len()/32), s.Eq.Thinnest(axis))
	if s.Eq.Dim() == 2 && !s.flowJumps { // the layer is no higher than it is wide, and atoms are dear
		width = max(width, 1e-4*span.Len())
	}
	width = min(width, room/2)
	spots := len(s.likely[axis].Spots)
	addSpot(&s.likely[axis], span, trial.Spot{At: at, Fine: width / 4, Coarse: span.Len() / 4, Singular: true})
	if len(s.likely[axis].Spots) > spots {
		s.Layers = append(s.Layers, Layer{BreakLayer, axis, at, width})
		s.addAnchor(axis, at, t)
	}
}

// anchor is a line within width of which reaction outweighs diffusion.
type anchor struct{ at, width float64 }

// addAnchor records a break line if reaction takes hold near it, on either side.
func (s *Survey) addAnchor(axis int, at, t float64) {
	for d := s.Eq.Thinnest(axis); d < thickestLayer*s.Eq.Domain[axis].Len(); d *= 2 {
		c := func(x float64) float64 { return s.Eq.C.At(s.Eq.Interior(s.Eq.OnAxis(axis, x, t))) }
		if x, y := s.Eq.OnAxis(axis, at, t); d*d*max(c(at-d), c(at+d)) >= s.Eq.AxisDiffusion(axis, x, y) {
			s.anchors[axis] = append(s.anchors[axis], anchor{at, d})
			return
		}
	}
}
