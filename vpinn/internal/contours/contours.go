// Package contours finds the curves on which an equation's data jumps, kinks or is steep.
//
// A field is a term of the equation. An outline is a smooth function that changes sign where a field may be
// abrupt, such as x² + y² − r² for a source on a disc. Start at Find, which takes four steps:
//
//	trace.go    follow the zero lines of the outlines, as polygons (line.go)
//	cut.go      cut them where they meet
//	profile.go  keep the parts across which a field is abrupt
//	fit.go      fit curves to those, and join them
//
// Lengths are often given in roundings, the spacing of the floats at the largest coordinate, or in
// noises, the distance by which the rounding of an outline moves its line.
package contours

import (
	"cmp"
	"math"
	"slices"

	"github.com/hpvpinn/hpvpinn/mesh"
)

// Data is what Find knows of an equation. Its functions are also called a little outside the Box.
type Data struct {
	Box      mesh.Box                     // 2D; holds the domain
	Fields   []func(x, y float64) float64 // may be NaN outside the domain
	Outlines []func(x, y float64) float64 // change sign where a field may be abrupt
	// Probes, if not nil, visits points inside small features.
	Probes func(lo, hi [2]float64, visit func(x, y float64))
}

// Contour is a line across which a field is abrupt.
type Contour struct {
	Guide mesh.Guide
	// Width is 0 where a field jumps or kinks. Otherwise the contour is the middle of a front,
	// a smooth but thin step or ridge, and Width is about the w of tanh(s/w) or exp(−(s/w)²) at a distance s.
	Width float64
}

const (
	// maxContours is about as many as patches can follow at a saving.
	maxContours = 32
	// Work is counted in evaluations, of some 30 ns. A circle takes 5,000 to trace, a corner
	// 4,000 and a thin ring 80,000. Tracing has stageWork, and so has each later stage.
	outlineWork, stageWork = 200_000, 400_000
)

type point = mesh.Point

// finder is the state of one call of Find.
type finder struct {
	Data     // does not change
	thickest float64
	size     float64 // the Box's longer side
	rounding float64 // of its largest coordinate
	probes   []point
	scales   []float64 // of the fields, once a front needs them
	work     int       // left
}

// Find returns at most 32 contours, the strongest first, and leaves out fronts wider than
// thickest. It is deterministic. It gives up on outlines that are too intricate to trace quickly.
func Find(d Data, thickest float64) []Contour {
	if len(d.Outlines) == 0 || len(d.Fields) == 0 || len(d.Box) != 2 {
		return nil
	}
	x, y := d.Box[0], d.Box[1]
	f := &finder{Data: d, thickest: thickest, size: max(x.Len(), y.Len())}
	f.rounding = 0x1p-52 * max(-x.Min, x.Max, -y.Min, y.Max)
	if d.Probes != nil {
		d.Probes([2]float64{x.Min, y.Min}, [2]float64{x.Max, y.Max}, func(x, y float64) {
			f.probes = append(f.probes, point{x, y})
		})
		slices.Reverse(f.probes) // blind probes end with their best points
	}
	var lines []*line
	left := stageWork
	for i := range d.Outlines {
		allowed := min(left, outlineWork)
		f.work = allowed
		traced := f.traceAll(i)
		if f.work > 0 {
			lines = append(lines, traced...)
		}
		left -= allowed - f.work
	}
	f.work = stageWork
	f.cutAll(lines)
	if f.work <= 0 {
		return nil
	}
	f.work = stageWork
	var runs []run
	for _, l := range lines {
		runs = append(runs, l.abruptRuns(runs)...)
	}
	slices.SortStableFunc(runs, func(a, b run) int { return cmp.Compare(b.strength, a.strength) })
	f.work = stageWork
	return join(runs)
}

// eval returns g(x), or NaN once the work is spent, which ends every search.
func (f *finder) eval(g func(x, y float64) float64, x point) float64 {
	f.work--
	if f.work < 0 {
		return math.NaN()
	}
	return g(x[0], x[1])
}

// depth returns how far x is inside the Box.
func (f *finder) depth(x point) float64 {
	return min(x[0]-f.Box[0].Min, f.Box[0].Max-x[0], x[1]-f.Box[1].Min, f.Box[1].Max-x[1])
}

// along returns x + s·d.
func along(x, d point, s float64) point { return x.Plus(d.Times(s)) }

// direction returns the unit vector from a to b.
func direction(a, b point) point {
	d := b.Minus(a)
	length := d.Norm()
	return point{d[0] / length, d[1] / length}
}

// leftOf returns t turned anticlockwise by a right angle.
func leftOf(t point) point { return point{-t[1], t[0]} }
