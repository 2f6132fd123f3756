package mesh

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

// Interval is the closed interval [Min, Max].
type Interval struct {
	Min float64 `json:"min"`
	Max float64 `json:"max"`
}

// Len returns the interval's length.
func (iv Interval) Len() float64 { return iv.Max - iv.Min }

// Mid returns the interval's midpoint.
func (iv Interval) Mid() float64 { return iv.Min + iv.Len()/2 }

// Spacing returns the distance between neighbouring floats at the interval's far end from zero.
func (iv Interval) Spacing() float64 {
	far := max(math.Abs(iv.Min), math.Abs(iv.Max))
	return math.Nextafter(far, math.Inf(1)) - far
}

// Contains reports whether x lies in the interval.
func (iv Interval) Contains(x float64) bool { return iv.Min <= x && x <= iv.Max }

// At maps t in [−1, 1] to the interval. It measures from the nearer end, so
// that both ends are exact.
func (iv Interval) At(t float64) float64 {
	if t > 0 {
		return iv.Max - iv.Len()*(1-t)/2
	}
	return iv.Min + iv.Len()*(1+t)/2
}

// Ref is the inverse of At.
func (iv Interval) Ref(x float64) float64 { return ((x - iv.Min) - (iv.Max - x)) / iv.Len() }

// Box is a product of intervals, one per axis.
type Box []Interval

// Rect returns the rectangle [x0, x1] × [y0, y1].
func Rect(x0, x1, y0, y1 float64) Box { return Box{{x0, x1}, {y0, y1}} }

// Line returns the one-dimensional box [x0, x1].
func Line(x0, x1 float64) Box { return Box{{x0, x1}} }

// Stretched returns a rectangle with its y multiplied by a factor.
func (b Box) Stretched(factor float64) Box { return Box{b[0], {factor * b[1].Min, factor * b[1].Max}} }

// String returns the box as "[0, 1] × [2, 3]".
func (b Box) String() string {
	var axes []string
	for _, iv := range b {
		axes = append(axes, fmt.Sprintf("[%v, %v]", iv.Min, iv.Max))
	}
	return strings.Join(axes, " × ")
}

// Measure returns the box's length or area.
func (b Box) Measure() float64 {
	m := 1.0
	for _, iv := range b {
		m *= iv.Len()
	}
	return m
}

// Diameter returns the length of the box's diagonal.
func (b Box) Diameter() (length float64) {
	for _, iv := range b {
		length = math.Hypot(length, iv.Len())
	}
	return length
}

// Mid returns the box's centre.
func (b Box) Mid() []float64 {
	mid := make([]float64, len(b))
	for k, iv := range b {
		mid[k] = iv.Mid()
	}
	return mid
}

// Contains reports whether the point lies in the box.
func (b Box) Contains(point ...float64) bool {
	for k, iv := range b {
		if !iv.Contains(point[k]) {
			return false
		}
	}
	return true
}

// Halves cuts the box in two across an axis.
func (b Box) Halves(axis int) (lower, upper Box) {
	lower, upper = slices.Clone(b), slices.Clone(b)
	lower[axis].Max = b[axis].Mid()
	upper[axis].Min = b[axis].Mid()
	return lower, upper
}

// Sides returns the box's sides: Left and Right, then Bottom and Top.
func (b Box) Sides() []Side { return []Side{Left, Right, Bottom, Top}[:2*len(b)] }

// Wall returns the coordinate of a side on the axis normal to it.
func (b Box) Wall(s Side) float64 {
	if s.Outward() < 0 {
		return b[s.Axis()].Min
	}
	return b[s.Axis()].Max
}

// include widens the box to hold a point.
func (b Box) include(x Point) {
	for k := range b {
		b[k] = Interval{min(b[k].Min, x[k]), max(b[k].Max, x[k])}
	}
}

// emptyBox returns the rectangle that holds no point, for include to widen.
func emptyBox() Box { return Box{{math.Inf(1), math.Inf(-1)}, {math.Inf(1), math.Inf(-1)}} }
