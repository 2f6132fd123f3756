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
	isFlow, isSource bool
}

// examineFields looks for lines across an axis on which b, c or f jumps or
// kinks, and for places where it is steep.
func (s *Survey) examineFields() {
	fields := []field{{Func: s.Eq.B[0], isFlow: true}, {Func: s.Eq.B[1], isFlow: true}, {Func: s.Eq.C}, {Func: s.Eq.F, isSource: true}}
	for kind := equation.DiffusionXX; kind < equation.Kinds; kind++ {
		fields = append(fields, field{Func: s.Eq.Field(kind), isFlow: true}) // a jump in either bends u sharply
	}
	fields = slices.DeleteFunc(fields, func(f field) bool { return f.Func == nil })
	for k := range s.Eq.Domain {
		marks := map[float64][]float64{}
		for _, t := range s.fibres(k) {
			marks[t] = s.marks(k, t)
		}
		for _, f := range fields {
			for _, t := range s.fibres(k) {
				places := s.examineFibre(f, k, t, marks[t])
				s.record(f, k, t, places, 0.01*equation.Along(s.Eq.Domain, mesh.Side(2*k)).Len())
			}
		}
	}
	if s.Eq.Dim() == 2 {
		s.findPatches(fields)
	}
}

// findPatches looks for features that are too small, in both directions, for the
// usual lines to meet them. They lie where fixed marks of the two axes cross.
func (s *Survey) findPatches(fields []field) {
	fixed := [2][]float64{s.fixedMarks(0), s.fixedMarks(1)}
	for k, span := range s.Eq.Domain {
		offset := 1e-7 * s.Eq.Domain[1-k].Len()
		for _, mark := range fixed[1-k] {
			for _, side := range []float64{-1, 1} {
				t := equation.Inside(s.Eq.Domain[1-k], mark+side*offset)
				marks := s.marks(k, t)
				for _, f := range fields {
					places := s.examineFibre(f, k, t, marks)
					small := slices.DeleteFunc(slices.Clone(places), func(a abrupt) bool {
						return a.kind != steep || !slices.ContainsFunc(fixed[k], func(x float64) bool { return math.Abs(x-a.Mid()) < span.Len()/32 })
					})
					for _, patch := range small { // with the breaks that bound it
						edges := slices.DeleteFunc(slices.Clone(places), func(a abrupt) bool { return a.kind == steep || !patch.Contains(a.at()) })
						s.record(f, k, t, append(edges, patch), side*patch.Len()/8)
					}
				}
			}
		}
	}
}

// record notes the abrupt places of a field on the line along an axis at t. A break
// runs across the axis if it is the same on the line that lies a step further on.
func (s *Survey) record(f field, axis int, t float64, places []abrupt, step float64) {
	span := s.Eq.Domain[axis]
	further := sync.OnceValue(func() []abrupt {
		next := equation.Inside(s.Eq.Domain[1-axis], t+step)
		return s.examineFibre(f, axis, next, s.marks(axis, next))
	})
	for _, place := range places {
		if place.kind == steep {
			s.noteThin(s.fibre(f, axis, t), axis, place.Interval, insideOf(span))
			continue
		}
		s.flowJumps = s.flowJumps || f.isFlow && place.kind == jump
		if s.Eq.Dim() == 1 || slices.ContainsFunc(further(), func(o abrupt) bool { return o.kind != steep && math.Abs(o.at()-place.at()) < 1e-5*span.Len() }) {
			room := span.Len()
			for _, other := range places {
				if other.kind != steep && other != place {
					room = min(room, math.Abs(other.at()-place.at()))
				}
			}
			s.addBreakLine(axis, place.at(), t, room)
		}
	}
}

func insideOf(span mesh.Interval) mesh.Interval {
	return mesh.Interval{Min: equation.Inside(span, span.Min), Max: equation.Inside(span, span.Max)}
}

// fibre returns a field on the line along an axis at t.
func (s *Survey) fibre(f field, axis int, t float64) func(float64) float64 {
	return func(x float64) float64 { return f.Func(s.Eq.OnAxis(axis, x, t)) }
}

// examineFibre returns the abrupt places of a field on the line along an axis at t.
func (s *Survey) examineFibre(f field, axis int, t float64, marks []float64) []abrupt {
	span, fibre := s.Eq.Domain[axis], s.fibre(f, axis, t)
	inner, size := insideOf(span), 0.0
	for _, x := range mesh.Uniform(span, 13)[1:13] {
		if v := math.Abs(fibre(x)); num.Finite(v) {
			size = max(size, v)
		}
	}
	edges := skewCells(inner)
	if f.isSource {
		x, y := s.Eq.OnAxis(axis, span.Mid(), t)
		size = max(size, s.Scale*(math.Abs(s.Eq.B[axis].At(x, y))+s.Eq.AxisDiffusion(axis, x, y)/span.Len())/span.Len())
		edges = s.wallEdges(axis, inner)
	}
	return s.abruptPlaces(fibre, s.scan(fibre, edges, size, marks), axis, 1e-7*size)
}
