package vpinn_test

import (
	"bytes"
	"fmt"
	"math"
	"math/big"
	"strings"
	"testing"

	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/supg"
	"github.com/hpvpinn/hpvpinn/trial"
	"github.com/hpvpinn/hpvpinn/vpinn"
	"github.com/hpvpinn/hpvpinn/vpinn/law"
)

const (
	disc    = "domain: {circle: {centre: [0, 0], radius: 1}}\n"
	annulus = "domain: {circle: {centre: [0, 0], radius: 1}, holes: [{circle: {centre: [0, 0], radius: 0.4}, name: hole}]}\n"
	smooth  = "eps: 1\nb: [1, 0.5]\nexact: sin(2*x + y) + x*y\n"
)

func wantValue(t *testing.T, res *vpinn.Result, want float64, at ...float64) {
	t.Helper()
	if got := res.At(at...); res.Verdict != vpinn.Converged || !(math.Abs(got-want) <= res.Estimate*max(-res.Min, res.Max)) {
		t.Errorf("%s, estimate %.1e: u%v = %.9f, want %.9f", res.Verdict, res.Estimate, at, got, want)
	}
}

// Outside a round source, u is that of a point source, which a disc's Green's function gives.
func TestSourceOnASmallDisc(t *testing.T) {
	for _, radius := range []float64{0.2, 1e-4} {
		res := solve(t, parse(t, fmt.Sprintf(disc+"eps: 1\nf: ((x - 0.3)^2 + (y - 0.4)^2 < %g^2)/%[1]g^2\nboundary: 0", radius)), nil)
		source, image := mesh.Point{0.3, 0.4}, mesh.Point{1.2, 1.6}
		for _, at := range []mesh.Point{{-0.5, 0.1}, {0.3 + radius, 0.4}} {
			wantValue(t, res, math.Log(0.5*at.Distance(image)/at.Distance(source))/2, at[:]...)
		}
		wantValue(t, res, 0.25+math.Log(0.75/radius)/2, source[:]...)
	}
}

// At the middle of a square source of side 2a in a disc, u = 4a²/(2π)·(mean of −log r), but for terms in a⁴.
func TestSourceOnATiltedBox(t *testing.T) {
	const half = 1e-4
	res := solve(t, parse(t, fmt.Sprintf(disc+"eps: 1\nf: (abs(0.8*x + 0.6*y) < %g and abs(0.6*x - 0.8*y) < %[1]g)/%[1]g^2\nboundary: 0", half)), nil)
	wantValue(t, res, 2/math.Pi*(-math.Log(half)-math.Ln2/2+1.5-math.Pi/4), 0, 0)
}

// With the flow (x, y)/r², u is a power of r.
func TestLayerOnACircleIsAsGoodAsOnAWall(t *testing.T) {
	const eps = 1e-8
	res := solve(t, parse(t, annulus+"eps: 1e-8\nb: [x/(x^2 + y^2), y/(x^2 + y^2)]\nboundary: {hole: 0, all: 1}"), nil)
	for _, angle := range []float64{0, 0.7, 2, 4.4} {
		for _, widths := range []float64{0.3, 2, 30} {
			sin, cos := math.Sincos(angle)
			wantValue(t, res, math.Exp(-widths), (1-widths*eps)*cos, (1-widths*eps)*sin)
		}
	}
}

// A point's distance from a tilted wall is rounded on its way through a patch's map.
func TestEstimateCountsTheRoundingOfAMap(t *testing.T) {
	const eps = 1e-11
	res := solve(t, parse(t, `domain: {polygon: [[0.137, 0.211], [0.937, 0.811], [0.337, 1.611], [-0.463, 1.011]]}
eps: 1e-11
b: [0.8, 0.6]
boundary: {all: [{where: 0.8*nx + 0.6*ny > 0.99, dirichlet: 1}, {where: 0.8*nx + 0.6*ny < -0.99, dirichlet: 0}, {neumann: 0}]}`), nil)
	from, to, worst := mesh.Point{0.937, 0.811}, mesh.Point{0.337, 1.611}, 0.0
	offset := func(x mesh.Point, k int) *big.Rat {
		return new(big.Rat).Sub(new(big.Rat).SetFloat64(x[k]), new(big.Rat).SetFloat64(from[k]))
	}
	for i := range 200 {
		x := from.Plus(to.Minus(from).Times(0.1 + float64(i)/251)).Minus(mesh.Point{0.8, 0.6}.Times(eps / 10))
		distance, _ := new(big.Rat).Sub(new(big.Rat).Mul(offset(to, 0), offset(x, 1)), new(big.Rat).Mul(offset(to, 1), offset(x, 0))).Float64()
		worst = max(worst, math.Abs(res.At(x[:]...)-math.Exp(-distance/eps)))
	}
	if !(worst <= res.Estimate && res.Estimate < 30*worst) {
		t.Errorf("error %.1e, estimate %.1e", worst, res.Estimate)
	}
}

func TestReentrantCornerAndMeshesConverge(t *testing.T) {
	for name, p := range map[string]*vpinn.Problem{
		"l-shape": builtIn(t, "l-shape"),
		"curved":  parse(t, "domain: {mesh: ../testdata/meshes/annulus.msh}\n"+smooth),
		"mixed":   parse(t, "domain: {mesh: ../testdata/meshes/mixed.msh}\n"+smooth),
	} {
		res := solve(t, p, nil)
		if worst := worstError(res.Model, p.Exact); res.Verdict != vpinn.Converged || !(worst <= res.Estimate) {
			t.Errorf("%s: %s, error %.1e, estimate %.1e", name, res.Verdict, worst, res.Estimate)
		}
	}
}

func TestNetworksTrainOnAnAnnulus(t *testing.T) {
	t.Parallel()
	const tol = 1e-3
	small := trial.MLP{Width: 6, Depth: 3}
	robin := annulus + smooth + "boundary: {hole: {robin: {alpha: 2, value: (2*nx + ny)*cos(2*x + y) + nx*y + ny*x + 2*sin(2*x + y) + 2*x*y}}}"
	for name, c := range map[string]struct {
		text     string
		settings vpinn.Settings
	}{
		"weak":      {robin, vpinn.Settings{Trial: small}},
		"strong":    {robin, vpinn.Settings{Trial: small, Form: vpinn.Strong{}}},
		"random":    {robin, vpinn.Settings{Trial: small, Form: vpinn.Strong{Points: 1000, BoundaryPoints: 200}}},
		"learned τ": {robin, vpinn.Settings{Trial: trial.Ridge{Width: 30}, Form: vpinn.Weak{Tau: supg.Learned{}}}},
		"cells":     {robin, vpinn.Settings{Trial: trial.KAN{Width: 4, Depth: 2}, Cells: 2}},
		"built in":  {annulus + smooth, vpinn.Settings{Trial: trial.Fourier{Width: 8, Depth: 2}, BC: vpinn.Hard}},
	} {
		p := parse(t, c.text)
		c.settings.Tol = tol
		res := wantAccurate(t, p, &c.settings, tol)
		if c.settings.BC == vpinn.Hard && (res.BC != "hard" || !(res.Errors.BCMax < 1e-9)) {
			t.Errorf("%s: bc %s, which is %.1e off", name, res.BC, res.Errors.BCMax)
		}
		if res.TauAt != nil && !(res.TauAt(mesh.Scatter([]float64{0.5}, []float64{0.5}))[0] > 0) {
			t.Errorf("%s: τ is not positive", name)
		}
		var file bytes.Buffer
		if err := res.Save(&file); err != nil {
			t.Fatal(err)
		}
		saved, err := vpinn.LoadModel(&file)
		if err != nil || saved.At(0.5, 0.5) != res.At(0.5, 0.5) || saved.Patches().Contains(mesh.Point{}) {
			t.Fatalf("%s: the saved model differs, or %v", name, err)
		}
		c.settings.Init = saved
		if again := solve(t, p, &c.settings); again.Verdict != vpinn.Converged || again.Iterations > 0 {
			t.Errorf("%s: going on took %d steps to end %s", name, again.Iterations, again.Verdict)
		}
	}
}

func TestSettingsThatNeedABoxSaySo(t *testing.T) {
	for _, c := range []struct {
		text     string
		settings vpinn.Settings
		want     string
	}{
		{smooth, vpinn.Settings{Trial: trial.Product{}}, "needs a box"},
		{"eps: 1\nboundary: {hole: {neumann: 0}, all: 1}", vpinn.Settings{BC: vpinn.Hard}, `"hole" has no Dirichlet data`},
		{"eps: 1\nboundary: x > 0.1", vpinn.Settings{BC: vpinn.Hard}, "the data jumps"},
	} {
		if _, err := vpinn.Solve(t.Context(), parse(t, annulus+c.text), &c.settings); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}

func TestAssessMeasuresAFunctionOnAShape(t *testing.T) {
	const height = 1e-3 // of a harmonic error, which is largest at (±1, 0)
	a, err := vpinn.Assess(parse(t, annulus+"eps: 1\nboundary: y"), vpinn.Pointwise(func(x, y float64) (float64, [2]float64, float64) {
		return y + height*x, [2]float64{height, 1}, 0
	}), 0)
	if err != nil || !(0.99*height <= a.Estimate && a.Estimate <= 1.5*height) {
		t.Errorf("estimate %v, error %v", a.Estimate, err)
	}
}

// u = r^⅓ sin(θ/3) changes by 1e-5 within a float of the corner.
func TestCornerBeyondFloat64GetsADisc(t *testing.T) {
	p := parse(t, `domain: {polygon: [[1, 1], [2, 1], [2, 2], [0, 2], [0, 0], [1, 0]]}
params: {theta: "3*pi/4 + atan2(2 - x - y, y - x)"}
eps: 1
boundary: {all: [{where: x == 1 and y < 1, neumann: 0}, {dirichlet: "hypot(x - 1, y - 1)^(1/3)*sin(theta/3)"}]}`)
	res, worst := solve(t, p, nil), 0.0
	if len(res.Excluded) != 1 || res.Excluded[0].Centre[0] != 1 || res.Excluded[0].Centre[1] != 1 {
		t.Fatalf("the discs are %v", res.Excluded)
	}
	for r := res.Excluded[0].Radius; r < 1; r *= 1.2 {
		worst = max(worst, math.Abs(res.At(1-r, 1)-math.Cbrt(r)*math.Sin(math.Pi/3)))
	}
	if res.Verdict != vpinn.Converged || !(worst <= res.Estimate*res.Max) {
		t.Errorf("%s, %s: error %.1e, estimate %.1e", res.Verdict, res.Stop, worst, res.Estimate)
	}
}

// The patches are made anew with a corner at the jump, which rounding puts a few floats from it.
func TestJumpOnACurvedWallIsFoundAtThePatchesCorner(t *testing.T) {
	res := solve(t, parse(t, `domain:
  path:
    - {start: [0.08002, -0.6007]}
    - {arc: [0.1152, 0.3062], centre: [1.865282067900799, -0.21582062889927237], clockwise: true}
    - {arc: [-0.6856, -0.1067], centre: [0.6970240433389114, -1.805227025686123]}
    - {arc: [0.08002, -0.6007], centre: [-0.10348612494095683, -0.04481126958966675]}
eps: 4e-4
b: [-0.9205120355401136, -0.39071420811866636]
boundary: 0.39071420811866636*x - 0.9205120355401136*y > 0.09316`), &vpinn.Settings{Tol: 1e-4})
	if res.Verdict != vpinn.Converged || len(res.Excluded) != 2 {
		t.Errorf("%s, with the discs %v", res.Verdict, res.Excluded)
	}
}

func TestThinDataOnAShapeIsFound(t *testing.T) {
	t.Parallel()
	const i1 = 0.565159103992485 // I₁(1)
	for _, c := range []struct {
		text string
		at   []float64
		want float64
	}{
		// A source on a cap of the wall, of the mass 4√2/3, acts on the centre as one on the wall.
		{disc + "eps: 1\nc: 1\nf: 1e9*(0.6*x + 0.8*y > 1 - 1e-6)\nboundary: {neumann: 0}", []float64{0, 0}, 4 * math.Sqrt2 / 3 / (2 * math.Pi * i1)},
		{disc + "eps: 1\nboundary: x + 5*exp(-((nx - 0.6)/1e-5)^2)", []float64{0.6, 0.8}, 5.6},
		{disc + "eps: 1\nc: 1\nf: 1\nboundary: [{where: abs(x - 0.6) < 1e-6 or x < -0.5, dirichlet: 0}, {neumann: 0}]", []float64{0.6, 0.8}, 0},
		{square + "eps: 1\nc: 1\nf: 1\nboundary: [{where: abs(x - 0.613) < 1e-6 or x < 0.2, dirichlet: 0}, {neumann: 0}]", []float64{0.613, 0}, 0},
		{square + "eps: 1\nboundary: (y < 1e-9)*exp(-(x*(x - 0.613)/1e-6)^2)*x", []float64{0.613, 0}, 0.613},
		{disc + "eps: 1\nf: sqrt(1 - x^2 - y^2)\nboundary: 0", []float64{0, 0}, (4 - 3*math.Ln2) / 9},
	} {
		wantValue(t, solve(t, parse(t, c.text), &vpinn.Settings{Tol: 1e-3}), c.want, c.at...)
	}
}

func TestGoingOnFollowsDataThatHasMoved(t *testing.T) {
	source := func(radius float64) *vpinn.Problem {
		return parse(t, fmt.Sprintf(disc+"eps: 1\nf: (x^2 + y^2 < %g^2)/%[1]g^2\nboundary: 0", radius))
	}
	first := solve(t, source(0.2), nil)
	if again := solve(t, source(0.2), &vpinn.Settings{Init: first.Model}); again.Iterations > 1 {
		t.Errorf("the same problem took %d rounds", again.Iterations)
	}
	wantValue(t, solve(t, source(0.3), &vpinn.Settings{Init: first.Model}), 0.25-math.Log(0.3)/2, 0, 0)
}

// Downstream of a source of mass Q, far from the walls, u = Q/√(4πεs) at the distance s, but for terms in ε/s and w²/(εs).
func TestPlumeOfASmallSourceIsFollowed(t *testing.T) {
	const source = "eps: 1e-7\nb: [0.8, 0.6]\nf: 1e7*exp(-((x - 0.11)^2 + (y - 0.22)^2)/1e-12)\nboundary: {all: [{where: 0.8*nx + 0.6*ny < 0, dirichlet: 0}, {neumann: 0}]}"
	for _, domain := range []string{square, disc} {
		wantValue(t, solve(t, parse(t, domain+source), &vpinn.Settings{Tol: 1e-4}), 1e-5*math.Pi/math.Sqrt(4*math.Pi*1e-7*0.5), 0.51, 0.52)
	}
}

// The regions of mixed.msh are kept when its cells are made anew round a source.
func TestAMeshIsMadeAnewAlongAJumpInTheData(t *testing.T) {
	const mixed = "domain: {mesh: ../testdata/meshes/mixed.msh}\neps: 1\nboundary: 0\nf: "
	const spot, regions = "((x - 0.4)^2 + (y - 0.5)^2 < 0.04)", "where(copper, 3, 1)"
	both, first, second := solve(t, parse(t, mixed+spot+" + "+regions), nil), solve(t, parse(t, mixed+spot), nil), solve(t, parse(t, mixed+regions), nil)
	for _, x := range []float64{0.4, 0.9, 1.3} {
		got, want := both.At(x, 0.5), first.At(x, 0.5)+second.At(x, 0.5)
		if both.Verdict != vpinn.Converged || first.Verdict != vpinn.Converged || !(math.Abs(got-want) < 2e-6*both.Max) {
			t.Errorf("%s and %s: u(%g, 0.5) = %v, and the sum of its parts is %v", both.Verdict, first.Verdict, x, got, want)
		}
	}
}

// The square is three strips, of which the middle one is thin and heated.
func TestGoingOnKeepsTheRegionsOfTheNewMesh(t *testing.T) {
	const width = 1e-4
	heated := func(at float64) *vpinn.Problem {
		layout := &mesh.Layout{Names: []string{""}, Regions: map[string][]int{"wire": {1}}}
		for i, x := range []float64{0, at, at + width, 1} {
			if layout.Vertices = append(layout.Vertices, mesh.Point{x, 0}, mesh.Point{x, 1}); i > 0 {
				layout.Quads = append(layout.Quads, [4]int{2*i - 2, 2 * i, 2*i + 1, 2*i - 1})
			}
		}
		atlas, err := mesh.NewAtlas(layout)
		if err != nil {
			t.Fatal(err)
		}
		return &vpinn.Problem{
			Shape: &mesh.Shape{Atlas: atlas, Names: layout.Names}, Eps: 1, Probes: func(mesh.Region, float64, func(mesh.Point) float64, func(_, _ float64)) {},
			F: func(x, y float64) float64 {
				if patch, _, _ := atlas.Find(mesh.Point{x, y}); patch.Index == 1 {
					return 1 / width
				}
				return 0
			},
			Elsewhere: []vpinn.Condition{{WhereAt: func(s law.State) bool { return s.NX != 0 }}, vpinn.Neumann(nil)},
		}
	}
	res := solve(t, heated(0.4), &vpinn.Settings{Init: solve(t, heated(0.7), nil).Model})
	if got, want := res.At(0.2, 0.5), 0.2*(0.6-width/2); !(math.Abs(got-want) < 1e-7) {
		t.Errorf("u = %v, want %v", got, want)
	}
}
