package trial

import (
	"math"

	"github.com/hpvpinn/hpvpinn/mesh"
)

// boxLift evaluates a box's factor Scale·h and its lift, the Coons patch
//
//	Offset + Σₛ blendₛ·(gₛ − what the left and right sides already give on side s).
//
// gₛ is the data of side s, less the offset. A blend is 1 on its side and 0 on the opposite one, if that is fixed
// too. On a side with a layer it fades with the layer, so that the inner function has nothing to cancel beyond it.
type boxLift struct {
	frame *Frame
	sides []liftSide // in the order of Frame.Sides, so left and right come first
	// corner[t][s] holds the curves of side t, which is left or right, where it meets side s. They are constants there.
	corner [4][4]sideCurves
}

type liftSide struct {
	FixedSide
	axis            int     // normal to the side
	wall, length    float64 // the side's coordinate on that axis, and the domain's length
	oppositeIsFixed bool
	along           []sideCurves // at each node of the latest batch along the side
}

// sideCurves is the data, less the offset, and the rate, each with two derivatives along the side.
type sideCurves struct{ data, rate pointJet }

func newBoxLift(f *Frame) *boxLift {
	b := &boxLift{frame: f}
	for t, fixed := range f.Sides {
		k := fixed.Side.Axis()
		side := liftSide{FixedSide: fixed, axis: k, wall: f.Domain.Wall(fixed.Side), length: f.Domain[k].Len()}
		for s, other := range f.Sides {
			switch {
			case other.Side.Axis() > k:
				at := side.curves(f.Domain.Wall(other.Side), f.Offset)
				b.corner[t][s] = sideCurves{pointJet{u: at.data.u}, pointJet{u: at.rate.u}}
			case other.Side.Axis() == k && s != t:
				side.oppositeIsFixed = true
			}
		}
		b.sides = append(b.sides, side)
	}
	return b
}

// curves returns the side's curves at a coordinate along it.
func (s *liftSide) curves(t, offset float64) (c sideCurves) {
	g, slope, curvature := s.Data.At(t)
	c.data = onAxis(1-s.axis, g-offset, slope, curvature)
	if s.Rate != nil {
		rate, slope, curvature := s.Rate.At(t)
		c.rate = onAxis(1-s.axis, rate, slope, curvature)
	}
	return c
}

// blendAndFactor returns the side's blend and its factor of h, at a coordinate on its normal axis.
// With a layer they are exp(−κ·distance) and 1 minus that. Without one, the factor is linear.
func (s *liftSide) blendAndFactor(x float64, rate *pointJet) (blend, factor pointJet) {
	const vanished = 80 // exp(−80)·κ² is nothing beside the other terms
	distance := s.Side.Outward() * (s.wall - x)
	if rate.u*distance > vanished {
		return pointJet{}, pointJet{u: 1}
	}
	linear := onAxis(s.axis, distance/s.length, -s.Side.Outward()/s.length, 0)
	if s.Rate == nil && s.oppositeIsFixed {
		return pointJet{u: 1}.plus(-1, linear), linear
	}
	if s.Rate == nil {
		return pointJet{u: 1}, linear
	}
	z := rate.times(onAxis(s.axis, distance, -s.Side.Outward(), 0))
	blend = z.decay()
	factor = pointJet{-math.Expm1(-z.u), -blend.dx, -blend.dy, -blend.lap}
	if s.oppositeIsFixed && rate.u*s.length < vanished {
		leftAtOpposite := pointJet{}.plus(s.length, *rate).decay()
		blend = blend.plus(-1, leftAtOpposite.times(linear))
	}
	return blend, factor
}

// eval sets the jets of the lift and of Scale·h.
func (b *boxLift) eval(lift, factor *Jet, at mesh.Points) {
	dim, n := min(len(at.Coord), timeAxis), at.Len()
	isGrid := dim == 2 && len(at.Grid) == 2
	for s := range b.sides {
		side := &b.sides[s]
		switch {
		case dim == 1: // the curves are constant, so any one node serves
			side.tabulate(side.Data.Edges[:1], b.frame.Offset)
		case isGrid:
			side.tabulate(at.Grid[1-side.axis], b.frame.Offset)
		default:
			side.tabulate(at.Coord[1-side.axis], b.frame.Offset)
		}
	}
	lift.Resize(2, n, Laplacians)
	factor.Resize(2, n, Laplacians)
	for i := range n {
		node := [2]int{i, i}
		if dim == 1 {
			node[1] = 0
		} else if isGrid {
			node = [2]int{i / len(at.Grid[1]), i % len(at.Grid[1])}
		}
		u, h := b.at(at.Coord, i, node)
		u.store(lift, i)
		h.store(factor, i)
	}
}

func (s *liftSide) tabulate(nodes []float64, offset float64) {
	s.along = s.along[:0]
	for _, t := range nodes {
		s.along = append(s.along, s.curves(t, offset))
	}
}

// at returns the lift and Scale·h at point i. node has its index in the tables of the sides that run along each axis.
func (b *boxLift) at(coord [][]float64, i int, node [2]int) (lift, h pointJet) {
	lift, h = pointJet{u: b.frame.Offset}, pointJet{u: b.frame.Scale}
	for s := range b.sides {
		side := &b.sides[s]
		curves := &side.along[node[1-side.axis]]
		blend, factor := side.blendAndFactor(coord[side.axis][i], &curves.rate)
		if isBeyondLayer := side.Rate != nil && blend.u == 0 && blend.lap == 0 && factor.u == 1; isBeyondLayer {
			continue
		}
		data := curves.data
		for t := 0; t < s && b.sides[t].axis < side.axis; t++ {
			if corner := &b.corner[t][s]; corner.data.u != 0 {
				given, _ := b.sides[t].blendAndFactor(coord[0][i], &corner.rate)
				data = data.plus(-corner.data.u, given)
			}
		}
		lift = lift.plus(1, blend.times(data))
		h = h.times(factor)
	}
	return lift, h
}
