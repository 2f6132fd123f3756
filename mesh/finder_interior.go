package mesh

import "math"

// interior marks the buckets of a finder that lie wholly in the domain, and so need no search.
func (f *finder) interior() []bool {
	onRim := f.rim()
	inside := make([]bool, len(f.buckets))
	for i := range inside {
		row, column := i/f.shape[1], i%f.shape[1]
		switch {
		case onRim[i]:
		case column > 0 && !onRim[i-1]: // no boundary parts the two
			inside[i] = inside[i-1]
		default:
			var centre Point
			for k, index := range [2]int{row, column} {
				centre[k] = f.atlas.Bounds[k].At(float64(2*index+1)/float64(f.shape[k]) - 1)
			}
			_, _, distance := f.find(centre)
			inside[i] = distance == 0
		}
	}
	return inside
}

// rim marks the buckets that the boundary may touch, and the outermost, which take the points beyond the grid.
func (f *finder) rim() []bool {
	onRim := make([]bool, len(f.buckets))
	for i := range onRim {
		row, column := i/f.shape[1], i%f.shape[1]
		onRim[i] = row == 0 || column == 0 || row == f.shape[0]-1 || column == f.shape[1]-1
	}
	for _, patch := range f.atlas.Patches {
		for side, curve := range patch.Map.(*Coons) {
			if patch.Links[side].Boundary < 0 {
				continue
			}
			// |Tₖ′| ≤ k² bounds the speed, and so how far the curve gets from the middle of a step.
			speed := curve.To.Distance(curve.From) / 2
			for k, term := range curve.Bend {
				speed += float64(k*k) * term.Norm()
			}
			steps := math.Ceil(min(2*speed/f.bucketSide(), float64(len(f.buckets))))
			pad := speed/steps + nearDomain*f.atlas.Bounds.Diameter()
			for step := range int(steps) {
				x, _ := curve.At(float64(2*step+1)/steps - 1)
				for i := range f.bucketsNear(Box{{x[0], x[0]}, {x[1], x[1]}}, pad) {
					onRim[i] = true
				}
			}
		}
	}
	return onRim
}

// bucketSide returns the length of a bucket's shorter side.
func (f *finder) bucketSide() float64 {
	return min(f.atlas.Bounds[0].Len()/float64(f.shape[0]), f.atlas.Bounds[1].Len()/float64(f.shape[1]))
}
