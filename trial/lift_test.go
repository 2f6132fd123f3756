package trial

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"reflect"
	"testing"

	"github.com/hpvpinn/hpvpinn/mesh"
)

// outlineOf is a closed curve, counter-clockwise for t from 0 to 4 and smooth between whole numbers.
type outlineOf func(t float64) mesh.Point

func ellipseOutline(a, b float64) outlineOf {
	return func(t float64) mesh.Point {
		sin, cos := math.Sincos((t - 0.5) * math.Pi / 2)
		return mesh.Point{a * cos, b * sin}
	}
}

func rectangleOutline(a, b float64) outlineOf {
	corners := []mesh.Point{{a, -b}, {a, b}, {-a, b}, {-a, -b}}
	return func(t float64) mesh.Point {
		x, _ := mesh.Curve{From: corners[int(t)%4], To: corners[(int(t)+1)%4]}.At(2*(t-math.Floor(t)) - 1)
		return x
	}
}

func (o outlineOf) moved(scale float64, by mesh.Point) outlineOf {
	return func(t float64) mesh.Point { return o(t).Times(scale).Plus(by) }
}

// ringLayout has four patches between two outlines, and a fifth inside if the inner one is nil.
func ringLayout(outer, inner outlineOf) *mesh.Layout {
	l := &mesh.Layout{Names: []string{""}}
	if inner == nil {
		inner, l.Quads = outer.moved(0.4, mesh.Point{}), [][4]int{{4, 5, 6, 7}}
	}
	for k, outline := range []outlineOf{outer, inner} {
		for i := range 4 {
			c, _ := mesh.FitCurve(func(t float64) mesh.Point { return outline(float64(i) + (t+1)/2) }, 24)
			l.Vertices = append(l.Vertices, c.From)
			l.Sides = append(l.Sides, mesh.LayoutSide{From: 4*k + i, To: 4*k + (i+1)%4, Bend: c.Bend})
		}
	}
	for i := range 4 {
		l.Quads = append(l.Quads, [4]int{i, (i + 1) % 4, 4 + (i+1)%4, 4 + i})
	}
	return l
}

// fanLayout has a triangle from the centre to each side of a polygon.
func fanLayout(centre mesh.Point, corners ...mesh.Point) *mesh.Layout {
	n := len(corners)
	l := &mesh.Layout{Names: []string{""}, Vertices: append(corners, centre)}
	for i := range n {
		l.Quads = append(l.Quads, [4]int{i, (i + 1) % n, n, n})
	}
	return l
}

func smoothData(x mesh.Point) float64 { return 5 + math.Exp(x[0])*math.Sin(2*x[1]+1) }

func fitOn(t testing.TB, layout *mesh.Layout, data func(mesh.Point) float64) (*mesh.Atlas, *Lift, float64) {
	t.Helper()
	atlas, err := mesh.NewAtlas(layout)
	if err != nil {
		t.Fatal(err)
	}
	l, misfit := FitLift(atlas, func(patch *mesh.Patch, side mesh.Side, t float64) float64 {
		x, _ := patch.OnSide(side, t)
		return data(x)
	}, 1)
	return atlas, l, misfit
}

func TestFitLiftMeetsTheDataAndItsDistanceIsPositive(t *testing.T) {
	circle, far := ellipseOutline(1, 1), mesh.Point{3e-5, -1e-5}
	for _, c := range []struct {
		name   string
		layout *mesh.Layout
		data   func(mesh.Point) float64
		want   float64
	}{
		{"disc", ringLayout(circle, nil), smoothData, 1e-10},
		{"ellipse", ringLayout(ellipseOutline(2, 0.4), nil), smoothData, 1e-10},
		{"annulus", ringLayout(circle, ellipseOutline(0.3, 0.3)), smoothData, 1e-10},
		{"eccentric", ringLayout(circle, circle.moved(0.3, mesh.Point{0.3, 0.1})), smoothData, 1e-10},
		{"tiny and far", ringLayout(circle.moved(1e-7, far), circle.moved(5e-8, far)),
			func(x mesh.Point) float64 { return smoothData(x.Minus(far).Times(1e7)) }, 1e-10},
		{"elliptic hole", ringLayout(circle, ellipseOutline(0.5, 0.2)), smoothData, 1e-9},
		{"kinks", ringLayout(circle, nil), func(x mesh.Point) float64 { return math.Abs(x[0] - x[1]) }, 1e-7},
		{"layer", ringLayout(circle, nil), func(x mesh.Point) float64 { return math.Tanh(50 * x[0]) }, 1e-7},
		{"plate", ringLayout(rectangleOutline(2, 1), ellipseOutline(0.4, 0.4)), smoothData, 1e-8},
		{"triangle", fanLayout(mesh.Point{0.4, 0.3}, mesh.Point{0, 0}, mesh.Point{1.5, 0}, mesh.Point{0.3, 1}), smoothData, 1e-8},
		{"L", fanLayout(mesh.Point{-0.5, -0.5}, []mesh.Point{{-1, -1}, {1, -1}, {1, 0}, {0, 0}, {0, 1}, {-1, 1}}...), smoothData, 1e-7},
	} {
		t.Run(c.name, func(t *testing.T) {
			atlas, l, misfit := fitOn(t, c.layout, c.data)
			rng := rand.New(rand.NewPCG(1, 2))
			worst, peak := 0.0, 0.0
			for range 1000 {
				patch := atlas.Patches[rng.IntN(len(atlas.Patches))]
				x, _ := patch.Map.At(mesh.Point{1.98*rng.Float64() - 0.99, 1.98*rng.Float64() - 0.99})
				_, h := l.at(x)
				if !(h.u > 0) {
					t.Fatalf("h%v = %g", x, h.u)
				}
				peak = max(peak, h.u)
				side := mesh.Side(rng.IntN(4))
				if patch.Links[side].Boundary < 0 {
					continue
				}
				along := math.Tanh(3 * rng.NormFloat64()) // often very near a corner
				x, normal := patch.OnSide(side, along)
				g, h := l.at(x)
				worst = max(worst, math.Abs(g.u-c.data(x)), math.Abs(h.u))
				if slope := l.Radius * normal.Dot(mesh.Point{h.dx, h.dy}); math.Abs(along) < 0.9 && !(slope < -0.05) {
					t.Fatalf("the outward slope of h at %v is %g", x, slope)
				}
			}
			t.Logf("misfit %.1e, error %.1e, degree %d, %d poles", misfit, worst, l.Degree, len(l.Poles)/poleFloats)
			if !(misfit <= c.want && worst <= 3*misfit+1e-13 && math.Abs(peak-1) < 0.1) {
				t.Errorf("misfit %g, error %g, peak %g", misfit, worst, peak)
			}
		})
	}
}

func TestFitLiftAdmitsWhatItCannotFit(t *testing.T) {
	var star []mesh.Point
	for i := range 400 {
		star = append(star, ellipseOutline(1, 1)(float64(i)/100).Times(1+0.02*float64(i%2)))
	}
	if _, l, misfit := fitOn(t, fanLayout(mesh.Point{}, star...), smoothData); !(misfit > 1e-6) || l.validate() != nil {
		t.Errorf("a star has the misfit %g", misfit)
	}
	undefined := func(x mesh.Point) float64 { return math.Sqrt(x[0]) }
	if _, l, misfit := fitOn(t, ringLayout(ellipseOutline(1, 1), nil), undefined); !math.IsInf(misfit, 1) || l.validate() != nil {
		t.Errorf("undefined data has the misfit %g", misfit)
	}
}

// plateFrame has a lift with every kind of term.
func plateFrame(t *testing.T) Frame {
	atlas, l, _ := fitOn(t, ringLayout(rectangleOutline(1.2, 1), ellipseOutline(0.3, 0.3)), smoothData)
	return Frame{Domain: atlas.Bounds, Offset: 4, Scale: 0.5, Lift: l}
}

func TestFramedWithALift(t *testing.T) {
	frame := plateFrame(t)
	inner, theta := buildNetwork(t, MLP{Width: 3, Depth: 2}, networkSite(frame.Domain, 0.3))
	framed := &Framed{frame, inner}
	if err := Check(framed, theta, mesh.Grid([]float64{-0.9, 0.1, 1.1}, []float64{-0.5, 0.8})); err != nil {
		t.Error(err)
	}
	e, u := framed.NewEvaluator(), NewJet(2, 1, Values)
	e.Load(theta)
	for _, x := range []mesh.Point{{1.2, 0.3}, {-1.2, 1}, {0.18, -0.24}} {
		e.Eval(u, mesh.Scatter(x[:1], x[1:]))
		if math.Abs(u.U[0]-smoothData(x)) > 1e-8 {
			t.Errorf("u%v = %v, want %v", x, u.U[0], smoothData(x))
		}
	}
}

func TestLiftSurvivesJSONAndIsRefusedIfDamaged(t *testing.T) {
	frame := plateFrame(t)
	text, err := json.Marshal(frame.Lift)
	if err != nil {
		t.Fatal(err)
	}
	decode := func() Frame {
		f := frame
		f.Lift = nil
		if err := json.Unmarshal(text, &f.Lift); err != nil {
			t.Fatal(err)
		}
		return f
	}
	if f := decode(); f.Validate() != nil || !reflect.DeepEqual(f, frame) {
		t.Errorf("the lift changed, or is not valid: %v", f.Validate())
	}
	for name, damage := range map[string]func(*Frame){
		"empty":           func(f *Frame) { f.Lift = &Lift{} },
		"one axis":        func(f *Frame) { f.Domain = f.Domain[:1] },
		"sides too":       func(f *Frame) { f.Sides = []FixedSide{{}} },
		"no radius":       func(f *Frame) { f.Lift.Radius = 0 },
		"negative degree": func(f *Frame) { f.Lift.Degree, f.Lift.HoleDegree = -1, f.Lift.Degree+f.Lift.HoleDegree+1 },
		"huge degree":     func(f *Frame) { f.Lift.HoleDegree = math.MaxInt },
		"short distance":  func(f *Frame) { f.Lift.Distance = f.Lift.Distance[2:] },
		"part of a pole":  func(f *Frame) { f.Lift.Poles = append(f.Lift.Poles, 1) },
		"no hole radius":  func(f *Frame) { f.Lift.Holes[2] = 0 },
		"NaN":             func(f *Frame) { f.Lift.Values[3] = math.NaN() },
	} {
		f := decode()
		damage(&f)
		if f.Validate() == nil {
			t.Errorf("%s: accepted", name)
		}
	}
}

func BenchmarkLiftOnAnAnnulus(b *testing.B) {
	_, l, _ := fitOn(b, ringLayout(ellipseOutline(1, 1), ellipseOutline(0.3, 0.3)), smoothData)
	for b.Loop() {
		l.at(mesh.Point{0.5, 0.4})
	}
}

func TestCornerPolesClusterAndGrow(t *testing.T) {
	c := &liftCorner{angle: math.Pi / 2, reach: 0.5}
	nearest := c.reach
	for _, want := range []int{4, 9, 16} {
		c.poles = morePoles(c.poles)
		if c.poles != want || c.distance(float64(want)) != c.reach || !(c.distance(1) < nearest/10) {
			t.Errorf("%d poles from %g to %g, want %d", c.poles, c.distance(1), c.distance(float64(c.poles)), want)
		}
		nearest = c.distance(1)
	}
}

func TestLiftFindsCornersAndKeepsItsPolesOutside(t *testing.T) {
	circle := ellipseOutline(1, 1)
	for name, c := range map[string]struct {
		layout         *mesh.Layout
		data           func(mesh.Point) float64
		corners, holes int
	}{
		"disc":  {ringLayout(circle, nil), smoothData, 0, 0},
		"kinks": {ringLayout(circle, nil), func(x mesh.Point) float64 { return math.Abs(x[0] - x[1]) }, 2, 0},
		"plate": {ringLayout(rectangleOutline(2, 1), ellipseOutline(0.4, 0.4)), smoothData, 4, 1},
	} {
		atlas, err := mesh.NewAtlas(c.layout)
		if err != nil {
			t.Fatal(err)
		}
		f := newLiftFit(atlas, func(patch *mesh.Patch, side mesh.Side, t float64) float64 {
			x, _ := patch.OnSide(side, t)
			return c.data(x)
		}, 1)
		if len(f.corners) != c.corners || len(f.base.Holes) != poleFloats*c.holes {
			t.Errorf("%s: %d corners, and the holes %v", name, len(f.corners), f.base.Holes)
		}
		if c.holes > 0 && math.Abs(f.base.Holes[2]*f.base.Radius-0.4) > 1e-9 {
			t.Errorf("%s: the series %v is not centred in the hole", name, f.base.Holes)
		}
		x, normal := f.loops[0].at(0.1)
		if f.appendPole(nil, x, normal, 0.1) == nil || f.appendPole(nil, x, normal.Times(-1), 0.1) != nil {
			t.Errorf("%s: a pole should be taken only outside the domain", name)
		}
	}
}
