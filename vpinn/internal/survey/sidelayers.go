package survey

import (
	"math"
	"slices"

	"github.com/hpvpinn/hpvpinn/internal/num"
	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/trial"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/equation"
)

// sideLayer is the boundary layer that a side of a box may have.
type sideLayer struct {
	trial.Wall
	kind string // empty if the side can have none
	// transport stands in for c where the flow runs along the side or stagnates on it.
	transport float64
	likely    bool // the data calls for it
	twoWay    bool // the flow enters through one part of the side, and leaves through another
}

// exists reports whether the equation allows a layer on the side.
func (l sideLayer) exists() bool { return l.kind != "" }

// expected reports whether the equation allows the layer, and the data calls for it.
func (l sideLayer) expected() bool { return l.exists() && l.likely }

// sideSamples is the number of intervals at whose ends a side is sampled.
const sideSamples = 32

// endLayers returns those of the two sides at the ends of an axis.
func (s *Survey) endLayers(axis int) []sideLayer { return s.sideLayers[2*axis : 2*axis+2] }

// rate returns the inverse width of a side's layer at a point of it.
func (s *Survey) rate(side mesh.Side, x, y float64) float64 {
	return s.decayRate(side, x, y, s.sideLayers[side].transport)
}

// decayRate returns the κ with which exp(−κ·distance) solves the homogeneous
// equation across a side, with c raised by extra: εκ² − (b·n)κ − c = 0.
func (s *Survey) decayRate(side mesh.Side, x, y, extra float64) float64 {
	eq, k := s.Eq, side.Axis()
	x, y = eq.Interior(x, y)
	return equation.Decay(eq.AxisDiffusion(k, x, y), side.Outward()*eq.B[k].At(x, y), max(eq.C.At(x, y), 0)+extra)
}

func (s *Survey) findSideLayers() {
	for _, side := range s.Eq.Domain.Sides() {
		s.sideLayers = append(s.sideLayers, s.examineSide(side))
	}
}

// sideTerms holds the extremes of the equation's terms along a side.
type sideTerms struct {
	leastOutflow, mostOutflow float64 // of b·n
	transport                 float64 // the largest |∂(b·n)/∂n| + |b·t|/length
	reaction                  float64 // the largest c, or zero
	eps                       float64 // the least n·Kn
}

func (s *Survey) termsAlong(side mesh.Side) sideTerms {
	const stepShare = 1e-4 // of the axis, for the difference across the side
	eq, k := s.Eq, side.Axis()
	span, step := equation.Along(eq.Domain, side), stepShare*eq.Domain[k].Len()
	terms := sideTerms{leastOutflow: math.Inf(1), mostOutflow: math.Inf(-1), eps: math.Inf(1)}
	for _, t := range mesh.Uniform(span, sideSamples) {
		x, y := eq.Interior(eq.OnSide(side, t))
		outflow := side.Outward() * eq.B[k].At(x, y)
		inner := side.Outward() * eq.B[k].At(eq.Interior(eq.OnAxis(k, eq.Domain.Wall(side)-side.Outward()*step, t)))
		transport := math.Abs(inner-outflow)/step + math.Abs(eq.B[1-k].At(x, y))/span.Len()
		if !num.Finite(transport + eq.C.At(x, y)) {
			continue
		}
		terms.leastOutflow, terms.mostOutflow = min(terms.leastOutflow, outflow), max(terms.mostOutflow, outflow)
		terms.transport = max(terms.transport, transport)
		terms.reaction = max(terms.reaction, eq.C.At(x, y))
		terms.eps = min(terms.eps, eq.AxisDiffusion(k, x, y))
	}
	return terms
}

// neutralSpeed returns √(εc), with the transport counted as c. The decay rate is (b·n + √((b·n)² + 4εc))/2ε,
// so the flow across the side decides it if |b·n| is above twice this speed, and the other terms do if not.
func (t sideTerms) neutralSpeed() float64 { return math.Sqrt(t.eps * (t.transport + t.reaction)) }

// kind names a layer by the term that balances diffusion in it.
func (t sideTerms) kind() string {
	switch fast := 2 * t.neutralSpeed(); {
	case t.mostOutflow > fast:
		return outflowLayer
	case t.reaction >= t.transport || t.mostOutflow < -fast:
		return reactionLayer
	}
	return characteristicLayer
}

// isCrossed reports whether the flow crosses the whole side one way, everywhere above twice the neutral speed.
func (t sideTerms) isCrossed() bool {
	return math.Abs(t.leastOutflow+t.mostOutflow) > t.mostOutflow-t.leastOutflow+4*t.neutralSpeed()
}

// examineSide returns the layer that the equation allows on a side.
func (s *Survey) examineSide(side mesh.Side) sideLayer {
	// A characteristic layer grows like the root of the distance downstream, and the decay rate gives its width
	// at the far end. These factors give its width after 1/9 and after 4/9 of the side.
	const thinnerUpstream, thinnerMidway = 3, 1.5
	eq := s.Eq
	layer := sideLayer{Wall: trial.Wall{At: eq.Domain.Wall(side), Thin: math.Inf(1)}}
	if !slices.ContainsFunc(eq.Sides[side], equation.Piece.HasData) {
		return layer
	}
	terms, thickest := s.termsAlong(side), thickestLayer*eq.Domain[side.Axis()].Len()
	neutral := terms.neutralSpeed()
	layer.twoWay = terms.leastOutflow < -neutral && terms.mostOutflow > neutral
	if !terms.isCrossed() {
		layer.transport = terms.transport
	}
	for _, t := range mesh.Uniform(equation.Along(eq.Domain, side), sideSamples) {
		x, y := eq.OnSide(side, t)
		if width := 1 / s.decayRate(side, x, y, layer.transport); width < thickest {
			layer.kind = terms.kind()
			layer.Thin, layer.Thick = min(layer.Thin, width), max(layer.Thick, width)
		}
	}
	if layer.kind == outflowLayer && layer.transport > 0 { // the outflow stops somewhere, perhaps between the samples
		layer.Thick = max(layer.Thick, min(terms.eps/neutral, thickest))
	}
	if layer.kind == characteristicLayer && eq.Dim() == 2 {
		layer.Thin, layer.Thick = layer.Thin/thinnerUpstream, layer.Thick/thinnerMidway
	}
	layer.likely = layer.kind == outflowLayer || eq.Dim() == 1
	return layer
}

// sortSideLayers files each side's layer as likely or possible. A side along the flow has a
// layer only if its data does not solve the equation along the side.
func (s *Survey) sortSideLayers() {
	const outsideLayer = 4 // widths, from which u is like a power of the distance from a stagnation point
	for _, side := range s.Eq.Domain.Sides() {
		layer, k := s.sideLayers[side], side.Axis()
		if !layer.exists() {
			continue
		}
		if !layer.likely && !s.dataForcesLayer(side) {
			s.possible[k].Walls = append(s.possible[k].Walls, layer.Wall)
			continue
		}
		s.expectSideLayer(side)
		if span := s.Eq.Domain[k]; s.Eq.Dim() == 1 && layer.transport > 0 {
			addSpot(&s.likely[k], span, trial.Spot{At: layer.At, Fine: outsideLayer * layer.Thick, Coarse: singularExtent(span)})
		}
	}
}

// expectFluxLayers makes the low layers of sides with a flux condition likely.
func (s *Survey) expectFluxLayers() {
	for _, side := range s.Eq.Domain.Sides() {
		layer, possible := s.sideLayers[side], &s.possible[side.Axis()]
		hasFlux := slices.ContainsFunc(s.Eq.Sides[side], func(p equation.Piece) bool { return !p.IsFixed() })
		if layer.exists() && !layer.likely && hasFlux {
			possible.Walls = slices.DeleteFunc(possible.Walls, func(w trial.Wall) bool { return w == layer.Wall })
			s.expectSideLayer(side)
		}
	}
}

func (s *Survey) expectSideLayer(side mesh.Side) {
	layer, k := &s.sideLayers[side], side.Axis()
	layer.likely = true
	s.likely[k].Walls = append(s.likely[k].Walls, layer.Wall)
	s.Layers = append(s.Layers, Layer{layer.kind, k, layer.At, layer.Thin})
}

// dataForcesLayer reports whether a side's data asks for a layer that is higher than a smooth u would be across its width.
func (s *Survey) dataForcesLayer(side mesh.Side) bool {
	const (
		samples = 16
		// A smooth u has at most about this slope and this curvature, in units of its scale and of the axis.
		smoothSlope, smoothCurvature = 20, 100
		// A layer of this height, over the scale of u, counts however thick it is.
		high = 0.1
	)
	eq, k, width := s.Eq, side.Axis(), s.sideLayers[side].Thick
	relative := width / eq.Domain[k].Len()
	for i, piece := range eq.Sides[side] {
		for _, t := range mesh.Uniform(piece.Span, samples)[1:samples] {
			g, slope, curvature := s.fits[side][i].At(t)
			if !piece.IsFixed() { // a layer that supplies the slope g − αu is that times its width high
				alpha := piece.Alpha.At(eq.OnSide(side, t))
				if math.Abs(alpha)*width > high || math.Abs(g-alpha*s.Offset)*width > min(smoothSlope*relative, high)*s.Scale {
					return true
				}
				continue
			}
			// What the data leaves of the equation along the side is ε times the curvature across it.
			x, y := eq.Interior(eq.OnSide(side, t))
			defect := -eq.AxisDiffusion(1-k, x, y)*curvature + eq.B[1-k].At(x, y)*slope + eq.C.At(x, y)*g - eq.F.At(x, y)
			rate := s.rate(side, x, y)
			height := math.Abs(defect) / (eq.AxisDiffusion(k, x, y) * rate * rate) / s.Scale
			if height > min(smoothCurvature*relative*relative, high) {
				return true
			}
		}
	}
	return false
}
