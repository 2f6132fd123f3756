package elements

import (
	"math"
	"slices"

	"github.com/hpvpinn/hpvpinn/mesh"
)

// Jump is a point near which no polynomial is near u: the Dirichlet data jumps there, or u is a
// power of the distance that is too low for float64 to follow.
type Jump struct {
	At     mesh.Point
	Values mesh.Interval // the data on its two sides, or the range of u round it
	// reach is the width of its layer at the rim of the disc that is left out. An
	// error on a smaller scale has faded by there, with the power exponent of the scale.
	reach, exponent float64
}

// jumpExponent is that of a jump in the data. The method conserves the flux, so it is of second order.
const jumpExponent = 2

// ExcludedShare is the radius, as a share of the domain's shortest side, of the disc
// round a jump that the estimate leaves out. No polynomial is near u at the jump.
const ExcludedShare = 1e-3

// jumps returns the points at which the data of two faces differs by more than least.
func (p *problem) dataJumps(elements []*element, least float64) (jumps []Jump) {
	// Steep data also differs near the point, but more so further away.
	const steady = 0.9
	seen := map[mesh.Point]limit{}
	for _, e := range elements {
		for _, f := range e.faces {
			if f.boundary == nil {
				continue
			}
			for _, end := range f.boundary.ends {
				key := p.joined(end.at)
				other, met := seen[key]
				seen[key] = end
				if height := math.Abs(end.near - other.near); met && height > least && height > steady*math.Abs(end.far-other.far) {
					for _, at := range slices.Compact([]mesh.Point{end.at, other.at}) {
						jumps = append(jumps, Jump{at, rangeOf([]float64{end.near, other.near}), p.reach(at), jumpExponent})
					}
				}
			}
		}
	}
	slices.SortFunc(jumps, func(a, b Jump) int { return slices.Compare(a.At[:], b.At[:]) })
	return jumps
}

// reach returns √(εr/|b|), the width of a layer at the distance r of the excluded disc, but at most r.
func (p *problem) reach(at mesh.Point) float64 {
	return min(p.radius, math.Sqrt(p.CrossDiffusion(at)*p.radius/p.Flow(at).Norm()))
}

// farthest returns the distance from a point to the farthest corner of a cell.
func farthest(corners [4]mesh.Point, from mesh.Point) (distance float64) {
	for _, corner := range corners {
		d := mesh.Point{corner[0] - from[0], corner[1] - from[1]}
		distance = max(distance, d.Dot(d))
	}
	return math.Sqrt(distance)
}

// shareOutsideDiscs returns the share of a cell's error that is felt outside the discs.
func shareOutsideDiscs(corners [4]mesh.Point, jumps []Jump) float64 {
	share := 1.0
	for _, jump := range jumps {
		if ratio := farthest(corners, jump.At) / jump.reach; ratio < 1 {
			share = min(share, math.Pow(ratio, jump.exponent))
		}
	}
	return share
}

// isExcluded reports whether a cell lies wholly in the disc of a jump.
func (p *problem) isExcluded(corners [4]mesh.Point, jumps []Jump) bool {
	return slices.ContainsFunc(jumps, func(jump Jump) bool { return farthest(corners, jump.At) < p.radius })
}
