package figure

import (
	"encoding/binary"
	"image"
	"io"
	"math"
	"slices"
	"sync"

	"git.sr.ht/~sbinet/gg"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/vgimg"
)

const dpi = 300

func dots(l vg.Length) int { return int(math.Round(l.Dots(dpi))) }

// bitmap is the canvas of a PNG. It starts white, and must not be used after it is written.
type bitmap struct {
	*vgimg.Canvas
	img *image.RGBA
}

// freeImages keeps the pixels of written bitmaps for later ones, since fresh memory costs more than the drawing.
var freeImages = sync.Pool{New: func() any { return new(image.RGBA) }}

func newBitmap(size vg.Point) bitmap {
	width, height := dots(size.X), dots(size.Y)
	img := freeImages.Get().(*image.RGBA)
	pixels := slices.Grow(img.Pix[:0], 4*width*height)[:4*width*height]
	*img = image.RGBA{Pix: pixels, Stride: 4 * width, Rect: image.Rect(0, 0, width, height)}
	context := gg.NewContextForRGBA(img) // vgimg would draw on a copy
	context.SetLineCapButt()
	context.InvertY()
	return bitmap{vgimg.NewWith(vgimg.UseImageWithContext(img, context), vgimg.UseDPI(dpi)), img}
}

func (b bitmap) WriteTo(w io.Writer) (int64, error) {
	defer freeImages.Put(b.img)
	file, err := encodePNG(b.img)
	if err != nil {
		return 0, err
	}
	n, err := w.Write(file)
	return int64(n), err
}

// DrawImage takes an *image.RGBA, and a rectangle within the canvas.
func (b bitmap) DrawImage(r vg.Rectangle, src image.Image) {
	height := b.img.Rect.Dy()
	target := image.Rect(dots(r.Min.X), height-dots(r.Max.Y), dots(r.Max.X), height-dots(r.Min.Y))
	stretch(b.img.SubImage(target).(*image.RGBA), src.(*image.RGBA))
}

// stretch fills dst with src, interpolated along the rows and then between them.
// It is ten times as fast as x/image/draw, which does both for every pixel in floating point.
func stretch(dst, src *image.RGBA) {
	from, to := src.Rect.Size(), dst.Rect.Size()
	columns := taps(from.X, to.X)
	var lines [2][]uint64  // the latest even and odd row of src, stretched
	held := [2]int{-1, -1} // the numbers of those rows
	line := func(y int) []uint64 {
		k := y % 2
		if held[k] != y {
			held[k] = y
			lines[k] = lines[k][:0]
			row := src.Pix[y*src.Stride:]
			for _, t := range columns {
				lines[k] = append(lines[k], t.mix(unpack(row[4*t.low:]), unpack(row[4*t.high:])))
			}
		}
		return lines[k]
	}
	for y, t := range taps(from.Y, to.Y) {
		row := dst.Pix[y*dst.Stride:]
		low, high := line(t.low), line(t.high)
		for x := range low {
			lanes := t.mix(low[x], high[x])
			binary.LittleEndian.PutUint32(row[4*x:], uint32(lanes|lanes>>24))
		}
	}
}

// tap is a place between two pixels, with the weight of the second in 256ths.
type tap struct {
	low, high int
	weight    uint64
}

// taps returns the centres of the pixels of a stretched line, among those of the original.
func taps(from, to int) []tap {
	all := make([]tap, to)
	for i := range all {
		whole, part := math.Modf(max((float64(i)+0.5)*float64(from)/float64(to)-0.5, 0))
		all[i] = tap{int(whole), min(int(whole)+1, from-1), uint64(256*part + 0.5)}
	}
	return all
}

// The four channels of a pixel lie in the low bytes of 16-bit lanes, so that one product scales them all.
const (
	laneOnes  = 0x0001_0001_0001_0001
	laneBytes = 0xff * laneOnes
)

func unpack(pixel []byte) uint64 {
	v := uint64(binary.LittleEndian.Uint32(pixel))
	return (v | v<<24) & laneBytes
}

// mix returns the rounded weighted mean of two unpacked pixels.
func (t tap) mix(low, high uint64) uint64 {
	return (low*(256-t.weight) + high*t.weight + 128*laneOnes) >> 8 & laneBytes
}
