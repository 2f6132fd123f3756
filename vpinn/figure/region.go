package figure

import (
	"math"

	"gonum.org/v1/plot/vg"

	"github.com/hpvpinn/hpvpinn/mesh"
)

// A panel keeps the shape of its domain up to these aspects. A rectangle loses nothing by being squeezed.
const boxAspect, shapeAspect = 2, 8

// region is a domain, as its pictures need it.
type region struct {
	domain mesh.Box // or a box that holds it
	atlas  *mesh.Atlas
	// outline is the boundary, or nil if the domain fills its box.
	outline []edge
	// inTime says that the second axis is t, so that the domain has no shape to keep.
	inTime bool
}

func newRegion(atlas *mesh.Atlas) region {
	r := region{domain: atlas.Bounds, atlas: atlas}
	if atlas.IsBox() {
		return r
	}
	fills := true
	for cell, side := range mesh.BoundarySides(mesh.NewTree(atlas).Cells()) {
		e := edge{cell, side}
		r.outline = append(r.outline, e)
		fills = fills && r.onFrame(e.at(-0.5)) && r.onFrame(e.at(0.5))
	}
	if fills {
		r.outline = nil
	}
	return r
}

// rounding returns a distance that is more than the error of a patch's map, and less than a layer's width.
func (r region) rounding() float64 { return 64 * max(r.domain[0].Spacing(), r.domain[1].Spacing()) }

// onFrame reports whether a point lies on a side of the box.
func (r region) onFrame(x mesh.Point) bool {
	return min(x[0]-r.domain[0].Min, r.domain[0].Max-x[0], x[1]-r.domain[1].Min, r.domain[1].Max-x[1]) <= r.rounding()
}

// frameSize returns the size of a panel: the area of a square one, if a page has room for that.
func (r region) frameSize() vg.Point {
	const widest, tallest vg.Length = 420, 300
	if len(r.domain) == 1 {
		return curveSize
	}
	if r.inTime {
		return vg.Point{X: 240, Y: panelSide}
	}
	most := float64(boxAspect)
	if r.outline != nil {
		most = shapeAspect
	}
	aspect := min(max(r.domain[0].Len()/r.domain[1].Len(), 1/most), most)
	root := vg.Length(math.Sqrt(aspect))
	size := vg.Point{X: panelSide * root, Y: panelSide / root}
	return size.Scale(min(widest/size.X, tallest/size.Y, 1))
}
