package figure

import (
	"math"
	"testing"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/recorder"

	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/vpinn"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/sampling"
)

// holedRun returns u = x on the rectangle [−2, 10] × [−2, 2] without the unit disc.
func holedRun(t *testing.T) *run {
	shape, err := mesh.NewShape(mesh.Rectangle(mesh.Rect(-2, 10, -2, 2)), mesh.Circle(mesh.Point{}, 1))
	if err != nil {
		t.Fatal(err)
	}
	problem := &vpinn.Problem{Shape: shape, Eps: 1, Exact: func(x, _ float64) float64 { return x }}
	res, err := vpinn.Solve(t.Context(), problem, &vpinn.Settings{Iters: 1})
	if err != nil {
		t.Fatal(err)
	}
	return &run{Result: res, exact: sampling.Exact(problem)}
}

func TestHeatMapHasTheTrueShape(t *testing.T) {
	v := views(newRegion(holedRun(t).Atlas), nil)[0]
	if aspect := float64(v.size.X / v.size.Y); math.Abs(aspect-3) > 1e-9 {
		t.Errorf("the panel's aspect is %g", aspect)
	}
	r := v.raster()
	if share, want := float64(len(r.pixels))/float64(r.columns*r.rows), 1-math.Pi/48; math.Abs(share-want) > 1e-3 {
		t.Errorf("%g of the pixels are painted, want %g", share, want)
	}
	for i := range r.pixels {
		if x, y := r.at.XY(i); math.Hypot(x, y) < 1-1e-9 {
			t.Fatalf("(%g, %g) in the hole is painted", x, y)
		}
	}
}

func TestOutlineFollowsCurves(t *testing.T) {
	const scale = 30 // points to the unit
	v, canvas, length := views(newRegion(holedRun(t).Atlas), nil)[0], new(recorder.Canvas), vg.Length(0)
	strokeEdges(draw.NewCanvas(canvas, 12*scale, 4*scale), v.axes[0], v.axes[1], outlineLine, v.outline)
	for _, action := range canvas.Actions {
		if stroke, ok := action.(*recorder.Stroke); ok {
			for i, step := range stroke.Path {
				if step.Type == vg.LineComp {
					length += norm(step.Pos.Sub(stroke.Path[i-1].Pos))
				}
			}
		}
	}
	if got, want := float64(length/scale), 32+2*math.Pi; math.Abs(got-want) > 0.01 {
		t.Errorf("the outline is %g long, want %g", got, want)
	}
}

func TestCutsStayInTheShape(t *testing.T) {
	r := holedRun(t)
	crossings := []vpinn.Crossing{
		{Kind: "boundary", At: mesh.Point{0, 1}, Normal: mesh.Point{0, 1}, Width: 1e-8},
		{Kind: "boundary", At: mesh.Point{10, 1}, Normal: mesh.Point{-1, 0}, Width: 1e-8},
		{Kind: "wake", At: mesh.Point{0.9, 1.2}, Normal: mesh.Point{-0.6, -0.8}, Width: 1e-4},
	}
	for _, crossing := range crossings {
		c := r.crossingCut(crossing)
		for side := range 2 {
			at, distances := c.points(r.Domain, side, c.width/100)
			if isEmpty := crossing.Kind == "boundary" && side == 0; isEmpty != (len(distances) == 0) || !isEmpty && c.reach[side] < 0.2 {
				t.Errorf("%s: side %d has %d points and the length %g", c.title, side, len(distances), c.reach[side])
			}
			for i, distance := range distances {
				x, y := at.XY(i)
				if p := (mesh.Point{x, y}); !r.Atlas.Contains(p) || math.Abs(p.Distance(c.at)/distance-1) > 1e-3 {
					t.Fatalf("%s: %v is outside, or not at the distance %g", c.title, p, distance)
				}
			}
		}
	}
	if walls := r.flatWalls(crossings); len(walls) != 1 || walls[0] != (vpinn.Layer{At: 10, Width: 1e-8}) {
		t.Errorf("the axes are stretched into %v, want the right wall alone", walls)
	}
	r.Crossings = func() []vpinn.Crossing { return crossings[2:] }
	names := ""
	for _, plan := range r.plans() {
		names += " " + plan.name
	}
	if names != " solution error layer-1 history mesh" {
		t.Errorf("the pictures are%s", names)
	}
}
