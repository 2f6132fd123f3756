package mesh

import (
	"iter"
	"math"
	"sync"
)

// nearDomain is the share of the domain's size by which a point may lie outside it and still be found.
const nearDomain = 1e-8

// finder finds the patch that holds a point. A uniform grid over the domain lists, in each of its buckets, the patches
// that may reach it. Each patch also has a hull of four half-planes, which rules out most of those without a search.
type finder struct {
	atlas   *Atlas
	shape   [2]int // buckets along x and y
	buckets [][]int32
	hulls   [][4]halfPlane // by patch, one along the chord of each side
	inside  func() []bool  // by bucket, as interior gives it
}

// halfPlane is the points with normal·x ≤ limit.
type halfPlane struct {
	normal Point
	limit  float64
}

func newFinder(a *Atlas) *finder {
	const (
		leastBuckets = 4096 // so that most buckets of a few large patches have only one; more patches get a bucket each
		bulge        = 0.01 // of a curved patch's size, between the points of its outline
	)
	f := &finder{atlas: a, hulls: make([][4]halfPlane, len(a.Patches))}
	buckets := float64(max(len(a.Patches), leastBuckets))
	for k, iv := range a.Bounds { // nearly square ones
		f.shape[k] = int(min(max(math.Sqrt(buckets*iv.Len()/a.Bounds[1-k].Len()), 1), buckets))
	}
	f.buckets = make([][]int32, f.shape[0]*f.shape[1])
	for i, patch := range a.Patches {
		coons := patch.Map.(*Coons)
		outline := coons.outline()
		box := emptyBox()
		for _, x := range outline {
			box.include(x)
		}
		pad := nearDomain * a.Bounds.Diameter()
		if !coons.isStraight() {
			pad += bulge * box.Diameter()
		}
		f.hulls[i] = hullOf(coons, outline, pad)
		for j := range f.bucketsNear(box, pad) {
			f.buckets[j] = append(f.buckets[j], int32(i))
		}
	}
	f.inside = sync.OnceValue(f.interior)
	return f
}

// hullOf returns the half-planes along a patch's chords that hold its outline with some room to spare.
// That of the tip of a triangle holds every point.
func hullOf(c *Coons, outline []Point, pad float64) (hull [4]halfPlane) {
	for side := range Side(4) {
		chord := c[side].To.Minus(c[side].From)
		if chord == (Point{}) {
			continue
		}
		normal := Point{chord[1], -chord[0]}.Times(1 / chord.Norm())
		if !side.runsForward() {
			normal = normal.Times(-1)
		}
		limit := math.Inf(-1)
		for _, x := range outline {
			limit = max(limit, normal.Dot(x)+pad)
		}
		hull[side] = halfPlane{normal, limit}
	}
	return hull
}

// bucketsNear yields the buckets that meet a box once it is padded.
func (f *finder) bucketsNear(box Box, pad float64) iter.Seq[int] {
	low := f.bucket(Point{box[0].Min - pad, box[1].Min - pad})
	high := f.bucket(Point{box[0].Max + pad, box[1].Max + pad})
	return func(yield func(int) bool) {
		for row := low[0]; row <= high[0]; row++ {
			for column := low[1]; column <= high[1]; column++ {
				if !yield(row*f.shape[1] + column) {
					return
				}
			}
		}
	}
}

// bucket returns the row and the column of the bucket that holds a point, or is nearest to it.
func (f *finder) bucket(x Point) (index [2]int) {
	for k, iv := range f.atlas.Bounds {
		if share := (x[k] - iv.Min) / iv.Len(); share > 0 {
			index[k] = int(min(share*float64(f.shape[k]), float64(f.shape[k]-1)))
		}
	}
	return index
}

// bucketOf returns that bucket's index.
func (f *finder) bucketOf(x Point) int {
	index := f.bucket(x)
	return index[0]*f.shape[1] + index[1]
}

// mayHold reports whether a point is in the hull of a patch.
func (f *finder) mayHold(patch int32, x Point) bool {
	for i := range f.hulls[patch] {
		if h := &f.hulls[patch][i]; !(h.normal[0]*x[0]+h.normal[1]*x[1] <= h.limit) {
			return false
		}
	}
	return true
}

// find is Atlas.Find. It first tries the quick inverse of each candidate, which finds nearly every point of the domain.
func (f *finder) find(x Point) (patch *Patch, s Point, distance float64) {
	candidates := f.buckets[f.bucketOf(x)]
	for _, i := range candidates {
		if f.mayHold(i, x) {
			if place, isFound := f.atlas.Patches[i].Map.(*Coons).quickInverse(x); isFound {
				return f.atlas.Patches[i], place, 0
			}
		}
	}
	return f.nearest(candidates, x)
}

// nearest is find by the thorough search of Inverse, for a point outside the domain or in a much bent patch.
func (f *finder) nearest(candidates []int32, x Point) (patch *Patch, s Point, distance float64) {
	patch, distance = f.atlas.Patches[0], math.Inf(1)
	for _, i := range candidates {
		if !f.mayHold(i, x) {
			continue
		}
		candidate := f.atlas.Patches[i]
		coons := candidate.Map.(*Coons)
		place := coons.Inverse(x)
		at, _ := coons.At(place)
		miss := at.Minus(x).Norm()
		if miss <= coons.rounding() {
			return candidate, place, 0
		}
		if miss < distance {
			patch, s, distance = candidate, place, miss
		}
	}
	return patch, s, distance
}
