package figure

import (
	"bytes"
	"image"
	"image/png"
	"math/rand/v2"
	"slices"
	"testing"

	xdraw "golang.org/x/image/draw"
)

// speckled returns a white image with random colours in a third of its pixels, and none in its last rows.
func speckled(width, height int) *image.RGBA {
	img, random := image.NewRGBA(image.Rect(0, 0, width, height)), rand.New(rand.NewPCG(1, 2))
	xdraw.Draw(img, img.Rect, image.White, image.Point{}, xdraw.Src)
	for range width*height/3 + 1 {
		img.SetRGBA(random.IntN(width), random.IntN(max(height-3, 1)), rgb(random.Uint32()))
	}
	return img
}

func TestPNGKeepsEveryPixel(t *testing.T) {
	for _, img := range []*image.RGBA{speckled(1, 1), speckled(64, 9), speckled(101, 40)} {
		got, err := png.Decode(bytes.NewReader(encodePNG(img)))
		if err != nil || !bytes.Equal(got.(*image.RGBA).Pix, img.Pix) {
			t.Errorf("%v came back changed, or with %v", img.Rect, err)
		}
	}
}

func TestStretchIsBilinear(t *testing.T) {
	src := speckled(23, 17)
	for _, target := range []image.Rectangle{image.Rect(3, 5, 51, 40), image.Rect(0, 0, 9, 7)} {
		got, want := speckled(60, 50), speckled(60, 50)
		stretch(got.SubImage(target).(*image.RGBA), src)
		xdraw.ApproxBiLinear.Scale(want, target, src, src.Rect, xdraw.Src, nil)
		for i, v := range got.Pix {
			if max(v, want.Pix[i])-min(v, want.Pix[i]) > 2 {
				t.Fatalf("onto %v, byte %d is %d; want %d", target, i, v, want.Pix[i])
			}
		}
	}
}

func TestRankedAgreesWithSorting(t *testing.T) {
	random, values := rand.New(rand.NewPCG(1, 2)), make([]float64, 500)
	for i := range values {
		values[i] = float64(random.IntN(200))
	}
	for k, want := range slices.Sorted(slices.Values(values)) {
		if got := ranked(values, k); got != want {
			t.Fatalf("rank %d is %g; want %g", k, got, want)
		}
	}
}
