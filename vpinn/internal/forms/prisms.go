package forms

import (
	"slices"

	"github.com/hpvpinn/hpvpinn/mesh"
)

// timeAxis is that of t, after the two of a cell.
const timeAxis = 2

// Prism is a cell of a plane domain during an interval of time.
type Prism struct {
	mesh.Cell
	Time mesh.Interval
}

// halves cuts the prism across an axis.
func (p Prism) halves(axis int) (lower, upper Prism) {
	lower, upper = p, p
	if axis == timeAxis {
		lower.Time.Max, upper.Time.Min = p.Time.Mid(), p.Time.Mid()
	} else {
		lower.Box, upper.Box = p.Box.Halves(axis)
	}
	return lower, upper
}

// Prisms tile a domain over an interval of time. Neighbours need not match.
type Prisms []Prism

// NewPrisms returns each of the cells on each interval of the time.
func NewPrisms(cells []mesh.Cell, times mesh.Edges) (all Prisms) {
	for i := range times.Cells() {
		for _, cell := range cells {
			all = append(all, Prism{cell, times.Cell(i)})
		}
	}
	return all
}

// At returns the cells of an instant, or of the nearest end of the time.
// Of two intervals that meet there, it takes the first.
func (all Prisms) At(t float64) (cells []mesh.Cell) {
	whole := all[0].Time
	for _, p := range all {
		whole = mesh.Interval{Min: min(whole.Min, p.Time.Min), Max: max(whole.Max, p.Time.Max)}
	}
	t = min(t, whole.Max)
	for _, p := range all {
		if t <= p.Time.Max && (p.Time.Min < t || p.Time.Min == whole.Min) {
			cells = append(cells, p.Cell)
		}
	}
	return cells
}

// during returns some points of a plane at each of the instants, one instant after the other.
func during(at mesh.Points, instants ...float64) mesh.Points {
	var times []float64
	for _, t := range instants {
		times = append(times, slices.Repeat([]float64{t}, at.Len())...)
	}
	return mesh.Scatter(slices.Repeat(at.Coord[0], len(instants)), slices.Repeat(at.Coord[1], len(instants)), times)
}
