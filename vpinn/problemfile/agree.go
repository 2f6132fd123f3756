package problemfile

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/vpinn"
)

const (
	// agreement is how far f may be from Lu, as a share of the terms of Lu. In a
	// layer these are of size 1/ε and cancel, so their sum is no measure.
	agreement = 1e-7
	// noise is the share of (ε/L² + |b|/L + |c|)·max|u| that counts as rounding
	// where every term vanishes.
	noise = 1e-10
	// lineNodes is the number of evenly spread points on a line of samples.
	lineNodes = 16
)

type point = mesh.Point

// disagreement compares p.F with the sum of the terms of Lu at p.Exact. It
// describes the point where they differ most clearly, or returns "".
func disagreement(p *vpinn.Problem, terms []vpinn.Func) string {
	// gap returns f − Lu and the size of its terms.
	gap := func(at point) (difference, size float64) {
		difference = p.F(at[0], at[1])
		for _, term := range terms {
			t := term(at[0], at[1])
			difference, size = difference-t, size+math.Abs(t)
		}
		return difference, size
	}
	box := p.Domain
	if p.Shape != nil {
		box = p.Shape.Bounds()
	}
	points := samples(p, box)
	if p.Shape != nil {
		points = slices.DeleteFunc(append(points, shapeSamples(p.Shape)...), func(at point) bool { return !p.Shape.Contains(at) })
	}
	if len(points) == 0 {
		return ""
	}
	floor := noise * operatorSize(p, box, points)
	var worst point
	most := 0.0
	for _, at := range points {
		difference, size := gap(at)
		allowed := agreement*size + floor
		share := math.Abs(difference) / (size + math.Abs(difference) + floor/agreement)
		if !(math.Abs(difference) > allowed && share > 2*most) { // also if not finite, which Validate judges
			continue
		}
		// Formulas that round x differently, or switch branch at this very
		// point, differ by as much as they change within a few roundings of it.
		for _, near := range neighbours(box, at) {
			nearDifference, nearSize := gap(near)
			allowed += math.Abs(nearDifference-difference) + math.Abs(nearSize-size)
		}
		if math.Abs(difference) > allowed {
			worst, most = at, share
		}
	}
	if most == 0 {
		return ""
	}
	where := fmt.Sprintf("x = %v", worst[0])
	if len(box) == 2 {
		where = fmt.Sprintf("(x, y) = (%v, %v)", worst[0], worst[1])
	}
	wanted := 0.0
	for _, term := range terms {
		wanted += term(worst[0], worst[1])
	}
	return fmt.Sprintf("disagrees with exact: at %s f is %.10g, but exact needs %.10g; correct one of them, or leave f out to derive it",
		where, p.F(worst[0], worst[1]), wanted)
}

// operatorSize returns the size that Lu has if u varies over the whole domain.
func operatorSize(p *vpinn.Problem, box mesh.Box, points []point) float64 {
	var height, coefficients float64
	for _, at := range points {
		if u := math.Abs(p.Exact(at[0], at[1])); u > height && !math.IsInf(u, 0) {
			height = u
		}
	}
	at := points[0]
	for axis, iv := range box {
		coefficients += p.Eps / iv.Len() / iv.Len()
		if p.B != nil {
			coefficients += math.Abs(p.B[axis](at[0], at[1])) / iv.Len()
		}
	}
	if p.C != nil {
		coefficients += math.Abs(p.C(at[0], at[1]))
	}
	return coefficients * height
}

// neighbours returns the points a few roundings away along each axis.
func neighbours(domain mesh.Box, at point) []point {
	var points []point
	for axis, iv := range domain {
		step := 0x1p-50 * max(math.Abs(iv.Min), math.Abs(iv.Max))
		for _, shift := range []float64{-step, step} {
			near := at
			near[axis] = max(iv.Min, min(at[axis]+shift, iv.Max))
			points = append(points, near)
		}
	}
	return points
}

// samples returns points on a few lines along each axis, the evenly spread ones first.
func samples(p *vpinn.Problem, box mesh.Box) []point {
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
			u := func(t float64) float64 { at := on(t); return p.Exact(at[0], at[1]) }
			for _, t := range append(towardEnds(iv), towardFronts(u, nodes)...) {
				graded = append(graded, on(t))
			}
		}
	}
	return append(even, graded...)
}

// shapeSamples returns points of a shape that lines across its box may miss: the middles of
// some cells of a mesh, or series toward the middles of some edges.
func shapeSamples(shape *mesh.Shape) (points []point) {
	const cells, edges = 256, 16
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
		for d := 0.25; d > 1e-10; d /= 4 {
			points = append(points, x.Plus(point{-dx[1], dx[0]}.Times(d)))
		}
	}
	return points
}

// towardEnds returns positions in geometric series toward the ends and the middle of an interval.
func towardEnds(iv mesh.Interval) []float64 {
	var positions []float64
	for d := iv.Len() / 64; d > 1e-13*iv.Len(); d /= 4 {
		positions = append(positions, iv.Min+d, iv.Mid()+d, iv.Max-d)
	}
	return slices.DeleteFunc(positions, func(t float64) bool { return t == iv.Min || t == iv.Max })
}

// towardFronts bisects the two steps between nodes over which u changes most,
// each time keeping the steeper half, and so walks into an interior layer.
func towardFronts(u func(float64) float64, nodes []float64) []float64 {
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
		for range 36 {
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
