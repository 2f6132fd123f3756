package figure

import (
	"math"
	"slices"

	"github.com/hpvpinn/hpvpinn/internal/num"
	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/vpinn"
)

// A cut of a report and a solution in time come with no list of layers, so their pictures find them
// in the values. A layer's width is then the distance in which its slope would cover the range of u.

// steepPlaces returns the steepest places of a curve that lie apart from each other.
func steepPlaces(x, u []float64) (layers []vpinn.Layer) {
	const most = 3 // a stretched axis has no room for the ticks of more
	lo, hi := extent(false, u)
	if isConstant(lo, hi) {
		return nil
	}
	ends := []float64{x[0], x[len(x)-1]}
	for len(layers) < most {
		l := steepestApart(x, u, hi-lo, layers)
		if !num.Finite(l.Width) {
			break
		}
		if i := slices.IndexFunc(ends, func(end float64) bool { return math.Abs(end-l.At) < layerWidths*l.Width }); i >= 0 {
			l.At = ends[i]
		}
		layers = append(layers, l)
	}
	return layers
}

// steepestApart returns the steepest step of a curve of some height that belongs to none of the known
// layers. If there is none, its width is infinite.
func steepestApart(x, u []float64, height float64, known []vpinn.Layer) vpinn.Layer {
	const (
		leastRise = 0.01 // of the height; a smaller step is not seen in a picture
		apart     = 100  // widths; a nearer step is the flank of a known layer
	)
	best := vpinn.Layer{Width: math.Inf(1)}
	for i := 1; i < len(x); i++ {
		rise := math.Abs(u[i] - u[i-1])
		l := vpinn.Layer{At: x[i], Width: height * math.Abs(x[i]-x[i-1]) / rise}
		isKnown := slices.ContainsFunc(known, func(other vpinn.Layer) bool { return math.Abs(other.At-l.At) < apart*l.Width })
		if rise > leastRise*height && 0 < l.Width && l.Width < best.Width && !isKnown {
			best = l
		}
	}
	return best
}

// standingLayers returns the layers that stay in place while time goes on: those at the ends, and the
// steepest inner one if it is in the same place at the last two times. The initial values do not count.
func standingLayers(span mesh.Interval, profiles []profile) (layers []vpinn.Layer) {
	var values [][]float64
	for _, p := range profiles {
		values = append(values, p.U)
	}
	lo, hi := extent(false, values...)
	if isConstant(lo, hi) {
		return nil
	}
	ends := []vpinn.Layer{{Width: math.Inf(1)}, {Width: math.Inf(1)}}
	for _, p := range profiles[1:] {
		for side, i := range []int{0, len(p.U) - 1} {
			if l := p.layerAt(i, hi-lo); l.Width < ends[side].Width {
				ends[side] = l
			}
		}
	}
	layers = slices.DeleteFunc(ends, func(l vpinn.Layer) bool { return !(l.Width < span.Len()) })
	last := profiles[len(profiles)-1].steepestInside(span, hi-lo)
	before := profiles[len(profiles)-2].steepestInside(span, hi-lo)
	if last.Width < span.Len() && math.Abs(last.At-before.At) < last.Width {
		layers = append(layers, last)
	}
	return layers
}

// layerAt returns point i as a layer, in a solution of some height.
func (p profile) layerAt(i int, height float64) vpinn.Layer {
	return vpinn.Layer{At: p.at.Coord[0][i], Width: height / math.Abs(p.Grad[0][i])}
}

// steepestInside returns the thinnest layer that lies clear of both ends. If there is none, its width is infinite.
func (p profile) steepestInside(span mesh.Interval, height float64) vpinn.Layer {
	best := vpinn.Layer{Width: math.Inf(1)}
	for i := range p.U {
		if l := p.layerAt(i, height); l.Width < best.Width && min(l.At-span.Min, span.Max-l.At) > layerWidths*l.Width {
			best = l
		}
	}
	return best
}
