package trial

import (
	"math"

	"github.com/hpvpinn/hpvpinn/mesh"
)

// patch evaluates a frame's factor Scale·h and its lift, the Coons patch
//
//	Offset + Σₛ blendₛ·(gₛ − what the sides across x already give on side s).
//
// A blend is 1 on its side and 0 on the opposite one, if that is fixed too. On a
// side with a layer it fades with the layer, so that the side's data leaves no
// trace for the inner function to cancel.
type patch struct {
	frame *Frame
	sides []patchSide
	// corner[t][s] holds the curves of a side t across x where it meets side s.
	corner [4][4]sideCurves
}

type patchSide struct {
	FixedSide
	axis         int
	wall, length float64
	paired       bool
	along        []sideCurves // at each node along the side
}

// sideCurves is the data, less the offset, and the rate, each with two derivatives along the side.
type sideCurves struct{ data, rate pointJet }

func newPatch(f *Frame) *patch {
	p := &patch{frame: f}
	for t, side := range f.Sides {
		k := side.Side.Axis()
		ps := patchSide{FixedSide: side, axis: k, wall: f.Domain.Wall(side.Side), length: f.Domain[k].Len()}
		for s, other := range f.Sides {
			ps.paired = ps.paired || other.Side == side.Side^1
			if other.Side.Axis() > k {
				at := ps.curves(f.Domain.Wall(other.Side), f.Offset)
				p.corner[t][s] = sideCurves{pointJet{u: at.data.u}, pointJet{u: at.rate.u}}
			}
		}
		p.sides = append(p.sides, ps)
	}
	return p
}

func (s *patchSide) curves(t, offset float64) (c sideCurves) {
	g, slope, curvature := s.Data.At(t)
	c.data = onAxis(1-s.axis, g-offset, slope, curvature)
	if s.Rate != nil {
		rate, slope, curvature := s.Rate.At(t)
		c.rate = onAxis(1-s.axis, rate, slope, curvature)
	}
	return c
}

// shapes returns the side's blend and factor at a coordinate on its normal axis.
func (s *patchSide) shapes(x float64, rate *pointJet) (blend, factor pointJet) {
	const vanished = 80 // exp(−80)·κ² is nothing beside the other terms
	distance := s.Side.Outward() * (s.wall - x)
	if rate.u*distance > vanished {
		return pointJet{}, pointJet{u: 1}
	}
	factor = onAxis(s.axis, distance/s.length, -s.Side.Outward()/s.length, 0)
	if s.Rate == nil && s.paired {
		return pointJet{u: 1}.plus(-1, factor), factor
	}
	if s.Rate == nil {
		return pointJet{u: 1}, factor
	}
	z := rate.times(onAxis(s.axis, distance, -s.Side.Outward(), 0))
	blend = z.decay()
	layer := pointJet{-math.Expm1(-z.u), -blend.dx, -blend.dy, -blend.lap}
	if s.paired && rate.u*s.length < vanished { // take off what is left at the opposite side
		blend = blend.plus(-1, pointJet{}.plus(s.length, *rate).decay().times(factor))
	}
	return blend, layer
}

func (p *patch) eval(lift, factor *Jet, at mesh.Points) {
	dim, n := min(len(at.Coord), timeAxis), at.Len()
	if len(at.Grid) > dim { // the tables below are for a grid of the plane
		at.Grid = nil
	}
	lift.Resize(2, n, Laplacians)
	factor.Resize(2, n, Laplacians)
	for s := range p.sides {
		side := &p.sides[s]
		nodes := side.Data.Edges[:1]
		if dim == 2 && at.Grid != nil {
			nodes = at.Grid[1-side.axis]
		} else if dim == 2 {
			nodes = at.Coord[1-side.axis]
		}
		side.along = side.along[:0]
		for _, t := range nodes {
			side.along = append(side.along, side.curves(t, p.frame.Offset))
		}
	}
	for i := range n {
		node := [2]int{i, i} // the point's index in the tables of each axis
		if dim == 1 {
			node[1] = 0
		} else if at.Grid != nil {
			node = [2]int{i / len(at.Grid[1]), i % len(at.Grid[1])}
		}
		u, h := pointJet{u: p.frame.Offset}, pointJet{u: p.frame.Scale}
		for s := range p.sides {
			side := &p.sides[s]
			curves := &side.along[node[1-side.axis]]
			blend, f := side.shapes(at.Coord[side.axis][i], &curves.rate)
			if blend.u == 0 && f.u == 1 && side.Rate != nil && blend.lap == 0 { // far beyond the layer
				continue
			}
			data := curves.data
			for t := 0; t < s && p.sides[t].axis < side.axis; t++ {
				if corner := &p.corner[t][s]; corner.data.u != 0 {
					given, _ := p.sides[t].shapes(at.Coord[0][i], &corner.rate)
					data = data.plus(-corner.data.u, given)
				}
			}
			u, h = u.plus(1, blend.times(data)), h.times(f)
		}
		u.store(lift, i)
		h.store(factor, i)
	}
}
