package figure

import (
	"image/color"
	"iter"
	"math"
	"regexp"

	xfont "golang.org/x/image/font"
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

const (
	fontSize   vg.Length = 10
	lineHeight vg.Length = 13
)

// Text is aligned by the share of its width that lies before its anchor.
const alignLeft, alignCentre, alignRight vg.Length = 0, 0.5, 1

// variable matches a lone letter other than the word "a". With a hyphen after it, the letter is part of a name.
var variable = regexp.MustCompile(`\b[b-zB-Z]\b-?|[α-ω]`)

// spans cuts a line of text into upright parts and variables, which are italic.
func spans(s string) iter.Seq2[string, font.Face] {
	upright := font.From(plot.DefaultFont, fontSize)
	italic := upright
	italic.Style = xfont.StyleItalic
	face := func(f font.Font) font.Face { return plot.DefaultTextHandler.Cache().Lookup(f, fontSize) }
	return func(yield func(string, font.Face) bool) {
		start := 0
		for _, at := range variable.FindAllStringIndex(s, -1) {
			if s[at[1]-1] == '-' {
				continue
			}
			if !yield(s[start:at[0]], face(upright)) || !yield(s[at[0]:at[1]], face(italic)) {
				return
			}
			start = at[1]
		}
		yield(s[start:], face(upright))
	}
}

func textWidth(s string) (width vg.Length) {
	for part, face := range spans(s) {
		width += face.Width(part)
	}
	return width
}

// write puts a line of text with the middle of its digits at the anchor's height.
func write(c draw.Canvas, s string, at vg.Point, align vg.Length) {
	writeIn(c, color.Black, s, at, align)
}

// writeIn is write in a colour.
func writeIn(c draw.Canvas, colour color.Color, s string, at vg.Point, align vg.Length) {
	at = at.Sub(vg.Point{X: align * textWidth(s), Y: fontSize / 3})
	c.SetColor(colour)
	for part, face := range spans(s) {
		if part != "" {
			c.FillString(face, at, part)
		}
		at.X += face.Width(part)
	}
}

// writeUpward centres text on a point, turned to read upward.
func writeUpward(c draw.Canvas, s string, at vg.Point) {
	c.Push()
	defer c.Pop()
	c.Translate(at)
	c.Rotate(math.Pi / 2)
	write(c, s, vg.Point{}, alignCentre)
}
