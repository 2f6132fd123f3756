package elements

import (
	"math"
	"slices"

	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/elements/hp"
)

// At a singular point the cells round it take turns to be the worst, and each round gains one
// level. So a vertex toward which cells are halved again and again is graded from all sides at once.

// vertex is a corner at which u was steepest in a cell that had to be halved.
type vertex struct {
	rounds, latest int     // in how many rounds that happened, and the last of them
	size, excess   float64 // in that round: the smallest of those cells, and the largest excess of their indicators
}

// noteVertex counts the steepest corner of a cell that is halved, unless that cell is slender, as in a layer.
func (s *Solver) noteVertex(c mesh.Cell, at mesh.Point, excess float64) {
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
		*v = vertex{rounds: v.rounds + 1, latest: s.rounds, size: math.Inf(1)}
	}
	v.size = min(v.size, sizeOf(c))
	v.excess = max(v.excess, excess)
}

// vertexSizes returns the size to which the cells at each vertex are to be graded in a round. If many
// vertices were noted in one that is not local, they lie along a front and are left alone.
func vertexSizes(vertices map[mesh.Point]*vertex, round int, isLocal bool) map[mesh.Point]float64 {
	const few = 4
	sizes, noted := map[mesh.Point]float64{}, 0
	for at, v := range vertices {
		if v.latest != round {
			continue
		}
		noted++
		if size := hp.VertexSize(v.rounds, v.size, v.excess); size > 0 {
			sizes[at] = size
		}
	}
	if noted > few && !isLocal {
		return nil
	}
	return sizes
}

// gradeVertices halves all the cells at each vertex that is due, down to one size.
func (s *Solver) gradeVertices(isLocal bool) {
	const mostLevels = 64 // more than float64 has room for; the size ends the grading
	sizes := vertexSizes(s.mesh.vertices, s.rounds, isLocal)
	if len(sizes) == 0 {
		return
	}
	for _, node := range s.mesh.Leaves() {
		c := s.mesh.Cell(node)
		corners := c.Corners()
		i := slices.IndexFunc(corners[:], func(at mesh.Point) bool { return sizes[at] > 0 })
		if i < 0 {
			continue
		}
		s.mesh.grade(node, c.Parameters(mesh.CornerPlaces[i]), mostLevels, func(c mesh.Cell) (axes [2]bool) {
			if sizeOf(c) > sizes[corners[i]] {
				axes = longAxes(c)
			}
			return axes
		})
	}
}
