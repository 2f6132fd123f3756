package mesh

import "math"

// finder tells which patches may hold a point: those of its bucket in a uniform grid,
// whose hulls it is in.
type finder struct {
	atlas   *Atlas
	shape   [2]int
	buckets [][]int32
	hulls   [][4]halfPlane // by patch, one along the chord of each side
}

// halfPlane is the points with normal·x ≤ limit.
type halfPlane struct {
	normal Point
	limit  float64
}

func newFinder(a *Atlas) *finder {
	const (
		bucketsPerPatch, leastBuckets = 1, 1024
		bulge                         = 0.01 // of a curved patch's size, between the points of its outline
		near                          = 1e-8 // of the domain's size, for points just outside it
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
		pad := near * a.Bounds.Diameter()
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
		low, high := f.bucket(Point{box[0].Min - pad, box[1].Min - pad}), f.bucket(Point{box[0].Max + pad, box[1].Max + pad})
		for row := low[0]; row <= high[0]; row++ {
			for column := low[1]; column <= high[1]; column++ {
				f.buckets[row*f.shape[1]+column] = append(f.buckets[row*f.shape[1]+column], int32(i))
			}
		}
	}
	return f
}

func (f *finder) bucket(x Point) (index [2]int) {
	for k, iv := range f.atlas.Bounds {
		if share := (x[k] - iv.Min) / iv.Len(); share > 0 {
			index[k] = int(min(share*float64(f.shape[k]), float64(f.shape[k]-1)))
		}
	}
	return index
}

func (f *finder) find(x Point) (patch *Patch, s Point, distance float64) {
	patch, distance = f.atlas.Patches[0], math.Inf(1)
	index := f.bucket(x)
	for _, i := range f.buckets[index[0]*f.shape[1]+index[1]] {
		h := &f.hulls[i]
		if !(h[0].normal.Dot(x) <= h[0].limit && h[1].normal.Dot(x) <= h[1].limit && h[2].normal.Dot(x) <= h[2].limit && h[3].normal.Dot(x) <= h[3].limit) {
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
