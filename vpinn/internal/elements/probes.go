package elements

import (
	"math"

	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/equation"
)

// probes returns the parameters of the points of a region at which the data may differ
// most from what the Gauss points show.
func (p *problem) probes(r region) (points []mesh.Point) {
	inner := [2]mesh.Interval{r.inner(0), r.inner(1)}
	lo, hi := mesh.Point{inner[0].Min, inner[1].Min}, mesh.Point{inner[0].Max, inner[1].Max}
	add := func(s0, s1 float64) {
		if inner[0].Contains(s0) && inner[1].Contains(s1) {
			points = append(points, mesh.Point{s0, s1})
		}
	}
	switch {
	case p.Atlas.IsBox():
		p.Probes(lo, hi, add)
	case lo[0] == hi[0] || lo[1] == hi[1]:
		p.probeCurve(r, lo, hi, add)
	default:
		// The equation probes boxes. What it finds in that round the cell may lie outside the
		// cell, and stand for more of the same inside. The corners and the tiles make up for that.
		found, box := false, r.cell.Bounds()
		p.Probes(mesh.Point{box[0].Min, box[1].Min}, mesh.Point{box[0].Max, box[1].Max}, func(x, y float64) {
			s := r.cell.Map.Inverse(mesh.Point{x, y})
			found = true
			add(s[0], s[1])
		})
		for i := 0; found && i < len(mesh.CornerPlaces); i++ {
			add(inner[0].At(mesh.CornerPlaces[i][0]), inner[1].At(mesh.CornerPlaces[i][1]))
		}
		for _, s := range p.tiled[r.cell.Index] {
			add(s[0], s[1])
		}
	}
	return points
}

// probeCurve visits places on a face of the boundary: evenly spread ones, and where each outline is least.
func (p *problem) probeCurve(r region, lo, hi mesh.Point, visit func(s0, s1 float64)) {
	const alongDomain = 1024 // places on a face as long as the domain
	first, _ := r.cell.Map.At(lo)
	last, _ := r.cell.Map.At(hi)
	count := math.Floor(alongDomain * first.Distance(last) / p.Domain.Diameter())
	for i := 0.5; i < count; i++ {
		s := lo.Plus(hi.Minus(lo).Times(i / count))
		visit(s[0], s[1])
	}
	for _, outline := range p.Outlines {
		equation.ProbeOutline(func(s0, s1 float64) float64 { return outline(r.point(mesh.Point{s0, s1})) }, lo, hi, visit)
	}
}

// tileProbes returns, by patch, the parameters of the probes of small boxes that tile the domain.
func (p *problem) tileProbes() map[int][]mesh.Point {
	const tiles = 16 // per axis
	if p.Atlas.IsBox() {
		return nil
	}
	points := map[int][]mesh.Point{}
	for _, tile := range mesh.Tensor(mesh.Uniform(p.Domain[0], tiles), mesh.Uniform(p.Domain[1], tiles)) {
		p.Probes(mesh.Point{tile[0].Min, tile[1].Min}, mesh.Point{tile[0].Max, tile[1].Max}, func(x, y float64) {
			if patch, s, distance := p.Atlas.Find(mesh.Point{x, y}); distance == 0 {
				points[patch.Index] = append(points[patch.Index], s)
			}
		})
	}
	return points
}
