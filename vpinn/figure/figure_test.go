package figure

import (
	"bytes"
	"compress/zlib"
	"encoding/xml"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"io"
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"gonum.org/v1/plot/vg"

	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/vpinn"
)

func labels(a axis, length vg.Length) string {
	var out []string
	for _, t := range a.horizontalMarks(length) {
		if !t.IsMinor() {
			out = append(out, t.Label)
		}
	}
	return strings.Join(out, " ")
}

func TestTicks(t *testing.T) {
	unit := mesh.Interval{Max: 1}
	for want, a := range map[string]axis{
		"0 0.2 0.4 0.6 0.8 1.0":       linearAxis("", 0, 1),
		"−1.0 −0.5 0 0.5 1.0":         linearAxis("", -1, 1),
		"0 5e-9 1e-8 1.5e-8 2e-8":     linearAxis("", 0, 2e-8),
		"1000.000 1000.005 1000.010":  linearAxis("", 1000, 1000.014),
		"1e-10 1e-8 1e-6 1e-4 1e-2 1": logAxis("", 1e-10, 1),
		"10 20 50 100":                logAxis("", 8, 120),
		"1e-200 1 1e200":              logAxis("", 1e-290, 1e290),
		"1 2 3":                       linearAxis("", 0.9, 3.1).wholeTicks(),
		"270 280 290 300 310 320 330": valueAxis("", false, 0, []float64{300, 300 + 1e-12}),
		"−1.0 −0.5 0 0.5 1.0 ":        valueAxis("", false, 0, []float64{0, 0}),
		"0 1 1−1e-6 1−1e-3 0.9 0.5":   stretchedAxis("", unit, []vpinn.Layer{{At: 1, Width: 5e-9}}),
	} {
		if got := labels(a, panelSide); got != strings.TrimSpace(want) {
			t.Errorf("got ticks %q, want %q", got, want)
		}
	}
}

func TestStretchedTicksAreRound(t *testing.T) {
	a := stretchedAxis("", mesh.Interval{Min: 80, Max: 99.99}, []vpinn.Layer{{At: 90.0123, Width: 0.09}})
	if got, want := labels(a, 10*panelSide), "80 99.99 90 89.9 90.1 89 91"; got != want {
		t.Errorf("got ticks %q, want %q", got, want)
	}
}

func TestPalettesRiseInLightness(t *testing.T) {
	for _, palette := range [][]color.RGBA{viridis(), magma()} {
		grey := func(i int) uint8 { return color.GrayModel.Convert(palette[i]).(color.Gray).Y }
		for i := 16; i < len(palette); i += 16 {
			if grey(i) <= grey(i-16) {
				t.Errorf("colour %d is no lighter than colour %d", i, i-16)
			}
		}
	}
}

// checkFormat fails unless the data is a whole file of the format.
func checkFormat(t *testing.T, name string, data []byte) {
	t.Helper()
	var err error
	switch filepath.Ext(name) {
	case ".png":
		_, err = png.Decode(bytes.NewReader(data))
	case ".svg":
		err = xml.Unmarshal(data, new(struct{}))
		if bytes.Contains(data, []byte("NaN,")) || bytes.Contains(data, []byte("Inf,")) {
			t.Errorf("%s has a coordinate that is not finite", name)
		}
	case ".pdf":
		if !bytes.HasPrefix(data, []byte("%PDF")) || !bytes.Contains(data, []byte("%%EOF")) {
			t.Errorf("%s is not a PDF", name)
		}
	}
	if err != nil {
		t.Errorf("%s: %v", name, err)
	}
}

func TestChartsOfAwkwardData(t *testing.T) {
	var many []Series
	for i := range 40 {
		many = append(many, Series{Label: fmt.Sprint("mlp:tanh <&> ", i), X: []float64{1, 2}, Y: []float64{1, float64(i)}})
	}
	nan, inf := math.NaN(), math.Inf(1)
	for name, series := range map[string][]Series{
		"empty":     nil,
		"no points": {{Label: "none"}},
		"one point": {{X: []float64{3}, Y: []float64{1e-8}, Line: true}},
		"zeros":     {{X: []float64{0, 1}, Y: []float64{0, 0}}},
		"extremes":  {{X: []float64{1, 2, 3, 4, 5, 6}, Y: []float64{nan, inf, math.MaxFloat64, 5e-324, 1e299, 1e-299}}},
		"ranges":    {{X: []float64{1, 2}, Y: []float64{1, 2}, Low: []float64{-1, nan}, High: []float64{2, inf}}},
		"many":      many,
	} {
		for _, log := range []bool{false, true} {
			picture, err := Chart{Title: name, LogX: log, LogY: log, Series: series}.Picture(name, "svg")
			if err != nil {
				t.Fatal(err)
			}
			checkFormat(t, picture.Name, picture.Data)
		}
	}
}

func TestChartCountsWhatItCannotShow(t *testing.T) {
	chart := Chart{LogY: true, Series: []Series{{Label: "ridge", X: []float64{1, 2, 3}, Y: []float64{1, 0, 2}}}}
	if got := chart.page().legend[0].Label; got != "ridge (1 off the scale)" {
		t.Errorf("the legend says %q", got)
	}
}

func TestChartFormats(t *testing.T) {
	chart := Chart{XLabel: "ε", Series: []Series{{X: []float64{1, 2}, Y: []float64{-1, 1}}}}
	for _, format := range Formats() {
		picture, err := chart.Picture("chart", format)
		if err != nil {
			t.Fatal(err)
		}
		checkFormat(t, picture.Name, picture.Data)
	}
	if _, err := chart.Picture("chart", "gif"); err == nil || !strings.Contains(err.Error(), "png, svg, pdf") {
		t.Errorf("got %v, want an error with the choices", err)
	}
}

// corner is a heat map that is highest at the upper right and lowest at the lower left.
func corner(t *testing.T, format string) []byte {
	f := field{at: func(at mesh.Points) []float64 { return tabulate(func(x, y float64) float64 { return x + 2*y }, at) }}
	var out bytes.Buffer
	if err := f.page("", views(newRegion(mesh.BoxAtlas(mesh.Rect(0, 1, 0, 1))), nil)).render(&out, format); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

func TestHeatMapsAreUpright(t *testing.T) {
	img, err := png.Decode(bytes.NewReader(corner(t, "png")))
	if err != nil {
		t.Fatal(err)
	}
	size := img.Bounds().Size()
	last := uint8(0)
	for _, p := range []image.Point{{3, 7}, {7, 7}, {3, 2}, {7, 2}} { // in tenths, from the upper left
		grey := color.GrayModel.Convert(img.At(p.X*size.X/10, p.Y*size.Y/10)).(color.Gray).Y
		if grey <= last {
			t.Errorf("the PNG is not lighter at %v", p)
		}
		last = grey
	}

	if got := bytes.Count(corner(t, "svg"), []byte(`preserveAspectRatio="none" xlink:href="data:image/png;`)); got != 2 {
		t.Errorf("%d images of the SVG fill their frame, want the map and the bar", got)
	}

	// A PDF image is upright if the vertical scales in force multiply to more than zero.
	_, stream, _ := bytes.Cut(corner(t, "pdf"), []byte("stream\n"))
	reader, err := zlib.NewReader(bytes.NewReader(stream))
	if err != nil {
		t.Fatal(err)
	}
	text, _ := io.ReadAll(reader)
	words, scales, upright := strings.Fields(string(text)), []float64{1}, 0
	for i, word := range words {
		switch top := len(scales) - 1; word {
		case "q":
			scales = append(scales, scales[top])
		case "Q":
			scales = scales[:top]
		case "cm":
			scale, _ := strconv.ParseFloat(words[i-3], 64)
			scales[top] *= scale
		case "Do":
			if scales[top] > 0 {
				upright++
			}
		}
	}
	if upright != 2 {
		t.Errorf("%d images of the PDF are upright, want the map and the bar", upright)
	}
}

func TestStretchedViewEntersTheLayer(t *testing.T) {
	shown := views(newRegion(mesh.BoxAtlas(mesh.Rect(0, 1, 0, 1))), []vpinn.Layer{{Axis: 1, At: 1, Width: 1e-8}})
	nodes := shown[1].nodes(1, 400)
	inside := len(nodes) - slices.IndexFunc(nodes, func(y float64) bool { return y > 1-5e-8 })
	if inside < 20 || inside > 200 || !slices.IsSorted(nodes) {
		t.Errorf("%d of 400 pixels lie in the layer", inside)
	}
}
