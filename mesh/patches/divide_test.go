package patches

import (
	"flag"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/quad"
)

var draws = flag.Int("draws", 50, "the number of random shapes")

var nodes, weights = quad.Gauss(26).Nodes, quad.Gauss(26).Weights

// measure returns a curve's length, and the area that it sweeps about a point.
func measure(c mesh.Curve, origin point) (length, area float64) {
	const panels = 8
	for k := range panels {
		for i, t := range nodes {
			x, tangent := c.At(sample(k, panels) + (1+t)/panels)
			length += weights[i] / panels * tangent.Norm()
			area += weights[i] / panels * x.Minus(origin).Cross(tangent) / 2
		}
	}
	return length, area
}

// check tests an atlas against its shape, and returns how many guides it follows wholly.
func check(t *testing.T, shape *mesh.Shape, marks []point, guides []mesh.Guide, atlas *mesh.Atlas) (followed int) {
	t.Helper()
	size := atlas.Bounds.Diameter()
	reach := size + shape.Loops[0][0].From.Norm() // rounding is relative to this
	area, lengths := 0.0, make([]float64, len(shape.Names))
	for _, edge := range slices.Concat(shape.Loops...) {
		l, a := measure(edge.Curve, shape.Loops[0][0].From)
		area, lengths[edge.Boundary] = area+a, lengths[edge.Boundary]+l
		marks = append(slices.Clip(marks), edge.From)
	}
	for _, x := range marks {
		if !slices.ContainsFunc(atlas.Layout.Vertices, func(y point) bool { return x.Minus(y).Norm() <= 1e-9*size }) {
			t.Errorf("no vertex at %v", x)
		}
	}
	random := rand.New(rand.NewPCG(1, 2))
	place := func() float64 { return []float64{2*random.Float64() - 1, 1 - 1e-9, -1 + 1e-9}[random.IntN(3)] }
	sides, folds, lost := new(graph), 0, 0
	for _, patch := range atlas.Patches {
		c := patch.Map.(*mesh.Coons)
		x, w := []float64{0}, []float64{2} // exact for a bilinear map
		for side, curve := range c {
			if len(curve.Bend) > 0 {
				x, w = nodes, weights
			}
			sides.arcs = append(sides.arcs, &arc{Curve: curve, bounds: boundsOf(curve, 0)})
			if link := patch.Links[side]; link.Patch < 0 {
				l, _ := measure(curve, point{})
				lengths[link.Boundary] -= l
			}
		}
		for i, s := range x {
			for j, u := range x {
				_, d := c.At(point{s, u})
				area -= w[i] * w[j] * d.Det()
				if d.Det() <= 0 {
					folds++
				}
			}
		}
		for i := 0; i < 4 && patch.Index%(1+len(atlas.Patches)/1000) == 0; i++ {
			x, _ := c.At(point{place(), place()})
			found, s, _ := atlas.Find(x)
			if y, _ := found.Map.At(s); x.Distance(y) > 1e-13*reach {
				lost++
				if lost == 1 {
					t.Errorf("Find misses a point of patch %d by %.2g", patch.Index, x.Distance(y)/reach)
				}
			}
		}
	}
	if folds > 0 || math.Abs(area) > 1e-12*size*reach || max(slices.Max(lengths), -slices.Min(lengths)) > 1e-11*reach {
		t.Errorf("%d folds; the area is off by %.2g and the lengths by %.2g, at size %.2g", folds, area, lengths, size)
	}
	domain, _ := newGraph(shape, nil)
	for _, guide := range guides {
		worst := 0.0
		for _, c := range guide {
			for range 8 {
				if x := pointAt(c, 2*random.Float64()-1); domain.contains(x) {
					_, _, distance := sides.nearestArc(x, 1e-8*size)
					worst = max(worst, distance)
				}
			}
		}
		if worst <= 1e-14*reach {
			followed++
		}
	}
	return followed
}

type target struct {
	name   string
	shape  *mesh.Shape
	guides []mesh.Guide
	most   int
}

func targets() []target {
	unit, disc := shapeOf(rectangle(0, 1, 0, 1)), circle(point{}, 1, 0, 1)
	wakes := []mesh.Guide{line(point{0, 1}, point{9, 1}), line(point{0, -1}, point{9, -1})}
	quarter := func(r float64) mesh.Guide { return circle(point{}, r, 0, 1)[:1] }
	random := rand.New(rand.NewPCG(3, 4))
	var teeth []point
	for i := range 2000 {
		teeth = append(teeth, point{float64(i) / 2000, 1e-4 * float64(i%2)})
	}
	return []target{
		{"square", unit, nil, 1},
		{"hemker", shapeOf(rectangle(-3, 9, -3, 3), circle(point{}, 1, 0, -1)), wakes, 60},
		{"across", unit, []mesh.Guide{line(point{0, 0.2}, point{1, 0.7})}, 2},
		{"skew", unit, []mesh.Guide{line(point{0, 0.7}, point{0.4, 0})}, 12},
		{"disc", shapeOf(disc), nil, 16},
		{"annulus", shapeOf(disc, circle(point{}, 0.4, 0, -1)), nil, 4},
		{"turned annulus", shapeOf(disc, circle(point{}, 0.4, 0.5, -1)), nil, 16},
		{"l-shape", shapeOf(polygon(point{-1, -1}, point{0, -1}, point{0, 0}, point{1, 0}, point{1, 1}, point{-1, 1})), nil, 6},
		{"rotating", unit, []mesh.Guide{quarter(0.35), quarter(0.65)}, 20},
		{"close arcs", unit, []mesh.Guide{quarter(0.5), quarter(0.50001)}, 20},
		{"small disc", unit, []mesh.Guide{circle(point{0.3, 0.6}, 1e-6, 0, 1)}, 70},
		{"small box", unit, []mesh.Guide{square(point{0.3, 0.6}, 1e-6, 0.3, 1)}, 60},
		{"disc with wakes", shapeOf(rectangle(-3, 9, -3, 3)), append([]mesh.Guide{disc}, wakes...), 80},
		{"2000-gon", shapeOf(star(2000, func(float64) float64 { return 1 })), nil, 6000},
		{"2000 with lobes", shapeOf(star(2000, func(phi float64) float64 { return 1 + 0.3*math.Sin(5*phi) })), nil, 6000},
		{"2000 ragged", shapeOf(star(2000, func(float64) float64 { return 1 + 0.3*random.Float64() })), nil, 12000},
		{"2000 under a lid", shapeOf(polygon(append(teeth, point{1, 0.01}, point{0, 0.01})...)), nil, 12000},
	}
}

func TestTargets(t *testing.T) {
	for _, c := range targets() {
		t.Run(c.name, func(t *testing.T) {
			start := time.Now()
			atlas, err := Divide(c.shape, nil, c.guides)
			if err != nil {
				t.Fatal(err)
			}
			t.Logf("%d patches in %v", len(atlas.Patches), time.Since(start))
			if followed := check(t, c.shape, nil, c.guides, atlas); followed < len(c.guides) || len(atlas.Patches) > c.most {
				t.Errorf("%d patches follow %d guides, want at most %d to follow %d", len(atlas.Patches), followed, c.most, len(c.guides))
			}
		})
	}
}

func TestRandomShapes(t *testing.T) {
	var given, followed, patches int
	var slowest time.Duration
	for seed := range *draws {
		shape, marks, guides := draw(seed)
		start := time.Now()
		atlas, err := Divide(shape, marks, guides)
		if err != nil {
			t.Errorf("seed %d: %v", seed, err)
			continue
		}
		slowest, patches = max(slowest, time.Since(start)), patches+len(atlas.Patches)
		t.Run(strconv.Itoa(seed), func(t *testing.T) {
			given, followed = given+len(guides), followed+check(t, shape, marks, guides, atlas)
		})
	}
	t.Logf("%d of %d guides followed; %d patches a shape; the slowest took %v", followed, given, patches / *draws, slowest)
	// One kind of guide in 16 lies within 1e-6 of another curve, and others are snapped to one.
	if followed < given*85/100 {
		t.Error("too few guides are followed")
	}
}

func TestDeterministic(t *testing.T) {
	for seed := range 10 {
		a, _ := Divide(draw(seed))
		b, _ := Divide(draw(seed))
		if !reflect.DeepEqual(a.Layout, b.Layout) {
			t.Errorf("seed %d gives two layouts", seed)
		}
	}
}

func TestOnlyTheGuideThatFailsIsLeftOut(t *testing.T) {
	shape := shapeOf(circle(point{}, 1, 0, 1))
	grazing := circle(point{3e-9, 0}, 1, 0.2, 1)
	guides := []mesh.Guide{grazing, line(point{0, math.NaN()}, point{}), {}, line(point{}, point{}), line(point{-2, 0.1}, point{2, 0.3})}
	atlas, err := Divide(shape, []point{{math.NaN(), 0}}, guides)
	if err != nil {
		t.Fatal(err)
	}
	if check(t, shape, nil, guides[4:], atlas) != 1 {
		t.Error("the last guide is not followed")
	}
}

func TestBadShapes(t *testing.T) {
	for name, shape := range map[string]*mesh.Shape{
		"empty":        shapeOf(),
		"not finite":   shapeOf(rectangle(0, math.Inf(1), 0, 1)),
		"clockwise":    shapeOf(rectangle(1, 0, 0, 1)),
		"flat":         shapeOf(polygon(point{}, point{1, 0})),
		"bow tie":      shapeOf(polygon(point{}, point{1, 1}, point{1, 0}, point{0, 1})),
		"hole crosses": shapeOf(circle(point{}, 1, 0, 1), circle(point{0.8, 0.1}, 0.5, 0, -1)),
	} {
		if _, err := Divide(shape, nil, []mesh.Guide{line(point{}, point{1, 0.5})}); err == nil {
			t.Errorf("%s: no error", name)
		}
	}
}
