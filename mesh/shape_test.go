package mesh

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
)

func polar(r, angle float64) Point { return Point{r * math.Cos(angle), r * math.Sin(angle)} }

// graphLoop returns the loop along y = f(x) from a to b, and back by way of a point.
func graphLoop(f func(float64) float64, a, b float64, back ...Point) Loop {
	l := Path(Point{a, f(a)}).Curve(func(s float64) Point { return Point{s, f(s)} }, a, b)
	for _, x := range back {
		l = l.Line(x)
	}
	return l
}

func closedCurve(f func(float64) Point) Loop { return Path(f(0)).Curve(f, 0, 2*math.Pi) }

func star(points int) Loop {
	var vertices []Point
	for i := range points {
		vertices = append(vertices, polar(0.01+float64(i%2), 2*math.Pi*float64(i)/float64(points)))
	}
	return Polygon(vertices...)
}

func shapeArea(t *testing.T, s *Shape) (area float64) {
	t.Helper()
	for _, loop := range s.Loops {
		for i, e := range loop {
			if e.To != loop[(i+1)%len(loop)].From || !e.isGentle() {
				t.Errorf("edge %d from %v to %v is not joined, or not gentle", i, e.From, e.To)
			}
		}
		signed, _ := areas(loop)
		area += signed
	}
	return area
}

func TestShapeAreas(t *testing.T) {
	bumps := func(x float64) float64 { return math.Abs(math.Sin(x)) }
	narrowBump := func(x float64) float64 { return 1e-3 * math.Exp(-1e8*(x-0.4)*(x-0.4)) }
	var o Point
	square := Rectangle(Rect(-2, 2, -2, 2))
	for name, c := range map[string]struct {
		loops []Loop
		area  float64
		edges int // at most, in the outline
	}{
		"annulus":     {[]Loop{Circle(o, 2), Circle(o, 1)}, 3 * math.Pi, 4},
		"narrow gap":  {[]Loop{square, Circle(Point{1 - 1e-8, 0.3}, 1)}, 16 - math.Pi, 4},
		"repeats":     {[]Loop{Polygon(o, Point{0, 1}, Point{0, 1}, Point{1, 0}, Point{1e-17, 0})}, 0.5, 3},
		"collinear":   {[]Loop{Polygon(o, Point{0.1, 0.1}, Point{0.3, 0.3}, Point{0.7, 0.7}, Point{1, 1}, Point{1, 0})}, 0.5, 6},
		"segment":     {[]Loop{Path(Point{1, 0}).Arc(Point{0, 1}, o, CounterClockwise)}, math.Pi/4 - 0.5, 2},
		"clockwise":   {[]Loop{Path(o).Line(Point{1, 0}).Arc(Point{0, 1}, o, Clockwise)}, 0.75 * math.Pi, 5},
		"full turn":   {[]Loop{Path(Point{0.6, 0.8}).Arc(Point{0.6, 0.8}, o, Clockwise)}, math.Pi, 4},
		"cusps":       {[]Loop{Path(Point{1, 0}).Arc(Point{0, 1}, o, CounterClockwise).Line(Point{1, 1})}, 1 - math.Pi/4, 3},
		"ellipse":     {[]Loop{closedCurve(func(s float64) Point { return Point{3 * math.Cos(s), math.Sin(s)} })}, 3 * math.Pi, 4},
		"flower":      {[]Loop{closedCurve(func(s float64) Point { return polar(1+0.3*math.Cos(5*s), s) })}, 1.045 * math.Pi, 40},
		"kink":        {[]Loop{graphLoop(func(x float64) float64 { return math.Abs(x - 0.3) }, 0, 1, Point{1, -1}, Point{0, -1})}, 1.29, 5},
		"bumps":       {[]Loop{graphLoop(bumps, 0, 3*math.Pi, Point{3 * math.Pi, -1}, Point{0, -1})}, 6 + 3*math.Pi, 6},
		"spline":      {[]Loop{graphLoop(func(x float64) float64 { return math.Pow(max(x-0.4, 0), 2) }, 0, 1, Point{1, -1}, Point{0, -1})}, 1.072, 5},
		"narrow bump": {[]Loop{graphLoop(narrowBump, 0, 1, Point{1, -1}, Point{0, -1})}, 1 + 1e-7*math.SqrtPi, 50},
		"root":        {[]Loop{graphLoop(math.Sqrt, 0, 1, Point{1, 0})}, 2.0 / 3, 8},
		"half disc":   {[]Loop{graphLoop(func(x float64) float64 { return math.Sqrt(1 - x*x) }, 1, -1)}, math.Pi / 2, 9},
		"at rest":     {[]Loop{Path(Point{1, 0}).Curve(func(s float64) Point { return polar(1, s*s) }, 0, 1).Line(o)}, 0.5, 4},
		"power":       {[]Loop{graphLoop(func(x float64) float64 { return x * math.Sqrt(x) }, 0, 1, Point{0, 1})}, 0.6, 30},
	} {
		t.Run(name, func(t *testing.T) {
			s, err := NewShape(c.loops[0], c.loops[1:]...)
			if err != nil {
				t.Fatal(err)
			}
			if area := shapeArea(t, s); math.Abs(area-c.area) > 1e-13*c.area || len(s.Loops[0]) > c.edges {
				t.Errorf("area %v with %d edges; want %v with %d", area, len(s.Loops[0]), c.area, c.edges)
			}
		})
	}
}

func TestTypedEndsGiveATrueCircle(t *testing.T) {
	var o Point
	typed := Point{0.7071068, 0.7071068}
	for _, l := range []Loop{
		Path(o).Line(Point{1, 0}).Arc(typed, o, CounterClockwise),
		Path(typed).Arc(Point{0, 1}, o, CounterClockwise).Line(o),
		Path(Point{1, 0}).Arc(typed, o, CounterClockwise).Arc(Point{1, 0}, o, CounterClockwise),
		Path(typed).Curve(func(s float64) Point { return polar(1, s) }, math.Pi/4, 2),
	} {
		s, err := NewShape(l)
		if err != nil {
			t.Fatal(err)
		}
		for _, e := range s.Loops[0] {
			for at := -1.0; at <= 1 && e.Bend != nil; at += 0.125 {
				if x, _ := e.At(at); math.Abs(x.Norm()-1) > 1e-15 {
					t.Fatalf("%v is %g off the circle", x, x.Norm()-1)
				}
			}
		}
	}
}

func TestShapeNames(t *testing.T) {
	box, hole := Rect(0, 4, 0, 4), Rectangle(Rect(1, 2, 1, 2))
	for want, loops := range map[string][]Loop{
		"left,right,bottom,top,": {Rectangle(box), hole},
		"wall,rod":               {Rectangle(box).Named("wall"), hole.Named("rod")},
		"inlet,wall":             {Path(Point{}).Line(Point{1, 0}).As("inlet").Line(Point{1, 1}).Named("wall")},
	} {
		if s, err := NewShape(loops[0], loops[1:]...); err != nil || strings.Join(s.Names, ",") != want {
			t.Errorf("got %v, %v; want %s", s, err, want)
		}
	}
	if s, _ := NewShape(Rectangle(box)); fmt.Sprint(s) != fmt.Sprint(BoxShape(box)) {
		t.Errorf("a rectangle is %v", s)
	}
}

func TestShapeErrors(t *testing.T) {
	var o Point
	square, line := Rectangle(Rect(-2, 2, -2, 2)), func(s float64) Point { return Point{s, s} }
	for want, loops := range map[string][]Loop{
		"the outline crosses or touches itself near (0.5, 0.5)": {Polygon(o, Point{1, 1}, Point{1, 0}, Point{0, 1})},
		"the outline crosses or touches itself near (1, 0)":     {Polygon(o, Point{2, 0}, Point{2, 1}, Point{1, 0}, Point{0, 1})},
		"the outline crosses or touches itself":                 {closedCurve(func(s float64) Point { return Point{math.Cos(s), math.Sin(2 * s)} })},
		"hole 1 meets the outline near (2, ":                    {square, Circle(Point{1, 0}, 1)},
		"hole 1 meets the outline":                              {Circle(o, 2), Circle(polar(1, 1), 1)},
		"crosses or touches itself":                             {Path(Point{1, 0}).Curve(func(s float64) Point { return polar(1, s) }, 0, 4*math.Pi)},
		"hole 2 meets hole 1":                                   {square, Circle(o, 1), Circle(o, 1)},
		"hole 1 lies outside":                                   {square, Circle(o, 5)},
		"hole 1 lies inside hole 2":                             {square, Circle(o, 0.5), Circle(o, 1)},
		"hole 1 is too small":                                   {square, Circle(o, 1e-12)},
		"ends differ in radius":                                 {Path(Point{1, 0}).Arc(Point{0.707, 0.707}, o, Clockwise)},
		"begins at (1, 1), but the path is at (0, 0)":           {Path(o).Curve(line, 1, 2)},
		"has no area: it lies on one line":                      {Polygon(o, Point{1, 1}, Point{2, 2})},
		"has no area: it never leaves":                          {{}},
		"radius is not a positive":                              {Circle(o, math.NaN())},
		"(+Inf, 0), which is not finite":                        {Polygon(o, Point{math.Inf(1), 0}, Point{2, 2})},
		"must be finite":                                        {graphLoop(math.Sqrt, 1, -1)},
		"jumps":                                                 {graphLoop(math.Floor, 0.3, 1.5)},
		"beyond 5000 edges":                                     {star(MaxEdges + 2)},
	} {
		_, err := NewShape(loops[0], loops[1:]...)
		if _, ok := errors.AsType[*ShapeError](err); !ok || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestBoundsAndContains(t *testing.T) {
	s, err := NewShape(Path(polar(2, 1)).Arc(polar(2, 1), Point{}, Clockwise), Circle(Point{}, 1))
	if err != nil {
		t.Fatal(err)
	}
	if slices.ContainsFunc(s.Bounds(), func(iv Interval) bool { return math.Abs(iv.Min+2)+math.Abs(iv.Max-2) > 4e-15 }) {
		t.Errorf("the bounds are %v", s.Bounds())
	}
	for r, want := range map[float64]bool{0: false, 1 - 1e-12: false, 1 + 1e-12: true, 2 - 1e-12: true, 2 + 1e-12: false} {
		for i := range 24 {
			if x := polar(r, float64(i)*math.Pi/12); s.Contains(x) != want {
				t.Errorf("Contains(%v) is not %v", x, want)
			}
		}
	}
}

func BenchmarkNewShape(b *testing.B) {
	var holes []Loop
	for i := range 35 * 35 {
		holes = append(holes, Circle(Point{float64(i / 35), float64(i % 35)}, 0.49))
	}
	for name, loops := range map[string][]Loop{"star": {star(MaxEdges)}, "holes": append([]Loop{Circle(Point{17, 17}, 30)}, holes...)} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if _, err := NewShape(loops[0], loops[1:]...); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func ExampleNewShape() {
	channel := Path(Point{0, 1}).
		Line(Point{0, -1}).As("inlet").
		Line(Point{4, -1}).
		Arc(Point{4, 1}, Point{4, 0}, CounterClockwise).As("outlet").
		Named("wall")
	shape, err := NewShape(channel, Circle(Point{2, 0}, 0.5).Named("rod"))
	if err != nil {
		panic(err)
	}
	fmt.Println(shape.Names, shape.Bounds())
	// Output: [inlet wall outlet rod] [0, 5] × [-1, 1]
}

func TestAnArcMovesTheEndThatWasRoundedOrElseItsCentre(t *testing.T) {
	exact, rounded := Point{1, 0}, Point{0.7071068, 0.7071068}
	for _, ends := range [][2]Point{{exact, rounded}, {rounded, exact}} {
		from, to := &joint{Point: ends[0]}, &joint{Point: ends[1]}
		centre := equaliseRadii(from, to, Point{})
		if centre != (Point{}) || math.Abs(from.Norm()-1)+math.Abs(to.Norm()-1) > 1e-15 {
			t.Errorf("the arc runs from %v to %v round %v", from.Point, to.Point, centre)
		}
	}
	from, to := &joint{exact, true}, &joint{rounded, true}
	centre := equaliseRadii(from, to, Point{})
	if from.Point != exact || to.Point != rounded || math.Abs(exact.Distance(centre)-rounded.Distance(centre)) > 1e-15 {
		t.Errorf("the arc runs from %v to %v round %v", from.Point, to.Point, centre)
	}
}
