package trial

import (
	"math"

	"github.com/hpvpinn/hpvpinn/internal/kernel"
	"github.com/hpvpinn/hpvpinn/mesh"
)

// patch evaluates a frame's lift and its factor Scale·h.
type patch struct {
	frame  *Frame
	sides  []patchSide
	corner [][]float64 // corner[s][t] is the data of side s, less the offset, where it meets side t
	gain   float64     // Scale, times 4 for each axis with two distance factors
}

type patchSide struct {
	FixedSide
	wall, length float64
	paired       bool      // the opposite side is fixed too, so the blend is linear and not 1
	along        []float64 // at each node along the side: g, g′, g″, κ, κ′, κ″
}

func newPatch(f *Frame) *patch {
	p := &patch{frame: f, gain: f.Scale}
	for _, side := range f.Sides {
		s := patchSide{FixedSide: side, wall: f.Domain.Wall(side.Side), length: f.Domain[side.Side.Axis()].Len()}
		corners := make([]float64, len(f.Sides))
		for t, other := range f.Sides {
			if other.Side.Axis() != side.Side.Axis() {
				g, _, _ := side.Data.At(f.Domain.Wall(other.Side))
				corners[t] = g - f.Offset
			} else if other.Side != side.Side {
				s.paired = true
				if side.Rate == nil && other.Rate == nil {
					p.gain *= 2
				}
			}
		}
		p.sides, p.corner = append(p.sides, s), append(p.corner, corners)
	}
	return p
}

// tabulate evaluates the side's curves at the given coordinates along it.
func (s *patchSide) tabulate(nodes []float64) {
	s.along = kernel.Grow(s.along, 6*len(nodes))
	for j, t := range nodes {
		a := s.along[6*j:]
		a[0], a[1], a[2] = s.Data.At(t)
		if s.Rate != nil {
			a[3], a[4], a[5] = s.Rate.At(t)
		}
	}
}

// blend returns the weight of the side's data at a distance from it, and its slope on the normal axis.
func (s *patchSide) blend(distance float64) (w, slope float64) {
	if !s.paired {
		return 1, 0
	}
	return 1 - distance/s.length, s.Side.Outward() / s.length
}

// factor returns the side's factor, its derivatives on the normal axis and along
// the side, and its Laplacian. a holds the tabulated curves.
func (s *patchSide) factor(distance float64, a []float64) (h, normal, tangent, lap float64) {
	if s.Rate == nil {
		return distance / s.length, -s.Side.Outward() / s.length, 0, 0
	}
	rate, rate1, rate2 := a[3], a[4], a[5]
	const vanished = 80 // exp(−80)·κ² is nothing beside the other terms
	if rate*distance > vanished {
		return 1, 0, 0, 0
	}
	decay := math.Exp(-rate * distance)
	return -math.Expm1(-rate * distance), -s.Side.Outward() * rate * decay, rate1 * distance * decay,
		(rate2*distance - rate*rate - rate1*rate1*distance*distance) * decay
}

func (p *patch) eval(lift, factor *Jet, at mesh.Points) {
	dim, n := len(at.Coord), at.Len()
	lift.Resize(2, n, Laplacians)
	factor.Resize(2, n, Laplacians)
	for s := range p.sides {
		side := &p.sides[s]
		switch tangent := 1 - side.Side.Axis(); {
		case dim == 1:
			side.tabulate(side.Data.Edges[:1])
		case at.Grid != nil:
			side.tabulate(at.Grid[tangent])
		default:
			side.tabulate(at.Coord[tangent])
		}
	}
	for i := range n {
		node := [2]int{i, i} // the point's index in the tables of each axis
		if dim == 1 {
			node[1] = 0
		} else if at.Grid != nil {
			node = [2]int{i / len(at.Grid[1]), i % len(at.Grid[1])}
		}
		u, uLap, h, hLap := p.frame.Offset, 0.0, p.gain, 0.0
		var uGrad, hGrad [2]float64
		var blend, slope [4]float64
		for s := range p.sides {
			side := &p.sides[s]
			k := side.Side.Axis()
			a := side.along[6*node[1-k]:][:6]
			distance := side.Side.Outward() * (side.wall - at.Coord[k][i])

			blend[s], slope[s] = side.blend(distance)
			g := a[0] - p.frame.Offset
			u += blend[s] * g
			uGrad[k] += slope[s] * g
			uGrad[1-k] += blend[s] * a[1]
			uLap += blend[s] * a[2]
			for t := 0; t < s && p.sides[t].Side.Axis() < k; t++ { // the corner was counted twice
				u -= blend[s] * blend[t] * p.corner[s][t]
				uGrad[0] -= blend[s] * slope[t] * p.corner[s][t]
				uGrad[1] -= slope[s] * blend[t] * p.corner[s][t]
			}

			f, fNormal, fTangent, fLap := side.factor(distance, a)
			hLap = hLap*f + 2*(hGrad[k]*fNormal+hGrad[1-k]*fTangent) + h*fLap
			hGrad[k], hGrad[1-k] = hGrad[k]*f+h*fNormal, hGrad[1-k]*f+h*fTangent
			h *= f
		}
		lift.U[i], lift.Grad[0][i], lift.Grad[1][i], lift.Lap[i] = u, uGrad[0], uGrad[1], uLap
		factor.U[i], factor.Grad[0][i], factor.Grad[1][i], factor.Lap[i] = h, hGrad[0], hGrad[1], hLap
	}
}
