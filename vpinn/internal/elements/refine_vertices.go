package elements

import (
	"math"
	"slices"

	"github.com/hpvpinn/hpvpinn/mesh"
)

// At a singular point the cells round it take turns to be the worst, and each round gains one
// level. So a vertex toward which cells are halved again and again is graded from all sides at once.

// vertex is a corner at which u was steepest in a cell that had to be halved.
type vertex struct {
	rounds, latest int     // how many did so, and the last of them
	size, gain     float64 // in that round: the least of those cells, and the most that one had to gain
}

func sizeOf(c mesh.Cell) float64 {
	h := c.Lengths()
	return max(h[0], h[1])
}

// noteVertex counts the steepest corner of a cell that is halved, unless that is slender, as in a layer.
func (s *Solver) noteVertex(c mesh.Cell, at mesh.Point, gain float64) {
	const slender = 8
	if h := c.Lengths(); max(h[0], h[1]) > slender*min(h[0], h[1]) {
		return
	}
	v := s.mesh.vertices[at]
	if v == nil {
		v = new(vertex)
		s.mesh.vertices[at] = v
	}
	if v.latest != s.rounds {
		*v = vertex{v.rounds + 1, s.rounds, math.Inf(1), 0}
	}
	v.size, v.gain = min(v.size, sizeOf(c)), max(v.gain, gain)
}

// gradeVertices halves all the cells at each vertex that has been noted in this round and a few before, down
// to one size. Where many were noted, and the mesh is not creeping, they lie along a front and are left alone.
func (s *Solver) gradeVertices(isCreeping bool) {
	const patience, few = 4, 4 // rounds; vertices
	sizes, noted := map[mesh.Point]float64{}, 0
	for at, v := range s.mesh.vertices {
		if v.latest != s.rounds {
			continue
		}
		if noted++; v.rounds >= patience {
			sizes[at] = 1.5 * math.Ldexp(v.size, -min(2*(v.rounds-patience+1), levelsFor(v.gain)))
		}
	}
	if len(sizes) == 0 || noted > few && !isCreeping {
		return
	}
	for _, node := range s.mesh.Leaves() {
		c := s.mesh.Cell(node)
		corners := c.Corners()
		if i := slices.IndexFunc(corners[:], func(at mesh.Point) bool { return sizes[at] > 0 }); i >= 0 {
			s.mesh.grade(node, c.Parameters(mesh.CornerPlaces[i]), 64, func(c mesh.Cell) (axes [2]bool) {
				if sizeOf(c) > sizes[corners[i]] {
					axes = longAxes(c)
				}
				return axes
			})
		}
	}
}
