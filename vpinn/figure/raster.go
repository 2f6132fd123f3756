package figure

import (
	"image"
	"image/color"

	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/sampling"
)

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
	grid := mesh.Grid(v.nodes(0, r.columns), v.nodes(1, r.rows))
	r.pixels = make([]int, 0, grid.Len())
	if v.outline == nil {
		for i := range grid.Len() {
			r.pixels = append(r.pixels, i)
		}
		r.at = grid
		return r
	}
	rounding := v.rounding()                       // Atlas.Contains allows more, which a stretched axis would show
	xs, ys := grid.Coord[0][:0], grid.Coord[1][:0] // the points that are kept overwrite those already read
	for i := range grid.Len() {
		if x, y := grid.XY(i); v.atlas.Within(mesh.Point{x, y}, rounding) {
			xs, ys = append(xs, x), append(ys, y)
			r.pixels = append(r.pixels, i)
		}
	}
	r.at = mesh.Scatter(xs, ys)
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
