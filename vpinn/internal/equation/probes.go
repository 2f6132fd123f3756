package equation

import (
	"math"
	"slices"

	"github.com/hpvpinn/hpvpinn/mesh"
)

// blindProbes serves as Probes for data that is known only by its values. It visits the
// corners of the region, the points of a fixed lattice that lie in it, and the place in it
// where each outline is least.
func (eq *Equation) blindProbes(r mesh.Region, _ float64, _ func(mesh.Point) float64, visit func(s0, s1 float64)) {
	lo, hi := r.Lo, r.Hi
	for _, corner := range []mesh.Point{lo, hi, {lo[0], hi[1]}, {hi[0], lo[1]}} {
		visit(corner[0], corner[1])
	}
	eq.latticeIn(r, visit)
	for _, outline := range eq.Outlines {
		probeOutline(func(s0, s1 float64) float64 {
			x, _ := r.At(mesh.Point{s0, s1})
			return outline(x[0], x[1])
		}, lo, hi, visit)
	}
}

// latticeIn visits the points in a region of a lattice over its patch, or over its side.
// In the plane it is the golden lattice, of which no two points share a coordinate, so
// that it meets thin strips too. A patch has its share of the points of the domain's box.
func (eq *Equation) latticeIn(r mesh.Region, visit func(s0, s1 float64)) {
	const onInterval, onSide, inPlane = 1 << 16, 1 << 12, 1 << 14 // points over the domain's box
	lo, hi, box := r.Lo, r.Hi, r.Patch.Box
	_, d := mesh.Cell{Patch: r.Patch, Box: box}.At(mesh.Point{})
	axis, count := 0, float64(onInterval)
	if r.OnBoundary {
		axis = 1 - r.Side.Axis()
		tangent := mesh.Point{d[0][axis], d[1][axis]}
		count = onSide * 2 * tangent.Norm() / eq.Extent(tangent.Times(1/tangent.Norm()))
	} else if eq.Dim() == 2 {
		count = inPlane * 4 * d.Det() / eq.Domain.Measure()
	}
	span, step := box[axis], box[axis].Len()/math.Ceil(count-0.5)
	for i := math.Ceil((lo[axis]-span.Min)/step - 0.5); span.Min+(i+0.5)*step <= hi[axis]; i++ {
		at := lo
		at[axis] = span.Min + (i+0.5)*step
		if other := 1 - axis; lo[other] < hi[other] {
			_, share := math.Modf(i * math.Phi)
			at[other] = box[other].At(2*share - 1)
			if at[other] < lo[other] || at[other] > hi[other] {
				continue
			}
		}
		visit(at[0], at[1])
	}
}

// probeOutline visits the place in a box at which a smooth function is least in
// magnitude, and points round it at distances of every size.
func probeOutline(outline Func, lo, hi [2]float64, visit func(x, y float64)) {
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
