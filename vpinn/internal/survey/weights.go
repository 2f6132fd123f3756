package survey

import (
	"math"

	"github.com/hpvpinn/hpvpinn/internal/num"
	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/trial"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/equation"
)

// Rows are scaled to the error of u that they cause, over the scale of u. The
// loss then has no units, and weighs a cell 1e-8 wide like any other.

// CellWeight returns the change in u that a unit residual on a cell causes:
//
//	1/(Σₖ (|bₖ| + 6ε/ℓₖ)/hₖ + |c|),
//
// with b and c at their largest on the cell, and k running over its own axes. Diffusion turns the
// residual into a jump in the flux, which acts over the length ℓ: at most reach, and not far
// beyond a Dirichlet side, an anchor or the distance at which the other terms damp it.
func (s *Survey) CellWeight(cell mesh.Cell, coefficients *trial.Jet, reach float64) float64 {
	reaction, normals, lengths := num.Largest(coefficients.U), cell.Normals(), cell.Lengths()
	var speeds [2]float64
	for i := range coefficients.U {
		b := equation.Operator{Weights: coefficients}.Vector(i)
		for k := range cell.Box {
			speeds[k] = max(speeds[k], math.Abs(b.Dot(normals[k])))
		}
	}
	sum := reaction
	centre, _ := cell.At(mesh.Point{})
	for k, iv := range cell.Box {
		length, damping := min(reach, s.Eq.Extent(normals[k])), reaction
		if s.Eq.Dim() == 2 {
			damping += speeds[1-k] / s.Eq.Extent(normals[1-k])
		}
		eps := s.Eq.Diffusion(centre, normals[k])
		length = min(length, max(30*math.Sqrt(eps/damping), lengths[k]))
		for _, side := range []mesh.Side{mesh.Side(2 * k), mesh.Side(2*k + 1)} {
			near := 30 * math.Abs(iv.Mid()-cell.Patch.Box.Wall(side)) * lengths[k] / iv.Len()
			if near < length && cell.Links[side].Boundary >= 0 && s.Eq.PieceOn(cell.Patch, side, cell.Box[(1-k)%s.Eq.Dim()].Mid()).IsFixed() {
				length = near
			}
		}
		for _, a := range s.anchors[k] {
			length = min(length, 30*(math.Abs(iv.Mid()-a.at)+a.width))
		}
		sum += (speeds[k] + 6*eps/length) / lengths[k]
	}
	return 1 / sum
}

// RowWeight is CellWeight over the scale of u, eased next to singular points,
// where u has no second derivatives and no weight could make it have them.
func (s *Survey) RowWeight(cell mesh.Cell, coefficients *trial.Jet) float64 {
	x, _ := cell.At(mesh.Point{})
	return s.CellWeight(cell, coefficients, s.reach(x[0], x[1])) * s.Importance(x[0], x[1]) / s.Scale
}

// reach returns four times the distance to the nearest corner or singular point.
func (s *Survey) reach(x, y float64) float64 {
	nearest := math.Inf(1)
	for _, vertex := range s.vertices {
		nearest = min(nearest, vertex.Distance(mesh.Point{x, y}))
	}
	for _, p := range s.singular {
		nearest = min(nearest, math.Hypot(x-p.at[0], y-p.at[1]))
	}
	return 4 * nearest
}

// FollowingJumps returns the survey for a trial space with atoms deep inside each jump,
// whose rows there count for more. Any other space would ring if they did.
func (s *Survey) FollowingJumps() *Survey {
	following := *s
	following.followsJumps = true
	return &following
}

// Importance returns the share of an error at a point that is still felt outside
// the neighbourhoods of the jumps.
func (s *Survey) Importance(x, y float64) float64 {
	share := 1.0
	for _, p := range s.singular {
		reach := p.reach
		if s.followsJumps {
			reach = p.nearReach
		}
		if p.jump {
			share = min(share, math.Hypot(x-p.at[0], y-p.at[1])/reach)
		}
	}
	return share
}

// fluxReach returns the change in u that a unit error in du/dn + αu causes at point i of a condition.
func (s *Survey) fluxReach(at mesh.Points, op equation.Operator, i int) float64 {
	x, y := at.XY(i)
	if !op.IsFlux(i) { // a total flux without diffusion
		return 1 / math.Abs(op.Weights.U[i])
	}
	normal := op.Vector(i).Times(1 / op.Vector(i).Norm())
	length := min(s.Eq.Extent(normal)/2, s.reach(x, y), s.Eq.LayerWidth(mesh.Point{x, y}, normal))
	return length / (1 + math.Abs(op.Weights.U[i])*length)
}

// BoundaryWeights returns the scale of each row of a condition.
func (s *Survey) BoundaryWeights(at mesh.Points, op equation.Operator) []float64 {
	weights := make([]float64, at.Len())
	for i := range weights {
		if weights[i] = s.Importance(at.XY(i)) / s.Scale; op.IsFlux(i) || op.Weights.U[i] != 0 {
			weights[i] *= s.fluxReach(at, op, i)
		}
	}
	return weights
}
