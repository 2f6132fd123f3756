package gmsh

import (
	"maps"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/integrate/quad"

	"github.com/hpvpinn/hpvpinn/mesh"
)

const meshes = "../../testdata/meshes/"

func parse(t *testing.T, data []byte) *mesh.Shape {
	t.Helper()
	shape, err := Parse(data)
	if err != nil {
		t.Fatal(err)
	}
	return shape
}

// area is exact for sides of order 3.
func area(s *mesh.Shape) (sum float64) {
	var x, w [4]float64
	quad.Legendre{}.FixedLocations(x[:], w[:], -1, 1)
	for _, patch := range s.Atlas.Patches {
		for i := range 16 {
			_, d := patch.Map.At(mesh.Point{x[i/4], x[i%4]})
			sum += w[i/4] * w[i%4] * d.Det()
		}
	}
	return sum
}

// sidesByName counts the sides of each boundary.
func sidesByName(s *mesh.Shape) map[string]int {
	counts := map[string]int{}
	for _, patch := range s.Atlas.Patches {
		for _, link := range patch.Links {
			if link.Boundary >= 0 {
				counts[s.Names[link.Boundary]]++
			}
		}
	}
	return counts
}

func TestFilesOfGmsh(t *testing.T) {
	type counts = map[string]int
	check := func(name string, want, within float64, sides, cells counts) {
		shape, err := Read(meshes + name)
		if err != nil {
			t.Fatal(err)
		}
		regions := counts{}
		for name, patches := range shape.Atlas.Layout.Regions {
			regions[name] = len(patches)
		}
		if math.Abs(area(shape)-want) > within || !maps.Equal(sidesByName(shape), sides) || !maps.Equal(regions, cells) {
			t.Errorf("%s: area %v, sides %v, regions %v", name, area(shape), sidesByName(shape), regions)
		}
	}
	check("annulus.msh", 0.75*math.Pi, 2e-5, counts{"inner": 8, "outer": 12}, counts{"ring": 20})
	for _, name := range []string{"mixed.msh", "mixed-2.2-binary.msh", "mixed-partitioned.msh"} {
		check(name, 2, 1e-13, counts{"": 4, "inlet": 2, "outlet": 2, "lower wall": 4}, counts{"copper": 14, "steel": 4})
	}
}

// house is a square under a clockwise roof, with sparse tags, an unused node and a point, at z = 5.
func house() *draft {
	d := &draft{
		nodes:    map[int][3]float64{7: {0, 0, 5}, 3: {1, 0, 5}, 2e9: {1, 1, 5}, 40: {0, 1, 5}, 5: {0.5, 2, 5}, 6: {9, 9, 9}},
		names:    []string{`1 1 "all walls"`, `1 2 "floor"`, `1 3 "ceiling"`, `1 4 "ground"`, `2 1 "house"`},
		elements: []element{{0, 15, []int{6}, nil}},
	}
	d.line(7, 3).in(1, 4, 2).line(2e9, 3).in(-1).line(40, 7).in(1).line(40, 2e9).in(3).line(5, 40).in(9).line(5, 6).in(8)
	return d.cell(3, 7, 3, 2e9, 40).in(1).cell(2, 40, 5, 2e9).in(1, 2)
}

func TestFormatsAndGroups(t *testing.T) {
	for _, f := range formats {
		data := string(house().write(f))
		variants := []string{data, "\ufeff$Comments\n$Nodes are below\n$EndComments\n" + data + "$NodeData\n1\n\"u\"\n$EndNodeData"}
		if f.order == nil {
			variants = append(variants, strings.ReplaceAll(data, "\n", " \r\n"))
		}
		for _, variant := range variants {
			s := parse(t, []byte(variant))
			if !slices.Equal(s.Names, []string{"", "all walls", "floor", "9"}) ||
				!maps.Equal(sidesByName(s), map[string]int{"": 1, "all walls": 2, "floor": 1, "9": 1}) ||
				!reflect.DeepEqual(s.Atlas.Layout.Regions, map[string][]int{"house": {0, 1}, "2": {1}}) || math.Abs(area(s)-1.5) > 1e-14 {
				t.Errorf("%v: names %q, sides %v, regions %v, area %v", f, s.Names, sidesByName(s), s.Atlas.Layout.Regions, area(s))
			}
			if l := s.Atlas.Layout; len(l.Vertices) != 5 || l.Vertices[l.Quads[1][2]] != (mesh.Point{0.5, 2}) || l.Quads[1][2] != l.Quads[1][3] {
				t.Errorf("%v: the tip is not opposite the shortest side: %v, %v", f, l.Vertices, l.Quads)
			}
		}
	}
}

// TestCurvedCells bends the second side of each type of cell, in both orientations.
func TestCurvedCells(t *testing.T) {
	for number, k := range kinds {
		if k.corners < 3 || k.order == 1 {
			continue
		}
		for _, mirror := range []float64{1, -1} {
			corners := []mesh.Point{{0, 0}, {1, 0}, {1, 2}, {0, 2}}[:k.corners]
			points, bent := slices.Clone(corners), []mesh.Point{}
			for j, from := range corners {
				for i := 1; i < k.order; i++ {
					u := float64(i) / float64(k.order)
					x := from.Plus(corners[(j+1)%k.corners].Minus(from).Times(u))
					if j == 1 { // of mean 1/12, and lopsided in order 3
						x[0] += u * (1 - u) * u
						bent = append(bent, mesh.Point{mirror * x[0], x[1]})
					}
					points = append(points, x)
				}
			}
			d, tags := plane(), []int{}
			for i, x := range append(points, make([]mesh.Point, k.nodes-len(points))...) {
				d.nodes[i+1], tags = [3]float64{mirror * x[0], x[1]}, append(tags, i+1)
			}
			s := parse(t, d.cell(number, tags...).write(formats[3]))
			if want := float64(k.corners-2) + 2.0/12; math.Abs(area(s)-want) > 1e-14 {
				t.Errorf("type %d: area %v, want %v", number, area(s), want)
			}
			for _, x := range bent {
				if !s.Atlas.Contains(x) || s.Atlas.Contains(mesh.Point{1.0001 * x[0], x[1]}) {
					t.Errorf("type %d: the node %v is not on the boundary", number, x)
				}
			}
			if l := s.Atlas.Layout; k.corners == 3 && l.Vertices[l.Quads[0][2]] != (mesh.Point{}) {
				t.Errorf("type %d: the tip is not opposite the curved side", number)
			}
		}
	}
}

func TestBendsBeyondRounding(t *testing.T) {
	for want, d := range []*draft{
		0: plane(0, 0, 1.23457, 0, 0, 1, 0.617284, 0, 0.617283, 0.5, 0, 0.5),
		1: plane(0, 0, 1, 0, 0, 1, 0.5, 0, 0.5000000012345, 0.5, 0, 0.5),
		2: plane(0, 0, 1, 0, 0, 1, 0.5, -0.1, 0.6, 0.6, 0, 0.5),
	} {
		sides := parse(t, []byte(d.cell(9, 1, 2, 3, 4, 5, 6).text())).Atlas.Layout.Sides
		if bent := slices.DeleteFunc(sides, func(s mesh.LayoutSide) bool { return s.Bend == nil }); len(bent) != want {
			t.Errorf("%v: %d bends, want %d", d.nodes, len(bent), want)
		}
	}
}

func TestOddButValid(t *testing.T) {
	for name, d := range map[string]*draft{
		"thin strip":    plane(0, 0, 1, 0, 1, 1e-9, 0, 1e-9).cell(2, 1, 2, 3).cell(2, 1, 3, 4),
		"tiny and far":  plane(1e3, 0, 1e3+1e-6, 0, 1e3, 1e-6).cell(2, 1, 2, 3),
		"flat corner":   plane(0, 0, 1, 0, 2, 0, 1, 1).cell(3, 1, 2, 3, 4),
		"shared corner": plane(0, 0, 1, 0, 0, 1, -1, 0, 0, -1).cell(2, 1, 2, 3).cell(2, 1, 4, 5),
		"narrow gap":    plane(0, 0, 1, 0, 0, 1, 1, 1e-9+1e-15, 1, 1, 1e-9, 1).cell(2, 1, 2, 3).cell(2, 4, 5, 6),
		"island in a hole": plane(0, 0, 9, 0, 0, 9, 1, 1, 6, 1, 1, 6, 2, 2, 3, 2, 2, 3).
			cell(3, 1, 2, 5, 4).cell(3, 2, 3, 6, 5).cell(3, 3, 1, 4, 6).cell(2, 7, 8, 9),
	} {
		if _, err := Parse(d.write(formats[4])); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}
