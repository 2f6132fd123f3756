package equation

import (
	"math"
	"slices"

	"github.com/hpvpinn/hpvpinn/mesh"
)

// BlindProbes serves as Probes for data that is known only by its values. It visits the
// corners of the box, the points of a fixed lattice that lie in it, and the place in it
// where each outline is least.
func (eq *Equation) BlindProbes(lo, hi [2]float64, visit func(x, y float64)) {
	for _, corner := range [][2]float64{lo, hi, {lo[0], hi[1]}, {hi[0], lo[1]}} {
		visit(corner[0], corner[1])
	}
	eq.latticeIn(lo, hi, visit)
	for _, outline := range eq.Outlines {
		ProbeOutline(outline, lo, hi, visit)
	}
}

// latticeIn visits the points in a box of a lattice over the domain, or over a side for a
// box without thickness. In the plane it is the golden lattice, of which no two points
// share a coordinate, so that it meets thin strips too.
func (eq *Equation) latticeIn(lo, hi [2]float64, visit func(x, y float64)) {
	axis, count := 0, 1<<14
	switch {
	case eq.Dim() == 1:
		count = 1 << 16
	case lo[0] == hi[0]:
		axis, count = 1, 1<<12
	case lo[1] == hi[1]:
		count = 1 << 12
	}
	span, step := eq.Domain[axis], eq.Domain[axis].Len()/float64(count)
	for i := math.Ceil((lo[axis]-span.Min)/step - 0.5); span.Min+(i+0.5)*step <= hi[axis]; i++ {
		at := lo
		at[axis] = span.Min + (i+0.5)*step
		if other := 1 - axis; lo[other] < hi[other] {
			_, share := math.Modf(i * math.Phi)
			if at[other] = eq.Domain[other].At(2*share - 1); at[other] < lo[other] || at[other] > hi[other] {
				continue
			}
		}
		visit(at[0], at[1])
	}
}

// ProbeOutline visits the place in a box at which a smooth function is least in
// magnitude, and points round it at distances of every size.
func ProbeOutline(outline Func, lo, hi [2]float64, visit func(x, y float64)) {
	const samples, steps, perVisit = 4, 40, 3 // the window halves at each step
	var best [2]float64
	var reaches [][2]float64
	window := [2]mesh.Interval{{Min: lo[0], Max: hi[0]}, {Min: lo[1], Max: hi[1]}}
	for step := range steps {
		least := math.Inf(1)
		second := slices.Compact(mesh.Uniform(window[1], samples))
		for _, x := range slices.Compact(mesh.Uniform(window[0], samples)) {
			for _, y := range second {
				if v := math.Abs(outline(x, y)); !(v >= least) {
					best, least = [2]float64{x, y}, v
				}
			}
		}
		reach := [2]float64{window[0].Len() / samples, window[1].Len() / samples}
		for k := range window {
			window[k] = mesh.Interval{Min: max(best[k]-reach[k], lo[k]), Max: min(best[k]+reach[k], hi[k])}
		}
		if step%perVisit == 0 {
			reaches = append(reaches, reach)
		}
	}
	visit(best[0], best[1])
	for _, reach := range reaches {
		for _, sign := range []float64{-1, 1} {
			visit(min(max(best[0]+sign*reach[0], lo[0]), hi[0]), best[1])
			visit(best[0], min(max(best[1]+sign*reach[1], lo[1]), hi[1]))
		}
	}
}
