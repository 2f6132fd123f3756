package vpinn_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/vpinn"
)

func TestEachLayerIsCrossedOnce(t *testing.T) {
	const square = "domain: {x: [0, 1], y: [0, 1]}\n"
	for name, test := range map[string]struct {
		text, want string // the kinds of the Layers, and then of the Crossings
		// level is zero on the layers that are crossed, and has a unit gradient.
		level vpinn.Func
	}{
		"smooth": {"domain: {circle: {centre: [0, 0], radius: 1}}\neps: 1\nf: 1\nboundary: {all: 0}", "/", nil},
		"box":    {square + "eps: 1e-6\nb: [1, 0]\nboundary: {left: 0, right: 1, all: {neumann: 0}}", "outflow /", nil},
		"strip":  {square + "eps: 1\nexact: tanh((x - 0.3)/0.01)", "data /", nil},
		"ring": {
			square + "eps: 1\nexact: atan(200*(1/16 - (x - 0.5)^2 - (y - 0.5)^2))", "/ data",
			func(x, y float64) float64 { return math.Hypot(x-0.5, y-0.5) - 0.25 },
		},
		"disc": {
			"domain: {circle: {centre: [0, 0], radius: 1}}\neps: 1e-8\nc: 1\nf: 1\nboundary: {all: 0}", "/ boundary",
			func(x, y float64) float64 { return math.Hypot(x, y) - 1 },
		},
		"two walls of one name": {
			"domain: {polygon: [[0, 0], [2, 0], [2, 2], [1, 2], [0, 1]]}\neps: 1e-4\nb: [1, -1]\nexact: (1 - exp((x - 2)/eps))*(1 - exp(-y/eps))", "/ boundary boundary",
			func(x, y float64) float64 { return min(2-x, y) },
		},
		"wakes near walls without a layer": {
			"domain: {x: [-3, 9], y: [-3, 3], holes: [{circle: {centre: [0, 0], radius: 1}, name: hot}]}\neps: 1e-2\nb: [1, 0]\nboundary: {left: 0, hot: 1, all: {neumann: 0}}", "/ boundary",
			func(x, y float64) float64 { return math.Hypot(x, y) - 1 },
		},
		"wake": {
			square + "eps: 1e-7\nb: [-y, x]\nboundary: {bottom: 'where(x < 0.5, 1, 0)', right: 0, all: {neumann: 0}}", "/ wake",
			func(x, y float64) float64 { return math.Hypot(x, y) - 0.5 },
		},
	} {
		t.Run(name, func(t *testing.T) {
			res, err := vpinn.Solve(t.Context(), parse(t, test.text), &vpinn.Settings{Tol: 1e-4})
			if err != nil {
				t.Fatal(err)
			}
			var layers, crossings []string
			for _, l := range res.Layers {
				layers = append(layers, l.Kind)
				if name == "strip" && math.Abs(l.At-0.3) > 0.002 {
					t.Errorf("%+v is not in the middle of the front", l)
				}
			}
			for _, c := range res.Crossings() {
				crossings = append(crossings, c.Kind)
				if test.level == nil {
					continue
				}
				ahead := c.At.Plus(c.Normal.Times(1e-3))
				level := func(p mesh.Point) float64 { return test.level(p[0], p[1]) }
				if slope := math.Abs(level(ahead)-level(c.At)) / 1e-3; math.Abs(level(c.At)) > c.Width || math.Abs(slope-1) > 1e-2 || !res.Patches().Contains(ahead) {
					t.Errorf("%+v is off the layer, or not across it into the domain", c)
				}
			}
			if got := strings.Join(slices.Concat(layers, []string{"/"}, crossings), " "); got != test.want {
				t.Errorf("got %q, want %q", got, test.want)
			}
		})
	}
}
