package figure

import (
	"math"
	"slices"

	"gonum.org/v1/plot/vg/draw"

	"github.com/hpvpinn/hpvpinn/mesh"
)

// fitPage shows the data beside the fit, and their difference. If the points differ in one coordinate
// alone, both are drawn against that, and else against the fitted value.
func (r *run) fitPage() page {
	d := r.Data
	label, along := "fitted u", d.Fitted
	lo, hi := extent(false, d.Fitted)
	fit := Series{Label: "fit", X: []float64{lo, hi}, Y: []float64{lo, hi}, Line: true}
	if axes := varyingAxes(d.At); len(axes) == 1 {
		label, along = r.Axes()[axes[0]], d.At.Coord[axes[0]]
		fit.X, fit.Y = r.through(axes[0])
	}
	data := measurements(along, d.Data, d.Sigma)
	data.Label = "data"
	differences := make([]float64, len(d.Data))
	for i, u := range d.Data {
		differences[i] = u - d.Fitted[i]
	}
	misfit := measurements(along, differences, d.Sigma)
	zero := curve{Series: Series{X: []float64{slices.Min(fit.X), slices.Max(fit.X)}, Y: []float64{0, 0}, Line: true}, line: frameLine}

	x := valueAxis(label, false, margin, along, fit.X)
	uAxis := valueAxis("u", false, margin, fit.Y, data.Y, data.Low, data.High)
	misfitAxis := valueAxis("data − fit", false, margin, zero.Y, misfit.Y, misfit.Low, misfit.High)
	curves := []curve{newCurve(fit, 0), data}
	return page{title: r.title("the data and the fit"), legend: curves, panels: []panel{
		curvePanel(x, uAxis, curveSize, curves),
		curvePanel(x, misfitAxis, curveSize, []curve{zero, misfit}),
	}}
}

// varyingAxes returns the axes on which the points differ.
func varyingAxes(at mesh.Points) (axes []int) {
	for k, coord := range at.Coord {
		if slices.Min(coord) < slices.Max(coord) {
			axes = append(axes, k)
		}
	}
	return axes
}

// measurements returns small dots, with bars of ±sigma unless that is nil.
func measurements(x, y, sigma []float64) curve {
	k := newCurve(Series{X: x, Y: y, Markers: true}, 1)
	k.glyph.Shape = draw.CircleGlyph{}
	k.glyph.Radius = 1.8
	for i := range sigma {
		k.Low = append(k.Low, y[i]-sigma[i])
		k.High = append(k.High, y[i]+sigma[i])
	}
	return k
}

// through returns u along the axis on which the data's points differ. It is NaN outside the domain.
func (r *run) through(axis int) (x, u []float64) {
	at := r.Data.At.Coord
	x = mesh.Uniform(mesh.Interval{Min: slices.Min(at[axis]), Max: slices.Max(at[axis])}, curveSamples).With(at[axis]...)
	coord := make([][]float64, len(at))
	for k := range coord {
		coord[k] = slices.Repeat(at[k][:1], len(x))
	}
	coord[axis] = x
	line := mesh.Scatter(coord...)
	u = r.solution().at(line)
	for i := range u {
		if px, py := line.XY(i); r.Atlas != nil && !r.Atlas.Contains(mesh.Point{px, py}) {
			u[i] = math.NaN()
		}
	}
	return x, u
}
