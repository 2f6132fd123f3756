package gmsh

import (
	"fmt"
	"math"

	"github.com/hpvpinn/hpvpinn/mesh"
)

const (
	// A curved side is checked as a polygon, which strays by 1/256 of its bulge. It has fewer
	// segments where all the sides together would have more than segmentBudget.
	segmentsPerCurve = 16
	segmentBudget    = 1 << 20
	// outlineBudget is the number of tests of boxes after which the check gives up, and lets
	// the mesh pass: about a second. It takes tens of thousands of holes to reach it.
	outlineBudget = 50_000_000
)

const howToFuse = "if the surfaces are meant to be joined, use Coherence or BooleanFragments in Gmsh"

// segment is a straight side on the boundary, or a piece of a curved one.
type segment struct {
	box
	a, b  mesh.Point
	slack float64 // how far the true boundary may be from it
	side  *side
}

func (s *segment) middle() mesh.Point { return s.a.Plus(s.b).Times(0.5) }

// frame returns the distance of a point along the segment from its start, and to its left.
func (s *segment) frame(x mesh.Point) (along, left float64) {
	chord := s.b.Minus(s.a)
	unit := chord.Times(1 / chord.Norm())
	return unit.Dot(x.Minus(s.a)), unit.Cross(x.Minus(s.a))
}

// checkOutline looks for cells that overlap, or that touch without sharing their nodes. The
// boundary alone tells: as the cells run counter-clockwise and their shared sides cancel, the
// number of cells over a point is the boundary's winding number there. So the boundary must
// not cross or follow itself, and must wind 0 times round the points just outside it.
func (f *file) checkOutline(outline []side) error {
	pieces := min(max(segmentBudget/len(outline), 2), segmentsPerCurve)
	t := newTree(f.segments(outline, pieces))
	touching := map[*side]int{} // how many segments of a curved side lie on another cell's
	var found []*segment
	for i, work := 0, 0; i < len(t.segments) && work < outlineBudget; i++ {
		p := &t.segments[i]
		var cost int
		found, cost = t.search(found[:0], p.box)
		work += cost
		under, err := f.checkNeighbours(p, found)
		if err != nil {
			return err
		}
		if under == nil { // else rounding would decide on which side of that one the middle of p lies
			found, cost = t.search(found[:0], p.outwardRay().box())
			work += cost
			if windingOutside(p, found) > 0 {
				return fmt.Errorf("%s overlaps other cells at %v; %s", f.describe(p.side.cell), p.middle(), howToFuse)
			}
		} else if p.side.Bend != nil && under.side.cell != p.side.cell {
			touching[p.side]++
			if touching[p.side] == pieces {
				return f.contactError(p, under)
			}
		}
	}
	return nil
}

// checkNeighbours checks a segment against those near it. It returns one of another side on which its middle lies, if any.
func (f *file) checkNeighbours(p *segment, near []*segment) (under *segment, err error) {
	for _, q := range near {
		if q.side == p.side {
			continue
		}
		if err := f.checkPair(p, q); err != nil {
			return nil, err
		}
		if q.holds(p.middle(), p.slack+q.slack) {
			under = q
		}
	}
	return under, nil
}

// segments returns the outline as straight segments, with some number of pieces for each curved side.
func (f *file) segments(outline []side, pieces int) (segments []segment) {
	for i := range outline {
		s := &outline[i]
		n := 1
		if s.Bend != nil {
			n = pieces
		}
		place := func(j float64) mesh.Point { return s.at(2*j/float64(n) - 1) }
		for j := range n {
			p := segment{a: place(float64(j)), b: place(float64(j + 1)), side: s}
			_, sag := p.frame(place(float64(j) + 0.5))
			p.slack = f.tolerance(p.b.Minus(p.a)) + 2*math.Abs(sag) // a cubic strays most off the middle
			pad := mesh.Point{p.slack, p.slack}
			p.box = box{p.a.Minus(pad), p.a.Plus(pad)}.union(box{p.b.Minus(pad), p.b.Plus(pad)})
			if p.a != p.b {
				segments = append(segments, p)
			}
		}
	}
	return segments
}

// holds reports whether a point is on the segment, give or take a slack.
func (s *segment) holds(x mesh.Point, slack float64) bool {
	along, left := s.frame(x)
	return math.Abs(left) <= slack && -slack <= along && along <= s.b.Minus(s.a).Norm()+slack
}

// checkPair refuses segments that cross, and straight sides that run along each other.
func (f *file) checkPair(p, q *segment) error {
	slack := p.slack + q.slack
	apart := func(a, b float64) bool { return min(a, b) < -slack && max(a, b) > slack }
	alongA, leftA := p.frame(q.a)
	alongB, leftB := p.frame(q.b)
	if apart(leftA, leftB) {
		_, backA := q.frame(p.a)
		if _, backB := q.frame(p.b); apart(backA, backB) {
			return f.overlapError(p, q)
		}
	}
	straight := p.side.Bend == nil && q.side.Bend == nil
	shared := min(max(alongA, alongB), p.b.Minus(p.a).Norm()) - max(min(alongA, alongB), 0)
	inLine := max(math.Abs(leftA), math.Abs(leftB)) <= slack
	if straight && inLine && p.side.cell != q.side.cell && shared > slack+f.rounding.Norm() {
		return f.contactError(p, q)
	}
	return nil
}

func (f *file) overlapError(p, q *segment) error {
	return fmt.Errorf("%s overlaps %s; %s", f.describe(p.side.cell), f.describe(q.side.cell), howToFuse)
}

// contactError describes segments that run along each other.
func (f *file) contactError(p, q *segment) error {
	if p.b.Minus(p.a).Dot(q.b.Minus(q.a)) > 0 { // their cells are on the same side of them
		return f.overlapError(p, q)
	}
	return fmt.Errorf("%s touches %s without sharing its nodes; %s", f.describe(p.side.cell), f.describe(q.side.cell), howToFuse)
}

// ray is a half-line along an axis.
type ray struct {
	start, direction mesh.Point
	axis             int
}

// outwardRay returns the ray from a segment's middle that is nearest to its outward normal.
func (s *segment) outwardRay() ray {
	r := ray{start: s.middle()}
	outward := mesh.Point{s.b[1] - s.a[1], s.a[0] - s.b[0]}
	if math.Abs(outward[1]) > math.Abs(outward[0]) {
		r.axis = 1
	}
	r.direction[r.axis] = math.Copysign(1, outward[r.axis])
	return r
}

func (r ray) box() box {
	end := r.start
	end[r.axis] = math.Inf(int(r.direction[r.axis]))
	return box{r.start, r.start}.union(box{end, end})
}

// windingOutside returns the winding number just to the right of a segment's middle: how often its outward ray
// leaves the domain, less how often it enters. The candidates include all segments that the ray crosses.
func windingOutside(p *segment, candidates []*segment) (winding int) {
	r := p.outwardRay()
	across := 1 - r.axis
	for _, q := range candidates {
		if q == p || (q.a[across] <= r.start[across]) == (q.b[across] <= r.start[across]) {
			continue
		}
		chord := q.b.Minus(q.a)
		leaves := r.direction.Cross(chord) > 0
		startsOnLeft := chord.Cross(r.start.Minus(q.a)) > 0
		if leaves && startsOnLeft {
			winding++
		} else if !leaves && !startsOnLeft {
			winding--
		}
	}
	return winding
}
