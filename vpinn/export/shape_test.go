package export

import (
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/mesh/gmsh"
	"github.com/hpvpinn/hpvpinn/trial"
	"github.com/hpvpinn/hpvpinn/vpinn"
)

func solveOn(t *testing.T, shape *mesh.Shape, degree int) *vpinn.Result {
	problem := &vpinn.Problem{Shape: shape, Eps: 1, Exact: func(x, y float64) float64 { return x + 2*y }}
	return must(vpinn.Solve(t.Context(), problem, &vpinn.Settings{Trial: trial.Elements{Degree: degree}, Iters: 1}))
}

func TestGridCoversTheShape(t *testing.T) {
	for name, shape := range map[string]*mesh.Shape{
		"patches":   must(mesh.NewShape(mesh.Circle(mesh.Point{}, 1), mesh.Circle(mesh.Point{}, 0.5))),
		"triangles": must(gmsh.Read("../../testdata/meshes/annulus.msh")),
	} {
		dir, res := t.TempDir(), solveOn(t, shape, 1)
		file := must(os.Create(filepath.Join(dir, gridName)))
		if err := sample(&vpinn.Problem{}, res).writeVTU(file); err != nil || file.Close() != nil {
			t.Fatal(err)
		}
		piece := readVTU(t, dir)
		xyz, connectivity, types := decode[float64](piece.Points), decode[int32](piece.Cells[0]), decode[uint8](piece.Cells[2])
		total, start := 0.0, int32(0)
		for i, end := range decode[int32](piece.Cells[1]) {
			corners, area := connectivity[start:end], 0.0
			for j, p := range corners {
				q := corners[(j+1)%len(corners)]
				area += mesh.Point(xyz[3*p:]).Cross(mesh.Point(xyz[3*q:])) / 2
				if p == q {
					t.Fatalf("%s: the cell %v repeats a point", name, corners)
				}
			}
			if area <= 0 || types[i] != map[int]uint8{3: vtkTriangle, 4: vtkQuad}[len(corners)] {
				t.Fatalf("%s: the cell %v has the type %d and the area %g", name, corners, types[i], area)
			}
			total, start = total+area, end
		}
		if want := 0.75 * math.Pi; math.Abs(total/want-1) > 1e-3 || slices.Contains(types, vtkTriangle) != (name == "triangles") {
			t.Errorf("%s: the cells cover %g, want %g; or they are of the wrong type", name, total, want)
		}
	}
}

func TestLatticesKeepToTheBudget(t *testing.T) {
	res := solveOn(t, must(mesh.NewShape(mesh.Polygon(mesh.Point{}, mesh.Point{2, 0}, mesh.Point{0, 1}))), 5)
	for budget, want := range map[int]int{100: 6, 15: 3, 1: 2} { // per cell; per axis
		for _, l := range lattices(res, budget*len(res.Mesh)) {
			if l.Shape != [2]int{want, want} {
				t.Errorf("with %d points for each cell, a lattice is %v", budget, l.Shape)
			}
		}
	}
}
