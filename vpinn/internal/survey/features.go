package survey

import (
	"cmp"
	"math"
	"slices"

	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/trial"
)

// This file keeps the lists of a trial.Features. Along one axis, a Wall is a boundary layer, a Spot is a
// coordinate with structure on a range of scales, and Stretches are short intervals that need polynomials of their own.

func cloneFeatures(f trial.Features) trial.Features {
	return trial.Features{Walls: slices.Clone(f.Walls), Spots: slices.Clone(f.Spots), Stretches: slices.Clone(f.Stretches)}
}

// addSpot adds a spot to the features of an axis, or widens one of like size at the same place.
// A spot whose scales span less than a factor of two is no feature.
func addSpot(f *trial.Features, axis mesh.Interval, spot trial.Spot) {
	const (
		most      = 12   // each adds a group of functions to a product space
		samePlace = 1e-9 // of the axis, for spots without a finest scale
		likeSize  = 30   // the largest ratio of two Coarse scales that one geometric series should span
	)
	if spot.Fine > spot.Coarse/2 {
		return
	}
	for i := range f.Spots {
		old := &f.Spots[i]
		if math.Abs(old.At-spot.At) > max(samePlace*axis.Len(), min(old.Fine, spot.Fine)) {
			continue
		}
		if old.Fine > spot.Fine && !old.Singular { // the place of the thinner one is more precise
			old.At = spot.At
		}
		spot.At = old.At
		if max(old.Coarse, spot.Coarse) < likeSize*min(old.Coarse, spot.Coarse) {
			if old.Fine == 0 || spot.Fine > 0 && spot.Fine < old.Fine {
				old.Fine = spot.Fine
			}
			old.Coarse = max(old.Coarse, spot.Coarse)
			old.Singular = old.Singular || spot.Singular
			return
		}
	}
	if len(f.Spots) < most {
		f.Spots = append(f.Spots, spot)
	}
}

// withExtents adds the extents of cells on an axis to a list of intervals, and returns them sorted and
// disjoint. Where they overlap the shorter ones win, and what is left of a longer one stays unless it is a sliver.
func withExtents(intervals []mesh.Interval, cells mesh.Mesh, axis int) []mesh.Interval {
	const sliver = 3 // times shorter than the interval
	candidates := slices.Clone(intervals)
	for _, cell := range cells {
		candidates = append(candidates, cell[axis])
	}
	slices.SortFunc(candidates, func(a, b mesh.Interval) int { return cmp.Or(byLength(a, b), byStart(a, b)) })
	var out []mesh.Interval
	end := mesh.Interval{Min: math.Inf(1), Max: math.Inf(1)}
	for _, iv := range slices.Compact(candidates) {
		var gaps []mesh.Interval
		from := iv.Min
		for _, taken := range append(slices.Clip(out), end) {
			if gap := (mesh.Interval{Min: from, Max: min(taken.Min, iv.Max)}); gap.Len() > iv.Len()/sliver {
				gaps = append(gaps, gap)
			}
			from = max(from, taken.Max)
		}
		out = append(out, gaps...)
		slices.SortFunc(out, byStart)
	}
	return out
}
