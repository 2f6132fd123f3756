package elements

import (
	"math"
	"slices"

	"github.com/hpvpinn/hpvpinn/mesh"
)

// Singularity is a singular point, near which no polynomial is near u: the Dirichlet data jumps there, or u is a
// power of the distance that is too low for float64 to follow. The estimate leaves out a disc round it.
type Singularity struct {
	At     mesh.Point
	Values mesh.Interval // the data on its two sides, or the range of u round it
	// reach is the width of its layer at the rim of the disc. An error that is made within a smaller
	// distance d of the point has fallen there by (d/reach)^exponent.
	reach, exponent float64
}

const (
	// ExcludedShare is the radius of a disc, as a share of the domain's shortest side.
	ExcludedShare = 1e-3
	// jumpExponent is that of a jump in the data. The method conserves the flux, so the error falls at second order.
	jumpExponent = 2
	// leastJump is the share of the tolerance from which a jump in the data gets a disc. Half of a
	// smaller one stays as an error.
	leastJump = 0.1
)

// isDataJump tells a jump in the Dirichlet data from the other kind of singular point.
func (j Singularity) isDataJump() bool { return j.exponent == jumpExponent }

// dataJumps returns the points at which the Dirichlet data of two faces differs by more than least.
func (p *problem) dataJumps(elements []*element, least float64) (jumps []Singularity) {
	seen := map[mesh.Point]endValue{}
	for _, e := range elements {
		for _, f := range e.faces {
			if f.boundary == nil {
				continue
			}
			for _, end := range f.boundary.ends {
				key := p.periodicImage(end.at)
				other, met := seen[key]
				seen[key] = end
				if !met || !jumpsBetween(end, other, least) {
					continue
				}
				for _, at := range slices.Compact([]mesh.Point{end.at, other.at}) { // two, across periodic walls
					jumps = append(jumps, Singularity{at, between(end.near, other.near), p.reach(at), jumpExponent})
				}
			}
		}
	}
	slices.SortFunc(jumps, func(a, b Singularity) int { return slices.Compare(a.At[:], b.At[:]) })
	return jumps
}

// jumpsBetween reports whether the data jumps by more than least where two faces meet. Data that is
// only steep also differs near the point, but more so further away.
func jumpsBetween(a, b endValue, least float64) bool {
	const steady = 0.9
	height := math.Abs(a.near - b.near)
	return height > least && height > steady*math.Abs(a.far-b.far)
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
func shareOutsideDiscs(corners [4]mesh.Point, singularities []Singularity) float64 {
	share := 1.0
	for _, point := range singularities {
		if ratio := farthest(corners, point.At) / point.reach; ratio < 1 {
			share = min(share, math.Pow(ratio, point.exponent))
		}
	}
	return share
}

// isExcluded reports whether a cell lies wholly in the disc of a singular point.
func (p *problem) isExcluded(corners [4]mesh.Point, singularities []Singularity) bool {
	return slices.ContainsFunc(singularities, func(point Singularity) bool { return farthest(corners, point.At) < p.radius })
}
