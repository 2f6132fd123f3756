package figure

import (
	"image"
	"image/color"
	"math"

	"gonum.org/v1/plot/vg"

	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/sampling"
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
		r.outline, fills = append(r.outline, e), fills && r.onFrame(e.at(-0.5)) && r.onFrame(e.at(0.5))
	}
	if fills {
		r.outline = nil
	}
	return r
}

// rounding returns a distance that is more than the error of a patch's map, and less than a layer's width.
func (r region) rounding() float64 { return 64 * max(r.domain[0].Spacing(), r.domain[1].Spacing()) }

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
	root := vg.Length(math.Sqrt(min(max(r.domain[0].Len()/r.domain[1].Len(), 1/most), most)))
	size := vg.Point{X: panelSide * root, Y: panelSide / root}
	return size.Scale(min(widest/size.X, tallest/size.Y, 1))
}

// raster is the pixels of a heat map that lie in the domain.
type raster struct {
	columns, rows int
	at            mesh.Points
	pixels        []int // of each point: column·rows + row, from the lower left
}

func (v view) raster() raster {
	if v.instant != nil {
		r := v.plane()
		r.at = sampling.At(r.at, *v.instant)
		return r
	}
	r := raster{columns: int(samplesPerPoint * v.size.X), rows: int(samplesPerPoint * v.size.Y)}
	grid, rounding := mesh.Grid(v.nodes(0, r.columns), v.nodes(1, r.rows)), v.rounding()
	xs, ys := grid.Coord[0][:0], grid.Coord[1][:0] // the points that are kept move forward
	r.pixels = make([]int, 0, grid.Len())
	for i := range grid.Len() {
		if v.outline != nil {
			x, y := grid.XY(i)
			// Contains allows more, which a stretched axis would show.
			if !v.atlas.Within(mesh.Point{x, y}, rounding) {
				continue
			}
			xs, ys = append(xs, x), append(ys, y)
		}
		r.pixels = append(r.pixels, i)
	}
	if r.at = grid; v.outline != nil {
		r.at = mesh.Scatter(xs, ys)
	}
	return r
}

// paint returns an image with a colour for each point, and white outside the domain.
func (r raster) paint(colour func(point int) color.RGBA) *image.RGBA {
	img := image.NewRGBA(image.Rect(0, 0, r.columns, r.rows))
	for i := range img.Pix {
		img.Pix[i] = 0xff
	}
	for i, pixel := range r.pixels {
		img.SetRGBA(pixel/r.rows, r.rows-1-pixel%r.rows, colour(i))
	}
	return img
}
