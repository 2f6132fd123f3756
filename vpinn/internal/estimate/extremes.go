package estimate

import (
	"cmp"
	"math"
	"slices"

	"github.com/hpvpinn/hpvpinn/internal/kernel"
	"github.com/hpvpinn/hpvpinn/internal/num"
	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/trial"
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

// peaks returns the points of the highest promise, at most count, that are not each other's
// neighbours. A point's promise is the most that its value could rise to nearby.
func (r *Rule) peaks(values []float64, promise func(p int) float64, count int) (peaks []peak) {
	const apart = 2 // spacings
	top := slices.Index(values, slices.Max(values))
	if top < 0 { // NaN
		return []peak{{value: math.Inf(1)}}
	}
	var left []int
	for p := range values {
		if promise(p) > values[top] {
			left = append(left, p)
		}
	}
	for p := top; ; p = slices.MaxFunc(left, func(a, b int) int { return cmp.Compare(promise(a), promise(b)) }) {
		found := peak{at: r.point(p), value: values[p]}
		for k, spacing := range r.Spacing {
			found.reach[k] = spacing[p]
		}
		left = slices.DeleteFunc(left, func(q int) bool {
			for k, coord := range r.At.Coord {
				if math.Abs(coord[q]-coord[p]) > apart*found.reach[k] {
					return false
				}
			}
			return true
		})
		if peaks = append(peaks, found); len(left) == 0 || len(peaks) == count {
			return peaks
		}
	}
}

// climb returns the highest value of f that a pattern search from the peaks finds. It
// leaves a peak when that can no longer pass the highest by more than precision.
func climb(atlas *mesh.Atlas, f func(mesh.Points) []float64, peaks []peak, precision float64) peak {
	const mostSteps, shrink = 60, 3
	offsets := [][2]float64{{-1, 0}, {1, 0}, {0, -1}, {0, 1}, {-1, -1}, {-1, 1}, {1, -1}, {1, 1}}[:6*len(atlas.Bounds)-4]
	best := highest(peaks)
	for step := 0; step < mostSteps && len(peaks) > 0 && num.Finite(best.value); step++ {
		coord := make([][]float64, len(atlas.Bounds))
		for _, p := range peaks {
			for _, offset := range offsets {
				x := p.at // stays, if the step leaves the domain far behind
				if patch, s, distance := atlas.Find(x.Plus(mesh.Point{offset[0] * p.reach[0] / 2, offset[1] * p.reach[1] / 2})); num.Finite(distance) {
					x, _ = patch.Map.At(s)
				}
				for k := range coord {
					coord[k] = append(coord[k], x[k])
				}
			}
		}
		at := mesh.Scatter(coord...)
		values, next := f(at), []peak{}
		for i, p := range peaks {
			around := values[i*len(offsets):][:len(offsets)]
			top, swing := slices.Max(around), max(slices.Max(around), p.value)-slices.Min(around)
			if top > p.value {
				p.at[0], p.at[1] = at.XY(i*len(offsets) + slices.Index(around, top))
				p.value = top
			} else {
				p.reach = [2]float64{p.reach[0] / shrink, p.reach[1] / shrink}
			}
			if best = highest([]peak{best, p}); p.value+2*swing > best.value+precision {
				next = append(next, p)
			}
		}
		peaks = next
	}
	return best
}

// signs turn the search for a maximum into those for the least and the largest value.
var signs = [2]float64{-1, 1}

// signed returns sign·u. A solution's polynomials overshoot at a jump, in a region far
// smaller than its disc, so the discs do not count for it.
func (c *Check) signed(at mesh.Points, u []float64, sign float64) []float64 {
	out := make([]float64, len(u))
	for i, v := range u {
		if out[i] = sign * v; c.own != nil && c.IsExcluded(at, i) {
			out[i] = sign * c.own.Range.Mid()
		}
	}
	return out
}

// extremes returns the points of a rule from which to look for the largest sign·u.
func (c *Check) extremes(rule *Rule, u *trial.Jet, sign float64) []peak {
	const candidates = 24
	values := c.signed(rule.At, u.U, sign)
	promise := slices.Clone(values)
	for k, grad := range u.Grad {
		for p, slope := range grad {
			if values[p] == sign*u.U[p] {
				promise[p] += math.Abs(slope) * rule.Spacing[k][p] / 2
			}
		}
	}
	return rule.peaks(values, func(p int) float64 { return promise[p] }, candidates)
}

// extremeValues returns the range of the function, as accurately as the function is known.
func (c *Check) extremeValues(peaks [2][]peak) mesh.Interval {
	const precision, rounding = 0.1, 1e-14 // of the error; of the scale of u
	var tops [2]float64
	kernel.Parallel(c.threads, len(signs), func(_, i int) {
		f := func(at mesh.Points) []float64 { return c.signed(at, c.f.Eval(at, trial.Values).U, signs[i]) }
		tops[i] = climb(c.cells.Eq.Atlas, f, peaks[i], max(precision*min(c.Error, FailedAbove*c.scale()), rounding*c.scale())).value
	})
	if c.own != nil {
		for _, jump := range c.own.Jumps {
			tops = [2]float64{max(tops[0], -jump.Values.Min), max(tops[1], jump.Values.Max)}
		}
	}
	return mesh.Interval{Min: num.Clamp(-tops[0]), Max: num.Clamp(tops[1])}
}
