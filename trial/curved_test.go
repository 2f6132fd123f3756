package trial

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/hpvpinn/hpvpinn/mesh"
)

// ellipseSite has fronts round an ellipse, with normals that point either way.
func ellipseSite(width float64) Site {
	site := Site{Domain: mesh.Rect(0, 2, 0, 1)}
	for i := range 120 {
		sin, cos := math.Sincos(2 * math.Pi * float64(i) / 120)
		length := math.Hypot(cos/0.6, sin/0.3) * float64(1-2*(i%3%2))
		site.Fronts = append(site.Fronts, Front{
			At:     []float64{0.9 + 0.6*cos, 0.5 + 0.3*sin},
			Normal: []float64{cos / 0.6 / length, sin / 0.3 / length},
			Width:  width,
		})
	}
	return site
}

func TestLevelLinesFollowAClosedFront(t *testing.T) {
	site := ellipseSite(0.01)
	level, ok := fitLevelLines(site.Domain, site.Fronts)
	if !ok || level.degree != 2 || level.values[len(level.values)-1]-level.values[0] > level.width {
		t.Errorf("ok %v: %+v", ok, level)
	}
}

func TestCurvedRefusesFrontsThatFollowNoLines(t *testing.T) {
	site, rng := Site{Domain: mesh.Rect(0, 1, 0, 1)}, rand.New(rand.NewPCG(1, 2))
	for range 200 {
		sin, cos := math.Sincos(7 * rng.Float64())
		site.Fronts = append(site.Fronts, Front{At: []float64{rng.Float64(), rng.Float64()}, Normal: []float64{cos, sin}, Width: 0.01})
	}
	if _, _, err := (Curved{}).Build(site); !errors.Is(err, ErrNoFront) {
		t.Errorf("got %v", err)
	}
}

func TestCurvedDerivativesAndGrowth(t *testing.T) {
	site := ellipseSite(0.1)
	space, theta := buildNetwork(t, Curved{}, site)
	copy(theta, wavyParameters(space.(Linear).Linear()))
	at := randomPointsIn(site.Domain, 9)
	if err := Check(space, theta, at); err != nil {
		t.Error(err)
	}
	values := func(space Space, theta []float64) []float64 {
		e, u := space.NewEvaluator(), NewJet(2, at.Len(), Values)
		e.Load(theta)
		e.Eval(u, at)
		return u.U
	}
	grown, grownTheta := space.(Growing).Grown(theta)
	for i, want := range values(space, theta) {
		if got := values(grown, grownTheta)[i]; math.Abs(got-want) > 1e-13 || grown.Params() <= space.Params() {
			t.Errorf("point %d: %v with %d parameters, %v with %d", i, want, space.Params(), got, grown.Params())
		}
	}
}

// frontsOnLine returns n fronts of one width along the line y = height, two widths apart.
func frontsOnLine(height, width float64, n int) (fronts []Front) {
	for i := range n {
		fronts = append(fronts, Front{At: []float64{2 * width * float64(i), height}, Normal: []float64{0, 1}, Width: width})
	}
	return fronts
}

func TestWideFrontsAndOutliersAreLeftOut(t *testing.T) {
	thin, wide := frontsOnLine(0.3, 0.01, 10), frontsOnLine(0.7, 0.1, 3)
	if got := thinFronts(slices.Concat(thin, wide), 1); len(got) != len(thin) {
		t.Errorf("%d fronts are thin, want %d", len(got), len(thin))
	}
	thin[4].Normal = []float64{1, 0}
	thin[6].Normal = []float64{0, -1} // the sign does not count
	if got := withoutOutliers(thin); len(got) != 9 || got[4].Normal[0] != 0 {
		t.Errorf("kept %v", got)
	}
}

func TestParallelLayersAreChainsOfTheirOwnWithAgreeingNormals(t *testing.T) {
	fronts := slices.Concat(frontsOnLine(0.3, 0.01, 3), frontsOnLine(0.34, 0.01, 3)) // nearer than the longest link
	fronts[4].Normal = []float64{0, -1}
	if chain := linkFronts(fronts); !slices.Equal(chain, []int{0, 0, 0, 3, 3, 3}) || fronts[4].Normal[1] != 1 {
		t.Errorf("the chains are %v, and a normal is %v", chain, fronts[4].Normal)
	}
}

func TestLevelDegreeIsTheLowestThatFits(t *testing.T) {
	for _, c := range []struct {
		misfits []float64 // from degree 1; the last repeats
		degree  int
		ok      bool
	}{
		{[]float64{9, 0.5, 0.01}, 2, true},
		{[]float64{9, 2, 1.9, 1.8}, 2, true},
		{[]float64{9, 2, 1.9, 1}, 4, true},
		{[]float64{9, 4}, 2, false},
	} {
		degree, ok := chooseLevelDegree(func(degree int) float64 { return c.misfits[min(degree, len(c.misfits))-1] })
		if degree != c.degree || ok != c.ok {
			t.Errorf("%v: got %d, %v", c.misfits, degree, ok)
		}
	}
	if robustDivisor(0) != 1 || robustDivisor(2) != math.Sqrt2 || robustDivisor(1e9) > 5 {
		t.Error("a front should count less as its misfit grows, but never for nothing")
	}
}

func TestCurvedAtomsStartInPairsAndGrowBesideTheThinnest(t *testing.T) {
	level := levelLines{values: []float64{1, 1, 1, 1, 1, 5, 5, 5, 5, 5}, width: 0.01}
	s := &curvedSpace{Atoms: 6, LevelDegree: 1}
	at, theta := s.layout(), make([]float64, s.Params())
	centres, logWidths := theta[at.centre:], theta[at.logWidth:]
	for k := range 4 {
		centres[k], logWidths[k] = level.startOfAtom(k)
	}
	s.placeNewAtoms(theta, 4)
	for k, want := range [][2]float64{{1, 0.01}, {5, 0.01}, {1, 0.03}, {5, 0.03}, {0.99, 0.0135}, {5.01, 0.0135}} {
		if math.Abs(centres[k]-want[0]) > 1e-12 || math.Abs(s.width(logWidths[k])-want[1]) > 1e-4 {
			t.Errorf("atom %d is at %g with the width %g, want %v", k, centres[k], s.width(logWidths[k]), want)
		}
	}
}
