package estimate

import (
	"cmp"
	"math"
	"slices"

	"github.com/hpvpinn/hpvpinn/internal/num"
	"github.com/hpvpinn/hpvpinn/mesh"
)

// peak is a point from which to look for a maximum, within about reach on each axis.
type peak struct {
	at    mesh.Point
	value float64
	reach [2]float64
}

func highest(peaks []peak) peak {
	return slices.MaxFunc(peaks, func(a, b peak) int { return cmp.Compare(a.value, b.value) })
}

// peaks returns the point with the highest value, and then those with the highest ceiling that are not each
// other's neighbours, at most count in all. A point's ceiling is the most that its value could rise to nearby.
func (r *Rule) peaks(values []float64, ceiling func(p int) float64, count int) (peaks []peak) {
	top := slices.Index(values, slices.Max(values))
	if top < 0 { // NaN
		return []peak{{value: math.Inf(1)}}
	}
	var left []int
	for p := range values {
		if ceiling(p) > values[top] {
			left = append(left, p)
		}
	}
	for p := top; ; {
		found := peak{at: r.point(p), value: values[p]}
		for k, spacing := range r.Spacing {
			found.reach[k] = spacing[p]
		}
		peaks = append(peaks, found)
		left = slices.DeleteFunc(left, func(q int) bool { return r.isNeighbour(p, q) })
		if len(left) == 0 || len(peaks) == count {
			return peaks
		}
		p = slices.MaxFunc(left, func(a, b int) int { return cmp.Compare(ceiling(a), ceiling(b)) })
	}
}

// isNeighbour reports whether point q is within two spacings of point p on every axis.
func (r *Rule) isNeighbour(p, q int) bool {
	for k, coord := range r.At.Coord {
		if math.Abs(coord[q]-coord[p]) > 2*r.Spacing[k][p] {
			return false
		}
	}
	return true
}

// compass holds the directions of a pattern search. The first two serve in one dimension.
var compass = [][2]float64{{-1, 0}, {1, 0}, {0, -1}, {0, 1}, {-1, -1}, {-1, 1}, {1, -1}, {1, 1}}

// climb returns the highest value of f that a pattern search from the peaks finds. It leaves a peak when
// twice the range of the values round it would no longer take it past the highest by more than precision.
func climb(atlas *mesh.Atlas, f func(mesh.Points) []float64, peaks []peak, precision float64) peak {
	const mostSteps, shrink = 60, 3 // 34 steps that find nothing higher take a reach down to rounding
	directions := compass
	if len(atlas.Bounds) == 1 {
		directions = compass[:2]
	}
	best := highest(peaks)
	for step := 0; step < mostSteps && len(peaks) > 0 && num.Finite(best.value); step++ {
		at := pointsAround(atlas, peaks, directions)
		values := f(at)
		var next []peak
		for i, p := range peaks {
			first := i * len(directions)
			around := values[first:][:len(directions)]
			top := slices.Max(around)
			spread := max(top, p.value) - slices.Min(around)
			if top > p.value {
				p.at[0], p.at[1] = at.XY(first + slices.Index(around, top))
				p.value = top
			} else {
				p.reach = [2]float64{p.reach[0] / shrink, p.reach[1] / shrink}
			}
			best = highest([]peak{best, p})
			if p.value+2*spread > best.value+precision {
				next = append(next, p)
			}
		}
		peaks = next
	}
	return best
}

// pointsAround returns, for each peak, the points at half its reach in some directions. One that lies
// outside the domain moves to the nearest point of it or, if it is far outside, back to the peak.
func pointsAround(atlas *mesh.Atlas, peaks []peak, directions [][2]float64) mesh.Points {
	coord := make([][]float64, len(atlas.Bounds))
	for _, p := range peaks {
		for _, d := range directions {
			x := p.at
			patch, s, distance := atlas.Find(x.Plus(mesh.Point{d[0] * p.reach[0] / 2, d[1] * p.reach[1] / 2}))
			if num.Finite(distance) {
				x, _ = patch.Map.At(s)
			}
			for k := range coord {
				coord[k] = append(coord[k], x[k])
			}
		}
	}
	return mesh.Scatter(coord...)
}
