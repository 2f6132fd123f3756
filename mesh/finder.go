package mesh

import (
	"iter"
	"math"
	"sync"
)

// nearDomain is the share of the domain's size by which a point may lie outside it and still be found.
const nearDomain = 1e-8

// finder tells which patches may hold a point: those of its bucket in a uniform grid,
// whose hulls it is in.
type finder struct {
	atlas   *Atlas
	shape   [2]int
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
		bucketsPerPatch, leastBuckets = 1, 4096
		bulge                         = 0.01 // of a curved patch's size, between the points of its outline
	)
	f := &finder{atlas: a, hulls: make([][4]halfPlane, len(a.Patches))}
	buckets := float64(max(bucketsPerPatch*len(a.Patches), leastBuckets))
	for k, iv := range a.Bounds {
		f.shape[k] = int(min(max(math.Sqrt(buckets*iv.Len()/a.Bounds[1-k].Len()), 1), buckets))
	}
	f.buckets = make([][]int32, f.shape[0]*f.shape[1])
	for i, patch := range a.Patches {
		coons := patch.Map.(*Coons)
		outline, box := coons.outline(), Box{{math.Inf(1), math.Inf(-1)}, {math.Inf(1), math.Inf(-1)}}
		for _, x := range outline {
			box.include(x)
		}
		pad := nearDomain * a.Bounds.Diameter()
		if len(outline) > 8 {
			pad += bulge * box.Diameter()
		}
		for side := range Side(4) {
			chord, plane := coons[side].To.Minus(coons[side].From), &f.hulls[i][side]
			if chord == (Point{}) {
				continue
			}
			if plane.normal, plane.limit = (Point{chord[1], -chord[0]}).Times(1/chord.Norm()), math.Inf(-1); !side.runsForward() {
				plane.normal = plane.normal.Times(-1)
			}
			for _, x := range outline {
				plane.limit = max(plane.limit, plane.normal.Dot(x)+pad)
			}
		}
		for j := range f.bucketsNear(box, pad) {
			f.buckets[j] = append(f.buckets[j], int32(i))
		}
	}
	f.inside = sync.OnceValue(f.interior)
	return f
}

// bucketsNear yields the buckets that meet a box once it is padded.
func (f *finder) bucketsNear(box Box, pad float64) iter.Seq[int] {
	low, high := f.bucket(Point{box[0].Min - pad, box[1].Min - pad}), f.bucket(Point{box[0].Max + pad, box[1].Max + pad})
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

func (f *finder) bucket(x Point) (index [2]int) {
	for k, iv := range f.atlas.Bounds {
		if share := (x[k] - iv.Min) / iv.Len(); share > 0 {
			index[k] = int(min(share*float64(f.shape[k]), float64(f.shape[k]-1)))
		}
	}
	return index
}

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

// find first searches each candidate from a good start, which finds nearly every point of the domain.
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
		if miss := at.Minus(x).Norm(); miss <= coons.rounding() {
			return candidate, place, 0
		} else if miss < distance {
			patch, s, distance = candidate, place, miss
		}
	}
	return patch, s, distance
}
