package figure

import (
	"image"
	"io"
	"strings"

	"golang.org/x/image/font/sfnt"
	"golang.org/x/image/math/fixed"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/vgpdf"
	"gonum.org/v1/plot/vg/vgsvg"

	"github.com/hpvpinn/hpvpinn/internal/spelling"
)

// Formats returns the file extensions that can be drawn. The first is the default.
func Formats() []string { return []string{"png", "svg", "pdf"} }

func newCanvas(format string, size vg.Point) (vg.CanvasWriterTo, error) {
	switch format {
	case "png":
		return outlined{newBitmap(size)}, nil
	case "svg":
		return outlined{svgCanvas{vgsvg.New(size.X, size.Y)}}, nil
	case "pdf":
		return outlined{pdfCanvas{vgpdf.New(size.X, size.Y)}}, nil
	}
	return nil, spelling.Unknown("picture format", format, Formats())
}

// svgCanvas makes images fill their rectangle, and corrects their media type.
type svgCanvas struct{ *vgsvg.Canvas }

func (c svgCanvas) WriteTo(w io.Writer) (int64, error) {
	var out strings.Builder
	if _, err := c.Canvas.WriteTo(&out); err != nil {
		return 0, err
	}
	const written, right = `xlink:href="data:image/jpg;`, `preserveAspectRatio="none" xlink:href="data:image/png;`
	n, err := io.WriteString(w, strings.ReplaceAll(out.String(), written, right))
	return int64(n), err
}

// pdfCanvas turns images the right way up, which vgpdf does not.
type pdfCanvas struct{ *vgpdf.Canvas }

func (c pdfCanvas) DrawImage(r vg.Rectangle, img image.Image) {
	c.Push()
	defer c.Pop()
	c.Translate(vg.Point{Y: r.Min.Y + r.Max.Y})
	c.Scale(1, -1)
	c.Canvas.DrawImage(r, img)
}

// outlined draws text as paths, because the fonts of vgpdf have no Greek and no
// minus sign, an SVG viewer that lacks our font sets words over each other, and vgimg resamples every glyph.
type outlined struct{ vg.CanvasWriterTo }

func (c outlined) FillString(face font.Face, at vg.Point, s string) {
	em := fixed.I(int(face.Face.UnitsPerEm()))
	scale := face.Font.Size / vg.Length(em)
	var buffer sfnt.Buffer
	for i, r := range s {
		// A character that the font lacks has index 0, which is drawn as a box.
		index, _ := face.Face.GlyphIndex(&buffer, r)
		segments, _ := face.Face.LoadGlyph(&buffer, index, em, nil)
		origin := vg.Point{X: at.X + face.Width(s[:i]), Y: at.Y}
		var path vg.Path
		var pen vg.Point
		for _, segment := range segments {
			var p [3]vg.Point
			for j, arg := range segment.Args {
				p[j] = origin.Add(vg.Point{X: scale * vg.Length(arg.X), Y: -scale * vg.Length(arg.Y)})
			}
			switch segment.Op {
			case sfnt.SegmentOpMoveTo:
				path.Move(p[0])
				pen = p[0]
			case sfnt.SegmentOpLineTo:
				path.Line(p[0])
				pen = p[0]
			case sfnt.SegmentOpQuadTo: // TrueType has only these curves, and PDF only cubic ones
				control := p[0].Scale(2)
				path.CubeTo(pen.Add(control).Scale(1.0/3), p[1].Add(control).Scale(1.0/3), p[1])
				pen = p[1]
			}
		}
		if len(path) > 0 {
			c.Fill(path)
		}
	}
}
