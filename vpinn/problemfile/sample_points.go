package problemfile

import (
	"cmp"
	"math"
	"slices"

	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/vpinn"
	"github.com/hpvpinn/hpvpinn/vpinn/law"
)

// lineNodes is the number of evenly spread points on a line of samples.
const lineNodes = 16

type point = mesh.Point

// sampleTimes returns the instants at which to compare formulas. Like the other fractions
// in this file they are arbitrary, and avoid the round places at which formulas vanish or switch.
func sampleTimes(p *vpinn.Problem) []float64 {
	if p.Time == (mesh.Interval{}) {
		return []float64{0}
	}
	return []float64{p.Time.At(-0.98), p.Time.At(-0.47), p.Time.At(0.16), p.Time.At(0.93)}
}

// exactAt returns the exact solution at an instant, or nil if there is none.
func exactAt(p *vpinn.Problem, t float64) vpinn.Func {
	if p.ExactTerm.IsZero() {
		return p.Exact
	}
	return func(x, y float64) float64 { return p.ExactTerm.At(law.State{X: x, Y: y, T: t}) }
}

// samples returns points of the domain at which to compare formulas at an instant: evenly spread
// ones first, and then some toward the boundary and into the layers of the exact solution.
func samples(p *vpinn.Problem, t float64) []point {
	points := lineSamples(exactAt(p, t), bounds(p))
	if p.Shape == nil {
		return points
	}
	return slices.DeleteFunc(append(points, shapeSamples(p.Shape)...), func(at point) bool { return !p.Shape.Contains(at) })
}

// lineSamples returns points on a few lines along each axis, the evenly spread ones first. exact may be nil.
func lineSamples(exact vpinn.Func, box mesh.Box) []point {
	var even, graded []point
	for axis, iv := range box {
		crossings := []float64{0}
		if len(box) == 2 {
			across := box[1-axis]
			crossings = []float64{across.At(-0.26), across.At(0.14), across.At(0.82), across.At(-0.74)}
		}
		for _, crossing := range crossings {
			on := func(t float64) (at point) {
				at[axis], at[1-axis] = t, crossing
				return at
			}
			nodes := make([]float64, lineNodes)
			for i := range nodes {
				nodes[i] = iv.At((2*float64(i)+0.8)/lineNodes - 1) // off centre, to miss the zeros of waves
				even = append(even, on(nodes[i]))
			}
			positions := towardEnds(iv)
			if exact != nil {
				along := func(t float64) float64 { return exact(on(t)[0], on(t)[1]) }
				positions = append(positions, towardFronts(along, nodes)...)
			}
			for _, t := range positions {
				graded = append(graded, on(t))
			}
		}
	}
	return append(even, graded...)
}

// shapeSamples returns points of a shape that lines across its box may miss: the middles of
// some cells of a mesh, or series toward the middles of some edges.
func shapeSamples(shape *mesh.Shape) (points []point) {
	const cells, edges = 256, 16 // at most so many are sampled
	const nearest = 1e-10        // of an edge's length; a smaller gap counts as touching it
	if shape.Atlas != nil {
		for some := range slices.Chunk(shape.Atlas.Patches, 1+len(shape.Atlas.Patches)/cells) {
			middle, _ := some[0].Map.At(point{})
			points = append(points, middle)
		}
		return points
	}
	all := slices.Concat(shape.Loops...)
	for some := range slices.Chunk(all, 1+len(all)/edges) {
		x, dx := some[0].At(0.14) // off centre, like the lines
		for d := 0.25; d > nearest; d /= 4 {
			points = append(points, x.Plus(point{-dx[1], dx[0]}.Times(d)))
		}
	}
	return points
}

// towardEnds returns positions in geometric series toward the ends and the middle of an interval.
func towardEnds(iv mesh.Interval) []float64 {
	const farthest, nearest = 1.0 / 64, 1e-13 // of the length: from within the first even step to the thinnest layer
	var positions []float64
	for d := farthest * iv.Len(); d > nearest*iv.Len(); d /= 4 {
		positions = append(positions, iv.Min+d, iv.Mid()+d, iv.Max-d)
	}
	return slices.DeleteFunc(positions, func(t float64) bool { return t == iv.Min || t == iv.Max })
}

// towardFronts bisects the two steps between nodes over which u changes most,
// each time keeping the steeper half, and so walks into an interior layer.
func towardFronts(u func(float64) float64, nodes []float64) []float64 {
	const bisections = 36 // down to 1e-12 of the line, about the thinnest layer that float64 allows
	type step struct{ left, right, uLeft, uRight float64 }
	steps := make([]step, len(nodes)-1)
	for i := range steps {
		steps[i] = step{nodes[i], nodes[i+1], u(nodes[i]), u(nodes[i+1])}
	}
	slices.SortStableFunc(steps, func(a, b step) int {
		return cmp.Compare(math.Abs(b.uRight-b.uLeft), math.Abs(a.uRight-a.uLeft))
	})
	var positions []float64
	for _, s := range steps[:2] {
		for range bisections {
			mid := s.left + (s.right-s.left)/2
			positions = append(positions, mid)
			if uMid := u(mid); math.Abs(uMid-s.uLeft) > math.Abs(s.uRight-uMid) {
				s.right, s.uRight = mid, uMid
			} else {
				s.left, s.uLeft = mid, uMid
			}
		}
	}
	return positions
}
