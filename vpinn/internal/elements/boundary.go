package elements

import (
	"math"
	"slices"

	"github.com/hpvpinn/hpvpinn/internal/kernel"
	"github.com/hpvpinn/hpvpinn/internal/num"
	"github.com/hpvpinn/hpvpinn/mesh"
)

// condition is the boundary condition on one face.
type condition struct {
	isFlux bool
	// data is the coefficients of û under a Dirichlet condition, and else ∫ εg v̂.
	data        []float64
	robin       matrix  // ∫ εα û v̂
	conductance float64 // ∫ ε
	transfer    float64 // the least εα
	gaps        []gap
	ends        []limit // of Dirichlet data, in two dimensions
}

// limit is the Dirichlet data at an end of a face: a few floats from it, and many times as far.
type limit struct {
	at        mesh.Point
	near, far float64
}

// newCondition evaluates the condition on a face, whose Gauss points have the given lengths.
func (p *problem) newCondition(cell mesh.Cell, place facePlace, lengths []float64, s *scratch) (*condition, error) {
	g := newGrid(place.region(cell, 0), place.bases(), s)
	tangent := 1 - place.side.Axis()
	_, op, err := p.ConditionOn(cell.Patch, place.side, g.nodes[tangent])
	if err != nil {
		return nil, err
	}
	piece := p.PieceOn(cell.Patch, place.side, place.span.Mid())
	values, alphas, trace := op.RHS, op.Weights.U, g.bases[tangent]
	g.unround(s, values, alphas)
	c := &condition{isFlux: piece.Flux, data: make([]float64, trace.modes)}
	if p.Dim() == 2 {
		if c.gaps, err = p.boundaryGaps(g, piece, values, alphas, s); err != nil {
			return nil, err
		}
	}
	kernel.Axpy(values, -p.offset, alphas)
	if c.isFlux {
		conductances, weights := slices.Clone(lengths), s.vector(len(lengths))
		kernel.Scale(conductances, p.Eps)
		num.Multiply(weights, conductances, values)
		kernel.TMulVec(c.data, trace.at[0], weights)
		num.Multiply(weights, conductances, alphas)
		c.robin = kernel.NewMatrix(trace.modes, trace.modes)
		s.weighted(c.robin, trace.at[0], weights, trace.at[0])
		c.conductance, c.transfer = sumOfMagnitudes(conductances), p.Eps*slices.Min(alphas)
		return c, nil
	}
	if c.data[0] = values[0]; !isConstant(values) {
		kernel.MulVec(c.data, trace.analysis.Slice(0, trace.modes, 0, len(values)), values)
	}
	if p.Dim() == 2 {
		step := min(g.inset(tangent), place.span.Len()/64)
		for i, end := range []float64{place.span.Min, place.span.Max} {
			at := func(distance float64) (x, y float64) {
				s := mesh.Point{g.box[0].Min, g.box[1].Min}
				s[tangent] = end + float64(1-2*i)*distance
				return g.point(s)
			}
			x, y := at(0)
			c.ends = append(c.ends, limit{mesh.Point{x, y}, piece.Value.At(at(step)), piece.Value.At(at(32 * step))})
		}
	}
	return c, nil
}

// Jump is a point of the boundary at which the Dirichlet data jumps.
type Jump struct {
	At     mesh.Point
	Values mesh.Interval // the data on its two sides
	// reach is the width of its layer at the rim of the disc that is left out. An
	// error on a smaller scale has faded by there.
	reach float64
}

// ExcludedShare is the radius, as a share of the domain's shortest side, of the disc
// round a jump that the estimate leaves out. No polynomial is near u at the jump.
const ExcludedShare = 1e-3

// jumps returns the points at which the data of two faces differs by more than least.
func (p *problem) jumps(elements []*element, least float64) (jumps []Jump) {
	// Steep data also differs near the point, but more so further away.
	const steady = 0.9
	seen := map[mesh.Point]limit{}
	for _, e := range elements {
		for _, f := range e.faces {
			if f.boundary == nil {
				continue
			}
			for _, end := range f.boundary.ends {
				other, met := seen[end.at]
				seen[end.at] = end
				if height := math.Abs(end.near - other.near); met && height > least && height > steady*math.Abs(end.far-other.far) {
					jumps = append(jumps, Jump{end.at, rangeOf([]float64{end.near, other.near}), p.reach(end.at)})
				}
			}
		}
	}
	slices.SortFunc(jumps, func(a, b Jump) int { return slices.Compare(a.At[:], b.At[:]) })
	return jumps
}

// reach returns √(εr/|b|), the width of a layer at the distance r of the excluded disc, but at most r.
func (p *problem) reach(at mesh.Point) float64 {
	return min(p.radius, math.Sqrt(p.Eps*p.radius/p.Flow(at).Norm()))
}

// farthest returns the distance from a point to the farthest corner of a cell.
func farthest(corners [4]mesh.Point, from mesh.Point) (distance float64) {
	for _, corner := range corners {
		d := mesh.Point{corner[0] - from[0], corner[1] - from[1]}
		distance = max(distance, d.Dot(d))
	}
	return math.Sqrt(distance)
}

// importance returns the share of a cell's error that is felt outside the discs.
// The method conserves the flux, so that share is of second order.
func importance(corners [4]mesh.Point, jumps []Jump) float64 {
	share := 1.0
	for _, jump := range jumps {
		share = min(share, farthest(corners, jump.At)/jump.reach)
	}
	return share * share
}

// isExcluded reports whether a cell lies wholly in the disc of a jump.
func (p *problem) isExcluded(corners [4]mesh.Point, jumps []Jump) bool {
	return slices.ContainsFunc(jumps, func(jump Jump) bool { return farthest(corners, jump.At) < p.radius })
}
