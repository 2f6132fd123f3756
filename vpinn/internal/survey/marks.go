package survey

import (
	"math"
	"slices"

	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/equation"
)

// markPrecision is the accuracy of a mark, relative to the domain.
const markPrecision = 1e-10

// marks returns the coordinates, on the line along an axis at t, where an outline
// is zero or least in magnitude. The data may be abrupt there.
func (s *Survey) marks(axis int, t float64) (marks []float64) {
	const most = 64
	span, samples := s.Eq.Domain[axis], 64
	if s.Eq.Dim() == 1 {
		samples = 1024
	}
	nodes, step := mesh.Uniform(span, samples), markPrecision*span.Len()
	values := make([]float64, len(nodes))
	for _, outline := range s.Eq.Outlines {
		g := func(x float64) float64 { return outline.At(s.Eq.OnAxis(axis, x, t)) }
		root := func(low, high float64) {
			if before := g(low); before*g(high) < 0 {
				marks = append(marks, equation.Bisect(low, high, max(step, span.Spacing()), func(x float64) bool { return before*g(x) > 0 }).Mid())
			}
		}
		for i, x := range nodes {
			values[i] = g(x)
		}
		for i, v := range values {
			low, high := max(i-1, 0), min(i+1, samples)
			before, after := values[low], values[high]
			if v*after < 0 {
				root(nodes[i], nodes[high])
			}
			if !(math.Abs(v) <= math.Abs(after) && (math.Abs(v) < math.Abs(before) || i == 0 && v != after) && v*before >= 0 && v*after >= 0) {
				continue
			}
			// A dip toward zero, which may cross it twice between the nodes.
			least := equation.Bisect(nodes[low], nodes[high], max(step, span.Spacing()), func(x float64) bool {
				return (before+after)*(g(min(x+step, span.Max))-g(x)) < 0
			}).Mid()
			if before*after < 0 {
				least = nodes[i] // a root on a node
			}
			marks = append(marks, least)
			root(nodes[low], least)
			root(least, nodes[high])
		}
	}
	marks = slices.DeleteFunc(marks, func(x float64) bool { return min(x-span.Min, span.Max-x) < 4*step })
	slices.Sort(marks)
	marks = slices.CompactFunc(marks, func(a, b float64) bool { return math.Abs(a-b) < 4*step })
	return marks[:min(len(marks), most)]
}

// beside returns points on both sides of each mark, at distances of every size
// that a fit's own nodes would miss.
func beside(marks []float64, span mesh.Interval) (points []float64) {
	for _, mark := range marks {
		for d := span.Len() / 256; d > 4*markPrecision*span.Len(); d /= 4 {
			points = append(points, mark-d, mark+d)
		}
	}
	return points
}

// fixedMarks returns the marks on an axis that are the same on several lines: the
// edges of a box, or the centre of a disc or a bell, however small.
func (s *Survey) fixedMarks(axis int) (fixed []float64) {
	const most = 16
	var all []float64
	for _, t := range s.fibres(axis) {
		all = append(all, s.marks(axis, t)...)
	}
	slices.Sort(all)
	same := func(a, b float64) bool { return math.Abs(a-b) < 1e-5*s.Eq.Domain[axis].Len() }
	for i := 2; i < len(all); i++ {
		if same(all[i-2], all[i]) {
			fixed = append(fixed, all[i-1])
		}
	}
	fixed = slices.CompactFunc(fixed, same)
	return fixed[:min(len(fixed), most)]
}
