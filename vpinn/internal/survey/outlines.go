package survey

import (
	"math"
	"slices"

	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/equation"
)

// minimumPrecision is the accuracy of the minimum of an outline, relative to the axis.
const minimumPrecision = 1e-10

// minimumGap is the distance, over the axis, within which two minima are one.
const minimumGap = 4 * minimumPrecision

// outlineMinima returns the coordinates, on the line along an axis at t, where one of the equation's
// Outlines is zero or least in magnitude. The data may be abrupt there.
func (s *Survey) outlineMinima(axis int, t float64) (minima []float64) {
	const (
		most                              = 64 // each costs two dozen samples of every field
		samplesInPlane, samplesOnInterval = 64, 1024
	)
	span, samples := s.Eq.Domain[axis], samplesInPlane
	if s.Eq.Dim() == 1 {
		samples = samplesOnInterval
	}
	nodes := mesh.Uniform(span, samples)
	for _, outline := range s.Eq.Outlines {
		minima = append(minima, minimaOf(func(x float64) float64 { return outline.At(s.Eq.OnAxis(axis, x, t)) }, span, nodes)...)
	}
	gap := minimumGap * span.Len()
	minima = slices.DeleteFunc(minima, func(x float64) bool { return min(x-span.Min, span.Max-x) < gap })
	slices.Sort(minima)
	minima = slices.CompactFunc(minima, func(a, b float64) bool { return math.Abs(a-b) < gap })
	return minima[:min(len(minima), most)]
}

// minimaOf returns the zeros of g and the local minima of |g| that its values at the nodes of a span lead to.
func minimaOf(g func(float64) float64, span mesh.Interval, nodes mesh.Edges) (minima []float64) {
	step := minimumPrecision * span.Len()
	precision := max(step, span.Spacing())
	zerosIn := func(low, high float64) []float64 {
		first := g(low)
		if first*g(high) < 0 {
			return []float64{equation.Bisect(low, high, precision, func(x float64) bool { return first*g(x) > 0 }).Mid()}
		}
		return nil
	}
	values := make([]float64, len(nodes))
	for i, x := range nodes {
		values[i] = g(x)
	}
	for i, v := range values {
		low, high := max(i-1, 0), min(i+1, len(nodes)-1)
		before, after := values[low], values[high]
		if v*after < 0 {
			minima = append(minima, zerosIn(nodes[i], nodes[high])...)
		}
		falls := math.Abs(v) < math.Abs(before) || i == 0 && v != after
		isDip := falls && math.Abs(v) <= math.Abs(after) && v*before >= 0 && v*after >= 0
		if !isDip {
			continue
		}
		least := nodes[i] // a zero on a node
		if !(before*after < 0) {
			descends := func(x float64) bool { return (before+after)*(g(min(x+step, span.Max))-g(x)) < 0 }
			least = equation.Bisect(nodes[low], nodes[high], precision, descends).Mid()
		}
		// The dip may cross zero twice between the nodes.
		minima = slices.Concat(minima, []float64{least}, zerosIn(nodes[low], least), zerosIn(least, nodes[high]))
	}
	return minima
}

// pointsBeside returns points on both sides of each minimum, at distances of every size that a fit's own nodes would miss.
func pointsBeside(minima []float64, span mesh.Interval) (points []float64) {
	const farthest, ratio = 1.0 / 256, 4 // of the span; of one distance to the next
	for _, at := range minima {
		for d := farthest * span.Len(); d > minimumGap*span.Len(); d /= ratio {
			points = append(points, at-d, at+d)
		}
	}
	return points
}

// fixedMinima returns the outlineMinima on an axis that are the same on three scan lines: the
// edges of a box, or the centre of a disc or a bell, however small.
func (s *Survey) fixedMinima(axis int) (fixed []float64) {
	const most = 16 // each costs two more scan lines
	var all []float64
	for _, t := range s.scanLines(axis) {
		all = append(all, s.outlineMinima(axis, t)...)
	}
	slices.Sort(all)
	same := func(a, b float64) bool { return math.Abs(a-b) < sameCoordinate*s.Eq.Domain[axis].Len() }
	for i := 2; i < len(all); i++ {
		if same(all[i-2], all[i]) {
			fixed = append(fixed, all[i-1])
		}
	}
	fixed = slices.CompactFunc(fixed, same)
	return fixed[:min(len(fixed), most)]
}
