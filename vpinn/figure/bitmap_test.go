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

func TestPNGKeepsEveryPixelAndRecordsItsResolution(t *testing.T) {
	img := speckled(64, 9)
	file, err := encodePNG(img)
	if err != nil {
		t.Fatal(err)
	}
	if got, err := png.Decode(bytes.NewReader(file)); err != nil || !bytes.Equal(got.(*image.RGBA).Pix, img.Pix) {
		t.Errorf("the image came back changed, or with %v", err)
	}
	// 0x2e23 pixels to the metre are 300 to the inch.
	if header, _, _ := bytes.Cut(file, []byte("IDAT")); !bytes.Contains(header, []byte("pHYs\x00\x00\x2e\x23\x00\x00\x2e\x23\x01")) {
		t.Errorf("the header is %q", header)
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
