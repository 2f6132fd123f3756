package survey

import (
	"math"
	"slices"
	"sync"

	"github.com/hpvpinn/hpvpinn/internal/num"
	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/equation"
)

// field is one of b, c, f and the entries of K.
type field struct {
	equation.Func
	isFlow   bool // b or K, of which a jump bends u sharply
	isSource bool
}

// sameCoordinate is the distance, over the axis, within which features on different scan lines lie on one straight line.
const sameCoordinate = 1e-5

// scanLines returns the coordinates, on the other axis, of the few lines along an axis on which the data is examined.
// They are uneven and avoid round numbers, where data is often symmetric or zero.
func (s *Survey) scanLines(axis int) []float64 {
	if s.Eq.Dim() == 1 {
		return []float64{0}
	}
	var at []float64
	for _, t := range []float64{-0.87, -0.63, -0.33, -0.03, 0.29, 0.59, 0.89} {
		at = append(at, s.Eq.Domain[1-axis].At(t))
	}
	return at
}

// fields returns those that are not zero.
func (s *Survey) fields() []field {
	eq := s.Eq
	all := []field{{Func: eq.B[0], isFlow: true}, {Func: eq.B[1], isFlow: true}, {Func: eq.C}, {Func: eq.F, isSource: true}}
	for kind := equation.DiffusionXX; kind < equation.Kinds; kind++ {
		all = append(all, field{Func: eq.Field(kind), isFlow: true})
	}
	return slices.DeleteFunc(all, func(f field) bool { return f.Func == nil })
}

// examineFields looks for lines across an axis on which a field jumps or kinks, and for places where it is steep.
func (s *Survey) examineFields() {
	const nextLine = 0.01 // the distance, over the other axis, at which a break must be seen again
	fields := s.fields()
	for k := range s.Eq.Domain {
		lines, step := s.scanLines(k), nextLine*equation.Along(s.Eq.Domain, mesh.Side(2*k)).Len()
		minima := make([][]float64, len(lines))
		for i, t := range lines {
			minima[i] = s.outlineMinima(k, t)
		}
		for _, f := range fields {
			for i, t := range lines {
				s.record(f, k, t, s.examineLine(f, k, t, minima[i]), step)
			}
		}
	}
	if s.Eq.Dim() == 2 {
		s.findSmallFeatures(fields)
	}
}

// findSmallFeatures looks for features that are too small, in both directions, for the scan lines
// to meet them. They lie where the fixed minima of the two axes cross, so it scans on both sides of those.
func (s *Survey) findSmallFeatures(fields []field) {
	const beside = 1e-7 // of the other axis
	fixed := [2][]float64{s.fixedMinima(0), s.fixedMinima(1)}
	for k := range s.Eq.Domain {
		other := s.Eq.Domain[1-k]
		for _, at := range fixed[1-k] {
			for _, sign := range []float64{-1, 1} {
				t := equation.Inside(other, at+sign*(beside*other.Len()))
				minima := s.outlineMinima(k, t)
				for _, f := range fields {
					s.recordSmall(f, k, t, s.examineLine(f, k, t, minima), fixed[k], sign)
				}
			}
		}
	}
}

// recordSmall records only the steep places that lie near one of the fixed minima, with the breaks that bound them.
// sign is the direction in which the feature goes on from the line.
func (s *Survey) recordSmall(f field, axis int, t float64, places []abrupt, fixed []float64, sign float64) {
	const stepsAcross = 8 // a step this much shorter than the feature stays inside it
	for _, small := range places {
		isNear := func(x float64) bool { return math.Abs(x-small.Mid()) < shortInterval(s.Eq.Domain[axis]) }
		if small.kind != steep || !slices.ContainsFunc(fixed, isNear) {
			continue
		}
		breaks := slices.DeleteFunc(slices.Clone(places), func(a abrupt) bool { return a.kind == steep || !small.Contains(a.at()) })
		s.record(f, axis, t, append(breaks, small), sign*small.Len()/stepsAcross)
	}
}

// record notes the abrupt places of a field on the line along an axis at t. A break
// runs across the axis if it is the same on the line that lies a step further on.
func (s *Survey) record(f field, axis int, t float64, places []abrupt, step float64) {
	span := s.Eq.Domain[axis]
	further := sync.OnceValue(func() []abrupt {
		next := equation.Inside(s.Eq.Domain[1-axis], t+step)
		return s.examineLine(f, axis, next, s.outlineMinima(axis, next))
	})
	for _, place := range places {
		if place.kind == steep {
			s.addSteepInterval(s.onLine(f, axis, t), axis, place.Interval, insideOf(span))
			continue
		}
		s.flowJumps = s.flowJumps || f.isFlow && place.kind == jump
		isSame := func(o abrupt) bool { return o.kind != steep && math.Abs(o.at()-place.at()) < sameCoordinate*span.Len() }
		if s.Eq.Dim() == 1 || slices.ContainsFunc(further(), isSame) {
			s.addBreakLine(axis, place.at(), t, min(span.Len(), distanceToOtherBreaks(place, places)))
		}
	}
}

func distanceToOtherBreaks(place abrupt, places []abrupt) float64 {
	nearest := math.Inf(1)
	for _, other := range places {
		if other.kind != steep && other != place {
			nearest = min(nearest, math.Abs(other.at()-place.at()))
		}
	}
	return nearest
}

func insideOf(span mesh.Interval) mesh.Interval {
	return mesh.Interval{Min: equation.Inside(span, span.Min), Max: equation.Inside(span, span.Max)}
}

// onLine returns a field on the line along an axis at t.
func (s *Survey) onLine(f field, axis int, t float64) func(float64) float64 {
	return func(x float64) float64 { return f.Func(s.Eq.OnAxis(axis, x, t)) }
}

// examineLine returns the abrupt places of a field on the line along an axis at t, whose outlineMinima are given.
func (s *Survey) examineLine(f field, axis int, t float64, minima []float64) []abrupt {
	const (
		samples   = 13   // for the field's size
		leastJump = 1e-7 // of that size
	)
	eq, span, values := s.Eq, s.Eq.Domain[axis], s.onLine(f, axis, t)
	size := 0.0
	for _, x := range mesh.Uniform(span, samples)[1:samples] {
		if v := math.Abs(values(x)); num.Finite(v) {
			size = max(size, v)
		}
	}
	edges := unevenEdges(insideOf(span))
	if f.isSource { // it is judged by the source that would move u by its scale, and may have the layers of u
		x, y := eq.OnAxis(axis, span.Mid(), t)
		size = max(size, s.Scale*(math.Abs(eq.B[axis].At(x, y))+eq.AxisDiffusion(axis, x, y)/span.Len())/span.Len())
		edges = s.gradedEdges(axis, insideOf(span))
	}
	return s.abruptPlaces(values, s.fitLine(values, edges, size, minima), axis, leastJump*size)
}
