package cases

import (
	"errors"
	"fmt"
	"math"
	"os"
	"strings"
	"testing"

	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/vpinn"
	"github.com/hpvpinn/hpvpinn/vpinn/problemfile"
)

func problem(t testing.TB, name string, overrides map[string]string) *vpinn.Problem {
	t.Helper()
	file, err := Load(name)
	if err != nil {
		t.Fatal(err)
	}
	p, err := file.Problem(overrides)
	if err != nil {
		t.Fatalf("with %v: %v", overrides, err)
	}
	return p
}

func TestEveryFileIsListed(t *testing.T) {
	entries, err := files.ReadDir("files")
	if err != nil || len(entries) != len(All()) {
		t.Fatalf("%d files for %d cases: %v", len(entries), len(All()), err)
	}
	for _, c := range All() {
		file, err := Load(c.Name)
		if err != nil {
			t.Fatal(err)
		}
		if file.Name != c.Name || len(file.Solver) > 0 || !strings.HasPrefix(string(file.Text), "# "+c.Summary) || c.Summary == "" {
			t.Errorf("%+v: name %q, solver section %v", c, file.Name, file.Solver)
		}
	}
}

// TestValues pins each case to values at (0.9, 0.3) with eps = 0.1 that SymPy
// worked out from the published definitions.
func TestValues(t *testing.T) {
	for name, want := range map[string]struct{ u, f float64 }{
		"task1":            {0.25, -1.923726777561538},
		"task2":            {0.999329299739067, 0.03216482887316145},
		"task3":            {0.5113962745860918, 0.5047278922355595},
		"task4":            {1.631449858567625, 2.239441475901816},
		"task5":            {0.06881982392889321, 1.472283369233801},
		"task6":            {0.003498709669947886, -0.09367675143582714},
		"bvp-3.7":          {0.2213642800041255, 1.505277104028053},
		"bvp-3.8":          {0.4539904997395468, 3.428088775291164},
		"bvp-4.5":          {0.09987453995640577, 0},
		"bvp-5.6":          {1.031364280004125, 7.544675368250004},
		"bvp-5.7":          {-0.6420395219202062, 19.81147314729388},
		"eriksson-johnson": {0.2482914421072977, 0},
		"reaction":         {-0.2197049062414912, -1.88971167418629},
		"turning-point":    {1.997134390568608, 0},
	} {
		p := problem(t, name, map[string]string{"eps": "0.1"})
		if u, f := p.Exact(0.9, 0.3), p.F(0.9, 0.3); math.Abs(u-want.u) > 1e-13 || math.Abs(f-want.f) > 1e-12 {
			t.Errorf("%s: u = %v, f = %v; want %+v", name, u, f, want)
		}
	}
}

func TestSplitSides(t *testing.T) {
	inlet := problem(t, "smith-hutton", nil).Boundary[mesh.Bottom]
	if !inlet[0].Where(-0.5, 0) || inlet[0].Where(0.5, 0) || inlet[0].Value(-0.5, 0) != 1 || inlet[0].Flux || !inlet[1].Flux {
		t.Error("smith-hutton: wrong conditions on the bottom")
	}
	skew := problem(t, "skew", nil)
	left := skew.Boundary[mesh.Left]
	if !left[0].Where(0, 0.71) || left[0].Where(0, 0.69) || left[0].Value(0, 1) != 1 || left[1].Value(0, 0) != 0 {
		t.Error("skew: wrong conditions on the left")
	}
	if x := 0.45 * skew.B[0](0, 0) / -skew.B[1](0, 0); math.Abs(x-0.2598) > 1e-4 {
		t.Errorf("skew: the jump reaches y = 0.25 at x = %v", x)
	}
}

func TestLShapeVanishesBesideTheCorner(t *testing.T) {
	u := problem(t, "l-shape", nil).Exact
	for _, at := range []mesh.Point{{0, 0}, {0.5, 0}, {0.5, -1e-17}, {0, -0.5}, {1e-17, -0.5}} {
		if v := u(at[0], at[1]); !(math.Abs(v) < 1e-15) {
			t.Errorf("u is %v at %v", v, at)
		}
	}
	if above, below := u(-1, 1e-17), u(-1, -1e-17); math.Abs(above-math.Sqrt(0.75)) > 1e-15 || above != below {
		t.Errorf("u is %v and %v beside (-1, 0)", above, below)
	}
}

func TestFiniteForAllParameters(t *testing.T) {
	for _, c := range All() {
		sets := []map[string]string{{}}
		switch c.Name {
		case "bvp-3.8", "bvp-4.5":
			sets = append(sets, map[string]string{"lambda": "1"}, map[string]string{"lambda": "1000"})
		case "bvp-5.6", "bvp-5.7":
			sets = append(sets, map[string]string{"lambda": "1", "k": "100"}, map[string]string{"lambda": "1000", "k": "0"})
		}
		for _, overrides := range sets {
			for digits := range 9 {
				overrides["eps"] = fmt.Sprint("1e-", digits)
				p := problem(t, c.Name, overrides)
				if p.Shape != nil {
					continue
				}
				points := gradedPoints(p.Domain)
				for k, f := range append(p.ExactGrad, p.F, p.Exact) {
					for i := 0; f != nil && i < points.Len(); i++ {
						if v := f(points.XY(i)); math.IsNaN(v) || math.IsInf(v, 0) {
							t.Fatalf("%s with %v: function %d is %v at point %d", c.Name, overrides, k, v, i)
						}
					}
				}
			}
		}
	}
}

// gradedPoints returns a grid that holds the ends and the middle of each axis, and closes in on them.
func gradedPoints(domain mesh.Box) mesh.Points {
	nodes := make([][]float64, len(domain))
	for k, iv := range domain {
		for _, d := range []float64{0, 1e-9, 1e-7, 7.1e-6, 1e-4, 1e-2, 0.3} {
			nodes[k] = append(nodes[k], iv.Min+d, iv.Mid()-d, iv.Mid()+d, iv.Max-d)
		}
	}
	return mesh.Grid(nodes...)
}

func TestLayerIsFiveWidths(t *testing.T) {
	for name, edge := range map[string]float64{"task2": 0.45, "task3": 0.95, "task4": 0.95, "task5": 0.975, "task6": 0.5 + math.Sqrt(0.0375)} {
		if p := problem(t, name, map[string]string{"eps": "0.01"}); p.Layer(edge-1e-6, 0.5) || !p.Layer(edge+1e-6, 0.5) {
			t.Errorf("%s: the layer does not begin at x = %v", name, edge)
		}
	}
}

func TestOpen(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, path := range []string{"task1", "mine.yaml"} {
		if err := os.WriteFile(path, []byte("{domain: {x: [0, 1]}, eps: 1, boundary: 0}"), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	for argument, want := range map[string]string{"outflow": "task5", "circular": "task6", "task1": "task1", "./task1": "./task1", "mine.yaml": "mine.yaml"} {
		if file, err := Open(argument); err != nil || file.Name != want {
			t.Errorf("Open(%q) = %v, %v", argument, file, err)
		}
	}
	for argument, want := range map[string]string{"task7": "task5 (outflow)", "": "no such file or case", "dir/a.yaml": "dir/a.yaml: cannot read", ".": "cannot read"} {
		_, err := Open(argument)
		if _, ok := errors.AsType[*problemfile.Error](err); !ok || !strings.Contains(err.Error(), want) {
			t.Errorf("Open(%q): got %v, want %q", argument, err, want)
		}
	}
	if _, err := Load("mine.yaml"); err == nil || !strings.Contains(err.Error(), "no such case; the cases are task1,") {
		t.Errorf("Load of a path: got %v", err)
	}
}

func BenchmarkLoad(b *testing.B) {
	for _, name := range []string{"task5", "task6", "eriksson-johnson", "smith-hutton"} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				problem(b, name, nil)
			}
		})
	}
}

func BenchmarkSource(b *testing.B) {
	for _, name := range []string{"task4", "task5", "task6"} {
		f := problem(b, name, nil).F
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				f(0.3, 0.6)
			}
		})
	}
}
