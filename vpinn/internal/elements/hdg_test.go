package elements

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/hpvpinn/hpvpinn/internal/kernel"
	"github.com/hpvpinn/hpvpinn/internal/num"
	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/supg"
	"github.com/hpvpinn/hpvpinn/trial"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/equation"
	"github.com/hpvpinn/hpvpinn/vpinn/law"
)

// square is the unit square as one patch.
var square = mesh.BoxAtlas(mesh.Rect(0, 1, 0, 1))

// bent returns the unit square as two quadrilaterals that face opposite ways and two
// triangles, with curved sides between them.
func bent() *mesh.Atlas {
	bow := []mesh.Point{{0.02, 0.01}, {}, {-0.02, -0.01}}
	atlas, err := mesh.NewAtlas(&mesh.Layout{
		Vertices: []mesh.Point{{0, 0}, {0.3, 0}, {0.7, 0}, {1, 0}, {1, 1}, {0.6, 1}, {0.35, 1}, {0, 1}},
		Quads:    [][4]int{{0, 1, 6, 7}, {5, 6, 1, 2}, {2, 3, 4, 4}, {4, 5, 2, 2}},
		Sides:    []mesh.LayoutSide{{From: 1, To: 6, Bend: bow}, {From: 5, To: 2, Bend: bow}, {From: 3, To: 4, Boundary: int(mesh.Right)}},
		Names:    square.Names,
	})
	if err != nil {
		panic(err)
	}
	return atlas
}

// solution is a function with its gradient and Laplacian.
type solution func(x, y float64) (u float64, grad mesh.Point, laplacian float64)

func cubic(x, y float64) (float64, mesh.Point, float64) {
	return 2 + x*x*x - 2*x*y + y*y*x, mesh.Point{3*x*x - 2*y + y*y, -2*x + 2*x*y}, 8 * x
}

func wave(x, y float64) (float64, mesh.Point, float64) {
	sin, cos := math.Sincos(2*x + 3*y)
	return sin, mesh.Point{2 * cos, 3 * cos}, -13 * sin
}

// manufacture returns an equation on the unit square with that solution, and a Robin condition on the right.
func manufacture(atlas *mesh.Atlas, eps float64, exact solution) *equation.Equation {
	eq := equation.Statement{Domain: mesh.Rect(0, 1, 0, 1), Eps: eps, Probes: noProbes}
	eq.B = [2]equation.Func{func(_, y float64) float64 { return 1 + y }, func(x, _ float64) float64 { return x - 0.5 }}
	eq.C = func(x, _ float64) float64 { return 1 + x }
	eq.F = func(x, y float64) float64 {
		u, grad, laplacian := exact(x, y)
		return -eps*laplacian + eq.B[0](x, y)*grad[0] + eq.B[1](x, y)*grad[1] + eq.C(x, y)*u
	}
	value := func(x, y float64) float64 { u, _, _ := exact(x, y); return u }
	eq.Boundaries = slices.Repeat([]equation.Boundary{{Conditions: []equation.Condition{{Value: value}}}}, 4)
	eq.Boundaries[mesh.Right].Conditions = []equation.Condition{{
		Kind: equation.Robin, Alpha: func(_, y float64) float64 { return y },
		ValueTerm: law.Term{DU: &law.Term{}, Value: func(s law.State) float64 {
			u, grad, _ := exact(s.X, s.Y)
			return s.NX*grad[0] + s.NY*grad[1] + s.Y*u
		}},
	}}
	return on(atlas, eq)
}

func noProbes(mesh.Region, float64, func(mesh.Point) float64, func(s0, s1 float64)) {}

func on(atlas *mesh.Atlas, s equation.Statement) *equation.Equation {
	eq, err := equation.New(s, atlas)
	if err != nil {
		panic(err)
	}
	return eq
}

// ragged returns cells with hanging nodes, and degrees from least to two more.
func ragged(atlas *mesh.Atlas, least int) *partition {
	rng, tree := rand.New(rand.NewPCG(1, 2)), mesh.NewTree(atlas)
	for range 12 {
		leaves, axis := tree.Leaves(), rng.IntN(2)
		node := leaves[rng.IntN(len(leaves))]
		tree.Split(mesh.Cut{Node: node, Axis: axis, At: tree.Cell(node).Box[axis].At(rng.Float64() - 0.5)})
	}
	return newPartition(tree, func(_, _ int) int { return least + rng.IntN(3) })
}

func uniform(atlas *mesh.Atlas, cells, degree int) *partition {
	p := newPartition(mesh.NewTree(atlas), func(_, _ int) int { return degree })
	for k := range 2 {
		p.cutEvenly(k, cells)
	}
	return p
}

// errorOn solves once, and returns the largest error.
func errorOn(t *testing.T, m *partition, eps float64, tau supg.Rule, exact solution) (worst float64) {
	t.Helper()
	return errorOf(t, manufacture(m.Atlas(), eps, exact), m, tau, exact)
}

func errorOf(t *testing.T, eq *equation.Equation, m *partition, tau supg.Rule, exact solution) (worst float64) {
	t.Helper()
	s := NewSolver(eq, Options{Tau: tau, Threads: 2})
	s.mesh, s.ctx = m, t.Context()
	st, err := s.solve(0, false)
	if err != nil {
		t.Fatal(err)
	}
	f, nodes := s.function(st)(), mesh.Uniform(mesh.Interval{Max: 1}, 37)
	at := mesh.Grid(nodes, nodes)
	for i, u := range (trial.Member{Space: f.Framed(), Theta: f.Theta}).Eval(at, trial.Values).U {
		want, _, _ := exact(at.XY(i))
		worst = max(worst, math.Abs(u-want))
	}
	return worst
}

func TestPolynomialsAreExactWithHangingNodesAndMixedDegrees(t *testing.T) {
	for _, eps := range []float64{1, 1e-3, 1e-9} {
		for _, tau := range []supg.Rule{nil, supg.Constant(0.01)} {
			if worst := errorOn(t, ragged(square, 3), eps, tau, cubic); !(worst < 1e-11) {
				t.Errorf("ε = %g, τ = %v: error %.1e", eps, tau, worst)
			}
			if worst := errorOn(t, ragged(bent(), 10), eps, tau, cubic); !(worst < 1e-10) {
				t.Errorf("ε = %g, τ = %v, curved cells: error %.1e", eps, tau, worst)
			}
		}
	}
}

func TestErrorFallsWithOneMoreThanTheDegree(t *testing.T) {
	for _, m := range []*mesh.Atlas{square, bent()} {
		for _, eps := range []float64{1, 1e-8} {
			for degree := 1; degree <= 4; degree++ {
				rate := math.Log2(errorOn(t, uniform(m, 8, degree), eps, nil, wave) / errorOn(t, uniform(m, 16, degree), eps, nil, wave))
				if !(rate > float64(degree)+0.5) {
					t.Errorf("%d patches, ε = %g, degree %d: rate %.2f", len(m.Patches), eps, degree, rate)
				}
			}
		}
	}
}

func TestTauChangesTheSolution(t *testing.T) {
	plain := errorOn(t, uniform(square, 4, 1), 1e-6, nil, wave)
	stabilised := errorOn(t, uniform(square, 4, 1), 1e-6, supg.Constant(0.1), wave)
	if !(math.Abs(stabilised/plain-1) > 0.01) {
		t.Errorf("errors %v and %v", plain, stabilised)
	}
}

// The matrices come from sum factorisation and blocks, and the residual from the form itself.
func TestEliminationCancelsTheResidual(t *testing.T) {
	m := ragged(bent(), 2)
	s := NewSolver(manufacture(m.Atlas(), 0.01, wave), Options{Tau: supg.Constant(1e-3), Threads: 1})
	s.correctsRounding = true
	sys, err := s.newSystem(m, 0, &s.sparse)
	if err != nil {
		t.Fatal(err)
	}
	want := sys.solution(forData)
	f, rng := sys.newField(), rand.New(rand.NewPCG(3, 4))
	for i := range f.cells {
		f.cells[i] = rng.NormFloat64()
	}
	f.AddScaled(1, sys.correction(f))
	kernel.Axpy(f.cells, -1, want.cells)
	if !(num.Largest(f.cells) < 1e-11) {
		t.Errorf("one correction of a random field is %.1e from the solution", num.Largest(f.cells))
	}
}

func TestErrorScaleIgnoresTheLevel(t *testing.T) {
	for _, c := range [][3]float64{{0, 1, 1}, {300, 301, 1}, {-1, 1, 1}, {-301, -300, 1}, {300, 300 + 1e-13, 300}, {0, 0, 0}} {
		if got := equation.ErrorScale(c[0], c[1]); math.Abs(got-c[2]) > 1e-12 {
			t.Errorf("%v: %v", c, got)
		}
	}
}
