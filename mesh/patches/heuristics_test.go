package patches

import (
	"math"
	"slices"
	"testing"

	"github.com/hpvpinn/hpvpinn/mesh"
)

// straightFace returns the face through some points, with no side on an arc.
func straightFace(points ...point) *face {
	return newFace(faceKey{n: len(points), corners: [4]int{0, 1, 2, 3}}, points)
}

func TestQualityOfStraightFaces(t *testing.T) {
	for name, c := range map[string]struct {
		face       *face
		ratio      float64
		good, safe bool
	}{
		"square":        {straightFace(point{0, 0}, point{1, 0}, point{1, 1}, point{0, 1}), 1, true, true},
		"thin strip":    {straightFace(point{0, 0}, point{1e6, 0}, point{1e6, 1}, point{0, 1}), 1, true, true},
		"strong taper":  {straightFace(point{0, 0}, point{1, 0}, point{1, 0.02}, point{0, 1}), 0.02, false, true},
		"dart":          {straightFace(point{0, 0}, point{1, 0}, point{0.2, 0.2}, point{0, 1}), 0, false, false},
		"triangle":      {straightFace(point{0, 0}, point{1, 0}, point{0, 1}), 1.0 / 3, true, true},
		"flat triangle": {straightFace(point{0, 0}, point{2, 0}, point{1, 0.1}), 1.0 / 3, false, true},
	} {
		f := c.face
		if math.Abs(f.jacobianRatio-c.ratio) > 1e-3 || f.meets(goodQuality) != c.good || f.meets(safeQuality) != c.safe {
			t.Errorf("%s: the ratio is %g, and the widest angle %g", name, f.jacobianRatio, f.widest())
		}
	}
}

func TestLessQualityIsRequiredAsTheBudgetGoes(t *testing.T) {
	got := []quality{requiredQuality(0, 10, 100), requiredQuality(0, 60, 100), requiredQuality(12, 10, 100), requiredQuality(24, 10, 100)}
	if want := []quality{goodQuality, safeQuality, safeQuality, validQuality}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestScoreFavoursSquareCornersAndSidesOnArcs(t *testing.T) {
	sheared := func(degrees float64) *face {
		side := polar(1, degrees*math.Pi/180)
		return straightFace(point{0, 0}, point{1, 0}, side.Plus(point{1, 0}), side)
	}
	square, little, much := sheared(90), sheared(80), sheared(70)
	little.arcs[0], much.arcs[0] = new(arc), new(arc)
	if !(little.score() > square.score() && square.score() > much.score()) {
		t.Errorf("a side on an arc should be worth between 10° and 20°: %g, %g, %g", little.score(), square.score(), much.score())
	}
}

func TestMatchPairsAsManyAsItCanAndThePoorFirst(t *testing.T) {
	p01, p12, p23 := &pairing{triangles: [2]int{0, 1}}, &pairing{triangles: [2]int{1, 2}}, &pairing{triangles: [2]int{2, 3}}
	for name, c := range map[string]struct {
		bestFirst []*pairing
		poor      []bool
		want      []*pairing
	}{
		"the best":       {[]*pairing{p12, p01}, []bool{false, false, false}, []*pairing{nil, p12, p12}},
		"two before one": {[]*pairing{p12, p01, p23}, make([]bool, 4), []*pairing{p01, p01, p23, p23}},
		"a poor one":     {[]*pairing{p12, p01}, []bool{true, false, false}, []*pairing{p01, p01, nil}},
		"two poor ones":  {[]*pairing{p12, p01}, []bool{true, false, true}, []*pairing{nil, p12, p12}},
	} {
		if got := match(c.bestFirst, c.poor); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

func TestOnlyANearVertexDestroysAFlatTriangle(t *testing.T) {
	flat := straightFace(point{0, 0}, point{2, 0}, point{1, 0.01}) // its circle has the centre (1, −50)
	for x, want := range map[point]bool{{1, -1}: true, {1, -50}: true, {1, -15}: false, {1, 1}: false} {
		if got := flat.isDestroyedBy([]point{x}); got != want {
			t.Errorf("%v: got %v", x, got)
		}
	}
}

func graphOf(t *testing.T, shape *mesh.Shape, guides ...mesh.Guide) *graph {
	t.Helper()
	g, err := newGraph(shape, nil)
	if err != nil {
		t.Fatal(err)
	}
	for i, guide := range guides {
		g.addGuide(guide, i, false)
	}
	if failedAt := g.separate(1000); failedAt != nil {
		t.Fatal("the arcs cannot be separated at", failedAt)
	}
	return g
}

func TestAnObtuseCornerGetsAVertexOnTheArcThatItFaces(t *testing.T) {
	g := graphOf(t, shapeOf(polygon(point{0, 0}, point{2, 0}, point{0.7, 0.1})))
	g.refine([]*face{g.faceAt(0, 1, 2)})
	if len(g.points) != 4 || g.points[3].Distance(point{0.7, 0}) > 1e-12 {
		t.Errorf("the vertices are %v", g.points)
	}
}

func TestABentSideGetsAnApexIfThereIsRoomAndIsElseSplit(t *testing.T) {
	for width, wantApex := range map[float64]bool{10: true, 1.5: false} {
		g := graphOf(t, shapeOf(rectangle(-width, width, -width, width), circle(point{}, 1, -math.Pi/4, -1)))
		i, _, _ := g.nearestArc(point{1, 0}, 0.1)
		corner := slices.Index(g.points, point{width, width})
		g.improveBend(g.faceAt(g.arcs[i].from, g.arcs[i].to, corner))
		if r := g.points[len(g.points)-1].Norm(); wantApex && r < 1.5 || !wantApex && math.Abs(r-1) > 1e-12 {
			t.Errorf("in a square of half-width %g, the new vertex is %g from the centre", width, r)
		}
	}
}

func TestAGuideGrazesOnlyAtAVeryFlatAngle(t *testing.T) {
	g := graphOf(t, shapeOf(rectangle(0, 1, 0, 1)))
	for slope, want := range map[float64]bool{0.002: true, 0.05: false} {
		c := mesh.Curve{From: point{0.2, 0}, To: point{1, 0.8 * slope}}
		if got := g.grazes(c, cutPoint{-1, c.From}, cutPoint{1, c.To}); got != want {
			t.Errorf("slope %g: got %v", slope, got)
		}
	}
}

func TestGuidesAreTrimmedBeforeAnyIsDroppedTheLeastImportantFirst(t *testing.T) {
	guides := []mesh.Guide{line(point{0, 0}, point{1, 1}), line(point{0, 1}, point{1, 0}), line(point{0.1, 0}, point{0, 0.1})}
	g := graphOf(t, shapeOf(rectangle(0, 1, 0, 1)), guides...)
	crossing := []int{g.vertexAt(point{0.5, 0.5})}
	set := guideSet{guides: guides, trimmed: make([]bool, 3)}
	for attempt, want := range []int{1, 0, 1} {
		got := g.guideToReduce(crossing, set.trimmed)
		set.reduce(got, attempt)
		if isDropped := set.guides[want] == nil; got != want || isDropped != (attempt == 2) {
			t.Fatalf("attempt %d reduces guide %d, and leaves %v", attempt, got, set)
		}
	}
	set.reduce(noGuide, 3)
	if len(set.guides) != 1 {
		t.Errorf("%d guides are left, want the more important half", len(set.guides))
	}
}

func TestContactsFindATouchAndTwoCloseCrossings(t *testing.T) {
	parabola, _ := mesh.FitCurve(func(t float64) point { return point{t, (t - 0.05) * (t - 0.05) / 4} }, 2)
	for height, want := range map[float64]int{-1e-3: 0, -1e-12: 1, 1e-5: 2} {
		level := mesh.Curve{From: point{-2, height}, To: point{2, height}}
		if got := contacts(parabola, level, 1e-10); len(got) != want {
			t.Errorf("at the height %g the contacts are %v, want %d", height, got, want)
		}
	}
}
