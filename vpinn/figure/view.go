package figure

import (
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"

	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/vpinn"
)

var (
	axisNames = []string{"x", "y"}
	curveSize = vg.Point{X: 205, Y: 150}
)

// thinLayer is the share of the domain below which a layer is lost on a linear axis.
const thinLayer = 5e-3

// view is a way to lay the domain on a panel.
type view struct {
	title string
	region
	axes []axis
	size vg.Point
	// instant is the time of a snapshot, or nil.
	instant *float64
	// plane is the raster that all snapshots share, since on a shape it is slow to find.
	plane func() raster
}

// views returns the domain as it is and, if it has thin layers, stretched into them.
func views(where region, layers []vpinn.Layer) []view {
	plain := view{region: where, size: where.frameSize()}
	stretched := view{title: "stretched into the layers", region: where}
	anyThin := false
	for k, span := range where.domain {
		name := axisNames[k]
		if where.inTime && k == 1 {
			name = "t"
		}
		a := linearAxis(name, span.Min, span.Max)
		plain.axes = append(plain.axes, a)
		if thin := thinLayers(layers, k, span); len(thin) > 0 {
			a = stretchedAxis(name, span, thin)
			anyThin = true
		}
		stretched.axes = append(stretched.axes, a)
	}
	// Two panels that are flatter than any rectangle's would be too small. The 1% allows for rounding.
	tooFlat := plain.size.X > 1.01*boxAspect*plain.size.Y
	if !anyThin || tooFlat {
		return []view{plain}
	}
	plain.title = "linear axes"
	plain.size = plain.size.Scale(min(curveSize.X/plain.size.X, 1)) // the pair must fit a page
	stretched.size = plain.size
	return []view{plain, stretched}
}

// thinLayers returns the layers across axis k that would be lost on a linear axis.
func thinLayers(layers []vpinn.Layer, k int, span mesh.Interval) []vpinn.Layer {
	return slices.DeleteFunc(slices.Clone(layers), func(l vpinn.Layer) bool { return l.Axis != k || l.Width > thinLayer*span.Len() })
}

// stretchedAxis is linear within a layer's width and far from it, and logarithmic in the distance between.
// Its coordinate is x/L + Σ wᵢ·asinh((x − atᵢ)/widthᵢ) with wᵢ = 2/asinh(L/widthᵢ), so
// each side of a layer gets about twice the room of the linear part, however thin it is.
func stretchedAxis(label string, span mesh.Interval, layers []vpinn.Layer) axis {
	raw := func(x float64) float64 {
		s := (x - span.Min) / span.Len()
		for _, l := range layers {
			s += 2 * math.Asinh((x-l.At)/l.Width) / math.Asinh(span.Len()/l.Width)
		}
		return s
	}
	from, to := raw(span.Min), raw(span.Max)
	place := func(x float64) float64 { return (raw(x) - from) / (to - from) }
	return axis{label: label, place: place, ticks: [][]plot.Tick{stretchedTicks(span, layers)}}
}

// stretchedTicks returns the ticks of a stretched axis, with those first that should stay if labels collide:
// the ends, the layers, the powers of ten from each layer with the nearest first, and the middle.
// But for the ends, each that is labelled with its own coordinate moves to a round number nearby.
func stretchedTicks(span mesh.Interval, layers []vpinn.Layer) []plot.Tick {
	tickAt := func(x float64) plot.Tick { return plot.Tick{Value: x, Label: coordinate(x, span)} }
	ticks := []plot.Tick{tickAt(span.Min), tickAt(span.Max)}
	layers = slices.Clone(layers)
	for i, l := range layers {
		if span.Min < l.At && l.At < span.Max { // its place may have been found by sampling
			layers[i].At = roundest(l.At, l.Width/2)
		}
		ticks = append(ticks, tickAt(layers[i].At))
	}
	farthest := span.Len() / 5 // beyond this the axis is about linear
	for _, l := range layers {
		for power := int(math.Round(math.Log10(l.Width))); math.Pow10(power) < farthest; power++ {
			for _, distance := range []float64{-math.Pow10(power), math.Pow10(power)} {
				tick := plot.Tick{Value: l.At + distance, Label: offsetLabel(l.At, distance, span)}
				if !isNear(distance, span) {
					tick = tickAt(roundTo(tick.Value, math.Pow10(power)))
				}
				if span.Contains(tick.Value) {
					ticks = append(ticks, tick, plot.Tick{Value: tick.Value}) // the minor one stays if the label must go
				}
			}
		}
	}
	return append(ticks, tickAt(roundest(span.Mid(), span.Len()/20)))
}

// curvePanel returns a panel of curves along the view's first axis.
func (v view) curvePanel(y axis, curves []curve) panel {
	p := curvePanel(v.axes[0], y, v.size, curves)
	p.title = v.title
	return p
}

// nodes returns the centres of n equal steps along axis k of the view. It inverts the axis by bisection.
func (v view) nodes(k, n int) []float64 {
	const halvings = 60 // more than float64 has bits
	nodes := make([]float64, n)
	lo := v.domain[k].Min
	for i := range nodes {
		target := (float64(i) + 0.5) / float64(n)
		hi := v.domain[k].Max
		for range halvings {
			if mid := lo + (hi-lo)/2; v.axes[k].place(mid) < target {
				lo = mid
			} else {
				hi = mid
			}
		}
		nodes[i] = lo
	}
	return nodes
}
