package figure

import (
	"image"
	"image/color"
	"math"
	"sync"

	"gonum.org/v1/plot/palette/moreland"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Both palettes rise evenly in lightness, so they survive printing in grey. They
// pass through colours of van der Walt and Smith's viridis and magma.
var (
	viridis = newPalette(0x440154, 0x472d7b, 0x3b528b, 0x2c728e, 0x21918c, 0x28ae80, 0x5ec962, 0xaddc30, 0xfde725)
	magma   = newPalette(0x000004, 0x1d1147, 0x51127c, 0x832681, 0xb73779, 0xe75263, 0xfc8961, 0xfec488, 0xfcfdbf)
)

// newPalette returns a function that makes, once, 256 colours that pass through the stops.
func newPalette(stops ...uint32) func() []color.RGBA {
	return sync.OnceValue(func() []color.RGBA {
		var controls []color.Color
		for _, stop := range stops {
			controls = append(controls, rgb(stop))
		}
		ramp, err := moreland.NewLuminance(controls)
		if err != nil {
			panic(err) // the stops do not rise in lightness
		}
		ramp.SetMax(1)
		var table []color.RGBA
		for _, c := range ramp.Palette(256).Colors() {
			table = append(table, color.RGBAModel.Convert(c).(color.RGBA))
		}
		return table
	})
}

var notANumber = rgb(0xbbbbbb)

func rgb(hex uint32) color.RGBA {
	return color.RGBA{R: uint8(hex >> 16), G: uint8(hex >> 8), B: uint8(hex), A: 255}
}

// colourScale maps values to colours.
type colourScale struct {
	axis
	palette []color.RGBA
	// openBelow says that some values lie below the scale, which a pointed end shows.
	openBelow bool
}

// colour returns that of a value. One beyond the scale takes the colour of its end,
// and one that is not a number is grey.
func (s *colourScale) colour(v float64) color.RGBA {
	at := s.place(v)
	if math.IsNaN(at) {
		return notANumber
	}
	return s.palette[int(min(max(at, 0), 1)*float64(len(s.palette)-1)+0.5)]
}

func (s *colourScale) drawBar(c draw.Canvas) {
	// Viewers that smooth an image fade one that is a single pixel wide.
	const width = 16
	img := image.NewRGBA(image.Rect(0, 0, width, len(s.palette)))
	for i, colour := range s.palette {
		for x := range width {
			img.SetRGBA(x, len(s.palette)-1-i, colour)
		}
	}
	c.DrawImage(c.Rectangle, img)
	outline := []vg.Point{c.Min, {X: c.Min.X, Y: c.Max.Y}, c.Max, {X: c.Max.X, Y: c.Min.Y}}
	if s.openBelow {
		outline = append(outline, vg.Point{X: c.Center().X, Y: c.Min.Y - barWidth})
		c.FillPolygon(s.palette[0], []vg.Point{outline[0], outline[3], outline[4]})
	}
	c.StrokeLines(frameLine, append(outline, c.Min))
	s.drawVertical(c, true)
}
