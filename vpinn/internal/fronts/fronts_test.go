package fronts

import (
	"math"
	"testing"

	"github.com/hpvpinn/hpvpinn/mesh"
)

func TestGuidesFollowFrontsWithinTheirWidth(t *testing.T) {
	square := mesh.Rect(0, 1, 0, 1)
	for name, c := range map[string]struct {
		distance func(x mesh.Point) float64
		seed     Station
		length   float64 // of the front inside the square
	}{
		"line":   {func(x mesh.Point) float64 { return 0.8*x[0] - 0.6*x[1] - 0.1 }, Station{At: mesh.Point{0.5, 0.5}, Normal: mesh.Point{0.8, -0.6}}, 1.25},
		"arc":    {func(x mesh.Point) float64 { return x.Norm() - 0.7 }, Station{At: mesh.Point{0.42, 0.56}, Normal: mesh.Point{0.6, 0.8}}, 0.35 * math.Pi},
		"circle": {func(x mesh.Point) float64 { return x.Distance(mesh.Point{0.5, 0.5}) - 0.3 }, Station{At: mesh.Point{0.8, 0.5}, Normal: mesh.Point{1, 0}}, 0.6 * math.Pi},
	} {
		for _, width := range []float64{3e-3, 1e-5} {
			f := Field{
				At:       func(x mesh.Point) float64 { return math.Tanh(c.distance(x)/width) + 0.3*x[1] },
				Contains: func(x mesh.Point) bool { return square.Contains(x[:]...) }, Size: math.Sqrt2, Thickest: 0.03,
			}
			c.seed.Width = 2 * width
			front := f.Trace(c.seed)
			if !(math.Abs(front.Width()/width-1) < 0.1 && math.Abs(front.Length()/c.length-1) < 0.05) {
				t.Errorf("%s, %g wide: width %g, length %g", name, width, front.Width(), front.Length())
			}
			guide := f.Guide(front)
			for _, curve := range guide {
				for _, s := range []float64{-1, -0.4, 0.3, 1} {
					if x, _ := curve.At(s); !(math.Abs(c.distance(x)) < width) {
						t.Errorf("%s, %g wide: %v is %g from the front", name, width, x, c.distance(x))
					}
				}
			}
			if name != "circle" && (f.Contains(guide[0].From) || f.Contains(guide[len(guide)-1].To)) {
				t.Errorf("%s, %g wide: the guide ends inside", name, width)
			}
		}
	}
}

func TestAFrontEndsWhereItFades(t *testing.T) {
	const width = 1e-3
	f := Field{
		At:       func(x mesh.Point) float64 { return max(0.8-x[1], 0) * math.Tanh((x[0]-0.5)/width) },
		Contains: func(x mesh.Point) bool { return mesh.Rect(0, 1, 0, 1).Contains(x[:]...) }, Size: math.Sqrt2, Thickest: 0.03,
	}
	front := f.Trace(Station{At: mesh.Point{0.5, 0.3}, Normal: mesh.Point{1, 0}, Width: width})
	if end := front.Stations[len(front.Stations)-1].At; math.Abs(end[1]-0.75) > 0.01 || front.reaches != [2]bool{true, false} {
		t.Errorf("it ends at %v, and reaches the boundary: %v", end, front.reaches)
	}
	if !front.IsNear(Station{At: mesh.Point{0.502, 0.1}}) || front.IsNear(Station{At: mesh.Point{0.51, 0.1}}) {
		t.Error("it is near the wrong stations")
	}
	if none := f.Trace(Station{At: mesh.Point{0.5, 0.9}, Normal: mesh.Point{1, 0}, Width: width}); len(none.Stations) > 0 {
		t.Errorf("a constant has a front of %d stations", len(none.Stations))
	}
}

func TestOnlyALoopIsClosed(t *testing.T) {
	path := []Station{{At: mesh.Point{1, 0}}, {At: mesh.Point{1, 1}}, {At: mesh.Point{0, 1}}}
	line := []Station{{At: mesh.Point{1, 0}}, {At: mesh.Point{2, 0}}, {At: mesh.Point{3, 0}}}
	if !isClosed(Station{}, path) || isClosed(Station{}, line) || isClosed(Station{}, path[:2]) {
		t.Error("loops are told wrongly")
	}
	if !hasReturned(1, 20, 1) || hasReturned(1, 1, 1) || hasReturned(5, 20, 1) {
		t.Error("returns are told wrongly")
	}
}
