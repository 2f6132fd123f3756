package survey

import (
	"math"
	"slices"

	"github.com/hpvpinn/hpvpinn/internal/num"
	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/trial"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/equation"
)

// Layer runs across the domain at right angles to an axis. Its fields are those of vpinn.Layer.
type Layer struct {
	Kind      string
	Axis      int
	At, Width float64
}

// The kinds of layer.
const (
	outflowLayer        = "outflow"
	characteristicLayer = "characteristic"
	reactionLayer       = "reaction"
	turningLayer        = "turning"
	BreakLayer          = "break"
	DataLayer           = "data"
)

// thickestLayer is the width, relative to the domain, above which a layer is just a smooth function.
const thickestLayer = 1.0 / 8

// wall is the boundary layer that a side may have.
type wall struct {
	trial.Wall
	kind string // empty if the side can have none
	// transport stands in for c where the flow runs along the side or stagnates on it.
	transport float64
	likely    bool
	twoWay    bool // the flow enters through one part of the side, and leaves through another
}

// expected reports whether the side can have a layer, and the data calls for it.
func (w wall) expected() bool { return w.kind != "" && w.likely }

// rate returns the inverse width of a side's layer at a point of it.
func (s *Survey) rate(side mesh.Side, x, y float64) float64 {
	return s.Eq.DecayRate(side, x, y, s.walls[side].transport)
}

func (s *Survey) findWalls() {
	s.walls = make([]wall, 2*s.Eq.Dim())
	for _, side := range s.Eq.Domain.Sides() {
		s.walls[side] = s.examineWall(side)
	}
}

func (s *Survey) examineWall(side mesh.Side) wall {
	k := side.Axis()
	length, span := s.Eq.Domain[k].Len(), equation.Along(s.Eq.Domain, side)
	w := wall{Wall: trial.Wall{At: s.Eq.Domain.Wall(side), Thin: math.Inf(1)}}
	if !slices.ContainsFunc(s.Eq.Sides[side], equation.Piece.HasData) {
		return w
	}
	samples := mesh.Uniform(span, 32)
	leastOutflow, mostOutflow, reaction, eps := math.Inf(1), math.Inf(-1), 0.0, math.Inf(1)
	for _, t := range samples {
		x, y := s.Eq.Interior(s.Eq.OnSide(side, t))
		outflow := side.Outward() * s.Eq.B[k].At(x, y)
		step := 1e-4 * length
		inner := side.Outward() * s.Eq.B[k].At(s.Eq.Interior(s.Eq.OnAxis(k, w.At-side.Outward()*step, t)))
		transport := math.Abs(inner-outflow)/step + math.Abs(s.Eq.B[1-k].At(x, y))/span.Len()
		if !num.Finite(transport + s.Eq.C.At(x, y)) {
			continue
		}
		w.transport, reaction = max(w.transport, transport), max(reaction, s.Eq.C.At(x, y))
		leastOutflow, mostOutflow, eps = min(leastOutflow, outflow), max(mostOutflow, outflow), min(eps, s.Eq.AxisDiffusion(k, x, y))
	}
	// An outflow below this thins the layer no further than the other terms do.
	slow := math.Sqrt(eps * (w.transport + reaction))
	w.twoWay = leastOutflow < -slow && mostOutflow > slow
	kind := characteristicLayer
	switch {
	case mostOutflow > 2*slow:
		kind = outflowLayer
	case reaction >= w.transport || mostOutflow < -2*slow:
		kind = reactionLayer
	}
	if math.Abs(leastOutflow+mostOutflow) > mostOutflow-leastOutflow+4*slow { // the flow crosses the whole side
		w.transport = 0
	}
	for _, t := range samples {
		x, y := s.Eq.OnSide(side, t)
		if width := 1 / s.Eq.DecayRate(side, x, y, w.transport); width < thickestLayer*length {
			w.kind, w.Thin, w.Thick = kind, min(w.Thin, width), max(w.Thick, width)
		}
	}
	if w.kind == outflowLayer && w.transport > 0 {
		w.Thick = max(w.Thick, min(eps/slow, thickestLayer*length))
	}
	if w.kind == characteristicLayer && s.Eq.Dim() == 2 { // it grows like the root of the distance downstream
		w.Thin, w.Thick = w.Thin/3, w.Thick/1.5
	}
	w.likely = w.kind == outflowLayer || s.Eq.Dim() == 1
	return w
}

// sortWalls files each wall as likely or possible. A side along the flow has a
// layer only if its data does not solve the equation along the side.
func (s *Survey) sortWalls() {
	for _, side := range s.Eq.Domain.Sides() {
		w, k := &s.walls[side], side.Axis()
		if w.kind == "" {
			continue
		}
		if w.likely = w.likely || s.dataForcesLayer(side); !w.likely {
			s.possible[k].Walls = append(s.possible[k].Walls, w.Wall)
			continue
		}
		s.expectWall(side)
		if s.Eq.Dim() == 1 && w.transport > 0 { // where the flow stagnates u is like a power of the distance
			addSpot(&s.likely[k], s.Eq.Domain[k], trial.Spot{At: w.At, Fine: 4 * w.Thick, Coarse: s.Eq.Domain[k].Len() / 4})
		}
	}
}

// expectFluxLayers makes the low layers of sides with a flux condition likely.
func (s *Survey) expectFluxLayers() {
	for _, side := range s.Eq.Domain.Sides() {
		w, k := &s.walls[side], side.Axis()
		if w.kind == "" || w.likely || !slices.ContainsFunc(s.Eq.Sides[side], func(p equation.Piece) bool { return !p.IsFixed() }) {
			continue
		}
		s.possible[k].Walls = slices.DeleteFunc(s.possible[k].Walls, func(other trial.Wall) bool { return other == w.Wall })
		s.expectWall(side)
	}
}

func (s *Survey) expectWall(side mesh.Side) {
	w, k := &s.walls[side], side.Axis()
	w.likely, s.likely[k].Walls = true, append(s.likely[k].Walls, w.Wall)
	s.Layers = append(s.Layers, Layer{w.kind, k, w.At, w.Thin})
}

func (s *Survey) dataForcesLayer(side mesh.Side) bool {
	w, k := s.walls[side], side.Axis()
	relative := w.Thick / s.Eq.Domain[k].Len()
	for i, piece := range s.Eq.Sides[side] {
		for _, t := range mesh.Uniform(piece.Span, 16)[1:16] {
			x, y := s.Eq.Interior(s.Eq.OnSide(side, t))
			g, slope, curvature := s.fits[side][i].At(t)
			if !piece.IsFixed() { // an ordinary slope makes only a low layer
				alpha := piece.Alpha.At(s.Eq.OnSide(side, t))
				if math.Abs(alpha)*w.Thick > 0.1 || math.Abs(g-alpha*s.Offset)*w.Thick > min(20*relative, 0.1)*s.Scale {
					return true
				}
				continue
			}
			defect := -s.Eq.AxisDiffusion(1-k, x, y)*curvature + s.Eq.B[1-k].At(x, y)*slope + s.Eq.C.At(x, y)*g - s.Eq.F.At(x, y)
			rate := s.rate(side, x, y)
			// Without a layer, the defect is ε times an ordinary curvature across the side.
			if height := math.Abs(defect) / (s.Eq.AxisDiffusion(k, x, y) * rate * rate) / s.Scale; height > min(100*relative*relative, 0.1) {
				return true
			}
		}
	}
	return false
}
