package figure

import (
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// levels returns the values of a colour scale's contour lines: those of its labels and, if they are few, those halfway.
// None lies near an end, where a plateau would give lines of noise.
func (s *colourScale) levels(height vg.Length, isLog bool) (levels []float64) {
	const fewest, margin = 6, 0.01
	for _, tick := range s.verticalMarks(height) {
		if !tick.IsMinor() {
			levels = append(levels, tick.Value)
		}
	}
	if slices.Sort(levels); len(levels) > 1 && len(levels) <= fewest && !isLog {
		half := (levels[1] - levels[0]) / 2
		for _, level := range slices.Clone(levels) {
			levels = append(levels, level+half)
		}
		levels = append(levels, levels[0]-half)
	}
	return slices.DeleteFunc(levels, func(v float64) bool { return !(margin < s.place(v) && s.place(v) < 1-margin) })
}

// lineStyle returns that of a level's contour, which is light on a dark colour and dark on a light one.
func (s *colourScale) lineStyle(level float64) draw.LineStyle {
	if s.place(level) < 0.55 {
		return draw.LineStyle{Color: color.NRGBA{255, 255, 255, 170}, Width: 0.4}
	}
	return draw.LineStyle{Color: color.NRGBA{0, 0, 0, 150}, Width: 0.4}
}

// drawContours draws the level lines of a raster's values. They are interpolated on the colour scale.
func (r raster) drawContours(c draw.Canvas, values []float64, scale *colourScale, levels []float64) {
	grid := slices.Repeat([]float64{math.NaN()}, r.columns*r.rows)
	for i, pixel := range r.pixels {
		grid[pixel] = scale.place(values[i])
	}
	for _, level := range levels {
		var path vg.Path
		r.march(grid, scale.place(level), func(from, to [2]float64) {
			path.Move(vg.Point{X: c.X(from[0]), Y: c.Y(from[1])})
			path.Line(vg.Point{X: c.X(to[0]), Y: c.Y(to[1])})
		})
		if len(path) > 0 {
			c.SetLineStyle(scale.lineStyle(level))
			c.Stroke(path)
		}
	}
}

// march visits the segments of a level line by marching squares, with their ends as shares of the panel.
// The squares have the centres of the pixels as their corners.
func (r raster) march(grid []float64, level float64, visit func(from, to [2]float64)) {
	corners := [4][2]int{{0, 0}, {1, 0}, {1, 1}, {0, 1}}
	for column := range r.columns - 1 {
		left, right := grid[column*r.rows:][:r.rows], grid[(column+1)*r.rows:][:r.rows]
		for row := range r.rows - 1 {
			if below := left[row] < level; below == (right[row] < level) && below == (left[row+1] < level) && below == (right[row+1] < level) {
				continue
			}
			at := column*r.rows + row
			heights := [4]float64{grid[at] - level, grid[at+r.rows] - level, grid[at+r.rows+1] - level, grid[at+1] - level}
			if slices.ContainsFunc(heights[:], math.IsNaN) {
				continue
			}
			var crossings [][2]float64
			for i, h := range heights {
				if next := (i + 1) % 4; (h < 0) != (heights[next] < 0) {
					share := h / (h - heights[next])
					along := func(k int) float64 {
						return 0.5 + float64(corners[i][k]) + share*float64(corners[next][k]-corners[i][k])
					}
					crossings = append(crossings, [2]float64{(float64(column) + along(0)) / float64(r.columns), (float64(row) + along(1)) / float64(r.rows)})
				}
			}
			for pair := range slices.Chunk(crossings, 2) {
				visit(pair[0], pair[1])
			}
		}
	}
}
