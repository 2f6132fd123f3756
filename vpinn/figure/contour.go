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
	const (
		few    = 6    // labels
		margin = 0.01 // of the scale, at each end
	)
	for _, tick := range s.verticalMarks(height) {
		if !tick.IsMinor() {
			levels = append(levels, tick.Value)
		}
	}
	slices.Sort(levels)
	if len(levels) > 1 && len(levels) <= few && !isLog {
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
	const darkBelow = 0.55 // of the scale
	if s.place(level) < darkBelow {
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
	for column := range r.columns - 1 {
		left, right := grid[column*r.rows:][:r.rows], grid[(column+1)*r.rows:][:r.rows]
		for row := range r.rows - 1 {
			below := left[row] < level
			if below == (right[row] < level) && below == (left[row+1] < level) && below == (right[row+1] < level) {
				continue
			}
			heights := [4]float64{left[row] - level, right[row] - level, right[row+1] - level, left[row+1] - level}
			if slices.ContainsFunc(heights[:], math.IsNaN) { // outside the domain
				continue
			}
			inPanel := func(p [2]float64) [2]float64 {
				return [2]float64{(float64(column) + 0.5 + p[0]) / float64(r.columns), (float64(row) + 0.5 + p[1]) / float64(r.rows)}
			}
			for pair := range slices.Chunk(zerosOnSquare(heights), 2) {
				visit(inPanel(pair[0]), inPanel(pair[1]))
			}
		}
	}
}

// zerosOnSquare returns the points on the sides of the unit square at which a function changes its sign,
// given its values at the corners. Both are in anticlockwise order from (0, 0).
func zerosOnSquare(heights [4]float64) (zeros [][2]float64) {
	corners := [4][2]float64{{0, 0}, {1, 0}, {1, 1}, {0, 1}}
	for i, h := range heights {
		next := (i + 1) % 4
		if (h < 0) != (heights[next] < 0) {
			from, to := corners[i], corners[next]
			share := h / (h - heights[next])
			zeros = append(zeros, [2]float64{from[0] + share*(to[0]-from[0]), from[1] + share*(to[1]-from[1])})
		}
	}
	return zeros
}
